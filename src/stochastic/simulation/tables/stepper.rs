//! The loop that takes events from tables.

use super::network::{Channel, Tables};
use super::rates::Rates;
use crate::base::simd::TWO_TO_52;
use crate::stochastic::model::plain::{self, Fault, Valuation};
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Goal, Paths, Recipe, Setup, State, Stop};

impl Tables {
    /// Takes events up to a goal within the run, and records them. The run keeps its `rates` from
    /// call to call, and may have any other counts by the next.
    pub fn advance(
        &self,
        recipe: &Recipe,
        setup: &Setup,
        state: &mut State,
        rates: &mut Option<Rates>,
        paths: &mut Paths,
        goal: Goal,
    ) -> Result<Stop, Fault> {
        let parameters = &setup.values.parameters;
        let rates = rates.get_or_insert_with(|| Rates::new(self, parameters, &state.counts));
        rates.follow(self, parameters, &state.counts);

        let mut stepper = Stepper {
            tables: self,
            recipe,
            setup,
            state,
            rates,
            paths,
            new_counts: Vec::new(),
        };
        let stop = stepper.run(goal);
        stepper.store_counts();
        stop
    }
}

/// While it lasts, the counts are those of `rates` and not those of `state`.
struct Stepper<'a> {
    tables: &'a Tables,
    recipe: &'a Recipe,
    setup: &'a Setup,
    state: &'a mut State,
    rates: &'a mut Rates,
    paths: &'a mut Paths,
    new_counts: Vec<f64>,
}

impl Stepper<'_> {
    fn run(&mut self, goal: Goal) -> Result<Stop, Fault> {
        for _ in 0..goal.events {
            match self.step(goal.tick)? {
                Stop::Paused => {}
                stop => return Ok(stop),
            }
        }
        Ok(Stop::Paused)
    }

    /// Takes one event, with the draws that `plain::step` makes.
    #[inline(always)]
    fn step(&mut self, until: i64) -> Result<Stop, Fault> {
        let total = self.rates.total();
        if !total.is_finite() {
            return Ok(self.step_plainly(until));
        }

        let mut stream = self.state.stream;
        let wait = stream.exponential() * self.setup.clock.ticks_per_unit;
        let time = self.state.time + wait / total;
        // Adding 2^52 rounds to a whole number, with no call.
        let tick = ((time + TWO_TO_52 - TWO_TO_52) as i64).max(self.state.tick + 1);
        if total == 0.0 || time > until as f64 || tick > until {
            return Ok(Stop::Ended);
        }

        let Some(channel) = self.rates.find(self.tables, stream.uniform() * total) else {
            return Ok(self.step_plainly(until));
        };
        let channel = &self.tables.channels[channel];
        match &channel.steps {
            Some(steps) => {
                for step in steps {
                    self.rates.values[step.slot as usize] += f64::from(step.change);
                }
            }
            None => self.assign(channel, &mut stream, time)?,
        }

        self.state.stream = stream;
        self.state.time = time;
        self.state.tick = tick;
        self.state.events += 1;
        self.refresh(channel);
        if channel.is_recorded {
            self.record();
        }
        Ok(Stop::Paused)
    }

    /// Computes the updates of a reaction from their terms.
    fn assign(&mut self, channel: &Channel, stream: &mut Stream, time: f64) -> Result<(), Fault> {
        let model = &self.recipe.model;
        let reaction = channel.reaction as usize;
        let updates = &model.reactions[reaction].updates;
        let values = &mut self.rates.values;
        plain::fill_scratch(model, self.setup, values, stream, time);

        let before = Valuation::of(self.setup, values);
        self.new_counts.clear();
        for update in updates {
            let count = plain::new_count(model, reaction, update, before)?;
            self.new_counts.push(count);
        }

        for (update, count) in updates.iter().zip(&self.new_counts) {
            values[update.species] = *count;
        }
        Ok(())
    }

    #[inline(always)]
    fn refresh(&mut self, channel: &Channel) {
        let parameters = &self.setup.values.parameters;
        match channel.stale {
            Some(stale) => self.rates.refresh(self.tables, parameters, stale),
            None => {
                let reaction = &self.recipe.model.reactions[channel.reaction as usize];
                let changed = reaction.updates.iter().map(|update| update.species);
                self.rates.refresh_species(self.tables, parameters, changed);
            }
        }
    }

    fn record(&mut self) {
        let valuation = Valuation::of(self.setup, &self.rates.values);
        plain::record(self.recipe, valuation, self.state.tick, self.paths);
    }

    /// Where the tables have no answer, the definition has: factors can be negative or NaN while
    /// their product is a good rate.
    #[cold]
    fn step_plainly(&mut self, until: i64) -> Stop {
        self.store_counts();
        match plain::step(&self.recipe.model, self.setup, self.state, until) {
            Ok(Some(next)) => *self.state = next,
            Ok(None) => return Stop::Ended,
            Err(_) => return Stop::Faulted,
        }

        let parameters = &self.setup.values.parameters;
        self.rates
            .follow(self.tables, parameters, &self.state.counts);
        self.record();
        Stop::Paused
    }

    fn store_counts(&mut self) {
        let counts = &mut self.state.counts;
        let species = counts.len();
        counts.copy_from_slice(&self.rates.values[..species]);
    }
}
