//! What some runs say of a probability: an interval, and tests that stop as soon as they can.

use statrs::function::beta::beta_reg;

use super::sampler::Outcome;

/// The runs so far, apart by verdict: false first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    counts: [u64; 2],
    robustness: [f64; 2],
}

impl Tally {
    pub fn add(&mut self, outcome: Outcome) {
        self.counts[usize::from(outcome.holds)] += 1;
        self.robustness[usize::from(outcome.holds)] += outcome.robustness;
    }

    pub fn runs(&self) -> u64 {
        self.counts[0] + self.counts[1]
    }

    pub fn probability(&self) -> f64 {
        self.counts[1] as f64 / self.runs() as f64
    }

    /// NaN where runs have robustness `inf` and `-inf`.
    pub fn mean_robustness(&self) -> f64 {
        (self.robustness[0] + self.robustness[1]) / self.runs() as f64
    }

    /// NaN if no run has this verdict.
    pub fn mean_robustness_given(&self, holds: bool) -> f64 {
        self.robustness[usize::from(holds)] / self.counts[usize::from(holds)] as f64
    }

    /// Clopper and Pearson's interval, which has at least this confidence at every probability.
    pub fn interval(&self, confidence: f64) -> [f64; 2] {
        let [misses, hits] = self.counts.map(|count| count as f64);
        let least = |hits: f64, misses: f64| match hits {
            0.0 => 0.0,
            _ => beta_quantile(hits, misses + 1.0, (1.0 - confidence) / 2.0),
        };
        [least(hits, misses), 1.0 - least(misses, hits)]
    }
}

fn beta_quantile(a: f64, b: f64, share: f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| match f64::midpoint(low, high) {
        middle if beta_reg(a, b, middle) < share => (middle, high),
        middle => (low, middle),
    };
    (0..64).fold((0.0, 1.0), halve).0
}
