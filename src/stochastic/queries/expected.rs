//! `expected`: the means of some terms over a model's runs, at a time or over a stretch of it.

use super::caller::{Argument, Caller};
use super::columns::{Mean, means_table};
use super::options::RunOptions;
use super::runs::step;
use crate::base::diagnostic::Result;
use crate::base::table::{Column, Table};
use crate::engine::job::Runner;
use crate::stochastic::expectation::{Gauge, Observable, When};
use crate::stochastic::model::Instance;
use crate::stochastic::simulation::Order;
use crate::stochastic::statistics::{Sample, Tally};

#[derive(Clone, Copy, Debug)]
pub struct ExpectedOptions {
    pub runs: u64,
    pub confidence: f64,
    /// A run lasts as long as it is read, so this needs no duration.
    pub run: RunOptions,
}

impl Default for ExpectedOptions {
    fn default() -> Self {
        Self {
            runs: 1000,
            confidence: 0.95,
            run: RunOptions::default(),
        }
    }
}

pub struct Expectations {
    /// One for each observable.
    pub means: Vec<Mean>,
    pub runs: u64,
}

pub fn expected(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    observables: &[Observable],
    when: When,
    options: &ExpectedOptions,
) -> Result<Expectations> {
    let runs = options.runs;
    check_runs(caller, runs)?;
    let limits = options.run.limits(caller.span());
    let gauge = Gauge::new(runner, instance, observables, when, limits)?;
    let commission = gauge.offer(caller.crew())?;

    let step = step(runs, commission);
    let seed = options.run.seed;
    let mut samples = vec![Sample::default(); observables.len()];
    for start in (0..runs).step_by(step as usize) {
        let end = runs.min(start + step);
        let values = match commission {
            Some(commission) => commission.make(Order::new(&[], seed, start..end))?,
            None => gauge.values(&[], seed, start..end)?,
        };
        for (index, value) in values.into_iter().enumerate() {
            samples[index % observables.len()].add(value);
        }
        caller.progress(end as usize, runs as usize);
    }

    let mut means = Vec::new();
    for (observable, sample) in observables.iter().zip(samples) {
        let [low, high] = match when {
            When::At(_) if observable.is_condition() => tally(sample).interval(options.confidence),
            _ => sample.interval(options.confidence),
        };
        means.push(Mean {
            name: observable.name.clone(),
            mean: sample.mean,
            low,
            high,
            deviation: sample.variance().sqrt(),
        });
    }
    Ok(Expectations { means, runs })
}

pub(super) fn check_runs(caller: &dyn Caller, runs: u64) -> Result<()> {
    if runs < 2 {
        let message = "the interval of a mean takes 2 or more `runs`";
        return Err(caller.error(Argument::Runs, message));
    }
    caller.check_runs(Argument::Runs, runs)
}

/// Of values that are all 0 or 1.
fn tally(sample: Sample) -> Tally {
    let satisfied = (sample.mean * sample.count as f64).round() as u64;
    Tally::of_counts(sample.count - satisfied, satisfied)
}

impl Expectations {
    pub fn table(&self) -> Table {
        let runs = Column::counts(self.means.iter().map(|_| self.runs as usize));
        means_table(&self.means).with("runs", runs)
    }
}
