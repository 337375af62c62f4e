//! What a session says, as plain data for Python.

use std::io;

use pyo3::prelude::*;

use crate::base::diagnostic::{Diagnostic, Severity, Sources};
use crate::base::table::{Column, Table};
use crate::language::{Printed, Reporter};
use crate::render::{diagnostics, plot, tables};

/// The width in characters of a result's `repr`.
const WIDTH: usize = 100;

/// A diagnostic, which becomes the dictionary `Note` of `stlc/_errors.py`.
#[derive(IntoPyObject)]
pub struct Note {
    severity: &'static str,
    /// As the command prints it.
    text: String,
    message: String,
    hint: Option<String>,
    place: Option<String>,
}

impl Note {
    pub fn new(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        let severity = match diagnostic.severity {
            Severity::Error => "error",
            Severity::Failure => "failure",
            Severity::Warning => "warning",
        };
        let first_label = diagnostic.labels.first();

        Self {
            severity,
            text: written(|out| diagnostics::write_diagnostic(out, diagnostic, sources, false)),
            message: diagnostic.message.clone(),
            hint: diagnostic.hint.clone(),
            place: first_label.map(|(span, _)| sources.place(*span)),
        }
    }
}

fn written(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> String {
    let mut text = Vec::new();
    // Writing to memory cannot fail.
    _ = write(&mut text);
    String::from_utf8_lossy(&text).trim_end().into()
}

/// Keeps the diagnostics. Only the last query's value is wanted, so no table is made of any other.
#[derive(Default)]
pub struct Listener {
    pub notes: Vec<Note>,
}

impl Reporter for Listener {
    fn wants_results(&self) -> bool {
        false
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        self.notes.push(Note::new(diagnostic, sources));
    }
}

#[derive(IntoPyObject)]
pub enum Cells {
    /// A numpy type, and the bytes of an array of it.
    Packed(&'static str, Vec<u8>),
    Texts(Vec<String>),
    Lists(Vec<Vec<usize>>),
}

impl Cells {
    fn new(column: &Column, rows: usize) -> Self {
        match column {
            Column::Numbers(cells) | Column::Shares(cells) | Column::Rounded(cells, _) => {
                Self::of_numbers(cells)
            }
            // To numpy an empty cell is NaN, and only floats can be that.
            Column::Absent => Self::of_numbers(&vec![f64::NAN; rows]),
            // They are signed, as pandas has its own integers, so that a difference does not wrap.
            Column::Counts(cells) => {
                let bytes = cells.iter().flat_map(|count| (*count as i64).to_ne_bytes());
                Self::Packed("i8", bytes.collect())
            }
            Column::Truths(cells) => Self::Packed("?", bytemuck::cast_slice(cells).to_vec()),
            Column::Texts(cells) => Self::Texts(cells.to_vec()),
            Column::Categories(texts, keys) => {
                let cells = keys.iter().map(|key| texts[*key as usize].clone());
                Self::Texts(cells.collect())
            }
            Column::Lists(cells) => Self::Lists(cells.clone()),
        }
    }

    fn of_numbers(cells: &[f64]) -> Self {
        Self::Packed("f8", bytemuck::cast_slice(cells).to_vec())
    }
}

/// The last two become dictionaries.
#[derive(IntoPyObject)]
pub enum Output {
    Number(f64),
    Truth(bool),
    Text(String),
    Table {
        columns: Vec<(String, Cells)>,
        extras: String,
        text: String,
        html: String,
    },
    Plot {
        text: String,
        svg: String,
    },
}

impl Output {
    pub fn new(printed: &Printed) -> Option<Self> {
        match printed {
            Printed::Nothing => None,
            Printed::Single(table) => Self::of_cell(table),
            Printed::Table(table) => Some(Self::of_table(table)),
            Printed::Figure(figure) => Some(Self::Plot {
                text: plot::draw(figure, WIDTH, false),
                svg: plot::svg(figure),
            }),
        }
    }

    fn of_cell(table: &Table) -> Option<Self> {
        let (_, column) = table.columns.first()?;
        Some(match column {
            Column::Truths(cells) => Self::Truth(*cells.first()?),
            Column::Texts(cells) => Self::Text(cells.iter().next()?.into()),
            _ => Self::Number(*column.numbers()?.first()?),
        })
    }

    fn of_table(table: &Table) -> Self {
        // Everything is copied out, so that a table outlives its session and can be pickled.
        let columns = table
            .columns
            .iter()
            .map(|(name, column)| (name.clone(), Cells::new(column, table.len())));

        Self::Table {
            columns: columns.collect(),
            extras: serde_json::Value::from(table.extras.clone()).to_string(),
            text: written(|out| tables::write_text(out, table, WIDTH)),
            html: tables::html(table),
        }
    }
}
