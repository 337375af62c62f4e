//! Words: the ranks of one sample in a *group* of traces, side by side in 64 bits.
//!
//! A word is as wide as a sample, so a loop that makes words from samples needs no shuffles. That is also
//! half of the way from one trace after another to one row after another.

use pulp::bytemuck::cast_slice_mut;

use super::row::{Integer, LANES};

/// The most traces in a group.
pub const MAX_GROUP: usize = 4;

pub const fn group_len<T>() -> usize {
    size_of::<u64>() / size_of::<T>()
}

/// The lowest bit of a member's rank. The first member comes first in memory.
#[inline(always)]
fn lowest_bit<T>(member: usize) -> usize {
    let place = if cfg!(target_endian = "big") {
        group_len::<T>() - 1 - member
    } else {
        member
    };
    8 * size_of::<T>() * place
}

/// A word that has only the low bits of a number, as the rank of one member.
#[inline(always)]
pub fn placed<T>(number: u64, member: usize) -> u64 {
    (number & u64::MAX >> (64 - 8 * size_of::<T>())) << lowest_bit::<T>(member)
}

/// The bits of one member's rank.
#[inline(always)]
pub fn taken<T>(word: u64, member: usize) -> u64 {
    (word & placed::<T>(u64::MAX, member)) >> lowest_bit::<T>(member)
}

#[inline(always)]
pub fn read<T: Integer>(words: &[u64], member: usize, ranks: &mut [i32]) {
    for (rank, word) in ranks.iter_mut().zip(words) {
        *rank = T::of(taken::<T>(*word, member) as i32).into();
    }
}

#[inline(always)]
pub fn write<T>(words: &mut [u64], member: usize, ranks: &[i32]) {
    let others = !placed::<T>(u64::MAX, member);
    for (word, rank) in words.iter_mut().zip(ranks) {
        *word = *word & others | placed::<T>(*rank as u64, member);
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
