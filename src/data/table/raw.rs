//! What every format of rows and columns gives: its cells, a column at a time.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::parsed::{ParsedColumn, ParsedColumns};
use super::words::{WordKind, Words};
use super::{names, time_unit};
use crate::data::cells::number::Notation;
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::{DataError, Result};
use crate::data::options::ColumnKind;
use crate::data::time::calendar::Calendar;
use crate::data::time::times::Times;
use crate::logic::TimeUnit;

/// Numbers that belong to another program.
pub type BorrowedValues = Box<dyn AsRef<[f64]> + Send + Sync>;

/// The cells of a file, in its own order of rows. A column is decoded when it is asked for.
pub trait RawTable: Send + Sync {
    /// What messages call the file.
    fn file(&self) -> &str;

    /// One for each column, empty where it has no name.
    fn names(&self) -> &[String];

    /// A column's value in each row, with NaN for none, or else its first bad cell.
    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>>;

    /// Visits the text of each cell, which is empty if it has no value. An error gets its place.
    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<()>;

    fn words(&self, column: usize, kind: WordKind) -> Result<Words> {
        read_words(self, column, kind)
    }

    /// For each column, what the first pass would have made of it if it is one of those that were
    /// deferred and are `wanted` now, in order, or else `Unread`. It keeps to its own thread.
    fn parse_numbers(&self, _wanted: &[usize]) -> Result<Vec<ParsedColumn>> {
        Ok(ParsedColumns::unread(self.names().len(), 0).columns)
    }

    /// A hash of each cell of a column, or 0 if it is empty.
    fn hashes(&self, column: usize) -> Vec<u64> {
        let mut hashes = Vec::new();
        // A column that cannot be read is no signal, and says so if a query asks for it.
        let _ = self.each_text(column, &mut |cell| {
            let mut hasher = DefaultHasher::new();
            cell.hash(&mut hasher);
            hashes.push(if cell.is_empty() { 0 } else { hasher.finish() });
            Ok(Flow::Continue)
        });
        hashes
    }

    /// Whether its times are floats that are printed with more digits than they hold.
    fn are_long_floats(&self, times: &Times) -> bool {
        times.are_long_floats()
    }

    /// The bytes of the file that it keeps in memory.
    fn bytes(&self) -> usize {
        0
    }

    /// How its numbers are written, if its cells are text.
    fn notation(&self) -> Option<Notation> {
        None
    }

    /// The unit that a column of times is said to have, by its name or otherwise.
    fn time_unit(&self, column: usize) -> Option<TimeUnit> {
        time_unit::in_name(&self.names()[column])
    }

    /// The unit that a row under the names gives a column.
    fn unit(&self, _column: usize) -> Option<&str> {
        None
    }

    /// The run of each row, if the file's format marks them.
    fn runs(&self) -> Option<Words> {
        None
    }

    /// The channel of each row, if channels keep their own times and so may share instants.
    fn channels(&self) -> Option<&[usize]> {
        None
    }

    /// The column that answers to any name, since it has none of its own.
    fn only_signal(&self) -> Option<usize> {
        None
    }

    /// Whether a column is part of a pandas index, which describes the rows and holds no trace.
    fn is_index(&self, _column: usize) -> bool {
        false
    }

    /// What `numbers` would give, if it is in memory already.
    fn borrowed(&self, _column: usize) -> Option<BorrowedValues> {
        None
    }

    /// Whether another program can write to its memory.
    fn is_shared(&self) -> bool {
        false
    }

    /// Refuses a column that its owner has written to since it was loaded.
    fn check_unchanged(&self, _column: usize) -> Result<()> {
        Ok(())
    }

    /// How a message refers to a column.
    fn describe(&self, column: usize) -> String {
        names::describe(self.names(), column)
    }

    /// The error that `describe` makes of one cell, with its place.
    fn error_at(
        &self,
        row: usize,
        column: usize,
        describe: &dyn Fn(&str) -> DataError,
    ) -> DataError {
        // No pass notes where its cells were, so the column is read again as far as this one.
        let mut rows = 0..;
        let outcome = self.each_text(column, &mut |cell| {
            if rows.next() == Some(row) {
                Err(describe(cell))
            } else {
                Ok(Flow::Continue)
            }
        });
        outcome
            .err()
            .unwrap_or_else(|| describe("").at(self.file()))
    }
}

/// Reads a column of so many `rows` as times, from the text of its cells.
pub fn read_times(
    table: &dyn RawTable,
    column: usize,
    rows: usize,
    time_format: Option<&str>,
    at_first_cell: impl FnOnce(DataError) -> DataError,
) -> Result<ParsedColumn> {
    let calendar = read_calendar(table, column, time_format, at_first_cell)?;
    let notation = table.notation().unwrap_or(Notation::POINTS);

    let mut times = ParsedColumn::times(rows, calendar);
    table.each_text(column, &mut |cell| {
        times.push(cell, notation)?;
        Ok(Flow::Continue)
    })?;
    Ok(times)
}

/// The spelling of times and their leap seconds each depend on the whole column.
pub fn read_calendar(
    table: &dyn RawTable,
    column: usize,
    time_format: Option<&str>,
    at_first_cell: impl FnOnce(DataError) -> DataError,
) -> Result<Calendar> {
    Calendar::of(
        time_format,
        |visit| table.each_text(column, visit),
        at_first_cell,
    )?
    .with_leap_seconds(|visit| table.each_text(column, visit))
}

/// Reads a column as words, from the text of its cells.
pub fn read_words(
    table: &(impl RawTable + ?Sized),
    column: usize,
    kind: WordKind,
) -> Result<Words> {
    let mut words = Words::default();
    table.each_text(column, &mut |cell| {
        words.push_cell(cell, kind)?;
        Ok(Flow::Continue)
    })?;
    Ok(words)
}
