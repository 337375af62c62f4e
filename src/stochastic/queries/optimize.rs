//! `optimize`: the values in some ranges at which a formula does best, or a mean is greatest or least.

use super::caller::{Argument, Caller};
use super::columns::table_of_estimates;
use super::explorer::{Exploration, Explorer};
use super::objective::{MeanExplorer, Objective, Quantity};
use super::options::{Property, RunOptions, Scales};
use super::ranges::Measure;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::table::{Column, Table};
use crate::engine::job::Runner;
use crate::stochastic::model::Instance;
use crate::stochastic::outcome::Outcome;
use crate::stochastic::statistics::{Sample, Tally};
use crate::stochastic::surface::{
    Averaged, Best, Check, Direction, Estimate, Moments, Optimization, Outcomes, Surface, Trials,
};

const MAX_EVALUATIONS: usize = 500;

/// What is to be greatest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    Robustness,
    Probability,
}

#[derive(Clone, Debug)]
pub struct OptimizeOptions {
    /// For a formula.
    pub goal: Goal,
    /// For a mean.
    pub direction: Direction,
    /// With none, there are 30 for each range.
    pub evaluations: Option<usize>,
    /// In each evaluation.
    pub runs: usize,
    pub scales: Scales,
    pub run: RunOptions,
}

impl Default for OptimizeOptions {
    fn default() -> Self {
        Self {
            goal: Goal::Robustness,
            direction: Direction::Greatest,
            evaluations: None,
            runs: 100,
            scales: Scales::default(),
            run: RunOptions::default(),
        }
    }
}

/// The best values, and the surface that they are the top of.
pub struct Optimum {
    /// One for each of the surface's ranges.
    pub values: Vec<f64>,
    pub surface: Surface,
    pub evaluations: usize,
    check: Option<Check>,
}

pub fn optimize(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    objective: Objective,
    options: &OptimizeOptions,
) -> Result<Optimum> {
    match objective {
        Objective::Formula(_) if options.direction == Direction::Least => Err(caller
            .error(
                Argument::Minimize,
                "`minimize` goes only with an expected value",
            )
            .hint("negate the formula")),
        Objective::Mean(_) if options.goal == Goal::Probability => Err(caller
            .error(Argument::Goal, "an expected value is its own goal")
            .hint("leave `goal:` out")),
        Objective::Formula(property) => of_formula(runner, caller, instance, property, options),
        Objective::Mean(quantity) => of_mean(runner, caller, instance, quantity, options),
    }
}

fn of_formula(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    property: Property,
    options: &OptimizeOptions,
) -> Result<Optimum> {
    let exploration = Exploration {
        instance,
        properties: &[property],
        argument: Argument::Formula,
        measure: match options.goal {
            Goal::Robustness => Measure::Robustness,
            Goal::Probability => Measure::GuidedVerdicts,
        },
        scales: &options.scales,
        run: options.run,
    };
    let explorer = Explorer::new(runner, caller, exploration)?;
    let search = plan(caller, &explorer, options)?;
    let context = runner.context;
    let ranges = &explorer.ranges;

    // Each goal keeps a different summary of the runs at a point.
    let best = match options.goal {
        Goal::Robustness => {
            let mut visits =
                explorer.visits(search.total_runs(), |run| Moments::of(run[0].robustness))?;
            search.mean(
                context,
                ranges,
                Averaged::Robustness,
                Direction::Greatest,
                &mut visits,
            )
        }
        Goal::Probability => {
            let mut visits = explorer.visits(search.total_runs(), verdict_and_robustness)?;
            search.probability(context, ranges, &mut visits)
        }
    };
    let mut best = best.map_err(|error| explorer.at_call(error))?;
    best.surface.title = explorer.title();
    Ok(finish(caller, &explorer, &search, best))
}

fn of_mean(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    quantity: &Quantity,
    options: &OptimizeOptions,
) -> Result<Optimum> {
    let means = MeanExplorer::new(
        runner,
        caller,
        instance,
        quantity,
        &options.scales,
        options.run,
    )?;
    let explorer = &means.explorer;
    let search = plan(caller, explorer, options)?;

    let mut visits = means.visits(search.total_runs())?;
    let best = search.mean(
        runner.context,
        &explorer.ranges,
        Averaged::Term,
        options.direction,
        &mut visits,
    );
    let mut best = best.map_err(|error| explorer.at_call(error))?;
    best.surface.title = means.title();
    Ok(finish(caller, explorer, &search, best))
}

fn plan(
    caller: &dyn Caller,
    explorer: &Explorer,
    options: &OptimizeOptions,
) -> Result<Optimization> {
    explorer.check_runs(options.runs)?;
    let limits = 2..=MAX_EVALUATIONS;
    caller.check_count(Argument::Evaluations, options.evaluations, limits)?;
    Ok(Optimization {
        evaluations: options.evaluations.unwrap_or(30 * explorer.ranges.len()),
        runs: options.runs as u64,
    })
}

fn finish(caller: &dyn Caller, explorer: &Explorer, search: &Optimization, best: Best) -> Optimum {
    // On a flat surface the best values are arbitrary, so an end among them says nothing.
    match warning_if_flat(caller, &best) {
        Some(warning) => caller.warn(warning),
        None => warn_of_ends(caller, explorer, &best.values),
    }
    Optimum {
        values: best.values,
        surface: best.surface,
        evaluations: search.evaluations,
        check: best.check,
    }
}

fn verdict_and_robustness(run: &[Outcome]) -> Outcomes {
    Outcomes {
        verdicts: Trials::of(run[0].holds),
        robustness: Moments::of(run[0].robustness),
    }
}

/// Where every evaluation gave the same result, the best values mean little.
fn warning_if_flat(caller: &dyn Caller, best: &Best) -> Option<Diagnostic> {
    let observations = best.surface.observations();
    let level = observations[0].mean;
    if observations.iter().any(|it| it.mean != level) {
        return None;
    }

    if best.surface.is_probability() && level == 0.0 {
        let runs = best.surface.runs();
        let message =
            format!("none of {runs} runs satisfied the formula, so the best values are not known");
        let search = if best.is_by_nearness {
            "these came nearest, by robustness"
        } else {
            "robustness did not show the way"
        };
        let hint = format!("{search}; raise `runs:` or `evaluations:`, or move the ranges");
        return Some(Diagnostic::warning(caller.span(), message).hint(hint));
    }

    let hint = if best.surface.is_probability() {
        "`goal: \"robustness\"` can tell apart runs that all hold"
    } else {
        "it may not depend on these parameters"
    };
    Some(Diagnostic::warning(caller.span(), "every evaluation gave the same result").hint(hint))
}

fn warn_of_ends(caller: &dyn Caller, explorer: &Explorer, values: &[f64]) {
    for (index, range) in explorer.ranges.iter().enumerate() {
        if !(0.001..=0.999).contains(&range.place(values[index])) {
            let message = format!("`{}` is best at an end of its range", range.name);
            let warning = Diagnostic::warning(explorer.sampler.axes[index].span, message);
            caller.warn(warning.hint("the best may lie beyond: widen the range"));
        }
    }
}

impl Optimum {
    pub fn table(&self, context: &Context) -> Result<Table> {
        let facts = Table::default()
            .with("evaluations", Column::counts([self.evaluations]))
            .with("runs", Column::counts([self.surface.runs() as usize]));
        let points = std::slice::from_ref(&self.values);
        let mut estimate = self.surface.predict(context, points)?[0];

        // The fit's band assumes a smooth peak. The interval of the last runs assumes nothing.
        if let Some([low, high]) = self.check.map(interval) {
            estimate = Estimate {
                low: estimate.low.min(low),
                high: estimate.high.max(high),
                ..estimate
            };
        }
        table_of_estimates(context, &self.surface, points, facts, &[estimate])
    }
}

fn interval(check: Check) -> [f64; 2] {
    const CONFIDENCE: f64 = 0.95;

    match check {
        Check::Verdicts(it) => Tally::of_counts(it.failed(), it.satisfied).interval(CONFIDENCE),
        Check::Values(it) => Sample::of_moments(it.runs, it.mean, it.scatter).interval(CONFIDENCE),
    }
}
