//! A formula with free parameters, and the orders that pick one valuation of them.

use std::sync::Arc;

use super::extent::Extent;
use super::grid::Grid;
use super::polarity::{Polarity, Use, uses};
use super::replace::Rules;
use super::tree::Part;
use super::written::{Formula, FormulaKind, Term, TermKind};
use crate::base::diagnostic::{Diagnostic, Result, Span};

#[derive(Clone, Debug)]
pub struct Template {
    /// The name that calls it.
    pub name: String,
    /// The arguments that such a call has given already, as `name: text`.
    pub bound: Vec<String>,
    pub parameters: Vec<Parameter>,
    /// `Formula`, or else `Signal` for a template that stands for a term.
    pub result: Sort,
    /// A term is held as its flag.
    body: Formula,
    /// One for each parameter, or none. Each may use the parameters before its own.
    defaults: Vec<Option<Argument>>,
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
    /// Whether the low end, the high end and the step were written with a unit of time. Such a
    /// number is in seconds until the template is bound to traces.
    pub in_seconds: [bool; 3],
}

impl Range {
    pub fn has_length(&self) -> bool {
        self.in_seconds.contains(&true)
    }

    /// Refuses ends and a step that make no grid.
    pub fn check(&self, span: Span) -> Result<()> {
        // Ends that come from the data, from the run or from binding are checked then.
        let Some((low, high)) = self.ends.filter(|_| !self.is_mixed()) else {
            return Ok(());
        };
        if low.is_nan() || high.is_nan() || self.step.is_some_and(f64::is_nan) {
            return Ok(());
        }

        // The grid is only made to see that it can be. A search makes its own.
        let grid = match self.step {
            Some(step) => Grid::new(low, high, step),
            None => Grid::with_default_step(low, high, Grid::new),
        };
        grid.map(drop)
            .map_err(|problem| Diagnostic::error(span, problem))
    }

    /// Whether it has both a length of time and a plain number other than 0.
    fn is_mixed(&self) -> bool {
        let (low, high) = self.ends.unwrap_or_default();
        let mut numbers = [low, high, self.step.unwrap_or(0.0)]
            .into_iter()
            .zip(self.in_seconds);
        self.has_length() && numbers.any(|(number, in_seconds)| number != 0.0 && !in_seconds)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Value,
    Time,
    Distance,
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
            result: Sort::Formula,
            body,
            defaults: Vec::new(),
        }
    }

    pub fn of_term(name: impl Into<String>, parameters: Vec<Parameter>, term: &Term) -> Self {
        Self {
            result: Sort::Signal,
            ..Self::new(name, parameters, term.flag())
        }
    }

    /// The term that it stands for, if it does not stand for a formula.
    pub fn term(&self) -> Option<&Term> {
        match self.body.kind() {
            FormulaKind::Flag(term) if self.result == Sort::Signal => Some(term),
            _ => None,
        }
    }

    pub fn with_defaults(self, defaults: Vec<Option<Argument>>) -> Self {
        Self { defaults, ..self }
    }

    pub fn default(&self, parameter: usize) -> Option<&Argument> {
        self.defaults.get(parameter)?.as_ref()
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

        let mut distances = self
            .body
            .spatial_parts()
            .into_iter()
            .flat_map(Formula::terms);
        if durations.iter().any(|it| it.mentions(parameter)) {
            Kind::Time
        } else if distances.any(|it| it.mentions(parameter)) {
            Kind::Distance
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
            // Which end is the greater is not known yet, but their signs are.
            Some((low, high)) if parameter.range.is_mixed() && low >= 0.0 && high >= 0.0 => {
                Extent::new(0.0, f64::MAX)
            }
            Some((low, high)) if low <= high => Extent::new(low, high),
            // The data gives a duration or a distance a range that starts at 0.
            None if parameter.sort == Sort::Number && self.kind(index) != Kind::Value => {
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

    /// Like `bind`, but a parameter that is not given takes its default, unless it is to stay free.
    pub fn call(&self, arguments: &[Option<Argument>], stays_free: impl Fn(usize) -> bool) -> Self {
        let mut arguments = arguments.to_vec();
        let mut body = self.body.clone();

        // A default may bring in earlier parameters, so the last goes first.
        for index in (0..arguments.len()).rev() {
            let is_left_out = arguments[index].is_none() && !stays_free(index);
            let Some(default) = self.default(index).filter(|_| is_left_out) else {
                continue;
            };

            body = with_parameter_as(&body, index, default);
            arguments[index] = Some(default.clone());
            // Defaults can double a body again and again. Whoever asked will refuse this one.
            if body.is_too_large() {
                return self.with_body(body);
            }
        }
        self.with_body(body).bind(&arguments)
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
            defaults: Vec::new(),
            ..self.clone()
        }
    }

    /// The formula at one value of each parameter.
    pub fn instance(&self, values: &[f64]) -> Formula {
        self.body.with_values(values)
    }
}

/// The other parameters keep their numbers.
fn with_parameter_as(body: &Formula, index: usize, value: &Argument) -> Formula {
    match value {
        Argument::Term(value) => body
            .replace_terms(|it| (it.as_part().parameter() == Some(index)).then(|| value.clone())),
        Argument::Formula(value) => body.replace_formulas(|it| {
            (it.as_part().parameter() == Some(index)).then(|| value.clone())
        }),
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
