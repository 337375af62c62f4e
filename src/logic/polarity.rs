//! Which way each use of a parameter pulls a formula.
//!
//! The walk carries the effect on the whole formula of raising the current subexpression (for a
//! formula, of making it truer), and turns it at each operator that runs against its operand.

use super::{Expr, Extent, Function, Op, Quantifier, Relation};
use crate::base::diagnostic::Span;

/// The effect of raising a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polarity {
    /// The formula can only become easier to satisfy.
    Positive,
    /// The formula can only become harder to satisfy.
    Negative,
}

impl Polarity {
    pub fn opposite(self) -> Self {
        if self == Self::Positive {
            Self::Negative
        } else {
            Self::Positive
        }
    }

    pub fn sign(self) -> f64 {
        if self == Self::Positive { 1.0 } else { -1.0 }
    }

    pub fn symbol(self) -> char {
        if self == Self::Positive { '+' } else { '-' }
    }
}

/// A polarity, or why there is none.
type Pull = Result<Polarity, &'static str>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Use {
    pub parameter: usize,
    pub span: Span,
    pub pull: Pull,
}

/// Every use of a parameter in `formula`, given the range of each parameter.
pub fn uses(formula: &Expr, ranges: &[Extent]) -> Vec<Use> {
    let mut found = Vec::new();
    collect(formula, Ok(Polarity::Positive), ranges, &mut found);
    found
}

fn collect(expr: &Expr, outer: Pull, ranges: &[Extent], found: &mut Vec<Use>) {
    if let Op::Parameter(parameter, _) = *expr.op() {
        let span = expr.span();
        match found
            .iter_mut()
            .find(|known| (known.parameter, known.span) == (parameter, span))
        {
            Some(known) if known.pull.is_ok() && known.pull != outer => {
                known.pull = outer.and(Err("it is used both plainly and negated"));
            }
            Some(_) => {}
            None => found.push(Use {
                parameter,
                span,
                pull: outer,
            }),
        }
    }
    for (index, operand) in expr
        .operands()
        .iter()
        .enumerate()
        .filter(|(_, e)| e.has_parameter())
    {
        let pull = outer.and_then(|outer| {
            Ok(if slope(expr, index, ranges)? == Polarity::Positive {
                outer
            } else {
                outer.opposite()
            })
        });
        collect(operand, pull, ranges, found);
    }
}

/// The effect on `expr` of raising one operand.
fn slope(expr: &Expr, operand: usize, ranges: &[Extent]) -> Pull {
    use Polarity::{Negative, Positive};
    match (expr.op(), operand) {
        (Op::Compare(Relation::Equal), _) => Err("it is under `==` or `!=`"),
        (Op::Rise, _) => Err("it is under `rise` or `fall`"),
        (Op::If, 0) => Err("it is in the condition of an `if`"),
        (Op::Shift | Op::MovingAverage, 1) => {
            Err("it is the length of a `shift` or a `moving_average`")
        }
        (Op::Deriv | Op::MovingAverage, _) => {
            Err("it is inside `deriv` or `moving_average`; move it outside")
        }
        (Op::Age, _) => Err("it is inside `age`; move it outside"),
        (Op::Not | Op::Implies, 0) | (Op::Compare(_), 1) => Ok(Negative),
        (Op::Window(Quantifier::Exists, ..) | Op::Until(..), 0) => Ok(Negative),
        (Op::Window(Quantifier::ForAll, ..), 1) => Ok(Negative),
        (Op::Function(function), _) => arithmetic_slope(*function, expr, operand, ranges),
        _ => Ok(Positive),
    }
}

fn arithmetic_slope(function: Function, term: &Expr, operand: usize, ranges: &[Extent]) -> Pull {
    use Polarity::{Negative, Positive};
    let extent = |index: usize| {
        Extent::of(&term[index], &|leaf| match leaf {
            Op::Parameter(parameter, _) => ranges[*parameter],
            _ => Extent::ANY,
        })
    };
    let side = |extent: Extent, of: f64, unknown: &'static str| match extent {
        Extent { low, .. } if low >= of => Ok(Positive),
        Extent { high, .. } if high <= of => Ok(Negative),
        _ => Err(unknown),
    };
    let factor = |index: usize| side(extent(index), 0.0, "the sign of its factor is not known");
    let product = |a: Polarity, b: Polarity| if a == b { Positive } else { Negative };
    // Just below zero a reciprocal is hugely negative, and at zero it is `inf`.
    let crosses_pole = |extent: Extent| extent.has_zero() && extent.low.is_sign_negative();
    match (function, operand) {
        (Function::Negate, _) | (Function::Subtract, 1) => Ok(Negative),
        (Function::Multiply, _) => factor(1 - operand),
        (Function::Divide, 0) if extent(1).low < 0.0 && extent(1).has_zero() => {
            Err("the sign of its divisor is not known")
        }
        (Function::Divide, 0) => factor(1),
        (Function::Divide, _) if crosses_pole(extent(1)) => {
            Err("it is in a divisor that may cross zero")
        }
        (Function::Divide, _) => Ok(factor(0)?.opposite()),
        (Function::Abs, _) => side(
            extent(0),
            0.0,
            "it is inside `abs`, whose operand may change sign",
        ),
        (Function::Power, 0) => {
            let unknown = "it is in the base of a power that may change sign";
            let (base, exponent) = (extent(0), extent(1));
            let growth = side(exponent, 0.0, "the sign of its exponent is not known")?;
            let whole = exponent.low == exponent.high && exponent.low.fract() == 0.0;
            match exponent.low % 2.0 == 0.0 {
                _ if base.low >= 0.0 || (!whole && exponent.low == exponent.high) => Ok(growth),
                true if whole => Ok(product(growth, side(base, 0.0, unknown)?)),
                false if whole && (growth == Positive || base.high < 0.0) => Ok(growth),
                _ => Err(unknown),
            }
        }
        (Function::Power, _) if extent(0).low < 0.0 => Err("its base may be negative"),
        (Function::Power, _) => side(extent(0), 1.0, "its base may lie on either side of 1"),
        (Function::Sin | Function::Cos, _) => Err("it is inside `sin` or `cos`"),
        _ => Ok(Positive),
    }
}
