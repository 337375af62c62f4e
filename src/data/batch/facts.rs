//! Facts about each trace, such as its firmware, which a table has given.

use std::collections::HashMap;
use std::sync::Arc;

use super::selection::{Facts, Part, Traces};
use crate::base::table::{Column, Table};

impl Traces {
    /// The same traces with more facts. Each column has a cell for each trace.
    pub fn with_facts(&self, columns: Vec<(String, Column)>) -> Self {
        let facts = Facts {
            table: Table::default().with_all(self.facts()).with_all(columns),
            rows: HashMap::from_iter(self.parts.iter().copied().zip(0..)),
        };
        Self {
            facts: Some(Arc::new(facts)),
            ..self.clone()
        }
    }

    pub fn has_facts(&self) -> bool {
        self.facts.is_some()
    }

    /// A column for each fact. A window has its own facts, or else its trace's.
    pub fn facts(&self) -> Vec<(String, Column)> {
        let Some(facts) = &self.facts else {
            return Vec::new();
        };

        let rows: Vec<Option<usize>> = self.parts.iter().map(|part| facts.row_of(*part)).collect();
        let columns = facts.table.columns.iter();
        columns
            .map(|(name, column)| (name.clone(), column.take_or_empty(&rows)))
            .collect()
    }
}

impl Facts {
    fn row_of(&self, part: Part) -> Option<usize> {
        let whole = Part {
            window: None,
            ..part
        };
        self.rows.get(&part).or(self.rows.get(&whole)).copied()
    }
}
