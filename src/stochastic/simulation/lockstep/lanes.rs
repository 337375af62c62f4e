//! One number for each of the runs that go side by side, and the gates on those.
//!
//! All of it is inlined, so that it is compiled for the vectors that the caller has chosen.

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

    /// Takes new values in those lanes of one vector where the mask is set.
    #[inline(always)]
    pub fn set_where<S: Simd>(&mut self, simd: S, index: usize, mask: S::m64s, new: S::f64s) {
        // If the compiler sees that the old value is stored again, it makes a masked store, which is slow on AMD.
        let old = std::hint::black_box(&*self).vector::<S>(index);
        *self.vector_mut::<S>(index) = simd.select_f64s(mask, new, old);
    }
}

/// The indices of the vectors that the lanes fill.
#[inline(always)]
pub fn vectors<S: Simd>() -> std::ops::Range<usize> {
    0..size_of::<Lanes>() / size_of::<S::f64s>()
}

/// `Circuit::update` in every lane.
#[inline(always)]
pub fn evaluate<S: Simd>(
    simd: S,
    gate: Gate,
    parameters: &[f64],
    slots: &[Lanes],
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
                Function::Floor => apply(Function::Floor, operands, result),
                _ => apply_in_turn(function, operands, result),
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
pub fn truth<S: Simd>(simd: S, holds: S::m64s) -> S::f64s {
    simd.select_f64s(holds, simd.splat_f64s(1.0), simd.splat_f64s(0.0))
}

#[inline(always)]
fn apply(function: Function, [left, right]: [&Lanes; 2], result: &mut Lanes) {
    for lane in 0..LANES {
        result.0[lane] = function.apply(left.0[lane], right.0[lane]);
    }
}

#[inline(never)]
fn apply_in_turn(function: Function, operands: [&Lanes; 2], result: &mut Lanes) {
    apply(function, operands, result);
}
