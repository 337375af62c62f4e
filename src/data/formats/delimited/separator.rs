//! Finds the mark between a file's cells, by splitting its first rows with each in turn.
//!
//! A separator that shows a wanted name wins. Among equals, it is the one that leaves most of the
//! text in cells that are values:
//!
//! ```text
//! 0;1,5    by `;`   0 | 1,5     4 characters in values
//!          by `,`   0;1 | 5     1
//! ```

use std::ops::Range;

use super::first_rows::{Kind, Row, Wanted, mode};
use super::records::SPACES;
use crate::data::cells::number::is_numeral;
use crate::data::cells::quantity::Quantity;

/// In order of preference.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', SPACES];

/// The first rows of a file, as one separator splits them.
pub struct Split<'a> {
    pub separator: u8,
    pub rows: Vec<Row<'a>>,
}

/// Ordered by its fields, from the first.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Rank {
    shows_header: bool,
    value_characters: usize,
}

impl<'a> Split<'a> {
    pub fn by(separator: u8, text: &'a str, sample: Range<usize>) -> Self {
        Self {
            separator,
            rows: Row::read_all(text, sample, separator),
        }
    }

    /// `decimal` is the file's decimal mark, if it was given.
    pub fn guess(
        text: &'a str,
        sample: Range<usize>,
        wanted: &Wanted,
        decimal: Option<char>,
    ) -> Self {
        let best = Self::best(text, sample.clone(), wanted);

        // A file with no time may be a single column, of cells such as `1,5` or `9 V`.
        let splits_within_cells = !wanted.has_time
            && match best.separator {
                b',' => decimal != Some('.') && best.is_one_column(text, is_numeral),
                SPACES => best.is_one_column(text, |cell| Quantity::of(cell).is_some()),
                _ => false,
            };
        if splits_within_cells {
            Self::by(b';', text, sample)
        } else {
            best
        }
    }

    fn best(text: &'a str, sample: Range<usize>, wanted: &Wanted) -> Self {
        let bytes = text[sample.clone()].as_bytes();
        let mut best = None;
        let mut best_rank = Rank::default();
        let mut max_characters = 0;

        for separator in SEPARATORS.into_iter().filter(|mark| bytes.contains(mark)) {
            let split = Self::by(separator, text, sample.clone());
            let rank = split.rank(wanted, max_characters);
            max_characters = max_characters.max(rank.value_characters);
            if rank > best_rank {
                best = Some(split);
                best_rank = rank;
            }
        }

        // With neither a name nor a value to go by, the commonest mark will do.
        best.unwrap_or_else(|| {
            let marks = [b'\t', b';', b','].into_iter();
            let commonest = marks.max_by_key(|&mark| memchr::memchr_iter(mark, bytes).count());
            Self::by(commonest.unwrap_or(b','), text, sample)
        })
    }

    /// `to_beat` is the most characters that an earlier separator left in values.
    fn rank(&self, wanted: &Wanted, to_beat: usize) -> Rank {
        let is_spaces = self.separator == SPACES;
        let value_characters = if is_spaces && self.ends_without_values() {
            0
        } else {
            self.value_characters()
        };

        // A wanted name may be a word of a title, so the separator must split the data too.
        let splits_data = if is_spaces {
            // Spaces come last, and split many a cell, so they must do it better than any mark.
            value_characters > to_beat || (to_beat == 0 && !self.rows.iter().any(Row::has_values))
        } else {
            value_characters > 0 || self.rows.last().is_some_and(|row| row.cells.len() > 1)
        };
        let shows_header = splits_data
            && self
                .rows
                .iter()
                .any(|row| !row.is_comment && row.filled() > 1 && wanted.is_in(row));
        Rank {
            shows_header,
            value_characters,
        }
    }

    /// Whether the numbers that it has found are only those of a preamble.
    fn ends_without_values(&self) -> bool {
        let upwards = self.rows.iter().rev().filter(|row| !row.is_comment);
        // The very last row may be one of totals, or cut short.
        !upwards.take(2).any(Row::has_values)
    }

    fn value_characters(&self) -> usize {
        let data: Vec<&Row> = self.rows.iter().filter(|row| row.has_values()).collect();
        let split: Vec<&Row> = data
            .iter()
            .copied()
            .filter(|row| row.filled() > 1)
            .collect();
        // A separator that only splits a title is not the file's.
        if split.len() * 2 <= data.len() && data.last().is_none_or(|row| row.filled() < 2) {
            return 0;
        }

        // The wrong separator gives rows of many widths, so only the usual one counts.
        let width = mode(split.iter().map(|row| row.cells.len()));
        data.iter()
            .filter(|row| row.cells.len() == width)
            .flat_map(|row| &row.cells)
            .filter(|cell| cell.kind == Kind::Value || Quantity::of(&cell.text).is_some())
            .map(|cell| cell.text.len())
            .sum()
    }

    /// Whether each whole line of data is one cell, under one name.
    fn is_one_column(&self, text: &str, is_cell: fn(&str) -> bool) -> bool {
        let Some(first @ 1..) = self.rows.iter().position(Row::has_values) else {
            return false;
        };
        let header = &self.rows[first - 1];
        let mut data = self.rows[first..].iter().filter(|row| row.has_values());

        header.cells.len() == 1
            && !header.is_comment
            && data.all(|row| is_cell(text[row.span.clone()].trim()))
    }
}
