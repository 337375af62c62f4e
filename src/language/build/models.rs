//! Models, the settings of their parameters, and the formulas that may be asked of them.

use std::sync::Arc;

use super::errors::WELL_TYPED;
use super::outline::written_part;
use super::templates::GivenArgument;
use crate::base::diagnostic::{Diagnostic, Result, Span, listed};
use crate::language::signature::Expected;
use crate::language::value::Value;
use crate::logic::CoreTerm;
use crate::logic::{Bindable, Formula, Sort, Template};
use crate::stochastic::model::{Instance, Setting, check_bounded};

/// What says how long a model's runs last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Horizon {
    /// The formula's windows, which must then be bounded.
    FromFormula,
    Given,
}

/// The same model, which always takes the action with this index.
pub fn with_action(instance: &Instance, action: usize) -> Instance {
    let mut instance = instance.clone();
    instance.model = Arc::new(instance.model.under_action(action));
    instance
}

/// The same model with a value or a range for some parameters.
pub fn with_settings(
    instance: &Instance,
    given: &[GivenArgument],
    values: &[Value],
) -> Result<Instance> {
    // What is not given keeps its setting, so calls can be chained through names.
    let mut instance = instance.clone();
    for (argument, value) in given.iter().zip(values) {
        instance.settings[argument.parameter] = match value {
            Value::Term(number) => Setting::Value(number.decimal_value(&[])),
            Value::Range(range) if range.has_length() => return Err(unit_in_model(argument.span)),
            Value::Range(range) => Setting::Range(*range, argument.span),
            _ => unreachable!("{WELL_TYPED}"),
        };
    }
    Ok(instance)
}

/// `length` is where something that is said of a model has a unit of time, if it does.
pub(super) fn refuse_length(length: Option<Span>) -> Result<()> {
    length.map(unit_in_model).map_or(Ok(()), Err)
}

fn unit_in_model(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this length has a unit, but a model's time has none")
        .hint("write a plain number, in the unit that the model's rates are per")
}

/// A model must have one value of each parameter, unless its place takes ranges.
pub fn check_runnable(
    instance: &Instance,
    expected: Expected,
    place: &str,
    span: Span,
) -> Result<()> {
    instance.check_complete(span)?;
    match expected {
        Expected::ModelWithActions => instance.check_has_actions(span)?,
        _ => instance.check_decided(span)?,
    }

    match instance.ranges().next() {
        Some(_) if expected == Expected::RangedModel => Ok(()),
        Some(ranged) => {
            let name = &ranged.parameter.name;
            let message = format!("{place} needs one value of `{name}`, but it has a range");
            let hint = format!("write `{name}: ...`, or use `smooth` to cover the range");
            Err(Diagnostic::error(span, message).hint(hint))
        }
        // The run checks it again, once its numbers are known.
        None if has_unknown(instance) => Ok(()),
        // A default or an initial count can be wrong at these values alone. The error stands in the
        // declaration, so it also points at the call.
        None => match instance.values(&[]) {
            Ok(_) => Ok(()),
            Err(error) => Err(error.label(span, "with the parameters given here")),
        },
    }
}

/// Whether a parameter or an initial count waits for a number that only the run will give.
fn has_unknown(instance: &Instance) -> bool {
    let model = &instance.model;
    let defaults = model.parameters.iter().flat_map(|each| &each.default);
    let counts = model.species.iter().map(|species| &species.initial);
    let mut settings = instance.settings.iter();

    defaults.chain(counts).any(has_nan)
        || settings.any(|setting| matches!(setting, Setting::Value(value) if value.is_nan()))
}

/// Lowering writes a number that is not known yet as NaN, which no script can write.
fn has_nan(term: &CoreTerm) -> bool {
    let found = term.find_terms(|part| part.literal().is_some_and(f64::is_nan));
    !found.is_empty()
}

/// Each parameter of a template that is asked of a model must be a number with a range.
pub fn check_ranged(template: &Template, span: Span) -> Result<()> {
    refuse_length(template.first_length())?;

    let open: Vec<&str> = template
        .parameters
        .iter()
        .filter(|parameter| parameter.sort != Sort::Number || parameter.range.ends.is_none())
        .map(|parameter| parameter.name.as_str())
        .collect();
    let Some(first) = open.first() else {
        return Ok(());
    };

    let names = listed(&open, "and");
    let message = format!("`{}` needs a value or a range for {names}", template.name);
    let hint = format!("add `{first}: ...` or `{first} in [low, high]` to the call");
    Err(Diagnostic::error(span, message).hint(hint))
}

pub fn check_property(
    instance: &Instance,
    formula: &Formula,
    horizon: Horizon,
    span: Span,
) -> Result<()> {
    refuse_length(formula.first_length())?;
    if instance.model.places.is_none() {
        formula.refuse_spatial(
            "but this model has no places",
            "repeat it over a graph, as in `spread(model, grid(8, 8))`",
        )?;
    }
    instance
        .model
        .local()
        .check_signals(&written_part(formula))?;
    match horizon {
        Horizon::FromFormula => check_bounded(formula, span),
        Horizon::Given => Ok(()),
    }
}
