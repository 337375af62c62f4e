//! What a stream takes, and what it gives.

use crate::engine::export::Verdict;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sample<'a> {
    pub time: f64,
    /// One for each of `Stream::signals`, and NaN where a signal has none.
    pub values: &'a [f64],
    /// What each linear signal jumps from, if it does. It may be empty.
    pub approached: &'a [f64],
    /// What an error calls this sample, such as its line.
    pub number: usize,
    /// The decimal place of the last digit of a time that was written, and not computed.
    pub last_place: Option<i32>,
}

/// A sample that is held back.
#[derive(Clone)]
pub struct Held {
    pub time: f64,
    pub values: Vec<f64>,
    approached: Vec<f64>,
    pub number: usize,
    last_place: Option<i32>,
}

impl Held {
    pub fn new(sample: Sample) -> Self {
        Self {
            time: sample.time,
            values: sample.values.to_vec(),
            approached: sample.approached.to_vec(),
            number: sample.number,
            last_place: sample.last_place,
        }
    }

    pub fn sample(&self) -> Sample<'_> {
        Sample {
            time: self.time,
            values: &self.values,
            approached: &self.approached,
            number: self.number,
            last_place: self.last_place,
        }
    }
}

/// A verdict that no later sample can change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settled {
    pub verdict: Verdict,
    /// The time of the sample that settled it.
    pub certain_at: f64,
}

/// What `monitor` would say of all the samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    pub holds: bool,
    pub robustness: f64,
    pub pending: bool,
}
