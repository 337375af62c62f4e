//! Finds what decides an until at one moment.

use super::clock::{Positions, is_between_ticks, only};
use super::piece::{Piece, Truth};
use super::pieces::Pieces;
use super::tree::Cause;
use crate::logic::Direction;

/// The operands of an until, as `Cause` numbers them.
pub const LEFT: usize = 0;
const RIGHT: usize = 1;

/// All the time from some positions to the far end of others.
pub fn up_to(direction: Direction, from: &Positions, to: &Positions) -> Positions {
    match direction {
        Direction::Future => from.start..to.end,
        Direction::Past => to.start..from.end,
    }
}

/// An until at one moment: a walk away from now, for as long as the left side lasts.
pub struct Walk<'a> {
    pub now: i64,
    pub direction: Direction,
    /// Where a witness may lie.
    pub window: Positions,
    /// From now to the far end of the window.
    pub path: Positions,
    pub left: &'a Pieces,
    pub right: &'a Pieces,
    /// As `Case::rounding`.
    pub rounding: f64,
}

/// What decides an until, and where to show each of its sides.
pub struct Decision {
    pub cause: Cause,
    pub stretch: Positions,
    pub left_position: i64,
    pub right_position: i64,
}

impl Walk<'_> {
    /// `truth` is that of the until. `None` if its window holds no time of the trace.
    pub fn decide(&self, truth: Truth) -> Option<Decision> {
        let lapse = self.lapse(truth);
        let best = self.right.best(&self.window)?;
        // If the left side lapses before the window begins, the best there is still worth showing.
        let witness = self.right.best(&self.reached(lapse.as_ref()));
        let witness = witness.unwrap_or_else(|| best.clone());

        let right_position = witness.positions.start;
        let mut decision = Decision {
            cause: Cause::Operand(RIGHT),
            stretch: up_to(self.direction, &only(self.now), &only(right_position)),
            left_position: self.weakest_before(&witness),
            right_position,
        };

        match lapse {
            _ if truth.holds && witness.truth.holds => {}
            // It holds with no witness, so the left side lasts to the end of the trace.
            _ if truth.holds => {
                decision.cause = Cause::Cut;
                decision.stretch = self.path.clone();
            }
            // There is a witness, but the left side fails on the way to it.
            Some(lapse) if self.right.ever_holds(&self.window) => {
                decision.cause = Cause::Operand(LEFT);
                decision.stretch = self.left.run(lapse.positions.start, &self.path);
                decision.left_position = lapse.positions.start;
            }
            _ => {
                decision.cause = Cause::Throughout(RIGHT);
                decision.stretch = self.window.clone();
                decision.right_position = best.positions.start;
            }
        }
        Some(decision)
    }

    /// Where the left side gives way: where it first fails, or falls below the margin that was kept.
    fn lapse(&self, truth: Truth) -> Option<Piece> {
        let mut pieces = self.left.along(self.direction, &self.path);
        pieces.find_map(|piece| {
            if truth.holds {
                piece.below(truth, self.rounding)
            } else {
                (!piece.truth.holds).then_some(piece)
            }
        })
    }

    /// The part of the window that comes before a lapse of the left side.
    fn reached(&self, lapse: Option<&Piece>) -> Positions {
        let Positions { start, end } = self.window;
        let Some(lapse) = lapse else {
            return start..end;
        };
        let edge = match self.direction {
            Direction::Future => lapse.positions.start,
            Direction::Past => lapse.positions.end - 1,
        };

        // A witness at the edge needs nothing of the left side there, if that is an instant or now.
        let spare = i64::from(!is_between_ticks(edge) || edge == self.now);
        match self.direction {
            Direction::Future => start..end.min(edge + spare),
            Direction::Past => start.max(edge + 1 - spare)..end,
        }
    }

    /// Where the left side is weakest on the way to a witness.
    fn weakest_before(&self, witness: &Piece) -> i64 {
        let now = self.now;
        let way = match self.direction {
            Direction::Future => now..witness.positions.start.max(now + 1),
            Direction::Past => witness.positions.end.min(now)..now + 1,
        };
        let weakest = self.left.worst(&way);
        weakest.map_or(now, |piece| piece.positions.start)
    }
}
