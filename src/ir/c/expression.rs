//! The values of one function as C expressions.

use super::dialect::Dialect;
use super::nesting::Nesting;
use super::prototype::{Prototype, c_type};
use super::syntax::{Binding, Expression};
use crate::ir::function::{
    Binary, Comparison, Field, Function, Linkage, Operation, Place, Record, Type, Unary, Value,
};

/// What the expressions of a function may refer to.
pub struct Scope<'s> {
    pub dialect: Dialect,
    pub function: &'s Function,
    pub prototype: &'s Prototype,
    /// Those of the module's earlier functions.
    pub callees: &'s [Prototype],
    pub nesting: Nesting<'s>,
    /// Each has a name from its declaration on, unless it is nested.
    pub value_names: Vec<Option<String>>,
    pub variable_names: Vec<Option<String>>,
}

impl Scope<'_> {
    fn is_integer(&self, value: Value) -> bool {
        self.function.values[value.0] == Type::Int
    }

    fn constant(&self, value: Value) -> Option<i64> {
        self.nesting.constants[value.0]
    }

    fn is_float_literal(&self, value: Value) -> bool {
        matches!(self.nested(value), Some(Operation::Float(_)))
    }

    /// The operation of a value that has no name.
    pub fn nested(&self, value: Value) -> Option<&Operation> {
        let is_named = self.value_names[value.0].is_some();
        self.nesting.operations[value.0].filter(|_| !is_named)
    }

    pub fn value(&self, value: Value) -> Expression {
        if let Some(symbol) = self.function.labels.symbols.get(&value) {
            return Expression::atom(*symbol);
        }
        match (&self.value_names[value.0], self.constant(value)) {
            (Some(name), _) => Expression::atom(name),
            (None, Some(constant)) => Expression::word(constant),
            (None, None) => self.computed(value),
        }
    }

    /// An integer with its sign.
    pub fn signed(&self, value: Value) -> Expression {
        match self.constant(value) {
            Some(constant) => Expression::signed(constant),
            None => self.value(value).cast("sword"),
        }
    }

    /// An integer that is a `word` even if it is a literal.
    fn typed(&self, value: Value) -> Expression {
        match self.constant(value) {
            Some(0..) => self.value(value).cast("word"),
            _ => self.value(value),
        }
    }

    pub fn negation(&self, truth: Value) -> Expression {
        match self.nested(truth) {
            Some(&Operation::Unary(Unary::Not, operand)) => self.value(operand),
            // Of floats, a NaN would fail both a comparison and its opposite.
            Some(&Operation::Compare(comparison, left, right)) if self.is_integer(left) => {
                self.comparison(opposite(comparison), left, right)
            }
            _ => self.value(truth).prefixed("!"),
        }
    }

    pub fn address(&self, place: Place) -> Expression {
        let base = self.value(place.address);
        if let Some(record) = self.function.labels.records.get(&place.address)
            && let Some(field) = record.fields.iter().find(|it| it.offset == place.offset)
        {
            return base.infix("+", Expression::atom(field_symbol(record, field)));
        }
        plus(base, place.offset.into())
    }

    pub fn computed(&self, value: Value) -> Expression {
        let operation = self.nesting.operations[value.0];
        match *operation.expect("a value is defined before its use") {
            Operation::Int(constant) => Expression::word(constant),
            Operation::Float(bits) => {
                Expression::real(f64::from_bits(bits), self.dialect.precision())
            }
            Operation::Parameter(index) => self.parameter(index),
            Operation::Get(variable) => {
                let name = self.variable_names[variable.0].as_ref();
                Expression::atom(name.expect("a variable is set before it is read"))
            }
            Operation::Load(place) | Operation::LoadFixed(place) => {
                let function = format!("load_{}", stored_as(place.holds));
                Expression::call(&function, [self.address(place)])
            }

            Operation::Unary(unary, operand) => self.unary(unary, operand),
            Operation::Binary(binary, left, right) if self.is_integer(left) => {
                self.of_integers(binary, left, right)
            }
            Operation::Binary(binary, left, right) => self.of_others(binary, left, right),
            Operation::Compare(comparison, left, right) => self.comparison(comparison, left, right),
            Operation::Select {
                condition,
                then,
                otherwise,
            } => {
                let then = match self.constant(otherwise) {
                    Some(_) => self.typed(then),
                    None => self.value(then),
                };
                self.value(condition).choose(then, self.value(otherwise))
            }

            Operation::Splat(only)
            | Operation::Lane { vector: only, .. }
            | Operation::WithLane { value: only, .. } => self.value(only),
            Operation::Bits(truth) => self.value(truth).cast("word"),

            Operation::Call(callee, ref arguments) => self.call(&self.callees[callee.0], arguments),
            Operation::Math(function, ref operands) => self.libm(function.symbol(), operands),
        }
    }

    fn parameter(&self, index: usize) -> Expression {
        let name = Expression::atom(&self.prototype.parameters[index].name);
        match self.function.parameters[index] {
            _ if self.function.linkage != Linkage::Exported => name,
            Type::Address => Expression::call("address_of", [name]),
            Type::Size => Expression::call("widened", [name]),
            Type::CInt => name.cast("word"),
            _ => name,
        }
    }

    fn call(&self, callee: &Prototype, arguments: &[Value]) -> Expression {
        let pairs = arguments.iter().zip(&callee.parameters);
        let arguments = pairs.map(|(argument, parameter)| match parameter.kind.as_str() {
            pointer if pointer.ends_with('*') => {
                self.value(*argument).cast("uintptr_t").cast(pointer)
            }
            _ => self.value(*argument),
        });
        Expression::call(&callee.name, arguments)
    }

    fn libm(&self, function: &str, operands: &[Value]) -> Expression {
        let name = format!("{function}{}", self.dialect.precision().suffix());
        Expression::call(&name, operands.iter().map(|operand| self.value(*operand)))
    }

    fn helper<const N: usize>(&self, name: &str, operands: [Value; N]) -> Expression {
        Expression::call(name, operands.map(|operand| self.value(operand)))
    }

    fn unary(&self, unary: Unary, operand: Value) -> Expression {
        match unary {
            Unary::Not if self.is_integer(operand) => self.typed(operand).prefixed("~"),
            Unary::Not => self.negation(operand),
            Unary::LeadingZeros => self.helper("leading_zeros", [operand]),
            Unary::TrailingZeros => self.helper("trailing_zeros", [operand]),
            Unary::ToFloat => self.signed(operand).cast("real"),
            Unary::ToInt => self.helper("truncated", [operand]),
            Unary::Reinterpret if self.is_integer(operand) => self.helper("from_bits", [operand]),
            Unary::Reinterpret => self.helper("to_bits", [operand]),
            Unary::Negate => self.value(operand).prefixed("-"),
            Unary::Abs => self.libm("fabs", &[operand]),
            Unary::Sqrt => self.libm("sqrt", &[operand]),
            Unary::Floor => self.libm("floor", &[operand]),
            Unary::Nearest => self.libm("rint", &[operand]),
        }
    }

    fn of_integers(&self, binary: Binary, left: Value, right: Value) -> Expression {
        let operator = match (binary, self.constant(right)) {
            (Binary::Add, _) if self.constant(left) == Some(0) => return self.value(right),
            (Binary::Or, Some(0)) => return self.value(left),
            (Binary::Add, Some(constant)) => return plus(self.value(left), constant),
            (Binary::Subtract, Some(constant)) => {
                return plus(self.value(left), constant.wrapping_neg());
            }
            (Binary::Xor, Some(-1)) => return self.value(left).prefixed("~"),
            (Binary::Divide, _) => {
                return self
                    .signed(left)
                    .infix("/", self.signed(right))
                    .cast("word");
            }

            (Binary::ShiftLeft, _) => return self.typed(left).infix("<<", self.count(right)),
            (Binary::ShiftRight, _) => return self.typed(left).infix(">>", self.count(right)),
            (Binary::SignedShiftRight, _) => {
                return Expression::call("signed_shift", [self.value(left), self.count(right)]);
            }
            (Binary::Min, _) => return self.helper("lesser", [left, right]),
            (Binary::Max, _) => return self.helper("greater", [left, right]),

            (Binary::Add, _) => "+",
            (Binary::Subtract, _) => "-",
            (Binary::Multiply, _) => "*",
            (Binary::And, _) => "&",
            (Binary::Or, _) => "|",
            (Binary::Xor, _) => "^",
        };
        self.value(left).infix(operator, self.value(right))
    }

    /// The count of a shift, which C wants less than the width.
    fn count(&self, count: Value) -> Expression {
        let mask = self.dialect.shift_mask();
        match self.constant(count) {
            Some(constant) => Expression::word(constant & mask),
            None if self.is_masked(count, mask) => self.value(count),
            None => self.value(count).infix("&", Expression::word(mask)),
        }
    }

    /// Whether a value is plain to have no bits but those of a mask.
    fn is_masked(&self, value: Value, mask: i64) -> bool {
        matches!(self.nested(value), Some(Operation::Binary(Binary::And, _, right))
            if self.constant(*right).is_some_and(|own| own & !mask == 0))
    }

    /// Of floats or of truths.
    fn of_others(&self, binary: Binary, left: Value, right: Value) -> Expression {
        let are_floats = c_type(self.function.values[left.0]) == "real";
        let operator = match binary {
            Binary::Xor if are_floats => return self.helper("differing_bits", [left, right]),
            Binary::Add => "+",
            Binary::Subtract => "-",
            Binary::Multiply => "*",
            Binary::Divide => "/",
            Binary::And => "&&",
            Binary::Or => "||",
            Binary::Xor => return self.comparison(Comparison::NotEqual, left, right),
            _ => unreachable!("only integers have {binary:?}"),
        };
        self.value(left).infix(operator, self.value(right))
    }

    fn comparison(&self, comparison: Comparison, left: Value, right: Value) -> Expression {
        // `x > 0.5` reads better than `0.5 < x`.
        if self.is_float_literal(left) && !self.is_float_literal(right) {
            return self.comparison(mirrored(comparison), right, left);
        }

        let operator = match comparison {
            Comparison::Less => "<",
            Comparison::AtMost => "<=",
            Comparison::Greater => ">",
            Comparison::AtLeast => ">=",
            Comparison::Equal => "==",
            Comparison::NotEqual => "!=",
        };
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);

        let [first, second] =
            [left, right].map(|side| match c_type(self.function.values[side.0]) {
                "word" if !is_equality => self.signed(side),
                "bool" => self.value(side).within(Binding::Atom),
                _ => self.value(side),
            });
        // Compilers warn of an integer that is compared with itself.
        if self.is_integer(left) && first.to_string() == second.to_string() {
            let zero = self.value(left).infix("-", self.value(right));
            return zero.cast("sword").infix(operator, Expression::word(0));
        }
        first.infix(operator, second)
    }
}

/// The constant for the offset of a field.
pub fn field_symbol(record: &Record, field: &Field) -> String {
    format!("{}_{}", record.name, field.name).to_uppercase()
}

/// What follows `load_` and `store_` in the names of the helpers.
pub fn stored_as(holds: Type) -> &'static str {
    match holds {
        Type::CInt => "int",
        Type::Address => "pointer",
        Type::Size => "size",
        other => c_type(other),
    }
}

fn plus(base: Expression, constant: i64) -> Expression {
    match constant {
        0 => base,
        -0xffff..0 => base.infix("-", Expression::word(-constant)),
        _ => base.infix("+", Expression::word(constant)),
    }
}

fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::AtMost => Comparison::AtLeast,
        Comparison::Greater => Comparison::Less,
        Comparison::AtLeast => Comparison::AtMost,
        Comparison::Equal | Comparison::NotEqual => comparison,
    }
}

fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::AtLeast,
        Comparison::AtMost => Comparison::Greater,
        Comparison::Greater => Comparison::AtMost,
        Comparison::AtLeast => Comparison::Less,
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
    }
}
