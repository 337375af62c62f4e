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

    /// False if none of these has a first cell that is written so, apart from outer quotes and spaces.
    #[inline]
    pub fn may_start_with(&self, cell: &[u8]) -> bool {
        let mut firsts = self.rows.iter().map(|row| row[0].as_bytes());
        firsts.any(|first| {
            // The rows of `run_7` must not all take the slow way for the sake of the name `run`.
            let is_longer = cell.get(first.len()).is_some_and(u8::is_ascii_graphic);
            first.first() == cell.first()
                && (first.contains(&b'"') || (!is_longer && cell.starts_with(first)))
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
