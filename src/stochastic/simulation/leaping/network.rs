//! What leaps need to know of a model, whatever its parameters are.

use std::collections::BTreeSet;

use crate::logic::Function;
use crate::stochastic::model::{Model, Reaction, Role};
use crate::stochastic::simulation::circuit::{Circuit, Gate, Slot};

pub struct LeapingNetwork {
    /// The share by which a rate may change in one leap.
    pub(super) share: f64,
    pub(super) circuit: Circuit,
    pub(super) channels: Vec<Channel>,
    /// The slots of the least and the greatest count of each species.
    pub(super) ranges: Vec<[Slot; 2]>,
    /// The species that a leap can change.
    pub(super) movable: Vec<usize>,
}

pub struct Channel {
    pub rate: Slot,
    /// With none, its updates are no constant changes of counts, so it is always critical.
    pub changes: Option<Vec<Change>>,
}

pub struct Change {
    pub species: usize,
    pub by: f64,
}

impl LeapingNetwork {
    pub fn new(model: &Model, share: f64) -> Self {
        let mut circuit = Circuit::new(model.species.len());
        let mut channels = Vec::new();
        for reaction in &model.reactions {
            let guard = circuit.condition(&reaction.guard);
            let rate = circuit.term(&reaction.rate);
            channels.push(Channel {
                rate: circuit.guarded(guard, rate),
                changes: changes(model, reaction),
            });
        }

        let changes = channels.iter().flat_map(|it| it.changes.iter().flatten());
        let movable: BTreeSet<usize> = changes.map(|change| change.species).collect();

        let ranges = model.species.iter().map(|species| match &species.range {
            Some(ends) => ends.each_ref().map(|end| circuit.term(end)),
            None => [0.0, f64::INFINITY].map(|end| circuit.number(end)),
        });
        Self {
            share,
            ranges: ranges.collect(),
            movable: movable.into_iter().collect(),
            circuit,
            channels,
        }
    }

    /// The exact events that cost about as much as a leap.
    pub fn cost(&self) -> usize {
        10 + self.channels.len()
    }

    /// For each species, the highest order of a rate that reads it, from 1. A rate of order g
    /// changes by about g times the share that counts do.
    pub(super) fn orders(&self, values: &[f64]) -> Vec<f64> {
        let mut degrees = Vec::with_capacity(values.len());
        for slot in 0..values.len() as Slot {
            let gate = self.circuit.gate(slot);
            degrees.push(gate.map_or(1.0, |gate| degree(gate, &degrees, values)));
        }

        let mut orders = vec![1.0; values.len()];
        for channel in &self.channels {
            let slot = channel.rate as usize;
            orders[slot] = degrees[slot].max(1.0);
        }
        for slot in (0..values.len()).rev() {
            let gate = self.circuit.gate(slot as Slot);
            for operand in gate.iter().flat_map(Gate::operands).map(|it| *it as usize) {
                orders[operand] = orders[operand].max(orders[slot]);
            }
        }

        orders.truncate(self.ranges.len());
        orders
    }
}

fn changes(model: &Model, reaction: &Reaction) -> Option<Vec<Change>> {
    let mut changes = Vec::new();
    for update in &reaction.updates {
        let is_count = model.species[update.species].role == Role::Count;
        changes.push(Change {
            species: update.species,
            by: update.constant_change().filter(|_| is_count)?.into(),
        });
    }
    Some(changes)
}

/// The power of the counts that a gate grows or falls with, at most.
fn degree(gate: Gate, degrees: &[f64], values: &[f64]) -> f64 {
    match gate {
        Gate::Number(_) | Gate::Parameter(_) | Gate::Compare(..) => 0.0,
        Gate::Apply(Function::Multiply | Function::Divide, [left, right]) => {
            degrees[left as usize] + degrees[right as usize]
        }
        Gate::Apply(Function::Power, [base, exponent]) => {
            let of_base = degrees[base as usize] * values[exponent as usize].abs();
            of_base.max(degrees[exponent as usize])
        }
        Gate::Apply(_, [left, right]) | Gate::Choose([_, left, right]) => {
            degrees[left as usize].max(degrees[right as usize])
        }
    }
}
