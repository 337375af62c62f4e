//! The names and known classes of whatever was clustered.

use std::collections::BTreeSet;

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::batch::Traces;

/// More classes than this are more likely an id.
const MOST_CLASSES: usize = 200;

/// What was clustered. Clusters that were opened from a file, or made from a table, have only names.
#[derive(Clone)]
pub enum Subjects {
    Traces(Traces),
    Named {
        names: Vec<String>,
        classes: Option<Vec<String>>,
    },
    Rows,
}

impl Subjects {
    pub fn name(&self, index: usize) -> String {
        match self {
            Self::Traces(traces) => traces.name(index),
            Self::Named { names, .. } => names[index].clone(),
            Self::Rows => index.to_string(),
        }
    }

    pub fn class(&self, index: usize) -> Option<&str> {
        match self {
            Self::Traces(traces) => traces.class(index),
            Self::Named { classes, .. } => classes.as_ref().map(|classes| classes[index].as_str()),
            Self::Rows => None,
        }
    }

    /// The known classes in order, and the class of each of `count` subjects.
    pub fn classes(&self, count: usize, span: Span) -> Result<(Vec<String>, Vec<usize>)> {
        let unlabelled = |index: usize| {
            Diagnostic::error(
                span,
                format!("trace `{}` has no known label", self.name(index)),
            )
            .hint("name the column that holds it: `load(..., label: \"class\")`")
        };
        let labels: Vec<&str> = (0..count)
            .map(|index| self.class(index).ok_or_else(|| unlabelled(index)))
            .collect::<Result<_>>()?;
        let names: Vec<&str> = labels
            .iter()
            .copied()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        if names.len() > MOST_CLASSES {
            return Err(Diagnostic::error(
                span,
                format!(
                    "the labels have {} classes, and the limit is {MOST_CLASSES}",
                    names.len()
                ),
            ));
        }
        let classes = labels
            .iter()
            .map(|label| names.partition_point(|name| name < label))
            .collect();
        Ok((names.into_iter().map(String::from).collect(), classes))
    }
}
