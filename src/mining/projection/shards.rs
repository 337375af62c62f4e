//! Projections onto grids that were fixed on other traces, or on more of them.
//!
//! Workers each project a *shard* of the files onto the same grids, and send back only their ranks.
//! Joined, those are the projection that one process would have made.

use std::sync::Arc;

use super::points::Points;
use super::ranks::Projection;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::{Batch, Traces};
use crate::engine::job::{Evidence, Runner};
use crate::engine::search::{NEVER, Space, check_defined};
use crate::logic::{Core, Extent, Grid, Search};

impl Points {
    /// `grids` has one for each parameter of each search.
    pub fn on_grids(
        runner: Runner,
        traces: &Traces,
        searches: &[&Search],
        grids: &[Vec<Grid>],
    ) -> Result<Self> {
        let mut projections = Vec::new();
        for (index, search) in searches.iter().enumerate() {
            let space = fixed_space(traces, search, grids.get(index))?;
            let mut core = lowered(&space);
            let batch = Batch::of(runner.context, traces, &mut core)?;
            check_defined(runner.context, &batch, &core, &space.axes, runner.sources)?;

            let (space, job) = runner.searching(space, core, batch)?;
            let projection = Projection::new(space, Arc::new(job), &search.order, search.span)?;
            projections.push(projection);
        }
        Ok(Self::side_by_side(traces, searches, projections))
    }

    /// For each search, the point of each trace, end to end.
    pub fn ranks(&self) -> Vec<Vec<usize>> {
        let projections = self.projections.iter();
        projections.map(|each| each.ranks.clone()).collect()
    }

    /// Whether some signal that was read is at times unknown.
    pub fn has_gaps(&self) -> bool {
        self.projections.iter().any(|each| each.job.has_gaps())
    }

    /// Joins the `ranks` of each shard of some traces, whose files are not read. `has_gaps` is
    /// whether any shard has.
    pub fn of_ranks(
        runner: Runner,
        traces: &Traces,
        searches: &[&Search],
        grids: &[Vec<Grid>],
        shards: &[Vec<Vec<usize>>],
        has_gaps: bool,
    ) -> Result<Self> {
        let mut projections = Vec::new();
        for (index, search) in searches.iter().enumerate() {
            let space = fixed_space(traces, search, grids.get(index))?;
            let of_shards = shards.iter().filter_map(|shard| shard.get(index));
            let ranks: Vec<usize> = of_shards.flatten().copied().collect();
            if !are_points_of(&space, &ranks, traces.len()) {
                let message = "the workers projected another template than this";
                return Err(Diagnostic::error(search.span, message));
            }

            // Which inputs have gaps is not known without reading, so all are taken to.
            let mut core = lowered(&space);
            if has_gaps {
                core = core.with_gaps(0..core.inputs().len());
            }

            let batch = Batch::unread(runner.context, traces, core.inputs());
            let (space, job) = runner.searching(space, core, batch)?;
            projections.push(Projection {
                space,
                job: Arc::new(job),
                order: search.order.clone(),
                span: search.span,
                prefix: String::new(),
                ranks,
                evidence: vec![Evidence::Unchecked; traces.len()],
            });
        }
        Ok(Self::side_by_side(traces, searches, projections))
    }
}

fn fixed_space(traces: &Traces, search: &Search, grids: Option<&Vec<Grid>>) -> Result<Space> {
    match grids {
        Some(grids) if grids.len() == search.template.parameters.len() => Ok(Space::on_grids(
            &traces.bind(&*search.template)?,
            grids.iter().cloned(),
        )),
        _ => {
            let message = "the grids were fixed for another template";
            Err(Diagnostic::error(search.span, message))
        }
    }
}

fn lowered(space: &Space) -> Core {
    // `Runner::search` lowers before it knows the grids, and this must give the same core.
    let mut core = Core::new(space.template.body(), vec![Extent::ANY; space.axes.len()]);
    core.parameters = space.extents();
    core
}

/// Whether some ranks are a point of the space for each trace.
fn are_points_of(space: &Space, ranks: &[usize], traces: usize) -> bool {
    let mut with_axes = ranks.iter().zip(space.axes.iter().cycle());
    ranks.len() == traces * space.axes.len()
        && with_axes.all(|(&rank, axis)| rank == NEVER || rank <= axis.weakest())
}
