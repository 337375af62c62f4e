//! One number for each of the runs that go side by side, and the gates on those.
//!
//! All of it is inlined, so that it is compiled for the vectors that the caller has chosen.

use std::num::NonZero;

use pulp::Simd;
use pulp::bytemuck::{cast_slice, cast_slice_mut};

use crate::logic::{Function, Literal, Relation};
use crate::stochastic::simulation::circuit::Gate;

pub const LANES: usize = 32;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn vector<S: Simd>(&self, index: usize) -> S::f64s {
        cast_slice(&self.0)[index]
    }

    #[inline(always)]
    pub fn vector_mut<S: Simd>(&mut self, index: usize) -> &mut S::f64s {
        &mut cast_slice_mut(&mut self.0)[index]
    }
}

/// Some lanes, as a bit for each. It iterates over them in order.
#[derive(Clone, Copy, PartialEq)]
pub struct LaneSet(u32);

/// The bit of each lane, as a number.
const BITS: Lanes = {
    let mut bits = Lanes::ZERO;
    let mut lane = 0;
    while lane < LANES {
        bits.0[lane] = (1u32 << lane) as f64;
        lane += 1;
    }
    bits
};

impl LaneSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    /// Of a mask for each vector.
    #[inline(always)]
    pub fn of_masks<S: Simd>(simd: S, masks: &[S::m64s]) -> Self {
        let zero = simd.splat_f64s(0.0);
        let mut sums = zero;
        for index in vectors::<S>() {
            let bits = simd.select_f64s(masks[index], BITS.vector::<S>(index), zero);
            sums = simd.add_f64s(sums, bits);
        }
        Self(simd.reduce_sum_f64s(sums) as u32)
    }

    #[inline]
    pub fn insert(&mut self, lane: usize) {
        self.0 |= 1 << lane;
    }

    #[inline]
    pub fn remove(&mut self, lane: usize) {
        self.0 &= !(1 << lane);
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl Iterator for LaneSet {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lane = NonZero::new(self.0)?.trailing_zeros() as usize;
        self.remove(lane);
        Some(lane)
    }
}

/// The indices of the vectors that the lanes fill.
#[inline(always)]
pub fn vectors<S: Simd>() -> std::ops::Range<usize> {
    0..size_of::<Lanes>() / size_of::<S::f64s>()
}

/// `Circuit::update` in the busy lanes, and in the others too where that is free.
#[inline(always)]
pub fn evaluate<S: Simd>(
    simd: S,
    gate: Gate,
    parameters: &[f64],
    slots: &[Lanes],
    busy: LaneSet,
    result: &mut Lanes,
) {
    match gate {
        Gate::Number(Literal(value)) => *result = Lanes([value; LANES]),
        Gate::Parameter(index) => *result = Lanes([parameters[index]; LANES]),
        Gate::Choose([condition, then, otherwise]) => {
            let condition = &slots[condition as usize];
            let then = &slots[then as usize];
            let otherwise = &slots[otherwise as usize];
            for index in vectors::<S>() {
                let fails = simd.equal_f64s(condition.vector::<S>(index), simd.splat_f64s(0.0));
                *result.vector_mut::<S>(index) =
                    simd.select_f64s(fails, otherwise.vector::<S>(index), then.vector::<S>(index));
            }
        }

        // A constant in each arm leaves its loop with no branch.
        Gate::Compare(relation, [left, right]) => {
            let operands = [&slots[left as usize], &slots[right as usize]];
            match relation {
                Relation::Greater => compare(simd, Relation::Greater, operands, result),
                Relation::AtLeast => compare(simd, Relation::AtLeast, operands, result),
                Relation::Equal => compare(simd, Relation::Equal, operands, result),
            }
        }
        Gate::Apply(function, [left, right]) => {
            let operands = [&slots[left as usize], &slots[right as usize]];
            match function {
                Function::Add => apply(Function::Add, operands, result),
                Function::Subtract => apply(Function::Subtract, operands, result),
                Function::Multiply => apply(Function::Multiply, operands, result),
                Function::Divide => apply(Function::Divide, operands, result),
                Function::Min => apply(Function::Min, operands, result),
                Function::Max => apply(Function::Max, operands, result),
                Function::Floor => apply(Function::Floor, operands, result),
                _ => apply_in_turn(function, operands, busy, result),
            }
        }
    }
}

#[inline(always)]
fn compare<S: Simd>(simd: S, relation: Relation, [left, right]: [&Lanes; 2], result: &mut Lanes) {
    for index in vectors::<S>() {
        let left = left.vector::<S>(index);
        let right = right.vector::<S>(index);
        let holds = match relation {
            Relation::Greater => simd.greater_than_f64s(left, right),
            Relation::AtLeast => simd.greater_than_or_equal_f64s(left, right),
            Relation::Equal => simd.equal_f64s(left, right),
        };
        *result.vector_mut::<S>(index) = truth(simd, holds);
    }
}

#[inline(always)]
fn truth<S: Simd>(simd: S, holds: S::m64s) -> S::f64s {
    simd.select_f64s(holds, simd.splat_f64s(1.0), simd.splat_f64s(0.0))
}

#[inline(always)]
fn apply(function: Function, [left, right]: [&Lanes; 2], result: &mut Lanes) {
    for lane in 0..LANES {
        result.0[lane] = function.apply(left.0[lane], right.0[lane]);
    }
}

#[inline(never)]
fn apply_in_turn(
    function: Function,
    [left, right]: [&Lanes; 2],
    busy: LaneSet,
    result: &mut Lanes,
) {
    for lane in busy {
        result.0[lane] = function.apply(left.0[lane], right.0[lane]);
    }
}
