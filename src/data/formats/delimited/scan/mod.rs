//! The fast way from delimited text to its columns. `plain` is its twin.
//!
//! No line end may be within quotes. Each then ends a row, so pieces of the file are read in
//! parallel, each straight into its share of the columns. A piece is read a block at a time:
//!
//! | Files | Their job |
//! |---|---|
//! | `delimiters`, `rows` | Find the cells of a block |
//! | `numbers`, `times`, `words` | Read those of one column |
//! | `batch`, `numerals`, `wide`, `floats` | Read many numbers at once |
//! | `piece`, `join` | Read all the blocks of a piece, and put the pieces together |
//!
//! Nothing is reported here: on a fault the scan gives up, and `plain` finds and explains it.

mod batch;
mod cells;
mod delimiters;
mod floats;
mod join;
#[cfg(target_arch = "x86_64")]
mod lanes;
mod numbers;
mod numerals;
mod piece;
mod rows;
#[cfg(test)]
mod tests;
mod times;
#[cfg(target_arch = "x86_64")]
mod wide;
mod words;

use std::ops::Range;

pub use numbers::plain_number;
use piece::{Found, Outcome, Piece};
use rayon::prelude::*;
pub use times::plain_time;

use super::plain;
use super::records::leading_line_ends;
use super::table::DelimitedTable;
use crate::base::buffer::Buffer;
use crate::data::cells::visit::Flow;
use crate::data::files::{CHUNK_BYTES, line_ends};
use crate::data::table::parsed::{ParsedColumn, ParsedColumns};
use crate::data::time::times::Times;

/// A block and its offsets fit in the first two levels of cache.
const BLOCK_BYTES: usize = 32 << 10;
const PIECE_BYTES: usize = 1 << 20;
/// With fewer rows in a block, turning from one column to the next costs more than their cells.
const MIN_ROWS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Threads {
    All,
    /// For a caller that holds a lock, which other work of the pool may wait for.
    One,
}

/// How a table is divided. Neither size depends on the number of threads.
#[derive(Clone, Copy)]
pub struct Plan {
    pub block_bytes: usize,
    pub piece_bytes: usize,
    pub threads: Threads,
}

impl Plan {
    pub fn new(table: &DelimitedTable, threads: Threads) -> Self {
        let block_bytes = BLOCK_BYTES.max(table.body().len() / table.lines() * MIN_ROWS);
        Self {
            block_bytes,
            // Lines are counted soonest at the start of a chunk.
            piece_bytes: PIECE_BYTES.max(block_bytes).next_multiple_of(CHUNK_BYTES),
            threads,
        }
    }
}

pub fn can_read(table: &DelimitedTable) -> bool {
    let separator = table.dialect.separator;
    let notation = table.dialect.notation;
    b",;\t|".contains(&separator) && notation.is_settled() && separator != notation.decimal_mark()
}

/// Fills some empty columns, of which there is one for each of the table's.
pub fn read(
    table: &DelimitedTable,
    columns: Vec<ParsedColumn>,
    plan: Plan,
) -> Option<ParsedColumns> {
    let mut columns = with_first_row(table, columns)?;
    let mut pieces = pieces(table, plan.piece_bytes);
    let lines: Vec<usize> = pieces.iter().map(|piece| piece.lines).collect();

    let capacity = lines.iter().sum();
    for (index, column) in columns.iter_mut().enumerate() {
        make_room(column, capacity);
        Piece::share(&mut pieces, index, column);
    }

    let outcomes: Vec<Outcome> = if plan.threads == Threads::One || pieces.len() == 1 {
        let pieces = pieces.into_iter();
        pieces
            .map(|piece| piece.read(table, plan.block_bytes))
            .collect::<Option<_>>()?
    } else {
        // Long runs of pieces would leave a thread idle at the end.
        let pieces = pieces.into_par_iter().with_max_len(1);
        pieces
            .map(|piece| piece.read(table, plan.block_bytes))
            .collect::<Option<_>>()?
    };

    let filled = filled_slots(&lines, &outcomes);
    let mut found: Vec<_> = outcomes
        .into_iter()
        .map(|it| it.columns.into_iter())
        .collect();
    for column in columns.iter_mut().filter(|column| is_read(column)) {
        let parts: Vec<Found> = found.iter_mut().filter_map(Iterator::next).collect();
        join::join(column, parts, &filled);
    }

    let rows = filled.iter().map(Range::len).sum();
    Some(ParsedColumns { columns, rows })
}

/// The first row settles the form of the times, and spares room for most columns of text.
fn with_first_row(table: &DelimitedTable, columns: Vec<ParsedColumn>) -> Option<Vec<ParsedColumn>> {
    let mut parsed = ParsedColumns { columns, rows: 0 };
    let outcome = table.each_row(|row| {
        plain::push_row(table, row, &mut parsed)?;
        Ok(Flow::Stop)
    });
    (outcome.is_ok() && parsed.rows > 0).then_some(parsed.columns)
}

fn is_read(column: &ParsedColumn) -> bool {
    !matches!(column, ParsedColumn::Deferred | ParsedColumn::Unread)
}

fn make_room(column: &mut ParsedColumn, rows: usize) {
    match column {
        ParsedColumn::Numbers { values, .. } => *values = Buffer::zeroed(rows),
        ParsedColumn::Times { times, .. } => {
            *times = Times::Scaled {
                units: Buffer::zeroed(rows),
                exponent: 0,
            }
        }
        ParsedColumn::Words { .. } | ParsedColumn::Deferred | ParsedColumn::Unread => {}
    }
}

/// Each but the last ends with the first line end after a multiple of so many bytes.
fn pieces<'a>(table: &DelimitedTable, bytes: usize) -> Vec<Piece<'a>> {
    let text = &table.file.text;
    let body = &table.dialect.body;
    let mut pieces = Vec::new();

    let mut start = body.start + leading_line_ends(table.body());
    let mut lines_before = text.lines_before(start);
    loop {
        let least = (start + 1).next_multiple_of(bytes).min(body.end);
        let line_end = line_ends(&text.as_bytes()[least..body.end]).next();
        let end = line_end.map_or(body.end, |end| least + end + 1);

        // The last line has no end.
        let lines = text.lines_before(end) - lines_before + usize::from(end == body.end);
        pieces.push(Piece::new(start..end, lines));
        if end == body.end {
            return pieces;
        }
        start = end;
        lines_before += lines;
    }
}

/// The slots that each piece has put its rows in.
fn filled_slots(lines: &[usize], outcomes: &[Outcome]) -> Vec<Range<usize>> {
    let mut start = 0;
    let mut filled = Vec::new();
    for (lines, outcome) in lines.iter().zip(outcomes) {
        filled.push(start..start + outcome.rows);
        start += lines;
    }
    filled
}
