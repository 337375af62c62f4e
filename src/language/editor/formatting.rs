//! `stlc fmt` on one script.

use std::ops::Range;

use super::analysis::Analysis;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::builtins::SECTIONS;
use crate::language::check::forms_of;
use crate::language::signature::{Expected, Parameter};
use crate::language::syntax::{self, Node, NodeKind, Tree};

/// The text of one of the sources in its usual layout, or else its syntax errors.
pub fn format(file: usize, text: &str) -> Result<String, Vec<Diagnostic>> {
    let parsed = syntax::parse(file, text);
    if !parsed.errors.is_empty() {
        return Err(parsed.errors);
    }

    laid_out(&parsed.tree).ok_or_else(|| {
        let start = Span {
            file,
            ..Span::default()
        };
        let message =
            "this script would not mean the same in the usual layout, so it is left as it is";
        vec![Diagnostic::error(start, message)]
    })
}

impl Analysis {
    /// The script in its usual layout, unless `format` would refuse it.
    pub fn formatted(&self) -> Option<String> {
        let mut statements = self.tree.statements();
        if statements.any(|it| it.kind() == NodeKind::Broken) {
            return None;
        }
        laid_out(&self.tree)
    }
}

fn laid_out(tree: &Tree) -> Option<String> {
    syntax::format(tree, &verbatim(tree))
}

/// The expressions whose own text names a result, in order: `moments(runs, x+1)` has a column
/// `x+1.mean`, which a later line or another program may ask for.
fn verbatim(tree: &Tree) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for call in tree
        .nodes()
        .filter(|it| matches!(it.kind(), NodeKind::Call | NodeKind::Pipe))
    {
        let callee = call.name().unwrap_or_default();
        for form in forms_of(SECTIONS, &callee).map(|form| form.signature()) {
            for (position, argument) in call.nodes().into_iter().enumerate() {
                let (parameter, value) = match argument.kind() {
                    NodeKind::NamedArgument => {
                        let name = argument.name().unwrap_or_default();
                        (
                            form.parameters().find(|it| it.name == name),
                            argument.nodes()[0],
                        )
                    }
                    _ => (form.required.get(position), argument),
                };
                let names = parameter
                    .map(|it| naming_parts(it, value))
                    .unwrap_or_default();
                ranges.extend(names.iter().map(|it| it.span().start..it.span().end));
            }
        }
    }

    // One that is inside another adds nothing.
    ranges.sort_by_key(|range| (range.start, usize::MAX - range.end));
    ranges.dedup_by(|inner, outer| inner.end <= outer.end);
    ranges
}

fn naming_parts<'tree>(parameter: &Parameter, value: Node<'tree>) -> Vec<Node<'tree>> {
    use Expected::*;

    let is_list = value.kind() == NodeKind::List;
    let names_result = match parameter.expected {
        Terms | Observables | Shown | Requirements | Properties | Several(Measurable) => true,
        // Only a list of formulas needs a column to tell them apart.
        Several(Requirement) => is_list,
        RowCondition => parameter.name == "of",
        _ => false,
    };

    match (names_result, is_list) {
        (false, _) => Vec::new(),
        (true, false) => vec![value],
        (true, true) => value.nodes(),
    }
}
