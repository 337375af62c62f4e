//! Tables with a time column beside each signal, which takes the nearest on its left.
//!
//! The rows of each time column are put one after another, to make a table with a single time:
//!
//! ```text
//! t  x  t  y          t  x  y
//! 0  1  5  8          0  1
//! 1  2           ->   1  2
//!                     5     8
//! ```

use super::calendar::Calendar;
use super::columns::{Cells, Columns, Keys};
use super::number::{Notation, is_missing};
use super::store::{Opened, Roles, Store, Visit};
use super::time::Times;
use super::{ColumnKind, DataError, LoadOptions, names, quoted};

/// A time column, and the rows that it gives the stack.
struct Channel {
    column: usize,
    /// For each row of the table.
    has_time: Vec<bool>,
    /// Its first row in the stack.
    start: usize,
}

struct Stacked {
    table: Box<dyn Store>,
    /// As they are in the stack.
    roles: Roles,
    channels: Vec<Channel>,
    /// For each row of the stack.
    channel_of: Vec<usize>,
    /// The columns that the first pass read, in the table's rows.
    cells: Vec<Cells>,
}

pub fn open(opened: Opened, options: &LoadOptions) -> Result<Opened, DataError> {
    let Some(&time) = opened.roles.clocks.first() else {
        return Ok(opened);
    };
    let table = opened.store;

    let mut channels = Vec::new();
    let mut channel_of = Vec::new();
    for (number, &column) in opened.roles.clocks.iter().enumerate() {
        let mut has_time = Vec::new();
        table.each_text(column, &mut |cell| {
            has_time.push(!cell.is_empty() && !is_missing(cell));
            Ok(true)
        })?;

        let start = channel_of.len();
        channel_of.extend(has_time.iter().filter(|has| **has).map(|_| number));
        channels.push(Channel {
            column,
            has_time,
            start,
        });
    }
    if channel_of.is_empty() {
        return Err(DataError::no_rows(table.file()));
    }

    let roles = Roles {
        time: vec![time],
        ..opened.roles
    };
    let rows = channel_of.len();
    let store = Stacked {
        table,
        roles: roles.clone(),
        channels,
        channel_of,
        cells: opened.columns.cells,
    };

    let mut cells: Vec<Cells> = store.names().iter().map(|_| Cells::Other).collect();
    cells[time] = store.times(time, options)?;
    Ok(Opened {
        store: Box::new(store),
        roles,
        columns: Columns { cells, rows },
    })
}

impl Stacked {
    fn times(&self, column: usize, options: &LoadOptions) -> Result<Cells, DataError> {
        let calendar = Calendar::of(
            options.time_format.as_deref(),
            |visit| self.each_text(column, visit),
            |error| self.error_at(0, column, &|_| error.clone()),
        )?;
        let calendar = calendar.with_leap_seconds(|visit| self.each_text(column, visit))?;

        let notation = self.notation().unwrap_or(Notation::POINTS);
        let times = Times::with_capacity(self.channel_of.len());
        let mut cells = Cells::Times {
            times,
            form: None,
            calendar,
        };
        self.each_text(column, &mut |cell| {
            cells.push(cell, notation).map(|()| true)
        })?;
        Ok(cells)
    }

    fn channel_of_column(&self, column: usize) -> usize {
        self.channels
            .partition_point(|channel| channel.column <= column)
            .saturating_sub(1)
    }

    /// The column of the table that fills a column of the stack, in one channel's rows.
    fn source(&self, column: usize, channel: usize) -> Option<usize> {
        if self.roles.time.contains(&column) {
            return Some(self.channels[channel].column);
        }
        let is_shared = self.roles.id.contains(&column) || self.roles.label == Some(column);
        (is_shared || self.channel_of_column(column) == channel).then_some(column)
    }

    fn no_time(&self, cell: &str, column: usize) -> DataError {
        let column = names::describe(self.names(), column);
        DataError::unplaced(format!(
            "{} in {column} has no time beside it",
            quoted(cell)
        ))
    }
}

impl Store for Stacked {
    fn file(&self) -> &str {
        self.table.file()
    }

    fn names(&self) -> &[String] {
        self.table.names()
    }

    fn bytes(&self) -> usize {
        self.table.bytes() + 24 * self.channel_of.len()
    }

    fn notation(&self) -> Option<Notation> {
        self.table.notation()
    }

    fn runs(&self) -> Option<Keys> {
        let runs = self.table.runs()?;
        let mut stacked = Keys::default();
        for channel in &self.channels {
            for (run, _) in runs
                .each()
                .zip(&channel.has_time)
                .filter(|(_, has_time)| **has_time)
            {
                stacked.push(run, 1);
            }
        }
        Some(stacked)
    }

    fn channels(&self) -> Option<&[usize]> {
        Some(&self.channel_of)
    }

    fn is_shared(&self) -> bool {
        self.table.is_shared()
    }

    fn check_unchanged(&self, column: usize) -> Result<(), DataError> {
        self.table.check_unchanged(column)
    }

    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>, DataError> {
        let values = match (&self.cells[column], kind) {
            (
                Cells::Numbers {
                    values,
                    has_truth_words: false,
                },
                ColumnKind::Real,
            ) => values.clone(),
            _ => self.table.numbers(column, kind)?,
        };
        let channel = &self.channels[self.channel_of_column(column)];

        let mut stacked = vec![f64::NAN; channel.start];
        for (row, (value, has_time)) in values.into_iter().zip(&channel.has_time).enumerate() {
            if *has_time {
                stacked.push(value);
            } else if !value.is_nan() {
                return Err(self
                    .table
                    .error_at(row, column, &|cell| self.no_time(cell, column)));
            }
        }
        stacked.resize(self.channel_of.len(), f64::NAN);
        Ok(stacked)
    }

    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<(), DataError> {
        let mut goes_on = true;
        for (number, channel) in self.channels.iter().enumerate() {
            if let Some(source) = self.source(column, number) {
                let mut has_time = channel.has_time.iter();
                self.table.each_text(source, &mut |cell| {
                    if has_time.next() == Some(&true) {
                        goes_on = visit(cell)?;
                    } else if !cell.is_empty() && !is_missing(cell) && !self.roles.has(column) {
                        return Err(self.no_time(cell, column));
                    }
                    Ok(goes_on)
                })?;
            } else {
                for _ in channel.has_time.iter().filter(|has| **has) {
                    goes_on = goes_on && visit("").map_err(|error| error.at(self.file()))?;
                }
            }
            if !goes_on {
                break;
            }
        }
        Ok(())
    }
}
