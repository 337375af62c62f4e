//! Times that each keep their own power of ten. Floats that are printed in full need that, since
//! 0.35000000000000003 and 100 have no common unit within 64 bits.

use std::ops::Range;

use crate::base::buffer::Buffer;
use crate::base::decimal::{Decimal, POWERS_OF_TEN};

pub struct Unscaled {
    /// The bits of a `u64`, since NumPy writes 19 digits.
    pub sizes: Buffer<i64>,
    pub scales: Vec<Scale>,
}

/// What a time has besides its digits.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Scale {
    pub exponent: i8,
    pub is_negative: bool,
}

impl Scale {
    #[inline]
    pub fn time(self, size: i64) -> Decimal {
        let mantissa = self.signed(size.cast_unsigned().into());
        Decimal::new(mantissa, self.exponent.into())
    }

    #[inline]
    fn signed(self, size: i128) -> i128 {
        if self.is_negative { -size } else { size }
    }
}

impl Unscaled {
    /// `None` if one has too many digits.
    pub fn of(times: impl Iterator<Item = Decimal>) -> Option<Self> {
        let mut all = Self {
            sizes: Vec::new().into(),
            scales: Vec::new(),
        };
        for time in times {
            all.push(time.mantissa(), time.exponent())?;
        }
        Some(all)
    }

    pub fn get(&self, row: usize) -> Decimal {
        self.scales[row].time(self.sizes[row])
    }

    /// Adds `mantissa × 10^exponent`, if it fits.
    #[inline]
    pub fn push(&mut self, mantissa: i128, exponent: i32) -> Option<()> {
        let size = u64::try_from(mantissa.unsigned_abs()).ok()?;
        self.scales.push(Scale {
            exponent: exponent.try_into().ok()?,
            is_negative: mantissa < 0,
        });
        self.sizes.push(size.cast_signed());
        Some(())
    }

    /// The finest exponent of some rows, and their times in that unit. `None` if one may not fit.
    pub fn in_one_unit(
        &self,
        rows: Range<usize>,
    ) -> Option<(
        i32,
        impl ExactSizeIterator<Item = i128> + DoubleEndedIterator + Clone,
    )> {
        let scales = &self.scales[rows.clone()];
        let exponents = scales.iter().map(|scale| i32::from(scale.exponent));
        let finest = exponents.clone().min()?;
        let powers = POWERS_OF_TEN.get(..=(exponents.max()? - finest) as usize)?;

        // A time that is too large becomes one that no clock takes.
        let times = self.sizes[rows]
            .iter()
            .zip(scales)
            .map(move |(size, scale)| {
                let power = powers[(i32::from(scale.exponent) - finest) as usize];
                let size = u128::from(size.cast_unsigned()).saturating_mul(power.cast_unsigned());
                scale.signed(size.try_into().unwrap_or(i128::MAX))
            });
        Some((finest, times))
    }
}
