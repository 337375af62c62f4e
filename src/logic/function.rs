//! The arithmetic of terms.

use crate::base::decimal::Decimal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Atan2,
    Negate,
    Abs,
    Sign,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
}

impl Function {
    /// The operator or the name that a script writes.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract | Self::Negate => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Power => "^",
            Self::Min => "min",
            Self::Max => "max",
            Self::Abs => "abs",
            Self::Sign => "sign",
            Self::Floor => "floor",
            Self::Ceil => "ceil",
            Self::Round => "round",
            Self::Sqrt => "sqrt",
            Self::Exp => "exp",
            Self::Log => "log",
            Self::Sin => "sin",
            Self::Cos => "cos",
            Self::Tan => "tan",
            Self::Atan2 => "atan2",
        }
    }

    /// The value in `f64`; a function of one operand ignores `b`. NaN is never dropped.
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power | Self::Min | Self::Max if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Power if b == 2.0 => a * a,
            Self::Power => a.powf(b),
            Self::Min if b < a => b,
            Self::Max if a < b => b,
            Self::Min | Self::Max => a,
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Sign if a == 0.0 => a,
            Self::Sign => a.signum(),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            // Adding 0 turns -0 into 0.
            Self::Round => a.round() + 0.0,
            Self::Sqrt => a.sqrt(),
            Self::Exp => a.exp(),
            Self::Log => a.ln(),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Tan => a.tan(),
            Self::Atan2 => a.atan2(b),
        }
    }

    /// Like `apply`, but on the decimals that the operands stand for, where the result is one too.
    pub fn apply_in_decimals(self, a: f64, b: f64) -> f64 {
        let exact = self.exactly(a, b);
        exact.map_or_else(|| self.apply(a, b), Decimal::to_f64)
    }

    fn exactly(self, a: f64, b: f64) -> Option<Decimal> {
        let x = Decimal::from_f64(a)?;
        let y = Decimal::from_f64(b)?;

        match self {
            Self::Add => x.plus(y),
            Self::Subtract => x.minus(y),
            Self::Multiply => x.times(y),
            Self::Divide => x.over(y),
            // The limit only bounds the loop. Few greater powers fit in a decimal.
            Self::Power if b.fract() == 0.0 && b.abs() <= 40.0 => whole_power(x, b as i32),
            _ => None,
        }
    }
}

fn whole_power(base: Decimal, exponent: i32) -> Option<Decimal> {
    let one = Decimal::new(1, 0);
    let power = (0..exponent.abs()).try_fold(one, |power, _| power.times(base))?;
    if exponent < 0 {
        one.over(power)
    } else {
        Some(power)
    }
}
