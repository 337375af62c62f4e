//! Some rows of a stored table, as a table in memory that `layout` can make clocks for.

use std::ops::Range;
use std::sync::Arc;

use super::grouped::Grouped;
use crate::base::decimal::Decimal;
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::{DataError, Result};
use crate::data::layout::{self, Grouping};
use crate::data::options::{ColumnKind, LoadRequest};
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::{ParsedColumn, ParsedColumns};
use crate::data::table::raw::RawTable;
use crate::data::table::words::{WordKind, Words};
use crate::data::time::calendar::Calendar;
use crate::data::time::parse::Form;
use crate::data::time::times::Times;
use crate::logic::{TimeUnit, Timescale};

/// Rows beside a stretch: enough to show the divisor of a tick, and all that rows in order need.
pub const NARROW_MARGIN: usize = 32;

/// What a row may take while its clock is made.
pub const ROW_BYTES: usize = 160;

/// How many rows at each end of a table show how its times are meant.
const END_ROWS: usize = 200;
/// How many rows at its top show what a column holds.
const TOP_ROWS: usize = 10_000;

/// What is decided once for all the times of a table.
pub struct Timing {
    pub table: Arc<Grouped>,
    /// Its unit is that of the table's times.
    pub request: LoadRequest,
    pub timescale: Option<Timescale>,
    are_long_floats: bool,
}

struct Excerpt {
    table: Arc<Grouped>,
    rows: Vec<Range<usize>>,
    are_long_floats: bool,
    comparing: Comparing,
}

/// What becomes of rows that share an instant.
#[derive(Clone, Copy, PartialEq)]
pub enum Comparing {
    /// Their signals are compared, and too many that differ are refused.
    Signals,
    /// They pass for equal, since a part of a trace cannot tell how many are too many.
    Nothing,
}

impl Timing {
    /// `None` if the times are dates that are written as numbers, which only all of them can decode.
    pub fn new(table: Arc<Grouped>, request: &LoadRequest) -> Result<Option<Self>> {
        let rows = table.cells.rows;
        let head_end = rows.min(END_ROWS);
        let tail_start = rows.saturating_sub(END_ROWS).max(head_end);
        let ends = [0..head_end, tail_start..rows];

        let times = table.cells.times.as_ref();
        let times = times.map(|column| column.times.read(&ends)).transpose()?;
        let mut timing = Self {
            table,
            request: request.clone(),
            timescale: None,
            are_long_floats: times.is_some_and(|times| times.are_long_floats()),
        };

        let mut excerpt = timing.excerpt(&ends, Comparing::Signals)?;
        layout::check_announced(&excerpt, &request.options)?;
        let had_timestamps = excerpt.has_timestamps();
        let written_unit = excerpt.written_time_unit();
        let scaling = layout::scaling(&mut excerpt, written_unit, request)?;

        timing.request.unit = scaling.factor;
        timing.timescale = scaling.timescale;
        Ok((excerpt.has_timestamps() == had_timestamps).then_some(timing))
    }

    /// Makes the clocks of some whole traces.
    pub fn of_traces(&self, traces: Range<usize>) -> Result<Grouping> {
        let starts = &self.table.starts[traces.start..=traces.end];
        let first = starts[0];
        let all = first..starts[traces.len()];
        let mut excerpt = self.excerpt(std::slice::from_ref(&all), Comparing::Signals)?;

        let rows = starts.windows(2).map(|it| it[0] - first..it[1] - first);
        set_traces(&mut excerpt, rows);
        layout::group_rows(&mut excerpt, &self.request)
    }

    /// Makes the clock that a trace would have with only some of its rows.
    pub fn of_rows(&self, rows: &[Range<usize>]) -> Result<Grouping> {
        let mut excerpt = self.excerpt(rows, Comparing::Nothing)?;
        let all = 0..excerpt.parsed.rows;
        set_traces(&mut excerpt, std::iter::once(all));
        if self.table.cells.times.is_some() {
            return layout::group_rows(&mut excerpt, &self.request);
        }

        // Each row takes up one unit of time, also those that are left out here.
        let counts = rows.iter().cloned().flatten();
        excerpt.roles.time.push(excerpt.parsed.columns.len());
        excerpt.parsed.columns.push(ParsedColumn::Times {
            times: Times::Scaled {
                units: Vec::from_iter(counts.map(|row| (row - rows[0].start) as i64)).into(),
                exponent: 0,
            },
            form: Some(Form::Number),
            calendar: Calendar::Standard,
        });

        let mut grouping = layout::group_rows(&mut excerpt, &self.request)?;
        grouping.traces[0].timeline.style = None;
        grouping.traces[0].timeline.origin = Decimal::new(0, 0);
        Ok(grouping)
    }

    pub fn excerpt(&self, rows: &[Range<usize>], comparing: Comparing) -> Result<OpenTable> {
        let cells = &self.table.cells;
        let roles = cells.table.roles().clone();
        let count = rows.iter().map(Range::len).sum();

        let mut parsed = ParsedColumns::unread(self.table.raw().names().len(), count);
        if let (Some(column), Some(index)) = (&cells.times, roles.time.last()) {
            parsed.columns[*index] = ParsedColumn::Times {
                times: column.times.read(rows)?,
                form: Some(column.form),
                calendar: column.calendar.clone(),
            };
        }

        let raw = Excerpt {
            table: self.table.clone(),
            rows: rows.to_vec(),
            are_long_floats: self.are_long_floats,
            comparing,
        };
        Ok(OpenTable {
            raw: Box::new(raw),
            roles,
            parsed,
        })
    }
}

/// Says which rows each trace has. Their names and labels are known already, and are left out.
fn set_traces(excerpt: &mut OpenTable, rows: impl Iterator<Item = Range<usize>>) {
    let roles = &mut excerpt.roles;
    roles.set_aside.extend(roles.label.take());
    let Some(&column) = roles.id.first() else {
        return;
    };
    roles.set_aside.extend(roles.id.drain(1..));

    let words = Words::unnamed(rows.map(|rows| rows.end).collect());
    let kind = WordKind::Id;
    excerpt.parsed.columns[column] = ParsedColumn::Words { words, kind };
}

impl RawTable for Excerpt {
    fn file(&self) -> &str {
        self.table.raw().file()
    }

    fn names(&self) -> &[String] {
        self.table.raw().names()
    }

    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>> {
        let numbers = self.table.numbers(column, &kind.into())?;
        numbers.values.select(&self.rows).read()
    }

    /// Texts are asked for to see what a column holds, so these are the first of the whole table.
    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<()> {
        if let Some(first) = self.table.first_times.get(&column) {
            return visit(first).map(drop);
        }

        let mut later_rows = 1..TOP_ROWS;
        self.table.raw().each_text(column, &mut |cell| {
            let goes_on = visit(cell)? == Flow::Continue && later_rows.next().is_some();
            Ok(Flow::continue_if(goes_on))
        })
    }

    fn hashes(&self, column: usize) -> Vec<u64> {
        if self.comparing == Comparing::Nothing {
            return Vec::new();
        }

        let strip = self.table.fingerprints(column);
        let values = strip.and_then(|strip| strip.select(&self.rows).read());

        // Adding 0 makes -0 and 0 the same, and the one pattern that becomes 0 is a NaN.
        let hashes = values.unwrap_or_default().into_iter().map(|value| {
            let hash = !(value + 0.0).to_bits();
            if value.is_nan() { 0 } else { hash }
        });
        hashes.collect()
    }

    fn are_long_floats(&self, _: &Times) -> bool {
        self.are_long_floats
    }

    fn time_unit(&self, column: usize) -> Option<TimeUnit> {
        self.table.raw().time_unit(column)
    }

    fn error_at(
        &self,
        row: usize,
        column: usize,
        describe: &dyn Fn(&str) -> DataError,
    ) -> DataError {
        let row = self.rows.iter().cloned().flatten().nth(row).unwrap_or(0);
        match self.table.row_in_file(row) {
            Ok(row) => self.table.raw().error_at(row, column, describe),
            Err(error) => error,
        }
    }
}
