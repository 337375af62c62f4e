//! Functions of a model's parameters, learned from noisy runs by Gaussian processes.
//!
//! This part knows nothing of models or formulas: it is handed a sampler.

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
#[cfg(test)]
mod tests;

pub use infer::{Belief, Inference, Prior, Rows};
pub use optimize::{Moments, Optimization, Optimum};
pub use probit::Tally;
use probit::{Z95, cdf};
use process::Process;
use ranges::Place;
pub use ranges::{MOST_DIMENSIONS, Range, grid, side, values};
pub use sampling::{Seen, Visit};
pub use smooth::Smoothing;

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
    Probability(Vec<Tally>),
    /// The process is of its mean less `offset`, over `scale`.
    Robustness { seen: Vec<Moments>, offset: f64, scale: f64 },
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
        let measured = Measured::Probability(seen);
        Self { title: String::new(), ranges: ranges.to_vec(), points, measured, process }
    }

    fn places(&self) -> Vec<Place> {
        self.points.iter().map(|point| ranges::place(&self.ranges, point)).collect()
    }

    pub fn is_probability(&self) -> bool {
        matches!(self.measured, Measured::Probability(_))
    }

    /// At each point, the number of runs, and their share of successes or their mean robustness.
    pub fn observed(&self) -> Vec<(u64, f64)> {
        let share = |each: &Tally| (each.runs, each.satisfied as f64 / each.runs as f64);
        match &self.measured {
            Measured::Probability(seen) => seen.iter().map(share).collect(),
            Measured::Robustness { seen, .. } => seen.iter().map(|it| (it.runs, it.mean)).collect(),
        }
    }

    pub fn runs(&self) -> u64 {
        self.observed().iter().map(|(runs, _)| runs).sum()
    }

    /// Half of the width of a probability's band, where it is widest.
    pub fn margin(&self) -> f64 {
        smooth::widest(&self.process, &self.ranges, &self.places())
    }

    /// The estimate at each of some points, which have a value for each range.
    pub fn predict(&self, points: &[Vec<f64>]) -> Vec<Estimate> {
        let places: Vec<Place> = points.iter().map(|at| ranges::place(&self.ranges, at)).collect();
        // A probit never reaches 0 or 1, but a probability may, and the runs cannot tell it from this.
        let least = 0.5 / self.runs() as f64;
        let estimate = |law: probit::Normal| match self.measured {
            Measured::Probability(_) => {
                let (value, low, high) = (law.probability(), cdf(law.at(-Z95)), cdf(law.at(Z95)));
                let low = if low < least { 0.0 } else { low.min(value) };
                let high = if high > 1.0 - least { 1.0 } else { high.max(value) };
                Estimate { value, low, high }
            }
            Measured::Robustness { offset, scale, .. } => {
                let [value, low, high] = [0.0, -Z95, Z95].map(|at| offset + scale * law.at(at));
                Estimate { value, low, high }
            }
        };
        self.process.predict(&places).into_iter().map(estimate).collect()
    }
}
