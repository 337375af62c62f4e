//! The 95% band of a probability.
//!
//! Where all runs agree, a process of the probit carries on the slope that it saw elsewhere, and is
//! soon sure of a probability of 1e-9. But 200 runs that all fail cannot tell that from 0.002. So
//! the band always allows for an outcome that is too rare for the runs nearby to have shown it.
//!
//! ```text
//! the process alone           [0, 0.000000001]
//! 200 runs nearby, all false  [0, 0.015]          1 - 0.05^(1/200), the rule of three
//! ```

use serde::{Deserialize, Serialize};

use super::normal::{Normal, Z95, cdf};
use super::probit::Trials;
use super::process::Process;
use super::ranges::Place;
use crate::base::context::{Cancelled, Context};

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
    pub fn of_process(probit: Normal) -> Self {
        Self {
            low: cdf(probit.at(-Z95)),
            high: cdf(probit.at(Z95)),
        }
    }

    fn widened(self, nearby: Nearby) -> Self {
        let Self { low, high } = self;
        Self {
            // Each end can only move outward, and does so where few nearby runs speak against it.
            low: low.min(1.0 - max_unseen_probability(nearby.satisfied)),
            high: high.max(max_unseen_probability(nearby.failed)),
        }
    }

    pub fn half_width(&self) -> f64 {
        (self.high - self.low) / 2.0
    }
}

/// The greatest probability of an outcome that so many runs would all miss once in 20 times.
/// It is about 3 over their number.
pub fn max_unseen_probability(runs: f64) -> f64 {
    1.0 - 0.05_f64.powf(runs.recip())
}

/// For each of some places, given the trials at each of the process's own.
pub fn nearby(
    context: &Context,
    process: &Process,
    trials: &[Trials],
    places: &[Place],
) -> Result<Vec<Nearby>, Cancelled> {
    let mut all = Vec::with_capacity(places.len());
    for place in process.kernel.embedded(places) {
        context.checkpoint()?;
        let mut nearby = Nearby::default();
        for (weight, trials) in process.closeness_to(&place).zip(trials) {
            nearby.satisfied += weight * trials.satisfied as f64;
            nearby.failed += weight * trials.failed() as f64;
        }
        all.push(nearby);
    }
    Ok(all)
}

/// The band at each of some places, given that of the fit alone.
pub fn of_runs(
    context: &Context,
    process: &Process,
    trials: &[Trials],
    places: &[Place],
    bands: impl Iterator<Item = Band>,
) -> Result<Vec<Band>, Cancelled> {
    let nearby = nearby(context, process, trials, places)?;
    let pairs = bands.zip(nearby);
    Ok(pairs.map(|(band, nearby)| band.widened(nearby)).collect())
}

pub fn max_half_width(bands: &[Band]) -> f64 {
    bands.iter().map(Band::half_width).fold(0.0, f64::max)
}
