//! Sorts the rows of a table into traces, each in time order.

use std::sync::Arc;

use rayon::prelude::*;

use super::clocks::{ClockBuilder, TraceClock};
use super::drafts::{self, Draft};
use super::order::TraceOrder;
use super::placement::{Placement, TraceRows};
use crate::base::decimal::Decimal;
use crate::data::cells::visit::Flow;
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::LoadRequest;
use crate::data::samples::{MIN_TRACES_PER_TASK, Trace};
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::ParsedColumn;
use crate::data::table::raw::RawTable;
use crate::data::table::words::Words;
use crate::data::time::file_time::TimeStyle;
use crate::data::time::parse::Form;
use crate::data::time::timeline::Alignment;

pub struct Grouping {
    pub traces: Vec<Trace>,
    /// Where among their samples each row goes.
    pub placement: Placement,
}

pub fn group_rows(table: &mut OpenTable, request: &LoadRequest) -> Result<Grouping> {
    let label_words = table.labels()?;
    let ids = table.take_ids()?;
    let order = TraceOrder::new(ids.as_ref(), table.parsed.rows);
    let builder = ClockBuilder::new(table, request);
    let drafts = match &builder {
        Some(builder) => drafts::timed(&request.context, builder, &order),
        None => drafts::even(&order, request.unit),
    };

    let mut clocks = Clocks::default();
    let mut labels = Vec::new();
    for (trace, draft) in drafts.into_iter().enumerate() {
        request.context.checkpoint()?;

        match (draft, &builder) {
            (Draft::InOrder(timeline), _) => clocks.push(TraceClock::InOrder(timeline)),
            (Draft::AsPrevious, _) if clocks.is_last_in_order() => clocks.repeat_last(),
            (_, Some(builder)) => clocks.push(builder.build(&order.rows(trace))?),
            // Even clocks are always in order.
            (_, None) => {}
        }
        if let Some(words) = &label_words {
            labels.push(only_label(table, words, &order.rows(trace))?);
        }
    }

    let style = time_style(table, request.unit).map(Arc::new);
    let placement = clocks.placement(order, table.parsed.rows);
    let names = ids.map_or(vec![String::new()], |ids| ids.texts);
    let names = names.into_par_iter().with_min_len(MIN_TRACES_PER_TASK);
    let traces = names.enumerate().map(|(trace, name)| {
        let mut timeline = clocks.of_trace(trace).timeline().clone();
        timeline.style.clone_from(&style);
        Trace {
            name,
            label: labels.get(trace).cloned().flatten(),
            timeline,
        }
    });
    Ok(Grouping {
        traces: traces.collect(),
        placement,
    })
}

/// Those of the traces so far. Neighbours may share one.
#[derive(Default)]
struct Clocks {
    distinct: Vec<TraceClock>,
    /// For each trace.
    indices: Vec<usize>,
}

impl Clocks {
    fn push(&mut self, clock: TraceClock) {
        self.distinct.push(clock);
        self.repeat_last();
    }

    fn repeat_last(&mut self) {
        self.indices.push(self.distinct.len() - 1);
    }

    fn is_last_in_order(&self) -> bool {
        self.distinct.last().is_some_and(TraceClock::is_in_order)
    }

    fn of_trace(&self, trace: usize) -> &TraceClock {
        &self.distinct[self.indices[trace]]
    }

    fn placement(&self, order: TraceOrder, rows: usize) -> Placement {
        if self.distinct.iter().all(TraceClock::is_in_order) {
            return Placement::one_to_one(order.slots, rows);
        }

        let mut placement = Placement::new(rows);
        for trace in 0..self.indices.len() {
            let rows = order.rows(trace);
            match self.of_trace(trace) {
                TraceClock::InOrder(_) => placement.push_in_order(&rows),
                TraceClock::Rearranged(alignment) => {
                    let Alignment { timeline, samples } = &**alignment;
                    placement.push(&rows, samples.iter().copied(), timeline.len());
                }
            }
        }
        placement
    }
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

/// The one label that a trace's rows carry. Some of them may leave it out.
fn only_label(table: &OpenTable, labels: &Words, trace: &TraceRows) -> Result<Option<String>> {
    let mut found = None;
    for rows in trace.runs {
        // Labels are stored as runs too, so only the runs that overlap these rows are visited.
        let later = labels.runs_from(rows.start);
        let overlapping = later.take_while(|run| run.rows.start < rows.end);

        for run in overlapping.filter(|run| !labels.text(run).is_empty()) {
            let earlier = *found.get_or_insert(labels.text(&run));
            if labels.text(&run) != earlier {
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
