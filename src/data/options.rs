//! What a caller may say about a file, in place of each guess, and ask of its columns.

use std::fmt;

use encoding_rs::Encoding;

use super::error::{DataError, Result};
use crate::base::context::Context;
use crate::base::decimal::{Decimal, shortest};
use crate::logic::TimeUnit;

/// A column, by its name or by its number from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ColumnRef {
    Name(String),
    Number(usize),
}

impl ColumnRef {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Number(_) => None,
        }
    }
}

impl fmt::Display for ColumnRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Number(number) => write!(f, "{number}"),
        }
    }
}

/// What the cells of a column must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColumnKind {
    Real,
    Bool,
}

/// What is wanted of a column.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    As(ColumnKind),
    /// 1 where it holds this word, and 0 where it holds another.
    Word(String),
}

impl From<ColumnKind> for Reading {
    fn from(kind: ColumnKind) -> Self {
        Self::As(kind)
    }
}

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// The columns that tell a file's traces apart.
    pub id: Vec<ColumnRef>,
    /// One column, or a date and a time of day.
    pub time: Vec<ColumnRef>,
    /// Multiplies every time.
    pub time_scale: Option<f64>,
    /// What the traces count in. Times that a file gives in another unit are converted.
    pub time_unit: Option<TimeUnit>,
    /// The time between rows, in place of a time column.
    pub dt: Option<f64>,
    /// How long a sample stays known, after `time_scale`. It may be infinite.
    pub max_gap: Option<f64>,
    /// Whether `max_gap` is in seconds, and not in the traces' own unit.
    pub is_max_gap_in_seconds: bool,
    /// The column that holds each trace's known class.
    pub label: Option<ColumnRef>,
    pub layout: Option<Layout>,
    /// With readings, the column that names each one's signal.
    pub name: Option<ColumnRef>,
    /// With readings, the column of their values.
    pub value: Option<ColumnRef>,
    pub repeats: Option<Repeats>,
    /// As for `strptime`.
    pub time_format: Option<String>,
    pub format: Format,
    /// If any are given, other columns are not parsed until they are asked for. No result changes.
    pub signals: Vec<ColumnRef>,
}

impl LoadOptions {
    pub(super) fn has_time_column(&self) -> bool {
        self.dt.is_none() && self.layout != Some(Layout::Rows)
    }

    /// The time that one unit of the time column, or one row without it, stands for.
    pub(super) fn unit(&self) -> Result<Decimal> {
        let dt = positive("dt", self.dt)?;
        let time_scale = positive("time_scale", self.time_scale)?;

        // Passing through a float leaves at most 17 digits, which the clock can multiply by.
        dt.times(time_scale)
            .and_then(|unit| Decimal::from_f64(unit.to_f64()))
            .filter(|unit| unit.mantissa() > 0)
            .ok_or_else(|| DataError::unplaced("`dt` times `time_scale` is out of range"))
    }

    /// Refuses options that contradict each other.
    fn check(&self) -> Result<()> {
        if !self.time.is_empty() && self.dt.is_some() {
            return refuse(
                "`time` and `dt` are both given",
                "keep `time:` to read a column, or `dt:` to space the rows evenly",
            );
        }
        if self.time.len() > 2 {
            return refuse(
                "`time` names more than two columns",
                "give one column, or those of the date and the time of day",
            );
        }

        match self.layout {
            Some(Layout::Columns) if !self.id.is_empty() || self.label.is_some() => refuse(
                "with a trace in each column, there is no column for `id` or `label`",
                "the header names the traces",
            ),
            Some(Layout::Rows) if !self.time.is_empty() => refuse(
                "with a trace in each row, there is no column for `time`",
                "the header gives the times, or else `dt:` does",
            ),
            Some(Layout::Readings) if self.name.is_none() || self.value.is_none() => refuse(
                "`layout: \"readings\"` needs `name` and `value`",
                "give the column of the signals' names and that of their values, \
                 as in `name: \"sensor\", value: \"value\"`",
            ),
            Some(Layout::Readings) if self.dt.is_some() => refuse(
                "readings need a time column, since `dt` cannot tell which are of one instant",
                "name it with `time:`",
            ),
            Some(Layout::Readings) => Ok(()),
            _ if self.name.is_some() || self.value.is_some() => refuse(
                "`name` and `value` are for a file with a row for each reading",
                "add `layout: \"readings\"`",
            ),
            _ => Ok(()),
        }
    }
}

fn refuse(problem: &str, hint: &str) -> Result<()> {
    Err(DataError::unplaced(problem).with_hint(hint))
}

/// The value of an option that scales time, which is 1 unless it is given.
fn positive(name: &str, value: Option<f64>) -> Result<Decimal> {
    let value = value.unwrap_or(1.0);
    match Decimal::from_f64(value) {
        Some(decimal) if value > 0.0 => Ok(decimal),
        _ => {
            let problem = format!(
                "`{name}` must be a positive number, not {}",
                shortest(value)
            );
            Err(DataError::unplaced(problem))
        }
    }
}

/// Options that have been checked, with the context that their files are read in.
#[derive(Clone)]
pub struct LoadRequest {
    pub context: Context,
    pub options: LoadOptions,
    /// The time that one unit of the time column, or one row without it, stands for.
    pub unit: Decimal,
}

impl LoadRequest {
    /// An error starts with `origin`, the path or pattern that is being loaded.
    pub fn new(context: &Context, origin: &str, options: &LoadOptions) -> Result<Self> {
        options.check().map_err(|error| error.at(origin))?;
        Ok(Self {
            context: context.clone(),
            options: options.clone(),
            unit: options.unit().map_err(|error| error.at(origin))?,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// A row is an instant, and a column is a signal.
    Long,
    /// A column is a trace.
    Columns,
    /// A row is a trace.
    Rows,
    /// A row is one value of one signal.
    Readings,
}

impl Layout {
    pub const NAMES: [&str; 4] = ["long", "columns", "rows", "readings"];

    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "long" => Some(Self::Long),
            "columns" => Some(Self::Columns),
            "rows" => Some(Self::Rows),
            "readings" => Some(Self::Readings),
            _ => None,
        }
    }
}

/// What becomes of several rows at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repeats {
    /// They are spaced evenly up to the next instant.
    Spread,
    /// The last value of each column is kept.
    Last,
}

impl Repeats {
    pub const NAMES: [&str; 2] = ["spread", "last"];

    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "spread" => Some(Self::Spread),
            "last" => Some(Self::Last),
            _ => None,
        }
    }
}

/// How a table is written. What is `None` is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct Format {
    pub separator: Option<u8>,
    /// The line of the names, from 1, or 0 if there is none.
    pub header: Option<usize>,
    /// The lines between the header, or else the top of the file, and the data.
    pub skip: Option<usize>,
    pub decimal: Option<char>,
    pub encoding: Option<&'static Encoding>,
    pub missing: Missing,
    /// Of a workbook, by its name or its number from 1.
    pub sheet: Option<ColumnRef>,
    pub rows: Rows,
}

/// What the rows of a plain table are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Rows {
    #[default]
    Any,
    /// The edges of a graph. There may be none, and `from` and `to` are names whatever they look like.
    Edges,
}

impl Format {
    pub fn parse_separator(text: &str) -> Result<u8> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(b'\t'),
            // Any other mark would be part of a number, of a word or of the file's structure.
            [mark] if !mark.is_ascii_alphanumeric() && !b"\"\r\n.-+".contains(mark) => Ok(*mark),
            _ => Err(DataError::unplaced(
                "a separator is one ASCII mark, or \"tab\"",
            )),
        }
    }

    pub fn parse_encoding(label: &str) -> Result<&'static Encoding> {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            DataError::unplaced(format!("there is no encoding `{label}`"))
                .with_hint("some are \"windows-1252\", \"shift_jis\" and \"utf-16le\"")
        })
    }
}

/// A file's own marks for a missing value.
#[derive(Clone, Debug, Default)]
pub struct Missing {
    texts: Vec<String>,
    numbers: Vec<f64>,
}

impl Missing {
    pub fn new(texts: Vec<String>) -> Self {
        Self {
            // A mark that is a number matches however it is spelled, as `-999` does `-999.0`.
            numbers: texts.iter().filter_map(|text| text.parse().ok()).collect(),
            texts,
        }
    }

    /// The cell, or nothing if it is one of the marks.
    pub(super) fn text<'a>(&self, cell: &'a str) -> &'a str {
        if self.texts.iter().any(|text| text == cell) {
            ""
        } else {
            cell
        }
    }

    pub(super) fn texts(&self) -> &[String] {
        &self.texts
    }

    pub(super) fn numbers(&self) -> &[f64] {
        &self.numbers
    }

    /// Turns the marks among some values into NaN.
    pub(super) fn erase(&self, values: &mut [f64]) {
        for mark in &self.numbers {
            for value in values.iter_mut().filter(|value| *value == mark) {
                *value = f64::NAN;
            }
        }
    }
}
