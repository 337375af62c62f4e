//! Checks names, types, kinds and polarity, and lowers a script to the core logic.
//!
//! A script passes through here twice. The first time the host runs nothing, and each result of
//! a built-in is a placeholder of its type; so the whole script is checked before any of it runs.
//! The second time the host does the work, and what was learned from data is checked like
//! anything that was written. This part knows nothing of data or of Cranelift.

mod call;
mod coerce;
mod declaration;
mod expression;
mod import;
mod model;
mod polarity;
mod primitives;
mod scope;
mod signature;
mod value;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use polarity::signature;
pub use primitives::SIGNATURES as PRIMITIVES;
use scope::Names;
pub use scope::Scope;
pub use signature::{Call, Given, Signature};
pub use value::{Object, Type, Value};

use crate::base::diagnostic::{Diagnostic, Result, Severity, SourceFile, Sources};
use crate::language::syntax::ast::{Name, Statement, StatementKind};
use crate::logic::Expr;

/// Everything outside the language itself.
pub trait Host {
    fn signatures(&self) -> Vec<&'static Signature>;

    /// A script, and a path that is the same however the script is reached.
    fn read(&self, path: &Path) -> std::io::Result<(PathBuf, SourceFile)>;

    /// Some text has served as a path that starts at `folder`.
    fn note_path(&mut self, path: &str, folder: &Path);

    /// The result of a built-in, or `None` while the script is only checked.
    fn run(
        &mut self,
        signature: &Signature,
        call: &Call,
        sources: &mut Sources,
    ) -> Option<Result<Value>>;
}

pub struct Checker<'a> {
    pub sources: &'a mut Sources,
    host: &'a mut dyn Host,
    pub scope: Scope,
    /// The names of each file that has been used; `None` while it is being read.
    modules: HashMap<PathBuf, Option<Names>>,
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    depth: u32,
    /// The operators that calls of templates have written out so far.
    expanded: usize,
    in_template: bool,
    /// In the rate of a reaction, each reactant's count and how many of it the reaction needs.
    reactants: Option<Vec<(Expr, u32)>>,
}

impl<'a> Checker<'a> {
    pub fn new(sources: &'a mut Sources, host: &'a mut dyn Host, scope: Scope) -> Self {
        let (modules, diagnostics) = Default::default();
        Self {
            sources,
            host,
            scope,
            modules,
            diagnostics,
            errors: 0,
            depth: 0,
            expanded: 0,
            in_template: false,
            reactants: None,
        }
    }

    /// What has been reported since this was last called.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics)
    }

    /// Gives the value of a query or of what a statement defines.
    pub fn statement(&mut self, statement: &Statement) -> Option<Value> {
        let (name, value) = match &statement.kind {
            StatementKind::Query(expr) => {
                let value = self.evaluate(expr);
                self.remember(&value);
                return value;
            }
            StatementKind::Let(name, expr) => (name, self.evaluate(expr)),
            StatementKind::Derived(name, expr) | StatementKind::Order(name, expr) => {
                let is_order = matches!(statement.kind, StatementKind::Order(..));
                let value = self
                    .evaluate(expr)
                    .and_then(|value| match (is_order, &value) {
                        (true, Value::Order(_))
                        | (false, Value::Term(_) | Value::Formula(_) | Value::Words(_)) => {
                            Some(value)
                        }
                        _ => {
                            let wanted = if is_order {
                                "`order` needs `lex` or `weighted`"
                            } else {
                                "`signal` needs a term or a formula"
                            };
                            self.fail(Diagnostic::error(
                                expr.span,
                                format!("{wanted}, but this is {}", value.noun()),
                            ))
                        }
                    });
                (name, value)
            }
            StatementKind::Template {
                name,
                parameters,
                body,
            } => (name, self.template(name, parameters, body)),
            StatementKind::Experiment { name, entries } => {
                let clusters = self.experiment(name, entries);
                self.remember(&clusters);
                (name, clusters)
            }
            StatementKind::Model {
                name,
                parameters,
                entries,
            } => (name, self.model(name, parameters, entries)),
            StatementKind::ModelFile { name, word, path } => {
                (name, self.model_file(name, word, path))
            }
            _ => {
                self.declare(statement);
                return None;
            }
        };
        self.scope.own.define(&name.text, value.clone());
        value
    }

    /// `_` is the last result that was printed.
    fn remember(&mut self, value: &Option<Value>) {
        if !matches!(value, Some(Value::Nothing)) {
            self.scope.own.define("_", value.clone());
        }
    }

    /// The statements that have no one value.
    fn declare(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Signals {
                names,
                kind,
                column,
            } => {
                if let ([_, _, ..], Some((word, _))) = (&names[..], column) {
                    self.note(Diagnostic::error(
                        word.span,
                        "`from` gives the column of one signal; declare each on its own line",
                    ));
                }
                for name in names {
                    let signal = self.signal(name, kind, column.as_ref());
                    self.scope.own.define(&name.text, signal);
                }
            }
            StatementKind::UseModule(path) => self.use_module(path, statement.span),
            StatementKind::UseFile(path) => self.use_file(path, statement.span),
            StatementKind::Export(names) => names.iter().for_each(|name| self.export(name)),
            StatementKind::Broken(names) => names
                .iter()
                .for_each(|name| self.scope.own.define(&name.text, None)),
            _ => {}
        }
    }

    fn export(&mut self, name: &Name) {
        match self.name(&name.text, name.span) {
            None
            | Some(
                Value::Formula(_)
                | Value::Template(_)
                | Value::Search(_)
                | Value::Object(Object::Points | Object::Clusters, _),
            ) => {}
            Some(other) => {
                let message = format!(
                    "formulas, templates, projections and clusters can be exported, but `{}` is {}",
                    name.text,
                    other.noun()
                );
                self.note(Diagnostic::error(name.span, message));
            }
        }
    }

    fn signatures(&self) -> impl Iterator<Item = &'static Signature> + use<> {
        PRIMITIVES.iter().chain(self.host.signatures())
    }

    fn note(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity != Severity::Warning);
        if self.diagnostics.last() != Some(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.note(error);
        None
    }

    fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_or_else(|error| self.fail(error), Some)
    }
}
