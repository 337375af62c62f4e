//! Dates that are written as numbers: `20240131`, and a spreadsheet's days since 1900.

use std::ops::Range;

use jiff::civil::DateTime;

use super::columns::Cells;
use super::store::Opened;
use super::time::{self, Form, Times};
use super::{DataError, LoadOptions, quoted};
use crate::base::decimal::{Decimal, nearest_f64};

const SECONDS_PER_DAY: f64 = 86_400.0;
/// The serial dates from 1970 to 2100.
const SERIAL_DATES: Range<f64> = 25_569.0..73_051.0;
const SERIAL_OPTIONS: &str =
    "add `time_scale: 86400` if these are dates, or `time_scale: 1` to keep the numbers";

/// What the name of a time column says about numbers in it.
#[derive(Clone, Copy, PartialEq)]
enum Name {
    Date,
    Stamp,
    Other,
}

impl Name {
    fn of(name: &str) -> Self {
        let name = name.to_lowercase().replace("update", "");
        if name.contains("date") || name.contains("datum") {
            Self::Date
        } else if name.contains("stamp") {
            Self::Stamp
        } else {
            Self::Other
        }
    }
}

/// Turns a time column of such dates into seconds, and gives the unit that its times then have.
pub fn convert(
    opened: &mut Opened,
    options: &LoadOptions,
    unit: Decimal,
) -> Result<Decimal, DataError> {
    let [column] = opened.roles.time[..] else {
        return Ok(unit);
    };
    let Cells::Times {
        times,
        form: form @ Some(Form::Number),
        ..
    } = &mut opened.columns.cells[column]
    else {
        return Ok(unit);
    };

    let name = Name::of(&opened.store.names()[column]);
    let dates = match options.time_scale {
        _ if options.time_format.is_some() => Ok(None),
        Some(SECONDS_PER_DAY) => Ok(Serials::of(times).map(|serials| serials.times())),
        Some(_) => Ok(None),
        None => match Serials::of(times) {
            Some(serials) => serial_dates(&serials, name),
            None => digit_dates(times, name),
        },
    };

    let dates = dates.map_err(|refusal| {
        opened.store.error_at(refusal.row, column, &|cell| {
            DataError::unplaced(format!("the time {} {}", quoted(cell), refusal.problem))
                .with_hint(&refusal.hint)
        })
    })?;
    let Some(dates) = dates else { return Ok(unit) };

    *times = dates;
    *form = Some(Form::Local);
    Ok(Decimal::new(1, 0))
}

struct Refusal {
    row: usize,
    problem: &'static str,
    hint: String,
}

fn serial_dates(serials: &Serials, name: Name) -> Result<Option<Times>, Refusal> {
    match name {
        Name::Date => Ok(Some(serials.times())),
        Name::Stamp if serials.show_whole_seconds() => Ok(Some(serials.times())),
        Name::Other if !serials.show_whole_seconds() => Ok(None),
        Name::Stamp | Name::Other => Err(Refusal {
            row: 0,
            problem: "could be a spreadsheet's date, or a plain number",
            hint: SERIAL_OPTIONS.into(),
        }),
    }
}

/// A column of days since 1900.
struct Serials {
    /// Since 1970.
    seconds: Vec<f64>,
    /// The most that printing the days can have moved one, in seconds.
    rounding: f64,
}

impl Serials {
    fn of(times: &Times) -> Option<Self> {
        let mut seconds = Vec::new();
        let mut last_place = 0;
        for row in 0..times.len() {
            let serial = times.get(row);
            if !SERIAL_DATES.contains(&serial.to_f64()) {
                return None;
            }
            seconds.push((serial.to_f64() - SERIAL_DATES.start) * SECONDS_PER_DAY);
            last_place = last_place.min(serial.exponent());
        }

        // A spreadsheet keeps no more than milliseconds.
        let rounding = (nearest_f64(5, last_place - 1) * SECONDS_PER_DAY).max(0.0005);
        Some(Self { seconds, rounding })
    }

    fn are_multiples_of(&self, step: f64) -> bool {
        self.seconds
            .iter()
            .all(|time| (time - (time / step).round() * step).abs() <= self.rounding)
    }

    /// Whether they are precise enough, and many enough, not to be whole seconds by chance.
    fn show_whole_seconds(&self) -> bool {
        self.seconds.len() >= 3 && self.rounding < 0.005 && self.are_multiples_of(1.0)
    }

    /// The roundest times that would be printed as these serials.
    fn times(&self) -> Times {
        let fits = |milliseconds: &i64| self.are_multiples_of(*milliseconds as f64 / 1000.0);
        let step = [60_000, 1000, 100, 10].into_iter().find(fits).unwrap_or(1);

        let steps = self
            .seconds
            .iter()
            .map(|time| (time * 1000.0 / step as f64).round() as i64);
        Times::Scaled {
            units: steps.map(|count| count * step).collect(),
            exponent: -3,
        }
    }
}

/// Reads `20240131`, perhaps followed by the hour, the minute and the second.
fn digit_dates(times: &Times, name: Name) -> Result<Option<Times>, Refusal> {
    let length = whole(times.get(0)).map_or(0, time::digits);
    let format = match length {
        8 => "%Y%m%d",
        // Seconds since 1970 have ten digits too.
        10 if name == Name::Date => "%Y%m%d%H",
        12 => "%Y%m%d%H%M",
        14 => "%Y%m%d%H%M%S",
        _ => return Ok(None),
    };

    let mut units = Vec::new();
    for row in 0..times.len() {
        match seconds_of_digits(times.get(row), length) {
            Some(seconds) => units.push(seconds),
            None if name == Name::Date && row > 0 => {
                return Err(Refusal {
                    row,
                    problem: "is not a date, as those before it are",
                    hint: "mend it, or add `time_scale: 1` to keep the numbers".into(),
                });
            }
            None => return Ok(None),
        }
    }

    if name == Name::Other {
        return Err(Refusal {
            row: 0,
            problem: "could be a date, or a plain number",
            hint: format!(
                "add `time_format: \"{format}\"` if these are dates, or `time_scale: 1` to keep \
                 the numbers"
            ),
        });
    }
    Ok(Some(Times::Scaled { units, exponent: 0 }))
}

fn whole(number: Decimal) -> Option<i128> {
    number
        .floor_in(0)
        .filter(|whole| *whole > 0 && number.exponent() >= 0)
}

fn seconds_of_digits(number: Decimal, length: i32) -> Option<i64> {
    let digits = whole(number).filter(|digits| time::digits(*digits) == length)?;
    let padded = digits * 10i128.pow((14 - length) as u32);
    let pair = |place: u32| (padded / 10i128.pow(place) % 100) as i8;

    let year = Some((padded / 10i128.pow(10)) as i16).filter(|year| (1900..2100).contains(year))?;
    let date = DateTime::new(year, pair(8), pair(6), pair(4), pair(2), pair(0), 0).ok()?;
    Some((time::since_1970(date) / 1_000_000_000) as i64)
}
