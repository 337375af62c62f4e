//! Built-ins that monitor traces and search templates.

use super::conditions::verdicts;
use super::declare::builtins;
use super::parameters::{Condition, Searches, Several};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Severity, Span, counted, listed};
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::engine::campaign::monitor_all;
use crate::engine::job::short_traces_warning;
use crate::language::host::Runtime;
use crate::language::value::{Origin, Tabulated};
use crate::logic::{Formula, FormulaKind, Requirement, Search};
use crate::mining::{self, Fronts, Points};

builtins! {
    /// For each trace, whether the formula `holds` at time 0, its `robustness`, and whether that
    /// verdict is `pending`: whether it rests on a window that the trace's end cuts, or on an unknown value.
    /// A list of formulas gives a row for each trace and `formula`, and the data is read once.
    "monitor"(traces: Traces, formula: Several<Requirement>) -> Table = monitor;

    /// Fails the run, with exit status 1, unless every trace satisfies the formula.
    "assert"(traces: Traces, formula: Formula) -> () = assert_all;

    /// Fails the run, with exit status 1, unless a condition on plain numbers holds.
    "assert"(condition: Condition) -> () = assert_condition;

    /// Each trace's tightest parameters, by the order after `by` or else as declared, and its `status`.
    /// `at_end` names the parameters that stopped at an end of their range.
    /// A list of templates is projected side by side, each with its name or its `as` before its columns.
    "project"(traces: Traces, template: Searches) -> Points = project;

    /// The strongest grid points that each trace satisfies: its Pareto front, a row for each point.
    "boundary"(traces: Traces, template: Search) -> Tabulated = boundary;

    /// The strongest grid points that all traces satisfy: the boundary of the set's validity domain.
    "domain"(traces: Traces, template: Search) -> Tabulated = domain;

    /// The tightest parameters that all traces satisfy, by the template's order, and the `formula`
    /// that they give. This mines a requirement.
    "tightest"(traces: Traces, template: Search) -> Table = tightest;
}

fn monitor(runtime: &mut Runtime, call: monitor::Call) -> Result<Table> {
    let span = call.spans.formula;
    match &call.formula[..] {
        // A list has the same columns whatever its length.
        [only] if only.span == span => {
            let monitored = runtime.runner().monitor(&call.traces, &only.formula)?;
            runtime.warn_of_all(short_traces_warning(span, monitored.too_short));
            monitored.table(runtime.context)
        }
        list => monitor_list(runtime, &call.traces, list),
    }
}

fn monitor_list(runtime: &Runtime, traces: &Traces, list: &[Requirement]) -> Result<Table> {
    let formulas: Vec<&Formula> = list.iter().map(|item| &item.formula).collect();
    let verdicts = monitor_all(runtime.runner(), traces, &formulas)?;
    for (index, item) in list.iter().enumerate() {
        runtime.warn_of_all(short_traces_warning(item.span, verdicts.too_short(index)));
    }

    let names = list.iter().map(|item| item.name.clone()).collect();
    verdicts.table(runtime.context, traces, names)
}

fn failure(span: Span, message: &str) -> Diagnostic {
    Diagnostic {
        severity: Severity::Failure,
        ..Diagnostic::error(span, format!("assertion failed: {message}"))
    }
}

fn assert_all(runtime: &mut Runtime, call: assert_all::Call) -> Result<()> {
    const MAX_NAMED: usize = 5;

    let holds = verdicts(runtime, &call.traces, &call.formula, call.spans.formula)?;
    let failing: Vec<usize> = (0..holds.len()).filter(|trace| !holds[*trace]).collect();
    if failing.is_empty() {
        return Ok(());
    }

    let first = failing.iter().take(MAX_NAMED);
    let names = listed(first.map(|trace| call.traces.name(*trace)), "and");
    let lead = match failing.len() > MAX_NAMED {
        true => ", starting with",
        false => ":",
    };

    let all = counted(holds.len(), "trace");
    let message = format!("this is false for {} of {all}{lead} {names}", failing.len());
    Err(failure(call.spans.formula, &message))
}

fn assert_condition(runtime: &mut Runtime, call: assert_condition::Call) -> Result<()> {
    let span = call.spans.condition;
    // NaN is neither true nor false, so it is a fault of the script and not a failed test.
    let mut error = match call.condition.value(&[]) {
        1.0 => return Ok(()),
        0.0 => failure(span, "this condition is false"),
        _ => Diagnostic::error(span, "a term of this condition is NaN"),
    };

    // The reader wants to know what each side came to.
    let comparisons = call
        .condition
        .find_formulas(|part| matches!(part.kind(), FormulaKind::Compare(..)));
    for side in comparisons.into_iter().flat_map(Formula::terms) {
        // A number that is written out shows its own value.
        let written = runtime.sources.get(side.span()).unwrap_or_default();
        if written.parse::<f64>().is_err() {
            let value = shortest(side.value(&[]));
            error = error.label(side.span(), format!("this is {value}"));
        }
    }
    Err(error)
}

fn project(runtime: &mut Runtime, call: project::Call) -> Result<Points> {
    let searches: Vec<&Search> = call.template.iter().collect();
    let points = mining::project(runtime.runner(), &call.traces, &searches)?;
    runtime.warn_of_all(points.warnings(call.spans.template)?);
    Ok(points)
}

fn boundary(runtime: &mut Runtime, call: boundary::Call) -> Result<Tabulated> {
    let fronts = mining::boundary(runtime.runner(), &call.traces, &call.template)?;
    tabulate_fronts(runtime, fronts)
}

fn domain(runtime: &mut Runtime, call: domain::Call) -> Result<Tabulated> {
    let fronts = mining::domain(runtime.runner(), &call.traces, &call.template)?;
    tabulate_fronts(runtime, fronts)
}

fn tabulate_fronts(runtime: &Runtime, fronts: Fronts) -> Result<Tabulated> {
    runtime.warn_of_all(fronts.warnings.clone());
    let table = fronts.table(runtime.context)?;
    Ok(Tabulated::with_origin(table, Origin::Fronts(fronts)))
}

fn tightest(runtime: &mut Runtime, call: tightest::Call) -> Result<Table> {
    let tightest = mining::tightest(runtime.runner(), &call.traces, &call.template)?;
    runtime.warn_of_all(tightest.warnings.clone());
    Ok(tightest.table())
}
