//! `boundary` and `domain`: the Pareto front of the points that a trace, or all of a set,
//! satisfies.
//!
//! ```text
//! weaker  3 | * + + +        + holds
//!    ^    2 | . + + +        * holds, and no stronger point does
//!         1 | . * + +
//!         0 | . . . *        the front is [0, 3], [1, 1] and [3, 0]
//!             0 1 2 3
//! ```

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::columns::{PointColumns, with_grids};
use super::limits::{check_searchable, too_much_work};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::job::{Job, Runner, Set, short_traces_warning};
use crate::engine::search::{self, Space};
use crate::logic::Search;

/// The most points on the fronts of all traces together.
const MAX_POINTS: usize = 2_000_000;

/// The most corners on one front. Keeping them takes time in the square of this.
const MAX_CORNERS: usize = 40_000;

/// The strongest points that hold.
type Front = Vec<Vec<usize>>;

pub struct Fronts {
    pub space: Space,
    pub traces: Traces,
    /// One for each trace, or one that `is_shared` by all of them.
    pub fronts: Vec<Front>,
    pub is_shared: bool,
    pub warnings: Vec<Diagnostic>,
}

/// The strongest grid points that each trace satisfies.
pub fn boundary(runner: Runner, traces: &Traces, search: &Search) -> Result<Fronts> {
    check_searchable(search)?;
    let (space, job) = runner.search(traces, &search.template)?;

    let points = AtomicUsize::new(0);
    let all = Vec::from_iter(0..traces.len());
    let mut fronts = fronts_of(&space, &job, &all, &points, search.span)?;

    // A window that wins only because the trace ends inside it measures nothing.
    let again = job.owing_to_the_end(|trace| &fronts[trace])?;
    if !again.is_empty() {
        // The fronts that are replaced no longer count towards the limit.
        let replaced = again.iter().map(|&trace| fronts[trace].len()).sum();
        points.fetch_sub(replaced, Relaxed);

        let whole = fronts_of(&space, &job.under_whole()?, &again, &points, search.span)?;
        for (trace, front) in again.into_iter().zip(whole) {
            fronts[trace] = front;
        }
    }

    let too_short = job.too_short_at(|trace| &fronts[trace])?.len();
    Ok(Fronts {
        space,
        traces: traces.clone(),
        fronts,
        is_shared: false,
        warnings: Vec::from_iter(short_traces_warning(search.span, too_short)),
    })
}

/// The fronts of some traces. `points` counts those of all traces so far.
fn fronts_of(
    space: &Space,
    job: &Job,
    traces: &[usize],
    points: &AtomicUsize,
    span: Span,
) -> Result<Vec<Front>> {
    let max_steps = job.max_steps_per_trace(MAX_CORNERS);

    // One message names both limits, since which is met first depends on the threads.
    let limits = format!("{max_steps} steps for a trace, or {MAX_POINTS} points in all");
    job.map_over(traces, |probe, _| {
        let front = search::boundary(probe, space.weakest(), max_steps)?
            .map_err(|_| too_much_work(span, &limits))?;
        if points.fetch_add(front.len(), Relaxed) + front.len() > MAX_POINTS {
            return Err(too_much_work(span, &limits));
        }
        Ok(front)
    })
}

/// The strongest grid points that all traces satisfy: the boundary of the set's validity domain.
pub fn domain(runner: Runner, traces: &Traces, search: &Search) -> Result<Fronts> {
    check_searchable(search)?;
    let (space, job) = runner.search(traces, &search.template)?;

    let max_steps = job.max_steps_for_set(MAX_CORNERS);
    let front = Set::search(&job, |set| {
        search::boundary(set, space.weakest(), max_steps)?
            .map_err(|_| too_much_work(search.span, &format!("{max_steps} steps for these traces")))
    })?;

    let too_short = job.too_short_at(|_| &front)?.len();
    Ok(Fronts {
        space,
        traces: traces.clone(),
        fronts: vec![front],
        is_shared: true,
        warnings: Vec::from_iter(short_traces_warning(search.span, too_short)),
    })
}

impl Fronts {
    /// A row for each point.
    pub fn table(&self, context: &Context) -> Result<Table> {
        let mut table = Table::default();
        if !self.is_shared {
            let mut names = Vec::new();
            for (trace, front) in self.fronts.iter().enumerate() {
                context.checkpoint()?;
                names.resize(names.len() + front.len(), self.traces.name(trace));
            }
            table = table.with("trace", Column::texts(names));
        }

        let columns = PointColumns {
            space: &self.space,
            prefix: "",
            points: self.fronts.iter().flatten().map(Vec::as_slice),
        };
        let table = table
            .with_all(columns.parameters())
            .with_all([columns.at_end()]);
        Ok(with_grids(table, [("", &self.space)]))
    }
}
