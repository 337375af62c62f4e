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
    Integer {
        is_signed: bool,
        place: i32,
    },
    /// An integer of 128 bits, with its least byte first.
    Wide {
        is_signed: bool,
    },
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
            (Self::Integer { place, .. }, [first, rest @ ..]) => big_endian(*first, rest, place),
            (Self::Wide { is_signed }, _) if let Ok(bytes) = bytes.try_into() => {
                wide(bytes, is_signed)
            }
            _ => Cell::Bytes(bytes),
        }
    }
}

fn wide(bytes: [u8; 16], is_signed: bool) -> Cell<'static> {
    match i128::from_le_bytes(bytes) {
        ..0 if !is_signed => Cell::Double(u128::from_le_bytes(bytes) as f64),
        digits => Cell::Exact(digits, 0),
    }
}

/// A signed integer of any length, in units of `10^place`.
fn big_endian(first: u8, rest: &[u8], place: i32) -> Cell<'static> {
    let top = i128::from(first as i8);
    let exact = rest.iter().try_fold(top, |sum, byte| {
        sum.checked_mul(256)?.checked_add((*byte).into())
    });
    if let Some(digits) = exact {
        return Cell::Exact(digits, place);
    }

    // Past 38 digits, only a float can hold it.
    let rounded = rest
        .iter()
        .fold(top as f64, |sum, byte| sum * 256.0 + f64::from(*byte));
    Cell::Double(rounded * nearest_f64(1, place))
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
            // The processor converts 64 bits in one step, and 128 in many.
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

    /// What a CSV file would have in its place. A cell with no value is empty.
    pub fn text(self, meaning: Meaning) -> Cow<'a, str> {
        let text = match (self, meaning) {
            (Self::Bytes(bytes), Meaning::Uuid) => {
                bytes.iter().map(|byte| format!("{byte:02x}")).collect()
            }
            (Self::Bytes(bytes), _) => return String::from_utf8_lossy(bytes.trim_ascii()),
            (Self::Truth(holds), _) => holds.to_string(),

            (Self::Exact(digits, place), Meaning::Date)
                if let Some(day) = timestamp(digits, place) =>
            {
                day.strftime("%F").to_string()
            }
            (Self::Exact(digits, place), Meaning::Timestamp(_))
                if let Some(instant) = timestamp(digits, place) =>
            {
                instant.to_string()
            }

            // A float would round a long id, and show a narrow float with digits that it never had.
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

/// The instant `digits × 10^place` seconds after 1970, if the calendar reaches it.
fn timestamp(digits: i128, place: i32) -> Option<Timestamp> {
    let nanoseconds = digits.checked_mul(10i128.pow(u32::try_from(place + 9).ok()?))?;
    let range = Timestamp::MIN.as_nanosecond()..=Timestamp::MAX.as_nanosecond();
    if !range.contains(&nanoseconds) {
        return None;
    }
    Timestamp::from_nanosecond(nanoseconds).ok()
}

/// The decimal of fewest digits that rounds to a half float.
fn shortest_half(value: f16) -> f64 {
    let exact = f64::from(value);
    // Five digits tell any two half floats apart.
    let mut decimals = (0..5).filter_map(|digits| format!("{exact:.digits$e}").parse().ok());
    decimals
        .find(|decimal| f16::from_f64(*decimal) == value)
        .unwrap_or(exact)
}
