//! The choices that a model leaves to a policy.

use std::sync::Arc;

use super::instance::{Instance, Setting};
use super::network::Model;
use super::policy::{Control, Policy};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{CoreTerm, CoreTermKind, Function};

impl Model {
    pub fn action_names(&self) -> Vec<&str> {
        let names = self.actions.iter().map(|slot| &*self.species[*slot].name);
        names.collect()
    }

    pub fn is_action(&self, term: &CoreTerm) -> bool {
        matches!(term.kind(), CoreTermKind::Input(slot) if self.actions.contains(slot))
    }

    /// The most that one event can move a count. It is infinite if that is not known.
    pub fn longest_jump(&self) -> f64 {
        let mut longest = if self.is_homogeneous() {
            0.0
        } else {
            f64::INFINITY
        };
        for update in self.reactions.iter().flat_map(|it| &it.updates) {
            let jump = match update.count.kind() {
                CoreTermKind::Binary(Function::Add, count, change)
                    if *count.kind() == CoreTermKind::Input(update.species) =>
                {
                    change.literal()
                }
                _ => None,
            };
            longest = jump.map_or(f64::INFINITY, f64::abs).max(longest);
        }
        longest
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
        model.control = None;
        for (index, slot) in std::mem::take(&mut model.actions).into_iter().enumerate() {
            let species = &mut model.species[slot];
            species.initial = CoreTerm::number(f64::from(index == action), species.span);
        }
        model
    }
}

impl Instance {
    /// The same under a policy, in place of any that it had.
    pub fn under(&self, control: Control) -> Self {
        let model = Model {
            control: Some(Arc::new(control)),
            ..Model::clone(&self.model)
        };
        Self {
            model: Arc::new(model),
            settings: self.settings.clone(),
        }
    }

    /// What the checker knows of a model whose policy only the run will give.
    pub fn under_any_policy(&self) -> Self {
        self.under(Control::of(Policy::constant(0)))
    }

    /// The same with the values that its policy was found at, for the parameters of those names.
    pub fn at_parameters_of_policy(mut self) -> Self {
        let model = self.model.clone();
        let saved = model
            .control
            .iter()
            .flat_map(|it| &it.provenance.parameters);
        for (name, value) in saved {
            let index = model.parameters.iter().position(|it| it.name == *name);
            // A default that comes to the same stays one, and so still follows what it reads.
            if let Some(index) = index.filter(|it| self.parameter_values(&[])[*it] != *value) {
                self.settings[index] = Setting::Value(*value);
            }
        }
        self
    }

    /// Fails unless there is something for a policy to choose.
    pub fn check_has_actions(&self, span: Span) -> Result<()> {
        if !self.model.actions.is_empty() {
            return Ok(());
        }
        let message = format!(
            "`{}` has no actions for a policy to choose among",
            self.model.name
        );
        let hint =
            "declare them as in `action wait, treat`, and read them in rates: `if(treat, 2, 1)`";
        Err(Diagnostic::error(span, message).hint(hint))
    }

    /// Fails if nothing says which action is taken.
    pub fn check_decided(&self, span: Span) -> Result<()> {
        let first = self.model.action_names().first().copied();
        let Some(first) = first.filter(|_| self.model.control.is_none()) else {
            return Ok(());
        };

        let model = &self.model.name;
        let message = format!("`{model}` has actions and no policy, so it cannot be run");
        Err(Diagnostic::error(span, message).hint(format!(
            "learn one with `policy({model}, formula)`, or keep to one action with `{model}(action: {first})`"
        )))
    }
}
