//! A second ranking of runs, by the species that lead a formula's margins.
//!
//! Of two runs with as much protein, the one with more mRNA is nearer to a burst of it, though no
//! margin shows that. A pilot does: the ancestors of its successes had more mRNA than the runs that
//! were level with them. Fisher's linear discriminant turns that difference into a score:
//!
//! ```text
//! slopes = covariance within a level ^ -1  ×  (mean of the ancestors - mean of their level)
//! ```

use std::ops::Range;

use super::resampling::Standing;
use crate::base::vector::{difference, dot};

/// The runs of a band are within this factor of each other's level.
const BAND: f64 = 10.0;

/// Added to the correlations' diagonal, since a cost and a species often move as one.
const RIDGE: f64 = 0.03;

/// A slope for a run's cost, and then for each of some species.
#[derive(Clone, Debug)]
pub struct Lead(Vec<f64>);

/// Sums over the past of a run, or over several such.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// How each feature differed from the mean of the run's band.
    shifts: Vec<f64>,
    /// Those of that band, row by row.
    covariances: Vec<f64>,
}

impl Lead {
    /// Like a cost, it is less for a run that does better.
    pub fn score(&self, features: &[f64]) -> f64 {
        -dot(&self.0, features)
    }
}

impl Evidence {
    pub fn add(&mut self, other: &Self, weight: f64) {
        add_scaled(&mut self.shifts, &other.shifts, weight);
        add_scaled(&mut self.covariances, &other.covariances, weight);
    }

    /// Adds one instant to the evidence of each run. The runs are in the order of their costs.
    pub fn note(evidence: &mut [&mut Self], runs: &[Standing], features: &[&[f64]], weight: f64) {
        // The bulk says little, since its runs have yet to set out.
        for band in bands(runs).into_iter().skip(1) {
            let evidence = &mut evidence[band.clone()];
            Self::note_band(evidence, &runs[band.clone()], &features[band], weight);
        }
    }

    fn note_band(evidence: &mut [&mut Self], runs: &[Standing], features: &[&[f64]], weight: f64) {
        let total: f64 = runs.iter().map(|it| it.weight).sum();
        let mut means = Vec::new();
        for (run, features) in runs.iter().zip(features) {
            add_scaled(&mut means, features, run.weight / total);
        }

        let mut covariances = Vec::new();
        for ((run, features), evidence) in runs.iter().zip(features).zip(&mut *evidence) {
            let shifts = difference(features, &means);
            let products = shifts
                .iter()
                .flat_map(|a| shifts.iter().map(move |b| a * b));
            add_scaled(
                &mut covariances,
                &products.collect::<Vec<f64>>(),
                run.weight / total,
            );
            add_scaled(&mut evidence.shifts, &shifts, weight);
        }
        for evidence in evidence {
            add_scaled(&mut evidence.covariances, &covariances, weight);
        }
    }

    /// Solves for the slopes by Gauss and Seidel's sweeps, which the ridge makes converge.
    pub fn lead(&self) -> Option<Lead> {
        const SWEEPS: usize = 300;

        let size = self.shifts.len();
        let mut slopes = vec![0.0; size];
        for _ in 0..SWEEPS {
            for (index, row) in self.covariances.chunks(size.max(1)).enumerate() {
                // A feature that is the same all through each band has only noise for a variance.
                if row[index] > 1e-12 {
                    let fitted = dot(row, &slopes) + RIDGE * row[index] * slopes[index];
                    slopes[index] += (self.shifts[index] - fitted) / (row[index] * (1.0 + RIDGE));
                }
            }
        }

        let is_usable =
            slopes.iter().all(|it| it.is_finite()) && slopes.iter().any(|it| *it != 0.0);
        is_usable.then_some(Lead(slopes))
    }
}

/// Parts the runs that are not settled, from the bulk upward. Runs that tie stay together.
fn bands(runs: &[Standing]) -> Vec<Range<usize>> {
    let first = runs.partition_point(|it| it.cost == 0.0);
    let mut end = runs.partition_point(|it| it.cost.is_finite());

    let mut bands = Vec::new();
    while end > first {
        let level: f64 = runs[first..end].iter().map(|it| it.weight).sum();
        let mut start = first;
        let mut ahead = 0.0;
        for tied in runs[first..end].chunk_by(|a, b| a.cost == b.cost) {
            ahead += tied.iter().map(|it| it.weight).sum::<f64>();
            if ahead * BAND > level || start + tied.len() == end {
                break;
            }
            start += tied.len();
        }
        bands.push(start..end);
        end = start;
    }
    bands
}

fn add_scaled(sums: &mut Vec<f64>, terms: &[f64], factor: f64) {
    sums.resize(sums.len().max(terms.len()), 0.0);
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}
