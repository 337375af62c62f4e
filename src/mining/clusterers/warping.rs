//! The distance between series by dynamic time warping (DTW).
//!
//! DTW pairs the samples of two series in order, letting either one wait for the other, and takes
//! the pairing of least total squared distance. The best cost of reaching the pair (i, j) is its
//! own cost plus the least of those of (i - 1, j), (i, j - 1) and (i - 1, j - 1), so one row of the
//! table is enough. A Sakoe-Chiba band keeps the pairing near the diagonal.
//!
//! ```text
//!          0     0     4     0
//!     0   [0]   [0]   16    16
//!     3    9     9    [1]   10        The best pairing is in brackets. It pairs the two peaks
//!     0    9     9    17    [1]       though one comes later, and the distance is √1.
//!     0    9     9    25    [1]
//! ```
//!
//! Each cell waits for the one before it, so the vectors run across pairs: a series meets several
//! others of one length at once.
//!
//! Sakoe and Chiba, "Dynamic Programming Algorithm Optimization for Spoken Word Recognition", 1978.

use std::array::from_fn;

use ndarray::{Array2, ArrayView2, Axis};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::limits::{ClusterError, check_work};
use crate::base::context::{Cancelled, Context};

pub const LANES: usize = 8;

/// One number for each of the pairs that are compared together.
pub type Lanes = [f64; LANES];

/// How two series are compared.
#[derive(Clone, Copy)]
pub struct Warping {
    pub channels: usize,
    /// From 0 to 1.
    pub band: f64,
}

impl Warping {
    /// The band's half-width, in samples of the shorter series.
    pub(super) fn radius(self, shorter: usize) -> usize {
        (self.band * shorter as f64).round() as usize
    }

    pub(super) fn check_size(self, series: &[Array2<f64>]) -> Result<(), ClusterError> {
        let mut cells: usize = 0;
        for (index, a) in series.iter().enumerate() {
            for b in &series[..index] {
                let longer = a.nrows().max(b.nrows());
                let shorter = a.nrows().min(b.nrows()).max(1);
                let width = shorter.min(2 * self.radius(shorter) + 1);
                cells = cells.saturating_add(longer.saturating_mul(width));
            }
        }

        // A cell waits for the one before it, so it costs as much as about ten vector steps.
        check_work(
            &[cells, 9 + self.channels],
            "give a narrow `band`, or take fewer or shorter series",
        )
    }

    /// The distance from each row of `series` to each row of `others`. A row is its samples end to
    /// end, and is not empty.
    pub fn between(
        self,
        context: &Context,
        series: ArrayView2<f64>,
        others: ArrayView2<f64>,
    ) -> Result<Array2<f64>, Cancelled> {
        let groups = packed(others);
        let rows = (0..series.nrows()).into_par_iter().map(|row| {
            let one: Vec<Lanes> = series.row(row).iter().map(|&x| [x; LANES]).collect();
            let each = groups
                .iter()
                .map(|group| self.dispatch(context, &one, group));
            each.collect()
        });
        let rows: Vec<Vec<Lanes>> = rows.collect::<Result<_, _>>()?;

        let shape = (series.nrows(), others.nrows());
        Ok(Array2::from_shape_fn(shape, |(row, other)| {
            rows[row][other / LANES][other % LANES]
        }))
    }

    /// For each series, its distances from those before it.
    pub(super) fn lower_triangle(
        self,
        context: &Context,
        series: &[Vec<f64>],
    ) -> Result<Vec<Vec<f64>>, Cancelled> {
        // The sort is stable, so each group's first member is its earliest.
        let mut order: Vec<usize> = (0..series.len()).collect();
        order.sort_by_key(|&index| series[index].len());
        let groups: Vec<&[usize]> = order
            .chunk_by(|&a, &b| series[a].len() == series[b].len())
            .flat_map(|of_one_length| of_one_length.chunks(LANES))
            .collect();

        let found: Vec<Vec<Lanes>> = groups
            .par_iter()
            .map(|group| self.to_later_series(context, series, group))
            .collect::<Result<_, _>>()?;

        let mut triangle: Vec<Vec<f64>> = (0..series.len()).map(|row| vec![0.0; row]).collect();
        for (group, found) in groups.iter().zip(found) {
            for (row, lanes) in triangle[group[0] + 1..].iter_mut().zip(found) {
                for (&member, distance) in group.iter().zip(lanes) {
                    // A member that comes after this row is above the diagonal.
                    if let Some(entry) = row.get_mut(member) {
                        *entry = distance;
                    }
                }
            }
        }
        Ok(triangle)
    }

    /// The distances from a group of series of one length to each series after the group's first.
    fn to_later_series(
        self,
        context: &Context,
        series: &[Vec<f64>],
        group: &[usize],
    ) -> Result<Vec<Lanes>, Cancelled> {
        // A short group repeats its members to fill the lanes.
        let packed: Vec<Lanes> = (0..series[group[0]].len())
            .map(|at| from_fn(|lane| series[group[lane % group.len()]][at]))
            .collect();

        series[group[0] + 1..]
            .par_iter()
            .map(|other| {
                // Either series may be the longer, so both sides get the same layout.
                let other: Vec<Lanes> = other.iter().map(|&x| [x; LANES]).collect();
                self.dispatch(context, &other, &packed)
            })
            .collect()
    }

    /// `distances`, with the widest vectors that the processor has.
    pub(super) fn dispatch(
        self,
        context: &Context,
        a: &[Lanes],
        b: &[Lanes],
    ) -> Result<Lanes, Cancelled> {
        Arch::new().dispatch(Pair {
            warping: self,
            context,
            a,
            b,
        })
    }

    /// In each lane, the root of the least total squared distance, for series that are not empty.
    #[inline(always)]
    fn distances<S: Simd>(
        self,
        simd: S,
        context: &Context,
        a: &[Lanes],
        b: &[Lanes],
    ) -> Result<Lanes, Cancelled> {
        const UNREACHED: Lanes = [f64::INFINITY; LANES];

        // With the longer series down the rows, the diagonal moves at most one column a row, so
        // even the narrowest band is connected.
        let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
        let channels = self.channels;
        let rows = long.len() / channels;
        let columns = short.len() / channels;
        let radius = self.radius(columns);

        // Entry j + 1 is column j, and entry 0 is the corner where every pairing starts.
        let mut costs = vec![UNREACHED; columns + 1];
        costs[0] = [0.0; LANES];

        for (row, sample) in long.chunks_exact(channels).enumerate() {
            context.checkpoint()?;
            let middle = row * columns / rows;
            let start = middle.saturating_sub(radius);
            let end = columns.min(middle + radius + 1);

            // Each entry holds the cell above until this row's overwrites it.
            let mut diagonal = std::mem::replace(&mut costs[start], UNREACHED);
            let mut left = UNREACHED;
            let others = short[start * channels..].chunks_exact(channels);
            for (above, other) in costs[start + 1..=end].iter_mut().zip(others) {
                let own = squared_distances(simd, sample, other);
                for i in 0..LANES / S::F64_LANES {
                    let from_above =
                        simd.min_f64s(vector::<S>(&diagonal, i), vector::<S>(above, i));
                    let least = simd.min_f64s(from_above, vector::<S>(&left, i));
                    *vector_mut::<S>(&mut left, i) = simd.add_f64s(vector::<S>(&own, i), least);
                }
                diagonal = std::mem::replace(above, left);
            }
        }
        Ok(costs[columns].map(f64::sqrt))
    }
}

/// Rows of one length, side by side in groups. A short group repeats its members to fill the lanes.
pub fn packed(series: ArrayView2<f64>) -> Vec<Vec<Lanes>> {
    let mut groups = Vec::new();
    for group in series.axis_chunks_iter(Axis(0), LANES) {
        let columns = group.columns().into_iter();
        let lanes = columns.map(|it| from_fn(|lane| it[lane % it.len()]));
        groups.push(lanes.collect());
    }
    groups
}

/// In each lane, between two samples.
#[inline(always)]
fn squared_distances<S: Simd>(simd: S, a: &[Lanes], b: &[Lanes]) -> Lanes {
    let mut distances = [0.0; LANES];
    for channel in 0..a.len() {
        for i in 0..LANES / S::F64_LANES {
            let offset = simd.sub_f64s(vector::<S>(&a[channel], i), vector::<S>(&b[channel], i));
            let total = vector_mut::<S>(&mut distances, i);
            *total = simd.add_f64s(*total, simd.mul_f64s(offset, offset));
        }
    }
    distances
}

#[inline(always)]
pub fn vector<S: Simd>(lanes: &Lanes, index: usize) -> S::f64s {
    S::as_simd_f64s(lanes).0[index]
}

#[inline(always)]
pub fn vector_mut<S: Simd>(lanes: &mut Lanes, index: usize) -> &mut S::f64s {
    &mut S::as_mut_simd_f64s(lanes).0[index]
}

struct Pair<'a> {
    warping: Warping,
    context: &'a Context,
    a: &'a [Lanes],
    b: &'a [Lanes],
}

impl WithSimd for Pair<'_> {
    type Output = Result<Lanes, Cancelled>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        self.warping.distances(simd, self.context, self.a, self.b)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::base::vector::squared_distance;

    fn distance(a: &[f64], b: &[f64], channels: usize, band: f64) -> f64 {
        let warping = Warping { channels, band };
        let series = [b.to_vec(), a.to_vec()];
        let triangle = warping.lower_triangle(&Context::default(), &series);
        triangle.unwrap()[1][0]
    }

    #[test]
    fn warping_absorbs_a_delay_unless_the_band_forbids_it() {
        let early = [0.0, 3.0, 0.0, 0.0, 0.0];
        let late = [0.0, 0.0, 0.0, 4.0, 0.0];
        assert_eq!(distance(&early, &late, 1, 1.0), 1.0);
        assert_eq!(distance(&early, &late, 1, 0.4), 1.0);
        assert_eq!(distance(&early, &late, 1, 0.2), 5.0);
        assert_eq!(distance(&[0.0, 0.0], &[3.0, 0.0, 0.0, 4.0], 2, 0.0), 5.0);
    }

    /// The plain twin.
    fn by_the_whole_table(warping: Warping, a: &[f64], b: &[f64]) -> f64 {
        let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
        let long: Vec<&[f64]> = long.chunks(warping.channels).collect();
        let short: Vec<&[f64]> = short.chunks(warping.channels).collect();
        let rows = long.len();
        let columns = short.len();

        let mut table = Array2::from_elem((rows + 1, columns + 1), f64::INFINITY);
        table[[0, 0]] = 0.0;
        for (i, j) in ndarray::indices((rows, columns)) {
            if j.abs_diff(i * columns / rows) <= warping.radius(columns) {
                let before = table[[i, j]].min(table[[i + 1, j]]).min(table[[i, j + 1]]);
                table[[i + 1, j + 1]] = squared_distance(long[i], short[j]) + before;
            }
        }
        table[[rows, columns]].sqrt()
    }

    #[test]
    fn lanes_of_one_row_agree_with_the_whole_table() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..20 {
            let warping = Warping {
                channels: rng.random_range(1..3),
                band: rng.random::<f64>().powi(2),
            };

            // The first length comes twice as often, so that its series can overflow one group.
            let lengths: [usize; 3] = from_fn(|_| rng.random_range(1..20));
            let mut series: Vec<Vec<f64>> = Vec::new();
            for _ in 0..20 {
                let values = lengths[rng.random_range(0..4) % 3] * warping.channels;
                series.push((0..values).map(|_| rng.random()).collect());
            }

            let triangle = warping.lower_triangle(&Context::default(), &series);
            for (a, row) in series.iter().zip(triangle.unwrap()) {
                for (b, found) in series.iter().zip(row) {
                    assert!(found.is_finite());
                    assert_eq!(found, by_the_whole_table(warping, a, b));
                }
            }
        }
    }

    #[test]
    fn distances_between_two_sets_agree_with_the_whole_table() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        let series = Array2::from_shape_simple_fn((3, 24), || rng.random());
        let others = Array2::from_shape_simple_fn((11, 24), || rng.random());
        let warping = Warping {
            channels: 2,
            band: 0.2,
        };

        let distances = warping.between(&Context::default(), series.view(), others.view());
        for ((row, other), &found) in distances.unwrap().indexed_iter() {
            let a = series.row(row).to_vec();
            let b = others.row(other).to_vec();
            assert_eq!(found, by_the_whole_table(warping, &a, &b));
        }
    }
}
