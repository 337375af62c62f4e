//! Shares runs among threads, so that neither a result nor an error depends on their number.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::lockstep::LANES;
use crate::base::diagnostic::Result;

#[derive(Clone, Copy)]
pub enum Blocks {
    Small,
    /// The runs of a block go side by side, and lanes stand idle at its end.
    Flocks,
}

impl Blocks {
    fn size(self, runs: usize) -> usize {
        // Runs differ in length, so each thread gets several blocks to even them out.
        let per_thread = runs / rayon::current_num_threads();
        let small = (per_thread / 8).clamp(1, 1024);
        match self {
            Self::Flocks if per_thread >= 2 * LANES => small.max((per_thread / 2).min(8 * LANES)),
            _ => small,
        }
    }
}

/// Calls `work` on blocks of some runs in parallel. The error is that of the earliest block.
pub fn in_blocks<Buffers, T: Send>(
    runs: Range<u64>,
    buffers: impl Fn() -> Buffers + Send + Sync,
    work: impl Fn(&mut Buffers, Range<u64>) -> Result<T> + Send + Sync,
) -> Result<Vec<T>> {
    in_blocks_of(Blocks::Small, runs, buffers, work)
}

/// The same with a choice of their size.
pub fn in_blocks_of<Buffers, T: Send>(
    blocks: Blocks,
    runs: Range<u64>,
    buffers: impl Fn() -> Buffers + Send + Sync,
    work: impl Fn(&mut Buffers, Range<u64>) -> Result<T> + Send + Sync,
) -> Result<Vec<T>> {
    let count = runs.end.saturating_sub(runs.start) as usize;
    let size = blocks.size(count);

    let first_failed = AtomicUsize::new(usize::MAX);
    let blocks = (0..count.div_ceil(size)).into_par_iter();
    let results = blocks.map_init(buffers, |buffers, index| {
        // A block after one that failed cannot change the answer, but an earlier one still can.
        if index >= first_failed.load(Relaxed) {
            return None;
        }

        let start = runs.start + (index * size) as u64;
        let result = work(buffers, start..runs.end.min(start + size as u64));
        if result.is_err() {
            first_failed.fetch_min(index, Relaxed);
        }
        Some(result)
    });

    let results: Vec<Option<Result<T>>> = results.collect();
    results.into_iter().flatten().collect()
}
