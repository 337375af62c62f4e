//! Comparisons in which a parameter is only a threshold.

use super::{Expr, Function, Op};

/// A comparison's margin, `left - right`, as `rest + slope × parameter`.
pub struct Threshold {
    pub rest: Expr,
    pub slope: f64,
    /// The parameter or its negation stands alone on one side, so moving it changes no rounding.
    pub exact: bool,
}

pub fn threshold(comparison: &Expr, parameter: usize) -> Option<Threshold> {
    let (rest, slope) = split(
        &comparison[0].join(Op::Function(Function::Subtract), &comparison[1]),
        parameter,
    )?;
    let alone = |side: &Expr| {
        let bare = if *side.op() == Op::Function(Function::Negate) {
            &side[0]
        } else {
            side
        };
        matches!(bare.op(), Op::Parameter(index, _) if *index == parameter)
    };
    let exact =
        (0..2).any(|side| alone(&comparison[side]) && !comparison[1 - side].mentions(parameter));
    let rest = rest.unwrap_or_else(|| Expr::number(0.0, comparison.span()));
    (slope != 0.0 && slope.is_finite()).then_some(Threshold { rest, slope, exact })
}

/// The part of a term that is free of the parameter, if any, and the parameter's coefficient.
fn split(term: &Expr, parameter: usize) -> Option<(Option<Expr>, f64)> {
    if !term.mentions(parameter) {
        return Some((Some(term.clone()), 0.0));
    }
    let negated = |rest: Expr| rest.under(Op::Function(Function::Negate));
    let scaled = |varying: &Expr, constant: &Expr, function: Function| {
        let (rest, slope) = split(varying, parameter)?;
        let rest = rest.map(|rest| rest.join(Op::Function(function), constant));
        Some((rest, function.apply(slope, constant.value(&[]))))
    };
    match *term.op() {
        Op::Parameter(..) => Some((None, 1.0)),
        Op::Function(Function::Negate) => {
            split(&term[0], parameter).map(|(rest, slope)| (rest.map(negated), -slope))
        }
        Op::Function(function @ (Function::Add | Function::Subtract)) => {
            let (left, right) = (split(&term[0], parameter)?, split(&term[1], parameter)?);
            let rest = match (left.0, right.0) {
                (Some(left), Some(right)) => Some(left.join(Op::Function(function), &right)),
                (None, right) if function == Function::Subtract => right.map(negated),
                (left, right) => left.or(right),
            };
            Some((rest, function.apply(left.1, right.1)))
        }
        Op::Function(function @ (Function::Multiply | Function::Divide))
            if term[1].is_constant() =>
        {
            scaled(&term[0], &term[1], function)
        }
        Op::Function(Function::Multiply) if term[0].is_constant() => {
            scaled(&term[1], &term[0], Function::Multiply)
        }
        _ => None,
    }
}
