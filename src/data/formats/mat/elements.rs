//! The tagged elements of a level 5 file, and their compression.

use std::io::Read;
use std::ops::Range;

use flate2::bufread::ZlibDecoder;

use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::formats::arrays::Lane;
use crate::data::formats::scalar::{ByteOrder, Scalar, text};

pub const TAG_BYTES: usize = 8;
pub const MATRIX: u32 = 14;
pub const COMPRESSED: u32 = 15;
const UTF_8: u32 = 16;

pub struct Element {
    pub data_type: u32,
    /// As its tag states it, which may be past the end of a file that is cut short.
    pub data: Range<usize>,
}

impl Element {
    pub fn number(&self) -> Result<Scalar> {
        Ok(match self.data_type {
            1 => Scalar::Signed(1),
            2 | UTF_8 => Scalar::Unsigned(1),
            3 => Scalar::Signed(2),
            4 | 17 => Scalar::Unsigned(2),
            5 => Scalar::Signed(4),
            6 | 18 => Scalar::Unsigned(4),
            7 => Scalar::Single,
            9 => Scalar::Double,
            12 => Scalar::Signed(8),
            13 => Scalar::Unsigned(8),
            _ => return Err(damaged("an element has an unknown type")),
        })
    }
}

/// The elements within some range of the bytes.
pub struct Elements<'a> {
    pub bytes: &'a [u8],
    pub order: ByteOrder,
    pub range: Range<usize>,
}

impl<'a> Elements<'a> {
    pub fn inside(&self, element: &Element) -> Self {
        Self {
            range: element.data.clone(),
            ..*self
        }
    }

    pub fn element(&mut self) -> Result<Element> {
        let start = self.range.start;
        let word = self.order.u32_at(self.bytes, start).ok_or_else(too_short)?;

        // Up to four bytes of data may share eight with their tag.
        let (data_type, data) = match (word >> 16) as usize {
            0 => {
                let size = self.order.u32_at(self.bytes, start + 4);
                let size = size.ok_or_else(too_short)? as usize;
                (word, start + TAG_BYTES..start + TAG_BYTES + size)
            }
            size @ 1..=4 => (word & 0xffff, start + 4..start + 4 + size),
            _ => return Err(damaged("an element has an unknown type")),
        };
        if data.end > self.range.end {
            return Err(too_short());
        }

        self.range.start = start + (data.end - start).next_multiple_of(TAG_BYTES);
        Ok(Element { data_type, data })
    }

    pub fn raw(&mut self) -> Result<&'a [u8]> {
        let element = self.element()?;
        self.bytes.get(element.data).ok_or_else(too_short)
    }

    pub fn numbers(&mut self) -> Result<Vec<f64>> {
        let element = self.element()?;
        self.numbers_of(&element)
    }

    fn numbers_of(&self, element: &Element) -> Result<Vec<f64>> {
        // Flags, dimensions and labels are all short.
        const ALL: Lane = Lane {
            start: 0,
            stride: 1,
            count: 1024,
        };
        let number = element.number()?;
        let bytes = self.bytes.get(element.data.clone()).ok_or_else(too_short)?;
        Ok(ALL.within(bytes, number, self.order).numbers(number))
    }

    pub fn text(&mut self) -> Result<String> {
        let element = self.element()?;
        if element.number()?.size() == 1 {
            return Ok(name(self.bytes.get(element.data).ok_or_else(too_short)?));
        }
        let codes = self.numbers_of(&element)?.into_iter();
        let units: Vec<u16> = codes.map(|code| code as u16).collect();
        Ok(String::from_utf16_lossy(&units))
    }
}

/// Up to its first zero, and no longer than any real one.
pub fn name(bytes: &[u8]) -> String {
    const MAX_BYTES: usize = 256;

    text(&bytes[..bytes.len().min(MAX_BYTES)]).into()
}

pub struct Inflated {
    pub bytes: Vec<u8>,
    /// Whether the stream came to its end, with the right checksum.
    pub is_whole: bool,
}

/// Gives what comes before any fault, and stops once it has passed the `limit`.
pub fn inflate(context: &Context, packed: &[u8], limit: usize) -> Result<Inflated> {
    const BLOCK_BYTES: u64 = 1 << 22;

    let mut stream = ZlibDecoder::new(packed).take(limit as u64 + 1);
    let mut bytes = Vec::new();
    loop {
        context.checkpoint()?;
        let is_whole = match stream.by_ref().take(BLOCK_BYTES).read_to_end(&mut bytes) {
            Ok(0) => bytes.len() <= limit,
            Ok(_) => continue,
            Err(_) => false,
        };
        return Ok(Inflated { bytes, is_whole });
    }
}

fn too_short() -> DataError {
    damaged("an element is shorter than its parts")
}

pub fn damaged(cause: &str) -> DataError {
    DataError::unplaced(format!("this MAT-file is damaged: {cause}"))
}
