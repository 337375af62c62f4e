//! A formula's inputs on traces that are in memory.
//!
//! Inputs are computed once for each whole trace, however many windows overlap in it.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::packed::Packed;
use super::regular::Regular;
use super::resampled::{Raw, Resampled, owner};
use super::selection::{Part, Traces};
use super::series::extent_of;
use super::signals::Signals;
use super::terms::Terms;
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Result;
use crate::data::traces::Column;
use crate::logic::{Extent, Samples, Term, rows_through};

/// What is known of one input over some traces.
#[derive(Clone, Copy)]
pub struct InputSummary {
    pub extent: Extent,
    /// Whether it is unknown at some time of some trace.
    pub has_gaps: bool,
}

impl InputSummary {
    pub const NOTHING: Self = Self {
        extent: Extent::EMPTY,
        has_gaps: false,
    };

    /// Takes in the summaries of the same inputs over more traces.
    pub fn add_all(summaries: &mut [Self], more: &[Self]) {
        for (summary, other) in summaries.iter_mut().zip(more) {
            summary.extent = summary.extent.hull(other.extent);
            summary.has_gaps |= other.has_gaps;
        }
    }
}

pub struct Resident {
    /// For each input, its column if it is a plain signal.
    columns: Vec<Option<Arc<Column>>>,
    /// For each input, its values if it is a term that needs no resampling. It is empty if none is.
    packed: Vec<Option<Packed>>,
    /// For each input, the one that approaches it, if any does.
    owners: Vec<Option<usize>>,
    /// For each trace of the dataset, unless the batch has no part of it. It is empty when every
    /// column can be read as it is.
    resampled: Vec<Option<Resampled>>,
}

impl Resident {
    pub fn new(context: &Context, traces: &Traces, inputs: &[Term]) -> Result<Self> {
        let signals = Signals::read(context, traces, inputs)?;
        Self::on_own_rows(&signals, inputs).map_or_else(|| Self::resampled(&signals, inputs), Ok)
    }

    /// No input is computed yet.
    fn bare(signals: &Signals, inputs: &[Term]) -> Self {
        let columns = inputs.iter().map(|input| signals.column(input).cloned());
        Self {
            columns: columns.collect(),
            packed: Vec::new(),
            owners: Vec::from_iter((0..inputs.len()).map(|input| owner(inputs, input))),
            resampled: Vec::new(),
        }
    }

    /// The usual case, which copies no signal. `None` if some input needs other rows than its trace's.
    pub(super) fn on_own_rows(signals: &Signals, inputs: &[Term]) -> Option<Self> {
        let traces = signals.traces;
        let bare = Self::bare(signals, inputs);

        let mut terms = Vec::new();
        for (input, term) in inputs.iter().enumerate() {
            terms.push(match (bare.owners[input], &bare.columns[input]) {
                (Some(owner), _) if is_continuous(bare.columns[owner].as_ref()?, traces) => None,
                (None, Some(column)) if column.is_always_known() => None,
                (None, None) => Some(Regular::of(signals, term)?),
                _ => return None,
            });
        }

        let lacks_rows = !terms.is_empty()
            && (terms.iter()).all(|term| term.as_ref().is_some_and(|it| !it.has_every_row()));
        if lacks_rows || has_early_window(traces) {
            return None;
        }
        Some(Self {
            packed: packed(signals, &terms)?,
            ..bare
        })
    }

    pub(super) fn resampled(signals: &Signals, inputs: &[Term]) -> Result<Self> {
        let traces = signals.traces;
        let bare = Self::bare(signals, inputs);

        let asked = asked_ticks(traces).into_par_iter().enumerate();
        let resampled = asked.map(|(source, asked)| {
            let Some(asked) = asked else { return Ok(None) };
            let raw = raw(traces, &bare.columns, source);
            let trace = signals.in_trace(source);
            trace.check_no_silence(&asked)?;

            let lead = (-asked.start).max(0);
            Resampled::new(&Terms::of_trace(&trace), &raw, inputs, lead).map(Some)
        });
        // Every result is collected first, so that the error is the same on any number of threads.
        let resampled: Vec<Result<_>> = resampled.collect();
        Ok(Self {
            resampled: resampled.into_iter().collect::<Result<_>>()?,
            ..bare
        })
    }

    /// Adds an input for each of some that have gaps, which marks them.
    pub fn mark_gaps(
        &mut self,
        context: &Context,
        traces: &Traces,
        inputs: &[usize],
    ) -> Result<(), Cancelled> {
        let slots = self.resampled.par_iter_mut().enumerate();
        slots.try_for_each(|(source, slot)| {
            context.checkpoint().map(|()| {
                let raw = raw(traces, &self.columns, source);
                *slot = slot.take().map(|it| it.with_gaps_marked(&raw, inputs));
            })
        })?;

        // No column of the dataset stands behind the new inputs.
        self.columns.extend(inputs.iter().map(|_| None));
        self.owners.resize(self.columns.len(), None);
        Ok(())
    }

    pub fn inputs(&self) -> usize {
        self.columns.len()
    }

    /// Whether an input is unknown at some time of some trace.
    pub fn has_gaps(&self, input: usize) -> bool {
        let mut traces = self.resampled.iter().flatten();
        traces.any(|trace| !trace.gaps_of(input).is_empty())
    }

    pub fn extent(&self, input: usize) -> Extent {
        // Filling empty cells adds no value that the column did not have.
        if let Some(column) = &self.columns[input] {
            let (low, high) = column.range();
            return Extent::new(low, high);
        }

        if let Some(Some(packed)) = self.packed.get(input) {
            return packed.extent;
        }

        let traces = self.resampled.par_iter().flatten();
        let columns = traces.filter_map(|trace| trace.columns[input].as_deref());
        let own = columns
            .map(extent_of)
            .reduce(|| Extent::EMPTY, Extent::hull);
        self.owners[input].map_or(own, |owner| own.hull(self.extent(owner)))
    }

    /// Whether every input is a column as it was read.
    pub fn is_plain(&self) -> bool {
        self.resampled.is_empty() && self.packed.is_empty()
    }

    /// What is known of each input in some rows of the one trace.
    pub fn summaries_of(&self, samples: &Samples) -> Vec<InputSummary> {
        let trace = self.resampled.first().and_then(Option::as_ref);
        let summaries = samples.columns.iter().enumerate().map(|(input, values)| {
            let gaps = trace.map_or(&[][..], |trace| trace.gaps_of(input));
            let is_plain = self.is_plain() || self.columns[input].is_some();
            InputSummary {
                extent: if is_plain {
                    self.extent(input)
                } else {
                    extent_of(values)
                },
                has_gaps: gaps
                    .iter()
                    .any(|gap| gap.start <= samples.end && samples.origin < gap.end),
            }
        });
        summaries.collect()
    }

    /// The values of an input in a whole trace of the dataset, unless they are another input's.
    #[inline]
    fn values(&self, source: usize, input: usize) -> Option<&[f64]> {
        let resampled = self.resampled.get(source).and_then(Option::as_ref);
        let own = resampled.and_then(|trace| trace.columns[input].as_deref());
        own.or_else(|| match &self.columns[input] {
            Some(column) => Some(column.values(source)),
            None => Some(self.packed.get(input)?.as_ref()?.values(source..source + 1)),
        })
    }

    pub fn view<'a>(&'a self, traces: &'a Traces, index: usize, samples: &mut Samples<'a>) {
        self.view_part(traces, traces.parts[index], samples);
    }

    /// As `Batch::view_following`.
    pub fn view_following<'a>(
        &'a self,
        traces: &Traces,
        index: usize,
        limit: usize,
        columns: &mut Vec<&'a [f64]>,
    ) -> usize {
        let Part { source, window } = traces.parts[index];
        let has_lines = self.owners.iter().any(Option::is_some);
        if window.is_some() || has_lines || !self.resampled.is_empty() {
            return 0;
        }

        let clock = traces.dataset.clock(source);
        let mut end = traces.dataset.next_clock(source).min(source + 1 + limit);
        columns.clear();
        for (input, column) in self.columns.iter().enumerate() {
            let (count, values) = match (column, self.packed.get(input)) {
                (Some(column), _) => column.end_to_end(source..end),
                (None, Some(Some(packed))) => (end - source, packed.values(source..end)),
                _ => return 0,
            };
            end = source + count;
            columns.push(values.get(clock.ticks.len()..).unwrap_or_default());
        }

        let later = traces.parts[index + 1..].iter().zip(source + 1..end);
        let alike = later.take_while(|(part, next)| part.source == *next && part.window.is_none());
        alike.count()
    }

    #[inline]
    pub(super) fn view_part<'a>(
        &'a self,
        traces: &'a Traces,
        part: Part,
        samples: &mut Samples<'a>,
    ) {
        let clock = traces.dataset.clock(part.source);
        let resampled = self.resampled.get(part.source).and_then(Option::as_ref);
        let own_ticks = resampled.and_then(|trace| trace.ticks.as_deref());
        let ticks = own_ticks.unwrap_or(&clock.ticks);

        // The span counts on the trace's own clock, and the rows on one that may start earlier.
        let lead = resampled.map_or(0, |trace| trace.lead);
        let (start, last) = traces.span_of(part);
        let origin = start + lead;
        let end = last + lead;
        let rows = match part.window {
            // A window begins with the row whose values hold at its start.
            Some(_) => rows_through(ticks, origin) - 1..rows_through(ticks, end),
            None => 0..ticks.len(),
        };

        samples.columns.clear();
        for (input, owner) in self.owners.iter().enumerate() {
            let own = self.values(part.source, input);
            if let Some(values) = own.or_else(|| Some(&self.values(part.source, (*owner)?)?[1..])) {
                // Nothing is approached from the trace's last row.
                samples
                    .columns
                    .push(&values[rows.start..rows.end.min(values.len())]);
            }
        }

        let ends_between_rows = ticks[rows.end - 1] < end;
        let next_tick = ticks.get(rows.end).filter(|_| ends_between_rows);
        samples.next_tick = next_tick.copied().unwrap_or(0);
        samples.ticks = &ticks[rows];
        samples.origin = origin;
        samples.end = end;
        samples.tick = clock.tick;
    }
}

/// The values of each term that is given. `None` if one needs rows of its own.
fn packed(signals: &Signals, terms: &[Option<Regular>]) -> Option<Vec<Option<Packed>>> {
    if terms.iter().all(Option::is_none) {
        return Some(Vec::new());
    }

    let Signals {
        context, traces, ..
    } = signals;
    let mut are_asked = vec![false; traces.dataset.len()];
    for part in traces.parts.iter() {
        are_asked[part.source] = true;
    }

    let all = terms.iter().map(|term| match term {
        Some(term) => Packed::new(context, &traces.dataset, term, &are_asked).map(Some),
        None => Some(None),
    });
    all.collect()
}

fn raw<'a>(traces: &'a Traces, columns: &'a [Option<Arc<Column>>], source: usize) -> Raw<'a> {
    let cells = columns
        .iter()
        .map(|column| Some(column.as_ref()?.values(source)));
    Raw {
        ticks: &traces.dataset.clock(source).ticks,
        columns: cells.collect(),
    }
}

/// Whether inputs are all signals that are read as they are stored, on traces that are on disk.
pub fn are_stored_plain(traces: &Traces, inputs: &[Term]) -> bool {
    let has_no_limit = traces.dataset.stated_max_gap().is_none_or(f64::is_infinite);
    let mut signals = inputs.iter().map(|input| {
        let signal = input.as_signal().filter(|_| !input.is_linear())?;
        let (declared, reading) = signal.source();
        let column = traces.overrides.get(&signal.name).unwrap_or(&declared);
        // A pass reports any error, with the place where the signal is needed.
        traces.dataset.column_summary(column, &reading).ok()?
    });
    has_no_limit && !has_early_window(traces) && signals.all(|it| it.is_some_and(|it| !it.has_gaps))
}

/// Whether each line between its samples leads to the next one.
fn is_continuous(column: &Column, traces: &Traces) -> bool {
    let (low, high) = column.range();
    let mut sources = 0..traces.dataset.len();
    low.is_finite() && high.is_finite() && sources.all(|source| column.jumps(source).is_empty())
}

/// Whether some window starts before its trace does.
fn has_early_window(traces: &Traces) -> bool {
    let mut windows = traces.parts.iter().filter_map(|part| part.window);
    windows.any(|window| window.start < 0)
}

/// For each trace of the dataset, the ticks from the start of its first window to the end of its last.
pub fn asked_ticks(traces: &Traces) -> Vec<Option<Range<i64>>> {
    let mut asked = vec![None; traces.dataset.len()];
    for index in 0..traces.len() {
        let (start, end) = traces.span(index);
        let known: &mut Range<i64> = asked[traces.source(index)].get_or_insert(start..end);
        *known = known.start.min(start)..known.end.max(end);
    }
    asked
}
