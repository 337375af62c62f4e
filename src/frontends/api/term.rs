//! Terms, built in code.

use std::time::Duration;
use std::{fmt, ops};

use super::handle::{Handle, check_name};
use crate::base::decimal::Decimal;
use crate::base::diagnostic::Span;
use crate::language::Expected;
use crate::language::build::{Operation, Operator, SignalKind, signal_value};
use crate::logic::{self, Function, Length, Statistic, TermKind};

/// A number that may change over time: a signal, a constant, or arithmetic on those.
///
/// `+`, `-`, `*` and `/` take a term or a reference to one on the left, and those or an `f64` on the
/// right. Comparing two terms gives a [`Formula`](super::Formula). Cloning is cheap.
#[derive(Clone, Debug)]
#[must_use]
pub struct Term(pub(super) Handle);

impl Term {
    /// The signal in the column of this name.
    #[track_caller]
    pub fn signal(name: &str) -> Self {
        Self(signal(name, SignalKind::Real))
    }

    /// The same, with its samples joined by straight lines.
    #[track_caller]
    pub fn linear_signal(name: &str) -> Self {
        Self(signal(name, SignalKind::Linear))
    }

    /// The same, with each sample held until the next, even in a solver's result file.
    #[track_caller]
    pub fn held_signal(name: &str) -> Self {
        Self(signal(name, SignalKind::Held))
    }

    /// `time`, since the start of the trace or window.
    pub fn time() -> Self {
        Self(Handle::free(logic::Term::new(
            TermKind::Time,
            Span::default(),
        )))
    }

    /// `abs(self)`
    #[track_caller]
    pub fn abs(&self) -> Self {
        Self::apply(Operator::Function(Function::Abs), &[&self.0])
    }

    /// `min(self, other)`
    #[track_caller]
    pub fn min(&self, other: impl Into<Term>) -> Self {
        self.binary(Function::Min, other.into())
    }

    /// `max(self, other)`
    #[track_caller]
    pub fn max(&self, other: impl Into<Term>) -> Self {
        self.binary(Function::Max, other.into())
    }

    /// `deriv(self)`: the slope.
    #[track_caller]
    pub fn deriv(&self) -> Self {
        Self::apply(Operator::Deriv, &[&self.0])
    }

    /// `shift(self, by)`: the value at a later time, or at an earlier one if `by` is negative.
    #[track_caller]
    pub fn shift(&self, by: impl Into<Term>) -> Self {
        let by = by.into().duration("`shift`");
        Self::apply(Operator::Shift, &[&self.0, &by])
    }

    /// `moving_average(self, width)`
    #[track_caller]
    pub fn moving_average(&self, width: impl Into<Term>) -> Self {
        self.moving(Statistic::Mean, width.into())
    }

    /// `moving_min(self, width)`
    #[track_caller]
    pub fn moving_min(&self, width: impl Into<Term>) -> Self {
        self.moving(Statistic::Min, width.into())
    }

    /// `moving_max(self, width)`
    #[track_caller]
    pub fn moving_max(&self, width: impl Into<Term>) -> Self {
        self.moving(Statistic::Max, width.into())
    }

    /// `moving_rms(self, width)`
    #[track_caller]
    pub fn moving_rms(&self, width: impl Into<Term>) -> Self {
        self.moving(Statistic::Rms, width.into())
    }

    /// `moving_std(self, width)`
    #[track_caller]
    pub fn moving_std(&self, width: impl Into<Term>) -> Self {
        self.moving(Statistic::Std, width.into())
    }

    /// `lowpass(self, time_constant)`
    #[track_caller]
    pub fn lowpass(&self, time_constant: impl Into<Term>) -> Self {
        self.moving(Statistic::Lowpass, time_constant.into())
    }

    /// `integral(self)`, since the start of the trace or window.
    #[track_caller]
    pub fn integral(&self) -> Self {
        Self::apply(Operator::Integral, &[&self.0])
    }

    #[track_caller]
    fn moving(&self, statistic: Statistic, width: Self) -> Self {
        let width = width.duration(&format!("`{}`", statistic.spelling()));
        Self::apply(Operator::Moving(statistic), &[&self.0, &width])
    }

    /// This term as a length of time, which may not depend on a signal.
    #[track_caller]
    pub(super) fn duration(&self, place: &str) -> Handle {
        self.0.convert(Expected::Duration, place)
    }

    #[track_caller]
    fn binary(&self, function: Function, right: Self) -> Self {
        Self::apply(Operator::Function(function), &[&self.0, &right.0])
    }

    #[track_caller]
    pub(super) fn apply(operator: Operator, operands: &[&Handle]) -> Self {
        Self(Handle::apply(Operation::Operator(operator), operands))
    }
}

#[track_caller]
pub(super) fn signal(name: &str, kind: SignalKind) -> Handle {
    match check_name(name) {
        Ok(()) => Handle::free(signal_value(name, kind, None, Span::default())),
        Err(error) => Handle::mistake(error),
    }
}

impl From<f64> for Term {
    fn from(number: f64) -> Self {
        Self(Handle::free(number))
    }
}

/// A length of time, such as a script's `200 ms`. The traces that it is asked of need a unit.
impl From<Duration> for Term {
    fn from(duration: Duration) -> Self {
        let seconds = Decimal::new(duration.as_nanos() as i128, -9).to_f64();
        let length = logic::Term::length(Length::of_seconds(seconds), Span::default());
        Self(Handle::free(length))
    }
}

impl From<&Term> for Term {
    fn from(term: &Term) -> Self {
        term.clone()
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl ops::Neg for &Term {
    type Output = Term;

    #[track_caller]
    fn neg(self) -> Term {
        Term::apply(Operator::Function(Function::Negate), &[&self.0])
    }
}

impl ops::Neg for Term {
    type Output = Term;

    #[track_caller]
    fn neg(self) -> Term {
        -&self
    }
}

macro_rules! arithmetic {
    ($Trait:ident, $method:ident, $function:ident) => {
        arithmetic!($Trait, $method, $function, Term);
        arithmetic!($Trait, $method, $function, &Term);
    };
    ($Trait:ident, $method:ident, $function:ident, $Left:ty) => {
        impl<Right: Into<Term>> ops::$Trait<Right> for $Left {
            type Output = Term;

            #[track_caller]
            fn $method(self, right: Right) -> Term {
                self.binary(Function::$function, right.into())
            }
        }
    };
}

arithmetic!(Add, add, Add);
arithmetic!(Sub, sub, Subtract);
arithmetic!(Mul, mul, Multiply);
arithmetic!(Div, div, Divide);
