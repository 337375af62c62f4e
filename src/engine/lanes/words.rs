//! Words: the ranks of one sample in a *group* of traces, side by side in 64 bits.
//!
//! A word is as wide as a sample, so a loop that makes words from samples needs no shuffles. That is also
//! half of the way from one trace after another to one row after another. Each trace in turn pushes its
//! ranks in at the end, so that its samples are read in order, as a processor expects.

use pulp::bytemuck::cast_slice_mut;

use super::row::{Integer, LANES};

const IS_BIG_ENDIAN: bool = cfg!(target_endian = "big");

pub const fn group_len<T>() -> usize {
    size_of::<u64>() / size_of::<T>()
}

const fn bits<T>() -> usize {
    8 * size_of::<T>()
}

/// The lowest bit of the rank that comes last in memory.
const fn lowest_bit<T>() -> usize {
    if IS_BIG_ENDIAN { 0 } else { 64 - bits::<T>() }
}

const fn low_bits<T>(number: u64) -> u64 {
    number & u64::MAX >> (64 - bits::<T>())
}

/// A word without its first rank, and with the low bits of a number as its last.
#[inline(always)]
pub fn pushed<T>(word: u64, number: u64) -> u64 {
    let rest = if IS_BIG_ENDIAN {
        word << bits::<T>()
    } else {
        word >> bits::<T>()
    };
    rest | low_bits::<T>(number) << lowest_bit::<T>()
}

/// The bits of the last rank.
#[inline(always)]
pub fn last<T>(word: u64) -> u64 {
    low_bits::<T>(word >> lowest_bit::<T>())
}

#[inline(always)]
pub fn with_last<T>(word: u64, number: u64) -> u64 {
    word & !pushed::<T>(0, u64::MAX) | pushed::<T>(0, number)
}

#[inline(always)]
pub fn read_last<T: Integer>(words: &[u64], ranks: &mut [i32]) {
    for (rank, word) in ranks.iter_mut().zip(words) {
        *rank = T::of(last::<T>(*word) as i32).into();
    }
}

/// Turns the words of one group after another into one row after another.
#[inline(always)]
pub fn transpose<T: Integer>(words: &[u64], rows: &mut [T]) {
    let rows: &mut [u64] = cast_slice_mut(rows);
    match LANES / group_len::<T>() {
        4 => interleave::<4>(words, rows),
        _ => interleave::<8>(words, rows),
    }
}

#[inline(always)]
fn interleave<const GROUPS: usize>(words: &[u64], rows: &mut [u64]) {
    let rows = rows.as_chunks_mut::<GROUPS>().0;
    let mut groups = [&[][..]; GROUPS];
    for (number, group) in groups.iter_mut().enumerate() {
        *group = &words[number * rows.len()..][..rows.len()];
    }

    for sample in 0..rows.len() {
        for number in 0..GROUPS {
            rows[sample][number] = groups[number][sample];
        }
    }
}
