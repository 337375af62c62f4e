//! Makes the clocks of a stored table's traces, and keeps their ticks in the spool.

use std::ops::Range;
use std::sync::Arc;

use super::excerpt::{ROW_BYTES, Timing};
use super::long_clock::LongClock;
use super::settling::Patch;
use crate::data::error::Result;
use crate::data::files::Strip;
use crate::data::layout::Grouping;
use crate::data::samples::{Roster, Trace};

/// The results of so many runs are held twice, before they are joined to the rest.
const RUNS_AT_A_TIME: usize = 64;

/// Those of some traces.
#[derive(Default)]
pub struct Clocks {
    /// It has no names yet.
    pub roster: Roster,
    /// Of each trace.
    pub samples: Vec<usize>,
    /// Where each trace's ticks start, unless they are evenly spaced.
    pub tick_starts: Vec<usize>,
    pub ticks: Strip<i64>,
    pub patches: Vec<Patch>,
}

impl Clocks {
    /// `None` if the rows of a trace that is too long to hold are far out of order.
    pub fn new(timing: &Timing) -> Result<Option<Self>> {
        let memory = timing.request.context.memory();
        let starts = &timing.table.starts;
        let run_rows = memory.block_bytes() / 32;

        let mut whole = Self::default();
        for runs in runs(starts, run_rows).chunks(RUNS_AT_A_TIME) {
            let rows = runs.iter().map(|run| starts[run.end] - starts[run.start]);
            let bytes = rows.max().unwrap_or(0).min(2 * run_rows) * ROW_BYTES;
            let short = memory.side_by_side(runs, bytes, |run| {
                let is_short = starts[run.end] - starts[run.start] <= 2 * run_rows;
                is_short
                    .then(|| Self::at_once(timing, run.clone()))
                    .transpose()
            })?;

            // The stretches of a longer trace go side by side instead.
            for (run, clocks) in runs.iter().zip(short) {
                let clocks = match clocks {
                    None => Self::of_long_trace(timing, run.start, run_rows)?,
                    some => some,
                };
                let Some(clocks) = clocks else {
                    return Ok(None);
                };
                whole.append(clocks);
            }
        }
        Ok(Some(whole))
    }

    fn at_once(timing: &Timing, traces: Range<usize>) -> Result<Self> {
        let spool = &timing.table.cells.spool;
        let rows = timing.table.starts[traces.start]..timing.table.starts[traces.end];
        let Grouping { traces, placement } = timing.of_traces(traces)?;

        let mut clocks = Self::default();
        let mut ticks = Vec::new();
        let mut last_stored: Arc<[i64]> = Arc::default();
        for Trace { timeline, .. } in traces {
            let clock = &timeline.clock;
            if clock.step.is_none() && clock.ticks != last_stored {
                ticks.extend_from_slice(&clock.ticks);
                last_stored = clock.ticks.clone();
            }
            clocks.tick_starts.push(ticks.len() - last_stored.len());
            clocks.samples.push(timeline.len());
            clocks.roster.push_timeline(timeline);
        }

        let samples = 0..clocks.samples.iter().sum();
        let (patch, _) = Patch::new(spool, rows, &placement, 0, samples)?;
        clocks.patches.push(patch);
        clocks.ticks = spool.write(&ticks)?;
        Ok(clocks)
    }

    fn of_long_trace(timing: &Timing, trace: usize, stretch_rows: usize) -> Result<Option<Self>> {
        let rows = timing.table.starts[trace]..timing.table.starts[trace + 1];
        let clock = LongClock::new(timing, rows.clone(), stretch_rows);

        // What only the whole trace can show, such as that it runs backwards, may also undo an error.
        let memory = timing.request.context.memory();
        let fits = rows.len().saturating_mul(ROW_BYTES) <= memory.max_resident();
        if fits && !matches!(clock, Ok(Some(_))) {
            return Self::at_once(timing, trace..trace + 1).map(Some);
        }

        let Some(clock) = clock? else {
            return Ok(None);
        };
        let mut roster = Roster::default();
        roster.push_timeline(clock.timeline);
        Ok(Some(Self {
            roster,
            samples: vec![clock.patches.iter().map(|patch| patch.samples).sum()],
            tick_starts: vec![0],
            ticks: clock.ticks,
            patches: clock.patches,
        }))
    }

    fn append(&mut self, later: Self) {
        let earlier = self.ticks.len();
        let tick_starts = later.tick_starts.into_iter();
        self.tick_starts.extend(tick_starts.map(|it| earlier + it));

        self.roster.append(later.roster);
        self.samples.extend(later.samples);
        self.ticks.append(later.ticks);
        self.patches.extend(later.patches);
    }
}

/// Runs of traces with so many rows at most. A longer trace is a run by itself.
fn runs(starts: &[usize], max_rows: usize) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for trace in 0..starts.len() - 1 {
        match runs.last_mut() {
            Some(run) if starts[trace + 1] - starts[run.start] <= max_rows => run.end += 1,
            _ => runs.push(trace..trace + 1),
        }
    }
    runs
}
