//! A guess of the margin at places that have not been simulated: a Gaussian process on those nearby.
//!
//! `stochastic::surface` has processes for noisy runs on a few parameters, which are reported. This
//! one is refitted after every simulation, in a hundred dimensions, and only has to rank candidates.

use std::cmp::Ordering;

use faer::linalg::solvers::{DenseSolveCore, Llt};
use faer::{Mat, Side};

use crate::base::vector::dot;

/// Margins have kinks and jumps, which a smooth process can only take for noise.
const NUGGET: f64 = 1e-3;

/// The weights climb the likelihood a little at each fit, and so follow the search as it moves.
const STEPS_PER_FIT: usize = 2;
const LONGEST_STEP: f64 = 0.4;
const PRIOR_PRECISION: f64 = 0.1;

/// How far apart places are along each axis, as a factor on that axis. It lasts from fit to fit.
pub struct Metric {
    log_weights: Vec<f64>,
}

pub struct Surrogate<'a> {
    places: &'a [&'a [f64]],
    /// Squared, and for the size of the region that the places cover.
    weights: Vec<f64>,
    inverse: Mat<f64>,
    coefficients: Vec<f64>,
    /// The variance that fits best.
    variance: f64,
}

impl Metric {
    pub fn even(dimensions: usize) -> Self {
        Self {
            log_weights: vec![0.0; dimensions],
        }
    }

    /// Fits a process, and takes a step toward weights that make the margins likelier. There is none
    /// if the places or the margins are all the same.
    pub fn fit<'a>(&mut self, places: &'a [&'a [f64]], margins: &[f64]) -> Option<Surrogate<'a>> {
        let margins = standardised(margins)?;
        let mut surrogate = Surrogate::new(self, places, &margins)?;

        for _ in 0..STEPS_PER_FIT {
            let slopes = surrogate.likelihood_slopes();
            let mean = self.log_weights.iter().sum::<f64>() / slopes.len() as f64;
            for (weight, slope) in self.log_weights.iter_mut().zip(slopes) {
                // Few places cannot tell many axes apart, so a prior draws the weights together, and to 1.
                let pull = PRIOR_PRECISION * ((*weight - mean) + *weight);
                let slope = slope - pull;
                *weight += LONGEST_STEP * slope / (1.0 + slope.abs());
            }
            surrogate = Surrogate::new(self, places, &margins)?;
        }
        Some(surrogate)
    }
}

impl<'a> Surrogate<'a> {
    fn new(metric: &Metric, places: &'a [&'a [f64]], margins: &[f64]) -> Option<Self> {
        let count = places.len();
        let even = vec![1.0; metric.log_weights.len()];
        let distances = places
            .iter()
            .map(|it| squared_distance(&even, it, places[0]));
        let size = distances.sum::<f64>() / count as f64;
        if size == 0.0 {
            return None;
        }

        let weights = metric.log_weights.iter().map(|it| it.exp() / size);
        let weights: Vec<f64> = weights.collect();
        let covariance = Mat::from_fn(count, count, |row, column| match row.cmp(&column) {
            Ordering::Less => 0.0,
            Ordering::Equal => 1.0 + NUGGET,
            Ordering::Greater => matern(squared_distance(&weights, places[row], places[column])),
        });
        let inverse = Llt::new(covariance.as_ref(), Side::Lower).ok()?.inverse();

        let coefficients = product(&inverse, margins);
        Some(Self {
            variance: dot(&coefficients, margins) / count as f64,
            places,
            weights,
            inverse,
            coefficients,
        })
    }

    /// The expected margin, standardised, less some deviations.
    pub fn lower_bound(&self, place: &[f64], deviations: f64) -> f64 {
        let known = self.places.iter();
        let covariances = known.map(|it| matern(squared_distance(&self.weights, it, place)));
        let covariances: Vec<f64> = covariances.collect();

        let explained = dot(&product(&self.inverse, &covariances), &covariances);
        let deviation = (self.variance * (1.0 - explained).max(0.0)).sqrt();
        dot(&self.coefficients, &covariances) - deviations * deviation
    }

    /// The derivative of the log likelihood by each log weight.
    fn likelihood_slopes(&self) -> Vec<f64> {
        let mut slopes = vec![0.0; self.weights.len()];
        for (row, a) in self.places.iter().enumerate() {
            for (column, b) in self.places[..row].iter().enumerate() {
                let fit = self.coefficients[row] * self.coefficients[column] / self.variance;
                let surprise = fit - self.inverse[(row, column)];
                let factor = surprise * matern_slope(squared_distance(&self.weights, a, b));

                for (axis, slope) in slopes.iter_mut().enumerate() {
                    *slope += factor * self.weights[axis] * (a[axis] - b[axis]).powi(2);
                }
            }
        }
        slopes
    }
}

/// Matérn's covariance of order 5/2, of a squared distance.
fn matern(squared: f64) -> f64 {
    let scaled = (5.0 * squared).sqrt();
    (1.0 + scaled + scaled * scaled / 3.0) * (-scaled).exp()
}

/// Its derivative by that square.
fn matern_slope(squared: f64) -> f64 {
    let scaled = (5.0 * squared).sqrt();
    -5.0 / 6.0 * (1.0 + scaled) * (-scaled).exp()
}

fn standardised(values: &[f64]) -> Option<Vec<f64>> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let centred: Vec<f64> = values.iter().map(|value| value - mean).collect();

    let deviation = (dot(&centred, &centred) / count).sqrt();
    let is_usable = deviation.is_normal() && values.iter().any(|value| *value != values[0]);
    is_usable.then(|| centred.iter().map(|value| value / deviation).collect())
}

pub fn squared_distance(weights: &[f64], a: &[f64], b: &[f64]) -> f64 {
    let axes = weights.iter().zip(a).zip(b);
    axes.map(|((weight, a), b)| weight * (a - b) * (a - b))
        .sum()
}

/// A symmetric matrix times a vector.
fn product(matrix: &Mat<f64>, vector: &[f64]) -> Vec<f64> {
    let columns = 0..matrix.ncols();
    columns
        .map(|column| dot(matrix.col_as_slice(column), vector))
        .collect()
}
