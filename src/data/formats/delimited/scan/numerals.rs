//! Plain numerals such as `-12.5` or `1e-7`, as a whole number and a power of ten.

use super::cells::BATCH;
use crate::base::decimal::{Decimal, nearest_f64};

/// The exponent of a cell that is no plain numeral, or has too many digits.
pub const UNREAD: i64 = i64::MIN;
/// A time with a larger exponent may not be finite as a float, which is for `time::parse` to judge.
pub const MAX_TIME_EXPONENT: u64 = 30;

/// Whether cells are searched for one, which takes time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exponents {
    #[default]
    Absent,
    Possible,
}

/// `size × 10^exponent`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numeral {
    pub is_negative: bool,
    pub size: u64,
    pub exponent: i64,
}

impl Numeral {
    /// Reads a whole cell, whose decimal `mark` is given.
    #[inline]
    pub fn of(cell: &[u8], mark: u8) -> Option<Self> {
        let (is_negative, unsigned) = split_sign(cell);
        let mut size = 0;
        let mut rest = append_digits(&mut size, unsigned)?;
        let whole_digits = unsigned.len() - rest.len();

        let mut decimals = 0;
        if let Some(fraction) = rest.strip_prefix(&[mark]) {
            rest = append_digits(&mut size, fraction)?;
            decimals = fraction.len() - rest.len();
        }

        let written = match rest {
            [] => 0,
            [b'e' | b'E', exponent @ ..] => str::from_utf8(exponent).ok()?.parse::<i32>().ok()?,
            _ => return None,
        };
        (whole_digits + decimals > 0).then_some(Self {
            is_negative,
            size,
            exponent: i64::from(written) - decimals as i64,
        })
    }

    /// Its value, if one operation on two exact floats gives it.
    #[inline]
    pub fn short_value(self) -> Option<f64> {
        if self.size >= 1 << 53 || self.exponent.unsigned_abs() > 22 {
            return None;
        }
        let size = nearest_f64(self.size.into(), self.exponent as i32);
        Some(if self.is_negative { -size } else { size })
    }

    #[inline]
    pub fn time(self) -> Option<Decimal> {
        let size = i128::from(self.size);
        let mantissa = if self.is_negative { -size } else { size };
        (self.exponent.unsigned_abs() <= MAX_TIME_EXPONENT)
            .then(|| Decimal::new(mantissa, self.exponent as i32))
    }
}

#[inline(always)]
fn split_sign(cell: &[u8]) -> (bool, &[u8]) {
    match cell {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, cell),
    }
}

/// Adds the digits that some text starts with to the end of a number, and returns what follows.
#[inline(always)]
fn append_digits<'a>(size: &mut u64, mut text: &'a [u8]) -> Option<&'a [u8]> {
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        *size = size.checked_mul(10)?.checked_add((digit - b'0').into())?;
        text = rest;
    }
    Some(text)
}

/// Those of a batch of cells, side by side.
pub struct Numerals {
    pub sizes: [u64; BATCH],
    pub exponents: [i64; BATCH],
    /// The highest bit is set for a minus sign.
    pub signs: [u64; BATCH],
    /// If so, each that was read has at most 15 digits, and is a fraction of them or whole.
    pub are_short: bool,
}

impl Default for Numerals {
    fn default() -> Self {
        Self {
            sizes: [0; BATCH],
            exponents: [0; BATCH],
            signs: [0; BATCH],
            are_short: true,
        }
    }
}

impl Numerals {
    /// Reads one cell after another.
    pub fn read_each<'a>(&mut self, cells: impl Iterator<Item = &'a [u8]>, mark: u8) {
        self.are_short = true;
        for (lane, cell) in cells.enumerate() {
            let Some(numeral) = Numeral::of(cell, mark) else {
                self.exponents[lane] = UNREAD;
                continue;
            };
            self.sizes[lane] = numeral.size;
            self.exponents[lane] = numeral.exponent;
            self.signs[lane] = u64::from(numeral.is_negative) << 63;
            self.are_short &= numeral.size < 10u64.pow(15) && (-15..=0).contains(&numeral.exponent);
        }
    }

    /// Its exponent is `UNREAD` if it has not been read.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Numeral {
        Numeral {
            is_negative: self.signs[lane] != 0,
            size: self.sizes[lane],
            exponent: self.exponents[lane],
        }
    }
}
