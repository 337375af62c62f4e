//! Rounds many numerals to their nearest floats, side by side.
//!
//! A short one is a quotient of two exact floats, and that one division rounds correctly (Clinger,
//! "How to Read Floating Point Numbers Accurately", 1990). A long one is multiplied by its power of
//! ten with each held as a sum of two floats, which gives over 90 good bits. If both ends of the
//! margin of error round to the same float, the true value does too. Otherwise it is left unread.

use super::cells::BATCH;
use super::numerals::{Numerals, UNREAD};
use crate::base::simd::TWO_TO_52;

/// Within this, no part of a product overflows or loses bits below the normal floats.
const MAX_EXPONENT: i64 = 250;
/// Relative to the product, and far more than its error.
const MARGIN: f64 = 1e-24;

/// The sum of two floats, of which the second is below the last bit of the first.
#[derive(Clone, Copy)]
struct Double {
    high: f64,
    low: f64,
}

impl Double {
    /// The first must be the larger, or 0.
    #[inline(always)]
    const fn sum(larger: f64, smaller: f64) -> Self {
        let high = larger + smaller;
        let low = smaller - (high - larger);
        Self { high, low }
    }

    const fn times_ten(self) -> Self {
        let product = self.high * 10.0;
        Self::sum(product, self.high.mul_add(10.0, -product) + self.low * 10.0)
    }

    const fn over_ten(self) -> Self {
        let quotient = self.high / 10.0;
        let remainder = quotient.mul_add(-10.0, self.high) + self.low;
        Self::sum(quotient, remainder / 10.0)
    }
}

/// From `-MAX_EXPONENT` up, and then NaN. Each step from 1 loses less than one part in 2^104.
static POWERS: [Double; 512] = {
    const MIDDLE: usize = MAX_EXPONENT as usize;

    let mut powers = [Double::sum(f64::NAN, 0.0); 512];
    powers[MIDDLE] = Double::sum(1.0, 0.0);
    let mut step = 1;
    while step <= MIDDLE {
        powers[MIDDLE + step] = powers[MIDDLE + step - 1].times_ten();
        powers[MIDDLE - step] = powers[MIDDLE - step + 1].over_ten();
        step += 1;
    }
    powers
};

/// Gives each numeral's value, or NaN if it is left unread. Returns how many are.
#[inline(always)]
pub fn round(numerals: &Numerals, values: &mut [f64]) -> usize {
    let count = values.len().min(BATCH);
    let values = &mut values[..count];
    if numerals.are_short {
        for (lane, value) in values.iter_mut().enumerate() {
            let size = short(numerals.sizes[lane], numerals.exponents[lane]);
            *value = f64::from_bits(size.to_bits() | numerals.signs[lane]);
        }
    } else {
        // Looking up is a loop of its own, so that the arithmetic can be done in vectors.
        let mut highs = [0.0; BATCH];
        let mut lows = [0.0; BATCH];
        for lane in 0..count {
            let index = numerals.exponents[lane].wrapping_add(MAX_EXPONENT) as u64;
            let power = POWERS[index.min(POWERS.len() as u64 - 1) as usize];
            highs[lane] = power.high;
            lows[lane] = power.low;
        }

        for (lane, value) in values.iter_mut().enumerate() {
            let power = Double {
                high: highs[lane],
                low: lows[lane],
            };
            let size = long(numerals.sizes[lane], power);
            *value = f64::from_bits(size.to_bits() | numerals.signs[lane]);
        }
    }
    values.iter().filter(|value| value.is_nan()).count()
}

/// Takes at most 15 digits, of which some may be decimals.
#[inline(always)]
fn short(size: u64, exponent: i64) -> f64 {
    let decimals = exponent.wrapping_neg();
    let mut power = if exponent == UNREAD { f64::NAN } else { 1.0 };
    for (bit, factor) in [(1, 1e1), (2, 1e2), (4, 1e4), (8, 1e8)] {
        power *= if decimals & bit == 0 { 1.0 } else { factor };
    }
    exactly(size) / power
}

#[inline(always)]
fn long(size: u64, power: Double) -> f64 {
    let upper = exactly(size >> 32) * (1u64 << 32) as f64;
    let size = Double::sum(upper, exactly(size & 0xffff_ffff));

    let product = size.high * power.high;
    let error = size.high.mul_add(power.high, -product);
    let rest = size.high * power.low + size.low * power.high + error;

    let least = product + (rest - product * MARGIN);
    let greatest = product + (rest + product * MARGIN);
    if least == greatest {
        greatest
    } else {
        f64::NAN
    }
}

/// A number below 2^52 as a float. AVX2 has no instruction for that, but has those for this.
#[inline(always)]
fn exactly(number: u64) -> f64 {
    f64::from_bits(TWO_TO_52.to_bits() | number) - TWO_TO_52
}
