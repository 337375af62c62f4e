//! What tied values in a column mean for a mixture, which would otherwise reward them without bound.
//!
//! Rounding makes ties everywhere, and is met by a floor on each column's variance. Clipping, as at
//! the end of a parameter's range, makes a *pile*: one value with far more points than the values
//! next to it. A floor wide enough for a pile would blur its whole column, so instead the pile
//! alone is spread out, until it is no denser than its surroundings. A tied value that stands apart
//! from the rest is left alone, since it is a cluster.

use std::borrow::Cow;
use std::f64::consts::FRAC_1_SQRT_2;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::blocks::{Blocks, Frame};
use super::even_sample;

/// The values of each column that are looked at.
const SAMPLE: usize = 2048;

/// Fewer distinct values than this do not overrule a step that the caller knows.
const EVIDENCE: usize = 6;

/// The fewest points in a pile, the fewest around it, and the least ratio of their densities.
const PILE: usize = 8;

pub struct Ties<'a> {
    /// The variance of each column's rounding error: a twelfth of the square of its step.
    pub rounding: Vec<f64>,
    /// The points with their piles spread out. They are for fitting: labels go by the true values.
    pub spread: Cow<'a, Blocks>,
}

impl<'a> Ties<'a> {
    pub fn new(points: &'a Blocks, frame: &Frame, resolution: &[f64]) -> Self {
        let mut ties = Self {
            rounding: Vec::new(),
            spread: Cow::Borrowed(points),
        };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        for (column, &original) in frame.kept.iter().enumerate() {
            let rows = even_sample(points.len, SAMPLE);
            let mut sorted: Vec<f64> = rows.map(|row| points.value(row, column)).collect();
            sorted.sort_unstable_by(f64::total_cmp);
            let step = step(
                &sorted,
                resolution
                    .get(original)
                    .map_or(0.0, |step| step / frame.unit),
            );

            // Unrounded data need a floor too. It follows the bulk, so that an outlier cannot blur
            // it, but stays within twelve digits of the largest variance, so that covariances factor.
            let tail = sorted.len() / 10;
            let bulk = sorted[sorted.len() - 1 - tail] - sorted[tail];
            let floor = (1e-3 * bulk).max(1e-6 * frame.radii[column]);
            ties.rounding.push((step / 12f64.sqrt()).max(floor).powi(2));

            for (value, width) in piles(&sorted, step) {
                for row in (0..points.len).filter(|&row| points.value(row, column) == value) {
                    // A bell, which one component can fit, with the variance of a cell this wide.
                    let offset = (rng.random::<f64>() - rng.random::<f64>()) * FRAC_1_SQRT_2;
                    *ties.spread.to_mut().value_mut(row, column) += offset * width;
                }
            }
        }
        ties
    }
}

/// The step of the grid that the values lie on.
///
/// The data can be coarser than the grid they were put on, as when times are searched more finely
/// than they were sampled, so their own spacing counts even when a step is given.
fn step(sorted: &[f64], given: f64) -> f64 {
    // Normalized points span 2 at most.
    let given = if given > 0.0 { given.min(2.0) } else { 0.0 };
    let noise = 1e-12 * (sorted[sorted.len() - 1] - sorted[0]);
    let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]);
    let mut gaps: Vec<f64> = gaps.filter(|&gap| gap > noise).collect();
    if gaps.is_empty() || (given > 0.0 && gaps.len() + 1 < EVIDENCE) {
        return given;
    }
    // The lower quartile passes over both the gaps between clusters and a few values off the grid.
    let quartile = gaps.len() / 4;
    given.max(*gaps.select_nth_unstable_by(quartile, f64::total_cmp).1)
}

/// Each pile's value, and the width that it would fill at the density of its surroundings.
fn piles(sorted: &[f64], step: f64) -> Vec<(f64, f64)> {
    let (low, high) = (sorted[0], sorted[sorted.len() - 1]);
    let pile = |tie: &[f64]| {
        let value = tie[0];
        let others = sorted.iter().filter(|&&x| x != value);
        let mut distances: Vec<f64> = others.map(|x| (x - value).abs()).collect();
        if distances.len() < PILE {
            return None;
        }
        let around = (tie.len().min(distances.len()) / 4).max(PILE - 1);
        let reach = *distances.select_nth_unstable_by(around, f64::total_cmp).1 + 0.5 * step;
        let within = distances
            .iter()
            .filter(|&&distance| distance <= reach)
            .count();
        let span = high.min(value + reach) - low.max(value - reach);
        let width = tie.len() as f64 * span / within as f64;
        let touches = distances
            .iter()
            .any(|&distance| distance <= (1.5 * step).max(reach / 8.0));
        (touches && width > PILE as f64 * step).then_some((value, width.min(high - low)))
    };
    let least = PILE.max(sorted.len() / 50);
    sorted
        .chunk_by(|a, b| a == b)
        .filter(|tie| tie.len() >= least)
        .filter_map(pile)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_is_inferred_despite_gaps_and_stray_values() {
        let values = [0.1, 0.2, 0.2, 0.3, 0.1 + 0.2, 0.4, 0.401, 5.0, 5.1, 5.1];
        assert!((step(&values, 0.0) - 0.1).abs() < 1e-12);
    }

    #[test]
    fn a_given_step_yields_only_to_a_clearly_coarser_grid() {
        let values = [0.0, 0.25, 0.25, 0.5, 0.75, 1.0, 1.25];
        assert_eq!(step(&values[..4], 0.01), 0.01);
        assert_eq!(step(&values, 0.01), 0.25);
        assert_eq!(step(&values, 0.5), 0.5);
    }

    #[test]
    fn a_tie_is_a_pile_only_if_it_touches_sparser_values() {
        let with_tie = |value: f64| -> Vec<f64> {
            [value; 40]
                .into_iter()
                .chain((1..=100).map(f64::from))
                .collect()
        };
        assert_eq!(piles(&with_tie(0.0), 1.0), [(0.0, 40.0 * 11.5 / 11.0)]);
        assert_eq!(piles(&with_tie(-50.0), 1.0), []);
        let grid: Vec<f64> = (0..200).map(|i| f64::from(i / 40)).collect();
        assert_eq!(piles(&grid, 1.0), []);
    }
}
