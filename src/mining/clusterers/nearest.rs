//! The warping distance to a series' n-th nearest reference, without warping it against them all.
//!
//! Each sample of a reference is paired with some sample of the series inside the band. So it costs
//! at least its distance from the series' *envelope*, the least and greatest values there. The
//! references are warped in the order of that bound, until it passes the n-th least distance.
//!
//! ```text
//! series            0   0   4   0   0
//! its envelope      0   4   4   4   0   above, and 0 below, for a band of one sample
//! reference         3   0   0   5   0
//! least costs       9   0   0   1   0   the distance is at least √10
//! ```
//!
//! Keogh and Ratanamahatana, "Exact Indexing of Dynamic Time Warping", 2005.

use ndarray::ArrayView2;
use pulp::{Arch, Simd, WithSimd};

use super::warping::{LANES, Lanes, Warping, packed, vector, vector_mut};
use crate::base::context::{Cancelled, Context};

/// A bound is summed in another order than a distance, so rounding may put it this far above.
const ROUNDING: f64 = 1e-9;

/// Series of one length. Each is its samples end to end, and is not empty.
pub struct References {
    warping: Warping,
    series: Vec<Vec<f64>>,
    groups: Vec<Vec<Lanes>>,
}

struct Envelope {
    low: Vec<f64>,
    high: Vec<f64>,
}

impl References {
    pub fn new(warping: Warping, series: ArrayView2<f64>) -> Self {
        Self {
            warping,
            series: series.outer_iter().map(|row| row.to_vec()).collect(),
            groups: packed(series),
        }
    }

    /// `n` is counted from 0, and is less than the number of references.
    pub fn nth_least_distance(
        &self,
        context: &Context,
        series: &[f64],
        n: usize,
    ) -> Result<f64, Cancelled> {
        let bounds = Arch::new().dispatch(LowerBounds {
            references: self,
            series,
        });
        let mut order = Vec::from_iter(0..self.series.len());
        order.sort_unstable_by(|&a, &b| bounds[a].total_cmp(&bounds[b]));

        let repeated: Vec<Lanes> = series.iter().map(|&x| [x; LANES]).collect();
        let mut group = repeated.clone();
        let mut least = vec![f64::INFINITY; n + 1];
        for members in order.chunks(LANES) {
            if bounds[members[0]] * (1.0 - ROUNDING) >= least[n] {
                break;
            }

            for (lane, &member) in members.iter().enumerate() {
                for (lanes, &x) in group.iter_mut().zip(&self.series[member]) {
                    lanes[lane] = x;
                }
            }
            let distances = self.warping.dispatch(context, &repeated, &group)?;

            least.extend(&distances[..members.len()]);
            least.sort_by(f64::total_cmp);
            least.truncate(n + 1);
        }
        Ok(least[n])
    }
}

struct LowerBounds<'a> {
    references: &'a References,
    series: &'a [f64],
}

impl WithSimd for LowerBounds<'_> {
    /// One for each reference, and then for the spare lanes of the last group.
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let envelope = Envelope::around(simd, self.series, self.references.warping);
        let mut bounds = Vec::new();
        for group in &self.references.groups {
            bounds.extend(envelope.distances(simd, group));
        }
        bounds
    }
}

impl Envelope {
    #[inline(always)]
    fn around<S: Simd>(simd: S, series: &[f64], warping: Warping) -> Self {
        let channels = warping.channels;
        let radius = warping.radius(series.len() / channels);

        // Repeating the end samples changes no extreme, and gives every place a whole band.
        let mut padded = series[..channels].repeat(radius);
        padded.extend(series);
        padded.extend(series[series.len() - channels..].repeat(radius + LANES));

        let mut envelope = Self {
            low: Vec::new(),
            high: Vec::new(),
        };
        for start in (0..series.len()).step_by(LANES) {
            let mut low = [f64::INFINITY; LANES];
            let mut high = [f64::NEG_INFINITY; LANES];
            for sample in 0..=2 * radius {
                let values = &padded[start + sample * channels..].as_chunks().0[0];
                for i in 0..LANES / S::F64_LANES {
                    let x = vector::<S>(values, i);
                    *vector_mut::<S>(&mut low, i) = simd.min_f64s(vector::<S>(&low, i), x);
                    *vector_mut::<S>(&mut high, i) = simd.max_f64s(vector::<S>(&high, i), x);
                }
            }
            envelope.low.extend(low);
            envelope.high.extend(high);
        }
        envelope
    }

    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, group: &[Lanes]) -> Lanes {
        let mut totals = [0.0; LANES];
        for (place, lanes) in group.iter().enumerate() {
            let low = simd.splat_f64s(self.low[place]);
            let high = simd.splat_f64s(self.high[place]);
            for i in 0..LANES / S::F64_LANES {
                let x = vector::<S>(lanes, i);
                let outside = simd.sub_f64s(x, simd.min_f64s(simd.max_f64s(x, low), high));
                let total = vector_mut::<S>(&mut totals, i);
                *total = simd.mul_add_e_f64s(outside, outside, *total);
            }
        }
        totals.map(f64::sqrt)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::base::ranks::nth_least;

    #[test]
    fn pruning_agrees_with_warping_against_every_reference() {
        let context = Context::default();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..40 {
            let warping = Warping {
                channels: rng.random_range(1..4),
                band: rng.random::<f64>().powi(2),
            };

            // Levels let the bounds prune, and whole numbers make ties.
            let shape = (
                rng.random_range(1..30),
                warping.channels * rng.random_range(1..12),
            );
            let series =
                Array2::from_shape_fn(shape, |(row, _)| (row % 5 + rng.random_range(0..4)) as f64);

            let references = References::new(warping, series.view());
            let all = warping.between(&context, series.view(), series.view());
            for (one, distances) in series.outer_iter().zip(all.unwrap().outer_iter()) {
                let n = rng.random_range(0..shape.0);
                let found = references.nth_least_distance(&context, &one.to_vec(), n);
                assert_eq!(found, Ok(nth_least(&mut distances.to_vec(), n)));
            }
        }
    }
}
