//! Statements, and the names that they define.

use super::checker::Checker;
use crate::base::diagnostic::Diagnostic;
use crate::language::program::Operand;
use crate::language::syntax::ast::{Expr, Name, Statement, StatementKind};
use crate::language::syntax::parse;
use crate::language::value::{Type, Value};

impl Checker<'_> {
    pub(super) fn parse(&mut self, file: usize) -> Vec<Statement> {
        let parsed = parse(file, &self.sources.file(file).text);
        for error in parsed.errors {
            self.note(error);
        }
        parsed.statements
    }

    /// Gives the value of a query, or of the one name that the statement defines.
    pub(super) fn statement(&mut self, statement: &Statement) -> Option<Operand> {
        let (name, value) = match &statement.kind {
            StatementKind::Query(expr) => {
                let value = self.expression(expr);
                self.remember(&value);
                return value;
            }
            StatementKind::Experiment { name, entries } => {
                let clusters = self.experiment(name, entries);
                self.remember(&clusters);
                (name, clusters)
            }

            StatementKind::Let(name, expr) => (name, self.expression(expr)),
            StatementKind::Derived(name, expr) => (name, self.derived_signal(expr)),
            StatementKind::Order(name, expr) => (name, self.named_order(expr)),
            StatementKind::Template {
                name,
                parameters,
                body,
            } => (name, self.template(name, parameters, body)),
            StatementKind::Model {
                name,
                parameters,
                entries,
            } => (name, self.model(name, parameters, entries)),
            StatementKind::ModelFile { name, word, path } => {
                (name, self.model_file(name, word, path))
            }

            StatementKind::Requirement {
                name,
                text,
                formula,
            } => return self.requirement(name, text, formula),
            StatementKind::Signals {
                names,
                kind,
                column,
            } => {
                self.signals(names, kind, column.as_ref());
                return None;
            }
            StatementKind::UseModule(path) => {
                self.use_module(path, statement.span);
                return None;
            }
            StatementKind::UseFile(path) => {
                self.use_file(path, statement.span);
                return None;
            }
            StatementKind::Export(names) => {
                names.iter().for_each(|name| self.check_export(name));
                return None;
            }
            StatementKind::Broken(names) => {
                names.iter().for_each(|name| self.define(name, None));
                return None;
            }
        };

        self.define(name, value.clone());
        value
    }

    /// `_` is the last result. A query that gives nothing, such as `assert` or `plot`, leaves it.
    fn remember(&mut self, value: &Option<Operand>) {
        if value.as_ref().map(Operand::ty) != Some(Type::Nothing) {
            self.scope.own.define("_", value.clone());
        }
    }

    fn derived_signal(&mut self, expr: &Expr) -> Option<Operand> {
        let value = self.expression(expr)?;
        let ty = value.ty();
        if ty.is_term() || matches!(ty, Type::Formula | Type::Words) {
            return Some(value);
        }

        let message = format!(
            "`signal` needs a term or a formula, but this is {}",
            ty.noun()
        );
        self.fail(Diagnostic::error(expr.span, message))
    }

    fn named_order(&mut self, expr: &Expr) -> Option<Operand> {
        let value = self.expression(expr)?;
        if value.ty() == Type::Order {
            return Some(value);
        }

        let message = format!(
            "`order` needs `lex` or `weighted`, but this is {}",
            value.ty().noun()
        );
        self.fail(Diagnostic::error(expr.span, message))
    }

    fn check_export(&mut self, name: &Name) {
        let Some(value) = self.name(&name.text, name.span) else {
            return;
        };

        if let Some(Value::Template(template)) = self.outline(&value)
            && template.term().is_some()
        {
            let message = format!(
                "`{}` stands for a term, which cannot be exported",
                name.text
            );
            let hint = "export a formula that compares it with something";
            return self.note(Diagnostic::error(name.span, message).hint(hint));
        }

        let can_be_exported = matches!(
            value.ty(),
            Type::Formula | Type::Template | Type::Search | Type::Points | Type::Clusters
        );
        if !can_be_exported {
            let message = format!(
                "formulas, templates, projections and clusters can be exported, but `{}` is {}",
                name.text,
                value.ty().noun()
            );
            self.note(Diagnostic::error(name.span, message));
        }
    }
}
