//! A model and some formulas, compiled once for all values of their parameters.

use super::axes::{Axes, Axis};
use super::fields::Fields;
use super::formula::{Asked, CompiledFormula, RecordedSignal};
use super::observation::Observation;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::engine::job::Runner;
use crate::logic::{CoreTerm, Formula, Template, Term};
use crate::stochastic::model::{Clock, Instance, Model, Recipe, reach, unbounded};
use crate::stochastic::simulation::{Limits, Simulator, Snapshots};

pub struct Sampler<'a> {
    pub(super) runner: Runner<'a>,
    pub instance: &'a Instance,
    pub(super) limits: Limits,
    pub(super) asked: Asked,
    pub(super) bodies: Vec<Body>,
    pub(super) runs: Runs<'a>,
    /// The model's ranges as declared, then the formulas'.
    pub axes: Vec<Axis>,
}

/// A formula as it was written, and the axis of each of its parameters.
pub struct Body {
    pub formula: Formula,
    axes: Vec<usize>,
}

/// What a run is to the formulas.
pub enum Runs<'a> {
    Traces(Recorder<'a>),
    /// A trace for each place of a graph.
    Fields(Snapshots<'a>),
}

/// Makes runs with a column for each signal that some formulas read.
pub struct Recorder<'a> {
    pub simulator: Simulator<'a>,
    /// One for each body.
    pub formulas: Vec<CompiledFormula>,
    /// With one, the formulas see each run as an observed trace was seen, and not every event.
    pub observation: Option<Observation>,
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
        let mut bodies = Vec::new();
        for template in templates {
            let own_axes = template.parameters.iter().map(|it| axes.add(it));
            bodies.push(Body {
                formula: template.body().clone(),
                axes: own_axes.collect::<Result<_>>()?,
            });
        }

        let model = &instance.model;
        let runs = if Fields::are_needed(model, bodies.iter().map(|it| &it.formula)) {
            let every = model.places.as_ref().and_then(|it| it.every);
            Runs::Fields(Snapshots::new(runner, model, every, limits)?)
        } else {
            Runs::Traces(Recorder::new(runner, instance, &bodies, limits, asked)?)
        };
        Ok(Self {
            runner,
            instance,
            limits,
            asked,
            bodies,
            runs,
            axes: axes.all,
        })
    }

    /// A signal for each recorded column.
    pub fn signals(&self) -> Vec<Term> {
        let Runs::Traces(recorder) = &self.runs else {
            return Vec::new();
        };

        let formulas = recorder.formulas.iter();
        let mut all: Vec<&RecordedSignal> = formulas.flat_map(|it| &it.signals).collect();
        all.sort_by_key(|it| it.column);
        all.dedup_by_key(|it| it.column);
        all.iter().map(|it| it.signal.clone()).collect()
    }

    /// From here on, runs last as long as some observed traces, and are sampled as those were.
    pub fn observe_as(&mut self, observation: Observation) -> Result<()> {
        let Runs::Traces(recorder) = &mut self.runs else {
            let message = "observed traces cannot stand for the runs of a model on a graph";
            return Err(Diagnostic::error(self.limits.span, message));
        };
        if observation.has_gaps {
            for formula in &mut recorder.formulas {
                formula.allow_gaps(self.runner, self.asked)?;
            }
        }

        self.limits.duration = Some(observation.clock.time(observation.clock.end));
        recorder.observation = Some(observation);
        Ok(())
    }

    /// The clock of the runs at a value of each axis.
    pub fn clock(&self, values: &[f64]) -> Result<Clock> {
        let duration = match self.limits.duration {
            Some(duration) => duration,
            None => self.horizon(values, |length| length),
        };
        if duration.is_infinite() {
            return Err(unbounded(self.limits.span));
        }
        let clock = Clock::new(duration, self.limits.span)?;

        // Each bound is rounded to ticks on its own, as a monitor rounds it.
        let needed = self.horizon(values, |length| clock.ticks(length) as f64) as i64;
        let end = match self.limits.duration {
            Some(_) if self.needs_every_row() => clock.end,
            // What happens past the horizon changes no outcome, so it is not simulated.
            Some(_) => clock.end.min(needed),
            None => needed,
        };
        Ok(Clock { end, ..clock })
    }

    fn needs_every_row(&self) -> bool {
        match &self.runs {
            Runs::Traces(recorder) => recorder.needs_every_row(),
            // A run that was cut short would get a sample at its end.
            Runs::Fields(_) => true,
        }
    }

    /// How far the formulas look ahead, with each length put in some unit.
    fn horizon(&self, values: &[f64], in_unit: impl Fn(f64) -> f64) -> f64 {
        let mut farthest: f64 = 0.0;
        for body in &self.bodies {
            let arguments = body.arguments(values);
            farthest = farthest.max(reach(&body.formula, &|bound| {
                in_unit(bound.decimal_value(&arguments))
            }));
        }
        farthest
    }
}

impl Body {
    /// Its parameters, at a value of each axis.
    pub fn arguments(&self, values: &[f64]) -> Vec<f64> {
        self.axes.iter().map(|axis| values[*axis]).collect()
    }
}

impl<'a> Recorder<'a> {
    fn new(
        runner: Runner<'a>,
        instance: &Instance,
        bodies: &[Body],
        limits: Limits,
        asked: Asked,
    ) -> Result<Self> {
        let mut recorded = Vec::new();
        let mut formulas = Vec::new();
        for Body { formula, axes } in bodies {
            let signals = record_signals(&instance.model, formula, &mut recorded)?;
            formulas.push(CompiledFormula::new(
                runner,
                formula,
                axes.len(),
                signals,
                asked,
            )?);
        }

        // A formula that depends on the rows must see those that `simulate` would give.
        let recipe = Recipe {
            model: instance.model.checking(&recorded),
            recorded,
            every_event: formulas.iter().any(CompiledFormula::depends_on_rows),
        };
        Ok(Self {
            simulator: Simulator::new(runner, recipe, limits)?,
            formulas,
            observation: None,
        })
    }

    pub fn has_gaps(&self) -> bool {
        self.observation.as_ref().is_some_and(|it| it.has_gaps)
    }

    /// Whether the formulas can depend on rows that change nothing, or that lie past their horizon.
    pub fn needs_every_row(&self) -> bool {
        self.simulator.recipe.every_event || self.has_gaps()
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
