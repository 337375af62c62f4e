//! Times that start again, because they leave out the date, the year or the century.

use crate::base::decimal::Decimal;
use crate::data::error::{DataError, quoted};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cycle {
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
    Century,
}

impl Cycle {
    fn seconds(self) -> i128 {
        const DAY: i128 = 86_400;
        match self {
            Self::Minute => 60,
            Self::Hour => 3600,
            Self::Day => DAY,
            Self::Week => 7 * DAY,
            Self::Month => 31 * DAY,
            Self::Year => 366 * DAY,
            Self::Century => 36_525 * DAY,
        }
    }

    /// Among times that are out of order, the first that is nearer to the one before by way of the
    /// cycle's end. Sorting would put it on the wrong side. Times are in units of `10^exponent`.
    pub fn first_wrap(self, times: &[i128], exponent: i32) -> Option<usize> {
        let half = Decimal::new(self.seconds() / 2, 0)
            .floor_in(exponent)?
            .unsigned_abs();
        let before = times
            .windows(2)
            .position(|pair| pair[0].abs_diff(pair[1]) > half)?;
        Some(before + 1)
    }

    /// Whether a time lies so far before the `latest` that it is nearer by way of the cycle's end.
    pub fn wraps(self, latest: Decimal, time: Decimal) -> bool {
        let half = Decimal::new(self.seconds() / 2, 0);
        let step_back = latest.minus(time);
        step_back.is_some_and(|step| step.compare(half).is_gt())
    }

    /// For a stream, which cannot be refused as a whole.
    pub fn interruption(self) -> DataError {
        let problem = format!("time jumps back, as if past {}", self.end());
        let lacking = self.lacking_part();
        DataError::unplaced(problem).with_hint(format!(
            "no window reaches across this row unless the times have their {lacking}"
        ))
    }

    pub fn refusal(self, cell: &str) -> DataError {
        let problem = format!("time jumps to {}, as if past {}", quoted(cell), self.end());
        let lacking = self.lacking_part();
        DataError::unplaced(problem).with_hint(format!(
            "the times need their {lacking}: give its column too, as in \
             `time: [\"{lacking}\", \"time\"]`, with a `time_format:` for both if needed; \
             or tell separate runs apart with `id:`"
        ))
    }

    fn end(self) -> &'static str {
        match self {
            Self::Minute => "the end of a minute",
            Self::Hour => "the end of an hour",
            Self::Day => "midnight",
            Self::Week => "the end of a week",
            Self::Month => "the end of a month",
            Self::Year => "the end of a year",
            Self::Century => "the end of a century",
        }
    }

    /// What would keep the times from starting again.
    fn lacking_part(self) -> &'static str {
        match self {
            Self::Minute => "minute",
            Self::Hour => "hour",
            Self::Day | Self::Week => "date",
            Self::Month => "month",
            Self::Year => "year",
            Self::Century => "century",
        }
    }
}
