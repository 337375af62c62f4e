//! The loops over samples, for AVX2, AVX-512 or NEON, whichever the processor has.
//!
//! Each is plain code in a shape that the compiler turns into vectors. `vectorized_on` has it
//! compiled once for each set of instructions, for which all that it calls must be inlined.

use pulp::Arch;

use super::extreme::Extreme;
use crate::base::simd::vectorized_on;

pub const ROWS_PER_WORD: usize = 64;

/// This many running bests fill two of the widest vectors, so no step waits for the one before.
const LANES: usize = 16;

/// The bit of each row of a word. Unlike a shift by the row, a table suits every kind of vector.
static BITS: [u64; ROWS_PER_WORD] = {
    let mut bits = [0; ROWS_PER_WORD];
    let mut row = 0;
    while row < ROWS_PER_WORD {
        bits[row] = 1 << row;
        row += 1;
    }
    bits
};

#[inline]
pub fn best<E: Extreme>(arch: Arch, values: &[f64]) -> f64 {
    let Some(last) = values.last_chunk::<LANES>() else {
        return values.iter().copied().fold(E::BOTTOM, E::best);
    };

    vectorized_on(
        arch,
        #[inline(always)]
        || {
            // The last round may overlap the one before it, which changes no best.
            let mut lanes = *last;
            for round in values.as_chunks::<LANES>().0 {
                take_best::<E>(&mut lanes, round);
            }

            for width in [8, 4, 2, 1] {
                let (low, high) = lanes.split_at_mut(width);
                take_best::<E>(low, high);
            }
            lanes[0]
        },
    )
}

#[inline(always)]
fn take_best<E: Extreme>(bests: &mut [f64], values: &[f64]) {
    for (best, value) in bests.iter_mut().zip(values) {
        *best = E::best(*value, *best);
    }
}

/// Fills `out` with a function of the values in the same place of two slices.
#[inline]
pub fn combine(
    arch: Arch,
    left: &[f64],
    right: &[f64],
    out: &mut [f64],
    function: impl Fn(f64, f64) -> f64,
) {
    vectorized_on(
        arch,
        #[inline(always)]
        move || {
            for ((result, left), right) in out.iter_mut().zip(left).zip(right) {
                *result = function(*left, *right);
            }
        },
    );
}

/// Whether all steps between two or more ticks are equal.
#[inline]
pub fn are_even(arch: Arch, ticks: &[i64]) -> bool {
    let step = ticks[1] - ticks[0];
    // This tells nearly every uneven trace at once.
    if step.checked_mul(ticks.len() as i64 - 1) != Some(ticks[ticks.len() - 1] - ticks[0]) {
        return false;
    }

    vectorized_on(
        arch,
        #[inline(always)]
        move || {
            let mut differences = 0;
            for (tick, next) in ticks.iter().zip(&ticks[1..]) {
                differences |= (next - tick) ^ step;
            }
            differences == 0
        },
    )
}

/// Packs whether each value passes a test into words, with the first in the lowest bit.
#[inline]
pub fn pack(arch: Arch, values: &[f64], words: &mut [u64], passes: impl Fn(f64) -> bool + Copy) {
    vectorized_on(
        arch,
        #[inline(always)]
        move || {
            let (full, rest) = values.as_chunks::<ROWS_PER_WORD>();
            for (word, rows) in words.iter_mut().zip(full) {
                *word = word_of(rows, passes);
            }
            if rest.is_empty() {
                return;
            }

            // A loop of a fixed length is quicker, even if it goes over some rows again.
            words[full.len()] = match values.last_chunk::<ROWS_PER_WORD>() {
                Some(rows) => word_of(rows, passes) >> (ROWS_PER_WORD - rest.len()),
                None => word_of(rest, passes),
            };
        },
    );
}

#[inline(always)]
fn word_of(values: &[f64], passes: impl Fn(f64) -> bool) -> u64 {
    let mut word = 0;
    for (value, bit) in values.iter().zip(&BITS) {
        word |= bit & u64::from(passes(*value)).wrapping_neg();
    }
    word
}

#[cfg(test)]
mod tests {
    use super::super::extreme::{Max, Min};
    use super::*;
    use crate::twins::Random;

    /// Each set of instructions that this processor has.
    fn every_arch() -> Vec<Arch> {
        let mut all = vec![Arch::Scalar, Arch::new()];
        #[cfg(target_arch = "x86_64")]
        all.extend(pulp::x86::V3::try_new().map(Arch::V3));
        all.dedup_by_key(|arch| std::mem::discriminant(arch));
        all
    }

    #[test]
    fn every_width_agrees_with_a_plain_loop_at_every_length() {
        let mut random = Random::new(0);
        for (arch, rows) in every_arch().into_iter().flat_map(lengths) {
            let [left, right] = [(); 2].map(|()| values(&mut random, rows));

            let greatest = left.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let least = left.iter().copied().fold(f64::INFINITY, f64::min);
            assert_eq!(best::<Max>(arch, &left), greatest);
            assert_eq!(best::<Min>(arch, &left), least);

            let mut differences = vec![0.0; rows];
            combine(arch, &left, &right, &mut differences, |a, b| a - b);
            assert!((0..rows).all(|row| differences[row] == left[row] - right[row]));

            let mut ticks: Vec<i64> = (0..rows as i64 + 4).map(|row| 5 * row).collect();
            assert!(are_even(arch, &ticks));
            ticks[2 + random.below(rows + 1)] += 1;
            assert!(!are_even(arch, &ticks));

            let mut words = vec![u64::MAX; rows.div_ceil(ROWS_PER_WORD)];
            pack(arch, &left, &mut words, |value| value > 0.0);
            for row in 0..words.len() * ROWS_PER_WORD {
                let is_set = words[row / ROWS_PER_WORD] >> (row % ROWS_PER_WORD) & 1 == 1;
                assert_eq!(is_set, left.get(row).is_some_and(|value| *value > 0.0));
            }
        }
    }

    fn lengths(arch: Arch) -> impl Iterator<Item = (Arch, usize)> {
        (0..200).map(move |rows| (arch, rows))
    }

    fn values(random: &mut Random, rows: usize) -> Vec<f64> {
        let draws = (0..rows).map(|_| random.below(2001) as f64 - 1000.0);
        draws.collect()
    }
}
