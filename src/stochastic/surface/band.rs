//! The 95% band of a probability.
//!
//! Where all runs agree, a process of the probit carries on the slope that it saw elsewhere, and is
//! soon sure of a probability of 1e-9. But 200 runs that all fail cannot tell that from 0.002. So
//! the band always allows for an outcome that is too rare for the runs nearby to have shown it.

use serde::{Deserialize, Serialize};

use super::probit::{Normal, Tally, Z95, cdf};
use super::process::Process;
use super::ranges::Place;

/// What a surface's band rests on. A saved surface holds this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The process alone, as in a file of version 1.
    #[default]
    Process,
    /// The process, and the number of runs nearby.
    Runs,
}

/// The runs near a place, each weighted by how close it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nearby {
    pub satisfied: f64,
    pub failed: f64,
}

pub struct Band {
    pub low: f64,
    pub high: f64,
}

impl Band {
    pub fn of_process(law: Normal) -> Self {
        Self {
            low: cdf(law.at(-Z95)),
            high: cdf(law.at(Z95)),
        }
    }

    pub fn of_runs(law: Normal, nearby: Nearby) -> Self {
        let Self { low, high } = Self::of_process(law);
        Self {
            low: low.min(1.0 - unseen(nearby.satisfied)),
            high: high.max(unseen(nearby.failed)),
        }
    }

    pub fn half_width(&self) -> f64 {
        (self.high - self.low) / 2.0
    }
}

/// The greatest probability of an outcome that so many runs would all miss once in 20 times.
/// It is about 3 over their number.
pub fn unseen(runs: f64) -> f64 {
    1.0 - 0.05_f64.powf(runs.recip())
}

/// For each of some places, given the tally at each of the process's own.
pub fn nearby(process: &Process, tallies: &[Tally], places: &[Place]) -> Vec<Nearby> {
    let mut all = Vec::with_capacity(places.len());
    for place in process.kernel.embedded(places) {
        let mut nearby = Nearby::default();
        for (weight, tally) in process.closeness_to(&place).zip(tallies) {
            nearby.satisfied += weight * tally.satisfied as f64;
            nearby.failed += weight * (tally.runs - tally.satisfied) as f64;
        }
        all.push(nearby);
    }
    all
}
