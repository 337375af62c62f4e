//! The prior: a Matérn 5/2 covariance plus a constant, on inputs that are warped and then mixed.
//!
//! Rates tend to act by their ratios, so a probability changes fast near one end of a range and
//! along slanted ridges. The warps and the shears let a stationary kernel follow both.

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::ranges::Place;

/// The variance of the unknown overall level.
const LEVEL: f64 = 4.0;

/// The hyperparameters, each on a scale on which it may be any number. A saved surface
/// holds these fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    log_amplitude: f64,
    log_lengths: Vec<f64>,
    warps: Vec<f64>,
    /// One for each pair of dimensions.
    shears: Vec<f64>,
}

/// Bends the unit interval like a logarithm: `bend` is the log of the ratio of its slopes at 0 and 1.
/// Beyond its ends it goes straight on.
fn warped(place: f64, bend: f64) -> f64 {
    if bend.abs() < 1e-9 {
        return place;
    }
    let (inside, growth) = (place.clamp(0.0, 1.0), bend.exp_m1());
    ((growth * inside).ln_1p() + (place - inside) * growth / (1.0 + growth * inside)) / bend
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    (5.0 * a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()).sqrt()
}

/// How much a run at one embedded place counts as a run at another. This falls off faster than
/// their correlation, since the lengths are fitted to the slopes and are too long for a plateau.
pub fn closeness(a: &[f64], b: &[f64]) -> f64 {
    let r = 1.5 * distance(a, b);
    (1.0 + r + r * r / 3.0) * (-r).exp()
}

impl Kernel {
    /// The most likely kernel before any data.
    pub fn usual(dimensions: usize) -> Self {
        Self {
            log_amplitude: 0.4,
            log_lengths: vec![-1.1; dimensions],
            warps: vec![0.0; dimensions],
            shears: vec![0.0; dimensions * (dimensions - 1) / 2],
        }
    }

    pub fn is_valid(&self, dimensions: usize) -> bool {
        let usual = Self::usual(dimensions);
        let shape = |each: &Self| [each.log_lengths.len(), each.warps.len(), each.shears.len()];
        shape(self) == shape(&usual) && self.hyperparameters().all(|each| each.abs() < 30.0)
    }

    fn hyperparameters(&self) -> impl Iterator<Item = f64> {
        let lists = [&self.log_lengths, &self.warps, &self.shears];
        std::iter::once(self.log_amplitude).chain(lists.into_iter().flatten().copied())
    }

    /// The deviation of each hyperparameter's normal prior.
    fn spreads(&self) -> impl Iterator<Item = f64> {
        let lists = [
            (&self.log_lengths, 0.7),
            (&self.warps, 2.0),
            (&self.shears, 0.15),
        ];
        let spreads = lists
            .into_iter()
            .flat_map(|(list, spread)| list.iter().map(move |_| spread));
        std::iter::once(1.0).chain(spreads)
    }

    /// The hyperparameters as deviations from the usual, so that their prior is a standard normal.
    pub fn scores(&self) -> Vec<f64> {
        let usual = Self::usual(self.warps.len());
        let offsets = self
            .hyperparameters()
            .zip(usual.hyperparameters())
            .map(|(a, b)| a - b);
        offsets
            .zip(self.spreads())
            .map(|(offset, spread)| offset / spread)
            .collect()
    }

    pub fn from_scores(dimensions: usize, scores: &[f64]) -> Self {
        let usual = Self::usual(dimensions);
        let priors = usual.hyperparameters().zip(usual.spreads());
        let mut values = priors
            .zip(scores)
            .map(|((mean, spread), score)| mean + spread * score);
        Self {
            log_amplitude: values.next().unwrap_or(0.0),
            log_lengths: values.by_ref().take(dimensions).collect(),
            warps: values.by_ref().take(dimensions).collect(),
            shears: values.collect(),
        }
    }

    fn power(&self) -> f64 {
        (2.0 * self.log_amplitude).exp()
    }

    pub fn variance(&self) -> f64 {
        self.power() + LEVEL
    }

    /// Where some places lie in the space in which the kernel is round, with a length of 1.
    pub fn embedded(&self, places: &[Place]) -> Vec<Place> {
        let embed = |place: &Place| {
            let scaled = place.iter().zip(&self.warps).zip(&self.log_lengths);
            let scaled: Place = scaled
                .map(|((at, bend), length)| warped(*at, *bend) / length.exp())
                .collect();
            let pairs = (0..scaled.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
            let mut mixed = scaled.clone();
            for ((i, j), shear) in pairs.zip(&self.shears) {
                mixed[i] += shear * scaled[j];
                mixed[j] += shear * scaled[i];
            }
            mixed
        };
        places.iter().map(embed).collect()
    }

    /// The covariance of each of some embedded places with each of some others.
    pub fn between(&self, rows: &[Place], columns: &[Place]) -> Mat<f64> {
        let (power, mut matrix) = (self.power(), Mat::zeros(rows.len(), columns.len()));
        for (index, column) in columns.iter().enumerate() {
            for (cell, row) in matrix.col_as_slice_mut(index).iter_mut().zip(rows) {
                let r = distance(row, column);
                *cell = LEVEL + power * (1.0 + r + r * r / 3.0) * (-r).exp();
            }
        }
        matrix
    }

    /// The gradient by the scores of half the sum of `weights` times the covariance of some places.
    /// Only the lower triangle of `weights` is read.
    pub fn gradient(&self, places: &[Place], weights: &Mat<f64>) -> Vec<f64> {
        let (dimensions, power, at) = (self.warps.len(), self.power(), self.embedded(places));
        let (mut by_amplitude, mut pulls) = (0.0, vec![vec![0.0; dimensions]; at.len()]);
        for j in 0..at.len() {
            let column = weights.col_as_slice(j);
            by_amplitude += column[j] * power;
            for i in j + 1..at.len() {
                let r = distance(&at[i], &at[j]);
                let weight = column[i] * power * (-r).exp();
                by_amplitude += 2.0 * weight * (1.0 + r + r * r / 3.0);
                for along in 0..dimensions {
                    let pull = weight * 5.0 / 3.0 * (1.0 + r) * (at[j][along] - at[i][along]);
                    pulls[i][along] += pull;
                    pulls[j][along] -= pull;
                }
            }
        }
        // The embedding is cheap and smooth, so differences give its derivatives.
        const NUDGE: f64 = 1e-4;
        let scores = self.scores();
        let work = |score: usize, by: f64| {
            let mut scores = scores.clone();
            scores[score] += by;
            let moved = Self::from_scores(dimensions, &scores).embedded(places);
            moved
                .iter()
                .flatten()
                .zip(pulls.iter().flatten())
                .map(|(a, b)| a * b)
                .sum::<f64>()
        };
        let slope = |(score, spread): (usize, f64)| match score {
            0 => by_amplitude * spread,
            _ => (work(score, NUDGE) - work(score, -NUDGE)) / (2.0 * NUDGE),
        };
        self.spreads().enumerate().map(slope).collect()
    }
}
