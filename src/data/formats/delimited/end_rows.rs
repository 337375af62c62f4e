//! The first row of data and the last, which show what each column holds.

use std::ops::Range;

use super::dialect::Dialect;
use super::records::{Records, comment};
use crate::data::cells::quantity::Quantity;
use crate::data::files::last_line_start;
use crate::data::table::time_column::Content;
use crate::data::table::time_names::is_time_unit;

const DAY_DIRECTIVES: [&str; 5] = ["%d", "%e", "%j", "%D", "%F"];

/// Their clean cells.
pub struct EndRows {
    first: Vec<String>,
    /// `None` if it is still to come.
    last: Option<Vec<String>>,
}

impl EndRows {
    pub fn of(text: &[u8], dialect: &Dialect) -> Self {
        let body = dialect.body.clone();
        let last_line = body.start + last_line_start(&text[body.clone()]);
        Self {
            last: Some(first_row(text, last_line..body.end, dialect.separator)),
            first: first_row(text, body, dialect.separator),
        }
    }

    pub fn of_stream(text: &[u8], dialect: &Dialect) -> Self {
        Self {
            last: None,
            ..Self::of(text, dialect)
        }
    }

    pub fn content(&self, column: usize, time_format: Option<&str>) -> Content {
        let first = self.first.get(column).map_or("", String::as_str);

        // Dates are joined to the time of day only where they change, and a format has room for them.
        let has_room_for_dates =
            time_format.is_none_or(|format| DAY_DIRECTIVES.iter().any(|day| format.contains(day)));
        match &self.last {
            _ if !has_room_for_dates => Content::of(first, first),
            Some(last) => Content::of(first, last.get(column).map_or("", String::as_str)),
            // A stream that goes on for long enough comes to another day.
            None => match Content::of(first, first) {
                Content::Dates => Content::SeveralDates,
                content => content,
            },
        }
    }

    /// What follows the number in a column of times, as in `0.5 s`.
    pub fn time_unit(&self, column: usize) -> Option<String> {
        let unit = Quantity::of(self.first.get(column)?)?.unit;
        is_time_unit(unit).then(|| unit.into())
    }
}

fn first_row(text: &[u8], within: Range<usize>, separator: u8) -> Vec<String> {
    let mut records = Records::new(text, within, separator);
    while let Some(record) = records.read() {
        let cells = record.clean_cells();
        if cells.iter().any(|cell| !cell.is_empty()) && comment(&cells[0]).is_none() {
            return cells;
        }
    }
    Vec::new()
}
