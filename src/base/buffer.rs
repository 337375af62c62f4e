//! Long arrays, on huge pages where the system has them.
//!
//! Memory that a process has never touched costs a fault for each page, which for small pages takes
//! about as long as parsing the numbers that fill them.

use std::io;
use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;
use pulp::bytemuck::{Pod, cast_slice, cast_slice_mut};

pub const HUGE_PAGE_BYTES: usize = 2 << 20;

pub enum Buffer<T> {
    Heap(Vec<T>),
    Pages { map: MmapMut, bytes: usize },
}

impl<T: Pod> Buffer<T> {
    pub fn zeroed(len: usize) -> Self {
        Self::try_zeroed(len).unwrap_or_else(|_| Self::Heap(vec![T::zeroed(); len]))
    }

    /// Fails if the process may not have so much memory.
    pub fn try_zeroed(len: usize) -> io::Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        if bytes < HUGE_PAGE_BYTES {
            return Ok(Self::Heap(vec![T::zeroed(); len]));
        }

        // Linux aligns a map to huge pages only if it is a whole number of them.
        let map = bytes
            .checked_next_multiple_of(HUGE_PAGE_BYTES)
            .and_then(|bytes| MmapMut::map_anon(bytes).ok())
            .ok_or(io::ErrorKind::OutOfMemory)?;
        // This is only a hint, so a refusal changes nothing. The last page would be partly wasted.
        #[cfg(target_os = "linux")]
        let _ = map.advise_range(
            memmap2::Advice::HugePage,
            0,
            bytes - bytes % HUGE_PAGE_BYTES,
        );
        Ok(Self::Pages { map, bytes })
    }

    pub fn truncate(&mut self, len: usize) {
        match self {
            Self::Heap(items) => items.truncate(len),
            Self::Pages { bytes, .. } => *bytes = (*bytes).min(len * size_of::<T>()),
        }
    }

    /// Pages cannot grow, so their items are first moved to the heap.
    #[inline]
    pub fn extend(&mut self, later: &[T]) {
        match self {
            Self::Heap(items) => items.extend_from_slice(later),
            Self::Pages { .. } => *self = Self::Heap([self, later].concat()),
        }
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        match self {
            Self::Heap(items) => items.push(item),
            Self::Pages { .. } => self.extend(&[item]),
        }
    }

    pub fn into_vec(self) -> Vec<T> {
        match self {
            Self::Heap(items) => items,
            Self::Pages { .. } => self.to_vec(),
        }
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(items: Vec<T>) -> Self {
        Self::Heap(items)
    }
}

impl<T: Pod> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self::Heap(self.to_vec())
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Heap(items) => items,
            Self::Pages { map, bytes } => cast_slice(&map[..*bytes]),
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Heap(items) => items,
            Self::Pages { map, bytes } => cast_slice_mut(&mut map[..*bytes]),
        }
    }
}

impl<T: Pod> AsRef<[T]> for Buffer<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

/// Puts each item in its slot of a `target`.
pub fn moved<T: Copy, Target>(items: &[T], slots: &[usize], mut target: Target) -> Target
where
    Target: DerefMut<Target = [T]>,
{
    let places = &mut target[..];
    for (item, slot) in items.iter().zip(slots) {
        places[*slot] = *item;
    }
    target
}
