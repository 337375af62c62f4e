//! Which way each use of a parameter pulls a formula.
//!
//! The walk carries the effect on the whole formula of raising the current part (for a formula, of
//! making it truer), and turns it at each operator that runs against its operand. In
//! `not F[0, t] x > a`, `not` turns it once, so `t` is negative; the right of `>` turns it again, so
//! `a` is positive.

use super::extent::Extent;
use super::function::Function;
use super::operators::{Quantifier, Relation};
use super::spatial::SpatialOperator;
use super::tree::Part;
use super::weak::WeakOperator;
use super::written::{Formula, FormulaKind, Statistic, Term, TermKind, WrittenPart};
use crate::base::diagnostic::Span;
use Polarity::{Negative, Positive};

/// The effect of raising a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polarity {
    /// The formula can only become easier to satisfy.
    Positive,
    /// The formula can only become harder to satisfy.
    Negative,
}

/// A polarity, or why there is none.
type Pull = Result<Polarity, &'static str>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Use {
    pub parameter: usize,
    pub span: Span,
    pub pull: Pull,
}

impl Polarity {
    pub fn opposite(self) -> Self {
        self.times(Negative)
    }

    pub fn sign(self) -> f64 {
        if self == Positive { 1.0 } else { -1.0 }
    }

    pub fn symbol(self) -> char {
        if self == Positive { '+' } else { '-' }
    }

    fn times(self, other: Self) -> Self {
        if self == other { Positive } else { Negative }
    }
}

/// Every use of a parameter in a formula, given the range of each parameter.
pub fn uses(formula: &Formula, ranges: &[Extent]) -> Vec<Use> {
    let mut found = Vec::new();
    collect(Part::Formula(formula), Ok(Positive), ranges, &mut found);
    found
}

fn collect(part: WrittenPart, pull: Pull, ranges: &[Extent], found: &mut Vec<Use>) {
    if let Some(parameter) = part.parameter() {
        let span = part.span();
        let new = Use {
            parameter,
            span,
            pull,
        };
        return record(new, found);
    }

    // In `p U[a, b] q or G[0, b] p`, a witness that only a later `b` reaches has `p` last past this one.
    if let Some(weak) = part.formula().and_then(Formula::as_weak)
        && weak.operator == WeakOperator::Unless
    {
        for bound in [&weak.interval.low, &weak.interval.high] {
            collect(
                Part::Term(bound),
                pull.map(Polarity::opposite),
                ranges,
                found,
            );
        }
        for side in [weak.left, weak.right] {
            collect(Part::Formula(side), pull, ranges, found);
        }
        return;
    }

    for (index, operand) in part.operands().into_iter().enumerate() {
        if !operand.has_parameter() {
            continue;
        }

        let slope = match part {
            Part::Term(term) => term_slope(term, index, ranges),
            Part::Formula(formula) => formula_slope(formula, index),
        };
        let inner = pull.and_then(|outer| Ok(outer.times(slope?)));
        collect(operand, inner, ranges, found);
    }
}

/// A name that is used twice puts the one place where it was defined in the formula twice.
fn record(new: Use, found: &mut Vec<Use>) {
    let mut places = found.iter_mut();
    match places.find(|old| old.parameter == new.parameter && old.span == new.span) {
        Some(old) if old.pull.is_ok() && old.pull != new.pull => {
            old.pull = new.pull.and(Err("it is used both plainly and negated"));
        }
        Some(_) => {}
        None => found.push(new),
    }
}

/// The effect on a formula of raising one of its `operands()`.
fn formula_slope(formula: &Formula, operand: usize) -> Pull {
    use FormulaKind::*;

    // Every kind is named, since a wrong polarity would silently mislead a search.
    let runs_against = match formula.kind() {
        Compare(Relation::Equal, ..) => return Err("it is under `==` or `!=`"),
        Rise(_) => return Err("it is under `rise` or `fall`"),

        Not(_) | Implies(..) => operand == 0,
        Compare(..) => operand == 1,

        // A narrower window has fewer witnesses, and a wider one more counterexamples.
        Until(_) => operand == 0,
        Window(window) => match window.quantifier {
            Quantifier::Exists => operand == 0,
            Quantifier::ForAll => operand == 1,
        },
        Spatial(spatial) => match spatial.operator {
            SpatialOperator::Everywhere => operand == 1,
            _ => operand == 0,
        },

        Truth(_) | Parameter(_) | Flag(_) | And(..) | Or(..) | Whole(_) | Clipped(_) => false,
    };
    Ok(if runs_against { Negative } else { Positive })
}

/// The same for a term.
fn term_slope(term: &Term, operand: usize, ranges: &[Extent]) -> Pull {
    match (term.kind(), operand) {
        (TermKind::If(_), 0) => Err("it is in the condition of an `if`"),
        (
            TermKind::Shift { .. }
            | TermKind::Moving {
                statistic: Statistic::Mean,
                ..
            },
            1,
        ) => Err("it is the length of a `shift` or a `moving_average`"),
        (
            TermKind::Deriv(_)
            | TermKind::Moving {
                statistic: Statistic::Mean,
                ..
            },
            _,
        ) => Err("it is inside `deriv` or `moving_average`; move it outside"),
        (TermKind::Moving { .. }, 1) => Err("it is the width of a moving function"),
        (TermKind::Moving { .. }, _) => Err("it is inside a moving function; move it outside"),
        (TermKind::Integral(_), _) => Err("it is inside `integral`; move it outside"),
        (TermKind::Duration(_), _) => {
            Err("it is inside `duration`; for `duration(p) >= d`, write `historically[0, d] p`")
        }
        (TermKind::Latch { .. }, _) => Err("it is inside `latch`; move it outside"),
        (TermKind::Age(_), _) => Err("it is inside `age`; move it outside"),

        (TermKind::Unary(function, inner), _) => unary_slope(*function, inner.extent(ranges)),
        (TermKind::Binary(function, left, right), _) => {
            let left = left.extent(ranges);
            let right = right.extent(ranges);
            binary_slope(*function, operand, left, right)
        }
        _ => Ok(Positive),
    }
}

fn unary_slope(function: Function, operand: Extent) -> Pull {
    match function {
        Function::Negate => Ok(Negative),
        Function::Abs => {
            side(operand, 0.0).ok_or("it is inside `abs`, whose operand may change sign")
        }
        Function::Sin | Function::Cos => Err("it is inside `sin` or `cos`"),
        Function::Tan if !operand.is_within_one_branch_of_tan() => {
            Err("it is inside `tan`, whose operand may cross a pole")
        }
        _ => Ok(Positive),
    }
}

fn binary_slope(function: Function, operand: usize, left: Extent, right: Extent) -> Pull {
    match (function, operand) {
        (Function::Subtract, 1) => Ok(Negative),
        (Function::Multiply, 0) => factor_sign(right),
        (Function::Multiply, _) => factor_sign(left),

        (Function::Divide, 0) if right.low < 0.0 && right.has_zero() => {
            Err("the sign of its divisor is not known")
        }
        (Function::Divide, 0) => factor_sign(right),
        // Just below zero a reciprocal is hugely negative, and at zero it is `inf`.
        (Function::Divide, _) if right.has_zero() && right.low.is_sign_negative() => {
            Err("it is in a divisor that may cross zero")
        }
        (Function::Divide, _) => Ok(factor_sign(left)?.opposite()),

        (Function::Atan2, 0) if right.low > 0.0 => Ok(Positive),
        (Function::Atan2, _) if left.has_zero() && right.low <= 0.0 => {
            Err("it is inside `atan2`, whose angle may wrap around")
        }
        (Function::Atan2, 0) => {
            side(right, 0.0).ok_or("the sign of the `x` of its `atan2` is not known")
        }
        (Function::Atan2, _) => side(left, 0.0)
            .map(Polarity::opposite)
            .ok_or("the sign of the `y` of its `atan2` is not known"),

        (Function::Power, 0) => base_slope(left, right),
        (Function::Power, _) if left.low < 0.0 => Err("its base may be negative"),
        (Function::Power, _) => side(left, 1.0).ok_or("its base may lie on either side of 1"),
        _ => Ok(Positive),
    }
}

fn base_slope(base: Extent, exponent: Extent) -> Pull {
    const MAY_CHANGE_SIGN: &str = "it is in the base of a power that may change sign";
    let growth = side(exponent, 0.0).ok_or("the sign of its exponent is not known")?;

    match exponent.only_value() {
        _ if base.low >= 0.0 => Ok(growth),
        // A negative base gives NaN, which is refused elsewhere.
        Some(fraction) if fraction.fract() != 0.0 => Ok(growth),
        Some(even) if even % 2.0 == 0.0 => {
            Ok(growth.times(side(base, 0.0).ok_or(MAY_CHANGE_SIGN)?))
        }
        Some(_) if growth == Positive || base.high < 0.0 => Ok(growth),
        _ => Err(MAY_CHANGE_SIGN),
    }
}

fn factor_sign(factor: Extent) -> Pull {
    side(factor, 0.0).ok_or("the sign of its factor is not known")
}

/// Positive if no value is below the pivot, and negative if none is above it.
fn side(extent: Extent, pivot: f64) -> Option<Polarity> {
    if extent.low >= pivot {
        Some(Positive)
    } else {
        (extent.high <= pivot).then_some(Negative)
    }
}
