//! The records of the group that was read last, kept because its other channels often follow.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use rayon::prelude::*;

use crate::base::context::Context;
use crate::data::error::{Result, in_order};

#[derive(Default)]
pub struct Recent(Mutex<Option<Kept>>);

struct Kept {
    group: usize,
    pieces: Vec<Bytes>,
}

impl Recent {
    /// A larger group is read again for each channel.
    pub const MAX_BYTES: usize = 128 << 20;

    /// Shows each piece of a group to `visit`, in order. They are read a few at a time, in parallel.
    pub fn each_piece<P: Sync>(
        &self,
        context: &Context,
        group: usize,
        pieces: &[P],
        read: impl Fn(&P) -> Result<Bytes> + Sync,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let kept = self
            .lock()
            .as_ref()
            .filter(|it| it.group == group)
            .map(|it| it.pieces.clone());
        if let Some(pieces) = kept {
            return pieces.iter().try_for_each(|piece| visit(piece));
        }

        let mut kept = Vec::new();
        let mut bytes = 0;
        for batch in pieces.chunks(2 * rayon::current_num_threads()) {
            context.checkpoint()?;
            for piece in in_order(batch.par_iter().map(&read))? {
                visit(&piece)?;
                bytes += piece.len();
                kept.push(piece);
            }
            if bytes > Self::MAX_BYTES {
                kept.clear();
            }
        }

        if bytes <= Self::MAX_BYTES {
            *self.lock() = Some(Kept {
                group,
                pieces: kept,
            });
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Option<Kept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
