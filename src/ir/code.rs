//! The builder: variables, calls and control flow. `operations` has what values can do.
//!
//! A closure that is passed here runs once, while the function is written, however often the code
//! that it writes will run.

use std::cell::RefCell;
use std::marker::PhantomData;

use super::function::{
    Block, Function, FunctionId, Math, Operation, Record, Statement, Type, Value, Variable,
};
use super::machine::Machine;

/// One function that is being written.
pub struct Code {
    machine: Machine,
    /// Its `body` is the innermost open block, until `finish`.
    function: RefCell<Function>,
}

/// A value in generated code. `T` says what it holds.
pub struct Typed<'a, T> {
    code: &'a Code,
    value: Value,
    holds: PhantomData<T>,
}

/// An integer or an address.
pub type Int<'a> = Typed<'a, i64>;
/// One `f64`, or a vector of them.
pub type Float<'a> = Typed<'a, f64>;
/// The result of a comparison, in as many lanes as its operands.
pub type Bool<'a> = Typed<'a, bool>;

impl<T> Clone for Typed<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Typed<'_, T> {}

impl<'a, T> Typed<'a, T> {
    pub fn code(self) -> &'a Code {
        self.code
    }

    pub fn is_vector(self) -> bool {
        self.kind().has_lanes()
    }

    /// Says what it is, for those who read the code as C.
    pub fn named(self, label: &'static str) -> Self {
        let labels = &mut self.code.function.borrow_mut().labels;
        labels.values.insert(self.value, label);
        self
    }

    /// The same for an address, whose fields then go by name.
    pub fn pointing_to(self, record: &'static Record) -> Self {
        let labels = &mut self.code.function.borrow_mut().labels;
        labels.records.insert(self.value, record);
        self
    }

    pub(super) fn value(self) -> Value {
        self.value
    }

    pub(super) fn kind(self) -> Type {
        self.code.function.borrow().values[self.value.0]
    }
}

/// A variable in generated code.
pub struct Var<'a, T> {
    code: &'a Code,
    variable: Variable,
    holds: PhantomData<T>,
}

impl<'a, T> Var<'a, T> {
    /// As `Typed::named`.
    pub fn named(self, label: &'static str) -> Self {
        let labels = &mut self.code.function.borrow_mut().labels;
        labels.variables.insert(self.variable, label);
        self
    }

    pub fn get(&self) -> Typed<'a, T> {
        let kind = self.code.function.borrow().variables[self.variable.0];
        self.code.define(kind, Operation::Get(self.variable))
    }

    pub fn set(&self, value: Typed<'a, T>) {
        self.code
            .push(Statement::Assign(self.variable, value.value));
    }
}

impl<'a> Var<'a, i64> {
    pub fn advance(&self, by: impl Operand<'a>) {
        self.set(self.get() + by);
    }
}

/// An `Int`, or a constant in its place.
pub trait Operand<'a>: Copy {
    fn int(self, code: &'a Code) -> Int<'a>;
}

impl<'a> Operand<'a> for Int<'a> {
    fn int(self, _: &'a Code) -> Int<'a> {
        self
    }
}

impl<'a> Operand<'a> for i64 {
    fn int(self, code: &'a Code) -> Int<'a> {
        code.int(self)
    }
}

impl Code {
    pub(super) fn new(machine: Machine, empty: Function) -> Self {
        Self {
            machine,
            function: RefCell::new(empty),
        }
    }

    pub(super) fn finish(self, result: Value) -> Function {
        self.push(Statement::Return(result));
        self.function.into_inner()
    }

    pub(super) fn push(&self, statement: Statement) {
        self.function.borrow_mut().body.statements.push(statement);
    }

    pub(super) fn define<T>(&self, kind: Type, operation: Operation) -> Typed<'_, T> {
        let mut function = self.function.borrow_mut();
        let value = Value(function.values.len());
        function.values.push(kind);

        let definition = Statement::Define(value, operation);
        function.body.statements.push(definition);
        Typed {
            code: self,
            value,
            holds: PhantomData,
        }
    }

    /// Collects what `write` writes, apart from the block around it.
    fn block<R>(&self, write: impl FnOnce() -> R) -> (Block, R) {
        // No borrow is held while `write` runs, since it writes through this same cell.
        let outer = std::mem::take(&mut self.function.borrow_mut().body);
        let result = write();
        let inner = std::mem::replace(&mut self.function.borrow_mut().body, outer);
        (inner, result)
    }

    fn rare_block(&self, write: impl FnOnce()) -> Block {
        Block {
            is_rare: true,
            ..self.block(write).0
        }
    }

    pub fn machine(&self) -> Machine {
        self.machine
    }

    /// The floats in a vector.
    pub fn lanes(&self) -> usize {
        self.machine.lanes
    }

    pub fn parameter(&self, index: usize) -> Int<'_> {
        self.parameter_of(Type::Int, index)
    }

    pub fn float_parameter(&self, index: usize) -> Float<'_> {
        self.parameter_of(Type::Float, index)
    }

    fn parameter_of<T>(&self, kind: Type, index: usize) -> Typed<'_, T> {
        debug_assert_eq!(self.function.borrow().parameters[index].of_value(), kind);
        self.define(kind, Operation::Parameter(index))
    }

    pub fn int(&self, value: i64) -> Int<'_> {
        self.define(Type::Int, Operation::Int(value))
    }

    /// A constant that is not negative, and that the library's header has a name for.
    pub fn symbol(&self, name: &'static str, value: i64) -> Int<'_> {
        let constant = self.int(value);
        let labels = &mut self.function.borrow_mut().labels;
        labels.symbols.insert(constant.value, name);
        constant
    }

    pub fn float(&self, value: f64) -> Float<'_> {
        self.define(Type::Float, Operation::Float(value.to_bits()))
    }

    pub fn var<'a, T>(&'a self, initial: Typed<'a, T>) -> Var<'a, T> {
        // A variable has no state in which it is unset, so no back end need look for one.
        let kind = initial.kind();
        let variable = Variable(self.function.borrow().variables.len());
        self.function.borrow_mut().variables.push(kind);

        self.push(Statement::Assign(variable, initial.value));
        Var {
            code: self,
            variable,
            holds: PhantomData,
        }
    }

    pub fn call<'a>(&'a self, function: FunctionId, arguments: &[Int<'a>]) -> Int<'a> {
        let arguments = arguments.iter().map(|argument| argument.value).collect();
        self.define(Type::Int, Operation::Call(function, arguments))
    }

    /// Calls libm, once for each lane if the operands are vectors.
    pub fn math<'a>(&'a self, function: Math, operands: &[Float<'a>]) -> Float<'a> {
        if !operands[0].is_vector() {
            let operands = operands.iter().map(|operand| operand.value).collect();
            return self.define(Type::Float, Operation::Math(function, operands));
        }

        // libm has no vector forms that give the same bits on every target.
        let mut results = (0..self.lanes()).map(|lane| {
            let scalars: Vec<Float> = operands.iter().map(|vector| vector.lane(lane)).collect();
            self.math(function, &scalars)
        });
        let mut vector = results.next().expect("a vector has lanes").splat();
        for (lane, result) in (1..).zip(results) {
            vector = vector.with_lane(lane, result);
        }
        vector
    }

    fn branch(&self, condition: Bool, then: Block, otherwise: Block) {
        self.push(Statement::If {
            condition: condition.value,
            then,
            otherwise,
        });
    }

    pub fn when(&self, condition: Bool, body: impl FnOnce()) {
        self.branch(condition, self.block(body).0, Block::default());
    }

    /// Like `when`, with the body kept out of the usual path.
    pub fn rarely(&self, condition: Bool, body: impl FnOnce()) {
        self.branch(condition, self.rare_block(body), Block::default());
    }

    /// Quicker than `rarely` on a negation, which a back end may not fold into the branch.
    pub fn rarely_unless(&self, condition: Bool, body: impl FnOnce()) {
        self.branch(condition, Block::default(), self.rare_block(body));
    }

    pub fn either(&self, condition: Bool, body: impl FnOnce(), alternative: impl FnOnce()) {
        self.branch(condition, self.block(body).0, self.block(alternative).0);
    }

    pub fn return_if<'a>(&'a self, condition: Bool<'a>, result: impl Operand<'a>) {
        self.branch(condition, self.exit(result), Block::default());
    }

    /// Quicker than `return_if` on a negation, which a back end may not fold into the branch.
    pub fn return_unless<'a>(&'a self, condition: Bool<'a>, result: impl Operand<'a>) {
        self.branch(condition, Block::default(), self.exit(result));
    }

    fn exit<'a>(&'a self, result: impl Operand<'a>) -> Block {
        self.rare_block(|| self.push(Statement::Return(result.int(self).value)))
    }

    /// Runs `body` once, and again for as long as it gives true.
    pub fn repeat<'a>(&'a self, body: impl FnOnce() -> Bool<'a>) {
        let (body, condition) = self.block(body);
        self.push(Statement::Repeat {
            body,
            condition: condition.value,
        });
    }

    pub fn while_<'a>(&'a self, condition: impl Fn() -> Bool<'a>, body: impl FnOnce()) {
        // With the test written twice, each round takes one jump and not two.
        self.when(condition(), || {
            self.repeat(|| {
                body();
                condition()
            });
        });
    }

    /// Runs `body` for each of `from..to`.
    pub fn each<'a>(&'a self, from: Int<'a>, to: Int<'a>, body: impl FnOnce(Int<'a>)) {
        let index = self.var(from).named("i");
        self.while_(
            || index.get().lt(to),
            || {
                body(index.get());
                index.advance(1);
            },
        );
    }

    /// Covers the rows `from..to`: `VECTORS` vectors at a time, then the rest one by one.
    /// `vectors` gets the first row of a round, and how far ahead of that each vector starts.
    pub fn unrolled<'a, const VECTORS: usize>(
        &'a self,
        from: Int<'a>,
        to: Int<'a>,
        vectors: impl FnOnce(Int<'a>, [i32; VECTORS]),
        single: impl FnOnce(Int<'a>),
    ) {
        let stride = (self.lanes() * VECTORS) as i64;
        let aheads = std::array::from_fn(|vector| (self.lanes() * vector) as i32);
        let row = self.var(from).named("row");

        // A vector never reads past `to`, so arrays need no padding.
        let last_round = to - stride;
        self.while_(
            || row.get().le(last_round),
            || {
                vectors(row.get(), aheads);
                row.advance(stride);
            },
        );

        self.while_(
            || row.get().lt(to),
            || {
                single(row.get());
                row.advance(1);
            },
        );
    }
}
