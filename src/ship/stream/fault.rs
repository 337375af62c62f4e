//! Why a stream cannot go on.

use std::ops::Range;

use crate::base::decimal::{readable, shortest};
use crate::base::diagnostic::{Diagnostic, counted};
use crate::data::traces::EpochUnit;
use crate::engine::export::Status;

/// How many samples may be held back before a stream must start.
pub const MAX_HELD: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct StreamError {
    /// The `number` of the sample at fault, which may be one that was held back.
    pub sample: usize,
    pub fault: Fault,
}

/// A signal is given as the script reads.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Refused(Status),
    /// A sample does not have one value for each signal.
    Width {
        expected: usize,
        found: usize,
    },
    NanTime,
    NoValue {
        signal: String,
    },
    /// `initial` reads a signal that has no value in the samples that can be held back.
    NoInitialValue,
    /// A signal has no value in a sample, or is unknown before it, though an operator needs it.
    Missing {
        signal: String,
        operator: &'static str,
    },
    /// A signal that came at a regular step has stopped for some times.
    Silent {
        signal: String,
        step: f64,
        times: Range<f64>,
    },
    /// A length in the formula was surely meant in seconds, which the clock does not count.
    Epoch {
        unit: EpochUnit,
        length: f64,
        step: f64,
    },
}

impl Fault {
    /// `shown_time` gives a time of the stream as its user knows it.
    pub fn problem(&self, shown_time: impl Fn(f64) -> f64) -> String {
        match self {
            Self::Refused(status) => refusal(*status).into(),
            Self::Width { expected, found } => format!(
                "this row has {}, but the formula reads {}",
                counted(*found, "value"),
                counted(*expected, "signal")
            ),
            Self::NanTime => "this row's time is NaN".into(),

            Self::NoValue { signal } => format!("`{signal}` has had no value"),
            Self::NoInitialValue => {
                format!("`initial` reads a signal that has no value in the first {MAX_HELD} rows")
            }
            Self::Missing { signal, operator } => {
                format!("`{signal}` misses a sample, and in a stream {operator} needs every one")
            }
            Self::Silent {
                signal,
                step,
                times,
            } => format!(
                "`{signal}` is sampled every {}, but has a gap from t = {} to {}",
                readable(*step),
                shortest(shown_time(times.start)),
                shortest(shown_time(times.end))
            ),

            Self::Epoch { unit, length, step } => format!(
                "these times count {} since 1970, so {} is less than one sampling step of {}",
                unit.name,
                shortest(*length),
                shortest(*step)
            ),
        }
    }
}

fn refusal(status: Status) -> &'static str {
    match status {
        Status::TimeOrder => "this row's time is not a tick or more after the last row's",
        Status::TooFast => "the rows come too fast for the memory that was set aside",
        Status::BadRate => "the formula's windows cannot be held at this rate and tick",
        Status::TimeRange => "this time is too many ticks after the first",
        Status::Overdue => {
            "a signal's next sample is overdue, and the rows since its last fill the memory"
        }
        Status::Undefined => "a term of the formula is NaN",
        Status::NoSamples => "the rows end before the first is whole",
        other => other.meaning(),
    }
}

impl From<Status> for Fault {
    fn from(status: Status) -> Self {
        Self::Refused(status)
    }
}

impl From<StreamError> for Diagnostic {
    fn from(error: StreamError) -> Self {
        Self::unplaced(error.fault.problem(|time| time))
    }
}
