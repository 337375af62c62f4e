//! One leap: how long it may last, and what happens in it.

use super::network::{Change, Channel, LeapingNetwork};
use crate::stochastic::model::plain::{self, Valuation};
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Model, Setup, State};
use crate::stochastic::simulation::failure::Cause;

/// A reaction is critical if fewer events of it would use up a species.
const MIN_EVENTS_LEFT: f64 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Leap {
    Taken,
    /// Exact steps are quicker here, or safer. The counts and the time are as they were.
    Declined,
}

/// What a run keeps from leap to leap.
#[derive(Clone)]
pub struct Leaper {
    /// The slots of the circuit.
    values: Vec<f64>,
    orders: Vec<f64>,
    /// The rate of each reaction at the start of the leap.
    rates: Vec<f64>,
    is_critical: Vec<bool>,
    flows: Vec<Flow>,
}

/// What the reactions that leap do to one species.
#[derive(Clone, Copy)]
struct Flow {
    /// How far its count may move.
    allowance: f64,
    /// How far it is from an end of its range.
    room: f64,
    made: f64,
    used: f64,
}

/// What the start of a leap allows.
struct Outlook {
    longest: f64,
    leaping_rate: f64,
    critical_rate: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Half {
    First,
    Second,
}

impl Leaper {
    pub fn new(network: &LeapingNetwork, setup: &Setup, state: &State) -> Self {
        let values = network
            .circuit
            .values(&setup.values.parameters, &state.counts);
        Self {
            orders: network.orders(&values),
            values,
            rates: Vec::new(),
            is_critical: Vec::new(),
            flows: Vec::new(),
        }
    }

    /// Tries one leap that ends by the tick `until`. It counts as one event.
    pub fn leap(
        &mut self,
        network: &LeapingNetwork,
        model: &Model,
        setup: &Setup,
        state: &mut State,
        until: i64,
    ) -> Result<Leap, Cause> {
        let species = state.counts.len();
        self.values[..species].copy_from_slice(&state.counts);
        if state.tick >= until || !self.update_rates(network, setup) {
            return Ok(Leap::Declined);
        }

        let ticks_per_unit = setup.clock.ticks_per_unit;
        let outlook = self.outlook(network);
        let time_left = (until as f64 - state.time) / ticks_per_unit;
        let longest = outlook.longest.min(time_left);
        let events = outlook.leaping_rate * longest.min(1.0 / outlook.critical_rate);
        if events < network.cost() as f64 {
            return Ok(Leap::Declined);
        }

        let wait = state.stream.exponential() / outlook.critical_rate;
        let planned = wait.min(longest);
        let Some(length) = self.fire_many(network, setup, planned, &mut state.stream)? else {
            return Ok(Leap::Declined);
        };

        // A leap to the goal lands on its very tick, whatever the rounding.
        let time = match length == time_left {
            true => until as f64,
            false => (state.time + length * ticks_per_unit).min(until as f64),
        };
        state.counts.copy_from_slice(&self.values[..species]);
        state.tick = (time.round_ties_even() as i64).max(state.tick + 1);
        state.time = time;
        state.events += 1;

        if length == wait && self.update_rates(network, setup) {
            self.fire_critical(network, model, setup, state)?;
        }
        Ok(Leap::Taken)
    }

    /// False if some rate is out of order. An exact step then finds out why.
    fn update_rates(&mut self, network: &LeapingNetwork, setup: &Setup) -> bool {
        let parameters = &setup.values.parameters;
        network.circuit.update_all(parameters, &mut self.values);

        let rates = network.channels.iter().map(|it| self.rate(it));
        rates.clone().all(|rate| rate >= 0.0) && rates.sum::<f64>().is_finite()
    }

    fn rate(&self, channel: &Channel) -> f64 {
        self.values[channel.rate as usize]
    }

    fn room(&self, network: &LeapingNetwork, species: usize) -> f64 {
        let [low, high] = network.ranges[species].map(|end| self.values[end as usize]);
        let count = self.values[species];
        (count - low).min(high - count)
    }

    /// Finds the critical reactions, and how long the others may leap.
    fn outlook(&mut self, network: &LeapingNetwork) -> Outlook {
        self.flows.clear();
        for species in 0..self.orders.len() {
            let room = self.room(network, species);
            let size = room.min(self.values[species].abs()).max(0.0);
            self.flows.push(Flow {
                allowance: network.share * size / self.orders[species],
                room,
                made: 0.0,
                used: 0.0,
            });
        }

        let mut leaping_rate = 0.0;
        let mut critical_rate = 0.0;
        self.rates.clear();
        self.is_critical.clear();
        for channel in &network.channels {
            let rate = self.rate(channel);
            let changes = channel.changes.as_ref();
            let leaping =
                changes.filter(|all| all.iter().all(|it| self.flows[it.species].bears(it)));
            self.rates.push(rate);
            self.is_critical.push(leaping.is_none());

            let Some(changes) = leaping else {
                critical_rate += rate;
                continue;
            };
            leaping_rate += rate;
            for change in changes {
                self.flows[change.species].add(change.by * rate);
            }
        }

        // A species that nothing moves gives NaN or infinity, and `min` passes over both.
        let flows = network.movable.iter().map(|it| self.flows[*it]);
        let lengths = flows.map(|it| it.allowance / it.made.max(it.used));
        Outlook {
            longest: lengths.fold(f64::INFINITY, f64::min),
            leaping_rate,
            critical_rate,
        }
    }

    /// Fires the reactions that are not critical, and gives for how long. None if a count has left
    /// its range.
    fn fire_many(
        &mut self,
        network: &LeapingNetwork,
        setup: &Setup,
        length: f64,
        stream: &mut Stream,
    ) -> Result<Option<f64>, Cause> {
        if !self.fire_half(network, Half::First, length / 2.0, stream)? {
            return Ok(None);
        }
        // Something stops the run in the middle, so it must be seen to get there.
        if !self.update_rates(network, setup) {
            return Ok(Some(length / 2.0));
        }

        let is_within = self.fire_half(network, Half::Second, length / 2.0, stream)?;
        Ok(is_within.then_some(length))
    }

    /// Whether every count is still in its range.
    fn fire_half(
        &mut self,
        network: &LeapingNetwork,
        half: Half,
        length: f64,
        stream: &mut Stream,
    ) -> Result<bool, Cause> {
        // A rate is the slot of a gate, so it stays as it is while the counts change.
        for (index, channel) in network.channels.iter().enumerate() {
            let rate = match half {
                _ if self.is_critical[index] => continue,
                Half::First => self.rates[index],
                Half::Second => 2.0 * self.rate(channel) - self.rates[index],
            };
            let events = stream.poisson((rate * length).min(f64::MAX));
            for change in channel.changes.iter().flatten() {
                self.values[change.species] += change.by * events;
            }
        }

        let mut moved = network.movable.iter().copied();
        match moved.clone().find(|it| self.values[*it] > Model::MAX_COUNT) {
            Some(species) => Err(Cause::TooMany { species }),
            None => Ok(moved.all(|species| self.room(network, species) >= 0.0)),
        }
    }

    /// Fires one critical reaction. It is chosen by the rates after the leap, so its guard holds.
    fn fire_critical(
        &self,
        network: &LeapingNetwork,
        model: &Model,
        setup: &Setup,
        state: &mut State,
    ) -> Result<(), Cause> {
        let critical = (0..self.rates.len()).filter(|index| self.is_critical[*index]);
        let mut rates = critical.map(|index| (index, self.rate(&network.channels[index])));
        let mut target = state.stream.uniform() * rates.clone().map(|it| it.1).sum::<f64>();
        let Some((reaction, _)) = rates.find(|(_, rate)| {
            target -= rate;
            target < 0.0
        }) else {
            return Ok(());
        };

        plain::fill_scratch(
            model,
            setup,
            &mut state.counts,
            &mut state.stream,
            state.time,
        );
        let before = Valuation::of(setup, &state.counts);
        state.counts = plain::fire(model, reaction, before).map_err(Cause::Fault)?;
        Ok(())
    }
}

impl Flow {
    /// Whether the count is high enough for such changes to come many at a time.
    fn bears(&self, change: &Change) -> bool {
        change.by.abs() <= self.allowance.min(self.room / MIN_EVENTS_LEFT)
    }

    fn add(&mut self, rate: f64) {
        self.made += rate.max(0.0);
        self.used -= rate.min(0.0);
    }
}
