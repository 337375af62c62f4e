//! Works out how a delimited file is written, from its first lines.

use std::ops::Range;

use super::Format;
use super::header::{self, Header, Kind, Row, Wanted};
use super::heading::Heading;
use super::number::{Evidence, Notation, is_numeral};
use super::records::{Records, SPACES, clean};
use super::units::Quantity;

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
    pub heading: Heading,
}

impl Dialect {
    pub fn of(text: &str, wanted: &Wanted, format: &Format) -> Self {
        let (mut start, declared) = match text.as_bytes() {
            [b's', b'e', b'p', b'=', mark @ 0..128, b'\r' | b'\n', ..] => (6, Some(*mark)),
            _ => (0, None),
        };
        match (format.header, format.skip) {
            (Some(0), Some(lines)) => start = after_lines(text, 0, lines),
            (Some(line @ 1..), _) => start = after_lines(text, 0, line - 1),
            _ => {}
        }
        let (sample, declared) = (
            start..start + sample_end(&text[start..]),
            format.separator.or(declared),
        );
        let (mut separator, mut rows) = match declared {
            Some(separator) => (separator, Row::read_all(text, sample.clone(), separator)),
            None => split_best(text, sample.clone(), wanted),
        };
        let may_be_marks = declared.is_none() && !wanted.has_time && format.decimal != Some('.');
        let is_split_within_cells = match separator {
            b',' => may_be_marks && is_one_column(text, &rows, is_numeral),
            SPACES => {
                declared.is_none()
                    && !wanted.has_time
                    && is_one_column(text, &rows, |cell| Quantity::of(cell).is_some())
            }
            _ => false,
        };
        if is_split_within_cells {
            separator = b';';
            rows = Row::read_all(text, sample, separator);
        }
        let header = match (format.header, rows.first()) {
            (None, _) => header::find(&rows, wanted, separator),
            (Some(1..), Some(row)) => Header::named(row, row, separator),
            _ => Header::unnamed(
                header::commonest(rows.iter().map(|row| row.cells.len())),
                start,
            ),
        };
        let first = format
            .skip
            .map_or(header.data, |lines| after_lines(text, header.end, lines));
        let body = first..data_end(text, separator).max(first);
        let notation = match format.decimal {
            Some(mark) => Notation::with_decimal(mark),
            None => notation(text, body.clone(), separator),
        };

        // Without times, a row that `skip:` leaves out may rightly occur again.
        let is_skipped_data = format.skip.is_some() && !wanted.has_time;
        let heading = Heading::new(
            &text[..if is_skipped_data { header.end } else { first }],
            separator,
        );
        Self {
            separator,
            names: header.names,
            notation,
            body,
            heading,
        }
    }
}

fn line_ends(text: &str) -> impl Iterator<Item = usize> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
    ends.filter(|&end| !text[end..].starts_with("\r\n"))
}

/// Where the text goes on after some lines. `from` is a line's start, or within the CR LF before it.
fn after_lines(text: &str, mut from: usize, lines: usize) -> usize {
    from += usize::from(text[..from].ends_with('\r') && text[from..].starts_with('\n'));
    let Some(last) = lines.checked_sub(1) else {
        return from;
    };
    line_ends(&text[from..])
        .nth(last)
        .map_or(text.len(), |end| from + end + 1)
}

/// Very wide rows give as much to go on in fewer lines.
fn sample_end(text: &str) -> usize {
    let mut ends = line_ends(text).enumerate();
    let last = ends.find(|&(line, end)| line >= SAMPLE_LINES || (line >= 50 && end > 1 << 20));
    last.map_or(text.len(), |(_, end)| end + 1)
}

/// Splits with a separator that shows a wanted name, and of those the one that leaves most of the
/// text in cells that are numbers or times.
fn split_best(text: &str, sample: Range<usize>, wanted: &Wanted) -> (u8, Vec<Row>) {
    let count = |mark| memchr::memchr_iter(mark, text[sample.clone()].as_bytes()).count();
    let mut best = None;
    let mut best_rank = (false, 0);
    let mut best_score = 0;
    for separator in SEPARATORS.into_iter().filter(|&mark| count(mark) > 0) {
        let rows = Row::read_all(text, sample.clone(), separator);
        let is_header = |row: &Row| !row.is_comment && row.filled() > 1 && wanted.is_in(row);

        // A wanted name may be a word of a title, so the separator must split the data too.
        // Spaces come last, and split many a cell, so they must do it better than any mark.
        let score = if separator == SPACES && ends_without_values(&rows) {
            0
        } else {
            score(&rows)
        };
        let splits = if separator == SPACES {
            score > best_score || (best_score == 0 && !rows.iter().any(Row::has_values))
        } else {
            score > 0 || rows.last().is_some_and(|row| row.cells.len() > 1)
        };
        best_score = best_score.max(score);

        let rank = (splits && rows.iter().any(is_header), score);
        if rank > best_rank {
            (best, best_rank) = (Some((separator, rows)), rank);
        }
    }
    if let Some(best) = best {
        return best;
    }
    let commonest = [b'\t', b';', b',']
        .into_iter()
        .max_by_key(|&mark| count(mark))
        .unwrap_or(b',');
    (commonest, Row::read_all(text, sample, commonest))
}

/// Whether the numbers that a split has found are only those of a preamble.
fn ends_without_values(rows: &[Row]) -> bool {
    !rows
        .iter()
        .rev()
        .filter(|row| !row.is_comment)
        .take(2)
        .any(Row::has_values)
}

fn score(rows: &[Row]) -> usize {
    let data: Vec<_> = rows.iter().filter(|row| row.has_values()).collect();
    let split: Vec<_> = data.iter().filter(|row| row.filled() > 1).collect();
    // A separator that only splits a title is not the file's.
    if split.len() * 2 <= data.len() && data.last().is_none_or(|row| row.filled() < 2) {
        return 0;
    }
    let width = header::commonest(split.iter().map(|row| row.cells.len()));
    let cells = data
        .iter()
        .filter(|row| row.cells.len() == width)
        .flat_map(|row| &row.cells);
    let values =
        cells.filter(|cell| cell.kind == Kind::Value || Quantity::of(&cell.text).is_some());
    values.map(|cell| cell.text.len()).sum()
}

/// Whether each whole line is one cell under one name, as with `1,5` or `9 V`.
fn is_one_column(text: &str, rows: &[Row], is_cell: fn(&str) -> bool) -> bool {
    let first = rows.iter().position(Row::has_values).unwrap_or(0);
    let is_number = |row: &Row| !row.has_values() || is_cell(text[row.span.clone()].trim());
    first > 0
        && rows[first - 1].cells.len() == 1
        && !rows[first - 1].is_comment
        && rows[first..].iter().all(is_number)
}

/// The end of the last line that holds more than separators.
fn data_end(text: &str, separator: u8) -> usize {
    let is_padding = |c: char| c.is_whitespace() || ['"', '\x1a', separator.into()].contains(&c);
    let filled = text.trim_end_matches(is_padding).len();
    text[filled..]
        .find(['\r', '\n', '\x1a'])
        .map_or(text.len(), |end| filled + end)
}

fn notation(text: &str, body: Range<usize>, separator: u8) -> Notation {
    let bytes = text[body.clone()].as_bytes();
    let comma = memchr::memchr(if separator == b',' { b'"' } else { b',' }, bytes);
    // Between semicolons, a point may stand between thousands.
    let doubtful = comma.or_else(|| {
        (separator == b';')
            .then(|| memchr::memchr(b'.', bytes))
            .flatten()
    });
    let Some(first) = doubtful else {
        return Notation::POINTS;
    };

    // The numbers before the first mark count too.
    let before = &bytes[..first.saturating_sub(EVIDENCE_BYTES / 2)];
    let start = body.start + memchr::memrchr2(b'\r', b'\n', before).map_or(0, |end| end + 1);

    let mut records = Records::new(text, start..body.end, separator);
    let mut evidence = Evidence::default();
    while let Some(record) = records
        .read()
        .filter(|r| r.span.start - start < EVIDENCE_BYTES)
    {
        for (column, cell) in record.cells.iter().map(|cell| clean(cell)).enumerate() {
            let quantity = Some(cell)
                .filter(|cell| !cell.ends_with(|c: char| c.is_ascii_digit()))
                .and_then(Quantity::of);
            evidence.observe(column, quantity.map_or(cell, |quantity| quantity.number));
        }
        if comma.is_none() && evidence.has_decimal_points() {
            break;
        }
    }
    evidence.notation(separator)
}
