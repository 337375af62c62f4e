//! A delimited file that is too large to hold, read in the dialect that a sample of it has shown.

use std::sync::{Arc, Mutex};

use super::blocks::{self, Sample, Survey};
use super::by_block::{Blocks, Guesses};
use super::dialect::after_lines;
use super::scan::Threads;
use super::{instruments, open};
use crate::base::context::Context;
use crate::data::error::Result;
use crate::data::files::{LargeFile, Outline, Spool, line_ends};
use crate::data::options::{LoadOptions, LoadRequest};
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::ParsedColumn;
use crate::data::table::parted::{
    Decoding, PartedTable, Take, check_fits, sample_bytes, spread_stretches,
};
use crate::data::table::raw::RawTable;
use crate::data::table::roles::Roles;
use crate::data::table::words::WordKind;
use crate::data::time::calendar::Calendar;

/// A block of a wide table is made larger, until each column has about so much of it.
const COLUMN_BYTES: usize = 4096;

pub struct LargeText {
    blocks: Blocks,
    options: LoadOptions,
    loaded_bytes: usize,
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
            Err(_) if text.blocks.is_refuted() => text.surveyed().map(Some),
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
        table.deferred = open::deferred(&table, options);
        let text = std::mem::replace(&mut table.file.text, "".into());

        // Decoding may have changed the length of the lines above the data, but not their count.
        let body = &table.dialect.body;
        let lines_above = text.lines_before(after_lines(text.as_bytes(), body.start, 0));
        let start = after_lines(&sample.head, 0, lines_above);
        let end = size.saturating_sub(text.len() - body.end);

        let memory = context.memory();
        let wide_bytes = (table.width() * COLUMN_BYTES).min(memory.max_at_once() / 8);
        let block_bytes = wide_bytes.max(memory.block_bytes() / 2);
        let blocks = Blocks {
            cuts: blocks::cuts(&file, start..end, block_bytes)?,
            guesses: Some(Guesses::new(&sample.head[start..], table.dialect.separator)),
            first_values: Mutex::default(),
            file,
            table,
        };
        Ok(Self {
            blocks,
            options: options.clone(),
            loaded_bytes,
        })
    }

    fn find_calendar(&mut self, has_second_sixty: bool) -> Result<()> {
        let Some(column) = self.blocks.table.roles.time.last() else {
            return Ok(());
        };
        let text = if has_second_sixty { ":60" } else { "" };
        self.blocks.table.calendar = open::calendar(
            &self.blocks,
            *column,
            self.options.time_format.as_deref(),
            text.as_bytes(),
            &|visit| self.blocks.each_row(|table, row| visit(&table.time(row))),
        )?;
        Ok(())
    }

    /// The same file with nothing guessed.
    fn surveyed(&self) -> Result<Self> {
        let context = &self.blocks.table.context;
        let survey = Survey::of(
            context,
            &self.blocks.file,
            &self.blocks.cuts,
            self.blocks.table.dialect.separator,
        )?;
        let size = blocks::finished_size(&self.blocks.file)?;
        let format = &self.options.format;
        let sample = Sample::of(context, &self.blocks.file, size, format, survey.first_mark)?;

        let file = self.blocks.file.clone();
        let mut text = Self::new(
            context,
            file,
            size,
            sample,
            &self.options,
            self.loaded_bytes,
        )?;
        let ends = [
            text.blocks.cuts[0],
            text.blocks.cuts[text.blocks.cuts.len() - 1],
        ];
        text.blocks
            .cuts
            .retain(|cut| ends.contains(cut) || survey.cuts.binary_search(cut).is_ok());
        text.blocks.guesses = None;
        text.find_calendar(survey.has_second_sixty)?;
        Ok(text)
    }
}

impl PartedTable for LargeText {
    fn raw(&self) -> &dyn RawTable {
        &self.blocks
    }

    fn roles(&self) -> &Roles {
        &self.blocks.table.roles
    }

    fn parts(&self) -> usize {
        self.blocks.len()
    }

    fn loaded_bytes(&self) -> usize {
        self.loaded_bytes
    }

    fn part_bytes(&self) -> usize {
        // The shortest cell takes two bytes as text, and eight as a number.
        let lengths = self.blocks.cuts.windows(2).map(|block| block[1] - block[0]);
        5 * lengths.max().unwrap_or(0)
    }

    fn first_pass(&self, part: usize, take: &mut Take) -> Result<usize> {
        let parsed = self.blocks.with_block(part, |block| {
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
        let cells = self.blocks.with_block(part, |block| match decoding {
            Decoding::Numbers(kind) => self.blocks.numbers_of(&block, column, kind),
            Decoding::Words(kind) => block
                .words(column, kind)
                .map(|words| ParsedColumn::Words { words, kind }),
        })?;
        take(column, cells)
    }

    fn read_words(&self, part: usize, columns: &[usize], take: &mut Take) -> Result<()> {
        let kind = WordKind::Text;
        let all = self.blocks.with_block(part, |block| {
            // A pass over all the rows takes a mark for no value as one more word.
            let can_scan = block.missing.texts().is_empty();
            let mut parsed = block.parse(Threads::One, |column| {
                if can_scan && columns.binary_search(&column).is_ok() {
                    ParsedColumn::words(kind)
                } else {
                    ParsedColumn::Unread
                }
            })?;

            let each = columns.iter().map(|column| match parsed.take(*column) {
                ParsedColumn::Words { words, .. } => Ok(words),
                _ => block.words(*column, kind),
            });
            each.collect::<Result<Vec<_>>>()
        })?;

        let mut each = columns.iter().zip(all);
        each.try_for_each(|(column, words)| take(*column, ParsedColumn::Words { words, kind }))
    }

    fn sample(self: Box<Self>, bytes: usize, _: &LoadOptions) -> Result<OpenTable> {
        // A cut within quotes would join parts of two rows.
        let is_quoted = self
            .blocks
            .file
            .read(self.blocks.cuts[0]..self.blocks.cuts[1])?
            .contains(&b'"');
        let text = if is_quoted { self.surveyed()? } else { *self };

        let block_bytes = text.blocks.file.size / text.parts();
        let mut rows = Vec::new();
        for parts in spread_stretches(text.parts(), bytes / block_bytes.max(1)) {
            rows.extend(
                text.blocks
                    .file
                    .read(text.blocks.cuts[parts.start]..text.blocks.cuts[parts.end])?,
            );
        }

        let mut table = text.blocks.table;
        table.file = text.blocks.file.text(rows);
        table.dialect.body = 0..table.file.text.len();
        open::first_pass(table)
    }

    fn revised(&self) -> Result<Option<Box<dyn PartedTable>>> {
        if self.blocks.guesses.is_none()
            || !(self.blocks.is_refuted() || self.blocks.file.has_grown())
        {
            return Ok(None);
        }

        let text = self.surveyed()?;
        let has_new_leaps = matches!(self.blocks.table.calendar, Calendar::Standard)
            && !matches!(text.blocks.table.calendar, Calendar::Standard);
        let differs = text.blocks.cuts != self.blocks.cuts
            || text.blocks.notation() != self.blocks.notation()
            || has_new_leaps;
        Ok(differs.then(|| Box::new(text) as _))
    }
}
