//! How large a model may be.

use super::event::Event;
use super::network::Model;
use super::reaction::Reaction;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{CorePart, CoreTerm, Part};

impl Model {
    pub const MAX_PARAMETERS: usize = 20_000;
    pub const MAX_SPECIES: usize = 10_000;
    pub const MAX_REACTIONS: usize = 20_000;
    pub const MAX_EVENTS: usize = 1_000;
    /// In all its expressions together, with every name written out.
    pub const MAX_OPERATORS: usize = 1_000_000;
    /// Far enough below 2^53 that a run's counts stay exact.
    pub const MAX_COUNT: f64 = 1e15;
    pub const COUNT_HINT: &str =
        "a count is a whole number from 0 to 1e15; `floor` and `max(0, ...)` can keep it one";
    /// Of one species on one side of a reaction.
    pub const MAX_COEFFICIENT: u32 = 1_000;

    /// Refuses a model that is past a limit. `span` is its declaration.
    pub fn check_size(&self, span: Span) -> Result<()> {
        let operators = self.operator_count()?;

        // A label is recorded as a species is, and costs as much.
        let signals = self.species.len() + self.labels.len() + self.terms.len();
        let sizes = [
            (self.parameters.len(), Self::MAX_PARAMETERS, "parameters"),
            (signals, Self::MAX_SPECIES, "species"),
            (self.reactions.len(), Self::MAX_REACTIONS, "reactions"),
            (self.events.len(), Self::MAX_EVENTS, "events"),
            (operators, Self::MAX_OPERATORS, "operators"),
        ];
        for (size, limit, what) in sizes {
            if size > limit {
                return Err(past_limit(span, limit, what));
            }
        }

        if self.visible_species().is_empty() {
            return Err(Diagnostic::error(span, "this model has no species"));
        }
        Ok(())
    }

    /// Fails if one expression has too many.
    pub(super) fn operator_count(&self) -> Result<usize> {
        let mut operators = 0;
        for expression in self.expressions() {
            operators += match expression {
                Part::Term(term) if !term.is_too_large() => term.size(),
                Part::Formula(condition) if !condition.is_too_large() => condition.size(),
                _ => return Err(too_large(expression.span())),
            };
        }
        Ok(operators)
    }

    pub fn expressions(&self) -> Vec<CorePart<'_>> {
        let defaults = self.parameters.iter().flat_map(|it| &it.default);
        let mut all: Vec<CorePart> = defaults.map(CoreTerm::as_part).collect();
        for species in &self.species {
            all.extend(species.range.iter().flatten().map(CoreTerm::as_part));
            all.push(species.initial.as_part());
        }
        all.extend(self.labels.iter().map(|label| label.condition.as_part()));
        all.extend(self.reactions.iter().flat_map(Reaction::expressions));
        all.extend(self.terms.iter().map(|named| named.term.as_part()));
        all.extend(self.events.iter().flat_map(Event::expressions));
        all.extend(self.diffusion.iter().map(|it| it.rate.as_part()));
        let arguments = self.draws.iter().flat_map(|draw| &draw.arguments);
        all.extend(arguments.map(CoreTerm::as_part));
        all
    }
}

pub fn past_limit(span: Span, limit: usize, what: &str) -> Diagnostic {
    let message = format!("this model is past the limit of {limit} {what}");
    Diagnostic::error(span, message)
}

pub fn too_large(span: Span) -> Diagnostic {
    let message = format!(
        "written out, this expression is past the limit of {} operators or {} levels of nesting",
        CoreTerm::MAX_NODES,
        CoreTerm::MAX_DEPTH
    );
    Diagnostic::error(span, message)
}
