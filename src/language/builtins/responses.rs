//! The built-in that measures step responses.

use super::declare::builtins;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::language::host::Runtime;
use crate::logic::Term;
use crate::mining;

builtins! {
    /// For each trace or window, how `x` answers the step from its first value to the last of `ref`: its
    /// `rise_time` (10% to 90%), `settling_time` (2%), `overshoot` (percent of the step), `peak_time` and
    /// `steady_state_error`. `status` says if it never settles, never rises, or there is no step.
    "step_response"(traces: Traces, x: Term, r#ref: Term) -> Table = step_response;
}

fn step_response(runtime: &mut Runtime, call: step_response::Call) -> Result<Table> {
    let x = call.x.at(call.spans.x);
    let target = call.r#ref.at(call.spans.r#ref);
    let responses = mining::step_response(runtime.context, &call.traces, &x, &target)?;

    for problem in responses.problems() {
        runtime.warn(&Diagnostic::warning(call.span, problem));
    }
    responses.table(runtime.context)
}
