//! The equilibria that have been learned at one value of the parameters.
//!
//! States that fast reactions lead to from one another share an equilibrium. It is learned from the
//! one in which all complexes have come apart, so it is the same whichever of them a run meets first.

use rustc_hash::FxBuildHasher;
use std::collections::HashMap;

use super::equilibrium::Equilibrium;
use super::split::{Group, Split};
use super::walk::{Unlearned, Walk};
use super::{listing, sampling};
use crate::base::context::Context;
use crate::stochastic::model::plain::Valuation;

/// What a thread may keep, in numbers.
const MAX_NUMBERS: usize = 1 << 24;

/// The index of a group, and then the bits of the counts of its species and its inputs.
type Key = Vec<u64>;

pub struct Atlas {
    precision: f64,
    pub equilibria: Vec<Equilibrium>,
    /// By the state that each was learned from.
    learned: HashMap<Key, Result<usize, Unlearned>, FxBuildHasher>,
    /// By each state that has been asked about.
    met: HashMap<Key, usize, FxBuildHasher>,
    key: Key,
    numbers: usize,
    /// How many states have had their fast rates computed.
    pub work: usize,
}

impl Atlas {
    /// `precision` is for means that must be sampled.
    pub fn new(precision: f64) -> Self {
        Self {
            precision,
            equilibria: Vec::new(),
            learned: HashMap::default(),
            met: HashMap::default(),
            key: Key::new(),
            numbers: 0,
            work: 0,
        }
    }

    pub fn is_full(&self) -> bool {
        self.numbers > MAX_NUMBERS
    }

    /// Whatever is needed again will be learned again, and be the same.
    pub fn forget(&mut self) {
        *self = Self {
            work: self.work,
            ..Self::new(self.precision)
        };
    }

    /// The index of the equilibrium that a group comes to from a state.
    pub fn find(
        &mut self,
        context: &Context,
        split: &Split,
        index: usize,
        state: Valuation,
    ) -> Result<usize, Unlearned> {
        let group = &split.groups[index];
        self.set_key(group, index, state.counts);
        if let Some(found) = self.met.get(&self.key) {
            return Ok(*found);
        }
        let key = self.key.clone();

        // The sums of reactions may hold a state that no reaction leads to or from, as when a
        // catalyst is gone. Its equilibrium is then not this state's.
        let mut shared = None;
        if let Some(counts) = taken_apart(group, state.counts) {
            let apart = Valuation {
                counts: &counts,
                ..state
            };
            shared = self.learn(context, group, index, apart).ok();
        }
        let found = match shared {
            Some(found) if self.equilibria[found].spans(group.state(state.counts)) => found,
            _ => self.learn(context, group, index, state)?,
        };

        // An entry of a map takes about this much beside its key.
        self.numbers += key.len() + 8;
        self.met.insert(key, found);
        Ok(found)
    }

    fn learn(
        &mut self,
        context: &Context,
        group: &Group,
        index: usize,
        start: Valuation,
    ) -> Result<usize, Unlearned> {
        self.set_key(group, index, start.counts);
        if let Some(known) = self.learned.get(&self.key) {
            return *known;
        }

        let mut walk = Walk::new(context, group, start);
        let result = equilibrium(&mut walk, self.precision).map(|equilibrium| {
            self.numbers += equilibrium.numbers();
            self.equilibria.push(equilibrium);
            self.equilibria.len() - 1
        });
        self.work += walk.work;
        self.learned.insert(self.key.clone(), result);
        result
    }

    fn set_key(&mut self, group: &Group, index: usize, counts: &[f64]) {
        self.key.clear();
        self.key.push(index as u64);
        for species in group.species.iter().chain(&group.inputs) {
            // The low bits of a whole number's float are all 0, and would hash badly.
            self.key.push(counts[*species].to_bits().swap_bytes());
        }
    }
}

/// `None` if that would take a count below 0.
fn taken_apart(group: &Group, counts: &[f64]) -> Option<Vec<f64>> {
    let mut state: Vec<f64> = group.state(counts).collect();
    group.echelon.reduce(&mut state);

    let mut counts = counts.to_vec();
    group.set_state(&mut counts, &state);
    state.iter().all(|count| *count >= 0.0).then_some(counts)
}

/// The equilibrium that a walk comes to. A mean that is sampled has at most the relative standard
/// error `precision`.
pub fn equilibrium(walk: &mut Walk, precision: f64) -> Result<Equilibrium, Unlearned> {
    if walk.total_rate()? > 0.0 {
        walk.settle()?;
    }

    let typical = walk.state();
    if let Some(solved) = listing::solve(walk)? {
        return Ok(solved);
    }
    walk.group.set_state(&mut walk.counts, &typical);
    sampling::estimate(walk, precision)
}
