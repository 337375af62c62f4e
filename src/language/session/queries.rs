//! Built-ins that monitor traces and search templates.

use rayon::prelude::*;

use super::builtins::returns::TRACES;
use super::builtins::{Builtin, Runtime, builtins};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Severity, Span, counted, listed};
use crate::base::table::Column;
use crate::data::batch::Traces;
use crate::engine::job::Job;
use crate::engine::monitor::Question;
use crate::engine::search::Space;
use crate::language::check::Type::{Condition, Formula, Search, Searches};
use crate::language::check::{Call, Value};
use crate::logic::Op;
use crate::mining::study;

builtins! {
    /// For each trace, whether the formula `holds` at time 0, its `robustness`, and whether that
    /// verdict is `pending`: whether it rests on a window that the trace's end cuts, or on an unknown value.
    "monitor"(traces: TRACES, formula: Formula) -> TABLE = monitor;
    /// Fails the run, with exit status 1, unless every trace satisfies the formula.
    "assert"(traces: TRACES, formula: Formula) -> NOTHING = assert_all;
    /// Fails the run, with exit status 1, unless a condition on plain numbers holds.
    "assert"(condition: Condition) -> NOTHING = assert_condition;
    /// Each trace's tightest parameters, by the order after `by` or else as declared, and its `status`.
    /// `at_end` names the parameters that stopped at an end of their range.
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

/// Warns of traces whose verdict is pending because they are shorter than the formula's windows.
pub fn warn_of_short_traces(runtime: &Runtime, span: Span, traces: usize) {
    if traces > 0 {
        let subject = if traces == 1 { "it is" } else { "they are" };
        let message = format!(
            "the verdict is pending for {}: {subject} shorter than the formula's windows reach",
            counted(traces, "trace")
        );
        let hint = "a longer trace could change it; inside `whole(...)`, a window that is cut counts against the formula";
        runtime.warn(&Diagnostic::warning(span, message).hint(hint));
    }
}

pub fn verdicts(runtime: &Runtime, call: &Call) -> Result<Vec<bool>> {
    let job = runtime.context().job(
        &call.object("traces"),
        call.expr("formula"),
        Question::Verdict,
    )?;
    let verdicts = job.verdicts();
    warn_of_short_traces(runtime, call.place("formula"), job.too_short(&verdicts)?);
    Ok(verdicts)
}

fn monitor(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let traces = call.object::<Traces>("traces");
    let job = runtime
        .context()
        .job(&traces, call.expr("formula"), Question::Robustness)?;
    let robustness: Vec<f64> = job
        .each(job.traces(), |probe, _| probe.monitor.robustness())
        .collect();
    let verdicts = job.verdicts_given(&robustness)?;

    let pending = job.pending(&verdicts)?;
    warn_of_short_traces(
        runtime,
        call.place("formula"),
        job.too_short_among(&pending),
    );

    Ok(traces
        .table()
        .with("holds", Column::Truths(verdicts))
        .with("robustness", Column::Numbers(robustness))
        .with("pending", Column::Truths(pending))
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
    let broken: Vec<usize> = (0..traces.len())
        .filter(|trace| !verdicts[*trace])
        .collect();
    if broken.is_empty() {
        return Ok(Value::Nothing);
    }
    let names = listed(
        broken.iter().take(NAMED).map(|trace| traces.name(*trace)),
        "and",
    );
    let lead = if broken.len() > NAMED {
        ", starting with"
    } else {
        ":"
    };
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
            error = error.label(
                side.span(),
                format!("this is {}", shortest(side.value(&[]))),
            );
        }
    }
    Err(error)
}

fn project(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let searches: Vec<_> = call.searches("template").collect();
    let points = study::Points::project(runtime.context(), &call.object("traces"), &searches)?;
    warn_of_points(runtime, call, &points, points.too_short()?);
    Ok(points.into())
}

pub fn warn_of_points(runtime: &Runtime, call: &Call, points: &study::Points, too_short: usize) {
    for (projection, search) in points.projections.iter().zip(call.searches("template")) {
        for warning in projection.warnings(&search.order, search.span) {
            runtime.warn(&warning);
        }
    }
    warn_of_short_traces(runtime, call.place("template"), too_short);
}

fn search(runtime: &Runtime, call: &Call) -> Result<(Space, Job, Span)> {
    let search = call.search("template");
    let (space, job) = runtime
        .context()
        .search(&call.object("traces"), &search.template)?;
    Ok((space, job, search.span))
}

fn boundary(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (space, job, span) = search(runtime, call)?;
    let (fronts, table) = study::boundaries(&space, &job, span)?;
    warn_of_short_traces(
        runtime,
        span,
        job.too_short_at(|trace| &fronts[trace])?.len(),
    );
    Ok(table.into())
}

fn domain(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (space, job, span) = search(runtime, call)?;
    let (front, table) = study::domain(&space, &job, span)?;
    warn_of_short_traces(runtime, span, job.too_short_at(|_| &front)?.len());
    Ok(table.into())
}

fn tightest(runtime: &mut Runtime, call: &Call) -> Result<Value> {
    let (space, job, span) = search(runtime, call)?;
    let (point, table) = study::tightest(&space, &job, call.search("template"))?;
    warn_of_short_traces(runtime, span, job.too_short_at(|_| point.as_deref())?.len());
    Ok(table.into())
}
