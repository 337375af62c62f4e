//! The number that each of some observables comes to on each run. No run is kept.
//!
//! Terms of the present state are summed as a run goes on. Any other term is left to the monitors,
//! as the robustness of `F[t, t] term > 0`. That is also the plain twin of the first way.

use std::ops::Range;

use super::quantity::{Observable, Source, When};
use super::window::Window;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::engine::job::Runner;
use crate::logic::{CoreTerm, Template};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::{Clock, Goal, Instance, Paths, Recipe, Setup};
use crate::stochastic::sampling::{Asked, Point, Sampler};
use crate::stochastic::simulation::{
    Commission, Crew, Flock, Limits, Progress, RunId, Simulator, in_blocks_of,
};

/// A long run's rows are summed and dropped after each so many.
const EVENTS_AT_ONCE: usize = 1024;

pub struct Gauge<'a> {
    instance: &'a Instance,
    observables: &'a [Observable],
    when: When,
    span: Span,
    method: Method<'a>,
}

enum Method<'a> {
    /// It records a column for each observable.
    Streamed(Box<Simulator<'a>>),
    /// It has a formula for each.
    Monitored(Box<Sampler<'a>>),
}

/// What one thread's runs use in turn.
struct Buffers<'a> {
    counts: Vec<f64>,
    paths: Paths,
    flock: Option<Flock<'a>>,
}

impl<'a> Gauge<'a> {
    /// With no duration in the `limits`, a run lasts as long as it is read.
    pub fn new(
        runner: Runner<'a>,
        instance: &'a Instance,
        observables: &'a [Observable],
        when: When,
        limits: Limits,
    ) -> Result<Self> {
        let terms = observables.iter().map(|it| it.state_term(&instance.model));
        let terms: Option<Vec<CoreTerm>> = terms.collect::<Result<Vec<_>>>()?.into_iter().collect();

        let method = if let Some(mut recorded) = terms {
            // A last value needs no rows, and its changes would cut up the sums of the others.
            for (term, observable) in recorded.iter_mut().zip(observables) {
                if matches!(observable.source, Source::Last(_)) {
                    *term = CoreTerm::number(0.0, observable.span);
                }
            }

            let recipe = Recipe {
                model: instance.model.clone(),
                recorded,
                every_event: false,
            };
            Method::Streamed(Box::new(Simulator::new(runner, recipe, limits)?))
        } else {
            let templates = observables.iter().map(|it| template(it, when));
            let templates: Vec<Template> = templates.collect::<Result<_>>()?;
            let templates: Vec<&Template> = templates.iter().collect();
            let asked = Asked::VerdictAndRobustness;
            let sampler = Sampler::new(runner, instance, &templates, limits, asked)?;
            Method::Monitored(Box::new(sampler))
        };

        Ok(Self {
            instance,
            observables,
            when,
            span: limits.span,
            method,
        })
    }

    /// Each observable's number on the first of some runs, then on the second, and so on. `point`
    /// has a value for each of the model's ranges.
    pub fn values(&self, point: &[f64], seed: u64, runs: Range<u64>) -> Result<Vec<f64>> {
        let values = match &self.method {
            Method::Streamed(simulator) => self.streamed(simulator, point, seed, runs.clone())?,
            Method::Monitored(sampler) => {
                let outcomes = Point::new(sampler, point)?.outcomes(seed, runs.clone())?;
                outcomes.iter().map(|it| it.robustness).collect()
            }
        };

        let count = self.observables.len();
        let Some(index) = values.iter().position(|value| !value.is_finite()) else {
            return Ok(values);
        };
        let run = runs.start + (index / count) as u64;
        let description = description(self.instance, point);
        Err(not_finite(
            &self.observables[index % count],
            run,
            &description,
        ))
    }

    /// Offers a crew the making of `values`.
    pub fn offer<'c>(&self, crew: Option<&'c dyn Crew>) -> Result<Option<Commission<'c>>> {
        Commission::offer(crew, &|order| {
            self.values(&order.values, order.seed, order.runs.clone())
        })
    }

    fn streamed(
        &self,
        simulator: &Simulator,
        point: &[f64],
        seed: u64,
        runs: Range<u64>,
    ) -> Result<Vec<f64>> {
        let setup = setup(self.instance, point, self.when.end(), self.span)?;
        let blocks = in_blocks_of(
            simulator.blocks(),
            runs,
            || Buffers {
                counts: Vec::new(),
                paths: Paths::new(self.observables.len()),
                flock: simulator.flock(&setup, usize::MAX),
            },
            |buffers, indices| {
                if let Some(flock) = &mut buffers.flock {
                    flock.begin(seed, indices.clone());
                }

                let mut values = Vec::new();
                for index in indices {
                    values.extend(self.of_run(
                        simulator,
                        &setup,
                        RunId { seed, index },
                        buffers,
                    )?);
                }
                Ok(values)
            },
        )?;
        Ok(blocks.concat())
    }

    fn of_run(
        &self,
        simulator: &Simulator,
        setup: &Setup,
        id: RunId,
        buffers: &mut Buffers,
    ) -> Result<Vec<f64>> {
        let paths = &mut buffers.paths;
        paths.rows = 0;
        let mut run = simulator.start_in(setup, id, std::mem::take(&mut buffers.counts), paths)?;
        let flown = simulator.fly(buffers.flock.as_mut(), &mut run, paths)?;

        let clock = setup.clock;
        let mut window = Window::new(clock.ticks(self.when.start())..clock.end);
        let stretch = Goal::events(EVENTS_AT_ONCE);
        while flown != Progress::Ended
            && simulator.advance(setup, &mut run, paths, stretch)? != Progress::Ended
        {
            window.add(paths, paths.ticks[paths.rows - 1]);
            paths.keep_last();
        }
        window.add(paths, clock.end);
        buffers.counts = run.state.counts;

        let columns = self.observables.iter().enumerate();
        let values = columns.map(
            |(column, observable)| match (&observable.source, self.when) {
                (Source::Last(term), _) => Valuation::of(setup, &buffers.counts).value(term),
                (_, When::At(_)) => paths.columns[column][paths.rows - 1],
                (_, When::Total([start, end])) => window.mean(column) * (end - start),
                (_, When::Average(_)) => window.mean(column),
            },
        );
        Ok(values.collect())
    }
}

fn template(observable: &Observable, when: When) -> Result<Template> {
    let Source::Term(term) = &observable.source else {
        let message = format!(
            "`{}` cannot be asked for beside a term with a memory",
            observable.name
        );
        return Err(Diagnostic::error(observable.span, message));
    };
    Ok(Template::of_formula(&when.formula(term)))
}

/// What the runs of some duration share, at a value of each of a model's ranges.
pub fn setup(instance: &Instance, point: &[f64], duration: f64, span: Span) -> Result<Setup> {
    let description = description(instance, point);
    let values = instance.values(point).map_err(|error| Diagnostic {
        message: error.message + &description,
        ..error
    })?;
    Ok(Setup {
        values,
        clock: Clock::new(duration, span)?,
        description,
    })
}

/// `, with k = 2, n = 5`
pub fn description(instance: &Instance, point: &[f64]) -> String {
    let mut text = String::new();
    for (ranged, value) in instance.ranges().zip(point) {
        let lead = if text.is_empty() { " with" } else { "" };
        text += &format!(",{lead} {} = {}", ranged.parameter.name, shortest(*value));
    }
    text
}

pub fn not_finite(observable: &Observable, run: u64, description: &str) -> Diagnostic {
    let name = &observable.name;
    let message = format!("`{name}` is infinite, NaN or unknown in run {run}{description}");
    Diagnostic::error(observable.span, message)
        .hint("so it has no mean; guard it, as in `if(X > 0, Y / X, 0)`")
}
