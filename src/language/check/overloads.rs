//! Which form of a built-in a call means, where several have its name.

use super::checker::Checker;
use super::primitives::{Callee, forms_of};
use crate::language::program::{Argument, Operand};
use crate::language::signature::Signature;
use crate::language::syntax::ast;

/// The built-ins of one name.
pub(super) struct Forms(Vec<Callee>);

impl Checker<'_> {
    pub(super) fn forms(&self, name: &str) -> Forms {
        Forms(forms_of(self.builtins, name).collect())
    }
}

impl Forms {
    /// The one that takes as many required arguments as these, or nearly.
    pub fn by_arguments(&self, written: &[ast::Argument]) -> Option<Callee> {
        let mut forms = self.0.iter();
        let fitting = forms.find(|it| fits(it.signature(), written));

        // If none fits, the errors are those of the form that comes nearest.
        let forms = self.0.iter();
        let nearest = forms.min_by_key(|it| misfit(it.signature(), written));
        fitting.or(nearest).copied()
    }

    /// Forms that take the same arguments as `callee` are told apart by the type of the first.
    pub fn by_type(
        &self,
        callee: Callee,
        written: &[ast::Argument],
        checked: &[Argument<Operand>],
    ) -> Callee {
        let Some(first) = checked.first().and_then(|it| it.value.as_ref()) else {
            return callee;
        };

        // With no option given, the forms need not have the same ones.
        let has_no_options = written.len() == callee.signature().required.len();
        let by_type = self.0.iter().find(|other| {
            let signature = other.signature();
            (signature.parameters().count() == checked.len() || has_no_options)
                && fits(signature, written)
                && signature
                    .required
                    .first()
                    .is_some_and(|it| it.expected.takes_opaque(first.ty()))
        });
        by_type.copied().unwrap_or(callee)
    }
}

/// Whether a form takes as many required arguments as are given, and knows all their names.
fn fits(signature: &Signature, arguments: &[ast::Argument]) -> bool {
    misfit(signature, arguments) == 0 && has_names(signature, arguments)
}

/// How many required arguments are missing, or are too many.
fn misfit(signature: &Signature, arguments: &[ast::Argument]) -> usize {
    let given = arguments.iter().filter(|each| !is_option(each, signature));
    given.count().abs_diff(signature.required.len())
}

fn has_names(signature: &Signature, arguments: &[ast::Argument]) -> bool {
    arguments.iter().all(|argument| match argument {
        ast::Argument::Named(name, _) => signature.parameters().any(|it| it.name == name.text),
        _ => true,
    })
}

fn is_option(argument: &ast::Argument, signature: &Signature) -> bool {
    let ast::Argument::Named(name, _) = argument else {
        return false;
    };
    let mut required = signature.required.iter();
    required.all(|parameter| parameter.name != name.text)
}
