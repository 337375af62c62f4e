//! A delimited file that is too large to hold. Each of its blocks is read as a small table would be,
//! in the dialect that a sample of the file has shown.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::blocks::{self, Sample, Survey};
use super::dialect::after_lines;
use super::records::cell_at;
use super::table::DelimitedTable;
use super::{instruments, open};
use crate::base::context::Context;
use crate::base::memory::locked;
use crate::data::cells::markers::has_no_value;
use crate::data::cells::number::Notation;
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::{DataError, Result};
use crate::data::files::{LargeFile, Outline, Spool, line_ends};
use crate::data::options::{ColumnKind, LoadOptions, LoadRequest};
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::ParsedColumn;
use crate::data::table::parted::{
    Decoding, PartedTable, Take, check_fits, sample_bytes, spread_stretches,
};
use crate::data::table::raw::RawTable;
use crate::data::table::roles::Roles;
use crate::data::table::units::SampleReader;
use crate::data::time::calendar::Calendar;
use crate::data::time::parse::has_second_sixty;
use crate::logic::TimeUnit;

/// A block of a wide table is made larger, until each column has about so much of it.
const COLUMN_BYTES: usize = 4096;

pub struct LargeText {
    file: Arc<LargeFile>,
    options: LoadOptions,
    loaded_bytes: usize,
    /// It has no text.
    table: DelimitedTable,
    /// Where each block starts, and where the last ends.
    cuts: Vec<usize>,
    /// `None` once the file has been surveyed.
    guesses: Option<Guesses>,
    /// The first cell of some columns that has a value.
    first_values: Mutex<HashMap<usize, String>>,
}

/// What is assumed of the whole file, beside that no cut lies within quotes.
struct Guesses {
    /// They would have a say in how numbers are written.
    absent_marks: Vec<u8>,
    are_refuted: AtomicBool,
}

/// About what a file's text and its samples take in memory.
pub fn loaded_bytes(outline: &Outline) -> usize {
    let start = &outline.start;
    let lines = line_ends(start).count().max(1);
    let separators = start.iter().filter(|it| b",;\t| ".contains(it)).count();

    let rows = outline.size as f64 * lines as f64 / start.len().max(1) as f64;
    let samples = sample_bytes(rows as usize, 1 + separators / lines);
    outline.size.saturating_add(samples)
}

impl LargeText {
    /// `None` if it has to be loaded whole, and there is the memory for that.
    pub fn open(outline: Outline, request: &LoadRequest, spool: &Spool) -> Result<Option<Self>> {
        let LoadRequest {
            context, options, ..
        } = request;
        let loaded_bytes = loaded_bytes(&outline);
        let file = LargeFile::open(context, spool, outline, options.format.encoding)?;

        let sample = Sample::of(context, &file, file.size, &options.format, None)?;
        if instruments::needs_rewriting(&sample.file, &options.format) {
            let reason = "an instrument's export is not read in parts";
            return check_fits(context, &file.name, loaded_bytes, reason).map(|()| None);
        }

        let size = file.size;
        let mut text = Self::new(context, file.into(), size, sample, options, loaded_bytes)?;
        match text.find_calendar(false) {
            Ok(()) => Ok(Some(text)),
            Err(_) if text.is_refuted() => text.surveyed().map(Some),
            Err(error) => Err(error),
        }
    }

    /// Of the first `size` bytes of a file.
    fn new(
        context: &Context,
        file: Arc<LargeFile>,
        size: usize,
        sample: Sample,
        options: &LoadOptions,
        loaded_bytes: usize,
    ) -> Result<Self> {
        let mut table = open::with_roles(context, sample.file, options)?;
        let text = std::mem::replace(&mut table.file.text, "".into());

        // Decoding may have changed the length of the lines above the data, but not their count.
        let body = &table.dialect.body;
        let lines_above = text.lines_before(after_lines(text.as_bytes(), body.start, 0));
        let start = after_lines(&sample.head, 0, lines_above);
        let end = size.saturating_sub(text.len() - body.end);

        let marks = blocks::marks(table.dialect.separator).iter().copied();
        let guesses = Guesses {
            absent_marks: marks
                .take_while(|mark| memchr::memchr(*mark, &sample.head[start..]).is_none())
                .collect(),
            are_refuted: AtomicBool::new(false),
        };

        let memory = context.memory();
        let wide_bytes = (table.width() * COLUMN_BYTES).min(memory.max_at_once() / 8);
        let block_bytes = wide_bytes.max(memory.block_bytes() / 2);
        Ok(Self {
            cuts: blocks::cuts(&file, start..end, block_bytes)?,
            file,
            options: options.clone(),
            loaded_bytes,
            table,
            guesses: Some(guesses),
            first_values: Mutex::default(),
        })
    }

    fn find_calendar(&mut self, has_second_sixty: bool) -> Result<()> {
        let Some(column) = self.table.roles.time.last() else {
            return Ok(());
        };
        let text = if has_second_sixty { ":60" } else { "" };
        self.table.calendar = open::calendar(
            self,
            *column,
            self.options.time_format.as_deref(),
            text.as_bytes(),
            &|visit| self.each_row(|table, row| visit(&table.time(row))),
        )?;
        Ok(())
    }

    fn is_refuted(&self) -> bool {
        let guesses = self.guesses.as_ref();
        guesses.is_some_and(|it| it.are_refuted.load(Relaxed))
    }

    /// The same file with nothing guessed.
    fn surveyed(&self) -> Result<Self> {
        let context = &self.table.context;
        let survey = Survey::of(
            context,
            &self.file,
            &self.cuts,
            self.table.dialect.separator,
        )?;
        let size = blocks::finished_size(&self.file)?;
        let format = &self.options.format;
        let sample = Sample::of(context, &self.file, size, format, survey.first_mark)?;

        let file = self.file.clone();
        let mut text = Self::new(
            context,
            file,
            size,
            sample,
            &self.options,
            self.loaded_bytes,
        )?;
        let ends = [text.cuts[0], text.cuts[text.cuts.len() - 1]];
        text.cuts
            .retain(|cut| ends.contains(cut) || survey.cuts.binary_search(cut).is_ok());
        text.guesses = None;
        text.find_calendar(survey.has_second_sixty)?;
        Ok(text)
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
            let is_last = part + 1 == self.parts();
            guesses.check(&table, is_last)?;
        }
        Ok(table)
    }

    /// Lines are counted only for an error, which `read` is then made to give again.
    fn with_block<T>(&self, part: usize, read: impl Fn(DelimitedTable) -> Result<T>) -> Result<T> {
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

    fn each_row(
        &self,
        mut visit: impl FnMut(&DelimitedTable, &[&str]) -> Result<Flow>,
    ) -> Result<()> {
        let mut lines_above = self.lines_above(0)?;
        let mut flow = Flow::Continue;
        for part in 0..self.parts() {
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
    fn numbers_of(
        &self,
        block: &DelimitedTable,
        column: usize,
        kind: ColumnKind,
    ) -> Result<Vec<f64>> {
        let values = block.numbers(column, kind)?;
        if values.iter().all(|value| value.is_nan()) {
            return Ok(values);
        }

        let mut reader = SampleReader::new(block.dialect.notation, kind, self.describe(column));
        // If that cell is bad, its own block says so.
        _ = reader.sample(&self.first_value(column)?);
        block.each_text(column, &mut |cell| {
            reader.sample(cell)?;
            Ok(Flow::continue_if(has_no_value(cell)))
        })?;
        Ok(values)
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

impl PartedTable for LargeText {
    fn raw(&self) -> &dyn RawTable {
        self
    }

    fn roles(&self) -> &Roles {
        &self.table.roles
    }

    fn parts(&self) -> usize {
        self.cuts.len() - 1
    }

    fn loaded_bytes(&self) -> usize {
        self.loaded_bytes
    }

    fn part_bytes(&self) -> usize {
        // The shortest cell takes two bytes as text, and eight as a number.
        let lengths = self.cuts.windows(2).map(|block| block[1] - block[0]);
        5 * lengths.max().unwrap_or(0)
    }

    fn first_pass(&self, part: usize, take: &mut Take) -> Result<usize> {
        let parsed = self.with_block(part, |block| {
            if part + 1 == self.parts() {
                block.refuse_totals()?;
            }
            open::refuse_blank_samples(&block)?;
            open::parse(&block)
        })?;

        for (index, column) in parsed.columns.into_iter().enumerate() {
            take(index, column)?;
        }
        Ok(parsed.rows)
    }

    fn read(&self, part: usize, column: usize, decoding: Decoding, take: &mut Take) -> Result<()> {
        let cells = self.with_block(part, |block| match decoding {
            Decoding::Numbers(kind) => self
                .numbers_of(&block, column, kind)
                .map(ParsedColumn::of_numbers),
            Decoding::Words(kind) => block
                .words(column, kind)
                .map(|words| ParsedColumn::Words { words, kind }),
        })?;
        take(column, cells)
    }

    fn sample(self: Box<Self>, bytes: usize, _: &LoadOptions) -> Result<OpenTable> {
        // A cut within quotes would join parts of two rows.
        let is_quoted = self.file.read(self.cuts[0]..self.cuts[1])?.contains(&b'"');
        let text = if is_quoted { self.surveyed()? } else { *self };

        let block_bytes = text.file.size / text.parts();
        let mut rows = Vec::new();
        for parts in spread_stretches(text.parts(), bytes / block_bytes.max(1)) {
            rows.extend(
                text.file
                    .read(text.cuts[parts.start]..text.cuts[parts.end])?,
            );
        }

        let mut table = text.table;
        table.file = text.file.text(rows);
        table.dialect.body = 0..table.file.text.len();
        open::first_pass(table)
    }

    fn revised(&self) -> Result<Option<Box<dyn PartedTable>>> {
        if self.guesses.is_none() || !(self.is_refuted() || self.file.has_grown()) {
            return Ok(None);
        }

        let text = self.surveyed()?;
        let has_new_leaps = matches!(self.table.calendar, Calendar::Standard)
            && !matches!(text.table.calendar, Calendar::Standard);
        let differs = text.cuts != self.cuts || text.notation() != self.notation() || has_new_leaps;
        Ok(differs.then(|| Box::new(text) as _))
    }
}

impl RawTable for LargeText {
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
