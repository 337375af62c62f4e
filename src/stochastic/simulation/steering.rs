//! Runs whose action a policy chooses, after every event and at every instant in between.

use super::simulator::{Progress, Run, Simulator};
use crate::base::diagnostic::Result;
use crate::stochastic::model::{Goal, Paths, Policy, Setup};

impl Simulator<'_> {
    /// `advance`, under any policy for the model's actions.
    pub fn advance_under(
        &self,
        policy: &Policy,
        setup: &Setup,
        run: &mut Run,
        paths: &mut Paths,
        goal: Goal,
    ) -> Result<Progress> {
        let progress = self.steer(policy, setup, run, paths, goal)?;
        if progress == Progress::Reached {
            run.state.wait_until(goal.tick);
        }
        Ok(progress)
    }

    /// `look_ahead`, with a stop wherever the policy may change its mind.
    pub(super) fn steer(
        &self,
        policy: &Policy,
        setup: &Setup,
        run: &mut Run,
        paths: &mut Paths,
        goal: Goal,
    ) -> Result<Progress> {
        let model = &self.recipe.model;
        let last_event = run.state.events.saturating_add(goal.events);
        loop {
            let state = &run.state;
            let choice = policy.choose(&state.counts, state.now(), setup.clock.ticks_per_unit);
            if state.counts[model.actions[choice.action]] == 0.0 {
                self.change(setup, run, paths, |counts| {
                    model.set_action(counts, choice.action);
                });
            }
            if run.state.events >= last_event {
                return Ok(Progress::Paused);
            }

            // Far from a threshold, many events go by at the stepper's own speed.
            let safe_events = (choice.distance / self.longest_jump).ceil() as usize;
            let stretch = Goal {
                tick: goal.tick.min(choice.until),
                events: safe_events.clamp(1, last_event - run.state.events),
            };
            match self.coast(setup, run, paths, stretch)? {
                Progress::Paused => {}
                Progress::Reached if stretch.tick == choice.until => {
                    run.state.wait_until(choice.until);
                }
                progress => return Ok(progress),
            }
        }
    }
}
