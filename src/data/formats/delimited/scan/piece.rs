//! Reads one piece of a file, which is a thread's work at a time.

use std::mem::take;
use std::ops::Range;

use super::batch::Batch;
use super::cells::MARGIN;
use super::numbers::NumberReader;
use super::rows::Splitter;
use super::times::{PieceTimes, TimeReader};
use super::words::WordReader;
use crate::data::formats::delimited::records::{is_line_end, leading_line_ends};
use crate::data::formats::delimited::table::DelimitedTable;
use crate::data::table::parsed::ParsedColumn;
use crate::data::table::summary::ColumnSummary;
use crate::data::time::times::Times;

pub struct Piece<'a> {
    /// Whole lines of the file.
    bytes: Range<usize>,
    /// No fewer than its rows.
    pub lines: usize,
    /// Each with its column.
    readers: Vec<(usize, Reader<'a>)>,
}

enum Reader<'a> {
    Numbers(NumberReader<'a>),
    Times(TimeReader<'a>),
    Words(WordReader),
}

/// What a piece gave, besides what it has put in its slots.
pub struct Outcome {
    pub rows: usize,
    /// For each column that is read.
    pub columns: Vec<Found>,
}

pub enum Found {
    /// `None` if a cell is no sample.
    Numbers(Option<ColumnSummary>),
    Times(PieceTimes),
    Words(WordReader),
}

impl<'a> Piece<'a> {
    pub fn new(bytes: Range<usize>, lines: usize) -> Self {
        Self {
            bytes,
            lines,
            readers: Vec::new(),
        }
    }

    /// Gives each piece a reader of a column, with its share of the column's slots.
    pub fn share(pieces: &mut [Self], index: usize, column: &'a mut ParsedColumn) {
        match column {
            ParsedColumn::Numbers { values, .. } => {
                let mut slots = &mut values[..];
                for piece in pieces {
                    let reader = NumberReader::new(split_off(&mut slots, piece.lines));
                    piece.readers.push((index, Reader::Numbers(reader)));
                }
            }
            ParsedColumn::Times {
                times: Times::Scaled { units, .. },
                form: Some(form),
                ..
            } => {
                let mut slots = &mut units[..];
                for piece in pieces {
                    let reader = TimeReader::new(split_off(&mut slots, piece.lines), *form);
                    piece.readers.push((index, Reader::Times(reader)));
                }
            }
            ParsedColumn::Words { kind, .. } => {
                for piece in pieces {
                    let reader = WordReader::new(*kind);
                    piece.readers.push((index, Reader::Words(reader)));
                }
            }
            ParsedColumn::Times { .. } | ParsedColumn::Deferred | ParsedColumn::Unread => {}
        }
    }

    /// Reads blocks of about so many bytes, each in all its columns while it is in cache.
    pub fn read(mut self, table: &DelimitedTable, block_bytes: usize) -> Option<Outcome> {
        let text = &table.file.text.as_bytes()[..self.bytes.end];
        let mut splitter = Splitter::new(table, self.readers.iter().map(|(column, _)| *column));
        let mut batch = Box::<Batch>::default();
        let mut rows = 0;

        let mut start = self.bytes.start;
        while let Some(block) = next_block(text, start, block_bytes) {
            table.context.checkpoint().ok()?;
            start = block.end;

            let padded;
            let with_margin = match block.start.checked_sub(MARGIN) {
                Some(margin) => &text[margin..block.end],
                None => {
                    padded = [&[0; MARGIN], &text[block]].concat();
                    &padded
                }
            };
            let cells = splitter.split(table, with_margin)?;
            if cells.count == 0 {
                continue;
            }

            for (column, reader) in &mut self.readers {
                match reader {
                    Reader::Numbers(own) => {
                        own.read(table, cells.shifted(*column), rows, &mut batch)
                    }
                    Reader::Times(own) => own.read(table, cells, &mut batch)?,
                    Reader::Words(own) => own.read(cells.shifted(*column))?,
                }
            }
            rows += cells.count;
        }

        let columns = self.readers.into_iter().map(|(_, reader)| match reader {
            Reader::Numbers(own) => Found::Numbers(own.found),
            Reader::Times(own) => Found::Times(own.finish()),
            Reader::Words(own) => Found::Words(own),
        });
        Some(Outcome {
            rows,
            columns: columns.collect(),
        })
    }
}

fn split_off<'a, T>(slots: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    let (own, rest) = take(slots).split_at_mut(count);
    *slots = rest;
    own
}

/// The next lines from an offset on, with no line end before or after them.
fn next_block(text: &[u8], from: usize, bytes: usize) -> Option<Range<usize>> {
    let start = from + leading_line_ends(&text[from..]);
    let least = text.len().min(start + bytes);
    let end = memchr::memchr2(b'\n', b'\r', &text[least..]).map_or(text.len(), |end| least + end);

    let last = text[start..end]
        .iter()
        .rposition(|byte| !is_line_end(*byte))?;
    Some(start..start + last + 1)
}
