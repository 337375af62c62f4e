//! Built-ins that give traces.

use super::builtins::returns::TRACES;
use super::builtins::{Builtin, Runtime, builtins};
use super::queries::verdicts;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Severity};
use crate::data::batch::Traces;
use crate::data::traces::{
    self, ColumnRef, DataError, Dataset, Format, Layout, LoadOptions, Missing, Repeats,
};
use crate::language::check::Type::{
    Choice, Column, Columns, Formula, Index, Limit, Name, NonNegative, Positive, Several, Text,
};
use crate::language::check::{Call, Given, Type, Value};

const COLUMNS: Type = Several(&Column);
const LAYOUT: Type = Choice(&["long", "columns", "rows", "readings"]);
const REPEATS: Type = Choice(&["spread", "last"]);
pub const DECIMAL: Type = Choice(&[".", ","]);
pub const MARKS: Type = Several(&Name);

builtins! {
    /// Reads traces from a CSV or Parquet file, from each file that a glob matches, or from standard
    /// input (`"-"`). `id` is the column that tells a file's traces apart, `time_scale` multiplies the
    /// `time` column, and `dt` stands in for one. `label` keeps a column of known classes.
    /// `columns: ["v_Vel" as speed]` gives signals other columns than their declared ones. A wide
    /// `layout` has a trace in each of its columns or rows. The rest take the place of guesses:
    /// `header` is the line of the names or 0, `skip` counts the lines from there to the data, `missing`
    /// lists marks for no value, and `time_format` is as for `strptime`. A signal is unknown from
    /// `max_gap` after each sample until the next. `repeats` says what becomes of rows that share an
    /// instant. With `layout: "readings"`, a row has the `name` of one signal and its `value`.
    "load"(path: Text; id: COLUMNS, time: COLUMNS, time_scale: Positive, dt: Positive, label: Column, columns: Columns, layout: LAYOUT, time_format: Text, separator: Text, header: Index, skip: Index, decimal: DECIMAL, missing: MARKS, encoding: Text, max_gap: Limit, repeats: REPEATS, name: Column, value: Column) -> TRACES = load;
    /// Joins two loads on their own clocks, before time is moved to 0.
    "merge"(first: TRACES, second: TRACES) -> TRACES = merge;
    /// The traces that satisfy a formula.
    "where"(traces: TRACES, formula: Formula) -> TRACES = filter;
    /// Cuts closed windows of length `size`, each named `trace@start`. Whole ones start at `start`
    /// and then `every` apart (by default `size`). Or else one starts at each moment that the formula
    /// `at` becomes true, less `before`, and the end of the trace may cut it short. Nothing is copied.
    "windows"(traces: TRACES, size: Positive; every: Positive, start: NonNegative => 0, at: Formula, before: NonNegative => 0) -> TRACES = windows;
}

fn column(given: &Given) -> Option<ColumnRef> {
    match given {
        Given::Text(name) => Some(ColumnRef::Name(name.clone())),
        Given::Number(number) => Some(ColumnRef::Number(*number as usize)),
        _ => None,
    }
}

/// What a call says of how its file is written.
pub fn format(call: &Call) -> Result<Format> {
    let separator = |text: &str| match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [mark] if !mark.is_ascii_alphanumeric() && !b"\"\r\n.-+".contains(mark) => Ok(*mark),
        _ => Err(Diagnostic::error(
            call.place("separator"),
            "a separator is one ASCII mark, or \"tab\"",
        )),
    };
    let encoding = |label: &str| {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Diagnostic::error(
                call.place("encoding"),
                format!("there is no encoding `{label}`"),
            )
            .hint("some are \"windows-1252\", \"shift_jis\" and \"utf-16le\"")
        })
    };
    let numbers = call.numbers("missing").map(|number| shortest(*number));
    Ok(Format {
        separator: call.choice("separator").map(separator).transpose()?,
        header: call.whole("header"),
        skip: call.whole("skip"),
        decimal: call.choice("decimal").and_then(|mark| mark.chars().next()),
        encoding: call.choice("encoding").map(encoding).transpose()?,
        missing: Missing::new(call.texts("missing").cloned().chain(numbers).collect()),
    })
}

fn load(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    load_by(runtime, call, |options| {
        traces::load(runtime.folder(call), call.text("path"), options)
    })
}

/// A call of `load` whose data comes from `read`.
pub fn load_by(
    runtime: &Runtime,
    call: &Call,
    read: impl FnOnce(&LoadOptions) -> Result<Dataset, DataError>,
) -> Result<Value> {
    let columns = |name| call.all(name).filter_map(|(given, _)| column(given));
    let options = LoadOptions {
        id: columns("id").collect(),
        time: columns("time").collect(),
        label: columns("label").next(),
        time_scale: call.number("time_scale"),
        dt: call.number("dt"),
        max_gap: call.number("max_gap"),
        layout: call.choice("layout").map(|layout| match layout {
            "columns" => Layout::Columns,
            "rows" => Layout::Rows,
            "readings" => Layout::Readings,
            _ => Layout::Long,
        }),
        name: columns("name").next(),
        value: columns("value").next(),
        repeats: call.choice("repeats").map(|repeats| match repeats {
            "spread" => Repeats::Spread,
            _ => Repeats::Last,
        }),
        time_format: call.choice("time_format").map(String::from),
        format: format(call)?,
    };
    let overrides = call.all("columns").filter_map(|(given, _)| match given {
        Given::Renamed(signal, given) => Some((signal.clone(), column(given)?)),
        _ => None,
    });
    let dataset = read(&options).map_err(|error| error.at_span(call.span))?;
    for warning in traces::warnings(&dataset, &options) {
        runtime.warn(&Diagnostic {
            severity: Severity::Warning,
            ..warning.at_span(call.span)
        });
    }

    let traces = Traces::new(dataset, overrides.collect());
    if let Some(max_gap) = options.max_gap {
        traces.check_length(max_gap, call.place("max_gap"))?;
    }
    Ok(traces.into())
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
    Ok(traces
        .subset((0..traces.len()).filter(|trace| verdicts[*trace]))
        .into())
}

fn windows(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (traces, size) = (call.object::<Traces>("traces"), call.settled("size"));
    for name in ["size", "start", "before"] {
        if let Some(length) = call.number(name) {
            traces.check_length(length, call.place(name))?;
        }
    }

    let windows = match (
        call.exprs("at").next(),
        call.number("every"),
        call.number("before"),
    ) {
        (None, every, None) => traces
            .windows(size, call.settled("start"), every.unwrap_or(size))
            .map_err(|problem| Diagnostic::error(call.span, problem))?,
        (Some(trigger), None, _) if call.number("start").is_none() => {
            let onsets = runtime.context().onsets(&traces, trigger)?;
            traces
                .windows_at(size, call.settled("before"), &onsets)
                .map_err(|problem| Diagnostic::error(call.span, problem))?
        }
        (Some(_), ..) => {
            return Err(Diagnostic::error(
                call.place("at"),
                "windows start by `at`, or by `start` and `every`, not by both",
            ));
        }
        (None, _, Some(_)) => {
            return Err(Diagnostic::error(
                call.place("before"),
                "`before` goes with `at`",
            ));
        }
    };
    if windows.len() == 0 {
        let is_triggered = call.exprs("at").next().is_some();
        let message = if is_triggered {
            "no window starts in any trace"
        } else {
            "no whole window fits in any trace"
        };
        runtime.warn(&Diagnostic::warning(call.span, message));
    }
    Ok(windows.into())
}
