//! The exact times of a file's rows, in the smallest form that holds them.

use std::ops::Range;

use super::digits::{FLOAT_DIGITS, POWERS_OF_TEN, digit_count, is_printed_float, shifted};
use super::unscaled::Unscaled;
use crate::base::buffer::{Buffer, moved};
use crate::base::decimal::Decimal;

pub enum Times {
    /// Multiples of `10^exponent`. Most columns fit, at a quarter of the size.
    Scaled {
        units: Buffer<i64>,
        exponent: i32,
    },
    Unscaled(Unscaled),
    Wide(Vec<Decimal>),
    /// Finite, and each stands for its shortest decimal.
    Floats(Vec<f64>),
}

impl Times {
    pub fn with_capacity(rows: usize) -> Self {
        Self::Scaled {
            units: Vec::with_capacity(rows).into(),
            exponent: 0,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Scaled { units, .. } => units.len(),
            Self::Unscaled(times) => times.sizes.len(),
            Self::Wide(times) => times.len(),
            Self::Floats(times) => times.len(),
        }
    }

    pub fn get(&self, row: usize) -> Decimal {
        match self {
            Self::Scaled { units, exponent } => Decimal::new(units[row].into(), *exponent),
            Self::Unscaled(times) => times.get(row),
            Self::Wide(times) => times[row],
            Self::Floats(times) => Decimal::from_f64(times[row]).unwrap_or(Decimal::new(0, 0)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Decimal> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Whether two runs of rows have the same times. It may miss that, if their digits differ.
    pub fn are_same(&self, earlier: Range<usize>, later: Range<usize>) -> bool {
        match self {
            Self::Scaled { units, .. } => units[earlier] == units[later],
            Self::Unscaled(Unscaled { sizes, scales }) => {
                sizes[earlier.clone()] == sizes[later.clone()] && scales[earlier] == scales[later]
            }
            Self::Wide(times) => times[earlier] == times[later],
            Self::Floats(times) => times[earlier] == times[later],
        }
    }

    /// The same times, each moved to its slot.
    pub fn moved(&self, slots: &[usize]) -> Self {
        match self {
            Self::Scaled { units, exponent } => Self::Scaled {
                units: moved(units, slots, Buffer::zeroed(slots.len())),
                exponent: *exponent,
            },
            Self::Unscaled(Unscaled { sizes, scales }) => Self::Unscaled(Unscaled {
                sizes: moved(sizes, slots, Buffer::zeroed(slots.len())),
                scales: moved(scales, slots, scales.clone()),
            }),
            Self::Wide(times) => Self::Wide(moved(times, slots, times.clone())),
            Self::Floats(times) => Self::Floats(moved(times, slots, vec![0.0; slots.len()])),
        }
    }

    /// Adds `mantissa × 10^place`.
    #[inline(always)]
    pub fn push_digits(&mut self, mantissa: i64, place: i32) {
        let pushed = match self {
            Self::Scaled { units, exponent } => {
                rescaled(mantissa, place - *exponent).map(|time| units.push(time))
            }
            Self::Unscaled(times) => times.push(mantissa.into(), place),
            Self::Wide(_) | Self::Floats(_) => None,
        };
        if pushed.is_none() {
            self.push(Decimal::new(mantissa.into(), place));
        }
    }

    pub fn push(&mut self, time: Decimal) {
        let pushed = match self {
            Self::Wide(times) => return times.push(time),
            Self::Floats(times) => return times.push(time.to_f64()),
            Self::Unscaled(times) => times.push(time.mantissa(), time.exponent()),
            Self::Scaled { units, exponent } => {
                refine(units, exponent, time.exponent());
                let mantissa = i64::try_from(time.mantissa()).ok();
                let scaled = mantissa.and_then(|it| shifted(it, time.exponent() - *exponent));
                scaled.map(|scaled| units.push(scaled))
            }
        };

        // This happens twice at most, since a column never goes back to a smaller form.
        if pushed.is_none() {
            *self = match Unscaled::of(self.iter().chain([time])) {
                Some(times) => Self::Unscaled(times),
                None => Self::Wide(self.iter().chain([time]).collect()),
            };
        }
    }

    /// Whether these are floats printed with more digits than they hold, going by both ends.
    pub fn are_long_floats(&self) -> bool {
        const ROWS_AT_EACH_END: usize = 200;
        if matches!(self, Self::Floats(_)) {
            return false;
        }

        let head_end = self.len().min(ROWS_AT_EACH_END);
        let tail_start = self.len().saturating_sub(ROWS_AT_EACH_END).max(head_end);
        let long: Vec<Decimal> = (0..head_end)
            .chain(tail_start..self.len())
            .map(|row| self.get(row))
            .filter(|time| digit_count(time.mantissa()) > FLOAT_DIGITS)
            .collect();

        // Long whole numbers are no floats: they count nanoseconds.
        long.iter().any(|time| time.exponent() < 0) && long.into_iter().all(is_printed_float)
    }
}

/// `number × 10^places`, if that is a whole number that fits. Zeros at its end may be dropped.
#[inline]
pub fn rescaled(number: i64, places: i32) -> Option<i64> {
    if places >= 0 {
        return shifted(number, places);
    }
    let power = POWERS_OF_TEN.get(places.unsigned_abs() as usize)?;
    (number % power == 0).then_some(number / power)
}

/// Moves scaled times to a `finer` exponent, if it is finer and they all still fit.
pub fn refine(units: &mut [i64], exponent: &mut i32, finer: i32) {
    let places = *exponent - finer;
    if places <= 0 || units.iter().any(|&time| shifted(time, places).is_none()) {
        return;
    }

    for time in units {
        *time = shifted(*time, places).unwrap_or(0);
    }
    *exponent = finer;
}
