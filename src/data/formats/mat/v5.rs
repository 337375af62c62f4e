//! Level 5: a variable is one element, perhaps compressed, and a struct or a cell array nests others.
//!
//! Only the start of a numeric variable is read until it is used. A struct must be read whole to be
//! listed, and is kept.

use std::sync::OnceLock;

use bytes::Bytes;

use super::classes::{Source, Walk, has_members};
use super::elements::{COMPRESSED, Elements, MATRIX, TAG_BYTES, damaged, inflate};
use super::variables::Variables;
use crate::base::context::Context;
use crate::data::channels::{Times, Values, check_size};
use crate::data::error::{DataError, Result};
use crate::data::files::{DataFile, Location, Reader};
use crate::data::formats::arrays::{Convention, Lane, Listing, Store, Strided};
use crate::data::formats::scalar::{ByteOrder, Scalar};

pub const HEADER_BYTES: usize = 128;
/// Enough for a variable's flags, dimensions and name.
const HEAD_BYTES: usize = 1024;
/// Deflate cannot shrink anything by more.
const MAX_RATIO: u64 = 1040;

pub fn list(context: &Context, file: DataFile, order: ByteOrder) -> Result<Listing> {
    let file = Level5 {
        context: context.clone(),
        name: file.name().into(),
        location: file.into_location(),
        order,
    };
    let mut reader = Reader::open(&file.name, &file.location)?;
    let mut found = Found::default();

    let mut start = HEADER_BYTES as u64;
    let mut is_cut_short = reader.size < start;
    while start < reader.size {
        context.checkpoint()?;
        let Some(extent) = file.extent_at(&mut reader, start)? else {
            is_cut_short = true;
            break;
        };

        is_cut_short = extent.end > reader.size;
        let added = found.add(&file, &mut reader, extent);
        // A variable that breaks off keeps what was listed before the break.
        if !is_cut_short {
            added?;
        }
        start = extent.next_start();
    }

    drop(reader);
    Ok(Listing {
        file: file.name.clone(),
        arrays: found.variables.into_arrays(),
        convention: Convention::Matlab,
        is_cut_short,
        store: Box::new(Blocks {
            file,
            blocks: found.blocks,
            sources: found.sources,
        }),
    })
}

/// Where a variable lies in the file, from its tag to the end that the tag states.
#[derive(Clone, Copy)]
struct Extent {
    start: u64,
    end: u64,
    is_compressed: bool,
}

impl Extent {
    fn next_start(self) -> u64 {
        let alignment = if self.is_compressed { 1 } else { TAG_BYTES };
        self.start + (self.end - self.start).next_multiple_of(alignment as u64)
    }
}

struct Block {
    extent: Extent,
    /// That of its bytes once they are unpacked, with their tag.
    size: usize,
    bytes: OnceLock<Bytes>,
}

struct Level5 {
    context: Context,
    name: String,
    location: Location,
    order: ByteOrder,
}

impl Level5 {
    /// `None` if the file ends within the tag.
    fn extent_at(&self, reader: &mut Reader, start: u64) -> Result<Option<Extent>> {
        let tag = reader.read(start, TAG_BYTES as u64)?;
        let Some(size) = self.order.u32_at(&tag, 4) else {
            return Ok(None);
        };
        let is_compressed = match self.order.u32_at(&tag, 0) {
            Some(COMPRESSED) => true,
            Some(MATRIX) => false,
            _ => return Err(damaged("a variable is not an array").at(&self.name)),
        };

        Ok(Some(Extent {
            start,
            end: start + TAG_BYTES as u64 + u64::from(size),
            is_compressed,
        }))
    }

    fn head(&self, reader: &mut Reader, extent: Extent) -> Result<Bytes> {
        let length = (extent.end - extent.start).min(4 * HEAD_BYTES as u64);
        let stored = reader.read(extent.start, length)?;
        if !extent.is_compressed {
            return Ok(stored);
        }
        let head = inflate(&self.context, &stored[TAG_BYTES..], HEAD_BYTES)?;
        Ok(head.bytes.into())
    }

    /// All of a variable, or as much as is left of one that is cut short.
    fn whole(&self, reader: &mut Reader, extent: Extent, size: usize) -> Result<Bytes> {
        let stored = reader.read(extent.start, extent.end - extent.start)?;
        if !extent.is_compressed {
            return Ok(stored);
        }

        check_size(&self.context, &self.name, size / size_of::<f64>())?;
        let inflated = inflate(&self.context, &stored[TAG_BYTES..], size)?;
        if extent.end <= reader.size && (!inflated.is_whole || inflated.bytes.len() < size) {
            return Err(self.badly_packed());
        }
        Ok(inflated.bytes.into())
    }

    fn badly_packed(&self) -> DataError {
        damaged("a variable cannot be unpacked").at(&self.name)
    }
}

/// What the variables so far hold.
#[derive(Default)]
struct Found {
    variables: Variables,
    blocks: Vec<Block>,
    sources: Vec<Option<Source>>,
}

impl Found {
    fn add(&mut self, file: &Level5, reader: &mut Reader, extent: Extent) -> Result<()> {
        let mut at_hand = file.head(reader, extent)?;
        let size = file.order.u32_at(&at_hand, 4);
        let size = size.filter(|size| u64::from(*size) / MAX_RATIO <= extent.end - extent.start);
        let mut block = Block {
            extent,
            size: size.ok_or_else(|| file.badly_packed())? as usize + TAG_BYTES,
            bytes: OnceLock::new(),
        };

        if extent.end > reader.size || has_members(&at_hand, file.order) {
            at_hand = file.whole(reader, extent, block.size)?;
            block.size = at_hand.len();
            block.bytes = at_hand.clone().into();
        }

        let mut walk = Walk {
            variables: &mut self.variables,
            sources: &mut self.sources,
            block: self.blocks.len(),
            block_size: block.size,
        };
        self.blocks.push(block);
        let mut elements = Elements {
            bytes: &at_hand,
            order: file.order,
            range: 0..usize::MAX,
        };
        let added = walk.add_next(&mut elements, None);
        added.map_err(|error| error.at(&file.name))
    }
}

struct Blocks {
    file: Level5,
    blocks: Vec<Block>,
    /// One for each array, unless it is refused.
    sources: Vec<Option<Source>>,
}

impl Blocks {
    fn bytes_of<'a>(&self, block: &'a Block) -> Result<&'a Bytes> {
        if let Some(bytes) = block.bytes.get() {
            return Ok(bytes);
        }
        let mut reader = Reader::open(&self.file.name, &self.file.location)?;
        let bytes = self.file.whole(&mut reader, block.extent, block.size)?;
        Ok(block.bytes.get_or_init(|| bytes))
    }

    fn cells(&self, array: usize, lane: Lane) -> Result<(Strided<'_>, Scalar)> {
        let Level5 { name, order, .. } = &self.file;
        let source = self.sources[array].as_ref();
        let source = source.ok_or_else(|| damaged("an array has no numbers").at(name))?;
        check_size(&self.file.context, name, lane.count)?;

        let bytes = self.bytes_of(&self.blocks[source.block])?;
        let bytes = bytes.get(source.data.clone()).unwrap_or_default();
        Ok((lane.within(bytes, source.number, *order), source.number))
    }
}

impl Store for Blocks {
    fn values(&self, array: usize, lane: Lane) -> Result<Values> {
        let (cells, number) = self.cells(array, lane)?;
        Ok(Values::Numbers(cells.numbers(number)))
    }

    fn times(&self, array: usize, lane: Lane) -> Result<Times> {
        let (cells, number) = self.cells(array, lane)?;
        Ok(cells.times(number))
    }

    fn bytes(&self) -> usize {
        let read = self.blocks.iter().filter_map(|block| block.bytes.get());
        self.file.location.bytes_held() + read.map(Bytes::len).sum::<usize>()
    }
}
