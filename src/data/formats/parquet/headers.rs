//! Refuses a page header that lacks the part for its kind of page, on which the crate would panic.
//!
//! A header is in Thrift's compact form. Each field starts with a byte whose high half is the step
//! from the last field's number, and whose low half is its type. Here is a page of data:
//!
//! ```text
//! 15 00    field 1, an integer: the kind
//! 15 0a    field 2: the unpacked size
//! 15 0e    field 3: the stored size
//! 2c ...   field 5, a struct: the part for pages of kind 0
//! ```

use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

/// Four integer fields of six bytes at most, and the first byte of the part.
const START_BYTES: u64 = 25;

const INTEGER: u8 = 5;

pub fn damaged_header() -> ParquetError {
    ParquetError::General("the header of a page is damaged".into())
}

/// A file for a reader of pages, which calls `get_read` just where a header starts.
pub struct CheckedHeaders<R>(pub Arc<R>);

impl<R: ChunkReader> Length for CheckedHeaders<R> {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl<R: ChunkReader> ChunkReader for CheckedHeaders<R> {
    type T = R::T;

    fn get_read(&self, start: u64) -> Result<R::T> {
        let mut header = Vec::new();
        let reader = self.0.get_read(start)?;
        reader.take(START_BYTES).read_to_end(&mut header)?;

        if lacks_its_part(&header) {
            return Err(damaged_header());
        }
        self.0.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.0.get_bytes(start, length)
    }
}

fn lacks_its_part(header: &[u8]) -> bool {
    // Every writer starts with the kind, in one byte. The crate checks an index or a dictionary itself.
    let part = match header {
        [0x15, 0, ..] => 5,
        [0x15, 6, ..] => 8,
        [0x15, 2 | 4, ..] => return false,
        _ => return true,
    };

    let mut bytes = header.iter();
    let mut field = 0;
    while let Some(start) = bytes.next() {
        field += start >> 4;
        if start & 0xf != INTEGER {
            break;
        }
        // Every byte of an integer but the last has its high bit set.
        bytes.find(|byte| **byte < 0x80);
    }
    field != part
}
