//! A file whose traces are kept in a spool.

use std::ops::Range;
use std::sync::Arc;

use super::cells::Cells;
use super::clocks::Clocks;
use super::excerpt::Timing;
use super::grouped::{Cache, Grouped};
use super::settling::{Patch, Settled, settle};
use crate::data::cells::markers::has_no_value;
use crate::data::cells::quantity::Quantity;
use crate::data::cells::visit::Flow;
use crate::data::error::Result;
use crate::data::files::{Spool, Strip};
use crate::data::layout;
use crate::data::options::{ColumnRef, LoadRequest, Reading};
use crate::data::samples::{ColumnSummary, Roster, WrittenColumn};
use crate::data::table::parted::{PartedTable, check_fits};
use crate::data::table::raw::RawTable;
use crate::data::table::units::RawColumn;
use crate::data::table::words::Words;
use crate::data::time::clock::Clock;

pub struct Stored {
    pub roster: Roster,
    pub file: Arc<StoredFile>,
}

pub struct StoredFile {
    pub(super) table: Arc<Grouped>,
    /// The first sample of each trace, and then the count of all.
    starts: Vec<usize>,
    /// Where each trace's ticks start, unless they are evenly spaced.
    tick_starts: Vec<usize>,
    pub(super) ticks: Strip<i64>,
    patches: Vec<Patch>,
    columns: Cache<(usize, Reading), Arc<Settled>>,
    words: Cache<usize, Arc<Words>>,
    are_plain: Cache<usize, bool>,
}

impl Stored {
    /// `None` if the table has to be loaded whole, and there is the memory for that.
    pub fn new(
        table: Box<dyn PartedTable>,
        request: &LoadRequest,
        spool: &Arc<Spool>,
    ) -> Result<Option<Self>> {
        let context = &request.context;
        let name = table.raw().file().to_owned();
        let bytes = table.loaded_bytes();

        match Self::if_possible(table, request, spool)? {
            Ok(stored) => Ok(Some(stored)),
            Err(reason) => check_fits(context, &name, bytes, reason).map(|()| None),
        }
    }

    /// The inner error says why the table cannot be read in parts.
    fn if_possible(
        table: Box<dyn PartedTable>,
        request: &LoadRequest,
        spool: &Arc<Spool>,
    ) -> Result<Result<Self, &'static str>> {
        if !table.roles().clocks.is_empty() {
            return Ok(Err("it has a column of times beside each signal"));
        }

        let (table, names) = Grouped::new(Cells::new(&request.context, spool, table)?)?;
        let Some(timing) = Timing::new(Arc::new(table), request)? else {
            return Ok(Err("its dates are written as plain numbers"));
        };
        let Some(mut clocks) = Clocks::new(&timing)? else {
            return Ok(Err("the times of a long trace in it are far out of order"));
        };

        clocks.roster.names = names.ids;
        clocks.roster.labels = names.labels;
        for timeline in &mut clocks.roster.timelines {
            timeline.timescale = timing.timescale;
        }

        let mut starts = vec![0];
        for samples in clocks.samples {
            starts.push(starts[starts.len() - 1] + samples);
        }
        let file = StoredFile {
            table: timing.table,
            starts,
            tick_starts: clocks.tick_starts,
            ticks: clocks.ticks,
            patches: clocks.patches,
            columns: Cache::default(),
            words: Cache::default(),
            are_plain: Cache::default(),
        };
        Ok(Ok(Self {
            roster: clocks.roster,
            file: Arc::new(file),
        }))
    }
}

impl StoredFile {
    pub fn raw(&self) -> &dyn RawTable {
        self.table.raw()
    }

    /// Those of a trace, among all of the file.
    pub fn samples(&self, trace: usize) -> Range<usize> {
        self.starts[trace]..self.starts[trace + 1]
    }

    /// Those of some rows of a trace, which has this clock.
    pub fn ticks(&self, trace: usize, clock: &Clock, rows: Range<usize>) -> Result<Vec<i64>> {
        if let Some(step) = clock.step {
            return Ok(rows.map(|row| row as i64 * step).collect());
        }
        let start = self.tick_starts[trace];
        self.ticks
            .slice(start + rows.start..start + rows.end)
            .read()
    }

    /// Where the ticks of a trace are among those that are stored, unless they are evenly spaced.
    pub(super) fn tick_range(&self, trace: usize) -> Range<usize> {
        let start = self.tick_starts[trace];
        start..start + self.samples(trace).len()
    }

    pub(super) fn index(&self, column: &ColumnRef) -> Result<usize> {
        layout::find_signal(self.raw(), self.table.cells.table.roles(), column)
    }

    /// A column is decoded when it is first asked for.
    pub(super) fn column(&self, column: &ColumnRef, reading: &Reading) -> Result<Arc<Settled>> {
        let cells = &self.table.cells;
        let index = self.index(column)?;
        self.columns.get(cells, (index, reading.clone()), || {
            let rows = self.table.numbers(index, reading)?;
            let mut settled = settle(&cells.context, &cells.spool, &self.patches, &rows)?;
            // One word does not lie between two others.
            if matches!(reading, Reading::Word(_)) {
                settled.jumps = Strip::default();
            }
            Ok(Arc::new(settled))
        })
    }

    pub fn summary(&self, column: &ColumnRef, reading: &Reading) -> Result<ColumnSummary> {
        Ok(self.column(column, reading)?.numbers.summary)
    }

    /// The different words of a column, without the rows that have them.
    pub fn words(&self, column: &ColumnRef) -> Result<Arc<Words>> {
        let index = self.index(column)?;
        self.words.get(&self.table.cells, index, || {
            let mut words = Words::default();
            words.texts.clone_from(&self.table.words(index)?.texts);
            Ok(Arc::new(words))
        })
    }

    pub fn as_written(&self, column: &ColumnRef) -> Result<WrittenColumn<'_>> {
        let index = self.index(column)?;
        let cells = &self.table.cells;
        let is_plain = self.are_plain.get(cells, index, || {
            let is_typed = self.raw().notation().is_none();
            Ok(is_typed || cells.parsed(index).is_some() || !self.starts_with_unit(index)?)
        })?;

        let table = self.raw();
        let cells = RawColumn { table, index };
        Ok(WrittenColumn { cells, is_plain })
    }

    fn starts_with_unit(&self, column: usize) -> Result<bool> {
        let mut has_unit = false;
        self.raw().each_text(column, &mut |cell| {
            has_unit = !Quantity::or_plain(cell).unit.is_empty() && !has_no_value(cell);
            Ok(Flow::continue_if(has_no_value(cell)))
        })?;
        Ok(has_unit)
    }
}
