//! An experiment is `cluster(project(traces, template), method, scaling:)`, written as a form.

use super::call::Matched;
use super::checker::Checker;
use crate::base::diagnostic::Diagnostic;
use crate::language::program::{Argument, Operand};
use crate::language::syntax::ast::{Expr, Name};

const KEYS: [&str; 4] = ["traces", "project", "cluster", "scaling"];
const REQUIRED_KEYS: usize = 3;

impl Checker<'_> {
    pub(super) fn experiment(&mut self, name: &Name, entries: &[(Name, Expr)]) -> Option<Operand> {
        let errors_before = self.error_count;
        let values = self.experiment_entries(entries);

        let mut required = values[..REQUIRED_KEYS].iter();
        if let Some(missing) = required.position(|value| value.span.is_none()) {
            // A misspelt entry has been reported, and is probably the missing one.
            if self.error_count == errors_before {
                let message = format!("this experiment is missing its `{}:` entry", KEYS[missing]);
                self.note(Diagnostic::error(name.span, message));
            }
            return None;
        }

        // These go straight to the built-ins, so a script's own `project` or `cluster` does not
        // change what an experiment means.
        let [traces, template, method, scaling] = values;
        let template_span = template.span?;
        let project = Matched {
            arguments: vec![traces, template],
            is_sound: self.error_count == errors_before,
        };
        // Nothing is written for the projection, so its errors stand at the template.
        let points = Argument {
            value: self.invoke(
                self.forms("project").by_arguments(&[])?,
                project,
                template_span,
            ),
            span: Some(template_span),
        };

        let cluster = Matched {
            arguments: vec![points, method, scaling],
            is_sound: self.error_count == errors_before,
        };
        self.invoke(self.forms("cluster").by_arguments(&[])?, cluster, name.span)
    }

    /// The value for each of the keys.
    fn experiment_entries(&mut self, entries: &[(Name, Expr)]) -> [Argument<Operand>; KEYS.len()] {
        let mut values = [Argument::ABSENT; KEYS.len()];
        for (key, expr) in entries {
            let Some(index) = KEYS.iter().position(|each| *each == key.text) else {
                let message = format!("an experiment has no entry `{}`", key.text);
                let error = Diagnostic::error(key.span, message);
                self.note(error.choices(&key.text, "its entries are", KEYS));
                continue;
            };

            if values[index].span.is_some() {
                let message = format!("`{}` is given twice", key.text);
                self.note(Diagnostic::error(key.span, message));
            } else {
                values[index] = Argument {
                    value: self.expression(expr),
                    span: Some(expr.span),
                };
            }
        }
        values
    }
}
