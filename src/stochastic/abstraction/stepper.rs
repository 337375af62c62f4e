//! Takes the runs of an abstraction forward, as the other steppers do for a whole model.

use std::sync::Mutex;

use super::slow::{Scene, SlowChain};
use super::split::Split;
use super::trial;
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::base::memory::locked;
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::{Fast, Goal, Model, Paths, Recipe, Setup, State, Stop};

pub struct SlowStepper {
    fast: Fast,
    split: Split,
    /// Those that no thread is using, the latest last. A thread learns alone, so no event takes a lock.
    idle: Mutex<Vec<Tried>>,
}

/// A chain that has passed its trial for some runs.
struct Tried {
    parameters: Vec<f64>,
    duration: f64,
    chain: SlowChain,
}

impl SlowStepper {
    /// `None` unless the model is an abstraction.
    pub fn of(model: &Model) -> Option<Self> {
        let fast = model.fast.clone()?;
        Some(Self {
            split: Split::new(model, &fast.reactions),
            fast,
            idle: Mutex::default(),
        })
    }

    pub fn advance(
        &self,
        context: &Context,
        recipe: &Recipe,
        setup: &Setup,
        state: &mut State,
        paths: &mut Paths,
        goal: Goal,
    ) -> Result<Stop> {
        let scene = Scene {
            context,
            model: &recipe.model,
            fast: &self.fast,
            split: &self.split,
            setup,
        };
        let mut tried = self.chain_for(scene)?;
        let stop = take_events(scene, &mut tried.chain, recipe, state, paths, goal)?;

        let mut idle = locked(&self.idle);
        if idle.len() > rayon::current_num_threads() {
            idle.remove(0);
        }
        idle.push(tried);
        Ok(stop)
    }

    fn chain_for(&self, scene: Scene) -> Result<Tried> {
        let parameters = &scene.setup.values.parameters;
        let clock = scene.setup.clock;
        let duration = clock.end as f64 / clock.ticks_per_unit;

        let mut idle = locked(&self.idle);
        let mut chains = idle.iter();
        let known = chains.rposition(|it| it.parameters == *parameters && it.duration == duration);
        if let Some(index) = known {
            return Ok(idle.remove(index));
        }
        drop(idle);

        let mut chain = SlowChain::new(scene);
        trial::check(scene, &mut chain)?;
        Ok(Tried {
            parameters: parameters.clone(),
            duration,
            chain,
        })
    }
}

fn take_events(
    scene: Scene,
    chain: &mut SlowChain,
    recipe: &Recipe,
    state: &mut State,
    paths: &mut Paths,
    goal: Goal,
) -> Result<Stop> {
    chain.enter(scene, &state.counts)?;

    // The initial counts last only until the first fast events.
    if state.tick == 0 && goal.tick > 0 {
        let groups = 0..scene.split.groups.len();
        chain.relax(scene, groups, &mut state.counts, &mut state.stream);
        state.tick = 1;
        record(scene, recipe, state, paths);
    }

    for _ in 0..goal.events {
        let total = chain.total_rate(scene, &state.counts)?;
        // The draw is made on a copy, so a step that is not taken leaves the state as it was.
        let mut stream = state.stream;
        let time = state.time + stream.exponential() * scene.setup.clock.ticks_per_unit / total;
        let tick = ((time + 0.5) as i64).max(state.tick + 1);
        if total == 0.0 || time > goal.tick as f64 || tick > goal.tick {
            return Ok(Stop::Ended);
        }

        let fired = chain.choose(scene, total, &mut state.counts, &mut stream);
        chain.check_apart(scene, fired, &state.counts)?;
        chain.fire(scene, fired, &mut state.counts)?;
        let groups = scene.split.slow[fired].groups.iter().copied();
        chain.relax(scene, groups, &mut state.counts, &mut stream);

        state.stream = stream;
        state.time = time;
        state.tick = tick;
        state.events += 1;
        record(scene, recipe, state, paths);
    }
    Ok(Stop::Paused)
}

fn record(scene: Scene, recipe: &Recipe, state: &State, paths: &mut Paths) {
    let valuation = Valuation::of(scene.setup, &state.counts);
    paths.push(state.tick, |column| {
        valuation.value(&recipe.recorded[column])
    });
}
