//! A formula with free parameters, and the orders that pick one valuation of them.

use std::rc::Rc;

use super::{Expr, Extent, Op, Polarity, Sort, Use, uses};
use crate::base::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Template {
    /// The name that calls it.
    pub name: String,
    /// The arguments that such a call has given already, as `name: text`.
    pub bound: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub sort: Sort,
    pub declared: Option<Polarity>,
    pub range: Range,
    pub span: Span,
}

/// What is missing is taken from the data. While a script is checked, a number that only running
/// it will give is NaN.
#[derive(Clone, Copy, Debug, Default)]
pub struct Range {
    pub ends: Option<(f64, f64)>,
    pub step: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Value,
    Time,
}

/// `lex` or `weighted`, before it meets a template.
#[derive(Clone, Debug, Default)]
pub struct Order {
    pub names: Vec<(String, Span)>,
    /// One for each name, or none for `lex`.
    pub weights: Vec<f64>,
}

/// `template by order as alias`
#[derive(Clone)]
pub struct Search {
    pub template: Rc<Template>,
    pub order: Order,
    pub alias: Option<String>,
    pub span: Span,
}

impl Template {
    /// A template with no parameters.
    pub fn of_formula(formula: &Expr) -> Self {
        Self {
            name: String::new(),
            bound: Vec::new(),
            parameters: Vec::new(),
            body: formula.clone(),
        }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.parameters
            .iter()
            .position(|parameter| parameter.name == name)
    }

    pub fn kind(&self, parameter: usize) -> Kind {
        let timing = self.body.find(|e| match e.op() {
            Op::Window(..) | Op::Until(..) => e[0].mentions(parameter) || e[1].mentions(parameter),
            Op::Shift | Op::MovingAverage => e[1].mentions(parameter),
            _ => false,
        });
        if timing.is_empty() {
            Kind::Value
        } else {
            Kind::Time
        }
    }

    /// The values that each parameter may take: any, if its range is left to the data.
    pub fn extents(&self) -> Vec<Extent> {
        self.parameters
            .iter()
            .map(|parameter| parameter.range.ends)
            .map(|ends| ends.map_or(Extent::ANY, |(low, high)| Extent::new(low, high)))
            .collect()
    }

    pub fn uses(&self) -> Vec<Use> {
        let extent = |(index, parameter): (usize, &Parameter)| match parameter.range.ends {
            Some((low, high)) if low <= high => Extent::new(low, high),
            None if parameter.sort == Sort::Number && self.kind(index) == Kind::Time => {
                Extent::new(0.0, f64::MAX)
            }
            _ => Extent::ANY,
        };
        uses(
            &self.body,
            &self
                .parameters
                .iter()
                .enumerate()
                .map(extent)
                .collect::<Vec<_>>(),
        )
    }

    /// The polarity of each parameter, or `None` where it is mixed.
    pub fn polarities(&self) -> Vec<Option<Polarity>> {
        let uses = self.uses();
        let polarity = |(index, parameter): (usize, &Parameter)| {
            let mut pulls = uses
                .iter()
                .filter(|each| each.parameter == index)
                .map(|each| each.pull.ok());
            let first = pulls
                .next()
                .unwrap_or(parameter.declared.or(Some(Polarity::Positive)));
            first.filter(|_| pulls.all(|pull| pull == first))
        };
        self.parameters.iter().enumerate().map(polarity).collect()
    }

    /// The template that is left when some parameters are given. With none left, its body is a
    /// formula, whose parameters are those of the arguments.
    pub fn bind(&self, arguments: &[Option<Expr>]) -> Template {
        let free_before = |index: usize| {
            arguments[..index]
                .iter()
                .filter(|given| given.is_none())
                .count()
        };
        let body = self
            .body
            .substitute(&|index, place| match &arguments[index] {
                Some(argument) => argument.clone(),
                None => Expr::leaf(
                    Op::Parameter(free_before(index), self.parameters[index].sort),
                    place.span(),
                ),
            });
        let free = self
            .parameters
            .iter()
            .zip(arguments)
            .filter(|(_, given)| given.is_none());
        Template {
            body,
            parameters: free.map(|(parameter, _)| parameter.clone()).collect(),
            ..self.clone()
        }
    }

    /// The formula at one value of each parameter.
    pub fn instance(&self, values: &[f64]) -> Expr {
        self.body
            .substitute(&|index, place| Expr::number(values[index], place.span()))
    }
}
