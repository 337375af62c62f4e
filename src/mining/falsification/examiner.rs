//! Judges each simulated trace as `test` would, and keeps count of what has gone untested.

use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::data::batch::Traces;
use crate::engine::campaign::{self, Outcome, Subject};
use crate::engine::job::Runner;
use crate::logic::{Formula, Requirement};

pub struct Examiner {
    /// One or more.
    requirements: Vec<Requirement>,
    coverages: Vec<Coverage>,
}

/// What one simulation showed.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The worst that any requirement has.
    pub outcome: Outcome,
    /// `None` if no requirement has a verdict.
    pub margin: Option<Margin>,
    /// Why there was no trace to judge.
    pub error: Option<String>,
}

/// The requirement that is broken worst, or else is nearest to breaking.
#[derive(Clone, Debug, PartialEq)]
pub struct Margin {
    pub requirement: String,
    pub robustness: f64,
}

/// How well the traces so far have tested one requirement.
#[derive(Clone, Default)]
struct Coverage {
    has_passed: bool,
    /// Why it was last vacuous.
    vacuity: Option<Arc<str>>,
    /// Traces on which it was false, but only for want of more of them.
    not_shown: usize,
    /// Traces that kept it, but ended before its windows did.
    too_short: usize,
}

impl Finding {
    pub fn of_error(error: Diagnostic) -> Self {
        let reason = match error.hint {
            Some(hint) => format!("{} ({hint})", error.message),
            None => error.message,
        };
        Self {
            outcome: Outcome::Error,
            margin: None,
            error: Some(reason),
        }
    }

    pub fn robustness(&self) -> Option<f64> {
        self.margin.as_ref().map(|margin| margin.robustness)
    }
}

impl Examiner {
    pub fn new(requirements: Vec<Requirement>) -> Self {
        Self {
            coverages: vec![Coverage::default(); requirements.len()],
            requirements,
        }
    }

    /// That every requirement holds.
    pub fn conjunction(&self) -> Formula {
        let first = self.requirements[0].formula.clone();
        let others = self.requirements[1..].iter();
        others.fold(first, |all, next| all.and(&next.formula))
    }

    pub fn examine(&mut self, runner: Runner, trace: &Arc<Traces>) -> Result<Finding> {
        if trace.len() != 1 {
            let traces = counted(trace.len(), "trace");
            return Err(Diagnostic::unplaced(format!("it gave {traces}, not one"))
                .hint("one trace is a table, or a dict with an array for each signal"));
        }

        let subject = Subject::Traces(trace.clone());
        let campaign = campaign::test(runner, &subject, &self.requirements, &|_, _| {})?;
        let findings = campaign.findings_of(0);
        let outcomes = findings.iter().map(|finding| finding.outcome);
        let outcome = outcomes.min().unwrap_or(Outcome::Pass);

        // What a trace has broken stays broken, whatever else is wrong with it.
        if outcome != Outcome::Fail {
            if let Some(failed) = findings.iter().find(|it| it.outcome == Outcome::Error) {
                let reason = failed.message.as_deref().unwrap_or_default();
                return Err(Diagnostic::unplaced(reason));
            }
            check_not_diverged(trace, &self.conjunction())?;
        }

        let mut margins = Vec::new();
        for (index, finding) in findings.iter().enumerate() {
            let requirement = &self.requirements[index];
            let is_candidate = match outcome {
                Outcome::Fail => finding.outcome == Outcome::Fail,
                _ => self.coverages[index].note(runner, trace, &requirement.formula, finding)?,
            };
            if is_candidate {
                margins.push(Margin {
                    requirement: requirement.name.clone(),
                    robustness: finding.robustness,
                });
            }
        }

        let margins = margins.into_iter();
        Ok(Finding {
            outcome,
            margin: margins.min_by(|a, b| a.robustness.total_cmp(&b.robustness)),
            error: None,
        })
    }

    /// A sentence for each way in which `total` simulations left a requirement untested.
    pub fn shortfalls(&self, total: usize) -> Vec<String> {
        let mut shortfalls = Vec::new();
        for (Requirement { name, .. }, coverage) in self.requirements.iter().zip(&self.coverages) {
            if let count @ 1.. = coverage.not_shown {
                shortfalls.push(format!(
                    "{count} of {total} traces were inconclusive: `{name}` is false only because the \
                     trace ends or lacks a value, so simulate for longer, or wrap it in `clipped`"
                ));
            }
            if let count @ 1.. = coverage.too_short {
                shortfalls.push(format!(
                    "{count} of {total} traces ended before the windows of `{name}` do, so the rest is untested"
                ));
            }
            if let Some(vacuity) = coverage.vacuity.as_ref().filter(|_| !coverage.has_passed) {
                shortfalls.push(format!("`{name}` held only vacuously: {vacuity}"));
            }
        }
        shortfalls
    }
}

impl Coverage {
    /// Takes a finding that is no failure and no error, and says whether the formula is true.
    fn note(
        &mut self,
        runner: Runner,
        trace: &Traces,
        formula: &Formula,
        finding: &campaign::Finding,
    ) -> Result<bool> {
        match finding.outcome {
            Outcome::Vacuous => self.vacuity = finding.message.clone(),
            Outcome::Inconclusive if runner.monitor(trace, formula)?.holds[0] => {
                self.too_short += 1;
            }
            Outcome::Inconclusive => {
                self.not_shown += 1;
                return Ok(false);
            }
            _ => self.has_passed = true,
        }
        Ok(true)
    }
}

/// In a log NaN means no new sample, and the last value holds. A solver that has diverged would so pass.
fn check_not_diverged(trace: &Traces, formula: &Formula) -> Result<()> {
    for signal in formula.signals() {
        let column = trace.column(signal)?;
        let values = column.values(trace.source(0));
        let Some(gap) = values
            .windows(2)
            .position(|it| !it[0].is_nan() && it[1].is_nan())
        else {
            continue;
        };

        // A signal on a slower clock has values after its first gap.
        let has_stopped = values[gap + 1..].iter().all(|value| value.is_nan());
        if has_stopped && column.max_gap().is_none() {
            let name = signal.as_signal().map_or("a signal", |it| &it.name);
            let message = format!("`{name}` is NaN or empty from row {} to the end", gap + 2);
            return Err(Diagnostic::unplaced(message)
                .hint("unless the simulator has diverged, give it a value in the last row"));
        }
    }
    Ok(())
}
