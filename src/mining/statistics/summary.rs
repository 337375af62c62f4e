//! `summary`: the number, lengths and sampling of some traces, and each column's range and gaps.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use serde_json::json;

use super::channels;
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Result, Span, counted};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::data::traces;

const MAX_LISTED_LABELS: usize = 10;
const MAX_EXPLAINED_COLUMNS: usize = 3;

/// A row for each column, and notes on the traces as a whole.
pub fn summary(context: &Context, traces: &Traces, span: Span) -> Result<Table> {
    traces
        .check_in_memory()
        .map_err(|error| error.at_span(span))?;
    let stretches = stretches(traces);
    if let Some(mut table) = channels::table(context, traces)? {
        table.notes.insert(0, counted(traces.len(), "trace"));
        table.extras.insert("traces".into(), json!(traces.len()));
        note_durations(&mut table, traces);
        note_labels(&mut table, traces);
        return Ok(table);
    }

    // A column whose reading was cancelled must not pass for text.
    let columns = traces.columns();
    context.checkpoint()?;

    let contents: Vec<Contents> = columns
        .par_iter()
        .map(|(_, column)| match column {
            Ok(column) => Contents::of(context, traces, &stretches, column),
            Err(_) => Ok(Contents::TEXT),
        })
        .collect::<Result<_>>()?;
    let names = Column::texts(columns.iter().map(|(name, _)| name));
    let mut table = contents_table(names, &contents);

    note_sizes(&mut table, traces, &stretches);
    note_durations(&mut table, traces);
    note_sampling(&mut table, traces, &stretches);
    note_labels(&mut table, traces);

    // One bad cell makes a column text, so its place is worth knowing.
    let faults = columns.iter().filter_map(|(_, it)| it.as_ref().err());
    for fault in faults.take(MAX_EXPLAINED_COLUMNS) {
        table.notes.push(format!("text: {}", fault.message));
    }
    Ok(table)
}

/// Rows of a loaded trace that the traces cover.
struct Stretch {
    /// One of the traces or windows that lie in it.
    trace: usize,
    rows: Range<usize>,
}

/// Windows that overlap are joined, so that each row counts once.
fn stretches(traces: &Traces) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = (0..traces.len())
        .into_par_iter()
        .map(|trace| Stretch {
            trace,
            rows: traces.rows(trace),
        })
        .collect();
    // Sorted by their starts, stretches that overlap are neighbours.
    stretches.sort_by_key(|stretch| (traces.source(stretch.trace), stretch.rows.start));

    stretches.dedup_by(|next, kept| {
        let overlaps = traces.source(next.trace) == traces.source(kept.trace)
            && next.rows.start < kept.rows.end;
        if overlaps {
            kept.rows.end = kept.rows.end.max(next.rows.end);
        }
        overlaps
    });
    stretches
}

/// What one column holds. NaN is an empty cell of the table.
struct Contents {
    kind: &'static str,
    samples: f64,
    empty: f64,
    min: f64,
    max: f64,
    /// The longest time from one value to the next, over empty cells. The ends of a trace count.
    longest_gap: f64,
}

impl Contents {
    const TEXT: Self = Self {
        kind: "text",
        samples: f64::NAN,
        empty: f64::NAN,
        min: f64::NAN,
        max: f64::NAN,
        longest_gap: f64::NAN,
    };

    fn of(
        context: &Context,
        traces: &Traces,
        stretches: &[Stretch],
        column: &traces::Column,
    ) -> Result<Self> {
        // `min` and `max` pass over NaN, so it serves as "none so far".
        let mut contents = Self {
            kind: if column.is_bool() { "bool" } else { "real" },
            samples: 0.0,
            empty: 0.0,
            ..Self::TEXT
        };

        for Stretch { trace, rows } in stretches {
            context.checkpoint()?;
            let clock = traces.clock(*trace);
            let source = traces.source(*trace);
            let ticks = column.ticks(source, clock);
            // A channel that was merged with a table keeps its own ticks.
            let rows = if column.is_apart(source) {
                traces.rows_of(column, *trace)
            } else {
                rows.clone()
            };

            let values = &column.values(source)[rows.clone()];
            if let Some(ticks) = contents.add(values, &ticks[rows]) {
                contents.longest_gap = contents.longest_gap.max(clock.tick.time(ticks));
            }
        }
        Ok(contents)
    }

    /// Counts the cells of one stretch, and returns its longest gap in ticks, if it has one.
    fn add(&mut self, values: &[f64], ticks: &[i64]) -> Option<i64> {
        let mut last_with_value = 0;
        let mut longest_gap = None;
        for (row, &value) in values.iter().enumerate() {
            if value.is_nan() {
                // The gap lasts at least until the next row.
                let next = (row + 1).min(values.len() - 1);
                longest_gap = longest_gap.max(Some(ticks[next] - ticks[last_with_value]));
                self.empty += 1.0;
            } else {
                last_with_value = row;
                self.samples += 1.0;
                self.min = self.min.min(value);
                self.max = self.max.max(value);
            }
        }
        longest_gap
    }
}

fn contents_table(names: Column, contents: &[Contents]) -> Table {
    Table::default()
        .with("column", names)
        .with("type", Column::texts(contents.iter().map(|it| it.kind)))
        .with("min", numbers(contents, |it| it.min))
        .with("max", numbers(contents, |it| it.max))
        .with("samples", numbers(contents, |it| it.samples))
        .with("empty", numbers(contents, |it| it.empty))
        .with("longest_gap", numbers(contents, |it| it.longest_gap))
}

fn numbers(contents: &[Contents], field: fn(&Contents) -> f64) -> Column {
    Column::Numbers(contents.iter().map(field).collect())
}

fn note_sizes(table: &mut Table, traces: &Traces, stretches: &[Stretch]) {
    let samples: usize = stretches.iter().map(|stretch| stretch.rows.len()).sum();
    let sizes = [counted(traces.len(), "trace"), counted(samples, "sample")];
    table.notes.push(sizes.join(", "));
    table.extras.insert("traces".into(), json!(traces.len()));
    table.extras.insert("samples".into(), json!(samples));
}

fn note_durations(table: &mut Table, traces: &Traces) {
    let durations = (0..traces.len()).map(|trace| traces.duration(trace));
    if let Some(spread) = Spread::of(durations) {
        spread.note(table, "duration", "");
    }
}

fn note_sampling(table: &mut Table, traces: &Traces, stretches: &[Stretch]) {
    let steps = stretches.iter().flat_map(|stretch| {
        let clock = traces.clock(stretch.trace);
        let pairs = clock.ticks[stretch.rows.clone()].windows(2);
        pairs.map(|pair| clock.tick.time(pair[1] - pair[0]))
    });
    if let Some(spread) = Spread::of(steps) {
        spread.note(table, "sampling", "every ");
    }
}

struct Spread {
    min: f64,
    /// Of two middle values, the lower.
    median: f64,
    max: f64,
}

/// Equal times in a row.
struct Run {
    time: f64,
    count: usize,
}

impl Spread {
    fn of(times: impl Iterator<Item = f64>) -> Option<Self> {
        // Most times repeat the one before, so there are far fewer runs to keep and to sort.
        let mut runs: Vec<Run> = Vec::new();
        times.for_each(|time| match runs.last_mut() {
            Some(run) if run.time == time => run.count += 1,
            _ => runs.push(Run { time, count: 1 }),
        });
        runs.par_sort_unstable_by(|a, b| a.time.total_cmp(&b.time));

        let total: usize = runs.iter().map(|run| run.count).sum();
        let mut seen = 0;
        let middle = runs.iter().find(|run| {
            seen += run.count;
            seen >= total.div_ceil(2)
        })?;

        Some(Self {
            min: runs.first()?.time,
            median: middle.time,
            max: runs.last()?.time,
        })
    }

    /// `lead` goes before the time when there is only one.
    fn note(self, table: &mut Table, name: &str, lead: &str) {
        let Self { min, median, max } = self;
        let extra = json!({"min": min, "median": median, "max": max});
        table.extras.insert(name.into(), extra);

        let [min, median, max] = [min, median, max].map(shortest);
        table.notes.push(if min == max {
            format!("{name}: {lead}{min}")
        } else {
            format!("{name}: from {min} to {max}, median {median}")
        });
    }
}

fn note_labels(table: &mut Table, traces: &Traces) {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for label in (0..traces.len()).filter_map(|trace| traces.class(trace)) {
        *counts.entry(label).or_default() += 1;
    }
    if counts.is_empty() {
        return;
    }

    let mut listed: Vec<String> = counts
        .iter()
        .take(MAX_LISTED_LABELS)
        .map(|(label, count)| format!("{label} ({count})"))
        .collect();
    if counts.len() > MAX_LISTED_LABELS {
        listed.push(format!("and {} more", counts.len() - MAX_LISTED_LABELS));
    }

    table.notes.push(format!("labels: {}", listed.join(", ")));
    table.extras.insert("labels".into(), json!(counts));
}
