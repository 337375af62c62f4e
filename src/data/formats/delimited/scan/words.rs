//! Reads a column of ids, labels or other words in one piece, a block at a time.

use super::cells::{Cells, MARGIN};
use crate::data::formats::delimited::records::clean;
use crate::data::table::words::{WordKind, Words};

/// Only lists the runs of equal cells. Which of them have the same word is a matter of all the pieces.
pub struct WordReader {
    kind: WordKind,
    /// The word of each run, end to end.
    text: String,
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
            text: String::new(),
            runs: Vec::new(),
        }
    }

    /// Fails on a cell that is not of its kind.
    pub fn read(&mut self, cells: Cells) -> Option<()> {
        let mut row = 0;
        while row < cells.count {
            let cell = cells.get(row);
            let cell = clean(&cell);
            self.kind.check(cell).ok()?;
            self.text.push_str(cell);

            // An id or a label nearly always repeats that of the row above.
            let rows = run_length(cells, row);
            self.runs.push(Run {
                end: self.text.len().try_into().ok()?,
                rows: rows as u32,
            });
            row += rows;
        }
        Some(())
    }

    /// The words of some pieces in turn.
    pub fn join(pieces: Vec<Self>) -> Words {
        let mut words = Words::with_capacity(pieces.iter().map(|piece| piece.runs.len()).sum());
        for piece in pieces {
            let mut start = 0;
            for run in piece.runs {
                words.push(&piece.text[start..run.end as usize], run.rows as usize);
                start = run.end as usize;
            }
        }
        words
    }
}

/// How many rows from one on have the same cell.
fn run_length(cells: Cells, first: usize) -> usize {
    let [start, end] = cells.span(first);
    let length = end - start;
    let own = !u128::MAX.unbounded_shr(length.saturating_mul(8));
    let tail = last_bytes(cells, end) & own;

    let mut row = first + 1;
    while row < cells.count {
        let span @ [other_start, other_end] = cells.span(row);
        let is_same = other_end - other_start == length
            && last_bytes(cells, other_end) & own == tail
            && (length <= 16 || cells.bytes(span) == cells.bytes([start, end]));
        if !is_same {
            break;
        }
        row += 1;
    }
    row - first
}

/// The 16 before an offset, with the last one highest.
#[inline(always)]
fn last_bytes(cells: Cells, end: u32) -> u128 {
    let before = cells.text[..MARGIN + end as usize].last_chunk();
    u128::from_le_bytes(before.copied().unwrap_or_default())
}
