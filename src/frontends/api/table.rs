//! A result, read by its columns.

use std::fmt;
use std::sync::Arc;

use super::error::{Error, Result};
use crate::base::diagnostic::Diagnostic;
use crate::base::table::{self, Column};
use crate::render::tables::write_text;

/// The width in characters that a table prints at.
const WIDTH: usize = 100;

/// Named columns of one length: those that `stlc run --json` gives. It prints as on the command line.
///
/// Asking for a column that it lacks, or for cells of the wrong kind, is an error.
#[derive(Clone, Debug)]
pub struct Table {
    title: String,
    inner: Arc<table::Table>,
    /// The cells of any column that is promised but has nothing in it.
    blanks: Vec<f64>,
}

impl Table {
    /// The text of the query that gave it, or the name of its `experiment`.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.inner.len()
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The names of the columns, in order.
    pub fn columns(&self) -> Vec<&str> {
        let columns = self.inner.columns.iter();
        columns.map(|(name, _)| name.as_str()).collect()
    }

    /// A column of numbers or counts. An empty cell is NaN.
    pub fn numbers(&self, column: &str) -> Result<&[f64]> {
        match self.column(column)? {
            Column::Absent => Ok(&self.blanks),
            cells => cells
                .numbers()
                .ok_or_else(|| mismatch(column, cells, "numbers")),
        }
    }

    /// A column of truth values, such as `holds`.
    pub fn truths(&self, column: &str) -> Result<&[bool]> {
        match self.column(column)? {
            Column::Truths(cells) => Ok(cells),
            other => Err(mismatch(column, other, "truths")),
        }
    }

    /// A column of text, such as `trace` or `status`.
    pub fn texts(&self, column: &str) -> Result<Vec<&str>> {
        match self.column(column)? {
            Column::Absent => Ok(vec![""; self.len()]),
            Column::Texts(cells) => Ok(cells.iter().collect()),
            Column::Categories(texts, keys) => {
                Ok(keys.iter().map(|key| &*texts[*key as usize]).collect())
            }
            other => Err(mismatch(column, other, "texts")),
        }
    }

    /// A column of lists, such as the `clusters` of `classify`.
    pub fn lists(&self, column: &str) -> Result<&[Vec<usize>]> {
        match self.column(column)? {
            Column::Lists(cells) => Ok(cells),
            other => Err(mismatch(column, other, "lists")),
        }
    }

    pub(super) fn new(title: String, inner: Arc<table::Table>) -> Self {
        let mut columns = inner.columns.iter();
        let has_blanks = columns.any(|(_, column)| matches!(column, Column::Absent));
        let blanks = vec![f64::NAN; if has_blanks { inner.len() } else { 0 }];

        Self {
            title,
            inner,
            blanks,
        }
    }

    fn column(&self, name: &str) -> Result<&Column> {
        self.inner.column(name).ok_or_else(|| {
            let error = Diagnostic::unplaced(format!("the table has no column `{name}`"));
            Error::unplaced(error.choices(name, "its columns are", self.columns()))
        })
    }
}

/// Each kind of cell goes by the name of the method that reads it.
fn mismatch(name: &str, column: &Column, wanted: &str) -> Error {
    let found = match column {
        Column::Truths(_) => "truths",
        Column::Texts(_) | Column::Categories(..) => "texts",
        Column::Lists(_) => "lists",
        _ => "numbers",
    };
    Error::refusal(format!("the column `{name}` holds {found}, not {wanted}"))
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = Vec::new();
        write_text(&mut text, &self.inner, WIDTH).or(Err(fmt::Error))?;
        f.write_str(String::from_utf8_lossy(&text).trim_end())
    }
}
