//! The prior: a Matérn 5/2 covariance plus a constant, on inputs that are warped and then mixed.
//!
//! Rates tend to act by their ratios, so a probability changes fast near one end of a range and
//! along slanted ridges. The warps and the shears let a stationary kernel follow both.
//!
//! ```text
//! place                  0     0.1    0.5    1
//! warped by ln 10        0     0.28   0.74   1      the slope at 0 is 10 times that at 1
//! over a length of 0.5   0     0.56   1.48   2      the embedded place
//! ```
//!
//! Two embedded places a distance d apart have the correlation (1 + r + r²/3) exp(-r), where
//! r = √5 d (Rasmussen and Williams, Gaussian Processes for Machine Learning, section 4.2).

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::ranges::Place;
use crate::base::vector::squared_distance;

/// What a process stands for, which decides its prior.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Family {
    #[default]
    Plain,
    /// A guide, with another level and slope, plus a small and slow remainder. Each place has the
    /// guide's value as a last coordinate, which is never warped or mixed.
    Correction,
    /// The same, for a guide that should be nearly right as it is.
    Touch,
}

impl Family {
    /// Of the unknown overall level.
    fn level_variance(self) -> f64 {
        match self {
            Self::Plain | Self::Correction => 4.0,
            Self::Touch => 0.0004,
        }
    }

    /// Of the factor of the guide, whose mean is 1.
    pub fn slope_variance(self) -> f64 {
        match self {
            Self::Plain => 0.0,
            Self::Correction => 0.25,
            Self::Touch => 0.0002,
        }
    }
}

/// The hyperparameters, each on a scale on which it may be any number. A saved surface
/// holds these fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    log_amplitude: f64,
    log_lengths: Vec<f64>,
    warps: Vec<f64>,
    /// One for each pair of dimensions.
    shears: Vec<f64>,
    /// Where a kernel stands in a file tells this.
    #[serde(skip)]
    pub family: Family,
}

/// A gradient by the things that the covariance directly depends on.
struct Partials {
    by_log_amplitude: f64,
    /// By each coordinate of each embedded place.
    by_place: Vec<Vec<f64>>,
}

/// Bends the unit interval like a logarithm: `warp` is the log of the ratio of its slopes at 0 and 1.
/// Beyond its ends it goes straight on.
fn warped(place: f64, warp: f64) -> f64 {
    // The formula is 0/0 in the limit.
    if warp.abs() < 1e-9 {
        return place;
    }

    let inside = place.clamp(0.0, 1.0);
    let growth = warp.exp_m1();
    let beyond = (place - inside) * growth / (1.0 + growth * inside);
    ((growth * inside).ln_1p() + beyond) / warp
}

/// The r of the Matérn formula, for two embedded places.
fn scaled_distance(a: &[f64], b: &[f64]) -> f64 {
    (5.0 * squared_distance(a, b)).sqrt()
}

fn matern_polynomial(r: f64) -> f64 {
    1.0 + r + r * r / 3.0
}

/// How much a run at one embedded place counts as a run at another. This falls off faster than
/// their correlation, since the lengths are fitted to the slopes and are too long for a plateau.
pub fn closeness(a: &[f64], b: &[f64]) -> f64 {
    let r = 1.5 * scaled_distance(a, b);
    matern_polynomial(r) * (-r).exp()
}

impl Kernel {
    /// The most likely plain kernel before any data.
    pub fn prior_mean(dimensions: usize) -> Self {
        Self::of_family(Family::Plain, dimensions)
    }

    /// The same for any family.
    pub fn of_family(family: Family, dimensions: usize) -> Self {
        let [log_amplitude, log_length] = match family {
            Family::Plain => [0.4, -1.1],
            Family::Correction => [-0.7, -0.3],
            Family::Touch => [-3.5, -0.7],
        };
        Self {
            log_amplitude,
            log_lengths: vec![log_length; dimensions],
            warps: vec![0.0; dimensions],
            shears: vec![0.0; dimensions * (dimensions - 1) / 2],
            family,
        }
    }

    /// The most likely kernel of its own family and size.
    fn centre(&self) -> Self {
        Self::of_family(self.family, self.dimensions())
    }

    /// The deviation of each hyperparameter's normal prior.
    fn prior_deviation(dimensions: usize) -> Self {
        Self {
            log_amplitude: 1.0,
            log_lengths: vec![0.7; dimensions],
            warps: vec![2.0; dimensions],
            shears: vec![0.15; dimensions * (dimensions - 1) / 2],
            family: Family::Plain,
        }
    }

    pub fn dimensions(&self) -> usize {
        self.warps.len()
    }

    pub fn is_valid(&self, dimensions: usize) -> bool {
        self.log_lengths.len() == dimensions
            && self.warps.len() == dimensions
            && self.shears.len() == dimensions * (dimensions - 1) / 2
            && self.hyperparameters().iter().all(|it| it.abs() < 30.0)
    }

    fn hyperparameters(&self) -> Vec<f64> {
        let amplitude = [self.log_amplitude];
        [&amplitude[..], &self.log_lengths, &self.warps, &self.shears].concat()
    }

    /// The hyperparameters as standard scores, whose prior is a standard normal.
    pub fn scores(&self) -> Vec<f64> {
        let means = self.centre().hyperparameters();
        let deviations = Self::prior_deviation(self.dimensions()).hyperparameters();

        let mut scores = self.hyperparameters();
        for (index, score) in scores.iter_mut().enumerate() {
            *score = (*score - means[index]) / deviations[index];
        }
        scores
    }

    pub fn with_scores(&self, scores: &[f64]) -> Self {
        let dimensions = self.dimensions();
        let mut values = self.centre().hyperparameters();
        let deviations = Self::prior_deviation(dimensions).hyperparameters();
        for (index, value) in values.iter_mut().enumerate() {
            *value += deviations[index] * scores[index];
        }

        let (log_lengths, rest) = values[1..].split_at(dimensions);
        let (warps, shears) = rest.split_at(dimensions);
        Self {
            log_amplitude: values[0],
            log_lengths: log_lengths.to_vec(),
            warps: warps.to_vec(),
            shears: shears.to_vec(),
            family: self.family,
        }
    }

    fn signal_variance(&self) -> f64 {
        (2.0 * self.log_amplitude).exp()
    }

    /// At an embedded place.
    pub fn variance(&self, place: &[f64]) -> f64 {
        let by_slope = self.family.slope_variance() * self.guide(place).powi(2);
        self.signal_variance() + self.family.level_variance() + by_slope
    }

    /// The guide's value at a place, which is the prior's mean there. With no guide it is 0.
    pub fn guide(&self, place: &[f64]) -> f64 {
        place.get(self.dimensions()).copied().unwrap_or(0.0)
    }

    /// Where some places lie in the space in which the kernel is round, with a length of 1.
    pub fn embedded(&self, places: &[Place]) -> Vec<Place> {
        places.iter().map(|place| self.embed(place)).collect()
    }

    fn embed(&self, place: &[f64]) -> Place {
        let scaled: Place = (0..self.dimensions())
            .map(|i| warped(place[i], self.warps[i]) / self.log_lengths[i].exp())
            .collect();

        // A shear acts both ways, so the result does not depend on the order of the ranges.
        let pairs = (0..scaled.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        let mut mixed = scaled.clone();
        for ((i, j), shear) in pairs.zip(&self.shears) {
            mixed[i] += shear * scaled[j];
            mixed[j] += shear * scaled[i];
        }
        mixed.extend(place.get(self.dimensions()));
        mixed
    }

    /// The covariance of each of some embedded places with each of some others.
    pub fn covariance(&self, rows: &[Place], columns: &[Place]) -> Mat<f64> {
        let signal_variance = self.signal_variance();
        let dimensions = self.dimensions();
        let level = self.family.level_variance();
        let mut matrix = Mat::zeros(rows.len(), columns.len());
        for (index, column) in columns.iter().enumerate() {
            let slope = self.family.slope_variance() * self.guide(column);
            for (cell, row) in matrix.col_as_slice_mut(index).iter_mut().zip(rows) {
                let r = scaled_distance(&row[..dimensions], &column[..dimensions]);
                let trend = level + slope * self.guide(row);
                *cell = trend + signal_variance * matern_polynomial(r) * (-r).exp();
            }
        }
        matrix
    }

    /// The gradient by the scores of half the sum of `weights` times the covariance of some places.
    /// Only the lower triangle of `weights` is read.
    pub fn gradient(&self, places: &[Place], weights: &Mat<f64>) -> Vec<f64> {
        const STEP: f64 = 1e-4;

        let partials = self.partials(&self.embedded(places), weights);
        let amplitude_deviation = Self::prior_deviation(self.dimensions()).log_amplitude;
        let mut gradient = vec![partials.by_log_amplitude * amplitude_deviation];

        // The other scores act through the embedding. That is cheap and smooth, so central
        // differences give its derivatives.
        for score in 1..self.scores().len() {
            let [above, below] = [STEP, -STEP].map(|step| {
                let moved = self.with_score_moved(score, step).embedded(places);
                let coordinates = moved.iter().flatten();
                coordinates
                    .zip(partials.by_place.iter().flatten())
                    .map(|(coordinate, partial)| coordinate * partial)
                    .sum::<f64>()
            });
            gradient.push((above - below) / (2.0 * STEP));
        }
        gradient
    }

    pub fn with_score_moved(&self, score: usize, step: f64) -> Self {
        let mut scores = self.scores();
        scores[score] += step;
        self.with_scores(&scores)
    }

    fn partials(&self, embedded: &[Place], weights: &Mat<f64>) -> Partials {
        let dimensions = self.dimensions();
        let signal_variance = self.signal_variance();
        let mut by_log_amplitude = 0.0;
        let mut by_place = vec![vec![0.0; embedded[0].len()]; embedded.len()];

        for j in 0..embedded.len() {
            let column = weights.col_as_slice(j);
            by_log_amplitude += column[j] * signal_variance;

            // Each cell below the diagonal stands for its mirror image too.
            for i in j + 1..embedded.len() {
                let r = scaled_distance(&embedded[i][..dimensions], &embedded[j][..dimensions]);
                let weight = column[i] * signal_variance * (-r).exp();
                by_log_amplitude += 2.0 * weight * matern_polynomial(r);
                for axis in 0..dimensions {
                    let gap = embedded[j][axis] - embedded[i][axis];
                    let partial = weight * 5.0 / 3.0 * (1.0 + r) * gap;
                    by_place[i][axis] += partial;
                    by_place[j][axis] -= partial;
                }
            }
        }

        Partials {
            by_log_amplitude,
            by_place,
        }
    }
}
