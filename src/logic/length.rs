//! Lengths of time such as `200 ms`, and how long a trace's own unit is.
//!
//! A length stays in its formula as it was written. Binding notes beside it what it comes to on some
//! traces, so it prints as written, and can be bound again to traces that count in another unit.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::function::Function;
use super::operators::Literal;
use super::unit::TimeUnit;
use crate::base::decimal::{readable, shortest};

/// The time that 1 stands for on a trace's clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Timescale {
    seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Length {
    amount: Literal,
    unit: TimeUnit,
    /// In the unit of the traces that it was last bound to.
    bound: Option<Literal>,
}

impl From<TimeUnit> for Timescale {
    fn from(unit: TimeUnit) -> Self {
        let seconds = unit.seconds().to_f64();
        Self { seconds }
    }
}

impl Timescale {
    /// That of the same times, once they are multiplied by a factor.
    pub fn scaled(self, factor: f64) -> Self {
        let seconds = Function::Divide.apply_in_decimals(self.seconds, factor);
        // `time_scale: 1 / 60` means minutes, though no decimal is a 60th.
        let mut units = TimeUnit::ALL.into_iter().map(Self::from);
        let named = units.find(|unit| (unit.seconds / seconds - 1.0).abs() < 1e-14);
        named.unwrap_or(Self { seconds })
    }

    /// How many of these some seconds are.
    pub fn count(self, seconds: f64) -> f64 {
        Function::Divide.apply_in_decimals(seconds, self.seconds)
    }

    pub fn unit(self) -> Option<TimeUnit> {
        TimeUnit::ALL
            .into_iter()
            .find(|unit| Self::from(*unit) == self)
    }

    pub fn seconds(self) -> f64 {
        self.seconds
    }
}

impl fmt::Display for Timescale {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.unit() {
            Some(unit) => unit.fmt(f),
            None => write!(f, "units of {} s", readable(self.seconds)),
        }
    }
}

impl Length {
    pub fn new(amount: f64, unit: TimeUnit) -> Self {
        Self {
            amount: Literal(amount),
            unit,
            bound: None,
        }
    }

    /// In the longest unit of which it is a whole number.
    pub fn of_seconds(seconds: f64) -> Self {
        let units = TimeUnit::ALL.into_iter().rev();
        let mut lengths = units.map(|unit| Self::new(Timescale::from(unit).count(seconds), unit));
        let whole = lengths.find(|length| seconds != 0.0 && length.amount.0.fract() == 0.0);
        whole.unwrap_or(Self::new(seconds, TimeUnit::Second))
    }

    pub fn is_bound(self) -> bool {
        self.bound.is_some()
    }

    /// Until it is bound this is in seconds, which serves the checks that need no data.
    pub fn value(self) -> f64 {
        self.bound.map_or_else(|| self.seconds(), |bound| bound.0)
    }

    pub(super) fn on(self, timescale: Timescale) -> Self {
        Self {
            bound: Some(Literal(timescale.count(self.seconds()))),
            ..self
        }
    }

    fn seconds(self) -> f64 {
        Function::Multiply.apply_in_decimals(self.amount.0, self.unit.seconds().to_f64())
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", shortest(self.amount.0), self.unit)
    }
}
