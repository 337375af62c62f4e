//! Built-ins that read, write and look into tables, and the saved values that are tables too.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::data::{Decimal, FormatArguments, format_arguments};
use super::declare::builtins;
use super::parameters::{
    AnyTable, DataPath, Index, ModelWithActions, Name, OutputPath, Several, Text, one_of,
};
use super::positions::position;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Sources, counted};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::data::traces::{self, ColumnRef};
use crate::language::check::clusters_in;
use crate::language::host::{Content, Runtime, read_saved};
use crate::language::value::{Saved, Spanned, Tabulated, Type, Value};
use crate::mining::{Candidates, Clusters, Points};
use crate::render::tables;
use crate::stochastic::Surface;
use crate::stochastic::model::Control;

one_of! {
    enum Countable {
        Traces(Arc<Traces>),
        Table(Tabulated),
        Points(Arc<Points>),
        Clusters(Arc<Clusters>),
        Candidates(Arc<Candidates>),
        Surface(Arc<Surface>),
    }
}

builtins! {
    /// Reads a plain table from a CSV or Parquet file, or from a workbook. The options are those of `load`.
    "table"(
        path: DataPath;
        separator: Spanned<Text>,
        header: Index,
        skip: Index,
        decimal: Decimal,
        missing: Several<Name>,
        encoding: Spanned<Text>,
        sheet: ColumnRef,
    ) -> Table = table;

    /// The number in one column of a table of one row, or of the `row` given, counted from 0.
    /// True is 1 and false is 0.
    "value"(table: AnyTable, column: Text; row: Index) -> f64 = value;

    /// The number of traces, or of a table's rows.
    "count"(rows: Countable) -> f64 = count;

    /// Writes a table to a `.csv`, `.json` or `.parquet` file, or for `open`, clusters to a `.clusters`
    /// file or a surface to a `.surface` file.
    "save"(table: AnyTable, path: OutputPath) -> () = save;

    /// The clusters in a `.clusters` file, or the surface in a `.surface` file, that `save` wrote. For a
    /// `.policy` file it gives the script's model with actions, or else `model`, under that policy.
    "open"(path: OutputPath; model: ModelWithActions) -> Saved = open;
}

fn table(runtime: &mut Runtime, call: table::Call) -> Result<Table> {
    let format = format_arguments!(call);

    let folder = runtime.folder(call.span);
    traces::read_table(runtime.context, folder, &call.path, &format.parse()?)
        .map_err(|error| error.at_span(call.span))
}

fn value(runtime: &mut Runtime, call: value::Call) -> Result<f64> {
    let table = call.table.rows(runtime.context)?;
    // Taking the first of many rows would hide a mistake.
    if call.row.is_none() && table.len() != 1 {
        let rows = counted(table.len(), "row");
        let message = format!("`value` needs a table of one row, but this has {rows}");
        return Err(Diagnostic::error(call.spans.table, message).hint("choose one with `row:`"));
    }
    let row = position(call.row.unwrap_or(0), table.len(), "row", call.spans.row)?;

    let name = &call.column;
    let span = call.spans.column;
    let column = table.column_at(name, span)?;

    let problem = match number_in(column, row) {
        None => format!("the column `{name}` does not hold numbers"),
        Some(number) if number.is_nan() => format!("`{name}` is empty in row {row}"),
        Some(number) => return Ok(number),
    };
    Err(Diagnostic::error(span, problem))
}

/// An empty cell is NaN.
fn number_in(column: &Column, row: usize) -> Option<f64> {
    match column {
        Column::Truths(cells) => Some(f64::from(u8::from(cells[row]))),
        Column::Absent => Some(f64::NAN),
        other => other.numbers().map(|cells| cells[row]),
    }
}

fn count(runtime: &mut Runtime, call: count::Call) -> Result<f64> {
    let rows = match call.rows {
        // Their tables would spell out the name of every trace.
        Countable::Traces(traces) => traces.len(),
        Countable::Points(points) => points.traces.len(),

        Countable::Table(rows) => rows.table.len(),
        Countable::Clusters(clusters) => clusters.table().len(),
        Countable::Candidates(candidates) => candidates.table().len(),
        Countable::Surface(surface) => surface.table(runtime.context)?.len(),
    };
    Ok(rows as f64)
}

fn save(runtime: &mut Runtime, call: save::Call) -> Result<()> {
    let path = &call.path;
    if let Some(write) = table_writer(path) {
        return save_table(runtime, &call, write);
    }

    let problem = match (extension(path).as_str(), &call.table.0) {
        ("clusters", Value::Clusters(clusters)) => {
            let json = clusters.to_json(runtime.context)?;
            return save_for_open(runtime, &call, &Saved::Clusters(clusters.clone()), Ok(json));
        }
        ("surface", Value::Surface(surface)) => {
            let json = surface.to_json();
            return save_for_open(runtime, &call, &Saved::Surface(surface.clone()), json);
        }

        ("clusters", _) => "only clusters can be saved to a `.clusters` file".into(),
        ("surface", _) => "only a surface can be saved to a `.surface` file".into(),
        ("policy", _) => "only a model under a policy can be saved to a `.policy` file".into(),
        _ => format!(
            "`{path}` must end in `.csv`, `.json`, `.parquet`, `.clusters` or `.surface`, \
             which says how to write it"
        ),
    };
    Err(Diagnostic::error(call.spans.path, problem))
}

type TableWriter = fn(&Context, &mut dyn Write, &Table) -> io::Result<()>;

/// What writes a table in the format that a path's ending names.
pub fn table_writer(path: &str) -> Option<TableWriter> {
    match extension(path).as_str() {
        "csv" => Some(tables::write_csv),
        "json" => Some(write_json),
        "parquet" => Some(tables::write_parquet),
        _ => None,
    }
}

fn extension(path: &str) -> String {
    let extension = Path::new(path).extension().unwrap_or_default();
    extension.to_string_lossy().to_ascii_lowercase()
}

/// A file has no timing, so that it is the same on every run.
fn write_json(context: &Context, file: &mut dyn Write, table: &Table) -> io::Result<()> {
    tables::write_json(context, file, table, None)
}

fn save_table(runtime: &mut Runtime, call: &save::Call, write: TableWriter) -> Result<()> {
    let context = runtime.context;
    let table = call.table.rows(context)?;
    let content = Content::Table(&table);
    runtime.write(&call.path, call.spans.path, content, |file| {
        write(context, file, &table)
    })
}

fn save_for_open(
    runtime: &mut Runtime,
    call: &save::Call,
    value: &Saved,
    json: io::Result<Vec<u8>>,
) -> Result<()> {
    let content = Content::Saved(value);
    runtime.write(&call.path, call.spans.path, content, |file| {
        file.write_all(&json?)
    })
}

fn open(runtime: &mut Runtime, call: open::Call) -> Result<Saved> {
    let path = &call.path;
    let full_path = runtime.folder(call.span).join(path);

    let text = read_saved(&full_path).map_err(|error| error.to_string());
    let opened = text.and_then(|text| parse_saved(&text, &call, runtime.sources));
    let value = opened.map_err(|problem| {
        Diagnostic::error(call.spans.path, format!("cannot open {path}: {problem}"))
    })?;

    // Only this same value may then be saved over the file.
    runtime.inputs.note_opened(&full_path, &value);
    Ok(value)
}

fn parse_saved(text: &str, call: &open::Call, sources: &mut Sources) -> Result<Saved, String> {
    if let Some(instance) = &call.model {
        let instance = instance.under(Control::from_json(text, &instance.model)?);
        return Ok(Saved::Policy(Arc::new(match call.given.model {
            true => instance,
            false => instance.at_parameters_of_policy(),
        })));
    }

    let path = &call.path;
    // The checker went by the name, so the contents must not decide otherwise.
    if Type::saved_in(path) == Type::Surface {
        return Ok(Saved::Surface(Arc::new(Surface::from_json(text)?)));
    }

    Ok(Saved::Clusters(Arc::new(clusters_in(text, path, sources)?)))
}
