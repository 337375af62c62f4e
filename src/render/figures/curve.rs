//! Something that has a value over time in each of some traces, and the line that shows it.

use std::sync::Arc;

use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::data::batch::Traces;
use crate::data::traces::Column;
use crate::engine::job::Runner;
use crate::logic::{Term, rows_through};
use crate::mining::Sampler;
use crate::render::plot::{Point, Weight};

/// Two samples that are less than this share of the panel apart may be joined by a slope.
const CLOSE: f64 = 0.03;

pub struct Curve {
    pub name: String,
    pub unit: Option<String>,
    source: Source,
}

enum Source {
    Column(Arc<Column>),
    /// It has one term.
    Term(Sampler),
}

impl Curve {
    pub fn of_term(runner: Runner, traces: &Traces, name: String, term: &Term) -> Result<Self> {
        let term = &traces.bind(term)?;
        let is_column = term.as_signal().is_some() && traces.is_in_memory();
        let column = is_column.then(|| traces.column(term)).transpose()?;

        let source = match column {
            Some(column) if !term.is_linear() && column.max_gap().is_none() => {
                Source::Column(column)
            }
            _ => match Sampler::new(runner, traces, std::slice::from_ref(term), term.span()) {
                Ok(sampler) => Source::Term(sampler),
                // A column can be drawn even where a query would refuse it, and the picture shows why.
                Err(error) => Source::Column(column.ok_or(error)?),
            },
        };
        Ok(Self {
            name,
            unit: traces.unit(term),
            source,
        })
    }

    pub fn label(&self) -> String {
        with_unit(self.bare_name(), self.unit.as_deref())
    }

    /// The name of a column may end in its unit, which a label must not give twice.
    pub fn bare_name(&self) -> &str {
        let opened = self.name.trim_end_matches([')', ']']);
        let before_unit = self
            .unit
            .as_ref()
            .and_then(|unit| opened.strip_suffix(unit));
        let bare = before_unit.and_then(|rest| rest.strip_suffix(['(', '[']));
        // In `abs(m)` the letter is a signal.
        let is_unit = bare.is_some_and(|bare| bare.ends_with(' ') || self.name.ends_with(']'));
        bare.filter(|_| is_unit).map_or(&self.name, str::trim_end)
    }

    /// The line of one trace, to its end. It is NaN where the value is unknown.
    ///
    /// A linear term is joined straight, and a held one steps. `longest` is the time that the panel spans.
    /// A cancelled context gets no line, so that a figure that is not wanted is soon done.
    pub fn line(
        &self,
        context: &Context,
        traces: &Traces,
        trace: usize,
        weight: Weight,
        longest: f64,
    ) -> Vec<Point> {
        if context.is_cancelled() {
            return Vec::new();
        }

        let ticks_per_unit = traces.clock(trace).tick.per_unit();
        let samples = match &self.source {
            Source::Column(column) => column_samples(column, traces, trace),
            Source::Term(sampler) => {
                let points = sampler.breakpoints(0, trace).into_iter();
                let timed = points.map(|point| (point.tick as f64 / ticks_per_unit, point));
                if sampler.is_linear(0) {
                    return timed
                        .flat_map(|(time, point)| [[time, point.approached], [time, point.taken]])
                        .collect();
                }
                timed.map(|(time, point)| [time, point.taken]).collect()
            }
        };

        // In a crowd of lines, small steps look like noise.
        let closest_step = match weight {
            Weight::Heavy => 0.0,
            Weight::Light => CLOSE * longest,
        };
        stepped(&samples, closest_step)
    }
}

/// `speed (km/h)`
pub fn with_unit(name: &str, unit: Option<&str>) -> String {
    match unit {
        Some(unit) => format!("{name} ({unit})"),
        None => name.into(),
    }
}

fn column_samples(column: &Column, traces: &Traces, trace: usize) -> Vec<Point> {
    let source = traces.source(trace);
    let clock = traces.clock(trace);
    let values = column.values(source);
    let ticks = column.ticks(source, clock);
    let ticks_per_unit = clock.tick.per_unit();
    let (start, end) = traces.span(trace);

    // A window starts with the value that was last given.
    let begun = rows_through(ticks, start);
    let latest = values[..begun].iter().rposition(|value| !value.is_nan());
    let rows = latest.unwrap_or(begun)..rows_through(ticks, end);

    let given = rows.filter(|row| !values[*row].is_nan());
    let points = given.map(|row| {
        [
            (ticks[row] - start).max(0) as f64 / ticks_per_unit,
            values[row],
        ]
    });
    let mut points: Vec<Point> = points.collect();

    let duration = (end - start) as f64 / ticks_per_unit;
    if let Some(&[time, value]) = points.last()
        && time != duration
    {
        points.push([duration, value]);
    }
    points
}

/// Draws each sample as held until the next, unless the two are no further apart than `closest_step`.
fn stepped(samples: &[Point], closest_step: f64) -> Vec<Point> {
    let mut line = Vec::from_iter(samples.first().copied());
    for index in 1..samples.len() {
        let [before, held] = samples[index - 1];
        let [time, value] = samples[index];

        // Flags and counts always step, and so does a set point that goes from one level to another.
        let is_far = time - before > closest_step;
        if is_far
            || value.is_nan()
            || (is_whole(held) && is_whole(value))
            || changes_level(samples, index)
        {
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
