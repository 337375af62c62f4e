//! Built-ins that show data: as a summary, as a picture and as a page.

use std::path::PathBuf;

use super::builtins::returns::{CLUSTERS, TRACES};
use super::builtins::{Builtin, Runtime, builtins};
use crate::check::Type::{Terms, Text};
use crate::check::{Call, Given, Object, Type, Value};
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::pictures::{Request, page};
use crate::plot::{self, Figure};
use crate::replace::replace;
use crate::study;
use crate::syntax::one_line;
use crate::table::Table;

const DRAWABLE: Type = Type::Object(&[
    Object::Traces,
    Object::Points,
    Object::Clusters,
    Object::Surface,
    Object::Table,
]);

builtins! {
    /// A row for each column of the data, with its range and its empty cells. Below them come the
    /// number of traces, their durations, their sampling and their labels.
    "summary"(traces: TRACES) -> TABLE = summary;
    /// Draws a value in the terminal: traces, a projection, clusters, a surface, or the table of `representatives`,
    /// `boundary`, `domain`, `timeline`, `moments`, `probability`, `histogram` or `optimize`.
    /// `signals` draws those terms of its traces against time.
    "plot"(value: DRAWABLE; signals: Terms) -> NOTHING = plot_here;
    /// Draws a value to a `.svg` or `.png` file.
    "plot"(value: DRAWABLE, path: Text; signals: Terms) -> NOTHING = plot_to_file;
    /// Writes one `.html` page that needs no other file: each cluster's formula, scores and
    /// representatives, the plots, the overlaps, a summary of the data, and the script.
    "report"(clusters: CLUSTERS, path: Text) -> NOTHING = report;
}

fn summary(_: &mut Runtime, call: &Call) -> Result<Value> {
    let traces = call.object::<crate::batch::Traces>("traces");
    traces.check_in_memory().map_err(|error| error.at_span(call.span))?;
    Ok(study::summary(&traces).into())
}

fn request<'a>(runtime: &'a Runtime, call: &Call, subject: &str) -> Request<'a> {
    let signals = call.all("signals").filter_map(|(given, span)| match given {
        Given::Expr(term) => Some((one_line(runtime.sources.text(span)), term.at(span))),
        _ => None,
    });
    Request { context: runtime.context(), signals: signals.collect(), span: call.place(subject) }
}

fn figure(runtime: &Runtime, call: &Call) -> Result<Figure> {
    let value = call.all("value").find_map(|(given, _)| match given {
        Given::Object(object) => Some(&**object),
        _ => None,
    });
    request(runtime, call, "value").figure(value.unwrap_or(&()))
}

fn plot_here(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    Ok(Table { drawing: Some(figure(runtime, call)?), ..Table::default() }.into())
}

/// A call's file, and which of some endings it has.
fn file<'a>(runtime: &Runtime, call: &Call, endings: &[&'a str]) -> Result<(PathBuf, &'a str)> {
    let name = call.text("path");
    let ending = endings.iter().find(|ending| name.to_lowercase().ends_with(**ending));
    let unknown = || {
        Diagnostic::error(
            call.place("path"),
            format!("`{name}` must end in {}", listed(endings, "or")),
        )
    };
    Ok((runtime.folder(call).join(name), ending.ok_or_else(unknown)?))
}

fn write(call: &Call, path: PathBuf, bytes: std::io::Result<Vec<u8>>) -> Result<Value> {
    bytes.and_then(|bytes| replace(&path, |file| file.write_all(&bytes))).map_err(|error| {
        Diagnostic::error(call.place("path"), format!("cannot write {}: {error}", path.display()))
    })?;
    Ok(Value::Nothing)
}

fn plot_to_file(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let ((path, ending), figure) =
        (file(runtime, call, &[".svg", ".png"])?, figure(runtime, call)?);
    write(
        call,
        path,
        if ending == ".png" { plot::png(&figure) } else { Ok(plot::svg(&figure).into()) },
    )
}

fn report(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (path, _) = file(runtime, call, &[".html"])?;
    let page =
        page(&request(runtime, call, "clusters"), &call.object("clusters"), &runtime.script(call))?;
    write(call, path, Ok(page.into()))
}
