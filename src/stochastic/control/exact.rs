//! The best policy for one `F`, `G` or `U` over conditions on the state, where the states can be listed.
//!
//! The best chance V of each state follows the Hamilton-Jacobi-Bellman equation, which is integrated
//! backward from the deadline in short steps (Miller, Finite State Continuous Time Markov Decision
//! Processes with a Finite Planning Horizon, 1968):
//!
//! ```text
//! V(x, t - h) = V(x, t) + h × the greatest over the actions of  Σ rate × (V(x after the jump, t) - V(x, t))
//! ```
//!
//! For such a formula the state and the time say all that matters of a run's past, so no policy with
//! a memory can do better. A pass forward then finds how likely each state is at each time, and the
//! tree spends its tests where runs go.

use super::listing::Listing;
use super::reachability::{Reachability, Standing};
use super::tree::{Examples, Growth};
use crate::base::context::{Cancelled, Context};
use crate::base::vector::first_argmax;
use crate::logic::Formula;
use crate::stochastic::model::{Feature, Model, Policy, Setup};

/// The most products of a rate and a change, over all steps.
const MAX_WORK: f64 = 4e9;
const MIN_STEPS: f64 = 2000.0;

/// The action may change at this many times, or at fewer if the states are many.
const MAX_STAGES: usize = 200;
const MAX_WORTHS: usize = 16_000_000;

/// The share of the time for which the runs that weigh the states take any action, so that the
/// tree is also right a little way off the best course.
const STRAYING: f64 = 0.02;

/// A chance below this counts as 0, since subnormal numbers are very slow.
const TINY: f64 = 1e-100;

const GROWTH: Growth = Growth {
    max_thresholds: 40_000,
    min_gain: 1e-6,
};

/// There is none if the model or the formula is of another kind, or if it would take too long.
pub fn solve(
    context: &Context,
    model: &Model,
    setup: &Setup,
    formula: &Formula,
) -> Result<Option<Policy>, Cancelled> {
    let duration = setup.clock.time(setup.clock.end);
    let Some(mut goal) = Reachability::of(model, formula).filter(|_| model.is_homogeneous()) else {
        return Ok(None);
    };
    goal.closes = goal.closes.min(duration);
    if goal.closes <= 0.0 || !(0.0..=goal.closes).contains(&goal.opens) {
        return Ok(None);
    }

    let listing = Listing::new(context, model, setup, |state| goal.is_final(setup, state))?;
    let Some(listing) = listing else {
        return Ok(None);
    };

    // A step must be shorter than the quickest wait, or the chances would swing.
    let stages = (MAX_WORTHS / (listing.states.len() * model.actions.len())).clamp(1, MAX_STAGES);
    let steps = (1.25 * listing.fastest(model.actions.len()) * goal.closes).max(MIN_STEPS);
    if steps * listing.rates.len() as f64 > MAX_WORK || steps > 1e7 {
        return Ok(None);
    }

    let solver = Solver {
        model,
        standings: listing
            .states
            .iter()
            .map(|it| goal.standing(setup, it))
            .collect(),
        listing,
        goal,
        stages,
        steps_per_stage: (steps / stages as f64).ceil() as usize,
    };
    let worths = solver.worths(context)?;
    let examples = solver.examples(context, &worths)?;
    examples.fit(context, GROWTH).map(Some)
}

struct Solver<'a> {
    model: &'a Model,
    listing: Listing,
    goal: Reachability,
    /// One for each state.
    standings: Vec<Standing>,
    stages: usize,
    steps_per_stage: usize,
}

impl Solver<'_> {
    fn step(&self) -> f64 {
        self.goal.closes / (self.stages * self.steps_per_stage) as f64
    }

    /// The middle of each step of a stage.
    fn times(&self, stage: usize) -> impl DoubleEndedIterator<Item = f64> {
        let first = stage * self.steps_per_stage;
        let steps = first..first + self.steps_per_stage;
        steps.map(|step| (step as f64 + 0.5) * self.step())
    }

    /// For each stage, what each action gains over it in each state.
    fn worths(&self, context: &Context) -> Result<Vec<Vec<f64>>, Cancelled> {
        let goal = &self.goal;
        let at_deadline = self
            .standings
            .iter()
            .map(|it| goal.verdict(*it, goal.closes));
        let at_deadline = at_deadline.map(|verdict| f64::from(verdict.unwrap_or(!goal.verdict)));
        let mut chances: Vec<f64> = at_deadline.collect();

        let mut worths = vec![vec![0.0; chances.len() * self.model.actions.len()]; self.stages];
        for (stage, worths) in worths.iter_mut().enumerate().rev() {
            for time in self.times(stage).rev() {
                context.checkpoint()?;
                chances = self.step_back(&chances, time, worths);
            }
        }
        Ok(worths)
    }

    /// The chances one step earlier. What each action gains in each state is added to `worths`.
    fn step_back(&self, chances: &[f64], time: f64, worths: &mut [f64]) -> Vec<f64> {
        let actions = self.model.actions.len();
        let step = self.step();
        let Listing {
            starts,
            targets,
            rates,
            ..
        } = &self.listing;

        let mut earlier = Vec::with_capacity(chances.len());
        for (state, standing) in self.standings.iter().enumerate() {
            if let Some(verdict) = self.goal.verdict(*standing, time) {
                earlier.push(f64::from(verdict));
                continue;
            }

            let mut best = f64::NEG_INFINITY;
            for action in 0..actions {
                let mut gain = 0.0;
                for jump in starts[state]..starts[state + 1] {
                    let change = chances[targets[jump]] - chances[state];
                    gain += rates[jump * actions + action] * change;
                }
                worths[state * actions + action] += step * gain;
                best = best.max(gain);
            }

            let chance = chances[state] + step * best;
            earlier.push(if chance < TINY { 0.0 } else { chance });
        }
        earlier
    }

    /// Each state's worths in each stage, times its chance of being visited then.
    fn examples(&self, context: &Context, worths: &[Vec<f64>]) -> Result<Examples, Cancelled> {
        /// Of what there is to gain in a stage.
        const NEGLIGIBLE: f64 = 1e-7;

        let actions = self.model.actions.len();
        let slots = 0..self.model.visible_species().len();
        let slots: Vec<usize> = slots
            .filter(|it| !self.model.actions.contains(it))
            .collect();
        let species = slots.iter().copied().map(Feature::Species);
        let features = std::iter::once(Feature::Time).chain(species).collect();
        let mut examples = Examples::new(features, actions);

        let mut present = vec![0.0; self.standings.len()];
        present[0] = 1.0;
        for (stage, worths) in worths.iter().enumerate() {
            let rates = self.rates_under(worths);
            let mut visits = vec![0.0; present.len()];
            for time in self.times(stage) {
                context.checkpoint()?;
                present = self.step_forward(&present, time, &rates, &mut visits);
            }

            let stakes = visits.iter().zip(worths.chunks(actions));
            let stakes: Vec<f64> = stakes
                .map(|(visits, worths)| visits * spread(worths))
                .collect();
            let least = NEGLIGIBLE * stakes.iter().sum::<f64>();
            let start = self.goal.closes * stage as f64 / self.stages as f64;
            // Four digits make a threshold that can be read.
            let start = format!("{start:.3e}").parse().unwrap_or(start);

            for state in (0..stakes.len()).filter(|state| stakes[*state] > least) {
                let counts = slots.iter().map(|slot| self.listing.states[state][*slot]);
                let place: Vec<f64> = std::iter::once(start).chain(counts).collect();
                let own = worths[state * actions..][..actions].iter();
                examples.push(
                    &place,
                    &own.map(|it| it * visits[state]).collect::<Vec<f64>>(),
                );
            }
        }
        Ok(examples)
    }

    /// The rate of each jump, when each state nearly always takes its best action.
    fn rates_under(&self, worths: &[f64]) -> Vec<f64> {
        let actions = self.model.actions.len();
        let mut rates = Vec::with_capacity(self.listing.targets.len());
        for (jumps, worths) in self.listing.starts.windows(2).zip(worths.chunks(actions)) {
            let best = first_argmax(worths);
            for each in self.listing.rates[jumps[0] * actions..jumps[1] * actions].chunks(actions) {
                let mean = each.iter().sum::<f64>() / actions as f64;
                rates.push((1.0 - STRAYING) * each[best] + STRAYING * mean);
            }
        }
        rates
    }

    /// The chance of being in each state one step later, with the verdict still open. The present
    /// chances are added to `visits`.
    fn step_forward(
        &self,
        present: &[f64],
        time: f64,
        rates: &[f64],
        visits: &mut [f64],
    ) -> Vec<f64> {
        let step = self.step();
        let starts = &self.listing.starts;

        let mut later = vec![0.0; present.len()];
        for (state, chance) in present.iter().enumerate() {
            if *chance < TINY || self.goal.verdict(self.standings[state], time).is_some() {
                continue;
            }
            visits[state] += chance;
            later[state] += chance;
            for jump in starts[state]..starts[state + 1] {
                let flow = chance * step * rates[jump];
                later[state] -= flow;
                later[self.listing.targets[jump]] += flow;
            }
        }
        later
    }
}

/// The best of some worths less the worst.
fn spread(worths: &[f64]) -> f64 {
    let worst = worths.iter().copied().fold(f64::INFINITY, f64::min);
    worths[first_argmax(worths)] - worst
}
