//! Level 5: a variable is one element, perhaps compressed, and a struct or a cell array nests others.
//!
//! Only the start of a compressed numeric variable is unpacked until it is used. A struct must be
//! unpacked to be listed, and is kept.

use std::ops::Range;
use std::sync::OnceLock;

use bytes::Bytes;

use super::elements::{COMPRESSED, Element, Elements, MATRIX, TAG_BYTES, damaged, inflate, name};
use super::variables::{self, MAX_DEPTH, MAX_MEMBERS, Place, Variables};
use crate::base::context::Context;
use crate::data::channels::{Times, Values, check_size};
use crate::data::error::{DataError, Result};
use crate::data::formats::arrays::{
    Array, Content, Convention, Lane, Listing, Store, Strided, check_count,
};
use crate::data::formats::scalar::{ByteOrder, Scalar};

pub const HEADER_BYTES: usize = 128;
/// Deflate cannot shrink anything by more.
const MAX_RATIO: usize = 1040;

// The classes of arrays, and the flags beside them.
const CELL: u32 = 1;
const STRUCT: u32 = 2;
const OLD_OBJECT: u32 = 3;
const CHAR: u32 = 4;
const SPARSE: u32 = 5;
const NUMERIC: Range<u32> = 6..16;
const FUNCTION: u32 = 16;
const OBJECT: u32 = 17;
const IS_LOGICAL: u32 = 0x200;
const IS_COMPLEX: u32 = 0x800;

pub fn list(context: &Context, file: String, bytes: Bytes, order: ByteOrder) -> Result<Listing> {
    let mut store = Blocks {
        file: file.clone(),
        context: context.clone(),
        order,
        blocks: Vec::new(),
        sources: Vec::new(),
    };
    let mut variables = Variables::default();
    let mut top = Elements {
        bytes: &bytes,
        order,
        range: HEADER_BYTES..usize::MAX,
    };

    let mut is_cut_short = bytes.len() < HEADER_BYTES;
    while top.range.start < bytes.len() {
        context.checkpoint()?;
        let start = top.range.start;
        if start + TAG_BYTES > bytes.len() {
            is_cut_short = true;
            break;
        }

        let element = top.element().map_err(|error| error.at(&file))?;
        is_cut_short = element.data.end > bytes.len();
        let present = bytes.slice(start..element.data.end.min(bytes.len()));
        let added = store.add_variable(&mut variables, &element, present);
        // A variable that breaks off keeps what was listed before the break.
        if !is_cut_short {
            added.map_err(|error| error.at(&file))?;
        }
    }

    Ok(Listing {
        file,
        arrays: variables.into_arrays(),
        convention: Convention::Matlab,
        is_cut_short,
        store: Box::new(store),
    })
}

/// The bytes of one variable, with its tag.
struct Block {
    packed: Bytes,
    size: usize,
    unpacked: OnceLock<Bytes>,
}

/// Where an array's numbers are.
struct Source {
    block: usize,
    data: Range<usize>,
    number: Scalar,
}

struct Blocks {
    file: String,
    context: Context,
    order: ByteOrder,
    blocks: Vec<Block>,
    /// One for each array, unless it is refused.
    sources: Vec<Option<Source>>,
}

impl Blocks {
    fn add_variable(
        &mut self,
        variables: &mut Variables,
        element: &Element,
        present: Bytes,
    ) -> Result<()> {
        let (block, at_hand) = match element.data_type {
            MATRIX => (Block::of(present.clone()), present),
            COMPRESSED => self.start_unpacking(present.slice(TAG_BYTES..), element.data.len())?,
            _ => return Err(damaged("a variable is not an array")),
        };

        let mut walk = Walk {
            variables,
            sources: &mut self.sources,
            block: self.blocks.len(),
            block_size: block.size,
        };
        self.blocks.push(block);
        let mut elements = Elements {
            bytes: &at_hand,
            order: self.order,
            range: 0..usize::MAX,
        };
        walk.add_next(&mut elements, None)
    }

    /// Also gives as much of the variable as listing it takes.
    fn start_unpacking(&self, packed: Bytes, stated: usize) -> Result<(Block, Bytes)> {
        const HEAD_BYTES: usize = 1024;

        let head = inflate(&self.context, &packed, HEAD_BYTES)?.bytes;
        let size = self
            .order
            .u32_at(&head, 4)
            .map(|it| it as usize + TAG_BYTES);
        let size = size.filter(|size| size / MAX_RATIO <= stated);
        let block = Block {
            size: size.ok_or_else(badly_packed)?,
            packed,
            unpacked: OnceLock::new(),
        };

        let class = self.order.u32_at(&head, 2 * TAG_BYTES).map(|it| it & 0xff);
        let unpacked = if block.packed.len() < stated {
            self.check_size(&block)?;
            inflate(&self.context, &block.packed, block.size)?
                .bytes
                .into()
        } else if matches!(class, Some(CELL | STRUCT)) {
            self.unpack(&block)?.clone()
        } else {
            return Ok((block, head.into()));
        };
        Ok((Block::of(unpacked.clone()), unpacked))
    }

    fn check_size(&self, block: &Block) -> Result<()> {
        let fits = check_size(&self.context, &self.file, block.size / size_of::<f64>());
        fits.map_err(|_| damaged("a variable is larger than fits in memory"))
    }

    fn unpack<'a>(&self, block: &'a Block) -> Result<&'a Bytes> {
        if let Some(bytes) = block.unpacked.get() {
            return Ok(bytes);
        }

        self.check_size(block)?;
        let inflated = inflate(&self.context, &block.packed, block.size)?;
        if !inflated.is_whole || inflated.bytes.len() < block.size {
            return Err(badly_packed());
        }
        Ok(block.unpacked.get_or_init(|| inflated.bytes.into()))
    }

    fn cells(&self, array: usize, lane: Lane) -> Result<(Strided<'_>, Scalar)> {
        let source = self.sources[array].as_ref();
        let source = source.ok_or_else(|| damaged("an array has no numbers").at(&self.file))?;
        check_size(&self.context, &self.file, lane.count)?;

        let bytes = self.unpack(&self.blocks[source.block]);
        let bytes = bytes.map_err(|error| error.at(&self.file))?;
        let bytes = bytes.get(source.data.clone()).unwrap_or_default();
        Ok((lane.within(bytes, source.number, self.order), source.number))
    }
}

fn badly_packed() -> DataError {
    damaged("a variable cannot be unpacked")
}

impl Block {
    fn of(bytes: Bytes) -> Self {
        Self {
            packed: Bytes::new(),
            size: bytes.len(),
            unpacked: bytes.into(),
        }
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
        let unpacked = self.blocks.iter().filter_map(|block| block.unpacked.get());
        let packed = self.blocks.iter().map(|block| &block.packed);
        unpacked.chain(packed).map(Bytes::len).sum()
    }
}

/// Lists the arrays within one variable.
struct Walk<'a> {
    variables: &'a mut Variables,
    sources: &'a mut Vec<Option<Source>>,
    block: usize,
    block_size: usize,
}

impl Walk<'_> {
    /// A variable has a name of its own, and anything within one is given its `place`.
    fn add_next(&mut self, elements: &mut Elements, place: Option<Place>) -> Result<()> {
        let element = elements.element()?;
        if element.data_type != MATRIX {
            return Err(damaged("a member is not an array"));
        }
        if element.data.is_empty() {
            return Ok(());
        }

        let mut parts = elements.inside(&element);
        let flags = parts.numbers()?.first().map_or(0, |flags| *flags as u32);
        let class = flags & 0xff;
        let dimensions = match class {
            OBJECT => Vec::new(),
            _ => parts.numbers()?,
        };
        let own_name = name(parts.raw()?);
        // The data of all the file's objects is a last variable, with no name.
        if place.is_none() && own_name.is_empty() {
            return Ok(());
        }
        let place = place.unwrap_or_else(|| Place::variable(own_name));
        if place.depth > MAX_DEPTH || dimensions.iter().any(|length| *length < 0.0) {
            return Err(damaged("an array has no possible shape"));
        }

        let mut array = place.array();
        array.shape = dimensions.iter().rev().map(|it| *it as usize).collect();
        array.content = match class {
            CHAR if place.group.is_empty() => return Ok(()),
            CHAR => {
                self.variables.add_text(&place, parts.text()?);
                return Ok(());
            }
            CELL | STRUCT if array.elements() > MAX_MEMBERS => variables::too_many_members(),
            CELL => return self.add_cells(&mut parts, &place, array.elements()),
            STRUCT => return self.add_structs(&mut parts, &place, array.elements()),
            SPARSE => variables::sparse(),
            FUNCTION => variables::object("function_handle"),
            OLD_OBJECT => variables::object(&name(parts.raw()?)),
            OBJECT => {
                let _type_system = parts.raw()?;
                variables::object(&name(parts.raw()?))
            }
            _ if !NUMERIC.contains(&class) => return Err(damaged("an array has an unknown class")),
            _ if flags & IS_COMPLEX != 0 => Content::complex(),
            _ => return self.add_numbers(&parts.element()?, array, flags),
        };
        self.add(array, None)
    }

    fn add(&mut self, array: Array, source: Option<Source>) -> Result<()> {
        self.variables.arrays.push(array);
        self.sources.push(source);
        check_count(self.sources.len())
    }

    /// MATLAB stores numbers in the smallest type that holds them, whatever their class.
    fn add_numbers(&mut self, element: &Element, mut array: Array, flags: u32) -> Result<()> {
        let number = element.number()?;
        if element.data.len() / number.size() != array.elements() {
            return Err(damaged("an array does not have as many values as it says"));
        }
        if flags & IS_LOGICAL != 0 {
            array.content = Content::Truths;
        }

        let data = element.data.start..element.data.end.min(self.block_size);
        array.keep(data.len() / number.size());
        let source = Source {
            block: self.block,
            data,
            number,
        };
        self.add(array, Some(source))
    }

    fn add_cells(&mut self, parts: &mut Elements, place: &Place, count: usize) -> Result<()> {
        (0..count).try_for_each(|index| self.add_next(parts, Some(place.cell(index))))
    }

    fn add_structs(&mut self, parts: &mut Elements, place: &Place, count: usize) -> Result<()> {
        let name_bytes = parts.numbers()?.first().map_or(0, |it| *it as usize);
        let names = parts.raw()?;
        for index in 0..count {
            for field in names.chunks_exact(name_bytes.max(1)) {
                self.add_next(parts, Some(place.field(index, count, name(field))))?;
            }
        }
        Ok(())
    }
}
