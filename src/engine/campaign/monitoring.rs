//! `monitor` of several formulas, which reads the data once.

use super::finding::Verdict;
use super::shared::{Shared, VerdictQuery};
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::{Programs, Runner};
use crate::logic::Formula;

/// For each trace, a verdict for each formula.
pub struct Verdicts(pub Vec<Vec<Verdict>>);

/// There is at least one formula.
pub fn monitor_all(runner: Runner, traces: &Traces, formulas: &[&Formula]) -> Result<Verdicts> {
    let programs = Programs::default();
    let runner = runner.with_programs(&programs);

    let verdicts = traces.map_in_memory(runner.context, |part| {
        let (mut shared, bound) = Shared::read(runner, part, formulas)?;
        let queries: Vec<VerdictQuery> = bound.iter().map(|it| shared.ask_verdict(it)).collect();
        shared.map(|sitting| queries.iter().map(|it| sitting.verdict(it)).collect())
    })?;
    Ok(Verdicts(verdicts))
}

impl Verdicts {
    /// How many traces are pending for one formula because they are shorter than its windows reach.
    pub fn too_short(&self, formula: usize) -> usize {
        let traces = self.0.iter();
        traces.filter(|own| own[formula].is_too_short).count()
    }

    /// `names` are those of the formulas.
    pub fn table(&self, context: &Context, traces: &Traces, names: Vec<String>) -> Result<Table> {
        let width = names.len() as u32;
        let rows = 0..width * traces.len() as u32;
        let owners = rows.clone().map(|row| row / width).collect();
        let formulas = rows.map(|row| row % width).collect();

        let all = self.0.iter().flatten();
        let holds = all.clone().map(|verdict| verdict.holds).collect();
        let robustness = all.clone().map(|verdict| verdict.robustness).collect();
        let pending = all.map(|verdict| verdict.pending).collect();
        Ok(Table::default()
            .with("trace", Column::Categories(traces.names(context)?, owners))
            .with("formula", Column::Categories(names, formulas))
            .with("holds", Column::Truths(holds))
            .with("robustness", Column::Numbers(robustness))
            .with("pending", Column::Truths(pending)))
    }
}
