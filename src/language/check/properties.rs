//! The formulas that a call of a built-in asks of a model.

use super::call::Matched;
use super::checker::Checker;
use crate::language::build::{Horizon, Operation};
use crate::language::program::Operand;
use crate::language::signature::{Expected, Signature};
use crate::language::value::Spanned;

impl Checker<'_> {
    /// Checks a call's formulas against each model that it is given.
    pub(super) fn check_models(&mut self, signature: &'static Signature, call: &Matched) {
        for name in ["model", "reduced", "full"] {
            if let Some(model) = call.value_of(signature, name) {
                self.check_properties(model, signature, call);
            }
        }
    }

    /// The formulas asked of a model read only its species, and say how long a run lasts.
    fn check_properties(
        &mut self,
        model: &Operand,
        signature: &'static Signature,
        call: &Matched,
    ) -> Option<()> {
        // Observed traces say how long a run lasts, so `infer` sees to that once it has them.
        let horizon = match ["duration", "observed"].map(|name| call.value_of(signature, name)) {
            [None, None] => Horizon::FromFormula,
            _ => Horizon::Given,
        };

        for (parameter, argument) in signature.required.iter().zip(&call.arguments) {
            let is_property = matches!(
                parameter.expected,
                Expected::Formula | Expected::Property | Expected::Properties | Expected::Objective
            );
            if !is_property && parameter.expected.item() != Some(Expected::Measurable) {
                continue;
            }
            for Spanned { value, span } in argument.value.as_ref()?.items(argument.span?) {
                // An expected value with no model is not known until the script runs.
                if value.ty().is_opaque() {
                    continue;
                }
                let operands = vec![model.clone(), value];
                self.build(Operation::CheckProperty(horizon), operands, span)?;
            }
        }
        Some(())
    }
}
