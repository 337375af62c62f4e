//! A model's reactions as groups of fast ones, and slow ones that each read one group at most.
//!
//! A slow rate is a product of two factors. Only the second needs a mean, so an equilibrium serves
//! for every count of a species that only the first reads.
//!
//! ```text
//! G + S -> V @ k * G * S, with S fast     slow: if(G >= 1, k * G, 0)     fast: if(S >= 1, S, 0)
//! ```

use std::collections::BTreeSet;

use crate::logic::{
    CoreFormula, CoreFormulaKind, CorePart, CoreTerm, CoreTermKind, Function, Part,
};
use crate::stochastic::model::{Echelon, FixedChange, Model, Reaction};

pub struct Split {
    pub groups: Vec<Group>,
    pub slow: Vec<SlowReaction>,
}

/// Fast reactions whose equilibrium is independent of all others'.
pub struct Group {
    /// Those that the reactions change.
    pub species: Vec<usize>,
    /// The others that the reactions or the factors read.
    pub inputs: Vec<usize>,
    pub reactions: Vec<FastReaction>,
    /// Of the changes, with an entry for each of `species`.
    pub echelon: Echelon,
    pub factors: Vec<CoreTerm>,
    /// For each factor, the slow reaction that has it.
    pub readers: Vec<usize>,
}

pub struct FastReaction {
    pub reaction: Reaction,
    pub change: FixedChange,
}

pub struct SlowReaction {
    /// Among the model's reactions.
    pub index: usize,
    /// If it is fixed, and needs no check of a range.
    pub change: Option<FixedChange>,
    pub slow_factor: CoreTerm,
    pub fast_factor: Option<FactorId>,
    /// The groups that it reads or may give another equilibrium.
    pub groups: Vec<usize>,
    /// The slow reactions whose slow factor it may change.
    pub dependents: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct FactorId {
    pub group: usize,
    pub factor: usize,
}

type SpeciesSet = BTreeSet<usize>;

impl Split {
    pub fn new(model: &Model, fast: &[usize]) -> Self {
        let updates = fast.iter().flat_map(|it| &model.reactions[*it].updates);
        let fast_species: SpeciesSet = updates.map(|update| update.species).collect();

        let indices = (0..model.reactions.len()).filter(|it| !fast.contains(it));
        let indices: Vec<usize> = indices.collect();
        let factors: Vec<Factors> = indices
            .iter()
            .map(|it| Factors::of(&model.reactions[*it], &fast_species))
            .collect();

        // The mean of a factor that reads two groups needs their joint equilibrium.
        let of_reactions = fast.iter().map(|it| model.reactions[*it].species());
        let of_factors = factors.iter().flat_map(|it| &it.fast).map(read_by);
        let linked = of_reactions.chain(of_factors).map(|it| &it & &fast_species);
        let mut groups: Vec<Group> = connected(linked)
            .iter()
            .map(|species| Group::new(model, fast, species))
            .collect();

        let mut slow = Vec::new();
        for (index, factors) in indices.into_iter().zip(factors) {
            let fast_factor = factors
                .fast
                .map(|it| add_factor(&mut groups, it, slow.len()));
            slow.push(SlowReaction {
                index,
                change: unchecked_change(model, &model.reactions[index]),
                slow_factor: factors.slow,
                fast_factor,
                groups: Vec::new(),
                dependents: Vec::new(),
            });
        }

        let mut split = Self { groups, slow };
        split.link(model);
        split
    }

    /// Notes what each slow reaction can affect.
    fn link(&mut self, model: &Model) {
        let read: Vec<SpeciesSet> = self
            .slow
            .iter()
            .map(|it| read_by(&it.slow_factor))
            .collect();
        for slow in &mut self.slow {
            let reaction = &model.reactions[slow.index];
            let involved = reaction.species();
            let changed: SpeciesSet = reaction.updates.iter().map(|it| it.species).collect();

            for (index, group) in self.groups.iter().enumerate() {
                if group.species.iter().any(|it| involved.contains(it))
                    || group.inputs.iter().any(|it| changed.contains(it))
                {
                    slow.groups.push(index);
                }
            }
            let dependents = (0..read.len()).filter(|it| !read[*it].is_disjoint(&changed));
            slow.dependents = dependents.collect();
        }
    }
}

impl Group {
    fn new(model: &Model, fast: &[usize], species: &SpeciesSet) -> Self {
        let mut reactions = Vec::new();
        let mut read = SpeciesSet::new();
        for reaction in fast.iter().map(|it| &model.reactions[*it]) {
            if !reaction.species().is_disjoint(species) {
                read.extend(reaction.species());
                reactions.push(FastReaction {
                    reaction: reaction.clone(),
                    change: reaction.fixed_change().unwrap_or_default(),
                });
            }
        }

        let changes = reactions.iter().map(|it| it.entries(species));
        Self {
            species: species.iter().copied().collect(),
            inputs: read.difference(species).copied().collect(),
            echelon: Echelon::new(species.len(), changes),
            reactions,
            factors: Vec::new(),
            readers: Vec::new(),
        }
    }

    /// The counts of its species.
    pub fn state<'a>(&'a self, counts: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.species.iter().map(|species| counts[*species])
    }

    pub fn set_state(&self, counts: &mut [f64], state: &[f64]) {
        for (species, count) in self.species.iter().zip(state) {
            counts[*species] = *count;
        }
    }
}

impl FastReaction {
    fn entries(&self, species: &SpeciesSet) -> Vec<f64> {
        let mut entries = vec![0.0; species.len()];
        for (changed, amount) in &self.change {
            entries[species.range(..changed).count()] = *amount;
        }
        entries
    }
}

pub fn apply(change: &FixedChange, counts: &mut [f64]) {
    for (species, amount) in change {
        counts[*species] += amount;
    }
}

fn unchecked_change(model: &Model, reaction: &Reaction) -> Option<FixedChange> {
    let mut changed = reaction.updates.iter().map(|it| &model.species[it.species]);
    let has_no_range = changed.all(|species| species.range.is_none());
    reaction.fixed_change().filter(|_| has_no_range)
}

fn add_factor(groups: &mut [Group], factor: CoreTerm, reader: usize) -> FactorId {
    let read = read_by(&factor);
    let index = groups
        .iter()
        .position(|group| group.species.iter().any(|it| read.contains(it)))
        .expect("a fast factor reads a fast species");

    let group = &mut groups[index];
    for species in read {
        if !group.species.contains(&species) && !group.inputs.contains(&species) {
            group.inputs.push(species);
        }
    }
    group.factors.push(factor);
    group.readers.push(reader);
    FactorId {
        group: index,
        factor: group.factors.len() - 1,
    }
}

/// The unions of the sets that overlap.
fn connected(sets: impl Iterator<Item = SpeciesSet>) -> Vec<SpeciesSet> {
    let mut unions: Vec<SpeciesSet> = Vec::new();
    for mut set in sets.filter(|set| !set.is_empty()) {
        let overlapping: Vec<SpeciesSet> =
            unions.extract_if(.., |it| !it.is_disjoint(&set)).collect();
        set.extend(overlapping.into_iter().flatten());
        unions.push(set);
    }
    unions
}

fn read_by(term: &CoreTerm) -> SpeciesSet {
    inputs(term.as_part())
}

fn inputs(part: CorePart) -> SpeciesSet {
    match part {
        Part::Term(term) if let CoreTermKind::Input(species) = term.kind() => [*species].into(),
        _ => part.operands().into_iter().flat_map(inputs).collect(),
    }
}

/// A rate with its guard, as a product.
struct Factors {
    slow: CoreTerm,
    /// There is none if the rate reads no fast species.
    fast: Option<CoreTerm>,
}

/// One factor, as it is gathered.
#[derive(Default)]
struct Product {
    guard: Option<CoreFormula>,
    value: Option<CoreTerm>,
}

impl Factors {
    fn of(reaction: &Reaction, fast_species: &SpeciesSet) -> Self {
        let mut slow = Product::default();
        let mut fast = Product::default();

        let mut pending = vec![reaction.guard.as_part(), reaction.rate.as_part()];
        while let Some(part) = pending.pop() {
            if inputs(part).is_disjoint(fast_species) {
                slow.multiply(part);
                continue;
            }

            let is_product = match part {
                Part::Formula(guard) => matches!(guard.kind(), CoreFormulaKind::And(..)),
                Part::Term(term) => {
                    matches!(term.kind(), CoreTermKind::Binary(Function::Multiply, ..))
                }
            };
            match part {
                _ if is_product => pending.extend(part.operands()),
                Part::Term(term)
                    if let CoreTermKind::Binary(Function::Divide, above, below) = term.kind()
                        && read_by(below).is_disjoint(fast_species) =>
                {
                    let one = CoreTerm::number(1.0, term.span());
                    slow.multiply(one.binary(Function::Divide, below).as_part());
                    pending.push(above.as_part());
                }
                _ => fast.multiply(part),
            }
        }

        let reads_fast = fast.guard.is_some() || fast.value.is_some();
        Self {
            slow: slow.term(reaction),
            fast: reads_fast.then(|| fast.term(reaction)),
        }
    }
}

impl Product {
    fn multiply(&mut self, part: CorePart) {
        match part {
            Part::Formula(next) => {
                let guard = self.guard.as_ref().map(|all| all.and(next));
                self.guard = Some(guard.unwrap_or_else(|| next.clone()));
            }
            Part::Term(next) => {
                let value = self.value.as_ref();
                let value = value.map(|all| all.binary(Function::Multiply, next));
                self.value = Some(value.unwrap_or_else(|| next.clone()));
            }
        }
    }

    fn term(self, reaction: &Reaction) -> CoreTerm {
        let [zero, one] = [0.0, 1.0].map(|value| CoreTerm::number(value, reaction.span));
        let value = self.value.unwrap_or(one);
        match self.guard {
            Some(guard) => CoreTerm::choice(&guard, &value, &zero),
            None => value,
        }
    }
}
