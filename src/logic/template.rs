//! A formula with free parameters, and the orders that pick one valuation of them.

use std::sync::Arc;

use super::extent::Extent;
use super::polarity::{Polarity, Use, uses};
use super::replace::Rules;
use super::tree::Part;
use super::written::{Formula, FormulaKind, Term, TermKind};
use crate::base::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Template {
    /// The name that calls it.
    pub name: String,
    /// The arguments that such a call has given already, as `name: text`.
    pub bound: Vec<String>,
    pub parameters: Vec<Parameter>,
    body: Formula,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub sort: Sort,
    pub declared: Option<Polarity>,
    pub range: Range,
    pub span: Span,
}

/// What a parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Number,
    Signal,
    Formula,
}

/// What a parameter is given.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Term(Term),
    Formula(Formula),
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
    pub template: Arc<Template>,
    pub order: Order,
    pub alias: Option<String>,
    pub span: Span,
}

impl Template {
    pub fn new(name: impl Into<String>, parameters: Vec<Parameter>, body: Formula) -> Self {
        Self {
            name: name.into(),
            bound: Vec::new(),
            parameters,
            body,
        }
    }

    /// A template with no parameters.
    pub fn of_formula(formula: &Formula) -> Self {
        Self::new("", Vec::new(), formula.clone())
    }

    pub fn body(&self) -> &Formula {
        &self.body
    }

    pub fn with_body(&self, body: Formula) -> Self {
        Self {
            body,
            ..self.clone()
        }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.parameters
            .iter()
            .position(|parameter| parameter.name == name)
    }

    pub fn kind(&self, parameter: usize) -> Kind {
        let mut durations = Vec::new();
        self.body.walk(&mut |part| match part {
            Part::Formula(formula) if formula.interval().is_some() => {
                durations.extend(formula.terms());
            }
            Part::Term(term) => match term.kind() {
                TermKind::Shift { by, .. } => durations.push(by),
                TermKind::Moving { width, .. } => durations.push(width),
                _ => {}
            },
            Part::Formula(_) => {}
        });

        if durations.iter().any(|it| it.mentions(parameter)) {
            Kind::Time
        } else {
            Kind::Value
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
        let ranges = (0..self.parameters.len()).map(|index| self.assumed_extent(index));
        uses(&self.body, &ranges.collect::<Vec<_>>())
    }

    fn assumed_extent(&self, index: usize) -> Extent {
        let parameter = &self.parameters[index];
        match parameter.range.ends {
            Some((low, high)) if low <= high => Extent::new(low, high),
            // The data gives a duration a range that starts at 0.
            None if parameter.sort == Sort::Number && self.kind(index) == Kind::Time => {
                Extent::new(0.0, f64::MAX)
            }
            _ => Extent::ANY,
        }
    }

    /// The polarity of each parameter, or `None` where it is mixed.
    pub fn polarities(&self) -> Vec<Option<Polarity>> {
        let uses = self.uses();
        (0..self.parameters.len())
            .map(|index| self.polarity(index, &uses))
            .collect()
    }

    fn polarity(&self, index: usize, uses: &[Use]) -> Option<Polarity> {
        let own = uses.iter().filter(|each| each.parameter == index);
        let mut pulls = own.map(|each| each.pull.ok());

        let unused = self.parameters[index].declared.or(Some(Polarity::Positive));
        let first = pulls.next().unwrap_or(unused);
        first.filter(|_| pulls.all(|pull| pull == first))
    }

    /// The template that is left when some parameters are given. With none left, its body is a
    /// formula, whose parameters are those of the arguments.
    pub fn bind(&self, arguments: &[Option<Argument>]) -> Template {
        let body = self.body.replace(&Rules {
            terms: &|term| bound_term(term, arguments),
            formulas: &|formula| bound_formula(formula, arguments),
        });

        let given = self.parameters.iter().zip(arguments);
        let free = given.filter(|(_, argument)| argument.is_none());
        Template {
            body,
            parameters: free.map(|(parameter, _)| parameter.clone()).collect(),
            ..self.clone()
        }
    }

    /// The formula at one value of each parameter.
    pub fn instance(&self, values: &[f64]) -> Formula {
        self.body.with_values(values)
    }
}

fn bound_term(term: &Term, arguments: &[Option<Argument>]) -> Option<Term> {
    let index = term.as_part().parameter()?;
    let span = term.span();

    Some(match (&arguments[index], term.kind()) {
        (Some(Argument::Term(given)), _) => given.clone(),
        (Some(Argument::Formula(given)), _) => {
            Term::choice(given, &Term::number(1.0, span), &Term::number(0.0, span))
        }
        (None, TermKind::SignalParameter(_)) => {
            let kind = TermKind::SignalParameter(free_before(index, arguments));
            Term::new(kind, span)
        }
        (None, _) => Term::parameter(free_before(index, arguments), span),
    })
}

fn bound_formula(formula: &Formula, arguments: &[Option<Argument>]) -> Option<Formula> {
    let index = formula.as_part().parameter()?;

    Some(match &arguments[index] {
        Some(Argument::Formula(given)) => given.clone(),
        Some(Argument::Term(given)) => given.flag(),
        None => {
            let kind = FormulaKind::Parameter(free_before(index, arguments));
            Formula::new(kind, formula.span())
        }
    })
}

fn free_before(index: usize, arguments: &[Option<Argument>]) -> usize {
    arguments[..index].iter().filter(|it| it.is_none()).count()
}
