//! Built-ins that give traces.

use rayon::prelude::*;

use super::builtins::returns::TRACES;
use super::builtins::{Builtin, Runtime, builtins};
use super::queries::verdicts;
use crate::batch::Traces;
use crate::check::Type::{Column, Columns, Formula, NonNegative, Positive, Text};
use crate::check::{Call, Given, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::monitor::Question;
use crate::traces::{self, ColumnRef, LoadOptions};

builtins! {
    /// Reads traces from a file, or from each file that a glob matches. `id` is the column that tells
    /// a file's traces apart, `time_scale` multiplies the `time` column, and `dt` stands in for one.
    /// `label` keeps a column of known classes. `columns: ["v_Vel" as speed]` gives signals other
    /// columns than their declared ones.
    "load"(path: Text; id: Column, time: Column, time_scale: Positive, dt: Positive, label: Column, columns: Columns) -> TRACES = load;
    /// Joins two loads on their own clocks, before time is moved to 0.
    "merge"(first: TRACES, second: TRACES) -> TRACES = merge;
    /// The traces that satisfy a formula.
    "where"(traces: TRACES, formula: Formula) -> TRACES = filter;
    /// Cuts whole, closed windows of length `size`, each named `trace@start`. They start at `start`
    /// (by default 0) and then `every` apart (by default `size`), or else at each moment that the formula
    /// `at` becomes true, less `before`. Nothing is copied.
    "windows"(traces: TRACES, size: Positive; every: Positive, start: NonNegative, at: Formula, before: NonNegative) -> TRACES = windows;
}

fn column(given: &Given) -> Option<ColumnRef> {
    match given {
        Given::Text(name) => Some(ColumnRef::Name(name.clone())),
        Given::Number(number) => Some(ColumnRef::Number(*number as usize)),
        _ => None,
    }
}

fn load(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let [id, time, label] =
        ["id", "time", "label"].map(|name| call.all(name).find_map(|(given, _)| column(given)));
    let options = LoadOptions {
        id,
        time,
        label,
        time_scale: call.number("time_scale"),
        dt: call.number("dt"),
    };
    let overrides = call.all("columns").filter_map(|(given, _)| match given {
        Given::Renamed(signal, given) => Some((signal.clone(), column(given)?)),
        _ => None,
    });
    let dataset = traces::load(runtime.folder(call), call.text("path"), &options)
        .map_err(|error| error.at_span(call.span))?;
    Ok(Traces::new(dataset, overrides.collect()).into())
}

fn merge(_: &mut Runtime, call: &Call) -> Result<Value> {
    let merged = call.object::<Traces>("first").merge(&call.object("second"));
    Ok(merged.map_err(|error| error.at_span(call.span))?.into())
}

fn filter(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (traces, verdicts) = (call.object::<Traces>("traces"), verdicts(runtime, call)?);
    if !verdicts.contains(&true) {
        runtime.warn(&Diagnostic::warning(
            call.place("formula"),
            "no trace satisfies this, so none is left",
        ));
    }
    Ok(traces.subset((0..traces.len()).filter(|trace| verdicts[*trace])).into())
}

fn windows(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (traces, size) = (call.object::<Traces>("traces"), call.number("size").unwrap_or_default());
    let windows = match (call.exprs("at").next(), call.number("every"), call.number("before")) {
        (None, every, None) => traces
            .windows(size, call.number("start").unwrap_or(0.0), every.unwrap_or(size))
            .map_err(|problem| Diagnostic::error(call.span, problem))?,
        (Some(trigger), None, before) if call.number("start").is_none() => {
            let job = runtime.context().job(&traces, trigger, Question::VerdictOverTime)?;
            let onsets: Vec<Vec<i64>> =
                job.each(job.traces(), |probe, _| probe.monitor.onsets()).collect();
            traces.windows_at(size, before.unwrap_or(0.0), &onsets)
        }
        (Some(_), ..) => {
            return Err(Diagnostic::error(
                call.place("at"),
                "windows start by `at`, or by `start` and `every`, not by both",
            ));
        }
        (None, _, Some(_)) => {
            return Err(Diagnostic::error(call.place("before"), "`before` goes with `at`"));
        }
    };
    if windows.len() == 0 {
        runtime.warn(&Diagnostic::warning(call.span, "no whole window fits in any trace"));
    }
    Ok(windows.into())
}
