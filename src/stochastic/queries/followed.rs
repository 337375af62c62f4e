//! What `policy` and `rare_probability` share: runs on which a formula is followed as they go.

use super::caller::{Argument, Caller};
use super::options::RunOptions;
use crate::base::diagnostic::Result;
use crate::engine::job::Runner;
use crate::logic::{Formula, Template};
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Instance, Recipe, Setup};
use crate::stochastic::sampling::{Asked, Sampler};
use crate::stochastic::simulation::Simulator;
use crate::stochastic::tracking::{Subject, TrackedFormula};

/// The runs that show how much each margin varies.
pub const SCOUTING_RUNS: u64 = 64;

/// What some random numbers are for. No two uses share any, nor does a query that has the same seed.
#[derive(Clone, Copy)]
pub enum Use {
    Scouting,
    Splitting,
    Learning,
    Choosing,
    Reporting,
}

impl Use {
    pub fn seed(self, options: RunOptions) -> u64 {
        Stream::new(!options.seed, self as u64).0
    }
}

/// The monitor of one formula. `query` is what a message calls the caller.
pub fn sampler<'a>(
    runner: Runner<'a>,
    caller: &dyn Caller,
    instance: &'a Instance,
    formula: &Formula,
    options: RunOptions,
    query: &str,
) -> Result<Sampler<'a>> {
    if instance.model.places.is_some() {
        let message = format!("`{query}` does not take a model on a graph");
        return Err(caller.error(Argument::Model, message));
    }

    let template = Template::of_formula(formula);
    let limits = options.limits(caller.span());
    Sampler::new(runner, instance, &[&template], limits, Asked::Verdict)
}

/// Its runs record the columns of a sampler, and after those what a tracker reads.
pub fn subject<'a>(
    runner: Runner<'a>,
    caller: &dyn Caller,
    sampler: &Sampler,
    formula: &Formula,
    options: RunOptions,
) -> Result<Subject<'a>> {
    let model = &sampler.instance.model;
    let clock = sampler.clock(&[])?;
    let mut recorded = sampler
        .signals()
        .iter()
        .map(|it| model.value_of(it))
        .collect();
    let formula = TrackedFormula::new(model, formula, clock, &mut recorded)?;

    let recipe = Recipe {
        model: model.checking(&recorded),
        recorded,
        every_event: false,
    };
    Ok(Subject {
        model: model.clone(),
        simulator: Simulator::new(runner, recipe, options.limits(caller.span()))?,
        setup: Setup {
            values: sampler.instance.values(&[])?,
            clock,
            description: String::new(),
        },
        formula,
    })
}
