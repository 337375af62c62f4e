//! The runs so far, and the interval that they give a probability.
//!
//! The interval is Clopper and Pearson's (1934). Its low end is the probability at which so many
//! successes or more would be just too unlikely, and its high end is the same for the failures.
//!
//! ```text
//! 3 of 10 runs, at 95%:  [0.067, 0.652]
//! at p = 0.067, 3 or more successes have a chance of 2.5%; at p = 0.652, 3 or fewer have
//! ```

use super::beta::Beta;
use crate::stochastic::outcome::Outcome;

/// A power of two, so that it rounds nothing.
const SCALE: f64 = 1.0 / (1u128 << 64) as f64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub failed: Group,
    pub satisfied: Group,
}

/// The runs with one verdict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    pub runs: u64,
    robustness: f64,
    /// The same sum times `SCALE`, for when that overflows.
    scaled_robustness: f64,
}

impl Group {
    /// NaN if there is no run, or if runs have robustness `inf` and `-inf`.
    pub fn mean_robustness(self) -> f64 {
        if self.robustness.is_finite() {
            self.robustness / self.runs as f64
        } else {
            self.scaled_robustness / self.runs as f64 / SCALE
        }
    }
}

impl Tally {
    /// Of runs whose robustness is not known.
    pub fn of_counts(failed: u64, satisfied: u64) -> Self {
        let mut tally = Self::default();
        tally.failed.runs = failed;
        tally.satisfied.runs = satisfied;
        tally
    }

    pub fn add(&mut self, outcome: Outcome) {
        let group = if outcome.holds {
            &mut self.satisfied
        } else {
            &mut self.failed
        };
        group.runs += 1;
        group.robustness += outcome.robustness;
        group.scaled_robustness += outcome.robustness * SCALE;
    }

    pub fn runs(&self) -> u64 {
        self.failed.runs + self.satisfied.runs
    }

    pub fn probability(&self) -> f64 {
        self.satisfied.runs as f64 / self.runs() as f64
    }

    pub fn mean_robustness(&self) -> f64 {
        let all = Group {
            runs: self.runs(),
            robustness: self.failed.robustness + self.satisfied.robustness,
            scaled_robustness: self.failed.scaled_robustness + self.satisfied.scaled_robustness,
        };
        all.mean_robustness()
    }

    /// It has at least this confidence at every probability.
    pub fn interval(&self, confidence: f64) -> [f64; 2] {
        // The upper limit for the successes is 1 less the lower limit for the failures.
        let tail = (1.0 - confidence) / 2.0;
        [
            lower_limit(self.satisfied.runs, self.failed.runs, tail),
            1.0 - lower_limit(self.failed.runs, self.satisfied.runs, tail),
        ]
    }
}

/// The probability at which so many successes or more have the chance `tail`.
fn lower_limit(successes: u64, failures: u64, tail: f64) -> f64 {
    // With no success, a probability of 0 cannot be ruled out.
    if successes == 0 {
        return 0.0;
    }
    let beta = Beta {
        a: successes as f64,
        b: failures as f64 + 1.0,
    };
    beta.quantile(tail)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_interval(tally: Tally, confidence: f64, [low, high]: [f64; 2]) {
        let found = tally.interval(confidence);
        let error = (found[0] - low).abs().max((found[1] - high).abs());
        assert!(error < 1e-4 * (high - low), "{tally:?}: {found:?}");
    }

    #[test]
    fn intervals_of_a_few_runs_are_scipys() {
        let expected = [0.0667395111777345, 0.6524528500599973];
        assert_interval(Tally::of_counts(7, 3), 0.95, expected);
        assert_interval(Tally::of_counts(0, 20), 0.99, [0.7672704990109255, 1.0]);
    }

    #[test]
    fn intervals_of_many_runs_are_scipys() {
        let expected = [6.18672123322896e-10, 8.76727308867756e-09];
        assert_interval(Tally::of_counts(999_999_997, 3), 0.95, expected);

        let expected = [0.2999715975023966, 0.30002840365535277];
        assert_interval(Tally::of_counts(700_000_000, 300_000_000), 0.95, expected);

        let expected = [0.49998008119701093, 0.500019918802989];
        assert_interval(Tally::of_counts(5_000_000, 5_000_000), 0.1, expected);

        let expected = [0.9999801032077379, 0.999999998999668];
        assert_interval(Tally::of_counts(2, 1_000_000), 0.999999, expected);
    }
}
