//! A model as tables: what each reaction changes, and what is stale after that.

use std::ops::Range;

use super::dependencies::{Dependencies, Item, Readers, Stale};
use super::factors::{Factored, Product, factor};
use crate::logic::CoreTermKind;
use crate::stochastic::model::{Model, Reaction, Recipe};
use crate::stochastic::simulation::circuit::{Circuit, Slot};

/// Up to this many reactions, generated code takes an event at least as quickly as tables do.
const MAX_SMALL: usize = 32;

/// Past this many, it takes too long to compile, however little the tables save.
const MAX_COMPILED: usize = 1_000;

/// A longer list is not copied for each reaction, which then goes through those of its species.
const MAX_MERGED: usize = 128;

/// As many as `A + B -> C + D` has.
const STEPS: usize = 4;

pub struct Tables {
    pub(super) circuit: Circuit,
    /// The reactions in no group, and then those of each group.
    pub(super) channels: Vec<Channel>,
    /// One for each channel.
    pub(super) products: Vec<Product>,
    /// How many channels are in no group.
    pub(super) loose: usize,
    pub(super) groups: Vec<Group>,
    /// The group of each channel after the loose ones.
    pub(super) group_of: Vec<u32>,
    pub(super) dependencies: Dependencies,
}

/// A reaction, as the loop takes it.
pub struct Channel {
    pub reaction: u32,
    /// With none, its updates are computed from their terms.
    pub steps: Option<[Step; STEPS]>,
    /// With none, that of each species that it changes.
    pub stale: Option<Stale>,
    /// Whether it can call for a row.
    pub is_recorded: bool,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub slot: Slot,
    pub change: i32,
}

pub struct Group {
    pub channels: Range<usize>,
    pub scale: Slot,
}

impl Tables {
    /// None if the direct method suits the model better.
    pub fn if_faster(recipe: &Recipe) -> Option<Self> {
        let reactions = recipe.model.reactions.len();
        if reactions <= MAX_SMALL {
            return None;
        }

        // An item costs about twice what generated code spends on it, and that computes them all.
        let tables = Self::new(recipe);
        let stale = recipe.model.reactions.iter().flat_map(|it| &it.updates);
        let stale = stale.map(|update| tables.dependencies.of_species[update.species].count());
        let per_event = stale.sum::<usize>() / reactions;
        let all = tables.dependencies.everything.count().max(reactions);
        (2 * per_event < all || reactions > MAX_COMPILED).then_some(tables)
    }

    pub fn new(recipe: &Recipe) -> Self {
        let model = &recipe.model;
        let mut circuit = Circuit::new(model.species.len());
        let factored = factor(model, &mut circuit);

        let loose = factored.partition_point(|it| it.scale.is_none());
        let mut tables = Self {
            circuit,
            channels: Vec::new(),
            products: factored.iter().map(|it| it.product).collect(),
            loose,
            groups: Vec::new(),
            group_of: Vec::new(),
            dependencies: Dependencies::default(),
        };
        tables.add_groups(&factored);
        tables.dependencies = Dependencies::new(&tables.readers(), model.species.len());

        let is_recorded = recorded_slots(recipe);
        for Factored { reaction, .. } in factored {
            tables.add_channel(recipe, reaction, &is_recorded);
        }
        tables
    }

    fn add_groups(&mut self, factored: &[Factored]) {
        let mut start = 0;
        for members in factored.chunk_by(|a, b| a.scale == b.scale) {
            let channels = start..start + members.len();
            start = channels.end;
            if let Some(scale) = members[0].scale {
                self.group_of
                    .resize(start - self.loose, self.groups.len() as u32);
                self.groups.push(Group { channels, scale });
            }
        }
    }

    fn readers(&self) -> Readers {
        let mut of_slot = vec![Vec::new(); self.circuit.slot_count()];
        for (channel, product) in self.products.iter().enumerate() {
            let items = match channel.checked_sub(self.loose) {
                Some(member) => &[
                    Item::Member(channel as u32),
                    Item::Group(self.group_of[member]),
                ],
                None => &[Item::Loose(channel as u32)][..],
            };
            for slot in product.0 {
                of_slot[slot as usize].extend(items);
            }
        }
        for (index, group) in self.groups.iter().enumerate() {
            of_slot[group.scale as usize].push(Item::Group(index as u32));
        }

        // A gate that nothing reads, such as a guard that its rate implies, is never computed again.
        for slot in (0..of_slot.len() as Slot).rev() {
            if let Some(gate) = self.circuit.gate(slot)
                && !of_slot[slot as usize].is_empty()
            {
                for operand in gate.operands() {
                    of_slot[*operand as usize].push(Item::Gate(slot));
                }
            }
        }
        Readers { of_slot }
    }

    fn add_channel(&mut self, recipe: &Recipe, index: usize, is_recorded: &[bool]) {
        let model = &recipe.model;
        let reaction = &model.reactions[index];
        let changed: Vec<usize> = reaction.updates.iter().map(|it| it.species).collect();
        let scratch = model.scratch().map(|(slot, _)| slot);
        let mut written = changed.iter().copied().chain(scratch);

        let of_species = changed.iter().map(|it| self.dependencies.of_species[*it]);
        let is_short = of_species.map(Stale::count).sum::<usize>() <= MAX_MERGED;
        self.channels.push(Channel {
            reaction: index as u32,
            steps: steps(model, reaction, self.circuit.slot_count() as Slot),
            stale: is_short.then(|| self.dependencies.merge(&changed)),
            is_recorded: recipe.every_event || written.any(|slot| is_recorded[slot]),
        });
    }
}

/// The updates of a reaction, if they are a few constant changes that need no check. The other
/// steps change a `spare` slot, so that every reaction has as many.
fn steps(model: &Model, reaction: &Reaction, spare: Slot) -> Option<[Step; STEPS]> {
    if reaction.updates.len() > STEPS || model.scratch().next().is_some() {
        return None;
    }

    let mut steps = [Step {
        slot: spare,
        change: 0,
    }; STEPS];
    for (step, update) in steps.iter_mut().zip(&reaction.updates) {
        let is_checked = model.species[update.species].range.is_some();
        *step = Step {
            slot: update.species as Slot,
            change: update.constant_change().filter(|_| !is_checked)?,
        };
    }
    Some(steps)
}

/// Whether each slot of the state is read by something that is recorded.
fn recorded_slots(recipe: &Recipe) -> Vec<bool> {
    let mut is_recorded = vec![false; recipe.model.species.len()];
    for term in &recipe.recorded {
        term.walk(&mut |part| {
            if let Some(CoreTermKind::Input(slot)) = part.term().map(|it| it.kind()) {
                is_recorded[*slot] = true;
            }
        });
    }
    is_recorded
}
