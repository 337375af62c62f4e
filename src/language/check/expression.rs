//! Lowers expressions to values. `None` means that an error has been reported.

use super::{Checker, Type, Value};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::language::syntax::ast::{self, Arithmetic, Connective, ExprKind, Modality};
use crate::logic::{
    Direction, Expr, Function, Op, Openness, Quantifier, Relation, Search, Signal, spelled,
};

impl Checker<'_> {
    pub(super) fn evaluate(&mut self, expr: &ast::Expr) -> Option<Value> {
        if self.depth > Expr::MOST_DEPTH {
            return self.fail(too_large(expr.span));
        }
        self.depth += 1;
        let value = self.evaluate_kind(&expr.kind, expr.span);
        self.depth -= 1;
        match value? {
            Value::Term(lowered) | Value::Formula(lowered) if lowered.is_too_large() => {
                self.fail(too_large(expr.span))
            }
            value => Some(value),
        }
    }

    pub(super) fn typed(&mut self, expr: &ast::Expr, wanted: Type, place: &str) -> Option<Expr> {
        let value = self.evaluate(expr)?;
        self.expression_of(value, expr.span, wanted, place)
    }

    /// Checks every operand, even after one has failed.
    fn operands(
        &mut self,
        operands: &[&ast::Expr],
        wanted: Type,
        place: &str,
    ) -> Option<Vec<Expr>> {
        let lowered: Vec<Option<Expr>> = operands
            .iter()
            .map(|operand| self.typed(operand, wanted, place))
            .collect();
        lowered.into_iter().collect()
    }

    fn evaluate_kind(&mut self, kind: &ExprKind, span: Span) -> Option<Value> {
        let formula =
            |op: Op, operands: Vec<Expr>| Some(Value::Formula(Expr::new(op, operands, span)));
        let term = |function: Function, operands: Vec<Expr>| {
            Some(Value::Term(Expr::new(
                Op::Function(function),
                operands,
                span,
            )))
        };
        match kind {
            ExprKind::Number(number) => Some(Value::Term(Expr::number(*number, span))),
            ExprKind::Text(text) => Some(Value::Text(text.clone())),
            ExprKind::Truth(holds) => formula(Op::Truth(*holds), Vec::new()),
            ExprKind::Name(name) => self.name(name, span),
            ExprKind::List(items) => {
                let items: Vec<_> = items
                    .iter()
                    .map(|item| Some((self.evaluate(item)?, item.span)))
                    .collect();
                let items: Vec<(Value, Span)> = items.into_iter().collect::<Option<_>>()?;
                // Nothing takes such a list, and names could double it with every line.
                match items
                    .iter()
                    .find(|(item, _)| matches!(item, Value::List(_)))
                {
                    Some((_, at)) => self.fail(Diagnostic::error(*at, "a list cannot hold a list")),
                    None => Some(Value::List(items)),
                }
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::As(value, alias) => self.rename(value, alias, span),
            ExprKind::By(template, order) => self.order_by(template, order, span),
            ExprKind::Negate(operand) => match self.typed(operand, Type::Term, "`-`")? {
                operand if let Some(number) = operand.literal() => {
                    Some(Value::Term(Expr::number(-number, span)))
                }
                operand => term(Function::Negate, vec![operand]),
            },
            ExprKind::Arithmetic(operator, left, right) => {
                let function = match operator {
                    Arithmetic::Add => Function::Add,
                    Arithmetic::Subtract => Function::Subtract,
                    Arithmetic::Multiply => Function::Multiply,
                    Arithmetic::Divide => Function::Divide,
                    Arithmetic::Power => Function::Power,
                };
                term(
                    function,
                    self.operands(
                        &[left, right],
                        Type::Term,
                        &format!("`{}`", function.spelling()),
                    )?,
                )
            }
            ExprKind::Compare(first, links) => self.compare(first, links, span).map(Value::Formula),
            ExprKind::Not(operand) => {
                formula(Op::Not, self.operands(&[operand], Type::Formula, "`not`")?)
            }
            ExprKind::Connect(connective, left, right) => self
                .connect(*connective, [left, right], span)
                .map(Value::Formula),
            ExprKind::Temporal(modality, interval, operand) => {
                let (quantifier, direction, place) = match modality {
                    Modality::Eventually => (Quantifier::Exists, Direction::Future, "`F`"),
                    Modality::Always => (Quantifier::ForAll, Direction::Future, "`G`"),
                    Modality::Once => (Quantifier::Exists, Direction::Past, "`once`"),
                    Modality::Historically => {
                        (Quantifier::ForAll, Direction::Past, "`historically`")
                    }
                };
                let (open, operands) = self.temporal(interval.as_ref(), &[operand], place, span)?;
                formula(Op::Window(quantifier, direction, open), operands)
            }
            ExprKind::Until(interval, left, right) => {
                let (open, operands) =
                    self.temporal(interval.as_ref(), &[left, right], "`U`", span)?;
                formula(Op::Until(Direction::Future, open), operands)
            }
            ExprKind::Since(interval, left, right) => {
                let (open, operands) =
                    self.temporal(interval.as_ref(), &[left, right], "`since`", span)?;
                formula(Op::Until(Direction::Past, open), operands)
            }
        }
    }

    fn compare(
        &mut self,
        first: &ast::Expr,
        links: &[(ast::Relation, ast::Expr)],
        span: Span,
    ) -> Option<Expr> {
        let sides: Vec<&ast::Expr> = std::iter::once(first)
            .chain(links.iter().map(|(_, side)| side))
            .collect();
        let values: Vec<Option<Value>> = sides.iter().map(|side| self.evaluate(side)).collect();
        if let ([(relation, _)], [Some(left), Some(right)]) = (links, &values[..])
            && let Some(test) = word_test([left, right], *relation, span)
        {
            return self.report(test);
        }
        let term = |(value, side): (Option<Value>, &&ast::Expr)| {
            self.expression_of(value?, side.span, Type::Term, "a comparison")
        };
        let terms: Vec<Option<Expr>> = values.into_iter().zip(&sides).map(term).collect();
        let terms: Vec<Expr> = terms.into_iter().collect::<Option<_>>()?;
        let link = |(index, (relation, _)): (usize, &(ast::Relation, ast::Expr))| {
            let span = sides[index].span.to(sides[index + 1].span);
            let atom = |relation: Relation, left: usize, right: usize| {
                Expr::new(
                    Op::Compare(relation),
                    vec![terms[index + left].clone(), terms[index + right].clone()],
                    span,
                )
            };
            match relation {
                ast::Relation::Greater => atom(Relation::Greater, 0, 1),
                ast::Relation::AtLeast => atom(Relation::AtLeast, 0, 1),
                ast::Relation::Less => atom(Relation::Greater, 1, 0),
                ast::Relation::AtMost => atom(Relation::AtLeast, 1, 0),
                ast::Relation::Equal => atom(Relation::Equal, 0, 1),
                ast::Relation::Unequal => atom(Relation::Equal, 0, 1).under(Op::Not),
            }
        };
        links
            .iter()
            .enumerate()
            .map(link)
            .reduce(|all, next| all.join(Op::And, &next).at(span))
    }

    fn connect(
        &mut self,
        connective: Connective,
        sides: [&ast::Expr; 2],
        span: Span,
    ) -> Option<Expr> {
        let place = match connective {
            Connective::And => "`and`",
            Connective::Or => "`or`",
            Connective::Implies => "`->`",
            Connective::Iff => "`<->`",
        };
        let [p, q] = &self.operands(&sides, Type::Formula, place)?[..] else {
            return None;
        };
        let implies = |p: &Expr, q: &Expr| p.join(Op::Implies, q).at(span);
        let connected = match connective {
            Connective::And => p.join(Op::And, q),
            Connective::Or => p.join(Op::Or, q),
            Connective::Implies => implies(p, q),
            Connective::Iff => implies(p, q).join(Op::And, &implies(q, p)),
        };
        Some(connected.at(span))
    }

    /// The bounds of a temporal operator, followed by its formulas.
    fn temporal(
        &mut self,
        interval: Option<&ast::Interval>,
        formulas: &[&ast::Expr],
        place: &str,
        span: Span,
    ) -> Option<(Openness, Vec<Expr>)> {
        let (open, bounds) = match interval {
            Some(interval) => (
                Openness {
                    low: interval.low_open,
                    high: interval.high_open,
                },
                self.bounds(interval),
            ),
            None => (
                Openness {
                    low: false,
                    high: true,
                },
                Some(vec![
                    Expr::number(0.0, span),
                    Expr::number(f64::INFINITY, span),
                ]),
            ),
        };
        let formulas = self.operands(formulas, Type::Formula, place);
        Some((open, [bounds?, formulas?].concat()))
    }

    fn bounds(&mut self, interval: &ast::Interval) -> Option<Vec<Expr>> {
        let bounds = self.operands(
            &[&interval.low, &interval.high],
            Type::Duration,
            "the bound of an interval",
        )?;
        let [low, high] = [0, 1].map(|end| {
            bounds[end]
                .is_constant()
                .then(|| bounds[end].decimal_value(&[]))
        });
        let problem = match (low, high) {
            _ if [low, high].into_iter().flatten().any(f64::is_nan) => {
                "has a bound that is NaN".into()
            }
            _ if [low, high].into_iter().flatten().any(|bound| bound < 0.0) => {
                let error = Diagnostic::error(interval.span, "this interval has a negative bound");
                return self
                    .fail(error.hint("`once`, `historically` and `since` look back in time"));
            }
            (Some(f64::INFINITY), _) => "starts at `inf`".into(),
            (Some(low), Some(high)) if low > high => {
                format!(
                    "is backwards: {} comes after {}",
                    shortest(low),
                    shortest(high)
                )
            }
            _ => return Some(bounds),
        };
        self.fail(
            Diagnostic::error(interval.span, format!("this interval {problem}"))
                .hint("write the nearer time first, as in `[0, 5]`"),
        )
    }

    fn rename(&mut self, value: &ast::Expr, name: &ast::Name, span: Span) -> Option<Value> {
        let alias = Some(name.text.clone());
        match self.evaluate(value)? {
            Value::Template(template) => Some(Value::Search(Search {
                template,
                order: Default::default(),
                alias,
                span,
            })),
            Value::Search(search) => Some(Value::Search(Search {
                alias,
                span,
                ..search
            })),
            column @ (Value::Text(_) | Value::Term(_)) => {
                self.name(&name.text, name.span)?;
                Some(Value::Renamed(Box::new(column), name.text.clone()))
            }
            other => self.fail(Diagnostic::error(
                value.span,
                format!(
                    "`as` names a template or a column, but this is {}",
                    other.noun()
                ),
            )),
        }
    }

    fn order_by(&mut self, template: &ast::Expr, order: &ast::Expr, span: Span) -> Option<Value> {
        let (left, right) = (self.evaluate(template), self.evaluate(order));
        let (template, order) = match (left?, right?) {
            (Value::Template(template), Value::Order(order)) => (template, order),
            (Value::Template(_), other) => {
                let error = Diagnostic::error(
                    order.span,
                    format!("`by` needs an order, but this is {}", other.noun()),
                );
                return self.fail(error.hint("write `lex(a, tau)` or `weighted(a: 1, tau: 0.2)`"));
            }
            (other, _) => {
                return self.fail(Diagnostic::error(
                    template.span,
                    format!("`by` orders a template, but this is {}", other.noun()),
                ));
            }
        };
        let errors = self.errors;
        for (name, place) in order
            .names
            .iter()
            .filter(|(name, _)| template.position(name).is_none())
        {
            let error = Diagnostic::error(
                *place,
                format!("`{name}` is not a free parameter of `{}`", template.name),
            );
            let names = template
                .parameters
                .iter()
                .map(|parameter| parameter.name.as_str());
            self.note(error.choices(name, "its free parameters are", names));
        }
        (self.errors == errors).then_some(Value::Search(Search {
            template,
            order,
            alias: None,
            span,
        }))
    }
}

/// `gear == "D"` is a Boolean signal of its own, so that formulas stay numeric.
fn word_test(sides: [&Value; 2], relation: ast::Relation, span: Span) -> Option<Result<Expr>> {
    let refuse = |problem: &str, hint: &str| Some(Err(Diagnostic::error(span, problem).hint(hint)));
    let (signal, word) = match sides {
        [Value::Words(signal), Value::Text(word)] | [Value::Text(word), Value::Words(signal)] => {
            (signal, word)
        }
        [Value::Term(term), Value::Text(_)] | [Value::Text(_), Value::Term(term)]
            if let Op::Signal(signal) = term.op() =>
        {
            let hint = format!(
                "if its column holds words, declare `signal {}: text`",
                spelled(&signal.name)
            );
            return refuse("a `real` signal cannot be compared with text", &hint);
        }
        _ => return None,
    };
    let signal = Signal {
        word: Some(word.clone()),
        ..Signal::clone(signal)
    };
    let holds = Expr::leaf(Op::Signal(signal.into()), span).under(Op::Flag);
    match relation {
        _ if word.is_empty() => refuse(
            "no cell holds the empty word",
            "an empty cell means that the last word still holds",
        ),
        ast::Relation::Equal => Some(Ok(holds)),
        ast::Relation::Unequal => Some(Ok(holds.under(Op::Not))),
        _ => refuse("words have no order", "compare them with `==` or `!=`"),
    }
}

pub fn too_large(span: Span) -> Diagnostic {
    let (nodes, depth) = (Expr::MOST_NODES, Expr::MOST_DEPTH);
    Diagnostic::error(
        span,
        format!(
            "written out, this formula is past the limit of {nodes} operators or {depth} levels of nesting"
        ),
    )
}
