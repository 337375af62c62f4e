//! A data block in which the records of several groups take turns, each after its group's id.
//!
//! Only a walk from the start finds any record, so they are sorted into memory on loading.

use std::collections::HashMap;

use super::blocks::Blocks;
use super::stream::Stream;
use crate::data::error::{DataError, Result};
use crate::data::formats::scalar::little;

#[derive(Clone, Copy)]
pub struct Framing {
    pub id_bytes: usize,
    /// Version 3 may repeat the id after the record.
    pub trailing_bytes: usize,
}

pub struct Member {
    pub id: u64,
    /// `None` if each record starts with its length.
    pub record_bytes: Option<usize>,
}

/// A stream for each member.
pub fn sort(
    blocks: &mut Blocks,
    stream: &Stream,
    framing: Framing,
    members: &[Member],
) -> Result<Vec<Stream>> {
    const SURELY_FITTING: u64 = 64 << 20;

    let file = blocks.reader.name;
    if stream.length > SURELY_FITTING
        && stream.length > blocks.context.memory().available() as u64 / 2
    {
        let problem = "its groups are not sorted, and are too large to sort in memory";
        return Err(
            DataError::new(file, problem).with_hint("sort the file with the tool that wrote it")
        );
    }

    let positions: HashMap<u64, usize> = members.iter().map(|it| it.id).zip(0..).collect();
    let mut sorted = vec![Vec::new(); members.len()];
    let mut pending = Vec::new();
    let mut stray = None;

    for piece in &stream.pieces {
        blocks.context.checkpoint()?;
        pending.extend_from_slice(&piece.read(&mut blocks.reader)?);

        let mut used = 0;
        while stray.is_none()
            && let Some(id) = little(&pending, used, framing.id_bytes)
        {
            let Some(position) = positions.get(&id) else {
                stray = Some(id);
                break;
            };
            let start = used + framing.id_bytes;
            let Some(record) = record_at(&pending[start..], &members[*position], framing) else {
                break;
            };
            sorted[*position].extend_from_slice(record);
            used = start + record.len() + framing.trailing_bytes;
        }
        pending.drain(..used);

        // Zeros to the end are space that was set aside, but never written.
        if let Some(id) = stray {
            if pending.iter().any(|byte| *byte != 0) {
                return Err(DataError::new(
                    file,
                    format!("the file is damaged: no group has the record id {id}"),
                ));
            }
            pending.clear();
        }
    }

    blocks.is_cut |= !pending.is_empty();
    Ok(sorted.into_iter().map(Stream::held).collect())
}

/// `None` if it is not all there yet.
fn record_at<'a>(bytes: &'a [u8], member: &Member, framing: Framing) -> Option<&'a [u8]> {
    let length = match member.record_bytes {
        Some(length) => length,
        None => 4 + little(bytes, 0, 4)? as usize,
    };
    bytes.get(..length + framing.trailing_bytes)?.get(..length)
}
