//! The range, mean and deviation of a column of robustness.

use super::strip::{LANES, Strip};
use crate::base::simd::vectorized;
use crate::base::simd::{greater, lesser};

/// Of the finite values alone. It is all 0 if there are none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spread {
    pub count: usize,
    pub min: f32,
    pub max: f32,
    pub mean: f32,
    pub deviation: f32,
}

/// Running totals for each lane, since the compiler may not reorder one sum into vectors.
struct Totals {
    min: Strip,
    max: Strip,
    count: Strip,
    sum: Strip,
    squares: Strip,
}

impl Spread {
    pub fn of(values: &[f32]) -> Self {
        // Sums are taken about one of the values, so that a small deviation is not lost.
        let Some(&origin) = values.iter().find(|value| value.is_finite()) else {
            return Self::default();
        };

        let (strips, rest) = values.as_chunks::<LANES>();
        let mut last = [f32::NAN; LANES];
        last[..rest.len()].copy_from_slice(rest);

        let totals = vectorized(
            #[inline(always)]
            || {
                let mut totals = Totals::new(origin);
                for strip in strips {
                    totals.add(strip, origin);
                }
                totals.add(&last, origin);
                totals
            },
        );

        let count: f32 = totals.count.iter().sum();
        let offset = totals.sum.iter().sum::<f32>() / count;
        let variance = totals.squares.iter().sum::<f32>() / count - offset * offset;
        Self {
            count: count as usize,
            min: totals.min.into_iter().fold(origin, lesser),
            max: totals.max.into_iter().fold(origin, greater),
            mean: origin + offset,
            deviation: variance.max(0.0).sqrt(),
        }
    }
}

impl Totals {
    #[inline(always)]
    fn new(origin: f32) -> Self {
        Self {
            min: [origin; LANES],
            max: [origin; LANES],
            count: [0.0; LANES],
            sum: [0.0; LANES],
            squares: [0.0; LANES],
        }
    }

    #[inline(always)]
    fn add(&mut self, strip: &Strip, origin: f32) {
        for (lane, &value) in strip.iter().enumerate() {
            let is_finite = value.abs() < f32::INFINITY;
            let value = if is_finite { value } else { origin };

            self.min[lane] = lesser(value, self.min[lane]);
            self.max[lane] = greater(value, self.max[lane]);
            self.count[lane] += if is_finite { 1.0 } else { 0.0 };
            self.sum[lane] += value - origin;
            self.squares[lane] += (value - origin) * (value - origin);
        }
    }
}
