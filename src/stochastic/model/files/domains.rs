//! The arguments for which PRISM's functions have no value.
//!
//! Whether `mod(x, n)` fails can depend on the state, and a NaN would pass unseen through a guard.
//! So each way to fail becomes a condition on the state, and a run that meets one stops with its cause.
//!
//! ```text
//! [] y > 0 -> (x' = mod(5, n));      fails where y > 0 & 1 > n
//! ```

use super::value::exceeds;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{CoreFormula, CoreTerm, CoreTermKind, Function};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::reaction::Reaction;

#[derive(Clone)]
pub struct Failure {
    when: CoreFormula,
    cause: String,
    span: Span,
}

impl Failure {
    /// `None` if it can never happen.
    fn new(when: CoreFormula, cause: &str, span: Span) -> Option<Self> {
        let is_impossible = when.is_constant() && !Valuation::default().holds(&when);
        (!is_impossible).then(|| Self {
            when,
            cause: cause.into(),
            span,
        })
    }

    /// The same failure, of an expression that is evaluated only where a condition holds.
    pub fn only_if(&self, condition: &CoreFormula) -> Self {
        Self {
            when: condition.and(&self.when),
            ..self.clone()
        }
    }

    /// A term, but NaN where this happens.
    pub fn as_nan_in(&self, term: &CoreTerm) -> CoreTerm {
        CoreTerm::choice(&self.when, &CoreTerm::number(f64::NAN, self.span), term)
    }

    /// A reaction that stops a run, or an error now if no run could escape it.
    pub fn into_reaction(self) -> Result<Reaction> {
        let Self { when, cause, span } = self;
        if when.is_constant() && Valuation::default().holds(&when) {
            return Err(Diagnostic::error(span, cause).hint(Reaction::FAILURE_HINT));
        }

        // Both simulators stop at a rate of NaN, so they need no check of their own for this.
        Ok(Reaction {
            name: cause,
            guard: when,
            rate: CoreTerm::number(f64::NAN, span),
            updates: Vec::new(),
            span,
        })
    }
}

pub fn of_modulo(divisor: &CoreTerm, span: Span) -> Option<Failure> {
    // The divisor is an integer, so below 1 means 0 or less.
    let when = exceeds(&CoreTerm::number(1.0, span), divisor);
    Failure::new(when, "`mod` has a divisor of 0 or less", span)
}

/// A power of two integers is an integer of 32 bits.
pub fn of_integer_power(power: &CoreTerm, exponent: &CoreTerm, span: Span) -> Vec<Failure> {
    const NEGATIVE: &str = "a power of integers has a negative exponent";
    const OVERFLOW: &str = "a power of integers does not fit in 32 bits";

    let is_fraction = exceeds(&CoreTerm::number(0.0, span), exponent);
    let is_above = exceeds(power, &CoreTerm::number(i32::MAX.into(), span));
    let is_below = exceeds(&CoreTerm::number(i32::MIN.into(), span), power);

    let failures = [
        Failure::new(is_fraction, NEGATIVE, span),
        Failure::new(is_above.or(&is_below), OVERFLOW, span),
    ];
    failures.into_iter().flatten().collect()
}

/// `floor`, `ceil` and `round` give an integer, so they need a finite number.
pub fn of_rounding(function: &str, number: &CoreTerm, span: Span) -> Option<Failure> {
    // A check costs time at every step, and most arguments plainly need none.
    if number.find_terms(may_be_undefined).is_empty() {
        return None;
    }

    // Every comparison with NaN is false, so this one test catches that too.
    let infinity = CoreTerm::number(f64::INFINITY, span);
    let is_finite = exceeds(&infinity, &number.unary(Function::Abs));
    let cause = format!("`{function}` is given a number that is infinite or NaN");
    Failure::new(is_finite.not(), &cause, span)
}

fn may_be_undefined(term: &CoreTerm) -> bool {
    match term.kind() {
        CoreTermKind::Binary(Function::Divide, _, divisor) => {
            divisor.literal().is_none_or(|divisor| divisor == 0.0)
        }
        CoreTermKind::Binary(Function::Power, ..) | CoreTermKind::Unary(Function::Log, _) => true,
        _ => false,
    }
}
