//! A formula's inputs on traces that are in memory.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Traces;
use super::average::Spacing;
use super::sampling::{Silence, silence};
use super::series::{Aligned, Series};
use super::terms::Source;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::traces::{Column, range_and_gaps};
use crate::logic::{Expr, Extent, Op, Samples, rows_through};

pub struct Held {
    /// The column of each input that is a plain signal.
    columns: Vec<Option<Arc<Column>>>,
    /// For each trace of the dataset; empty when every column can be read as it is.
    resampled: Vec<Option<Resampled>>,
}

/// A whole trace on the clock of a formula's inputs. `None` is what the dataset has already.
struct Resampled {
    /// What is added to each tick, so that a window that starts before its trace starts at 0 or later.
    lead: i64,
    ticks: Option<Vec<i64>>,
    columns: Vec<Option<Vec<f64>>>,
    /// The inputs that are at times unknown.
    with_gaps: Vec<usize>,
}

impl Held {
    pub fn new(traces: &Traces, inputs: &[Expr]) -> Result<Self> {
        let mut signals: Vec<(Expr, Arc<Column>)> = Vec::new();
        for signal in inputs.iter().flat_map(|input| input.find(is_signal)) {
            if !signals.iter().any(|(known, _)| known == signal) {
                signals.push((signal.clone(), traces.column(signal)?));
            }
        }
        traces.check_distinct(signals.iter().map(|(signal, _)| signal))?;

        if traces.has_every_event {
            inputs.iter().try_for_each(check_needs_no_samples)?;
        }

        let columns = inputs.iter().map(|input| {
            signals
                .iter()
                .find(|(signal, _)| signal == input)
                .map(|(_, column)| column.clone())
        });
        let mut held = Self {
            columns: columns.collect(),
            resampled: Vec::new(),
        };
        let starts_early = traces
            .parts
            .iter()
            .any(|part| part.window.is_some_and(|(start, _)| start < 0));
        if !starts_early
            && held
                .columns
                .iter()
                .all(|column| column.as_deref().is_some_and(is_always_known))
        {
            return Ok(held);
        }

        let dataset = &traces.dataset;
        let rows = traces.samples();
        let resampled = asked_ticks(traces)
            .into_par_iter()
            .enumerate()
            .map(|(trace, asked)| {
                let source = Source {
                    name: dataset.name(trace),
                    clock: dataset.clock(trace),
                    trace,
                    signals: &signals,
                    spacing: if traces.has_every_event {
                        Spacing::Events
                    } else {
                        Spacing::Samples
                    },
                    share: dataset.clock(trace).ticks.len() as f64 / rows as f64,
                };
                asked
                    .map(|asked| held.resample(&source, inputs, &asked))
                    .transpose()
            });
        // Every result is collected first, so that the error is the same on any number of threads.
        let resampled: Vec<Result<_>> = resampled.collect();
        held.resampled = resampled.into_iter().collect::<Result<_>>()?;
        Ok(held)
    }

    fn resample(&self, source: &Source, inputs: &[Expr], asked: &Range<i64>) -> Result<Resampled> {
        for (signal, column) in source.signals {
            if column.max_gap().is_none()
                && column.has_gaps()
                && inputs.iter().any(|input| reads_value(input, signal))
            {
                let samples = source.signal(signal, column)?.ticks;
                if let Some(silence) = silence(&samples, &source.clock.ticks, asked) {
                    return Err(fell_silent(source, signal, &silence));
                }
            }
        }

        let lead = (-asked.start).max(0);
        let series = inputs.iter().map(|input| match input.op() {
            Op::Gaps => Ok(source
                .series(&input[0])?
                .led_by(lead, source.end())
                .numbered_gaps()),
            _ => Ok(source.series(input)?.led_by(lead, source.end()).filled()),
        });
        let series: Vec<Series> = series.collect::<Result<_>>()?;
        let with_gaps = (0..series.len())
            .filter(|input| !series[*input].gaps.is_empty())
            .collect();

        let Aligned { mut ticks, columns } = Series::align(series);
        if ticks[0] > 0 {
            ticks.to_mut()[0] = 0;
        }

        let columns = columns
            .into_iter()
            .zip(&self.columns)
            .map(|(values, column)| {
                unless_raw(
                    values,
                    column.as_ref().map(|column| column.values(source.trace)),
                )
            });
        let ticks = unless_raw(ticks, Some(&source.clock.ticks));
        Ok(Resampled {
            lead,
            ticks,
            columns: columns.collect(),
            with_gaps,
        })
    }

    /// Whether an input is unknown at some time of some trace.
    pub fn has_gaps(&self, input: usize) -> bool {
        self.resampled
            .iter()
            .flatten()
            .any(|trace| trace.with_gaps.contains(&input))
    }

    pub fn extent(&self, input: usize) -> Extent {
        if let Some((low, high)) = self.columns[input].as_ref().map(|column| column.range()) {
            return Extent::new(low, high);
        }
        let of_values = |values: &[f64]| {
            let ((low, high), may_be_nan) = range_and_gaps(values);
            Extent {
                low,
                high,
                may_be_nan,
            }
        };
        let columns = self.resampled.par_iter().flatten();
        let extents = columns
            .filter_map(|trace| trace.columns[input].as_deref())
            .map(of_values);
        extents.reduce(|| Extent::EMPTY, Extent::hull)
    }

    pub fn view<'a>(&'a self, traces: &'a Traces, index: usize, samples: &mut Samples<'a>) {
        let part = traces.parts[index];
        let clock = traces.dataset.clock(part.trace);
        let resampled = self.resampled.get(part.trace).and_then(Option::as_ref);
        let ticks = resampled
            .and_then(|trace| trace.ticks.as_deref())
            .unwrap_or(&clock.ticks);

        let lead = resampled.map_or(0, |trace| trace.lead);
        let (start, last) = traces.span(index);
        let origin = start + lead;
        let end = last + lead;
        let rows = match part.window {
            Some(_) => rows_through(ticks, origin) - 1..rows_through(ticks, end),
            None => 0..ticks.len(),
        };

        samples.columns.clear();
        for (input, column) in self.columns.iter().enumerate() {
            let own = resampled.and_then(|trace| trace.columns[input].as_deref());
            let values = own.or_else(|| column.as_ref().map(|column| column.values(part.trace)));
            samples
                .columns
                .extend(values.map(|values| &values[rows.clone()]));
        }
        samples.ticks = &ticks[rows];
        samples.origin = origin;
        samples.end = end;
        samples.tick = clock.tick;
    }
}

fn is_signal(term: &Expr) -> bool {
    matches!(term.op(), Op::Signal(_))
}

fn is_always_known(column: &Column) -> bool {
    !column.has_gaps() && column.max_gap().is_none_or(f64::is_infinite)
}

/// `age` reads only when a signal was sampled, and is the way to ask about its silences.
fn reads_value(term: &Expr, signal: &Expr) -> bool {
    let mut operands = term.operands().iter();
    term == signal || (*term.op() != Op::Age && operands.any(|each| reads_value(each, signal)))
}

/// A count that jumps has no slope, and the time between two events is no sampling step.
fn check_needs_no_samples(term: &Expr) -> Result<()> {
    let (problem, hint) = match term.op() {
        Op::Deriv if jumps(&term[0]) => (
            "a model's counts jump, so they have no `deriv`",
            "`(X - shift(X, -d)) / d` is the rate of change over a time d; or sample the runs, with the `every:` of `simulate`",
        ),
        Op::Age => (
            "a model's run is not sampled, so its signals have no `age`",
            "sample the runs, with the `every:` of `simulate`",
        ),
        _ => return term.operands().iter().try_for_each(check_needs_no_samples),
    };
    Err(Diagnostic::error(term.span(), problem).hint(hint))
}

fn jumps(term: &Expr) -> bool {
    let is_smooth = matches!(term.op(), Op::MovingAverage | Op::Initial | Op::Final);
    is_signal(term) || (!is_smooth && term.operands().iter().any(jumps))
}

/// For each trace of the dataset, the ticks from the start of its first window to the end of its last.
fn asked_ticks(traces: &Traces) -> Vec<Option<Range<i64>>> {
    let mut asked = vec![None; traces.dataset.len()];
    for index in 0..traces.len() {
        let (start, end) = traces.span(index);
        let known: &mut Range<i64> = asked[traces.source(index)].get_or_insert(start..end);
        *known = known.start.min(start)..known.end.max(end);
    }
    asked
}

fn unless_raw<T: Clone>(own: Cow<[T]>, raw: Option<&[T]>) -> Option<Vec<T>> {
    let is_raw = raw.is_some_and(|raw| std::ptr::eq(&*own, raw));
    (!is_raw).then(|| own.into_owned())
}

fn fell_silent(source: &Source, signal: &Expr, silence: &Silence) -> Diagnostic {
    let [step, from, to] = [silence.step, silence.ticks.start, silence.ticks.end]
        .map(|ticks| shortest(source.clock.tick.time(ticks)));
    let message = format!(
        "`{}` is sampled every {step}, but has a gap from t = {from} to {to} in trace `{}`",
        signal.reading(),
        source.name
    );
    Diagnostic::error(signal.span(), message).hint(
        "give `load` a `max_gap:`, the time after which a sample is too old to count; `max_gap: inf` holds it for ever",
    )
}
