//! A set of traces as a script holds it: a dataset, and which parts of it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::long::index::{Index, Omitted, merged};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::graph::Graph;
use crate::base::table::Table;
use crate::data::traces::{Clock, Column, ColumnRef, DataError, Dataset, FileGroup};
use crate::logic::{Formula, rows_through};

/// Whole traces of a dataset, or windows of them. Cloning copies no samples.
#[derive(Clone)]
pub struct Traces {
    pub(super) dataset: Arc<Dataset>,
    /// The columns that this load gives some signals in place of their declared ones.
    pub(super) overrides: Arc<HashMap<String, ColumnRef>>,
    pub(super) parts: Arc<Vec<Part>>,
    pub(super) spacing: Spacing,
    /// Classes that take the place of those that the load kept.
    pub(super) classes: Option<Arc<HashMap<Part, String>>>,
    pub(super) facts: Option<Arc<Facts>>,
    pub(super) places: Option<Arc<Places>>,
    /// What is known of the traces that are too long to hold.
    pub(super) index: Arc<Index>,
    /// For an excerpt of such a trace.
    pub(super) omitted: Option<Arc<Omitted>>,
}

/// Where some traces of a dataset lie on a graph. A *field* is one trace for each of its places, on
/// one clock. A load is one field, and so is each run of a model.
pub(super) struct Places {
    pub graph: Arc<Graph>,
    /// The trace of the dataset at each place, field after field.
    pub sources: Vec<usize>,
    /// For each trace of the dataset, where it is in `sources`.
    pub indices: Vec<Option<usize>>,
}

/// What a table says of some traces or windows.
pub(super) struct Facts {
    pub table: Table,
    pub rows: HashMap<Part, usize>,
}

/// What decided the times of the rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    Samples,
    /// These are runs of a model with a row at each event, so steps are alike only by chance.
    Events,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Part {
    /// The trace of the dataset.
    pub source: usize,
    pub window: Option<Window>,
}

/// The first and last tick of a window. The first is negative if it comes before its trace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Window {
    pub start: i64,
    pub end: i64,
}

impl Window {
    /// A line that misses its bound at a row only by rounding crosses it one tick from that row. A name
    /// leaves that tick out, and says 750 for 749.999999999.
    fn named_start(self) -> i64 {
        const ROUND: i64 = 10_000;

        let mut neighbours = [self.start - 1, self.start + 1].into_iter();
        let round = neighbours.find(|tick| tick % ROUND == 0);
        round.unwrap_or(self.start)
    }
}

impl Traces {
    /// Every trace of a dataset.
    pub fn new(dataset: Dataset, overrides: HashMap<String, ColumnRef>) -> Self {
        let parts = (0..dataset.len()).map(|source| Part {
            source,
            window: None,
        });
        Self {
            parts: Arc::new(parts.collect()),
            dataset: Arc::new(dataset),
            overrides: Arc::new(overrides),
            spacing: Spacing::Samples,
            classes: None,
            facts: None,
            places: None,
            index: Arc::default(),
            omitted: None,
        }
    }

    /// Marks these as runs of a model that have a row at each event, and so were never sampled.
    pub fn of_every_event(self) -> Self {
        Self {
            spacing: Spacing::Events,
            ..self
        }
    }

    pub fn has_every_event(&self) -> bool {
        matches!(self.spacing, Spacing::Events)
    }

    pub fn subset(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        self.with_parts(indices.into_iter().map(|index| self.parts[index]).collect())
    }

    pub(super) fn with_parts(&self, parts: Vec<Part>) -> Self {
        Self {
            parts: Arc::new(parts),
            ..self.clone()
        }
    }

    /// Some of these traces, on files that have been read again.
    pub(super) fn within(&self, files: FileGroup, indices: &[usize]) -> Self {
        let parts = indices.iter().map(|index| {
            let Part { source, window } = self.parts[*index];
            // A group of files numbers its own traces from 0.
            let source = files.sources.partition_point(|other| *other < source);
            Part { source, window }
        });
        Self {
            parts: Arc::new(parts.collect()),
            dataset: Arc::new(files.dataset),
            ..self.clone()
        }
    }

    /// One trace of a dataset on disk, with only its first row, its last and some others.
    pub(super) fn with_rows(&self, source: usize, mut rows: Vec<Range<usize>>) -> Result<Self> {
        let count = self.dataset.rows(source);
        rows.extend([0..1, count - 1..count]);

        let whole = Part {
            source: 0,
            window: None,
        };
        Ok(Self {
            dataset: Arc::new(self.dataset.read_rows(source, &merged(rows))?),
            parts: Arc::new(vec![whole]),
            ..self.clone()
        })
    }

    /// Whether one of them is too long to hold, or is a window of such a trace.
    pub fn has_long_source(&self) -> bool {
        !self.is_in_memory() && self.parts.iter().any(|it| self.dataset.is_long(it.source))
    }

    #[cfg(feature = "python")]
    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// False for files that are too large to hold.
    pub fn is_in_memory(&self) -> bool {
        !self.dataset.is_on_disk()
    }

    /// Refuses files that are too large to hold.
    pub fn check_in_memory(&self) -> Result<(), DataError> {
        if self.is_in_memory() {
            Ok(())
        } else {
            Err(self.dataset.too_large())
        }
    }

    /// Refuses a wave that is one long trace, for work that takes each trace whole.
    pub(super) fn check_not_long(&self) -> Result<()> {
        if self.is_in_memory() {
            return Ok(());
        }
        let name = self.name(0);
        let message = format!("this needs all of trace `{name}` in memory, and it is too long");
        Err(Diagnostic::unplaced(message).hint("cut it into `windows`, or raise `--memory`"))
    }

    /// A window is named for its trace and its start, as in `7@2.5`.
    pub fn name(&self, index: usize) -> String {
        let Part { source, window } = self.parts[index];
        let name = self.dataset.name(source);
        match window {
            Some(window) => {
                let start = self.dataset.clock(source).tick.time(window.named_start());
                format!("{name}@{}", shortest(start))
            }
            None => name.into(),
        }
    }

    /// The known class of a trace, if it has one. A window has its own, or else its trace's.
    pub fn class(&self, index: usize) -> Option<&str> {
        let part = self.parts[index];
        let Some(classes) = &self.classes else {
            return self.dataset.label(part.source);
        };

        let whole = Part {
            window: None,
            ..part
        };
        classes
            .get(&part)
            .or(classes.get(&whole))
            .map(String::as_str)
    }

    /// The trace of the dataset that a window was cut from.
    pub fn source(&self, index: usize) -> usize {
        self.parts[index].source
    }

    pub fn clock(&self, index: usize) -> &Clock {
        self.dataset.clock(self.source(index))
    }

    /// The first and last tick.
    pub fn span(&self, index: usize) -> (i64, i64) {
        self.span_of(self.parts[index])
    }

    pub(super) fn span_of(&self, part: Part) -> (i64, i64) {
        match part.window {
            Some(Window { start, end }) => (start, end),
            None => (
                0,
                *self.dataset.clock(part.source).ticks.last().unwrap_or(&0),
            ),
        }
    }

    /// The rows of its source that lie in a trace or window. A window may have none.
    pub fn rows(&self, index: usize) -> Range<usize> {
        let ticks = &self.clock(index).ticks;
        let (start, end) = self.span(index);
        rows_through(ticks, start - 1)..rows_through(ticks, end)
    }

    /// The values of a column that lie in a trace or window.
    pub fn rows_of(&self, column: &Column, index: usize) -> Range<usize> {
        let ticks = column.ticks(self.source(index), self.clock(index));
        let (start, end) = self.span(index);
        ticks.partition_point(|tick| *tick < start)..ticks.partition_point(|tick| *tick <= end)
    }

    /// The number of rows in a trace or window, or an estimate if their file is not in memory.
    pub fn size(&self, index: usize) -> usize {
        if self.is_in_memory() {
            return self.rows(index).len();
        }

        // Only the ends of the clock are kept, so the rows are taken to be spread evenly.
        let ticks = &self.clock(index).ticks;
        let (start, end) = self.span(index);
        let share = (end - start + 1) as f64 / (ticks[ticks.len() - 1] + 1) as f64;
        (share * self.dataset.rows(self.source(index)) as f64).ceil() as usize
    }

    /// The number of rows in the whole dataset.
    pub fn samples(&self) -> usize {
        (0..self.dataset.len())
            .map(|source| self.dataset.clock(source).ticks.len())
            .sum()
    }

    pub fn duration(&self, index: usize) -> f64 {
        let (start, end) = self.span(index);
        self.clock(index).tick.time(end - start)
    }

    pub fn longest(&self) -> f64 {
        (0..self.len())
            .map(|trace| self.duration(trace))
            .fold(0.0, f64::max)
    }

    /// Whether a trace holds every window of a formula that looks this far ahead.
    pub fn outlasts(&self, index: usize, horizon: f64) -> bool {
        let (start, end) = self.span(index);
        let reach = self.clock(index).tick.count(horizon * (1.0 + 1e-9));

        // Each nested window may round its bound up by half a tick.
        reach + i64::from(Formula::MAX_DEPTH) < end - start
    }

    pub fn all_outlast(&self, horizon: f64) -> bool {
        (0..self.len()).all(|index| self.outlasts(index, horizon))
    }

    /// The time between samples, if it is the same throughout.
    pub fn sampling_step(&self) -> Option<f64> {
        let mut steps = Vec::new();
        for index in 0..self.len() {
            let clock = self.clock(index);
            // A single sample has no step to disagree with.
            if clock.ticks.len() > 1 {
                steps.push((clock.step?, clock.tick));
            }
        }

        // Most traces share a clock, and converting ticks to a time is slow.
        steps.dedup();
        let mut times = steps.into_iter().map(|(step, tick)| tick.time(step));
        let first = times.next()?;
        times.all(|time| time == first).then_some(first)
    }
}
