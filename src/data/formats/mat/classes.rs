//! Lists the arrays within one variable of a level 5 file, by the class of each.

use std::ops::Range;

use super::elements::{Element, Elements, MATRIX, TAG_BYTES, damaged, name};
use super::variables::{self, MAX_DEPTH, MAX_MEMBERS, Place, Variables};
use crate::data::error::Result;
use crate::data::formats::arrays::{Array, Content, check_count};
use crate::data::formats::scalar::{ByteOrder, Scalar};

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

/// Whether a variable that starts so has others within it.
pub fn has_members(head: &[u8], order: ByteOrder) -> bool {
    let flags = order.u32_at(head, 2 * TAG_BYTES);
    matches!(flags.map(|flags| flags & 0xff), Some(CELL | STRUCT))
}

/// Where an array's numbers are.
pub struct Source {
    pub block: usize,
    pub data: Range<usize>,
    pub number: Scalar,
}

pub struct Walk<'a> {
    pub variables: &'a mut Variables,
    pub sources: &'a mut Vec<Option<Source>>,
    pub block: usize,
    /// How many of the variable's bytes are in the file.
    pub block_size: usize,
}

impl Walk<'_> {
    /// A variable has a name of its own, and anything within one is given its `place`.
    pub fn add_next(&mut self, elements: &mut Elements, place: Option<Place>) -> Result<()> {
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
