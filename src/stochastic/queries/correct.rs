//! `correct`: the probability of a formula in a costly model, from a cheap one and a few runs of its own.

use super::caller::{Argument, Caller};
use super::explorer::{Exploration, Explorer};
use super::options::{Property, RunOptions, Scales};
use super::ranges::{Measure, is_initial_count};
use super::smooth::{SmoothOptions, plan};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::job::Runner;
use crate::stochastic::model::{Instance, Setting};
use crate::stochastic::outcome::Outcome;
use crate::stochastic::surface::{Correcting, Scores, Surface, Trials, Visit};

/// Of either model. The robustness of each run is held for a while.
const MAX_RUNS: usize = 10_000_000;

#[derive(Clone, Debug)]
pub struct CorrectOptions {
    /// The runs of the full model.
    pub budget: usize,
    /// With none, there are 200 for each of the budget, from 40,000 to 2,000,000.
    pub reduced_runs: Option<usize>,
    pub scales: Scales,
    pub run: RunOptions,
}

impl Default for CorrectOptions {
    fn default() -> Self {
        Self {
            budget: 1000,
            reduced_runs: None,
            scales: Scales::default(),
            run: RunOptions::default(),
        }
    }
}

/// Two models of one system.
#[derive(Clone)]
pub struct Models {
    pub reduced: Instance,
    pub full: Instance,
}

pub fn correct(
    runner: Runner,
    caller: &dyn Caller,
    models: &Models,
    property: Property,
    options: &CorrectOptions,
) -> Result<Surface> {
    let models = models.matched(caller)?;
    caller.check_count(Argument::Budget, options.budget, 2..=MAX_RUNS)?;
    caller.check_count(Argument::ReducedRuns, options.reduced_runs, 1000..=MAX_RUNS)?;

    let of_full = Exploration {
        instance: &models.full,
        properties: &[property],
        argument: Argument::Formula,
        measure: Measure::GuidedVerdicts,
        scales: &options.scales,
        run: options.run,
    };
    let of_reduced = Exploration {
        instance: &models.reduced,
        // No script can give this seed, so the models' runs are independent.
        run: RunOptions {
            seed: !options.run.seed,
            ..options.run
        },
        ..of_full
    };
    let full = Explorer::new(runner, caller, of_full)?;
    let reduced = Explorer::without_ranges(runner, caller, of_reduced)?;

    let smoothing = SmoothOptions {
        budget: Some(options.budget),
        ..SmoothOptions::default()
    };
    let default_runs = (200 * options.budget).clamp(40_000, 2_000_000);
    let correcting = Correcting {
        full: plan(caller, &smoothing, &full.ranges)?,
        reduced_runs: options.reduced_runs.unwrap_or(default_runs) as u64,
    };

    let mut full_visits = full.visits(correcting.full.budget, scores)?;
    let mut reduced_visits = reduced.visits(correcting.reduced_runs, scores)?;
    let surface = correcting.run(
        runner.context,
        &full.ranges,
        &mut full_visits,
        &mut |visits| {
            let visits = visits
                .iter()
                .map(|visit| translated(visit, &full, &reduced));
            reduced_visits(&visits.collect::<Vec<_>>())
        },
    );

    let mut surface = surface.map_err(|error| full.at_call(error))?;
    surface.title = full.title();
    Ok(surface)
}

fn scores(run: &[Outcome]) -> Scores {
    Scores {
        verdicts: Trials::of(run[0].holds),
        robustness: vec![run[0].robustness],
    }
}

/// A visit of the full model's ranges, as one of those that the reduced model shares.
fn translated(visit: &Visit, full: &Explorer, reduced: &Explorer) -> Visit {
    let model = &reduced.sampler.instance.model;
    let values = reduced.sampler.axes.iter().map(|axis| {
        let index = full.ranges.iter().position(|it| it.name == axis.name);
        let value = visit.values[index.expect("the models have been matched")];
        if is_initial_count(model, &axis.name) {
            value.round()
        } else {
            value
        }
    });
    Visit {
        values: values.collect(),
        runs: visit.runs.clone(),
    }
}

impl Models {
    /// Each model takes the values and ranges that are given only to the other's parameters of the
    /// same names.
    fn matched(&self, caller: &dyn Caller) -> Result<Self> {
        let mut matched = self.clone();
        let Self { reduced, full } = &mut matched;
        for (parameter, of_reduced) in reduced.model.parameters.iter().zip(&mut reduced.settings) {
            let name = &parameter.name;
            let index = full.model.parameters.iter().position(|it| it.name == *name);
            let Some(index) = index else {
                if let Setting::Range(_, span) = of_reduced {
                    let message = format!("`{}` has no parameter `{name}`", full.model.name);
                    let hint = "the surface is of the full model, and parameters match by name";
                    return Err(Diagnostic::error(*span, message).hint(hint));
                }
                continue;
            };
            share(name, of_reduced, &mut full.settings[index])?;
        }

        reduced.check_complete(caller.span_of(Argument::Reduced))?;
        full.check_complete(caller.span_of(Argument::Full))?;
        Ok(matched)
    }
}

fn share(name: &str, first: &mut Setting, second: &mut Setting) -> Result<()> {
    match (*first, *second) {
        (Setting::Default, given) => *first = given,
        (given, Setting::Default) => *second = given,
        // A reduced model may well need another value to come near the full one.
        (Setting::Value(_), Setting::Value(_)) => {}
        (Setting::Range(a, _), Setting::Range(b, _)) if a.ends == b.ends && a.step == b.step => {}
        (Setting::Range(_, span), _) | (_, Setting::Range(_, span)) => {
            let message = format!("the other model has a value or another range for `{name}`");
            return Err(Diagnostic::error(span, message).hint("give it to one model only"));
        }
    }
    Ok(())
}
