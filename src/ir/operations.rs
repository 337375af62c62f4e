//! What can be done with a value in generated code. `function` defines each operation exactly.

use std::ops;

use super::code::{Bool, Float, Int, Operand, Typed};
use super::function::{Binary, Comparison, Operation, Place, Statement, Type, Unary, WORD};
use super::sense::Sense;

impl<'a, T> Typed<'a, T> {
    fn unary(self, unary: Unary) -> Self {
        self.convert(unary, self.kind())
    }

    fn convert<U>(self, unary: Unary, to: Type) -> Typed<'a, U> {
        self.code()
            .define(to, Operation::Unary(unary, self.value()))
    }

    fn binary(self, binary: Binary, other: Self) -> Self {
        debug_assert_eq!(self.kind(), other.kind());
        let operation = Operation::Binary(binary, self.value(), other.value());
        self.code().define(self.kind(), operation)
    }

    fn compare(self, comparison: Comparison, other: Self) -> Bool<'a> {
        debug_assert_eq!(self.kind(), other.kind());
        let kind = if self.is_vector() {
            Type::Mask
        } else {
            Type::Bool
        };
        let operation = Operation::Compare(comparison, self.value(), other.value());
        self.code().define(kind, operation)
    }

    /// Whether this is strictly the greater, or for `Min` the lesser.
    pub fn beats(self, other: Self, sense: Sense) -> Bool<'a> {
        match sense {
            Sense::Max => other.compare(Comparison::Less, self),
            Sense::Min => self.compare(Comparison::Less, other),
        }
    }

    /// `ne`, for code that is generic in what it compares.
    pub fn differs_from(self, other: Self) -> Bool<'a> {
        self.compare(Comparison::NotEqual, other)
    }

    /// The greater, or for `Min` the lesser. Floats keep `self` on a tie, or if either is NaN.
    pub fn best(self, other: Self, sense: Sense) -> Self {
        match (self.kind(), sense) {
            // Integers have no NaN and no signed zero, so the order of the two does not matter.
            (Type::Int, Sense::Max) => self.binary(Binary::Max, other),
            (Type::Int, Sense::Min) => self.binary(Binary::Min, other),
            // This spelling is a single instruction on x86.
            _ => other.beats(self, sense).choose(other, self),
        }
    }
}

/// Implements operators of `std::ops` for an `Int` and an `Operand`.
macro_rules! int_operators {
    ($($operator:ident::$method:ident => $binary:ident,)*) => {$(
        impl<'a, Other: Operand<'a>> ops::$operator<Other> for Int<'a> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.binary(Binary::$binary, other.int(self.code()))
            }
        }
    )*};
}

int_operators! {
    Add::add => Add,
    Sub::sub => Subtract,
    Mul::mul => Multiply,
    Div::div => Divide,
    Shl::shl => ShiftLeft,
    Shr::shr => ShiftRight,
    BitAnd::bitand => And,
    BitOr::bitor => Or,
    BitXor::bitxor => Xor,
}

/// Implements operators of `std::ops` for two `Float`s, and for a single one and a constant.
macro_rules! float_operators {
    ($($operator:ident::$method:ident => $binary:ident,)*) => {$(
        impl ops::$operator for Float<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(Binary::$binary, other)
            }
        }

        impl ops::$operator<f64> for Float<'_> {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.binary(Binary::$binary, self.code().float(other))
            }
        }
    )*};
}

float_operators! {
    Add::add => Add,
    Sub::sub => Subtract,
    Mul::mul => Multiply,
    Div::div => Divide,
}

impl ops::BitAnd for Bool<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.binary(Binary::And, other)
    }
}

impl ops::BitOr for Bool<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.binary(Binary::Or, other)
    }
}

/// Integers as numbers.
impl<'a> Int<'a> {
    pub fn lt(self, other: impl Operand<'a>) -> Bool<'a> {
        self.compare(Comparison::Less, other.int(self.code()))
    }

    pub fn le(self, other: impl Operand<'a>) -> Bool<'a> {
        self.compare(Comparison::AtMost, other.int(self.code()))
    }

    pub fn gt(self, other: impl Operand<'a>) -> Bool<'a> {
        self.compare(Comparison::Greater, other.int(self.code()))
    }

    pub fn ge(self, other: impl Operand<'a>) -> Bool<'a> {
        self.compare(Comparison::AtLeast, other.int(self.code()))
    }

    pub fn eq(self, other: impl Operand<'a>) -> Bool<'a> {
        self.compare(Comparison::Equal, other.int(self.code()))
    }

    pub fn ne(self, other: impl Operand<'a>) -> Bool<'a> {
        self.differs_from(other.int(self.code()))
    }

    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.best(other.int(self.code()), Sense::Min)
    }

    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.best(other.int(self.code()), Sense::Max)
    }

    /// Shifts right and keeps the sign, which `>>` does not.
    pub fn signed_shift(self, count: impl Operand<'a>) -> Self {
        self.binary(Binary::SignedShiftRight, count.int(self.code()))
    }

    pub fn trailing_zeros(self) -> Self {
        self.unary(Unary::TrailingZeros)
    }

    pub fn leading_zeros(self) -> Self {
        self.unary(Unary::LeadingZeros)
    }

    pub fn to_float(self) -> Float<'a> {
        self.convert(Unary::ToFloat, Type::Float)
    }

    pub fn bits_as_float(self) -> Float<'a> {
        self.convert(Unary::Reinterpret, Type::Float)
    }
}

/// Integers as addresses. An offset is in bytes.
impl<'a> Int<'a> {
    /// The address of one of the `Int`s or `Float`s that start here.
    pub fn at(self, index: Self) -> Self {
        self + (index << i64::from(WORD.ilog2()))
    }

    /// Reads one of the C pointers that start here.
    pub fn address_at(self, index: Self) -> Self {
        let shift = self.code().machine().address_bytes.ilog2();
        (self + (index << i64::from(shift))).read(0, Type::Address)
    }

    fn place(self, offset: i32, holds: Type) -> Place {
        Place {
            address: self.value(),
            offset,
            holds,
        }
    }

    fn read<T>(self, offset: i32, holds: Type) -> Typed<'a, T> {
        let load = Operation::Load(self.place(offset, holds));
        self.code().define(holds.of_value(), load)
    }

    fn write<T>(self, offset: i32, holds: Type, value: Typed<'a, T>) {
        let store = Statement::Store(self.place(offset, holds), value.value());
        self.code().push(store);
    }

    pub fn load(self, offset: i32) -> Self {
        self.read(offset, Type::Int)
    }

    /// Loads what does not change during this function, so that the load may leave its loop.
    pub fn load_fixed(self, offset: i32) -> Self {
        let load = Operation::LoadFixed(self.place(offset, Type::Int));
        self.code().define(Type::Int, load)
    }

    pub fn load_c_int(self, offset: i32) -> Self {
        self.read(offset, Type::CInt)
    }

    pub fn load_float(self, offset: i32) -> Float<'a> {
        self.read(offset, Type::Float)
    }

    pub fn load_vector(self, offset: i32) -> Float<'a> {
        self.read(offset, Type::Vector)
    }

    /// Stores an `Int`, a float or a vector.
    pub fn store<T>(self, offset: i32, value: Typed<'a, T>) {
        self.write(offset, value.kind(), value);
    }

    pub fn store_c_int(self, offset: i32, value: Self) {
        self.write(offset, Type::CInt, value);
    }

    pub fn store_address(self, offset: i32, value: Self) {
        self.write(offset, Type::Address, value);
    }

    pub fn store_size(self, offset: i32, value: Self) {
        self.write(offset, Type::Size, value);
    }
}

impl<'a> Float<'a> {
    pub fn lt(self, other: Self) -> Bool<'a> {
        self.compare(Comparison::Less, other)
    }

    pub fn le(self, other: Self) -> Bool<'a> {
        self.compare(Comparison::AtMost, other)
    }

    pub fn eq(self, other: Self) -> Bool<'a> {
        self.compare(Comparison::Equal, other)
    }

    pub fn ne(self, other: Self) -> Bool<'a> {
        self.differs_from(other)
    }

    pub fn is_nan(self) -> Bool<'a> {
        self.ne(self)
    }

    pub fn negated(self) -> Self {
        self.unary(Unary::Negate)
    }

    pub fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    pub fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt)
    }

    pub fn floor(self) -> Self {
        self.unary(Unary::Floor)
    }

    /// The nearest whole number, with ties away from zero.
    pub fn round(self) -> Self {
        let zero = self.constant(0.0);
        let below = self.abs().floor();
        let is_nearer_above = self.constant(0.5).le(self.abs() - below);
        let size = is_nearer_above.choose(below + self.constant(1.0), below);
        self.lt(zero).choose(zero - size, size)
    }

    /// 1 or -1. Zero and NaN stay as they are.
    pub fn sign(self) -> Self {
        let zero = self.constant(0.0);
        let unless_positive = self.lt(zero).choose(self.constant(-1.0), self);
        zero.lt(self).choose(self.constant(1.0), unless_positive)
    }

    /// A number with as many lanes as this has.
    fn constant(self, value: f64) -> Self {
        let number = self.code().float(value);
        if self.is_vector() {
            number.splat()
        } else {
            number
        }
    }

    /// The nearest whole number, with ties to even.
    pub fn nearest(self) -> Self {
        self.unary(Unary::Nearest)
    }

    /// The exclusive or of the bits, in each lane.
    pub fn bits_differing_from(self, other: Self) -> Self {
        self.binary(Binary::Xor, other)
    }

    pub fn bits(self) -> Int<'a> {
        self.convert(Unary::Reinterpret, Type::Int)
    }

    /// Rounds toward zero, and saturates.
    pub fn to_int(self) -> Int<'a> {
        self.convert(Unary::ToInt, Type::Int)
    }

    /// A vector with this float in every lane.
    pub fn splat(self) -> Self {
        self.code()
            .define(Type::Vector, Operation::Splat(self.value()))
    }

    pub fn lane(self, lane: usize) -> Self {
        let vector = self.value();
        self.code()
            .define(Type::Float, Operation::Lane { vector, lane })
    }

    /// Each lane of a vector in turn.
    pub fn lanes(self) -> impl Iterator<Item = Self> {
        (0..self.code().lanes()).map(move |lane| self.lane(lane))
    }

    pub(super) fn with_lane(self, lane: usize, value: Self) -> Self {
        let operation = Operation::WithLane {
            vector: self.value(),
            lane,
            value: value.value(),
        };
        self.code().define(Type::Vector, operation)
    }
}

impl<'a> Bool<'a> {
    /// Both alternatives are computed.
    pub fn choose<T>(self, then: Typed<'a, T>, otherwise: Typed<'a, T>) -> Typed<'a, T> {
        debug_assert_eq!(then.kind(), otherwise.kind());
        let operation = Operation::Select {
            condition: self.value(),
            then: then.value(),
            otherwise: otherwise.value(),
        };
        self.code().define(then.kind(), operation)
    }

    /// One bit for each lane.
    pub fn bits(self) -> Int<'a> {
        self.code().define(Type::Int, Operation::Bits(self.value()))
    }

    /// Whether every lane of a mask holds.
    pub fn all(self) -> Self {
        let every_lane: i64 = (1 << self.code().lanes()) - 1;
        self.bits().eq(every_lane)
    }

    /// Whether some lane of a mask holds.
    pub fn any(self) -> Self {
        self.bits().ne(0)
    }

    pub fn negated(self) -> Self {
        self.unary(Unary::Not)
    }
}
