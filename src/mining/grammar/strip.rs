//! One number for each trace of a block, and arithmetic on them lane by lane.

use crate::base::simd::greater;

/// The number of traces in a block.
pub const LANES: usize = 32;

/// One number for each trace of a block.
pub type Strip = [f32; LANES];

pub(super) const NEVER: Strip = [f32::NEG_INFINITY; LANES];

#[inline(always)]
pub(super) fn maximum(strips: &[Strip]) -> Strip {
    let mut maximum = NEVER;
    for strip in strips {
        maximum = combined(&maximum, strip, greater);
    }
    maximum
}

pub(super) trait Operation: Fn(f32, f32) -> f32 + Copy {}

impl<F: Fn(f32, f32) -> f32 + Copy> Operation for F {}

#[inline(always)]
pub(super) fn combined(left: &Strip, right: &Strip, operation: impl Operation) -> Strip {
    let mut result = *left;
    for lane in 0..LANES {
        result[lane] = operation(left[lane], right[lane]);
    }
    result
}

#[inline(always)]
pub(super) fn choose(condition: bool, then: f32, otherwise: f32) -> f32 {
    if condition { then } else { otherwise }
}

#[inline(always)]
pub(super) fn minus(a: f32, b: f32) -> f32 {
    a - b
}
