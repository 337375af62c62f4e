//! Templates: their ranges, their calls, and the searches over them.

use std::sync::Arc;

use super::errors::{Errors, WELL_TYPED, too_large};
use super::polarity::contradictions;
use super::terms;
use crate::base::diagnostic::{Diagnostic, Result, Span, listed};
use crate::language::value::Value;
use crate::logic::{Argument, Dimension, Order, Parameter, Range, Search, Template, Term, spelled};

/// Checks on a template visit each corner of its ranges.
const MAX_PARAMETERS: usize = 16;

/// The operators that calls of templates have written out. Each call copies its template, so a short
/// script could otherwise fill the memory.
#[derive(Default)]
pub struct ExpansionBudget {
    spent: usize,
}

/// A call of a template, apart from the values of its arguments.
pub struct TemplateCall {
    pub arguments: Vec<GivenArgument>,
    /// Inside another template's body, a call must leave no parameter free.
    pub is_inside_template: bool,
}

/// The parameter that an argument is for.
pub struct GivenArgument {
    pub parameter: usize,
    /// The value, or the name before a range.
    pub span: Span,
    /// The value as it was written. A learned formula repeats it when it calls the template.
    pub text: String,
}

impl ExpansionBudget {
    const MAX_OPERATORS: usize = 2_000_000;

    fn spend(&mut self, template: &Template, span: Span) -> Result<()> {
        self.spent += template.body().size();
        if self.spent <= Self::MAX_OPERATORS {
            return Ok(());
        }

        let message = format!(
            "the script's calls of templates are past the limit of {} operators in all",
            Self::MAX_OPERATORS
        );
        Err(Diagnostic::error(span, message))
    }
}

/// `terms` are the two ends if they are given, and then the step if it is. A number that only the run
/// will give is NaN.
pub fn range(terms: &[&Term], span: Span) -> Result<Range> {
    let (ends, step) = match *terms {
        [low, high, ref step @ ..] => (Some([low, high]), step.first()),
        _ => (None, terms.first()),
    };
    let parts = [ends.map(|it| it[0]), ends.map(|it| it[1]), step.copied()];

    let [low, high, step] = parts.map(|part| part.map(|term| term.decimal_value(&[])));
    let range = Range {
        ends: low.zip(high),
        step,
        in_seconds: parts.map(|part| part.is_some_and(|term| term.dimension() == Dimension::TIME)),
    };
    range.check(span)?;
    Ok(range)
}

pub fn check_parameter_count(count: usize, span: Span) -> Result<()> {
    if count <= MAX_PARAMETERS {
        return Ok(());
    }
    let message = format!("a template has at most {MAX_PARAMETERS} parameters");
    Err(Diagnostic::error(span, message))
}

pub fn check_parameter_name(name: &str, earlier: &[Parameter], span: Span) -> Result<()> {
    let message = if ["trace", "status"].contains(&name) {
        format!("a parameter cannot be named `{name}`, which is a column of every projection")
    } else if earlier.iter().any(|other| other.name == name) {
        format!("there is already a parameter `{name}`")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(span, message))
}

/// A declared template. `ranges` has one for each parameter.
pub fn declare(
    name: &str,
    parameters: &[Parameter],
    ranges: &[Value],
    defaults: &[Value],
    body: &Value,
) -> Result<Template, Errors> {
    let mut parameters = parameters.to_vec();
    for (parameter, range) in parameters.iter_mut().zip(ranges) {
        if let Value::Range(range) = range {
            parameter.range = *range;
        }
    }

    let template = match body {
        Value::Term(term) => Template::of_term(name, parameters, term),
        Value::Formula(formula) => Template::new(name, parameters, formula.clone()),
        _ => unreachable!("{WELL_TYPED}"),
    };
    let template = template.with_defaults(defaults.iter().map(as_argument).collect());
    Errors::check(contradictions(&template))?;
    Ok(template)
}

fn as_argument(value: &Value) -> Option<Argument> {
    match value {
        Value::Term(term) => Some(Argument::Term(term.clone())),
        Value::Formula(formula) => Some(Argument::Formula(formula.clone())),
        _ => None,
    }
}

/// What a template with no free parameter stands for.
fn result_of(template: &Template, span: Span) -> Value {
    match template.term() {
        Some(term) => Value::Term(term.at(span)),
        None => Value::Formula(template.body().at(span)),
    }
}

/// The body was valid with parameters, but an argument may be a width of 0, for example.
fn check_body(template: &Template, span: Span) -> Result<()> {
    let body = template.body();
    if body.is_too_large() {
        return Err(too_large(span));
    }

    for term in body.find_terms(|term| terms::validate(term).is_err()) {
        terms::validate(term).map_err(|error| error.label(span, "in this call"))?;
    }
    Ok(())
}

/// A template that stands where a term or a formula must needs no call, if it has nothing left to give.
pub fn without_call(template: &Template, span: Span) -> Result<Value> {
    let called = template.call(&vec![None; template.parameters.len()], |_| false);
    check_body(&called, span)?;

    if called.parameters.is_empty() {
        Ok(result_of(&called, called.body().span()))
    } else {
        Err(unbound(&called, span))
    }
}

/// A template as it is searched: a parameter that has a default and no range takes the default.
pub fn searchable(template: &Arc<Template>, span: Span) -> Result<Arc<Template>> {
    if template.term().is_some() {
        let message = format!(
            "`{}` stands for a term, and not for a formula",
            template.name
        );
        let hint = "declare a template that compares it with something";
        return Err(Diagnostic::error(span, message).hint(hint));
    }

    let count = template.parameters.len();
    if (0..count).all(|index| template.default(index).is_none()) {
        return Ok(template.clone());
    }
    let called = template.call(&vec![None; count], |index| {
        let range = template.parameters[index].range;
        range.ends.is_some() || range.step.is_some()
    });
    check_body(&called, span)?;
    Ok(called.into())
}

impl TemplateCall {
    /// The term or formula that the call stands for, or a template of the parameters that it leaves free.
    pub fn apply(
        &self,
        callee: &Template,
        values: &[Value],
        span: Span,
        budget: &mut ExpansionBudget,
    ) -> Result<Value, Errors> {
        budget.spend(callee, span)?;
        let template = self.bind(callee, values);

        check_body(&template, span)?;

        // A free parameter would take an index that the enclosing template already uses.
        if self.is_inside_template && !template.parameters.is_empty() {
            return Err(unbound(&template, span).into());
        }
        if template.parameters.is_empty() {
            // It stands at the call, which is what it prints as and where its errors point.
            return Ok(result_of(&template, span));
        }

        // A new range or a negative factor can turn a polarity round.
        let errors = contradictions(&template).into_iter();
        let errors = errors.map(|error| error.label(span, "with these arguments"));
        Errors::check(errors.collect())?;
        Ok(template.into())
    }

    fn bind(&self, callee: &Template, values: &[Value]) -> Template {
        let mut template = callee.clone();
        let mut bound = vec![None; template.parameters.len()];

        for (argument, value) in self.arguments.iter().zip(values) {
            let parameter = &mut template.parameters[argument.parameter];
            bound[argument.parameter] = as_argument(value);

            if let Value::Range(range) = value {
                parameter.range = *range;
                // Later errors about the range should point at this one, and not at the declared
                // one.
                parameter.span = argument.span;
            } else {
                let name = spelled(&parameter.name);
                template.bound.push(format!("{name}: {}", argument.text));
            }
        }

        // One that is given a range has no value, and yet does not take its default.
        template.call(&bound, |index| {
            self.arguments.iter().any(|it| it.parameter == index)
        })
    }
}

/// The error of a template that stands where a formula must.
fn unbound(template: &Template, span: Span) -> Diagnostic {
    let names: Vec<&str> = template
        .parameters
        .iter()
        .map(|parameter| parameter.name.as_str())
        .collect();

    let result = if template.term().is_some() {
        "a term"
    } else {
        "a formula"
    };
    let message = format!(
        "`{}` is not {result} until it has a value for {}",
        template.name,
        listed(&names, "and")
    );
    let hint = format!("add `{}: ...` to the call", names.join(": ..., "));
    Diagnostic::error(span, message).hint(hint)
}

/// A search by the order that the parameters were declared in.
pub fn plain_search(template: &Arc<Template>, span: Span) -> Search {
    Search {
        template: template.clone(),
        order: Order::default(),
        alias: None,
        span,
    }
}

/// The same for any template that a script may name.
pub fn search_of(template: &Arc<Template>, span: Span) -> Result<Search> {
    Ok(plain_search(&searchable(template, span)?, span))
}

/// `template by order`
pub fn ordered_search(
    template: &Arc<Template>,
    order: &Order,
    span: Span,
) -> Result<Search, Errors> {
    let search = search_of(template, span)?;
    let template = &search.template;

    let mut errors = Vec::new();
    for (name, name_span) in &order.names {
        if template.position(name).is_some() {
            continue;
        }
        let message = format!("`{name}` is not a free parameter of `{}`", template.name);
        let free = template.parameters.iter().map(|free| free.name.as_str());
        let error = Diagnostic::error(*name_span, message);
        errors.push(error.choices(name, "its free parameters are", free));
    }
    Errors::check(errors)?;

    Ok(Search {
        order: order.clone(),
        ..search
    })
}
