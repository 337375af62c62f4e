//! A model as far as it has been checked.

use std::collections::HashMap;

use super::checker::{Checker, RandomNumber, Surroundings};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::language::build::{
    DrawDeclaration, ModelDeclaration, OperandIndex, SignalKind, signal_value,
};
use crate::language::program::Operand;
use crate::language::signature::Expected;
use crate::language::syntax::ast::{Expr, Name};
use crate::stochastic::model::Distribution;

pub(super) struct Draft {
    pub declaration: ModelDeclaration,
    pub operands: Vec<Operand>,
    /// The index of each species, of which there may be thousands.
    pub indices: HashMap<String, usize>,
    /// False if a part was left out. It may have used a name whose own error was reported earlier.
    pub is_complete: bool,
}

impl Draft {
    pub fn new(name: &str) -> Self {
        Self {
            declaration: ModelDeclaration {
                name: name.into(),
                ..ModelDeclaration::default()
            },
            operands: Vec::new(),
            indices: HashMap::new(),
            is_complete: true,
        }
    }

    pub fn add(&mut self, operand: Operand) -> OperandIndex {
        self.operands.push(operand);
        OperandIndex(self.operands.len() - 1)
    }

    pub fn species_index(&self, name: &Name) -> Result<usize> {
        let model = &self.declaration;
        let index = self.indices.get(&name.text).copied();
        index.ok_or_else(|| {
            let message = format!("`{}` is not a species of `{}`", name.text, model.name);
            let hint = format!("declare it with `species {} = 0`", name.text);
            Diagnostic::error(name.span, message).hint(hint)
        })
    }
}

/// No script can write this name, since a backtick would end it.
fn draw_name(span: Span) -> String {
    format!("`draw {} {}", span.start, span.end)
}

impl Checker<'_> {
    /// The signal that stands for a call such as `geometric(b)`.
    pub(super) fn random_number(
        &mut self,
        distribution: Distribution,
        arguments: Vec<Operand>,
        span: Span,
    ) -> Option<Operand> {
        let Surroundings::Change(draws) = &mut self.surroundings else {
            let name = distribution.name();
            let message = format!("`{name}` stands only in a burst, or in what an event assigns");
            let hint = "write `0 -> geometric(5) P @ k`, or `at 10: P = binomial(P, 0.5)`";
            return self.fail(Diagnostic::error(span, message).hint(hint));
        };

        draws.push(RandomNumber {
            distribution,
            arguments,
            span,
        });
        let signal = signal_value(&draw_name(span), SignalKind::Real, None, span);
        Some(Operand::Constant(signal))
    }

    /// A term that changes the state, and so may hold random numbers.
    pub(super) fn change(
        &mut self,
        draft: &mut Draft,
        expr: &Expr,
        place: &str,
    ) -> Option<Operand> {
        self.surroundings = Surroundings::Change(Vec::new());
        let term = self.typed(expr, Expected::Term, place);

        let surroundings = std::mem::replace(&mut self.surroundings, Surroundings::Statement);
        if let Surroundings::Change(draws) = surroundings {
            for draw in draws {
                let arguments = draw.arguments.into_iter().map(|it| draft.add(it)).collect();
                draft.declaration.draws.push(DrawDeclaration {
                    name: draw_name(draw.span),
                    distribution: draw.distribution,
                    arguments,
                    span: draw.span,
                });
            }
        }
        term
    }
}
