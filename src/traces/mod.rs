//! Reads data files into traces: a clock for each, and columns of samples.
//!
//! A delimited file passes through `files` (paths and text), `dialect` (separator and header),
//! `sheet` (rows), `columns` and its fast twin `scan` (cells), and `arrange` (rows into traces).
//! Nothing here knows of formulas or scripts.

mod archive;
mod arrange;
mod clock;
mod columns;
mod dataset;
mod dialect;
mod files;
mod header;
mod merge;
mod names;
mod number;
mod peek;
mod records;
mod scan;
mod sheet;
mod table;
#[cfg(test)]
mod tests;
mod time;

use std::fmt;
use std::path::Path;

use rayon::prelude::*;

pub use clock::Clock;
pub use dataset::{Column, Dataset};
pub use merge::merge;
pub use peek::column_names;
pub use table::{TableColumn, read_table};

use crate::decimal::{Decimal, shortest};

/// A column, by its name or by its number from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ColumnRef {
    Name(String),
    Number(usize),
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

#[derive(Default)]
pub struct LoadOptions {
    /// The column that tells a file's traces apart.
    pub id: Option<ColumnRef>,
    pub time: Option<ColumnRef>,
    /// Multiplies every time.
    pub time_scale: Option<f64>,
    /// The time between rows, in place of a time column.
    pub dt: Option<f64>,
    /// The column that holds each trace's known class.
    pub label: Option<ColumnRef>,
}

impl LoadOptions {
    /// The time that one unit of the time column, or one row without it, stands for.
    fn unit(&self, pattern: &str) -> Result<Decimal, DataError> {
        if self.time.is_some() && self.dt.is_some() {
            return Err(DataError::new(pattern, "`time` and `dt` are both given")
                .with_hint("keep `time:` to read a column, or `dt:` to space the rows evenly"));
        }
        let positive = |name: &str, value: Option<f64>| {
            let value = value.unwrap_or(1.0);
            Decimal::from_f64(value).filter(|_| value > 0.0).ok_or_else(|| {
                let value = shortest(value);
                DataError::new(pattern, format!("`{name}` must be a positive number, not {value}"))
            })
        };
        let unit = positive("dt", self.dt)?.times(positive("time_scale", self.time_scale)?);
        // Passing through a float leaves at most 17 digits, which the clock can multiply by.
        unit.and_then(|unit| Decimal::from_f64(unit.to_f64()))
            .filter(|unit| unit.mantissa() > 0)
            .ok_or_else(|| DataError::new(pattern, "`dt` times `time_scale` is out of range"))
    }
}

/// Why data could not be read. The message starts with `file:line` or `file`.
#[derive(Clone, Debug)]
pub struct DataError {
    pub message: String,
    pub hint: Option<String>,
}

impl DataError {
    fn new(place: &str, problem: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {problem}"), hint: None }
    }

    fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Puts the place in front of a message that was written without one.
    fn at(self, place: &str) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// A problem whose place the caller will add with `at`.
    fn unplaced(problem: impl Into<String>) -> Self {
        Self { message: problem.into(), hint: None }
    }
}

/// Text from a file as a message shows it: in backticks, on one line, and not too long.
fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c });
    let more = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("`{}{more}`", shown.collect::<String>())
}

/// Reads the file at `pattern`, or every file that it matches. A relative one starts at `folder`.
pub fn load(folder: &Path, pattern: &str, options: &LoadOptions) -> Result<Dataset, DataError> {
    let unit = options.unit(pattern)?;
    let paths = files::find(folder, pattern)?;
    let read = |path| {
        let file = files::read(path)?;
        match archive::Layout::of(&file, options) {
            Some(layout) => archive::read(&file, layout, options, unit),
            None => arrange::read(file, options, unit),
        }
    };
    // Every result is collected first, so that the error is the same on any number of threads.
    let loaded: Vec<_> = paths.par_iter().map(read).collect();
    let loaded = loaded.into_iter().collect::<Result<_, _>>()?;
    Ok(Dataset::of_files(pattern, loaded, &files::trace_names(&paths)))
}
