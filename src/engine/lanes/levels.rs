//! The least rank of a threshold in one pass, where every trace of a block has the same bounds.
//!
//! Let a signal's *level* at a moment be the least rank at which it holds there. `or` takes the lesser
//! level, and `and` the greater. With one clock and the same bounds, each signal changes at the same
//! positions in every trace. So which levels meet is worked out once, and a block only follows the list.
//!
//! ```text
//! row                 0    1    2    3
//! x > a               7    3    9    5
//! G[0, 1] x > a       7    9    9    5
//! F G[0, 1] x > a     5
//! ```

use super::ahead::Ahead;
use super::atoms::Atom;
use super::formula::Formula;
use super::listing::{List, Slot, Step, top};
use super::row::{Aligned, Integer, LANES, Row, keep_rows_whole, mask, zip};
use super::windows::Clock;
use crate::ir::Sense;

pub struct Levels<T> {
    steps: Vec<Step>,
    slots: Aligned<T>,
}

impl<T: Integer> Levels<T> {
    /// `point` has the ranks of the bounds.
    pub fn new(formula: &Formula, clock: &Clock, point: &[i32]) -> Self {
        let list = List::new(formula, clock, point);

        let mut slots = Aligned::zeros(list.slots as usize * LANES);
        slots.rows_mut()[top(Sense::Min) as usize] = [T::MAX; LANES];
        Self {
            steps: list.steps,
            slots,
        }
    }

    /// The least rank on an axis at which each trace holds, with the others as in `points`.
    #[inline(always)]
    pub fn least(
        &mut self,
        atoms: &[Atom],
        ranks: &[Aligned<T>],
        points: &[Row<i32>],
        axis: usize,
        ahead: &mut Ahead,
    ) -> Row<T> {
        let slots = self.slots.rows_mut();
        let mut filled = 2;
        for step in &self.steps {
            ahead.fetch();
            let (known, out) = slots.split_at_mut(filled);
            filled += match step {
                Step::Atom(atom) => {
                    let ranks = ranks[*atom].rows();
                    if atoms[*atom].axis() == Some(axis) {
                        out[..ranks.len()].copy_from_slice(ranks);
                    } else {
                        settled(ranks, atoms[*atom].point(points), out);
                    }
                    ranks.len()
                }
                Step::Pairs(Sense::Max, pairs) => best_of_pairs(pairs, known, out, T::min),
                Step::Pairs(Sense::Min, pairs) => best_of_pairs(pairs, known, out, T::max),
                Step::Run(Sense::Max, run) => best_so_far(run, known, out, T::min),
                Step::Run(Sense::Min, run) => best_so_far(run, known, out, T::max),
                Step::Reduce(Sense::Max, pairs) => {
                    reduce(pairs, known, out, T::MAX, T::min, T::max)
                }
                Step::Reduce(Sense::Min, pairs) => {
                    reduce(pairs, known, out, T::of(0), T::max, T::min)
                }
                Step::Until(Sense::Max, pairs) => until(pairs, known, out, T::MAX, T::min, T::max),
                Step::Until(Sense::Min, pairs) => {
                    until(pairs, known, out, T::of(0), T::max, T::min)
                }
            };
        }
        slots[filled - 1]
    }
}

/// An atom whose rank stays put holds at every level or at none.
#[inline(always)]
fn settled<T: Integer>(ranks: &[Row<T>], point: Row<T>, out: &mut [Row<T>]) {
    for (out, ranks) in out.iter_mut().zip(ranks) {
        keep_rows_whole();
        *out = zip(*ranks, point, |rank, point| {
            mask::<T>(rank > point) & T::MAX
        });
    }
}

#[inline(always)]
fn best_of_pairs<T: Integer>(
    pairs: &[[Slot; 2]],
    known: &[Row<T>],
    out: &mut [Row<T>],
    better: impl Fn(T, T) -> T,
) -> usize {
    for (out, [a, b]) in out.iter_mut().zip(pairs) {
        keep_rows_whole();
        *out = zip(known[*a as usize], known[*b as usize], &better);
    }
    pairs.len()
}

#[inline(always)]
fn best_so_far<T: Integer>(
    run: &[Slot],
    known: &[Row<T>],
    out: &mut [Row<T>],
    better: impl Fn(T, T) -> T,
) -> usize {
    let mut best = known[run[0] as usize];
    for (out, slot) in out.iter_mut().zip(run) {
        keep_rows_whole();
        best = zip(best, known[*slot as usize], &better);
        *out = best;
    }
    run.len()
}

#[inline(always)]
fn reduce<T: Integer>(
    pairs: &[[Slot; 2]],
    known: &[Row<T>],
    out: &mut [Row<T>],
    bottom: T,
    better: impl Fn(T, T) -> T,
    worse: impl Fn(T, T) -> T,
) -> usize {
    let mut best = [bottom; LANES];
    for [a, b] in pairs {
        keep_rows_whole();
        best = zip(
            best,
            zip(known[*a as usize], known[*b as usize], &worse),
            &better,
        );
    }
    out[0] = best;
    1
}

#[inline(always)]
fn until<T: Integer>(
    pairs: &[[Slot; 2]],
    known: &[Row<T>],
    out: &mut [Row<T>],
    bottom: T,
    better: impl Fn(T, T) -> T,
    worse: impl Fn(T, T) -> T,
) -> usize {
    let mut carry = [bottom; LANES];
    for (out, [p, q]) in out.iter_mut().zip(pairs) {
        keep_rows_whole();
        carry = zip(
            known[*q as usize],
            zip(known[*p as usize], carry, &worse),
            &better,
        );
        *out = carry;
    }
    pairs.len()
}
