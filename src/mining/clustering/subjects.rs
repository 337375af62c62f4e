//! The names and known classes of whatever was clustered.

use std::collections::BTreeSet;

use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::data::batch::Traces;

/// More classes than this are more likely an id.
const MAX_CLASSES: usize = 200;

#[derive(Clone)]
pub enum Subjects {
    Traces(Traces),
    /// Clusters that were opened from a file, or made from a table, have only names.
    Named {
        names: Vec<String>,
        classes: Option<Vec<String>>,
    },
    /// The rows of a table that does not name them.
    Rows,
}

/// The known classes, numbered in the order of their names.
pub struct Classes {
    pub names: Vec<String>,
    pub of_subject: Vec<usize>,
}

impl Subjects {
    pub fn traces(&self) -> Option<&Traces> {
        match self {
            Self::Traces(traces) => Some(traces),
            Self::Named { .. } | Self::Rows => None,
        }
    }

    pub fn name(&self, index: usize) -> String {
        match self {
            Self::Traces(traces) => traces.name(index),
            Self::Named { names, .. } => names[index].clone(),
            Self::Rows => index.to_string(),
        }
    }

    /// The names of all `count` subjects.
    pub fn names(&self, context: &Context, count: usize) -> Result<Vec<String>> {
        match self {
            Self::Traces(traces) => Ok(traces.names(context)?),
            Self::Named { .. } | Self::Rows => Ok((0..count).map(|row| self.name(row)).collect()),
        }
    }

    pub fn class(&self, index: usize) -> Option<&str> {
        match self {
            Self::Traces(traces) => traces.class(index),
            Self::Named { classes, .. } => Some(&classes.as_ref()?[index]),
            Self::Rows => None,
        }
    }

    /// The classes of all `count` subjects, each of which must have one.
    pub fn classes(&self, count: usize, span: Span) -> Result<Classes> {
        let mut labels = Vec::with_capacity(count);
        for index in 0..count {
            let Some(label) = self.class(index) else {
                let message = format!("trace `{}` has no known label", self.name(index));
                let hint = "name the column that holds it: `load(..., label: \"class\")`";
                return Err(Diagnostic::error(span, message).hint(hint));
            };
            labels.push(label);
        }

        let distinct: BTreeSet<&str> = labels.iter().copied().collect();
        let names: Vec<String> = distinct.into_iter().map(String::from).collect();
        if names.len() > MAX_CLASSES {
            let count = names.len();
            let message =
                format!("the labels have {count} classes, and the limit is {MAX_CLASSES}");
            return Err(Diagnostic::error(span, message));
        }

        let of_subject = labels
            .iter()
            .map(|&label| names.partition_point(|name| name.as_str() < label))
            .collect();
        Ok(Classes { names, of_subject })
    }
}
