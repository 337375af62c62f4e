//! Which action is taken in each state at each time, as a decision tree.

use crate::base::diagnostic::counted;
use crate::logic::ticks;

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    /// The first is the root, and each comes before its branches.
    pub nodes: Vec<Decision>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    /// The index of an action.
    Take(usize),
    /// `below` is the node for a value under the threshold, and `above` for any other.
    Test {
        feature: Feature,
        threshold: f64,
        below: usize,
        above: usize,
    },
}

/// What a policy can see.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    Time,
    Species(usize),
}

/// An action, and how long it is sure to stay the choice.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub action: usize,
    /// The tick at which it may change though the state has not.
    pub until: i64,
    /// Some count must move this far for it to change.
    pub distance: f64,
}

/// A policy, as a model keeps it.
#[derive(Clone, Debug)]
pub struct Control {
    pub policy: Policy,
    pub provenance: Provenance,
}

/// What a policy was found for, and how it then did.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub model: String,
    /// The name and the value of each.
    pub parameters: Vec<(String, f64)>,
    /// As it was written.
    pub formula: String,
    /// The length of the runs.
    pub duration: f64,
    /// These runs had no part in finding it.
    pub runs: u64,
    pub satisfied: u64,
    pub charts: Vec<Chart>,
}

/// The action that was usually taken, by the time and the count of one species.
#[derive(Clone, Debug)]
pub struct Chart {
    pub species: String,
    /// The lower edge of the first row, and the height of each.
    pub low: f64,
    pub step: f64,
    /// The cells of a row divide the duration evenly. One that no run visited has no action.
    pub rows: Vec<Vec<Option<usize>>>,
}

impl Control {
    /// A policy that has yet to be tried.
    pub fn of(policy: Policy) -> Self {
        Self {
            policy,
            provenance: Provenance::default(),
        }
    }

    /// How it did is said only of the model and the parameters that it was tried on.
    pub(super) fn summary(&self, model: &str, parameters: &[f64]) -> String {
        let provenance = &self.provenance;
        // The checker knows only that there will be a policy.
        if provenance.runs == 0 {
            return "; it has a policy".into();
        }

        let rules = counted(self.policy.rules(), "rule");
        let mut text = format!("; its policy has {rules}, for {}", provenance.formula);
        let tried = provenance.parameters.iter().map(|(_, value)| value);
        if provenance.model == model && tried.eq(parameters) {
            let Provenance {
                runs, satisfied, ..
            } = provenance;
            text += &format!(", which held on {satisfied} of {runs} fresh runs");
        }
        text
    }
}

impl Policy {
    pub fn constant(action: usize) -> Self {
        Self {
            nodes: vec![Decision::Take(action)],
        }
    }

    /// The number of its leaves.
    pub fn rules(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    pub fn choose(&self, counts: &[f64], now: i64, ticks_per_unit: f64) -> Choice {
        let mut until = i64::MAX;
        let mut distance = f64::INFINITY;
        let mut node = 0;
        loop {
            node = match self.nodes[node] {
                Decision::Take(action) => {
                    return Choice {
                        action,
                        until,
                        distance,
                    };
                }
                Decision::Test {
                    feature: Feature::Time,
                    threshold,
                    below,
                    above,
                } => match ticks(threshold, ticks_per_unit) {
                    switch if now < switch => {
                        until = until.min(switch);
                        below
                    }
                    _ => above,
                },
                Decision::Test {
                    feature: Feature::Species(species),
                    threshold,
                    below,
                    above,
                } => {
                    let count = counts[species];
                    distance = distance.min((count - threshold).abs());
                    if count < threshold { below } else { above }
                }
            };
        }
    }
}
