//! One way in which a model's state can change.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::diagnostic::Span;
use crate::logic::{CoreFormula, CorePart, CoreTerm, CoreTermKind, Function, Part, Relation};

#[derive(Clone, Debug)]
pub struct Reaction {
    /// How messages and tables name it.
    pub name: String,
    pub guard: CoreFormula,
    /// The whole propensity, where the guard holds.
    pub rate: CoreTerm,
    /// One for each species that changes.
    pub updates: Vec<Update>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub species: usize,
    /// The new count, as a term over the old state.
    pub count: CoreTerm,
}

/// Some of one species, as in `2 A`. In a model, a species is its index.
#[derive(Clone, Copy, Debug)]
pub struct Amount<Species = usize> {
    pub species: Species,
    pub coefficient: u32,
}

impl Update {
    /// What it adds to the count, if that is the same whole number in every state.
    pub fn constant_change(&self) -> Option<i32> {
        let CoreTermKind::Binary(function, count, amount) = self.count.kind() else {
            return None;
        };
        let change = match function {
            Function::Add => amount.literal()?,
            Function::Subtract => -amount.literal()?,
            _ => return None,
        };

        let is_own = *count.kind() == CoreTermKind::Input(self.species);
        (is_own && f64::from(change as i32) == change).then_some(change as i32)
    }
}

impl Reaction {
    pub const FAILURE_HINT: &str =
        "PRISM refuses this too; guard it, or for a power write `2.0` for `2`";

    pub const RATE_HINT: &str =
        "a rate is a finite number from 0; `max(0, ...)` or a condition can guard it";

    /// A reaction that needs and uses up some species, and makes others.
    pub fn of_species(
        name: String,
        reactants: &[Amount],
        products: &[Amount],
        rate: CoreTerm,
        span: Span,
    ) -> Self {
        let needs = reactants.iter().map(|reactant| {
            let needed = CoreTerm::number(reactant.coefficient.into(), span);
            CoreTerm::input(reactant.species, span).compare(Relation::AtLeast, &needed)
        });
        let guard = needs.reduce(|all, next| all.and(&next));

        let mut changes = BTreeMap::new();
        for (side, sign) in [(reactants, -1.0), (products, 1.0)] {
            for amount in side {
                let change = changes.entry(amount.species).or_insert(0.0);
                *change += sign * f64::from(amount.coefficient);
            }
        }

        // A catalyst stands on both sides, and needs no update.
        changes.retain(|_, change| *change != 0.0);
        let updates = changes.into_iter().map(|(species, change)| {
            let change = CoreTerm::number(change, span);
            let count = CoreTerm::input(species, span).binary(Function::Add, &change);
            Update { species, count }
        });

        Self {
            name,
            guard: guard.unwrap_or_else(|| CoreFormula::truth(true, span)),
            rate,
            updates: updates.collect(),
            span,
        }
    }

    /// Whether it only stops a run, in the states where an expression of the model has no value.
    /// Its name is then the cause.
    pub fn is_failure(&self) -> bool {
        self.updates.is_empty() && self.rate.literal().is_some_and(f64::is_nan)
    }

    /// The new count of a species, if the reaction changes it.
    pub fn update_of(&self, species: usize) -> Option<&CoreTerm> {
        let update = self.updates.iter().find(|it| it.species == species)?;
        Some(&update.count)
    }

    pub fn expressions(&self) -> impl Iterator<Item = CorePart<'_>> {
        let counts = self.updates.iter().map(|update| update.count.as_part());
        [self.guard.as_part(), self.rate.as_part()]
            .into_iter()
            .chain(counts)
    }

    /// The species that it reads or changes.
    pub fn species(&self) -> BTreeSet<usize> {
        let mut found: BTreeSet<usize> = self.updates.iter().map(|it| it.species).collect();
        let mut pending: Vec<CorePart> = self.expressions().collect();
        while let Some(part) = pending.pop() {
            if let Part::Term(term) = part
                && let CoreTermKind::Input(species) = term.kind()
            {
                found.insert(*species);
            }
            pending.extend(part.operands());
        }
        found
    }
}

/// 1 where a condition holds, and 0 elsewhere.
pub fn indicator(condition: &CoreFormula) -> CoreTerm {
    let [zero, one] = [0.0, 1.0].map(|value| CoreTerm::number(value, condition.span()));
    CoreTerm::choice(condition, &one, &zero)
}
