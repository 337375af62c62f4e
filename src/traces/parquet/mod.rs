//! Reads Parquet files. Only the id and the time are read at once; any other column is read when a
//! query first needs it, straight into the buffer that monitors use.

mod cell;
mod pages;
mod sizes;

use rayon::prelude::*;

use super::calendar::Calendar;
use super::columns::{Cells, Columns, Keys};
use super::number::Notation;
use super::options::Missing;
use super::store::{Opened, Roles, Store, Visit};
use super::table::TableColumn;
use super::time::{Form, Times};
use super::{ColumnKind, DataError, LoadOptions, names};
use crate::decimal::Decimal;
use cell::{Cell, Meaning};
pub use pages::Origin;
use pages::Pages;

pub struct Parquet {
    pages: Pages,
    names: Vec<String>,
    missing: Missing,
}

impl Parquet {
    pub fn new(name: &str, origin: Origin, missing: &Missing) -> Result<Self, DataError> {
        let pages = Pages::open(name, origin)?;
        if pages.rows() == 0 || pages.columns().is_empty() {
            return Err(DataError::no_rows(name));
        }
        // The field of a struct is `outer.inner`, and a list is known by its outermost name.
        let name = |column: &parquet::schema::types::ColumnDescPtr| match column.max_rep_level() {
            0 => column.path().string(),
            _ => column.path().parts().first().cloned().unwrap_or_default(),
        };
        let names = pages.columns().iter().map(name).collect();
        Ok(Self { pages, names, missing: missing.clone() })
    }

    pub fn open(self, options: &LoadOptions) -> Result<Opened, DataError> {
        let roles = Roles::find(self.file(), &self.names, options)?;
        let mut cells: Vec<_> = self.names.iter().map(|_| Cells::Other).collect();
        match roles.time[..] {
            [] => {}
            [time] => cells[time] = self.times(time, options)?,
            _ => {
                return Err(DataError::new(
                    self.file(),
                    "the time of a Parquet file is one column",
                ));
            }
        }
        let columns = Columns { cells, rows: self.pages.rows() };
        Ok(Opened { store: Box::new(self), roles, columns })
    }

    fn meaning(&self, column: usize) -> Meaning {
        Meaning::of(&self.pages.columns()[column])
    }

    fn times(&self, column: usize, options: &LoadOptions) -> Result<Cells, DataError> {
        let (rows, format) = (self.pages.rows(), options.time_format.as_deref());
        if self.meaning(column) == Meaning::Text || format.is_some() {
            let calendar = Calendar::of(
                format,
                |visit| self.each_text(column, visit),
                |error| error.at(self.file()),
            )?;
            let mut cells =
                Cells::Times { times: Times::with_capacity(rows), form: None, calendar };
            self.each_text(column, &mut |cell| cells.push(cell, Notation::POINTS).map(|()| true))?;
            return Ok(cells);
        }
        let mut times = match self.meaning(column) {
            Meaning::Float => Times::Floats(Vec::with_capacity(rows)),
            _ => Times::with_capacity(rows),
        };
        self.pages.each(column, 0..self.pages.groups().len(), |cell| {
            match (cell, &mut times) {
                (Cell::Double(time), Times::Floats(all)) if time.is_finite() => all.push(time),
                (Cell::Single(time), Times::Floats(all)) if time.is_finite() => {
                    // A single's nearest double would put 0.1 at 0.10000000149.
                    all.push(time.to_string().parse().unwrap_or(time.into()))
                }
                (Cell::Exact(digits, place), times) => match i64::try_from(digits) {
                    Ok(digits) => times.push_digits(digits, place),
                    Err(_) => times.push(Decimal::new(digits / 100, place + 2)),
                },
                _ => return Err(DataError::unplaced("this row has no time")),
            }
            Ok(true)
        })?;
        let form = match self.meaning(column) {
            Meaning::TimeOfDay(_) => Form::HoursMinutesSeconds,
            Meaning::Date | Meaning::Timestamp(_) => Form::Local,
            _ => Form::Number,
        };
        Ok(Cells::Times { times, form: Some(form), calendar: Calendar::Standard })
    }

    pub fn table_column(&self, column: usize) -> Result<TableColumn, DataError> {
        if matches!(self.meaning(column), Meaning::Float | Meaning::Integer { .. }) {
            return self.numbers(column, ColumnKind::Real).map(TableColumn::Numbers);
        }
        let words = self.words(column, false)?;
        Ok(TableColumn::Texts(words.each().map(String::from).collect()))
    }

    pub fn is_list(&self, column: usize) -> bool {
        self.pages.columns()[column].max_rep_level() > 0
    }

    /// Whatever is not plainly a number of its kind is judged as its text would be in a CSV file.
    #[cold]
    fn odd_sample(&self, cell: Cell, column: usize, kind: ColumnKind) -> Result<f64, DataError> {
        let (text, name) = (cell.text(self.meaning(column)), names::describe(&self.names, column));
        Notation::POINTS.sample(self.missing.text(&text), kind, &name)
    }
}

impl Store for Parquet {
    fn file(&self) -> &str {
        &self.pages.name
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>, DataError> {
        let mut values = vec![0.0; self.pages.rows()];
        let mut rest = &mut values[..];
        let shares = self.pages.groups().iter().map(|rows| rest.split_off_mut(..rows.len()));
        let fill = |(group, share): (usize, &mut [f64])| {
            let mut slots = share.iter_mut();
            self.pages.each(column, group..group + 1, |cell| {
                let value = match (cell.number(), cell, kind) {
                    (Some(value), ..) if self.missing.has_number(value) => f64::NAN,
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
        outcomes.into_iter().collect::<Result<(), _>>().map(|()| values)
    }

    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<(), DataError> {
        let (meaning, groups) = (self.meaning(column), 0..self.pages.groups().len());
        self.pages.each(column, groups, |cell| visit(self.missing.text(&cell.text(meaning))))
    }

    /// A cell that repeats the last is not turned into text again.
    fn words(&self, column: usize, is_id: bool) -> Result<Keys, DataError> {
        let (meaning, mut keys, mut last) = (self.meaning(column), Keys::default(), None);
        self.pages.each(column, 0..self.pages.groups().len(), |cell| {
            match cell {
                Cell::Exact(digits, _) if last == Some(digits) => keys.repeat_last(1),
                Cell::Bytes(text) if keys.last().map(str::as_bytes) == Some(text) => {
                    keys.repeat_last(1)
                }
                _ => {
                    last = if let Cell::Exact(digits, _) = cell { Some(digits) } else { None };
                    keys.push_cell(self.missing.text(&cell.text(meaning)), is_id)?;
                }
            }
            Ok(true)
        })?;
        Ok(keys)
    }
}
