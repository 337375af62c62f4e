//! Reads a time that needs no format: a number, ISO 8601, or h:mm:ss. Dates count in seconds.

use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::digits::parse_exactly;
use crate::base::decimal::Decimal;
use crate::data::cells::markers::is_placeholder;
use crate::data::cells::number::{self, Notation, is_digits, is_numeral};
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::ColumnKind;

/// In nanoseconds.
pub const SECOND: i128 = 1_000_000_000;
pub const DAY: i128 = 86_400 * SECOND;

/// The ways to write a time. A column keeps to one, since they have no common origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Number,
    Zoned,
    Local,
    HoursMinutesSeconds,
}

impl Form {
    pub fn description(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Zoned => "a timestamp with an offset",
            Self::Local => "a timestamp without an offset",
            Self::HoursMinutesSeconds => "h:mm:ss",
        }
    }
}

/// The time in one cell, and how it was written.
#[derive(Clone, Copy, PartialEq)]
pub struct WrittenTime {
    pub value: Decimal,
    pub form: Form,
}

impl WrittenTime {
    pub fn number(value: Decimal) -> Self {
        Self {
            value,
            form: Form::Number,
        }
    }

    pub fn from_nanoseconds(nanoseconds: i128, form: Form) -> Self {
        Self {
            value: Decimal::new(nanoseconds, -9),
            form,
        }
    }
}

pub fn parse(cell: &str, notation: Notation) -> Result<WrittenTime> {
    if looks_like_date(cell) {
        return parse_date_or_clock(cell);
    }

    if let Some(value) = notation
        .standard(cell)
        .and_then(|text| parse_exactly(&text))
    {
        return Ok(WrittenTime::number(value));
    }
    match timedelta(cell) {
        Some(elapsed) => Ok(WrittenTime::from_nanoseconds(
            elapsed,
            Form::HoursMinutesSeconds,
        )),
        None => Err(refusal(cell)),
    }
}

fn parse_date_or_clock(cell: &str) -> Result<WrittenTime> {
    let text = in_iso_order(cell);
    if let Ok(pieces) = Pieces::parse(&text) {
        return timestamp(&pieces, cell).map_err(|problem| {
            DataError::unplaced(format!(
                "the time {} cannot be placed: {problem}",
                quoted(cell)
            ))
        });
    }

    // It is read as a duration, since an elapsed time may pass 24 hours.
    let elapsed: SignedDuration = cell.parse().map_err(|_| refusal(cell))?;
    Ok(WrittenTime::from_nanoseconds(
        elapsed.as_nanos(),
        Form::HoursMinutesSeconds,
    ))
}

fn timestamp(pieces: &Pieces, cell: &str) -> Result<WrittenTime, String> {
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let mut nanoseconds = since_1970(local);
    // jiff reads second 60 as 59.
    if local.second() == 59 && has_second_sixty(cell) {
        nanoseconds += SECOND;
    }

    // An offset says exactly when a time was, so it comes before the name of a zone.
    let offset = match pieces.to_numeric_offset() {
        Some(offset) => offset,
        None => match pieces.to_time_zone().map_err(|error| error.to_string())? {
            Some(zone) => offset_in(&zone, local)?,
            None => return Ok(WrittenTime::from_nanoseconds(nanoseconds, Form::Local)),
        },
    };
    nanoseconds -= i128::from(offset.seconds()) * SECOND;
    Ok(WrittenTime::from_nanoseconds(nanoseconds, Form::Zoned))
}

/// Of a cell that `parse` reads as a timestamp, where no other field reaches 60.
pub fn has_second_sixty(cell: impl AsRef<[u8]>) -> bool {
    memchr::memmem::find(cell.as_ref(), b":60").is_some()
}

/// A zone's offset when its clocks showed some time.
pub fn offset_in(zone: &TimeZone, local: DateTime) -> Result<Offset, String> {
    let name = zone.iana_name().unwrap_or("its zone");
    match zone.to_ambiguous_timestamp(local).offset() {
        AmbiguousOffset::Unambiguous { offset } => Ok(offset),
        AmbiguousOffset::Gap { .. } => Err(format!("the clocks of {name} skip it")),
        AmbiguousOffset::Fold { .. } => Err(format!(
            "the clocks of {name} show it twice, so it needs its offset"
        )),
    }
}

/// In nanoseconds. Files with and without offsets then agree, if those without are in UTC.
pub fn since_1970(local: DateTime) -> i128 {
    const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
    local.duration_since(EPOCH).as_nanos()
}

/// The nanoseconds of `0 days 00:00:01.5`, as pandas writes an elapsed time.
fn timedelta(cell: &str) -> Option<i128> {
    // jiff would also take `0 days 5 hours`, which pandas never writes.
    if !cell.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }

    let (days, rest) = cell.split_once(' ')?;
    let days: i32 = days.parse().ok()?;
    let elapsed: SignedDuration = rest.strip_prefix("days ")?.parse().ok()?;
    Some(i128::from(days) * DAY + elapsed.as_nanos())
}

fn refusal(cell: &str) -> DataError {
    const SPELL_IT: &str = "say how times are written, as in `time_format: \"%d/%m/%Y %H:%M:%S\"`";

    let shown = quoted(cell);
    if cell.is_empty() {
        DataError::unplaced("this row has no time")
    } else if is_placeholder(cell) {
        DataError::unplaced(format!("this row has no time, but {shown}"))
    } else if LeadingDate::of(cell).is_some() {
        DataError::unplaced(format!("the time {shown} is not a valid date and time"))
            .with_hint(SPELL_IT)
    } else if looks_like_date(cell) && cell.matches(':').count() == 1 {
        let problem = "it could be hours and minutes, or minutes and seconds";
        DataError::unplaced(format!("the time {shown} is ambiguous: {problem}"))
            .with_hint("add `time_format: \"%H:%M\"` or `time_format: \"%M:%S\"`")
    } else if is_numeral(cell) && cell.contains(['.', ',']) && cell.len() < 12 {
        // A short number fails only if its mark could mean either.
        number::refusal(cell, ColumnKind::Real, "the time column")
    } else {
        DataError::unplaced(format!(
            "the time {shown} is not a finite number, a date or h:mm:ss"
        ))
        .with_hint(SPELL_IT)
    }
}

/// Three numbers at the start of a cell, as in `31.01.2024 12:00`.
struct LeadingDate<'a> {
    /// In the order written.
    numbers: [&'a str; 3],
    rest: &'a str,
}

impl<'a> LeadingDate<'a> {
    fn of(cell: &'a str) -> Option<Self> {
        let (date, rest) = cell.split_at(cell.find([' ', 'T', 't']).unwrap_or(cell.len()));
        let mut parts = date.split(['-', '/', '.']);
        let numbers = [parts.next()?, parts.next()?, parts.next()?];

        // No order has the year in the middle, and `1.234.567` is a number.
        let is_date =
            parts.next().is_none() && numbers.into_iter().all(is_digits) && numbers[1].len() <= 2;
        is_date.then_some(Self { numbers, rest })
    }
}

/// Whether a cell has the shape of a date or of a time of day, valid or not.
pub fn looks_like_date(cell: &str) -> bool {
    // A comma can only start the fraction of a second.
    let stamp = match cell.split_once(',') {
        Some((stamp, fraction)) if stamp.contains(':') && is_digits(fraction) => stamp,
        _ => cell,
    };
    // A whole row that was split by the wrong separator starts with a date too.
    if stamp.contains([',', ';', '\t', '|']) {
        return false;
    }

    LeadingDate::of(stamp).is_some()
        || stamp
            .split_once(':')
            .is_some_and(|(hours, _)| is_digits(hours))
}

/// Respells the dates whose order is beyond doubt, `2024/1/31` and `31.01.2024`, as ISO 8601.
fn in_iso_order(cell: &str) -> String {
    let Some(LeadingDate { numbers, rest }) = LeadingDate::of(cell) else {
        return cell.into();
    };
    let [year, month, day] = match numbers {
        [year, ..] if year.len() == 4 => numbers,
        // With slashes or dashes, the month may come first.
        [day, month, year] if year.len() == 4 && cell[day.len()..].starts_with('.') => {
            [year, month, day]
        }
        _ => return cell.into(),
    };
    format!("{year}-{month:0>2}-{day:0>2}{}", rest.replace(" UTC", "Z"))
}
