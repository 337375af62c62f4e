//! Summaries of a curve that ignore exactly when things happen.
//!
//! The curve is smoothed at widths 1, 2, 4 and so on, and each result is differenced up to three
//! times, for its slope, its bend and its jerk. Each of these series is then sorted, whole or in
//! overlapping stretches, and read at evenly spaced ranks.
//!
//! ```text
//!                 a spike, early     a spike, late      a step
//! curve           0  4  0  0  0  0   0  0  0  0  4  0   0  0  0  4  4  4
//! slope             4 -4  0  0  0      0  0  0  4 -4      0  0  4  0  0
//! sorted slope     -4  0  0  0  4     -4  0  0  0  4      0  0  0  0  4
//! ```
//!
//! The least and greatest are the robustness of `G` and `F` over the stretch, so what differs here
//! can usually be said in a formula.
//!
//! After Dempster, Schmidt and Webb, "QUANT: A Minimalist Interval Method for Time Series
//! Classification", 2024.

use std::ops::Range;

use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

use super::network::sort_lanes;

/// The differences that are taken of each smoothed curve.
const MAX_ORDER: usize = 3;

/// The steps between the quantiles of a whole series. A stretch has its share of them.
const QUANTILE_STEPS: usize = 8;

/// Quantiles are rounded to this, so that rounding errors cannot rank equal curves.
const RESOLUTION: f64 = 1e-6;

/// The same number of quantiles for curves of any length.
///
/// Smoothing goes up to `max_width` samples. For each of `divisions`, a series is cut into that many
/// stretches, with another across each cut.
pub fn quantiles(curve: &[f64], max_width: usize, divisions: &[usize]) -> Vec<f64> {
    let stretches: Vec<Stretch> = divisions.iter().copied().flat_map(Stretch::all).collect();
    Arch::new().dispatch(Quantiles {
        all_series: &derived_series(curve, max_width),
        stretches: &stretches,
    })
}

/// Each smoothed curve, followed by its differences.
fn derived_series(curve: &[f64], max_width: usize) -> Vec<Vec<f64>> {
    let mut all = Vec::new();
    let mut smoothed = curve.to_vec();
    let mut width = 1;

    while width <= max_width {
        let next = lagged(&smoothed, width, f64::midpoint);
        all.push(std::mem::replace(&mut smoothed, next));
        for _ in 0..MAX_ORDER {
            all.push(lagged(&all[all.len() - 1], width, |earlier, later| {
                later - earlier
            }));
        }
        width *= 2;
    }
    all
}

/// Combines each sample with the one `lag` later. A series too short for that pairs its two ends.
fn lagged(series: &[f64], lag: usize, combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let later = &series[lag.min(series.len() - 1)..];
    let pairs = series.iter().zip(later);
    pairs.map(|(&a, &b)| combine(a, b)).collect()
}

/// One of some equal parts of a series, or a stretch as long that lies across a cut.
#[derive(Clone, Copy)]
struct Stretch {
    parts: usize,
    /// Where it starts, in halves of a part.
    half: usize,
}

impl Stretch {
    fn all(parts: usize) -> impl Iterator<Item = Self> {
        (0..2 * parts - 1).map(move |half| Self { parts, half })
    }

    fn range(self, len: usize) -> Range<usize> {
        let halves = 2 * self.parts;
        let start = self.half * len / halves;
        start..((self.half + 2) * len / halves).max(start + 1)
    }

    /// The ranks that are read, if it has `len` samples.
    fn ranks(self, len: usize) -> impl ExactSizeIterator<Item = usize> {
        let steps = (QUANTILE_STEPS / self.parts).max(1);
        (0..steps + 1).map(move |step| (step * (len - 1) + steps / 2) / steps)
    }
}

struct Quantiles<'a> {
    all_series: &'a [Vec<f64>],
    stretches: &'a [Stretch],
}

impl WithSimd for Quantiles<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let mut quantiles = Vec::new();
        for group in self.all_series.chunks(S::I32_LANES) {
            match narrow_keys(group) {
                Some(keys) if S::I32_LANES > 1 => self.push_together(simd, &keys, &mut quantiles),
                _ => self.push_in_turn(group, &mut quantiles),
            }
        }
        quantiles
    }
}

impl Quantiles<'_> {
    /// The plain way, which sorts one stretch at a time.
    fn push_in_turn(&self, group: &[Vec<f64>], quantiles: &mut Vec<f64>) {
        for series in group {
            for stretch in self.stretches {
                // Whole numbers sort much faster than floats do.
                let values = series[stretch.range(series.len())].iter();
                let mut sorted = Vec::from_iter(values.map(|&it| before_truncation(it) as i64));
                sorted.sort_unstable();

                let ranks = stretch.ranks(sorted.len());
                quantiles.extend(ranks.map(|rank| sorted[rank] as f64 * RESOLUTION));
            }
        }
    }

    /// The same, with each series in a lane of its own.
    #[inline(always)]
    fn push_together<S: Simd>(&self, simd: S, group: &[Vec<i32>], quantiles: &mut Vec<f64>) {
        let per_series: usize = self.stretches.iter().map(|it| it.ranks(1).len()).sum();
        let mut start = quantiles.len();
        quantiles.resize(start + group.len() * per_series, 0.0);

        let mut rows = Vec::new();
        for stretch in self.stretches {
            let parts = group.iter().map(|keys| &keys[stretch.range(keys.len())]);
            let parts: Vec<&[i32]> = parts.collect();
            side_by_side(simd, &parts, &mut rows);
            sort_lanes(simd, &mut rows);

            let sorted: &[i32] = cast_slice(&rows);
            for (lane, part) in parts.iter().enumerate() {
                let first = start + lane * per_series;
                for (step, rank) in stretch.ranks(part.len()).enumerate() {
                    let key = sorted[rank * S::I32_LANES + lane];
                    quantiles[first + step] = f64::from(key) * RESOLUTION;
                }
            }
            start += stretch.ranks(1).len();
        }
    }
}

/// Each value as a whole number of resolutions. `None` if a wild outlier is too large for that.
#[inline(always)]
fn narrow_keys(group: &[Vec<f64>]) -> Option<Vec<Vec<i32>>> {
    let mut all_fit = true;
    let mut all_keys = Vec::with_capacity(group.len());
    for series in group {
        let mut keys = vec![0; series.len()];
        for index in 0..series.len() {
            // Adding 1.5 × 2^52 leaves a whole number in the lowest bits. Unlike `as`, it has vectors.
            let whole = before_truncation(series[index]).trunc();
            keys[index] = (whole + (3u64 << 51) as f64).to_bits() as i32;
            all_fit &= whole.abs() < f64::from(i32::MAX);
        }
        all_keys.push(keys);
    }
    all_fit.then_some(all_keys)
}

/// Truncating this rounds to the nearest resolution. `f64::round` is a slow call on many targets.
#[inline(always)]
fn before_truncation(value: f64) -> f64 {
    value / RESOLUTION + 0.5f64.copysign(value)
}

/// Sets each lane of `rows` to a list. The shorter lists are padded with what sorts last.
#[inline(always)]
fn side_by_side<S: Simd>(simd: S, lists: &[&[i32]], rows: &mut Vec<S::i32s>) {
    let longest = lists.iter().map(|list| list.len()).max().unwrap_or(0);
    rows.clear();
    rows.resize(longest, simd.splat_i32s(i32::MAX));

    let cells: &mut [i32] = cast_slice_mut(rows);
    for (lane, list) in lists.iter().enumerate() {
        for (row, &key) in list.iter().enumerate() {
            cells[row * S::I32_LANES + lane] = key;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn sorting_side_by_side_agrees_with_sorting_in_turn() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for size in [1e-5, 1.0, 1500.0, 1e4].repeat(10) {
            let len = rng.random_range(1..100);
            let curve: Vec<f64> = (0..len).map(|_| rng.random_range(-size..size)).collect();
            let max_width = rng.random_range(1..20);

            let stretches = Vec::from_iter([1, 2, 4].into_iter().flat_map(Stretch::all));
            let expected = Arch::Scalar.dispatch(Quantiles {
                all_series: &derived_series(&curve, max_width),
                stretches: &stretches,
            });
            assert_eq!(quantiles(&curve, max_width, &[1, 2, 4]), expected);
        }
    }

    fn spike_at(time: usize) -> Vec<f64> {
        (0..40).map(|it| f64::from(it == time)).collect()
    }

    #[test]
    fn only_stretches_tell_when_a_spike_comes() {
        let early = spike_at(10);
        let late = spike_at(30);
        assert_eq!(quantiles(&early, 2, &[1]), quantiles(&late, 2, &[1]));
        assert_ne!(quantiles(&early, 2, &[2]), quantiles(&late, 2, &[2]));
    }

    #[test]
    fn a_single_sample_has_as_many_quantiles_as_a_long_curve() {
        let long = quantiles(&spike_at(3), 8, &[1, 2, 4]);
        assert_eq!(quantiles(&[1.0], 8, &[1, 2, 4]).len(), long.len());
    }
}
