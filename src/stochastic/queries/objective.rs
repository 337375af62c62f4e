//! What `smooth` and `optimize` are asked about, and the runs of a mean at any point of their ranges.

use super::caller::{Argument, Caller};
use super::explorer::{Exploration, Explorer, orders};
use super::options::{Property, RunOptions, Scales};
use super::ranges::Measure;
use super::reward::earned;
use super::runs::MAX_AT_ONCE;
use super::steady::{SteadyOptions, unsettled};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::job::Runner;
use crate::stochastic::expectation::{Gauge, Observable, Settler, Symptom, When, description};
use crate::stochastic::model::Instance;
use crate::stochastic::simulation::{Commission, in_blocks};
use crate::stochastic::surface::{Moments, Sampler, Summary, Visit};

#[derive(Clone, Copy)]
pub enum Objective<'a> {
    Formula(Property<'a>),
    Mean(&'a Quantity),
}

/// An expected value that has no model yet.
#[derive(Clone, Debug)]
pub enum Quantity {
    Expected(Observable, When),
    Steady(Observable),
    /// A PRISM reward by its name: that of the state at a time, or the total from time 0.
    Reward(String, When),
}

/// The ranges of a model, and a quantity that is resolved for it.
pub struct MeanExplorer<'a> {
    runner: Runner<'a>,
    caller: &'a dyn Caller,
    instance: &'a Instance,
    run: RunOptions,
    /// It has no formula.
    pub explorer: Explorer<'a>,
    observable: [Observable; 1],
    /// With none, the steady state is meant.
    when: Option<When>,
}

/// What the runs of one visit gave.
struct Reading {
    moments: Moments,
    warning: Option<Diagnostic>,
}

impl<'a> MeanExplorer<'a> {
    pub fn new(
        runner: Runner<'a>,
        caller: &'a dyn Caller,
        instance: &'a Instance,
        quantity: &Quantity,
        scales: &'a Scales,
        mut run: RunOptions,
    ) -> Result<Self> {
        let (observable, when) = match quantity {
            Quantity::Expected(observable, when) => (observable.clone(), Some(*when)),
            Quantity::Steady(observable) => (observable.clone(), None),
            Quantity::Reward(name, when) => {
                (earned(caller, &instance.model, name, *when)?, Some(*when))
            }
        };
        match (when, run.duration) {
            (Some(_), Some(_)) => {
                let message = "this expected value already says how long a run lasts";
                return Err(caller.error(Argument::Duration, message));
            }
            (None, None) => run.max_events = run.max_events.or(Some(SteadyOptions::MAX_EVENTS)),
            _ => {}
        }

        let exploration = Exploration {
            instance,
            properties: &[],
            argument: Argument::Formula,
            measure: Measure::Robustness,
            scales,
            run,
        };
        Ok(Self {
            runner,
            caller,
            instance,
            run,
            explorer: Explorer::new(runner, caller, exploration)?,
            observable: [observable],
            when,
        })
    }

    /// `X at time 5 in births`
    pub fn title(&self) -> String {
        let name = &self.observable[0].name;
        let quantity = match self.when {
            Some(when) => when.describe(name),
            None => format!("the steady state of {name}"),
        };
        format!("{quantity} in {}", self.instance.model.name)
    }

    /// Makes the runs of some visits, of `total` in all.
    pub fn visits(&self, total: u64) -> Result<Box<Sampler<'_, Moments>>> {
        let Self {
            runner,
            instance,
            observable,
            ..
        } = self;
        let limits = self.run.limits(self.caller.span());
        let seed = self.run.seed;

        Ok(if let Some(when) = self.when {
            let gauge = Gauge::new(*runner, instance, observable, when, limits)?;
            match gauge.offer(self.caller.crew())? {
                Some(commission) => Box::new(move |visits| ordered(commission, visits, seed)),
                None => self.sampler(total, move |visit| gauged(&gauge, visit, seed)),
            }
        } else {
            let settler = Settler::new(*runner, instance, observable, limits)?;
            self.sampler(total, move |visit| settled(&settler, visit, seed))
        })
    }

    fn sampler<'s>(
        &'s self,
        total: u64,
        read: impl Fn(&Visit) -> Result<Reading> + Send + Sync + 's,
    ) -> Box<Sampler<'s, Moments>> {
        let mut has_warned = false;
        Box::new(move |visits| {
            let done = visits.first().map_or(0, |visit| visit.runs.start);
            self.caller.progress(done as usize, total as usize);
            let blocks: Vec<Vec<Reading>> = in_blocks(
                0..visits.len() as u64,
                || (),
                |(), indices| indices.map(|it| read(&visits[it as usize])).collect(),
            )?;

            // One warning serves the whole query.
            let mut all = Vec::new();
            for Reading { moments, warning } in blocks.into_iter().flatten() {
                if let Some(warning) = warning.filter(|_| !has_warned) {
                    self.caller.warn(warning);
                    has_warned = true;
                }
                all.push(moments);
            }
            Ok(all)
        })
    }
}

fn gauged(gauge: &Gauge, Visit { values, runs }: &Visit, seed: u64) -> Result<Reading> {
    let mut moments = Moments::default();
    for start in runs.clone().step_by(MAX_AT_ONCE as usize) {
        for value in gauge.values(values, seed, start..runs.end.min(start + MAX_AT_ONCE))? {
            moments.merge(Moments::of(value));
        }
    }
    Ok(Reading {
        moments,
        warning: None,
    })
}

fn ordered(commission: Commission, visits: &[Visit], seed: u64) -> Result<Vec<Moments>> {
    let mut all = vec![Moments::default(); visits.len()];
    commission.for_each_run(orders(visits, seed), |visit, run| {
        all[visit].merge(Moments::of(run[0]));
    })?;
    Ok(all)
}

fn settled(settler: &Settler, Visit { values, runs }: &Visit, seed: u64) -> Result<Reading> {
    const CONFIRMING_RUNS: u64 = 40;

    let mut steady = settler.steady(values, seed, runs.clone())?;
    let averages = steady.spreads[0].averages;
    let moments = Moments {
        runs: averages.count,
        mean: averages.mean,
        scatter: averages.variance() * (averages.count - 1) as f64,
    };

    // Among many points of a few runs each, some will look unsettled by chance.
    let has_duration = settler.limits.duration.is_some();
    if steady.doubt.is_some() && has_duration {
        steady = settler.steady(values, !seed, runs.start..runs.start + CONFIRMING_RUNS)?;
    }
    let Some(doubt) = steady.doubt else {
        return Ok(Reading {
            moments,
            warning: None,
        });
    };

    let description = description(settler.instance, values);
    let warning = unsettled(settler.limits.span, &doubt, steady.duration, &description);
    if has_duration || doubt.symptom == Symptom::Absorbed {
        return Ok(Reading {
            moments,
            warning: Some(warning),
        });
    }

    // Each such point takes runs up to the limit, and gives a number that means nothing.
    Err(Diagnostic::error(settler.limits.span, warning.message)
        .hint("narrow the ranges, raise `max_events:`, or give a `duration:`"))
}
