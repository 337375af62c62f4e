//! Works out how a delimited file is written, from its first lines.

use std::ops::Range;

use super::first_rows::{Row, Wanted, mode};
use super::header::Header;
use super::preamble::Preamble;
use super::records::{Records, clean};
use super::separator::Split;
use super::unit_words::is_type;
use crate::data::cells::evidence::Evidence;
use crate::data::cells::number::Notation;
use crate::data::cells::quantity::Quantity;
use crate::data::files::{Text, last_line_start, line_ends};
use crate::data::options::Format;
use crate::data::table::time_unit;
use crate::logic::TimeUnit;

/// The header must come within this many lines.
const SAMPLE_LINES: usize = 1000;
/// How much of the data is searched for numbers that show their decimal mark.
const EVIDENCE_BYTES: usize = 1 << 20;
/// What some old programs end a file with.
const END_OF_FILE: char = '\x1a';

#[derive(Clone)]
pub struct Dialect {
    pub separator: u8,
    /// One for each column, empty where it has no name.
    pub names: Vec<String>,
    /// For each column, the unit that the first row under the names gives it.
    pub units: Vec<Option<String>>,
    /// For each column, the unit of time that a row under the names gives it.
    pub time_units: Vec<Option<TimeUnit>>,
    /// Where the rows of data lie in the text.
    pub body: Range<usize>,
    pub notation: Notation,
    pub preamble: Preamble,
}

impl Dialect {
    pub fn of(text: &Text, wanted: &Wanted, format: &Format) -> Self {
        let bytes = text.as_bytes();
        let start = sample_start(bytes, format);
        let sample = start..start + sample_length(&bytes[start..]);
        let head = text.slice(0..sample.end);
        let Split { separator, rows } = match format.separator.or(declared_separator(bytes)) {
            Some(separator) => Split::by(separator, head, sample),
            None if format.header.is_none()
                && format.skip.is_none()
                && let Some(split) = Split::of_tidy(head, sample.clone(), wanted) =>
            {
                split
            }
            None => Split::guess(head, sample, wanted, format.decimal),
        };

        let header = match (format.header, rows.first()) {
            (None, _) => Header::find(&rows, wanted, separator),
            // The sample starts at the line that was given.
            (Some(1..), Some(row)) => Header::named(row, row, separator),
            _ => Header::unnamed(mode(rows.iter().map(|row| row.cells.len())), start),
        };
        let data_start = format.skip.map_or(header.data_start, |lines| {
            after_lines(bytes, header.end, lines)
        });
        let body = data_start..data_end(text, separator).max(data_start);

        let notation = match format.decimal {
            Some(mark) => Notation::with_decimal(mark),
            None => notation(text, body.clone(), separator),
        };

        // Without times, a row that `skip:` leaves out may rightly occur again.
        let skips_data = format.skip.is_some() && !wanted.has_time;
        let preamble_end = if skips_data { header.end } else { data_start };
        Self {
            separator,
            units: under_names(&rows, &header, data_start)
                .next()
                .map(units)
                .unwrap_or_default(),
            time_units: time_units(&rows, &header, data_start),
            names: header.names,
            body,
            notation,
            preamble: Preamble::new(&bytes[..preamble_end], separator),
        }
    }

    /// The unit that the header gives a column of times.
    pub fn time_unit(&self, column: usize) -> Option<TimeUnit> {
        let below = self.time_units.get(column).copied().flatten();
        below.or_else(|| time_unit::in_name(&self.names[column]))
    }
}

fn under_names<'a>(
    rows: &'a [Row<'a>],
    header: &Header,
    data_start: usize,
) -> impl Iterator<Item = &'a Row<'a>> + use<'a> {
    let between = match header.end {
        0 => 0..0,
        end => end..data_start,
    };
    rows.iter()
        .filter(move |row| between.contains(&row.span.start))
}

fn units(row: &Row) -> Vec<Option<String>> {
    let cells = row.cells.iter().map(|cell| {
        let unit = cell.text.trim_matches(['#', ' ', '(', ')', '[', ']']);
        let is_rule = unit.chars().all(|c| "-=_".contains(c));
        (row.is_mostly_units() && !is_rule && !is_type(unit)).then(|| unit.into())
    });
    cells.collect()
}

fn time_units(rows: &[Row], header: &Header, data_start: usize) -> Vec<Option<TimeUnit>> {
    let mut units = vec![None; header.names.len()];
    for row in under_names(rows, header, data_start) {
        for (unit, cell) in units.iter_mut().zip(&row.cells) {
            *unit = unit.or(time_unit::in_cell(cell.text.trim_start_matches('#')));
        }
    }
    units
}

/// Excel takes a first line such as `sep=;` to name the separator.
fn declared_separator(text: &[u8]) -> Option<u8> {
    match text.strip_prefix(b"sep=")? {
        [mark @ 0..128, b'\r' | b'\n', ..] => Some(*mark),
        _ => None,
    }
}

fn sample_start(text: &[u8], format: &Format) -> usize {
    match (format.header, format.skip) {
        (Some(0), Some(lines)) => after_lines(text, 0, lines),
        (Some(line @ 1..), _) => after_lines(text, 0, line - 1),
        _ if declared_separator(text).is_some() => "sep=;\n".len(),
        _ => 0,
    }
}

fn sample_length(text: &[u8]) -> usize {
    // Very wide rows give as much to go on in fewer lines.
    let last = line_ends(text)
        .enumerate()
        .find(|&(line, end)| line >= SAMPLE_LINES || (line >= 50 && end > 1 << 20));
    last.map_or(text.len(), |(_, end)| end + 1)
}

/// Where the text goes on after some lines, from the start of one.
pub fn after_lines(text: &[u8], mut from: usize, lines: usize) -> usize {
    // A record that ends in CR LF leaves its LF to the next.
    from += usize::from(text[..from].ends_with(b"\r") && text[from..].starts_with(b"\n"));

    let Some(last) = lines.checked_sub(1) else {
        return from;
    };
    line_ends(&text[from..])
        .nth(last)
        .map_or(text.len(), |end| from + end + 1)
}

/// The end of the last line that holds more than separators.
fn data_end(text: &Text, separator: u8) -> usize {
    let padding = ['"', END_OF_FILE, separator.into()];
    let mut filled = text.len();
    while filled > 0 {
        let start = text.floor_char_boundary(filled - 1);
        let last = text.slice(start..filled);
        if !last.starts_with(|c: char| c.is_whitespace() || padding.contains(&c)) {
            break;
        }
        filled = start;
    }

    // That line keeps its own closing quote and empty cells.
    text.slice(filled..text.len())
        .find(['\r', '\n', END_OF_FILE])
        .map_or(text.len(), |end| filled + end)
}

fn notation(text: &Text, body: Range<usize>, separator: u8) -> Notation {
    // Between commas, a number can hold one only within quotes.
    let first_comma = text.find(if separator == b',' { b'"' } else { b',' }, body.clone());
    let first_doubt = match first_comma {
        // Between semicolons, a point may stand between thousands.
        None if separator == b';' => text.find(b'.', body.clone()),
        _ => first_comma,
    };
    let Some(first_doubt) = first_doubt else {
        return Notation::POINTS;
    };

    // The numbers before the first mark count too.
    let earliest = first_doubt
        .saturating_sub(EVIDENCE_BYTES / 2)
        .max(body.start);
    let start = body.start + last_line_start(&text.as_bytes()[body.start..earliest]);

    let mut records = Records::new(text.as_bytes(), start..body.end, separator);
    let mut evidence = Evidence::default();
    while let Some(record) = records
        .read()
        .filter(|record| record.span.start - start < EVIDENCE_BYTES)
    {
        for (column, cell) in record.cells.iter().enumerate() {
            evidence.observe(column, without_unit(clean(cell)));
        }
        // With no comma anywhere, one decimal point settles it.
        if first_comma.is_none() && evidence.has_decimal_points() {
            break;
        }
    }
    evidence.notation(separator)
}

fn without_unit(cell: &str) -> &str {
    // Nearly every cell ends in a digit, and is spared the search for a unit.
    if cell.ends_with(|c: char| c.is_ascii_digit()) {
        cell
    } else {
        Quantity::or_plain(cell).number
    }
}
