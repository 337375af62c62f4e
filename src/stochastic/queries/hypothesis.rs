//! `wald_test` and `bayes_test`: whether a formula's probability exceeds a threshold.

use std::ops::ControlFlow;

use super::caller::{Argument, Caller};
use super::columns::{estimate, share_decimals};
use super::options::RunOptions;
use super::runs::{MAX_AT_ONCE, Runs, sampler};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::table::{Column, Table};
use crate::engine::job::Runner;
use crate::logic::Formula;
use crate::stochastic::model::Instance;
use crate::stochastic::sampling::Asked;
use crate::stochastic::statistics::{BayesTest, Tally, Test, WaldTest};
use crate::stochastic::surface::MAX_RUNS;

const DEFAULT_MAX_RUNS: u64 = 1_000_000;

/// Where the probability is at least `margin` from the threshold, the test wrongly says true with a
/// chance of at most `alpha`, and false of at most `beta`.
#[derive(Clone, Copy, Debug)]
pub struct WaldOptions {
    pub margin: f64,
    pub alpha: f64,
    pub beta: f64,
    pub max_runs: u64,
    pub run: RunOptions,
}

impl Default for WaldOptions {
    fn default() -> Self {
        Self {
            margin: 0.01,
            alpha: 0.01,
            beta: 0.01,
            max_runs: DEFAULT_MAX_RUNS,
            run: RunOptions::default(),
        }
    }
}

/// The test ends when the Bayes factor for either side reaches `factor`. The prior is
/// Beta(`prior_true`, `prior_false`).
#[derive(Clone, Copy, Debug)]
pub struct BayesOptions {
    pub factor: f64,
    pub prior_true: f64,
    pub prior_false: f64,
    pub max_runs: u64,
    pub run: RunOptions,
}

impl Default for BayesOptions {
    fn default() -> Self {
        Self {
            factor: 100.0,
            prior_true: 1.0,
            prior_false: 1.0,
            max_runs: DEFAULT_MAX_RUNS,
            run: RunOptions::default(),
        }
    }
}

pub struct Decision {
    /// `None` if the runs did not decide.
    pub exceeds: Option<bool>,
    pub probability: f64,
    pub runs: u64,
    /// The evidence that it exceeds, over that against.
    pub ratio: f64,
    ratio_name: &'static str,
}

pub fn wald_test(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    formula: &Formula,
    threshold: f64,
    options: &WaldOptions,
) -> Result<Decision> {
    let margin = options.margin;
    // At a probability of 0 or 1, a single run would make the ratio infinite.
    if threshold - margin <= 0.0 || threshold + margin >= 1.0 {
        let message = format!(
            "a margin of {} around {} does not lie between 0 and 1",
            shortest(margin),
            shortest(threshold)
        );
        let error = caller.error(Argument::Margin, message);
        return Err(error.hint("give a smaller `margin:`"));
    }

    let plan = Plan {
        test: &WaldTest {
            threshold,
            margin,
            alpha: options.alpha,
            beta: options.beta,
        },
        ratio_name: "likelihood_ratio",
        max_runs: options.max_runs,
        run: options.run,
    };
    plan.decide(runner, caller, instance, formula)
}

pub fn bayes_test(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    formula: &Formula,
    threshold: f64,
    options: &BayesOptions,
) -> Result<Decision> {
    let test = BayesTest {
        threshold,
        prior_true: options.prior_true,
        prior_false: options.prior_false,
        factor: options.factor,
    };
    check_bayes_test(caller, &test)?;

    let plan = Plan {
        test: &test,
        ratio_name: "bayes_factor",
        max_runs: options.max_runs,
        run: options.run,
    };
    plan.decide(runner, caller, instance, formula)
}

fn check_bayes_test(caller: &dyn Caller, test: &BayesTest) -> Result<()> {
    // Any evidence at all would reach such a factor.
    if test.factor <= 1.0 {
        return Err(caller.error(Argument::Factor, "`factor` must be above 1"));
    }

    let limits = 1e-6..=MAX_RUNS as f64;
    if !limits.contains(&test.prior_true) || !limits.contains(&test.prior_false) {
        let message = format!("`prior_true` and `prior_false` must be from 1e-6 to {MAX_RUNS}");
        return Err(Diagnostic::error(caller.span(), message));
    }

    // Prior odds of 0 or infinity give no ratio.
    if test.ratio(&Tally::default()).is_nan() {
        let message = "this prior gives one side of the threshold no chance";
        let error = Diagnostic::error(caller.span(), message);
        return Err(error.hint("make `prior_true` and `prior_false` smaller"));
    }
    Ok(())
}

struct Plan<'a> {
    test: &'a dyn Test,
    ratio_name: &'static str,
    max_runs: u64,
    run: RunOptions,
}

impl Plan<'_> {
    fn decide(
        &self,
        runner: Runner,
        caller: &dyn Caller,
        instance: &Instance,
        formula: &Formula,
    ) -> Result<Decision> {
        caller.check_runs(Argument::MaxRuns, self.max_runs)?;
        let sampler = sampler(runner, caller, instance, formula, self.run, Asked::Verdict)?;
        let mut runs = Runs::shared(caller, &sampler, self.run.seed)?;

        let mut exceeds = None;
        while exceeds.is_none() && runs.tally.runs() < self.max_runs {
            // The runs after the deciding one are wasted, so a step is small beside those so far.
            let done = runs.tally.runs();
            let end = self.max_runs.min(done + (done / 4).clamp(16, MAX_AT_ONCE));
            runs.extend_to(end, |_, tally| {
                exceeds = self.test.verdict(tally);
                match exceeds {
                    Some(_) => ControlFlow::Break(()),
                    None => ControlFlow::Continue(()),
                }
            })?;
        }

        let tally = runs.finish(caller);
        if exceeds.is_none() {
            let message = format!("{} runs did not decide this test", self.max_runs);
            let hint = "the probability may be near the threshold; raise `max_runs:`";
            caller.warn(Diagnostic::warning(caller.span(), message).hint(hint));
        }
        Ok(Decision {
            exceeds,
            probability: tally.probability(),
            runs: tally.runs(),
            ratio: self.test.ratio(&tally),
            ratio_name: self.ratio_name,
        })
    }
}

impl Decision {
    pub fn table(&self) -> Table {
        let exceeds = match self.exceeds {
            Some(exceeds) => Column::Truths(vec![exceeds]),
            // A column of truths has no empty cell.
            None => Column::Numbers(vec![f64::NAN]),
        };
        let share = self.probability;
        let decimals = share_decimals(&[share, 1.0 - share]);

        Table::default()
            .with("exceeds", exceeds)
            .with("probability", Column::Rounded(vec![share], decimals))
            .with("runs", Column::counts([self.runs as usize]))
            .with(self.ratio_name, estimate(self.ratio))
    }
}
