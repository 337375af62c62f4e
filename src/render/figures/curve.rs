//! Something that has a value over time in each of some traces, and the line that shows it.

use std::sync::Arc;

use crate::base::context::Context;
use crate::base::diagnostic::{Result, Span};
use crate::data::batch::{Batch, Traces};
use crate::data::traces::Column;
use crate::engine::job::Runner;
use crate::logic::{CoreTerm, Samples, Term};
use crate::render::plot::Point;

/// Two samples that are less than this share of the panel apart may be joined by a slope.
const CLOSE: f64 = 0.03;

pub struct Curve {
    pub name: String,
    source: Source,
}

enum Source {
    Column(Arc<Column>),
    /// A term, and a batch in memory that has its inputs.
    Term(CoreTerm, Batch),
}

impl Curve {
    /// One for each column of numbers. `span` is where the traces are written.
    pub fn of_columns(context: &Context, traces: &Traces, span: Span) -> Result<Vec<Self>> {
        let in_memory = traces.check_in_memory();
        in_memory.map_err(|error| error.at_span(span))?;

        let mut curves = Vec::new();
        for (name, column) in traces.columns() {
            // A column of words is passed over, but a cancelled read must not be taken for one.
            context.checkpoint()?;
            if let Ok(column) = column {
                let source = Source::Column(column);
                curves.push(Self { name, source });
            }
        }
        Ok(curves)
    }

    pub fn of_term(runner: Runner, traces: &Traces, name: String, term: &Term) -> Result<Self> {
        let span = term.span();
        let terms = std::slice::from_ref(term);

        // Lines are drawn in no order, so a batch must be in memory.
        let source = if term.as_signal().is_none() {
            let (mut lowered, batch) = runner.terms(traces, terms)?;
            Source::Term(lowered.remove(0), batch.in_memory(span)?)
        } else if traces.is_in_memory() {
            // A column can be drawn even where some traces have no value in it.
            Source::Column(traces.column(term)?)
        } else {
            let batch = Batch::new(runner.context, traces, terms)?;
            Source::Term(CoreTerm::input(0, span), batch.in_memory(span)?)
        };
        Ok(Self { name, source })
    }

    /// The times and values of one trace. The last value holds to its end.
    ///
    /// A cancelled context gets none, so that a figure that is not wanted is soon done.
    pub fn samples(&self, context: &Context, traces: &Traces, trace: usize) -> Vec<Point> {
        if context.is_cancelled() {
            return Vec::new();
        }

        let ticks_per_unit = traces.clock(trace).tick.per_unit();
        let mut points = match &self.source {
            Source::Column(column) => column_samples(column, traces, trace),
            Source::Term(term, batch) => term_samples(term, batch, trace),
        };

        if let Some(&[time, value]) = points.last() {
            let (start, end) = traces.span(trace);
            let duration = (end - start) as f64 / ticks_per_unit;
            if time != duration {
                points.push([duration, value]);
            }
        }
        points
    }
}

fn column_samples(column: &Column, traces: &Traces, trace: usize) -> Vec<Point> {
    let values = column.values(traces.source(trace));
    let clock = traces.clock(trace);
    let ticks_per_unit = clock.tick.per_unit();
    let ticks = column.ticks(traces.source(trace), clock);
    let (start, end) = traces.span(trace);

    // A window starts with the value that was last given.
    let begun = ticks.partition_point(|tick| *tick <= start);
    let latest = values[..begun].iter().rposition(|value| !value.is_nan());
    let rows = latest.unwrap_or(begun)..ticks.partition_point(|tick| *tick <= end);

    let given = rows.filter(|row| !values[*row].is_nan());
    let points = given.map(|row| [elapsed(ticks[row], start, ticks_per_unit), values[row]]);
    points.collect()
}

fn term_samples(term: &CoreTerm, batch: &Batch, trace: usize) -> Vec<Point> {
    let mut samples = Samples::default();
    batch.view(trace, &mut samples);
    let ticks_per_unit = samples.tick.per_unit();

    // A term is NaN where it is unknown.
    let rows = samples.ticks.iter().zip(term.stream(&samples, &[]));
    let known = rows.filter(|(_, value)| !value.is_nan());
    let points = known.map(|(tick, value)| [elapsed(*tick, samples.origin, ticks_per_unit), value]);
    points.collect()
}

/// A sample from before the start holds at the start.
fn elapsed(tick: i64, start: i64, ticks_per_unit: f64) -> f64 {
    (tick - start).max(0) as f64 / ticks_per_unit
}

/// Draws each sample as held until the next, on a panel that spans the time `longest`.
///
/// Samples so close that a slope looks much the same are joined straight, since a crowd of small steps
/// looks like noise.
pub fn stepped(samples: &[Point], longest: f64) -> Vec<Point> {
    let mut line = Vec::from_iter(samples.first().copied());
    for index in 1..samples.len() {
        let [before, held] = samples[index - 1];
        let [time, value] = samples[index];

        // Flags and counts always step, and so does a set point that goes from one level to another.
        let is_far = time - before > CLOSE * longest;
        if is_far || (is_whole(held) && is_whole(value)) || changes_level(samples, index) {
            line.push([time, held]);
        }
        line.push([time, value]);
    }
    line
}

fn is_whole(value: f64) -> bool {
    value.is_infinite() || value == value as i64 as f64
}

/// Whether the line is flat both before and after the step up to a sample.
fn changes_level(samples: &[Point], index: usize) -> bool {
    let around = samples.get(index.wrapping_sub(2)..index + 2);
    matches!(around, Some([a, b, c, d]) if a[1] == b[1] && c[1] == d[1])
}
