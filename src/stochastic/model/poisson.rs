//! Poisson numbers in constant time, whatever their mean.
//!
//! A large mean takes Hörmann's transformed rejection, whose constants these are (The Transformed
//! Rejection Method for Generating Poisson Random Variables, 1993).

use std::f64::consts::TAU;

use statrs::function::factorial::ln_factorial;

use super::random::Stream;

impl Stream {
    /// `mean` is finite. One that is below 0 counts as 0.
    pub fn poisson(&mut self, mean: f64) -> f64 {
        if mean <= 0.0 {
            0.0
        } else if mean < 10.0 {
            by_inversion(mean, self)
        } else {
            by_rejection(mean, self)
        }
    }
}

fn by_inversion(mean: f64, stream: &mut Stream) -> f64 {
    let mut left = stream.uniform();
    let mut chance = (-mean).exp();
    let mut count = 0.0;
    // Rounding can leave the sum of all chances just short of the draw.
    while left >= chance && chance > 0.0 {
        left -= chance;
        count += 1.0;
        chance *= mean / count;
    }
    count
}

fn by_rejection(mean: f64, stream: &mut Stream) -> f64 {
    let b = 0.931 + 2.53 * mean.sqrt();
    let a = -0.059 + 0.02483 * b;
    let surely_below = 0.9277 - 3.6224 / (b - 2.0);
    let hat = 1.1239 + 1.1328 / (b - 3.4);

    loop {
        let u = stream.uniform() - 0.5;
        let v = stream.uniform();
        let margin = 0.5 - u.abs();
        let count = ((2.0 * a / margin + b) * u + mean + 0.43).floor();
        if margin >= 0.07 && v <= surely_below {
            return count;
        }

        let height = v * hat / (a / (margin * margin) + b);
        if count >= 0.0 && height.ln() <= ln_chance(count, mean) {
            return count;
        }
    }
}

fn ln_chance(count: f64, mean: f64) -> f64 {
    if count < 100.0 {
        return count * mean.ln() - mean - ln_factorial(count as u64);
    }

    // With Stirling's series the large terms cancel on paper, where no digits are lost.
    let excess = count - mean;
    excess - count * (excess / mean).ln_1p() - 0.5 * (TAU * count).ln() - 1.0 / (12.0 * count)
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, DiscreteCDF, Normal, Poisson};

    use super::*;

    fn exact_share_up_to(count: f64, mean: f64) -> f64 {
        if mean < 1e6 {
            Poisson::new(mean).unwrap().cdf(count as u64)
        } else {
            Normal::new(mean, mean.sqrt()).unwrap().cdf(count)
        }
    }

    #[test]
    fn draws_follow_the_distribution() {
        const DRAWS: usize = 20_000;

        for mean in [0.2, 9.9, 10.0, 95.0, 3000.0, 1e14] {
            let mut stream = Stream::new(3, 0);
            let draws: Vec<f64> = (0..DRAWS).map(|_| stream.poisson(mean)).collect();
            for deviations in [-2.0, -1.0, 0.0, 1.0, 2.5] {
                let count = (mean + deviations * mean.sqrt()).floor().max(0.0);
                let share = draws.iter().filter(|it| **it <= count).count() as f64 / DRAWS as f64;

                let exact = exact_share_up_to(count, mean);
                let error = (exact * (1.0 - exact) / DRAWS as f64).sqrt();
                assert!((share - exact).abs() < 4.0 * error, "{count} of {mean}");
            }
        }
    }
}
