//! The least rank of a bound, with no bisection of a block.
//!
//! Many verdicts ask only whether one slack leaves room for the bound. The answer then depends on a trace
//! through that one number, so it is worked out once for each slack that occurs.

use super::circuit::{Circuit, Operation};
use super::row::{Integer, Row, each};
use super::windows::Side;
use crate::engine::plan::Id;

/// A clock with more positions than this would leave most slacks unseen.
const MAX_SLACKS: i32 = 1 << 14;
const UNKNOWN: i32 = -1;

/// A verdict that is a `Fits`, or its negation.
pub struct Fit {
    side: Side,
    pub slack: Id,
    pub offset: Id,
    is_negated: bool,
}

pub struct Lookup {
    pub axis: usize,
    pub fit: Fit,
    /// At each rank, the most slack that the bound uses up.
    used: Vec<i32>,
    /// Every slack below the first of these is like it, and so is every slack above the last.
    slacks: [i32; 2],
    least: Vec<i32>,
}

impl Fit {
    pub fn of(circuit: &Circuit, verdict: Id) -> Option<Self> {
        match circuit.gates[verdict].operation {
            Operation::Fits(side, slack, offset) => Some(Self {
                side,
                slack,
                offset,
                is_negated: false,
            }),
            Operation::Not(operand) => Self::of(circuit, operand).map(|fit| Self {
                is_negated: !fit.is_negated,
                ..fit
            }),
            _ => None,
        }
    }
}

impl Lookup {
    /// `offsets` are those at each rank of the axis, on which the slack must not depend.
    pub fn new<T: Integer>(fit: Fit, axis: usize, offsets: &[T]) -> Option<Self> {
        let used = offsets.iter().map(|offset| match fit.side {
            Side::Start => (*offset).into(),
            Side::End => -(*offset).into(),
        });
        let used: Vec<i32> = used.collect();

        let slacks = [*used.iter().min()?, used.iter().max()? + 1];
        let count = slacks[1]
            .checked_sub(slacks[0])
            .filter(|it| *it < MAX_SLACKS)?;
        Some(Self {
            axis,
            fit,
            used,
            slacks,
            least: vec![UNKNOWN; count as usize + 1],
        })
    }

    /// Each trace's least rank that holds, or the rank after the weakest.
    pub fn least<T: Integer>(&mut self, slacks: Row<T>) -> Row<i32> {
        let [lowest, highest] = self.slacks;
        let mut ranks = each(|lane| slacks[lane].into().max(lowest).min(highest));
        for rank in &mut ranks {
            let slack = *rank;
            let least = &mut self.least[(slack - lowest) as usize];
            if *least == UNKNOWN {
                let is_negated = self.fit.is_negated;
                *least = self.used.partition_point(|it| (slack > *it) == is_negated) as i32;
            }
            *rank = *least;
        }
        ranks
    }
}
