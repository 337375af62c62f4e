//! Rows: one small integer for each trace of a block.
//!
//! The functions on rows are inlined into their callers, so that they are compiled for the vector
//! instructions that the caller's `Arch::dispatch` chose.

use std::ops::{Add, BitAnd, BitOr, BitXor, Deref, DerefMut, Not};

use pulp::bytemuck::Pod;

/// The traces in a block. With more, the arrays of a short trace would leave the first-level cache.
pub const LANES: usize = 16;
const CACHE_LINE: usize = 64;

pub type Row<T> = [T; LANES];

/// A rank or a position. The narrower type serves wherever it can, since a vector holds more of it.
pub trait Integer:
    Pod
    + Default
    + Ord
    + Into<i32>
    + Add<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Send
{
    const MIN: Self;
    const MAX: Self;
    /// Two numbers up to this can be added.
    const HALF: Self;

    /// The low bits of a number.
    fn of(number: i32) -> Self;

    /// A difference that wraps around.
    fn minus(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Integer for $integer {
            const MIN: Self = <$integer>::MIN;
            const MAX: Self = <$integer>::MAX;
            const HALF: Self = <$integer>::MAX / 2;

            #[inline(always)]
            fn of(number: i32) -> Self {
                number as Self
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
        }
    )*};
}
integers!(i16, i32);

#[inline(always)]
pub fn each<T: Copy + Default>(value: impl Fn(usize) -> T) -> Row<T> {
    // `array::from_fn` is not always inlined.
    let mut row = [T::default(); LANES];
    for (lane, slot) in row.iter_mut().enumerate() {
        *slot = value(lane);
    }
    row
}

#[inline(always)]
pub fn zip<T: Integer>(a: Row<T>, b: Row<T>, combine: impl Fn(T, T) -> T) -> Row<T> {
    each(
        #[inline(always)]
        |lane| combine(a[lane], b[lane]),
    )
}

/// Called in a loop over rows, this makes each row one vector. The compiler might otherwise fill its
/// vectors with one lane of several rows, which is many times slower.
#[inline(always)]
pub fn keep_rows_whole() {
    std::hint::black_box(());
}

/// Every bit set, or none.
#[inline(always)]
pub fn mask<T: Integer>(is_set: bool) -> T {
    T::of(-i32::from(is_set))
}

#[inline(always)]
pub fn choose<T: Integer>(masks: Row<T>, then: Row<T>, otherwise: Row<T>) -> Row<T> {
    each(
        #[inline(always)]
        |lane| masks[lane] & then[lane] | !masks[lane] & otherwise[lane],
    )
}

/// Numbers that start on a cache line, so that no vector of them lies across two.
pub struct Aligned<T> {
    memory: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    pub fn zeros(len: usize) -> Self {
        let spare = CACHE_LINE / size_of::<T>();
        let mut memory = vec![T::default(); len + spare];
        let start = memory.as_ptr().align_offset(CACHE_LINE).min(spare);
        memory.truncate(start + len);
        Self { memory, start }
    }

    #[inline(always)]
    pub fn rows(&self) -> &[Row<T>] {
        self.as_chunks().0
    }

    #[inline(always)]
    pub fn rows_mut(&mut self) -> &mut [Row<T>] {
        self.as_chunks_mut().0
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.memory[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.memory[self.start..]
    }
}
