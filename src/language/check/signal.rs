//! `signal x, y: real`

use super::checker::Checker;
use crate::base::diagnostic::Diagnostic;
use crate::language::build::{Operation, SignalKind};
use crate::language::program::Operand;
use crate::language::signature::Expected;
use crate::language::syntax::ast::{Expr, Name};

impl Checker<'_> {
    /// `column` is the word `from` and what follows it.
    pub(super) fn signals(&mut self, names: &[Name], kind: &Name, column: Option<&(Name, Expr)>) {
        if names.len() > 1
            && let Some((word, _)) = column
        {
            let message = "`from` gives the column of one signal; declare each on its own line";
            self.note(Diagnostic::error(word.span, message));
        }

        // A name is defined even if its declaration is wrong, so that its uses raise no more
        // errors.
        for name in names {
            let signal = self.signal(name, kind, column);
            self.define(name, signal);
        }
    }

    fn signal(
        &mut self,
        name: &Name,
        kind: &Name,
        column: Option<&(Name, Expr)>,
    ) -> Option<Operand> {
        let kind = match kind.text.as_str() {
            "real" => SignalKind::Real,
            "held" => SignalKind::Held,
            "linear" => SignalKind::Linear,
            "bool" => SignalKind::Bool,
            "text" => SignalKind::Text,
            other => {
                let message = format!(
                    "a signal is `real`, `linear`, `held`, `bool` or `text`, not `{other}`"
                );
                let error = Diagnostic::error(kind.span, message);
                return self.fail(error.hint("every number, whole or not, is `real`"));
            }
        };

        let mut operands = Vec::new();
        if let Some((word, column)) = column {
            // `from` is no reserved word, so the grammar takes any name here.
            if word.text != "from" {
                let message = format!("expected `from`, found `{}`", word.text);
                return self.fail(Diagnostic::error(word.span, message));
            }
            operands.push(self.typed(column, Expected::Column, "`from`")?);
        }

        let operation = Operation::Signal {
            name: name.text.clone(),
            kind,
        };
        self.build(operation, operands, name.span)
    }
}
