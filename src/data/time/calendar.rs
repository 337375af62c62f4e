//! How a column writes its times, which may take all of its cells to tell.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::Arc;

use jiff::civil::date;

use super::cycle::Cycle;
use super::format::{ASSUMED_YEAR, TimeFormat};
use super::leap::LeapSeconds;
use super::parse::{self, DAY, Form, WrittenTime};
use super::spellings::{self, Spelling};
use crate::data::cells::number::Notation;
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::{DataError, Result, quoted};

#[derive(Clone)]
pub enum Calendar {
    /// Numbers, ISO 8601 or h:mm:ss.
    Standard,
    /// Those, or the spelling that the column shows.
    Detected(Arc<Spelling>),
    Given(Arc<TimeFormat>),
    /// Another calendar, in a column that shows leap seconds.
    WithLeapSeconds(Arc<Calendar>, Arc<LeapSeconds>),
}

impl Calendar {
    /// `cells` visits the column from its top, and `at_first_cell` gives an error that place.
    pub fn of(
        given: Option<&str>,
        cells: impl Fn(&mut Visit) -> Result<()>,
        at_first_cell: impl FnOnce(DataError) -> DataError,
    ) -> Result<Self> {
        let Some(given) = given else {
            let spelling = spellings::detect(cells, at_first_cell)?;
            return Ok(spelling.map_or(Self::Standard, |spelling| Self::Detected(spelling.into())));
        };

        let mut format = TimeFormat::new(given).map_err(|problem| {
            let problem = format!("`time_format: {given:?}` cannot be used: {problem}");
            at_first_cell(DataError::unplaced(problem))
        })?;
        format.skips_leap_day = format.has_month_but_no_year() && skips_leap_day(&format, cells)?;
        Ok(Self::Given(format.into()))
    }

    /// Whether some text is worth a pass of `with_leap_seconds`.
    pub fn may_find_leap_seconds(&self, text: &[u8]) -> bool {
        // Other formats may write the second with no colon before it.
        !matches!(self, Self::Standard) || parse::has_second_sixty(text)
    }

    pub fn with_leap_seconds(self, cells: impl FnOnce(&mut Visit) -> Result<()>) -> Result<Self> {
        let mut leaps = LeapSeconds::default();
        cells(&mut |cell| {
            // A bad cell is reported by the pass that reads the times.
            if self.has_second_sixty(cell)
                && let Ok(time) = self.parse(cell, Notation::POINTS)
            {
                leaps.note(time);
            }
            Ok(Flow::Continue)
        })?;

        if leaps.is_empty() {
            return Ok(self);
        }
        Ok(Self::WithLeapSeconds(self.into(), leaps.into()))
    }

    pub fn has_second_sixty(&self, cell: &str) -> bool {
        match self {
            Self::Standard => parse::has_second_sixty(cell),
            Self::Detected(spelling) => {
                parse::has_second_sixty(cell) || spelling.usual_format().has_second_sixty(cell)
            }
            Self::Given(format) => format.has_second_sixty(cell),
            Self::WithLeapSeconds(calendar, _) => calendar.has_second_sixty(cell),
        }
    }

    /// After how long times of some form start again.
    pub fn cycle(&self, form: Form) -> Option<Cycle> {
        match self {
            Self::Standard => (form == Form::HoursMinutesSeconds).then_some(Cycle::Day),
            Self::Detected(spelling) => spelling.usual_format().cycle(),
            Self::Given(format) => format.cycle(),
            Self::WithLeapSeconds(calendar, _) => calendar.cycle(form),
        }
    }

    pub fn parse(&self, cell: &str, notation: Notation) -> Result<WrittenTime> {
        match self {
            Self::Given(format) if !cell.is_empty() => format.read(cell).map_err(|error| {
                let format = quoted(format.as_str());
                DataError::unplaced(format!(
                    "the time {} does not fit {format}: {error}",
                    quoted(cell)
                ))
            }),
            // An empty cell has no time, whatever the format.
            Self::Standard | Self::Given(_) => parse::parse(cell, notation),
            Self::Detected(spelling) => {
                parse::parse(cell, notation).or_else(|error| spelling.read(cell).ok_or(error))
            }
            Self::WithLeapSeconds(calendar, leaps) => {
                let time = calendar.parse(cell, notation)?;
                let value = leaps.elapsed(time.value, calendar.has_second_sixty(cell));
                Ok(WrittenTime { value, ..time })
            }
        }
    }
}

/// Whether dates with no year pass from February to March without the 29th.
fn skips_leap_day(
    format: &TimeFormat,
    cells: impl FnOnce(&mut Visit) -> Result<()>,
) -> Result<bool> {
    let leap_day = parse::since_1970(date(ASSUMED_YEAR, 2, 29).into()) / DAY;

    let mut sides = HashSet::new();
    cells(&mut |cell| {
        if let Ok(time) = format.read(cell)
            && let Some(nanoseconds) = time.value.floor_in(-9)
        {
            sides.insert((nanoseconds / DAY).cmp(&leap_day));
        }
        Ok(Flow::Continue)
    })?;
    Ok(sides == HashSet::from([Ordering::Less, Ordering::Greater]))
}
