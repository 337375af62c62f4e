//! The projection of traces onto one template's grid: for each, the first point that it satisfies.
//!
//! ```text
//! template        G (x < c), with c in [0, 5] by 1, so that rank r is c = r
//!
//! greatest x      0.4     2.7     9
//! point           [1]     [3]     [NEVER]
//! ```
//!
//! Vazquez-Chanlatte et al., "Logical Clustering and Learning for Time-Series Data", 2017.

use std::slice::Chunks;
use std::sync::Arc;

use rayon::prelude::*;

use super::limits::{MAX_STEPS, ranking, too_much_work};
use crate::base::diagnostic::{Result, Span};
use crate::engine::job::{Evidence, Found, Job};
use crate::engine::search::{NEVER, Probe, Ranking, Space};
use crate::logic::Order;

#[derive(Clone)]
pub struct Projection {
    pub space: Space,
    pub job: Arc<Job>,
    pub order: Order,
    /// Where the search is written.
    pub(super) span: Span,
    /// What goes before its columns' names, with the dot.
    pub prefix: String,
    /// The point of each trace, end to end.
    pub(super) ranks: Vec<usize>,
    pub evidence: Vec<Evidence>,
}

impl Projection {
    pub fn new(space: Space, job: Arc<Job>, order: &Order, span: Span) -> Result<Self> {
        let search = PointSearch::new(&space, &job, order, span)?;
        let axes = space.axes.len();

        // One buffer holds all points, so that a million traces make one allocation.
        let mut ranks = vec![0; job.batch.len() * axes];
        let mut evidence = vec![Evidence::Unchecked; job.batch.len()];
        let slots = ranks.par_chunks_mut(axes).zip(&mut evidence);
        let slots = slots.map(|(point, evidence)| Found { point, evidence });
        job.project(&search.ranking, slots.enumerate(), |probe, found| {
            search.run(probe, found.point)
        })?;

        // A window that wins only because the trace ends inside it measures nothing.
        let again = job.owing_to_the_end(|trace| {
            let is_unchecked = evidence[trace] == Evidence::Unchecked;
            is_unchecked.then(|| unless_never(&ranks[trace * axes..][..axes]))?
        })?;
        if !again.is_empty() {
            let points = ranks.par_chunks_mut(axes).enumerate();
            let points = points.filter(|(trace, _)| again.binary_search(trace).is_ok());
            let whole = job.under_whole()?;
            whole.for_each(points, |probe, point| search.run(probe, point))?;
        }

        Ok(Self {
            space,
            job,
            order: order.clone(),
            span,
            prefix: String::new(),
            ranks,
            evidence,
        })
    }

    /// The number of traces.
    pub fn len(&self) -> usize {
        self.job.batch.len()
    }

    /// A trace's point, which is `NEVER` on every axis if none fits.
    #[inline]
    pub fn point(&self, trace: usize) -> &[usize] {
        let axes = self.space.axes.len();
        &self.ranks[trace * axes..][..axes]
    }

    /// The point of a trace that has one.
    #[inline]
    pub fn found(&self, trace: usize) -> Option<&[usize]> {
        unless_never(self.point(trace))
    }

    /// The traces that are too short to settle the verdict at their point.
    pub fn too_short(&self) -> Result<Vec<usize>> {
        let mut traces = Vec::new();
        if self.evidence.contains(&Evidence::Unchecked) {
            traces = self
                .job
                .too_short_at(|trace| self.found_with(trace, Evidence::Unchecked))?;
        }
        if self.evidence.contains(&Evidence::Pending) {
            traces.extend(
                self.job
                    .shorter_than_reach(|trace| self.found_with(trace, Evidence::Pending)),
            );
        }
        Ok(traces)
    }

    fn found_with(&self, trace: usize, evidence: Evidence) -> Option<&[usize]> {
        (self.evidence[trace] == evidence).then(|| self.found(trace))?
    }

    pub fn points(&self) -> Chunks<'_, usize> {
        self.ranks.chunks(self.space.axes.len())
    }

    /// The value of one parameter at a trace's point, or NaN if it has none.
    #[inline]
    pub fn value(&self, trace: usize, axis: usize) -> f64 {
        match self.found(trace) {
            Some(point) => self.space.axes[axis].value(point[axis]),
            None => f64::NAN,
        }
    }

    pub fn column_name(&self, axis: usize) -> String {
        format!("{}{}", self.prefix, self.space.axes[axis].name)
    }
}

#[inline]
pub(super) fn unless_never(point: &[usize]) -> Option<&[usize]> {
    (point[0] != NEVER).then_some(point)
}

/// The search for one trace's point.
struct PointSearch<'a> {
    space: &'a Space,
    ranking: Ranking,
    max_steps: usize,
    span: Span,
}

impl<'a> PointSearch<'a> {
    fn new(space: &'a Space, job: &Job, order: &Order, span: Span) -> Result<Self> {
        // Only a weighted search counts its steps, and finding the limit visits every trace.
        let max_steps = if order.weights.is_empty() {
            0
        } else {
            job.max_steps_per_trace(MAX_STEPS)
        };

        Ok(Self {
            space,
            ranking: ranking(space, order, span)?,
            max_steps,
            span,
        })
    }

    fn run(&self, probe: &mut Probe, point: &mut [usize]) -> Result<()> {
        let max_steps = self.max_steps;
        self.ranking
            .project(probe, &self.space.axes, point, max_steps)?
            .map_err(|_| too_much_work(self.span, &format!("{max_steps} steps for a trace")))
    }
}
