//! Signals, templates and experiments.

use std::rc::Rc;
use std::sync::Arc;

use super::{Checker, Given, Type, Value, polarity};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::language::syntax::ast::{self, Name};
use crate::logic::{Expr, Grid, Op, Parameter, Polarity, Range, Signal, Sort, Template};

/// Checks on a template visit each corner of its ranges.
const MOST_PARAMETERS: usize = 16;

impl Checker<'_> {
    pub(super) fn number(&mut self, expr: &ast::Expr, wanted: Type, place: &str) -> Option<f64> {
        let value = self.evaluate(expr)?;
        if let Given::Number(number) = self.coerce(value, expr.span, wanted, place)? {
            Some(number)
        } else {
            None
        }
    }

    pub(super) fn signal(
        &mut self,
        name: &Name,
        kind: &Name,
        column: Option<&(Name, ast::Expr)>,
    ) -> Option<Value> {
        if !["real", "bool", "text"].contains(&kind.text.as_str()) {
            let error = Diagnostic::error(
                kind.span,
                format!("a signal is `real`, `bool` or `text`, not `{}`", kind.text),
            );
            return self.fail(error.hint("every number, whole or not, is `real`"));
        }
        let mut signal = Signal {
            name: name.text.clone(),
            boolean: kind.text != "real",
            column_name: name.text.clone(),
            column_number: None,
            word: None,
        };
        if let Some((word, column)) = column {
            if word.text != "from" {
                return self.fail(Diagnostic::error(
                    word.span,
                    format!("expected `from`, found `{}`", word.text),
                ));
            }
            let value = self.evaluate(column)?;
            match self.coerce(value, column.span, Type::Column, "`from`")? {
                Given::Text(text) => signal.column_name = text,
                Given::Number(number) => signal.column_number = Some(number as usize),
                _ => {}
            }
        }
        if kind.text == "text" {
            return Some(Value::Words(Rc::new(signal)));
        }
        let (boolean, term) = (
            signal.boolean,
            Expr::leaf(Op::Signal(Arc::new(signal)), name.span),
        );
        Some(if boolean {
            Value::Formula(term.under(Op::Flag))
        } else {
            Value::Term(term)
        })
    }

    pub(super) fn range(&mut self, range: &ast::Range, sort: Sort, name: &Name) -> Option<Range> {
        if sort != Sort::Number && (range.ends.is_some() || range.step.is_some()) {
            return self.fail(Diagnostic::error(
                name.span,
                format!("`{}` is not a number, so it has no range", name.text),
            ));
        }
        let mut end = |end: &ast::Expr| self.number(end, Type::Number, "the end of a range");
        let ends = range
            .ends
            .as_ref()
            .map(|(low, high)| end(low).zip(end(high)));
        let step = range
            .step
            .as_ref()
            .map(|step| self.number(step, Type::Positive, "the step of a range"));
        let range = Range {
            ends: ends.map_or(Some(None), |ends| ends.map(Some))?,
            step: step.map_or(Some(None), |step| step.map(Some))?,
        };
        let grid = match (range.ends, range.step) {
            (Some((low, high)), step)
                if [low, high, step.unwrap_or(1.0)]
                    .iter()
                    .any(|number| number.is_nan()) =>
            {
                return Some(range);
            }
            (Some((low, high)), Some(step)) => Grid::new(low, high, step),
            (Some((low, high)), None) => Grid::with_default_step(low, high, Grid::new),
            (None, _) => return Some(range),
        };
        self.report(
            grid.map(|_| range)
                .map_err(|problem| Diagnostic::error(name.span, problem)),
        )
    }

    fn parameter(&mut self, parameter: &ast::Parameter, earlier: &[ast::Parameter]) -> Parameter {
        let Name { text: name, span } = parameter.name.clone();
        let sort = match &parameter.kind {
            None => Sort::Number,
            Some(kind) if kind.text == "signal" => Sort::Signal,
            Some(kind) if kind.text == "formula" => Sort::Formula,
            Some(kind) => {
                let error = Diagnostic::error(
                    kind.span,
                    format!(
                        "a parameter can be marked `signal` or `formula`, not `{}`",
                        kind.text
                    ),
                );
                self.note(error.hint("a parameter with no mark is a number; its kind is inferred"));
                Sort::Number
            }
        };
        if ["trace", "status"].contains(&name.as_str()) {
            self.note(Diagnostic::error(
                span,
                format!(
                    "a parameter cannot be named `{name}`, which is a column of every projection"
                ),
            ));
        }
        if earlier.iter().any(|other| other.name.text == name) {
            self.note(Diagnostic::error(
                span,
                format!("there is already a parameter `{name}`"),
            ));
        }
        let declared = parameter.sign.map(|positive| {
            if positive {
                Polarity::Positive
            } else {
                Polarity::Negative
            }
        });
        let range = self
            .range(&parameter.range, sort, &parameter.name)
            .unwrap_or_default();
        Parameter {
            name,
            sort,
            declared,
            range,
            span,
        }
    }

    pub(super) fn template(
        &mut self,
        name: &Name,
        written: &[ast::Parameter],
        body: &ast::Expr,
    ) -> Option<Value> {
        if written.len() > MOST_PARAMETERS {
            return self.fail(Diagnostic::error(
                name.span,
                format!("a template has at most {MOST_PARAMETERS} parameters"),
            ));
        }
        let errors = self.errors;
        let parameters: Vec<Parameter> = (0..written.len())
            .map(|index| self.parameter(&written[index], &written[..index]))
            .collect();
        for (index, parameter) in parameters.iter().enumerate() {
            let leaf = Expr::leaf(Op::Parameter(index, parameter.sort), parameter.span);
            let value = if parameter.sort == Sort::Formula {
                Value::Formula(leaf)
            } else {
                Value::Term(leaf)
            };
            self.scope.parameters.define(&parameter.name, Some(value));
        }
        self.in_template = true;
        let body = self.typed(body, Type::Formula, "the body of a template");
        (self.in_template, self.scope.parameters) = (false, Default::default());
        let template = Template {
            name: name.text.clone(),
            bound: Vec::new(),
            parameters,
            body: body?,
        };
        for (_, unused) in template
            .parameters
            .iter()
            .enumerate()
            .filter(|(index, _)| !template.body.mentions(*index))
        {
            self.note(Diagnostic::warning(
                unused.span,
                format!(
                    "`{}` does not use its parameter `{}`",
                    name.text, unused.name
                ),
            ));
        }
        polarity::contradictions(&template)
            .into_iter()
            .for_each(|error| self.note(error));
        (self.errors == errors).then(|| Value::Template(Rc::new(template)))
    }

    /// An experiment is `cluster(project(traces, template), method)`, written as a form.
    pub(super) fn experiment(
        &mut self,
        name: &Name,
        entries: &[(Name, ast::Expr)],
    ) -> Option<Value> {
        const KEYS: [&str; 4] = ["traces", "project", "cluster", "scaling"];
        let errors = self.errors;
        let mut values: [Option<(Option<Value>, Span)>; 4] = Default::default();
        for (key, expr) in entries {
            match KEYS.iter().position(|each| *each == key.text) {
                Some(index) if values[index].is_none() => {
                    values[index] = Some((self.evaluate(expr), expr.span))
                }
                Some(_) => self.note(Diagnostic::error(
                    key.span,
                    format!("`{}` is given twice", key.text),
                )),
                None => {
                    let error = Diagnostic::error(
                        key.span,
                        format!("an experiment has no entry `{}`", key.text),
                    );
                    self.note(error.choices(&key.text, "its entries are", KEYS));
                }
            }
        }
        if let Some(missing) = values[..3].iter().position(Option::is_none) {
            let error = Diagnostic::error(
                name.span,
                format!("this experiment is missing its `{}:` entry", KEYS[missing]),
            );
            return if self.errors == errors {
                self.fail(error)
            } else {
                None
            };
        }
        let mut entry = |index: usize, name: &'static str| {
            values[index]
                .take()
                .map(|(value, span)| (name, value, span))
        };
        let (traces, template, method, scaling) = (
            entry(0, "traces")?,
            entry(1, "template")?,
            entry(2, "method")?,
            entry(3, "scaling"),
        );
        let [project, cluster] = ["project", "cluster"]
            .map(|name| self.signatures().find(|signature| signature.name == name));
        let span = template.2;
        let points = self.invoke(project?, vec![traces, template], span, errors);
        self.invoke(
            cluster?,
            [("points", points, span), method]
                .into_iter()
                .chain(scaling)
                .collect(),
            name.span,
            errors,
        )
    }
}
