//! What a stream's verdicts are about, or the reason that a formula cannot be streamed.

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{
    Core, CoreFormula, CoreFormulaKind, CoreTerm, CoreTermKind, Direction, Interval, Quantifier,
    Term, TermKind,
};

/// A `G` or an `F` around the whole formula. It needs no ring, since only its answer so far is kept.
#[derive(PartialEq)]
pub struct Outer {
    pub quantifier: Quantifier,
    pub interval: Interval<CoreTerm>,
}

pub struct Subject {
    pub outer: Option<Outer>,
    /// The formula, less its outer operator. All that looks ahead in it has a bound.
    pub body: CoreFormula,
}

impl Subject {
    pub fn of(core: &Core) -> Result<Self> {
        // The lowering asks whether one gap lasts from the start to the end, where `initial` is
        // unknown. In a stream none does, so the last gap gets a number that no gap has.
        let formula = core.formula().replace_terms(|term| {
            is_last_gap(core, term).then(|| CoreTerm::number(-1.0, term.span()))
        });
        let subject = match outermost(&formula) {
            Some((outer, body)) => Self {
                outer: Some(outer),
                body,
            },
            None => Self {
                outer: None,
                body: formula,
            },
        };

        if let Some(span) = first_final(core, &subject.body) {
            let reason = "`final` is not known until the stream has ended";
            return Err(refusal(span, reason));
        }
        if let Some(span) = first_initial_latch(core) {
            let reason = "the `initial` value of a `latch` may not be known until the end";
            return Err(refusal(span, reason));
        }
        check_bounded(&subject.body)?;
        Ok(subject)
    }
}

/// Whether a term is the `final` of an input that numbers gaps.
pub fn is_last_gap(core: &Core, term: &CoreTerm) -> bool {
    if let CoreTermKind::Final(operand) = term.kind()
        && let CoreTermKind::Input(input) = operand.kind()
    {
        matches!(core.inputs()[*input].kind(), TermKind::Gaps(_))
    } else {
        false
    }
}

/// A formula as `G` or `F` of another.
fn outermost(formula: &CoreFormula) -> Option<(Outer, CoreFormula)> {
    match formula.kind() {
        CoreFormulaKind::Window(window) if window.direction == Direction::Future => {
            let outer = Outer {
                quantifier: window.quantifier,
                interval: window.interval.clone(),
            };
            Some((outer, window.operand.clone()))
        }
        CoreFormulaKind::Not(operand) => {
            let (mut outer, body) = outermost(operand)?;
            outer.quantifier = match outer.quantifier {
                Quantifier::Exists => Quantifier::ForAll,
                Quantifier::ForAll => Quantifier::Exists,
            };
            Some((outer, body.not()))
        }

        CoreFormulaKind::And(left, right) => {
            distributed(Quantifier::ForAll, left, right, CoreFormula::and)
        }
        CoreFormulaKind::Or(left, right) => {
            distributed(Quantifier::Exists, left, right, CoreFormula::or)
        }
        _ => None,
    }
}

/// `G p and G q` is `G (p and q)` if the intervals are the same, and likewise for `F` and `or`.
fn distributed(
    quantifier: Quantifier,
    left: &CoreFormula,
    right: &CoreFormula,
    join: fn(&CoreFormula, &CoreFormula) -> CoreFormula,
) -> Option<(Outer, CoreFormula)> {
    let (outer, left) = outermost(left)?;
    let (other, right) = outermost(right)?;
    (outer.quantifier == quantifier && outer == other).then(|| (outer, join(&left, &right)))
}

fn first_final(core: &Core, body: &CoreFormula) -> Option<Span> {
    // One under a `deriv` or a mean is not in the formula, but in an input.
    for input in core.inputs() {
        let finals = input.find_terms(|term| matches!(term.kind(), TermKind::Final(_)));
        if let Some(first) = finals.first() {
            return Some(first.span());
        }
    }

    let finals = body.find_terms(|term| matches!(term.kind(), CoreTermKind::Final(_)));
    finals.first().map(|first| first.span())
}

fn first_initial_latch(core: &Core) -> Option<Span> {
    let source = core.source();
    let mut initials = source
        .find_terms(|term| matches!(term.kind(), TermKind::Initial(_)))
        .into_iter();
    let first = initials.find(|initial| !initial.find_terms(is_latch).is_empty());
    first.map(Term::span)
}

fn is_latch(term: &Term) -> bool {
    matches!(term.kind(), TermKind::Latch { .. })
}

/// Blames the innermost operator at fault.
fn check_bounded(formula: &CoreFormula) -> Result<()> {
    for operand in formula.formulas() {
        check_bounded(operand)?;
    }

    if formula.is_future() && !formula.is_bounded_future() {
        let hint = "give it an interval, as in `F[0, 5]`; only one outer `G` or `F` can do without";
        return Err(refusal(formula.span(), "it looks ahead with no bound").hint(hint));
    }
    Ok(())
}

fn refusal(span: Span, reason: &str) -> Diagnostic {
    Diagnostic::error(span, format!("this cannot be streamed: {reason}"))
}
