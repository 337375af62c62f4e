//! Terms, and the rules about them that types alone do not keep.

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{Dimension, Formula, Function, Statistic, Term, TermKind};

/// `-3` is one literal, so that it prints and compares as a number does.
pub fn negate(term: &Term, span: Span) -> Term {
    match term.literal() {
        Some(number) => Term::number(-number, span),
        None => Term::new(TermKind::Unary(Function::Negate, term.clone()), span),
    }
}

pub fn validated(kind: TermKind, span: Span) -> Result<Term> {
    let term = Term::new(kind, span);
    validate(&term)?;
    Ok(term)
}

/// Checks a term's outermost operator. A template's arguments can break these rules too.
pub fn validate(term: &Term) -> Result<()> {
    if let TermKind::Shift { by: length, .. } | TermKind::Moving { width: length, .. } = term.kind()
    {
        check_is_length(length)?;
    }

    for condition in term.formulas() {
        let hint = "a term reads only its own place; use the operator outside the comparison";
        condition.refuse_spatial("so it cannot stand inside a term", hint)?;
    }

    match term.kind() {
        TermKind::If(choice) if choice.condition.is_temporal() => Err(Diagnostic::error(
            choice.condition.span(),
            "the condition of an `if` cannot have a temporal operator",
        )),
        TermKind::Shift { by, .. } if constant(by).is_some_and(f64::is_nan) => {
            Err(Diagnostic::error(by.span(), "this shift is NaN"))
        }
        TermKind::Moving {
            statistic, width, ..
        } if constant(width).is_some_and(|width| width.is_nan() || width <= 0.0) => {
            let what = match statistic {
                Statistic::Mean => "the width of a moving average".into(),
                Statistic::Lowpass => "the time constant of `lowpass`".into(),
                _ => format!("the width of `{}`", statistic.spelling()),
            };
            Err(Diagnostic::error(
                width.span(),
                format!("{what} must be above 0"),
            ))
        }
        TermKind::Duration(condition) => check_has_no_window(condition, "duration"),
        TermKind::Latch { condition, .. } => check_has_no_window(condition, "latch"),
        _ => Ok(()),
    }
}

/// Refuses `1/2 s` where a length of time must stand, since that is `1 / (2 s)`.
pub fn check_is_length(length: &Term) -> Result<()> {
    let what = match length.dimension() {
        _ if length.has_signal() || length.has_parameter() => return Ok(()),
        Dimension::Power(-1) => "a rate",
        Dimension::Power(..0 | 2..) => "a power of time",
        _ => return Ok(()),
    };

    let message = format!("`{}` is {what}, and not a length of time", length.reading());
    Err(Diagnostic::error(length.span(), message)
        .hint("a unit belongs to the one number before it, so half a second is `1 s / 2`"))
}

/// A term is computed before any formula is, so its condition can only be about the present.
fn check_has_no_window(condition: &Formula, name: &str) -> Result<()> {
    let windows = condition.find_formulas(|formula| formula.interval().is_some());
    let Some(window) = windows.first() else {
        return Ok(());
    };

    let message =
        format!("the condition of `{name}` can have no temporal operator but `rise` and `fall`");
    Err(Diagnostic::error(window.span(), message)
        .hint("`duration(p) >= d` says that p has held for d, and `duration(not p) <= d` that it held within d"))
}

/// The value of a duration, unless it waits for a parameter, for the run or for traces. That of a
/// length with a unit is in seconds.
pub fn constant(duration: &Term) -> Option<f64> {
    let waits = duration.has_signal() || duration.has_parameter() || duration.has_unknown();
    (!waits && duration.dimension() != Dimension::Mixed).then(|| duration.decimal_value(&[]))
}
