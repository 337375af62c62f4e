//! Rewrites terms so that each part which reads samples of its own can be computed ahead of a search.
//!
//! An input cannot depend on a parameter or a window, so `shift(x + p, 1)` becomes `shift(x, 1) + p`.

use super::tree::Part;
use super::written::{Formula, Term, TermKind, WrittenPart};

pub fn settled_term(term: &Term) -> Term {
    match term.kind() {
        TermKind::Shift { term, by } if is_unsettled(Part::Term(term)) => {
            settled_term(&shifted(term, by))
        }
        TermKind::Shift { .. } => term.clone(),
        _ if term.has_memory() => term.clone(),
        _ => term.map(settled_term, settled_condition),
    }
}

pub fn settled_condition(condition: &Formula) -> Formula {
    condition.map(settled_term, settled_condition)
}

/// Whether a part is not known until a search or a window says more, and so cannot be an input.
fn is_unsettled(part: WrittenPart) -> bool {
    match part.term().map(Term::kind) {
        Some(TermKind::Initial(_) | TermKind::Final(_)) => true,
        _ if part.term().is_some_and(Term::has_memory) => false,
        _ => part.parameter().is_some() || part.operands().into_iter().any(is_unsettled),
    }
}

/// Moves a shift inward, to the parts that can be inputs.
fn shifted(term: &Term, by: &Term) -> Term {
    let is_unsettled = is_unsettled(Part::Term(term));

    match term.kind() {
        TermKind::Initial(_) | TermKind::Final(_) => term.clone(),
        _ if !term.has_signal() => term.clone(),

        TermKind::Shift { term, by: inner } if is_unsettled => shifted(&shifted(term, inner), by),
        _ if is_unsettled => term.map(|it| shifted(it, by), |it| shifted_condition(it, by)),

        _ => {
            let kind = TermKind::Shift {
                term: term.clone(),
                by: by.clone(),
            };
            Term::new(kind, term.span())
        }
    }
}

fn shifted_condition(condition: &Formula, by: &Term) -> Formula {
    condition.map(|it| shifted(it, by), |it| shifted_condition(it, by))
}
