//! Exact decimal numbers, for time and for grids.
//!
//! Operations return `None` when the result needs more than the 38 digits of an `i128`.

use std::cmp::Ordering;
use std::fmt;

/// `mantissa × 10^exponent`, with no trailing zeros in the mantissa.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decimal {
    mantissa: i128,
    exponent: i32,
}

/// The powers of ten that an `f64` holds exactly.
const EXACT_POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// The `f64` nearest to `mantissa × 10^exponent`.
#[inline]
pub fn nearest_f64(mantissa: i128, exponent: i32) -> f64 {
    match EXACT_POWERS.get(exponent.unsigned_abs() as usize) {
        // Both operands are exact, so the one operation rounds correctly.
        Some(power) if mantissa.unsigned_abs() < 1 << 53 => {
            let mantissa = mantissa as i64 as f64;
            if exponent < 0 {
                mantissa / power
            } else {
                mantissa * power
            }
        }
        _ => nearest_long_f64(mantissa, exponent),
    }
}

fn nearest_long_f64(mantissa: i128, exponent: i32) -> f64 {
    let size = mantissa.unsigned_abs();
    if size == 0 || !(-19..0).contains(&exponent) {
        // Parsing rounds correctly at any size.
        return format!("{mantissa}e{exponent}").parse().unwrap_or(f64::NAN);
    }

    // The quotient has over 60 bits, so its last one can stand for any remainder.
    let shift = size.leading_zeros();
    let power = POWERS_OF_TEN[exponent.unsigned_abs() as usize].cast_unsigned();
    let quotient = (size << shift) / power;
    let is_inexact = quotient * power != size << shift;
    let size = (quotient | u128::from(is_inexact)) as f64 / (1u128 << shift) as f64;
    if mantissa < 0 { -size } else { size }
}

/// All that fit.
pub const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut digits = 1;
    while digits < powers.len() {
        powers[digits] = powers[digits - 1] * 10;
        digits += 1;
    }
    powers
};

fn power_of_ten(digits: i32) -> Option<i128> {
    POWERS_OF_TEN.get(usize::try_from(digits).ok()?).copied()
}

impl Decimal {
    pub fn new(mut mantissa: i128, mut exponent: i32) -> Self {
        if mantissa == 0 {
            exponent = 0;
        }

        // The processor divides 64 bits in one step, and 128 in many.
        if let Ok(mut small) = i64::try_from(mantissa) {
            while small != 0 && small % 10 == 0 {
                small /= 10;
                exponent += 1;
            }
            let mantissa = small.into();
            return Self { mantissa, exponent };
        }

        while mantissa != 0 && mantissa % 10 == 0 {
            mantissa /= 10;
            exponent += 1;
        }
        Self { mantissa, exponent }
    }

    /// The shortest decimal that reads back as `value`, if it is finite.
    pub fn from_f64(value: f64) -> Option<Self> {
        Self::of_moderate(value).or_else(|| Self::as_printed(value))
    }

    /// The fast twin of `as_printed`, from 1 to 2^52. It tries more and more decimals, and declines
    /// where two are equally near.
    fn of_moderate(value: f64) -> Option<Self> {
        const FRACTION_BITS: u64 = 52;
        const BIAS: u64 = 1023;

        // The size is `scaled / 2^shift`, and floats there are `spacing / 2^shift` apart.
        let bits = value.abs().to_bits();
        let whole_bits = (bits >> FRACTION_BITS).checked_sub(BIAS)?;
        let shift = FRACTION_BITS.checked_sub(whole_bits).filter(|it| *it > 0)?;
        let mut scaled = i128::from(bits & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS);
        let mut spacing = 1;

        let half = 1 << (shift - 1);
        for decimals in 0..=16 {
            let nearest = (scaled + half) >> shift;
            let error = ((nearest << shift) - scaled).abs();
            if 2 * error <= spacing {
                let mantissa = if value < 0.0 { -nearest } else { nearest };
                let is_sure = 2 * error < spacing && error < half;
                return is_sure.then(|| Self::new(mantissa, -decimals));
            }
            scaled *= 10;
            spacing *= 10;
        }
        None
    }

    fn as_printed(value: f64) -> Option<Self> {
        // The standard library prints the fewest digits that read back as the value.
        let text = format!("{value:e}");
        let (digits, exponent) = text.split_once('e')?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mantissa = format!("{whole}{fraction}").parse().ok()?;
        Some(Self::new(
            mantissa,
            exponent.parse::<i32>().ok()? - fraction.len() as i32,
        ))
    }

    pub fn to_f64(self) -> f64 {
        nearest_f64(self.mantissa, self.exponent)
    }

    pub fn mantissa(self) -> i128 {
        self.mantissa
    }

    /// The place of the last digit that is not zero.
    pub fn exponent(self) -> i32 {
        self.exponent
    }

    /// The number of whole units of `10^exponent`, rounded down.
    pub fn floor_in(self, exponent: i32) -> Option<i128> {
        if self.mantissa == 0 {
            Some(0)
        } else if exponent == self.exponent {
            Some(self.mantissa)
        } else if exponent < self.exponent {
            self.mantissa
                .checked_mul(power_of_ten(self.exponent - exponent)?)
        } else {
            let beyond_every_digit = -i128::from(self.mantissa < 0);
            let unit = power_of_ten(exponent - self.exponent);
            Some(unit.map_or(beyond_every_digit, |unit| self.mantissa.div_euclid(unit)))
        }
    }

    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        match (self.floor_in(exponent), other.floor_in(exponent)) {
            (Some(own), Some(others)) => own.cmp(&others),
            // Only the one of far greater size can overflow.
            (None, _) => self.mantissa.cmp(&0),
            (_, None) => 0.cmp(&other.mantissa),
        }
    }

    pub fn negated(self) -> Self {
        Self {
            mantissa: self.mantissa.saturating_neg(),
            ..self
        }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent);
        let sum = self
            .floor_in(exponent)?
            .checked_add(other.floor_in(exponent)?)?;
        Some(Self::new(sum, exponent))
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(other.negated())
    }

    pub fn times(self, other: Self) -> Option<Self> {
        let product = self.mantissa.checked_mul(other.mantissa)?;
        Some(Self::new(
            product,
            self.exponent.checked_add(other.exponent)?,
        ))
    }

    /// The quotient, if it is a terminating decimal.
    pub fn over(self, other: Self) -> Option<Self> {
        let mut mantissa = self.mantissa;
        let mut exponent = self.exponent - other.exponent;

        // A quotient that never ends overflows here.
        while mantissa.checked_rem(other.mantissa)? != 0 {
            mantissa = mantissa.checked_mul(10)?;
            exponent -= 1;
        }
        Some(Self::new(mantissa / other.mantissa, exponent))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&shortest(self.to_f64()))
    }
}

/// A number as a script would write it; reading it back gives the same `f64`.
pub fn shortest(value: f64) -> String {
    if value == 0.0 {
        "0".into()
    } else if (1e-5..1e16).contains(&value.abs()) || !value.is_finite() {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// A computed number for a person to read. Twelve digits hide the noise of binary arithmetic, but
/// a large number, such as a time since 1970, keeps six decimals.
pub fn readable(value: f64) -> String {
    let rounded = if value.abs() < 1e6 {
        format!("{value:.11e}")
    } else {
        format!("{value:.6}")
    };
    shortest(rounded.parse().unwrap_or(value))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;

    #[test]
    fn floats_and_decimals_convert_as_their_text_does() {
        let mut random = Random::seed_from_u64(1);
        let mut quick = 0;
        for _ in 0..20_000 {
            // Few bits make ties, and few digits make short decimals.
            let mantissa = random.random::<i128>() >> random.random_range(20..127);
            let mantissa = (mantissa << random.random_range(0..20)) + random.random_range(-1..2);
            let exponent = random.random_range(-21..1);
            let parsed: f64 = format!("{mantissa}e{exponent}").parse().unwrap();
            assert_eq!(nearest_f64(mantissa, exponent), parsed);

            let binary = mantissa as f64 / 2f64.powi(random.random_range(0..50));
            for value in [parsed, binary] {
                assert_eq!(Decimal::from_f64(value), Decimal::as_printed(value));
                quick += usize::from(Decimal::of_moderate(value).is_some());
            }
        }
        assert!(quick > 10_000, "only {quick} took the quick way");
    }

    fn decimal(value: f64) -> Decimal {
        Decimal::from_f64(value).unwrap()
    }

    #[test]
    fn arithmetic_has_no_binary_rounding() {
        assert_eq!(decimal(0.1).plus(decimal(0.2)), Some(decimal(0.3)));
        assert_eq!(decimal(1000000.1).minus(decimal(1e6)), Some(decimal(0.1)));
        assert_eq!(decimal(0.1).times(decimal(3.0)), Some(decimal(0.3)));
        assert_eq!(decimal(0.3).over(decimal(0.1)), Some(decimal(3.0)));
        assert_eq!(decimal(-0.5).floor_in(0), Some(-1));
    }

    #[test]
    fn decimals_are_ordered_as_their_floats() {
        let values = [-1e300, -2.5, -1e-300, 0.0, 1e-300, 0.25, 0.3, 3.0, 1e300];
        for a in values {
            for b in values {
                assert_eq!(decimal(a).compare(decimal(b)), a.total_cmp(&b));
            }
        }
    }

    #[test]
    fn what_cannot_be_exact_is_refused() {
        assert_eq!(decimal(1.0).over(decimal(3.0)), None);
        assert_eq!(decimal(1.0).over(decimal(0.0)), None);
        assert_eq!(decimal(1e300).plus(decimal(1e-300)), None);
        assert_eq!(Decimal::from_f64(f64::INFINITY), None);
        assert_eq!(Decimal::from_f64(f64::NAN), None);
    }

    #[test]
    fn a_person_sees_no_noise_and_every_digit_that_counts() {
        assert_eq!(readable(0.1 + 0.2), "0.3");
        assert_eq!(readable(1e9 + 0.1 + 0.2), "1000000000.3");
        assert_eq!(readable(1.0 / 3.0), "0.333333333333");
        assert_eq!(readable(1700000000.123456), "1700000000.123456");
        assert_eq!(readable(1e15 + 0.5), "1000000000000000.5");
    }

    #[test]
    fn floats_come_back_unchanged() {
        for value in [0.0, -0.3, 0.1 + 0.2, 1e-320, f64::MAX, 123456789.12345679] {
            assert_eq!(decimal(value).to_f64(), value);
            assert_eq!(shortest(value).parse::<f64>(), Ok(value));
        }
    }
}
