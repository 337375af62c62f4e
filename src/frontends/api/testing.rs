//! Requirements on traces: their outcomes, and where they are violated.

use std::fmt;
use std::sync::Arc;

use super::error::{Error, Result};
use super::formula::Formula;
use super::handle::Handle;
use super::session::Session;
use super::traces::{Load, Traces};
use crate::engine::campaign::{self, Campaign, Subject};
use crate::logic;

/// A formula with a name, which traces are tested against.
#[derive(Clone, Debug)]
#[must_use]
pub struct Requirement {
    name: String,
    text: String,
    formula: Formula,
}

/// How one trace fares against one [`Requirement`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// It holds, though a last window may be pending.
    Pass,
    /// It is false, and not pending.
    Fail,
    /// It holds, but the left side of an `->` under its outer `G` never did.
    Vacuous,
    /// It is pending, and either false or on a trace shorter than its bounded windows reach.
    Inconclusive,
    /// The trace could not be read or evaluated.
    Error,
}

/// One row of [`Session::test`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The name of the trace, or of a file that could not be read.
    pub trace: String,
    /// The name of the requirement.
    pub requirement: String,
    /// How the trace fares.
    pub outcome: Outcome,
    /// By how much the requirement holds, or fails if this is negative. It is NaN for an error.
    pub robustness: f64,
    /// When its first violation starts.
    pub failed_at: Option<f64>,
    /// The number of violations, if it has an outer `G`.
    pub violations: Option<usize>,
    /// The separate stretches on which its trigger held. Of several triggers, the rarest counts.
    pub triggers: Option<usize>,
    /// Why the outcome is neither a pass nor a failure.
    pub message: Option<String>,
}

/// A longest stretch on which the operand of an outer `G` fails.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// When it starts, from the start of its trace or window.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// The least that the operand has.
    pub robustness: f64,
    /// The start, as the file writes its times.
    pub file_time: String,
    /// The outer `G` that is violated.
    pub part: String,
}

impl Requirement {
    /// A requirement that findings call by this name.
    pub fn new(name: impl Into<String>, formula: &Formula) -> Self {
        Self {
            name: name.into(),
            text: String::new(),
            formula: formula.clone(),
        }
    }

    /// What findings call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `##` lines above it, if a script has declared it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What must hold.
    pub fn formula(&self) -> &Formula {
        &self.formula
    }
}

/// It prints as the word that a script's `test` gives.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Session {
    /// The requirements that scripts have declared so far, in their order.
    pub fn requirements(&self) -> Vec<Requirement> {
        let declared = self.inner.requirements().map(|each| Requirement {
            name: each.name.clone(),
            text: each.text.clone(),
            formula: Formula(Handle::owned(each.formula.clone(), self.id)),
        });
        declared.collect()
    }

    /// A finding for each trace, and then for each requirement. What is wrong with the data of one
    /// trace is an [`Outcome::Error`] there, and stops no other.
    pub fn test(&mut self, traces: &Traces, requirements: &[Requirement]) -> Result<Vec<Finding>> {
        let traces = traces.claim(self.id)?.clone();
        self.test_subject(&Subject::Traces(Arc::new(traces)), requirements)
    }

    /// Like [`test`](Self::test), for files. They are read a few at a time and not kept, and one that
    /// cannot be read has an [`Outcome::Error`] for each requirement.
    pub fn test_files(
        &mut self,
        files: &Load,
        requirements: &[Requirement],
    ) -> Result<Vec<Finding>> {
        let logs = self.find_logs(files)?;
        self.test_subject(&Subject::Logs(Arc::new(logs)), requirements)
    }

    fn test_subject(&mut self, subject: &Subject, given: &[Requirement]) -> Result<Vec<Finding>> {
        // An empty list of findings would look like a pass.
        if given.is_empty() {
            return Err(Error::refusal("there is no requirement to test"));
        }

        let mut requirements = Vec::new();
        for each in given {
            let formula = each.formula.claim(self.id)?;
            requirements.push(logic::Requirement {
                name: each.name.clone(),
                text: each.text.clone(),
                formula: formula.clone(),
                span: formula.span(),
            });
        }

        self.query(|runner, warnings| {
            let mut campaign = campaign::test(runner, subject, &requirements, &|_, _| {})?;
            warnings.append(&mut campaign.warnings);
            Ok(findings(&campaign))
        })
    }

    /// For each trace, its violations in the order of their starts. The formula needs an outer `G`.
    pub fn violations(
        &mut self,
        traces: &Traces,
        formula: &Formula,
    ) -> Result<Vec<Vec<Violation>>> {
        let traces = traces.claim(self.id)?;
        let formula = formula.claim(self.id)?;

        let found = self.query(|runner, _| campaign::violations(runner, traces, formula))?;
        let by_trace = found.iter().map(|own| own.iter().map(violation).collect());
        Ok(by_trace.collect())
    }
}

fn findings(campaign: &Campaign) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (trace, name) in campaign.names.iter().enumerate() {
        for (found, requirement) in campaign
            .findings_of(trace)
            .iter()
            .zip(&campaign.requirements)
        {
            findings.push(Finding {
                trace: name.clone(),
                requirement: requirement.name.clone(),
                outcome: outcome(found.outcome),
                robustness: found.robustness,
                failed_at: found.failed_at,
                violations: found.violations.map(|count| count as usize),
                triggers: found.triggers.map(|count| count as usize),
                message: found.message.as_deref().map(String::from),
            });
        }
    }
    findings
}

fn outcome(inner: campaign::Outcome) -> Outcome {
    match inner {
        campaign::Outcome::Pass => Outcome::Pass,
        campaign::Outcome::Fail => Outcome::Fail,
        campaign::Outcome::Vacuous => Outcome::Vacuous,
        campaign::Outcome::Inconclusive => Outcome::Inconclusive,
        campaign::Outcome::Error => Outcome::Error,
    }
}

fn violation(inner: &campaign::Violation) -> Violation {
    Violation {
        start: inner.start,
        end: inner.end,
        robustness: inner.robustness,
        file_time: inner.file_time.to_string(),
        part: inner.part.to_string(),
    }
}
