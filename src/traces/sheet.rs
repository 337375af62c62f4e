//! A delimited file, row by row.
//!
//! The text is kept, so that the first pass need not note where anything was: a message, or a
//! column that the pass left out, reads it again.

use super::dialect::Dialect;
use super::files::TextFile;
use super::number::is_numeral;
use super::records::{Records, SPACES, clean, comment};
use super::{ColumnKind, DataError, names, quoted};
use crate::progress::checkpoint;

/// The columns that say which trace and instant a row belongs to.
#[derive(Clone, Copy, Default)]
pub struct Roles {
    pub id: Option<usize>,
    pub time: Option<usize>,
    pub label: Option<usize>,
}

pub struct Sheet {
    pub file: TextFile,
    pub dialect: Dialect,
    pub roles: Roles,
    /// Whether a row of empty cells counts, as it does where each row takes up time.
    pub keeps_empty_rows: bool,
}

impl Sheet {
    pub fn width(&self) -> usize {
        self.dialect.names.len()
    }

    pub fn body(&self) -> &str {
        &self.file.text[self.dialect.body.clone()]
    }

    /// An upper bound on the number of rows, unless the file mixes line ends.
    pub fn count_lines(text: &str) -> usize {
        let count = |end| memchr::memchr_iter(end, text.as_bytes()).count();
        1 + Some(count(b'\n')).filter(|&lines| lines > 0).unwrap_or_else(|| count(b'\r'))
    }

    /// Whether a record is a row of data, and not a comment or a blank.
    pub fn is_row(&self, cells: &[&str]) -> bool {
        if cells.iter().all(|cell| clean(cell).is_empty()) {
            return self.keeps_empty_rows && (cells.len() > 1 || cells == [""]);
        }
        let Some(rest) = comment(cells[0]) else { return true };
        // `#7` may be the name of a run, but before a time or a signal the mark hides the row.
        let is_name = [self.roles.id, self.roles.label].contains(&Some(0))
            || (self.roles.time != Some(0)
                && !is_numeral(rest)
                && cells.iter().any(|cell| is_numeral(clean(cell))));
        is_name && cells.len() == self.width() && rest.starts_with(char::is_alphanumeric)
    }

    /// Refuses a row whose cells could not be matched to their columns.
    pub fn check_width(&self, cells: &[&str]) -> Result<(), DataError> {
        let extra = cells.iter().skip(self.width()).find(|cell| !clean(cell).is_empty());
        let is_short = self.dialect.separator == SPACES && cells.len() < self.width();
        if extra.is_none() && !is_short {
            return Ok(());
        }
        let row = cells.join(&char::from(self.dialect.separator).to_string());
        let (row, count, width) = (quoted(&row), cells.len(), self.width());
        let error = DataError::unplaced(format!("the row {row} has {count} cells, not {width}"));
        Err(error.with_hint(if is_short {
            "spaces cannot show which cell is empty; separate the cells with commas"
        } else {
            "name every column in the header, and quote any cell that holds the separator"
        }))
    }

    /// Refuses a last row of totals, which would pass for a sample or a trace.
    pub fn refuse_totals(&self) -> Result<(), DataError> {
        let start = self.body().rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let first = clean(
            self.body()[start..].split(char::from(self.dialect.separator)).next().unwrap_or(""),
        );
        let is_total =
            ["total", "totals", "sum"].iter().any(|word| first.eq_ignore_ascii_case(word));
        if !is_total || self.body()[..start].contains(first) {
            return Ok(());
        }
        let place = self.file.place(self.dialect.body.start + start);
        Err(DataError::new(
            &place,
            format!("the row {} looks like a summary, not data", quoted(first)),
        )
        .with_hint("remove it, or start it with `#`"))
    }

    /// Calls `visit` with the cells of each row, and gives any error the row's place.
    pub fn each_row(
        &self,
        mut visit: impl FnMut(&[&str]) -> Result<(), DataError>,
    ) -> Result<(), DataError> {
        let (text, body) = (&self.file.text, &self.dialect.body);
        let mut records = Records::new(text, body.clone(), self.dialect.separator);
        while let Some(record) = records.read() {
            checkpoint();
            let place = |error: DataError| error.at(&self.file.place(record.span.start));
            // An open quote takes in the rest of the file, which would lose its rows silently.
            if record.span.end == body.end
                && record.cells.iter().any(|cell| cell.trim_end().contains(['\n', '\r']))
                && text[record.span.clone()].matches('"').count() % 2 == 1
            {
                return Err(place(DataError::unplaced("a quote in this row is never closed")));
            }
            if self.is_row(&record.cells) {
                self.check_width(&record.cells)
                    .and_then(|()| visit(&record.cells))
                    .map_err(place)?;
            }
        }
        Ok(())
    }

    /// The error that `describe` makes of one cell, with its place.
    pub fn error_at(
        &self,
        row: usize,
        column: usize,
        describe: impl Fn(&str) -> DataError,
    ) -> DataError {
        let mut rows = 0..;
        let found = self.each_row(|cells| {
            if rows.next() == Some(row) { Err(describe(cell(cells, column))) } else { Ok(()) }
        });
        found.err().unwrap_or_else(|| describe("").at(&self.file.name))
    }

    /// A column's value in each row, or its first bad cell.
    pub fn read_column(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>, DataError> {
        let (mut values, name) = (Vec::new(), names::describe(&self.dialect.names, column));
        self.each_row(|cells| {
            values.push(self.dialect.notation.sample(cell(cells, column), kind, &name)?);
            Ok(())
        })?;
        Ok(values)
    }
}

/// A row's clean cell. A short row ends in empty cells.
pub fn cell<'a>(cells: &[&'a str], column: usize) -> &'a str {
    cells.get(column).map_or("", |cell| clean(cell))
}
