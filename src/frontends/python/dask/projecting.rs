//! One projection of files that different processes read. `stlc/dask.py` drives the rounds.
//!
//! A worker reads one shard and gives either its part of the facts that the grids still lack, or its
//! share of the points. The client joins the shares into what one process would have made.

use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use super::request::{Request, sent};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::Traces;
use crate::data::traces::shard::{Outline, Shard};
use crate::engine::job::Runner;
use crate::engine::search::{Facts, Survey};
use crate::frontends::python::call::{Call, Ranges, Reported, Searches};
use crate::logic::Grid;
use crate::mining::Points;

/// The name that the projection gets.
const POINTS: &str = "points";

/// All that a projected shard sends back.
#[derive(Serialize, Deserialize)]
pub struct Share {
    outline: Outline,
    ranges: Ranges,
    ranks: Vec<Vec<usize>>,
    too_short: usize,
    has_gaps: bool,
}

/// The bytes of a `Share`, if every grid is fixed, and the shard's part of any facts that are lacking.
#[derive(IntoPyObject)]
pub struct Reply(Option<Vec<u8>>, Facts);

/// One round on one shard.
pub fn project(
    call: &mut Call,
    request: &Request,
    template: &str,
    shard: &str,
    known: &Facts,
) -> Reported<Reply> {
    // The template may use the name of the traces.
    let (traces, outline) = request.read(call, shard)?;
    let searches = call.searches(template)?;
    call.report(reply(call.runner(), &traces, outline, &searches, known))
}

fn reply(
    runner: Runner,
    traces: &Traces,
    outline: Outline,
    searches: &Searches,
    known: &Facts,
) -> Result<Reply> {
    // Every template is surveyed, even after one is left open, so that they share their rounds.
    let mut survey = Survey::new(runner.context, traces, known);
    let mut grids = Vec::new();
    for (number, search) in searches.all().into_iter().enumerate() {
        grids.push(survey.grids(number, &search.template)?);
    }
    let Some(grids) = grids.into_iter().collect::<Option<Vec<Vec<Grid>>>>() else {
        return Ok(Reply(None, survey.found));
    };

    let points = Points::on_grids(runner, traces, &searches.all(), &grids)?;
    let ranges = grids.iter().flatten();
    let share = Share {
        // Only now is it known which words the templates compare with.
        outline: outline.with_spellings(traces.dataset())?,
        ranges: ranges
            .map(|grid| (grid.low(), grid.high(), grid.step()))
            .collect(),
        ranks: points.ranks(),
        too_short: points.too_short()?,
        has_gaps: points.has_gaps(),
    };

    Ok(Reply(Some(sent(&share)?), survey.found))
}

/// Names the traces of all shards and their projection. No file is read.
pub fn join(
    call: &mut Call,
    request: &Request,
    template: &str,
    files: &[Shard],
    shares: Vec<Share>,
) -> Reported<()> {
    // Each worker ran the script again, and one that reads data may have given it other ranges.
    let ranges = shares.first().map(|first| first.ranges.clone());
    let ranges = ranges.unwrap_or_default();
    let agree = shares.iter().all(|share| share.ranges == ranges);
    let too_short = shares.iter().map(|share| share.too_short).sum();
    let has_gaps = shares.iter().any(|share| share.has_gaps);
    let (outlines, ranks): (Vec<_>, Vec<_>) = shares
        .into_iter()
        .map(|share| (share.outline, share.ranks))
        .unzip();

    let traces = request.assemble(call, files, outlines)?;
    let searches = call.searches(template)?;
    if !agree {
        let problem = "the script gave different workers different grids";
        return call.report(Err(Diagnostic::error(searches.span(), problem)));
    }

    let grids = call.report(searches.grids(&ranges))?;
    let points = Points::of_ranks(
        call.runner(),
        &traces,
        &searches.all(),
        &grids,
        &ranks,
        has_gaps,
    );
    let points = call.report(points)?;

    // The workers gave none, since a warning is about all the traces.
    call.warn(points.warnings_given(too_short, searches.span()));
    call.session.bind(POINTS, points);
    Ok(())
}
