//! Units of time, and lengths such as `200 ms`.

use std::fmt;

use crate::base::decimal::Decimal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum TimeUnit {
    Nanosecond,
    Microsecond,
    Millisecond,
    Second,
    Minute,
    Hour,
    Day,
}

impl TimeUnit {
    /// From the shortest to the longest.
    pub const ALL: [Self; 7] = [
        Self::Nanosecond,
        Self::Microsecond,
        Self::Millisecond,
        Self::Second,
        Self::Minute,
        Self::Hour,
        Self::Day,
    ];

    /// In the order of `ALL`.
    pub const SYMBOLS: [&str; 7] = ["ns", "us", "ms", "s", "min", "h", "d"];

    pub fn symbol(self) -> &'static str {
        Self::SYMBOLS[self as usize]
    }

    /// As a script writes it.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        match symbol {
            // The micro sign, and the Greek letter that looks the same.
            "µs" | "μs" => Some(Self::Microsecond),
            _ => Self::ALL.into_iter().find(|unit| unit.symbol() == symbol),
        }
    }

    /// As a file may write it: in any case, and perhaps spelled out.
    pub fn from_word(word: &str) -> Option<Self> {
        let word = word.trim().trim_end_matches('.').to_lowercase();
        if let Some(unit) = Self::from_symbol(&word) {
            return Some(unit);
        }

        Some(match word.strip_suffix('s').unwrap_or(&word) {
            "nsec" | "nano" | "nanosecond" => Self::Nanosecond,
            "usec" | "µsec" | "μsec" | "micro" | "microsecond" => Self::Microsecond,
            "msec" | "milli" | "millisec" | "millisecond" => Self::Millisecond,
            "sec" | "second" => Self::Second,
            "min" | "minute" => Self::Minute,
            "hr" | "hour" => Self::Hour,
            "day" => Self::Day,
            _ => return None,
        })
    }

    pub fn seconds(self) -> Decimal {
        match self {
            Self::Nanosecond => Decimal::new(1, -9),
            Self::Microsecond => Decimal::new(1, -6),
            Self::Millisecond => Decimal::new(1, -3),
            Self::Second => Decimal::new(1, 0),
            Self::Minute => Decimal::new(60, 0),
            Self::Hour => Decimal::new(3600, 0),
            Self::Day => Decimal::new(86_400, 0),
        }
    }
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.symbol())
    }
}
