//! Writes a sheet as CSV from its cell A1, with values as they are stored and not as they are shown.

use std::collections::HashMap;
use std::fmt::Write;

use calamine::{Cell, Data, ExcelDateTime};
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};

use super::book::Sheet;
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::data::error::{DataError, Result};
use crate::data::files::TextFile;
use crate::data::options::Format;

pub struct SheetText {
    pub file: TextFile,
    /// The caller's, with what is known of the text filled in.
    pub format: Format,
    pub has_dates: bool,
}

/// How a column's dates and times are written. Each is stored as a number of days since 1900 or 1904.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum DateStyle {
    /// All lie within the first year, so they are times of day, or times since a start.
    Elapsed,
    Days,
    Instants,
}

pub fn write(context: &Context, sheet: &Sheet, format: &Format) -> Result<SheetText> {
    let Some(last) = sheet.cells.last() else {
        return Err(DataError::new(&sheet.place, "the sheet is empty"));
    };
    let height = last.get_position().0 as usize + 1;
    let columns = sheet.cells.iter().map(|cell| cell.get_position().1);
    let width = columns.max().unwrap_or(0) as usize + 1;
    let within_limit = sheet.allowance.check_cells(height.saturating_mul(width));
    within_limit.map_err(|error| error.at(&sheet.place))?;

    let styles = date_styles(&sheet.cells);
    let mut cells = sheet.cells.iter().peekable();
    let mut text = String::new();
    for row in 0..height as u32 {
        context.checkpoint()?;
        for column in 0..width as u32 {
            match cells.next_if(|cell| cell.get_position() == (row, column)) {
                Some(cell) => write_cell(&mut text, cell, &styles, format.decimal),
                // A blank line would be no row at all.
                None if width == 1 => text.push_str("\"\""),
                None => {}
            }
            text.push(',');
        }
        text.pop();
        text.push('\n');
    }

    // Numbers that are text must not decide how true numbers are read.
    let has_fractions = sheet.cells.iter().any(is_fraction);
    Ok(SheetText {
        file: TextFile {
            name: sheet.place.clone(),
            text: text.into(),
        },
        format: Format {
            separator: Some(b','),
            decimal: format.decimal.or(has_fractions.then_some('.')),
            ..format.clone()
        },
        has_dates: sheet.cells.iter().any(is_date),
    })
}

fn is_fraction(cell: &Cell<Data>) -> bool {
    matches!(cell.get_value(), Data::Float(number) if number.fract() != 0.0)
}

fn is_date(cell: &Cell<Data>) -> bool {
    matches!(
        cell.get_value(),
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_)
    )
}

fn date_styles(cells: &[Cell<Data>]) -> HashMap<u32, DateStyle> {
    const FIRST_YEAR_DAYS: f64 = 367.0;

    let mut styles = HashMap::new();
    for cell in cells {
        let Data::DateTime(date) = cell.get_value() else {
            continue;
        };
        let style = if date.is_duration() || date.as_f64() < FIRST_YEAR_DAYS {
            DateStyle::Elapsed
        } else if date.as_f64().fract() == 0.0 {
            DateStyle::Days
        } else {
            DateStyle::Instants
        };
        let column = styles.entry(cell.get_position().1).or_insert(style);
        *column = style.max(*column);
    }
    styles
}

fn write_cell(
    text: &mut String,
    cell: &Cell<Data>,
    styles: &HashMap<u32, DateStyle>,
    decimal: Option<char>,
) {
    match cell.get_value() {
        Data::Float(number) if decimal == Some(',') => {
            write_words(text, &shortest(*number).replace('.', ","));
        }
        Data::Float(number) => text.push_str(&shortest(*number)),
        Data::Bool(truth) => text.push_str(if *truth { "TRUE" } else { "FALSE" }),
        Data::String(words) => write_words(text, words),
        Data::DateTime(date) => write_date(text, date, styles[&cell.get_position().1]),
        Data::DurationIso(written) => match written.parse() {
            Ok(elapsed) => write_elapsed(text, elapsed),
            Err(_) => write_words(text, written),
        },
        other => write_words(text, &other.to_string()),
    }
}

fn write_words(text: &mut String, words: &str) {
    if !words.contains([',', '"', '\n', '\r']) {
        return text.push_str(words);
    }
    // Each row stays on one line, so that messages and `header:` count rows.
    let words = words.replace("\r\n", " ").replace(['\n', '\r'], " ");
    _ = write!(text, "\"{}\"", words.replace('"', "\"\""));
}

fn write_date(text: &mut String, date: &ExcelDateTime, style: DateStyle) {
    const DAY_MICROSECONDS: f64 = 86_400e6;
    // A fraction of a day below a millisecond is only noise, if it lies this near to a whole one.
    const NOISE_MICROSECONDS: f64 = 5.0;

    if style == DateStyle::Elapsed || date.is_duration() {
        let exact = date.as_f64() * DAY_MICROSECONDS;
        let whole = (exact / 1e3).round() * 1e3;
        let is_noise = (exact - whole).abs() < NOISE_MICROSECONDS;
        let microseconds = if is_noise { whole } else { exact.round() };
        return write_elapsed(text, SignedDuration::from_micros(microseconds as i64));
    }

    _ = match instant(date) {
        Some(instant) if style == DateStyle::Days => write!(text, "{}", instant.date()),
        Some(instant) => write!(text, "{} {}", instant.date(), instant.time()),
        None => write!(text, "{}", date.as_f64()),
    };
}

/// To the millisecond, as Excel shows it. There is none for Excel's 29 February 1900.
fn instant(date: &ExcelDateTime) -> Option<DateTime> {
    let (year, month, day, hours, minutes, seconds, milliseconds) = date.to_ymd_hms_milli();
    let day = Date::new(year as i16, month as i8, day as i8).ok()?;

    let nanoseconds = i32::from(milliseconds) * 1_000_000;
    let time = Time::new(hours as i8, minutes as i8, seconds as i8, nanoseconds).ok()?;
    Some(day.to_datetime(time))
}

fn write_elapsed(text: &mut String, elapsed: SignedDuration) {
    let sign = if elapsed.is_negative() { "-" } else { "" };
    let elapsed = elapsed.unsigned_abs();
    let hours = elapsed.as_secs() / 3600;
    let minutes = elapsed.as_secs() / 60 % 60;
    let seconds = elapsed.as_secs() % 60;
    _ = write!(text, "{sign}{hours:02}:{minutes:02}:{seconds:02}");

    if elapsed.subsec_nanos() > 0 {
        let fraction = format!(".{:09}", elapsed.subsec_nanos());
        text.push_str(fraction.trim_end_matches('0'));
    }
}
