//! Validity domains: their boundary for each trace and for a whole set, and a set's tightest point.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::points::{MOST_STEPS, at_end, columns, too_much_work, with_grids};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::{Job, Set};
use crate::engine::search::{NEVER, Ranking, Space, boundary};
use crate::logic::Search;

/// The most points on the boundaries of all traces together.
const MOST_POINTS: usize = 2_000_000;
/// The most corners on one boundary. Keeping them takes time in the square of this.
const MOST_CORNERS: usize = 40_000;

fn table<'a>(
    first: Table,
    space: &Space,
    points: impl Iterator<Item = &'a [usize]> + Clone,
) -> Table {
    let parameters = columns(space, "", points.clone(), false);
    with_grids(
        first
            .with_all(parameters)
            .with_all([at_end(space, "", points)]),
        [("", space)],
    )
}

/// The strongest points that hold.
type Front = Vec<Vec<usize>>;

/// The boundaries behind a table of their points.
pub struct Fronts {
    pub space: Space,
    pub traces: Traces,
    /// One for each trace, or one that `is_shared` by all of them.
    pub fronts: Arc<[Front]>,
    pub is_shared: bool,
}

/// A table with no columns yet, which `plot` can draw.
fn drawable(space: &Space, job: &Job, fronts: Arc<[Front]>, is_shared: bool) -> Table {
    let origin = Fronts {
        space: space.clone(),
        traces: job.batch.traces.clone(),
        fronts,
        is_shared,
    };
    Table {
        origin: Some(Arc::new(origin)),
        ..Table::default()
    }
}

/// The fronts of some traces. `points` counts those of all traces so far.
fn fronts(
    space: &Space,
    job: &Job,
    traces: &[usize],
    points: &AtomicUsize,
    span: Span,
) -> Result<Vec<Front>> {
    let steps = job.steps(MOST_CORNERS, false);
    let fronts = job.each(traces.par_iter().map(|trace| (*trace, ())), |probe, ()| {
        let front = boundary(probe, space.weakest(), steps).ok()?;
        (points.fetch_add(front.len(), Ordering::Relaxed) + front.len() <= MOST_POINTS)
            .then_some(front)
    });
    fronts.collect::<Option<_>>().ok_or_else(|| {
        too_much_work(
            span,
            &format!("{steps} steps for a trace, or {MOST_POINTS} points in all"),
        )
    })
}

pub fn boundaries(space: &Space, job: &Job, span: Span) -> Result<(Arc<[Front]>, Table)> {
    let points = AtomicUsize::new(0);
    let mut all = fronts(
        space,
        job,
        &Vec::from_iter(0..job.batch.len()),
        &points,
        span,
    )?;

    let again = job.owing_to_the_end(|trace| &all[trace])?;
    if !again.is_empty() {
        points.fetch_sub(
            again.iter().map(|trace| all[*trace].len()).sum(),
            Ordering::Relaxed,
        );
        let whole = fronts(space, &job.under_whole()?, &again, &points, span)?;
        for (trace, front) in again.into_iter().zip(whole) {
            all[trace] = front;
        }
    }

    let fronts: Arc<[Front]> = all.into();
    let names = fronts
        .iter()
        .enumerate()
        .flat_map(|(trace, front)| vec![job.batch.traces.name(trace); front.len()]);
    let first = drawable(space, job, fronts.clone(), false).with("trace", Column::texts(names));
    let table = table(first, space, fronts.iter().flatten().map(Vec::as_slice));
    Ok((fronts, table))
}

pub fn domain(space: &Space, job: &Job, span: Span) -> Result<(Front, Table)> {
    let steps = job.steps(MOST_CORNERS, true);
    let front = Set::search(job, |set| {
        boundary(set, space.weakest(), steps)
            .map_err(|_| too_much_work(span, &format!("{steps} steps for these traces")))
    })?;

    let first = drawable(space, job, [front.clone()].into(), true);
    let table = table(first, space, front.iter().map(Vec::as_slice));
    Ok((front, table))
}

/// The point that every trace satisfies and that comes first in the order, and its table.
pub fn tightest(space: &Space, job: &Job, search: &Search) -> Result<(Option<Vec<usize>>, Table)> {
    let ranking = Ranking::new(space, &search.order)
        .map_err(|problem| Diagnostic::error(search.span, problem))?;
    let steps = job.steps(MOST_STEPS, true);
    let found = Set::search(job, |set| {
        let mut point = space.weakest();
        ranking
            .project(set, &space.axes, &mut point, steps)
            .map_err(|_| too_much_work(search.span, &format!("{steps} steps for these traces")))?;
        Ok(Vec::from_iter((point[0] != NEVER).then_some(point)))
    })?;
    let point = found.into_iter().next();

    let never = vec![NEVER; space.axes.len()];
    let row = [point.as_deref().unwrap_or(&never)];
    let formula = point
        .as_ref()
        .map_or(Column::Absent, |point| Column::texts([space.call(point)]));
    let table = Table::default()
        .with_all(columns(space, "", row.into_iter(), true))
        .with("formula", formula)
        .with_all([at_end(space, "", row.into_iter())]);
    Ok((point, with_grids(table, [("", space)])))
}
