//! Where the cells of one column lie in a block of text.

use std::borrow::Cow;
use std::ops::Range;

/// How many cells are read together.
pub const BATCH: usize = 256;
/// The bytes that come before a block, so that as many can be loaded before the end of any cell.
pub const MARGIN: usize = 32;

#[derive(Clone, Copy)]
pub struct Cells<'a> {
    /// The margin and then the block, from whose start the offsets count.
    pub text: &'a [u8],
    /// From the first cell on, where each starts. One ends a byte before the next in its row starts.
    pub starts: &'a [u32],
    /// How far apart two rows are in `starts`.
    pub stride: usize,
    pub count: usize,
}

impl<'a> Cells<'a> {
    /// The start and the end of a row's cell.
    #[inline(always)]
    pub fn span(self, row: usize) -> [u32; 2] {
        let pair = &self.starts[row * self.stride..][..2];
        // A cell that a short row lacks starts where the next does.
        [pair[0].min(pair[1] - 1), pair[1] - 1]
    }

    #[inline(always)]
    pub fn bytes(self, [start, end]: [u32; 2]) -> &'a [u8] {
        &self.text[MARGIN + start as usize..MARGIN + end as usize]
    }

    /// A row's cell, as the `csv` crate would give it.
    #[inline]
    pub fn get(self, row: usize) -> Cow<'a, str> {
        unquoted(self.bytes(self.span(row)))
    }

    /// The cells so many columns to the right.
    #[inline]
    pub fn shifted(self, columns: usize) -> Self {
        Self {
            starts: &self.starts[columns..],
            ..self
        }
    }

    /// Those of some of the rows.
    #[inline]
    pub fn rows(self, rows: Range<usize>) -> Self {
        Self {
            count: rows.len(),
            ..self.shifted(rows.start * self.stride)
        }
    }

    /// A span without any quotes around it, and then without its outer spaces.
    #[inline(always)]
    pub fn trimmed(self, span: [u32; 2]) -> [u32; 2] {
        let [mut start, _] = span;
        let mut cell = self.bytes(span);
        if let [b'"', inner @ .., b'"'] = cell {
            cell = inner;
            start += 1;
        }
        while let [b' ', rest @ ..] = cell {
            cell = rest;
            start += 1;
        }
        while let [rest @ .., b' '] = cell {
            cell = rest;
        }
        [start, start + cell.len() as u32]
    }
}

/// The spans of a batch of cells, side by side.
pub struct Spans {
    /// Those after the cells are empty, as far as a whole vector reaches.
    pub all: [[u32; 2]; BATCH],
    pub count: usize,
}

impl Default for Spans {
    fn default() -> Self {
        Self {
            all: [[0; 2]; BATCH],
            count: 0,
        }
    }
}

impl Spans {
    /// Takes at most a batch of cells.
    #[inline(always)]
    pub fn fill(&mut self, cells: Cells) {
        self.count = cells.count;
        let spans = &mut self.all[..cells.count];
        let mut index = 0;
        for span in spans.iter_mut() {
            let pair = &cells.starts[index..index + 2];
            *span = [pair[0], pair[1]];
            index += cells.stride;
        }
        // This loop is apart from the one above so that it can be done in vectors.
        for [start, end] in spans {
            *end -= 1;
            *start = (*start).min(*end);
        }
        self.all[cells.count..cells.count.next_multiple_of(4)].fill([0; 2]);
    }

    #[inline(always)]
    pub fn trim(&mut self, cells: Cells) {
        for span in &mut self.all[..self.count] {
            *span = cells.trimmed(*span);
        }
    }

    #[inline(always)]
    pub fn longest(&self) -> u32 {
        let lengths = self.all[..self.count]
            .iter()
            .map(|[start, end]| end - start);
        lengths.fold(0, u32::max)
    }
}

/// A cell without the quotes that it opens and closes with. Two within them stand for one.
#[inline]
pub fn unquoted(cell: &[u8]) -> Cow<'_, str> {
    // The text is UTF-8, and cells are cut from it at ASCII bytes.
    let cell = str::from_utf8(cell).unwrap_or_default();
    let Some(rest) = cell.strip_prefix('"') else {
        return cell.into();
    };

    match rest.rsplit_once('"') {
        Some((inner, "")) if !inner.contains('"') => inner.into(),
        Some((inner, after)) => (inner.replace("\"\"", "\"") + after).into(),
        None => rest.into(),
    }
}
