//! Dates in other spellings than ISO 8601. The whole column settles which one is meant.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use jiff::civil::date;
use jiff::fmt::strtime::BrokenDownTime;

use super::cycle::Cycle;
use super::leap::LeapSeconds;
use super::number::{Notation, is_numeral};
use super::store::Visit;
use super::time::{self, Form};
use super::time_format::{ASSUMED_YEAR, TimeFormat};
use super::{DataError, quoted};
use crate::base::decimal::Decimal;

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

/// Spellings that nearly always start with the day, each with the same shape read from the year.
const YEAR_FIRST: [(&str, &str); 2] = [("%d-%b-%y", "%y-%b-%d"), ("%d.%m.%y", "%y.%m.%d")];

/// For each of `DATES`, its formats with each time of day.
static FORMATS: LazyLock<[Vec<TimeFormat>; DATES.len()]> = LazyLock::new(|| DATES.map(with_clocks));

/// How a column writes its times.
#[derive(Clone, Default)]
pub enum Calendar {
    /// Numbers, ISO 8601 or h:mm:ss.
    #[default]
    Standard,
    /// Those, or one spelling of the date with any of the time of day.
    Found(Arc<[TimeFormat]>),
    Given(Arc<TimeFormat>),
    /// Another calendar, in a column that shows leap seconds.
    Leaping(Arc<Calendar>, Arc<LeapSeconds>),
}

impl Calendar {
    /// `cells` visits the column from its top, and `placed` puts an error at the first of them.
    pub fn of(
        given: Option<&str>,
        cells: impl Fn(&mut Visit) -> Result<(), DataError>,
        placed: impl FnOnce(DataError) -> DataError,
    ) -> Result<Self, DataError> {
        let Some(given) = given else {
            return Self::detect(cells, placed);
        };

        let mut format = TimeFormat::new(given).map_err(|problem| {
            placed(DataError::unplaced(format!(
                "`time_format: {given:?}` cannot be used: {problem}"
            )))
        })?;
        format.skips_leap_day = format.has_month_but_no_year() && skips_leap_day(&format, cells)?;
        Ok(Self::Given(format.into()))
    }

    fn detect(
        cells: impl Fn(&mut Visit) -> Result<(), DataError>,
        placed: impl FnOnce(DataError) -> DataError,
    ) -> Result<Self, DataError> {
        let mut first = None;
        let mut left = Vec::new();
        cells(&mut |cell| {
            if first.is_none() {
                first = Some(cell.to_owned());
                left = spellings(cell);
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

        if let [only] = &left[..]
            && let Some(rival) = likelier_from_the_year(only, cells)?
        {
            left.push(rival);
            return Err(placed(ambiguity(&first, &left)));
        }
        match &left[..] {
            [] => Ok(Self::Standard),
            [one, other, ..]
                if !is_by_name(one) || read_any(one, &first) != read_any(other, &first) =>
            {
                Err(placed(ambiguity(&first, &left)))
            }
            _ => Ok(Self::Found(left.concat().into())),
        }
    }

    /// Whether some text is worth a pass of `with_leap_seconds`.
    pub fn may_find_leap_seconds(&self, text: &str) -> bool {
        !matches!(self, Self::Standard) || time::has_second_sixty(text)
    }

    pub fn with_leap_seconds(
        self,
        cells: impl FnOnce(&mut Visit) -> Result<(), DataError>,
    ) -> Result<Self, DataError> {
        let mut leaps = LeapSeconds::default();
        cells(&mut |cell| {
            if self.has_second_sixty(cell)
                && let Ok((time, form)) = self.parse(cell, Notation::POINTS)
            {
                leaps.note(time, form);
            }
            Ok(true)
        })?;
        Ok(if leaps.is_empty() {
            self
        } else {
            Self::Leaping(self.into(), leaps.into())
        })
    }

    fn has_second_sixty(&self, cell: &str) -> bool {
        match self {
            Self::Standard => time::has_second_sixty(cell),
            Self::Found(formats) => {
                time::has_second_sixty(cell) || formats[0].has_second_sixty(cell)
            }
            Self::Given(format) => format.has_second_sixty(cell),
            Self::Leaping(calendar, _) => calendar.has_second_sixty(cell),
        }
    }

    /// After how long times of some form start again.
    pub fn cycle(&self, form: Form) -> Option<Cycle> {
        match self {
            Self::Standard => (form == Form::HoursMinutesSeconds).then_some(Cycle::Day),
            Self::Found(formats) => formats[0].cycle(),
            Self::Given(format) => format.cycle(),
            Self::Leaping(calendar, _) => calendar.cycle(form),
        }
    }

    pub fn parse(&self, cell: &str, notation: Notation) -> Result<(Decimal, Form), DataError> {
        match self {
            Self::Given(format) if !cell.is_empty() => format.read(cell).map_err(|error| {
                let format = quoted(format.as_str());
                DataError::unplaced(format!(
                    "the time {} does not fit {format}: {error}",
                    quoted(cell)
                ))
            }),
            Self::Found(formats) => {
                time::parse(cell, notation).or_else(|error| read_any(formats, cell).ok_or(error))
            }
            Self::Leaping(calendar, leaps) => {
                let (time, form) = calendar.parse(cell, notation)?;
                Ok((leaps.elapsed(time, calendar.has_second_sixty(cell)), form))
            }
            _ => time::parse(cell, notation),
        }
    }
}

/// A spelling that has its own time of day takes no second one.
fn with_clocks(date: &str) -> Vec<TimeFormat> {
    CLOCKS
        .iter()
        .filter_map(|clock| TimeFormat::new(&format!("{date}{clock}")).ok())
        .collect()
}

/// For each spelling of the date that fits a cell, its formats, with the one that fits in front.
fn spellings(cell: &str) -> Vec<Vec<TimeFormat>> {
    if is_numeral(cell) {
        return Vec::new();
    }
    let dates = DATES.into_iter().enumerate();
    dates
        .filter(|(_, date)| BrokenDownTime::parse_prefix(date, cell).is_ok())
        .filter_map(|(index, _)| fitting_first(&FORMATS[index], cell))
        .collect()
}

fn fitting_first(formats: &[TimeFormat], cell: &str) -> Option<Vec<TimeFormat>> {
    let fitting = formats
        .iter()
        .position(|format| format.read(cell).is_ok())?;
    let mut formats = formats.to_vec();
    formats.swap(0, fitting);
    Some(formats)
}

/// Whether a cell is a date that names its month.
pub fn is_spelled_date(cell: &str) -> bool {
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    (3..40).contains(&digits) && cell.contains([' ', '-']) && !spellings(cell).is_empty()
}

/// `May` is both a month's name and its abbreviation, so two such spellings can mean the same.
fn is_by_name(formats: &[TimeFormat]) -> bool {
    formats[0].as_str().to_lowercase().contains("%b")
}

fn read_any(formats: &[TimeFormat], cell: &str) -> Option<(Decimal, Form)> {
    formats.iter().find_map(|format| format.read(cell).ok())
}

fn ambiguity(first: &str, spellings: &[Vec<TimeFormat>]) -> DataError {
    let choices: Vec<String> = spellings
        .iter()
        .map(|formats| format!("`time_format: \"{}\"`", formats[0].as_str()))
        .collect();
    let problem = format!(
        "the time {} is ambiguous: no date shows the order of day, month and year",
        quoted(first)
    );
    DataError::unplaced(problem).with_hint(format!("add {}", choices.join(" or ")))
}

/// `30-Jan-24, 31-Jan-24` and `24-Jan-30, 24-Jan-31` fit the same formats, but the wrong order turns
/// a step of a day into one of a year. Gives the formats from the year, if their steps are far shorter.
fn likelier_from_the_year(
    usual: &[TimeFormat],
    cells: impl Fn(&mut Visit) -> Result<(), DataError>,
) -> Result<Option<Vec<TimeFormat>>, DataError> {
    let Some((from_day, from_year)) = YEAR_FIRST
        .into_iter()
        .find(|(from_day, _)| usual[0].as_str().starts_with(from_day))
    else {
        return Ok(None);
    };
    let reordered = usual
        .iter()
        .map(|format| format.as_str().replace(from_day, from_year));
    let rival: Vec<TimeFormat> = reordered
        .filter_map(|text| TimeFormat::new(&text).ok())
        .collect();

    let is_likelier = match (total_steps(&rival, &cells)?, total_steps(usual, &cells)?) {
        (Some(rival), Some(usual)) => 2.0 * rival < usual,
        _ => false,
    };
    Ok(is_likelier.then_some(rival))
}

/// The seconds from each row to the next, forwards or back, if the formats fit every row.
fn total_steps(
    formats: &[TimeFormat],
    cells: impl FnOnce(&mut Visit) -> Result<(), DataError>,
) -> Result<Option<f64>, DataError> {
    let mut total = Some(0.0);
    let mut previous = None;
    cells(&mut |cell| {
        let time = read_any(formats, cell).map(|(time, _)| time.to_f64());
        total = total
            .zip(time)
            .map(|(total, time)| total + (time - previous.unwrap_or(time)).abs());
        previous = time;
        Ok(total.is_some())
    })?;
    Ok(total)
}

/// Whether dates with no year pass from February to March without the 29th.
fn skips_leap_day(
    format: &TimeFormat,
    cells: impl FnOnce(&mut Visit) -> Result<(), DataError>,
) -> Result<bool, DataError> {
    let leap_day = time::since_1970(date(ASSUMED_YEAR, 2, 29).into()) / time::DAY;
    let mut sides = HashSet::new();
    cells(&mut |cell| {
        let nanoseconds = format
            .read(cell)
            .ok()
            .and_then(|(time, _)| time.floor_in(-9));
        sides.extend(nanoseconds.map(|nanoseconds| (nanoseconds / time::DAY).cmp(&leap_day)));
        Ok(true)
    })?;
    Ok(sides == HashSet::from([Ordering::Less, Ordering::Greater]))
}
