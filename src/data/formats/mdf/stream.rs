//! The bytes of a group's records, which may lie in many blocks, and be packed.
//!
//! A packed block may be transposed first, so that like bytes are together. What does not fill a row
//! stays at the end:
//!
//! ```text
//! a1 a2 a3 b1 b2 b3 c1      with 3 columns      a1 b1 a2 b2 a3 b3 c1
//! ```

use std::io::{self, Read};
use std::ops::Range;

use bytes::Bytes;

use crate::data::channels::{Cost, damaged};
use crate::data::error::Result;
use crate::data::files::Reader;

/// A long block is read in pieces of this size, which stay in the processor's cache.
const STORED_PIECE_BYTES: u64 = 1 << 18;

#[derive(Default)]
pub struct Stream {
    pub pieces: Vec<Piece>,
    pub length: u64,
}

pub struct Piece {
    pub length: u64,
    pub content: Content,
}

pub enum Content {
    /// At this address.
    Stored(u64),
    Packed(Packed),
    Held(Bytes),
    Zeros,
}

pub struct Packed {
    pub range: Range<u64>,
    pub method: Method,
    /// 1 if it is not transposed.
    pub columns: u64,
}

#[derive(Clone, Copy)]
pub enum Method {
    Deflate,
    Zstd,
    Lz4,
}

impl Stream {
    pub fn held(bytes: Vec<u8>) -> Self {
        let mut stream = Self::default();
        stream.push(bytes.len() as u64, Content::Held(bytes.into()));
        stream
    }

    pub fn push(&mut self, length: u64, content: Content) {
        self.length += length;
        self.pieces.push(Piece { length, content });
    }

    pub fn push_stored(&mut self, range: Range<u64>) {
        for start in range.clone().step_by(STORED_PIECE_BYTES as usize) {
            self.push(
                STORED_PIECE_BYTES.min(range.end - start),
                Content::Stored(start),
            );
        }
    }

    pub fn bytes_held(&self) -> usize {
        let held = self
            .pieces
            .iter()
            .filter(|it| matches!(it.content, Content::Held(_)));
        held.map(|piece| piece.length as usize).sum()
    }

    pub fn cost(&self) -> Cost {
        let mut contents = self.pieces.iter().map(|piece| &piece.content);
        if contents.any(|content| matches!(content, Content::Packed(_))) {
            Cost::Unpacking
        } else {
            Cost::Copying
        }
    }

    pub fn whole(&self, reader: &mut Reader) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for piece in &self.pieces {
            bytes.extend_from_slice(&piece.read(reader)?);
        }
        Ok(bytes)
    }

    /// A few bytes, for which no more is unpacked than must be.
    pub fn few(&self, reader: &mut Reader, range: Range<u64>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut start = 0;
        for piece in &self.pieces {
            let within = range.start.saturating_sub(start)
                ..range.end.saturating_sub(start).min(piece.length);
            if !within.is_empty() {
                bytes.extend(piece.few(reader, within)?);
            }
            start += piece.length;
        }
        Ok(bytes)
    }

    /// Its length without the zeros at its end.
    pub fn written_length(&self, reader: &mut Reader) -> Result<u64> {
        let mut end = self.length;
        for piece in self.pieces.iter().rev() {
            end -= piece.length;
            if let Some(last) = piece.read(reader)?.iter().rposition(|byte| *byte != 0) {
                return Ok(end + last as u64 + 1);
            }
        }
        Ok(0)
    }
}

impl Piece {
    pub fn read(&self, reader: &mut Reader) -> Result<Bytes> {
        let bytes = self.unpacked(reader)?;
        Ok(match self.columns() {
            1 => bytes,
            columns => transposed_back(&bytes, columns).into(),
        })
    }

    /// 1 if it is not transposed.
    pub fn columns(&self) -> usize {
        match &self.content {
            Content::Packed(packed) => packed.columns as usize,
            _ => 1,
        }
    }

    /// Its bytes, which may still be transposed.
    pub fn unpacked(&self, reader: &mut Reader) -> Result<Bytes> {
        match &self.content {
            Content::Stored(address) => reader.read(*address, self.length),
            Content::Held(bytes) => Ok(bytes.clone()),
            Content::Zeros => Ok(vec![0; self.length as usize].into()),
            Content::Packed(packed) => {
                // Asking for one more has the checksum at the end read too.
                Ok(packed.unpack(reader, self.length, self.length + 1)?.into())
            }
        }
    }

    fn few(&self, reader: &mut Reader, range: Range<u64>) -> Result<Vec<u8>> {
        match &self.content {
            Content::Stored(address) => Ok(reader
                .read(address + range.start, range.end - range.start)?
                .into()),
            Content::Packed(packed) => {
                let places =
                    range.map(|place| transposed_place(place, self.length, packed.columns));
                let needed = places.clone().max().map_or(0, |last| last + 1);
                let bytes = packed.unpack(reader, needed, needed)?;
                Ok(places.map(|place| bytes[place as usize]).collect())
            }
            Content::Held(_) | Content::Zeros => {
                Ok(self.read(reader)?[range.start as usize..range.end as usize].into())
            }
        }
    }
}

impl Packed {
    /// Asks for `limit` bytes, and must get `length`.
    fn unpack(&self, reader: &mut Reader, length: u64, limit: u64) -> Result<Vec<u8>> {
        // Writers keep to blocks of 4 MiB. The length of a longer one is not taken on trust.
        let mut bytes = Vec::with_capacity(limit.min(8 << 20) as usize);
        let problem = match self.unpack_into(&self.read(reader)?, limit, &mut bytes) {
            Ok(count) if count as u64 == length => return Ok(bytes),
            Ok(_) => "a packed block has the wrong length".into(),
            Err(error) => format!("a block cannot be unpacked: {error}"),
        };
        Err(damaged(reader.name, self.range.start, problem))
    }

    /// What can be had of a block that the file ends in. A transposed one has no whole record.
    pub fn salvage(&self, reader: &mut Reader, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.columns == 1 {
            // The error is the cut, and the bytes before it stay.
            let _ = self.unpack_into(&self.read(reader)?, limit, &mut bytes);
        }
        Ok(bytes)
    }

    fn read(&self, reader: &mut Reader) -> Result<Bytes> {
        reader.read(self.range.start, self.range.end - self.range.start)
    }

    fn unpack_into(&self, packed: &[u8], limit: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
        let decoder: Box<dyn Read> = match self.method {
            Method::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
            Method::Zstd => Box::new(zstd::Decoder::with_buffer(packed)?),
            Method::Lz4 => Box::new(lz4::Decoder::new(packed)?),
        };
        decoder.take(limit).read_to_end(bytes)
    }
}

/// Where a byte of a block went when the block was transposed.
fn transposed_place(place: u64, length: u64, columns: u64) -> u64 {
    let rows = length / columns;
    if place >= rows * columns {
        return place;
    }
    place % columns * rows + place / columns
}

pub fn transposed_back(bytes: &[u8], columns: usize) -> Vec<u8> {
    // So many rows stay in the cache while each column is copied into them.
    const TILE_ROWS: usize = 128;

    let rows = bytes.len() / columns;
    if columns == 1 || rows == 0 {
        return bytes.into();
    }

    let mut plain = bytes.to_vec();
    let tiles = plain[..rows * columns].chunks_mut(TILE_ROWS * columns);
    for (first_row, tile) in (0..).step_by(TILE_ROWS).zip(tiles) {
        for (column, cells) in bytes.chunks_exact(rows).take(columns).enumerate() {
            for (row, cell) in tile.chunks_exact_mut(columns).zip(&cells[first_row..]) {
                row[column] = *cell;
            }
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;

    #[test]
    fn tiles_put_each_byte_back_where_it_came_from() {
        let mut random = Random::seed_from_u64(1);
        for _ in 0..200 {
            let length = random.random_range(0..2000);
            let columns = random.random_range(1..20);
            let bytes: Vec<u8> = (0..length).map(|_| random.random()).collect();

            let plain =
                (0..length).map(|place| bytes[transposed_place(place, length, columns) as usize]);
            assert_eq!(
                Vec::from_iter(plain),
                transposed_back(&bytes, columns as usize)
            );
        }
    }
}
