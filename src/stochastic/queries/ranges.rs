//! The ranges that `smooth`, `optimize` and `infer` explore, each with its scale and steps.

use super::caller::{Argument, Caller};
use super::options::Scales;
use super::thresholds::{Threshold, threshold};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::logic::{CoreTermKind, FormulaKind, Template};
use crate::stochastic::model::Model;
use crate::stochastic::sampling::{Axis, Sampler};
use crate::stochastic::surface::{MAX_DIMENSIONS, Range, Scale};

/// What an analysis needs of each run.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Verdicts,
    /// The verdicts decide, and the robustness only shows where to look.
    GuidedVerdicts,
    Robustness,
}

/// One for each axis of a sampler.
pub fn ranges(
    caller: &dyn Caller,
    sampler: &Sampler,
    formulas: &[&Template],
    scales: &Scales,
    measure: Measure,
) -> Result<Vec<Range>> {
    let model = &sampler.instance.model;
    check_dimensions(caller, model, &sampler.axes)?;
    check_scales(caller, scales, &sampler.axes)?;

    let mut ranges = Vec::new();
    for axis in &sampler.axes {
        let threshold = match measure {
            Measure::Verdicts | Measure::GuidedVerdicts => threshold(formulas, &axis.name),
            // Robustness follows a threshold smoothly.
            Measure::Robustness => Threshold::None,
        };
        // With a written step, the user has already said where the jumps are.
        if let Threshold::Unknown(warning) = &threshold
            && axis.step.is_none()
        {
            caller.warn(warning.clone());
        }
        ranges.push(range(model, formulas, axis, &threshold, scales)?);
    }
    Ok(ranges)
}

fn range(
    model: &Model,
    formulas: &[&Template],
    axis: &Axis,
    threshold: &Threshold,
    scales: &Scales,
) -> Result<Range> {
    let mut ends = [axis.low, axis.high];
    let mut step = axis.step;
    if axis.whole || is_initial_count(model, &axis.name) || matches!(threshold, Threshold::Whole) {
        // The range shrinks to its whole numbers, so that no run is made outside it.
        ends = [axis.low.ceil(), axis.high.floor()];
        step = Some(step.unwrap_or(1.0).ceil());
    }
    let stairs = match threshold {
        Threshold::Stairs(stairs) => Some(*stairs),
        _ => None,
    };

    let scale = if scales.log.contains(&axis.name) {
        Scale::Log
    } else if scales.linear.contains(&axis.name)
        || formulas.iter().any(|it| is_distance(it, &axis.name))
    {
        Scale::Linear
    } else {
        Scale::suited_to(ends, step.or(stairs.map(|stairs| stairs.step)))
    };
    match Range::new(&axis.name, ends, scale, step) {
        Ok(range) => Ok(Range { stairs, ..range }),
        Err(fault) => Err(Diagnostic::error(axis.span, fault)),
    }
}

/// Whether a parameter bounds a spatial operator. Unlike rates, distances do not act by their ratios.
fn is_distance(formula: &Template, name: &str) -> bool {
    let Some(parameter) = formula.position(name) else {
        return false;
    };
    let bounded = formula.body().find_formulas(|it| match it.kind() {
        FormulaKind::Spatial(spatial) => {
            spatial.distances.low.mentions(parameter) || spatial.distances.high.mentions(parameter)
        }
        _ => false,
    });
    !bounded.is_empty()
}

fn check_dimensions(caller: &dyn Caller, model: &Model, axes: &[Axis]) -> Result<()> {
    if let Some(extra) = axes.get(MAX_DIMENSIONS) {
        let message = format!("this range is past the limit of {MAX_DIMENSIONS} in one call");
        return Err(Diagnostic::error(extra.span, message));
    }
    if !axes.is_empty() {
        return Ok(());
    }

    let example = match model.parameters.first() {
        Some(first) => format!("`{}({} in [low, high])`", model.name, first.name),
        None => "`name in [low, high]` in a call of the model or of a template".into(),
    };
    let hint = format!("write {example}, or use `probability` for one point");
    let error = caller.error(Argument::Model, "no parameter has a range to explore");
    Err(error.hint(hint))
}

fn check_scales(caller: &dyn Caller, scales: &Scales, axes: &[Axis]) -> Result<()> {
    let names: Vec<&str> = axes.iter().map(|axis| axis.name.as_str()).collect();
    for name in &scales.log {
        caller.find_range(Argument::Log, name, &names)?;
    }
    for name in &scales.linear {
        caller.find_range(Argument::Linear, name, &names)?;
    }

    if let Some(name) = scales.linear.iter().find(|it| scales.log.contains(it)) {
        let message = format!("`{name}` is named by both `log` and `linear`");
        return Err(caller.error(Argument::Linear, message));
    }
    Ok(())
}

/// Whether a species starts at this parameter, which must then be whole.
pub fn is_initial_count(model: &Model, name: &str) -> bool {
    let mut starts = model.species.iter().map(|species| species.initial.kind());
    starts.any(|start| match start {
        CoreTermKind::Parameter(index) => model.parameters[*index].name == name,
        _ => false,
    }) || model.is_amount(name)
}
