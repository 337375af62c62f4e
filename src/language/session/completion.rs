//! The words that a session knows, for whoever is typing into it.

use std::path::Path;

use super::state::Session;
use crate::base::context::Context;
use crate::language::editor::Vocabulary;
use crate::language::program::Operand;
use crate::language::value::Value;
use crate::logic::spelled;

impl Vocabulary for Session {
    fn context(&self) -> &Context {
        &self.context
    }

    fn folder(&self) -> &Path {
        Path::new("")
    }

    fn defined(&self) -> Vec<String> {
        self.scope.constants().into_keys().map(spelled).collect()
    }

    fn callable(&self, name: &str) -> Option<&Value> {
        self.scope
            .callable(name)?
            .as_ref()
            .and_then(Operand::as_constant)
    }

    fn trace_names(&self, name: &str) -> Vec<String> {
        match self.value(name) {
            Some(Value::Traces(traces)) => {
                (0..traces.len()).map(|trace| traces.name(trace)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn columns(&self) -> Vec<String> {
        let mut columns = Vec::new();
        for value in self.scope.constants().into_values() {
            if let Value::Traces(traces) = value {
                columns.extend(traces.column_names());
            } else if let Ok(Some(table)) = value.table(&self.context) {
                columns.extend(table.columns.iter().map(|(name, _)| name.clone()));
            }
        }
        columns
    }
}
