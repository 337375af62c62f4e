//! The findings of some requirements on traces in memory.
//!
//! All are first tried together. If the data refuses that, the error is confined step by step: to the
//! requirements that meet it, then to the files, and then by halving to the traces. So a missing
//! column is an error only where it is read, and a silent sensor only in its own trace.

use std::sync::Arc;

use super::finding::Finding;
use super::outline::{Outline, Scope};
use super::shared::{FailureQuery, Handle, Shared, Sitting, VerdictQuery};
use crate::base::context::Cancelled;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::engine::monitor::Question;
use crate::logic::Formula;

/// For each trace, a finding for each formula.
type Findings = Vec<Vec<Finding>>;

pub fn judge(runner: Runner, traces: &Traces, formulas: &[&Formula]) -> Result<Findings> {
    if let Ok(findings) = together(runner, traces, formulas)? {
        return Ok(findings);
    }

    let files = traces.by_file();
    let mut findings = vec![Vec::new(); traces.len()];
    for formula in formulas {
        let own = match together(runner, traces, &[formula])? {
            Ok(own) => Some(own),
            // Each place reads the others, so the error cannot be confined.
            Err(error) if formula.is_spatial() => {
                Some(vec![vec![Finding::error(&error)]; traces.len()])
            }
            Err(_) => None,
        };
        if let Some(own) = own {
            append(&mut findings, 0..traces.len(), own);
            continue;
        }

        for (file, indices) in &files {
            let own = in_one_file(runner, file, formula)?;
            append(&mut findings, indices.iter().copied(), own);
        }
    }
    Ok(findings)
}

fn append(findings: &mut Findings, traces: impl Iterator<Item = usize>, more: Findings) {
    for (trace, own) in traces.zip(more) {
        findings[trace].extend(own);
    }
}

fn in_one_file(runner: Runner, traces: &Traces, formula: &Formula) -> Result<Findings> {
    // A column is read for all the traces of its file at once, so halving them would be in vain.
    for signal in formula
        .signals()
        .into_iter()
        .filter(|_| traces.is_in_memory())
    {
        if let Err(error) = traces.column(signal) {
            runner.context.checkpoint()?;
            return Ok(vec![vec![Finding::error(&error)]; traces.len()]);
        }
    }
    by_halves(runner, traces, formula)
}

fn by_halves(runner: Runner, traces: &Traces, formula: &Formula) -> Result<Findings> {
    let count = traces.len();
    match together(runner, traces, &[formula])? {
        Ok(findings) => Ok(findings),
        Err(error) if count <= 1 => Ok(vec![vec![Finding::error(&error)]; count]),
        Err(_) => {
            let mut findings = by_halves(runner, &traces.subset(0..count / 2), formula)?;
            findings.extend(by_halves(
                runner,
                &traces.subset(count / 2..count),
                formula,
            )?);
            Ok(findings)
        }
    }
}

/// The inner error is about the data. The outer one, such as a cancellation, ends the campaign.
fn together(
    runner: Runner,
    traces: &Traces,
    formulas: &[&Formula],
) -> Result<Result<Findings, Diagnostic>> {
    let read = Shared::read(runner, traces, formulas);
    runner.context.checkpoint()?;
    let (mut shared, formulas) = match read {
        Ok(read) => read,
        Err(error) => return Ok(Err(error)),
    };

    let exams: Vec<Exam> = formulas
        .iter()
        .map(|formula| Exam::new(&mut shared, formula))
        .collect();
    let findings = shared.map(|sitting| {
        // Collecting would give each trace room for four.
        let mut own = Vec::with_capacity(exams.len());
        for exam in &exams {
            own.push(exam.take(sitting)?);
        }
        Ok(own)
    })?;
    Ok(Ok(findings))
}

/// All that is asked about one requirement.
struct Exam {
    verdict: VerdictQuery,
    failures: Vec<FailureQuery>,
    triggers: Vec<TriggerQuery>,
}

struct TriggerQuery {
    premise: Handle,
    scope: Scope,
    /// The message for a trace on which it never holds.
    vacuity: Arc<str>,
}

/// The trigger that held least often.
struct Rarest<'a> {
    trigger: &'a TriggerQuery,
    count: u32,
}

impl Exam {
    fn new(shared: &mut Shared, formula: &Formula) -> Self {
        const OVER_TIME: &[Question] = &[Question::VerdictOverTime];
        let outline = Outline::of(formula);

        let invariants = outline.invariants.iter();
        let failures = invariants.map(|invariant| shared.ask_failures(invariant, OVER_TIME));
        let failures = failures.collect();

        let triggers = outline.triggers.into_iter().map(|trigger| TriggerQuery {
            premise: shared.ask(&trigger.premise, OVER_TIME),
            vacuity: trigger.vacuity(),
            scope: trigger.scope,
        });
        Self {
            triggers: triggers.collect(),
            verdict: shared.ask_verdict(formula),
            failures,
        }
    }

    fn take(&self, sitting: &mut Sitting) -> Result<Finding, Cancelled> {
        let verdict = sitting.verdict(&self.verdict)?;
        let rarest = self.rarest_trigger(sitting)?;

        let mut tallies = Vec::new();
        if !verdict.holds {
            for query in &self.failures {
                tallies.push(sitting.tally_failures(query)?);
            }
        }
        let first = tallies.iter().filter_map(|tally| tally.first).min();
        let violations: usize = tallies.iter().map(|tally| tally.count).sum();

        let unfired = rarest.as_ref().filter(|rarest| rarest.count == 0);
        let (outcome, message) = verdict.outcome(unfired.map(|it| &it.trigger.vacuity));
        Ok(Finding {
            outcome,
            robustness: verdict.robustness,
            failed_at: first.map(|position| sitting.clock.time(position)),
            violations: (!self.failures.is_empty()).then_some(violations as u32),
            triggers: rarest.map(|rarest| rarest.count),
            message,
        })
    }

    fn rarest_trigger(&self, sitting: &mut Sitting) -> Result<Option<Rarest<'_>>, Cancelled> {
        let mut all = Vec::new();
        for trigger in &self.triggers {
            let count = sitting.tally(trigger.premise, &trigger.scope, true)?.count as u32;
            all.push(Rarest { trigger, count });
        }
        Ok(all.into_iter().min_by_key(|each| each.count))
    }
}
