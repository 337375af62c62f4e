//! Weighted places that stand for a density on the unit cube, by adaptive importance sampling.
//!
//! The first places are spread evenly. Each later stage draws from a normal distribution that is
//! fitted to all so far, or to the surroundings of the heaviest place while a few have all of the
//! weight. Every place is weighted against the mixture of all of the stages (Cornuet, Marin, Mira
//! and Robert, Adaptive Multiple Importance Sampling, 2012).
//!
//! ```text
//! place   target   stage 1   stage 2   weight
//! a       8        1         3         8 / (1 + 3) = 2
//! b       1        1         0         1 / (1 + 0) = 1
//! ```

use faer::{Mat, Side};
use statrs::function::erf::erfc_inv;

use super::design::halton;
use super::normal::log_pdf;
use super::ranges::Place;
use crate::base::context::Cancelled;
use crate::base::vector::{dot, last_argmax, squared_distance};

pub struct Particles {
    pub places: Vec<Place>,
    /// The log of the target density at each, but for a constant.
    log_targets: Vec<f64>,
    /// At each, the sum of the densities that places were drawn from.
    mixture: Vec<f64>,
}

/// The first two moments of some points.
pub struct Spread {
    pub mean: Vec<f64>,
    pub covariance: Vec<Vec<f64>>,
}

impl Spread {
    /// The weights sum to 1.
    pub fn of(points: &[Vec<f64>], weights: &[f64]) -> Self {
        let size = points[0].len();
        let mean: Vec<f64> = (0..size)
            .map(|i| weighted_mean(points, weights, |point| point[i]))
            .collect();

        let mut covariance = vec![vec![0.0; size]; size];
        for (i, row) in covariance.iter_mut().enumerate() {
            for (j, cell) in row.iter_mut().enumerate() {
                *cell = weighted_mean(points, weights, |point| {
                    (point[i] - mean[i]) * (point[j] - mean[j])
                });
            }
        }
        Self { mean, covariance }
    }

    pub fn deviation(&self, axis: usize) -> f64 {
        self.covariance[axis][axis].sqrt()
    }

    pub fn correlations(&self) -> Vec<Vec<f64>> {
        let mut correlations = self.covariance.clone();
        for (i, row) in correlations.iter_mut().enumerate() {
            for (j, cell) in row.iter_mut().enumerate() {
                *cell /= self.deviation(i) * self.deviation(j);
            }
        }
        correlations
    }
}

fn weighted_mean(points: &[Vec<f64>], weights: &[f64], of: impl Fn(&[f64]) -> f64) -> f64 {
    let pairs = points.iter().zip(weights);
    pairs.map(|(point, weight)| weight * of(point)).sum()
}

/// A normal distribution that a stage draws from.
struct Proposal {
    mean: Place,
    /// The rows of the covariance's Cholesky factor, each as far as the diagonal.
    factor: Vec<Vec<f64>>,
}

impl Proposal {
    fn fitted(particles: &Particles, weights: &[f64]) -> Option<Self> {
        let size = particles.places[0].len();

        // The effective sample size is 1 over the sum of the squared weights.
        let enough = 10 * size;
        let Spread { mean, covariance } = if dot(weights, weights) * (enough as f64) < 1.0 {
            Spread::of(&particles.places, weights)
        } else {
            particles.around_heaviest(weights, enough)
        };

        // A proposal that is narrower than its target gives the tails huge weights.
        let widened = Mat::from_fn(size, size, |i, j| {
            let jitter = if i == j { 1e-12 } else { 0.0 };
            2.0 * covariance[i][j] + jitter
        });
        let cholesky = widened.llt(Side::Lower).ok()?;
        let factor = (0..size)
            .map(|i| (0..=i).map(|j| cholesky.L()[(i, j)]).collect())
            .collect();
        Some(Self { mean, factor })
    }

    /// The draw that a place in the unit cube stands for.
    fn draw(&self, uniform: &[f64]) -> Place {
        let standard: Vec<f64> = uniform
            .iter()
            .map(|share| 2.0_f64.sqrt() * erfc_inv(2.0 * share))
            .collect();

        let rows = self.mean.iter().zip(&self.factor);
        rows.map(|(mean, row)| mean + dot(row, &standard)).collect()
    }

    fn density(&self, place: &[f64]) -> f64 {
        // Forward substitution gives the standard normal draws that lead here.
        let mut standard = Vec::with_capacity(place.len());
        let mut log_density = 0.0;
        for (i, row) in self.factor.iter().enumerate() {
            standard.push((place[i] - self.mean[i] - dot(row, &standard)) / row[i]);
            log_density += log_pdf(standard[i]) - row[i].ln();
        }
        log_density.exp()
    }
}

impl Particles {
    /// `log_target` gives the log of the density at some places, but for a constant.
    pub fn sample(
        dimensions: usize,
        stage_size: usize,
        log_target: impl Fn(&[Place]) -> Result<Vec<f64>, Cancelled>,
    ) -> Result<Self, Cancelled> {
        let mut uniform = halton(dimensions);
        let places: Vec<Place> = uniform.by_ref().take(stage_size).collect();
        let mut particles = Self {
            log_targets: log_target(&places)?,
            places,
            mixture: vec![1.0; stage_size],
        };

        let mut proposals: Vec<Proposal> = Vec::new();
        for _ in 0..20 + 4 * dimensions {
            // An effective sample size of two stages is enough.
            let weights = particles.weights(1.0);
            if dot(&weights, &weights) * (stage_size as f64) < 0.5 {
                break;
            }
            let Some(proposal) = Proposal::fitted(&particles, &weights) else {
                break;
            };

            // A draw outside the cube has no weight, so it need not be kept.
            let stage = uniform.by_ref().take(stage_size);
            let mut places: Vec<Place> = stage.map(|at| proposal.draw(&at)).collect();
            places.retain(|place| place.iter().all(|at| (0.0..=1.0).contains(at)));

            particles.log_targets.extend(log_target(&places)?);
            for place in places {
                // The first stage was uniform, with a density of 1.
                let earlier: f64 = proposals.iter().map(|it| it.density(&place)).sum();
                particles.mixture.push(1.0 + earlier);
                particles.places.push(place);
            }
            // Earlier places are weighted anew, since this stage could have drawn them too.
            for (mixture, place) in particles.mixture.iter_mut().zip(&particles.places) {
                *mixture += proposal.density(place);
            }
            proposals.push(proposal);
        }
        Ok(particles)
    }

    /// The heaviest place, and the covariance of the densest `count` of its neighbours.
    fn around_heaviest(&self, weights: &[f64], count: usize) -> Spread {
        let centre = &self.places[last_argmax(weights)];
        let places = self.places.iter();
        let distances: Vec<f64> = places.map(|it| squared_distance(it, centre)).collect();

        let mut nearest: Vec<usize> = (0..weights.len()).collect();
        nearest.sort_by(|a, b| distances[*a].total_cmp(&distances[*b]));
        nearest.truncate(3 * count);

        let neighbours = self.densest_among(nearest, count);
        let equal_weights = vec![1.0 / neighbours.len() as f64; neighbours.len()];
        Spread {
            mean: centre.clone(),
            ..Spread::of(&neighbours, &equal_weights)
        }
    }

    /// The `count` places where the target is greatest.
    pub fn densest(&self, count: usize) -> Vec<Place> {
        self.densest_among((0..self.places.len()).collect(), count)
    }

    fn densest_among(&self, mut indices: Vec<usize>, count: usize) -> Vec<Place> {
        indices.sort_by(|a, b| self.log_targets[*b].total_cmp(&self.log_targets[*a]));
        indices.truncate(count);
        indices.iter().map(|at| self.places[*at].clone()).collect()
    }

    /// The weights under the density to some `power`. They sum to 1.
    pub fn weights(&self, power: f64) -> Vec<f64> {
        let pairs = self.log_targets.iter().zip(&self.mixture);
        let logs: Vec<f64> = pairs
            .map(|(log_target, mixture)| power * log_target - mixture.ln())
            .collect();

        // Without the shift, every weight could underflow.
        let greatest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let weights: Vec<f64> = logs.iter().map(|log| (log - greatest).exp()).collect();
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    }

    /// Some places, spread as the density to some `power` is, by systematic resampling.
    pub fn resampled(&self, power: f64, count: usize) -> Vec<Place> {
        let shares: Vec<f64> = (0..count)
            .map(|index| (index as f64 + 0.5) / count as f64)
            .collect();
        let order: Vec<usize> = (0..self.places.len()).collect();
        self.quantiles(&self.weights(power), &order, &shares)
    }

    /// The places at which the weights, taken in some order, pass each of some rising shares.
    pub fn quantiles(&self, weights: &[f64], order: &[usize], shares: &[f64]) -> Vec<Place> {
        let mut rank = 0;
        let mut sum = weights[order[0]];
        let mut places = Vec::with_capacity(shares.len());
        for share in shares {
            while sum < *share && rank + 1 < order.len() {
                rank += 1;
                sum += weights[order[rank]];
            }
            places.push(self.places[order[rank]].clone());
        }
        places
    }
}
