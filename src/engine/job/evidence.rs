//! Answers that rest on what a trace does not show: pending verdicts, and points of a search that
//! owe their place to the end of the trace.

use rayon::prelude::*;

use super::Job;
use crate::base::diagnostic::Result;
use crate::engine::monitor::Question;
use crate::engine::search::{Oracle, Probe};
use crate::logic::Expr;

impl Job {
    /// Whether each trace's verdict is pending: whether the trace shows neither it nor its opposite.
    pub fn pending(&self, verdicts: &[bool]) -> Result<Vec<bool>> {
        self.pending_among(verdicts, |_| true)
    }

    /// The traces whose verdict is pending, and that are shorter than the bounded windows reach.
    pub fn too_short(&self, verdicts: &[bool]) -> Result<usize> {
        let reach = self.reach_at(&[]);
        let pending = self.pending_among(verdicts, |trace| self.is_shorter(trace, reach))?;
        Ok(pending.into_iter().filter(|pending| *pending).count())
    }

    /// The same count, where `pending` is known.
    pub fn too_short_among(&self, pending: &[bool]) -> usize {
        let reach = self.reach_at(&[]);
        (0..pending.len())
            .filter(|trace| pending[*trace] && self.is_shorter(*trace, reach))
            .count()
    }

    fn pending_among(
        &self,
        verdicts: &[bool],
        is_asked: impl Fn(usize) -> bool + Sync,
    ) -> Result<Vec<bool>> {
        let mut pending = vec![false; verdicts.len()];
        for verdict in [true, false]
            .into_iter()
            .filter(|each| self.core.may_be_pending(*each))
        {
            let showing = self.core.showing(verdict);
            let horizon = showing.horizon();
            let in_doubt = pending.iter_mut().enumerate().filter(|(trace, _)| {
                verdicts[*trace] == verdict
                    && (self.core.has_gaps() || !self.batch.traces.outlasts(*trace, horizon))
                    && is_asked(*trace)
            });

            let in_doubt: Vec<(usize, &mut bool)> = in_doubt.collect();
            if !in_doubt.is_empty() {
                let job = self.asking(showing, &[Question::Verdict])?;
                let ask = |probe: &mut Probe, pending: &mut bool| *pending = !probe.monitor.holds();
                job.each(in_doubt.into_par_iter(), ask).count();
            }
        }
        Ok(pending)
    }

    /// How far the bounded windows reach at a point of the grid.
    fn reach_at(&self, point: &[usize]) -> f64 {
        let values = self
            .axes
            .iter()
            .zip(point)
            .map(|(axis, rank)| axis.value(*rank));
        let values: Vec<f64> = values.collect();
        self.core
            .source
            .bounded_reach(&|bound: &Expr| bound.decimal_value(&values))
    }

    fn is_shorter(&self, trace: usize, duration: f64) -> bool {
        let (start, end) = self.batch.traces.span(trace);
        end - start < self.batch.traces.clock(trace).tick.count(duration)
    }

    /// The traces that are shorter than the bounded windows reach at one of their points, and that
    /// hold there only as a pending verdict.
    pub fn too_short_at<Points: IntoIterator<Item: AsRef<[usize]>>>(
        &self,
        points: impl Fn(usize) -> Points + Sync,
    ) -> Result<Vec<usize>> {
        if !self.core.may_be_pending(true) {
            return Ok(Vec::new());
        }

        let farthest = self
            .core
            .source
            .bounded_reach(&|bound| self.core.greatest(bound));
        let in_doubt = self.traces().filter(|(trace, _)| {
            self.is_shorter(*trace, farthest) && points(*trace).into_iter().next().is_some()
        });
        let in_doubt: Vec<(usize, usize)> = in_doubt.collect();
        if in_doubt.is_empty() {
            return Ok(Vec::new());
        }

        let job = self.asking(self.core.showing(true), &[Question::Verdict])?;
        let too_short = job.each(in_doubt.into_par_iter(), |probe, trace| {
            let is_pending = points(trace).into_iter().any(|point| {
                !probe.holds(point.as_ref())
                    && self.is_shorter(trace, self.reach_at(point.as_ref()))
            });
            is_pending.then_some(trace)
        });
        Ok(too_short.flatten_iter().collect())
    }

    /// The same search under `whole`.
    pub fn under_whole(&self) -> Result<Self> {
        self.asking(
            self.core.showing(true),
            &Question::of_search(self.axes.len()),
        )
    }

    /// What a search needs to tell whether its points owe their place to the end of a trace. `None`
    /// if none can.
    pub fn end_check(&self) -> Result<Option<EndCheck>> {
        let axes = self.core.cutting_parameters();
        if axes.is_empty() || self.batch.traces.all_outlast(self.core.horizon()) {
            return Ok(None);
        }

        let doubled = Self {
            axes: [&self.axes[..], &self.axes].concat(),
            ..self.clone()
        };
        let job = doubled.asking(self.core.with_cuts_apart(), &[Question::Verdict])?;
        Ok(Some(EndCheck { job, axes }))
    }

    /// The traces with a point that owes its place to the end, and so must be searched again.
    pub fn owing_to_the_end<Points: IntoIterator<Item: AsRef<[usize]>>>(
        &self,
        points: impl Fn(usize) -> Points + Sync,
    ) -> Result<Vec<usize>> {
        let Some(check) = self.end_check()? else {
            return Ok(Vec::new());
        };
        let owing = check.job.each(self.traces(), |probe, trace| {
            let owes = points(trace).into_iter().any(|point| {
                check
                    .neighbours(point.as_ref())
                    .any(|neighbour| probe.holds(&neighbour))
            });
            owes.then_some(trace)
        });
        Ok(owing.flatten_iter().collect())
    }
}

/// A window long enough to be cut everywhere refutes nothing, so it must not win a search.
///
/// Say that a request 12 before the end is never answered. `G (request -> F[0, w] reply)` then holds
/// from w = 13, which cuts that request's window. It would hold at 12 too, if that window were
/// taken to be cut where the longer one is. So 13 measures the end of the trace, and no reply.
pub struct EndCheck {
    /// Its points are a point to ask about, followed by the point that says where windows are cut.
    pub job: Job,
    axes: Vec<usize>,
}

impl EndCheck {
    /// The points one step stronger than this, each followed by this.
    pub fn neighbours(&self, point: &[usize]) -> impl Iterator<Item = Vec<usize>> {
        self.axes
            .iter()
            .filter(|axis| point[**axis] > 0)
            .map(|axis| {
                let mut neighbour = point.repeat(2);
                neighbour[*axis] -= 1;
                neighbour
            })
    }
}
