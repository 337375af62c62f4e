//! The normal distribution.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::erf::{erfc, erfc_inv};

/// Half of the width of a 95% interval, in deviations.
pub const Z95: f64 = 1.959_963_984_540_054;

#[derive(Clone, Copy, Debug)]
pub struct Normal {
    pub mean: f64,
    pub variance: f64,
}

impl Normal {
    /// A variance that subtraction has left smaller is only rounding error.
    pub const MIN_VARIANCE: f64 = 1e-12;

    /// The value that lies some deviations above the mean.
    pub fn at(self, deviations: f64) -> f64 {
        self.mean + deviations * self.variance.sqrt()
    }

    /// Where this is the distribution of a probit: the probit of the expected probability.
    pub fn predictive_probit(self) -> f64 {
        self.mean / (1.0 + self.variance).sqrt()
    }

    /// The expected probability, where this is the distribution of its probit.
    pub fn probability(self) -> f64 {
        cdf(self.predictive_probit())
    }

    /// The Fisher information of one verdict: what it is expected to add to the probit's precision.
    pub fn information(self) -> f64 {
        let probit = self.predictive_probit();
        let tails = LogTails::at(probit);
        (2.0 * log_pdf(probit) - tails.below - tails.above).exp()
    }
}

pub fn cdf(x: f64) -> f64 {
    erfc(-x / SQRT_2) / 2.0
}

/// The inverse of `cdf`. It is infinite at 0 and at 1.
pub fn quantile(share: f64) -> f64 {
    -SQRT_2 * erfc_inv(2.0 * share)
}

pub fn log_pdf(x: f64) -> f64 {
    -(x * x + TAU.ln()) / 2.0
}

/// The logs of the standard normal's mass on each side of a value.
#[derive(Clone, Copy)]
pub struct LogTails {
    pub below: f64,
    pub above: f64,
}

impl LogTails {
    pub fn at(x: f64) -> Self {
        // Only the smaller tail can be computed without losing its digits.
        if x < 0.0 {
            Self::at_minus(-x)
        } else {
            let mirrored = Self::at_minus(x.abs());
            Self {
                below: mirrored.above,
                above: mirrored.below,
            }
        }
    }

    fn at_minus(distance: f64) -> Self {
        if distance < 30.0 {
            let tail = cdf(-distance);
            return Self {
                below: tail.ln(),
                above: (-tail).ln_1p(),
            };
        }

        // The tail itself soon underflows, so its log comes from the continued fraction of the
        // Mills ratio.
        let hazard = distance + 1.0 / (distance + 2.0 / (distance + 3.0 / distance));
        Self {
            below: log_pdf(distance) - hazard.ln(),
            above: 0.0,
        }
    }
}
