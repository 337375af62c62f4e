//! Runs a stepper on a lowered model, and does between its calls what it cannot.

use std::sync::Arc;

use super::bursts::Deferred;
use super::events::Events;
use super::halt::Halt;
use super::lowering::{Lowering, reads};
use super::switches::Switches;
use super::thinning::Thinning;
use crate::logic::{CoreFormula, CoreTerm};
use crate::stochastic::model::network::{Model, Role};
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::reaction::Reaction;
use crate::stochastic::model::state::{Goal, Paths, Recipe, Setup, State, Stop};

pub struct Dynamics {
    slots: usize,
    time: Option<usize>,
    /// The slot with the next tick at which the driver must act.
    alarm: usize,
    /// The slot that counts how often it has.
    wakings: usize,
    stops: Vec<CoreFormula>,

    switches: Option<Switches>,
    deferred: Option<Deferred>,
    thinning: Option<Thinning>,
    events: Events,

    recorded: Vec<CoreTerm>,
    every_event: bool,
}

/// What a run's slots said before a call of the stepper, of steps that change nothing of the model.
#[derive(Clone, Copy, PartialEq)]
pub struct IdleSteps([Option<f64>; 2]);

impl Dynamics {
    /// Rewrites a recipe into one that any stepper can take. A plain one needs no driver.
    pub fn lower(recipe: &mut Recipe) -> Option<Self> {
        if recipe.model.is_homogeneous() {
            return None;
        }
        let time = recipe.model.time_slot();
        let mut lowering = Lowering {
            model: Model::clone(&recipe.model),
            stops: Vec::new(),
        };

        // Thinning needs the steps out of the rates, and wraps the updates as they are in the end.
        let switches = time.map(|time| Switches::lower(&mut lowering, time, &mut recipe.recorded));
        let deferred = Deferred::lower(&mut lowering);
        let thinning = time.and_then(|time| Thinning::lower(&mut lowering, time));
        let events = Events::lower(&mut lowering);
        let alarm = lowering.slot();
        let wakings = lowering.slot();
        lowering.add_stops_as_reactions();

        let Lowering { mut model, stops } = lowering;
        model.draws.clear();
        if let Some(time) = time
            && !stepper_reads(&model, &recipe.recorded, time)
        {
            model.species[time].role = Role::Internal;
        }

        let slots = model.species.len();
        recipe.model = Arc::new(model);
        Some(Self {
            slots,
            time,
            alarm,
            wakings,
            stops,
            switches,
            deferred,
            thinning,
            events,
            recorded: recipe.recorded.clone(),
            every_event: recipe.every_event,
        })
    }

    /// Completes the first state of a run, with the events of time 0.
    pub fn start(&self, setup: &Setup, state: &mut State) -> Result<(), Halt> {
        state.counts.resize(self.slots, 0.0);
        self.events.start(setup, &mut state.counts)?;
        self.settle(setup, state).map(drop)
    }

    /// How far the stepper may go towards a goal.
    pub fn stretch(&self, state: &State, goal: Goal) -> Goal {
        // A rejected proposal is no event, and its row must be taken back before the next comes.
        let has_idle_rows = self.every_event && self.idle_steps(state) != IdleSteps([None; 2]);
        Goal {
            tick: goal.tick.min(state.counts[self.alarm] as i64),
            events: if has_idle_rows { 1 } else { goal.events },
        }
    }

    pub fn idle_steps(&self, state: &State) -> IdleSteps {
        let rejections = self.thinning.as_ref().map(|it| it.rejections);
        let fired = self.deferred.as_ref().map(|it| it.fired);
        IdleSteps([rejections, fired].map(|slot| Some(state.counts[slot?])))
    }

    /// Acts on why the stepper has stopped, and gives the `Stop` as the caller of a plain model
    /// would have it. What the driver does counts as one event.
    pub fn resume(
        &self,
        setup: &Setup,
        state: &mut State,
        paths: &mut Paths,
        goal: Goal,
        stop: Stop,
        before: IdleSteps,
    ) -> Result<Stop, Halt> {
        let alarm = state.counts[self.alarm] as i64;
        let tick = match stop {
            Stop::Paused => {
                if self.every_event && self.idle_steps(state) != before {
                    paths.rows -= 1;
                }
                return Ok(stop);
            }
            Stop::Ended => alarm,
            // The state that set an event off keeps its tick, so that a formula can see it.
            Stop::Faulted if self.is_called(setup, state) => alarm.min(state.now() + 1),
            Stop::Faulted => return Ok(stop),
        };
        if tick > goal.tick {
            return Ok(Stop::Ended);
        }

        if stop == Stop::Ended {
            state.wait_until(tick);
        }
        state.tick = tick;
        state.events += 1;
        state.counts[self.wakings] += 1.0;

        let has_event = self.settle(setup, state)?;
        self.record(setup, state, paths, has_event);
        Ok(Stop::Paused)
    }

    /// Whether a run's events were mostly the driver's own, so that no reaction is to blame for them.
    pub fn is_busiest(&self, state: &State) -> bool {
        2.0 * state.counts[self.wakings] > state.events as f64
    }

    fn is_called(&self, setup: &Setup, state: &State) -> bool {
        let valuation = Valuation::of(setup, &state.counts);
        self.stops.iter().any(|stop| valuation.holds(stop))
    }

    /// Does all that is due at a state's tick and sets the next alarm. Says whether there was an event.
    fn settle(&self, setup: &Setup, state: &mut State) -> Result<bool, Halt> {
        // The slot of the time still holds that of the proposal which went wrong.
        if let Some(thinning) = &self.thinning
            && state.counts[thinning.rejections].is_nan()
        {
            thinning.check_rates(Valuation::of(setup, &state.counts))?;
        }
        if let Some(time) = self.time {
            state.counts[time] = state.tick as f64 / setup.clock.ticks_per_unit;
        }

        let mut has_event = false;
        if let Some(deferred) = &self.deferred {
            has_event = deferred.finish(setup, state)?;
        }
        has_event |= self.events.settle(setup, state, self.switches.as_ref())?;

        let mut alarm = self.events.alarm(setup, &state.counts);
        if let Some(thinning) = &self.thinning {
            alarm = alarm.min(thinning.renew(setup, state)?);
        }
        if let Some(switches) = &self.switches {
            alarm = switches.alarm(setup, &state.counts, state.tick, alarm)?;
        }
        state.counts[self.alarm] = alarm as f64;
        Ok(has_event)
    }

    fn record(&self, setup: &Setup, state: &State, paths: &mut Paths, has_event: bool) {
        let valuation = Valuation::of(setup, &state.counts);
        let last = paths.rows - 1;
        let mut columns = self.recorded.iter().zip(&paths.columns);
        let is_new = columns.any(|(term, column)| valuation.value(term) != column[last]);
        if !(is_new || has_event && self.every_event) {
            return;
        }

        // A state that lasted no time gives up its row.
        if paths.ticks[last] == state.tick {
            paths.rows = last;
        }
        paths.push(state.tick, |column| valuation.value(&self.recorded[column]));
    }
}

/// If not, the stepper is spared writing the time at each step.
fn stepper_reads(model: &Model, recorded: &[CoreTerm], slot: usize) -> bool {
    let reactions = model.reactions.iter().flat_map(Reaction::expressions);
    let mut parts = reactions.chain(recorded.iter().map(CoreTerm::as_part));
    parts.any(|part| reads(part, slot))
}
