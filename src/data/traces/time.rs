//! Reads a time column as exact decimals.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::number::{self, Notation};
use super::{ColumnKind, DataError, quoted};
use crate::base::decimal::Decimal;

/// A decimal of this many digits or fewer comes back unchanged from an `f64`.
pub const FLOAT_DIGITS: i32 = 15;

/// In nanoseconds.
pub const SECOND: i128 = 1_000_000_000;
pub const DAY: i128 = 86_400 * SECOND;

pub const POWERS_OF_TEN: [i64; 19] = {
    let (mut powers, mut place) = ([1; 19], 1);
    while place < powers.len() {
        powers[place] = powers[place - 1] * 10;
        place += 1;
    }
    powers
};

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

pub fn parse(cell: &str, notation: Notation) -> Result<(Decimal, Form), DataError> {
    let seconds = |nanoseconds, form| Ok((Decimal::new(nanoseconds, -9), form));
    if !looks_like_date(cell) {
        return match (
            notation.standard(cell).and_then(|text| exact(&text)),
            timedelta(cell),
        ) {
            (Some(time), _) => Ok((time, Form::Number)),
            (_, Some(elapsed)) => seconds(elapsed, Form::HoursMinutesSeconds),
            _ => Err(refusal(cell)),
        };
    }
    let text = iso_order(cell);
    if let Ok(pieces) = Pieces::parse(&text) {
        timestamp(&pieces, cell).map_err(|problem| {
            DataError::unplaced(format!(
                "the time {} cannot be placed: {problem}",
                quoted(cell)
            ))
        })
    } else if let Ok(elapsed) = cell.parse::<SignedDuration>() {
        seconds(elapsed.as_nanos(), Form::HoursMinutesSeconds)
    } else {
        Err(refusal(cell))
    }
}

/// An offset says exactly when a time was, so it comes before the name of a zone.
fn timestamp(pieces: &Pieces, cell: &str) -> Result<(Decimal, Form), String> {
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let mut nanoseconds = since_1970(local);
    if local.second() == 59 && has_second_sixty(cell) {
        nanoseconds += SECOND;
    }

    let offset = match pieces.to_numeric_offset() {
        Some(offset) => offset,
        None => match pieces.to_time_zone().map_err(|error| error.to_string())? {
            Some(zone) => offset_in(&zone, local)?,
            None => return Ok((Decimal::new(nanoseconds, -9), Form::Local)),
        },
    };
    Ok((
        Decimal::new(nanoseconds - i128::from(offset.seconds()) * SECOND, -9),
        Form::Zoned,
    ))
}

/// Of a cell that `parse` reads as a timestamp, where no other field reaches 60. jiff reads it as 59.
pub fn has_second_sixty(cell: &str) -> bool {
    memchr::memmem::find(cell.as_bytes(), b":60").is_some()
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
    local
        .duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0))
        .as_nanos()
}

/// The nanoseconds of `0 days 00:00:01.5`, as pandas writes an elapsed time.
fn timedelta(cell: &str) -> Option<i128> {
    let (days, rest) = cell
        .strip_suffix(|c: char| c.is_ascii_digit())
        .and(cell.split_once(' '))?;
    let elapsed = rest.strip_prefix("days ")?.parse::<SignedDuration>().ok()?;
    Some(i128::from(days.parse::<i32>().ok()?) * DAY + elapsed.as_nanos())
}

fn refusal(cell: &str) -> DataError {
    const SPELL_IT: &str = "say how times are written, as in `time_format: \"%d/%m/%Y %H:%M:%S\"`";
    let error = |problem| DataError::unplaced(format!("the time {} {problem}", quoted(cell)));
    match date_parts(cell) {
        _ if cell.is_empty() => DataError::unplaced("this row has no time"),
        _ if number::is_placeholder(cell) => {
            DataError::unplaced(format!("this row has no time, but {}", quoted(cell)))
        }
        Some(_) => error("is not a valid date and time").with_hint(SPELL_IT),
        None if looks_like_date(cell) && cell.matches(':').count() == 1 => {
            error("is ambiguous: it could be hours and minutes, or minutes and seconds")
                .with_hint("add `time_format: \"%H:%M\"` or `time_format: \"%M:%S\"`")
        }
        None if number::is_numeral(cell) && cell.contains(['.', ',']) && cell.len() < 12 => {
            number::refusal(cell, ColumnKind::Real, "the time column")
        }
        None => error("is not a finite number, a date or h:mm:ss").with_hint(SPELL_IT),
    }
}

/// The three numbers of a leading date, in the order written, and what follows them.
fn date_parts(cell: &str) -> Option<([&str; 3], &str)> {
    let (date, rest) = cell.split_at(cell.find([' ', 'T', 't']).unwrap_or(cell.len()));
    let mut parts = date.split(['-', '/', '.']);
    let three = [parts.next()?, parts.next()?, parts.next()?];
    let is_part = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    (parts.next().is_none() && three.iter().all(is_part) && three[1].len() <= 2)
        .then_some((three, rest))
}

/// Whether a cell has the shape of a date or of a time of day, valid or not.
pub fn looks_like_date(cell: &str) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    // A comma can only start the fraction of a second.
    let stamp = match cell.split_once(',') {
        Some((stamp, fraction)) if stamp.contains(':') && is_digits(fraction) => stamp,
        _ => cell,
    };
    let starts_with_hours = || {
        stamp
            .split_once(':')
            .is_some_and(|(hours, _)| is_digits(hours))
    };
    !stamp.contains([',', ';', '\t', '|']) && (date_parts(stamp).is_some() || starts_with_hours())
}

/// Respells the dates whose order is beyond doubt, `2024/1/31` and `31.01.2024`, as ISO 8601.
fn iso_order(cell: &str) -> String {
    let (year, month, day, rest) = match date_parts(cell) {
        Some(([year, month, day], rest)) if year.len() == 4 => (year, month, day, rest),
        Some(([day, month, year], rest))
            if year.len() == 4 && cell[day.len()..].starts_with('.') =>
        {
            (year, month, day, rest)
        }
        _ => return cell.into(),
    };
    format!("{year}-{month:0>2}-{day:0>2}{}", rest.replace(" UTC", "Z"))
}

/// A finite number with every digit that was written.
fn exact(text: &str) -> Option<Decimal> {
    let float = fast_float2::parse::<f64, _>(text)
        .ok()
        .filter(|value| value.is_finite())?;
    let written = || {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mut digits = whole
            .bytes()
            .chain(fraction.bytes())
            .filter(u8::is_ascii_digit);
        let size = digits.try_fold(0i128, |size, digit| {
            (size < 10i128.pow(35)).then(|| size * 10 + i128::from(digit - b'0'))
        })?;
        let exponent = i32::from(exponent.parse::<i16>().ok()?)
            - i32::from(i16::try_from(fraction.len()).ok()?);
        Some(Decimal::new(
            if float < 0.0 { -size } else { size },
            exponent,
        ))
    };
    // No clock has more than 36 digits: such a cell is a float, printed in full.
    written()
        .filter(|_| float != 0.0)
        .or_else(|| Decimal::from_f64(float))
}

pub fn digits(number: i128) -> i32 {
    number
        .unsigned_abs()
        .checked_ilog10()
        .map_or(0, |log| log as i32 + 1)
}

/// Whether printing some `f64`, to this many digits or in its shortest form, gives `time`.
pub fn is_printed_float(time: Decimal) -> bool {
    let (float, count) = (time.to_f64(), digits(time.mantissa()));
    count <= FLOAT_DIGITS
        || Decimal::from_f64(float) == Some(time)
        || exact(&format!("{float:.*e}", count as usize - 1)) == Some(time)
}

/// The times of a file's rows.
pub enum Times {
    /// Multiples of `10^exponent`. Most columns fit, at a quarter of the size.
    Scaled {
        units: Vec<i64>,
        exponent: i32,
    },
    Wide(Vec<Decimal>),
    /// Finite, and each stands for its shortest decimal.
    Floats(Vec<f64>),
}

impl Times {
    pub fn with_capacity(rows: usize) -> Self {
        Self::Scaled {
            units: Vec::with_capacity(rows),
            exponent: 0,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Scaled { units, .. } => units.len(),
            Self::Wide(times) => times.len(),
            Self::Floats(times) => times.len(),
        }
    }

    pub fn get(&self, row: usize) -> Decimal {
        match self {
            Self::Scaled { units, exponent } => Decimal::new(units[row].into(), *exponent),
            Self::Wide(times) => times[row],
            Self::Floats(times) => Decimal::from_f64(times[row]).unwrap_or(Decimal::new(0, 0)),
        }
    }

    /// Whether two runs of rows have the same times.
    pub fn repeats(&self, earlier: Range<usize>, later: Range<usize>) -> bool {
        match self {
            Self::Scaled { units, .. } => units[earlier] == units[later],
            Self::Wide(times) => times[earlier] == times[later],
            Self::Floats(times) => times[earlier] == times[later],
        }
    }

    /// Adds `mantissa × 10^place`.
    #[inline]
    pub fn push_digits(&mut self, mantissa: i64, place: i32) {
        if let Self::Scaled { units, exponent } = self
            && let Some(time) = shifted(mantissa, place - *exponent)
        {
            units.push(time);
        } else {
            self.push(Decimal::new(mantissa.into(), place));
        }
    }

    pub fn push(&mut self, time: Decimal) {
        if let Self::Scaled { units, exponent } = self {
            let finer = *exponent - time.exponent();
            if finer > 0 && units.iter().all(|&old| shifted(old, finer).is_some()) {
                units
                    .iter_mut()
                    .for_each(|old| *old = shifted(*old, finer).unwrap_or(0));
                *exponent = time.exponent();
            }
            let mantissa = i64::try_from(time.mantissa()).ok();
            if let Some(time) = mantissa.and_then(|m| shifted(m, time.exponent() - *exponent)) {
                return units.push(time);
            }
            *self = Self::Wide((0..self.len()).map(|row| self.get(row)).collect());
        }
        match self {
            Self::Wide(times) => times.push(time),
            Self::Floats(times) => times.push(time.to_f64()),
            Self::Scaled { .. } => {}
        }
    }

    pub fn append(&mut self, later: Self) {
        match later {
            Self::Scaled { units, exponent } => {
                units
                    .into_iter()
                    .for_each(|time| self.push_digits(time, exponent));
            }
            _ => (0..later.len()).for_each(|row| self.push(later.get(row))),
        }
    }

    /// Whether these are floats printed with more digits than they hold, going by both ends.
    /// Whole numbers never are: they count nanoseconds.
    pub fn are_long_floats(&self) -> bool {
        const SAMPLE: usize = 200;
        if matches!(self, Self::Floats(_)) {
            return false;
        }
        let head = self.len().min(SAMPLE);
        let rows = (0..head).chain(self.len().saturating_sub(SAMPLE).max(head)..self.len());
        let is_long = |time: &Decimal| digits(time.mantissa()) > FLOAT_DIGITS;
        let long: Vec<_> = rows.map(|row| self.get(row)).filter(is_long).collect();
        long.iter().any(|time| time.exponent() < 0) && long.into_iter().all(is_printed_float)
    }
}

/// `number × 10^places`, if that is a whole number that fits.
#[inline]
pub fn shifted(number: i64, places: i32) -> Option<i64> {
    match POWERS_OF_TEN.get(places as usize) {
        Some(&power) => number.checked_mul(power),
        None => (number == 0).then_some(0),
    }
}
