//! Walks over the headers of a chunk's pages. The crate's own walk panics on some damaged ones.
//!
//! A header is in Thrift's compact form. Each field starts with a byte whose high half is the step
//! from the last field's number, and whose low half is its type. Here is a page of data:
//!
//! ```text
//! 15 00    field 1, an integer: the kind
//! 15 0a    field 2: the unpacked size
//! 15 0e    field 3: the stored size
//! 2c       field 5, a struct: the part for pages of kind 0
//! 15 06    its field 1: three values
//! ```

use std::io::{self, Read};
use std::ops::Range;

use parquet::errors::ParquetError;
use parquet::file::reader::ChunkReader;

/// The types of field that a header has.
const END: u8 = 0;
const TRUE: u8 = 1;
const FALSE: u8 = 2;
const I32: u8 = 5;
const I64: u8 = 6;
const BYTES: u8 = 8;
const STRUCT: u8 = 12;

/// A header holds a part, which holds statistics.
const MAX_DEPTH: usize = 3;

/// By their numbers, the first integers of a struct. A struct within it stands for its own first field.
type Fields = [Option<i64>; 9];

pub fn damaged_header() -> ParquetError {
    ParquetError::General("the header of a page is damaged".into())
}

/// `None` unless pages with so many rows follow one another within some bytes of a file.
pub fn walk(file: &impl ChunkReader, mut bytes: Range<u64>, rows: usize) -> Option<()> {
    let mut found = 0u64;
    while found < rows as u64 {
        let mut input = file
            .get_read(bytes.start)
            .ok()?
            .take(bytes.end - bytes.start);
        let header = fields(&mut input, MAX_DEPTH)?;

        // Lists are never read, so each value is a row. An index or a dictionary has none.
        let values = match header[1]? {
            0 => header[5]?,
            3 => header[8]?,
            1 | 2 => 0,
            _ => return None,
        };
        found = found.saturating_add(values.try_into().ok()?);

        let left = input.limit().checked_sub(header[3]?.try_into().ok()?)?;
        bytes.start = bytes.end - left;
    }
    Some(())
}

fn fields(input: &mut impl Read, depth: usize) -> Option<Fields> {
    let mut fields = Fields::default();
    let mut number = 0;
    loop {
        let start = byte(input)?;
        let value = match start & 0xf {
            END => return Some(fields),
            // With no step a number would follow, which only a field out of order needs.
            _ if start >> 4 == 0 => return None,
            TRUE | FALSE => None,
            I32 | I64 => {
                // The lowest bit is the sign.
                let stored = varint(input)?;
                Some((stored >> 1) as i64 ^ -((stored & 1) as i64))
            }
            BYTES => {
                let length = varint(input)?;
                io::copy(&mut input.take(length), &mut io::sink()).ok()?;
                None
            }
            STRUCT => self::fields(input, depth.checked_sub(1)?)?[1],
            _ => return None,
        };

        number += usize::from(start >> 4);
        if let Some(field) = fields.get_mut(number) {
            *field = value;
        }
    }
}

/// Every byte but the last has its high bit set.
fn varint(input: &mut impl Read) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = byte(input)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn byte(input: &mut impl Read) -> Option<u8> {
    let mut byte = [0];
    input.read_exact(&mut byte).ok()?;
    Some(byte[0])
}
