//! Built-ins that test traces against requirements.

use std::collections::HashSet;
use std::sync::Arc;

use super::declare::builtins;
use super::parameters::Requirements;
use crate::base::diagnostic::Result;
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::engine::campaign::{self, Subject};
use crate::language::host::Runtime;
use crate::logic::Formula;

builtins! {
    /// A row for each trace and requirement: by default, every one declared so far. Its `outcome` is
    /// `pass`, `fail`, `vacuous` (a trigger never held), `inconclusive` (the trace does not show the
    /// verdict) or `error`. It also has the `robustness`, when it first `failed_at`, the number of
    /// `violations` and of `triggers`, and a `message`. A file that cannot be read stops no other.
    "test"(traces: Subject, requirements: Requirements) -> Table = test;

    /// A row for each longest stretch on which the operand of an outer `G` fails: its `start` and `end`,
    /// its least `robustness`, the start as a `file_time`, and the `part` of the formula that it violates.
    "violations"(traces: Traces, formula: Formula) -> Table = violations;
}

fn test(runtime: &mut Runtime, call: test::Call) -> Result<Table> {
    // A requirement that is listed twice has one row.
    let mut requirements = call.requirements;
    let mut seen = HashSet::new();
    requirements.retain(|it| seen.insert((it.name.clone(), it.formula.clone())));

    let progress = &|done, total| runtime.progress(done, total);
    let mut campaign = campaign::test(runtime.runner(), &call.traces, &requirements, progress)?;
    runtime.warn_of_all(campaign.warnings.drain(..));

    let campaign = Arc::new(campaign);
    runtime.reporter.borrow_mut().tested(&campaign);
    Ok(campaign.table())
}

fn violations(runtime: &mut Runtime, call: violations::Call) -> Result<Table> {
    let found = campaign::violations(runtime.runner(), &call.traces, &call.formula)?;
    Ok(campaign::violations_table(&call.traces, &found))
}
