//! `unless` and `release`, which are written in other operators and recognised again to be printed.
//!
//! | Written | Is |
//! |---|---|
//! | `p unless[a, b] q` | `p U[a, b] q or G[0, b] p` |
//! | `p release[a, b] q` | `not (not p U[a, b] not q)` |
//!
//! So the rule for the end of a trace needs no case for them. The parts that such an operator adds
//! all stand where it does, which tells them from the same parts written out.

use super::operators::{Direction, Interval, Openness, Quantifier, Until};
use super::written::{Formula, FormulaKind, Term};
use crate::base::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeakOperator {
    Unless,
    Release,
}

/// `left unless[interval] right`, or the same with `release`.
pub struct Weak<'a> {
    pub operator: WeakOperator,
    pub interval: &'a Interval<Term>,
    pub left: &'a Formula,
    pub right: &'a Formula,
}

impl WeakOperator {
    pub fn word(self) -> &'static str {
        match self {
            Self::Unless => "unless",
            Self::Release => "release",
        }
    }
}

impl Weak<'_> {
    pub fn formula(&self, span: Span) -> Formula {
        match self.operator {
            WeakOperator::Unless => {
                let until = self.until(self.left.clone(), self.right.clone(), span);
                until.or(&self.left_throughout(span))
            }
            WeakOperator::Release => {
                let left = self.left.not().at(span);
                let right = self.right.not().at(span);
                self.until(left, right, span).not()
            }
        }
    }

    fn until(&self, left: Formula, right: Formula, span: Span) -> Formula {
        let until = Until {
            direction: Direction::Future,
            interval: self.interval.clone(),
            left,
            right,
        };
        Formula::new(FormulaKind::Until(until), span)
    }

    fn left_throughout(&self, span: Span) -> Formula {
        let interval = Interval {
            low: Term::number(0.0, span),
            high: self.interval.high.clone(),
            open: Openness {
                low: false,
                ..self.interval.open
            },
        };
        self.left.within(Quantifier::ForAll, interval).at(span)
    }
}

impl Formula {
    /// The `unless` or the `release` that this was written as.
    pub fn as_weak(&self) -> Option<Weak<'_>> {
        match self.kind() {
            FormulaKind::Or(until, always) => as_unless(until, always),
            FormulaKind::Not(until) => as_release(until),
            _ => None,
        }
    }
}

fn as_unless<'a>(until: &'a Formula, always: &Formula) -> Option<Weak<'a>> {
    let span = until.span();
    let until = as_future_until(until)?;

    let unless = Weak {
        operator: WeakOperator::Unless,
        interval: &until.interval,
        left: &until.left,
        right: &until.right,
    };
    (always.span() == span && *always == unless.left_throughout(span)).then_some(unless)
}

fn as_release(until: &Formula) -> Option<Weak<'_>> {
    let span = until.span();
    let until = as_future_until(until)?;

    Some(Weak {
        operator: WeakOperator::Release,
        interval: &until.interval,
        left: negated_at(&until.left, span)?,
        right: negated_at(&until.right, span)?,
    })
}

fn as_future_until(formula: &Formula) -> Option<&Until<Term, Formula>> {
    match formula.kind() {
        FormulaKind::Until(until) if until.direction == Direction::Future => Some(until),
        _ => None,
    }
}

fn negated_at(formula: &Formula, span: Span) -> Option<&Formula> {
    match formula.kind() {
        FormulaKind::Not(operand) if formula.span() == span => Some(operand),
        _ => None,
    }
}
