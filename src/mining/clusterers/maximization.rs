//! The maximization step of EM, and the mixtures that it starts from. `em.rs` explains the
//! algorithm.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Mat, Par, Side};
use ndarray::Array2;

use super::expectation::Moments;
use super::gaussians::{Component, Covariance, Mixture};
use super::seeding::Centres;
use super::ties::Ties;

/// A mixture whose components are so narrow that each point goes wholly to its nearest centre.
pub fn hard_assignment(centres: &Centres, covariance: Covariance, columns: usize) -> Mixture {
    // A power of two scales exactly, so distances compare as they would unscaled.
    let sharpness = 2f64.powi(332);
    let whitening: Vec<f64> = covariance
        .entries(columns)
        .map(|(row, column)| if row == column { sharpness } else { 0.0 })
        .collect();

    let components = centres.positions.iter().cloned().map(|mean| Component {
        base_cost: 0.0,
        mean,
        whitening: whitening.clone(),
    });
    Mixture {
        covariance,
        components: components.collect(),
    }
}

/// One entry of the lower triangle of a covariance.
struct Entry {
    row: usize,
    column: usize,
    value: f64,
}

/// Gives a component the weight, mean and covariance of its share of the points.
pub fn maximize(component: &mut Component, moments: &Moments, covariance: Covariance, ties: &Ties) {
    let columns = component.mean.len();
    for (column, mean) in component.mean.iter_mut().enumerate() {
        *mean += moments.mean_shift(column);
    }

    let entries = covariance_entries(moments, covariance, &ties.rounding_variances);
    let full_inverse = match covariance {
        Covariance::Full => inverse_cholesky(&lower_triangle(&entries, columns)),
        Covariance::Diagonal => None,
    };

    let weight = moments.mass / ties.spread.len as f64;
    component.base_cost = 0.5 * columns as f64 * TAU.ln() - weight.ln();
    for (whitening, entry) in component.whitening.iter_mut().zip(&entries) {
        let is_diagonal = entry.row == entry.column;

        // A full covariance that rounding has made indefinite falls back on its diagonal.
        let factor = match &full_inverse {
            Some(inverse) => inverse[(entry.row, entry.column)],
            None if is_diagonal => entry.value.sqrt().recip(),
            None => 0.0,
        };
        // The cost has half the squared distance, and the half goes into W.
        *whitening = factor * FRAC_1_SQRT_2;

        // These terms sum to tr(Σ⁻¹D) / 2, and those on the diagonal to ln |Σ| / 2.
        component.base_cost += 0.5 * factor * factor * ties.rounding_variances[entry.column];
        if is_diagonal {
            component.base_cost -= factor.ln();
        }
    }
}

/// The covariance about the new mean, with each column's rounding added to its variance.
fn covariance_entries(moments: &Moments, covariance: Covariance, rounding: &[f64]) -> Vec<Entry> {
    let mut entries = Vec::with_capacity(moments.second.len());
    for ((row, column), second) in covariance.entries(rounding.len()).zip(&moments.second) {
        let shift = moments.mean_shift(row) * moments.mean_shift(column);
        let mut value = second / moments.mass - shift;
        if row == column {
            // Cancellation can leave the variance of a tie just below zero.
            value = value.max(0.0) + rounding[row];
        }
        entries.push(Entry { row, column, value });
    }
    entries
}

fn lower_triangle(entries: &[Entry], size: usize) -> Array2<f64> {
    let mut matrix = Array2::zeros((size, size));
    for entry in entries {
        matrix[[entry.row, entry.column]] = entry.value;
    }
    matrix
}

/// L⁻¹, where L Lᵀ is the symmetric matrix with this lower triangle. `None` if it is indefinite.
pub fn inverse_cholesky(matrix: &Array2<f64>) -> Option<Array2<f64>> {
    let size = matrix.nrows();
    let matrix = Mat::from_fn(size, size, |i, j| matrix[[i, j]]);
    let cholesky = matrix.llt(Side::Lower).ok()?;

    let mut inverse = Mat::zeros(size, size);
    invert_lower_triangular(inverse.as_mut(), cholesky.L(), Par::Seq);
    Some(Array2::from_shape_fn((size, size), |at| inverse[at]))
}
