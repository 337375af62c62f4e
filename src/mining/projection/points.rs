//! `project`: traces as points on the grids of one or more templates, side by side.

use std::sync::Arc;

use super::columns::{PointColumns, with_grids};
use super::limits::check_searchable;
use super::piles::pile_warnings;
use super::ranks::Projection;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::Table;
use crate::data::batch::Traces;
use crate::engine::job::{Runner, short_traces_warning};
use crate::engine::search::Space;
use crate::logic::Search;

#[derive(Clone)]
pub struct Points {
    pub traces: Traces,
    pub projections: Vec<Projection>,
}

/// Each trace's tightest parameters in each template, by that search's order.
pub fn project(runner: Runner, traces: &Traces, searches: &[&Search]) -> Result<Points> {
    let mut projections = Vec::new();
    for search in searches {
        check_searchable(search)?;
        let (space, job) = runner.search(traces, &search.template)?;
        let projection = Projection::new(space, Arc::new(job), &search.order, search.span)?;
        projections.push(projection);
    }
    Ok(Points::side_by_side(traces, searches, projections))
}

impl Points {
    /// Joins a projection for each search, and gives their columns distinct names.
    pub(super) fn side_by_side(
        traces: &Traces,
        searches: &[&Search],
        mut projections: Vec<Projection>,
    ) -> Self {
        for (projection, search) in projections.iter_mut().zip(searches) {
            projection.prefix = match &search.alias {
                Some(alias) => format!("{alias}."),
                None if searches.len() > 1 => format!("{}.", search.template.name),
                None => String::new(),
            };
        }
        Self {
            traces: traces.clone(),
            projections,
        }
    }

    pub fn spaces(&self) -> Vec<Space> {
        self.grids().map(|(_, space)| space.clone()).collect()
    }

    /// Each template's space, after the prefix of its columns.
    pub fn grids(&self) -> impl Iterator<Item = (&str, &Space)> {
        self.projections
            .iter()
            .map(|projection| (projection.prefix.as_str(), &projection.space))
    }

    /// The number of traces that are too short to settle the verdict at their point.
    pub fn too_short(&self) -> Result<usize> {
        let mut traces = Vec::new();
        for projection in &self.projections {
            traces.extend(projection.too_short()?);
        }

        // A trace may be too short for several templates.
        traces.sort_unstable();
        traces.dedup();
        Ok(traces.len())
    }

    /// Reasons to doubt the points. Finding short traces may take a pass of its own.
    pub fn warnings(&self, span: Span) -> Result<Vec<Diagnostic>> {
        Ok(self.warnings_given(self.too_short()?, span))
    }

    /// The same, where `too_short` is known.
    pub fn warnings_given(&self, too_short: usize, span: Span) -> Vec<Diagnostic> {
        let piles = self.projections.iter().flat_map(pile_warnings);
        piles.chain(short_traces_warning(span, too_short)).collect()
    }

    pub fn table(&self, context: &Context) -> Result<Table> {
        let mut columns = Vec::new();
        let mut at_ends = Vec::new();
        for projection in &self.projections {
            let own = PointColumns {
                space: &projection.space,
                prefix: &projection.prefix,
                points: projection.points(),
            };
            columns.push(own.status());
            columns.extend(own.parameters());
            at_ends.push(own.at_end());
        }

        // The `at_end` columns come last, so that the numbers of all templates stand together.
        let names = self.traces.table(context)?;
        let table = names.with_all(columns).with_all(at_ends);
        Ok(with_grids(table, self.grids()))
    }
}
