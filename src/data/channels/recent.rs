//! The records of the group that was read last, kept because its other channels often follow.

use std::sync::{Mutex, MutexGuard};

use bytes::Bytes;
use rayon::prelude::*;

use crate::base::context::Context;
use crate::base::memory::locked;
use crate::data::error::{Result, in_order};

#[derive(Default)]
pub struct Recent(Mutex<Option<Kept>>);

struct Kept {
    group: usize,
    /// How often in a row it has been read.
    reads: usize,
    pieces: Option<Vec<Bytes>>,
}

/// What reading a group again would take.
#[derive(Clone, Copy, PartialEq)]
pub enum Cost {
    /// Filling fresh memory takes longer than a copy does, so it pays only for several channels.
    Copying,
    Unpacking,
}

/// One channel's values and its times.
const READS_OF_ONE_CHANNEL: usize = 2;

impl Recent {
    /// A larger group is read again for each channel.
    pub const MAX_BYTES: usize = 128 << 20;

    /// Shows each piece of a group to `visit`, in order. They are read a few at a time, in parallel.
    pub fn each_piece<P: Sync>(
        &self,
        context: &Context,
        group: usize,
        pieces: &[P],
        cost: Cost,
        read: impl Fn(&P) -> Result<Bytes> + Sync,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let (reads, kept) = match &*self.lock() {
            Some(last) if last.group == group => (last.reads + 1, last.pieces.clone()),
            _ => (1, None),
        };
        if let Some(pieces) = kept {
            return pieces.iter().try_for_each(|piece| visit(piece));
        }

        let mut kept = (cost == Cost::Unpacking || reads > READS_OF_ONE_CHANNEL).then(Vec::new);
        let mut bytes = 0;
        for batch in pieces.chunks(rayon::current_num_threads()) {
            context.checkpoint()?;
            let batch = in_order(batch.par_iter().map(&read))?;
            batch.iter().try_for_each(|piece| visit(piece))?;

            bytes += batch.iter().map(Bytes::len).sum::<usize>();
            match &mut kept {
                Some(kept) if bytes <= Self::MAX_BYTES => kept.extend(batch),
                _ => kept = None,
            }
        }

        *self.lock() = Some(Kept {
            group,
            reads,
            pieces: kept,
        });
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Option<Kept>> {
        locked(&self.0)
    }
}
