//! The fast way from delimited text to its columns, for text without quotes.
//!
//! Each line end then ends a row, so pieces of the file are read in parallel. A number is parsed in
//! the same step that finds its end, as a whole number and a count of decimals:
//!
//! ```text
//! -12.5,     size 125, 1 decimal, ends at the comma     -125 / 10
//! ```
//!
//! If both operands are exact floats, that one division rounds correctly (Clinger, "How to Read
//! Floating Point Numbers Accurately", 1990). Any other cell goes through `ParsedColumn::push`.
//! Nothing is reported here: on a fault the scan gives up, and `plain` finds and explains it.

use rayon::prelude::*;

use super::dialect::Dialect;
use super::plain;
use super::records::clean;
use super::table::DelimitedTable;
use crate::base::decimal::Decimal;
use crate::data::cells::number::Notation;
use crate::data::options::Missing;
use crate::data::table::parsed::{ParsedColumn, ParsedColumns};
use crate::data::time::digits::POWERS_OF_TEN;
use crate::data::time::parse::Form;

/// Less than this is not worth a thread.
const MIN_PIECE_BYTES: usize = 1 << 20;

pub fn can_read(table: &DelimitedTable) -> bool {
    let Dialect {
        separator,
        notation,
        ..
    } = table.dialect;
    let has_plain_times = table.roles.time.len() < 2 && table.time_unit.is_none();
    let has_plain_numbers = notation.is_settled() && separator != notation.decimal_mark();

    b",;\t|".contains(&separator)
        && has_plain_times
        && has_plain_numbers
        && memchr::memchr(b'"', table.body()).is_none()
}

/// How many pieces to read a table in.
pub fn pieces(table: &DelimitedTable) -> usize {
    rayon::current_num_threads().min(1 + table.body().len() / MIN_PIECE_BYTES)
}

/// Reads a table of about so many `lines` in so many `pieces`.
pub fn read(table: &DelimitedTable, lines: usize, pieces: usize) -> Option<ParsedColumns> {
    let body = table.file.text.slice(table.dialect.body.clone());
    let parts = (0..pieces).into_par_iter().map(|piece| {
        let text = &body[piece_start(body, piece, pieces)..piece_start(body, piece + 1, pieces)];
        // The first piece has room for the rest, which are appended to it.
        let capacity = if piece == 0 {
            lines
        } else {
            text.lines().count()
        };
        scan(table, text, plain::with_capacity(table, capacity))
    });
    concatenate(parts.collect::<Option<_>>()?)
}

/// Each piece but the first starts at the end of a line.
fn piece_start(body: &str, piece: usize, pieces: usize) -> usize {
    match piece {
        0 => 0,
        _ => line_end(body.as_bytes(), body.len() * piece / pieces),
    }
}

fn concatenate(parts: Vec<ParsedColumns>) -> Option<ParsedColumns> {
    let rows = parts.iter().map(|part| part.rows).sum();
    let mut parts = parts.into_iter();
    let mut columns = parts.next()?.columns;

    // The later parts are regrouped by column, so that each column can be copied on its own thread.
    let mut tails: Vec<Vec<ParsedColumn>> = columns.iter().map(|_| Vec::new()).collect();
    for part in parts {
        for (tail, column) in tails.iter_mut().zip(part.columns) {
            tail.push(column);
        }
    }

    let pairs = columns.par_iter_mut().zip(tails);
    pairs.try_for_each(|(column, tail)| {
        tail.into_iter().try_for_each(|later| column.append(later))
    })?;
    Some(ParsedColumns { columns, rows })
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |end| from + end)
}

/// Out of line, so that the loop over rows that start with a digit keeps its registers.
#[inline(never)]
fn starts_a_row(table: &DelimitedTable, rest: &str) -> bool {
    rest.starts_with(|first: char| first.is_ascii_alphabetic() || first == '-' || first == '+')
        && !table.dialect.preamble.may_start(rest)
}

#[inline(never)]
fn scan(table: &DelimitedTable, text: &str, mut parsed: ParsedColumns) -> Option<ParsedColumns> {
    let separator = table.dialect.separator;
    let scanner = Scanner::new(text, table);

    let mut at = 0;
    while let Some(&first) = text.as_bytes().get(at) {
        table.context.checkpoint().ok()?;
        if first.is_ascii_digit() || starts_a_row(table, &text[at..]) {
            at = scanner.row(&mut parsed.columns, at)?;
            parsed.rows += 1;
        } else if first != b'\n' && first != b'\r' {
            // This line may be blank, a comment or the header again.
            let end = line_end(text.as_bytes(), at);
            let row: Vec<&str> = text[at..end].split(char::from(separator)).collect();
            if table.is_row(&row) {
                table.check_width(&row).ok()?;
                plain::push_row(table, &row, &mut parsed).ok()?;
            }
            at = end;
        }
        at += 1;
    }
    Some(parsed)
}

/// The value of one cell, if it is a number that can be scanned.
#[inline]
pub fn plain_number(cell: &str, table: &DelimitedTable) -> Option<f64> {
    let (value, end) = Scanner::new(cell, table).number(0)?;
    (end == cell.len() && table.dialect.notation.is_settled()).then_some(value)
}

/// The same with every digit.
#[inline]
pub fn plain_time(cell: &str, table: &DelimitedTable) -> Option<Decimal> {
    let digits = Scanner::new(cell, table).digits(0)?;
    let is_whole_cell = digits.end == cell.len() && table.dialect.notation.is_settled();
    is_whole_cell.then(|| Decimal::new(digits.mantissa().into(), -(digits.decimals as i32)))
}

#[derive(Clone, Copy)]
struct Scanner<'a> {
    text: &'a str,
    separator: u8,
    notation: Notation,
    /// The decimal mark.
    mark: u8,
    missing: &'a Missing,
}

/// A number of the form `-12.5`: `size / 10^decimals`, and where it ends.
struct Digits {
    is_negative: bool,
    size: u64,
    decimals: usize,
    end: usize,
}

impl Digits {
    #[inline(always)]
    fn mantissa(&self) -> i64 {
        let size = self.size as i64;
        if self.is_negative { -size } else { size }
    }
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    fn new(text: &'a str, table: &'a DelimitedTable) -> Self {
        let notation = table.dialect.notation;
        Self {
            text,
            separator: table.dialect.separator,
            notation,
            mark: notation.decimal_mark(),
            missing: &table.missing,
        }
    }

    /// The text is taken to be followed by a line end.
    #[inline(always)]
    fn byte(self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn ends_cell(self, at: usize) -> bool {
        let byte = self.byte(at);
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }

    /// Adds the row that starts `at` to the columns, and returns the end of its line.
    #[inline(always)]
    fn row(self, columns: &mut [ParsedColumn], mut at: usize) -> Option<usize> {
        let mut columns = columns.iter_mut();
        while let Some(column) = columns.next() {
            at = self.cell(column, at)?;
            // A branch here lets the processor start on the next cell before this one is done.
            if self.byte(at) != self.separator {
                columns.try_for_each(|absent| absent.push("", self.notation).ok())?;
                return Some(at);
            }
            at += 1;
        }

        // The row goes on past its last column, which is a fault unless the rest is empty.
        let end = line_end(self.text.as_bytes(), at);
        let mut extra = self.text[at..end].split(char::from(self.separator));
        extra.all(|cell| clean(cell).is_empty()).then_some(end)
    }

    /// Adds the cell that starts `at` to its column, and returns its end.
    #[inline(always)]
    fn cell(self, column: &mut ParsedColumn, at: usize) -> Option<usize> {
        match column {
            ParsedColumn::Numbers { values, .. } => {
                if let Some((value, end)) = self.number(at) {
                    values.push(value);
                    return Some(end);
                }
            }

            // The first time takes the slow way, which settles the form.
            ParsedColumn::Times {
                times,
                form: Some(Form::Number),
                ..
            } => {
                if let Some(digits) = self.digits(at).filter(|digits| self.ends_cell(digits.end)) {
                    times.push_digits(digits.mantissa(), -(digits.decimals as i32));
                    return Some(digits.end);
                }
            }

            // An id or a label nearly always repeats that of the row above.
            ParsedColumn::Words { words, .. } => {
                if let Some(last) = words.last()
                    && last
                        .bytes()
                        .enumerate()
                        .all(|(index, byte)| self.byte(at + index) == byte)
                    && self.ends_cell(at + last.len())
                {
                    let end = at + last.len();
                    words.repeat_last(1);
                    return Some(end);
                }
            }

            ParsedColumn::Times { .. } | ParsedColumn::Unread => {}
        }
        self.any_cell(column, at)
    }

    #[inline(never)]
    fn any_cell(self, column: &mut ParsedColumn, at: usize) -> Option<usize> {
        let end = (at..).find(|&end| self.ends_cell(end))?;
        let mut cell = clean(&self.text[at..end]);
        // A time or an id is never missing, whatever it looks like.
        if matches!(column, ParsedColumn::Numbers { .. }) {
            cell = self.missing.text(cell);
        }

        column.push(cell, self.notation).ok()?;
        Some(end)
    }

    /// The value of the cell that starts `at`, and its end.
    #[inline(always)]
    fn number(self, at: usize) -> Option<(f64, usize)> {
        match self.digits(at) {
            Some(digits) if digits.size < 1 << 53 && self.ends_cell(digits.end) => {
                // A signed integer becomes a float in one instruction, and an unsigned one does not.
                let size = digits.size as i64 as f64 / POWERS_OF_TEN[digits.decimals] as f64;
                Some((if digits.is_negative { -size } else { size }, digits.end))
            }
            _ => self.long_number(at),
        }
    }

    /// A number with an exponent, or with more digits than one division rounds correctly.
    #[inline(never)]
    fn long_number(self, at: usize) -> Option<(f64, usize)> {
        let (value, length) = fast_float2::parse_partial::<f64, _>(&self.text[at..]).ok()?;
        let end = at + length;
        // The crate knows only decimal points, and takes `1e999` for infinity.
        (self.mark == b'.' && value.is_finite() && self.ends_cell(end)).then_some((value, end))
    }

    /// Reads from 1 to 18 digits, which always fit an `i64`.
    #[inline(always)]
    fn digits(self, mut at: usize) -> Option<Digits> {
        while self.byte(at) == b' ' {
            at += 1;
        }
        let is_negative = self.byte(at) == b'-';
        let start = at + usize::from(is_negative);

        let mut size = 0;
        let whole_end = self.append_digits(&mut size, start);
        let mut end = whole_end;
        let mut decimals = 0;
        if self.byte(whole_end) == self.mark {
            end = self.append_digits(&mut size, whole_end + 1);
            decimals = end - whole_end - 1;
        }

        let fits = (1..=18).contains(&(whole_end - start + decimals));
        fits.then_some(Digits {
            is_negative,
            size,
            decimals,
            end,
        })
    }

    /// Adds the digits that start `at` to the end of a number, and returns their end.
    #[inline(always)]
    fn append_digits(self, size: &mut u64, mut at: usize) -> usize {
        while let digit @ 0..=9 = self.byte(at).wrapping_sub(b'0') {
            // The caller counts the digits afterwards, which is cheaper than checking each.
            *size = size.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        at
    }
}
