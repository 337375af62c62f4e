//! The search along one axis, with the other ranks kept.
//!
//! An engine can often tell in one pass where the formula turns. That value is seldom on the grid,
//! so the least rank that it *admits* is looked for, which reads no sample.
//!
//! ```text
//! G x < a, where x peaks at 4.27, for a in [0, 10] by 0.5
//!
//! one pass:   the formula holds above 4.27
//! its rank:   4.0 is not admitted and 4.5 is, so the answer is rank 9
//! ```
//!
//! Where the engine only guesses, probes gallop from that rank. Where it cannot tell, they bisect.
//! A line may reach its limit between rows, or only approach it, so there probes settle a tie.

use super::axis::Axis;
use super::bisection::{bisect, gallop};
use super::executor::{Executor, Integer, Ordered, Variable};
use crate::engine::monitor::{Limit, Precision, Turn};
use crate::logic::Polarity;

/// A turn that is right but for rounding is trusted if it is further from the grid than one part in
/// this many of a step.
const PARTS_OF_A_STEP: usize = 1000;

/// The least rank below `end` that holds, or `end`.
#[inline]
pub fn least_rank<E: Executor>(
    executor: E,
    axis: &Axis,
    limit: Option<Limit<E::Float, E::Int>>,
    end: E::Int,
    holds: impl FnMut(E::Int) -> Result<E::Bool, E::Error>,
) -> Result<E::Int, E::Error> {
    let Some(Limit { turn, precision }) = limit else {
        return bisect(executor, end, holds);
    };

    // Rounding can put this a rank off, so it is only where the gallop starts.
    let index = executor.grid_index_near(&axis.grid, value_of(executor, turn));
    let near = axis.index_on(executor, index);
    let admitted = gallop(executor, near, end, |rank| {
        let candidate = axis.value_on(executor, rank);
        Ok(admits(executor, turn, candidate, axis.polarity))
    })?;

    if precision == Precision::Exact {
        return Ok(admitted);
    }

    // From the rank below, a right guess is the last to be probed. What the engine computed there
    // then serves the next axis.
    let below = (admitted - executor.int(1)).max(executor.int(0));
    if precision == Precision::Guess || axis.weakest() == 0 {
        return gallop(executor, below, end, holds);
    }

    let rank = executor.var(admitted);
    let value = value_of(executor, turn);
    executor.when(is_tie(executor, axis, value, admitted, end), || {
        rank.set(gallop(executor, below, end, holds)?);
        Ok(())
    })?;
    Ok(rank.get())
}

/// Whether a turn is so near the first rank that it admits, or the one below, that probes must tell.
#[inline]
fn is_tie<E: Executor>(
    executor: E,
    axis: &Axis,
    turn: E::Float,
    admitted: E::Int,
    end: E::Int,
) -> E::Bool {
    let [zero, one] = [0, 1].map(|rank| executor.int(rank));
    let step = axis.value_on(executor, one) - axis.value_on(executor, zero);
    let near = executor.to_float(one) / executor.to_float(executor.int(PARTS_OF_A_STEP));

    let above = axis.value_on(executor, admitted.min(executor.int(axis.weakest())));
    let below = axis.value_on(executor, (admitted - one).max(zero));
    let is_near_above = admitted.lt(end) & ((above - turn) / step).le(near);
    let is_near_below = zero.lt(admitted) & ((turn - below) / step).le(near);
    is_near_above | is_near_below
}

#[inline]
fn value_of<E: Executor>(executor: E, turn: Turn<E::Float, E::Int>) -> E::Float {
    match turn {
        Turn::Threshold { value, .. } => value,
        Turn::Reach {
            ticks,
            ticks_per_unit,
        } => executor.to_float(ticks) / ticks_per_unit,
    }
}

/// Whether a value of the parameter lies on the side of the turn where the formula holds.
#[inline]
fn admits<E: Executor>(
    executor: E,
    turn: Turn<E::Float, E::Int>,
    candidate: E::Float,
    polarity: Polarity,
) -> E::Bool {
    let raising_helps = polarity == Polarity::Positive;

    match turn {
        Turn::Threshold { value, inclusive } => match (raising_helps, inclusive) {
            (true, true) => value.le(candidate),
            (true, false) => value.lt(candidate),
            (false, true) => candidate.le(value),
            (false, false) => candidate.lt(value),
        },
        Turn::Reach {
            ticks: needed,
            ticks_per_unit,
        } => {
            // The engine rounds a bound to ticks, so they are what must be compared.
            let ticks = executor.ticks(candidate, ticks_per_unit);
            if raising_helps {
                needed.le(ticks)
            } else {
                ticks.lt(needed)
            }
        }
    }
}
