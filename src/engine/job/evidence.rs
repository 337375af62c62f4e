//! Answers that rest on what a trace does not show: pending verdicts, and points of a search that
//! owe their place to the end of the trace.
//!
//! No engine knows of either. A verdict is pending if it cannot be *shown*, and `whole(...)` asks just
//! that, so it is only the verdict of another formula. On a trace that ends at t = 10, with a request
//! at t = 9 and no reply:
//!
//! ```text
//! G (request -> F[0, 5] reply)           holds, since nothing refutes it
//! whole(G (request -> F[0, 5] reply))    fails, so the first verdict is pending
//! ```

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Job;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted};
use crate::engine::monitor::Question;
use crate::engine::search::Oracle;
use crate::logic::Formula;

/// The warning for traces whose verdict is pending because they are too short, if there are any.
pub fn short_traces_warning(span: Span, traces: usize) -> Option<Diagnostic> {
    let subject = match traces {
        0 => return None,
        1 => "it is",
        _ => "they are",
    };

    let message = format!(
        "the verdict is pending for {}: {subject} shorter than the formula's windows reach",
        counted(traces, "trace")
    );
    Some(Diagnostic::warning(span, message).hint(
        "a longer trace could change it; \
         inside `whole(...)`, a window that is cut counts against the formula",
    ))
}

impl Job {
    /// Whether each trace's verdict is pending: whether the trace shows neither it nor its opposite.
    pub fn pending(&self, verdicts: &[bool]) -> Result<Vec<bool>> {
        self.pending_among(verdicts, |_| true)
    }

    /// How many traces have a pending verdict, and are shorter than the bounded windows reach.
    pub fn too_short(&self, verdicts: &[bool]) -> Result<usize> {
        let reach = self.reach_at(&[]);
        // Only short traces count, so no other is evaluated again.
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

    /// A trace that is not asked about counts as settled.
    fn pending_among(
        &self,
        verdicts: &[bool],
        is_asked: impl Fn(usize) -> bool,
    ) -> Result<Vec<bool>> {
        let has_gaps = self.core.has_gaps();
        let mut pending = vec![false; verdicts.len()];

        for verdict in [true, false] {
            if !self.core.may_be_pending(verdict) {
                continue;
            }
            let showing = self.core.showing(verdict);
            let horizon = showing.horizon();

            // A trace with every value known and no window cut shows its verdict.
            let mut candidates = Vec::new();
            for (trace, slot) in pending.iter_mut().enumerate() {
                if verdicts[trace] == verdict
                    && (has_gaps || !self.batch.traces.outlasts(trace, horizon))
                    && is_asked(trace)
                {
                    candidates.push((trace, slot));
                }
            }

            // Most often there are none, and then nothing need be compiled.
            if !candidates.is_empty() {
                let job = self.asking(showing, &[Question::Verdict])?;
                job.for_each(candidates.into_par_iter(), |probe, pending| {
                    *pending = !probe.monitor.holds()?;
                    Ok(())
                })?;
            }
        }
        Ok(pending)
    }

    /// How far the bounded windows reach at a point of the grid.
    fn reach_at(&self, point: &[usize]) -> f64 {
        let ranks = self.axes.iter().zip(point);
        let values: Vec<f64> = ranks.map(|(axis, rank)| axis.value(*rank)).collect();

        let formula = self.core.source();
        formula.bounded_reach(&|bound| bound.decimal_value(&values))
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

        let formula = self.core.source();
        // A trace that is long enough for the whole grid is long enough for its own points.
        let farthest = formula.bounded_reach(&|bound| bound.extent(&self.core.parameters).high);
        let candidates = (0..self.batch.len()).into_par_iter().filter(|trace| {
            points(*trace).into_iter().next().is_some() && self.is_shorter(*trace, farthest)
        });
        let candidates: Vec<usize> = candidates.collect();
        if candidates.is_empty() {
            return Ok(Vec::new());
        }

        let showing = self.asking(self.core.showing(true), &[Question::Verdict])?;
        let are_too_short = showing.map_over(&candidates, |probe, trace| {
            for point in points(trace) {
                let point = point.as_ref();
                if !probe.holds(point)? && self.is_shorter(trace, self.reach_at(point)) {
                    return Ok(true);
                }
            }
            Ok(false)
        })?;
        Ok(chosen(candidates, are_too_short))
    }

    /// Of the traces that have a point, those that are shorter than the bounded windows reach there.
    pub fn shorter_than_reach<'p>(
        &self,
        point: impl Fn(usize) -> Option<&'p [usize]> + Sync,
    ) -> Vec<usize> {
        let mut bounds = Vec::new();
        self.core.source().walk(&mut |part| {
            let intervals = part.formula().and_then(Formula::interval);
            bounds.extend(intervals.into_iter().flat_map(|it| [&it.low, &it.high]));
        });
        let is_time = Vec::from_iter(
            (0..self.axes.len()).map(|axis| bounds.iter().any(|it| it.mentions(axis))),
        );

        // Decimal arithmetic is slow, and many points have the same times.
        let traces = (0..self.batch.len()).into_par_iter();
        let found = traces.filter_map(|trace| Some((trace, point(trace)?)));
        let shorter = found.map_init(
            || (FxHashMap::default(), Vec::new()),
            |(reaches, times), (trace, point)| {
                times.clear();
                times.extend(
                    point
                        .iter()
                        .zip(&is_time)
                        .map(|(rank, is_time)| if *is_time { *rank } else { 0 }),
                );
                let reach = match reaches.get(times) {
                    Some(known) => *known,
                    None => *reaches.entry(times.clone()).or_insert(self.reach_at(times)),
                };
                self.is_shorter(trace, reach).then_some(trace)
            },
        );
        shorter.flatten_iter().collect()
    }

    /// The same search under `whole`.
    pub fn under_whole(&self) -> Result<Self> {
        let questions = Question::of_search(self.axes.len());
        self.asking(self.core.showing(true), &questions)
    }

    /// Whether a trace may have been searched again under `whole`, and so hold at points that come
    /// before its own.
    pub fn may_search_again(&self) -> bool {
        !self.core.cutting_parameters().is_empty()
    }

    /// The axes that can carry a search to the end of one of these traces.
    pub(super) fn cutting_axes(&self) -> Vec<usize> {
        let mut axes = self.core.cutting_parameters();
        if !axes.is_empty() && self.batch.traces.all_outlast(self.core.horizon()) {
            axes.clear();
        }
        axes
    }

    /// What a search needs to tell whether its points owe their place to the end of a trace. `None`
    /// if none can.
    pub(super) fn end_check(&self) -> Result<Option<EndCheck>> {
        let axes = self.cutting_axes();
        if axes.is_empty() {
            return Ok(None);
        }

        // Each parameter is given twice: once for what a window sees, and once for where it is cut.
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

        let traces = (0..self.batch.len()).into_par_iter();
        let candidates: Vec<usize> = traces
            .filter(|it| points(*it).into_iter().next().is_some())
            .collect();
        if candidates.is_empty() {
            return Ok(Vec::new());
        }

        let are_owing = check.job.map_over(&candidates, |probe, trace| {
            for point in points(trace) {
                for neighbour in check.neighbours(point.as_ref()) {
                    if probe.holds(&neighbour)? {
                        return Ok(true);
                    }
                }
            }
            Ok(false)
        })?;
        Ok(chosen(candidates, are_owing))
    }
}

/// The traces whose answer is yes.
pub(super) fn chosen(traces: impl IntoIterator<Item = usize>, answers: Vec<bool>) -> Vec<usize> {
    let answered = traces.into_iter().zip(answers);
    answered
        .filter_map(|(trace, answer)| answer.then_some(trace))
        .collect()
}

/// A window long enough to be cut everywhere refutes nothing, so it must not win a search.
///
/// Say that a request 12 before the end is never answered. `G (request -> F[0, w] reply)` then holds
/// from w = 13, which cuts that request's window. It would hold at 12 too, if that window were
/// taken to be cut where the longer one is. So 13 measures the end of the trace, and no reply.
pub(super) struct EndCheck {
    /// Its points are a point to ask about, followed by the point that says where windows are cut.
    pub job: Job,
    /// The axes that can move a cut.
    axes: Vec<usize>,
}

impl EndCheck {
    /// The points one step stronger than this, each followed by this.
    pub fn neighbours(&self, point: &[usize]) -> impl Iterator<Item = Vec<usize>> {
        // Nothing is stronger than rank 0.
        let movable = self.axes.iter().filter(|axis| point[**axis] > 0);
        movable.map(|axis| {
            let mut neighbour = point.repeat(2);
            neighbour[*axis] -= 1;
            neighbour
        })
    }
}
