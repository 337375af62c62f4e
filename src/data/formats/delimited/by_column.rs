//! The text of a wide table, a column at a time.
//!
//! Reading one column takes a pass over all the others too, which for thousands of columns would be
//! quadratic. So once such passes have cost more than a copy would, the cells are copied by column.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::base::memory::locked;
use crate::data::error::Result;

/// A narrower table has too few columns for their passes to be worth the memory.
const MIN_WIDTH: usize = 16;
/// About what making the copy costs.
const MAX_PASSES: usize = 3;

#[derive(Default)]
pub struct ColumnCache {
    /// By all the passes so far.
    bytes_passed: AtomicUsize,
    copy: Mutex<Option<Arc<ByColumn>>>,
}

impl Clone for ColumnCache {
    /// A table is cloned to be given other text.
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl ColumnCache {
    pub fn note_pass(&self, bytes: usize) {
        self.bytes_passed.fetch_add(bytes, Relaxed);
    }

    /// Whether a table of this size should be read from its copy.
    pub fn is_due(&self, width: usize, bytes: usize) -> bool {
        width >= MIN_WIDTH && self.bytes_passed.load(Relaxed) > MAX_PASSES * bytes
    }

    /// `make` must keep to its own thread, since others wait for it.
    pub fn copy(&self, make: impl FnOnce() -> Result<ByColumn>) -> Result<Arc<ByColumn>> {
        let mut copy = locked(&self.copy);
        match &*copy {
            Some(known) => Ok(known.clone()),
            None => Ok(copy.insert(make()?.into()).clone()),
        }
    }
}

pub struct ByColumn {
    /// Each has its cells end to end.
    texts: Vec<String>,
    /// For each column, where each of its cells ends.
    ends: Vec<Vec<usize>>,
    /// Where each row starts in the file.
    row_starts: Vec<usize>,
}

impl ByColumn {
    pub fn new(width: usize) -> Self {
        Self {
            texts: vec![String::new(); width],
            ends: vec![Vec::new(); width],
            row_starts: Vec::new(),
        }
    }

    /// Takes a cell for each column.
    pub fn push_row<'a>(&mut self, start: usize, cells: impl Iterator<Item = &'a str>) {
        self.row_starts.push(start);
        for ((text, ends), cell) in self.texts.iter_mut().zip(&mut self.ends).zip(cells) {
            text.push_str(cell);
            ends.push(text.len());
        }
    }

    /// Each cell of a column, after where its row starts.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = (usize, &str)> {
        let text = &self.texts[column];
        let ends = &self.ends[column];
        let spans = [0].iter().chain(ends).zip(ends);
        let cells = spans.map(|(start, end)| &text[*start..*end]);
        self.row_starts.iter().copied().zip(cells)
    }
}
