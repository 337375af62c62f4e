//! Recorded runs, as traces like any others.

use std::ops::Range;

use crate::base::context::Context;
use crate::data::batch::Traces;
use crate::data::traces::{ComputedTraces, Dataset};
use crate::stochastic::model::{Clock, Paths, Places};

/// Where a run lies in some paths.
pub struct Recorded {
    pub index: u64,
    pub rows: Range<usize>,
    /// Its last tick.
    pub end: i64,
}

/// Collects runs as traces, each named for its index.
pub struct RunTraces(ComputedTraces);

impl RunTraces {
    /// `signals` names each recorded column, and a sample stays known for `max_gap`.
    pub fn new(signals: Vec<String>, clock: Clock, max_gap: f64) -> Self {
        Self(ComputedTraces {
            names: Vec::new(),
            ticks: Vec::new(),
            exponent: clock.exponent,
            columns: vec![Vec::new(); signals.len()],
            signals,
            max_gap,
        })
    }

    pub fn add(&mut self, paths: &Paths, runs: &[Recorded]) {
        for Recorded { index, rows, end } in runs {
            self.add_trace(index.to_string(), paths, rows.clone(), *end);
        }
    }

    pub fn add_trace(&mut self, name: String, paths: &Paths, rows: Range<usize>, end: i64) {
        let traces = &mut self.0;
        // A trace ends at its last row, so the last state gets a row at the end of the run too.
        let last = rows.end - 1;
        let needs_end = paths.ticks[last] < end;

        let ticks = paths.ticks[rows.clone()].iter().copied();
        let ticks = ticks.chain(needs_end.then_some(end));
        // Traces that have the same times share them.
        let same = traces
            .ticks
            .last()
            .filter(|it| it.iter().copied().eq(ticks.clone()));
        let ticks = same.cloned().unwrap_or_else(|| ticks.collect());
        traces.names.push(name);
        traces.ticks.push(ticks);

        for (column, values) in traces.columns.iter_mut().zip(&paths.columns) {
            column.extend_from_slice(&values[rows.clone()]);
            column.extend(needs_end.then_some(values[last]));
        }
    }

    /// For runs that have a row `every` so long, or else at each event. On a graph each has a trace
    /// for every place, but those that are not in focus are only seen from the one that is.
    pub fn finish_runs(
        self,
        context: &Context,
        origin: &str,
        places: Option<&Places>,
        every: Option<f64>,
    ) -> Traces {
        let traces = self.finish(context, origin);
        let traces = match every {
            Some(_) => traces,
            None => traces.of_every_event(),
        };

        let Some(places) = places else {
            return traces;
        };
        let fields = traces.in_fields(&places.graph);
        match places.focus {
            Some(focus) => fields.subset((focus..fields.len()).step_by(places.graph.len())),
            None => fields,
        }
    }

    pub fn finish(self, context: &Context, origin: &str) -> Traces {
        let dataset = Dataset::computed(context, origin, self.0);
        Traces::new(dataset, Default::default())
    }
}
