//! Conditions on the rows of a table, as in `where(results, outcome == "fail" and robustness < limit)`.
//!
//! Only the run knows a table's columns, so here a name may be any column. Whatever cannot be one,
//! such as a literal or `count(runs)`, is checked as usual and *given* to the condition.

use std::cmp::Ordering;
use std::sync::Arc;

use super::call::Matched;
use super::checker::Checker;
use super::expression::function_of;
use super::primitives::{Callee, Meaning, forms_of};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::build::{Operation, Operator, too_large};
use crate::language::program::{self, Operand};
use crate::language::signature::Expected;
use crate::language::syntax::ast::{Argument, Connective, Expr, ExprKind, Name, Relation};
use crate::language::value::{Type, Value};
use crate::logic::{Formula, Function};
use crate::mining::tables::{Comparison, Expression, ExpressionKind};

/// The columns that all traces have, when they are listed.
const LISTED_COLUMNS: [&str; 3] = ["trace", "duration", "label"];

/// These have a value with no declaration.
const CONSTANTS: [&str; 2] = ["inf", "pi"];

#[derive(Clone, Copy, PartialEq)]
enum RowsOf {
    Table,
    /// A declared name is then a signal as usual, and only an undeclared one is a fact.
    Traces,
}

struct Translation<'c, 'a> {
    checker: &'c mut Checker<'a>,
    rows: RowsOf,
    given: Vec<Operand>,
}

impl Checker<'_> {
    /// How `where` reads its second argument depends on what its first is.
    pub(super) fn filter(
        &mut self,
        first: &Expr,
        second: &Argument,
        span: Span,
    ) -> Option<Operand> {
        let condition = match second {
            Argument::Positional(condition) | Argument::Named(_, condition) => condition,
            Argument::Range(name, _) => {
                let error = Diagnostic::error(name.span, "`in` cannot stand in a condition");
                return self.fail(
                    error.hint("write `among(x, [a, b])` for any of a list, or `a <= x <= b`"),
                );
            }
        };

        let errors_before = self.error_count;
        let subject = self.expression(first);
        let rows = match &subject {
            Some(subject) if subject.ty().is_table() => Some(RowsOf::Table),
            Some(subject) => self
                .asks_of_facts(subject, condition)
                .then_some(RowsOf::Traces),
            None => Some(RowsOf::Traces),
        };

        let value = match rows {
            Some(rows) => self.condition_on(condition, rows),
            None => self.expression(condition),
        };
        let ty = subject.as_ref()?.ty();
        let callee = forms_of(self.builtins, "where").find(|callee| {
            let signature = callee.signature();
            rows.is_none_or(|_| {
                signature.required[0].expected.takes_opaque(ty)
                    && signature.required[1].expected == Expected::RowCondition
            })
        })?;

        let arguments = [(subject, first.span), (value, condition.span)];
        let call = Matched {
            arguments: Vec::from(arguments.map(|(value, span)| program::Argument {
                value,
                span: Some(span),
            })),
            is_sound: self.error_count == errors_before,
        };
        self.invoke(callee, call, span)
    }

    /// On traces that have no facts, an unknown name stays an error that needs no data.
    fn asks_of_facts(&self, traces: &Operand, condition: &Expr) -> bool {
        let names = self.undeclared_names(condition, 0);
        traces.ty() == Type::Traces
            && !names.is_empty()
            && (self.may_have_facts(traces)
                || names.iter().all(|name| LISTED_COLUMNS.contains(name)))
    }

    pub(super) fn may_have_facts(&self, operand: &Operand) -> bool {
        match operand {
            Operand::Constant(Value::Traces(traces)) => traces.has_facts(),
            // Such as the `members` of some clusters, which may have been joined in an earlier input.
            Operand::Constant(Value::Clusters(clusters)) => {
                clusters.traces().is_some_and(|it| it.has_facts())
            }
            Operand::Constant(_) => false,
            Operand::Slot(_) | Operand::List(_) => operand
                .slots()
                .iter()
                .any(|slot| self.joined_slots.contains(slot)),
        }
    }

    /// Those that stand outside every temporal operator.
    fn undeclared_names<'e>(&self, expr: &'e Expr, depth: u32) -> Vec<&'e str> {
        let operands: Vec<&Expr> = match &*expr.kind {
            _ if depth > Formula::MAX_DEPTH => Vec::new(),
            ExprKind::Name(name) => {
                let is_known = self.scope.value(name).is_some()
                    || CONSTANTS.contains(&name.as_str())
                    || name == "time";
                return if is_known { Vec::new() } else { vec![name] };
            }
            ExprKind::Negate(operand) | ExprKind::Not(operand) => vec![operand],
            ExprKind::Arithmetic(_, left, right) | ExprKind::Connect(_, left, right) => {
                vec![left, right]
            }
            ExprKind::Compare(first, links) => [first]
                .into_iter()
                .chain(links.iter().map(|(_, side)| side))
                .collect(),
            ExprKind::Call(name, arguments) if self.row_function(name, arguments).is_some() => {
                positional(arguments)
            }
            _ => Vec::new(),
        };

        let names = operands
            .into_iter()
            .map(|operand| self.undeclared_names(operand, depth + 1));
        names.flatten().collect()
    }

    /// What a call does to each row, if it is one that rows have.
    fn row_function(&self, name: &Name, arguments: &[Argument]) -> Option<RowFunction> {
        let count = positional(arguments).len();
        if count != arguments.len() || self.scope.callable(&name.text).is_some() {
            return None;
        }

        let primitive = match (name.text.as_str(), count) {
            ("empty", 1) => return Some(RowFunction::Empty),
            ("among", 2) => return Some(RowFunction::Among),
            ("contains", 2) => return Some(RowFunction::Contains),
            _ => match self.forms(&name.text).by_arguments(arguments)? {
                Callee::Primitive(primitive) => primitive,
                Callee::Builtin(_) => return None,
            },
        };
        match primitive.meaning {
            Meaning::Operator(Operator::Function(function))
                if count == primitive.signature.required.len() =>
            {
                Some(RowFunction::Arithmetic(function))
            }
            Meaning::Variadic(function) if count >= 2 => Some(RowFunction::Arithmetic(function)),
            _ => None,
        }
    }

    pub(super) fn row_condition(&mut self, expr: &Expr) -> Option<Operand> {
        self.condition_on(expr, RowsOf::Table)
    }

    fn condition_on(&mut self, expr: &Expr, rows: RowsOf) -> Option<Operand> {
        let mut translation = Translation {
            checker: self,
            rows,
            given: Vec::new(),
        };
        let expression = translation.expression(expr)?;
        let given = translation.given;
        self.build(
            Operation::RowCondition(Arc::new(expression)),
            given,
            expr.span,
        )
    }
}

enum RowFunction {
    Arithmetic(Function),
    Empty,
    Contains,
    Among,
}

impl Translation<'_, '_> {
    fn expression(&mut self, expr: &Expr) -> Option<Expression> {
        if self.checker.depth > Formula::MAX_DEPTH {
            return self.checker.fail(too_large(expr.span));
        }

        self.checker.depth += 1;
        let kind = self.kind(expr);
        self.checker.depth -= 1;
        Some(at(kind?, expr.span))
    }

    fn kind(&mut self, expr: &Expr) -> Option<ExpressionKind> {
        if self.rows == RowsOf::Traces && self.checker.undeclared_names(expr, 0).is_empty() {
            return self.given(expr).map(ExpressionKind::Given);
        }

        Some(match &*expr.kind {
            ExprKind::Name(name) => ExpressionKind::Name {
                name: name.clone(),
                given: if self.is_plain_value(name) {
                    Some(self.given(expr)?)
                } else {
                    None
                },
            },
            ExprKind::Negate(operand) => {
                ExpressionKind::Function(Function::Negate, self.all(&[operand])?)
            }
            ExprKind::Arithmetic(operator, left, right) => {
                ExpressionKind::Function(function_of(*operator), self.all(&[left, right])?)
            }
            ExprKind::Compare(first, links) => self.chain(first, links)?,
            ExprKind::Not(operand) => ExpressionKind::Not(self.expression(operand)?.into()),
            ExprKind::Connect(connective, left, right) => self.connect(*connective, left, right)?,
            ExprKind::Call(name, arguments)
                if let Some(function) = self.checker.row_function(name, arguments) =>
            {
                self.call(function, &positional(arguments))?
            }
            ExprKind::Temporal(..)
            | ExprKind::Spatial(..)
            | ExprKind::Until(..)
            | ExprKind::Since(..)
            | ExprKind::Unless(..)
            | ExprKind::Release(..) => {
                let error = Diagnostic::error(expr.span, "the rows of a table have no time");
                return self
                    .checker
                    .fail(error.hint("`where(traces, formula)` picks traces by a formula"));
            }
            _ => ExpressionKind::Given(self.given(expr)?),
        })
    }

    fn all(&mut self, exprs: &[&Expr]) -> Option<Vec<Expression>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    /// Whether a name could stand in a condition, if the table has no such column.
    fn is_plain_value(&self, name: &str) -> bool {
        match self.checker.scope.value(name) {
            Some(Some(value)) => match self.checker.outline(value) {
                Some(Value::Formula(formula)) => !formula.has_signal(),
                _ => matches!(value.ty(), Type::Number | Type::Text),
            },
            _ => CONSTANTS.contains(&name),
        }
    }

    fn given(&mut self, expr: &Expr) -> Option<usize> {
        let value = self.checker.expression(expr)?;
        self.give(value, expr.span)
    }

    fn give(&mut self, value: Operand, span: Span) -> Option<usize> {
        let ty = value.ty();
        if !matches!(ty, Type::Number | Type::Text | Type::Formula) {
            let message = format!(
                "a condition on rows has one value for each, but this is {}",
                ty.noun()
            );
            return self.checker.fail(Diagnostic::error(span, message));
        }
        self.given.push(value);
        Some(self.given.len() - 1)
    }

    /// `a < x <= b` is `a < x and x <= b`.
    fn chain(&mut self, first: &Expr, links: &[(Relation, Expr)]) -> Option<ExpressionKind> {
        let mut comparisons = Vec::new();
        let mut left = first;
        for (relation, right) in links {
            let span = left.span.to(right.span);
            let sides = self.all(&[left, right])?;
            comparisons.push(at(
                ExpressionKind::Compare(comparison_of(*relation), sides),
                span,
            ));
            left = right;
        }
        Some(ExpressionKind::And(comparisons))
    }

    /// `among(x, [a, b])` is `x == a or x == b`.
    fn among(&mut self, sought: &Expr, list: &Expr) -> Option<ExpressionKind> {
        let mut comparisons = Vec::new();
        for item in self.checker.expression(list)?.items(list.span) {
            let given = ExpressionKind::Given(self.give(item.value, item.span)?);
            let sides = vec![self.expression(sought)?, at(given, item.span)];
            comparisons.push(at(
                ExpressionKind::Compare(Ordering::is_eq, sides),
                item.span,
            ));
        }
        Some(ExpressionKind::Or(comparisons))
    }

    fn call(&mut self, function: RowFunction, operands: &[&Expr]) -> Option<ExpressionKind> {
        Some(match function {
            RowFunction::Arithmetic(function) => {
                ExpressionKind::Function(function, self.all(operands)?)
            }
            RowFunction::Empty => ExpressionKind::Empty(self.expression(operands[0])?.into()),
            RowFunction::Contains => ExpressionKind::Contains(self.all(operands)?),
            RowFunction::Among => self.among(operands[0], operands[1])?,
        })
    }

    fn connect(
        &mut self,
        connective: Connective,
        left: &Expr,
        right: &Expr,
    ) -> Option<ExpressionKind> {
        let mut sides = self.all(&[left, right])?;
        Some(match connective {
            Connective::And => ExpressionKind::And(sides),
            Connective::Or => ExpressionKind::Or(sides),
            Connective::Iff => ExpressionKind::Compare(Ordering::is_eq, sides),
            Connective::Implies => {
                let premise = ExpressionKind::Not(sides.remove(0).into());
                sides.push(at(premise, left.span));
                ExpressionKind::Or(sides)
            }
        })
    }
}

fn at(kind: ExpressionKind, span: Span) -> Expression {
    Expression { kind, span }
}

fn positional(arguments: &[Argument]) -> Vec<&Expr> {
    let exprs = arguments.iter().filter_map(|argument| match argument {
        Argument::Positional(expr) => Some(expr),
        _ => None,
    });
    exprs.collect()
}

fn comparison_of(relation: Relation) -> Comparison {
    match relation {
        Relation::Less => Ordering::is_lt,
        Relation::AtMost => Ordering::is_le,
        Relation::Greater => Ordering::is_gt,
        Relation::AtLeast => Ordering::is_ge,
        Relation::Equal => Ordering::is_eq,
        Relation::Unequal => Ordering::is_ne,
    }
}
