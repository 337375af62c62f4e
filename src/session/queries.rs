//! Built-ins that monitor traces and search templates.

use rayon::prelude::*;

use super::builtins::returns::TRACES;
use super::builtins::{Builtin, Runtime, builtins};
use crate::batch::Traces;
use crate::check::Type::{Condition, Formula, Search, Searches};
use crate::check::{Call, Value};
use crate::decimal::shortest;
use crate::diagnostic::{Diagnostic, Result, Severity, Span, counted, listed};
use crate::job::Job;
use crate::logic::Op;
use crate::monitor::Question;
use crate::search::Space;
use crate::study;
use crate::table::Column;

builtins! {
    /// For each trace, whether the formula `holds` at time 0, and its `robustness`.
    "monitor"(traces: TRACES, formula: Formula) -> TABLE = monitor;
    /// Fails the run, with exit status 1, unless every trace satisfies the formula.
    "assert"(traces: TRACES, formula: Formula) -> NOTHING = assert_all;
    /// Fails the run, with exit status 1, unless a condition on plain numbers holds.
    "assert"(condition: Condition) -> NOTHING = assert_condition;
    /// Each trace's tightest parameters, by the order after `by` or else as declared, and its `status`.
    /// A list of templates is projected side by side, each with its name or its `as` before its columns.
    "project"(traces: TRACES, template: Searches) -> POINTS = project;
    /// The strongest grid points that each trace satisfies: its Pareto front, a row for each point.
    "boundary"(traces: TRACES, template: Search) -> TABLE = boundary;
    /// The strongest grid points that all traces satisfy: the boundary of the set's validity domain.
    "domain"(traces: TRACES, template: Search) -> TABLE = domain;
    /// The tightest parameters that all traces satisfy, by the template's order, and the `formula`
    /// that they give. This mines a requirement.
    "tightest"(traces: TRACES, template: Search) -> TABLE = tightest;
}

/// Warns if `whole` would change the answer for some traces.
fn warn_of_the_end(runtime: &Runtime, span: Span, traces: &[usize]) {
    warn_of_the_end_for(runtime, span, traces.len());
}

fn warn_of_the_end_for(runtime: &Runtime, span: Span, traces: usize) {
    if traces > 0 {
        let message = format!(
            "the answer for {} rests on a window that passes the trace's end",
            counted(traces, "trace")
        );
        runtime.warn(
            &Diagnostic::warning(span, message)
                .hint("wrap the formula in `whole(...)` to count only windows that fit"),
        );
    }
}

pub fn verdicts(runtime: &Runtime, call: &Call) -> Result<Vec<bool>> {
    let job =
        runtime.context().job(&call.object("traces"), call.expr("formula"), Question::Verdict)?;
    let verdicts = job.verdicts();
    warn_of_the_end(
        runtime,
        call.place("formula"),
        &job.relying_on_the_end(|trace| verdicts[trace].then_some([]))?,
    );
    Ok(verdicts)
}

fn monitor(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let traces = call.object::<Traces>("traces");
    let job = runtime.context().job(&traces, call.expr("formula"), Question::Robustness)?;
    let robustness: Vec<f64> =
        job.each(job.traces(), |probe, _| probe.monitor.robustness()).collect();
    let verdicts = job.verdicts_given(&robustness)?;
    warn_of_the_end(
        runtime,
        call.place("formula"),
        &job.relying_on_the_end(|trace| verdicts[trace].then_some([]))?,
    );
    Ok(traces
        .table()
        .with("holds", Column::Truths(verdicts))
        .with("robustness", Column::Numbers(robustness))
        .into())
}

fn failure(span: Span, message: String) -> Diagnostic {
    Diagnostic {
        severity: Severity::Failure,
        ..Diagnostic::error(span, format!("assertion failed: {message}"))
    }
}

fn assert_all(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    const NAMED: usize = 5;
    let (traces, verdicts) = (call.object::<Traces>("traces"), verdicts(runtime, call)?);
    let broken: Vec<usize> = (0..traces.len()).filter(|trace| !verdicts[*trace]).collect();
    if broken.is_empty() {
        return Ok(Value::Nothing);
    }
    let names = listed(broken.iter().take(NAMED).map(|trace| traces.name(*trace)), "and");
    let lead = if broken.len() > NAMED { ", starting with" } else { ":" };
    Err(failure(
        call.place("formula"),
        format!(
            "this is false for {} of {}{lead} {names}",
            broken.len(),
            counted(traces.len(), "trace")
        ),
    ))
}

fn assert_condition(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (condition, span) = (call.expr("condition"), call.place("condition"));
    let mut error = match condition.value(&[]) {
        1.0 => return Ok(Value::Nothing),
        0.0 => failure(span, "this condition is false".into()),
        _ => Diagnostic::error(span, "a term of this condition is NaN"),
    };
    for comparison in condition.find(|part| matches!(part.op(), Op::Compare(_))) {
        for side in comparison
            .operands()
            .iter()
            .filter(|side| runtime.sources.text(side.span()).parse::<f64>().is_err())
        {
            error = error.label(side.span(), format!("this is {}", shortest(side.value(&[]))));
        }
    }
    Err(error)
}

fn project(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let searches: Vec<_> = call.searches("template").collect();
    let points = study::Points::project(runtime.context(), &call.object("traces"), &searches)?;
    warn_of_points(runtime, call, &points, points.relying_on_the_end()?);
    Ok(points.into())
}

/// `relying` is the number of traces whose answer `whole` would change.
pub fn warn_of_points(runtime: &Runtime, call: &Call, points: &study::Points, relying: usize) {
    for (projection, search) in points.projections.iter().zip(call.searches("template")) {
        for warning in projection.warnings(&search.order, search.span) {
            runtime.warn(&warning);
        }
    }
    warn_of_the_end_for(runtime, call.place("template"), relying);
}

fn search(runtime: &Runtime, call: &Call) -> Result<(Space, Job, Span)> {
    let search = call.search("template");
    let (space, job) = runtime.context().search(&call.object("traces"), &search.template)?;
    Ok((space, job, search.span))
}

fn boundary(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (space, job, span) = search(runtime, call)?;
    let (fronts, table) = study::boundaries(&space, &job, span)?;
    warn_of_the_end(runtime, span, &job.relying_on_the_end(|trace| &fronts[trace])?);
    Ok(table.into())
}

fn domain(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (space, job, span) = search(runtime, call)?;
    let (front, table) = study::domain(&space, &job, span)?;
    warn_of_the_end(runtime, span, &job.relying_on_the_end(|_| &front)?);
    Ok(table.into())
}

fn tightest(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (space, job, span) = search(runtime, call)?;
    let (point, table) = study::tightest(&space, &job, call.search("template"))?;
    warn_of_the_end(runtime, span, &job.relying_on_the_end(|_| point.as_deref())?);
    Ok(table.into())
}
