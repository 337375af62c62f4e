//! Whoever asks a query: where its arguments stand, and who hears of it as it runs.

use std::ops::RangeInclusive;

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::stochastic::simulation::Crew;
use crate::stochastic::surface::MAX_RUNS;

pub trait Caller {
    /// The whole call.
    fn span(&self) -> Span;

    /// Where an argument was given. One that was left out is at the whole call.
    fn span_of(&self, argument: Argument) -> Span;

    /// A warning may come before an error, so it is not part of a result.
    fn warn(&self, warning: Diagnostic);

    fn progress(&self, done: usize, total: usize);

    /// Other processes that would make the runs.
    fn crew(&self) -> Option<&dyn Crew> {
        None
    }
}

/// The arguments that a message can point at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    At,
    Bins,
    Budget,
    Duration,
    Evaluations,
    Every,
    Factor,
    Formula,
    Formulas,
    Goal,
    Full,
    Linear,
    Log,
    Margin,
    MaxRuns,
    Mean,
    Minimize,
    Model,
    Name,
    Observed,
    Points,
    Priors,
    Recorded,
    Reduced,
    ReducedRuns,
    Runs,
    Table,
    Tolerance,
}

impl Argument {
    /// As a script writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::At => "at",
            Self::Bins => "bins",
            Self::Budget => "budget",
            Self::Duration => "duration",
            Self::Evaluations => "evaluations",
            Self::Every => "every",
            Self::Factor => "factor",
            Self::Formula => "formula",
            Self::Formulas => "formulas",
            Self::Goal => "goal",
            Self::Full => "full",
            Self::Linear => "linear",
            Self::Log => "log",
            Self::Margin => "margin",
            Self::MaxRuns => "max_runs",
            Self::Mean => "mean",
            Self::Minimize => "minimize",
            Self::Model => "model",
            Self::Name => "name",
            Self::Observed => "observed",
            Self::Points => "points",
            Self::Priors => "priors",
            Self::Recorded => "recorded",
            Self::Reduced => "reduced",
            Self::ReducedRuns => "reduced_runs",
            Self::Runs => "runs",
            Self::Table => "table",
            Self::Tolerance => "tolerance",
        }
    }
}

impl dyn Caller + '_ {
    pub(super) fn error(&self, argument: Argument, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span_of(argument), message)
    }

    /// Fails if a count is given, and is outside its limits.
    pub(super) fn check_count(
        &self,
        argument: Argument,
        count: impl Into<Option<usize>>,
        limits: RangeInclusive<usize>,
    ) -> Result<()> {
        let Some(count) = count.into().filter(|count| !limits.contains(count)) else {
            return Ok(());
        };
        let message = format!(
            "`{}` must be from {} to {}, but this is {count}",
            argument.name(),
            limits.start(),
            limits.end()
        );
        Err(self.error(argument, message))
    }

    /// Of the runs of a whole query.
    pub(super) fn check_runs(&self, argument: Argument, runs: u64) -> Result<()> {
        let message = match runs {
            0 => format!("`{}` must be at least 1", argument.name()),
            1..=MAX_RUNS => return Ok(()),
            _ => format!("this is past the limit of {MAX_RUNS} runs"),
        };
        Err(self.error(argument, message))
    }

    /// Which of the `names` of the ranges an argument means by `name`.
    pub(super) fn find_range(
        &self,
        argument: Argument,
        name: &str,
        names: &[&str],
    ) -> Result<usize> {
        names.iter().position(|it| *it == name).ok_or_else(|| {
            self.error(argument, format!("`{name}` has no range in this call"))
                .choices(name, "there are ranges for", names.iter().copied())
        })
    }
}
