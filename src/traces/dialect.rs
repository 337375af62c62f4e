//! Works out how a delimited file is written, from its first lines.

use std::ops::Range;

use super::header::{self, Kind, Row, Wanted};
use super::number::{Evidence, Notation, is_numeral};
use super::records::{Records, SPACES, clean};

/// The header must come within this many lines.
const SAMPLE_LINES: usize = 1000;
/// How much of the data is searched for numbers that show their decimal mark.
const EVIDENCE_BYTES: usize = 1 << 20;
/// In order of preference.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', SPACES];

pub struct Dialect {
    pub separator: u8,
    /// One for each column, empty where it has no name.
    pub names: Vec<String>,
    /// Where the rows of data lie in the text.
    pub body: Range<usize>,
    pub notation: Notation,
}

impl Dialect {
    pub fn of(text: &str, wanted: &Wanted) -> Self {
        let (start, declared) = match text.as_bytes() {
            [b's', b'e', b'p', b'=', mark, b'\r' | b'\n', ..] => (6, Some(*mark)),
            _ => (0, None),
        };
        let sample = start..sample_end(text).max(start);
        let (mut separator, mut rows) = match declared {
            Some(separator) => (separator, Row::read_all(text, sample.clone(), separator)),
            None => split_best(text, sample.clone(), wanted),
        };
        if separator == b',' && declared.is_none() && !wanted.has_time && is_one_column(text, &rows)
        {
            separator = b';';
            rows = Row::read_all(text, sample, separator);
        }
        let (names, first) = header::find(&rows, wanted, separator);
        let body = first..data_end(text, separator).max(first);
        Self { separator, names, notation: notation(text, body.clone(), separator), body }
    }
}

/// Very wide rows give as much to go on in fewer lines.
fn sample_end(text: &str) -> usize {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
    let mut ends = ends.filter(|&end| !text[end..].starts_with("\r\n")).enumerate();
    let last = ends.find(|&(line, end)| line >= SAMPLE_LINES || (line >= 50 && end > 1 << 20));
    last.map_or(text.len(), |(_, end)| end + 1)
}

/// Splits with a separator that shows a wanted name, and of those the one that leaves most of the
/// text in cells that are numbers or times.
fn split_best(text: &str, sample: Range<usize>, wanted: &Wanted) -> (u8, Vec<Row>) {
    let count = |mark| memchr::memchr_iter(mark, text[sample.clone()].as_bytes()).count();
    let (mut best, mut best_rank) = (None, (false, 0));
    for separator in SEPARATORS.into_iter().filter(|&mark| count(mark) > 0) {
        let rows = Row::read_all(text, sample.clone(), separator);
        let is_header =
            |row: &Row| !row.is_comment && row.filled() > 1 && row.holds_any(&wanted.names);
        let rank = (rows.iter().any(is_header), score(&rows));
        if rank > best_rank {
            (best, best_rank) = (Some((separator, rows)), rank);
        }
    }
    if let Some(best) = best {
        return best;
    }
    let commonest = [b'\t', b';', b','].into_iter().max_by_key(|&mark| count(mark)).unwrap_or(b',');
    (commonest, Row::read_all(text, sample, commonest))
}

fn score(rows: &[Row]) -> usize {
    let data: Vec<_> = rows.iter().filter(|row| row.has_values()).collect();
    let split: Vec<_> = data.iter().filter(|row| row.filled() > 1).collect();
    // A separator that only splits a title is not the file's.
    if split.len() * 2 <= data.len() && data.last().is_none_or(|row| row.filled() < 2) {
        return 0;
    }
    let width = header::commonest(split.iter().map(|row| row.cells.len()));
    let cells = data.iter().filter(|row| row.cells.len() == width).flat_map(|row| &row.cells);
    cells.filter(|cell| cell.kind == Kind::Value).map(|cell| cell.text.len()).sum()
}

/// Whether the commas are the decimal marks of one column, under its one name.
fn is_one_column(text: &str, rows: &[Row]) -> bool {
    let first = rows.iter().position(Row::has_values).unwrap_or(0);
    let is_number = |row: &Row| !row.has_values() || is_numeral(text[row.span.clone()].trim());
    first > 0
        && rows[first - 1].cells.len() == 1
        && !rows[first - 1].is_comment
        && rows[first..].iter().all(is_number)
}

/// The end of the last line that holds more than separators.
fn data_end(text: &str, separator: u8) -> usize {
    let is_padding = |c: char| c.is_whitespace() || ['"', '\x1a', separator.into()].contains(&c);
    let filled = text.trim_end_matches(is_padding).len();
    text[filled..].find(['\r', '\n', '\x1a']).map_or(text.len(), |end| filled + end)
}

fn notation(text: &str, body: Range<usize>, separator: u8) -> Notation {
    // Without a comma in any cell, there is nothing to decide.
    let telltale = if separator == b',' { b'"' } else { b',' };
    let Some(first) = memchr::memchr(telltale, text[body.clone()].as_bytes()) else {
        return Notation::POINTS;
    };
    let line = text[body.start..body.start + first].rfind(['\r', '\n']).map_or(0, |end| end + 1);
    let start = body.start + if line < EVIDENCE_BYTES / 2 { 0 } else { line };
    let mut records = Records::new(text, start..body.end, separator);
    let mut evidence = Evidence::default();
    while let Some(record) = records.read().filter(|r| r.span.start - start < EVIDENCE_BYTES) {
        record.cells.iter().for_each(|cell| evidence.observe(clean(cell)));
    }
    evidence.notation(separator)
}
