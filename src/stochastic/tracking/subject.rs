//! A model's runs together with the formula that is followed on them, and a first look at both.

use std::collections::VecDeque;
use std::sync::Arc;

use super::formula::TrackedFormula;
use super::tracker::Tracker;
use crate::base::diagnostic::Result;
use crate::logic::CoreTermKind;
use crate::stochastic::model::{Goal, Model, Paths, Setup};
use crate::stochastic::simulation::{Run, RunId, Simulator};

pub struct Subject<'a> {
    /// As it was declared. That of the simulator may have been rewritten.
    pub model: Arc<Model>,
    /// It records the columns that the formula asked for.
    pub simulator: Simulator<'a>,
    pub setup: Setup,
    pub formula: TrackedFormula,
}

impl Subject<'_> {
    /// Room for the rows that a tracker has yet to read.
    pub fn paths(&self) -> Paths {
        Paths::new(self.simulator.recipe.recorded.len())
    }

    /// The slots of the state that the formula reads.
    pub fn slots_read(&self) -> impl Iterator<Item = usize> {
        let recorded = self.simulator.recipe.recorded.iter();
        let terms = recorded.flat_map(|term| term.find_terms(|_| true));
        terms.filter_map(|term| match term.kind() {
            CoreTermKind::Input(slot) => Some(*slot),
            _ => None,
        })
    }

    /// At most some species: those that are the fewest reactions away from what the formula reads,
    /// or from an action.
    pub fn nearest_species(&self, max_species: usize) -> Vec<usize> {
        let model = &self.model;
        let involved: Vec<_> = model.reactions.iter().map(|it| it.species()).collect();
        let visible = model.visible_species().len();

        let mut pending: VecDeque<usize> = self.slots_read().collect();
        pending.extend(&model.actions);
        // What no reaction links to those may still matter through an event.
        let mut others = 0..visible;

        let mut seen = Vec::new();
        let mut nearest = Vec::new();
        while nearest.len() < max_species
            && let Some(slot) = pending.pop_front().or_else(|| others.next())
        {
            if seen.contains(&slot) {
                continue;
            }
            seen.push(slot);
            pending.extend(involved.iter().filter(|it| it.contains(&slot)).flatten());
            if slot < visible && !model.actions.contains(&slot) {
                nearest.push(slot);
            }
        }
        nearest.sort_unstable();
        nearest
    }

    /// Sets the scale of each margin to its deviation over some runs, which `prepare` may change
    /// before they begin. Gives the number of their events.
    pub fn measure_scales(
        &mut self,
        seed: u64,
        runs: u64,
        prepare: impl Fn(&mut Run),
    ) -> Result<usize> {
        const LOOKS: i64 = 32;

        let mut seen = vec![Vec::new(); self.formula.atoms.len()];
        let mut events = 0;
        let mut paths = self.paths();
        for index in 0..runs {
            paths.rows = 0;
            let id = RunId { seed, index };
            let mut run = self.simulator.start(&self.setup, id, &mut paths)?;
            prepare(&mut run);
            let mut tracker = Tracker::new(&self.formula, &paths, 0.0);

            for look in 1..=LOOKS {
                let tick = self.setup.clock.end * look / LOOKS;
                let goal = Goal::tick(tick);
                self.simulator
                    .advance(&self.setup, &mut run, &mut paths, goal)?;
                tracker.read(&self.formula, &paths, tick, |_| {});
                paths.keep_last();

                for (margins, margin) in seen.iter_mut().zip(tracker.margins()) {
                    margins.extend(Some(*margin).filter(|it| it.is_finite()));
                }
            }
            events += run.state.events;
        }

        for (atom, margins) in self.formula.atoms.iter_mut().zip(seen) {
            let deviation = statrs::statistics::Statistics::std_dev(margins);
            // A margin that never moved is most likely a count.
            atom.scale = if deviation > 1e-12 { deviation } else { 1.0 };
        }
        Ok(events)
    }
}
