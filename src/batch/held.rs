//! A formula's inputs on traces that are in memory.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::Traces;
use super::series::{Series, Source};
use crate::diagnostic::{Diagnostic, Result};
use crate::logic::{Expr, Extent, Op, Samples, rows_through};
use crate::traces::{Column, range_and_gaps};

pub struct Held {
    /// The column of each input that is a plain signal.
    columns: Vec<Option<Arc<Column>>>,
    /// For each trace of the dataset; empty when every column can be read as it is.
    resampled: Vec<Option<Resampled>>,
}

/// A whole trace on the clock of a formula's inputs. `None` is what the dataset has already.
struct Resampled {
    origin: i64,
    ticks: Option<Vec<i64>>,
    columns: Vec<Option<Vec<f64>>>,
}

impl Held {
    pub fn new(traces: &Traces, inputs: &[Expr]) -> Result<Self> {
        let mut signals: Vec<(Expr, Arc<Column>)> = Vec::new();
        for signal in
            inputs.iter().flat_map(|input| input.find(|e| matches!(e.op(), Op::Signal(_))))
        {
            signals.push((signal.clone(), traces.column(signal)?));
        }
        traces.check_distinct(signals.iter().map(|(signal, _)| signal))?;
        let column = |input: &Expr| {
            signals.iter().find(|(signal, _)| signal == input).map(|(_, column)| column.clone())
        };
        let columns: Vec<Option<Arc<Column>>> = inputs.iter().map(column).collect();
        let mut batch = Self { columns, resampled: Vec::new() };
        if !batch
            .columns
            .iter()
            .all(|column| column.as_ref().is_some_and(|column| !column.has_gaps()))
        {
            batch.resample(traces, inputs, &signals)?;
        }
        Ok(batch)
    }

    fn resample(
        &mut self,
        traces: &Traces,
        inputs: &[Expr],
        signals: &[(Expr, Arc<Column>)],
    ) -> Result<()> {
        let dataset = &traces.dataset;
        let mut earliest_end: Vec<Option<(i64, usize)>> = vec![None; dataset.len()];
        for (index, part) in traces.parts.iter().enumerate() {
            let end = (traces.span(index).1, index);
            earliest_end[part.trace] =
                Some(earliest_end[part.trace].map_or(end, |known| known.min(end)));
        }
        let resample = |(trace, earliest_end): (usize, Option<(i64, usize)>)| {
            let Some((end, index)) = earliest_end else { return Ok(None) };
            let source =
                Source::new(dataset.clock(trace), trace, signals, end).map_err(|signal| {
                    let name = if let Op::Signal(signal) = signal.op() {
                        signal.name.as_str()
                    } else {
                        ""
                    };
                    Diagnostic::error(
                        signal.span(),
                        format!("`{name}` has no value in trace `{}`", traces.name(index)),
                    )
                    .hint(match traces.parts[index].window {
    Some(_) => "its first sample comes later; give `windows` a `start:` by which every signal has one",
    None => "all of its cells there are empty",
})
                })?;
            let (ticks, columns) =
                Series::align(inputs.iter().map(|input| source.series(input)).collect());
            let is_raw = |ticks: &[i64]| std::ptr::eq(ticks, &*dataset.clock(trace).ticks);
            let own = |(values, column): (Cow<[f64]>, &Option<Arc<Column>>)| {
                let is_raw = column
                    .as_ref()
                    .is_some_and(|column| std::ptr::eq(&*values, column.values(trace)));
                (!is_raw).then(|| values.into_owned())
            };
            let columns = columns.into_iter().zip(&self.columns).map(own).collect();
            Ok(Some(Resampled {
                origin: source.origin,
                ticks: (!is_raw(&ticks)).then(|| ticks.into_owned()),
                columns,
            }))
        };
        let results: Vec<Result<_>> =
            earliest_end.into_par_iter().enumerate().map(resample).collect();
        self.resampled = results.into_iter().collect::<Result<_>>()?;
        Ok(())
    }

    pub fn origin(&self, traces: &Traces, index: usize) -> i64 {
        let resampled = self.resampled.get(traces.source(index)).and_then(Option::as_ref);
        resampled.map_or(0, |trace| trace.origin).max(traces.span(index).0)
    }

    pub fn extent(&self, input: usize) -> Extent {
        if let Some((low, high)) = self.columns[input].as_ref().map(|column| column.range()) {
            return Extent::new(low, high);
        }
        let of_values = |values: &[f64]| {
            let ((low, high), may_be_nan) = range_and_gaps(values);
            Extent { low, high, may_be_nan }
        };
        let columns = self.resampled.par_iter().flatten();
        let extents = columns.filter_map(|trace| trace.columns[input].as_deref()).map(of_values);
        extents.reduce(|| Extent::EMPTY, Extent::hull)
    }

    pub fn view<'a>(&'a self, traces: &'a Traces, index: usize, samples: &mut Samples<'a>) {
        let part = traces.parts[index];
        let (clock, resampled) = (
            traces.dataset.clock(part.trace),
            self.resampled.get(part.trace).and_then(Option::as_ref),
        );
        let ticks = resampled.and_then(|trace| trace.ticks.as_deref()).unwrap_or(&clock.ticks);
        let (origin, end) = (self.origin(traces, index), traces.span(index).1);
        let rows = match part.window {
            Some(_) => rows_through(ticks, origin) - 1..rows_through(ticks, end),
            None => 0..ticks.len(),
        };
        samples.columns.clear();
        for (input, column) in self.columns.iter().enumerate() {
            let own = resampled.and_then(|trace| trace.columns[input].as_deref());
            let values = own.or_else(|| column.as_ref().map(|column| column.values(part.trace)));
            samples.columns.extend(values.map(|values| &values[rows.clone()]));
        }
        (samples.ticks, samples.origin, samples.end, samples.exponent) =
            (&ticks[rows], origin, end, clock.exponent);
    }
}
