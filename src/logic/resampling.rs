//! Rewrites terms so that each part which reads samples of its own can be computed ahead of a search.
//!
//! | Written | Becomes | Because |
//! |---|---|---|
//! | `shift(x + p, 1)` | `shift(x, 1) + p` | an input cannot depend on a parameter or a window |
//! | `age(x) > 2` | the same, with 2 as the age's limit | it must be sampled as it passes 2 |

use super::lowered::CoreTerm;
use super::translate::unsampled;
use super::tree::Part;
use super::written::{Formula, FormulaKind, Term, TermKind, WrittenPart};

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
    let timed = with_age_limit(condition);
    let condition = timed.as_ref().unwrap_or(condition);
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

/// A comparison of one `age` with numbers, in which the age has the value at which it turns.
fn with_age_limit(comparison: &Formula) -> Option<Formula> {
    if !matches!(comparison.kind(), FormulaKind::Compare(..)) || comparison.has_parameter() {
        return None;
    }

    let ages = comparison.find_terms(|term| matches!(term.kind(), TermKind::Age { .. }));
    let [age] = ages[..] else {
        return None;
    };
    let TermKind::Age { term, limit: None } = age.kind() else {
        return None;
    };

    // With the age as a parameter, solving the comparison is finding a threshold.
    let equation = comparison.to_core(|input| match input {
        _ if input == age => CoreTerm::parameter(0, input.span()),
        _ if input.has_signal() => CoreTerm::input(0, input.span()),
        _ => unsampled(input),
    });
    let threshold = equation.threshold(0).filter(|it| it.rest.is_constant())?;

    // Adding 0 turns -0 into 0.
    let turn = -threshold.rest.value(&[]) / threshold.slope + 0.0;
    let limited = TermKind::Age {
        term: term.clone(),
        limit: Some(Term::number(turn, comparison.span())),
    };
    let limited = Term::new(limited, age.span());
    Some(comparison.replace_terms(|term| (term == age).then(|| limited.clone())))
}
