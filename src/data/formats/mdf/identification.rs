//! The first bytes of an MDF file: its version, and what its writer had yet to bring up to date.

use super::blocks::{Blocks, Version};
use super::stream::Stream;
use crate::data::error::{DataError, Result};
use crate::data::files::Reader;
use crate::data::formats::scalar::{ByteOrder, little};

pub const FINALISED: &[u8] = b"MDF     ";
pub const UNFINALISED: &[u8] = b"UnFinMF ";
pub const HEADER_ADDRESS: u64 = 64;

const STALE_COUNTS: u64 = 1;
const STALE_LAST_BLOCK_LENGTH: u64 = 1 << 2;
const STALE_LAST_LIST: u64 = 1 << 4;
const STALE_TEXT_OFFSETS: u64 = 1 << 6;

pub struct Identification {
    pub version: Version,
    pub is_finalised: bool,
    stale: u64,
}

impl Identification {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let bytes = reader.read(0, HEADER_ADDRESS)?;
        let is_finalised = bytes.starts_with(FINALISED);
        if bytes.len() < HEADER_ADDRESS as usize
            || !(is_finalised || bytes.starts_with(UNFINALISED))
        {
            return Err(DataError::new(reader.name, "the file has no MDF header"));
        }

        let order = if bytes[24..26] == [0, 0] {
            ByteOrder::Little
        } else {
            ByteOrder::Big
        };
        let (version, stale) = match bytes[8..16].trim_ascii_start().first() {
            Some(b'2' | b'3') => (Version::Three(order), order.unsigned(&bytes[60..62])),
            Some(b'4') => (Version::Four, little(&bytes, 60, 2).unwrap_or(0)),
            _ => {
                return Err(DataError::new(
                    reader.name,
                    "only versions 2 to 4 of MDF can be read",
                ));
            }
        };
        Ok(Self {
            version,
            is_finalised,
            stale: if is_finalised { 0 } else { stale },
        })
    }

    pub fn has_stale_counts(&self) -> bool {
        self.stale & (STALE_COUNTS | STALE_LAST_BLOCK_LENGTH | STALE_LAST_LIST) != 0
    }

    pub fn has_stale_last_block(&self) -> bool {
        self.stale & STALE_LAST_BLOCK_LENGTH != 0
    }

    pub fn has_stale_text_offsets(&self) -> bool {
        self.stale & STALE_TEXT_OFFSETS != 0
    }

    /// How many records of some size a stream holds, if its group claims so many.
    pub fn count(
        &self,
        blocks: &mut Blocks,
        stream: &Stream,
        size: usize,
        claimed: u64,
    ) -> Result<usize> {
        let Some(present) = stream.length.checked_div(size as u64) else {
            return Ok(claimed as usize);
        };
        if self.has_stale_counts() {
            // A logger may set aside more space than it fills.
            let written = stream.written_length(&mut blocks.reader)?;
            return Ok(present.min(written.div_ceil(size as u64)) as usize);
        }

        blocks.is_cut |= present < claimed;
        Ok(present.min(claimed) as usize)
    }
}
