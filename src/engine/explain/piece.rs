//! A stretch of time in which a verdict stays and the robustness is a line.

use super::clock::{Positions, only};
use crate::ir::Sense;
use crate::logic::interpolate;

/// Ordered from the most false to the most true. The verdict only breaks a tie at zero.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Truth {
    pub robustness: f64,
    pub holds: bool,
}

impl Truth {
    pub fn negated(self) -> Self {
        Self {
            robustness: -self.robustness,
            holds: !self.holds,
        }
    }
}

#[derive(Clone)]
pub struct Piece {
    pub positions: Positions,
    /// At its start.
    pub truth: Truth,
    /// What its robustness reaches or approaches at its end, in a straight line.
    pub end_robustness: f64,
}

impl Piece {
    pub fn slopes(&self) -> bool {
        self.truth.robustness != self.end_robustness
    }

    pub fn ticks(&self) -> i64 {
        self.positions.end / 2 - self.positions.start / 2
    }

    /// At the tick of a position.
    pub fn robustness_at(&self, position: i64) -> f64 {
        let elapsed = position / 2 - self.positions.start / 2;
        interpolate(
            self.truth.robustness,
            self.end_robustness,
            elapsed,
            self.ticks(),
        )
    }

    /// Its last position stands for the end that it approaches.
    pub fn truth_at(&self, position: i64) -> Truth {
        let is_last = position + 1 == self.positions.end && position > self.positions.start;
        Truth {
            robustness: self.robustness_at(position + i64::from(is_last)),
            ..self.truth
        }
    }

    /// The same on some of its positions.
    pub fn within(&self, positions: Positions) -> Self {
        Self {
            truth: Truth {
                robustness: self.robustness_at(positions.start),
                ..self.truth
            },
            end_robustness: self.robustness_at(positions.end),
            positions,
        }
    }

    /// All of it if it is level, and else the one position at which it is the most, or the least, true.
    pub fn extreme(self, sense: Sense) -> Self {
        if !self.slopes() {
            return self;
        }

        let rises = self.end_robustness > self.truth.robustness;
        let position = if rises == (sense == Sense::Max) {
            self.positions.end - 1
        } else {
            self.positions.start
        };
        let truth = self.truth_at(position);
        Self {
            positions: only(position),
            truth,
            end_robustness: truth.robustness,
        }
    }

    /// The part of it that is less true than something, if that is by more than `tolerance`.
    pub fn below(self, truth: Truth, tolerance: f64) -> Option<Self> {
        let least = self.clone().extreme(Sense::Min).truth;
        if least >= truth || (least.holds && truth.robustness - least.robustness < tolerance) {
            return None;
        }

        let first = self.truth.robustness - truth.robustness;
        let last = self.end_robustness - truth.robustness;
        if !(self.slopes() && first * last < 0.0) {
            return Some(self);
        }

        let Positions { start, end } = self.positions;
        let elapsed = (first / (first - last) * self.ticks() as f64).round() as i64;
        let crossing = (2 * (start / 2 + elapsed)).clamp(start, end - 1);
        Some(self.within(if first < 0.0 {
            start..crossing + 1
        } else {
            crossing..end
        }))
    }
}
