//! The built-ins that make terms, formulas and orders. They need no data.

use super::{Call, Checker, Given, Signature, Type, Value};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::language::syntax::ast::{Argument, ExprKind};
use crate::logic::{Expr, Function, Op, Order};

const fn primitive(
    name: &'static str,
    required: &'static [(&'static str, Type)],
    returns: Type,
    doc: &'static str,
) -> Signature {
    Signature {
        name,
        required,
        optional: &[],
        defaults: &[],
        returns,
        doc,
    }
}

const X: &[(&str, Type)] = &[("x", Type::Term)];
const XY: &[(&str, Type)] = &[("x", Type::Term), ("y", Type::Term)];
const P: &[(&str, Type)] = &[("p", Type::Formula)];

#[rustfmt::skip]
pub const SIGNATURES: &[Signature] = &[
    primitive("abs", X, Type::Term, "The absolute value."),
    primitive("min", XY, Type::Term, "The least of two or more terms."),
    primitive("max", XY, Type::Term, "The greatest of two or more terms."),
    primitive("floor", X, Type::Term, "The greatest whole number not above `x`."),
    primitive("sqrt", X, Type::Term, "The square root."),
    primitive("exp", X, Type::Term, "e to the power `x`."),
    primitive("log", X, Type::Term, "The natural logarithm."),
    primitive("sin", X, Type::Term, "The sine, in radians."),
    primitive("cos", X, Type::Term, "The cosine, in radians."),
    primitive("if", &[("condition", Type::Formula), ("a", Type::Term), ("b", Type::Term)], Type::Term,
        "`a` where the condition holds, else `b`. The condition has no temporal operator."),
    primitive("shift", &[("x", Type::Term), ("d", Type::Duration)], Type::Term,
        "`x` at time t + `d`, clamped to the trace's span."),
    primitive("deriv", X, Type::Term, "The slope from each sample's predecessor to it, its first value repeated. It does not outlast a jump in a log of events."),
    primitive("moving_average", &[("x", Type::Term), ("w", Type::Duration)], Type::Term,
        "The mean of `x` over the last `w` of time."),
    primitive("age", &[("x", Type::Signal)], Type::Term, "The time since the last sample of `x`."),
    primitive("initial", X, Type::Term, "The first value of the trace or window."),
    primitive("final", X, Type::Term, "The value at the end of the trace or window."),
    primitive("rise", P, Type::Formula, "`p` holds now and did not just before. Never at time 0."),
    primitive("fall", P, Type::Formula, "`p` held just before and does not now. Never at time 0."),
    primitive("whole", P, Type::Formula, "`p`, where a bounded window that passes the trace's end never counts in its favour."),
    primitive("clipped", P, Type::Formula, "`p`, where every window just stops at the trace's end, as in RTAMT and Breach."),
    primitive("mass_action", &[("k", Type::Term)], Type::Term,
        "In the rate of a reaction: `k` times the number of ways to choose its reactants."),
    primitive("lex", &[("a", Type::Order), ("...", Type::Order)], Type::Order,
        "The order that takes the strongest `a`, then the strongest of the next parameter, and so on."),
    primitive("weighted", &[("a: weight", Type::Order), ("...", Type::Order)], Type::Order,
        "The order that takes the least sum of weight × polarity × value. Ties go to `lex` as written."),
];

const FUNCTIONS: [Function; 9] = {
    use Function::*;
    [Abs, Min, Max, Floor, Sqrt, Exp, Log, Sin, Cos]
};

/// The value of a call, if it is to a primitive.
pub fn apply(name: &str, call: &Call) -> Option<Result<Value>> {
    let given = call.arguments.iter().filter_map(|(_, given, _)| {
        if let Given::Expr(expr) = given {
            Some(expr.clone())
        } else {
            None
        }
    });
    let mut operands: Vec<Expr> = given.collect();
    let op = match name {
        "if" => Op::If,
        "shift" => Op::Shift,
        "deriv" => Op::Deriv,
        "moving_average" => Op::MovingAverage,
        "initial" => Op::Initial,
        "final" => Op::Final,
        "age" => Op::Age,
        "whole" => Op::Whole,
        "clipped" => Op::Clipped,
        "rise" => Op::Rise,
        "fall" => {
            operands[0] = operands[0].under(Op::Not);
            Op::Rise
        }
        _ => Op::Function(
            FUNCTIONS
                .into_iter()
                .find(|function| function.spelling() == name)?,
        ),
    };
    let wrap = if matches!(op, Op::Whole | Op::Clipped | Op::Rise) {
        Value::Formula
    } else {
        Value::Term
    };
    let expr = Expr::new(op, operands, call.span);
    Some(validate(&expr).map(|()| wrap(expr)))
}

/// What types alone do not rule out. A template's arguments can break these too.
pub fn validate(expr: &Expr) -> Result<()> {
    let duration = || expr[1].is_constant().then(|| expr[1].decimal_value(&[]));
    let (operand, message) = match expr.op() {
        Op::If if expr[0].is_temporal() => (
            0,
            "the condition of an `if` cannot have a temporal operator",
        ),
        Op::Shift if duration().is_some_and(f64::is_nan) => (1, "this shift is NaN"),
        Op::MovingAverage if duration().is_some_and(|w| w.is_nan() || w <= 0.0) => {
            (1, "the width of a moving average must be above 0")
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::error(expr[operand].span(), message))
}

impl Checker<'_> {
    /// The arguments of `lex` and `weighted` name parameters of a template yet to come.
    pub(super) fn order(
        &mut self,
        weighted: bool,
        arguments: &[Argument],
        span: Span,
    ) -> Option<Value> {
        let usage = if weighted {
            "`weighted` takes a weight for each parameter, as in `weighted(a: 1, tau: 0.2)`"
        } else {
            "`lex` takes the names of parameters, as in `lex(a, tau)`"
        };
        if arguments.is_empty() {
            return self.fail(Diagnostic::error(span, usage));
        }
        let mut order = Order::default();
        for argument in arguments {
            let name = match argument {
                Argument::Positional(value)
                    if !weighted && let ExprKind::Name(name) = &*value.kind =>
                {
                    name
                }
                Argument::Named(name, weight) if weighted => {
                    order
                        .weights
                        .push(self.number(weight, Type::Positive, "a weight")?);
                    &name.text
                }
                _ => return self.fail(Diagnostic::error(argument.span(), usage)),
            };
            if order.names.iter().any(|(earlier, _)| earlier == name) {
                return self.fail(Diagnostic::error(
                    argument.span(),
                    format!("this order names the parameter `{name}` twice"),
                ));
            }
            order.names.push((name.clone(), argument.span()));
        }
        Some(Value::Order(order))
    }
}
