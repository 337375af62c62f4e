//! The arguments for which PRISM's functions have no value.
//!
//! Whether `mod(x, n)` fails can depend on the state, and a NaN would pass unseen through a guard.
//! So each way to fail becomes a condition on the state, and a run that meets one stops with its cause.

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Expr, Function, Op, Relation};
use crate::stochastic::model::{Reaction, plain};

#[derive(Clone)]
pub struct Failure {
    when: Expr,
    cause: String,
    span: Span,
}

impl Failure {
    fn new(when: Expr, cause: impl Into<String>, span: Span) -> Option<Self> {
        let is_impossible = when.is_constant() && plain::value(&when, &[], &[]) == 0.0;
        (!is_impossible).then(|| Self {
            when,
            cause: cause.into(),
            span,
        })
    }

    /// The same failure, of an expression that is evaluated only where a condition holds.
    pub fn only_if(&self, condition: &Expr) -> Self {
        Self {
            when: condition.join(Op::And, &self.when),
            ..self.clone()
        }
    }

    /// A reaction that stops a run, or an error now if no run could escape it.
    pub fn into_reaction(self) -> Result<Reaction> {
        let Self { when, cause, span } = self;
        if when.is_constant() && plain::value(&when, &[], &[]) != 0.0 {
            return Err(Diagnostic::error(span, cause).hint(Reaction::FAILURE_HINT));
        }
        let rate = Expr::number(f64::NAN, span);
        Ok(Reaction {
            name: cause,
            guard: when,
            rate,
            updates: Vec::new(),
            span,
        })
    }
}

fn exceeds(left: &Expr, right: &Expr) -> Expr {
    left.join(Op::Compare(Relation::Greater), right)
}

pub fn of_modulo(divisor: &Expr, span: Span) -> Option<Failure> {
    let when = exceeds(&Expr::number(1.0, span), divisor);
    Failure::new(when, "`mod` has a divisor of 0 or less", span)
}

/// A power of two integers is an integer of 32 bits.
pub fn of_integer_power(power: &Expr, span: Span) -> impl Iterator<Item = Failure> {
    let is_fraction = exceeds(&Expr::number(0.0, span), &power[1]);
    let is_above = exceeds(power, &Expr::number(i32::MAX.into(), span));
    let is_below = exceeds(&Expr::number(i32::MIN.into(), span), power);
    let overflows = is_above.join(Op::Or, &is_below);
    let failures = [
        Failure::new(
            is_fraction,
            "a power of integers has a negative exponent",
            span,
        ),
        Failure::new(
            overflows,
            "a power of integers does not fit in 32 bits",
            span,
        ),
    ];
    failures.into_iter().flatten()
}

/// `floor`, `ceil` and `round` give an integer, so they need a finite number.
pub fn of_rounding(name: &str, number: &Expr, span: Span) -> Option<Failure> {
    let may_be_undefined = |part: &Expr| match part.op() {
        Op::Function(Function::Divide) => part[1].literal().is_none_or(|divisor| divisor == 0.0),
        Op::Function(Function::Power | Function::Log) => true,
        _ => false,
    };
    if number.find(may_be_undefined).is_empty() {
        return None;
    }
    let size = number.under(Op::Function(Function::Abs));
    let when = exceeds(&Expr::number(f64::INFINITY, span), &size).under(Op::Not);
    Failure::new(
        when,
        format!("`{name}` is given a number that is infinite or NaN"),
        span,
    )
}
