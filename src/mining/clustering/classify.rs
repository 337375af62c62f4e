//! `classify`: the clusters whose formulas any traces satisfy.

use super::clusters::Clusters;
use super::formulas::Shape;
use crate::base::diagnostic::{Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::Runner;

impl Clusters {
    /// For each trace, the clusters whose formula it satisfies: none, one or several.
    pub fn matches(
        &self,
        runner: Runner,
        traces: &Traces,
        shape: Shape,
        span: Span,
    ) -> Result<Vec<Vec<usize>>> {
        let mut matches = vec![Vec::new(); traces.len()];
        for cluster in 0..self.len() {
            let described = self.formula(cluster, shape, span)?;
            self.check_timescale(&described.formula, traces, span)?;
            let verdicts = runner.verdicts(traces, &described.formula)?;
            for (matches, holds) in matches.iter_mut().zip(verdicts) {
                if holds {
                    matches.push(cluster);
                }
            }
        }
        Ok(matches)
    }

    /// The matches as a table. `cluster` and `class` are filled where there is just one.
    pub fn classify(
        &self,
        runner: Runner,
        traces: &Traces,
        shape: Shape,
        span: Span,
    ) -> Result<Table> {
        let matches = self.matches(runner, traces, shape, span)?;
        let only: Vec<Option<usize>> = matches
            .iter()
            .map(|clusters| (clusters.len() == 1).then(|| clusters[0]))
            .collect();

        let numbers = only
            .iter()
            .map(|cluster| cluster.map_or(f64::NAN, |cluster| cluster as f64));
        let mut table = traces
            .table(runner.context)?
            .with("cluster", Column::Numbers(numbers.collect()))
            .with("clusters", Column::Lists(matches));

        if let Some(learned) = &self.learned {
            let classes = only
                .iter()
                .map(|cluster| cluster.map_or("", |cluster| &learned.classes[cluster]));
            table = table.with("class", Column::texts(classes));
        }
        Ok(table.with_all(traces.labels()))
    }
}
