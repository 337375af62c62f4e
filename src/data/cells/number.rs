//! Reads a cell as a number, with a decimal point or comma and marks between thousands.
//!
//! Most numbers show what their marks mean. Only one mark before exactly three digits does not,
//! and there the file's `Notation` decides, or else the cell is refused:
//!
//! ```text
//! 1,5         1.5        no group of thousands has one digit
//! 1.234,5     1234.5     the last mark is the decimal one
//! 1,234,567   1234567    a decimal mark is never repeated
//! 1,156       1156 or 1.156, by the notation
//! ```

use std::borrow::Cow;

use super::markers::{is_missing, truth};
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::ColumnKind;

/// Marks that only ever stand between thousands.
const GROUP_MARKS: [char; 4] = ['\u{a0}', '\u{202f}', '\u{2009}', '\''];
const MINUS_SIGN: char = '\u{2212}';

/// What a mark means in a number such as `1,156`, which does not show it by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MarkRole {
    Decimal,
    Thousands,
    Unclear,
}

/// How one file writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Notation {
    pub point: MarkRole,
    pub comma: MarkRole,
}

impl Notation {
    pub const POINTS: Self = Self {
        point: MarkRole::Decimal,
        comma: MarkRole::Unclear,
    };

    pub fn with_decimal(decimal: char) -> Self {
        let [point, comma] = ['.', ','].map(|mark| {
            if mark == decimal {
                MarkRole::Decimal
            } else {
                MarkRole::Thousands
            }
        });
        Self { point, comma }
    }

    /// The decimal mark to expect. A lone one is never a mark between thousands.
    pub fn decimal_mark(self) -> u8 {
        if self.comma == MarkRole::Decimal {
            b','
        } else {
            b'.'
        }
    }

    /// Whether every lone `decimal_mark` is known to be one, even before three digits.
    pub fn is_settled(self) -> bool {
        self.comma == MarkRole::Decimal || self.point == MarkRole::Decimal
    }

    /// The cell as Rust writes numbers, unless its marks make no sense.
    pub fn standard(self, cell: &str) -> Option<Cow<'_, str>> {
        let decimal = self.decimal_mark_in(cell)?;

        // Nearly every cell is standard already, and is spared a copy.
        if decimal == '.'
            && cell
                .bytes()
                .all(|byte| byte.is_ascii() && !b",'".contains(&byte))
        {
            return Some(Cow::Borrowed(cell));
        }
        respelled(cell, decimal).map(Cow::Owned)
    }

    fn decimal_mark_in(self, cell: &str) -> Option<char> {
        let Some(mark) = ambiguous_mark(cell) else {
            return Some(evident_decimal_mark(cell));
        };
        let role = if mark == '.' { self.point } else { self.comma };
        match role {
            MarkRole::Decimal => Some(mark),
            MarkRole::Thousands => Some(other_mark(mark)),
            MarkRole::Unclear => None,
        }
    }

    /// The value of a clean cell. It may be infinite, but is never NaN.
    pub fn number(self, cell: &str) -> Option<f64> {
        let value: f64 = fast_float2::parse(&*self.standard(cell)?).ok()?;

        // `inf` is meant, but `1e999` is a number that does not fit.
        let is_meant =
            value.is_finite() || (value.is_infinite() && cell.ends_with(char::is_alphabetic));
        is_meant.then_some(value)
    }

    /// The value of a clean cell of `column`, with NaN where there is none.
    pub fn sample(self, cell: &str, kind: ColumnKind, column: &str) -> Result<f64> {
        if cell.is_empty() {
            return Ok(f64::NAN);
        }

        let value = match kind {
            ColumnKind::Real => self.number(cell),
            ColumnKind::Bool => {
                truth(cell).or_else(|| self.number(cell).filter(|&it| it == 0.0 || it == 1.0))
            }
        };
        match value {
            Some(value) => Ok(value),
            None if is_missing(cell) => Ok(f64::NAN),
            None => Err(refusal(cell, kind, column)),
        }
    }
}

/// A number without the marks between its thousands, and with a point for its `decimal` mark.
fn respelled(cell: &str, decimal: char) -> Option<String> {
    // A comma at either end is a separator, of a list or of the file.
    if cell.starts_with(',') || cell.ends_with(',') {
        return None;
    }

    let cell = cell.replace(MINUS_SIGN, "-");
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((&cell, ""));
    let groups: Vec<&str> = whole
        .split(|c| c == other_mark(decimal) || GROUP_MARKS.contains(&c))
        .collect();
    let is_grouped = is_leading_group(groups[0]) && groups[1..].iter().all(|group| is_group(group));
    if groups.len() > 1 && !is_grouped {
        return None;
    }

    let point = if cell.contains(decimal) { "." } else { "" };
    Some(format!("{}{point}{fraction}", groups.concat()))
}

/// Says why a cell of `column` is not of its kind.
pub fn refusal(cell: &str, kind: ColumnKind, column: &str) -> DataError {
    let subject = format!("{} in {column}", quoted(cell));

    if let Some(mark) = ambiguous_mark(cell).filter(|_| kind == ColumnKind::Real) {
        let as_thousands = cell.replace(mark, "");
        let as_fraction = cell.replace(mark, ".");
        return DataError::unplaced(format!(
            "{subject} could be {as_thousands} or {as_fraction}"
        ))
        .with_hint("give the file's decimal mark, with `decimal: \".\"` or `decimal: \",\"`");
    }

    let problem = match kind {
        ColumnKind::Real => "is not a number",
        ColumnKind::Bool => "is not 0, 1, true or false",
    };
    let hint = if truth(cell).is_some() {
        "declare the signal as `bool`"
    } else if is_numeral(cell) && kind == ColumnKind::Bool {
        "declare the signal as `real`, and compare it with a number"
    } else {
        "`missing:` names a file's marks for no value, and a column of words is a `text` signal"
    };
    DataError::unplaced(format!("{subject} {problem}")).with_hint(hint)
}

/// Whether a cell is a number in some notation.
pub fn is_numeral(cell: &str) -> bool {
    is_usual_numeral(cell)
        || ambiguous_mark(cell).is_some()
        || Notation::POINTS.number(cell).is_some()
}

/// Whether a cell is as `-12` or `1,5` are, which takes no parsing to tell.
fn is_usual_numeral(cell: &str) -> bool {
    // Any more digits might not be finite.
    const MAX_LENGTH: usize = 300;

    let unsigned = cell.strip_prefix('-').unwrap_or(cell);
    let whole_digits = unsigned.bytes().take_while(u8::is_ascii_digit).count();
    let rest = &unsigned[whole_digits..];
    let is_fraction = rest.strip_prefix(['.', ',']).is_some_and(is_digits);
    whole_digits > 0 && cell.len() <= MAX_LENGTH && (rest.is_empty() || is_fraction)
}

/// Whether some text is one or more digits, and nothing else.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// The mark of a cell such as `1,156` or `12.500`, which reads as a fraction or as thousands.
pub fn ambiguous_mark(cell: &str) -> Option<char> {
    let at = cell.len().checked_sub(4)?;
    let mark = char::from(cell.as_bytes()[at]);

    // The mark is tested first: it is ASCII, so the cell can then be sliced beside it.
    let is_ambiguous =
        matches!(mark, '.' | ',') && is_leading_group(&cell[..at]) && is_group(&cell[at + 1..]);
    is_ambiguous.then_some(mark)
}

/// The last mark is the decimal one, unless it is repeated.
pub fn evident_decimal_mark(cell: &str) -> char {
    let mut marks = cell
        .bytes()
        .rev()
        .filter(|byte| matches!(byte, b'.' | b','))
        .map(char::from);
    match marks.next() {
        Some(last) if marks.next() == Some(last) => other_mark(last),
        Some(last) => last,
        None => '.',
    }
}

fn other_mark(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

fn is_group(digits: &str) -> bool {
    digits.len() == 3 && is_digits(digits)
}

fn is_leading_group(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '+', MINUS_SIGN]).unwrap_or(text);
    // `0,125` can only be a fraction.
    digits.len() <= 3 && !digits.starts_with('0') && is_digits(digits)
}
