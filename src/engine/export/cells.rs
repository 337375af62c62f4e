//! Which of a caller's cells may be empty.

use crate::logic::{Core, Statistic, Term, TermKind};

/// What the samples that a caller passes may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Cells {
    /// Every signal has a sample in every row.
    Full,
    /// NaN is an empty cell, and a sample counts for `max_gap`.
    Sparse { max_gap: f64 },
    /// The same for `watch`, which has only a stream, and has seen its first rows. For each signal,
    /// `init` takes two more parameters: its first value or NaN, and whether it starts late. A last one
    /// is the rows for which it can wait for a sample. With no `max_gap`, a sample counts for ever.
    Watched { max_gap: Option<f64> },
}

impl Cells {
    /// `None` if no cell may be empty.
    pub fn max_gap(self) -> Option<f64> {
        match self {
            Self::Full => None,
            Self::Sparse { max_gap } => Some(max_gap),
            Self::Watched { max_gap } => Some(max_gap.unwrap_or(f64::INFINITY)),
        }
    }
}

/// The term, if any, that needs a sample of a signal in every row.
pub fn needs_every_sample<'c>(core: &'c Core, signal: &Term, cells: Cells) -> Option<&'c Term> {
    let inputs = core.inputs().iter();
    let mut dense = inputs.flat_map(|input| input.find_terms(|term| is_dense(term, cells)));
    dense.find(|term| term.signals().contains(&signal))
}

fn is_dense(term: &Term, cells: Cells) -> bool {
    match term.kind() {
        // An export knows when a signal has a sample, but not when a term has.
        TermKind::Age(term) => term.as_signal().is_none(),
        // Being ready for empty cells makes these slower, so a watch must be asked to be.
        TermKind::Shift { .. }
        | TermKind::Deriv(_)
        | TermKind::Moving {
            statistic: Statistic::Mean,
            ..
        } => cells == Cells::Watched { max_gap: None },
        _ => false,
    }
}
