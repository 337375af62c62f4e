//! Sorts several short lists at once, one in each lane of a vector.
//!
//! A *sorting network* compares the same pairs of places whatever the values, so it has no branch
//! to mispredict, and every lane can follow it together.
//!
//! ```text
//! places compared     start     0-2 1-3     0-1 2-3     1-2
//! one lane            4 3 2 1   2 1 4 3     1 2 3 4     1 2 3 4
//! another             1 4 2 3   1 3 2 4     1 3 2 4     1 2 3 4
//! ```
//!
//! This is Batcher's merge exchange: Knuth, "The Art of Computer Programming", Algorithm 5.2.2M.

use pulp::Simd;

/// Sorts each lane of `rows`. It is inlined, to be compiled for its caller's vectors.
#[inline(always)]
pub fn sort_lanes<S: Simd>(simd: S, rows: &mut [S::i32s]) {
    let half = rows.len().next_power_of_two() / 2;

    let mut bit = half;
    while bit > 0 {
        exchange(simd, rows, bit, 0, bit);

        let mut reach = half;
        while reach > bit {
            exchange(simd, rows, bit, bit, reach - bit);
            reach /= 2;
        }
        bit /= 2;
    }
}

/// Orders rows i and i + `distance`, for each i whose `bit` is as in `first`.
#[inline(always)]
fn exchange<S: Simd>(simd: S, rows: &mut [S::i32s], bit: usize, first: usize, distance: usize) {
    for count in 0usize.. {
        // Doubling the higher bits of the count makes room for the one that is fixed.
        let index = count + (count & !(bit - 1)) + first;
        if index + distance >= rows.len() {
            break;
        }

        let earlier = rows[index];
        let later = rows[index + distance];
        rows[index] = simd.min_i32s(earlier, later);
        rows[index + distance] = simd.max_i32s(earlier, later);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn a_lane_is_sorted_at_any_length() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for len in 0..140 {
            let mut rows: Vec<i32> = (0..len).map(|_| rng.random_range(-99..99)).collect();
            let mut expected = rows.clone();
            expected.sort();

            sort_lanes(pulp::Scalar, &mut rows);
            assert_eq!(rows, expected);
        }
    }
}
