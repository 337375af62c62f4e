//! Known classes of traces: those that a load kept, and those that a table gives.

use std::collections::HashMap;
use std::sync::Arc;

use super::selection::{Part, Traces};
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted};
use crate::base::table::Table;

impl Traces {
    /// The class of a trace, unless it is empty or `?`, which the archives write for an unknown one.
    pub fn known_class(&self, index: usize) -> Option<&str> {
        self.class(index).filter(|class| !["", "?"].contains(class))
    }

    /// The same traces with the classes in a table's columns `trace` and `label`, and no others.
    /// The table is written at `span`.
    pub fn labelled(&self, context: &Context, table: &Table, span: Span) -> Result<Self> {
        let names = cells(table, "trace", span)?;
        let labels = cells(table, "label", span)?;
        let are_numbers = names.iter().all(|name| name.parse::<f64>().is_ok());
        let parts = self.parts_by_name(context, are_numbers)?;

        let mut classes: HashMap<Part, String> = HashMap::new();
        for (name, label) in names.iter().zip(labels).filter(|(_, it)| !it.is_empty()) {
            let problem = match parts.get(&key(name, are_numbers)).map(Vec::as_slice) {
                Some(&[part]) => match classes.insert(part, label.clone()) {
                    Some(earlier) if earlier != label => {
                        format!("this labels trace `{name}` both `{earlier}` and `{label}`")
                    }
                    _ => continue,
                },
                Some(_) => format!("this labels trace `{name}`, but several have that name"),
                None => {
                    let all = counted(self.len(), "trace");
                    format!("this labels a trace `{name}`, which is not among these {all}")
                }
            };
            return Err(Diagnostic::error(span, problem));
        }

        Ok(Self {
            classes: Some(Arc::new(classes)),
            ..self.clone()
        })
    }

    fn parts_by_name(
        &self,
        context: &Context,
        as_numbers: bool,
    ) -> Result<HashMap<String, Vec<Part>>> {
        let mut parts: HashMap<String, Vec<Part>> = HashMap::new();
        for (name, &part) in self.names(context)?.into_iter().zip(self.parts.iter()) {
            parts.entry(key(&name, as_numbers)).or_default().push(part);
        }
        Ok(parts)
    }
}

/// If a table's names are all numbers, `007` and `7` are the same name.
fn key(name: &str, as_number: bool) -> String {
    let number = name.parse().ok().filter(|_| as_number);
    number.map_or_else(|| name.into(), shortest)
}

/// A column as text, with nothing for a missing value.
fn cells(table: &Table, name: &str, span: Span) -> Result<Vec<String>> {
    let Some(column) = table.column(name) else {
        let error = Diagnostic::error(span, format!("this table has no column `{name}`"));
        let hint = "a table of labels has the columns `trace` and `label`; \
                    if its file has them, give `table` a `separator:`";
        return Err(error.hint(hint));
    };
    Ok((0..table.len())
        .map(|row| column.word(row).trim().into())
        .collect())
}
