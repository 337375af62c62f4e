//! Sorts the rows of a table into traces, each in time order.

use std::sync::Arc;

use super::clocks::{ClockBuilder, TraceClock};
use super::placement::{Placement, TraceRows};
use crate::base::decimal::Decimal;
use crate::data::cells::visit::Flow;
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::LoadRequest;
use crate::data::samples::Trace;
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::ParsedColumn;
use crate::data::table::raw::RawTable;
use crate::data::table::words::Words;
use crate::data::time::file_time::TimeStyle;
use crate::data::time::parse::Form;
use crate::data::time::timeline::Timeline;

pub struct Grouping {
    pub traces: Vec<Trace>,
    /// Where among their samples each row goes.
    pub placement: Placement,
}

pub fn group_rows(table: &mut OpenTable, request: &LoadRequest) -> Result<Grouping> {
    let labels = table.labels()?;
    let ids = table.take_ids()?;
    let rows_by_trace = rows_by_trace(ids.as_ref(), table.parsed.rows);
    let clocks = ClockBuilder::new(table, request);
    let style = time_style(table, request.unit).map(Arc::new);

    let mut traces: Vec<Trace> = Vec::with_capacity(rows_by_trace.len());
    let mut placement = Placement::new(table.parsed.rows);
    // Those of the previous trace, if each became a sample in the order that they had.
    let mut rows_in_order = None;
    for (index, rows) in rows_by_trace.iter().enumerate() {
        request.context.checkpoint()?;

        let previous = traces.last().map(|trace| &trace.timeline);
        let clock = match (&clocks, previous.zip(rows_in_order)) {
            (None, _) => TraceClock::InOrder(Timeline::even(rows.count(), request.unit, previous)),
            // The runs of an experiment are often sampled alike, and then share one clock.
            (Some(clocks), Some((timeline, earlier))) if clocks.have_same_times(earlier, rows) => {
                TraceClock::InOrder(timeline.clone())
            }
            (Some(clocks), _) => clocks.build(rows, previous)?,
        };

        let mut timeline = match clock {
            TraceClock::InOrder(timeline) => {
                placement.push_in_order(rows);
                rows_in_order = Some(rows);
                timeline
            }
            TraceClock::Rearranged(alignment) => {
                placement.push(rows, alignment.samples, alignment.timeline.len());
                rows_in_order = None;
                alignment.timeline
            }
        };

        timeline.style.clone_from(&style);

        let name = ids
            .as_ref()
            .map_or_else(String::new, |ids| ids.texts[index].clone());
        let label = match &labels {
            Some(labels) => only_label(table, labels, rows)?,
            None => None,
        };
        traces.push(Trace {
            name,
            label,
            timeline,
        });
    }
    Ok(Grouping { traces, placement })
}

/// `None` if the times are plain numbers that the load does not scale, or if there are none.
fn time_style(table: &OpenTable, unit: Decimal) -> Option<TimeStyle> {
    let ParsedColumn::Times {
        form: Some(form),
        calendar,
        ..
    } = &table.parsed.columns[*table.roles.time.last()?]
    else {
        return None;
    };
    if *form == Form::Number && unit == Decimal::new(1, 0) {
        return None;
    }

    let mut first_cells = Vec::new();
    for column in table.roles.time.iter().filter(|_| *form != Form::Number) {
        // With no example, a time is written as ISO 8601 has it.
        _ = table.raw.each_text(*column, &mut |cell| {
            first_cells.push(cell.to_string());
            Ok(Flow::Stop)
        });
    }
    Some(TimeStyle {
        unit,
        form: *form,
        calendar: calendar.clone(),
        example: first_cells.join(" "),
    })
}

/// In the order in which the ids first appear. Without ids, all rows are one trace.
fn rows_by_trace(ids: Option<&Words>, rows: usize) -> Vec<TraceRows> {
    let Some(ids) = ids else {
        let runs = std::iter::once(0..rows).collect();
        return vec![TraceRows { runs }];
    };

    let mut traces = vec![TraceRows::default(); ids.texts.len()];
    for run in &ids.runs {
        traces[run.word].runs.push(run.rows.clone());
    }
    traces
}

/// The one label that a trace's rows carry. Some of them may leave it out.
fn only_label(table: &OpenTable, labels: &Words, trace: &TraceRows) -> Result<Option<String>> {
    let mut found = None;
    for rows in &trace.runs {
        // Labels are stored as runs too, so only the runs that overlap these rows are visited.
        let first = labels
            .runs
            .partition_point(|run| run.rows.end <= rows.start);
        let overlapping = labels.runs[first..]
            .iter()
            .take_while(|run| run.rows.start < rows.end);

        for run in overlapping.filter(|run| !labels.text(run).is_empty()) {
            let earlier = *found.get_or_insert(labels.text(run));
            if labels.text(run) != earlier {
                let column = table.roles.label.unwrap_or(0);
                let row = run.rows.start.max(rows.start);
                return Err(second_label(&*table.raw, column, row, earlier));
            }
        }
    }
    Ok(found.map(String::from))
}

pub fn second_label(table: &dyn RawTable, column: usize, row: usize, earlier: &str) -> DataError {
    const HINT: &str =
        "a label belongs to a whole trace; `id:` names the column that tells traces apart";

    let earlier = quoted(earlier);
    table.error_at(row, column, &|cell| {
        let problem = format!(
            "the label {} differs from the trace's earlier {earlier}",
            quoted(cell)
        );
        DataError::unplaced(problem).with_hint(HINT)
    })
}
