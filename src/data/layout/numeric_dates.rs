//! Dates that are written as numbers: `20240131`, and a spreadsheet's days since 1900.
//!
//! Such numbers are dates only if the column's name says so. If just their digits suggest it, the
//! file is refused until an option settles it:
//!
//! ```text
//! Date    45362.5  45363           dates
//! t       45362    45363           numbers
//! t       20240131 20240201        refused
//! ```

use std::ops::Range;

use jiff::civil::DateTime;

use crate::base::decimal::{Decimal, nearest_f64};
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::LoadOptions;
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::ParsedColumn;
use crate::data::time::digits::digit_count;
use crate::data::time::parse::{Form, SECOND, WrittenTime, since_1970};
use crate::data::time::times::Times;

const SECONDS_PER_DAY: f64 = 86_400.0;
/// The serial dates from 1970 to 2100.
const SERIAL_DATES: Range<f64> = 25_569.0..73_051.0;

/// What the name of a time column says about numbers in it.
#[derive(Clone, Copy, PartialEq)]
enum Name {
    Date,
    Stamp,
    Other,
}

impl Name {
    fn of(name: &str) -> Self {
        // `update` holds the letters of `date` by chance.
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

struct Refusal {
    row: usize,
    problem: &'static str,
    hint: String,
}

/// Turns a time column of such dates into seconds, and gives the unit that its times then have.
pub fn convert(table: &mut OpenTable, options: &LoadOptions, unit: Decimal) -> Result<Decimal> {
    let [column] = table.roles.time[..] else {
        return Ok(unit);
    };
    let ParsedColumn::Times {
        times,
        form: form @ Some(Form::Number),
        ..
    } = &mut table.parsed.columns[column]
    else {
        return Ok(unit);
    };

    let name = Name::of(&table.raw.names()[column]);
    let dates = as_dates(times, name, options).map_err(|refusal| {
        table.raw.error_at(refusal.row, column, &|cell| {
            DataError::unplaced(format!("the time {} {}", quoted(cell), refusal.problem))
                .with_hint(&refusal.hint)
        })
    })?;
    let Some(dates) = dates else { return Ok(unit) };

    *times = dates;
    *form = Some(Form::Local);
    Ok(Decimal::new(1, 0))
}

/// The way in which a stream's times are dates, which its first rows must settle.
pub struct NumericDates {
    time_scale: Option<f64>,
}

impl NumericDates {
    /// `None` if the first times of the column of this name are plain numbers.
    pub fn detect(
        first_times: impl Iterator<Item = Decimal>,
        name: &str,
        options: &LoadOptions,
    ) -> Result<Option<Self>> {
        let times = Times::Wide(first_times.collect());
        if times.len() == 0 {
            return Ok(None);
        }

        let dates = as_dates(&times, Name::of(name), options).map_err(|refusal| {
            let problem = format!("the time `{}` {}", times.get(refusal.row), refusal.problem);
            DataError::unplaced(problem).with_hint(refusal.hint)
        })?;
        let time_scale = options.time_scale;
        Ok(dates.map(|_| Self { time_scale }))
    }

    pub fn read(&self, number: Decimal) -> Result<WrittenTime> {
        let options = LoadOptions {
            time_scale: self.time_scale,
            ..LoadOptions::default()
        };
        let Ok(Some(dates)) = as_dates(&Times::Wide(vec![number]), Name::Date, &options) else {
            let problem = format!("the time `{number}` is not a date, as those before it are");
            return Err(DataError::unplaced(problem));
        };

        Ok(WrittenTime {
            value: dates.get(0),
            form: Form::Local,
        })
    }
}

fn as_dates(times: &Times, name: Name, options: &LoadOptions) -> Result<Option<Times>, Refusal> {
    match options.time_scale {
        _ if options.time_format.is_some() => Ok(None),
        // Merely multiplying would keep the error of each serial's last digit.
        Some(SECONDS_PER_DAY) => Ok(Serials::of(times).map(|serials| serials.times())),
        Some(_) => Ok(None),
        None => match Serials::of(times) {
            Some(serials) => serial_dates(&serials, name),
            None => digit_dates(times, name),
        },
    }
}

fn serial_dates(serials: &Serials, name: Name) -> Result<Option<Times>, Refusal> {
    match name {
        Name::Date => Ok(Some(serials.times())),
        Name::Stamp if serials.show_whole_seconds() => Ok(Some(serials.times())),
        Name::Other if !serials.show_whole_seconds() => Ok(None),
        // The name and the digits disagree.
        Name::Stamp | Name::Other => Err(Refusal {
            row: 0,
            problem: "could be a spreadsheet's date, or a plain number",
            hint:
                "add `time_scale: 86400` if these are dates, or `time_scale: 1` to keep the numbers"
                    .into(),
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
        for serial in times.iter() {
            let days = serial.to_f64();
            if !SERIAL_DATES.contains(&days) {
                return None;
            }
            seconds.push((days - SERIAL_DATES.start) * SECONDS_PER_DAY);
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
        const STEPS_IN_MILLISECONDS: [i64; 4] = [60_000, 1000, 100, 10];
        let step = STEPS_IN_MILLISECONDS
            .into_iter()
            .find(|step| self.are_multiples_of(*step as f64 / 1000.0))
            .unwrap_or(1);

        let counts = self
            .seconds
            .iter()
            .map(|time| (time * 1000.0 / step as f64).round() as i64);
        Times::Scaled {
            units: counts.map(|count| count * step).collect::<Vec<_>>().into(),
            exponent: -3,
        }
    }
}

/// Reads `20240131`, perhaps followed by the hour, the minute and the second.
fn digit_dates(times: &Times, name: Name) -> Result<Option<Times>, Refusal> {
    let length = positive_whole(times.get(0)).map_or(0, digit_count);
    let format = match length {
        8 => "%Y%m%d",
        // Seconds since 1970 have ten digits too.
        10 if name == Name::Date => "%Y%m%d%H",
        12 => "%Y%m%d%H%M",
        14 => "%Y%m%d%H%M%S",
        _ => return Ok(None),
    };

    let mut units = Vec::new();
    for (row, time) in times.iter().enumerate() {
        match seconds_of_digits(time, length) {
            Some(seconds) => units.push(seconds),
            // One slip must not turn all the dates into plain numbers.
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
    Ok(Some(Times::Scaled {
        units: units.into(),
        exponent: 0,
    }))
}

fn positive_whole(number: Decimal) -> Option<i128> {
    number
        .floor_in(0)
        .filter(|whole| *whole > 0 && number.exponent() >= 0)
}

/// The seconds since 1970 of a date that is written as so many digits.
fn seconds_of_digits(number: Decimal, length: i32) -> Option<i64> {
    let digits = positive_whole(number).filter(|digits| digit_count(*digits) == length)?;
    // Zeros stand for the parts that are left out, which puts each part in a fixed place.
    let padded = digits * 10i128.pow((14 - length) as u32);

    let year = (padded / 10i128.pow(10)) as i16;
    if !(1900..2100).contains(&year) {
        return None;
    }
    let [month, day, hour, minute, second] =
        [8, 6, 4, 2, 0].map(|place| (padded / 10i128.pow(place) % 100) as i8);
    let date = DateTime::new(year, month, day, hour, minute, second, 0).ok()?;
    Some((since_1970(date) / SECOND) as i64)
}
