//! Expressions, apart from calls.

use super::checker::Checker;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::build::{Link, Operation, Operator, too_large};
use crate::language::program::Operand;
use crate::language::signature::Expected;
use crate::language::syntax::ast::{
    Arithmetic, Connective, Expr, ExprKind, Interval, Modality, Name, Relation,
};
use crate::language::value::{Spanned, Type, Value};
use crate::logic::{
    Direction, Formula, Function, Length, Openness, Quantifier, SpatialOperator, Term,
    WeakOperator, spelled,
};

impl Checker<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Option<Operand> {
        // This recursion is over the syntax, so the limit on built formulas would come too late.
        if self.depth > Formula::MAX_DEPTH {
            return self.fail(too_large(expr.span));
        }

        self.depth += 1;
        let value = self.expression_kind(&expr.kind, expr.span);
        self.depth -= 1;
        value
    }

    fn expression_kind(&mut self, kind: &ExprKind, span: Span) -> Option<Operand> {
        match kind {
            ExprKind::Number(number) => Some(Operand::constant(Term::number(*number, span))),
            ExprKind::Length(amount, unit) => Some(Operand::constant(Term::length(
                Length::new(*amount, *unit),
                span,
            ))),
            ExprKind::Text(text) => Some(Operand::constant(text.clone())),
            ExprKind::Truth(holds) => Some(Operand::constant(Formula::truth(*holds, span))),
            ExprKind::Name(name) => self.name(name, span),
            ExprKind::List(items) => self.list(items),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::As(value, name) => self.rename(value, name, span),
            ExprKind::By(template, order) => self.order_by(template, order, span),

            ExprKind::Negate(operand) => self.arithmetic(Function::Negate, &[operand], span),
            ExprKind::Arithmetic(operator, left, right) => {
                self.arithmetic(function_of(*operator), &[left, right], span)
            }
            ExprKind::Compare(first, links) => self.compare(first, links, span),

            ExprKind::Not(operand) => self.logical(Operator::Not, "`not`", &[operand], span),
            ExprKind::Connect(connective, left, right) => {
                let operator = Operator::Connect(*connective);
                self.logical(operator, place_of(*connective), &[left, right], span)
            }
            ExprKind::Temporal(modality, interval, operand) => {
                self.window(*modality, interval.as_ref(), operand, span)
            }
            ExprKind::Until(interval, left, right) => {
                let operator = Operator::Until(Direction::Future, openness(interval.as_ref()));
                self.binary(operator, "`U`", interval.as_ref(), [left, right], span)
            }
            ExprKind::Since(interval, left, right) => {
                let operator = Operator::Until(Direction::Past, openness(interval.as_ref()));
                self.binary(operator, "`since`", interval.as_ref(), [left, right], span)
            }
            ExprKind::Unless(interval, left, right) => {
                let operator = Operator::Weak(WeakOperator::Unless, openness(interval.as_ref()));
                self.binary(operator, "`unless`", interval.as_ref(), [left, right], span)
            }
            ExprKind::Release(interval, left, right) => {
                let operator = Operator::Weak(WeakOperator::Release, openness(interval.as_ref()));
                self.binary(
                    operator,
                    "`release`",
                    interval.as_ref(),
                    [left, right],
                    span,
                )
            }
            ExprKind::Spatial(operator, distances, sides) => {
                self.spatial(*operator, distances, sides, span)
            }
        }
    }

    fn list(&mut self, exprs: &[Expr]) -> Option<Operand> {
        let items: Vec<Option<Spanned<Operand>>> = exprs
            .iter()
            .map(|expr| Some(Spanned::new(self.expression(expr)?, expr.span)))
            .collect();
        let items: Vec<Spanned<Operand>> = items.into_iter().collect::<Option<_>>()?;

        // Nothing takes such a list, and names could double it with every line.
        if let Some(inner) = items.iter().find(|item| item.value.ty() == Type::List) {
            return self.fail(Diagnostic::error(inner.span, "a list cannot hold a list"));
        }
        Some(Operand::List(items))
    }

    fn arithmetic(&mut self, function: Function, exprs: &[&Expr], span: Span) -> Option<Operand> {
        let place = format!("`{}`", function.spelling());
        let terms = self.all_typed(exprs, Expected::Term, &place)?;
        self.build(
            Operation::Operator(Operator::Function(function)),
            terms,
            span,
        )
    }

    fn logical(
        &mut self,
        operator: Operator,
        place: &str,
        exprs: &[&Expr],
        span: Span,
    ) -> Option<Operand> {
        let formulas = self.all_typed(exprs, Expected::Formula, place)?;
        self.build(Operation::Operator(operator), formulas, span)
    }

    fn compare(&mut self, first: &Expr, rest: &[(Relation, Expr)], span: Span) -> Option<Operand> {
        let mut sides = vec![first];
        sides.extend(rest.iter().map(|(_, side)| side));
        let values: Vec<Option<Operand>> = sides.iter().map(|side| self.expression(side)).collect();

        // Text may be compared only with a signal, and not in a chain.
        if let ([(relation, _)], [Some(left), Some(right)]) = (rest, &values[..]) {
            for (signal, word) in [(left, right), (right, left)] {
                if word.ty() == Type::Text && self.is_plain_signal(signal) {
                    return self.test_word(signal, *relation, word, span);
                }
            }
        }

        let mut terms = Vec::new();
        for (value, side) in values.into_iter().zip(&sides) {
            let place = "a comparison";
            terms
                .push(value.and_then(|value| self.coerce(value, side.span, Expected::Term, place)));
        }
        let terms = terms.into_iter().collect::<Option<_>>()?;

        let links = sides
            .iter()
            .zip(rest)
            .map(|(left, (relation, right))| Link {
                relation: *relation,
                span: left.span.to(right.span),
            });
        self.build(Operation::Compare(links.collect()), terms, span)
    }

    /// Whether this is a declared `real` or `text` signal, and nothing more.
    fn is_plain_signal(&self, value: &Operand) -> bool {
        match self.outline(value) {
            Some(Value::Words(_)) => true,
            Some(Value::Term(term)) => term.as_signal().is_some(),
            _ => false,
        }
    }

    fn test_word(
        &mut self,
        signal: &Operand,
        relation: Relation,
        word: &Operand,
        span: Span,
    ) -> Option<Operand> {
        if let Some(Value::Term(term)) = self.outline(signal)
            && let Some(real) = term.as_signal()
        {
            let name = spelled(&real.name);
            let error = Diagnostic::error(span, "a `real` signal cannot be compared with text");
            let hint = format!("if its column holds words, declare `signal {name}: text`");
            return self.fail(error.hint(hint));
        }

        let operands = vec![signal.clone(), word.clone()];
        self.build(Operation::TestWord(relation), operands, span)
    }

    fn window(
        &mut self,
        modality: Modality,
        interval: Option<&Interval>,
        operand: &Expr,
        span: Span,
    ) -> Option<Operand> {
        let (quantifier, direction, place) = match modality {
            Modality::Eventually => (Quantifier::Exists, Direction::Future, "`F`"),
            Modality::Always => (Quantifier::ForAll, Direction::Future, "`G`"),
            Modality::Once => (Quantifier::Exists, Direction::Past, "`once`"),
            Modality::Historically => (Quantifier::ForAll, Direction::Past, "`historically`"),
        };
        let operator = Operator::Window(quantifier, direction, openness(interval));

        // Both are checked before either can fail, so that all errors come at once.
        let bounds = self.bounds(interval, span);
        let formulas = self.all_typed(&[operand], Expected::Formula, place);
        self.build(
            Operation::Operator(operator),
            [bounds?, formulas?].concat(),
            span,
        )
    }

    /// A temporal operator that has two sides.
    fn binary(
        &mut self,
        operator: Operator,
        place: &str,
        interval: Option<&Interval>,
        sides: [&Expr; 2],
        span: Span,
    ) -> Option<Operand> {
        let bounds = self.bounds(interval, span);
        let formulas = self.all_typed(&sides, Expected::Formula, place);
        self.build(
            Operation::Operator(operator),
            [bounds?, formulas?].concat(),
            span,
        )
    }

    fn spatial(
        &mut self,
        operator: SpatialOperator,
        distances: &Interval,
        sides: &[Expr],
        span: Span,
    ) -> Option<Operand> {
        let ends = [&distances.low, &distances.high];
        let bounds = self.all_typed(&ends, Expected::Duration, "the bound of an interval");
        let place = format!("`{}`", operator.word());
        let formulas = self.all_typed(&Vec::from_iter(sides), Expected::Formula, &place);

        let bounds = bounds?;
        self.build(Operation::CheckDistances, bounds.clone(), distances.span)?;
        self.build(
            Operation::Operator(Operator::Spatial(operator, openness(Some(distances)))),
            [bounds, formulas?].concat(),
            span,
        )
    }

    /// The two ends of an interval. None means `[0, inf)`, which stands at the operator's `span`.
    fn bounds(&mut self, interval: Option<&Interval>, span: Span) -> Option<Vec<Operand>> {
        let Some(interval) = interval else {
            let ends = [0.0, f64::INFINITY].map(|end| Operand::constant(Term::number(end, span)));
            return Some(ends.into());
        };

        let ends = [&interval.low, &interval.high];
        let bounds = self.all_typed(&ends, Expected::Duration, "the bound of an interval")?;
        self.build(Operation::CheckInterval, bounds.clone(), interval.span)?;
        Some(bounds)
    }

    /// `template as name`, or `column as signal`.
    fn rename(&mut self, expr: &Expr, name: &Name, span: Span) -> Option<Operand> {
        let value = self.expression(expr)?;
        match value.ty() {
            Type::Template | Type::Search => {}
            // A column is given to a signal, which must have been declared.
            ty if ty.is_term() || ty == Type::Text => drop(self.name(&name.text, name.span)?),
            other => {
                let noun = other.noun();
                let message = format!("`as` names a template or a column, but this is {noun}");
                return self.fail(Diagnostic::error(expr.span, message));
            }
        }
        self.build(Operation::As(name.text.clone()), vec![value], span)
    }

    fn order_by(&mut self, left: &Expr, right: &Expr, span: Span) -> Option<Operand> {
        let template = self.expression(left);
        let order = self.expression(right);
        let (template, order) = template.zip(order)?;

        if template.ty() != Type::Template {
            let noun = template.ty().noun();
            let message = format!("`by` orders a template, but this is {noun}");
            return self.fail(Diagnostic::error(left.span, message));
        }
        if order.ty() != Type::Order {
            let message = format!("`by` needs an order, but this is {}", order.ty().noun());
            let error = Diagnostic::error(right.span, message);
            return self.fail(error.hint("write `lex(a, tau)` or `weighted(a: 1, tau: 0.2)`"));
        }
        self.build(Operation::By, vec![template, order], span)
    }
}

fn openness(interval: Option<&Interval>) -> Openness {
    Openness {
        low: interval.is_some_and(|interval| interval.low_open),
        high: interval.is_none_or(|interval| interval.high_open),
    }
}

pub(super) fn function_of(operator: Arithmetic) -> Function {
    match operator {
        Arithmetic::Add => Function::Add,
        Arithmetic::Subtract => Function::Subtract,
        Arithmetic::Multiply => Function::Multiply,
        Arithmetic::Divide => Function::Divide,
        Arithmetic::Power => Function::Power,
    }
}

fn place_of(connective: Connective) -> &'static str {
    match connective {
        Connective::And => "`and`",
        Connective::Or => "`or`",
        Connective::Implies => "`->`",
        Connective::Iff => "`<->`",
    }
}
