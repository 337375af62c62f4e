//! What each part of the driver uses to rewrite a model.

use std::collections::BTreeSet;

use crate::base::diagnostic::Span;
use crate::logic::{CoreFormula, CorePart, CoreTerm, CoreTermKind, Part};
use crate::stochastic::model::network::{Model, Role};
use crate::stochastic::model::reaction::Reaction;

/// A model on its way to being a plain one.
pub struct Lowering {
    pub model: Model,
    /// Where any of these holds, the stepper must hand over to the driver.
    pub stops: Vec<CoreFormula>,
}

impl Lowering {
    /// A slot of the driver's own, which starts at 0.
    pub fn slot(&mut self) -> usize {
        self.model.add_hidden(Role::Internal, Span::default())
    }

    /// The slots that some expressions read and that can change while the driver sleeps.
    pub fn moving_slots<'a>(&self, parts: impl Iterator<Item = CorePart<'a>>) -> Vec<usize> {
        let mut slots = BTreeSet::new();
        for part in parts {
            slots.append(&mut slots_of(part));
        }

        let species = &self.model.species;
        let slots = slots.into_iter();
        slots
            .filter(|slot| matches!(species[*slot].role, Role::Count | Role::Action))
            .collect()
    }

    /// Each stop is a reaction of its own, so that a stepper for large networks checks only those
    /// that an event touches.
    pub fn add_stops_as_reactions(&mut self) {
        let reactions = self.stops.iter().map(|stop| Reaction {
            name: String::new(),
            guard: stop.clone(),
            rate: number(f64::NAN),
            updates: Vec::new(),
            span: stop.span(),
        });
        self.model.reactions.extend(reactions);
    }
}

pub fn number(value: f64) -> CoreTerm {
    CoreTerm::number(value, Span::default())
}

pub fn input(slot: usize) -> CoreTerm {
    CoreTerm::input(slot, Span::default())
}

pub fn slots_of(part: CorePart) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut pending = vec![part];
    while let Some(part) = pending.pop() {
        if let Part::Term(term) = part
            && let CoreTermKind::Input(slot) = term.kind()
        {
            found.insert(*slot);
        }
        pending.extend(part.operands());
    }
    found
}

pub fn reads(part: CorePart, slot: usize) -> bool {
    match part {
        Part::Term(term) if let CoreTermKind::Input(own) = term.kind() => *own == slot,
        _ => part.has_signal() && part.operands().into_iter().any(|it| reads(it, slot)),
    }
}
