//! A small typed language over Cranelift, so that kernels read like the loops they become.

mod operations;

use std::cell::{RefCell, RefMut};
use std::marker::PhantomData;

use cranelift::codegen::ir::{FuncRef, Function};
use cranelift::prelude::isa::TargetFrontendConfig;
use cranelift::prelude::*;

use super::link::{Callee, Linker};

/// One function that is being written.
pub struct Code<'a> {
    builder: RefCell<Option<FunctionBuilder<'a>>>,
    linker: RefCell<&'a mut dyn Linker>,
}

/// A value in generated code. `T` says what it holds.
pub struct Typed<'a, T> {
    code: &'a Code<'a>,
    pub(super) value: Value,
    holds: PhantomData<T>,
}

/// An integer or an address.
pub type Int<'a> = Typed<'a, i64>;
/// One `f64`, or a vector of two.
pub type Float<'a> = Typed<'a, f64>;
/// The result of a comparison, in as many lanes as its operands.
pub type Bool<'a> = Typed<'a, bool>;

impl<T> Clone for Typed<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Typed<'_, T> {}

pub struct Var<'a, T> {
    code: &'a Code<'a>,
    variable: Variable,
    holds: PhantomData<T>,
}

impl<'a, T> Var<'a, T> {
    pub fn get(&self) -> Typed<'a, T> {
        self.code.make(|b| b.use_var(self.variable))
    }

    pub fn set(&self, value: Typed<'a, T>) {
        self.code.builder().def_var(self.variable, value.value);
    }
}

impl<'a> Var<'a, i64> {
    pub fn advance(&self, by: impl Operand<'a>) {
        self.set(self.get() + by);
    }
}

/// An `Int`, or a constant in its place.
pub trait Operand<'a>: Copy {
    fn int(self, code: &'a Code<'a>) -> Int<'a>;
}

impl<'a> Operand<'a> for Int<'a> {
    fn int(self, _: &'a Code<'a>) -> Int<'a> {
        self
    }
}

impl<'a> Operand<'a> for i64 {
    fn int(self, code: &'a Code<'a>) -> Int<'a> {
        code.make(|b| b.ins().iconst(types::I64, self))
    }
}

/// Returns an integer, as a C `int` if the function is declared so.
fn leave(builder: &mut FunctionBuilder, result: Value) {
    let result = match builder.func.signature.returns[0].value_type {
        types::I32 => builder.ins().ireduce(types::I32, result),
        _ => result,
    };
    builder.ins().return_(&[result]);
}

impl<'a> Code<'a> {
    pub fn new(
        function: &'a mut Function,
        context: &'a mut FunctionBuilderContext,
        linker: &'a mut dyn Linker,
    ) -> Self {
        let mut builder = FunctionBuilder::new(function, context);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        builder.ensure_inserted_block();
        Self {
            builder: RefCell::new(Some(builder)),
            linker: RefCell::new(linker),
        }
    }

    pub fn finish(&'a self, result: Int<'a>, target: TargetFrontendConfig) {
        if let Some(mut builder) = self.builder.take() {
            leave(&mut builder, result.value);
            builder.seal_all_blocks();
            builder.finalize(target);
        }
    }

    fn builder(&self) -> RefMut<'_, FunctionBuilder<'a>> {
        RefMut::map(self.builder.borrow_mut(), |builder| {
            builder.as_mut().expect("nothing is written after `finish`")
        })
    }

    pub(super) fn make<T>(
        &'a self,
        write: impl FnOnce(&mut FunctionBuilder<'a>) -> Value,
    ) -> Typed<'a, T> {
        Typed {
            code: self,
            value: write(&mut self.builder()),
            holds: PhantomData,
        }
    }

    pub fn parameter(&'a self, index: usize) -> Int<'a> {
        self.make(|b| b.block_params(b.func.layout.entry_block().expect("`new` made one"))[index])
    }

    pub fn float_parameter(&'a self, index: usize) -> Float<'a> {
        let value = self.parameter(index).value;
        self.make(|_| value)
    }

    pub fn int(&'a self, value: i64) -> Int<'a> {
        value.int(self)
    }

    pub fn float(&'a self, value: f64) -> Float<'a> {
        self.make(|b| b.ins().f64const(value))
    }

    pub fn var<T>(&'a self, initial: Typed<'a, T>) -> Var<'a, T> {
        let kind = initial.kind();
        let var = Var {
            code: self,
            variable: self.builder().declare_var(kind),
            holds: PhantomData,
        };
        var.set(initial);
        var
    }

    pub fn call<T>(&'a self, callee: Callee, arguments: &[Typed<'a, T>]) -> Typed<'a, T> {
        let arguments: Vec<Value> = arguments.iter().map(|argument| argument.value).collect();
        self.make(|b| {
            let function: FuncRef = self
                .linker
                .borrow_mut()
                .refer(callee, arguments.len(), b.func);
            let call = b.ins().call(function, &arguments);
            b.inst_results(call)[0]
        })
    }

    fn block(&self) -> Block {
        self.builder().create_block()
    }

    fn branch(&self, condition: Bool<'a>, then: Block, otherwise: Block) {
        self.builder()
            .ins()
            .brif(condition.value, then, &[], otherwise, &[]);
    }

    /// Jumps to one block and goes on writing in another.
    fn jump(&self, to: Block, resume: Block) {
        let mut builder = self.builder();
        builder.ins().jump(to, &[]);
        builder.switch_to_block(resume);
    }

    pub fn when(&self, condition: Bool<'a>, body: impl FnOnce()) {
        let (then, after) = (self.block(), self.block());
        self.branch(condition, then, after);
        self.builder().switch_to_block(then);
        body();
        self.jump(after, after);
    }

    /// Like `when`, with the body kept out of the usual path.
    pub fn rarely(&self, condition: Bool<'a>, body: impl FnOnce()) {
        self.when(condition, || {
            let block = self.builder().current_block();
            block.inspect(|block| self.builder().set_cold_block(*block));
            body();
        });
    }

    pub fn either(&self, condition: Bool<'a>, body: impl FnOnce(), alternative: impl FnOnce()) {
        let (then, otherwise, after) = (self.block(), self.block(), self.block());
        self.branch(condition, then, otherwise);
        self.builder().switch_to_block(then);
        body();
        self.jump(after, otherwise);
        alternative();
        self.jump(after, after);
    }

    /// Runs `body` again for as long as it returns true.
    pub fn repeat(&self, body: impl FnOnce() -> Bool<'a>) {
        let (top, after) = (self.block(), self.block());
        self.jump(top, top);
        self.branch(body(), top, after);
        self.builder().switch_to_block(after);
    }

    pub fn while_(&self, condition: impl Fn() -> Bool<'a>, body: impl FnOnce()) {
        self.when(condition(), || {
            self.repeat(|| {
                body();
                condition()
            });
        });
    }

    /// Runs `body` for each of `from..to`.
    pub fn each(&'a self, from: Int<'a>, to: Int<'a>, body: impl FnOnce(Int<'a>)) {
        let index = self.var(from);
        self.while_(
            || index.get().lt(to),
            || {
                body(index.get());
                index.advance(1);
            },
        );
    }

    pub fn return_if(&'a self, condition: Bool<'a>, result: impl Operand<'a>) {
        let (exit, after) = (self.block(), self.block());
        self.branch(condition, exit, after);
        self.write_exit(exit, result, after);
    }

    /// Cranelift does not fold a negation into the comparison of a branch.
    pub fn return_unless(&'a self, condition: Bool<'a>, result: impl Operand<'a>) {
        let (exit, after) = (self.block(), self.block());
        self.branch(condition, after, exit);
        self.write_exit(exit, result, after);
    }

    fn write_exit(&'a self, exit: Block, result: impl Operand<'a>, after: Block) {
        self.builder().switch_to_block(exit);
        let result = result.int(self).value;
        let mut builder = self.builder();
        builder.set_cold_block(exit);
        leave(&mut builder, result);
        builder.switch_to_block(after);
    }
}
