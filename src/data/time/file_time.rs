//! A time as its file would write it, so that a person can find the place in the log.
//!
//! A violation may start between two rows, so no cell need have its time. The file's first cell
//! serves as an example instead, and other times are written in its style and with its offset:
//!
//! ```text
//! 2024-03-01T12:00:00.000+01:00    and 61.5 s later    2024-03-01T12:01:01.500+01:00
//! ```

use std::fmt;

use jiff::civil::DateTime;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::calendar::Calendar;
use super::parse::{self, Form, SECOND};
use crate::base::decimal::Decimal;
use crate::data::cells::number::Notation;

const ISO_DATE: &str = "%Y-%m-%d";
/// The dates that are read with no format.
const DATES: [&str; 5] = [ISO_DATE, "%Y/%m/%d", "%d.%m.%Y", "%Y/%-m/%-d", "%-d.%-m.%Y"];

#[derive(Clone, Debug, PartialEq)]
pub enum FileTime {
    Number(Decimal),
    Stamp(String),
}

impl FileTime {
    /// `None` for a timestamp, and for a count too large for an `f64`, as nanoseconds since 1970 are.
    pub fn number(&self) -> Option<f64> {
        const MAX_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        match self {
            Self::Number(number) => Some(number.to_f64()).filter(|it| it.abs() <= MAX_EXACT),
            Self::Stamp(_) => None,
        }
    }
}

impl fmt::Display for FileTime {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stamp(text) => f.write_str(text),
            Self::Number(number) => match number.floor_in(0) {
                Some(whole) if self.number().is_none() => write!(f, "{whole}"),
                _ => write!(f, "{number}"),
            },
        }
    }
}

/// How a file writes its times.
pub struct TimeStyle {
    /// What the load has multiplied them by.
    pub unit: Decimal,
    pub form: Form,
    pub calendar: Calendar,
    /// The first time. A date and a time of day from two columns have a space between them.
    pub example: String,
}

impl TimeStyle {
    pub fn write(&self, scaled: Decimal) -> FileTime {
        let exact = scaled.over(self.unit);
        let rounded = Decimal::from_f64(scaled.to_f64() / self.unit.to_f64());
        let time = exact.or(rounded).unwrap_or(scaled);

        let nanoseconds = time.floor_in(-9).filter(|_| self.form != Form::Number);
        let stamp = nanoseconds.and_then(|nanoseconds| {
            self.by_format(&self.calendar, nanoseconds)
                .or_else(|| self.by_example(nanoseconds))
        });
        stamp.map_or(FileTime::Number(time), FileTime::Stamp)
    }

    /// `None` if there is no format, or if it would lose part of this time.
    fn by_format(&self, calendar: &Calendar, nanoseconds: i128) -> Option<String> {
        let format = match calendar {
            Calendar::Standard => return None,
            Calendar::Detected(spelling) => spelling.usual_format(),
            Calendar::Given(format) => format,
            Calendar::WithLeapSeconds(plain, _) => return self.by_format(plain, nanoseconds),
        };

        let example = BrokenDownTime::parse(format.as_str(), &self.example).ok();
        let offset = example.and_then(|fields| fields.offset());
        let mut fields = BrokenDownTime::from(local(nanoseconds, offset.unwrap_or(Offset::UTC))?);
        fields.set_offset(offset);

        let text = fields.to_string(format.as_str()).ok()?;
        let read = format.read(&text).ok()?;
        (read.value == Decimal::new(nanoseconds, -9)).then_some(text)
    }

    fn by_example(&self, nanoseconds: i128) -> Option<String> {
        let example = Example::of(&self.example);
        if self.form == Form::HoursMinutesSeconds {
            return Some(example.clock(nanoseconds));
        }

        // Where the example gives no offset, UTC is as true as any.
        let (offset, zone) = match example.offset() {
            _ if self.form == Form::Local => (Offset::UTC, ""),
            Some(offset) => (offset, example.zone),
            None => (Offset::UTC, "Z"),
        };
        let time = local(nanoseconds, offset)?;

        let since_midnight = time.time().duration_since(jiff::civil::Time::MIN);
        let date = time.strftime(example.date_format());
        if example.time.is_empty() && since_midnight == SignedDuration::ZERO {
            return Some(format!("{date}{zone}"));
        }
        let clock = example.clock(since_midnight.as_nanos());
        Some(format!("{date}{}{clock}{zone}", example.separator))
    }
}

fn local(nanoseconds: i128, offset: Offset) -> Option<DateTime> {
    Some(offset.to_datetime(Timestamp::from_nanosecond(nanoseconds).ok()?))
}

/// The parts of a cell such as `2024-03-01T12:00:00.000+01:00`. Any may be empty.
struct Example<'a> {
    whole: &'a str,
    date: &'a str,
    separator: &'a str,
    time: &'a str,
    zone: &'a str,
}

impl<'a> Example<'a> {
    fn of(whole: &'a str) -> Self {
        let first_colon = whole.find(':').unwrap_or(whole.len());
        let (date, separator, rest) = match whole[..first_colon].rfind([' ', 'T', 't']) {
            Some(at) => (&whole[..at], &whole[at..=at], &whole[at + 1..]),
            None if first_colon < whole.len() => ("", " ", whole),
            None => (whole, " ", ""),
        };

        let length = rest.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c));
        let (time, zone) = rest.split_at(length.unwrap_or(rest.len()));
        Self {
            whole,
            date,
            separator,
            time,
            zone,
        }
    }

    /// The difference that the zone makes to the reading of the cell.
    fn offset(&self) -> Option<Offset> {
        let without_zone = self.whole.strip_suffix(self.zone)?;
        let local = parse::parse(without_zone, Notation::POINTS).ok()?;
        let zoned = parse::parse(self.whole, Notation::POINTS).ok()?;

        let seconds = local.value.minus(zoned.value)?.floor_in(0)?;
        let offset = Offset::from_seconds(seconds.try_into().ok()?).ok();
        offset.filter(|_| zoned.form == Form::Zoned)
    }

    fn date_format(&self) -> &'static str {
        let fitting = DATES.into_iter().find(|format| {
            let date = jiff::civil::Date::strptime(format, self.date);
            date.is_ok_and(|date| date.strftime(format).to_string() == self.date)
        });
        fitting.unwrap_or(ISO_DATE)
    }

    /// Hours, minutes and seconds, with the example's digits, or more if they are needed.
    fn clock(&self, nanoseconds: i128) -> String {
        let sign = if nanoseconds < 0 { "-" } else { "" };
        let seconds = nanoseconds.abs() / SECOND;
        let width = self.time.find(':').unwrap_or(2);
        let [hours, minutes] = [seconds / 3600, seconds / 60 % 60];
        let whole = format!("{sign}{hours:0width$}:{minutes:02}:{:02}", seconds % 60);

        let digits = format!("{:09}", nanoseconds.abs() % SECOND);
        let needed = digits.trim_end_matches('0');
        let decimals = self.time.split_once(['.', ',']).map_or(0, |it| it.1.len());
        let mark = if self.time.contains(',') { ',' } else { '.' };
        match needed.len().max(decimals) {
            0 => whole,
            _ => format!("{whole}{mark}{needed:0<decimals$}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::super::format::TimeFormat;
    use super::*;

    fn later(example: &str, calendar: Calendar, seconds: f64) -> String {
        let first = calendar.parse(example, Notation::POINTS).unwrap();
        let style = TimeStyle {
            unit: Decimal::new(1, 0),
            form: first.form,
            calendar,
            example: example.into(),
        };

        let time = first.value.plus(Decimal::from_f64(seconds).unwrap());
        style.write(time.unwrap()).to_string()
    }

    #[test]
    fn a_time_is_written_like_the_first_of_its_file() {
        for [example, expected] in [
            ["2024-03-01T12:00:00Z", "2024-03-01T12:01:01.5Z"],
            ["2024-03-01 23:59:00.000", "2024-03-02 00:00:01.500"],
            ["2024-03-01T12:00:00-05:30", "2024-03-01T12:01:01.5-05:30"],
            ["01.03.2024 08:00:00,00", "01.03.2024 08:01:01,50"],
            ["2024/3/1 12:00:00 UTC", "2024/3/1 12:01:01.5 UTC"],
            ["2024-03-01", "2024-03-01 00:01:01.5"],
            ["9:59:00", "10:00:01.5"],
            ["100", "161.5"],
            ["1700000000000000001", "1700000000000000062"],
        ] {
            assert_eq!(later(example, Calendar::Standard, 61.5), expected);
        }
        assert_eq!(
            later("2024-02-28", Calendar::Standard, 86400.0),
            "2024-02-29"
        );
    }

    #[test]
    fn a_given_format_is_kept_unless_it_would_lose_part_of_the_time() {
        let format = Arc::new(TimeFormat::new("%d/%m/%Y %H:%M").unwrap());
        let calendar = Calendar::Given(format);

        let example = "01/03/2024 12:00";
        assert_eq!(later(example, calendar.clone(), 120.0), "01/03/2024 12:02");
        assert_eq!(later(example, calendar, 90.0), "2024-03-01 12:01:30");
    }
}
