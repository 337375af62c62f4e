//! Built-ins that show data: as a summary, as a picture and as a page.

use std::sync::Arc;

use super::declare::builtins;
use super::parameters::{Condition, Extended, OutputPath, Several, Shown, Text, one_of};
use super::signals::Chosen;
use crate::base::diagnostic::{Diagnostic, Result, Span, listed};
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::language::host::{Content, Runtime};
use crate::language::value::{Origin, Tabulated};
use crate::mining::{self, Clusters, Points};
use crate::render::figures::{Arrangement, Request, Subject};
use crate::render::page::page;
use crate::render::plot::{self, Figure, Ranges};
use crate::stochastic::Histogram;
use crate::stochastic::Surface;
use crate::stochastic::model::Instance;

one_of! {
    enum Drawable {
        Traces(Arc<Traces>),
        Points(Arc<Points>),
        Clusters(Arc<Clusters>),
        Surface(Arc<Surface>),
        Model(Arc<Instance>),
        Table(Tabulated),
    }
}

builtins! {
    /// A row for each column of the data, with its range and its empty cells. Below them come the
    /// number of traces, their durations, their sampling and their labels.
    "summary"(traces: Traces) -> Table = summary;

    /// Draws a value in the terminal: traces, a projection, clusters, a surface, a policy, or the table of `representatives`,
    /// `boundary`, `domain`, `timeline`, `moments`, `probability`, `histogram`, `optimize` or `infer`.
    /// Any table with a row for each place of a `grid` is drawn as maps.
    /// `signals` draws those terms of its traces against time, and `overlay: true` puts them in one panel.
    /// `group` colours traces by their `label` or a fact. `x` and `y` are ranges such as `[0, 5]`, and
    /// `label` names the y axis.
    "plot"(
        value: Drawable;
        signals: Shown, overlay: Condition, group: Text, title: Text, label: Text,
        x: Several<Extended>, y: Several<Extended>
    ) -> Figure = plot_here;

    /// Draws a value to a `.svg` or `.png` file.
    "plot"(
        value: Drawable, path: OutputPath;
        signals: Shown, overlay: Condition, group: Text, title: Text, label: Text,
        x: Several<Extended>, y: Several<Extended>
    ) -> () = plot_to_file;

    /// Writes one `.html` page that needs no other file: each cluster's formula, scores and
    /// representatives, the plots, the overlaps, a summary of the data, and the script.
    "report"(clusters: Clusters, path: OutputPath) -> () = report;
}

/// The two forms of `plot` have the same options, in calls of two types.
macro_rules! request_of {
    ($runtime:ident, $call:ident) => {{
        let chosen = Chosen::new($runtime, $call.signals, $call.given.signals);
        let is_overlaid = $call.overlay.is_some_and(|it| it.value(&[]) == 1.0);
        Request {
            signals: chosen.named,
            linear: chosen.linear,
            arrangement: if is_overlaid {
                Arrangement::Overlaid
            } else {
                Arrangement::Apart
            },
            group: $call.group.map(|fact| (fact, $call.spans.group)),
            title: $call.title,
            label: $call.label,
            ranges: Ranges {
                x: range($call.x, $call.spans.x)?,
                y: range($call.y, $call.spans.y)?,
            },
            ..Request::new($runtime.runner(), $call.spans.value)
        }
    }};
}

fn range(ends: Option<Vec<f64>>, span: Span) -> Result<Option<[f64; 2]>> {
    match ends.as_deref() {
        None => Ok(None),
        Some(&[low, high]) if low < high => Ok(Some([low, high])),
        Some(_) => {
            let error = Diagnostic::error(
                span,
                "the range of an axis is two numbers, the lesser first",
            );
            Err(error.hint("write `[0, 5]`, or `[0, inf]` to leave one end to the data"))
        }
    }
}

fn summary(runtime: &mut Runtime, call: summary::Call) -> Result<Table> {
    mining::summary(runtime.context, &call.traces, call.span)
}

fn plot_here(runtime: &mut Runtime, call: plot_here::Call) -> Result<Figure> {
    figure(&request_of!(runtime, call), &call.value)
}

fn plot_to_file(runtime: &mut Runtime, call: plot_to_file::Call) -> Result<()> {
    // Drawing may take long, so a wrong name is refused first.
    let ending = ending(&call.path, &[".svg", ".png"], call.spans.path)?;
    let figure = figure(&request_of!(runtime, call), &call.value)?;

    let bytes = match ending {
        ".png" => plot::png(&figure),
        _ => Ok(plot::svg(&figure).into()),
    };
    runtime.write(&call.path, call.spans.path, Content::Other, |file| {
        file.write_all(&bytes?)
    })
}

fn report(runtime: &mut Runtime, call: report::Call) -> Result<()> {
    ending(&call.path, &[".html"], call.spans.path)?;

    // This has all of the present input, even the statements that are still to run.
    let script = runtime
        .transcript
        .script(runtime.sources, runtime.folder(call.span));
    let html = page(
        &Request::new(runtime.runner(), call.spans.clusters),
        &call.clusters,
        &script,
    )?;

    runtime.write(&call.path, call.spans.path, Content::Other, |file| {
        file.write_all(html.as_bytes())
    })
}

fn figure(request: &Request, value: &Drawable) -> Result<Figure> {
    match value {
        Drawable::Traces(traces) => request.figure(Subject::Traces(traces)),
        Drawable::Points(points) => request.figure(Subject::Points(points)),
        Drawable::Clusters(clusters) => request.figure(Subject::Clusters(clusters)),
        Drawable::Surface(surface) => request.figure(Subject::Surface(surface)),
        Drawable::Model(instance) => request.figure(Subject::Policy(&instance.model)),
        Drawable::Table(rows) => figure_of_table(request, rows),
    }
}

fn figure_of_table(request: &Request, rows: &Tabulated) -> Result<Figure> {
    match rows.origin.as_deref() {
        Some(Origin::Representatives(chosen)) => request.figure(Subject::Representatives(chosen)),
        Some(Origin::Fronts(fronts)) => request.figure(Subject::Fronts(fronts)),
        Some(Origin::Moments(moments)) => request.figure(Subject::Moments(moments)),
        Some(Origin::Optimum(optimum)) => request.figure(Subject::Optimum(optimum)),
        Some(Origin::Inference(inference)) => request.figure(Subject::Posterior(inference)),
        Some(Origin::Probability(runs)) => {
            request.figure(Subject::Bins(&runs.bins(Histogram::BINS)))
        }
        Some(Origin::Bins(bins)) => request.figure(Subject::Bins(bins)),
        Some(Origin::Frequencies(found)) => request.figure(Subject::Frequencies(found)),
        // A timeline is told by its columns, so one that was saved and read again draws too.
        None => request.figure(Subject::Table(&rows.table)),
    }
}

/// Which of some endings a path has.
fn ending<'a>(path: &str, endings: &[&'a str], span: Span) -> Result<&'a str> {
    let lowercase = path.to_lowercase();
    let ending = endings.iter().find(|ending| lowercase.ends_with(**ending));

    ending.copied().ok_or_else(|| {
        let message = format!("`{path}` must end in {}", listed(endings, "or"));
        Diagnostic::error(span, message)
    })
}
