//! Matches the arguments of a call to the parameters of a built-in, a template or a model.

use super::checker::Checker;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted, listed};
use crate::language::syntax::ast::Argument;

pub(super) struct Parameters<'a> {
    pub callee: &'a str,
    pub names: Vec<&'a str>,
    /// How many of them, from the first, may be given without a name.
    pub positional: usize,
}

/// Where errors about an argument point: at its name, if it has one.
pub(super) fn span_of(argument: &Argument) -> Span {
    match argument {
        Argument::Positional(value) => value.span,
        Argument::Named(name, _) | Argument::Range(name, _) => name.span,
    }
}

impl Checker<'_> {
    /// The argument for each parameter. One that fits none is reported and left out.
    pub(super) fn match_arguments<'c>(
        &mut self,
        parameters: &Parameters,
        arguments: &'c [Argument],
    ) -> Vec<Option<&'c Argument>> {
        let mut matched = vec![None; parameters.names.len()];
        let mut has_seen_name = false;

        for (position, argument) in arguments.iter().enumerate() {
            let span = span_of(argument);
            let index = match argument {
                Argument::Positional(_) if has_seen_name => Err(Diagnostic::error(
                    span,
                    "an argument without a name cannot follow a named one",
                )),
                Argument::Positional(_) => parameters.by_position(position, span),
                Argument::Named(name, _) | Argument::Range(name, _) => {
                    has_seen_name = true;
                    parameters.by_name(&name.text, span)
                }
            };

            match index {
                Ok(index) if matched[index].is_some() => {
                    let message = format!("`{}` is given twice", parameters.names[index]);
                    self.note(Diagnostic::error(span, message));
                }
                Ok(index) => matched[index] = Some(argument),
                Err(error) => self.note(error),
            }
        }
        matched
    }

    /// An argument with a name mentions the parameter that is declared at `parameter`.
    pub(super) fn mention_parameter(&mut self, argument: &Argument, parameter: Span) {
        if let Argument::Named(name, _) | Argument::Range(name, _) = argument {
            self.index.mention(name.span, Some(parameter));
        }
    }
}

impl Parameters<'_> {
    fn by_position(&self, position: usize, span: Span) -> Result<usize> {
        if position < self.positional {
            return Ok(position);
        }

        let callee = self.callee;
        let by_name = &self.names[self.positional..];
        if self.positional == 0
            && let Some(first) = by_name.first()
        {
            let error = Diagnostic::error(span, format!("`{callee}` takes its arguments by name"));
            return Err(error.hint(format!("write `{first}: ...`")));
        }

        let count = counted(self.positional, "argument");
        let error = Diagnostic::error(span, format!("`{callee}` takes {count} by position"));
        if by_name.is_empty() {
            Err(error)
        } else {
            Err(error.hint(format!("the others go by name: {}", listed(by_name, "and"))))
        }
    }

    fn by_name(&self, name: &str, span: Span) -> Result<usize> {
        let index = self.names.iter().position(|each| *each == name);
        index.ok_or_else(|| {
            let message = format!("`{}` has no parameter `{name}`", self.callee);
            Diagnostic::error(span, message).choices(name, "it takes", self.names.iter().copied())
        })
    }
}
