//! What a session says, as plain data for Python.

use std::io;

use pyo3::prelude::*;

use crate::base::diagnostic::{Diagnostic, Severity, Sources};
use crate::base::table::{Column, Table};
use crate::language::check::Value;
use crate::language::session::{Answer, Reporter};
use crate::render::pictures;
use crate::render::plot;
use crate::render::report;

const WIDTH: usize = 100;

/// Its severity, then the arguments of `stlc.Error`: rendered text, message, hint and place.
#[derive(IntoPyObject)]
pub struct Note(&'static str, String, String, Option<String>, Option<String>);

fn written(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> String {
    let mut text = Vec::new();
    // Writing to memory cannot fail.
    _ = write(&mut text);
    String::from_utf8_lossy(&text).trim_end().into()
}

impl Note {
    pub fn of(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        let severity = match diagnostic.severity {
            Severity::Error => "error",
            Severity::Failure => "failure",
            Severity::Warning => "warning",
        };
        let text = written(|out| report::write_diagnostic(out, diagnostic, sources, false));
        let place = diagnostic
            .labels
            .first()
            .map(|(span, _)| sources.place(*span));
        Self(
            severity,
            text,
            diagnostic.message.clone(),
            diagnostic.hint.clone(),
            place,
        )
    }
}

/// Keeps the diagnostics and the last query's value. No table is made of any other.
#[derive(Default)]
pub struct Listener {
    pub notes: Vec<Note>,
    pub last: Option<Value>,
}

impl Reporter for Listener {
    fn value(&mut self, _: &str, value: &Value, _: &Sources, _: f64) -> io::Result<()> {
        self.last = Some(value.clone());
        Ok(())
    }

    fn result(&mut self, _: &str, _: &Table, _: f64) -> io::Result<()> {
        Ok(())
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        self.notes.push(Note::of(diagnostic, sources));
    }

    fn busy(&mut self, _: bool) {}

    fn progress(&mut self, _: usize, _: usize) {}
}

#[derive(IntoPyObject)]
pub enum Cells {
    /// A numpy type, and the bytes of an array of it.
    Packed(&'static str, Vec<u8>),
    Texts(Vec<String>),
    Lists(Vec<Vec<usize>>),
}

impl Cells {
    fn of(column: &Column, rows: usize) -> Self {
        let numbers = |cells: &[f64]| Self::Packed("f8", bytemuck::cast_slice(cells).to_vec());
        match column {
            Column::Numbers(cells) | Column::Shares(cells) | Column::Rounded(cells, _) => {
                numbers(cells)
            }
            Column::Counts(cells) => Self::Packed(
                "i8",
                cells
                    .iter()
                    .flat_map(|it| (*it as i64).to_ne_bytes())
                    .collect(),
            ),
            Column::Truths(cells) => Self::Packed("?", bytemuck::cast_slice(cells).to_vec()),
            Column::Texts(cells) => Self::Texts(cells.clone()),
            Column::Categories(texts, keys) => Self::Texts(
                keys.iter()
                    .map(|key| texts[*key as usize].clone())
                    .collect(),
            ),
            Column::Lists(cells) => Self::Lists(cells.clone()),
            Column::Absent => numbers(&vec![f64::NAN; rows]),
        }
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
    pub fn of(answer: Answer) -> Option<Self> {
        Some(match &answer {
            Answer::Single(table) => match &table.columns.first()?.1 {
                Column::Truths(cells) => Self::Truth(*cells.first()?),
                Column::Texts(cells) => Self::Text(cells.first()?.clone()),
                column => Self::Number(*column.numbers()?.first()?),
            },
            Answer::Table(table) if let Some(figure) = plot::Figure::of_table(table) => {
                Self::Plot {
                    text: plot::draw(figure, WIDTH, false),
                    svg: plot::svg(figure),
                }
            }
            Answer::Table(table) => {
                let cells =
                    |(name, column): &(String, _)| (name.clone(), Cells::of(column, table.len()));
                Self::Table {
                    columns: table.columns.iter().map(cells).collect(),
                    extras: serde_json::Value::from(table.extras.clone()).to_string(),
                    text: written(|out| report::write_text(out, table, WIDTH)),
                    html: pictures::html(table),
                }
            }
        })
    }
}
