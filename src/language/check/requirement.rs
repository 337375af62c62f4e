//! `requirement name = formula`, and the named formulas that built-ins take.

use super::checker::Checker;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::build::Operation;
use crate::language::program::{Declared, Operand};
use crate::language::signature::Expected;
use crate::language::syntax::ast::{Expr, Name};
use crate::language::value::{Spanned, Value};
use crate::logic::{Formula, one_line, spelled};

impl Checker<'_> {
    /// Defines the name as a formula, and gives that formula.
    pub(super) fn requirement(&mut self, name: &Name, text: &str, expr: &Expr) -> Option<Operand> {
        let formula = self.typed(expr, Expected::Formula, "a requirement");
        self.define(name, formula.clone());
        self.warn_if_repeated(name);

        let named = self.scope.own.values[&name.text].clone();
        let operation = Operation::Requirement {
            name: name.text.clone(),
            text: text.into(),
        };
        let binding = named.and_then(|named| self.build(operation, vec![named], name.span));

        self.scope.require(Declared {
            name: name.clone(),
            binding,
        });
        formula
    }

    /// A later input may correct a requirement. Within one, the first would go untested unnoticed.
    fn warn_if_repeated(&mut self, name: &Name) {
        let Some(first) = self.requirement_spans.insert(name.text.clone(), name.span) else {
            return;
        };

        let message = format!("this replaces the earlier requirement `{}`", name.text);
        let warning = Diagnostic::warning(name.span, message)
            .label(first, "which is declared here")
            .hint("give each its own name, if both are to be tested");
        self.note(warning);
    }

    /// The list that a call at `span` gets when it names no requirement.
    pub(super) fn every_requirement(&mut self, callee: &str, span: Span) -> Option<Operand> {
        // An earlier error may be why there is none.
        if self.scope.requirements.is_empty() && self.error_count == 0 {
            let message = format!("`{callee}` is given no requirement, and none has been declared");
            let hint = "declare one above it, as in `requirement slow = G speed < 30`";
            return self.fail(Diagnostic::error(span, message).hint(hint));
        }

        let declared = self.scope.requirements.iter();
        let items = declared.map(|each| Some(Spanned::new(each.binding.clone()?, each.name.span)));
        items.collect::<Option<_>>().map(Operand::List)
    }

    /// Any formula as a requirement, which is called what stands at `span`.
    pub(super) fn as_requirement(&mut self, formula: Operand, span: Span) -> Option<Operand> {
        let Some(Value::Formula(outline)) = self.outline(&formula) else {
            return None;
        };
        let written = match self.sources.get(span) {
            Some(text) if !text.is_empty() => one_line(text),
            _ => outline.reading(),
        };

        let name = match outline.label() {
            Some(label) if spelled(label) == written => label.into(),
            _ => written,
        };
        let text = self.declared_text(&name, &outline).unwrap_or_default();
        self.build(Operation::Requirement { name, text }, vec![formula], span)
    }

    /// The name may have been given to another formula since, which the text is not about.
    fn declared_text(&self, name: &str, formula: &Formula) -> Option<String> {
        let mut declared = self.scope.requirements.iter();
        let namesake = declared.find(|each| each.name.text == name)?;

        match self.outline(namesake.binding.as_ref()?)? {
            Value::Requirement(found) if found.formula == *formula => Some(found.text.clone()),
            _ => None,
        }
    }
}
