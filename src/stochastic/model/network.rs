//! A model as guarded reactions, whichever language it was written in.
//!
//! In its terms a `Parameter` is one of its parameters, and an `Input` is the value of a slot
//! of the state, such as the count of a species. None has a temporal operator.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::draw::Draw;
use super::event::Event;
use super::policy::Control;
use super::reaction::{Reaction, Update};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Result, Span};
use crate::base::graph::Graph;
use crate::logic::{CoreFormula, CoreTerm, CoreTermKind, Function};

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub name: String,
    /// A default mentions only the parameters before its own.
    pub parameters: Vec<Parameter>,
    /// The slots of the state. Those that are signals come first.
    pub species: Vec<Species>,
    pub reactions: Vec<Reaction>,
    pub labels: Vec<Label>,
    pub terms: Vec<NamedTerm>,
    /// The slots of the actions among which a policy chooses. One of them is 1.
    pub actions: Vec<usize>,
    pub control: Option<Arc<Control>>,
    pub events: Vec<Event>,
    pub draws: Vec<Draw>,
    pub rewards: Vec<Reward>,
    /// With these it is an abstraction.
    pub fast: Option<Fast>,
    /// It has no effect until the model is repeated over a graph.
    pub diffusion: Vec<Diffusion>,
    pub places: Option<Places>,
}

#[derive(Clone, Debug)]
pub struct Diffusion {
    pub species: usize,
    /// That of one molecule along an edge of length 1. It reads the state where the molecule is.
    pub rate: CoreTerm,
    pub span: Span,
}

/// How a model was made by repeating another over a graph.
#[derive(Clone, Debug)]
pub struct Places {
    pub graph: Arc<Graph>,
    /// The model of one place.
    pub local: Arc<Model>,
    /// Where the copies of each of its slots begin. They are in the order of the places.
    pub first_slots: Vec<usize>,
    /// The place at which formulas are asked. With none, they must hold at all.
    pub focus: Option<usize>,
    /// The time between the states that formulas see. With none, they see every event.
    pub every: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub default: Option<CoreTerm>,
    /// Whether it takes only whole numbers.
    pub whole: bool,
    pub span: Span,
}

/// What a slot of the state holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A whole number.
    Count,
    /// 1 while the action is taken, and otherwise 0.
    Action,
    /// Any finite number, which only events change.
    Variable,
    /// The time. A stepper writes it just before the updates of a reaction.
    Time,
    /// A number from 0 and below 1, which a stepper draws at the same point.
    Uniform,
    /// Anything else that a run must keep.
    Internal,
}

/// A slot of the state.
#[derive(Clone, Debug)]
pub struct Species {
    pub name: String,
    pub role: Role,
    pub boolean: bool,
    pub initial: CoreTerm,
    /// The least and greatest count. With none it is a count from 0, which guards keep there.
    pub range: Option<[CoreTerm; 2]>,
    pub span: Span,
}

/// A named condition on the state, which is a signal as a species is.
#[derive(Clone, Debug)]
pub struct Label {
    pub name: String,
    pub condition: CoreFormula,
}

/// A `let` or an assignment rule, which is a signal too. Other terms have it written out.
#[derive(Clone, Debug)]
pub struct NamedTerm {
    pub name: String,
    pub term: CoreTerm,
}

/// A fault in a reward stops only the query that asks for it.
#[derive(Clone, Debug)]
pub struct Reward {
    pub name: String,
    pub in_state: Result<CoreTerm>,
    /// What is earned in a unit of time, on average, by the state and by the firings from it.
    pub over_time: Result<CoreTerm>,
}

/// The reactions that are taken to be always at their equilibrium.
#[derive(Clone, Debug)]
pub struct Fast {
    pub reactions: Vec<usize>,
    /// The greatest share by which the rate of another reaction may be off.
    pub tolerance: f64,
    /// The call that made the abstraction.
    pub span: Span,
}

impl Role {
    pub fn is_signal(self) -> bool {
        matches!(self, Self::Count | Self::Action | Self::Variable)
    }
}

impl Model {
    /// Whether it has only reactions, whose rates and updates follow from the state alone.
    pub fn is_homogeneous(&self) -> bool {
        self.events.is_empty() && self.draws.is_empty() && self.time_slot().is_none()
    }

    /// The slots that are signals.
    pub fn visible_species(&self) -> &[Species] {
        &self.species[..self.species.partition_point(|it| it.role.is_signal())]
    }

    /// The slots that a stepper fills before the updates of a reaction, in that order.
    pub fn scratch(&self) -> impl Iterator<Item = (usize, Role)> {
        let first = self.visible_species().len();
        let hidden = (first..).zip(self.species[first..].iter().map(|it| it.role));
        hidden.filter(|(_, role)| matches!(role, Role::Time | Role::Uniform))
    }

    pub fn time_slot(&self) -> Option<usize> {
        let mut scratch = self.scratch();
        scratch.find_map(|(slot, role)| (role == Role::Time).then_some(slot))
    }

    /// The term that reads the time. Its slot is added if there is none.
    pub fn time(&mut self, span: Span) -> CoreTerm {
        let slot = self.time_slot();
        let slot = slot.unwrap_or_else(|| self.add_hidden(Role::Time, span));
        CoreTerm::input(slot, span)
    }

    /// Adds a slot that is no signal and starts at 0.
    pub fn add_hidden(&mut self, role: Role, span: Span) -> usize {
        self.species.push(Species::hidden(role, span));
        self.species.len() - 1
    }

    /// Whether a dose or a burst is just this parameter, which must then be whole.
    pub fn is_amount(&self, parameter: &str) -> bool {
        let of_events = self.events.iter().flat_map(|event| &event.updates);
        let updates = of_events.chain(self.reactions.iter().flat_map(|it| &it.updates));
        let counts = updates.filter(|it| self.species[it.species].role == Role::Count);

        let amounts = counts.map(|update| match update.count.kind() {
            CoreTermKind::Binary(Function::Add | Function::Subtract, _, amount) => amount,
            _ => &update.count,
        });
        let mut parameters = amounts.filter_map(|amount| amount.as_part().parameter());
        parameters.any(|index| self.parameters[index].name == parameter)
    }

    /// Makes a reaction add some more of a species.
    pub fn add_burst(&mut self, reaction: usize, species: usize, size: &CoreTerm) {
        let span = size.span();
        let reaction = &mut self.reactions[reaction];
        let unchanged = CoreTerm::input(species, span);
        let count = reaction.update_of(species).unwrap_or(&unchanged);
        let count = count.binary(Function::Add, size);
        reaction.updates.retain(|update| update.species != species);
        reaction.updates.push(Update { species, count });

        // No guard keeps this count whole and from 0, so a run must check it.
        let ends = [0.0, Self::MAX_COUNT].map(|end| CoreTerm::number(end, span));
        self.species[species].range.get_or_insert(ends);
    }

    /// `S = 95, I = 5`, with the species of one reaction first if there are many.
    pub fn state_text(&self, counts: &[f64], reaction: &Reaction) -> String {
        self.counts_text(counts, &reaction.species())
    }

    /// The same, with any species first.
    pub fn counts_text(&self, counts: &[f64], involved: &BTreeSet<usize>) -> String {
        const MAX_SHOWN: usize = 12;

        let mut order: Vec<usize> = (0..self.visible_species().len()).collect();
        let is_cut = order.len() > MAX_SHOWN;
        if is_cut {
            // The sort is stable, so each group stays in the model's order.
            order.sort_by_key(|species| !involved.contains(species));
            order.truncate(MAX_SHOWN);
        }

        let mut parts: Vec<String> = order
            .iter()
            .map(|index| self.species[*index].text_at(counts[*index]))
            .collect();
        if is_cut {
            parts.push("...".into());
        }
        parts.join(", ")
    }
}

impl Species {
    pub fn new(name: &str, role: Role, initial: CoreTerm, span: Span) -> Self {
        Self {
            name: name.into(),
            role,
            boolean: role == Role::Action,
            initial,
            range: None,
            span,
        }
    }

    pub fn hidden(role: Role, span: Span) -> Self {
        Self::new("", role, CoreTerm::number(0.0, span), span)
    }

    fn text_at(&self, count: f64) -> String {
        if self.boolean {
            format!("{} = {}", self.name, count != 0.0)
        } else {
            format!("{} = {}", self.name, shortest(count))
        }
    }
}
