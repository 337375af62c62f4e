//! A typed table that is too large to hold, read a batch of one row group at a time.

use std::ops::Range;

use super::open::OpenTable;
use super::parsed::ParsedColumn;
use super::parted::{Decoding, PartedTable, Take, sample_bytes, spread_stretches};
use super::raw::{RawTable, read_calendar};
use super::roles::Roles;
use super::typed::{TypedCells, TypedTable, WordReader, push_time, unfilled_times};
use super::words::WordKind;
use crate::base::context::Context;
use crate::data::cells::number::Notation;
use crate::data::cells::typed::{Cell, Meaning};
use crate::data::cells::visit::Flow;
use crate::data::error::Result;
use crate::data::options::{ColumnKind, LoadOptions};
use crate::data::time::calendar::Calendar;

/// What a decoder is expected to hold: a page as stored and as unpacked, and a dictionary.
const DECODER_BYTES: usize = 4 << 20;

pub struct TypedParts<C> {
    table: TypedTable<C>,
    roles: Roles,
    /// Unless the times are read as their type has them.
    calendar: Option<Calendar>,
    batch_rows: usize,
}

impl<C: TypedCells> TypedParts<C> {
    pub fn new(context: &Context, table: TypedTable<C>, options: &LoadOptions) -> Result<Self> {
        let roles = table.settled_roles(options)?;
        let calendar = match roles.time[..] {
            [time] if table.has_written_times(time, options) => {
                let format = options.time_format.as_deref();
                Some(read_calendar(&table, time, format, |error| {
                    error.at(table.file())
                })?)
            }
            _ => None,
        };

        Ok(Self {
            table,
            roles,
            calendar,
            batch_rows: context.memory().block_bytes() / 32,
        })
    }

    /// Gives `take` each batch that `push` has filled.
    #[inline]
    fn in_batches<Batch>(
        &self,
        part: usize,
        column: usize,
        empty: impl Fn() -> Batch,
        mut push: impl FnMut(&mut Batch, Cell) -> Result<()>,
        mut take: impl FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let mut batch = empty();
        let mut room = self.batch_rows;
        let mut taken = Ok(());

        // A cell that is passed through memory takes longer to copy than to decode.
        self.table.cells.each(
            column,
            part..part + 1,
            #[inline(always)]
            |cell| {
                push(&mut batch, cell)?;
                room -= 1;
                if room > 0 {
                    return Ok(Flow::Continue);
                }

                // This error is kept apart, since it is not about the row.
                room = self.batch_rows;
                taken = take(std::mem::replace(&mut batch, empty()));
                Ok(Flow::continue_if(taken.is_ok()))
            },
        )?;

        taken?;
        if room < self.batch_rows {
            take(batch)?;
        }
        Ok(())
    }

    fn times(&self, part: usize, column: usize, take: &mut Take) -> Result<()> {
        let meaning = self.table.cells.meaning(column);
        let Some(calendar) = &self.calendar else {
            return self.in_batches(
                part,
                column,
                || unfilled_times(meaning, self.batch_rows),
                #[inline(always)]
                |times, cell| push_time(times, cell).map(drop),
                |times| take(column, self.table.typed_times(column, times)),
            );
        };

        self.in_batches(
            part,
            column,
            || ParsedColumn::times(self.batch_rows, calendar.clone()),
            |times, cell| {
                let text = cell.text(meaning);
                times.push(self.table.missing.text(&text), Notation::POINTS)
            },
            |times| take(column, times),
        )
    }

    fn numbers(&self, part: usize, column: usize, kind: ColumnKind, take: &mut Take) -> Result<()> {
        self.in_batches(
            part,
            column,
            || Vec::with_capacity(self.batch_rows),
            #[inline(always)]
            |values, cell| {
                values.push(self.table.sample(cell, column, kind)?);
                Ok(())
            },
            |values| take(column, ParsedColumn::of_numbers(values)),
        )
    }

    fn words(&self, part: usize, column: usize, kind: WordKind, take: &mut Take) -> Result<()> {
        let meaning = self.table.cells.meaning(column);
        self.in_batches(
            part,
            column,
            || WordReader::new(meaning, kind),
            #[inline(always)]
            |reader, cell| self.table.push_word(reader, cell),
            |WordReader { words, .. }| take(column, ParsedColumn::Words { words, kind }),
        )
    }
}

impl<C: TypedCells> PartedTable for TypedParts<C> {
    fn raw(&self) -> &dyn RawTable {
        &self.table
    }

    fn roles(&self) -> &Roles {
        &self.roles
    }

    fn parts(&self) -> usize {
        self.table.cells.row_groups().len()
    }

    fn loaded_bytes(&self) -> usize {
        sample_bytes(self.table.cells.rows(), self.table.names().len())
    }

    fn part_bytes(&self) -> usize {
        DECODER_BYTES
    }

    fn first_pass(&self, part: usize, take: &mut Take) -> Result<usize> {
        if let [time] = self.roles.time[..] {
            self.times(part, time, take)?;
        }
        Ok(self.table.cells.row_groups()[part].len())
    }

    fn read(&self, part: usize, column: usize, decoding: Decoding, take: &mut Take) -> Result<()> {
        match decoding {
            Decoding::Numbers(kind) => self.numbers(part, column, kind, take),
            Decoding::Words(kind) => self.words(part, column, kind, take),
        }
    }

    fn sample(self: Box<Self>, bytes: usize, options: &LoadOptions) -> Result<OpenTable> {
        let TypedTable { cells, missing } = self.table;
        let rows = bytes / size_of::<f64>() / cells.names().len();
        let stretches = spread_stretches(cells.rows(), rows);

        let cells = Stretches {
            all: 0..stretches.iter().map(Range::len).sum(),
            stretches,
            cells,
        };
        TypedTable { cells, missing }.open(options)
    }
}

/// Some rows of a table.
struct Stretches<C> {
    cells: C,
    stretches: Vec<Range<usize>>,
    /// Its one row group.
    all: Range<usize>,
}

impl<C: TypedCells> TypedCells for Stretches<C> {
    const NOUN: &str = C::NOUN;

    fn file(&self) -> &str {
        self.cells.file()
    }

    fn names(&self) -> &[String] {
        self.cells.names()
    }

    fn row_groups(&self) -> &[Range<usize>] {
        std::slice::from_ref(&self.all)
    }

    fn meaning(&self, column: usize) -> Meaning {
        self.cells.meaning(column)
    }

    fn is_index(&self, column: usize) -> bool {
        self.cells.is_index(column)
    }

    fn each(
        &self,
        column: usize,
        _: Range<usize>,
        mut visit: impl FnMut(Cell) -> Result<Flow>,
    ) -> Result<()> {
        let mut wanted = self.stretches.iter().cloned().flatten().peekable();
        let mut flow = Flow::Continue;

        for (group, rows) in self.cells.row_groups().iter().enumerate() {
            if wanted.peek().is_none_or(|next| *next >= rows.end) {
                continue;
            }

            // A trait object keeps the decoder from being compiled again for each visitor.
            let mut row = rows.start;
            let sift: &mut dyn FnMut(Cell) -> Result<Flow> = &mut |cell| {
                if wanted.next_if_eq(&row).is_some() {
                    flow = visit(cell)?;
                }
                row += 1;
                let has_more = wanted.peek().is_some_and(|next| *next < rows.end);
                Ok(Flow::continue_if(has_more && flow == Flow::Continue))
            };

            self.cells.each(column, group..group + 1, sift)?;
            if flow == Flow::Stop {
                break;
            }
        }
        Ok(())
    }
}
