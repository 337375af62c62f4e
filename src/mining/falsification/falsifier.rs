//! A search from its start to its end: what was tried, what came of it, and when to stop.

use std::time::{Duration, Instant};

use super::inputs::{Axes, Indices, Input};
use super::parts::parts;
use super::search::Search;
use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::engine::monitor::Question;
use crate::logic::Formula;

pub const MAX_BUDGET: usize = 1_000_000;

/// A simulator that fails so often, and has never worked, is broken at every point.
const MAX_FIRST_FAILURES: usize = 20;

/// With no limit given, a simulation has hung if it takes many times as long as any that worked.
const FIRST_TIME_LIMIT: Duration = Duration::from_secs(300);
const MIN_TIME_LIMIT: Duration = Duration::from_secs(10);
const SLOWNESS: u32 = 20;

pub struct Falsifier {
    formula: Formula,
    parts: Vec<Formula>,
    search: Search,
    budget: usize,
    trials: Vec<Trial>,
    /// The longest that a simulation took to give a trace.
    slowest: Option<Duration>,
    /// How many traces kept the formula, but ended before its windows did.
    too_short: usize,
}

/// A point that is being simulated.
pub struct Attempt {
    /// The pieces of each input, end to end.
    pub values: Vec<f64>,
    point: Indices,
    start: Instant,
}

#[derive(Clone)]
pub struct Trial {
    pub values: Vec<f64>,
    pub finding: Finding,
}

/// The numbers are robustness.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Holds(f64),
    Breaks(f64),
    /// False, but only for want of more of the trace.
    Inconclusive,
    /// There was no trace to judge, for this reason.
    Error(String),
}

impl Finding {
    pub fn robustness(&self) -> Option<f64> {
        match self {
            Self::Holds(robustness) | Self::Breaks(robustness) => Some(*robustness),
            Self::Inconclusive | Self::Error(_) => None,
        }
    }

    /// The word that `test` has for it.
    #[cfg(feature = "python")]
    pub fn outcome(&self) -> &'static str {
        match self {
            Self::Holds(_) => "pass",
            Self::Breaks(_) => "fail",
            Self::Inconclusive => "inconclusive",
            Self::Error(_) => "error",
        }
    }

    pub fn error(&self) -> Option<&str> {
        match self {
            Self::Error(reason) => Some(reason),
            _ => None,
        }
    }
}

impl Falsifier {
    pub fn new(formula: &Formula, inputs: &[Input], budget: usize, seed: u64) -> Result<Self> {
        if !(1..=MAX_BUDGET).contains(&budget) {
            let message = format!("the budget is from 1 to {MAX_BUDGET} simulations, not {budget}");
            return Err(Diagnostic::unplaced(message));
        }

        let parts = parts(formula);
        Ok(Self {
            formula: formula.clone(),
            search: Search::new(Axes::new(inputs)?, parts.len(), seed),
            parts,
            budget,
            trials: Vec::new(),
            slowest: None,
            too_short: 0,
        })
    }

    /// What to simulate next, unless the search is over.
    pub fn attempt(&mut self) -> Option<Attempt> {
        let is_broken = self.slowest.is_none() && self.trials.len() >= MAX_FIRST_FAILURES;
        if is_broken || self.has_found() || self.trials.len() >= self.budget {
            return None;
        }

        let point = self.search.propose()?;
        Some(Attempt {
            values: self.search.axes().values(&point),
            point,
            start: Instant::now(),
        })
    }

    pub fn time_limit(&self) -> Duration {
        let limit = self.slowest.map(|it| (it * SLOWNESS).max(MIN_TIME_LIMIT));
        limit.unwrap_or(FIRST_TIME_LIMIT)
    }

    /// Takes the trace of an attempt, or why there is none. It fails only if it is cancelled.
    pub fn record(
        &mut self,
        runner: Runner,
        attempt: Attempt,
        trace: Result<Traces>,
    ) -> Result<&Finding> {
        let taken = attempt.start.elapsed();
        let judged = trace.and_then(|trace| self.judge(runner, &trace));
        runner.context.checkpoint()?;

        let (finding, margins) = match judged {
            Ok(judged) => {
                self.slowest = self.slowest.max(Some(taken));
                judged
            }
            Err(error) => {
                let none = vec![f64::INFINITY; self.parts.len()];
                (Finding::Error(reason(error)), none)
            }
        };

        self.search.record(attempt.point, margins);
        let values = attempt.values;
        Ok(&self.trials.push_mut(Trial { values, finding }).finding)
    }

    fn judge(&mut self, runner: Runner, trace: &Traces) -> Result<(Finding, Vec<f64>)> {
        if trace.len() != 1 {
            let traces = counted(trace.len(), "trace");
            return Err(Diagnostic::unplaced(format!("it gave {traces}, not one")));
        }

        let monitored = runner.monitor(trace, &self.formula)?;
        let robustness = monitored.robustness[0];
        let finding = match (monitored.holds[0], monitored.pending[0]) {
            (true, _) => Finding::Holds(robustness),
            (false, false) => Finding::Breaks(robustness),
            (false, true) => Finding::Inconclusive,
        };

        if monitored.holds[0] {
            self.too_short += monitored.too_short;
        }

        let mut margins = Vec::new();
        for part in &self.parts {
            let margin = match self.parts.len() {
                1 => robustness,
                _ => runner
                    .job(trace, part, Question::Robustness)?
                    .robustness()?[0],
            };
            // A window that the trace's end cuts gives `-inf`, which shows no way to go.
            margins.push(if margin.is_finite() {
                margin
            } else {
                f64::INFINITY
            });
        }
        Ok((finding, margins))
    }

    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    pub fn has_found(&self) -> bool {
        let last = self.trials.last();
        last.is_some_and(|trial| matches!(trial.finding, Finding::Breaks(_)))
    }

    /// The trial that broke the formula, or else came nearest. It is an error if none gave a verdict,
    /// since nothing was then tested.
    pub fn best(&self) -> Result<usize> {
        let trials = self.trials.iter().enumerate();
        let judged = trials.filter_map(|(index, it)| Some((index, it.finding.robustness()?)));
        // At a robustness of 0 a formula may hold or not, and the one that broke it is the last.
        if let Some((index, _)) = judged
            .rev()
            .min_by(|a, b| (a.1 + 0.0).total_cmp(&(b.1 + 0.0)))
        {
            return Ok(index);
        }

        let reasons = self.shortfalls().join("; ");
        let message = format!("nothing was tested: {reasons}");
        Err(Diagnostic::unplaced(message))
    }

    /// A sentence for each way in which some simulations tested less than was asked.
    pub fn shortfalls(&self) -> Vec<String> {
        let findings = self.trials.iter().map(|trial| &trial.finding);
        let errors: Vec<&str> = findings.clone().filter_map(Finding::error).collect();
        let inconclusive = findings.filter(|it| **it == Finding::Inconclusive).count();
        let total = self.trials.len();

        let mut shortfalls = Vec::new();
        if let Some(first) = errors.first() {
            let count = errors.len();
            shortfalls.push(format!(
                "{count} of {total} simulations failed, the first with: {first}"
            ));
        }
        if inconclusive > 0 {
            shortfalls.push(format!(
                "{inconclusive} of {total} traces were inconclusive: the formula is false only because the \
                 trace ends or lacks a value, so simulate for longer, or wrap it in `clipped`"
            ));
        }
        if self.too_short > 0 && !self.has_found() {
            let count = self.too_short;
            shortfalls.push(format!(
                "{count} of {total} traces ended before the formula's windows do, so the rest is untested"
            ));
        }
        shortfalls
    }
}

fn reason(error: Diagnostic) -> String {
    match error.hint {
        Some(hint) => format!("{} ({hint})", error.message),
        None => error.message,
    }
}
