//! Built-ins that give the values of signals, derived ones too, as a table or a file.

use super::declare::builtins;
use super::parameters::{NonNegative, OutputPath, Shown, Time};
use super::tables::table_writer;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::language::host::{Content, Runtime};
use crate::language::value::Spanned;
use crate::logic::{Term, spelled};
use crate::mining::{self, NamedTerm};

builtins! {
    /// Writes the `samples` of some traces to a `.csv`, `.json` or `.parquet` file, which `load` reads
    /// back with `id: "trace"`.
    "save"(traces: Traces, path: OutputPath; signals: Shown) -> () = save;

    /// A row for each instant of each trace: its `trace`, its `time`, and each of the `signals`, or
    /// else each column of numbers.
    "samples"(traces: Traces; signals: Shown) -> Table = samples;

    /// A row for each trace, with each of the `signals` at one time, or else each column of numbers.
    /// `plot` draws that of the places of a `grid` as maps.
    "snapshot"(traces: Traces, at: Time<NonNegative>; signals: Shown) -> Table = snapshot;
}

fn save(runtime: &mut Runtime, call: save::Call) -> Result<()> {
    let Some(write) = table_writer(&call.path) else {
        let message = format!("`{}` must end in `.csv`, `.json` or `.parquet`", call.path);
        return Err(Diagnostic::error(call.spans.path, message));
    };

    let chosen = Chosen::new(runtime, call.signals, call.given.signals);
    let mut table = chosen.table(runtime, &call.traces, call.spans.traces)?;
    runtime.warn_of_all(unknown_stretch(&table, call.spans.traces));
    // The header is where `load` looks for the unit.
    if let Some(unit) = call.traces.time_symbol() {
        table.columns[1].0 = format!("time_{unit}");
    }

    let context = runtime.context;
    let content = Content::Table(&table);
    runtime.write(&call.path, call.spans.path, content, |file| {
        write(context, file, &table)
    })
}

fn samples(runtime: &mut Runtime, call: samples::Call) -> Result<Table> {
    let chosen = Chosen::new(runtime, call.signals, call.given.signals);
    chosen.table(runtime, &call.traces, call.spans.traces)
}

fn snapshot(runtime: &mut Runtime, call: snapshot::Call) -> Result<Table> {
    let chosen = Chosen::new(runtime, call.signals, call.given.signals);
    let terms = chosen.terms(runtime, &call.traces, call.spans.traces)?;
    if call.traces.len() > 0 && call.at > call.traces.longest() {
        let message = "every trace has ended by this time, so the cells are empty";
        runtime.warn(&Diagnostic::warning(call.spans.at, message));
    }
    mining::snapshot(runtime.runner(), &call.traces, &terms, call.at)
}

/// What a `Shown` parameter has been given.
#[derive(Default)]
pub struct Chosen {
    /// The terms that the script names. There may be none.
    pub named: Vec<NamedTerm>,
    /// If it names none, the signals that it has declared linear.
    pub linear: Vec<Term>,
}

impl Chosen {
    pub fn new(runtime: &Runtime, signals: Option<Vec<Spanned<Term>>>, is_given: bool) -> Self {
        let mut chosen = Self::default();
        for Spanned { value, span } in signals.into_iter().flatten() {
            if !is_given {
                chosen.linear.push(value);
                continue;
            }

            // The backticks around a name are no part of it.
            let written = runtime.text(span);
            let bare = written.trim_matches('`');
            chosen.named.push(NamedTerm {
                name: if spelled(bare) == written {
                    bare.into()
                } else {
                    written
                },
                term: value.at(span),
            });
        }
        chosen
    }

    fn table(self, runtime: &Runtime, traces: &Traces, span: Span) -> Result<Table> {
        let terms = self.terms(runtime, traces, span)?;
        mining::samples(runtime.runner(), traces, &terms, span)
    }

    /// Those that are named, or else each column of numbers.
    fn terms(mut self, runtime: &Runtime, traces: &Traces, span: Span) -> Result<Vec<NamedTerm>> {
        if self.named.is_empty() {
            traces
                .check_in_memory()
                .map_err(|error| error.at_span(span))?;
            let columns = traces.column_signals(&self.linear, span).into_iter();
            self.named = columns
                .map(|(name, term)| NamedTerm { name, term })
                .collect();
        }

        runtime.context.checkpoint()?;
        if self.named.is_empty() {
            return Err(Diagnostic::error(
                span,
                "these traces have no column of numbers",
            ));
        }
        Ok(self.named)
    }
}

/// A file has only empty cells for what is unknown, and `load` holds the last value through those.
fn unknown_stretch(table: &Table, span: Span) -> Option<Diagnostic> {
    let times = table.columns[1].1.numbers()?;
    let (name, _) = table.columns.iter().find(|(_, column)| {
        let cells = column.numbers().unwrap_or_default();
        (1..cells.len())
            .any(|row| times[row] > 0.0 && cells[row].is_nan() && !cells[row - 1].is_nan())
    })?;

    let message = format!("`{name}` is unknown for a while, and its cells there are empty");
    Some(Diagnostic::warning(span, message).hint("give `load` a `max_gap:` when you read the file"))
}
