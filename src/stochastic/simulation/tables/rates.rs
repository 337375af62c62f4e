//! The rates of one run, which are kept up to date as its counts change.

use super::dependencies::Stale;
use super::network::Tables;
use super::tree::SumTree;
use crate::stochastic::model::differ;

#[derive(Clone)]
pub struct Rates {
    /// The slots of the circuit, and then a spare one.
    pub(super) values: Vec<f64>,
    /// The rate of each loose channel, and then that of each group.
    top: SumTree,
    /// The shares of the channels of each group.
    groups: Vec<SumTree>,
}

impl Rates {
    pub(super) fn new(tables: &Tables, parameters: &[f64], counts: &[f64]) -> Self {
        let mut values = tables.circuit.values(parameters, counts);
        values.push(0.0);

        let loose = &tables.products[..tables.loose];
        let mut weights: Vec<f64> = loose.iter().map(|it| it.value(&values)).collect();
        let mut groups = Vec::new();
        for group in &tables.groups {
            let products = &tables.products[group.channels.clone()];
            let mut shares = SumTree::new(products.iter().map(|it| it.value(&values)));
            weights.push(values[group.scale as usize] * shares.total());
            groups.push(shares);
        }

        Self {
            values,
            top: SumTree::new(weights.into_iter()),
            groups,
        }
    }

    /// It is not finite if some rate, or some factor that a group shares, is out of order.
    #[inline(always)]
    pub(super) fn total(&mut self) -> f64 {
        self.top.total()
    }

    /// The first channel whose running sum is past a target. Rounding can leave none.
    #[inline(always)]
    pub(super) fn find(&self, tables: &Tables, target: f64) -> Option<usize> {
        let found = self.top.find(target)?;
        let Some(index) = found.index.checked_sub(tables.loose) else {
            return Some(found.index);
        };

        let group = &tables.groups[index];
        let share = found.rest / self.values[group.scale as usize];
        Some(group.channels.start + self.groups[index].find(share)?.index)
    }

    /// Takes over the counts of a state, of which few or none may be new.
    pub(super) fn follow(&mut self, tables: &Tables, parameters: &[f64], counts: &[f64]) {
        if !differ(counts, &self.values) {
            return;
        }

        let changed: Vec<usize> = (0..counts.len())
            .filter(|slot| self.values[*slot] != counts[*slot])
            .collect();
        self.values[..counts.len()].copy_from_slice(counts);
        self.refresh_species(tables, parameters, changed.into_iter());
    }

    pub(super) fn refresh_species(
        &mut self,
        tables: &Tables,
        parameters: &[f64],
        species: impl Iterator<Item = usize> + Clone,
    ) {
        let dependencies = &tables.dependencies;
        let lists = species.map(|it| dependencies.of_species[it]);
        if lists.clone().map(Stale::count).sum::<usize>() >= dependencies.everything.count() {
            return self.refresh(tables, parameters, dependencies.everything);
        }

        // A weight may read the gates of two species, so it waits for all of them.
        for stale in lists.clone() {
            self.refresh_gates(tables, parameters, stale);
        }
        for stale in lists {
            self.refresh_weights(tables, stale);
        }
    }

    #[inline(always)]
    pub(super) fn refresh(&mut self, tables: &Tables, parameters: &[f64], stale: Stale) {
        self.refresh_gates(tables, parameters, stale);
        self.refresh_weights(tables, stale);
    }

    #[inline(always)]
    fn refresh_gates(&mut self, tables: &Tables, parameters: &[f64], stale: Stale) {
        for slot in tables.dependencies.lists(stale).gates {
            let circuit = &tables.circuit;
            circuit.update(*slot as usize, parameters, &mut self.values);
        }
    }

    #[inline(always)]
    fn refresh_weights(&mut self, tables: &Tables, stale: Stale) {
        let lists = tables.dependencies.lists(stale);
        for channel in lists.loose.iter().map(|it| *it as usize) {
            let rate = tables.products[channel].value(&self.values);
            self.top.set(channel, rate);
        }

        for channel in lists.members.iter().map(|it| *it as usize) {
            let group = tables.group_of[channel - tables.loose] as usize;
            let share = tables.products[channel].value(&self.values);
            self.groups[group].set(channel - tables.groups[group].channels.start, share);
        }

        for group in lists.groups.iter().map(|it| *it as usize) {
            let scale = self.values[tables.groups[group].scale as usize];
            let rate = scale * self.groups[group].total();
            self.top.set(tables.loose + group, rate);
        }
    }
}
