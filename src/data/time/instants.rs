//! The times of one trace, as whole multiples of one power of ten.

use super::digits::{FLOAT_DIGITS, WORKING_DIGITS, digit_count, is_printed_float, rounded};
use crate::base::decimal::{Decimal, nearest_f64};
use crate::logic::FLOAT_NOISE;

pub struct Instants {
    pub units: Vec<i128>,
    pub exponent: i32,
}

impl Instants {
    /// Exact, except for digits that lie more than 37 places below the largest time.
    pub fn of(times: &[Decimal]) -> Self {
        // Zero has no digits, and so no say in the scale.
        let nonzero = times.iter().filter(|time| time.mantissa() != 0);
        let finest = nonzero.clone().map(|time| time.exponent()).min();
        let top = nonzero
            .map(|time| time.exponent() + digit_count(time.mantissa()))
            .max();

        let exponent = finest.unwrap_or(0).max(top.unwrap_or(0) - WORKING_DIGITS);
        let units = times
            .iter()
            .map(|time| time.floor_in(exponent).unwrap_or(0))
            .collect();
        Self { units, exponent }
    }

    pub fn get(&self, index: usize) -> Decimal {
        Decimal::new(self.units[index], self.exponent)
    }

    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            units: indices.iter().map(|&index| self.units[index]).collect(),
            exponent: self.exponent,
        }
    }

    /// The indices in time order. Equal times keep the order they have.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.units.len()).collect();
        order.sort_by_key(|&index| self.units[index]);
        order
    }

    /// The first index that comes back to an instant after others.
    pub fn first_revisit(&self) -> Option<usize> {
        // Equal times keep their order, so those that were neighbours still have adjacent indices.
        let order = self.order();
        order
            .windows(2)
            .filter(|pair| self.units[pair[0]] == self.units[pair[1]] && pair[1] != pair[0] + 1)
            .map(|pair| pair[1])
            .min()
    }

    /// The time from the first of sorted instants to each, multiplied by `unit`.
    pub fn elapsed(&self, unit: Decimal) -> Self {
        let first = self.units[0];
        let span = self.units[self.units.len() - 1] - first;

        // The last digits are dropped first, if the products would not fit.
        let excess = (digit_count(span) + digit_count(unit.mantissa()) - WORKING_DIGITS).max(0);
        let coarse = self.units.iter().map(|time| rounded(time - first, excess));
        Self {
            units: coarse.map(|time| time * unit.mantissa()).collect(),
            exponent: self.exponent + excess + unit.exponent(),
        }
    }

    /// What elapsed times must be multiplied by to be decimals, as 30ths must by 3.
    pub fn divisor(&self) -> u32 {
        divisor(&self.units, self.exponent)
    }

    /// Whether an instant and the one before are floats that differ by at most `noise` of their size.
    pub fn differ_by_noise(&self, index: usize, noise: f64) -> bool {
        let earlier = self.units[index - 1];
        let later = self.units[index];
        if (later - earlier) as f64 > noise * earlier.abs().max(later.abs()) as f64 {
            return false;
        }

        // Digits that no float would print are meant, however close the times.
        let pair = [self.get(index - 1), self.get(index)];
        let has_long_fraction = pair
            .iter()
            .any(|time| time.exponent() < 0 && digit_count(time.mantissa()) >= FLOAT_DIGITS);
        has_long_fraction && pair.into_iter().all(is_printed_float)
    }
}

/// The same as `Instants::divisor`, for multiples of `10^exponent`.
pub fn divisor(elapsed: &[i128], exponent: i32) -> u32 {
    // A dropped frame or two can make the first few times decimals.
    const TIMES_TRIED: usize = 16;

    let times = elapsed.iter().take(TIMES_TRIED);
    times
        .map(|time| Decimal::new(*time, exponent))
        .filter(|time| digit_count(time.mantissa()) >= FLOAT_DIGITS)
        .map(divisor_of)
        .find(|divisor| *divisor > 1)
        .unwrap_or(1)
}

/// The part of a time's denominator that no power of ten has, if the time is a small fraction but
/// for the rounding of a float.
///
/// The convergents of its continued fraction are the only candidates:
///
/// ```text
/// 0.0333333333333333 -> 3.33333333333333 -> 3/1, 10/3 -> 3
/// ```
fn divisor_of(time: Decimal) -> u32 {
    const MAX_DENOMINATOR: f64 = 1e4;
    // Powers of ten make no difference, so the value is brought between 1 and 10.
    let value = nearest_f64(time.mantissa(), 1 - digit_count(time.mantissa()));

    let mut remainder = value;
    let mut previous = 0.0;
    let mut denominator = 1.0;
    while denominator <= MAX_DENOMINATOR {
        let numerator = value * denominator;
        if (numerator - numerator.round()).abs() <= 2.0 * FLOAT_NOISE * numerator {
            return without_twos_and_fives(denominator as u32);
        }

        remainder = 1.0 / remainder.fract();
        let next = remainder.floor() * denominator + previous;
        previous = denominator;
        denominator = next;
    }
    1
}

fn without_twos_and_fives(mut number: u32) -> u32 {
    for factor in [2, 5] {
        while number.is_multiple_of(factor) {
            number /= factor;
        }
    }
    number
}
