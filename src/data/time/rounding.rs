//! Chooses how many digits of a trace's times its ticks drop.

use super::digits::{digit_count, rounded};
use crate::logic::{FINEST_SPAN_DIGITS, SPAN_DIGITS};

/// Sorted times from 0, in the coarsest ticks that keep the distinct ones apart.
pub struct Rounding {
    /// The digits that were dropped. It is negative if zeros were added.
    pub places: i32,
    pub ticks: Vec<i64>,
    /// For each time, whether it is one instant with the time before.
    pub is_joined: Vec<bool>,
}

impl Rounding {
    /// `is_noise` tells whether the time at an index differs from the one before only by noise.
    pub fn new(times: &[i128], is_noise: impl Fn(usize) -> bool) -> Self {
        let span = times[times.len() - 1];
        let finest = digit_count(span) - FINEST_SPAN_DIGITS;
        let places = places_to_drop(span);

        let mut rounding = Self {
            places,
            ticks: in_ticks(times, places),
            is_joined: vec![false; times.len()],
        };
        // A finer tick is no use to these, so they must not ask for one.
        for index in 1..times.len() {
            rounding.is_joined[index] = rounding.collides(index)
                && (rounded(times[index - 1], finest) == rounded(times[index], finest)
                    || is_noise(index));
        }

        while rounding.places > finest && rounding.joins_distinct_times() {
            rounding.places -= 1;
            rounding.ticks = in_ticks(times, rounding.places);
        }
        rounding
    }

    pub fn collides(&self, index: usize) -> bool {
        self.ticks[index] == self.ticks[index - 1]
    }

    fn joins_distinct_times(&self) -> bool {
        (1..self.ticks.len()).any(|index| self.collides(index) && !self.is_joined[index])
    }
}

fn in_ticks(times: &[i128], places: i32) -> Vec<i64> {
    times
        .iter()
        .map(|&time| rounded(time, places) as i64)
        .collect()
}

/// What gives a span its usual number of digits. It is negative if zeros must be added.
pub fn places_to_drop(span: i128) -> i32 {
    let places = digit_count(span) - SPAN_DIGITS;
    // Rounding can carry into one more digit.
    places + i32::from(digit_count(rounded(span, places)) > SPAN_DIGITS)
}

/// The fast twin of `rounded`, for many numbers whose results have at most 14 digits.
pub struct Rounder {
    places: i32,
    power: i128,
    inverse: f64,
}

impl Rounder {
    /// A remainder of up to twice the power must fit in 64 bits.
    const MAX_PLACES: i32 = 18;

    pub fn new(places: i32) -> Self {
        let power = 10i128.pow(places.unsigned_abs());
        Self {
            places,
            power,
            inverse: 1.0 / power as f64,
        }
    }

    #[inline]
    pub fn apply(&self, number: i128) -> i64 {
        if self.places <= 0 {
            return (number * self.power) as i64;
        }
        let number = number + (self.power >> 1);
        if self.places > Self::MAX_PLACES {
            return (number / self.power) as i64;
        }

        // Floats give the quotient to within 1, and the low bits of the remainder settle it.
        let high = (number >> 63) as i64 as f64 * (1u64 << 63) as f64;
        let low = (number as i64 & i64::MAX) as f64;
        let guess = ((high + low) * self.inverse) as i64;
        let power = self.power as i64;
        let remainder = (number as i64).wrapping_sub(guess.wrapping_mul(power));
        guess + i64::from(remainder >= power) - i64::from(remainder < 0)
    }
}
