//! Joins two loads, each with the columns that it gave its signals.

use super::selection::Traces;
use crate::data::traces::{self, ColumnRef, DataError};

impl Traces {
    /// The signals of both loads, on the union of their clocks.
    pub fn merge(&self, other: &Self) -> Result<Self, DataError> {
        // The clocks are joined row by row, so both loads must be at hand.
        self.check_in_memory()?;
        other.check_in_memory()?;
        if !self.is_whole_load() || !other.is_whole_load() {
            return Err(refusal(
                "`merge` joins whole loads",
                "merge first, then filter or cut windows",
            ));
        }

        if self.classes.is_some() || other.classes.is_some() {
            return Err(refusal(
                "merging would lose the classes that `labelled` gave",
                "merge first, then give the labels",
            ));
        }

        if self.has_facts() || other.has_facts() {
            return Err(refusal(
                "merging would lose the facts that `join` gave",
                "merge first, then join the facts",
            ));
        }

        let mut renamed = other.overrides.values();
        if renamed.any(|column| matches!(column, ColumnRef::Number(_))) {
            return Err(refusal(
                "merging renumbers the columns of the second load",
                "give its `columns:` by name",
            ));
        }

        let dataset = traces::merge(self.dataset.clone(), other.dataset.clone())?;
        let mut overrides = self.overrides.as_ref().clone();
        overrides.extend(other.overrides.as_ref().clone());
        Ok(Self::new(dataset, overrides))
    }

    fn is_whole_load(&self) -> bool {
        self.len() == self.dataset.len() && self.parts.iter().all(|part| part.window.is_none())
    }
}

fn refusal(message: &str, hint: &str) -> DataError {
    DataError {
        message: message.into(),
        hint: Some(hint.into()),
    }
}
