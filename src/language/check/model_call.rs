//! The calls that set a model's parameters, or its action.

use super::arguments::Parameters;
use super::checker::Checker;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::build::Operation;
use crate::language::program::Operand;
use crate::language::signature::Expected;
use crate::language::syntax::ast::{Argument, ExprKind};
use crate::logic::Sort;
use crate::stochastic::model::{Instance, Model};

impl Checker<'_> {
    /// `sir(ki: 0.2, kr in [0.005, 0.2])`, where `instance` is the outline of `callee`.
    pub(super) fn call_model(
        &mut self,
        callee: Operand,
        instance: &Instance,
        written: &[Argument],
        span: Span,
    ) -> Option<Operand> {
        let errors_before = self.error_count;
        let model = &instance.model;
        let mut names: Vec<&str> = model.parameters.iter().map(|each| &*each.name).collect();
        if !model.actions.is_empty() {
            names.push("action");
        }
        let parameters = Parameters {
            callee: &model.name,
            names,
            positional: model.parameters.len(),
        };

        let mut given = Vec::new();
        let mut operands = vec![Some(callee)];
        let matched = self.match_arguments(&parameters, written);
        for (index, argument) in matched.into_iter().enumerate() {
            let Some(argument) = argument else { continue };
            if index == model.parameters.len() {
                operands[0] = self.under_action(operands[0].clone(), model, argument);
                continue;
            }
            operands.push(self.model_argument(model, index, argument));
            given.push(self.given_argument(index, argument));
        }

        let operands = operands.into_iter().collect::<Option<_>>()?;
        let instance = self.build(Operation::CallModel(given), operands, span);
        instance.filter(|_| self.error_count == errors_before)
    }

    /// `action: treat`, with or without quotes.
    fn under_action(
        &mut self,
        callee: Option<Operand>,
        model: &Model,
        argument: &Argument,
    ) -> Option<Operand> {
        let (word, span) = match argument {
            Argument::Positional(value) | Argument::Named(_, value) => match &*value.kind {
                ExprKind::Name(word) | ExprKind::Text(word) => (word.as_str(), value.span),
                _ => ("", value.span),
            },
            Argument::Range(name, _) => ("", name.span),
        };

        let names = model.action_names();
        let Some(action) = names.iter().position(|name| *name == word) else {
            let error = Diagnostic::error(span, format!("this is no action of `{}`", model.name));
            return self.fail(error.choices(word, "its actions are", names));
        };
        self.index
            .mention(span, Some(model.species[model.actions[action]].span));
        self.build(Operation::UnderAction(action), vec![callee?], span)
    }

    fn model_argument(
        &mut self,
        model: &Model,
        index: usize,
        argument: &Argument,
    ) -> Option<Operand> {
        let parameter = &model.parameters[index];
        self.mention_parameter(argument, parameter.span);

        // PRISM's `const int` takes only whole numbers.
        let expected = match parameter.whole {
            true => Expected::Whole,
            false => Expected::Number,
        };

        match argument {
            Argument::Positional(value) | Argument::Named(_, value) => {
                let place = format!("the `{}` of `{}`", parameter.name, model.name);
                self.typed(value, expected, &place)
            }
            Argument::Range(name, range) => self.range(range, Sort::Number, name),
        }
    }
}
