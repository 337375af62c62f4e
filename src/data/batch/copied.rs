//! Traces that are copied out of files too large to hold, so that passes over them read no file.

use super::selection::Traces;
use crate::base::context::Context;
use crate::logic::{Samples, Tick};

/// What a copy takes beside its samples, counted in rows.
const OVERHEAD_ROWS: usize = 20;

/// A trace or a window with its own samples.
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
