//! Joins loads, each with the columns that it gave its signals.

use super::selection::Traces;
use crate::data::traces::{self, ColumnRef, DataError};

impl Traces {
    /// The signals of both loads, on the union of their clocks.
    pub fn merge(&self, other: &Self) -> Result<Self, DataError> {
        self.check_mergeable()?;
        other.check_mergeable()?;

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

    /// The signals of one or more loads. Those of a single load are its files.
    pub fn merge_all(loads: Vec<Self>) -> Result<Self, DataError> {
        let loads = match &loads[..] {
            [only] => only.files()?,
            _ => loads,
        };
        Self::merge_halves(&loads)
    }

    /// Halving keeps a column from being copied once for each load that follows it.
    fn merge_halves(loads: &[Self]) -> Result<Self, DataError> {
        if let [only] = loads {
            return Ok(only.clone());
        }
        let (first, second) = loads.split_at(loads.len().div_ceil(2));
        Self::merge_halves(first)?.merge(&Self::merge_halves(second)?)
    }

    /// Each file as a load of its own.
    fn files(&self) -> Result<Vec<Self>, DataError> {
        self.check_mergeable()?;
        let files = (0..).map_while(|file| self.dataset.only_file(file));
        let files: Vec<Self> = files
            .map(|file| Self::new(file.dataset, self.overrides.as_ref().clone()))
            .collect();

        if files.is_empty() && self.len() > 1 {
            return Err(refusal(
                "these traces are all from one file, so they have the same columns",
                "`merge` joins several loads, or the files of one",
            ));
        }
        if files.iter().any(|file| file.len() > 1) {
            return Err(refusal(
                "these files have several traces each",
                "load each file by itself, and merge the loads",
            ));
        }
        Ok(if files.is_empty() {
            vec![self.clone()]
        } else {
            files
        })
    }

    fn check_mergeable(&self) -> Result<(), DataError> {
        // The clocks are joined row by row, so each load must be at hand.
        self.check_in_memory()?;
        if !self.is_whole_load() {
            return Err(refusal(
                "`merge` joins whole loads",
                "merge first, then filter or cut windows",
            ));
        }

        if self.classes.is_some() {
            return Err(refusal(
                "merging would lose the classes that `labelled` gave",
                "merge first, then give the labels",
            ));
        }

        if self.graph().is_some() {
            return Err(refusal(
                "merging would lose the graph that `on` gave",
                "merge first, then put the traces on the graph",
            ));
        }

        if self.has_facts() {
            return Err(refusal(
                "merging would lose the facts that `join` gave",
                "merge first, then join the facts",
            ));
        }
        Ok(())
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
