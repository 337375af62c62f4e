//! Splits delimited text into records, with the `csv` crate.

use std::ops::Range;

use crate::data::cells::markers::is_placeholder;

/// The separator that stands for any run of spaces and tabs.
pub const SPACES: u8 = b' ';
pub const LINE_ENDS: [char; 2] = ['\r', '\n'];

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
    text: &'a [u8],
    start: usize,
    separator: u8,
    reader: csv::Reader<&'a [u8]>,
    record: csv::StringRecord,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], within: Range<usize>, separator: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            // Titles and short rows have widths of their own, which the caller judges.
            .flexible(true)
            .from_reader(&text[within.clone()]);
        Self {
            text,
            start: within.start,
            separator,
            reader,
            record: csv::StringRecord::new(),
        }
    }

    pub fn read(&mut self) -> Option<Record<'_>> {
        let from = self.position();
        // Reading cannot fail: the text is in memory, is UTF-8, and may have rows of any length.
        if !self.reader.read_record(&mut self.record).unwrap_or(false) {
            return None;
        }

        // The reader passes over blank lines first, which are no part of the record.
        let end = self.position();
        let start = from + leading_line_ends(&self.text[from..end]);

        let cells = if self.separator == SPACES {
            // The reader makes an empty cell between each two spaces, and knows nothing of tabs.
            let words = self.record.iter().flat_map(|cell| cell.split('\t'));
            words.filter(|word| !word.is_empty()).collect()
        } else {
            self.record.iter().collect()
        };
        Some(Record {
            span: start..end,
            cells,
        })
    }

    fn position(&self) -> usize {
        self.start + self.reader.position().byte() as usize
    }
}

/// A cell without outer spaces, or the quotes that a space before them hid from the splitter.
pub fn clean(cell: &str) -> &str {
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
