//! What windows have in common with their neighbours.

use std::ops::Range;

use super::selection::{Part, Traces, Window};
use super::{Batch, Storage};
use crate::logic::{CoreTerm, CoreTermKind, Samples, rows_through};

/// Windows are worth sharing between if each has this many rows in common with the next,
const MIN_SHARED_ROWS: usize = 400;
/// and all together this many, which pays for compiling once more.
const MIN_SHARED_IN_ALL: usize = 10_000_000;
/// Those are estimated from about this many windows.
const SAMPLE_SIZE: usize = 64;

/// So that a thread with a few windows does not look through all the rest.
const MAX_WINDOWS_IN_RUN: usize = 1 << 16;

/// Windows that each start inside the one before.
struct Run {
    members: Range<usize>,
    /// All that lies in them.
    part: Part,
}

impl Traces {
    fn run_from(&self, first: usize) -> Run {
        let mut part = self.parts[first];
        let mut members = first..first + 1;
        while members.end < self.len().min(first + MAX_WINDOWS_IN_RUN)
            && self.shared_ticks(members.end).is_some()
            && let Some(window) = &mut part.window
        {
            window.end = window.end.max(self.span(members.end).1);
            members.end += 1;
        }
        Run { members, part }
    }

    /// Each as a window of one instant.
    fn ends_between_rows(&self, index: usize) -> impl Iterator<Item = Part> {
        let ticks = &self.clock(index).ticks;
        let (start, end) = self.span(index);
        let ends = [start, end].into_iter();
        let between =
            ends.filter(|tick| rows_through(ticks, *tick) == rows_through(ticks, tick - 1));

        between.map(move |tick| Part {
            source: self.source(index),
            window: Some(Window {
                start: tick,
                end: tick,
            }),
        })
    }

    /// The ticks from the start of a window to the end of the one before it, if that one holds its start.
    fn shared_ticks(&self, index: usize) -> Option<i64> {
        let [earlier, own] = [self.parts[index.checked_sub(1)?], self.parts[index]];
        let Window { start, end } = earlier.window.filter(|_| earlier.source == own.source)?;
        let own_start = own.window?.start;
        (start..=end)
            .contains(&own_start)
            .then_some(end - own_start)
    }

    /// Whether a formula that looks so far ahead would read many rows again and again.
    pub fn overlap_much(&self, horizon: f64) -> bool {
        // An odd step does not keep meeting the first window of a trace.
        let step = (self.len() / SAMPLE_SIZE) | 1;

        let mut shared_rows = 0;
        for index in (1..self.len()).step_by(step) {
            let Some(shared) = self.shared_ticks(index) else {
                continue;
            };
            let (start, end) = self.span(index);
            let read = self.clock(index).tick.count(horizon).min(end - start);
            let stride = start - self.span(index - 1).0;
            if 4 * stride < read {
                let share = shared.min(read) as f64 / (end - start) as f64;
                shared_rows += step * (share * self.size(index) as f64) as usize;
            }
        }
        shared_rows >= MIN_SHARED_IN_ALL.max(MIN_SHARED_ROWS * self.len())
    }
}

impl Batch {
    /// Points `samples` at the run that starts with a window, and gives the indices of its windows. A
    /// run of only one is not viewed.
    pub fn view_run<'a>(&'a self, first: usize, samples: &mut Samples<'a>) -> Range<usize> {
        let Storage::Resident(resident) = &self.storage else {
            return first..first + 1;
        };

        let Run { members, part } = self.traces.run_from(first);
        if members.len() > 1 {
            resident.view_part(&self.traces, part, samples);
        }
        members
    }

    /// A batch in which a term takes the same values as in this one, with far fewer rows to read.
    /// `None` if there is none.
    pub fn joined(&self, term: &CoreTerm) -> Option<Self> {
        let traces = &self.traces;
        let Storage::Resident(resident) = &self.storage else {
            return None;
        };
        if !traces.overlap_much(f64::INFINITY) || !term.find_terms(is_an_end).is_empty() {
            return None;
        }

        let mut parts = Vec::new();
        let mut first = 0;
        while first < traces.len() {
            let Run { members, part } = traces.run_from(first);
            parts.push(part);
            first = members.end;
        }
        // A window that starts or ends on a line between two rows has a value of its own there.
        if term.slopes() {
            parts.extend((0..traces.len()).flat_map(|index| traces.ends_between_rows(index)));
        }

        Some(Self {
            traces: traces.with_parts(parts),
            context: self.context.clone(),
            storage: Storage::Resident(resident.clone()),
            summaries: self.summaries.clone(),
        })
    }
}

fn is_an_end(term: &CoreTerm) -> bool {
    matches!(
        term.kind(),
        CoreTermKind::Initial(_) | CoreTermKind::Final(_)
    )
}
