//! What a format gives for a table that is too large to hold: its cells, some rows at a time.

use std::ops::Range;

use super::open::OpenTable;
use super::parsed::ParsedColumn;
use super::raw::RawTable;
use super::roles::Roles;
use super::words::WordKind;
use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::options::{ColumnKind, LoadOptions};

/// How many columns of a wide file its queries are expected to read.
const TYPICAL_COLUMNS: usize = 8;

/// Takes the next cells of the column at an index.
pub type Take<'a> = dyn FnMut(usize, ParsedColumn) -> Result<()> + 'a;

#[derive(Clone, Copy)]
pub enum Decoding {
    Numbers(ColumnKind),
    Words(WordKind),
}

/// A table in parts, such as blocks of text or row groups, which can be read side by side.
pub trait PartedTable: Send + Sync {
    /// The whole table. Only `each_text` reads it without holding it.
    fn raw(&self) -> &dyn RawTable;

    fn roles(&self) -> &Roles;

    fn parts(&self) -> usize;

    /// About what it would take to load it into memory.
    fn loaded_bytes(&self) -> usize;

    /// About what reading one part takes.
    fn part_bytes(&self) -> usize;

    /// Gives a part's times, and any other columns that come cheaply with them. Returns its rows.
    fn first_pass(&self, part: usize, take: &mut Take) -> Result<usize>;

    /// Gives one column of a part.
    fn read(&self, part: usize, column: usize, decoding: Decoding, take: &mut Take) -> Result<()>;

    /// Gives a part's words in some rising columns, if reading them together is quicker than one by one.
    fn read_words(&self, _part: usize, _columns: &[usize], _take: &mut Take) -> Result<()> {
        Ok(())
    }

    /// Stretches of rows from all over it, which take about so many bytes, as a table in memory.
    fn sample(self: Box<Self>, bytes: usize, options: &LoadOptions) -> Result<OpenTable>;

    /// The table to start again with, if the first pass has shown a guess to be wrong.
    fn revised(&self) -> Result<Option<Box<dyn PartedTable>>> {
        Ok(None)
    }
}

/// Evenly spaced stretches of some items, with the first and the last, and `wanted` of them in all.
pub fn spread_stretches(items: usize, wanted: usize) -> Vec<Range<usize>> {
    const MAX_STRETCHES: usize = 8;

    let wanted = wanted.max(2).min(items);
    let count = wanted.min(MAX_STRETCHES);
    let stretches = (0..count).map(|index| {
        let length = wanted / count;
        let start = index * (items - length) / (count - 1).max(1);
        start..start + length
    });
    stretches.collect()
}

/// About what the ticks and the columns of a table take, once a query has read some.
pub fn sample_bytes(rows: usize, columns: usize) -> usize {
    rows.saturating_mul((1 + columns.min(TYPICAL_COLUMNS)) * size_of::<f64>())
}

/// For a file that cannot be read in parts, for some `reason`. Refuses it unless it can be held.
pub fn check_fits(context: &Context, file: &str, bytes: usize, reason: &str) -> Result<()> {
    if bytes <= context.memory().available() {
        return Ok(());
    }
    let problem = format!("this file is too large for memory, and {reason}");
    Err(DataError::new(file, problem).with_hint(
        "split it into files that fit, or write it with a row for each instant, in order of time",
    ))
}
