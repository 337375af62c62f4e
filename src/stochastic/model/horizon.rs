//! How long a run must last, and its time in ticks.

use crate::base::decimal::{Decimal, shortest};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Direction, Expr, Op, Tick, ticks};

/// How far past time 0 a formula looks, where `length` measures a bound or a shift.
pub fn reach(expr: &Expr, length: &impl Fn(&Expr) -> f64) -> f64 {
    let inner = expr
        .operands()
        .iter()
        .map(|operand| reach(operand, length))
        .fold(0.0, f64::max);
    match expr.op() {
        Op::Window(_, Direction::Future, _) | Op::Until(Direction::Future, _) | Op::Shift => {
            inner + length(&expr[1]).max(0.0)
        }
        Op::Final => f64::INFINITY,
        _ => inner,
    }
}

/// Fails if a formula looks ahead without end, whatever its parameters are.
pub fn check_bounded(formula: &Expr, span: Span) -> Result<()> {
    let length = |bound: &Expr| {
        if bound.is_constant() {
            bound.decimal_value(&[])
        } else {
            0.0
        }
    };
    let is_endless = |part: &Expr| reach(part, &length).is_infinite();
    if !is_endless(formula) {
        return Ok(());
    }
    let mut cause = formula;
    while let Some(operand) = cause.operands().iter().find(|operand| is_endless(operand)) {
        cause = operand;
    }
    Err(unbounded(span).label(cause.span(), "this looks to the end of the run"))
}

pub fn unbounded(span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        "this formula has no horizon, so it does not say how long a run lasts",
    )
    .hint("add `duration:` to the call, or bound each operator, as in `F[0, 100]`")
}

/// The time of a run, with the tick that a loaded trace of its length would have.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub exponent: i32,
    pub ticks_per_unit: f64,
    /// The last tick.
    pub end: i64,
}

impl Clock {
    pub fn new(duration: f64, span: Span) -> Result<Self> {
        const DIGITS: i32 = 13;
        if duration != 0.0 && !(1e-100..=1e100).contains(&duration) {
            let message = format!("a run cannot last {}", shortest(duration));
            return Err(Diagnostic::error(span, message).hint("the limits are 1e-100 and 1e100"));
        }
        let leading = Decimal::from_f64(duration).filter(|_| duration > 0.0);
        let exponent = leading.map_or(-130, |it| {
            it.exponent() + it.mantissa().ilog10() as i32 + 1 - DIGITS
        });
        let ticks_per_unit = Tick::decimal(exponent).per_unit();
        Ok(Self {
            exponent,
            ticks_per_unit,
            end: ticks(duration, ticks_per_unit),
        })
    }

    pub fn ticks(self, duration: f64) -> i64 {
        ticks(duration, self.ticks_per_unit)
    }

    pub fn time(self, tick: i64) -> f64 {
        Decimal::new(tick.into(), self.exponent).to_f64()
    }
}
