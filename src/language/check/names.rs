//! Defines names and resolves them, and guesses what an unknown one was meant to be.

use super::checker::{Checker, Surroundings};
use super::index::{Definition, Reach};
use super::primitives::{NAMED_TERMS, callees, forms_of, named_term};
use crate::base::diagnostic::{Diagnostic, Span, nearest};
use crate::language::build::Operation;
use crate::language::program::{Binding, Operand};
use crate::language::stdlib;
use crate::language::syntax::ast::Name;
use crate::language::syntax::foreign_word;
use crate::language::value::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Value,
    Call,
}

impl Checker<'_> {
    /// Defines one of the script's own names.
    pub(super) fn define(&mut self, name: &Name, binding: Binding) {
        let binding = binding.and_then(|value| self.named(name, value));
        self.add_to_index(name, &binding, Reach::File);
        self.scope.own.define_written(name, binding);
    }

    /// Defines a name that lasts until the end of the present template or model.
    pub(super) fn define_parameter(&mut self, name: &Name, value: Operand) {
        let binding = self.named(name, value);
        self.add_to_index(name, &binding, Reach::Statement);
        self.scope.parameters.define_written(name, binding);
    }

    fn add_to_index(&mut self, name: &Name, binding: &Binding, reach: Reach) {
        let definition = Definition {
            name: name.clone(),
            reach,
            ty: binding.as_ref().map(Operand::ty),
            outline: binding.as_ref().and_then(|value| self.outline(value)),
        };
        self.index.definitions.push(definition);
    }

    fn named(&mut self, name: &Name, value: Operand) -> Option<Operand> {
        // `_` would tell a reader nothing in an explanation or a learned formula.
        let keeps_its_name = matches!(value.ty(), Type::Signal | Type::Formula | Type::Template);
        if keeps_its_name && name.text != "_" {
            self.build(Operation::Define(name.text.clone()), vec![value], name.span)
        } else {
            Some(value)
        }
    }

    pub(super) fn name(&mut self, name: &str, span: Span) -> Option<Operand> {
        self.index.mention(span, self.scope.place_of_value(name));
        let value = match self.scope.value(name) {
            Some(binding) => binding.clone()?,
            None if let Some(term) = named_term(name, span) => {
                return Some(Operand::constant(term));
            }
            None => return self.unknown_name(name, span, Usage::Value),
        };

        if value.ty().is_term() || value.ty() == Type::Formula {
            self.build(Operation::Mention, vec![value], span)
        } else {
            Some(value)
        }
    }

    pub(super) fn unknown_name(&mut self, name: &str, span: Span, usage: Usage) -> Option<Operand> {
        if self.scope.is_incomplete {
            return None;
        }

        let error = match self.scope.value(name) {
            // A call has passed over it, since it is no template or model.
            Some(binding) => {
                let noun = binding.as_ref()?.ty().noun();
                Diagnostic::error(span, format!("`{name}` is {noun}, and cannot be called"))
            }
            None => Diagnostic::error(span, format!("`{name}` is not defined"))
                .hint(self.hint_for_unknown(name, usage)),
        };
        self.fail(error)
    }

    fn hint_for_unknown(&self, name: &str, usage: Usage) -> String {
        if let Some(builtin) = forms_of(self.builtins, name).next() {
            return format!(
                "declare a signal with `signal {name}: real`; the built-in is called as `{}`",
                builtin.signature().usage()
            );
        }
        if NAMED_TERMS.contains(&name) {
            return format!("`{name}` is not called: leave out the brackets");
        }
        if name == "_" {
            return "`_` is the last result, and there has been none".into();
        }
        if let Some(hint) = foreign_word(name) {
            return hint;
        }

        // A call of a library template's exact name is no typo. As a value, it may well be one.
        let module = stdlib::module_of(name);
        let similar = nearest(name, self.known_names(usage));
        match (usage, module, similar) {
            (Usage::Call, Some(module), _) => {
                format!("it is in the standard library: add `use std.{module}`")
            }
            (_, _, Some(similar)) => format!("did you mean `{similar}`?"),
            (Usage::Value, Some(module), None) => format!(
                "add `use std.{module}` for the template, or `signal {name}: real` for a column"
            ),
            (Usage::Call, None, None) => {
                "a template must be declared before it is called, and cannot call itself".into()
            }
            _ if matches!(
                self.surroundings,
                Surroundings::Rate(_) | Surroundings::Change(_)
            ) =>
            {
                "a rate can use the model's species and parameters, and numbers named with `let`"
                    .into()
            }
            _ => format!("if it is a column of the data, declare it with `signal {name}: real`"),
        }
    }

    fn known_names(&self, usage: Usage) -> Vec<&str> {
        const MAX_SEARCHES: usize = 100;

        let mut known = match usage {
            Usage::Value => NAMED_TERMS.to_vec(),
            Usage::Call => callees(self.builtins)
                .map(|callee| callee.signature().name)
                .collect(),
        };

        // Each search is over every name, and errors this late are not shown.
        if self.error_count < MAX_SEARCHES {
            for names in self.scope.layers() {
                let bindings = match usage {
                    Usage::Value => &names.values,
                    Usage::Call => &names.callables,
                };
                known.extend(bindings.keys().map(String::as_str));
            }
        }
        known
    }
}
