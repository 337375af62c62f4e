//! Built-ins that look closely at one trace.

use super::declare::builtins;
use super::parameters::Name;
use crate::base::diagnostic::Result;
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::engine::explain;
use crate::language::host::Runtime;
use crate::logic::Formula;

builtins! {
    /// The one trace or window of this name, which may be written as a number.
    "trace"(traces: Traces, name: Name) -> Traces = trace;

    /// The formula as a tree: for each `part`, the moment `at` which it is asked, whether it `holds`, its
    /// `robustness` and the time that it is `decided_by`. A sentence sums it up.
    "why"(trace: Traces, formula: Formula) -> Table = why;

    /// Whether the formula `holds`, and its `robustness`, over each stretch of `time` (also as `start` and `end`).
    "timeline"(trace: Traces, formula: Formula) -> Table = timeline;
}

fn trace(runtime: &mut Runtime, call: trace::Call) -> Result<Traces> {
    call.traces
        .named(runtime.context, &call.name, call.spans.name)
}

fn why(runtime: &mut Runtime, call: why::Call) -> Result<Table> {
    call.trace.check_single(call.spans.trace)?;
    Ok(explain::why(runtime.runner(), &call.trace, &call.formula)?.table())
}

fn timeline(runtime: &mut Runtime, call: timeline::Call) -> Result<Table> {
    call.trace.check_single(call.spans.trace)?;
    let mut table = explain::timeline(runtime.runner(), &call.trace, &call.formula)?.table();
    if let Some(unit) = call.trace.time_symbol() {
        table.extras.insert("time_unit".into(), unit.into());
    }
    Ok(table)
}
