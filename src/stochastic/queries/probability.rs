//! `probability` and `histogram`: the share of runs that satisfy a formula, and their robustness.

use std::ops::ControlFlow;

use super::caller::{Argument, Caller};
use super::columns::{estimate, share_decimals};
use super::options::RunOptions;
use super::runs::{Runs, sampler, step};
use super::tolerance::Plan;
use crate::base::diagnostic::Result;
use crate::base::table::{Column, Table};
use crate::engine::job::Runner;
use crate::logic::Formula;
use crate::stochastic::model::Instance;
use crate::stochastic::sampling::Asked;
use crate::stochastic::statistics::{Bin, Histogram, Look, Precision, Tally};

/// With fewer, an interval is wider than a third of its estimate on each side.
const FEW_SUCCESSES: f64 = 30.0;

const DEFAULT_RUNS: u64 = 1000;

#[derive(Clone, Copy, Debug)]
pub struct ProbabilityOptions {
    /// With neither this nor a tolerance, there are 1,000.
    pub runs: Option<u64>,
    /// As many runs are made as bring both ends of the interval this near to the estimate.
    pub tolerance: Option<f64>,
    pub confidence: f64,
    pub run: RunOptions,
}

impl Default for ProbabilityOptions {
    fn default() -> Self {
        Self {
            runs: None,
            tolerance: None,
            confidence: 0.95,
            run: RunOptions::default(),
        }
    }
}

pub struct Probability {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
    pub histogram: Histogram,
    tally: Tally,
}

pub fn probability(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    formula: &Formula,
    options: &ProbabilityOptions,
) -> Result<Probability> {
    check_options(caller, options)?;
    let asked = Asked::VerdictAndRobustness;
    let sampler = sampler(runner, caller, instance, formula, options.run, asked)?;
    let mut runs = Runs::shared(caller, &sampler, options.run.seed)?;
    let mut histogram = Histogram::default();

    let confidence = options.confidence;
    let plan = options.tolerance.map(|tolerance| {
        let precision = Precision {
            tolerance,
            confidence,
        };
        Plan::new(caller, &sampler, options.run.seed, precision)
    });
    let mut plan = plan.transpose()?;
    let fixed = Look {
        runs: options.runs.unwrap_or(DEFAULT_RUNS),
        confidence,
    };
    let mut look = plan.as_ref().map_or(fixed, |plan| plan.look);

    while runs.tally.runs() < look.runs {
        let target = look.runs;
        let end = target.min(runs.tally.runs() + step(target, runs.commission));
        runs.extend_to(end, |outcome, _| {
            histogram.add(outcome);
            ControlFlow::Continue(())
        })?;

        caller.progress(end as usize, target as usize);
        if let Some(plan) = &mut plan {
            plan.review(caller, &runs.tally)?;
            look = plan.look;
        }
    }

    let tally = runs.finish(caller);
    let [low, high] = tally.interval(look.confidence);
    Ok(Probability {
        estimate: tally.probability(),
        low,
        high,
        histogram,
        tally,
    })
}

fn check_options(caller: &dyn Caller, options: &ProbabilityOptions) -> Result<()> {
    match (options.runs, options.tolerance) {
        // Either would silently override the other.
        (Some(_), Some(_)) => Err(caller
            .error(
                Argument::Tolerance,
                "`tolerance` decides the number of runs",
            )
            .hint("give `runs:` or `tolerance:`, not both")),
        (Some(runs), None) => caller.check_runs(Argument::Runs, runs),
        (None, _) => Ok(()),
    }
}

impl Probability {
    pub fn table(&self) -> Table {
        let Self {
            estimate: share,
            low,
            high,
            tally,
            ..
        } = *self;

        // No number may look like 0, like 1 or like the other end when it is not.
        let decimals = share_decimals(&[low, share, high - low, 1.0 - share, 1.0 - high]);
        let mut table = Table::default();
        if share * (tally.runs() as f64) < FEW_SUCCESSES && high < 0.01 {
            let note = "For an event this rare, `rare_probability` takes far fewer runs.";
            table.notes.push(note.into());
        }
        table
            .with("probability", Column::Rounded(vec![share], decimals))
            .with("low", Column::Rounded(vec![low], decimals))
            .with("high", Column::Rounded(vec![high], decimals))
            .with("runs", Column::counts([tally.runs() as usize]))
            .with("mean_robustness", estimate(tally.mean_robustness()))
            .with("mean_if_true", estimate(tally.satisfied.mean_robustness()))
            .with("mean_if_false", estimate(tally.failed.mean_robustness()))
    }
}

/// Some runs by their robustness, in at most some bins of a round width.
pub fn histogram(caller: &dyn Caller, runs: &Histogram, max_bins: usize) -> Result<Vec<Bin>> {
    if !(2..=Histogram::MAX_BINS).contains(&max_bins) {
        let message = format!("`bins` must be from 2 to {}", Histogram::MAX_BINS);
        return Err(caller.error(Argument::Bins, message));
    }
    Ok(runs.bins(max_bins))
}

pub fn table_of_bins(bins: &[Bin]) -> Table {
    let lows = bins.iter().map(|bin| bin.low).collect();
    let highs = bins.iter().map(|bin| bin.high).collect();
    let runs = bins.iter().map(|bin| (bin.runs[0] + bin.runs[1]) as usize);
    let satisfied = bins.iter().map(|bin| bin.runs[1] as usize);

    Table::default()
        .with("low", Column::Numbers(lows))
        .with("high", Column::Numbers(highs))
        .with("runs", Column::counts(runs))
        .with("satisfied", Column::counts(satisfied))
}
