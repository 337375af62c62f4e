//! Which inputs of an export can do without a sample in every row.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::export::Cells;
use crate::engine::export::cells::needs_every_sample;
use crate::engine::export::sampled::Pipeline;
use crate::logic::{Core, Function, Part, Term, TermKind, WrittenPart};

const AGE_OF_A_TERM: &str = "the `age` of a term";

/// The core that reads where its inputs are unknown, if they can be.
pub fn lowered(core: Core, signals: &[Term], cells: Cells) -> Result<Core> {
    check_ages(&core)?;
    // A watch refuses only the row in which a sample that is needed is missing.
    if let Cells::Sparse { .. } = cells {
        check_sparse(&core, signals, cells)?;
    }

    let mut pipeline = Pipeline::new(&core, signals, cells);
    let mut gapped = Vec::new();
    for (index, input) in core.inputs().iter().enumerate() {
        if matches!(input.kind(), TermKind::Approached(_)) {
            continue;
        }
        let id = pipeline.term(input);
        if pipeline.nodes[id].has_gaps {
            gapped.push(index);
        }
    }

    Ok(if gapped.is_empty() {
        core
    } else {
        core.with_gaps(gapped)
    })
}

/// The operator, if any, that needs a sample of a signal in every row, as a message names it.
pub fn dense_operator(core: &Core, signal: &Term, cells: Cells) -> Option<&'static str> {
    Some(match needs_every_sample(core, signal, cells)?.kind() {
        TermKind::Shift { .. } => "`shift`",
        TermKind::Deriv(_) => "`deriv`",
        TermKind::Moving { .. } => "`moving_average`",
        _ => AGE_OF_A_TERM,
    })
}

/// Whether anything but `age` reads a signal.
pub fn reads_value(core: &Core, signal: &Term) -> bool {
    let mut inputs = core.inputs().iter();
    inputs.any(|input| part_reads_value(input.as_part(), signal))
}

fn part_reads_value(part: WrittenPart, signal: &Term) -> bool {
    match part {
        Part::Term(term) if term == signal => true,
        Part::Term(term) if matches!(term.kind(), TermKind::Age(_)) => false,
        _ => part
            .operands()
            .iter()
            .any(|it| part_reads_value(*it, signal)),
    }
}

fn check_ages(core: &Core) -> Result<()> {
    let ages = core
        .source()
        .find_terms(|term| matches!(term.kind(), TermKind::Age(_)));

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

fn check_sparse(core: &Core, signals: &[Term], cells: Cells) -> Result<()> {
    for signal in signals {
        if let Some(age) = needs_every_sample(core, signal, cells) {
            let message = format!("{AGE_OF_A_TERM} cannot be exported with `--max-gap`");
            let error = Diagnostic::error(age.span(), message);
            return Err(error.hint("take the `age` of a signal"));
        }
    }
    Ok(())
}

fn has_own_clock(term: &Term) -> bool {
    let may_turn = matches!(
        term.kind(),
        TermKind::Unary(Function::Abs, _)
            | TermKind::Binary(Function::Min | Function::Max, ..)
            | TermKind::If(_)
    );
    term.has_memory()
        || matches!(term.kind(), TermKind::Shift { .. })
        || (may_turn && term.is_linear())
}
