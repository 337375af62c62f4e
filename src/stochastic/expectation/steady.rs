//! Runs that are long enough to show a steady state, or to show that there is none.
//!
//! A few pilot runs double in length until they have settled. Fresh runs, four times as long, then
//! give the estimate, so that it does not rest on runs that were chosen for looking settled. The
//! species that drive the observables must settle too, since a slow one can hide behind fast noise.

use std::ops::Range;

use super::drivers::{changing, drivers};
use super::gauge::{not_finite, setup};
use super::quantity::Observable;
use super::settling::{Halves, Spread, Symptom};
use super::window::Window;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::job::Runner;
use crate::logic::CoreTerm;
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::{Goal, Instance, Model, Paths, Recipe, Setup, Trigger};
use crate::stochastic::simulation::{Limits, MAX_EVENTS, Progress, RunId, Simulator, in_blocks};

/// The share of a run that is dropped.
pub const WARM_UP: f64 = 0.25;

const PILOT_RUNS: u64 = 8;
/// A pilot run takes at least so many events, so that a rare switch has a chance to show.
const MIN_PILOT_EVENTS: usize = 2000;
const MAX_DOUBLINGS: usize = 64;

pub struct Settler<'a> {
    pub instance: &'a Instance,
    observables: &'a [Observable],
    /// It records each observable, and then each driver.
    simulator: Simulator<'a>,
    drivers: Vec<usize>,
    pub limits: Limits,
}

/// Some runs of one length.
pub struct Steady {
    pub duration: f64,
    /// One for each observable, and then for each species that drives them.
    pub spreads: Vec<Spread>,
    /// `None` if they have settled.
    pub doubt: Option<Doubt>,
    events_per_run: usize,
}

/// The first observable or species that has not settled.
pub struct Doubt {
    pub name: String,
    pub symptom: Symptom,
}

/// What one run gave.
struct Reading {
    columns: Vec<Halves>,
    events: usize,
}

impl<'a> Settler<'a> {
    /// With no duration in the `limits`, the runs find their own.
    pub fn new(
        runner: Runner<'a>,
        instance: &'a Instance,
        observables: &'a [Observable],
        limits: Limits,
    ) -> Result<Self> {
        let model = &instance.model;
        if limits.duration.is_none() && follows_a_clock(model) {
            let message = format!(
                "`{}` changes with time, so it needs a `duration:`",
                model.name
            );
            let hint = "runs could otherwise look settled before a late change";
            return Err(Diagnostic::error(limits.span, message).hint(hint));
        }

        let mut recorded = Vec::new();
        for observable in observables {
            let term = observable.state_term(model)?;
            recorded.push(term.ok_or_else(|| has_memory(observable))?);
        }

        let drivers = drivers(model, &recorded);
        recorded.extend(drivers.iter().map(|it| CoreTerm::input(*it, limits.span)));
        let recipe = Recipe {
            model: model.clone(),
            recorded,
            every_event: false,
        };
        Ok(Self {
            instance,
            observables,
            simulator: Simulator::new(runner, recipe, limits)?,
            drivers,
            limits,
        })
    }

    /// `point` has a value for each of the model's ranges. There are at least two runs.
    pub fn steady(&self, point: &[f64], seed: u64, runs: Range<u64>) -> Result<Steady> {
        if let Some(duration) = self.limits.duration {
            return self.trial(point, duration, seed, runs);
        }

        // No script can give this seed, so the pilot shares no run with the estimate.
        let first = self.first_duration(point)?;
        let min_events = MIN_PILOT_EVENTS.min(self.max_events() / 8);
        let pilot_runs = runs.start..runs.start + PILOT_RUNS;
        let pilot = self.doubled(point, first, !seed, pilot_runs, min_events)?;

        let stretch = if pilot.doubt.is_none() { 4.0 } else { 1.0 };
        self.doubled(point, stretch * pilot.duration, seed, runs, 0)
    }

    /// A power of two that is long enough for some events at the first rates.
    fn first_duration(&self, point: &[f64]) -> Result<f64> {
        let setup = setup(self.instance, point, 1.0, self.limits.span)?;
        let start = Valuation::of(&setup, &setup.values.initial);
        let duration = 16.0 * self.instance.model.first_wait(start);
        Ok(duration.clamp(1e-70, 1e70).log2().ceil().exp2())
    }

    /// The first runs that settle as a duration doubles, or else the longest that `max_events` allows.
    fn doubled(
        &self,
        point: &[f64],
        mut duration: f64,
        seed: u64,
        runs: Range<u64>,
        min_events: usize,
    ) -> Result<Steady> {
        let mut longest = None;
        let mut has_halved = false;
        for _ in 0..MAX_DOUBLINGS {
            match self.trial(point, duration, seed, runs.clone()) {
                Ok(steady) if has_halved || steady.is_final(min_events) => return Ok(steady),
                Ok(steady) => {
                    longest = Some(steady);
                    duration *= 2.0;
                }
                Err(error) if error != self.out_of_events() => return Err(error),
                Err(_) if longest.is_some() => break,
                Err(_) => {
                    has_halved = true;
                    duration /= 2.0;
                }
            }
        }
        longest.ok_or_else(|| self.out_of_events())
    }

    fn max_events(&self) -> usize {
        self.limits.max_events.unwrap_or(MAX_EVENTS)
    }

    fn out_of_events(&self) -> Diagnostic {
        let message = "even the shortest runs are past `max_events`";
        Diagnostic::error(self.limits.span, message)
    }

    fn trial(&self, point: &[f64], duration: f64, seed: u64, runs: Range<u64>) -> Result<Steady> {
        const MAX_AT_ONCE: u64 = 4096;

        let setup = setup(self.instance, point, duration, self.limits.span)?;
        let columns = self.simulator.recipe.recorded.len();
        let mut spreads = vec![Spread::default(); columns];
        let mut events = 0;
        for start in runs.clone().step_by(MAX_AT_ONCE as usize) {
            let blocks: Vec<Vec<Reading>> = in_blocks(
                start..runs.end.min(start + MAX_AT_ONCE),
                || Paths::new(columns),
                |paths, indices| {
                    let ids = indices.map(|index| RunId { seed, index });
                    ids.map(|id| self.read(&setup, id, paths)).collect()
                },
            )?;

            for reading in blocks.into_iter().flatten() {
                events += reading.events;
                for (spread, halves) in spreads.iter_mut().zip(reading.columns) {
                    spread.add(halves);
                }
            }
        }

        Ok(Steady {
            duration,
            doubt: self.doubt(&spreads),
            spreads,
            events_per_run: events / (runs.end - runs.start) as usize,
        })
    }

    fn read(&self, setup: &Setup, id: RunId, paths: &mut Paths) -> Result<Reading> {
        let end = setup.clock.end;
        let start = (end as f64 * WARM_UP) as i64;
        let middle = start.midpoint(end);
        let mut windows = [start..middle, middle..end].map(Window::new);

        paths.rows = 0;
        let mut run = self.simulator.start(setup, id, paths)?;
        let mut progress = Progress::Paused;
        while progress != Progress::Ended {
            let advanced = self
                .simulator
                .advance(setup, &mut run, paths, Goal::events(1024));
            // Runs that find their own length go up to the limit on purpose.
            if run.state.events > self.max_events() && self.limits.duration.is_none() {
                return Err(self.out_of_events());
            }
            progress = advanced?;

            let until = match progress {
                Progress::Ended => end,
                Progress::Paused | Progress::Reached => paths.ticks[paths.rows - 1],
            };
            windows.iter_mut().for_each(|it| it.add(paths, until));
            paths.keep_last();
        }

        Ok(Reading {
            columns: self.halves(setup, id, &windows, &run.state.counts)?,
            events: run.state.events,
        })
    }

    fn halves(
        &self,
        setup: &Setup,
        id: RunId,
        windows: &[Window; 2],
        last_state: &[f64],
    ) -> Result<Vec<Halves>> {
        let changing = changing(&self.instance.model, Valuation::of(setup, last_state));
        let of_observables = self.observables.iter().map(|_| false);
        let of_drivers = self.drivers.iter().map(|it| changing.contains(it));

        let mut columns = Vec::new();
        for (column, can_change) in of_observables.chain(of_drivers).enumerate() {
            let halves = Halves {
                means: windows.each_ref().map(|it| it.mean(column)),
                variances: windows.each_ref().map(|it| it.variance(column)),
                can_change,
            };
            if let Some(observable) = self.observables.get(column)
                && !halves.average().is_finite()
            {
                return Err(not_finite(observable, id.index, &setup.description));
            }
            columns.push(halves);
        }
        Ok(columns)
    }

    fn doubt(&self, spreads: &[Spread]) -> Option<Doubt> {
        let species = &self.instance.model.species;
        let of_observables = self.observables.iter().map(|it| &it.name);
        let names = of_observables.chain(self.drivers.iter().map(|it| &species[*it].name));
        let mut symptoms = names
            .zip(spreads)
            .filter_map(|(name, spread)| Some((name, spread.symptom(spreads.len())?)));

        let (name, symptom) = symptoms.next()?;
        let is_at_rest = spreads.iter().all(Spread::is_at_rest);
        Some(Doubt {
            name: name.clone(),
            symptom: if is_at_rest {
                Symptom::Absorbed
            } else {
                symptom
            },
        })
    }
}

impl Steady {
    /// Whether there is no need for longer runs.
    fn is_final(&self, min_events: usize) -> bool {
        (self.doubt.is_none() && self.events_per_run >= min_events)
            || self.spreads.iter().all(Spread::is_at_rest)
    }
}

fn follows_a_clock(model: &Model) -> bool {
    let mut triggers = model.events.iter().map(|event| &event.trigger);
    // A policy reads the time too.
    model.control.is_some()
        || model.time_slot().is_some()
        || triggers.any(|it| matches!(it, Trigger::At(_)))
}

fn has_memory(observable: &Observable) -> Diagnostic {
    let message = "a steady state is of a term that reads only the present state";
    Diagnostic::error(observable.span, message)
        .hint("`expected(model, term, average: [start, end])` takes any term")
}
