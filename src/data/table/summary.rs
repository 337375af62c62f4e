//! What one pass over a column's values tells of them all.

use pulp::bytemuck::cast_slice;
use pulp::{Arch, Simd, WithSimd};

use crate::data::options::ColumnKind;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColumnSummary {
    /// The least and the greatest value.
    pub range: (f64, f64),
    pub has_gaps: bool,
    /// False if some values were written as `true` or `false`.
    pub is_real: bool,
    pub is_bool: bool,
}

impl Default for ColumnSummary {
    fn default() -> Self {
        Self::of_few(&[])
    }
}

impl ColumnSummary {
    pub fn of(values: &[f64]) -> Self {
        Arch::new().dispatch(Summarise(values))
    }

    /// The plain twin of `of`.
    fn of_few(values: &[f64]) -> Self {
        let (range, has_gaps) = range_and_gaps(values);
        Self {
            range,
            has_gaps,
            is_real: true,
            is_bool: is_bool(values),
        }
    }

    /// That of two columns end to end.
    pub fn with(self, other: Self) -> Self {
        Self {
            range: hull([self.range, other.range].into_iter()),
            has_gaps: self.has_gaps || other.has_gaps,
            is_real: self.is_real && other.is_real,
            is_bool: self.is_bool && other.is_bool,
        }
    }

    pub fn is(self, kind: ColumnKind) -> bool {
        match kind {
            ColumnKind::Real => self.is_real,
            ColumnKind::Bool => self.is_bool,
        }
    }
}

struct Summarise<'a>(&'a [f64]);

impl WithSimd for Summarise<'_> {
    type Output = ColumnSummary;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> ColumnSummary {
        let (vectors, rest) = S::as_simd_f64s(self.0);
        let zero = simd.splat_f64s(0.0);
        let one = simd.splat_f64s(1.0);

        let mut min = simd.splat_f64s(f64::INFINITY);
        let mut max = simd.splat_f64s(f64::NEG_INFINITY);
        // In each lane, the latest NaN, and the latest value that is neither 0 nor 1 nor NaN.
        let mut gap = zero;
        let mut other = zero;
        for &value in vectors {
            min = simd.select_f64s(simd.less_than_f64s(value, min), value, min);
            max = simd.select_f64s(simd.less_than_f64s(max, value), value, max);

            let is_number = simd.equal_f64s(value, value);
            let is_bit = simd.or_m64s(simd.equal_f64s(value, zero), simd.equal_f64s(value, one));
            gap = simd.select_f64s(is_number, gap, value);
            other = simd.select_f64s(
                simd.and_m64s(is_number, simd.not_m64s(is_bit)),
                value,
                other,
            );
        }

        ColumnSummary::of_few(rest).with(ColumnSummary {
            range: (simd.reduce_min_f64s(min), simd.reduce_max_f64s(max)),
            has_gaps: simd.reduce_sum_f64s(gap).is_nan(),
            is_real: true,
            is_bool: is_bool(cast_slice(&[other])),
        })
    }
}

/// Whether every value is 0, 1 or NaN.
pub fn is_bool(values: &[f64]) -> bool {
    // `||` would be a branch on each value of a Boolean signal, which is hard to predict.
    values
        .iter()
        .all(|&value| (value == 0.0) | (value == 1.0) | value.is_nan())
}

/// The least and the greatest number, and whether any value is NaN.
pub fn range_and_gaps(values: &[f64]) -> ((f64, f64), bool) {
    let mut lanes = Lanes {
        min: [f64::INFINITY; LANES],
        max: [f64::NEG_INFINITY; LANES],
        has_gaps: false,
    };

    let (chunks, rest) = values.as_chunks::<LANES>();
    for chunk in chunks {
        lanes.observe(chunk);
    }
    lanes.observe(rest);
    (hull(lanes.min.into_iter().zip(lanes.max)), lanes.has_gaps)
}

const LANES: usize = 8;

/// Bounds of their own let the comparisons run side by side.
struct Lanes {
    min: [f64; LANES],
    max: [f64; LANES],
    has_gaps: bool,
}

impl Lanes {
    #[inline(always)]
    fn observe(&mut self, chunk: &[f64]) {
        for ((&value, min), max) in chunk.iter().zip(&mut self.min).zip(&mut self.max) {
            // These pass over NaN as `f64::min` does, but are one instruction each.
            *min = if value < *min { value } else { *min };
            *max = if value > *max { value } else { *max };
            self.has_gaps |= value.is_nan();
        }
    }
}

/// The smallest range that holds them all, or `(inf, -inf)` if there are none.
pub fn hull(ranges: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    ranges.fold(
        (f64::INFINITY, f64::NEG_INFINITY),
        |(min, max), (low, high)| (min.min(low), max.max(high)),
    )
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;

    #[test]
    fn a_summary_in_vectors_is_the_plain_one() {
        const VALUES: [f64; 7] = [0.0, 1.0, f64::NAN, -0.0, 0.5, -3.0, f64::INFINITY];

        let mut random = Random::seed_from_u64(1);
        for _ in 0..2000 {
            let choices = &VALUES[..random.random_range(1..=VALUES.len())];
            let count = random.random_range(0..20);
            let values: Vec<f64> = (0..count)
                .map(|_| *choices.choose(&mut random).unwrap())
                .collect();
            assert_eq!(
                ColumnSummary::of(&values),
                ColumnSummary::of_few(&values),
                "{values:?}"
            );
        }
    }
}
