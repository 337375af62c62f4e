//! Leap seconds. `23:59:60` reads as the midnight after it, so every later time moves by a second.
//!
//! Only those that a column shows are counted, since most clocks never insert one.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::parse::{Form, WrittenTime};
use crate::base::decimal::Decimal;

/// The start of each, in seconds since 1970.
#[derive(Clone, Default)]
pub struct LeapSeconds(BTreeSet<i128>);

impl LeapSeconds {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes a time whose second is written as 60.
    pub fn note(&mut self, time: WrittenTime) {
        // Without a date, nothing shows whether a second could leap here.
        if matches!(time.form, Form::Local | Form::Zoned) {
            let second = time.value.floor_in(0);
            self.0
                .extend(second.filter(|second| can_leap_before(*second)));
        }
    }

    /// A time on a clock that counts the leap seconds before it.
    pub fn elapsed(&self, time: Decimal, has_second_sixty: bool) -> Decimal {
        // Nearly every column has none.
        if self.is_empty() {
            return time;
        }
        let Some(second) = time.floor_in(0) else {
            return time;
        };

        // Second 60 reads as the midnight after it, but its own leap has not passed yet.
        let latest = second - i128::from(has_second_sixty);
        let passed = self.0.range(..=latest).count();
        time.plus(Decimal::new(passed as i128, 0)).unwrap_or(time)
    }
}

/// A leap second ends a day in UTC, in practice the last of June or December. Anywhere else,
/// second 60 is 59.9996 rounded up, and just means the next minute.
fn can_leap_before(second: i128) -> bool {
    let stamp = i64::try_from(second)
        .ok()
        .and_then(|second| Timestamp::from_second(second).ok());
    let day = stamp
        .map(|stamp| stamp.strftime("%m-%d").to_string())
        .unwrap_or_default();

    // A local clock differs from UTC by quarters of an hour.
    let is_near_half_year = ["06-30", "07-01", "12-31", "01-01"].contains(&day.as_str());
    second % 86_400 == 0 || (is_near_half_year && second % 900 == 0)
}
