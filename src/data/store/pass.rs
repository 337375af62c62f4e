//! One pass over the parts of a table, which writes some of its columns to a spool.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use super::numbers::NumberStrip;
use super::times::TimeStrip;
use super::words::{Dictionary, StoredRun, Vocabulary};
use crate::base::context::Context;
use crate::base::memory::locked;
use crate::data::error::{DataError, Result};
use crate::data::files::{Spool, Strip};
use crate::data::table::parsed::{ParsedColumn, mixed_forms};
use crate::data::table::parted::{Decoding, PartedTable, Take};
use crate::data::table::summary::ColumnSummary;
use crate::data::time::calendar::Calendar;
use crate::data::time::parse::Form;

const MAX_PARTS_AT_A_TIME: usize = 256;
/// What is kept in memory for one column of one part, with the room that its list grows into.
const PIECE_BYTES: usize = 64;
/// A pass may keep so many columns of numbers, however little memory there is.
const MIN_KEPT_COLUMNS: usize = 64;

#[derive(Clone)]
pub struct TimeColumn {
    pub times: TimeStrip,
    pub form: Form,
    pub calendar: Calendar,
}

/// What a pass has stored of a column. It is of one kind, but may lack the rows of some parts.
#[derive(Default)]
pub struct Pieces {
    pub numbers: NumberStrip,
    pub times: Vec<TimeColumn>,
    pub runs: Strip<StoredRun>,
}

/// What a pass has stored of some rows.
#[derive(Default)]
pub struct Decoded {
    pub rows: usize,
    pub columns: HashMap<usize, Pieces>,
}

/// One pass over a table.
pub struct Pass<'a> {
    context: &'a Context,
    spool: &'a Spool,
    table: &'a dyn PartedTable,
    /// One for each column.
    pub dictionaries: Vec<Dictionary>,
    vocabulary: Vocabulary<'a>,
    /// The columns whose numbers it keeps.
    kept: Mutex<HashSet<usize>>,
    max_columns: usize,
}

impl<'a> Pass<'a> {
    pub fn new(
        context: &'a Context,
        spool: &'a Spool,
        table: &'a dyn PartedTable,
        vocabulary: Vocabulary<'a>,
    ) -> Self {
        let columns = table.raw().names().iter();
        Self {
            context,
            spool,
            table,
            dictionaries: columns.map(|_| Dictionary::default()).collect(),
            vocabulary,
            kept: Mutex::default(),
            max_columns: max_columns(context, table),
        }
    }

    /// `read` gives the cells of a part, and returns its rows.
    pub fn run(
        &self,
        read: &(dyn Fn(usize, &mut Take) -> Result<usize> + Sync),
    ) -> Result<Decoded> {
        // A wide table has too many pieces to keep those of all its parts apart.
        let memory = self.context.memory();
        let columns = self.dictionaries.len().min(self.max_columns);
        let fitting = memory.max_at_once() / (2 * size_of::<Pieces>() * columns.max(1));
        let at_a_time = fitting
            .max(rayon::current_num_threads())
            .min(MAX_PARTS_AT_A_TIME);

        let mut whole = Decoded::default();
        for first in (0..self.table.parts()).step_by(at_a_time) {
            let parts = first..self.table.parts().min(first + at_a_time);
            let parts = memory.side_by_side(parts, self.table.part_bytes(), |part| {
                self.context.checkpoint()?;
                let mut columns = Vec::new();
                let rows = read(part, &mut |column, cells| {
                    if self.keeps(column, &cells) {
                        columns.push((column, self.store(column, cells)?));
                    }
                    Ok(())
                })?;
                Ok::<_, DataError>((rows, columns))
            })?;

            for (rows, columns) in parts {
                whole.rows += rows;
                for (column, later) in columns {
                    whole.columns.entry(column).or_default().append(later);
                }
            }
        }
        Ok(whole)
    }

    pub fn read(&self, column: usize, decoding: Decoding) -> Result<Pieces> {
        let mut decoded =
            self.run(&|part, take| self.table.read(part, column, decoding, take).map(|()| 0))?;
        Ok(decoded.columns.remove(&column).unwrap_or_default())
    }

    /// Numbers that there is no room for are read again if a query needs them.
    fn keeps(&self, column: usize, cells: &ParsedColumn) -> bool {
        match cells {
            ParsedColumn::Deferred | ParsedColumn::Unread => false,
            ParsedColumn::Times { .. } | ParsedColumn::Words { .. } => true,
            // Only its cells show whether a column with no name is a signal at all.
            _ if column + 1 == self.dictionaries.len()
                && self.table.raw().names()[column].is_empty() =>
            {
                true
            }
            ParsedColumn::Numbers { .. } => {
                let mut kept = locked(&self.kept);
                kept.contains(&column) || (kept.len() < self.max_columns && kept.insert(column))
            }
        }
    }

    fn store(&self, column: usize, cells: ParsedColumn) -> Result<Pieces> {
        let mut pieces = Pieces::default();
        match cells {
            ParsedColumn::Numbers {
                values,
                has_truth_words,
                summary,
            } => {
                pieces.numbers = NumberStrip {
                    summary: summary.unwrap_or_else(|| ColumnSummary::of(&values)),
                    values: self.spool.write(&values)?,
                };
                pieces.numbers.summary.is_real = !has_truth_words;
            }
            ParsedColumn::Times {
                times,
                form: Some(form),
                calendar,
            } => pieces.times.push(TimeColumn {
                times: TimeStrip::write(self.spool, &times)?,
                form,
                calendar,
            }),
            ParsedColumn::Words { words, .. } => {
                let runs = self.dictionaries[column].encode(self.context, words, self.vocabulary);
                let runs = runs.map_err(|error| error.at(self.table.raw().file()))?;
                pieces.runs = self.spool.write(&runs)?;
            }
            // Times have no form only where there are no rows.
            ParsedColumn::Times { .. } | ParsedColumn::Deferred | ParsedColumn::Unread => {}
        }
        Ok(pieces)
    }

    /// There is at least one piece.
    pub fn joined_times(&self, column: usize, pieces: &[TimeColumn]) -> Result<TimeColumn> {
        let first = &pieces[0];
        let mut row = 0;
        for piece in pieces {
            if piece.form != first.form {
                let raw = self.table.raw();
                return Err(raw.error_at(row, column, &|cell| {
                    mixed_forms(cell, piece.form, first.form)
                }));
            }
            row += piece.times.len();
        }

        let strips: Vec<&TimeStrip> = pieces.iter().map(|piece| &piece.times).collect();
        Ok(TimeColumn {
            times: TimeStrip::joined(self.context, self.spool, &strips)?,
            form: first.form,
            calendar: first.calendar.clone(),
        })
    }
}

/// How many columns one pass has the memory to keep track of.
pub fn max_columns(context: &Context, table: &dyn PartedTable) -> usize {
    let column_bytes = PIECE_BYTES * table.parts().max(1);
    (context.memory().max_at_once() / column_bytes).max(MIN_KEPT_COLUMNS)
}

impl Pieces {
    fn append(&mut self, later: Self) {
        self.numbers.append(later.numbers);
        self.times.extend(later.times);
        self.runs.append(later.runs);
    }
}
