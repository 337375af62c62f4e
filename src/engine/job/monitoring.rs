//! Questions about a formula with no parameters: its verdicts, its robustness, and when it comes true.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::Job;
use super::runner::Runner;
use crate::base::context::Context;
use crate::base::diagnostic::{Result, Span};
use crate::base::table::{Column, Table};
use crate::data::batch::Traces;
use crate::engine::monitor::{Question, Step, on_side_of};
use crate::logic::{Formula, Surroundings};

/// A formula at time 0 of each trace.
pub struct Monitored {
    pub traces: Traces,
    pub holds: Vec<bool>,
    pub robustness: Vec<f64>,
    /// Whether the verdict rests on a window that the trace's end cuts, or on an unknown value.
    pub pending: Vec<bool>,
    /// How many traces are pending because they are shorter than the formula's windows reach.
    pub too_short: usize,
}

/// Only the verdicts, which cost less to find.
pub struct Verdicts {
    pub holds: Vec<bool>,
    /// How many traces are pending because they are shorter than the formula's windows reach.
    pub too_short: usize,
}

impl Monitored {
    pub fn table(self, context: &Context) -> Result<Table> {
        let names = self.traces.table(context)?;
        Ok(names
            .with("holds", Column::Truths(self.holds))
            .with("robustness", Column::Numbers(self.robustness))
            .with("pending", Column::Truths(self.pending)))
    }
}

impl Runner<'_> {
    pub fn monitor(self, traces: &Traces, formula: &Formula) -> Result<Monitored> {
        let job = self.job(traces, formula, Question::Robustness)?;
        let mut robustness = job.robustness()?;
        // The sign gives nearly every verdict, which spares a second pass.
        let holds = job.verdicts_given(&robustness)?;
        let pending = job.pending(&holds)?;
        if job.core.formula().slopes() {
            for (margin, holds) in robustness.iter_mut().zip(&holds) {
                *margin = on_side_of(*holds, *margin);
            }
        }

        Ok(Monitored {
            traces: traces.clone(),
            too_short: job.too_short_among(&pending),
            holds,
            robustness,
            pending,
        })
    }

    /// The verdicts, and how many of them deserve a warning.
    pub fn judge(self, traces: &Traces, formula: &Formula) -> Result<Verdicts> {
        let job = self.job(traces, formula, Question::Verdict)?;
        let holds = job.verdicts()?;
        let too_short = job.too_short(&holds)?;
        Ok(Verdicts { holds, too_short })
    }

    pub fn verdicts(self, traces: &Traces, formula: &Formula) -> Result<Vec<bool>> {
        self.job(traces, formula, Question::Verdict)?.verdicts()
    }

    /// A window that starts `before` each moment at which a trigger becomes true. `span` is where the
    /// windows are asked for.
    pub fn windows_at(
        self,
        traces: &Traces,
        trigger: &Formula,
        size: f64,
        before: f64,
        span: Span,
    ) -> Result<Traces> {
        let onsets = self.onsets(traces, trigger)?;
        traces.windows_from(self.context, &onsets, size, before, span)
    }

    /// The same, where each runs up to the next such moment.
    pub fn windows_between(
        self,
        traces: &Traces,
        trigger: &Formula,
        before: f64,
        span: Span,
    ) -> Result<Traces> {
        let onsets = self.onsets(traces, trigger)?;
        traces.windows_between(self.context, &onsets, before, span)
    }

    /// A window for each stretch of time in which a formula holds, with both of its ends.
    pub fn episodes(self, traces: &Traces, formula: &Formula, span: Span) -> Result<Traces> {
        let job = self.job(traces, formula, Question::VerdictOverTime)?;
        let stretches = job.map(|probe, trace| {
            let (start, end) = traces.span(trace);
            let steps = probe.monitor.steps(Question::VerdictOverTime)?;
            Ok(true_stretches(&steps, start..=end))
        })?;
        traces.windows_over(self.context, &stretches, span)
    }

    /// For each trace, the ticks at which a formula turns from false to true. To be false only for
    /// want of a value does not count, as it does not for `rise`.
    pub(super) fn onsets(self, traces: &Traces, formula: &Formula) -> Result<Vec<Vec<i64>>> {
        let job = self.job(traces, formula, Question::VerdictOverTime)?;
        let mut onsets = job.onsets()?;
        if !job.core.has_gaps() {
            return Ok(onsets);
        }

        // An onset is real only if the formula stops being shown false at that same moment.
        let refuted = formula.clipped().negation().whole();
        let possible = job.core.part(&refuted.not(), Surroundings::default());
        let unrefuted = job.asking(possible, &[Question::VerdictOverTime])?;
        for (onsets, unrefuted) in onsets.iter_mut().zip(unrefuted.onsets()?) {
            onsets.retain(|onset| unrefuted.binary_search(onset).is_ok());
        }
        Ok(onsets)
    }
}

impl Job {
    pub fn verdicts(&self) -> Result<Vec<bool>> {
        self.map(|probe, _| Ok(probe.monitor.holds()?))
    }

    pub fn robustness(&self) -> Result<Vec<f64>> {
        // Written in place, since there may be many millions of windows.
        let mut margins = vec![0.0; self.batch.len()];
        self.for_each(margins.par_iter_mut().enumerate(), |probe, margin| {
            *margin = probe.monitor.robustness()?;
            Ok(())
        })?;
        Ok(margins)
    }

    /// The verdicts that go with each trace's robustness.
    pub fn verdicts_given(&self, robustness: &[f64]) -> Result<Vec<bool>> {
        let mut verdicts: Vec<bool> = robustness.iter().map(|margin| *margin > 0.0).collect();
        let rounding = self.core.rounding(|input| self.batch.extent(input));
        if robustness.iter().all(|margin| margin.abs() > rounding) {
            return Ok(verdicts);
        }

        // A zero goes with both verdicts, as `x > x` and `x >= x` show.
        let job = self.asking(self.core.clone(), &[Question::Verdict])?;
        let all = verdicts.par_iter_mut().enumerate();
        let undecided = all.filter(|(trace, _)| robustness[*trace].abs() <= rounding);
        job.for_each(undecided, |probe, verdict| {
            *verdict = probe.monitor.holds()?;
            Ok(())
        })?;
        Ok(verdicts)
    }

    fn onsets(&self) -> Result<Vec<Vec<i64>>> {
        self.map(|probe, trace| {
            // A monitor counts from the start of its window, and new windows from that of the trace.
            let (start, _) = self.batch.traces.span(trace);
            let onsets = probe.monitor.onsets()?;
            Ok(onsets.into_iter().map(|elapsed| start + elapsed).collect())
        })
    }
}

/// The ticks of a trace at which a verdict over time starts and stops being true.
fn true_stretches(steps: &[Step], trace: RangeInclusive<i64>) -> Vec<RangeInclusive<i64>> {
    let mut stretches = Vec::new();
    let mut onset = None;
    for step in steps {
        // Positions count half ticks, from the start of the monitor's window.
        let tick = trace.start() + step.start / 2 - steps[0].start / 2;
        if step.value > 0.0 {
            onset.get_or_insert(tick);
        } else if let Some(start) = onset.take() {
            stretches.push(start..=tick.min(*trace.end()));
        }
    }

    stretches.extend(onset.map(|start| start..=*trace.end()));
    stretches
}
