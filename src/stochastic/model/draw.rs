//! Random whole numbers, for the size of a burst or a daughter cell's share.
//!
//! Large binomial numbers are drawn exactly, in a few steps, by splitting them (Knuth, The
//! Art of Computer Programming, volume 2, section 3.4.1). A trial succeeds if its uniform number is
//! below `p`, and the middle one of `n` uniform numbers has a beta distribution:
//!
//! ```text
//! binomial(101, 0.6)    the 51st smallest is drawn as 0.48, so 51 trials have succeeded
//!                       the other 50 are uniform above 0.48: add binomial(50, 0.12 / 0.52)
//! ```

use std::f64::consts::TAU;

use super::random::Stream;
use crate::base::diagnostic::Span;
use crate::logic::CoreTerm;

/// Far enough below 2^53 that what is drawn is exact.
const MAX_ARGUMENT: f64 = 1e15;

/// Up to this size, counting one by one is quicker than splitting.
const MAX_COUNTED: f64 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distribution {
    /// On 0, 1, 2, ..., given its mean.
    Geometric,
    /// Given its mean.
    Poisson,
    /// Given the number of trials and the chance of each.
    Binomial,
}

/// A number that is drawn afresh each time that an update reads its slot.
#[derive(Clone, Debug)]
pub struct Draw {
    pub slot: usize,
    pub distribution: Distribution,
    /// Terms over the state before the update. They may read earlier draws.
    pub arguments: Vec<CoreTerm>,
    pub span: Span,
}

impl Distribution {
    pub fn name(self) -> &'static str {
        match self {
            Self::Geometric => "geometric",
            Self::Poisson => "poisson",
            Self::Binomial => "binomial",
        }
    }

    /// What its arguments must be.
    pub fn domain(self) -> &'static str {
        match self {
            Self::Geometric | Self::Poisson => "a mean is a number from 0 to 1e15",
            Self::Binomial => "`n` is a whole number from 0 to 1e15, and `p` lies from 0 to 1",
        }
    }

    /// There is none if the arguments are outside the `domain`.
    pub fn sample(self, arguments: &[f64], stream: &mut Stream) -> Option<f64> {
        match (self, arguments) {
            _ if !(0.0..=MAX_ARGUMENT).contains(&arguments[0]) => None,
            (Self::Geometric, [mean]) => {
                Some((stream.exponential() / mean.abs().recip().ln_1p()).floor())
            }
            (Self::Poisson, [mean]) => Some(stream.poisson(*mean)),
            (Self::Binomial, [n, p]) if n.fract() == 0.0 && (0.0..=1.0).contains(p) => {
                Some(stream.binomial(*n, *p))
            }
            _ => None,
        }
    }
}

impl Stream {
    pub fn binomial(&mut self, mut trials: f64, mut chance: f64) -> f64 {
        let mut successes = 0.0;
        while trials > MAX_COUNTED {
            let rank = (trials / 2.0).ceil();
            let below = self.gamma(rank);
            let middle = below / (below + self.gamma(trials + 1.0 - rank));
            if middle < chance {
                successes += rank;
                trials -= rank;
                chance = (chance - middle) / (1.0 - middle);
            } else {
                trials = rank - 1.0;
                chance /= middle;
            }
        }

        let rest = (0..trials as u32).filter(|_| self.uniform() < chance);
        successes + rest.count() as f64
    }

    /// For a shape from 1 (Marsaglia and Tsang, A Simple Method for Generating Gamma Variables, 2000).
    fn gamma(&mut self, shape: f64) -> f64 {
        let mode = shape - 1.0 / 3.0;
        loop {
            let normal = (2.0 * self.exponential()).sqrt() * (TAU * self.uniform()).cos();
            let step = normal / (9.0 * mode).sqrt();

            // `(1 + step)^3 - 1`, in a form that keeps its digits at a large shape.
            let growth = step * (3.0 + step * (3.0 + step));
            let log_chance = normal * normal / 2.0 + mode * (growth.ln_1p() - growth);
            if step > -1.0 && -self.exponential() < log_chance {
                return mode * (1.0 + growth);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, DiscreteCDF, Geometric, Poisson};

    use super::*;

    /// By Kolmogorov's distance, which chance alone takes this far once in 1,000 times at most.
    fn assert_follows(distribution: Distribution, arguments: &[f64], cdf: impl Fn(u64) -> f64) {
        const DRAWS: usize = 20_000;

        let mut stream = Stream::new(3, 0);
        let draws = (0..DRAWS).map(|_| distribution.sample(arguments, &mut stream).unwrap() as u64);
        let mut draws: Vec<u64> = draws.collect();
        draws.sort();

        for value in draws.iter().step_by(DRAWS / 200) {
            let share = draws.partition_point(|it| it <= value) as f64 / DRAWS as f64;
            let distance = (share - cdf(*value)).abs() * (DRAWS as f64).sqrt();
            assert!(
                distance < 1.95,
                "{distribution:?} of {arguments:?} at {value}"
            );
        }
    }

    #[test]
    fn each_distribution_has_its_chances() {
        for mean in [0.3, 20.0, 40.0, 5000.0] {
            let exact = Poisson::new(mean).unwrap();
            assert_follows(Distribution::Poisson, &[mean], |value| exact.cdf(value));

            // That of `statrs` counts from 1.
            let exact = Geometric::new(1.0 / (1.0 + mean)).unwrap();
            assert_follows(Distribution::Geometric, &[mean], |value| {
                exact.cdf(value + 1)
            });
        }
        for (trials, chance) in [
            (7, 0.5),
            (25, 0.9),
            (101, 0.6),
            (5000, 0.001),
            (50, 1.0),
            (50, 0.0),
        ] {
            let exact = Binomial::new(chance, trials).unwrap();
            assert_follows(Distribution::Binomial, &[trials as f64, chance], |value| {
                exact.cdf(value)
            });
        }
    }
}
