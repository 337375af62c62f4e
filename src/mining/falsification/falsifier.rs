//! A search from its start to its end: what was tried, what came of it, and when to stop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::examiner::{Examiner, Finding};
use super::inputs::{Axes, Indices, Input};
use super::parts::parts;
use super::search::Search;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::Traces;
use crate::engine::campaign::Outcome;
use crate::engine::job::Runner;
use crate::engine::monitor::Question;
use crate::logic::{Formula, Requirement};

pub const MAX_BUDGET: usize = 1_000_000;

/// A simulator that fails so often, and has never worked, is broken at every point.
const MAX_FIRST_FAILURES: usize = 20;

/// With no limit given, a simulation has hung if it takes many times as long as any that worked.
const FIRST_TIME_LIMIT: Duration = Duration::from_secs(300);
const MIN_TIME_LIMIT: Duration = Duration::from_secs(10);
const SLOWNESS: u32 = 20;

pub struct Falsifier {
    examiner: Examiner,
    parts: Vec<Formula>,
    search: Search,
    budget: usize,
    trials: Vec<Trial>,
    /// The longest that a simulation took to give a trace.
    slowest: Option<Duration>,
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

impl Falsifier {
    /// There must be a requirement. It is enough to break one.
    pub fn new(
        requirements: Vec<Requirement>,
        inputs: &[Input],
        budget: usize,
        seed: u64,
    ) -> Result<Self> {
        if !(1..=MAX_BUDGET).contains(&budget) {
            let message = format!("the budget is from 1 to {MAX_BUDGET} simulations, not {budget}");
            return Err(Diagnostic::unplaced(message));
        }

        let examiner = Examiner::new(requirements);
        let parts = parts(&examiner.conjunction());
        Ok(Self {
            examiner,
            search: Search::new(Axes::new(inputs)?, parts.len(), seed),
            parts,
            budget,
            trials: Vec::new(),
            slowest: None,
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
        let judged = trace.and_then(|trace| self.judge(runner, &Arc::new(trace)));
        runner.context.checkpoint()?;

        let (finding, margins) = match judged {
            Ok(judged) => {
                self.slowest = self.slowest.max(Some(taken));
                judged
            }
            Err(error) => {
                let none = vec![f64::INFINITY; self.parts.len()];
                (Finding::of_error(error), none)
            }
        };

        self.search.record(attempt.point, margins);
        let values = attempt.values;
        Ok(&self.trials.push_mut(Trial { values, finding }).finding)
    }

    fn judge(&mut self, runner: Runner, trace: &Arc<Traces>) -> Result<(Finding, Vec<f64>)> {
        let finding = self.examiner.examine(runner, trace)?;

        let mut margins = Vec::new();
        for part in &self.parts {
            let margin = match finding.robustness() {
                // A failure ends the search, and some other part may not be readable.
                Some(robustness) if self.parts.len() == 1 || finding.outcome == Outcome::Fail => {
                    robustness
                }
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
        last.is_some_and(|trial| trial.finding.outcome == Outcome::Fail)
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
        let errors: Vec<&str> = findings.filter_map(|it| it.error.as_deref()).collect();
        let total = self.trials.len();

        let mut shortfalls = Vec::new();
        if let Some(first) = errors.first() {
            let count = errors.len();
            shortfalls.push(format!(
                "{count} of {total} simulations failed, the first with: {first}"
            ));
        }
        if !self.has_found() {
            shortfalls.extend(self.examiner.shortfalls(total));
        }
        shortfalls
    }
}
