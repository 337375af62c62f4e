//! The exports of instruments and simulators that are more than a table under a title.
//!
//! Each is turned into a plain table whose rows stay on their lines, so messages name the right one.

mod campbell;
mod labview;
mod ltspice;
mod rigol;

use super::files::TextFile;
use super::number::Notation;
use super::records::clean;
use super::{DataError, Format};
use crate::base::decimal::Decimal;

/// A format shows itself within this many bytes.
const HEAD_BYTES: usize = 1 << 14;

/// Some rows that are a trace of their own, up to the next run.
pub struct Run {
    /// Where its rows start in the text.
    pub start: usize,
    pub name: String,
}

/// A plain table, and what its format says about reading it.
pub struct Plain {
    pub file: TextFile,
    pub format: Format,
    /// Whether the first column is the time, whatever its name.
    pub starts_with_time: bool,
    pub runs: Vec<Run>,
}

pub fn to_plain(file: TextFile, format: &Format) -> Result<Plain, DataError> {
    let mut plain = Plain {
        file,
        format: format.clone(),
        starts_with_time: false,
        runs: Vec::new(),
    };
    // A script that says where the header and the data are takes the lines as they stand.
    if format.header.is_some() || format.skip.is_some() {
        return Ok(plain);
    }

    campbell::locate_header(&mut plain);
    labview::rewrite(&mut plain)?;
    ltspice::rewrite(&mut plain);
    rigol::rewrite(&mut plain)?;
    Ok(plain)
}

fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(HEAD_BYTES)]
}

fn head_contains(text: &str, mark: &str) -> bool {
    memchr::memmem::find(head(text).as_bytes(), mark.as_bytes()).is_some()
}

#[derive(Clone, Copy)]
struct Line<'a> {
    /// From 1.
    number: usize,
    /// Without its end.
    text: &'a str,
}

impl<'a> Line<'a> {
    fn cells(self, separator: char) -> impl Iterator<Item = &'a str> {
        self.text.split(separator).map(clean)
    }

    fn is_blank(self) -> bool {
        self.text
            .chars()
            .all(|c| c.is_whitespace() || ",;".contains(c))
    }

    /// The line's first word, which ends at any of the usual separators.
    fn first_cell(self) -> &'a str {
        clean(self.text.split(SEPARATORS).next().unwrap_or(""))
    }

    fn separator(self) -> Option<char> {
        self.text.chars().find(|c| SEPARATORS.contains(c))
    }

    fn error(self, file: &TextFile, problem: impl std::fmt::Display) -> DataError {
        DataError::new(&format!("{}:{}", file.name, self.number), problem)
    }
}

const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];

/// A line ends in LF, CR LF or CR.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let texts = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(texts).map(|(number, text)| Line { number, text })
}

/// The times of evenly spaced samples.
#[derive(Clone, Copy, PartialEq)]
struct Sampling {
    start: Decimal,
    step: Decimal,
    has_decimal_comma: bool,
}

impl Sampling {
    /// Fails unless both are numbers, and the step is above 0.
    fn new(start: &str, step: &str) -> Option<Self> {
        Some(Self {
            start: setting(start)?,
            step: setting(step).filter(|step| step.mantissa() > 0)?,
            has_decimal_comma: start.contains(',') || step.contains(','),
        })
    }

    /// The exact time of a sample, with the file's own decimal mark.
    fn time(self, index: i64) -> Option<String> {
        let time = self
            .start
            .plus(self.step.times(Decimal::new(index.into(), 0))?)?;
        if time.exponent() >= 0 {
            return Some(time.floor_in(0)?.to_string());
        }

        // With three decimals, the mark could be one between thousands.
        let decimals = if time.exponent() == -3 {
            4
        } else {
            -time.exponent()
        };
        let width = decimals as usize + 1;
        let digits = format!("{:0width$}", time.floor_in(-decimals)?.abs());
        let (whole, fraction) = digits.split_at(digits.len() - decimals as usize);

        let sign = if time.mantissa() < 0 { "-" } else { "" };
        let mark = if self.has_decimal_comma { ',' } else { '.' };
        Some(format!("{sign}{whole}{mark}{fraction}"))
    }
}

/// A number in a header. Instruments write no marks between thousands.
fn setting(cell: &str) -> Option<Decimal> {
    Decimal::from_f64(Notation::POINTS.number(&cell.replace(',', "."))?)
}
