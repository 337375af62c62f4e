//! Sorts the rows of a table into traces, each in time order.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::clocks::{ClockBuilder, TraceClock};
use super::placement::{Placement, TraceRows};
use crate::base::context::Context;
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
    let runs = RunsByTrace::new(ids.as_ref(), table.parsed.rows);
    let rows_by_trace = runs.traces();
    let clocks = ClockBuilder::new(table, request);
    let style = time_style(table, request.unit).map(Arc::new);

    let drafts = match &clocks {
        Some(clocks) => draft_clocks(&request.context, clocks, &rows_by_trace),
        None => Vec::new(),
    };
    let mut drafts = drafts.into_iter();
    let mut names = ids.into_iter().flat_map(|ids| ids.texts);

    let mut traces: Vec<Trace> = Vec::with_capacity(rows_by_trace.len());
    let mut placement = Placement::new(table.parsed.rows);
    let mut is_previous_in_order = false;
    for rows in &rows_by_trace {
        request.context.checkpoint()?;

        let previous = traces.last().map(|trace| &trace.timeline);
        let clock = match (&clocks, drafts.next(), previous) {
            (None, ..) => TraceClock::InOrder(Timeline::even(rows.count(), request.unit, previous)),
            (_, Some(Draft::InOrder(timeline)), _) => TraceClock::InOrder(*timeline),
            (_, Some(Draft::AsPrevious), Some(timeline)) if is_previous_in_order => {
                TraceClock::InOrder(timeline.clone())
            }
            (Some(clocks), ..) => clocks.build(rows, previous)?,
        };

        is_previous_in_order = matches!(clock, TraceClock::InOrder(_));
        let mut timeline = match clock {
            TraceClock::InOrder(timeline) => {
                placement.push_in_order(rows);
                timeline
            }
            TraceClock::Rearranged(alignment) => {
                placement.push(rows, alignment.samples, alignment.timeline.len());
                alignment.timeline
            }
        };

        timeline.style.clone_from(&style);

        let name = names.next().unwrap_or_default();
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

/// What can be known of a trace's clock with no look at the others, and with no error.
enum Draft {
    /// The runs of an experiment are often sampled alike, and then share one clock.
    AsPrevious,
    InOrder(Box<Timeline>),
    Unknown,
}

/// One for each trace, on all threads.
fn draft_clocks(context: &Context, clocks: &ClockBuilder, traces: &[TraceRows]) -> Vec<Draft> {
    let drafts = (0..traces.len()).into_par_iter().map_init(
        || None,
        |latest: &mut Option<Timeline>, index| {
            let rows = &traces[index];
            if context.is_cancelled() {
                return Draft::Unknown;
            }
            if index > 0 && clocks.have_same_times(&traces[index - 1], rows) {
                return Draft::AsPrevious;
            }

            *latest = clocks.in_order(rows, latest.as_ref());
            latest
                .clone()
                .map_or(Draft::Unknown, |timeline| Draft::InOrder(timeline.into()))
        },
    );
    drafts.collect()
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

/// The runs of rows, sorted by trace. Without ids, all rows are one trace.
struct RunsByTrace {
    runs: Vec<Range<usize>>,
    /// Where those of each trace end, in the order in which the ids first appear.
    ends: Vec<usize>,
}

impl RunsByTrace {
    fn new(ids: Option<&Words>, rows: usize) -> Self {
        let Some(ids) = ids else {
            return Self {
                runs: std::iter::once(0..rows).collect(),
                ends: vec![1],
            };
        };

        // A counting sort: each trace's end starts at its start, and moves on as it is filled.
        let mut ends = vec![0; ids.texts.len()];
        for run in &ids.runs {
            ends[run.word] += 1;
        }
        let mut start = 0;
        for end in &mut ends {
            start += std::mem::replace(end, start);
        }

        let mut runs = vec![0..0; ids.runs.len()];
        for run in &ids.runs {
            runs[ends[run.word]] = run.rows.clone();
            ends[run.word] += 1;
        }
        Self { runs, ends }
    }

    fn traces(&self) -> Vec<TraceRows<'_>> {
        let spans = [0].iter().chain(&self.ends).zip(&self.ends);
        let runs = spans.map(|(start, end)| &self.runs[*start..*end]);
        runs.map(|runs| TraceRows { runs }).collect()
    }
}

/// The one label that a trace's rows carry. Some of them may leave it out.
fn only_label(table: &OpenTable, labels: &Words, trace: &TraceRows) -> Result<Option<String>> {
    let mut found = None;
    for rows in trace.runs {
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
