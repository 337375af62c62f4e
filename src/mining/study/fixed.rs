//! Projections onto grids that were fixed on other traces, or on more of them.

use std::sync::Arc;

use super::{Points, Projection};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::{Batch, Traces};
use crate::engine::job::Context;
use crate::engine::search::{Axis, NEVER, Space, check_defined};
use crate::logic::{Core, Extent, Grid, Polarity, Search};

/// The template itself keeps its ranges, so that its polarities are as they were.
fn space(search: &Search, grids: Option<&Vec<Grid>>) -> Result<(Space, Core)> {
    let template = &search.template;
    let grids = grids
        .filter(|grids| grids.len() == template.parameters.len())
        .ok_or_else(|| {
            Diagnostic::error(search.span, "the grids were fixed for another template")
        })?;
    let parameters = template.parameters.iter().zip(template.polarities());
    let axes = parameters
        .zip(grids)
        .map(|((parameter, polarity), grid)| Axis {
            name: parameter.name.clone(),
            grid: grid.clone(),
            polarity: polarity.unwrap_or(Polarity::Positive),
        });
    let mut core = Core::new(&template.body, vec![Extent::ANY; grids.len()]);
    core.parameters = grids
        .iter()
        .map(|grid| Extent::new(grid.low(), grid.high()))
        .collect();
    Ok((
        Space {
            template: (**template).clone(),
            axes: axes.collect(),
            is_clipped: false,
        },
        core,
    ))
}

impl Points {
    /// `grids` has one for each parameter of each search.
    pub fn on_grids(
        context: Context,
        traces: &Traces,
        searches: &[&Search],
        grids: &[Vec<Grid>],
    ) -> Result<Self> {
        Self::of_each(traces, searches, |index, search| {
            let (space, mut core) = space(search, grids.get(index))?;
            let batch = Batch::of(traces, &mut core)?;
            check_defined(&batch, &core, &space.axes, context.sources)?;
            let (space, job) = context.searching(space, core, batch)?;
            Projection::new(space, Arc::new(job), &search.order, search.span)
        })
    }

    /// For each search, the point of each trace, end to end.
    pub fn ranks(&self) -> Vec<Vec<usize>> {
        self.projections
            .iter()
            .map(|projection| projection.ranks.clone())
            .collect()
    }

    /// Joins the `ranks` of each share of some traces, whose files are not read. `has_gaps` is
    /// whether any share met an unknown value.
    pub fn of_ranks(
        context: Context,
        traces: &Traces,
        searches: &[&Search],
        grids: &[Vec<Grid>],
        shares: &[Vec<Vec<usize>>],
        has_gaps: bool,
    ) -> Result<Self> {
        Self::of_each(traces, searches, |index, search| {
            let (space, core) = space(search, grids.get(index))?;
            let ranks: Vec<usize> = shares
                .iter()
                .filter_map(|share| share.get(index))
                .flatten()
                .copied()
                .collect();
            let fits = |(rank, axis): (&usize, &Axis)| *rank == NEVER || *rank <= axis.weakest();
            if ranks.len() != traces.len() * space.axes.len()
                || !ranks.iter().zip(space.axes.iter().cycle()).all(fits)
            {
                let problem = "the workers projected another template than this";
                return Err(Diagnostic::error(search.span, problem));
            }
            let core = if has_gaps {
                core.with_gaps(0..core.inputs.len())
            } else {
                core
            };
            let batch = Batch::unread(traces, &core.inputs);
            let (space, job) = context.searching(space, core, batch)?;
            let (job, order) = (Arc::new(job), search.order.clone());
            Ok(Projection {
                space,
                job,
                order,
                prefix: String::new(),
                ranks,
            })
        })
    }
}
