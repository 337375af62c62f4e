//! A program's statements and steps.

use super::builtin::{Argument, Builtin};
use super::operand::Operand;
use super::scope::Scope;
use crate::base::diagnostic::Span;
use crate::language::build::Operation;
use crate::language::signature::FileKind;
use crate::language::syntax::ast::Name;

pub struct Program {
    pub statements: Vec<Statement>,
    /// The names that the program leaves to the next input.
    pub scope: Scope,
    pub exports: Vec<Export<Operand>>,
    /// The model files that checking has read, as the script names them.
    pub model_paths: Vec<FileUse>,
}

/// The steps of a `use` are those of the whole file that it imports.
pub struct Statement {
    pub steps: Vec<Step>,
    pub output: Option<Output>,
}

/// What a query or an experiment prints.
pub struct Output {
    /// The query's text, or the experiment's name.
    pub title: String,
    pub value: Operand,
}

/// The nth step of a program fills slot n.
pub struct Step {
    pub action: Action,
    pub span: Span,
}

pub enum Action {
    Build {
        operation: Box<Operation>,
        operands: Vec<Operand>,
    },
    Call(Call),
}

pub struct Call {
    pub builtin: &'static Builtin,
    /// One for each parameter of the signature, in order.
    pub arguments: Vec<Argument<Operand>>,
}

/// What a name stood for when `export` named it.
#[derive(Clone)]
pub struct Export<T> {
    pub name: Name,
    pub value: T,
}

/// Some text that serves as a path.
pub struct FileUse {
    pub path: String,
    pub kind: FileKind,
    /// A relative path starts from the folder of this span's script.
    pub span: Span,
}

impl Program {
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.statements
            .iter()
            .flat_map(|statement| &statement.steps)
    }

    /// Every operand that a run reads, as often as it reads it.
    pub fn operands(&self) -> Vec<&Operand> {
        let mut operands = Vec::new();
        for step in self.steps() {
            match &step.action {
                Action::Build { operands: own, .. } => operands.extend(own),
                Action::Call(call) => {
                    operands.extend(call.arguments.iter().flat_map(|argument| &argument.value));
                }
            }
        }

        for statement in &self.statements {
            operands.extend(statement.output.iter().map(|output| &output.value));
        }
        // These are read last, which keeps their slots filled to the end.
        operands.extend(self.exports.iter().map(|export| &export.value));
        operands.extend(self.scope.operands());
        operands
    }
}

impl Step {
    /// The files that it reads or writes.
    pub fn files(&self) -> Vec<FileUse> {
        let Action::Call(call) = &self.action else {
            return Vec::new();
        };

        let mut files = Vec::new();
        for (parameter, argument) in call.builtin.signature.parameters().zip(&call.arguments) {
            let (Some(kind), Some(value)) = (parameter.file, &argument.value) else {
                continue;
            };
            let items = value.items(self.span);
            for path in items.iter().filter_map(|item| item.value.as_text()) {
                files.push(FileUse {
                    path: path.into(),
                    kind,
                    span: self.span,
                });
            }
        }
        files
    }
}
