//! Weighted places that stand for a density on the unit cube, by adaptive importance sampling.
//!
//! The first places are spread evenly. Each later stage draws from a normal law that is fitted to all
//! so far, or to the surroundings of the heaviest place while a few have all of the weight. Every
//! place is weighted against the mixture of all of the stages.

use faer::{Mat, Side};
use statrs::function::erf::erfc_inv;

use super::probit::log_pdf;
use super::process::dot;
use super::ranges::{self, Place};

pub struct Cloud {
    pub places: Vec<Place>,
    /// The log of the density at each, but for a constant.
    pub heights: Vec<f64>,
    /// At each, the sum of the densities that places were drawn from.
    sources: Vec<f64>,
}

/// A normal law, by its mean and the rows of its covariance's Cholesky factor.
struct Proposal(Place, Vec<Vec<f64>>);

impl Proposal {
    fn fitted(cloud: &Cloud) -> Option<Self> {
        let (enough, weights) = (10 * cloud.places[0].len(), cloud.weights(1.0));
        let (mean, covariance) = match dot(&weights, &weights) * (enough as f64) < 1.0 {
            true => moments(&cloud.places, &weights),
            false => cloud.around_heaviest(&weights, enough),
        };
        let size = mean.len();
        let wider = |i: usize, j: usize| 2.0 * covariance[i][j] + if i == j { 1e-12 } else { 0.0 };
        let factor = Mat::from_fn(size, size, wider).llt(Side::Lower).ok()?;
        let rows = (0..size).map(|i| (0..=i).map(|j| factor.L()[(i, j)]).collect());
        Some(Self(mean, rows.collect()))
    }

    fn place(&self, uniform: &[f64]) -> Place {
        let normal: Vec<f64> = uniform
            .iter()
            .map(|u| 2.0_f64.sqrt() * erfc_inv(2.0 * u))
            .collect();
        self.0
            .iter()
            .zip(&self.1)
            .map(|(mean, row)| mean + dot(row, &normal))
            .collect()
    }

    fn density(&self, place: &[f64]) -> f64 {
        let (mut normal, mut log) = (Vec::new(), 0.0);
        for (i, row) in self.1.iter().enumerate() {
            normal.push((place[i] - self.0[i] - dot(row, &normal)) / row[i]);
            log += log_pdf(normal[i]) - row[i].ln();
        }
        log.exp()
    }
}

/// The mean and covariance of some points, whose weights sum to 1.
pub fn moments(points: &[Vec<f64>], weights: &[f64]) -> (Vec<f64>, Vec<Vec<f64>>) {
    let average = |of: &dyn Fn(&[f64]) -> f64| -> f64 {
        points
            .iter()
            .zip(weights)
            .map(|(point, weight)| weight * of(point))
            .sum()
    };
    let sides = || 0..points[0].len();
    let mean: Vec<f64> = sides().map(|i| average(&|point| point[i])).collect();
    let pair = |i: usize, j: usize| average(&|point| (point[i] - mean[i]) * (point[j] - mean[j]));
    let covariance = sides()
        .map(|i| sides().map(|j| pair(i, j)).collect())
        .collect();
    (mean, covariance)
}

impl Cloud {
    /// `heights` gives the log of the density at some places, but for a constant.
    pub fn of(dimensions: usize, each: usize, heights: impl Fn(&[Place]) -> Vec<f64>) -> Self {
        let mut uniform = ranges::scattered(dimensions);
        let places: Vec<Place> = uniform.by_ref().take(each).collect();
        let mut cloud = Self {
            heights: heights(&places),
            places,
            sources: vec![1.0; each],
        };
        let mut proposals = Vec::<Proposal>::new();
        for _ in 0..20 + 4 * dimensions {
            let weights = cloud.weights(1.0);
            if dot(&weights, &weights) * (each as f64) < 0.5 {
                break;
            }
            let Some(proposal) = Proposal::fitted(&cloud) else {
                break;
            };
            let drawn = uniform
                .by_ref()
                .take(each)
                .map(|uniform| proposal.place(&uniform));
            let inside = |place: &Place| place.iter().all(|at| (0.0..=1.0).contains(at));
            let places: Vec<Place> = drawn.filter(inside).collect();
            cloud.heights.extend(heights(&places));
            let earlier =
                |place: &Place| proposals.iter().map(|law| law.density(place)).sum::<f64>();
            cloud
                .sources
                .extend(places.iter().map(|place| 1.0 + earlier(place)));
            cloud.places.extend(places);
            let sources = cloud.sources.iter_mut().zip(&cloud.places);
            sources.for_each(|(source, place)| *source += proposal.density(place));
            proposals.push(proposal);
        }
        cloud
    }

    /// The heaviest place, and the covariance of the highest `count` of its neighbours.
    fn around_heaviest(&self, weights: &[f64], count: usize) -> (Place, Vec<Vec<f64>>) {
        let mut near = Vec::from_iter(0..weights.len());
        let heaviest = near
            .iter()
            .max_by(|a, b| weights[**a].total_cmp(&weights[**b]));
        let centre = &self.places[heaviest.copied().unwrap_or(0)];
        let distance = |place: &Place| place.iter().zip(centre).map(|(a, b)| (a - b).powi(2)).sum();
        let distances: Vec<f64> = self.places.iter().map(distance).collect();
        near.sort_by(|a, b| distances[*a].total_cmp(&distances[*b]));
        near.truncate(3 * count);
        near.sort_by(|a, b| self.heights[*b].total_cmp(&self.heights[*a]));
        let near = Vec::from_iter(near.iter().take(count).map(|at| self.places[*at].clone()));
        (
            centre.clone(),
            moments(&near, &vec![1.0 / near.len() as f64; near.len()]).1,
        )
    }

    pub fn highest(&self, count: usize) -> Vec<Place> {
        let mut order = Vec::from_iter(0..self.places.len());
        order.sort_by(|a, b| self.heights[*b].total_cmp(&self.heights[*a]));
        order
            .iter()
            .take(count)
            .map(|at| self.places[*at].clone())
            .collect()
    }

    /// The weights under the density to some `power`. They sum to 1.
    pub fn weights(&self, power: f64) -> Vec<f64> {
        let logs = || {
            self.heights
                .iter()
                .zip(&self.sources)
                .map(|(height, source)| power * height - source.ln())
        };
        let top = logs().fold(f64::NEG_INFINITY, f64::max);
        let total: f64 = logs().map(|log| (log - top).exp()).sum();
        logs().map(|log| (log - top).exp() / total).collect()
    }

    /// Some places, spread as the density to some `power` is.
    pub fn drawn(&self, power: f64, count: usize) -> Vec<Place> {
        let shares = Vec::from_iter((0..count).map(|at| (at as f64 + 0.5) / count as f64));
        self.passing(
            &self.weights(power),
            &Vec::from_iter(0..self.places.len()),
            &shares,
        )
    }

    /// The places at which the weights, taken in some order, pass each of some rising shares.
    pub fn passing(&self, weights: &[f64], order: &[usize], shares: &[f64]) -> Vec<Place> {
        let (mut next, mut sum) = (0, weights[order[0]]);
        let mut find = |share: &f64| {
            while sum < *share && next + 1 < order.len() {
                next += 1;
                sum += weights[order[next]];
            }
            self.places[order[next]].clone()
        };
        shares.iter().map(&mut find).collect()
    }
}
