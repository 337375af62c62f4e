//! The binomial probit likelihood, and its product with a normal density.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::erf::erfc;

/// Half of the width of a 95% interval, in deviations.
pub const Z95: f64 = 1.959_963_984_540_054;

#[derive(Clone, Copy, Debug)]
pub struct Normal {
    pub mean: f64,
    pub variance: f64,
}

/// The verdicts of the runs at one point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub runs: u64,
    pub satisfied: u64,
}

pub fn cdf(x: f64) -> f64 {
    erfc(-x / SQRT_2) / 2.0
}

pub fn log_pdf(x: f64) -> f64 {
    -(x * x + TAU.ln()) / 2.0
}

/// The logs of the normal law's mass below and above `x`, which stay exact far into its tails.
pub fn log_masses(x: f64) -> (f64, f64) {
    let far = x.abs();
    let (small, large) = if far < 30.0 {
        let tail = cdf(-far);
        (tail.ln(), (-tail).ln_1p())
    } else {
        (
            log_pdf(far) - (far + 1.0 / (far + 2.0 / (far + 3.0 / far))).ln(),
            0.0,
        )
    };
    if x < 0.0 {
        (small, large)
    } else {
        (large, small)
    }
}

impl Normal {
    /// The value that lies some deviations above the mean.
    pub fn at(self, deviations: f64) -> f64 {
        self.mean + deviations * self.variance.sqrt()
    }

    /// The expected probability, where this is the law of its probit.
    pub fn probability(self) -> f64 {
        cdf(self.mean / (1.0 + self.variance).sqrt())
    }

    /// What one verdict is expected to add to the precision of that probit.
    pub fn information(self) -> f64 {
        let probit = self.mean / (1.0 + self.variance).sqrt();
        let (below, above) = log_masses(probit);
        (2.0 * log_pdf(probit) - below - above).exp()
    }
}

impl Tally {
    pub fn add(&mut self, more: Self) {
        self.runs += more.runs;
        self.satisfied += more.satisfied;
    }

    fn sides(self) -> (f64, f64) {
        (self.satisfied as f64, (self.runs - self.satisfied) as f64)
    }

    pub fn log_likelihood(self, probit: f64) -> f64 {
        let ((held, failed), (below, above)) = (self.sides(), log_masses(probit));
        held * below + failed * above
    }

    /// The first derivative of the log likelihood, and minus the second.
    fn slopes(self, probit: f64) -> (f64, f64) {
        let ((held, failed), (below, above)) = (self.sides(), log_masses(probit));
        let [up, down] = [below, above].map(|mass| (log_pdf(probit) - mass).exp());
        let bend = held * up * (up + probit) + failed * down * (down - probit);
        (held * up - failed * down, bend.max(0.0))
    }

    /// The log of the mass of the likelihood times a `prior`, and the moments of that product.
    ///
    /// It is log-concave, but may be far narrower than the prior, or cut off on one side. So the
    /// trapezoid rule starts at its mode, and walks outward until nothing is left.
    pub fn tilted(self, prior: Normal) -> (f64, Normal) {
        let (mut mode, mut width) = (prior.mean, 0.0);
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        for _ in 0..100 {
            let (slope, bend) = self.slopes(mode);
            let slope = slope - (mode - prior.mean) / prior.variance;
            width = (bend + 1.0 / prior.variance).sqrt().recip();
            if (slope * width).abs() < 0.01 {
                break;
            }
            *(if slope > 0.0 { &mut low } else { &mut high }) = mode;
            let newton = mode + slope * width * width;
            mode = if (low..=high).contains(&newton) {
                newton
            } else {
                low.midpoint(high)
            };
        }
        let height = |at: f64| {
            self.log_likelihood(at) - (at - prior.mean) * (at - prior.mean) / (2.0 * prior.variance)
        };
        let (top, step) = (height(mode), (0.7 * width).min(0.25).max(width / 100.0));
        let (mut mass, mut first, mut second) = (1.0, 0.0, 0.0);
        for direction in [-step, step] {
            for offset in (1..5000).map(|count| f64::from(count) * direction) {
                let density = (height(mode + offset) - top).exp();
                mass += density;
                first += density * offset;
                second += density * offset * offset;
                if density < 1e-9 {
                    break;
                }
            }
        }
        let shift = first / mass;
        let moments = Normal {
            mean: mode + shift,
            variance: second / mass - shift * shift,
        };
        (
            top + (mass * step / (TAU * prior.variance).sqrt()).ln(),
            moments,
        )
    }
}
