//! Which columns two tables are joined on.

use super::levels::Levels;
use super::names::NameIndex;
use crate::base::diagnostic::{Diagnostic, Result, Span, listed};
use crate::base::table::{Column, Table};

/// Results name their rows by these, so two results that share some are joined on all of those.
const RESULT_KEYS: [&str; 2] = ["trace", "requirement"];

/// What a column that names a run is usually called, the likeliest first.
const RUN_WORDS: [&str; 8] = [
    "trace", "run", "file", "filename", "log", "path", "id", "name",
];

/// The columns that a script names. Either list may be empty.
#[derive(Default)]
pub struct KeyNames {
    pub on: Vec<String>,
    /// Those of the second table, if it calls them something else.
    pub to: Vec<String>,
    pub span: Span,
}

/// A column of each table, by name.
pub struct Key {
    pub left: String,
    pub right: String,
}

impl Key {
    fn new(left: &str, right: &str) -> Self {
        Self {
            left: left.into(),
            right: right.into(),
        }
    }
}

impl KeyNames {
    pub(super) fn keys(&self, left: &Table, right: &Table) -> Result<Vec<Key>> {
        if self.on.is_empty() && self.to.is_empty() {
            return self.guessed(left, right);
        }
        if self.to.is_empty() {
            let keys = self.on.iter().map(|name| self.named(name, left, right));
            return keys.collect();
        }

        if self.on.len() != self.to.len() {
            let message = "`to` needs a column of the second table for each column of `on`";
            return Err(Diagnostic::error(self.span, message));
        }
        let mut keys = Vec::new();
        for (on, to) in self.on.iter().zip(&self.to) {
            left.column_at(on, self.span)?;
            right.column_at(to, self.span)?;
            keys.push(Key::new(on, to));
        }
        Ok(keys)
    }

    /// A table that lacks the column answers with its `trace`.
    fn named(&self, name: &str, left: &Table, right: &Table) -> Result<Key> {
        match (has(left, name), has(right, name)) {
            (true, true) => Ok(Key::new(name, name)),
            (false, true) if has(left, "trace") => Ok(Key::new("trace", name)),
            (true, false) if has(right, "trace") => Ok(Key::new(name, "trace")),
            (false, false) => {
                let error =
                    Diagnostic::error(self.span, format!("neither table has a column `{name}`"));
                Err(error.choices(name, "their columns are", right.names().chain(left.names())))
            }
            (is_in_left, _) => {
                let which = if is_in_left { "second" } else { "first" };
                let message = format!("the {which} table has no column `{name}`");
                let hint = "name the first table's column with `on:`, and the second's with `to:`";
                Err(Diagnostic::error(self.span, message).hint(hint))
            }
        }
    }

    fn guessed(&self, left: &Table, right: &Table) -> Result<Vec<Key>> {
        let shared: Vec<&str> = left.names().filter(|name| has(right, name)).collect();
        let results_keys = RESULT_KEYS.into_iter().filter(|name| shared.contains(name));
        let mut keys: Vec<Key> = results_keys.map(|name| Key::new(name, name)).collect();

        if !shared.contains(&"trace") {
            if let Some(run) = column_of_runs(right, left) {
                keys.insert(0, Key::new("trace", run));
            } else if let Some(run) = column_of_runs(left, right) {
                keys.insert(0, Key::new(run, "trace"));
            }
        }
        if keys.is_empty()
            && let [only] = shared[..]
        {
            keys.push(Key::new(only, only));
        }

        if keys.is_empty() {
            let hint = format!(
                "name it with `on:`. The first has {}, and the second has {}",
                listed(left.names(), "and"),
                listed(right.names(), "and")
            );
            let message = "it is not clear which column pairs the rows of these tables";
            return Err(Diagnostic::error(self.span, message).hint(hint));
        }
        Ok(keys)
    }
}

fn has(table: &Table, name: &str) -> bool {
    table.column(name).is_some()
}

/// The column of some facts that names the traces of a result.
fn column_of_runs<'a>(facts: &'a Table, result: &Table) -> Option<&'a str> {
    let traces = result.column("trace")?;
    let by_name = RUN_WORDS.into_iter().flat_map(|word| {
        let columns = facts.columns.iter();
        columns.filter(move |(name, _)| {
            name.split([' ', '_'])
                .any(|it| it.eq_ignore_ascii_case(word))
        })
    });

    // Numbers such as a load may equal the names of traces by chance, so they need a likely name.
    let first = facts.columns.first().filter(|(name, _)| !has(result, name));
    let of_text = facts
        .columns
        .iter()
        .filter(|(_, column)| column.numbers().is_none());
    let mut candidates = by_name.clone().chain(first).chain(of_text);

    let naming =
        candidates.find(|(_, column)| names_any(column, facts.len(), traces, result.len()));
    // If none does, the likeliest gives the clearest error, and serves a result with no rows.
    let (name, _) = naming
        .or(by_name.clone().next())
        .or(first.filter(|_| result.len() == 0))?;
    Some(name)
}

fn names_any(column: &Column, rows: usize, traces: &Column, trace_rows: usize) -> bool {
    let examples = Levels::of(column, rows).examples.into_iter();
    let names: Vec<_> = examples.map(|row| column.word(row)).collect();
    let index = NameIndex::new(names.iter().map(|name| &**name));
    (0..trace_rows).any(|row| !index.find(&traces.word(row)).indices.is_empty())
}
