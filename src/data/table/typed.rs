//! A table whose cells have types, such as a Parquet file or arrays in memory.
//!
//! Only the id and the time are read at once. Any other column is read when a query first needs it.

use std::ops::Range;

use rayon::prelude::*;

use super::open::OpenTable;
use super::parsed::{ParsedColumn, ParsedColumns};
use super::raw::{BorrowedValues, RawTable, read_times};
use super::roles::Roles;
use super::time_column::Content;
use super::words::{WordKind, Words};
use crate::base::decimal::Decimal;
use crate::data::cells::number::Notation;
use crate::data::cells::typed::{Cell, Meaning};
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::{DataError, Result, in_order};
use crate::data::options::{ColumnKind, ColumnRef, Layout, LoadOptions, Missing};
use crate::data::time::calendar::Calendar;
use crate::data::time::parse::Form;
use crate::data::time::times::Times;

/// Where typed cells come from. The methods with defaults are as those of `RawTable`.
pub trait TypedCells: Send + Sync + 'static {
    /// What a message calls such a source, with its article.
    const NOUN: &str;

    fn file(&self) -> &str;

    fn names(&self) -> &[String];

    /// Runs of rows that can be read side by side.
    fn row_groups(&self) -> &[Range<usize>];

    fn meaning(&self, column: usize) -> Meaning;

    /// Visits a column's cells in some row groups, while `visit` says to. An error gets its place.
    fn each(
        &self,
        column: usize,
        row_groups: Range<usize>,
        visit: impl FnMut(Cell) -> Result<Flow>,
    ) -> Result<()>;

    fn rows(&self) -> usize {
        self.row_groups().last().map_or(0, |rows| rows.end)
    }

    fn only_signal(&self) -> Option<usize> {
        None
    }

    fn is_index(&self, _column: usize) -> bool {
        false
    }

    fn borrowed(&self, _column: usize) -> Option<BorrowedValues> {
        None
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn check_unchanged(&self, _column: usize) -> Result<()> {
        Ok(())
    }
}

pub struct TypedTable<C> {
    pub cells: C,
    pub missing: Missing,
}

impl<C: TypedCells> TypedTable<C> {
    pub fn open(self, options: &LoadOptions) -> Result<OpenTable> {
        let roles = self.settled_roles(options)?;
        let mut parsed = ParsedColumns::unread(self.names().len(), self.cells.rows());
        if let [time] = roles.time[..] {
            parsed.columns[time] = self.times(time, options)?;
        }
        Ok(OpenTable {
            raw: Box::new(self),
            roles,
            parsed,
        })
    }

    /// The time is one column at most.
    pub(super) fn settled_roles(&self, options: &LoadOptions) -> Result<Roles> {
        let roles = self
            .roles(options)
            .or_else(|error| self.roles_by_index(options).ok_or(error))?;
        if roles.time.len() > 1 {
            let problem = format!("the time of {} is one column", C::NOUN);
            return Err(DataError::new(self.file(), problem));
        }
        Ok(roles)
    }

    /// pandas and Dask make up names such as `__index_level_0__`.
    pub fn is_unnamed_index(&self, column: usize) -> bool {
        self.is_index(column) && self.names()[column].starts_with("__")
    }

    fn each_cell(&self, column: usize, visit: impl FnMut(Cell) -> Result<Flow>) -> Result<()> {
        self.cells
            .each(column, 0..self.cells.row_groups().len(), visit)
    }

    pub fn roles(&self, options: &LoadOptions) -> Result<Roles> {
        Roles::find(self.file(), self.names(), options, &|column| {
            self.content(column)
        })
    }

    fn content(&self, column: usize) -> Content {
        match self.cells.meaning(column) {
            Meaning::Date | Meaning::Timestamp(_) => Content::Timestamps,
            Meaning::Text if self.starts_with_date(column) => Content::Timestamps,
            _ => Content::Other,
        }
    }

    fn starts_with_date(&self, column: usize) -> bool {
        let mut is_date = false;
        // A column that cannot be read is not the time.
        let _ = self.each_text(column, &mut |cell| {
            is_date = Content::of(cell, cell) != Content::Other;
            Ok(Flow::Stop)
        });
        is_date
    }

    /// Where no column is the time, the index of a pandas frame may be.
    fn roles_by_index(&self, options: &LoadOptions) -> Option<Roles> {
        if !options.has_time_column() || !options.time.is_empty() {
            return None;
        }
        let levels: Vec<usize> = (0..self.names().len())
            .filter(|column| self.is_index(*column) && self.can_be_time(*column, options))
            .collect();
        // With several, nothing says which is the time.
        let [level] = levels[..] else { return None };

        let with_time = LoadOptions {
            time: vec![ColumnRef::Number(level + 1)],
            ..options.clone()
        };
        self.roles(&with_time).ok()
    }

    fn can_be_time(&self, level: usize, options: &LoadOptions) -> bool {
        match self.cells.meaning(level) {
            Meaning::Date | Meaning::Timestamp(_) | Meaning::TimeOfDay(_) | Meaning::Float => true,
            // Integers or words may be row numbers or ids, but a trace in each column needs no id.
            _ => options.layout == Some(Layout::Columns) && !self.is_unnamed_index(level),
        }
    }

    /// Whether times are read from their text. A format applies to numbers too, as `%Y%m%d` does
    /// to 20240131.
    pub(super) fn has_written_times(&self, column: usize, options: &LoadOptions) -> bool {
        self.cells.meaning(column) == Meaning::Text || options.time_format.is_some()
    }

    fn times(&self, column: usize, options: &LoadOptions) -> Result<ParsedColumn> {
        let rows = self.cells.rows();
        if self.has_written_times(column, options) {
            let format = options.time_format.as_deref();
            return read_times(self, column, rows, format, |error| error.at(self.file()));
        }

        let mut times = unfilled_times(self.cells.meaning(column), rows);
        self.each_cell(column, |cell| push_time(&mut times, cell))?;
        Ok(self.typed_times(column, times))
    }

    pub(super) fn typed_times(&self, column: usize, times: Times) -> ParsedColumn {
        let form = match self.cells.meaning(column) {
            Meaning::TimeOfDay(_) => Form::HoursMinutesSeconds,
            Meaning::Date | Meaning::Timestamp(_) => Form::Local,
            _ => Form::Number,
        };
        ParsedColumn::Times {
            times,
            form: Some(form),
            calendar: Calendar::Standard,
        }
    }

    /// Fills in the values of one row group.
    fn read_group(
        &self,
        column: usize,
        kind: ColumnKind,
        group: usize,
        values: &mut [f64],
    ) -> Result<()> {
        let mut slots = values.iter_mut();
        self.cells.each(column, group..group + 1, |cell| {
            let value = self.sample(cell, column, kind)?;
            let Some(slot) = slots.next() else {
                return Ok(Flow::Stop);
            };
            *slot = value;
            Ok(Flow::Continue)
        })
    }

    #[inline(always)]
    pub(super) fn sample(&self, cell: Cell, column: usize, kind: ColumnKind) -> Result<f64> {
        Ok(match (cell.number(), cell, kind) {
            _ if self.missing.numbers().iter().any(|mark| cell.stores(*mark)) => f64::NAN,
            (Some(value), _, ColumnKind::Real) => value,
            (Some(value @ (0.0 | 1.0)), ..) => value,
            (_, Cell::Null, _) => f64::NAN,
            (_, Cell::Truth(holds), ColumnKind::Bool) => u8::from(holds).into(),
            _ => self.sample_from_text(cell, column, kind)?,
        })
    }

    /// An id fills many rows, and is turned into text only for the first.
    #[inline(always)]
    pub(super) fn push_word(&self, reader: &mut WordReader, cell: Cell) -> Result<()> {
        let WordReader {
            words,
            last_digits,
            meaning,
            kind,
        } = reader;

        match cell {
            Cell::Exact(digits, _) if *last_digits == Some(digits) => words.repeat_last(1),
            Cell::Bytes(text) if words.last().map(str::as_bytes) == Some(text) => {
                words.repeat_last(1)
            }
            _ => {
                *last_digits = match cell {
                    Cell::Exact(digits, _) => Some(digits),
                    _ => None,
                };
                words.push_cell(self.missing.text(&cell.text(*meaning)), *kind)?;
            }
        }
        Ok(())
    }

    /// Whatever is not plainly a number of its kind is judged as its text would be in a CSV file.
    #[cold]
    fn sample_from_text(&self, cell: Cell, column: usize, kind: ColumnKind) -> Result<f64> {
        let text = cell.text(self.cells.meaning(column));
        Notation::POINTS.sample(self.missing.text(&text), kind, &self.describe(column))
    }
}

/// The words of a column, as far as they have been read.
pub(super) struct WordReader {
    pub words: Words,
    /// Those of the last cell, if it was an integer.
    last_digits: Option<i128>,
    meaning: Meaning,
    kind: WordKind,
}

impl WordReader {
    pub fn new(meaning: Meaning, kind: WordKind) -> Self {
        Self {
            words: Words::default(),
            last_digits: None,
            meaning,
            kind,
        }
    }
}

pub(super) fn unfilled_times(meaning: Meaning, capacity: usize) -> Times {
    match meaning {
        Meaning::Float => Times::Floats(Vec::with_capacity(capacity)),
        _ => Times::with_capacity(capacity),
    }
}

#[inline(always)]
pub(super) fn push_time(times: &mut Times, cell: Cell) -> Result<Flow> {
    match (cell, times) {
        (Cell::Double(time), Times::Floats(all)) if time.is_finite() => all.push(time),
        (Cell::Half(_) | Cell::Single(_), Times::Floats(all))
            if let Some(time) = cell.number().filter(|time| time.is_finite()) =>
        {
            // A single's nearest double would put 0.1 at 0.10000000149.
            all.push(cell.text(Meaning::Float).parse().unwrap_or(time));
        }
        (Cell::Exact(digits, place), times) => match i64::try_from(digits) {
            Ok(digits) => times.push_digits(digits, place),
            // The clock needs two digits of an `i128` for its sums.
            Err(_) => times.push(Decimal::new(digits / 100, place + 2)),
        },
        _ => return Err(DataError::unplaced("this row has no time")),
    }
    Ok(Flow::Continue)
}

impl<C: TypedCells> RawTable for TypedTable<C> {
    fn file(&self) -> &str {
        self.cells.file()
    }

    fn names(&self) -> &[String] {
        self.cells.names()
    }

    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>> {
        let mut values = vec![0.0; self.cells.rows()];

        // Each row group gets its own part of the column, so that threads need no second copy.
        let mut rest = &mut values[..];
        let groups = self.cells.row_groups().iter();
        let parts: Vec<&mut [f64]> = groups
            .filter_map(|rows| rest.split_off_mut(..rows.len()))
            .collect();

        let parts = parts.into_par_iter().enumerate();
        in_order(parts.map(|(group, part)| self.read_group(column, kind, group, part)))?;
        Ok(values)
    }

    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<()> {
        let meaning = self.cells.meaning(column);
        self.each_cell(column, |cell| visit(self.missing.text(&cell.text(meaning))))
    }

    fn words(&self, column: usize, kind: WordKind) -> Result<Words> {
        let mut reader = WordReader::new(self.cells.meaning(column), kind);
        self.each_cell(column, |cell| {
            self.push_word(&mut reader, cell)?;
            Ok(Flow::Continue)
        })?;
        Ok(reader.words)
    }

    fn only_signal(&self) -> Option<usize> {
        self.cells.only_signal()
    }

    fn is_index(&self, column: usize) -> bool {
        self.cells.is_index(column)
    }

    fn borrowed(&self, column: usize) -> Option<BorrowedValues> {
        // Marks for no value would have to be erased, in memory that is not ours.
        self.cells
            .borrowed(column)
            .filter(|_| self.missing.numbers().is_empty())
    }

    fn is_shared(&self) -> bool {
        self.cells.is_shared()
    }

    fn check_unchanged(&self, column: usize) -> Result<()> {
        self.cells.check_unchanged(column)
    }
}
