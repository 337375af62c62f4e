//! A delimited file that is too large to hold, block by block. Each is read as a small table would be.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::blocks;
use super::records::cell_at;
use super::table::DelimitedTable;
use crate::base::memory::locked;
use crate::data::cells::markers::has_no_value;
use crate::data::cells::number::Notation;
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::{DataError, Result};
use crate::data::files::LargeFile;
use crate::data::options::ColumnKind;
use crate::data::table::parsed::ParsedColumn;
use crate::data::table::raw::RawTable;
use crate::data::table::summary::ColumnSummary;
use crate::data::table::units::SampleReader;
use crate::data::time::calendar::Calendar;
use crate::data::time::parse::has_second_sixty;
use crate::logic::TimeUnit;

pub struct Blocks {
    pub file: Arc<LargeFile>,
    /// It has no text.
    pub table: DelimitedTable,
    /// Where each block starts, and where the last ends.
    pub cuts: Vec<usize>,
    /// `None` once the file has been surveyed.
    pub guesses: Option<Guesses>,
    /// The first cell of some columns that has a value.
    pub first_values: Mutex<HashMap<usize, String>>,
}

/// What is assumed of the whole file, beside that no cut lies within quotes.
pub struct Guesses {
    /// They would have a say in how numbers are written.
    absent_marks: Vec<u8>,
    are_refuted: AtomicBool,
}

impl Blocks {
    pub fn len(&self) -> usize {
        self.cuts.len() - 1
    }

    pub fn is_refuted(&self) -> bool {
        let guesses = self.guesses.as_ref();
        guesses.is_some_and(|it| it.are_refuted.load(Relaxed))
    }

    fn block(&self, part: usize, lines_above: usize) -> Result<DelimitedTable> {
        let range = self.cuts[part]..self.cuts[part + 1];
        let place = format!("{}:{}", self.file.name, lines_above + 1);
        blocks::check_length(&self.table.context, &place, range.len())?;

        let mut table = self.table.clone();
        table.file = self.file.text(self.file.read(range)?);
        table.file.text.lines_above = lines_above;
        table.dialect.body = 0..table.file.text.len();

        if let Some(guesses) = &self.guesses {
            let is_last = part + 1 == self.len();
            guesses.check(&table, is_last)?;
        }
        Ok(table)
    }

    /// Lines are counted only for an error, which `read` is then made to give again.
    pub fn with_block<T>(
        &self,
        part: usize,
        read: impl Fn(DelimitedTable) -> Result<T>,
    ) -> Result<T> {
        self.block(part, 0)
            .and_then(&read)
            .or_else(|_| read(self.block(part, self.lines_above(part)?)?))
    }

    fn lines_above(&self, part: usize) -> Result<usize> {
        let mut lines = 0;
        let mut start = 0;
        for end in &self.cuts[..=part] {
            self.table.context.checkpoint()?;
            let text = self.file.text(self.file.read(start..*end)?).text;
            lines += text.lines_before(text.len());
            start = *end;
        }
        Ok(lines)
    }

    pub fn each_row(
        &self,
        mut visit: impl FnMut(&DelimitedTable, &[&str]) -> Result<Flow>,
    ) -> Result<()> {
        let mut lines_above = self.lines_above(0)?;
        let mut flow = Flow::Continue;
        for part in 0..self.len() {
            let table = self.block(part, lines_above)?;
            table.each_row(|row| {
                flow = visit(&table, row)?;
                Ok(flow)
            })?;

            if flow == Flow::Stop {
                break;
            }
            lines_above += table.lines() - 1;
        }
        Ok(())
    }

    /// A block holds its cells to the unit of its first. This holds that to the first of the file.
    pub fn numbers_of(
        &self,
        block: &DelimitedTable,
        column: usize,
        kind: ColumnKind,
    ) -> Result<ParsedColumn> {
        let scanned = block.parse_numbers(&[column])?.swap_remove(column);
        let numbers = match scanned.plain_numbers().map(ColumnSummary::of) {
            Some(summary) if summary.is(kind) => scanned,
            // This is also what finds and reports a cell of the wrong kind.
            _ => ParsedColumn::of_numbers(block.numbers(column, kind)?),
        };
        let values = numbers.plain_numbers().unwrap_or_default();
        if values.iter().all(|value| value.is_nan()) {
            return Ok(numbers);
        }

        let mut reader = SampleReader::new(block.dialect.notation, kind, self.describe(column));
        // If that cell is bad, its own block says so.
        _ = reader.sample(&self.first_value(column)?);
        block.each_text(column, &mut |cell| {
            reader.sample(cell)?;
            Ok(Flow::continue_if(has_no_value(cell)))
        })?;
        Ok(numbers)
    }

    fn first_value(&self, column: usize) -> Result<String> {
        if let Some(known) = locked(&self.first_values).get(&column) {
            return Ok(known.clone());
        }

        let mut first = String::new();
        self.each_text(column, &mut |cell| {
            cell.clone_into(&mut first);
            Ok(Flow::continue_if(has_no_value(cell)))
        })?;
        locked(&self.first_values).insert(column, first.clone());
        Ok(first)
    }
}

impl Guesses {
    /// `head` has the first rows of the file.
    pub fn new(head: &[u8], separator: u8) -> Self {
        let marks = blocks::marks(separator).iter().copied();
        let absent = marks.take_while(|mark| memchr::memchr(*mark, head).is_none());
        Self {
            absent_marks: absent.collect(),
            are_refuted: AtomicBool::new(false),
        }
    }

    /// Notes a block that refutes them, and refuses one that does not end with a row.
    fn check(&self, block: &DelimitedTable, is_last: bool) -> Result<()> {
        let text = &block.file.text;
        let mut marks = self.absent_marks.iter();
        if marks.any(|mark| text.find(*mark, 0..text.len()).is_some())
            || (matches!(block.calendar, Calendar::Standard) && has_second_sixty(block.body()))
        {
            self.are_refuted.store(true, Relaxed);
        }

        let separator = block.dialect.separator;
        if !is_last
            && text.find(b'"', 0..text.len()).is_some()
            && blocks::ends_in_quotes(block.body(), separator, false)
        {
            self.are_refuted.store(true, Relaxed);
            return Err(DataError::new(block.file(), "a block ends within quotes"));
        }
        Ok(())
    }
}

impl RawTable for Blocks {
    fn file(&self) -> &str {
        &self.file.name
    }

    fn names(&self) -> &[String] {
        self.table.names()
    }

    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>> {
        let reader = SampleReader::new(self.table.dialect.notation, kind, self.describe(column));
        reader.read_all(self, column, &self.table.missing)
    }

    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<()> {
        self.each_row(|table, row| visit(table.missing.text(cell_at(row, column))))
    }

    fn notation(&self) -> Option<Notation> {
        self.table.notation()
    }

    fn unit(&self, column: usize) -> Option<&str> {
        self.table.unit(column)
    }

    fn time_unit(&self, column: usize) -> Option<TimeUnit> {
        self.table.time_unit(column)
    }
}
