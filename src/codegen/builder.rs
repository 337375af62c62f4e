//! A small typed language over Cranelift, so that kernels read like the loops they become.

use std::cell::{RefCell, RefMut};
use std::marker::PhantomData;
use std::ops;

use cranelift::codegen::ir::{FuncRef, Function};
use cranelift::prelude::isa::TargetFrontendConfig;
use cranelift::prelude::*;

use super::link::{Callee, Linker};
use super::plan::Sense;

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

fn plain() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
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
        Self { builder: RefCell::new(Some(builder)), linker: RefCell::new(linker) }
    }

    pub fn finish(&'a self, result: Int<'a>, target: TargetFrontendConfig) {
        if let Some(mut builder) = self.builder.take() {
            builder.ins().return_(&[result.value]);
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
        Typed { code: self, value: write(&mut self.builder()), holds: PhantomData }
    }

    pub fn parameter(&'a self, index: usize) -> Int<'a> {
        self.make(|b| b.block_params(b.func.layout.entry_block().expect("`new` made one"))[index])
    }

    pub fn int(&'a self, value: i64) -> Int<'a> {
        value.int(self)
    }

    pub fn float(&'a self, value: f64) -> Float<'a> {
        self.make(|b| b.ins().f64const(value))
    }

    pub fn var<T>(&'a self, initial: Typed<'a, T>) -> Var<'a, T> {
        let kind = initial.kind();
        let var =
            Var { code: self, variable: self.builder().declare_var(kind), holds: PhantomData };
        var.set(initial);
        var
    }

    pub fn call<T>(&'a self, callee: Callee, arguments: &[Typed<'a, T>]) -> Typed<'a, T> {
        let arguments: Vec<Value> = arguments.iter().map(|argument| argument.value).collect();
        self.make(|b| {
            let function: FuncRef = self.linker.borrow_mut().refer(callee, arguments.len(), b.func);
            let call = b.ins().call(function, &arguments);
            b.inst_results(call)[0]
        })
    }

    fn block(&self) -> Block {
        self.builder().create_block()
    }

    fn branch(&self, condition: Bool<'a>, then: Block, otherwise: Block) {
        self.builder().ins().brif(condition.value, then, &[], otherwise, &[]);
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

    pub fn return_if(&'a self, condition: Bool<'a>, result: impl Operand<'a>) {
        let (leave, after) = (self.block(), self.block());
        let result = result.int(self).value;
        self.branch(condition, leave, after);
        let mut builder = self.builder();
        builder.switch_to_block(leave);
        builder.ins().return_(&[result]);
        builder.switch_to_block(after);
    }
}

impl<'a, T> Typed<'a, T> {
    fn kind(self) -> Type {
        self.code.builder().func.dfg.value_type(self.value)
    }

    pub fn is_vector(self) -> bool {
        self.kind().is_vector()
    }

    fn cast<U>(self, kind: Type) -> Typed<'a, U> {
        self.code.make(|b| b.ins().bitcast(kind, MemFlagsData::new(), self.value))
    }
}

macro_rules! int_operators {
    ($($operator:ident $method:ident $instruction:ident),*) => {$(
        impl<'a, Other: Operand<'a>> ops::$operator<Other> for Int<'a> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                let other = other.int(self.code).value;
                self.code.make(|b| b.ins().$instruction(self.value, other))
            }
        }
    )*};
}
int_operators!(Add add iadd, Sub sub isub, Mul mul imul, Shl shl ishl, Shr shr ushr);
int_operators!(BitAnd bitand band, BitOr bitor bor, BitXor bitxor bxor);

macro_rules! operators {
    ($($kind:ident $operator:ident $method:ident $instruction:ident),*) => {$(
        impl<'a> ops::$operator for $kind<'a> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.code.make(|b| b.ins().$instruction(self.value, other.value))
            }
        }
    )*};
}
operators!(Float Add add fadd, Float Sub sub fsub, Float Mul mul fmul, Float Div div fdiv);
operators!(Bool BitAnd bitand band, Bool BitOr bitor bor);

macro_rules! int_methods {
    ($($name:ident -> $result:ident: $instruction:ident($($condition:expr)?)),*) => {$(
        pub fn $name(self, other: impl Operand<'a>) -> $result<'a> {
            let other = other.int(self.code).value;
            self.code.make(|b| b.ins().$instruction($($condition,)? self.value, other))
        }
    )*};
}

impl<'a> Int<'a> {
    int_methods!(
        lt -> Bool: icmp(IntCC::SignedLessThan), le -> Bool: icmp(IntCC::SignedLessThanOrEqual),
        gt -> Bool: icmp(IntCC::SignedGreaterThan), ge -> Bool: icmp(IntCC::SignedGreaterThanOrEqual),
        eq -> Bool: icmp(IntCC::Equal), ne -> Bool: icmp(IntCC::NotEqual),
        min -> Int: smin(), max -> Int: smax()
    );

    pub fn trailing_zeros(self) -> Self {
        self.code.make(|b| b.ins().ctz(self.value))
    }

    pub fn to_float(self) -> Float<'a> {
        self.code.make(|b| b.ins().fcvt_from_sint(types::F64, self.value))
    }

    pub fn bits_as_float(self) -> Float<'a> {
        self.cast(types::F64)
    }

    pub fn load(self, offset: i32) -> Int<'a> {
        self.code.make(|b| b.ins().load(types::I64, plain(), self.value, offset))
    }

    /// Loads what does not change during this function, so that Cranelift may hoist the load.
    pub fn load_fixed(self, offset: i32) -> Int<'a> {
        self.code.make(|b| {
            b.ins().load(types::I64, plain().with_readonly().with_can_move(), self.value, offset)
        })
    }

    pub fn load_float(self, offset: i32) -> Float<'a> {
        self.code.make(|b| b.ins().load(types::F64, plain(), self.value, offset))
    }

    pub fn load_vector(self, offset: i32) -> Float<'a> {
        self.code.make(|b| b.ins().load(types::F64X2, plain(), self.value, offset))
    }

    pub fn store<T>(self, offset: i32, value: Typed<'a, T>) {
        self.code.builder().ins().store(plain(), value.value, self.value, offset);
    }
}

macro_rules! float_methods {
    ($($name:ident: $instruction:ident),*; $($test:ident: $condition:ident),*) => {
        $(pub fn $name(self) -> Self {
            self.code.make(|b| b.ins().$instruction(self.value))
        })*
        $(pub fn $test(self, other: Self) -> Bool<'a> {
            self.code.make(|b| b.ins().fcmp(FloatCC::$condition, self.value, other.value))
        })*
    };
}

impl<'a> Float<'a> {
    float_methods!(
        negated: fneg, abs: fabs, sqrt: sqrt, floor: floor, nearest: nearest;
        lt: LessThan, le: LessThanOrEqual, eq: Equal, ne: NotEqual
    );

    pub fn beats(self, other: Self, sense: Sense) -> Bool<'a> {
        if sense == Sense::Max { other.lt(self) } else { self.lt(other) }
    }

    /// The one spelling that Cranelift turns into a single instruction. It keeps `self` on NaN.
    pub fn best(self, other: Self, sense: Sense) -> Self {
        other.beats(self, sense).choose(other, self)
    }

    pub fn bits(self) -> Int<'a> {
        self.cast(types::I64)
    }

    /// Rounds toward zero, and saturates.
    pub fn to_int(self) -> Int<'a> {
        self.code.make(|b| b.ins().fcvt_to_sint_sat(types::I64, self.value))
    }

    pub fn splat(self) -> Self {
        self.code.make(|b| b.ins().splat(types::F64X2, self.value))
    }

    pub fn lane(self, lane: u8) -> Self {
        self.code.make(|b| b.ins().extractlane(self.value, lane))
    }

    pub fn with_lane(self, lane: u8, value: Self) -> Self {
        self.code.make(|b| b.ins().insertlane(self.value, value.value, lane))
    }
}

impl<'a> Bool<'a> {
    pub fn choose<T>(self, then: Typed<'a, T>, otherwise: Typed<'a, T>) -> Typed<'a, T> {
        if self.is_vector() {
            let mask: Float = self.cast(types::F64X2);
            self.code.make(|b| b.ins().bitselect(mask.value, then.value, otherwise.value))
        } else {
            self.code.make(|b| b.ins().select(self.value, then.value, otherwise.value))
        }
    }

    /// One bit for each lane.
    pub fn bits(self) -> Int<'a> {
        if self.is_vector() {
            self.code.make(|b| b.ins().vhigh_bits(types::I64, self.value))
        } else {
            self.code.make(|b| b.ins().uextend(types::I64, self.value))
        }
    }

    pub fn negated(self) -> Self {
        if self.is_vector() {
            self.code.make(|b| b.ins().bnot(self.value))
        } else {
            self.code.make(|b| b.ins().bxor_imm_u(self.value, 1))
        }
    }
}
