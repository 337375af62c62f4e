//! Reads a column of ids, labels or other words in one piece, a block at a time.

use super::cells::{Cells, MARGIN};
use crate::data::formats::delimited::records::clean;
use crate::data::table::words::{WordKind, Words};

/// The bytes that are compared or copied at once.
const SHORT: usize = 16;

/// Only lists the runs of equal cells. Which of them have the same word is a matter of all the pieces.
pub struct WordReader {
    kind: WordKind,
    /// The word of each run, end to end.
    text: Vec<u8>,
    runs: Vec<Run>,
}

struct Run {
    /// Of its word in the text.
    end: u32,
    rows: u32,
}

impl WordReader {
    pub fn new(kind: WordKind) -> Self {
        Self {
            kind,
            text: Vec::new(),
            runs: Vec::new(),
        }
    }

    /// Fails on a cell that is not of its kind.
    pub fn read(&mut self, cells: Cells) -> Option<()> {
        let mut row = 0;
        while row < cells.count {
            let cell = Cell::at(cells, row);
            match cells.text[MARGIN + cell.span[0] as usize..].first_chunk::<SHORT>() {
                Some(ahead) if cell.is_plain_word(cells) => {
                    // A copy of fixed length needs no call.
                    let end = self.text.len() + cell.length();
                    self.text.extend_from_slice(ahead);
                    self.text.truncate(end);
                }
                _ => self.push_cell(cells, row)?,
            }

            // An id or a label nearly always repeats that of the row above.
            let mut rows = 1;
            while row + rows < cells.count && cell.is_in(cells, row + rows) {
                rows += 1;
            }
            self.runs.push(Run {
                end: self.text.len().try_into().ok()?,
                rows: rows as u32,
            });
            row += rows;
        }
        Some(())
    }

    fn push_cell(&mut self, cells: Cells, row: usize) -> Option<()> {
        let cell = cells.get(row);
        let cell = clean(&cell);
        self.kind.check(cell).ok()?;
        self.text.extend(cell.as_bytes());
        Some(())
    }

    /// The words of some pieces in turn.
    pub fn join(pieces: Vec<Self>) -> Words {
        let mut words = Words::with_capacity(pieces.iter().map(|piece| piece.runs.len()).sum());
        for piece in pieces {
            let text = str::from_utf8(&piece.text).unwrap_or_default();
            let mut start = 0;
            for run in piece.runs {
                words.push(&text[start..run.end as usize], run.rows as usize);
                start = run.end as usize;
            }
        }
        words
    }
}

struct Cell {
    span: [u32; 2],
    /// Which of the `last_bytes` are its own.
    mask: u128,
    /// Those bytes, which are all that most cells have.
    tail: u128,
}

impl Cell {
    #[inline(always)]
    fn at(cells: Cells, row: usize) -> Self {
        let span @ [start, end] = cells.span(row);
        let mask = !u128::MAX.unbounded_shr((end - start).saturating_mul(8));
        let tail = last_bytes(cells, end) & mask;
        Self { span, mask, tail }
    }

    #[inline(always)]
    fn length(&self) -> usize {
        (self.span[1] - self.span[0]) as usize
    }

    /// Whether it is short and ASCII, with no quote or space at either end.
    #[inline(always)]
    fn is_plain_word(&self, cells: Cells) -> bool {
        const HIGH_BITS: u128 = u128::MAX / 0xff * 0x80;

        self.length() <= SHORT
            && self.tail & HIGH_BITS == 0
            && matches!(
                cells.bytes(self.span),
                [b'#'..=b'~'] | [b'#'..=b'~', .., b'#'..=b'~']
            )
    }

    /// Whether another row has the same.
    #[inline(always)]
    fn is_in(&self, cells: Cells, row: usize) -> bool {
        let span @ [start, end] = cells.span(row);
        (end - start) as usize == self.length()
            && last_bytes(cells, end) & self.mask == self.tail
            && (self.length() <= SHORT || cells.bytes(span) == cells.bytes(self.span))
    }
}

/// The 16 before an offset, with the last one highest.
#[inline(always)]
fn last_bytes(cells: Cells, end: u32) -> u128 {
    let before = cells.text[..MARGIN + end as usize].last_chunk();
    u128::from_le_bytes(before.copied().unwrap_or_default())
}
