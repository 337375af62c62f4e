//! Tells whether a formula needs early verdicts, which cost as much as the rest of a sample.
//!
//! ```text
//! x -> F[0, 5] y        can be known to hold at once, but to fail only after 5, when that is final too
//! x and F[0, 5] y       can be known to fail at once
//! ```

use super::lane::Timing;
use crate::engine::export::Routine;
use crate::logic::{CoreFormula, CoreFormulaKind, Direction, Quantifier, Term, TermKind};

/// `urgent` are the verdicts that are wanted at the first sample that settles them.
pub fn timing(routine: &Routine, urgent: &[bool]) -> Timing {
    let core = &routine.formulas[0];
    let graph = routine.stream.as_ref();
    let subject = graph.map_or(core.formula(), |graph| &graph.subject);

    let horizon = core.with_formula(subject.clone()).horizon();
    let may_be_sooner = urgent.iter().any(|it| min_delay(subject, *it) < horizon);
    match may_be_sooner || core.inputs().iter().any(may_wait) {
        true => Timing::Early,
        false => Timing::InOrder,
    }
}

/// No verdict of this kind is known sooner after the time that it is about, until the stream ends.
fn min_delay(formula: &CoreFormula, verdict: bool) -> f64 {
    use CoreFormulaKind::*;
    match formula.kind() {
        Not(operand) => min_delay(operand, !verdict),
        And(left, right) | Or(left, right) => {
            let [left, right] = [left, right].map(|side| min_delay(side, verdict));
            let needs_both = matches!(formula.kind(), And(..)) == verdict;
            if needs_both {
                left.max(right)
            } else {
                left.min(right)
            }
        }

        Window(window) if window.direction == Direction::Future => {
            let needs_all = (window.quantifier == Quantifier::ForAll) == verdict;
            match window.interval.high.literal() {
                Some(length) if needs_all => length + min_delay(&window.operand, verdict),
                _ => 0.0,
            }
        }
        _ => 0.0,
    }
}

/// Whether a term's value at some time may need a later sample.
fn may_wait(input: &Term) -> bool {
    let slow =
        input.find_terms(|it| it.has_memory() || matches!(it.kind(), TermKind::Shift { .. }));
    input.has_line() || !slow.is_empty()
}
