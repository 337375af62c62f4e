//! What the stored values of a typed column stand for.

use std::borrow::Cow;

use half::f16;
use jiff::Timestamp;

use crate::base::decimal::{nearest_f64, shortest};

/// Each number in it is the power of ten that the stored integers count.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Truth,
    Float,
    Integer { is_signed: bool, place: i32 },
    Date,
    Timestamp(i32),
    TimeOfDay(i32),
    Text,
    Uuid,
}

impl Meaning {
    /// An integer, with its bits read both ways.
    #[inline]
    pub fn integer(self, signed: i64, unsigned: u64) -> Cell<'static> {
        match self {
            Self::Integer {
                is_signed: false,
                place,
            } => Cell::Exact(unsigned.into(), place),
            Self::Integer { place, .. } | Self::Timestamp(place) | Self::TimeOfDay(place) => {
                Cell::Exact(signed.into(), place)
            }
            Self::Date => Cell::Exact(i128::from(signed) * 86_400, 0),
            _ => Cell::Exact(signed.into(), 0),
        }
    }

    #[inline]
    pub fn bytes(self, bytes: &[u8]) -> Cell<'_> {
        match (self, bytes) {
            (Self::Float, &[low, high]) => Cell::Half(f16::from_le_bytes([low, high])),
            (Self::Integer { place, .. }, [first, rest @ ..]) => {
                // Big-endian and signed. Past 38 digits, only a float can hold it.
                let top = i128::from(*first as i8);
                let push = |sum: i128, byte: &u8| sum.checked_mul(256)?.checked_add((*byte).into());
                match rest.iter().try_fold(top, push) {
                    Some(digits) => Cell::Exact(digits, place),
                    None => {
                        let push = |sum: f64, byte: &u8| sum * 256.0 + f64::from(*byte);
                        Cell::Double(rest.iter().fold(top as f64, push) * nearest_f64(1, place))
                    }
                }
            }
            _ => Cell::Bytes(bytes),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Null,
    Truth(bool),
    Half(f16),
    Single(f32),
    Double(f64),
    /// Digits and their place. Dates and times are in seconds.
    Exact(i128, i32),
    Bytes(&'a [u8]),
}

impl<'a> Cell<'a> {
    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Half(value) => Some(value.into()),
            Self::Single(value) => Some(value.into()),
            Self::Double(value) => Some(value),
            Self::Exact(digits, 0) if let Ok(whole) = i64::try_from(digits) => Some(whole as f64),
            Self::Exact(digits, place) => Some(nearest_f64(digits, place)),
            _ => None,
        }
    }

    /// Whether this is what its column would store for a number. A narrow float rounds it.
    #[inline]
    pub fn stores(self, number: f64) -> bool {
        let stored = match self {
            Self::Half(_) => f16::from_f64(number).into(),
            Self::Single(_) => f64::from(number as f32),
            _ => number,
        };
        // A number beyond the column's range is neither its infinity nor its zero.
        (stored.is_normal() || stored == number) && self.number() == Some(stored)
    }

    pub fn text(self, meaning: Meaning) -> Cow<'a, str> {
        let stamp = |digits: i128, place: i32| {
            let nanoseconds = digits.checked_mul(10i128.pow(u32::try_from(place + 9).ok()?))?;
            let range = Timestamp::MIN.as_nanosecond()..=Timestamp::MAX.as_nanosecond();
            Timestamp::from_nanosecond(Some(nanoseconds).filter(|n| range.contains(n))?).ok()
        };
        let text = match (self, meaning) {
            (Self::Bytes(bytes), Meaning::Uuid) => {
                bytes.iter().map(|b| format!("{b:02x}")).collect()
            }
            (Self::Bytes(bytes), _) => return String::from_utf8_lossy(bytes.trim_ascii()),
            (Self::Truth(holds), _) => holds.to_string(),
            (Self::Exact(digits, place), Meaning::Date) if let Some(day) = stamp(digits, place) => {
                day.strftime("%F").to_string()
            }
            (Self::Exact(digits, place), Meaning::Timestamp(_))
                if let Some(instant) = stamp(digits, place) =>
            {
                instant.to_string()
            }
            (Self::Exact(digits, 0), _) => digits.to_string(),
            (Self::Half(value), _) if !value.is_nan() => shortest(shortest_half(value)),
            (Self::Single(value), _) if !value.is_nan() => value.to_string(),
            _ => self
                .number()
                .filter(|value| !value.is_nan())
                .map(shortest)
                .unwrap_or_default(),
        };
        text.into()
    }
}

/// The decimal of fewest digits that rounds to a half float.
fn shortest_half(value: f16) -> f64 {
    let exact = f64::from(value);
    let mut decimals = (0..5).filter_map(|digits| format!("{exact:.digits$e}").parse().ok());
    decimals
        .find(|decimal| f16::from_f64(*decimal) == value)
        .unwrap_or(exact)
}
