//! How finely each column tells points apart.

use super::blocks::{Blocks, Frame};
use super::even_sample;

/// Fewer distinct values than this do not overrule a step that the caller knows.
const EVIDENCE: usize = 6;

/// The variance of each column's rounding error: a twelfth of the square of its step.
///
/// The data can be coarser than the grid they were put on, as when times are searched more finely
/// than they were sampled, so their own spacing counts even when a step is given.
pub fn rounding_variances(points: &Blocks, frame: &Frame, resolution: &[f64]) -> Vec<f64> {
    let variance = |(column, &original): (usize, &usize)| {
        let rows = even_sample(points.len, 2048);
        let mut values: Vec<f64> = rows.map(|row| points.value(row, column)).collect();
        values.sort_unstable_by(f64::total_cmp);
        let (spacing, distinct) = spacing(&values);
        let step = match resolution.get(original).map(|step| (step / frame.unit).clamp(0.0, 2.0)) {
            Some(step) if step > 0.0 && distinct < EVIDENCE => step,
            Some(step) => step.max(spacing),
            None => spacing,
        };
        // Unrounded data need a floor too. It follows the bulk, so that an outlier cannot blur it,
        // but stays within twelve digits of the largest variance, so that covariances factor.
        let tail = values.len() / 10;
        let bulk = values[values.len() - 1 - tail] - values[tail];
        let strips = (0..points.weights.len()).map(|block| &points.block(block)[column]);
        let radius = strips.flatten().fold(0.0, |radius, &x| if x > radius { x } else { radius });
        (step / 12f64.sqrt()).max(1e-3 * bulk).max(1e-6 * radius).max(1e-110).powi(2)
    };
    frame.kept.iter().enumerate().map(variance).collect()
}

/// The usual gap between sorted values that differ, and the number of distinct values.
///
/// The lower quartile passes over both the wide gaps between clusters and a few values off the grid.
fn spacing(sorted: &[f64]) -> (f64, usize) {
    let noise = 1e-12 * (sorted[sorted.len() - 1] - sorted[0]);
    let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]);
    let mut gaps: Vec<f64> = gaps.filter(|&gap| gap > noise).collect();
    match gaps.len() {
        0 => (0.0, 1),
        count => (*gaps.select_nth_unstable_by(count / 4, f64::total_cmp).1, count + 1),
    }
}

#[cfg(test)]
mod tests {
    use ndarray::aview1;

    use super::*;

    fn step(values: &[f64], resolution: f64) -> f64 {
        let (points, frame) = Blocks::normalized(aview1(values).insert_axis(ndarray::Axis(1)));
        let variance = rounding_variances(&points, &frame, &[resolution])[0];
        ((12.0 * variance).sqrt() * frame.unit * 1e6).round() / 1e6
    }

    #[test]
    fn the_step_is_inferred_despite_gaps_and_stray_values() {
        assert_eq!(step(&[0.1, 0.2, 0.2, 0.3, 0.1 + 0.2, 0.4, 0.401, 5.0, 5.1, 5.1], 0.0), 0.1);
    }

    #[test]
    fn a_given_step_yields_only_to_a_clearly_coarser_grid() {
        assert_eq!(step(&[0.0, 5.0, 5.0, 10.0], 0.1), 0.1);
        assert_eq!(step(&[0.0, 5.0, 5.0, 10.0, 15.0, 20.0, 25.0], 0.1), 5.0);
        assert_eq!(step(&[0.0, 5.0, 5.0, 10.0, 15.0, 20.0, 25.0], 7.0), 7.0);
    }
}
