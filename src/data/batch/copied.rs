//! Traces that are copied out of files too large to hold, so that passes over them read no file.

use super::selection::Traces;
use crate::base::context::Context;
use crate::logic::{Samples, Tick};

/// What a copy takes beside its samples, counted in rows.
const OVERHEAD_ROWS: usize = 20;

/// A trace or a window with its own samples.
#[derive(Clone, Default)]
pub struct Copied {
    ticks: Vec<i64>,
    columns: Vec<Vec<f64>>,
    origin: i64,
    end: i64,
    next_tick: i64,
    tick: Tick,
}

impl Copied {
    pub fn new(samples: &Samples) -> Self {
        let columns = samples.columns.iter().map(|column| column.to_vec());
        Self {
            ticks: samples.ticks.to_vec(),
            columns: columns.collect(),
            origin: samples.origin,
            end: samples.end,
            next_tick: samples.next_tick,
            tick: samples.tick,
        }
    }

    /// Adds the rows of a later stretch of the same trace, with `offset` added to their ticks.
    pub(super) fn append(&mut self, later: &Samples, offset: i64) {
        if self.ticks.is_empty() {
            self.columns = vec![Vec::new(); later.columns.len()];
            self.origin = later.origin + offset;
            self.tick = later.tick;
        }

        // A line that the rows so far end on keeps its slope, by a row at the tick that it leads to.
        if self.next_tick > 0 && self.next_tick < later.ticks[0] + offset {
            self.ticks.push(self.next_tick);
            for column in &mut self.columns {
                column.extend(column.last().copied());
            }
        }

        let last = self.ticks.last().copied().unwrap_or(i64::MIN);
        let known = later.ticks.partition_point(|tick| tick + offset <= last);
        let ticks = later.ticks[known..].iter();
        self.ticks.extend(ticks.map(|tick| tick + offset));
        for (column, values) in self.columns.iter_mut().zip(&later.columns) {
            column.extend_from_slice(&values[known.min(values.len())..]);
        }

        self.end = later.end + offset;
        self.next_tick = match later.next_tick {
            0 => 0,
            tick => tick + offset,
        };
    }

    pub fn samples(&self) -> Samples<'_> {
        let mut samples = Samples::default();
        self.view(&mut samples);
        samples
    }

    pub fn view<'a>(&'a self, samples: &mut Samples<'a>) {
        // The list of columns is used again, so that a pass allocates nothing for each trace.
        samples.columns.clear();
        for column in &self.columns {
            samples.columns.push(column);
        }
        samples.ticks = &self.ticks;
        samples.origin = self.origin;
        samples.end = self.end;
        samples.next_tick = self.next_tick;
        samples.tick = self.tick;
    }
}

/// Whether there is room for copies of some traces with this many inputs.
pub fn fit_in_memory(context: &Context, traces: &Traces, inputs: usize) -> bool {
    let bytes: usize = (0..traces.len())
        .map(|trace| bytes(traces, trace, inputs))
        .sum();
    // One trace has to be in memory to be read at all.
    traces.len() <= 1 || bytes <= context.memory().max_at_once()
}

/// What the copy of one trace takes.
pub fn bytes(traces: &Traces, trace: usize, inputs: usize) -> usize {
    (traces.size(trace) + OVERHEAD_ROWS) * (size_of::<i64>() + inputs * size_of::<f64>())
}
