//! What can be done with a value in generated code.

use std::ops;

use cranelift::prelude::*;

use super::{Bool, Code, Float, Int, Operand, Typed};
use crate::engine::codegen::plan::Sense;

fn plain() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

impl<'a, T> Typed<'a, T> {
    pub(super) fn kind(self) -> Type {
        self.code.builder().func.dfg.value_type(self.value)
    }

    pub fn code(self) -> &'a Code<'a> {
        self.code
    }

    pub fn is_vector(self) -> bool {
        self.kind().is_vector()
    }

    fn cast<U>(self, kind: Type) -> Typed<'a, U> {
        self.code
            .make(|b| b.ins().bitcast(kind, MemFlagsData::new(), self.value))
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
int_operators!(BitAnd bitand band, BitOr bitor bor, BitXor bitxor bxor, Div div sdiv);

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

macro_rules! with_constants {
    ($($operator:ident $method:ident),*) => {$(
        impl ops::$operator<f64> for Float<'_> {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.$method(self.code.float(other))
            }
        }
    )*};
}
with_constants!(Add add, Sub sub, Mul mul, Div div);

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
        signed_shift -> Int: sshr(), min -> Int: smin(), max -> Int: smax()
    );

    pub fn trailing_zeros(self) -> Self {
        self.code.make(|b| b.ins().ctz(self.value))
    }

    pub fn leading_zeros(self) -> Self {
        self.code.make(|b| b.ins().clz(self.value))
    }

    /// The address of one of the eight-byte fields that start here.
    pub fn at(self, index: Self) -> Self {
        self + (index << 3)
    }

    pub fn to_float(self) -> Float<'a> {
        self.code
            .make(|b| b.ins().fcvt_from_sint(types::F64, self.value))
    }

    pub fn bits_as_float(self) -> Float<'a> {
        self.cast(types::F64)
    }

    pub fn load(self, offset: i32) -> Int<'a> {
        self.code
            .make(|b| b.ins().load(types::I64, plain(), self.value, offset))
    }

    /// Loads what does not change during this function, so that Cranelift may hoist the load.
    pub fn load_fixed(self, offset: i32) -> Int<'a> {
        self.code.make(|b| {
            b.ins().load(
                types::I64,
                plain().with_readonly().with_can_move(),
                self.value,
                offset,
            )
        })
    }

    pub fn load_float(self, offset: i32) -> Float<'a> {
        self.code
            .make(|b| b.ins().load(types::F64, plain(), self.value, offset))
    }

    pub fn load_vector(self, offset: i32) -> Float<'a> {
        self.code
            .make(|b| b.ins().load(types::F64X2, plain(), self.value, offset))
    }

    pub fn store_c_int(self, offset: i32, value: Self) {
        self.code
            .builder()
            .ins()
            .istore32(plain(), value.value, self.value, offset);
    }

    pub fn store<T>(self, offset: i32, value: Typed<'a, T>) {
        self.code
            .builder()
            .ins()
            .store(plain(), value.value, self.value, offset);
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

    pub fn is_nan(self) -> Bool<'a> {
        self.ne(self)
    }

    /// The exclusive or of the bits, in each lane.
    pub fn bits_differing_from(self, other: Self) -> Self {
        self.code.make(|b| b.ins().bxor(self.value, other.value))
    }

    pub fn beats(self, other: Self, sense: Sense) -> Bool<'a> {
        if sense == Sense::Max {
            other.lt(self)
        } else {
            self.lt(other)
        }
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
        self.code
            .make(|b| b.ins().fcvt_to_sint_sat(types::I64, self.value))
    }

    pub fn splat(self) -> Self {
        self.code.make(|b| b.ins().splat(types::F64X2, self.value))
    }

    pub fn lane(self, lane: u8) -> Self {
        self.code.make(|b| b.ins().extractlane(self.value, lane))
    }

    pub fn with_lane(self, lane: u8, value: Self) -> Self {
        self.code
            .make(|b| b.ins().insertlane(self.value, value.value, lane))
    }
}

impl<'a> Bool<'a> {
    pub fn choose<T>(self, then: Typed<'a, T>, otherwise: Typed<'a, T>) -> Typed<'a, T> {
        if self.is_vector() {
            let mask: Float = self.cast(types::F64X2);
            self.code
                .make(|b| b.ins().bitselect(mask.value, then.value, otherwise.value))
        } else {
            self.code
                .make(|b| b.ins().select(self.value, then.value, otherwise.value))
        }
    }

    /// One bit for each lane.
    pub fn bits(self) -> Int<'a> {
        if self.is_vector() {
            self.code
                .make(|b| b.ins().vhigh_bits(types::I64, self.value))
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
