//! The lines above a file's data, which a logger writes again each time that it starts.

use super::records::{Records, clean};
use crate::data::cells::number::{is_numeral, starts_with_digit};

/// Only the lines nearest the data are kept, since each row is compared with them all.
const MAX_ROWS: usize = 16;

#[derive(Clone)]
pub struct Preamble {
    /// Clean cells, without empty ones at the end. No row starts with a digit.
    rows: Vec<Vec<String>>,
}

impl Preamble {
    pub fn new(above_data: &[u8], separator: u8) -> Self {
        let mut records = Records::new(above_data, 0..above_data.len(), separator);
        let mut rows = Vec::new();
        while let Some(record) = records.read() {
            let mut row = record.clean_cells();
            while row.pop_if(|cell| cell.is_empty()).is_some() {}

            // A row that `skip:` left out may be data, and a later row just the same.
            if row
                .first()
                .is_some_and(|first| !is_numeral(first) && !starts_with_digit(first))
            {
                rows.push(row);
            }
        }

        rows.drain(..rows.len().saturating_sub(MAX_ROWS));
        Self { rows }
    }

    pub fn has(&self, cells: &[&str]) -> bool {
        // Nearly every row of data is told by its first byte.
        !starts_with_digit(cells[0]) && self.rows.iter().any(|row| is_same(row, cells))
    }

    /// False if the line at the start of `text`, which has no quotes or indent, is not one of these.
    #[inline]
    pub fn may_start(&self, text: &str) -> bool {
        self.rows
            .iter()
            .filter(|row| !row[0].is_empty())
            .any(|row| {
                // The rows of `run7` must not all take the slow way for the sake of the name `run`.
                text.strip_prefix(&row[0])
                    .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
            })
    }
}

fn is_same(row: &[String], cells: &[&str]) -> bool {
    // Files that were joined end to end each bring their byte-order mark.
    let mut cells = cells
        .iter()
        .map(|cell| clean(cell.trim_start_matches('\u{feff}')));
    row.iter().all(|name| cells.next() == Some(name.as_str())) && cells.all(str::is_empty)
}
