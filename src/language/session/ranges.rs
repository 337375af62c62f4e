//! The ranges that a call of `smooth`, `optimize` or `infer` explores, each with its scale and steps.

use super::builtins::Runtime;
use super::exploring::{Measure, position};
use super::thresholds::{Threshold, threshold};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::language::check::Call;
use crate::logic::{Op, Template};
use crate::stochastic::Axis;
use crate::stochastic::model::Instance;
use crate::stochastic::surface::{MOST_DIMENSIONS, Range, Scale};

pub fn ranges(
    runtime: &Runtime,
    call: &Call,
    axes: &[Axis],
    formulas: &[&Template],
    measure: Measure,
) -> Result<Vec<Range>> {
    let instance = call.object::<Instance>("model");
    check_count(call, &instance, axes)?;
    check_scales(call, axes)?;

    let mut ranges = Vec::new();
    for axis in axes {
        let written_step = written_step(&instance, formulas, &axis.name);
        let mut is_whole = axis.whole || is_initial_count(&instance, &axis.name);
        let mut stairs = None;
        match threshold(formulas, &axis.name) {
            // Robustness follows a threshold smoothly.
            _ if measure == Measure::Robustness => {}
            Threshold::Stairs(found) => stairs = Some(found),
            Threshold::Whole => is_whole = true,
            Threshold::Unknown(warning) if written_step.is_none() => runtime.warn(&warning),
            Threshold::Unknown(_) | Threshold::None => {}
        }

        let mut ends = [axis.low, axis.high];
        let mut step = written_step;
        if is_whole {
            ends = [axis.low.ceil(), axis.high.floor()];
            step = Some(step.unwrap_or(1.0).ceil());
        }

        let scale = if call.texts("log").any(|name| *name == axis.name) {
            Scale::Log
        } else if call.texts("linear").any(|name| *name == axis.name) {
            Scale::Linear
        } else {
            Scale::suited_to(ends, step.or(stairs.map(|stairs| stairs.step)))
        };
        let range = Range::new(&axis.name, ends, scale, step)
            .map_err(|fault| Diagnostic::error(axis.span, fault))?;
        ranges.push(Range { stairs, ..range });
    }
    Ok(ranges)
}

fn check_count(call: &Call, instance: &Instance, axes: &[Axis]) -> Result<()> {
    if axes.is_empty() {
        let model = &instance.model;
        let example = match model.parameters.first() {
            Some(first) => format!("`{}({} in [low, high])`", model.name, first.name),
            None => "`name in [low, high]` in a call of the model or of a template".into(),
        };
        return Err(
            Diagnostic::error(call.place("model"), "no parameter has a range to explore").hint(
                format!("write {example}, or use `probability` for one point"),
            ),
        );
    } else if let Some(extra) = axes.get(MOST_DIMENSIONS) {
        let message = format!("this range is past the limit of {MOST_DIMENSIONS} in one call");
        return Err(Diagnostic::error(extra.span, message));
    }
    Ok(())
}

fn check_scales(call: &Call, axes: &[Axis]) -> Result<()> {
    let names: Vec<&str> = axes.iter().map(|axis| axis.name.as_str()).collect();
    for argument in ["log", "linear"] {
        for name in call.texts(argument) {
            position(call, argument, name, &names)?;
        }
    }
    match call
        .texts("linear")
        .find(|name| call.texts("log").any(|other| other == *name))
    {
        Some(name) => {
            let message = format!("`{name}` is named by both `log` and `linear`");
            Err(Diagnostic::error(call.place("linear"), message))
        }
        None => Ok(()),
    }
}

fn written_step(instance: &Instance, formulas: &[&Template], name: &str) -> Option<f64> {
    let of_model = instance.ranges().map(|(it, range, _)| (&it.name, range));
    let of_formulas = formulas
        .iter()
        .flat_map(|it| &it.parameters)
        .map(|it| (&it.name, it.range));
    of_model
        .chain(of_formulas)
        .find(|(each, _)| *each == name)?
        .1
        .step
}

/// Whether a species starts at this parameter, which must then be whole.
fn is_initial_count(instance: &Instance, name: &str) -> bool {
    let model = &instance.model;
    model.species.iter().any(|species| {
        matches!(species.initial.op(), Op::Parameter(index, _) if model.parameters[*index].name == name)
    })
}
