//! A format as for `strptime`, in which every directive counts towards the time or is refused.
//!
//! jiff reads the fields. It keeps quiet about those that it cannot use, so they are checked and
//! put together here.

use std::error::Error;

use jiff::civil::{Date, Time, Weekday};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::TimeZone;

use super::cycle::Cycle;
use super::time::{self, DAY, Form, SECOND};
use crate::base::decimal::Decimal;

// The letters of the directives that give each field.
const YEAR: &str = "Yy";
const ISO_YEAR: &str = "Gg";
const MONTH: &str = "mbBh";
const ISO_WEEK: &str = "V";
const WEEK: &str = "UW";
const DAY_OF_YEAR: &str = "j";
const DAY_OF_MONTH: &str = "de";
const WEEKDAY: &str = "aAuw";
const HOUR: &str = "HkIl";
const MERIDIEM: &str = "pP";
const MINUTE: &str = "M";
const SECONDS: &str = "S";
const FRACTION: &str = "fN";
const OFFSET: &str = "z";
const ZONE: &str = "Q";
const EPOCH: &str = "s";
#[rustfmt::skip]
const FIELDS: [&str; 16] = [
    YEAR, ISO_YEAR, MONTH, ISO_WEEK, WEEK, DAY_OF_YEAR, DAY_OF_MONTH, WEEKDAY,
    HOUR, MERIDIEM, MINUTE, SECONDS, FRACTION, OFFSET, ZONE, EPOCH,
];

/// The year of a date that has none. It is a leap year, so that every date fits.
pub const ASSUMED_YEAR: i16 = 2000;

#[derive(Clone)]
struct Directive {
    letter: char,
    /// Where its `%` is in the expanded format.
    start: usize,
}

#[derive(Clone)]
pub struct TimeFormat {
    written: String,
    /// With shorthands such as `%T` written out.
    expanded: String,
    directives: Vec<Directive>,
    /// One that the format spells out, as in `%F %T [Europe/Berlin]`.
    zone: Option<TimeZone>,
    /// Whether dates with no year go from 28 February to 1 March.
    pub skips_leap_day: bool,
}

impl TimeFormat {
    /// Fails with the reason that some directive would not count.
    pub fn new(written: &str) -> Result<Self, String> {
        let expanded = expand(written);
        let format = Self {
            written: written.into(),
            directives: directives(&expanded)?,
            zone: named_zone(&expanded),
            expanded,
            skips_leap_day: false,
        };

        format.check_partners()?;
        format.check_for_gaps()?;
        Ok(format)
    }

    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// The first directive with one of some letters.
    fn find(&self, letters: &str) -> Option<&Directive> {
        self.directives
            .iter()
            .find(|directive| letters.contains(directive.letter))
    }

    fn has(&self, letters: &str) -> bool {
        self.find(letters).is_some()
    }

    fn has_year(&self) -> bool {
        self.has(YEAR) || self.has(ISO_YEAR)
    }

    fn has_day(&self) -> bool {
        self.has(DAY_OF_MONTH) || self.has(DAY_OF_YEAR)
    }

    fn has_week(&self) -> bool {
        self.has(WEEK) || self.has(ISO_WEEK)
    }

    pub fn has_month_but_no_year(&self) -> bool {
        self.has(MONTH) && !self.has_year()
    }

    fn require(&self, letters: &str, is_met: bool, need: &str) -> Result<(), String> {
        match self.find(letters) {
            Some(Directive { letter, .. }) if !is_met => Err(format!("`%{letter}` needs {need}")),
            _ => Ok(()),
        }
    }

    /// Refuses a directive that means nothing without another.
    fn check_partners(&self) -> Result<(), String> {
        let has_date = self.has(YEAR) && self.has_day();
        let is_dated = self.has_year() || self.has(EPOCH);
        let is_within_year = self.has_year() || self.has(MONTH);

        self.require(
            "Il",
            self.has(MERIDIEM),
            "`%p` for AM or PM; `%H` counts 24 hours",
        )?;
        self.require(MERIDIEM, self.has(HOUR), "the hour, `%I`")?;
        self.require(
            FRACTION,
            self.has(SECONDS) || self.has(EPOCH),
            "the second, `%S` or `%s`",
        )?;
        self.require(ISO_YEAR, self.has(ISO_WEEK) || has_date, "the week, `%V`")?;
        self.require(
            ISO_WEEK,
            self.has(ISO_YEAR) || has_date,
            "the year of the week, `%G`",
        )?;
        self.require(WEEK, self.has(YEAR), "the year, `%Y`")?;
        self.require(ZONE, is_dated, "a date with its year")?;
        self.require(
            DAY_OF_MONTH,
            self.has(MONTH) || !(self.has_year() || self.has(DAY_OF_YEAR)),
            "the month, `%m`",
        )?;
        self.require(
            WEEKDAY,
            self.has_day() || self.has_week() || !is_within_year,
            "the day, `%d`, or the week",
        )
    }

    /// Whether the format gives the year, the part of the year, the day, the hour, the minute and
    /// the second.
    fn levels(&self) -> [bool; 6] {
        [
            self.has_year(),
            self.has(MONTH) || self.has_week() || self.has(DAY_OF_YEAR),
            self.has_day() || self.has(WEEKDAY),
            self.has(HOUR),
            self.has(MINUTE),
            self.has(SECONDS),
        ]
    }

    fn check_for_gaps(&self) -> Result<(), String> {
        const NAMES: [&str; 6] = [
            "year, `%Y`",
            "month, `%m`",
            "day, `%d`",
            "hour, `%H`",
            "minute, `%M`",
            "second, `%S`",
        ];

        let levels = self.levels();
        let coarsest = levels.iter().position(|is_given| *is_given);
        let finest = levels.iter().rposition(|is_given| *is_given);
        match (coarsest.zip(finest), self.has(EPOCH)) {
            (None, true) => Ok(()),
            (None, false) => Err("it has no directive for a date or a time".into()),
            (Some(_), true) => Err("`%s` is a whole time, so it goes with no other part".into()),
            (Some((coarsest, finest)), false) => {
                match (coarsest..finest).find(|level| !levels[*level]) {
                    Some(level) => Err(format!("it leaves out the {}", NAMES[level])),
                    None => Ok(()),
                }
            }
        }
    }

    /// After how long its times start again.
    pub fn cycle(&self) -> Option<Cycle> {
        match self.levels() {
            [true, ..] => (!self.has("YG")).then_some(Cycle::Century),
            [_, true, ..] => Some(Cycle::Year),
            [_, _, true, ..] if self.has(DAY_OF_MONTH) => Some(Cycle::Month),
            [_, _, true, ..] => Some(Cycle::Week),
            [.., true, _, _] => Some(Cycle::Day),
            [.., true, _] => Some(Cycle::Hour),
            [.., true] => Some(Cycle::Minute),
            _ => None,
        }
    }

    /// A cell from where a directive starts to read it.
    fn text_at<'a>(&self, letters: &str, cell: &'a str) -> Option<&'a str> {
        let before = &self.expanded[..self.find(letters)?.start];
        let (_, length) = BrokenDownTime::parse_prefix(before, cell).ok()?;
        Some(cell.get(length..)?.trim_start())
    }

    /// jiff reads second 60 as 59.
    pub fn has_second_sixty(&self, cell: &str) -> bool {
        cell.contains("60")
            && self
                .text_at(SECONDS, cell)
                .is_some_and(|it| it.starts_with("60"))
    }

    /// Fields finer than the format's count from their start.
    pub fn read(&self, cell: &str) -> Result<(Decimal, Form), Box<dyn Error>> {
        let mut fields = BrokenDownTime::parse(&self.expanded, cell)?;
        let fraction = i128::from(fields.subsec_nanosecond().unwrap_or(0));

        if let Some(whole) = fields.timestamp() {
            let is_negative = self
                .text_at(EPOCH, cell)
                .is_some_and(|it| it.starts_with('-'));
            let fraction = if is_negative { -fraction } else { fraction };
            return Ok((
                Decimal::new(whole.as_nanosecond() + fraction, -9),
                Form::Zoned,
            ));
        }

        let [hour, minute, second] =
            [fields.hour(), fields.minute(), fields.second()].map(|field| field.unwrap_or(0));
        let date = self.date(&mut fields)?;
        let local = date
            .unwrap_or_default()
            .to_datetime(Time::new(hour, minute, second, 0)?);

        let mut nanoseconds = match date {
            Some(_) => time::since_1970(local),
            None => local.time().duration_since(Time::MIN).as_nanos(),
        };
        nanoseconds += fraction;
        if second == 59 && self.has_second_sixty(cell) {
            nanoseconds += SECOND;
        }
        if self.skips_leap_day && local.month() > 2 {
            nanoseconds -= DAY;
        }

        let offset = match (fields.offset(), fields.iana_time_zone(), &self.zone) {
            (Some(offset), ..) => Some(offset),
            (_, Some(name), _) => Some(time::offset_in(&TimeZone::get(name)?, local)?),
            (.., Some(zone)) if self.has_year() => Some(time::offset_in(zone, local)?),
            _ => None,
        };
        nanoseconds -= offset.map_or(0, |offset| i128::from(offset.seconds()) * SECOND);

        let form = match (date, offset) {
            (None, _) => Form::HoursMinutesSeconds,
            (_, None) => Form::Local,
            _ => Form::Zoned,
        };
        Ok((Decimal::new(nanoseconds, -9), form))
    }

    /// `None` for a time of day.
    fn date(&self, fields: &mut BrokenDownTime) -> Result<Option<Date>, Box<dyn Error>> {
        if fields
            .year()
            .or(fields.iso_week_year())
            .is_some_and(|year| year < 1000)
        {
            return Err("the year needs four digits".into());
        }
        let year = fields.year().unwrap_or(ASSUMED_YEAR);
        let new_year = Date::new(year, 1, 1)?;

        let date = if let Some(day) = fields.day() {
            Date::new(year, fields.month().unwrap_or(1), day)?
        } else if let Some(day) = fields.day_of_year() {
            new_year.with().day_of_year(day).build()?
        } else if self.has_week() {
            date_in_week(fields, new_year)?
        } else if let Some(weekday) = fields.weekday() {
            let first = if self.has("w") {
                Weekday::Sunday
            } else {
                Weekday::Monday
            };
            let week = new_year.nth_weekday_of_month(1, first)?;
            week.with().day(week.day() + weekday.since(first)).build()?
        } else if self.has(YEAR) || self.has(MONTH) {
            Date::new(year, fields.month().unwrap_or(1), 1)?
        } else {
            return Ok(None);
        };

        if self.has_year() && !agrees(fields, date) {
            return Err(format!("not all of its parts fit the date {date}").into());
        }
        Ok(Some(date))
    }
}

/// A week with no day starts at its first, and week 0 at the new year.
fn date_in_week(fields: &mut BrokenDownTime, new_year: Date) -> Result<Date, jiff::Error> {
    let first = match fields.sunday_based_week() {
        Some(_) => Weekday::Sunday,
        None => Weekday::Monday,
    };
    let week = fields.sunday_based_week().or(fields.monday_based_week());
    if week == Some(0) && fields.weekday().is_none() {
        return Ok(new_year);
    }

    fields.set_weekday(fields.weekday().or(Some(first)));
    fields.to_date()
}

/// Whether the fields that a date did not need say the same as those that it did.
fn agrees(fields: &BrokenDownTime, date: Date) -> bool {
    fields.month().is_none_or(|month| month == date.month())
        && fields
            .weekday()
            .is_none_or(|weekday| weekday == date.weekday())
        && fields
            .day_of_year()
            .is_none_or(|day| day == date.day_of_year())
        && fields
            .iso_week()
            .is_none_or(|week| week == date.iso_week_date().week())
        && fields
            .iso_week_year()
            .is_none_or(|year| year == date.iso_week_date().year())
        && fields
            .sunday_based_week()
            .is_none_or(|week| is_in_week(date, week, Weekday::Sunday))
        && fields
            .monday_based_week()
            .is_none_or(|week| is_in_week(date, week, Weekday::Monday))
}

/// Week 1 starts on the year's `first` such day.
fn is_in_week(date: Date, week: i8, first: Weekday) -> bool {
    let start = date.day_of_year() - i16::from(date.weekday().since(first));
    (start + 6) / 7 == i16::from(week)
}

fn expand(format: &str) -> String {
    const SHORTHANDS: [(&str, &str); 5] = [
        ("%C%y", "%Y"),
        ("%D", "%m/%d/%y"),
        ("%F", "%Y-%m-%d"),
        ("%R", "%H:%M"),
        ("%T", "%H:%M:%S"),
    ];

    // `%%` is a percent sign, and starts no directive.
    let parts = format.split("%%").map(|part| {
        SHORTHANDS
            .iter()
            .fold(part.to_owned(), |part, (short, long)| {
                part.replace(short, long)
            })
    });
    parts.collect::<Vec<_>>().join("%%")
}

/// The directives that give a field.
fn directives(format: &str) -> Result<Vec<Directive>, String> {
    let mut found: Vec<Directive> = Vec::new();
    let mut characters = format.char_indices();

    while let Some((start, _)) = characters.find(|(_, character)| *character == '%') {
        // Flags and a width may come before the letter.
        let letter = characters.find(|(_, character)| !"_-^#:.0123456789".contains(*character));
        let (_, letter) = letter.ok_or("it ends within a directive")?;
        if "%nt".contains(letter) {
            continue;
        }

        let field = FIELDS.iter().find(|field| field.contains(letter));
        let field = field.ok_or_else(|| why_unsupported(letter))?;
        if let Some(earlier) = found.iter().find(|earlier| field.contains(earlier.letter)) {
            return Err(format!(
                "`%{}` and `%{letter}` give the same part",
                earlier.letter
            ));
        }
        found.push(Directive { letter, start });
    }
    Ok(found)
}

fn why_unsupported(letter: char) -> String {
    let reason = match letter {
        'C' => "needs `%y` right after it",
        'Z' => {
            "is an abbreviation, which several zones may share; `%z` reads an offset, and `%Q` a name"
        }
        'c' | 'r' | 'x' | 'X' => "depends on the locale, so spell out its parts",
        _ => "is not a directive that can be read",
    };
    format!("`%{letter}` {reason}")
}

fn named_zone(format: &str) -> Option<TimeZone> {
    let words = format.split([' ', '[', ']', '(', ')', ',']);
    words
        .filter(|word| word.contains('/') && !word.contains('%'))
        .find_map(|word| TimeZone::get(word).ok())
}
