//! A session inside another program, which takes values and not printed tables.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::builtins::Runtime;
use super::{Reporter, Session, showing};
use crate::base::diagnostic::{Result, Severity, Span};
use crate::base::table::Table;
use crate::language::check::{Call, Scope, Value};
use crate::language::syntax::ast::Name;
use crate::logic::spelled;

pub enum Answer {
    /// A table of one cell.
    Single(Rc<Table>),
    Table(Rc<Table>),
}

/// A state to go back to.
pub struct Mark {
    scope: Scope,
    exports: Vec<(Name, Value)>,
    files: usize,
    inputs: usize,
}

impl Session {
    pub fn mark(&self) -> Mark {
        let (files, inputs) = (self.sources.len(), self.transcript.inputs.len());
        Mark {
            scope: self.scope.clone(),
            exports: self.exports.clone(),
            files,
            inputs,
        }
    }

    pub fn rewind(&mut self, mark: Mark) {
        (self.scope, self.exports) = (mark.scope, mark.exports);
        self.sources.truncate(mark.files);
        self.transcript.inputs.truncate(mark.inputs);
    }

    /// Runs text whose relative paths start at `folder`.
    pub fn run_in(
        &mut self,
        folder: &Path,
        text: &str,
        reporter: &RefCell<dyn Reporter + '_>,
    ) -> Result<(), Severity> {
        self.run(
            self.input(text, folder.into()),
            &[],
            self.scope.clone(),
            None,
            reporter,
        )?;
        // No input is ever run in place of the last, so what it replaced can be freed.
        self.earlier = Scope::default();
        Ok(())
    }

    pub fn answer(&self, value: &Value) -> Answer {
        match value {
            Value::Object(_, object) if let Some(table) = showing::of_object(object) => {
                Answer::Table(table)
            }
            _ => Answer::Single(showing::of_value(value, &self.sources)),
        }
    }

    /// Runs `let name = builtin(arguments)` with `work` in place of the built-in. The arguments are
    /// thus checked, and errors placed, as in a script.
    pub(super) fn define(
        &mut self,
        name: &str,
        (builtin, arguments): (&str, &str),
        work: &dyn Fn(&Runtime, &Call) -> Result<Value>,
        reporter: &RefCell<dyn Reporter + '_>,
    ) -> Result<(), Severity> {
        let head = format!("let {} = ", spelled(name));
        let at = Span {
            file: self.sources.len(),
            start: head.len(),
            end: head.len(),
        };
        let file = self.input(&format!("{head}{builtin}({arguments})"), PathBuf::new());
        let (mut kept, mut scope) = (self.scope.clone(), self.scope.clone());
        scope.unshadow(builtin);
        self.run(file, &[], scope, Some((at, work)), reporter)?;
        kept.own.define(name, self.scope.value(name).flatten());
        (self.scope, self.earlier) = (kept, Scope::default());
        Ok(())
    }
}
