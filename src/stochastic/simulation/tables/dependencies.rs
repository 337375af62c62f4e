//! The dependency graph: what must be computed again once some species have changed.

use std::ops::Range;

use crate::stochastic::simulation::circuit::Slot;

/// Past this many items in all lists, a further species simply makes everything stale.
const MAX_ITEMS: usize = 30_000_000;

/// The things that follow from a state, in the order in which they are computed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    Gate(Slot),
    /// The rate of a channel that is in no group.
    Loose(u32),
    /// A channel's share of its group's sum.
    Member(u32),
    Group(u32),
}

impl Item {
    const KINDS: [fn(u32) -> Self; 4] = [Self::Gate, Self::Loose, Self::Member, Self::Group];

    fn kind_and_index(self) -> (usize, u32) {
        match self {
            Self::Gate(index) => (0, index),
            Self::Loose(index) => (1, index),
            Self::Member(index) => (2, index),
            Self::Group(index) => (3, index),
        }
    }
}

/// Where a list of stale items lies: the start of each kind, and then the end.
#[derive(Clone, Copy, Default)]
pub struct Stale([u32; Item::KINDS.len() + 1]);

impl Stale {
    pub fn count(self) -> usize {
        (self.0[Item::KINDS.len()] - self.0[0]) as usize
    }

    #[inline(always)]
    fn range(self, kind: usize) -> Range<usize> {
        self.0[kind] as usize..self.0[kind + 1] as usize
    }
}

/// The indices of some stale items, by kind.
pub struct Lists<'a> {
    pub gates: &'a [u32],
    pub loose: &'a [u32],
    pub members: &'a [u32],
    pub groups: &'a [u32],
}

/// What reads each slot directly.
pub struct Readers {
    pub of_slot: Vec<Vec<Item>>,
}

#[derive(Default)]
pub struct Dependencies {
    /// All lists, end to end.
    indices: Vec<u32>,
    pub of_species: Vec<Stale>,
    pub everything: Stale,
}

impl Dependencies {
    /// The first slots are some `species`.
    pub fn new(readers: &Readers, species: usize) -> Self {
        let mut dependencies = Self::default();
        let mut visitors = vec![usize::MAX; readers.of_slot.len()];

        let all = readers.downstream(0..species, species, &mut visitors);
        dependencies.everything = dependencies.add(all);
        for slot in 0..species {
            let stale = if dependencies.indices.len() < MAX_ITEMS {
                dependencies.add(readers.downstream(slot..slot + 1, slot, &mut visitors))
            } else {
                dependencies.everything
            };
            dependencies.of_species.push(stale);
        }
        dependencies
    }

    /// One list for several species, so that nothing is computed twice.
    pub fn merge(&mut self, species: &[usize]) -> Stale {
        let mut items = Vec::new();
        for stale in species.iter().map(|it| self.of_species[*it]) {
            for (kind, item) in Item::KINDS.into_iter().enumerate() {
                items.extend(self.indices[stale.range(kind)].iter().copied().map(item));
            }
        }
        self.add(items)
    }

    fn add(&mut self, mut items: Vec<Item>) -> Stale {
        items.sort_unstable();
        items.dedup();

        let mut stale = Stale([self.indices.len() as u32; _]);
        for item in items {
            let (kind, index) = item.kind_and_index();
            self.indices.push(index);
            stale.0[kind + 1..].fill(self.indices.len() as u32);
        }
        stale
    }

    #[inline(always)]
    pub fn lists(&self, stale: Stale) -> Lists<'_> {
        Lists {
            gates: &self.indices[stale.range(0)],
            loose: &self.indices[stale.range(1)],
            members: &self.indices[stale.range(2)],
            groups: &self.indices[stale.range(3)],
        }
    }
}

impl Readers {
    /// All that some slots reach. `visitors` has the last search to pass through each slot.
    fn downstream(&self, slots: Range<usize>, search: usize, visitors: &mut [usize]) -> Vec<Item> {
        let mut found = Vec::new();
        let mut pending: Vec<usize> = slots.collect();
        while let Some(slot) = pending.pop() {
            for item in &self.of_slot[slot] {
                if let Item::Gate(gate) = *item {
                    if std::mem::replace(&mut visitors[gate as usize], search) == search {
                        continue;
                    }
                    pending.push(gate as usize);
                }
                found.push(*item);
            }
        }
        found
    }
}
