//! What lies below a stream's plan: its atoms, and the terms that they read.
//!
//! For a whole trace these terms are columns, made before any kernel runs. A stream computes them as
//! the rows come, and each may settle at its own pace.

use crate::engine::export::layout::{Doubles, Layout};
use crate::engine::export::sampled::{NodeId, Pipeline, Source};
use crate::logic::{Core, CoreFormula, CorePart, CoreTerm, CoreTermKind, Relation, Term, TermKind};

#[derive(Clone, PartialEq)]
pub enum Atom {
    /// A formula that has no temporal operator and does not slope, as keys.
    Condition(CoreFormula),
    /// The verdict of a line that is compared with zero.
    Crossings(CoreTerm, Relation),
    /// A nest of `min` and `max` over lines, as segments.
    Lines(CoreTerm),
}

impl Atom {
    pub fn part(&self) -> CorePart<'_> {
        match self {
            Self::Condition(condition) => condition.as_part(),
            Self::Crossings(term, _) | Self::Lines(term) => term.as_part(),
        }
    }
}

/// An atom with its fields in the state.
#[derive(Clone, Copy)]
pub struct AtomState<'g> {
    pub atom: &'g Atom,
    pub operands: &'g Operands,
    /// The first value of each operand, for `initial`.
    pub firsts: Doubles,
}

impl<'g> AtomState<'g> {
    pub fn new(layout: &mut Layout, atom: &'g Atom, operands: &'g Operands) -> Self {
        Self {
            atom,
            operands,
            firsts: Doubles::new(layout, operands.indices.len()),
        }
    }
}

/// Where the `CoreTermKind::Input`s of an atom come from.
pub struct Operands {
    /// The indices that it reads. `from` has an entry for each.
    pub indices: Vec<usize>,
    pub from: Supply,
    /// Whether it is joined from row to row, so that a further row would change it.
    pub is_joined: bool,
}

pub enum Supply {
    /// They are all in each row as it comes, and so need no rings.
    Cells(Vec<Source>),
    Rings(Vec<NodeId>),
}

impl Operands {
    pub fn new(core: &Core, pipeline: &mut Pipeline, atom: &Atom) -> Self {
        let inputs = core.inputs();
        let part = atom.part();

        // A script joins it at the rows of all its inputs.
        let is_joined = !joined_terms(part).is_empty();
        let mut indices = if is_joined {
            (0..inputs.len()).collect()
        } else {
            inputs_of(part)
        };
        // What a line approaches comes with its own rows.
        indices.retain(|index| !matches!(inputs[*index].kind(), TermKind::Approached(_)));

        let terms = indices.iter().map(|index| &inputs[*index]);
        let from = match terms.map(|term| in_cell(pipeline, term)).collect() {
            // The usual atom reads only plain signals, and then costs no ring but its own.
            Some(sources) => Supply::Cells(sources),
            None => {
                let initials = initial_inputs(part);
                let ids = indices.iter().map(|index| {
                    if initials.contains(index) && !starts_at_zero(&inputs[*index]) {
                        pipeline.backfilled(&inputs[*index])
                    } else {
                        pipeline.input(&inputs[*index])
                    }
                });
                Supply::Rings(ids.collect())
            }
        };

        Self {
            indices,
            from,
            is_joined,
        }
    }

    /// Which of them an index stands for.
    pub fn place_of(&self, index: usize) -> usize {
        let place = self.indices.iter().position(|each| *each == index);
        place.expect("every index that is mentioned is listed")
    }

    pub fn nodes(&self) -> &[NodeId] {
        match &self.from {
            Supply::Cells(_) => &[],
            Supply::Rings(ids) => ids,
        }
    }
}

/// The source of an input, if it changes only with the rows and is one value of a cell.
fn in_cell(pipeline: &Pipeline, input: &Term) -> Option<Source> {
    let source = pipeline.input_source(input)?;
    matches!(source, Source::Column(_) | Source::Lateness(_)).then_some(source)
}

/// Whether its first known value is sure to be 0, so that `initial` need not wait for it.
fn starts_at_zero(input: &Term) -> bool {
    matches!(
        input.kind(),
        TermKind::Integral(_) | TermKind::Duration(_) | TermKind::Age(_)
    )
}

/// The lines of a part that are no input's own.
fn joined_terms(part: CorePart<'_>) -> Vec<&CoreTerm> {
    found(part, |term| match term.kind() {
        CoreTermKind::Line(start, _) => !matches!(start.kind(), CoreTermKind::Input(_)),
        _ => false,
    })
}

/// The index of each input of the core that a part reads under `initial`.
pub fn initial_inputs(part: CorePart) -> Vec<usize> {
    let initials = found(part, |term| matches!(term.kind(), CoreTermKind::Initial(_)));
    let inputs = initials.into_iter().map(|term| inputs_of(term.as_part()));
    inputs.flatten().collect()
}

/// The index of each input of the core that a part mentions, once.
fn inputs_of(part: CorePart) -> Vec<usize> {
    let inputs = found(part, |term| matches!(term.kind(), CoreTermKind::Input(_)));
    let indices = inputs.into_iter().filter_map(|term| match term.kind() {
        CoreTermKind::Input(index) => Some(*index),
        _ => None,
    });
    indices.collect()
}

fn found(part: CorePart<'_>, wanted: fn(&CoreTerm) -> bool) -> Vec<&CoreTerm> {
    match part {
        CorePart::Term(term) => term.find_terms(wanted),
        CorePart::Formula(formula) => formula.find_terms(wanted),
    }
}
