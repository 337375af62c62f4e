//! Functions of a model's parameters, learned from noisy runs by Gaussian processes.
//!
//! This part knows nothing of models or formulas: it is handed a sampler.

mod band;
mod fit;
mod importance;
mod infer;
mod kernel;
mod likelihood;
mod optimize;
mod probit;
mod process;
mod ranges;
mod sampling;
mod saved;
mod smooth;
mod stairs;
#[cfg(test)]
mod tests;

use band::{Band, Basis};
pub use infer::{Belief, Inference, Prior, Rows};
pub use optimize::{Moments, Optimization, Optimum, Outcomes};
pub use probit::Tally;
use probit::{Normal, Z95};
use process::Process;
use ranges::Place;
pub use ranges::{MOST_DIMENSIONS, Range, Scale, grid, side, values};
pub use sampling::{Seen, Visit};
pub use smooth::Smoothing;
pub use stairs::{Rounding, Stairs};

/// A fit takes time as the cube of this.
pub const MOST_POINTS: usize = 2048;
/// In one analysis.
pub const MOST_RUNS: u64 = 1_000_000_000;

pub struct Surface {
    /// What was measured, in the user's words.
    pub title: String,
    pub ranges: Vec<Range>,
    /// Where runs were made: a value for each range.
    pub points: Vec<Vec<f64>>,
    measured: Measured,
    process: Process,
}

/// What the runs at each point gave.
enum Measured {
    /// The process is of its probit.
    Probability { seen: Vec<Tally>, basis: Basis },
    /// The process is of its mean less `offset`, over `scale`.
    Robustness {
        seen: Vec<Moments>,
        offset: f64,
        scale: f64,
    },
}

/// An expected value, and its 95% band.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Seen for Tally {
    fn add(&mut self, more: Self) {
        Tally::add(self, more);
    }
}

impl Surface {
    fn of_tallies(
        ranges: &[Range],
        points: Vec<Vec<f64>>,
        seen: Vec<Tally>,
        process: Process,
    ) -> Self {
        let measured = Measured::Probability {
            seen,
            basis: Basis::Runs,
        };
        Self {
            title: String::new(),
            ranges: ranges.to_vec(),
            points,
            measured,
            process,
        }
    }

    fn places(&self) -> Vec<Place> {
        self.points
            .iter()
            .map(|point| ranges::place(&self.ranges, point))
            .collect()
    }

    pub fn is_probability(&self) -> bool {
        matches!(self.measured, Measured::Probability { .. })
    }

    /// At each point, the number of runs, and their share of successes or their mean robustness.
    pub fn observed(&self) -> Vec<(u64, f64)> {
        let share = |each: &Tally| (each.runs, each.satisfied as f64 / each.runs as f64);
        match &self.measured {
            Measured::Probability { seen, .. } => seen.iter().map(share).collect(),
            Measured::Robustness { seen, .. } => seen.iter().map(|it| (it.runs, it.mean)).collect(),
        }
    }

    pub fn runs(&self) -> u64 {
        self.observed().iter().map(|(runs, _)| runs).sum()
    }

    /// Half of the width of a probability's band, where it is widest.
    pub fn margin(&self) -> f64 {
        let probes = smooth::probes(&self.ranges, &self.places());
        let bands = self.bands(&probes, &self.process.predict(&probes));
        bands.iter().map(Band::half_width).fold(0.0, f64::max)
    }

    /// A probability's band at some places, given the process's law at each.
    fn bands(&self, places: &[Place], laws: &[Normal]) -> Vec<Band> {
        match &self.measured {
            Measured::Probability {
                seen,
                basis: Basis::Runs,
            } => {
                let nearby = band::nearby(&self.process, seen, places);
                laws.iter()
                    .zip(nearby)
                    .map(|(law, nearby)| Band::of_runs(*law, nearby))
                    .collect()
            }
            _ => laws.iter().copied().map(Band::of_process).collect(),
        }
    }

    /// The estimate at each of some points, which have a value for each range.
    pub fn predict(&self, points: &[Vec<f64>]) -> Vec<Estimate> {
        let places: Vec<Place> = points
            .iter()
            .map(|at| ranges::place(&self.ranges, at))
            .collect();
        let laws = self.process.predict(&places);
        if let Measured::Robustness { offset, scale, .. } = self.measured {
            let estimate = |law: &Normal| {
                let [value, low, high] = [0.0, -Z95, Z95].map(|at| offset + scale * law.at(at));
                Estimate { value, low, high }
            };
            return laws.iter().map(estimate).collect();
        }

        // A probit never reaches 0 or 1, but a probability may, and the runs cannot tell it from this.
        let least = 0.5 / self.runs() as f64;
        let estimate = |(law, Band { low, high }): (&Normal, Band)| {
            let value = law.probability();
            let low = if low < least { 0.0 } else { low.min(value) };
            let high = if high > 1.0 - least {
                1.0
            } else {
                high.max(value)
            };
            Estimate { value, low, high }
        };
        laws.iter()
            .zip(self.bands(&places, &laws))
            .map(estimate)
            .collect()
    }
}
