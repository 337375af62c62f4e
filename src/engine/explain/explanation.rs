//! The answer to `why`: a row for each part of a formula, and a sentence that sums them up.

use super::case::Case;
use super::tree::{Node, count_nodes};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::logic::Formula;

/// Each part is compiled, and has a row.
const MAX_PARTS: usize = 300;

const PENDING_NOTE: &str = "This verdict is pending: what the trace does not show could change it.";

#[derive(Default)]
pub struct Explanation {
    /// The whole formula comes first, and each part before its operands.
    pub parts: Vec<ExplainedPart>,
    /// A note on each implication whose premise never held.
    pub vacuities: Vec<String>,
    pub sentence: String,
    pub is_pending: bool,
}

pub struct ExplainedPart {
    /// Its line of the tree, branches included.
    pub text: String,
    /// The moment at which it is asked: `3.4`, or `3.4+` for just after that.
    pub at: String,
    /// The place at which it is asked, if the formula is spatial.
    pub place: Option<String>,
    pub holds: bool,
    pub robustness: f64,
    /// The moment or the interval that gives it its verdict.
    pub decided_by: String,
}

/// `trace` must be a single trace or window.
pub fn why(runner: Runner, trace: &Traces, formula: &Formula) -> Result<Explanation> {
    let mut case = Case::new(runner, trace, formula)?;
    if count_nodes(formula) > MAX_PARTS {
        let message = format!("`why` explains a formula of at most {MAX_PARTS} parts");
        return Err(Diagnostic::error(formula.span(), message).hint("ask about one part of it"));
    }

    let root = case.decide(formula)?;
    let mut explanation = Explanation {
        sentence: case.sentence(&root),
        is_pending: case.is_pending(root.truth.holds)?,
        ..Explanation::default()
    };
    explanation.add(&case, &root, "", "");

    // A named formula that is used twice would give its note twice.
    explanation.vacuities.dedup();
    case.checked(explanation)
}

impl Explanation {
    /// Adds a part and all below it. `branch` goes before its own text, and `trunk` before theirs.
    fn add(&mut self, case: &Case, node: &Node, branch: &str, trunk: &str) {
        self.parts.push(ExplainedPart {
            text: format!("{branch}{}", caption(node)),
            at: case.clock.moment(node.position),
            place: case.graph().map(|graph| graph.names()[node.place].clone()),
            holds: node.truth.holds,
            robustness: node.truth.robustness,
            decided_by: case.clock.stretch(&node.stretch),
        });
        self.vacuities.extend(case.vacuity_note(node));

        let shown = node.written_operands();
        let Some((last, others)) = shown.split_last() else {
            return;
        };
        for operand in others {
            self.add(case, operand, &format!("{trunk}├ "), &format!("{trunk}│ "));
        }
        self.add(case, last, &format!("{trunk}└ "), &format!("{trunk}  "));
    }

    pub fn table(self) -> Table {
        let parts = self.parts.iter();
        let holds = parts.clone().map(|part| part.holds).collect();
        let robustness = parts.clone().map(|part| part.robustness).collect();
        let places: Option<Vec<String>> = parts.clone().map(|part| part.place.clone()).collect();
        let mut table = Table::default()
            .with("part", Column::texts(parts.clone().map(|part| &part.text)))
            .with("at", Column::texts(parts.clone().map(|part| &part.at)))
            .with_all(places.map(|places| ("place".into(), Column::texts(places))))
            .with("holds", Column::Truths(holds))
            .with("robustness", Column::Numbers(robustness))
            .with("decided_by", Column::texts(parts.map(|it| &it.decided_by)));

        // A program gets as keys what a person gets as notes.
        table.extras.extend([
            ("vacuous".into(), (!self.vacuities.is_empty()).into()),
            ("sentence".into(), self.sentence.clone().into()),
            ("pending".into(), self.is_pending.into()),
        ]);

        table.notes = self.vacuities;
        table.notes.push(self.sentence);
        if self.is_pending {
            table.notes.push(PENDING_NOTE.into());
        }
        table
    }
}

/// An operator alone if its operands follow, and else the whole part. A name goes in front.
fn caption(node: &Node) -> String {
    let text = if node.operands.is_empty() {
        node.formula.definition()
    } else {
        node.formula.head()
    };

    match node.formula.label() {
        Some(label) if label != text => format!("{label}: {text}"),
        _ => text,
    }
}
