//! One run of a model, on either engine.

use std::ops::Range;

use super::blocks::Blocks;
use super::failure::{Cause, Failure, Place, too_many_moments};
use super::limits::{Limits, MAX_EVENTS, MAX_NUMBERS, Pace};
use super::lockstep::{Flock, Wiring};
use super::method::{Memory, Method};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::job::Runner;
use crate::stochastic::model::plain::{self, Valuation};
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Dynamics, Goal, Halt, Paths, Recipe, Setup, State, Stop};

const STEPS_BETWEEN_CHECKPOINTS: usize = 1024;

/// Together with the parameters, this decides all that happens in a run.
#[derive(Clone, Copy)]
pub struct RunId {
    pub seed: u64,
    pub index: u64,
}

/// A run under way. A copy with another stream goes its own way from here.
#[derive(Clone)]
pub struct Run {
    pub state: State,
    pub index: u64,
    memory: Memory,
    pace: Pace,
}

/// Why a run has stopped where it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// It has taken the goal's number of events.
    Paused,
    /// It has no more events up to the goal's tick, which is before its end.
    Reached,
    Ended,
}

pub struct Simulator<'a> {
    context: &'a Context,
    /// As the steppers take it, with no events and no rate that reads the time.
    pub recipe: Recipe,
    dynamics: Option<Dynamics>,
    /// The most that one event can move a count, which says how soon a policy must look again.
    pub(super) longest_jump: f64,
    limits: Limits,
    method: Method<'a>,
    /// If runs can start side by side.
    wiring: Option<Wiring>,
}

impl<'a> Simulator<'a> {
    pub fn new(runner: Runner<'a>, mut recipe: Recipe, limits: Limits) -> Result<Self> {
        if recipe.model.control.is_some() && limits.leap.is_some() {
            let message =
                "a model under a policy cannot leap, since its action may change at any event";
            return Err(Diagnostic::error(limits.span, message).hint("leave `leap:` out"));
        }

        let longest_jump = recipe.model.longest_jump();
        let dynamics = Dynamics::lower(&mut recipe);
        let method = Method::new(runner, &recipe, limits)?;
        let is_uninterrupted = dynamics.is_none() && recipe.model.control.is_none();
        let can_flock = method.is_compiled() && is_uninterrupted;

        Ok(Self {
            context: runner.context,
            method,
            wiring: can_flock.then(|| Wiring::if_faster(&recipe)).flatten(),
            recipe,
            dynamics,
            longest_jump,
            limits,
        })
    }

    /// Adds the rows of one run, from time 0 to its last event. `counts` is left with the last state.
    pub fn run(
        &self,
        setup: &Setup,
        id: RunId,
        counts: &mut Vec<f64>,
        paths: &mut Paths,
    ) -> Result<Range<usize>> {
        let first_row = paths.rows;
        let mut run = self.start_in(setup, id, std::mem::take(counts), paths)?;
        self.advance(setup, &mut run, paths, Goal::events(usize::MAX))?;

        // The buffer goes back to the caller, so the next run allocates nothing.
        *counts = run.state.counts;
        Ok(first_row..paths.rows)
    }

    /// What takes many runs together through at most so many events, if that is faster.
    pub fn flock<'s>(&'s self, setup: &'s Setup, events: usize) -> Option<Flock<'s>> {
        let events = events.min(self.max_events());
        Some(Flock::new(self.wiring.as_ref()?, setup, events))
    }

    /// Takes a run that has just begun as far as a flock, if there is one, takes the next of its runs.
    pub fn fly(
        &self,
        flock: Option<&mut Flock>,
        run: &mut Run,
        paths: &mut Paths,
    ) -> Result<Progress> {
        self.context.checkpoint()?;
        Ok(match flock.map(|it| it.hand_over(&mut run.state, paths)) {
            Some(Stop::Ended) => Progress::Ended,
            _ => Progress::Paused,
        })
    }

    /// How the runs are best shared among threads.
    pub fn blocks(&self) -> Blocks {
        match self.wiring {
            Some(_) => Blocks::Flocks,
            None => Blocks::Small,
        }
    }

    /// The most events that a run may take.
    pub fn max_events(&self) -> usize {
        self.limits.max_events.unwrap_or(MAX_EVENTS)
    }

    /// Begins a run, and adds its row at time 0.
    pub fn start(&self, setup: &Setup, id: RunId, paths: &mut Paths) -> Result<Run> {
        self.start_in(setup, id, Vec::new(), paths)
    }

    /// The same, with a buffer for its counts.
    pub fn start_in(
        &self,
        setup: &Setup,
        id: RunId,
        mut counts: Vec<f64>,
        paths: &mut Paths,
    ) -> Result<Run> {
        counts.clone_from(&setup.values.initial);
        let model = &self.recipe.model;
        if let Some(control) = &model.control {
            let ticks_per_unit = setup.clock.ticks_per_unit;
            let first = control.policy.choose(&counts, 0, ticks_per_unit);
            model.set_action(&mut counts, first.action);
        }

        let state = State {
            counts,
            stream: Stream::new(id.seed, id.index),
            time: 0.0,
            tick: 0,
            events: 0,
        };

        let mut run = Run {
            state,
            index: id.index,
            memory: Memory::default(),
            pace: Pace::new(),
        };
        if let Some(dynamics) = &self.dynamics {
            let started = dynamics.start(setup, &mut run.state);
            started.map_err(|halt| self.halted(setup, &run, halt))?;
        }

        self.add_row(setup, &run.state, paths);
        Ok(run)
    }

    /// Takes a run on to a goal, and adds its rows. The last row of `paths` is that of its state.
    pub fn advance(
        &self,
        setup: &Setup,
        run: &mut Run,
        paths: &mut Paths,
        goal: Goal,
    ) -> Result<Progress> {
        let progress = self.look_ahead(setup, run, paths, goal)?;
        if progress == Progress::Reached {
            run.state.wait_until(goal.tick);
        }
        Ok(progress)
    }

    /// The same for a caller that will only read the counts. The run stays at its last event, so
    /// it goes on just as if it had not been stopped.
    pub fn look_ahead(
        &self,
        setup: &Setup,
        run: &mut Run,
        paths: &mut Paths,
        goal: Goal,
    ) -> Result<Progress> {
        match &self.recipe.model.control {
            Some(control) => self.steer(&control.policy, setup, run, paths, goal),
            None => self.coast(setup, run, paths, goal),
        }
    }

    /// The same with the action left as it is.
    pub(super) fn coast(
        &self,
        setup: &Setup,
        run: &mut Run,
        paths: &mut Paths,
        goal: Goal,
    ) -> Result<Progress> {
        let until = goal.tick.min(setup.clock.end);
        let last_event = run.state.events.saturating_add(goal.events);
        // It takes one more step to see that there is no further event.
        let first_refused = self.max_events().saturating_add(1);

        let cause = loop {
            self.context.checkpoint()?;
            if self.limits.max_events.is_none()
                && !run.pace.is_on_course(&run.state, setup.clock.end)
            {
                break Cause::OffCourse;
            }

            let events_left = last_event.min(first_refused) - run.state.events;
            let stretch = Goal {
                tick: until,
                events: events_left.min(STEPS_BETWEEN_CHECKPOINTS),
            };

            match self.drive(setup, run, paths, stretch)? {
                Stop::Ended if until == setup.clock.end => return Ok(Progress::Ended),
                Stop::Ended => return Ok(Progress::Reached),
                Stop::Faulted => break self.cause_of_fault(setup, run, until),
                Stop::Paused if run.state.events == first_refused => break Cause::TooManyEvents,
                Stop::Paused if paths.numbers() > MAX_NUMBERS => break Cause::TooManyRows,
                Stop::Paused if run.state.events == last_event => return Ok(Progress::Paused),
                Stop::Paused => {}
            }
        };

        let is_busiest = self
            .dynamics
            .as_ref()
            .is_some_and(|it| it.is_busiest(&run.state));
        if is_busiest && !matches!(cause, Cause::Fault(_)) {
            return Err(self.halted(setup, run, too_many_moments(cause, self.limits)));
        }
        let place = self.place(setup, run);
        Err(Failure { cause, place }.diagnostic(self.limits))
    }

    /// Takes steps, with the model's events and the changes of its rates between them.
    fn drive(&self, setup: &Setup, run: &mut Run, paths: &mut Paths, goal: Goal) -> Result<Stop> {
        let Some(dynamics) = &self.dynamics else {
            return self.take_steps(setup, run, paths, goal);
        };

        let before = dynamics.idle_steps(&run.state);
        let stop = self.take_steps(setup, run, paths, dynamics.stretch(&run.state, goal))?;
        let resumed = dynamics.resume(setup, &mut run.state, paths, goal, stop, before);
        resumed.map_err(|halt| self.halted(setup, run, halt))
    }

    fn halted(&self, setup: &Setup, run: &Run, halt: Halt) -> Diagnostic {
        self.place(setup, run).diagnostic(halt, None, self.limits)
    }

    fn place<'p>(&'p self, setup: &'p Setup, run: &'p Run) -> Place<'p> {
        Place {
            model: &self.recipe.model,
            setup,
            state: &run.state,
            run: run.index,
        }
    }

    fn cause_of_fault(&self, setup: &Setup, run: &Run, until: i64) -> Cause {
        // Generated code says only that a step fails, so the plain twin takes it again.
        run.memory.cause.unwrap_or_else(|| {
            let fault = plain::step(&self.recipe.model, setup, &run.state, until).err();
            Cause::Fault(fault.expect("both simulators fail at the same steps"))
        })
    }

    /// Changes the counts of a run at its present time, and records that.
    pub fn change(
        &self,
        setup: &Setup,
        run: &mut Run,
        paths: &mut Paths,
        edit: impl FnOnce(&mut [f64]),
    ) {
        let state = &mut run.state;
        edit(&mut state.counts);
        state.tick = state.now();

        // A state that lasted no time gives up its row.
        if paths.ticks[paths.rows - 1] == state.tick {
            paths.rows -= 1;
        }
        self.add_row(setup, state, paths);
    }

    /// Adds a row for a state, as a copy of a run needs in paths of its own.
    pub fn add_row(&self, setup: &Setup, state: &State, paths: &mut Paths) {
        let valuation = Valuation::of(setup, &state.counts);
        let recorded = &self.recipe.recorded;
        paths.push(state.tick, |column| valuation.value(&recorded[column]));
    }

    /// The one place where a stepper is called.
    fn take_steps(
        &self,
        setup: &Setup,
        run: &mut Run,
        paths: &mut Paths,
        goal: Goal,
    ) -> Result<Stop> {
        let Run { state, memory, .. } = run;
        self.method
            .advance(&self.recipe, setup, state, memory, paths, goal)
    }
}
