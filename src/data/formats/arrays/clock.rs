//! The clocks of a file's arrays, brought to one unit and one origin.

use std::collections::HashSet;

use super::array::{Content, Listing, Spacing};
use super::pairing::TimeVector;
use crate::base::decimal::{Decimal, nearest_f64};
use crate::data::channels::Times;
use crate::data::error::{DataError, Result};
use crate::logic::TimeUnit;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Clock {
    Vector(TimeVector),
    Even { spacing: Spacing, count: usize },
    Absent { count: usize },
}

impl Clock {
    pub fn count(self) -> usize {
        match self {
            Self::Vector(times) => times.lane.count,
            Self::Even { count, .. } | Self::Absent { count } => count,
        }
    }

    fn unit(self, listing: &Listing) -> Option<TimeUnit> {
        match self {
            Self::Vector(times) => listing.arrays[times.array].time_unit(),
            Self::Even { spacing, .. } => spacing.unit,
            Self::Absent { .. } => None,
        }
    }

    fn is_dated(self, listing: &Listing) -> bool {
        match self {
            Self::Vector(times) => listing.arrays[times.array].content == Content::Timestamps,
            Self::Even { spacing, .. } => spacing.date.is_some(),
            Self::Absent { .. } => false,
        }
    }
}

/// What the clocks of one file have in common.
pub struct Frame {
    pub unit: Option<TimeUnit>,
    origin: Option<Decimal>,
}

impl Frame {
    pub fn of(listing: &Listing, clocks: &[Clock]) -> Result<Self> {
        let units = clocks.iter().filter_map(|clock| clock.unit(listing));
        let units: HashSet<TimeUnit> = units.collect();
        Ok(Self {
            unit: match units.len() {
                0 | 1 => units.into_iter().next(),
                _ => Some(TimeUnit::Second),
            },
            origin: common_origin(listing, clocks)?,
        })
    }

    pub fn times(&self, listing: &Listing, clock: Clock) -> Result<Times> {
        let times = match clock {
            Clock::Vector(times) => listing.store.times(times.array, times.lane)?,
            Clock::Absent { count } => Times::Absent { count },
            Clock::Even { spacing, count } => Times::Even {
                start: spacing.start,
                step: spacing.step,
                count,
            },
        };
        if times.len() != clock.count() {
            let problem = "the file is damaged: an array is shorter than it says";
            return Err(DataError::new(&listing.file, problem));
        }

        self.convert(listing, clock, times)
            .ok_or_else(|| DataError::new(&listing.file, "the times are out of range"))
    }

    /// `None` if they are out of range.
    fn convert(&self, listing: &Listing, clock: Clock, mut times: Times) -> Option<Times> {
        // Where units differ, that of the log is the second.
        if let Some(unit) = clock.unit(listing).filter(|it| Some(*it) != self.unit) {
            times = scaled(times, unit.seconds())?;
        }

        let is_dated = clock.is_dated(listing);
        let origin = self.origin.filter(|_| is_dated);
        let origin = origin.unwrap_or(Decimal::new(0, 0));
        match (&mut times, clock) {
            (Times::Even { start, .. }, Clock::Even { spacing, .. }) if is_dated => {
                *start = spacing.date?.minus(origin)?.plus(*start)?;
            }
            (Times::Integers { counts, exponent }, _) if is_dated => {
                let origin = i64::try_from(origin.floor_in(*exponent)?).ok()?;
                for count in counts {
                    *count = count.checked_sub(origin)?;
                }
            }
            _ => {}
        }
        Some(times)
    }
}

/// What is taken from every date. Where only some clocks have dates, the others are taken to count
/// from the earliest of those.
fn common_origin(listing: &Listing, clocks: &[Clock]) -> Result<Option<Decimal>> {
    let mut timed = clocks
        .iter()
        .filter(|clock| !matches!(clock, Clock::Absent { .. }));
    if timed.all(|clock| clock.is_dated(listing)) {
        return Ok(None);
    }

    let mut dates = Vec::new();
    for clock in clocks.iter().filter(|clock| clock.is_dated(listing)) {
        match clock {
            Clock::Even { spacing, .. } => dates.extend(spacing.date),
            Clock::Vector(times) => {
                let times = listing.store.times(times.array, times.lane)?;
                if let Times::Integers { counts, exponent } = times {
                    let earliest = counts.into_iter().min();
                    dates.extend(earliest.map(|count| Decimal::new(count.into(), exponent)));
                }
            }
            Clock::Absent { .. } => {}
        }
    }
    Ok(dates
        .into_iter()
        .min_by(|a, b| a.to_f64().total_cmp(&b.to_f64())))
}

fn scaled(times: Times, factor: Decimal) -> Option<Times> {
    let whole = factor.mantissa() as i64;
    Some(match times {
        Times::Even { start, step, count } => Times::Even {
            start: start.times(factor)?,
            step: step.times(factor)?,
            count,
        },
        Times::Integers { counts, exponent } => {
            let counts = counts.into_iter().map(|count| count.checked_mul(whole));
            Times::Integers {
                counts: counts.collect::<Option<_>>()?,
                exponent: exponent + factor.exponent(),
            }
        }
        Times::Floats(times) => {
            // A power such as 1000 is exact, where 0.001 is not.
            let divisor = nearest_f64(1, -factor.exponent().min(0));
            let multiple = nearest_f64(whole.into(), factor.exponent().max(0));
            Times::Floats(times.iter().map(|it| it * multiple / divisor).collect())
        }
        absent @ Times::Absent { .. } => absent,
    })
}
