//! Any value as a table, and the built-ins that read and write tables.

use std::any::Any;
use std::io::Write;
use std::path::Path;
use std::rc::Rc;

use super::builtins::returns::TABLE;
use super::builtins::{Builtin, Runtime, builtins};
use super::clustering::position;
use super::data::{self, DECIMAL, MARKS};
use crate::batch::Traces;
use crate::check::Type::{Index, Text};
use crate::check::{self, Call, Given, Object, Type, Value};
use crate::diagnostic::{Diagnostic, Result, Sources, counted};
use crate::logic::Expr;
use crate::model::Instance;
use crate::study::{Candidates, Clusters, Points};
use crate::surface::Surface;
use crate::syntax::one_line;
use crate::table::{Column, Table};
use crate::{report, traces};

const COUNTABLE: Type = Type::Object(&[
    Object::Traces,
    Object::Table,
    Object::Points,
    Object::Clusters,
    Object::Candidates,
    Object::Surface,
]);

builtins! {
    /// Reads a plain table from a CSV or Parquet file. The options are those of `load`.
    "table"(path: Text; separator: Text, header: Index, skip: Index, decimal: DECIMAL, missing: MARKS, encoding: Text) -> TABLE = table;
    /// The number in one column of a table of one row, or of the `row` given, counted from 0.
    /// True is 1 and false is 0.
    "value"(table: TABLE, column: Text; row: Index) -> NUMBER = value;
    /// The number of traces, or of a table's rows.
    "count"(rows: COUNTABLE) -> NUMBER = count;
    /// Writes a table to a `.csv`, `.json` or `.parquet` file, or for `open`, clusters to a `.clusters`
    /// file or a surface to a `.surface` file.
    "save"(table: TABLE, path: Text) -> NOTHING = save;
}

pub fn of_object(object: &Rc<dyn Any>) -> Option<Rc<Table>> {
    let of_traces = |traces: &Traces| {
        let durations =
            Column::Numbers((0..traces.len()).map(|trace| traces.duration(trace)).collect());

        traces.table().with("duration", durations).with_all(traces.labels())
    };
    let made = (object.downcast_ref().map(Points::table))
        .or_else(|| object.downcast_ref().map(Clusters::table))
        .or_else(|| object.downcast_ref().map(Candidates::table))
        .or_else(|| object.downcast_ref().map(super::surfaces::table))
        .or_else(|| object.downcast_ref().map(of_traces));
    made.map(Rc::new).or_else(|| object.clone().downcast().ok())
}

/// What a query prints. Whatever is not a table prints as one cell.
pub fn of_value(value: &Value, sources: &Sources) -> Rc<Table> {
    let cell = match value {
        Value::Nothing => return Rc::default(),
        Value::Object(_, object) if let Some(table) = of_object(object) => return table,
        Value::Term(number) if number.is_constant() => Column::Numbers(vec![number.value(&[])]),
        Value::Formula(condition) if condition.is_constant() && !condition.value(&[]).is_nan() => {
            Column::Truths(vec![condition.value(&[]) == 1.0])
        }
        Value::Term(expr) | Value::Formula(expr) => {
            Column::texts([one_line(sources.text(expr.span()))])
        }
        Value::Text(text) => Column::texts([text]),
        Value::Template(template) => Column::texts([check::signature(template)]),
        Value::Object(_, object) if let Some(instance) = object.downcast_ref::<Instance>() => {
            Column::texts([instance.summary()])
        }
        other => Column::texts([other.noun()]),
    };
    let name = if matches!((value, &cell), (Value::Formula(_), Column::Texts(_))) {
        "formula"
    } else {
        "value"
    };
    Rc::new(Table::default().with(name, cell))
}

pub fn argument(call: &Call, name: &str) -> Rc<Table> {
    call.all(name)
        .find_map(
            |(given, _)| if let Given::Object(object) = given { of_object(object) } else { None },
        )
        .unwrap_or_default()
}

fn table(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let columns = traces::read_table(runtime.folder(call), call.text("path"), &data::format(call)?)
        .map_err(|error| error.at_span(call.span))?;
    Ok(Table::default()
        .with_all(columns.into_iter().map(|(name, column)| (name, column.into())))
        .into())
}

fn value(_: &mut Runtime, call: &Call) -> Result<Value> {
    let (table, name) = (argument(call, "table"), call.text("column"));
    if call.number("row").is_none() && table.len() != 1 {
        let error = Diagnostic::error(
            call.place("table"),
            format!(
                "`value` needs a table of one row, but this has {}",
                counted(table.len(), "row")
            ),
        );
        return Err(error.hint("choose one with `row:`"));
    }
    let (row, error) = (position(call, "row", "row", table.len())?, |message: String| {
        Diagnostic::error(call.place("column"), message)
    });
    let number = match table.column(name) {
        Some(Column::Numbers(cells) | Column::Shares(cells) | Column::Rounded(cells, _)) => {
            cells[row]
        }
        Some(Column::Truths(cells)) => f64::from(u8::from(cells[row])),
        Some(Column::Absent) => f64::NAN,
        Some(_) => return Err(error(format!("the column `{name}` does not hold numbers"))),
        None => {
            return Err(error(format!("this table has no column `{name}`")).choices(
                name,
                "its columns are",
                table.columns.iter().map(|(name, _)| name.as_str()),
            ));
        }
    };
    if number.is_nan() {
        return Err(error(format!("`{name}` is empty in row {row}")));
    }
    Ok(Value::Term(Expr::number(number, call.span)))
}

fn count(_: &mut Runtime, call: &Call) -> Result<Value> {
    let rows = call
        .maybe::<Traces>("rows")
        .map(|traces| traces.len())
        .or_else(|| call.maybe::<Points>("rows").map(|points| points.traces.len()))
        .unwrap_or_else(|| argument(call, "rows").len());
    Ok(Value::Term(Expr::number(rows as f64, call.span)))
}

fn save(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (name, place) = (call.text("path"), call.place("path"));
    let path = runtime.folder(call).join(name);
    let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
    let written = match (extension.as_deref(), call.maybe::<Clusters>("table")) {
        (Some("csv"), _) => {
            replace(&path, |file| report::write_csv(file, &argument(call, "table")))
        }
        (Some("json"), _) => {
            replace(&path, |file| report::write_json(file, &argument(call, "table"), None))
        }
        (Some("parquet"), _) => {
            replace(&path, |file| report::write_parquet(file, &argument(call, "table")))
        }
        (Some("clusters"), Some(clusters)) => {
            replace(&path, |file| file.write_all(&clusters.to_json()?))
        }
        (Some("surface"), _) => {
            let other =
                || Diagnostic::error(place, "only a surface can be saved to a `.surface` file");
            let surface = call.maybe::<Surface>("table").ok_or_else(other)?;
            replace(&path, |file| file.write_all(&surface.to_json()?))
        }
        (Some("clusters"), None) => {
            return Err(Diagnostic::error(
                place,
                "only clusters can be saved to a `.clusters` file",
            ));
        }
        _ => {
            return Err(Diagnostic::error(
                place,
                format!(
                    "`{name}` must end in `.csv`, `.json`, `.parquet`, `.clusters` or `.surface`, which says how to write it"
                ),
            ));
        }
    };
    written.map_err(|error| {
        Diagnostic::error(place, format!("cannot write {}: {error}", path.display()))
    })?;
    Ok(Value::Nothing)
}

/// Writes beside the file and renames, so that a failure leaves the old one whole.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> std::io::Result<()> {
    // A link is followed, and a file keeps its permissions.
    let path = &path.canonicalize().unwrap_or_else(|_| path.into());
    let earlier = path.metadata().ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return Err(std::io::Error::other("it is not a regular file"));
    }
    let mut builder = tempfile::Builder::new();
    builder.prefix(".stlc-").suffix(".partial");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Looked at first, so that the error names the folder and not a temporary file.
    folder.metadata()?;
    let partial = builder.tempfile_in(folder)?;
    if let Some(earlier) = earlier {
        // Some file systems have no permissions to keep.
        _ = partial.as_file().set_permissions(earlier.permissions());
    }
    let mut file = std::io::BufWriter::new(partial.as_file());
    write(&mut file)?;
    // Some file systems report a full disk only now.
    file.into_inner()?.sync_data()?;
    partial.persist(path)?;
    Ok(())
}
