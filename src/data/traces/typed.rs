//! A store whose cells have types: a Parquet file, or arrays in memory. Only the id and the time are
//! read at once; any other column is read when a query first needs it.

use std::ops::Range;

use rayon::prelude::*;

use super::block::Lent;
use super::calendar::Calendar;
use super::cell::{Cell, Meaning};
use super::columns::{Cells, Columns, Keys};
use super::number::Notation;
use super::options::Missing;
use super::store::{Opened, Roles, Store, Visit};
use super::time::{Form, Times};
use super::time_column::Content;
use super::{ColumnKind, ColumnRef, DataError, Layout, LoadOptions, names};
use crate::base::decimal::Decimal;

/// Where the cells come from. The methods with defaults are as those of `Store`.
pub trait Source: Send + Sync + 'static {
    const NOUN: &str;

    fn name(&self) -> &str;

    /// Runs of rows that can be read side by side.
    fn groups(&self) -> &[Range<usize>];

    fn meaning(&self, column: usize) -> Meaning;

    /// Visits a column's cells in some groups, while `visit` says to. An error gets its place.
    fn each(
        &self,
        column: usize,
        groups: Range<usize>,
        visit: impl FnMut(Cell) -> Result<bool, DataError>,
    ) -> Result<(), DataError>;

    fn rows(&self) -> usize {
        self.groups().last().map_or(0, |rows| rows.end)
    }

    fn only_signal(&self) -> Option<usize> {
        None
    }

    fn is_index(&self, _column: usize) -> bool {
        false
    }

    fn lent(&self, _column: usize) -> Option<Lent> {
        None
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn has_changed(&self, _column: usize) -> bool {
        false
    }
}

pub struct Typed<S> {
    pub source: S,
    pub names: Vec<String>,
    pub missing: Missing,
}

impl<S: Source> Typed<S> {
    pub fn open(self, options: &LoadOptions) -> Result<Opened, DataError> {
        let roles = self
            .roles(options)
            .or_else(|error| self.roles_by_index(options).ok_or(error))?;
        let mut cells: Vec<_> = self.names.iter().map(|_| Cells::Other).collect();
        match roles.time[..] {
            [] => {}
            [time] => cells[time] = self.times(time, options)?,
            _ => {
                return Err(DataError::new(
                    self.file(),
                    format!("the time of {} is one column", S::NOUN),
                ));
            }
        }
        let columns = Columns {
            cells,
            rows: self.source.rows(),
        };
        Ok(Opened {
            store: Box::new(self),
            roles,
            columns,
        })
    }

    fn roles(&self, options: &LoadOptions) -> Result<Roles, DataError> {
        Roles::find(self.file(), &self.names, options, &|column| {
            self.content(column)
        })
    }

    fn content(&self, column: usize) -> Content {
        let mut holds_dates = matches!(
            self.source.meaning(column),
            Meaning::Date | Meaning::Timestamp(_)
        );
        if self.source.meaning(column) == Meaning::Text {
            // A column that cannot be read is not the time.
            let _ = self.each_text(column, &mut |cell| {
                holds_dates = Content::of(cell, cell) != Content::Other;
                Ok(false)
            });
        }
        if holds_dates {
            Content::Timestamps
        } else {
            Content::Other
        }
    }

    /// Where no column is the time, the index of a pandas frame may be.
    fn roles_by_index(&self, options: &LoadOptions) -> Option<Roles> {
        if !options.has_time_column() || !options.time.is_empty() {
            return None;
        }
        let levels: Vec<usize> = (0..self.names.len())
            .filter(|column| self.is_index(*column) && self.can_be_time(*column, options))
            .collect();
        let [level] = levels[..] else { return None };

        self.roles(&LoadOptions {
            time: vec![ColumnRef::Number(level + 1)],
            ..options.clone()
        })
        .ok()
    }

    fn can_be_time(&self, level: usize, options: &LoadOptions) -> bool {
        match self.source.meaning(level) {
            Meaning::Date | Meaning::Timestamp(_) | Meaning::TimeOfDay(_) | Meaning::Float => true,
            // Integers or words may be row numbers or ids, but a trace in each column needs no id.
            _ => options.layout == Some(Layout::Columns) && !self.is_unnamed_index(level),
        }
    }

    /// pandas and Dask make up names such as `__index_level_0__`.
    pub fn is_unnamed_index(&self, column: usize) -> bool {
        self.is_index(column) && self.names[column].starts_with("__")
    }

    fn times(&self, column: usize, options: &LoadOptions) -> Result<Cells, DataError> {
        let (rows, format) = (self.source.rows(), options.time_format.as_deref());
        if self.source.meaning(column) == Meaning::Text || format.is_some() {
            let calendar = Calendar::of(
                format,
                |visit| self.each_text(column, visit),
                |error| error.at(self.file()),
            )?
            .with_leap_seconds(|visit| self.each_text(column, visit))?;
            let mut cells = Cells::Times {
                times: Times::with_capacity(rows),
                form: None,
                calendar,
            };
            self.each_text(column, &mut |cell| {
                cells.push(cell, Notation::POINTS).map(|()| true)
            })?;
            return Ok(cells);
        }
        let mut times = match self.source.meaning(column) {
            Meaning::Float => Times::Floats(Vec::with_capacity(rows)),
            _ => Times::with_capacity(rows),
        };
        self.source
            .each(column, 0..self.source.groups().len(), |cell| {
                match (cell, &mut times) {
                    (Cell::Double(time), Times::Floats(all)) if time.is_finite() => all.push(time),
                    (Cell::Half(_) | Cell::Single(_), Times::Floats(all))
                        if let Some(time) = cell.number().filter(|time| time.is_finite()) =>
                    {
                        // A single's nearest double would put 0.1 at 0.10000000149.
                        all.push(cell.text(Meaning::Float).parse().unwrap_or(time))
                    }
                    (Cell::Exact(digits, place), times) => match i64::try_from(digits) {
                        Ok(digits) => times.push_digits(digits, place),
                        Err(_) => times.push(Decimal::new(digits / 100, place + 2)),
                    },
                    _ => return Err(DataError::unplaced("this row has no time")),
                }
                Ok(true)
            })?;
        let form = match self.source.meaning(column) {
            Meaning::TimeOfDay(_) => Form::HoursMinutesSeconds,
            Meaning::Date | Meaning::Timestamp(_) => Form::Local,
            _ => Form::Number,
        };
        Ok(Cells::Times {
            times,
            form: Some(form),
            calendar: Calendar::Standard,
        })
    }

    /// Whatever is not plainly a number of its kind is judged as its text would be in a CSV file.
    #[cold]
    fn odd_sample(&self, cell: Cell, column: usize, kind: ColumnKind) -> Result<f64, DataError> {
        let (text, name) = (
            cell.text(self.source.meaning(column)),
            names::describe(&self.names, column),
        );
        Notation::POINTS.sample(self.missing.text(&text), kind, &name)
    }
}

impl<S: Source> Store for Typed<S> {
    fn file(&self) -> &str {
        self.source.name()
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn only_signal(&self) -> Option<usize> {
        self.source.only_signal()
    }

    fn is_index(&self, column: usize) -> bool {
        self.source.is_index(column)
    }

    fn lent(&self, column: usize) -> Option<Lent> {
        self.source
            .lent(column)
            .filter(|_| !self.missing.has_numbers())
    }

    fn is_shared(&self) -> bool {
        self.source.is_shared()
    }

    fn check_unchanged(&self, column: usize) -> Result<(), DataError> {
        let name = names::describe(&self.names, column);
        let error = DataError::new(
            self.file(),
            format!("{name} has changed since it was loaded"),
        )
        .with_hint("its array is shared and not copied; call `traces` again, or give it a copy");
        if self.source.has_changed(column) {
            Err(error)
        } else {
            Ok(())
        }
    }

    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>, DataError> {
        let mut values = vec![0.0; self.source.rows()];
        let mut rest = &mut values[..];
        let shares = self
            .source
            .groups()
            .iter()
            .map(|rows| rest.split_off_mut(..rows.len()));
        let fill = |(group, share): (usize, &mut [f64])| {
            let mut slots = share.iter_mut();
            self.source.each(column, group..group + 1, |cell| {
                let value = match (cell.number(), cell, kind) {
                    _ if self.missing.numbers().iter().any(|mark| cell.stores(*mark)) => f64::NAN,
                    (Some(value), _, ColumnKind::Real) => value,
                    (Some(value @ (0.0 | 1.0)), ..) => value,
                    (_, Cell::Null, _) => f64::NAN,
                    (_, Cell::Truth(holds), ColumnKind::Bool) => u8::from(holds).into(),
                    _ => self.odd_sample(cell, column, kind)?,
                };
                Ok(slots.next().map(|slot| *slot = value).is_some())
            })
        };
        let shares: Vec<&mut [f64]> = shares.flatten().collect();
        let outcomes: Vec<_> = shares.into_par_iter().enumerate().map(fill).collect();
        outcomes
            .into_iter()
            .collect::<Result<(), _>>()
            .map(|()| values)
    }

    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<(), DataError> {
        let (meaning, groups) = (self.source.meaning(column), 0..self.source.groups().len());
        self.source.each(column, groups, |cell| {
            visit(self.missing.text(&cell.text(meaning)))
        })
    }

    /// A cell that repeats the last is not turned into text again.
    fn words(&self, column: usize, is_id: bool) -> Result<Keys, DataError> {
        let (meaning, mut keys, mut last) = (self.source.meaning(column), Keys::default(), None);
        self.source
            .each(column, 0..self.source.groups().len(), |cell| {
                match cell {
                    Cell::Exact(digits, _) if last == Some(digits) => keys.repeat_last(1),
                    Cell::Bytes(text) if keys.last().map(str::as_bytes) == Some(text) => {
                        keys.repeat_last(1)
                    }
                    _ => {
                        last = if let Cell::Exact(digits, _) = cell {
                            Some(digits)
                        } else {
                            None
                        };
                        keys.push_cell(self.missing.text(&cell.text(meaning)), is_id)?;
                    }
                }
                Ok(true)
            })?;
        Ok(keys)
    }
}
