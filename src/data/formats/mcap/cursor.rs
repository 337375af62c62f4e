//! A place in a ROS message.
//!
//! Both versions write fields in order, and a variable array or a text after its length. ROS 2 uses
//! CDR, which has either byte order, and pads each number to a multiple of its size:
//!
//! ```text
//! uint8 a, uint32 b      ROS 1  a b b b b      CDR  0 1 0 0  a . . . b b b b
//! ```
//!
//! Each method gives `None` if the message ends too soon.

use super::schema::{Count, Element, Field, Types, Version};
use crate::data::formats::scalar::{ByteOrder, Scalar};

pub struct Cursor<'a> {
    types: &'a Types,
    bytes: &'a [u8],
    position: usize,
    order: ByteOrder,
    max_alignment: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(types: &'a Types, message: &'a [u8]) -> Option<Self> {
        let (order, max_alignment, bytes) = match (types.version, message) {
            (Version::Ros1, _) => (ByteOrder::Little, 1, message),
            (Version::Ros2, [0, 0, _, _, bytes @ ..]) => (ByteOrder::Big, 8, bytes),
            (Version::Ros2, [0, 1, _, _, bytes @ ..]) => (ByteOrder::Little, 8, bytes),
            (Version::Ros2, _) => return None,
        };
        Some(Self {
            types,
            bytes,
            position: 0,
            order,
            max_alignment,
        })
    }

    fn take(&mut self, count: usize, size: usize) -> Option<&'a [u8]> {
        // An empty array is not padded.
        if count > 0 {
            let mask = size.min(self.max_alignment) - 1;
            self.position = (self.position + mask) & !mask;
        }
        let taken = self
            .bytes
            .get(self.position..)?
            .get(..count.checked_mul(size)?)?;
        self.position += taken.len();
        Some(taken)
    }

    pub fn number(&mut self, scalar: Scalar) -> Option<f64> {
        scalar.read(self.take(1, scalar.size())?, self.order)
    }

    fn length(&mut self) -> Option<usize> {
        let bytes = self.take(1, 4)?;
        Some(self.order.unsigned(bytes) as usize)
    }

    pub fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?;
        self.take(length, 1)
    }

    /// How many elements a field has, if the cursor is at its start.
    pub fn count(&mut self, field: &Field) -> Option<usize> {
        match field.count {
            Count::One => Some(1),
            Count::Fixed(count) => Some(count),
            Count::Variable => self.length(),
        }
    }

    /// Passes over the first so many fields of a type. `note` sees the length of each variable array,
    /// after its type and its place in that.
    pub fn skip_fields(
        &mut self,
        message: usize,
        count: usize,
        note: &mut impl FnMut(usize, usize, usize),
    ) -> Option<()> {
        for (place, field) in self.types.all[message][..count].iter().enumerate() {
            let length = self.count(field)?;
            self.skip_elements(field.element, length, note)?;
            if field.count == Count::Variable {
                note(message, place, length);
            }
        }
        Some(())
    }

    pub fn skip_elements(
        &mut self,
        element: Element,
        count: usize,
        note: &mut impl FnMut(usize, usize, usize),
    ) -> Option<()> {
        match element {
            _ if self.types.is_void(element) => Some(()),
            Element::Number(scalar) => self.take(count, scalar.size()).map(drop),
            Element::Text => (0..count).try_for_each(|_| self.text().map(drop)),
            // Fast CDR, which ROS 2 records with, gives each character four bytes.
            Element::WideText => (0..count).try_for_each(|_| {
                let length = self.length()?;
                self.take(length, 4).map(drop)
            }),
            Element::Message(message) => match self.types.all[message].len() {
                // CDR has no empty structures, so ROS 2 gives one a byte.
                0 => self.take(count, 1).map(drop),
                fields => (0..count).try_for_each(|_| self.skip_fields(message, fields, note)),
            },
        }
    }
}
