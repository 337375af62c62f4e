//! Built-ins that show data: as a summary, as a picture and as a page.

use super::builtins::returns::{CLUSTERS, TRACES};
use super::builtins::{Builtin, Runtime, builtins};
use super::inputs::Output;
use crate::base::diagnostic::{Diagnostic, Result, listed};
use crate::language::check::Type::{Terms, Text};
use crate::language::check::{Call, Given, Object, Type, Value};
use crate::logic::one_line;
use crate::mining::study;
use crate::render::pictures::{Request, page};
use crate::render::plot::{self, Figure};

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
    let traces = call.object::<crate::data::batch::Traces>("traces");
    traces
        .check_in_memory()
        .map_err(|error| error.at_span(call.span))?;
    Ok(study::summary(&traces).into())
}

fn request<'a>(runtime: &'a Runtime, call: &Call, subject: &str) -> Request<'a> {
    let signals = call.all("signals").filter_map(|(given, span)| match given {
        Given::Expr(term) => Some((one_line(runtime.sources.text(span)), term.at(span))),
        _ => None,
    });
    Request {
        context: runtime.context(),
        signals: signals.collect(),
        span: call.place(subject),
    }
}

fn figure(runtime: &Runtime, call: &Call) -> Result<Figure> {
    let value = call.all("value").find_map(|(given, _)| match given {
        Given::Object(object) => Some(&**object),
        _ => None,
    });
    request(runtime, call, "value").figure(value.unwrap_or(&()))
}

fn plot_here(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    Ok(figure(runtime, call)?.into_table().into())
}

/// Which of some endings a call's file has.
fn ending<'a>(call: &Call, endings: &[&'a str]) -> Result<&'a str> {
    let name = call.text("path");
    let ending = endings
        .iter()
        .copied()
        .find(|ending| name.to_lowercase().ends_with(ending));
    ending.ok_or_else(|| {
        let message = format!("`{name}` must end in {}", listed(endings, "or"));
        Diagnostic::error(call.place("path"), message)
    })
}

fn plot_to_file(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let ending = ending(call, &[".svg", ".png"])?;
    let figure = figure(runtime, call)?;

    let bytes = if ending == ".png" {
        plot::png(&figure)
    } else {
        Ok(plot::svg(&figure).into())
    };
    runtime.write(call, Output::Other, |file| file.write_all(&bytes?))
}

fn report(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    ending(call, &[".html"])?;
    let page = page(
        &request(runtime, call, "clusters"),
        &call.object("clusters"),
        &runtime.script(call),
    )?;
    runtime.write(call, Output::Other, |file| file.write_all(page.as_bytes()))
}
