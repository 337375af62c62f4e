//! Splits delimited text into records. The `csv` crate takes over at the first that is not one plain line.

use std::borrow::Cow;
use std::ops::Range;

pub use super::line::SPACES;
use super::line::{Split, split};
use crate::data::cells::markers::is_placeholder;

pub const LINE_ENDS: [char; 2] = ['\r', '\n'];

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Record<'a> {
    /// Where the record lies in the text.
    pub span: Range<usize>,
    /// The cells as written, without their quotes but with any outer spaces.
    pub cells: Vec<&'a str>,
}

impl Record<'_> {
    pub fn clean_cells(&self) -> Vec<String> {
        self.cells.iter().map(|cell| clean(cell).into()).collect()
    }
}

pub struct Records<'a> {
    /// As far as the last record.
    text: &'a [u8],
    separator: u8,
    /// Where the next line starts, or else where the reader did.
    start: usize,
    /// How many cells the last record had.
    width: usize,
    /// Setting one up takes as long as splitting hundreds of lines.
    reader: Option<csv::Reader<&'a [u8]>>,
    record: Option<csv::StringRecord>,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], within: Range<usize>, separator: u8) -> Self {
        let mut records = Self {
            text: &text[..within.end],
            separator,
            start: within.start,
            width: 0,
            reader: None,
            record: None,
        };
        // The crate drops a byte-order mark that it starts with.
        if text[within].starts_with(BYTE_ORDER_MARK) {
            records.start_reader();
        }
        records
    }

    pub fn read(&mut self) -> Option<Record<'_>> {
        self.split_line().or_else(|| self.read_by_crate())
    }

    /// Calls `visit` with each record's span and its clean cells, which outlast the records.
    pub fn each_clean(
        mut self,
        mut visit: impl FnMut(Range<usize>, &mut dyn Iterator<Item = Cow<'a, str>>),
    ) {
        while let Some(Record { span, cells }) = self.split_line() {
            visit(span, &mut cells.into_iter().map(|cell| clean(cell).into()));
        }
        while let Some(record) = self.read_by_crate() {
            let mut cells = record.clean_cells().into_iter().map(Cow::Owned);
            visit(record.span, &mut cells);
        }
    }

    /// `None` at the end, or once the crate has taken over.
    fn split_line(&mut self) -> Option<Record<'a>> {
        if self.reader.is_some() {
            return None;
        }
        let start = self.start + leading_line_ends(&self.text[self.start..]);
        let rest = Some(&self.text[start..]).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = str::from_utf8(&rest[..length]).ok()?;

        let mut cells = Vec::with_capacity(self.width);
        if split(line, self.separator, &mut cells) != Split::Done {
            // From the end of the line above, if there is one, a byte-order mark is not the first thing.
            self.start -= usize::from(self.width > 0);
            self.start_reader();
            return None;
        }

        self.width = cells.len().max(1);
        self.start = self.text.len().min(start + length + 1);
        Some(Record {
            span: start..self.start,
            cells,
        })
    }

    fn start_reader(&mut self) {
        let reader = csv::ReaderBuilder::new()
            .delimiter(self.separator)
            .has_headers(false)
            // Titles and short rows have widths of their own, which the caller judges.
            .flexible(true)
            .from_reader(&self.text[self.start..]);
        self.reader = Some(reader);
    }

    fn read_by_crate(&mut self) -> Option<Record<'_>> {
        let reader = self.reader.as_mut()?;
        let record = self.record.get_or_insert_default();
        let from = self.start + reader.position().byte() as usize;
        // Reading cannot fail: the text is in memory, is UTF-8, and may have rows of any length.
        if !reader.read_record(record).unwrap_or(false) {
            return None;
        }

        // The reader passes over blank lines first, which are no part of the record.
        let end = self.start + reader.position().byte() as usize;
        let start = from + leading_line_ends(&self.text[from..end]);

        let cells = if self.separator == SPACES {
            // The reader makes an empty cell between each two spaces, and knows nothing of tabs.
            let words = record.iter().flat_map(|cell| cell.split('\t'));
            words.filter(|word| !word.is_empty()).collect()
        } else {
            record.iter().collect()
        };
        Some(Record {
            span: start..end,
            cells,
        })
    }
}

/// A cell without outer spaces, or the quotes that a space before them hid from the splitter.
#[inline]
pub fn clean(cell: &str) -> &str {
    // Nearly every cell is clean already.
    if let [b'#'..=b'~'] | [b'#'..=b'~', .., b'#'..=b'~'] = cell.as_bytes() {
        return cell;
    }

    let cell = cell.trim();
    cell.strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .map_or(cell, str::trim)
}

/// A row's clean cell. A short row ends in empty cells.
pub fn cell_at<'a>(cells: &[&'a str], column: usize) -> &'a str {
    cells.get(column).map_or("", |cell| clean(cell))
}

/// What follows the mark, if a row that starts with this cell is a comment.
pub fn comment(first_cell: &str) -> Option<&str> {
    let cell = first_cell.trim_start();
    // `#N/A` starts as a comment does.
    if is_placeholder(cell) {
        return None;
    }
    ["#", "%", "//"]
        .iter()
        .find_map(|mark| cell.strip_prefix(mark))
}

#[inline]
pub fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// The length of the blank lines that some text starts with.
pub fn leading_line_ends(text: &[u8]) -> usize {
    text.iter().take_while(|byte| is_line_end(**byte)).count()
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;

    fn all(mut records: Records) -> Vec<String> {
        let mut all = Vec::new();
        while let Some(record) = records.read() {
            all.push(format!("{:?} {:?}", record.span, record.cells));
        }
        all
    }

    #[test]
    fn lines_split_as_the_csv_crate_splits_them() {
        const PARTS: [&str; 12] = [
            "1", "é", ",", ",", " ", "\t", "\"", "\"a,b\"", "\n", "\r\n", "\r", "\u{feff}",
        ];

        let mut random = Random::seed_from_u64(1);
        for _ in 0..2000 {
            let parts =
                (0..random.random_range(0..14)).map(|_| *PARTS.choose(&mut random).unwrap());
            let text: String = parts.collect();
            let separator = *b", ".choose(&mut random).unwrap();

            let records = Records::new(text.as_bytes(), 0..text.len(), separator);
            let mut by_crate = Records::new(text.as_bytes(), 0..text.len(), separator);
            by_crate.start_reader();
            assert_eq!(all(records), all(by_crate), "{text:?}");
        }
    }
}
