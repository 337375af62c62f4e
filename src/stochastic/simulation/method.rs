//! Chooses how a model's events are taken.

use super::failure::Cause;
use super::leaping::{Leap, Leaper, LeapingNetwork};
use super::limits::Limits;
use super::tables::{Rates, Tables};
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::job::{Engine, Runner};
use crate::stochastic::abstraction::SlowStepper;
use crate::stochastic::model::plain::{self, Valuation};
use crate::stochastic::model::{Goal, Paths, Recipe, Setup, State, Stepper, Stop};

/// Once a leap is declined, exact steps follow for so many times its cost.
const EXACT_STRETCH: usize = 10;

pub struct Method<'a> {
    context: &'a Context,
    exact: Exact,
    leaping: Option<LeapingNetwork>,
}

enum Exact {
    Compiled(Box<Stepper>),
    Plain,
    Tables(Box<Tables>),
    /// Only the slow events of an abstraction.
    Slow(Box<SlowStepper>),
}

/// What a run keeps beside its state.
#[derive(Clone, Default)]
pub struct Memory {
    rates: Option<Rates>,
    leaper: Option<Box<Leaper>>,
    /// The count of events at which a leap is next tried.
    next_leap: usize,
    /// Why the last step has failed, where the plain twin could take another and not fail.
    pub cause: Option<Cause>,
}

impl<'a> Method<'a> {
    pub fn new(runner: Runner<'a>, recipe: &Recipe, limits: Limits) -> Result<Self> {
        if limits.leap.is_some() && recipe.model.fast.is_some() {
            let error = Diagnostic::error(limits.span, "an abstraction cannot leap");
            return Err(error.hint("leave out `leap:`, or use the full model"));
        }
        Ok(Self {
            context: runner.context,
            exact: Exact::new(runner, recipe, limits)?,
            leaping: limits
                .leap
                .map(|share| LeapingNetwork::new(&recipe.model, share)),
        })
    }

    /// Whether every event is one step of generated code.
    pub fn is_compiled(&self) -> bool {
        matches!(self.exact, Exact::Compiled(_)) && self.leaping.is_none()
    }

    /// Takes events up to a goal within the run, and records them.
    pub fn advance(
        &self,
        recipe: &Recipe,
        setup: &Setup,
        state: &mut State,
        memory: &mut Memory,
        paths: &mut Paths,
        goal: Goal,
    ) -> Result<Stop> {
        let Some(network) = &self.leaping else {
            return self.step_exactly(recipe, setup, state, memory, paths, goal);
        };

        let last_event = state.events + goal.events;
        while state.events < last_event {
            self.context.checkpoint()?;
            if state.events < memory.next_leap {
                let events = last_event.min(memory.next_leap) - state.events;
                let stretch = Goal { events, ..goal };
                match self.step_exactly(recipe, setup, state, memory, paths, stretch)? {
                    Stop::Paused => continue,
                    stop => return Ok(stop),
                }
            }

            let leaper = memory
                .leaper
                .get_or_insert_with(|| Box::new(Leaper::new(network, setup, state)));
            match leaper.leap(network, &recipe.model, setup, state, goal.tick) {
                Ok(Leap::Taken) => {
                    plain::record(
                        recipe,
                        Valuation::of(setup, &state.counts),
                        state.tick,
                        paths,
                    );
                }
                // A leap has landed on the goal. This step only sees whether the state is in order.
                Ok(Leap::Declined) if state.time >= goal.tick as f64 => {
                    return self.step_exactly(recipe, setup, state, memory, paths, goal);
                }
                Ok(Leap::Declined) => {
                    memory.next_leap = state.events + EXACT_STRETCH * network.cost();
                }
                Err(cause) => return Ok(memory.fail(cause)),
            }
        }
        Ok(Stop::Paused)
    }

    fn step_exactly(
        &self,
        recipe: &Recipe,
        setup: &Setup,
        state: &mut State,
        memory: &mut Memory,
        paths: &mut Paths,
        goal: Goal,
    ) -> Result<Stop> {
        match &self.exact {
            Exact::Compiled(stepper) => Ok(stepper.advance(setup, state, paths, goal)),
            Exact::Plain => Ok(plain::advance(
                self.context,
                recipe,
                setup,
                state,
                paths,
                goal,
            )?),
            Exact::Slow(slow) => slow.advance(self.context, recipe, setup, state, paths, goal),
            Exact::Tables(tables) => {
                let stop = tables.advance(recipe, setup, state, &mut memory.rates, paths, goal);
                Ok(stop.unwrap_or_else(|fault| memory.fail(Cause::Fault(fault))))
            }
        }
    }
}

impl Exact {
    fn new(runner: Runner, recipe: &Recipe, limits: Limits) -> Result<Self> {
        if let Some(slow) = SlowStepper::of(&recipe.model) {
            return Ok(Self::Slow(Box::new(slow)));
        }
        Ok(match (Tables::if_faster(recipe), runner.engine) {
            (Some(tables), _) => Self::Tables(Box::new(tables)),
            (None, Engine::Native) => {
                Self::Compiled(Box::new(compile(runner.context, recipe, limits)?))
            }
            (None, Engine::Interp) => Self::Plain,
        })
    }
}

impl Memory {
    fn fail(&mut self, cause: Cause) -> Stop {
        self.cause = Some(cause);
        Stop::Faulted
    }
}

fn compile(context: &Context, recipe: &Recipe, limits: Limits) -> Result<Stepper> {
    Stepper::compile(context, recipe).map_err(|error| {
        error.diagnostic(|reason| {
            let message = format!("this model cannot be compiled for this machine: {reason}");
            Diagnostic::error(limits.span, message).hint("`--engine interp` needs no compiler")
        })
    })
}
