//! Which terms slope between their samples.
//!
//! A linear term is a straight line from each of its breakpoints to the next. It may also jump at a
//! breakpoint, so each has two values there: the one that it approached, and the one that it takes.

use super::tree::Part;
use super::written::{Formula, Interpolation, Statistic, Term, TermKind, WrittenPart};

impl Term {
    /// Whether it may change between two rows of what it reads.
    pub fn is_linear(&self) -> bool {
        match self.kind() {
            TermKind::Signal(signal) => signal.interpolation == Interpolation::Linear,
            TermKind::Time | TermKind::Age(_) | TermKind::Integral(_) | TermKind::Duration(_) => {
                true
            }

            TermKind::Moving {
                statistic: Statistic::Lowpass,
                term,
                ..
            } => term.has_signal(),
            TermKind::Shift { term, .. } | TermKind::Moving { term, .. } => term.is_linear(),
            TermKind::Unary(..) | TermKind::Binary(..) | TermKind::If(_) => {
                self.operands().into_iter().any(is_linear)
            }

            TermKind::Number(_)
            | TermKind::Parameter(_)
            | TermKind::SignalParameter(_)
            | TermKind::Length(_)
            | TermKind::Unknown
            | TermKind::Initial(_)
            | TermKind::Final(_)
            | TermKind::Deriv(_)
            | TermKind::Latch { .. }
            | TermKind::Gaps(_)
            | TermKind::Approached(_) => false,
        }
    }
}

impl Formula {
    /// Whether it reads a linear term.
    pub fn is_linear(&self) -> bool {
        self.operands().into_iter().any(is_linear)
    }
}

fn is_linear(part: WrittenPart) -> bool {
    match part {
        Part::Term(term) => term.has_signal() && term.is_linear(),
        Part::Formula(formula) => formula.is_linear(),
    }
}
