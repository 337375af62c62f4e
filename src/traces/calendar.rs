//! Dates in other spellings than ISO 8601. The whole column settles which one is meant.

use std::sync::Arc;

use jiff::civil::Time;
use jiff::fmt::strtime::BrokenDownTime;

use super::number::{Notation, is_numeral};
use super::store::Visit;
use super::time::{self, Form};
use super::{DataError, quoted};
use crate::decimal::Decimal;

#[rustfmt::skip]
const DATES: [&str; 30] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y",
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y",
    "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d",
    "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y",
    "%B %d %Y", "%Y%m%d %H:%M:%S%.f",
    "%Y-%b-%d", "%a, %d %b %Y", "%a %b %d %H:%M:%S %Y", "%Y%m%dT%H%M%S%.f",
    "%I:%M:%S%.f %p", "%I:%M %p",
];
#[rustfmt::skip]
const CLOCKS: [&str; 11] = [
    "", " %H:%M:%S%.f", " %H:%M", " %I:%M:%S%.f %p", " %I:%M %p", ", %H:%M:%S%.f",
    ", %I:%M:%S%.f %p", " %H:%M:%S%.f %z", " %H:%M:%S%.f %:z", " %H:%M:%S%.f UTC", " %H:%M:%S GMT",
];

/// How a column writes its times.
#[derive(Clone, Default)]
pub enum Calendar {
    /// Numbers, ISO 8601 or h:mm:ss.
    #[default]
    Standard,
    /// Those, or one spelling of the date with any of the time of day.
    Found(Arc<[String]>),
    Given(Arc<str>),
}

impl Calendar {
    /// `cells` visits the column from its top, and `placed` puts an error at the first of them.
    pub fn of(
        given: Option<&str>,
        cells: impl FnOnce(&mut Visit) -> Result<(), DataError>,
        placed: impl FnOnce(DataError) -> DataError,
    ) -> Result<Self, DataError> {
        if let Some(format) = given {
            return Ok(Self::Given(format.into()));
        }
        let (mut first, mut left) = (None, Vec::new());
        cells(&mut |cell| {
            if first.is_none() {
                (first, left) = (Some(cell.to_owned()), spellings(cell));
            } else if !left.iter().any(|formats| read_any(formats, cell).is_some()) {
                // No spelling fits, so any will do to report this cell.
                left.truncate(1);
            }
            if left.len() > 1 {
                left.retain(|formats| read_any(formats, cell).is_some());
            }
            Ok(left.len() > 1)
        })?;
        let first = first.unwrap_or_default();
        let meaning = |formats: &Vec<String>| read_any(formats, &first);
        // `May` is both a month's name and its abbreviation.
        let is_by_name = |formats: &Vec<String>| formats[0].to_lowercase().contains("%b");
        match &left[..] {
            [] => Ok(Self::Standard),
            [one, other, ..] if !is_by_name(one) || meaning(one) != meaning(other) => {
                let choices: Vec<_> = left
                    .iter()
                    .map(|formats| format!("`time_format: \"{}\"`", formats[0]))
                    .collect();
                let problem = format!(
                    "the time {} is ambiguous: no date shows the order of day, month and year",
                    quoted(&first)
                );
                Err(placed(
                    DataError::unplaced(problem).with_hint(format!("add {}", choices.join(" or "))),
                ))
            }
            _ => Ok(Self::Found(left.concat().into())),
        }
    }

    pub fn parse(&self, cell: &str, notation: Notation) -> Result<(Decimal, Form), DataError> {
        match self {
            Self::Given(format) if !cell.is_empty() => read(format, cell).map_err(|error| {
                let (cell, format) = (quoted(cell), quoted(format));
                DataError::unplaced(format!("the time {cell} does not fit {format}: {error}"))
            }),
            Self::Found(formats) => {
                time::parse(cell, notation).or_else(|error| read_any(formats, cell).ok_or(error))
            }
            _ => time::parse(cell, notation),
        }
    }
}

/// For each spelling of the date that fits a cell, its formats, with the one that fits in front.
fn spellings(cell: &str) -> Vec<Vec<String>> {
    let formats = |date: &str| {
        let mut formats = CLOCKS.map(|clock| format!("{date}{clock}")).to_vec();
        let fitting = formats.iter().position(|format| read(format, cell).is_ok())?;
        formats.swap(0, fitting);
        Some(formats)
    };
    let may_fit = |date: &&str| BrokenDownTime::parse_prefix(date, cell).is_ok();
    if is_numeral(cell) {
        return Vec::new();
    }
    DATES.into_iter().filter(may_fit).filter_map(formats).collect()
}

/// Whether a cell is a date that names its month.
pub fn is_spelled_date(cell: &str) -> bool {
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    (3..40).contains(&digits) && cell.contains([' ', '-']) && !spellings(cell).is_empty()
}

fn read_any(formats: &[String], cell: &str) -> Option<(Decimal, Form)> {
    formats.iter().find_map(|format| read(format, cell).ok())
}

/// Fields that the format leaves out count from 0, or from the start of a leap year.
fn read(format: &str, cell: &str) -> Result<(Decimal, Form), Box<dyn std::error::Error>> {
    let mut fields = BrokenDownTime::parse(format, cell)?;
    if fields.year().is_some_and(|year| year < 1000) {
        return Err("the year needs four digits".into());
    }
    let has_date = fields.day().is_some() || fields.day_of_year().is_some();
    if fields.year().is_none() && (has_date || fields.month().is_some()) {
        fields.set_year(Some(2000))?;
    }
    if fields.year().is_some() && !has_date {
        fields.set_month(fields.month().or(Some(1)))?;
        fields.set_day(Some(1))?;
    }
    if fields.timestamp().is_none() {
        fields.set_hour(fields.hour().or(Some(0)))?;
        fields.set_minute(fields.minute().or(Some(0)))?;
    }
    let (nanoseconds, form) = if fields.offset().is_some() || fields.timestamp().is_some() {
        (fields.to_timestamp()?.as_nanosecond(), Form::Zoned)
    } else if fields.year().is_some() {
        (time::since_1970(fields.to_datetime()?), Form::Local)
    } else {
        (fields.to_time()?.duration_since(Time::MIN).as_nanos(), Form::HoursMinutesSeconds)
    };
    Ok((Decimal::new(nanoseconds, -9), form))
}
