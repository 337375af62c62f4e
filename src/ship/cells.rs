//! Which inputs of an export can do without a sample in every row.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::export::Cells;
use crate::logic::{Core, Term, TermKind};

/// The core that reads where its inputs are unknown, if they can be.
pub fn lowered(core: Core, cells: Cells) -> Result<Core> {
    check_ages(&core)?;

    match cells {
        Cells::Full => return Ok(core),
        Cells::Sparse { .. } => check_sparse(&core)?,
        // A watch refuses only the row in which a sample that is needed is missing.
        Cells::Watched { .. } => {}
    }

    let inputs = core.inputs();
    let sparse = (0..inputs.len()).filter(|index| may_be_unknown(&core, &inputs[*index]));
    Ok(core.with_gaps(sparse))
}

/// The operator, if any, that needs a sample of a signal in every row, as a message names it.
pub fn needs_every_sample(core: &Core, signal: &Term) -> Option<&'static str> {
    core.inputs()
        .iter()
        .filter(|input| input.signals().contains(&signal))
        .find_map(dense_operator)
}

fn check_ages(core: &Core) -> Result<()> {
    let ages = core
        .source()
        .find_terms(|term| matches!(term.kind(), TermKind::Age { .. }));

    for age in ages {
        // An export knows when a row has a cell, but not when a resampled term has a sample.
        let is_resampled = !age.terms()[0].find_terms(has_own_clock).is_empty();
        if is_resampled || !age.has_signal() {
            let error = Diagnostic::error(age.span(), "this `age` cannot be exported");
            return Err(error.hint("take the `age` of a signal"));
        }
    }
    Ok(())
}

fn check_sparse(core: &Core) -> Result<()> {
    for input in core.inputs() {
        if let Some(operator) = dense_operator(input) {
            let message = format!("{operator} cannot be exported with `--max-gap`");
            let hint = "it needs a sample in every row; build it from a script of its own";
            return Err(Diagnostic::error(input.span(), message).hint(hint));
        }
    }
    Ok(())
}

fn may_be_unknown(core: &Core, input: &Term) -> bool {
    // A signal that some operator needs in every row is never unknown, wherever else it is read.
    let mut signals = input.signals().into_iter();
    dense_operator(input).is_none()
        && signals.all(|signal| needs_every_sample(core, signal).is_none())
}

/// The operator of an input, if it needs a sample in every row.
fn dense_operator(input: &Term) -> Option<&'static str> {
    match input.kind() {
        TermKind::Signal(_) | TermKind::Gaps(_) => None,
        TermKind::Age { term, .. } if term.as_signal().is_some() => None,
        TermKind::Shift { .. } => Some("`shift`"),
        TermKind::Deriv(_) => Some("`deriv`"),
        TermKind::Moving { .. } => Some("`moving_average`"),
        _ => Some("the `age` of a term"),
    }
}

fn has_own_clock(term: &Term) -> bool {
    use TermKind::*;
    matches!(
        term.kind(),
        Shift { .. } | Deriv(_) | Moving { .. } | Age { .. }
    )
}
