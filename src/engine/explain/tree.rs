//! A formula as a tree, each part asked at the moment that decides the part above it.

use super::clock::{Positions, is_extended};
use super::piece::Truth;
use crate::logic::{Formula, FormulaKind, WeakOperator};

pub struct Node {
    pub formula: Formula,
    /// Where it is asked.
    pub position: i64,
    /// The place of the graph at which it is asked. It is 0 unless the formula is spatial.
    pub place: usize,
    pub truth: Truth,
    /// The time that gives it its verdict.
    pub stretch: Positions,
    pub operands: Vec<Node>,
    pub cause: Cause,
    /// For an implication whose premise holds nowhere that the formula looks.
    pub vacuity: Option<Vacuity>,
}

/// What gives a part its verdict.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Itself,
    /// One operand, at that operand's position.
    Operand(usize),
    /// One operand over the whole stretch. It is shown where it comes closest to turning.
    Throughout(usize),
    /// The window holds no time of the trace.
    Unseen,
    /// The window passes the end of the trace, and that settles it.
    Cut,
    /// The comparison reads a value that is unknown.
    Unknown,
    /// A spatial operator has no place to look at.
    Nowhere,
}

pub struct Vacuity {
    /// Where the formula looks.
    pub scope: Positions,
    /// Whether the conclusion fails somewhere in that scope.
    pub is_needed: bool,
}

impl Node {
    /// Its operands, without the operators that `unless` and `release` are defined by.
    pub fn written_operands(&self) -> Vec<&Node> {
        let (Some(weak), Cause::Operand(decisive)) = (self.formula.as_weak(), self.cause) else {
            return self.operands.iter().collect();
        };

        let sides = self.operands[decisive].operands.iter();
        match weak.operator {
            WeakOperator::Unless => sides.collect(),
            // A negated equality is an atom, and is shown as it is.
            WeakOperator::Release => sides
                .map(|negation| negation.operands.first().unwrap_or(negation))
                .collect(),
        }
    }

    /// Whether it is decided by a whole stretch of time, and not by one moment.
    pub fn is_spread(&self) -> bool {
        matches!(self.cause, Cause::Throughout(_)) && is_extended(&self.stretch)
    }
}

/// Whether a formula is a leaf of the tree. The `rise` of a plain condition reads best as one event.
pub fn is_atom(formula: &Formula) -> bool {
    match formula.kind() {
        FormulaKind::Truth(_) => true,
        FormulaKind::Rise(operand) => !operand.is_temporal(),
        _ => formula.is_comparison(),
    }
}

/// Whether this is `event and ...` or `event -> ...`, with a temporal effect.
pub fn is_timed_by_event(formula: &Formula) -> bool {
    match formula.kind() {
        FormulaKind::And(event, effect) | FormulaKind::Implies(event, effect) => {
            is_atom(event) && effect.is_temporal()
        }
        _ => false,
    }
}

/// The most nodes that the tree of a formula can have.
pub fn count_nodes(formula: &Formula) -> usize {
    if is_atom(formula) {
        return 1;
    }
    let operands = formula.formulas().into_iter();
    1 + operands.map(count_nodes).sum::<usize>()
}
