//! The minute of the last timestamp. Another that differs only in its seconds needs no calendar.
//!
//! ```text
//! 2024-05-01T10:00:07.25+02:00
//! ^^^^^^^^^^^^^^^^^     ^^^^^^
//! before                after
//! ```

use super::parse::SECOND;
use crate::base::decimal::Decimal;
use crate::data::cells::number::is_digits;

pub struct Minute {
    before: String,
    after: String,
    /// In nanoseconds.
    start: i128,
}

impl Minute {
    pub fn of(cell: &str, time: Decimal) -> Option<Self> {
        let first_colon = cell.find(':')?;
        let (before, rest) = cell.split_at_checked(first_colon + ":mm:".len())?;
        let has_minutes = is_digits(before.strip_suffix(':')?.get(first_colon + 1..)?);

        let (seconds, after) = rest.split_at(rest.bytes().take_while(is_in_seconds).count());
        // An elapsed time may be negative, and its seconds then count the other way.
        let is_usual = has_minutes && !before.starts_with('-');
        Some(Self {
            before: is_usual.then_some(before)?.into(),
            after: after.into(),
            start: time.floor_in(-9)? - nanoseconds(seconds)?,
        })
    }

    #[inline]
    pub fn read(&self, cell: &str) -> Option<Decimal> {
        let seconds = cell.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        Some(Decimal::new(self.start + nanoseconds(seconds)?, -9))
    }
}

fn is_in_seconds(byte: &u8) -> bool {
    byte.is_ascii_digit() || *byte == b'.'
}

/// Of `07` or `07.25`, if that is less than a minute.
fn nanoseconds(seconds: &str) -> Option<i128> {
    let (whole, fraction) = match seconds.split_at_checked(2)? {
        (whole, "") => (whole, "0"),
        (whole, rest) => (whole, rest.strip_prefix('.')?),
    };
    if !is_digits(whole) || !is_digits(fraction) || whole >= "60" {
        return None;
    }

    let place = 10u32.pow(9u32.checked_sub(fraction.len().try_into().ok()?)?);
    let whole = i128::from(whole.parse::<u8>().ok()?);
    Some(whole * SECOND + i128::from(fraction.parse::<u32>().ok()? * place))
}
