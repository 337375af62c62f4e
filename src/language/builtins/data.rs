//! Built-ins that give traces.

use std::sync::Arc;

use super::conditions::{rows_where, verdicts};
use super::declare::builtins;
use super::parameters::{
    AnyTable, Columns, DataPath, Index, Limit, Name, NonNegative, Positive, Several, Text, Time,
    UnboundTime, choice,
};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::Table;
use crate::data::batch::{Logs, Traces};
use crate::data::traces::{ColumnRef, FileSet, Format, Layout, LoadOptions, Missing, Repeats};
use crate::language::host::Runtime;
use crate::language::value::{RowCondition, Spanned};
use crate::logic::{Formula, Term, TimeUnit, Timescale};

const NO_TRACE_LEFT: &str = "no trace satisfies this, so none is left";

/// The decimal mark.
pub type Decimal = char;

choice!(Decimal { "." => '.', "," => ',' });
choice!(Layout, &Layout::NAMES, Layout::from_name);
choice!(TimeUnit, &TimeUnit::SYMBOLS, TimeUnit::from_symbol);
choice!(Repeats, &Repeats::NAMES, Repeats::from_name);

builtins! {
    /// Reads traces from a table or a binary log, from each file that a glob matches, from a list of
    /// those, or from standard input (`"-"`). `id` is the column that tells a file's traces apart, `time_scale` multiplies the
    /// `time` column, and `dt` stands in for one. `time_unit` is what the traces count in, for lengths such as
    /// `200 ms`: a file that gives another unit is converted. `label` keeps a column of known classes.
    /// `columns: ["v_Vel" as speed]` gives signals other columns than their declared ones. A wide
    /// `layout` has a trace in each of its columns or rows. The rest take the place of guesses:
    /// `header` is the line of the names or 0, `skip` counts the lines from there to the data, `missing`
    /// lists marks for no value, and `time_format` is as for `strptime`. A signal is unknown from
    /// `max_gap` after each sample until the next. `repeats` says what becomes of rows that share an
    /// instant. With `layout: "readings"`, a row has the `name` of one signal and its `value`.
    /// `sheet` is the name or the number of a workbook's sheet.
    "load"(
        path: Several<DataPath>;
        id: Several<ColumnRef>,
        time: Several<ColumnRef>,
        time_scale: Positive,
        time_unit: TimeUnit,
        dt: UnboundTime<Positive>,
        label: ColumnRef,
        columns: Columns,
        layout: Layout,
        time_format: Text,
        separator: Spanned<Text>,
        header: Index,
        skip: Index,
        decimal: Decimal,
        missing: Several<Name>,
        encoding: Spanned<Text>,
        max_gap: UnboundTime<Limit>,
        repeats: Repeats,
        name: ColumnRef,
        value: ColumnRef,
        sheet: ColumnRef,
    ) -> Logs = load;

    /// Joins two loads on their own clocks, before time is moved to 0.
    "merge"(first: Traces, second: Traces) -> Traces = merge;

    /// The same for any number of loads, which may be given as a list. Of one load, it joins the files.
    "merge"(loads: Several<Traces>) -> Traces = merge_all;

    /// The traces that satisfy a formula.
    "where"(traces: Traces, formula: Formula) -> Traces = filter;

    /// The traces that satisfy a condition on their `trace`, `duration`, `label` or the facts that `join`
    /// gave them. A part of it may be a formula.
    "where"(traces: Traces, condition: RowCondition) -> Traces = filter_by_facts;

    /// The rows of any result in which a condition on its columns holds. `among(x, [a, b])` asks for any of a
    /// list, `empty(x)` for an empty cell, and `contains(x, "word")` for a part of some text.
    "where"(table: AnyTable, condition: RowCondition) -> Table = filter_rows;

    /// Cuts closed windows of length `size`, each named `trace@start`. Whole ones start at `start`
    /// and then `every` apart (by default `size`). Or else one starts at each moment that the formula
    /// `at` becomes true, less `before`, and the end of the trace may cut it short. Nothing is copied.
    "windows"(
        traces: Traces, size: Time<Positive>;
        every: Time<Positive>, start: Time<NonNegative> = 0, at: Formula, before: Time<NonNegative> = 0
    ) -> Traces = windows;

    /// With no `size`, each window runs up to the next moment that `at` becomes true, without that
    /// instant, or to the end of the trace.
    "windows"(traces: Traces, at: Formula; before: Time<NonNegative> = 0) -> Traces = windows_between;

    /// Cuts out each stretch of time in which a formula holds, named `trace@start`. Nothing is copied.
    "episodes"(traces: Traces, formula: Formula) -> Traces = episodes;
}

/// The arguments of `load` and `table` that say how a file is written.
pub struct FormatArguments {
    pub separator: Option<Spanned<String>>,
    pub header: Option<usize>,
    pub skip: Option<usize>,
    pub decimal: Option<char>,
    pub missing: Option<Vec<String>>,
    pub encoding: Option<Spanned<String>>,
    pub sheet: Option<ColumnRef>,
}

/// Takes them out of a call.
macro_rules! format_arguments {
    ($call:ident) => {
        FormatArguments {
            separator: $call.separator,
            header: $call.header,
            skip: $call.skip,
            decimal: $call.decimal,
            missing: $call.missing,
            encoding: $call.encoding,
            sheet: $call.sheet,
        }
    };
}
pub(super) use format_arguments;

impl FormatArguments {
    pub fn parse(self) -> Result<Format> {
        let separator = self.separator.map(|text| {
            Format::parse_separator(&text.value).map_err(|error| error.at_span(text.span))
        });
        let encoding = self.encoding.map(|label| {
            Format::parse_encoding(&label.value).map_err(|error| error.at_span(label.span))
        });

        Ok(Format {
            separator: separator.transpose()?,
            header: self.header,
            skip: self.skip,
            decimal: self.decimal,
            encoding: encoding.transpose()?,
            missing: Missing::new(self.missing.unwrap_or_default()),
            sheet: self.sheet,
            ..Format::default()
        })
    }
}

/// This only finds the files. The interpreter decides when they are read.
fn load(runtime: &mut Runtime, call: load::Call) -> Result<Logs> {
    let format = format_arguments!(call);
    let overrides: Vec<(String, ColumnRef)> = call.columns.into_iter().flatten().collect();
    let mut signals = runtime.signal_columns.clone();
    signals.extend(overrides.iter().map(|(_, column)| column.clone()));

    let mut options = LoadOptions {
        id: call.id.unwrap_or_default(),
        time: call.time.unwrap_or_default(),
        time_scale: call.time_scale,
        time_unit: call.time_unit,
        dt: call.dt.as_ref().map(|dt| dt.decimal_value(&[])),
        max_gap: call.max_gap.as_ref().map(|gap| gap.decimal_value(&[])),
        is_max_gap_in_seconds: call.max_gap.as_ref().is_some_and(Term::has_length),
        label: call.label,
        layout: call.layout,
        name: call.name,
        value: call.value,
        repeats: call.repeats,
        time_format: call.time_format,
        format: format.parse()?,
        signals,
    };

    if call.dt.as_ref().is_some_and(Term::has_length) {
        count_dt_in_own_unit(&mut options, call.spans.dt)?;
    }

    let folder = runtime.folder(call.span);
    let files = FileSet::find(runtime.context, folder, &call.path, &options)
        .map_err(|error| error.at_span(call.span))?;
    let overrides = overrides.into_iter().collect();
    let max_gap = call.max_gap.map(|it| it.at(call.spans.max_gap));
    Ok(Logs::new(files, overrides, call.span, max_gap))
}

/// `dt: 10 ms`, which is in seconds so far, gives the traces a unit too.
fn count_dt_in_own_unit(options: &mut LoadOptions, span: Span) -> Result<()> {
    if options.time_scale.is_some() {
        let error = Diagnostic::error(span, "a `dt` that has a unit needs no `time_scale`");
        return Err(error.hint("`time_unit:` chooses what the traces count in"));
    }

    let unit = *options.time_unit.get_or_insert(TimeUnit::Second);
    options.dt = options
        .dt
        .map(|seconds| Timescale::from(unit).count(seconds));
    Ok(())
}

fn merge(_: &mut Runtime, call: merge::Call) -> Result<Traces> {
    let merged = call.first.merge(&call.second);
    merged.map_err(|error| error.at_span(call.span))
}

fn merge_all(_: &mut Runtime, call: merge_all::Call) -> Result<Traces> {
    let loads = call.loads.into_iter().map(Arc::unwrap_or_clone);
    Traces::merge_all(loads.collect()).map_err(|error| error.at_span(call.span))
}

fn filter(runtime: &mut Runtime, call: filter::Call) -> Result<Traces> {
    let holds = verdicts(runtime, &call.traces, &call.formula, call.spans.formula)?;
    if !holds.contains(&true) {
        runtime.warn(&Diagnostic::warning(call.spans.formula, NO_TRACE_LEFT));
    }

    let kept = (0..holds.len()).filter(|trace| holds[*trace]);
    Ok(call.traces.subset(kept))
}

fn filter_by_facts(runtime: &mut Runtime, call: filter_by_facts::Call) -> Result<Traces> {
    let listing = call.traces.listing(runtime.context)?;
    let kept = rows_where(runtime, &listing, Some(&call.traces), &call.condition)?;
    if kept.is_empty() {
        runtime.warn(&Diagnostic::warning(call.spans.condition, NO_TRACE_LEFT));
    }
    Ok(call.traces.subset(kept))
}

fn filter_rows(runtime: &mut Runtime, call: filter_rows::Call) -> Result<Table> {
    let table = call.table.rows(runtime.context)?;
    Ok(table.take(&rows_where(runtime, &table, None, &call.condition)?))
}

const NO_TRIGGER: &str = "no window starts in any trace";

fn windows(runtime: &mut Runtime, call: windows::Call) -> Result<Traces> {
    check_windows(&call)?;
    let traces = &call.traces;

    let (windows, if_none) = match &call.at {
        Some(trigger) => {
            let runner = runtime.runner();
            let windows = runner.windows_at(traces, trigger, call.size, call.before, call.span)?;
            (windows, NO_TRIGGER)
        }
        None => {
            let every = call.every.unwrap_or(call.size);
            let windows =
                traces.windows(runtime.context, call.size, call.start, every, call.span)?;
            (windows, "no whole window fits in any trace")
        }
    };

    // No error, since a script may go on to count them.
    if windows.len() == 0 {
        runtime.warn(&Diagnostic::warning(call.span, if_none));
    }
    Ok(windows)
}

fn windows_between(runtime: &mut Runtime, call: windows_between::Call) -> Result<Traces> {
    if call.given.before {
        call.traces.check_length(call.before, call.spans.before)?;
    }

    let runner = runtime.runner();
    let windows = runner.windows_between(&call.traces, &call.at, call.before, call.span)?;
    if windows.len() == 0 {
        runtime.warn(&Diagnostic::warning(call.span, NO_TRIGGER));
    }
    Ok(windows)
}

fn episodes(runtime: &mut Runtime, call: episodes::Call) -> Result<Traces> {
    let runner = runtime.runner();
    let episodes = runner.episodes(&call.traces, &call.formula, call.span)?;
    if episodes.len() == 0 {
        let message = "this holds at no time of any trace, so there is no episode";
        runtime.warn(&Diagnostic::warning(call.spans.formula, message));
    }
    Ok(episodes)
}

fn check_windows(call: &windows::Call) -> Result<()> {
    call.traces.check_length(call.size, call.spans.size)?;
    // A default is right on any clock.
    if call.given.start {
        call.traces.check_length(call.start, call.spans.start)?;
    }
    if call.given.before {
        call.traces.check_length(call.before, call.spans.before)?;
    }

    if call.given.at && (call.given.start || call.given.every) {
        let message = "windows start by `at`, or by `start` and `every`, not by both";
        return Err(Diagnostic::error(call.spans.at, message));
    }
    if call.given.before && !call.given.at {
        let message = "`before` goes with `at`";
        return Err(Diagnostic::error(call.spans.before, message));
    }
    Ok(())
}
