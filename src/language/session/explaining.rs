//! Built-ins that look closely at one trace.

use super::builtins::returns::TRACES;
use super::builtins::{Builtin, Runtime, builtins};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, counted, listed, nearest};
use crate::data::batch::Traces;
use crate::engine::explain::Case;
use crate::language::check::Type::{Formula, Name};
use crate::language::check::{Call, Value};

builtins! {
    /// The one trace or window of this name, which may be written as a number.
    "trace"(traces: TRACES, name: Name) -> TRACES = trace;
    /// The formula as a tree: for each `part`, the moment `at` which it is asked, whether it `holds`, its
    /// `robustness` and the time that it is `decided_by`. A sentence sums it up.
    "why"(trace: TRACES, formula: Formula) -> TABLE = |runtime, call| Ok(case(runtime, call)?.why()?.into());
    /// Whether the formula `holds`, and its `robustness`, over each stretch of `time` (also as `start` and `end`).
    "timeline"(trace: TRACES, formula: Formula) -> TABLE = |runtime, call| Ok(case(runtime, call)?.timeline()?.into());
}

fn trace(_: &mut Runtime, call: &Call) -> Result<Value> {
    let traces = call.object::<Traces>("traces");
    let name = call
        .number("name")
        .map_or_else(|| call.text("name").into(), shortest);
    let names: Vec<String> = (0..traces.len()).map(|trace| traces.name(trace)).collect();
    if let Some(trace) = names.iter().position(|each| *each == name) {
        return Ok(traces.subset([trace]).into());
    }
    let error = Diagnostic::error(
        call.place("name"),
        format!(
            "there is no trace `{name}` among {}",
            counted(names.len(), "trace")
        ),
    );
    Err(match nearest(&name, names.iter().map(String::as_str)) {
        Some(similar) => error.hint(format!("did you mean `{similar}`?")),
        None if names.is_empty() => error,
        None => error.hint(format!(
            "the first are {}",
            listed(names.iter().take(5), "and")
        )),
    })
}

fn case<'a>(runtime: &'a Runtime, call: &Call) -> Result<Case<'a>> {
    let traces = call.object::<Traces>("trace");
    if traces.len() != 1 {
        let example = if traces.len() > 0 {
            traces.name(0)
        } else {
            "name".into()
        };
        let error = Diagnostic::error(
            call.place("trace"),
            format!(
                "this needs one trace, but these are {}",
                counted(traces.len(), "trace")
            ),
        );
        return Err(error.hint(format!(
            "pick one by name, with `trace(traces, \"{example}\")`"
        )));
    }
    Case::new(runtime.context(), &traces, call.expr("formula"))
}
