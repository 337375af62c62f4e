//! The random numbers of a run: SplitMix64, and a logarithm with no branch and no call, so that
//! generated code can draw the very same ones in line.

use std::ops::{Add, Mul};
use std::sync::LazyLock;

pub const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
/// The shift and the multiplier of each round of mixing, and the last shift.
pub const ROUNDS: [(u32, u64); 2] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)];
pub const LAST_SHIFT: u32 = 31;

/// The leading bits of a mantissa that choose its row of `LOGARITHMS`.
pub const TABLE_BITS: u32 = 8;

/// ln(1 + r) to its fifth term; within a row the next is under 1e-17. The terms are paired, since
/// the length of the chain of operations is what a step of a run waits for.
pub fn series<T: Copy + Add<Output = T> + Mul<Output = T>>(r: T, number: impl Fn(f64) -> T) -> T {
    let (square, pair) = (r * r, |a: f64, b: f64| {
        r * number(1.0 / b) + number(1.0 / a)
    });
    r + square * pair(-2.0, 3.0) + square * square * pair(-4.0, 5.0)
}

/// For the middle m of each stretch of [1, 2): 1 / m, and ln(m).
pub static LOGARITHMS: LazyLock<[[f64; 2]; 1 << TABLE_BITS]> = LazyLock::new(|| {
    std::array::from_fn(|row| {
        let inverse = 1.0 / (1.0 + (row as f64 + 0.5) / f64::from(1 << TABLE_BITS));
        [inverse, -inverse.ln()]
    })
});

fn mix(bits: u64) -> u64 {
    let mixed = ROUNDS
        .iter()
        .fold(bits, |z, (shift, by)| (z ^ (z >> shift)).wrapping_mul(*by));
    mixed ^ (mixed >> LAST_SHIFT)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stream(pub u64);

impl Stream {
    /// Each run has a stream of its own, so that no result depends on which thread takes it.
    pub fn new(seed: u64, run: u64) -> Self {
        Self(mix(
            mix(seed.wrapping_add(GAMMA)).wrapping_add(run.wrapping_mul(GAMMA))
        ))
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GAMMA);
        mix(self.0)
    }

    /// From 0, and below 1.
    pub fn uniform(&mut self) -> f64 {
        f64::from_bits(self.bits() >> 12 | 1f64.to_bits()) - 1.0
    }

    /// With mean 1.
    pub fn exponential(&mut self) -> f64 {
        minus_log((self.bits() >> 1 | 1) as i64)
    }
}

/// -ln(numerator / 2^63).
fn minus_log(numerator: i64) -> f64 {
    let bits = (numerator as f64).to_bits();
    let [inverse, logarithm] = LOGARITHMS[(bits >> (52 - TABLE_BITS)) as usize % LOGARITHMS.len()];
    let rest = f64::from_bits(bits << 12 >> 12 | 1f64.to_bits()) * inverse - 1.0;
    let halvings = (1023 + 63 - (bits >> 52) as i64) as f64;
    (halvings * std::f64::consts::LN_2 - logarithm - series(rest, |number| number)).abs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_is_libms() {
        let mut stream = Stream::new(1, 2);
        let drawn = (0..20_000).map(|round| (stream.bits() >> (1 + round % 60) | 1) as i64);
        for numerator in drawn.chain([1, i64::MAX, 1 << 62]) {
            let exact = -(numerator as f64 / 2f64.powi(63)).ln();
            assert!(
                (minus_log(numerator) - exact).abs() <= 5e-16 * exact.max(1.0),
                "{numerator}"
            );
        }
    }
}
