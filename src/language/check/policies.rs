//! The model of a saved policy. A `.policy` file holds none, so the script must have it.

use super::checker::Checker;
use crate::base::diagnostic::{Diagnostic, Span, listed};
use crate::language::program::{Argument, Operand};
use crate::language::value::{Type, Value};
use crate::stochastic::model::Setting;

impl Checker<'_> {
    /// The outline of what `open` gives, if it has one. A policy's `model` is filled in if it was left out.
    pub(super) fn outline_of_saved(
        &mut self,
        ty: Type,
        model: &mut Argument<Operand>,
        span: Span,
    ) -> Option<Option<Value>> {
        match (ty, model.span) {
            (Type::Model, Some(_)) => {}
            (Type::Model, None) => model.value = Some(self.sole_model_with_actions(span)?),
            (_, None) => return Some(None),
            (_, Some(given)) => {
                return self.fail(Diagnostic::error(
                    given,
                    "`model:` goes only with a `.policy` file",
                ));
            }
        }

        let Value::Model(instance) = self.outline(model.value.as_ref()?)? else {
            return None;
        };
        let mut outline = instance.under_any_policy();
        if model.span.is_none() {
            // The file has the values of the parameters.
            outline.settings.fill(Setting::Value(f64::NAN));
        }
        Some(Some(outline.into()))
    }

    fn sole_model_with_actions(&mut self, span: Span) -> Option<Operand> {
        let mut found: Vec<(String, Operand)> = Vec::new();
        for (name, binding) in self.scope.layers().into_iter().flat_map(|it| &it.callables) {
            // Under any other name it is only the same model, with other settings.
            if let Some(operand) = binding
                && let Some(Value::Model(instance)) = self.outline(operand)
                && instance.model.name == *name
                && !instance.model.actions.is_empty()
            {
                found.push((name.clone(), operand.clone()));
            }
        }
        found.sort_by(|(a, _), (b, _)| a.cmp(b));

        let error = match &found[..] {
            [(_, operand)] => return Some(operand.clone()),
            // An earlier error may be why there is none.
            [] if self.error_count > 0 => return None,
            [] => Diagnostic::error(
                span,
                "a policy needs its model, and none with actions has been declared",
            )
            .hint("declare or import the model above this line"),
            [(first, _), ..] => {
                let names = listed(found.iter().map(|(name, _)| name), "or");
                Diagnostic::error(span, format!("this policy could be for {names}"))
                    .hint(format!("say which, as in `model: {first}`"))
            }
        };
        self.fail(error)
    }
}
