//! Offsets in bytes, and the protocol's lines and columns, which count UTF-16 code units.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Span;

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Position {
    line: usize,
    character: usize,
}

pub struct Lines<'text> {
    text: &'text str,
    starts: Vec<usize>,
}

impl<'text> Lines<'text> {
    pub fn new(text: &'text str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
        let ends = ends.filter(|end| !bytes[*end..].starts_with(b"\r\n"));
        Self {
            text,
            starts: [0].into_iter().chain(ends.map(|end| end + 1)).collect(),
        }
    }

    /// A position past the end of its line is at that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line) else {
            return self.text.len();
        };

        let mut column = 0;
        for (offset, character) in self.text[start..].char_indices() {
            if column >= position.character || matches!(character, '\n' | '\r') {
                return start + offset;
            }
            column += character.len_utf16();
        }
        self.text.len()
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        let character = self.text[self.starts[line]..offset].encode_utf16().count();
        Position { line, character }
    }

    /// Serde gives a `Range` the keys `start` and `end`, as the protocol does.
    pub fn range(&self, bytes: Range<usize>) -> Range<Position> {
        self.position(bytes.start)..self.position(bytes.end)
    }

    pub fn of_span(&self, span: Span) -> Range<Position> {
        self.range(span.start..span.end)
    }
}
