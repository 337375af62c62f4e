//! The random numbers of a run: SplitMix64, and a logarithm with no branch and no call, so that
//! generated code can draw the very same ones in line.
//!
//! The generator is that of Steele, Lea and Flood, Fast Splittable Pseudorandom Number Generators,
//! 2014. The logarithm takes the exponent from a number's bits, looks up a number near its mantissa,
//! and sums a short series for what is left:
//!
//! ```text
//! 0.375 = 2^-2 × 1.5        the row of 1.5 has its middle at m = 1.501953125
//! 1.5 = m × (1 + r)         so r = -0.0013
//! -ln 0.375 = 2 ln 2 - ln m - ln(1 + r)
//! ```

use std::f64::consts::LN_2;
use std::ops::{Add, Mul};
use std::sync::LazyLock;

use crate::base::simd::TWO_TO_52;

/// What the state gains for each number.
pub const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// One round of mixing.
pub struct Round {
    pub shift: u32,
    pub multiplier: u64,
}

pub const ROUNDS: [Round; 2] = [
    Round {
        shift: 30,
        multiplier: 0xbf58_476d_1ce4_e5b9,
    },
    Round {
        shift: 27,
        multiplier: 0x94d0_49bb_1331_11eb,
    },
];
pub const LAST_SHIFT: u32 = 31;

/// The bits of an `f64` below its exponent, and above its mantissa.
pub const MANTISSA_BITS: u32 = 52;
pub const UPPER_BITS: u32 = 12;

/// The exponent of 2^63, as an `f64` holds it.
pub const EXPONENT_OF_SCALE: i64 = 1023 + 63;

/// The leading bits of a mantissa that choose its row of `LOGARITHMS`.
pub const TABLE_BITS: u32 = 8;

/// For the middle m of each stretch of [1, 2): 1 / m, and ln(m).
pub static LOGARITHMS: LazyLock<[[f64; 2]; 1 << TABLE_BITS]> = LazyLock::new(|| {
    std::array::from_fn(|row| {
        let inverse = 1.0 / (1.0 + (row as f64 + 0.5) / f64::from(1 << TABLE_BITS));
        [inverse, -inverse.ln()]
    })
});

/// ln(1 + r) to its fifth term; within a row the next is under 1e-17.
#[inline(always)]
pub fn series<T>(r: T) -> T
where
    T: Copy + Add<Output = T> + Mul<Output = T> + Add<f64, Output = T> + Mul<f64, Output = T>,
{
    // The terms are paired, since the length of the chain of operations is what a step of a run
    // waits for.
    let square = r * r;
    let second_and_third = r * (1.0 / 3.0) + (-1.0 / 2.0);
    let fourth_and_fifth = r * (1.0 / 5.0) + (-1.0 / 4.0);
    r + square * second_and_third + square * square * fourth_and_fifth
}

#[inline(always)]
fn mix(mut bits: u64) -> u64 {
    for round in ROUNDS {
        bits = (bits ^ (bits >> round.shift)).wrapping_mul(round.multiplier);
    }
    bits ^ (bits >> LAST_SHIFT)
}

#[inline(always)]
fn from_one_to_two(mantissa: u64) -> f64 {
    f64::from_bits(mantissa | 1f64.to_bits())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stream(pub u64);

impl Stream {
    /// Each run has a stream of its own, so that no result depends on which thread takes it.
    pub fn new(seed: u64, run: u64) -> Self {
        let of_seed = mix(seed.wrapping_add(GAMMA));
        Self(mix(of_seed.wrapping_add(run.wrapping_mul(GAMMA))))
    }

    #[inline(always)]
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GAMMA);
        mix(self.0)
    }

    /// From 0, and below 1.
    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        // Floats from 1 to 2 are evenly spaced, so random bits make a uniform one with no division.
        from_one_to_two(self.bits() >> UPPER_BITS) - 1.0
    }

    /// With mean 1.
    pub fn exponential(&mut self) -> f64 {
        minus_log(numerator(self.bits()))
    }
}

/// From 1 to 2^63. The low bit keeps it from 0, which has no logarithm.
#[inline(always)]
fn numerator(bits: u64) -> f64 {
    const TWO_TO_84: f64 = TWO_TO_52 * (1u64 << 32) as f64;

    // Few processors convert a vector of integers. Each half is exact, and their sum rounds as the whole would.
    let whole = (bits >> 1) | 1;
    let high = f64::from_bits(TWO_TO_84.to_bits() | (whole >> 32));
    let low = f64::from_bits(TWO_TO_52.to_bits() | (whole & 0xffff_ffff));
    (high - (TWO_TO_84 + TWO_TO_52)) + low
}

/// What the next event of each of some runs draws.
#[repr(C, align(64))]
pub struct Draws<const RUNS: usize> {
    /// Before the event.
    pub streams: [u64; RUNS],
    pub exponentials: [f64; RUNS],
    numerators: [f64; RUNS],
    rows: [[f64; 2]; RUNS],
}

impl<const RUNS: usize> Draws<RUNS> {
    pub fn new() -> Self {
        Self {
            streams: [0; RUNS],
            exponentials: [0.0; RUNS],
            numerators: [0.0; RUNS],
            rows: [[0.0; 2]; RUNS],
        }
    }

    /// Each step is a short loop of its own, whose turns the processor can overlap.
    #[inline(always)]
    pub fn draw(&mut self, uniforms: &mut [f64; RUNS]) {
        for run in 0..RUNS {
            self.numerators[run] = numerator(Stream(self.streams[run]).bits());
        }
        for (run, uniform) in uniforms.iter_mut().enumerate() {
            *uniform = Stream(self.streams[run].wrapping_add(GAMMA)).uniform();
        }

        let table = &*LOGARITHMS;
        for run in 0..RUNS {
            self.rows[run] = table[row_of(self.numerators[run])];
        }
        for run in 0..RUNS {
            self.exponentials[run] = minus_log_by(self.numerators[run], self.rows[run]);
        }
    }

    /// Moves the streams past the event.
    #[inline(always)]
    pub fn advance(&mut self) {
        for stream in &mut self.streams {
            *stream = stream.wrapping_add(GAMMA.wrapping_mul(2));
        }
    }
}

/// -ln(numerator / 2^63).
fn minus_log(numerator: f64) -> f64 {
    minus_log_by(numerator, LOGARITHMS[row_of(numerator)])
}

#[inline(always)]
fn row_of(numerator: f64) -> usize {
    (numerator.to_bits() >> (MANTISSA_BITS - TABLE_BITS)) as usize % (1 << TABLE_BITS)
}

#[inline(always)]
fn minus_log_by(numerator: f64, [inverse, logarithm]: [f64; 2]) -> f64 {
    let bits = numerator.to_bits();
    let rest = from_one_to_two((bits << UPPER_BITS) >> UPPER_BITS) * inverse - 1.0;
    let exponent = f64::from_bits(TWO_TO_52.to_bits() | (bits >> MANTISSA_BITS));
    let halvings = (TWO_TO_52 + EXPONENT_OF_SCALE as f64) - exponent;
    // Near 1, rounding can leave the sum just below 0.
    (halvings * LN_2 - logarithm - series(rest)).abs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_is_libms() {
        let mut stream = Stream::new(1, 2);
        let drawn = (0..20_000).map(|round| ((stream.bits() >> (1 + round % 60)) | 1) as i64);
        for numerator in drawn.chain([1, i64::MAX, 1 << 62]) {
            let exact = -(numerator as f64 / 2f64.powi(63)).ln();
            let error = (minus_log(numerator as f64) - exact).abs();
            assert!(error <= 5e-16 * exact.max(1.0), "{numerator}");
        }
    }
}
