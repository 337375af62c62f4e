//! Arithmetic on vectors of any width.
//!
//! Everything here is inlined into its caller, so that it is compiled for the vector instructions
//! that the caller's `Arch::dispatch` chose.

use std::f64::consts::LOG2_E;

use pulp::bytemuck::cast_slice_mut;
use pulp::{Arch, Simd};

/// Floats from here on are whole. So adding it rounds a smaller number, and leaves that in the low bits.
pub const TWO_TO_52: f64 = (1u64 << 52) as f64;

/// Runs a closure that is marked `#[inline(always)]`, compiled for the processor's widest vectors.
///
/// Given straight to `Arch::dispatch`, a closure is inferred to be `Fn`. It is then called through
/// a shim that is not inlined, and so gets no wider vectors.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    vectorized_on(Arch::new(), work)
}

/// The same for one set of instructions.
#[inline(always)]
pub fn vectorized_on<T>(arch: Arch, work: impl FnOnce() -> T) -> T {
    arch.dispatch(work)
}

/// The lesser of two numbers, or `b` if one is NaN. `f64::min` would spend most of its time on NaN.
#[inline(always)]
pub fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// The greater, or `b` if one is NaN.
#[inline(always)]
pub fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The polynomial of least relative error from 2^r for |r| ≤ 1/2 that is exact at 0.
const EXP2_COEFFICIENTS: [f64; 9] = [
    1.0,
    6.931471805482099e-1,
    2.402265069811127e-1,
    5.550410935278641e-2,
    9.618128615985402e-3,
    1.3333454847885631e-3,
    1.54038255364323e-4,
    1.5309159684208373e-5,
    1.3178922510157214e-6,
];

/// e^-x for x ≥ 0, to twelve digits.
#[inline(always)]
pub fn exp_negative<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    // e^-200 is nothing beside 1, yet stopping there keeps products clear of the slow subnormal
    // numbers, and keeps every total above zero.
    let x = simd.min_f64s(x, simd.splat_f64s(200.0));

    // Write e^-x as 2^n 2^r with n whole. Adding `rounder` rounds away the fraction, and leaves
    // the biased exponent of 2^n in the lowest bits.
    let rounder = simd.splat_f64s(((3u64 << 51) + 1023) as f64);
    let scale = simd.splat_f64s(-LOG2_E);
    let mut power = [simd.mul_add_e_f64s(x, scale, rounder)];
    let r = simd.mul_add_e_f64s(x, scale, simd.sub_f64s(rounder, power[0]));

    // pulp has no shift of 64 bits, but the compiler makes one of this loop.
    for bits in cast_slice_mut::<_, u64>(&mut power) {
        *bits <<= 52;
    }
    simd.mul_f64s(polynomial(simd, &EXP2_COEFFICIENTS, r), power[0])
}

/// Horner's rule on pairs of terms, so that the chain of steps that wait for each other is halved.
#[inline(always)]
fn polynomial<S: Simd>(simd: S, coefficients: &[f64; 9], x: S::f64s) -> S::f64s {
    let square = simd.mul_f64s(x, x);
    let mut sum = simd.splat_f64s(coefficients[8]);
    for &[even, odd] in coefficients.as_chunks().0.iter().rev() {
        let pair = simd.mul_add_e_f64s(x, simd.splat_f64s(odd), simd.splat_f64s(even));
        sum = simd.mul_add_e_f64s(sum, square, pair);
    }
    sum
}

#[cfg(test)]
mod tests {
    use pulp::Scalar;

    use super::*;

    #[test]
    fn the_exponential_has_twelve_digits() {
        for x in (0..20_000).map(|step| f64::from(step) / 100.0) {
            let found = exp_negative(Scalar, x);
            assert!((found * x.exp() - 1.0).abs() < 1e-12, "at {x}");
        }
        assert_eq!(exp_negative(Scalar, 0.0), 1.0);
        assert!(exp_negative(Scalar, f64::INFINITY) > 0.0);
    }
}
