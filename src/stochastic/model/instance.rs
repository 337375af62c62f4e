//! A model, with values or ranges for its parameters.

use std::sync::Arc;

use super::network::{Model, Parameter, Role, Species};
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted, listed};
use crate::logic::Range;

/// What a script has said of one parameter. While it is checked, a number still to come is NaN.
#[derive(Clone, Copy, Debug)]
pub enum Setting {
    Default,
    Value(f64),
    Range(Range, Span),
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub model: Arc<Model>,
    /// One for each parameter.
    pub settings: Vec<Setting>,
}

pub struct RangedParameter<'a> {
    pub parameter: &'a Parameter,
    pub range: Range,
    /// Where the range was given.
    pub span: Span,
}

/// A model's numbers at one value of each parameter.
#[derive(Debug)]
pub struct Values {
    pub parameters: Vec<f64>,
    pub initial: Vec<f64>,
}

impl Instance {
    pub fn new(model: Model) -> Self {
        Self {
            settings: vec![Setting::Default; model.parameters.len()],
            model: Arc::new(model),
        }
    }

    fn parameters(&self) -> impl Iterator<Item = (&Parameter, Setting)> {
        let settings = self.settings.iter().copied();
        self.model.parameters.iter().zip(settings)
    }

    pub fn ranges(&self) -> impl Iterator<Item = RangedParameter<'_>> {
        self.parameters()
            .filter_map(|(parameter, setting)| match setting {
                Setting::Range(range, span) => Some(RangedParameter {
                    parameter,
                    range,
                    span,
                }),
                Setting::Default | Setting::Value(_) => None,
            })
    }

    /// `sir(ki = 0.2, kr in [0.01, 0.1]), with 2 reactions among S, I, R`
    pub fn summary(&self) -> String {
        let model = self.model.local();
        let places = self.model.places.as_ref();
        let places = places.map(|it| format!(", at {}", counted(it.graph.len(), "place")));

        // A default that reads a range comes to NaN, and is then shown by its name alone.
        let values = self.parameter_values(&[]);
        let parameters: Vec<String> = self
            .parameters()
            .zip(values.iter().copied())
            .map(|((parameter, setting), value)| setting_text(&parameter.name, setting, value))
            .collect();

        let counts = model
            .visible_species()
            .iter()
            .filter(|it| it.role != Role::Action);
        let species: Vec<&str> = counts.map(|it| &*it.name).collect();
        let reactions = model.reactions.iter().filter(|it| !it.is_failure());
        let mut text = format!(
            "{}({}), with {} among {}{}",
            model.name,
            parameters.join(", "),
            counted(reactions.count(), "reaction"),
            species.join(", "),
            places.unwrap_or_default()
        );

        if !model.events.is_empty() {
            text += &format!(", and {}", counted(model.events.len(), "event"));
        }
        if !model.actions.is_empty() {
            text += &format!("; its actions are {}", model.action_names().join(", "));
        }
        if let Some(control) = &model.control {
            text += &control.summary(&model.name, &values);
        }
        if !model.rewards.is_empty() {
            let names: Vec<&str> = model.rewards.iter().map(|it| &*it.name).collect();
            text += &format!("; its rewards are {}", names.join(", "));
        }
        text + &model.abstraction_text()
    }

    /// Fails if a parameter has no value, no range and no default.
    pub fn check_complete(&self, span: Span) -> Result<()> {
        let mut missing = Vec::new();
        for (parameter, setting) in self.parameters() {
            if parameter.default.is_none() && matches!(setting, Setting::Default) {
                missing.push(parameter.name.as_str());
            }
        }
        if missing.is_empty() {
            return Ok(());
        }

        let model = &self.model.name;
        let message = format!("`{model}` needs a value for {}", listed(&missing, "and"));
        let example = missing.join(": ..., ");
        Err(Diagnostic::error(span, message).hint(format!("write `{model}({example}: ...)`")))
    }

    /// `free` has a value for each range. A parameter that is whole takes the nearest whole number.
    pub fn values(&self, free: &[f64]) -> Result<Values> {
        let parameters = self.parameter_values(free);
        for (parameter, value) in self.model.parameters.iter().zip(&parameters) {
            check_value(parameter, *value)?;
        }

        let species = self.model.species.iter();
        let initial = species.map(|species| initial_count(species, &parameters));
        Ok(Values {
            initial: initial.collect::<Result<_>>()?,
            parameters,
        })
    }

    /// NaN for a parameter that has no value.
    pub(super) fn parameter_values(&self, free: &[f64]) -> Vec<f64> {
        let mut free = free.iter().copied();
        let mut values = Vec::with_capacity(self.settings.len());
        for (parameter, setting) in self.parameters() {
            let default = parameter.default.as_ref();
            let value = match setting {
                Setting::Value(value) => Some(value),
                Setting::Range(..) if parameter.whole => free.next().map(f64::round),
                Setting::Range(..) => free.next(),
                // In decimals, `0.07 * 100` is the whole number that it looks like.
                Setting::Default => default.map(|term| term.decimal_value(&values)),
            };
            values.push(value.unwrap_or(f64::NAN));
        }
        values
    }
}

fn setting_text(name: &str, setting: Setting, value: f64) -> String {
    if let Setting::Range(range, _) = setting
        && let Some((low, high)) = range.ends
    {
        format!("{name} in [{}, {}]", shortest(low), shortest(high))
    } else if value.is_nan() {
        name.into()
    } else {
        format!("{name} = {}", shortest(value))
    }
}

fn check_value(parameter: &Parameter, value: f64) -> Result<()> {
    if value.is_finite() && (!parameter.whole || value.fract() == 0.0) {
        return Ok(());
    }

    let kind = if parameter.whole { "whole" } else { "finite" };
    let message = format!(
        "`{}` comes to {}, which is not a {kind} number",
        parameter.name,
        shortest(value)
    );
    Err(Diagnostic::error(parameter.span, message))
}

fn initial_count(species: &Species, parameters: &[f64]) -> Result<f64> {
    // Adding 0 turns -0 into 0.
    let count = species.initial.decimal_value(parameters) + 0.0;
    let [low, high] = match &species.range {
        Some(ends) => ends.each_ref().map(|end| end.value(parameters)),
        None => [0.0, Model::MAX_COUNT],
    };

    let hint = if species.role == Role::Variable {
        if count.is_finite() {
            return Ok(count);
        }
        "it must be a finite number".into()
    } else if count.fract() != 0.0 {
        "a count is a whole number; `floor` rounds down, and in SBML a species counts its amount"
            .into()
    } else if count.abs() > Model::MAX_COUNT {
        format!("the limit is {}", shortest(Model::MAX_COUNT))
    } else if !(low..=high).contains(&count) {
        format!("it must lie from {} to {}", shortest(low), shortest(high))
    } else {
        return Ok(count);
    };
    let message = format!("`{}` cannot start at {}", species.name, shortest(count));
    Err(Diagnostic::error(species.span, message).hint(hint))
}
