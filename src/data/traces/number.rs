//! Reads a cell as a number, with a decimal point or comma and marks between thousands.

use std::borrow::Cow;

use super::{ColumnKind, DataError, quoted};

/// Marks that only ever stand between thousands.
const GROUP_MARKS: [char; 4] = ['\u{a0}', '\u{202f}', '\u{2009}', '\''];

/// What a mark means in a number such as `1,156`, which does not show it by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Meaning {
    Decimal,
    Thousands,
    Unclear,
}

/// How one file writes its numbers.
#[derive(Clone, Copy, Debug)]
pub struct Notation {
    point: Meaning,
    comma: Meaning,
}

impl Notation {
    pub const POINTS: Self = Self {
        point: Meaning::Decimal,
        comma: Meaning::Unclear,
    };

    pub fn with_decimal(mark: char) -> Self {
        let meaning = |own| {
            if own == mark {
                Meaning::Decimal
            } else {
                Meaning::Thousands
            }
        };
        Self {
            point: meaning('.'),
            comma: meaning(','),
        }
    }

    /// The notation of some cells that stand apart from a file's rows.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, decimal: Option<char>) -> Self {
        let mut evidence = Evidence::default();
        cells.for_each(|cell| evidence.observe(0, cell));
        decimal.map_or_else(|| evidence.notation(b'\t'), Self::with_decimal)
    }

    /// The decimal mark to expect. A lone one is never a mark between thousands.
    pub fn decimal_mark(self) -> u8 {
        if self.comma == Meaning::Decimal {
            b','
        } else {
            b'.'
        }
    }

    /// Whether every lone `decimal_mark` is known to be one, even before three digits.
    pub fn is_settled(self) -> bool {
        self.comma == Meaning::Decimal || self.point == Meaning::Decimal
    }

    /// The cell as Rust writes numbers, unless its marks make no sense.
    pub fn standard(self, cell: &str) -> Option<Cow<'_, str>> {
        let decimal = if let Some(mark) = ambiguous_mark(cell) {
            match if mark == '.' { self.point } else { self.comma } {
                Meaning::Decimal => mark,
                Meaning::Thousands => other(mark),
                Meaning::Unclear => return None,
            }
        } else {
            evident_decimal_mark(cell)
        };
        if decimal == '.'
            && cell
                .bytes()
                .all(|byte| byte.is_ascii() && !b",'".contains(&byte))
        {
            return Some(Cow::Borrowed(cell));
        }
        let cell = cell.replace('\u{2212}', "-");
        let (whole, fraction) = cell.split_once(decimal).unwrap_or((&cell, ""));
        // A comma at either end is a separator, of a list or of the file.
        if cell.starts_with(',') || cell.ends_with(',') {
            return None;
        }
        let groups: Vec<_> = whole
            .split(|c| c == other(decimal) || GROUP_MARKS.contains(&c))
            .collect();
        let is_grouped = is_leading_group(groups[0]) && groups[1..].iter().all(|g| is_group(g));
        let point = if cell.contains(decimal) { "." } else { "" };
        (groups.len() == 1 || is_grouped)
            .then(|| format!("{}{point}{fraction}", groups.concat()).into())
    }

    /// The value of a clean cell. It may be infinite, but is never NaN.
    pub fn number(self, cell: &str) -> Option<f64> {
        let value: f64 = fast_float2::parse(&*self.standard(cell)?).ok()?;
        let is_spelled_infinity = || value.is_infinite() && cell.ends_with(char::is_alphabetic);
        (value.is_finite() || is_spelled_infinity()).then_some(value)
    }

    /// The value of a clean cell of `column`, with NaN where there is none.
    pub fn sample(self, cell: &str, kind: ColumnKind, column: &str) -> Result<f64, DataError> {
        let value = match kind {
            _ if cell.is_empty() => Some(f64::NAN),
            ColumnKind::Real => self.number(cell),
            ColumnKind::Bool => truth(cell).or(self.number(cell).filter(|&v| v == 0.0 || v == 1.0)),
        };
        value
            .or_else(|| is_missing(cell).then_some(f64::NAN))
            .ok_or_else(|| refusal(cell, kind, column))
    }
}

/// Says why a cell of `column` is not of its kind.
pub fn refusal(cell: &str, kind: ColumnKind, column: &str) -> DataError {
    let error = |problem| DataError::unplaced(format!("{} in {column} {problem}", quoted(cell)));
    let wrong_kind = match kind {
        ColumnKind::Real => error("is not a number"),
        ColumnKind::Bool => error("is not 0, 1, true or false"),
    };
    if let Some(mark) = ambiguous_mark(cell).filter(|_| kind == ColumnKind::Real) {
        let (whole, fraction) = (cell.replace(mark, ""), cell.replace(mark, "."));
        error(&format!("could be {whole} or {fraction}"))
            .with_hint("give the file's decimal mark, with `decimal: \".\"` or `decimal: \",\"`")
    } else if truth(cell).is_some() {
        wrong_kind.with_hint("declare the signal as `bool`")
    } else if is_numeral(cell) && kind == ColumnKind::Bool {
        wrong_kind.with_hint("declare the signal as `real`, and compare it with a number")
    } else {
        wrong_kind.with_hint("`missing:` names a file's marks for no value, and a column of words is a `text` signal")
    }
}

/// What the unambiguous numbers of a file show about its notation.
#[derive(Default)]
pub struct Evidence {
    decimal_points: bool,
    decimal_commas: bool,
    thousands_points: bool,
    thousands_commas: bool,
    columns: Vec<ColumnEvidence>,
}

/// `1,026` beside `998` is likely a thousand, since a fraction would be as small as its neighbours.
#[derive(Clone, Default)]
struct ColumnEvidence {
    ambiguous_points: bool,
    /// The least number before a comma that could mean either.
    least_before_comma: Option<u64>,
    /// The greatest whole number without marks.
    greatest_whole: Option<u64>,
}

impl ColumnEvidence {
    /// Whether the whole numbers are of the size of the others read as fractions, as `13` is
    /// beside `12,125`.
    fn suits_decimal_commas(&self) -> bool {
        let pair = self.greatest_whole.zip(self.least_before_comma);
        pair.is_none_or(|(whole, before_comma)| whole < 10.max(2 * before_comma))
    }
}

impl Evidence {
    pub fn observe(&mut self, column: usize, cell: &str) {
        if self.columns.len() <= column {
            self.columns.resize(column + 1, ColumnEvidence::default());
        }
        let own = &mut self.columns[column];
        let digits = cell.strip_prefix('-').unwrap_or(cell);
        let has_point = cell.contains('.');
        let has_comma = cell.contains(',');

        if let Some(mark) = ambiguous_mark(cell) {
            own.ambiguous_points |= mark == '.';
            if let Some((before, _)) = cell.split_once(',') {
                let before = before
                    .trim_start_matches(|c: char| !c.is_ascii_digit())
                    .parse()
                    .ok();
                own.least_before_comma = own.least_before_comma.into_iter().chain(before).min();
            }
        } else if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            own.greatest_whole = own
                .greatest_whole
                .max(Some(digits.parse().unwrap_or(u64::MAX)));
        } else if (has_point || has_comma) && is_numeral(cell) {
            if evident_decimal_mark(cell) == '.' {
                self.decimal_points |= has_point;
                self.thousands_commas |= has_comma;
            } else {
                self.decimal_commas |= has_comma;
                self.thousands_points |= has_point;
            }
        }
    }

    pub fn has_decimal_points(&self) -> bool {
        self.decimal_points
    }

    pub fn notation(&self, separator: u8) -> Notation {
        let with_commas: Vec<_> = self
            .columns
            .iter()
            .filter(|column| column.least_before_comma.is_some())
            .collect();
        let has_hundreds_beside_points = self.columns.iter().any(|column| {
            column.ambiguous_points && matches!(column.greatest_whole, Some(100..=999))
        });

        // Semicolons are what spreadsheets write when the comma is the decimal mark.
        let commas_by_custom = separator == b';'
            && !with_commas.is_empty()
            && with_commas
                .iter()
                .all(|column| column.suits_decimal_commas())
            && !self.decimal_points;
        let are_commas_among_wholes = with_commas
            .iter()
            .any(|column| column.greatest_whole.is_some());

        let commas = self.decimal_commas || self.thousands_points;
        let comma = match (commas, self.thousands_commas) {
            (true, true) => Meaning::Unclear,
            (true, false) => Meaning::Decimal,
            (false, true) => Meaning::Thousands,
            _ if commas_by_custom => Meaning::Decimal,
            _ if self.decimal_points && (separator == b',' || are_commas_among_wholes) => {
                Meaning::Thousands
            }
            _ => Meaning::Unclear,
        };
        let point = match (self.decimal_points, self.thousands_points) {
            (true, true) => Meaning::Unclear,
            (false, true) => Meaning::Thousands,
            (false, false) if comma == Meaning::Decimal => Meaning::Unclear,
            (false, false) if separator == b';' && has_hundreds_beside_points => Meaning::Unclear,
            _ => Meaning::Decimal,
        };
        Notation { point, comma }
    }
}

fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

fn is_group(digits: &str) -> bool {
    digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_leading_group(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '+', '\u{2212}']).unwrap_or(text);
    (1..=3).contains(&digits.len())
        && !digits.starts_with('0')
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// The mark of a cell such as `1,156` or `12.500`, which reads as a fraction or as thousands.
fn ambiguous_mark(cell: &str) -> Option<char> {
    let at = cell.len().checked_sub(4)?;
    let mark = char::from(cell.as_bytes()[at]);
    (matches!(mark, '.' | ',') && is_leading_group(&cell[..at]) && is_group(&cell[at + 1..]))
        .then_some(mark)
}

/// The last mark is the decimal one, unless it is repeated.
fn evident_decimal_mark(cell: &str) -> char {
    let mut marks = cell
        .bytes()
        .rev()
        .filter(|byte| matches!(byte, b'.' | b','))
        .map(char::from);
    match (marks.next(), marks.next()) {
        (Some(last), before) if before == Some(last) => other(last),
        (last, _) => last.unwrap_or('.'),
    }
}

/// Whether a cell is a number in some notation.
pub fn is_numeral(cell: &str) -> bool {
    ambiguous_mark(cell).is_some() || Notation::POINTS.number(cell).is_some()
}

pub fn truth(cell: &str) -> Option<f64> {
    let is = |word| cell.eq_ignore_ascii_case(word);
    if is("true") {
        Some(1.0)
    } else {
        is("false").then_some(0.0)
    }
}

/// Whether a cell is what other programs write for a missing value.
pub fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 12] = [
        "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "?", "-", "\u{2013}",
        "\u{2014}",
    ];
    WORDS
        .iter()
        .any(|word| cell.trim().eq_ignore_ascii_case(word))
}

/// Whether a cell stands where a number could not be given.
pub fn is_placeholder(cell: &str) -> bool {
    const SPREADSHEET_ERRORS: [&str; 6] =
        ["#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"];
    is_missing(cell)
        || SPREADSHEET_ERRORS
            .iter()
            .any(|word| cell.trim().eq_ignore_ascii_case(word))
}
