//! A model and some formulas, compiled once for all values of their parameters.

use super::axes::{Axes, Axis};
use super::formula::{Asked, Binding, CompiledFormula, RecordedSignal};
use super::observation::Observation;
use crate::base::diagnostic::Result;
use crate::engine::job::Runner;
use crate::logic::{CoreTerm, Formula, Template, Term};
use crate::stochastic::model::{Clock, Instance, Model, Recipe, reach, unbounded};
use crate::stochastic::simulation::{Limits, Simulator};

pub struct Sampler<'a> {
    pub(super) runner: Runner<'a>,
    pub instance: &'a Instance,
    limits: Limits,
    pub(super) asked: Asked,
    pub(super) simulator: Simulator<'a>,
    pub(super) formulas: Vec<CompiledFormula>,
    /// With one, the formulas see each run as an observed trace was seen, and not every event.
    pub(super) observation: Option<Observation>,
    /// The model's ranges as declared, then the formulas'.
    pub axes: Vec<Axis>,
}

impl<'a> Sampler<'a> {
    /// A formula is a template with no parameters.
    pub fn new(
        runner: Runner<'a>,
        instance: &'a Instance,
        templates: &[&Template],
        limits: Limits,
        asked: Asked,
    ) -> Result<Self> {
        let mut axes = Axes::of_model(instance)?;
        let mut recorded = Vec::new();
        let mut formulas = Vec::new();
        for template in templates {
            let own_axes = template.parameters.iter().map(|it| axes.add(it));
            let own_axes = own_axes.collect::<Result<_>>()?;
            let signals = record_signals(&instance.model, template.body(), &mut recorded)?;
            let formula = CompiledFormula::new(runner, template, own_axes, signals, asked)?;
            formulas.push(formula);
        }

        // A formula that depends on the rows must see those that `simulate` would give.
        let recipe = Recipe {
            model: instance.model.checking(&recorded),
            recorded,
            every_event: formulas.iter().any(CompiledFormula::depends_on_rows),
        };
        Ok(Self {
            runner,
            instance,
            limits,
            asked,
            simulator: Simulator::new(runner, recipe, limits)?,
            formulas,
            observation: None,
            axes: axes.all,
        })
    }

    /// A signal for each recorded column.
    pub fn signals(&self) -> Vec<Term> {
        let mut all: Vec<&RecordedSignal> =
            self.formulas.iter().flat_map(|it| &it.signals).collect();
        all.sort_by_key(|it| it.column);
        all.dedup_by_key(|it| it.column);
        all.iter().map(|it| it.signal.clone()).collect()
    }

    /// From here on, runs last as long as some observed traces, and are sampled as those were.
    pub fn observe_as(&mut self, observation: Observation) -> Result<()> {
        if observation.has_gaps {
            for formula in &mut self.formulas {
                formula.allow_gaps(self.runner, self.asked)?;
            }
        }

        self.limits.duration = Some(observation.clock.time(observation.clock.end));
        self.observation = Some(observation);
        Ok(())
    }

    pub(super) fn has_gaps(&self) -> bool {
        self.observation.as_ref().is_some_and(|it| it.has_gaps)
    }

    /// Whether the formulas can depend on rows that change nothing, or that lie past their horizon.
    pub(super) fn needs_every_row(&self) -> bool {
        self.simulator.recipe.every_event || self.has_gaps()
    }

    /// The clock of the runs on which each formula has some arguments.
    pub(super) fn clock(&self, bindings: &[Binding]) -> Result<Clock> {
        let duration = match self.limits.duration {
            Some(duration) => duration,
            None => self.horizon(bindings, |length| length),
        };
        if duration.is_infinite() {
            return Err(unbounded(self.limits.span));
        }
        let clock = Clock::new(duration, self.limits.span)?;

        // Each bound is rounded to ticks on its own, as a monitor rounds it.
        let needed = self.horizon(bindings, |length| clock.ticks(length) as f64) as i64;
        let end = match self.limits.duration {
            Some(_) if self.needs_every_row() => clock.end,
            // What happens past the horizon changes no outcome, so it is not simulated.
            Some(_) => clock.end.min(needed),
            None => needed,
        };
        Ok(Clock { end, ..clock })
    }

    /// How far the formulas look ahead, with each length put in some unit.
    fn horizon(&self, bindings: &[Binding], in_unit: impl Fn(f64) -> f64) -> f64 {
        let mut farthest: f64 = 0.0;
        for (formula, binding) in self.formulas.iter().zip(bindings) {
            farthest = farthest.max(reach(formula.core.source(), &|bound| {
                in_unit(bound.decimal_value(&binding.arguments))
            }));
        }
        farthest
    }
}

/// Finds a column for each signal of a formula, and adds those that are not yet `recorded`.
fn record_signals(
    model: &Model,
    formula: &Formula,
    recorded: &mut Vec<CoreTerm>,
) -> Result<Vec<RecordedSignal>> {
    model.check_slow(formula)?;

    let available = model.signals();
    let mut signals = Vec::new();
    for term in formula.signals() {
        let Some(signal) = term.as_signal() else {
            continue;
        };

        // Two signals that read one species share its column.
        let value = &available[model.find(signal, term.span())?].term;
        let known = recorded.iter().position(|it| it == value);
        let column = known.unwrap_or_else(|| {
            recorded.push(value.clone());
            recorded.len() - 1
        });
        signals.push(RecordedSignal {
            signal: term.clone(),
            column,
        });
    }
    Ok(signals)
}
