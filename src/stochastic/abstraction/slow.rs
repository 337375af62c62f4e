//! The slow events of one run.
//!
//! A state has every species. Those that are fast are drawn afresh from their equilibrium, so they
//! have the right distribution at any one time, and their conserved sums are exact.

use super::atlas::Atlas;
use super::equilibrium::Equilibrium;
use super::split::{FactorId, Split, apply};
use super::walk::{Unlearned, choose};
use crate::base::context::{Cancelled, Context};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::stochastic::model::plain::{self, Valuation};
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Fast, Model, Reaction, Setup};

/// What does not change during a run.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub context: &'a Context,
    pub model: &'a Model,
    pub fast: &'a Fast,
    pub split: &'a Split,
    pub setup: &'a Setup,
}

/// The rates of the slow reactions in the state that it last saw.
pub struct SlowChain {
    pub atlas: Atlas,
    /// For each group, its equilibrium in the atlas.
    current: Vec<usize>,
    pub slow_factors: Vec<f64>,
    pub rates: Vec<f64>,
}

impl SlowChain {
    pub fn new(scene: Scene) -> Self {
        Self {
            // The error of a sampled mean takes up a part of the tolerance.
            atlas: Atlas::new(scene.fast.tolerance / 2.0),
            current: vec![0; scene.split.groups.len()],
            slow_factors: vec![0.0; scene.split.slow.len()],
            rates: vec![0.0; scene.split.slow.len()],
        }
    }

    pub fn equilibrium(&self, group: usize) -> &Equilibrium {
        &self.atlas.equilibria[self.current[group]]
    }

    /// Starts from any state.
    pub fn enter(&mut self, scene: Scene, counts: &[f64]) -> Result<()> {
        if self.atlas.is_full() {
            self.atlas.forget();
        }

        let split = scene.split;
        self.update(scene, counts, 0..split.groups.len(), 0..split.slow.len())
    }

    fn update(
        &mut self,
        scene: Scene,
        counts: &[f64],
        groups: impl Iterator<Item = usize>,
        reactions: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let state = Valuation::of(scene.setup, counts);
        for group in groups {
            let found = self.atlas.find(scene.context, scene.split, group, state);
            self.current[group] = found.map_err(|cause| scene.unlearned(cause, group, counts))?;
        }
        for reaction in reactions {
            self.slow_factors[reaction] = state.value(&scene.split.slow[reaction].slow_factor);
        }
        Ok(())
    }

    /// Computes the rates, and gives their sum.
    pub fn total_rate(&mut self, scene: Scene, counts: &[f64]) -> Result<f64> {
        let mut total = 0.0;
        for (index, slow) in scene.split.slow.iter().enumerate() {
            let slow_factor = self.slow_factors[index];
            let mean = match slow.fast_factor {
                Some(FactorId { group, factor }) => self.equilibrium(group).factors[factor].mean,
                None => 1.0,
            };

            // Each factor has a part of the guard, and where that fails the other may well be NaN.
            let is_off = slow_factor == 0.0 || mean == 0.0;
            let rate = if is_off { 0.0 } else { slow_factor * mean };
            total += rate;
            if rate < 0.0 || !total.is_finite() {
                let reaction = &scene.model.reactions[slow.index];
                let problem = format!("the mean rate of `{}` is {}", reaction.name, shortest(rate));
                return Err(scene.error(problem, reaction, counts));
            }
            self.rates[index] = rate;
        }
        Ok(total)
    }

    /// Draws the next slow reaction, and the state in which it finds the fast species.
    pub fn choose(
        &self,
        scene: Scene,
        total: f64,
        counts: &mut [f64],
        stream: &mut Stream,
    ) -> usize {
        let index = choose(&self.rates, total, stream);
        if let Some(FactorId { group, factor }) = scene.split.slow[index].fast_factor {
            let state = self.equilibrium(group).factors[factor].states.draw(stream);
            scene.split.groups[group].set_state(counts, state);
        }
        index
    }

    /// A trial may miss a state that few runs reach, so each event of a query checks its own. One state
    /// may be further off than the mean of all, but not by far.
    pub fn check_apart(&self, scene: Scene, index: usize, counts: &[f64]) -> Result<()> {
        let slow = &scene.split.slow[index];
        let Some(FactorId { group, factor }) = slow.fast_factor else {
            return Ok(());
        };

        let factor = &self.equilibrium(group).factors[factor];
        let clock = scene.setup.clock;
        let allowed = (25.0 * scene.fast.tolerance).max(0.25);
        if self.slow_factors[index] * factor.bunching <= allowed
            && factor.memory * clock.ticks_per_unit <= allowed * clock.end as f64
        {
            return Ok(());
        }

        let reaction = &scene.model.reactions[slow.index];
        let problem = format!(
            "the time scales are no longer apart for `{}`",
            reaction.name
        );
        Err(scene
            .error(problem, reaction, counts)
            .hint("run the model as it is"))
    }

    /// The fast species are left as they are just after the event.
    pub fn fire(&mut self, scene: Scene, index: usize, counts: &mut Vec<f64>) -> Result<()> {
        let slow = &scene.split.slow[index];
        match &slow.change {
            Some(change) => apply(change, counts),
            None => *counts = scene.fire_with_checks(slow.index, counts)?,
        }

        if self.atlas.is_full() {
            return self.enter(scene, counts);
        }
        let groups = slow.groups.iter().copied();
        self.update(scene, counts, groups, slow.dependents.iter().copied())
    }

    /// Lets the fast reactions of some groups come to their equilibrium.
    pub fn relax(
        &self,
        scene: Scene,
        groups: impl Iterator<Item = usize>,
        counts: &mut [f64],
        stream: &mut Stream,
    ) {
        for group in groups {
            let state = self.equilibrium(group).states.draw(stream);
            scene.split.groups[group].set_state(counts, state);
        }
    }
}

impl Scene<'_> {
    fn fire_with_checks(self, index: usize, counts: &[f64]) -> Result<Vec<f64>> {
        plain::fire(self.model, index, Valuation::of(self.setup, counts)).map_err(|_| {
            let reaction = &self.model.reactions[index];
            let problem = format!("`{}` would take a species out of its range", reaction.name);
            self.error(problem, reaction, counts)
        })
    }

    fn unlearned(self, cause: Unlearned, group: usize, counts: &[f64]) -> Diagnostic {
        let reactions = &self.split.groups[group].reactions;
        let problem = match cause {
            Unlearned::Cancelled => return Cancelled.into(),
            Unlearned::BadRate { reaction } => {
                let reaction = &reactions[reaction].reaction;
                let problem = format!(
                    "the rate of `{}` becomes negative, infinite or NaN",
                    reaction.name
                );
                return self.error(problem, reaction, counts);
            }
            Unlearned::NoReturn => {
                "have no one equilibrium: they can come to a state and not return"
            }
            Unlearned::Unsettled => "do not settle at an equilibrium",
        };

        let problem = format!("the fast reactions {problem}");
        self.error(problem, &reactions[0].reaction, counts)
            .hint("run the model as it is")
    }

    fn error(self, problem: String, reaction: &Reaction, counts: &[f64]) -> Diagnostic {
        let state = self.model.state_text(counts, reaction);
        let message = format!(
            "{problem}, from the state {state}{}",
            self.setup.description
        );
        Diagnostic::error(reaction.span, message).label(self.fast.span, "in this abstraction")
    }
}
