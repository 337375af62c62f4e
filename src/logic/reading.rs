//! What a trace does not show is no evidence: how each part of a formula reads a window that the
//! trace's end cuts short, and a value that is unknown.
//!
//! In `G (request -> F[0, 5] reply)` the outer `G` wants its operand *not refuted*. So does the
//! `F`, which inherits that, and a request 1 before the end passes. The left of `->` swaps the
//! reading, so `request` must be *shown*, and an unknown one demands nothing.
//!
//! The rule is that of hardware assertion languages: a cover must be seen, and an assertion must
//! not be broken.

use super::{Direction, Expr, Function, Op, Quantifier, Relation};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reading {
    /// No temporal operator has set one.
    #[default]
    Outside,
    Shown,
    NotRefuted,
}

/// What the operators around a subformula have settled for it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surroundings {
    pub reading: Reading,
    /// Inside `whole`, no operator sets a reading of its own.
    is_whole: bool,
    /// Inside `clipped`, the reading is only for unknown values.
    is_clipped: bool,
}

impl Reading {
    fn swapped(self) -> Self {
        match self {
            Self::Outside => Self::Outside,
            Self::Shown => Self::NotRefuted,
            Self::NotRefuted => Self::Shown,
        }
    }

    /// What a temporal operator wants of its operands.
    fn wanted_by(operator: &Op) -> Self {
        match operator {
            Op::Window(Quantifier::ForAll, ..) => Self::NotRefuted,
            _ => Self::Shown,
        }
    }
}

impl Surroundings {
    /// The surroundings of one operand of a formula that has these.
    pub fn inside(self, formula: &Expr, operand: usize) -> Self {
        match (formula.op(), operand) {
            (Op::Whole, _) => Self {
                reading: Reading::Shown,
                is_whole: true,
                is_clipped: false,
            },
            (Op::Clipped, _) => Self {
                is_clipped: true,
                ..self
            },
            (Op::Not | Op::Implies, 0) => self.negated(),
            (Op::Window(..) | Op::Until(..), _) if self.lets_set(formula) => Self {
                reading: Reading::wanted_by(formula.op()),
                ..self
            },
            _ => self,
        }
    }

    pub fn negated(self) -> Self {
        Self {
            reading: self.reading.swapped(),
            ..self
        }
    }

    /// Whether a cut of this operator's window can settle its verdict. It cannot where the window
    /// just stops at the end of the trace.
    pub fn heeds_cut(self, operator: &Expr) -> bool {
        let opposes = self.reading != Reading::wanted_by(operator.op());
        operator.is_bounded_future() && !self.is_clipped && !self.lets_set(operator) && opposes
    }

    /// Whether a temporal operator here sets the reading for all that is inside it.
    fn lets_set(self, operator: &Expr) -> bool {
        let is_unbounded = operator.is_future() && !operator.is_bounded_future();
        !self.is_whole && (self.reading == Reading::Outside || is_unbounded)
    }
}

impl Expr {
    /// Whether this reads values, which may be unknown. `!=` does, though the tree has it as a negation.
    pub fn is_comparison(&self) -> bool {
        match self.op() {
            Op::Compare(_) | Op::Flag => true,
            Op::Not => match self[0].op() {
                Op::Compare(Relation::Equal) => true,
                Op::Flag => matches!(self[0][0].op(), Op::Signal(signal) if signal.word.is_some()),
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether this is `F`, `G` or `U`.
    pub fn is_future(&self) -> bool {
        matches!(
            self.op(),
            Op::Window(_, Direction::Future, _) | Op::Until(Direction::Future, _)
        )
    }

    /// How long a trace must be to hold all of the formula's bounded windows. `length` gives the
    /// value of a bound.
    pub fn bounded_reach(&self, length: &impl Fn(&Expr) -> f64) -> f64 {
        let temporal = self
            .operands()
            .iter()
            .filter(|operand| operand.is_temporal());
        let inner = temporal
            .map(|operand| operand.bounded_reach(length))
            .fold(0.0, f64::max);
        if !self.is_future() {
            return inner;
        }

        // An operator with no upper bound asks nothing until its lower one.
        let bound = &self[usize::from(self.is_bounded_future())];
        Function::Add.apply_in_decimals(length(bound).max(0.0), inner)
    }

    pub fn is_bounded_future(&self) -> bool {
        self.is_future() && (self[1].has_parameter() || self[1].decimal_value(&[]) != f64::INFINITY)
    }
}
