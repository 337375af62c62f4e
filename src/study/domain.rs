//! Validity domains: their boundary for each trace and for a whole set, and a set's tightest point.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::points::{MOST_STEPS, columns, too_much_work, with_grids};
use crate::batch::Traces;
use crate::check::Search;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::job::Job;
use crate::search::{Ranking, Space, boundary};
use crate::table::{Column, Table};

/// The most points on the boundaries of all traces together.
const MOST_POINTS: usize = 2_000_000;
/// The most corners on one boundary. Keeping them takes time in the square of this.
const MOST_CORNERS: usize = 40_000;

fn table<'a>(
    first: Table,
    space: &Space,
    points: impl Iterator<Item = &'a [usize]> + Clone,
    with_status: bool,
) -> Table {
    with_grids(first.with_all(columns(space, "", points, with_status)), [("", space)])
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
    let origin =
        Fronts { space: space.clone(), traces: job.batch.traces.clone(), fronts, is_shared };
    Table { origin: Some(Arc::new(origin)), ..Table::default() }
}

pub fn boundaries(space: &Space, job: &Job, span: Span) -> Result<(Arc<[Front]>, Table)> {
    let (points, steps) = (AtomicUsize::new(0), job.steps(MOST_CORNERS, false));
    let fronts = job.each(job.traces(), |probe, _| {
        let front = boundary(probe, space.weakest(), steps).ok()?;
        (points.fetch_add(front.len(), Ordering::Relaxed) + front.len() <= MOST_POINTS)
            .then_some(front)
    });
    let limits = || format!("{steps} steps for a trace, or {MOST_POINTS} points in all");
    let fronts: Vec<Front> =
        fronts.collect::<Option<_>>().ok_or_else(|| too_much_work(span, &limits()))?;
    let fronts: Arc<[Front]> = fronts.into();
    let names = fronts
        .iter()
        .enumerate()
        .flat_map(|(trace, front)| vec![job.batch.traces.name(trace); front.len()]);
    let table = table(
        drawable(space, job, fronts.clone(), false).with("trace", Column::texts(names)),
        space,
        fronts.iter().flatten().map(Vec::as_slice),
        false,
    );
    Ok((fronts, table))
}

pub fn domain(space: &Space, mut job: &Job, span: Span) -> Result<(Front, Table)> {
    let steps = job.steps(MOST_CORNERS, true);
    let front = boundary(&mut job, space.weakest(), steps)
        .map_err(|_| too_much_work(span, &format!("{steps} steps for these traces")))?;
    let table = table(
        drawable(space, job, [front.clone()].into(), true),
        space,
        front.iter().map(Vec::as_slice),
        false,
    );
    Ok((front, table))
}

/// The point that every trace satisfies and that comes first in the order, and its table.
pub fn tightest(
    space: &Space,
    mut job: &Job,
    search: &Search,
) -> Result<(Option<Vec<usize>>, Table)> {
    let ranking = Ranking::new(space, &search.order)
        .map_err(|problem| Diagnostic::error(search.span, problem))?;
    let (mut point, steps) = (space.weakest(), job.steps(MOST_STEPS, true));
    let outcome = ranking.project(&mut job, &space.axes, &mut point, steps);
    outcome.map_err(|_| too_much_work(search.span, &format!("{steps} steps for these traces")))?;
    let table = table(Table::default(), space, [point.as_slice()].into_iter(), true);
    let point = Some(point).filter(|point| point[0] != crate::search::NEVER);
    let formula = point.as_ref().map_or(Column::Absent, |point| Column::texts([space.call(point)]));
    Ok((point, table.with("formula", formula)))
}
