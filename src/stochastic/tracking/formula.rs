//! A formula in the few operators that a tracker follows. Times are whole ticks.

use super::condition::{Atom, Condition};
use super::memory::Memory;
use crate::base::diagnostic::Span;
use crate::logic::Direction;
use crate::stochastic::model::Clock;

#[derive(Clone, Debug)]
pub struct TrackedFormula {
    /// Each comes after its operands, so the last is the whole formula. None is used twice.
    pub(super) nodes: Vec<Node>,
    /// If it is one route of a formula, the nodes at which the other routes end.
    pub(super) other_routes: Vec<usize>,
    pub(super) conditions: Vec<Condition>,
    pub(super) atoms: Vec<Atom>,
    pub(super) memories: Vec<Memory>,
    pub(super) clock: Clock,
    /// The first term that a tracker follows only roughly, such as a moving average.
    pub approximated: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub enum Node {
    True,
    Condition(usize),
    Not(usize),
    And(usize, usize),
    /// The operand, some ticks later.
    Shift {
        operand: usize,
        by: i64,
    },
    Until(Until),
}

/// `left U[0, width] right`, or `since` if it looks into the past.
#[derive(Clone, Copy, Debug)]
pub struct Until {
    pub direction: Direction,
    pub left: usize,
    pub right: usize,
    pub width: i64,
}

impl TrackedFormula {
    /// Whether a condition can change between the rows of a run.
    pub fn has_memory(&self) -> bool {
        !self.memories.is_empty()
    }

    pub(super) fn root(&self) -> usize {
        self.nodes.len() - 1
    }
}
