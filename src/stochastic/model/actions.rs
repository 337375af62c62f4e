//! The choices that a model leaves to a policy.

use super::instance::Instance;
use super::network::Model;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::CoreTerm;

impl Model {
    pub fn action_names(&self) -> Vec<&str> {
        let names = self.actions.iter().map(|slot| &*self.species[*slot].name);
        names.collect()
    }

    /// Makes the action with this index the one that is true in a state.
    pub fn set_action(&self, counts: &mut [f64], action: usize) {
        for (index, slot) in self.actions.iter().enumerate() {
            counts[*slot] = f64::from(index == action);
        }
    }

    /// The model that always takes one action, and so leaves no choice.
    pub fn under_action(&self, action: usize) -> Self {
        let mut model = self.clone();
        for (index, slot) in std::mem::take(&mut model.actions).into_iter().enumerate() {
            let species = &mut model.species[slot];
            species.initial = CoreTerm::number(f64::from(index == action), species.span);
        }
        model
    }
}

impl Instance {
    /// Fails if nothing says which action is taken.
    pub fn check_decided(&self, span: Span) -> Result<()> {
        let Some(first) = self.model.action_names().first().copied() else {
            return Ok(());
        };

        let model = &self.model.name;
        let message = format!("`{model}` has actions and no policy, so it cannot be run");
        Err(Diagnostic::error(span, message).hint(format!(
            "learn one with `policy({model}, formula)`, or keep to one action with `{model}(action: {first})`"
        )))
    }
}
