//! `summary` of binary logs: a row for each channel.
//!
//! Names, units and counts are in a log's catalog. Ranges and times take decoding every channel, so
//! they are left empty for large logs.

use std::ops::Range;

use rayon::prelude::*;
use serde_json::json;

use crate::base::context::Context;
use crate::base::diagnostic::{Result, counted};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::data::traces::{self, ChannelOutline, ColumnKind, range_and_gaps};

/// About half a second of decoding.
const MAX_DECODED_SAMPLES: usize = 10_000_000;
const MAX_EXPLAINED_CHANNELS: usize = 3;

/// `None` if the traces are not from logs.
pub fn table(context: &Context, traces: &Traces) -> Result<Option<Table>> {
    let Some(channels) = traces.channels() else {
        return Ok(None);
    };
    let total: usize = channels.iter().map(|channel| channel.samples).sum();
    let mut notes = vec![counted(channels.len(), "channel")];

    let mut rows: Vec<Row> = channels.iter().map(Row::unread).collect();
    if total <= MAX_DECODED_SAMPLES {
        let columns = traces.columns();
        context.checkpoint()?;
        rows.par_iter_mut()
            .zip(&columns)
            .for_each(|(row, (_, column))| {
                if let Ok(column) = column {
                    *row = Row::of(traces, column);
                }
            });

        let numeric = channels
            .iter()
            .zip(&columns)
            .filter(|(it, _)| it.kind.is_some());
        let faults = numeric.filter_map(|(_, (_, column))| column.as_ref().err());
        for fault in faults.take(MAX_EXPLAINED_CHANNELS) {
            notes.push(format!("not read: {}", fault.message));
        }
    } else {
        notes.push(format!(
            "the {total} samples were not decoded, so the counts are those of whole files"
        ));
    }

    let mut table = Table::default()
        .with("column", Column::texts(traces.column_names()))
        .with("type", Column::texts(channels.iter().map(type_name)))
        .with("unit", Column::texts(channels.iter().map(|it| it.unit)))
        .with("min", numbers(&rows, |it| it.min))
        .with("max", numbers(&rows, |it| it.max))
        .with("samples", numbers(&rows, |it| it.samples as f64))
        .with("start", numbers(&rows, |it| it.start))
        .with("end", numbers(&rows, |it| it.end));
    table.notes = notes;
    table.extras.insert("samples".into(), json!(total));
    Ok(Some(table))
}

fn type_name(channel: &ChannelOutline) -> &'static str {
    match channel.kind {
        Some(ColumnKind::Real) => "real",
        Some(ColumnKind::Bool) => "bool",
        None => "text",
    }
}

/// NaN is an empty cell of the table. `min` and `max` pass over it, so it serves as "none so far".
struct Row {
    samples: usize,
    min: f64,
    max: f64,
    /// The times of its first sample and its last.
    start: f64,
    end: f64,
}

impl Row {
    const EMPTY: Self = Self {
        samples: 0,
        min: f64::NAN,
        max: f64::NAN,
        start: f64::NAN,
        end: f64::NAN,
    };

    fn unread(channel: &ChannelOutline) -> Self {
        Self {
            samples: channel.samples,
            ..Self::EMPTY
        }
    }

    fn of(traces: &Traces, column: &traces::Column) -> Self {
        let mut order = Vec::from_iter(0..traces.len());
        order.sort_by_key(|trace| (traces.source(*trace), traces.span(*trace)));

        let mut row = Self::EMPTY;
        for windows in order.chunk_by(|a, b| traces.source(*a) == traces.source(*b)) {
            // Windows may overlap, and each sample counts once.
            let mut counted = 0;
            for trace in windows {
                let rows = traces.rows_of(column, *trace);
                if rows.end > counted {
                    row.add(traces, column, *trace, rows.start.max(counted)..rows.end);
                    counted = rows.end;
                }
            }
        }
        row
    }

    fn add(&mut self, traces: &Traces, column: &traces::Column, trace: usize, rows: Range<usize>) {
        let clock = traces.clock(trace);
        let ticks = &column.ticks(traces.source(trace), clock)[rows.clone()];
        let values = &column.values(traces.source(trace))[rows];
        let Some(first) = values.iter().position(|value| !value.is_nan()) else {
            return;
        };
        let last = values.iter().rposition(|it| !it.is_nan()).unwrap_or(first);

        let ((min, max), _) = range_and_gaps(values);
        self.samples += values.iter().filter(|value| !value.is_nan()).count();
        self.min = self.min.min(min);
        self.max = self.max.max(max);
        self.start = self.start.min(clock.tick.time(ticks[first]));
        self.end = self.end.max(clock.tick.time(ticks[last]));
    }
}

fn numbers(rows: &[Row], field: fn(&Row) -> f64) -> Column {
    Column::Numbers(rows.iter().map(field).collect())
}
