//! The least or the greatest of strips, lane by lane and in place. No value may be NaN.
//!
//! These name their vector instructions. Left to itself, the compiler stores only the lanes that
//! change, which is many times slower on AMD's processors.

use pulp::{Arch, Simd, WithSimd};

use super::strip::{LANES, Strip};

#[derive(Clone, Copy)]
pub enum Extreme {
    Least,
    Greatest,
}

impl Extreme {
    #[inline(always)]
    fn of<S: Simd>(self, simd: S, a: S::f32s, b: S::f32s) -> S::f32s {
        match self {
            Self::Least => simd.min_f32s(a, b),
            Self::Greatest => simd.max_f32s(a, b),
        }
    }
}

/// Replaces each strip with the extreme of it and the next `reach`, and drops the last `reach`.
pub fn slide(strips: &mut Vec<Strip>, reach: usize, extreme: Extreme) {
    Arch::new().dispatch(Slide {
        strips,
        reach,
        extreme,
    });
    strips.truncate(strips.len().saturating_sub(reach));
}

struct Slide<'a> {
    strips: &'a mut [Strip],
    reach: usize,
    extreme: Extreme,
}

impl WithSimd for Slide<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let mut vectors = S::as_mut_simd_f32s(self.strips.as_flattened_mut()).0;

        // Each pass doubles the length that a strip covers.
        let mut covered = 0;
        while covered < self.reach {
            let strips = (covered + 1).min(self.reach - covered);
            let offset = strips * (LANES / S::F32_LANES);
            let kept = vectors.len().saturating_sub(offset);

            for index in 0..kept {
                vectors[index] = self
                    .extreme
                    .of(simd, vectors[index], vectors[index + offset]);
            }
            vectors = &mut vectors[..kept];
            covered += strips;
        }
    }
}

/// Lowers each strip to the one in its place among `limits`, where that is less.
pub fn cap(strips: &mut [Strip], limits: &[Strip]) {
    Arch::new().dispatch(Cap { strips, limits });
}

struct Cap<'a> {
    strips: &'a mut [Strip],
    limits: &'a [Strip],
}

impl WithSimd for Cap<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let vectors = S::as_mut_simd_f32s(self.strips.as_flattened_mut()).0;
        let limits = S::as_simd_f32s(self.limits.as_flattened()).0;
        for (vector, &limit) in vectors.iter_mut().zip(limits) {
            *vector = simd.min_f32s(*vector, limit);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn sliding_gives_the_greatest_of_each_window() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let strips: Vec<Strip> = (0..12).map(|_| rng.random()).collect();
        for reach in 0..15 {
            let mut found = strips.clone();
            slide(&mut found, reach, Extreme::Greatest);

            let expected = strips.windows(reach + 1).map(|window| {
                std::array::from_fn(|lane| window.iter().map(|it| it[lane]).fold(0.0, f32::max))
            });
            assert_eq!(found, expected.collect::<Vec<Strip>>());
        }
    }
}
