//! What some runs say of a probability: an interval, and tests that stop as soon as they can.

use statrs::function::beta::ln_beta;
use statrs::function::erf::erf_inv;

use super::sampler::Outcome;

/// The runs so far, apart by verdict: false first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    counts: [u64; 2],
    robustness: [f64; 2],
    /// The same sums times `SHRINK`, for when those overflow.
    shrunk: [f64; 2],
}

/// A power of two, so that it rounds nothing.
const SHRINK: f64 = 1.0 / (1u128 << 64) as f64;

fn mean(sum: f64, shrunk: f64, count: u64) -> f64 {
    if sum.is_finite() {
        sum / count as f64
    } else {
        shrunk / count as f64 / SHRINK
    }
}

impl Tally {
    pub fn add(&mut self, outcome: Outcome) {
        self.counts[usize::from(outcome.holds)] += 1;
        self.robustness[usize::from(outcome.holds)] += outcome.robustness;
        self.shrunk[usize::from(outcome.holds)] += outcome.robustness * SHRINK;
    }

    pub fn runs(&self) -> u64 {
        self.counts[0] + self.counts[1]
    }

    pub fn probability(&self) -> f64 {
        self.counts[1] as f64 / self.runs() as f64
    }

    /// NaN where runs have robustness `inf` and `-inf`.
    pub fn mean_robustness(&self) -> f64 {
        mean(
            self.robustness.iter().sum(),
            self.shrunk.iter().sum(),
            self.runs(),
        )
    }

    /// NaN if no run has this verdict.
    pub fn mean_robustness_given(&self, holds: bool) -> f64 {
        let side = usize::from(holds);
        mean(self.robustness[side], self.shrunk[side], self.counts[side])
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

    /// `None` if both ends of the interval are within `tolerance` of the estimate. Otherwise the
    /// runs that this would take, at the least and as it looks now.
    pub fn runs_needed(&self, tolerance: f64, confidence: f64) -> Option<[f64; 2]> {
        let (estimate, [low, high]) = (self.probability(), self.interval(confidence));
        let reach = (estimate - low).max(high - estimate);
        let deviations = std::f64::consts::SQRT_2 * erf_inv(confidence);
        let by_spread = |p: f64| p * (1.0 - p) * (deviations / tolerance).powi(2);
        // Even a formula that never holds needs this many.
        let by_zero = (2.0 / (1.0 - confidence)).ln() / -(1.0 - tolerance).ln();
        let needed = [by_spread(low).min(by_spread(high)), by_spread(estimate)];
        (reach > tolerance).then_some(needed.map(|runs| runs.max(by_zero)))
    }
}

/// A test of whether a probability exceeds a threshold. It compares the evidence for that with
/// the evidence against.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    /// The likelihood at `threshold + margin` over that at `threshold - margin`. Outside the
    /// margin, it wrongly says yes with a chance of at most `alpha`, and no with at most `beta`.
    Wald {
        threshold: f64,
        margin: f64,
        alpha: f64,
        beta: f64,
    },
    /// The Bayes factor, under a beta prior that counts as so many false and true runs.
    Bayes {
        threshold: f64,
        prior: [f64; 2],
        factor: f64,
    },
}

impl Test {
    pub fn ratio(self, tally: &Tally) -> f64 {
        let [misses, hits] = tally.counts.map(|count| count as f64);
        match self {
            Self::Wald {
                threshold, margin, ..
            } => {
                let (low, high) = (threshold - margin, threshold + margin);
                (hits * (high / low).ln() + misses * ((1.0 - high) / (1.0 - low)).ln()).exp()
            }
            Self::Bayes {
                threshold, prior, ..
            } => {
                let odds = |[below, above]: [f64; 2]| above / below;
                odds(beta_tails(prior[1] + hits, prior[0] + misses, threshold))
                    / odds(beta_tails(prior[1], prior[0], threshold))
            }
        }
    }

    /// Whether the probability exceeds the threshold, once there is enough evidence.
    pub fn verdict(self, tally: &Tally) -> Option<bool> {
        // Wald's own bounds are a little nearer, but keep only the sum of the two errors.
        let [no, yes] = match self {
            Self::Wald { alpha, beta, .. } => [beta, 1.0 / alpha],
            Self::Bayes { factor, .. } => [1.0 / factor, factor],
        };
        let ratio = self.ratio(tally);
        (ratio <= no || ratio >= yes).then_some(ratio >= yes)
    }
}

/// The mass of a beta distribution below `x` and above it. statrs stops its continued fraction
/// after 140 terms, which is too soon near the mean of many runs.
fn beta_tails(a: f64, b: f64, x: f64) -> [f64; 2] {
    let front = (a * x.ln() + b * (-x).ln_1p() - ln_beta(a, b)).exp();
    // Lentz's method, on the fraction of Abramowitz and Stegun's 26.5.8.
    let tail = |a: f64, b: f64, x: f64| {
        let (mut fraction, mut c, mut d) = (1.0, 1.0, 0.0);
        for step in 1..1_000_000 {
            let m = f64::from(step / 2);
            let term = match step % 2 {
                1 => -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0)),
                _ => m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m)),
            };
            (c, d) = (1.0 + term / c, 1.0 / (1.0 + term * d));
            fraction *= c * d;
            if fraction.is_nan() || step % 2 == 1 && (c * d - 1.0).abs() < 1e-13 {
                break;
            }
        }
        front / (a * fraction)
    };
    if x < (a + 1.0) / (a + b + 2.0) {
        let below = tail(a, b, x);
        [below, 1.0 - below]
    } else {
        let above = tail(b, a, 1.0 - x);
        [1.0 - above, above]
    }
}

fn beta_quantile(a: f64, b: f64, share: f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| match f64::midpoint(low, high) {
        middle if beta_tails(a, b, middle)[0] < share => (middle, high),
        middle => (low, middle),
    };
    (0..80).fold((0.0, 1.0), halve).0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stochastic::model::random::Stream;

    #[test]
    fn intervals_are_scipys() {
        let cases: [([u64; 2], f64, [f64; 2]); 6] = [
            ([7, 3], 0.95, [0.0667395111777345, 0.6524528500599973]),
            ([0, 20], 0.99, [0.7672704990109255, 1.0]),
            (
                [999_999_997, 3],
                0.95,
                [6.18672123322896e-10, 8.76727308867756e-09],
            ),
            (
                [700_000_000, 300_000_000],
                0.95,
                [0.2999715975023966, 0.30002840365535277],
            ),
            (
                [5_000_000, 5_000_000],
                0.1,
                [0.49998008119701093, 0.500019918802989],
            ),
            (
                [2, 1_000_000],
                0.999999,
                [0.9999801032077379, 0.999999998999668],
            ),
        ];
        for (counts, confidence, expected) in cases {
            let found = Tally {
                counts,
                ..Tally::default()
            }
            .interval(confidence);
            let error = (found[0] - expected[0])
                .abs()
                .max((found[1] - expected[1]).abs());
            assert!(
                error < 1e-4 * (expected[1] - expected[0]),
                "{counts:?}: {found:?}"
            );
        }
    }

    /// The share of tests that say yes, on coins that come up true with chance `p`.
    fn yes_rate(test: Test, p: f64) -> f64 {
        let says_yes = |round: &u64| {
            let (mut stream, mut tally) = (Stream::new(7, *round), Tally::default());
            let mut toss = || {
                tally.add(Outcome {
                    holds: stream.uniform() < p,
                    robustness: 0.0,
                });
                test.verdict(&tally)
            };
            (0..).find_map(|_: u64| toss()) == Some(true)
        };
        (0..2000).filter(says_yes).count() as f64 / 2000.0
    }

    #[test]
    fn walds_test_keeps_each_error_at_the_edge_of_its_margin() {
        let test = Test::Wald {
            threshold: 0.3,
            margin: 0.05,
            alpha: 0.02,
            beta: 0.2,
        };
        assert!((0.005..0.026).contains(&yes_rate(test, 0.25)));
        assert!((0.79..0.87).contains(&yes_rate(test, 0.35)));
    }

    #[test]
    fn the_bayes_factor_is_the_change_in_the_odds() {
        // After two true runs the density is 3p², which has 1/64 of its mass below 1/4.
        let test = Test::Bayes {
            threshold: 0.25,
            prior: [1.0, 1.0],
            factor: 20.0,
        };
        let tally = Tally {
            counts: [0, 2],
            ..Tally::default()
        };
        assert!((test.ratio(&tally) - 63.0 / 3.0).abs() < 1e-9);
        assert_eq!(test.verdict(&tally), Some(true));
    }
}
