//! Some formulas at one value of each axis, and their outcomes on recorded runs.

use super::formula::{Asked, Binding, Inputs};
use super::logs::Recording;
use super::online::Watched;
use super::sampler::{Recorder, Sampler};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::{Batch, Traces};
use crate::engine::job::Runner;
use crate::engine::search::check_defined;
use crate::logic::{Core, CoreFormula, Samples, Tick};
use crate::stochastic::model::{Clock, Paths, Setup};
use crate::stochastic::outcome::Outcome;
use crate::stochastic::simulation::{Recorded, RunTraces};

pub struct Checker<'a> {
    runner: Runner<'a>,
    pub recorder: &'a Recorder<'a>,
    pub asked: Asked,
    /// One for each formula.
    bindings: Vec<Binding>,
    /// The share by which rates may change in a leap.
    leap: Option<f64>,
}

/// Where a monitor finds the inputs of some runs.
enum Source<'a> {
    Columns(&'a [usize]),
    Batch(Box<Batch>),
}

impl<'a> Checker<'a> {
    /// `values` has a number for each axis.
    pub fn new(sampler: &Sampler<'a>, recorder: &'a Recorder<'a>, values: &[f64]) -> Result<Self> {
        let mut bindings = Vec::new();
        for (formula, body) in recorder.formulas.iter().zip(&sampler.bodies) {
            bindings.push(formula.bind(body.arguments(values), recorder.has_gaps())?);
        }
        Ok(Self {
            runner: sampler.runner,
            recorder,
            asked: sampler.asked,
            bindings,
            leap: sampler.limits.leap,
        })
    }

    /// Where leaps must land, in order: a window that opened during one would see a stale state.
    pub fn stops(&self, clock: Clock) -> Vec<i64> {
        let mut stops = Vec::new();
        if self.leap.is_some() {
            for (formula, binding) in self.recorder.formulas.iter().zip(&self.bindings) {
                stops.extend(window_ends(
                    formula.core.formula(),
                    &binding.arguments,
                    clock,
                ));
            }
        }
        stops.sort_unstable();
        stops
    }

    /// Whether every formula can be checked on a few rows at a time.
    pub fn can_watch(&self) -> bool {
        self.bindings.iter().all(|it| it.inputs.columns().is_some())
    }

    /// The formulas, if they `can_watch`.
    pub fn watched(&self) -> Result<Vec<Watched<'_>>> {
        let mut watched = Vec::new();
        for (formula, binding) in self.recorder.formulas.iter().zip(&self.bindings) {
            watched.push(Watched {
                plan: formula.plan(self.runner, self.asked)?,
                arguments: &binding.arguments,
                columns: binding.inputs.columns().unwrap_or_default(),
            });
        }
        Ok(watched)
    }

    /// Fails if a comparison is NaN in some rows, which are those of one run.
    pub fn check_defined(&self, setup: &Setup, paths: &Paths, index: u64) -> Result<()> {
        let run = Recorded {
            index,
            rows: 0..paths.rows,
            end: paths.ticks[paths.rows - 1],
        };
        self.sources(setup, paths, &[run]).map(drop)
    }

    /// Adds the outcomes of some recorded runs.
    pub fn check(
        &self,
        setup: &Setup,
        paths: &Paths,
        runs: &[Recorded],
        outcomes: &mut Vec<Outcome>,
    ) -> Result<()> {
        if runs.is_empty() {
            return Ok(());
        }
        let sources = match self.sources(setup, paths, runs) {
            Ok(sources) => sources,
            Err(error) => return Err(self.earliest_error(setup, paths, runs)?.unwrap_or(error)),
        };

        // The outcomes are laid out by run, but made by formula, so one monitor serves all the
        // runs.
        let formulas = self.bindings.len();
        let first = outcomes.len();
        outcomes.resize(first + runs.len() * formulas, Outcome::default());
        for (formula, source) in sources.iter().enumerate() {
            let compiled = &self.recorder.formulas[formula];
            let mut monitor = compiled.program.monitor();
            for (argument, value) in self.bindings[formula].arguments.iter().enumerate() {
                monitor.set(argument, *value);
            }

            let mut samples = Samples {
                tick: Tick::decimal(setup.clock.exponent),
                ..Samples::default()
            };
            for (position, run) in runs.iter().enumerate() {
                match source {
                    Source::Batch(batch) => batch.view(position, &mut samples),
                    Source::Columns(columns) => view(paths, run, columns, &mut samples),
                }
                monitor.load(&samples);
                outcomes[first + position * formulas + formula] =
                    self.asked.outcome(&compiled.core, &mut *monitor)?;
            }
        }
        Ok(())
    }

    /// The error of the earliest run that has one, which a batch of several need not give.
    fn earliest_error(
        &self,
        setup: &Setup,
        paths: &Paths,
        runs: &[Recorded],
    ) -> Result<Option<Diagnostic>> {
        let error = runs
            .chunks(1)
            .find_map(|run| self.sources(setup, paths, run).err());
        // A cancellation is no fault of any run.
        self.runner.context.checkpoint()?;
        Ok(error)
    }

    /// One for each formula.
    fn sources(&self, setup: &Setup, paths: &Paths, runs: &[Recorded]) -> Result<Vec<Source<'_>>> {
        // Traces are a copy of the rows, so they are made only if some formula needs them.
        let mut traces = None;
        let mut sources = Vec::with_capacity(self.bindings.len());
        for binding in &self.bindings {
            sources.push(match &binding.inputs {
                Inputs::Columns(columns) => Source::Columns(columns),
                Inputs::Checked(_, core) | Inputs::Prepared(core) => {
                    let traces = traces.get_or_insert_with(|| self.traces(setup, paths, runs));
                    let batch = self.batch(traces, core);
                    let batch = batch.map_err(|error| described(error, &setup.description))?;
                    Source::Batch(Box::new(batch))
                }
            });
        }
        Ok(sources)
    }

    fn batch(&self, traces: &Traces, core: &Core) -> Result<Batch> {
        let runner = self.runner;
        let batch = Batch::new(runner.context, traces, core.inputs())?;
        check_defined(runner.context, &batch, core, &[], runner.sources)?;
        Ok(batch)
    }

    fn traces(&self, setup: &Setup, paths: &Paths, runs: &[Recorded]) -> Traces {
        let observation = self.recorder.observation.as_ref();
        let max_gap = observation.map_or(f64::INFINITY, |it| it.max_gap);
        let names = vec![String::new(); paths.columns.len()];

        let mut traces = RunTraces::new(names, setup.clock, max_gap);
        traces.add(paths, runs);
        let traces = traces.finish(self.runner.context, "");
        match observation.map(|it| it.recording) {
            Some(Recording::Samples) => traces,
            Some(Recording::Events) | None => traces.of_every_event(),
        }
    }
}

/// Points some samples at a run's rows in some columns.
fn view<'a>(paths: &'a Paths, run: &Recorded, columns: &[usize], samples: &mut Samples<'a>) {
    samples.ticks = &paths.ticks[run.rows.clone()];
    samples.end = run.end;
    samples.columns.clear();
    for column in columns {
        let values = &paths.columns[*column];
        samples.columns.push(&values[run.rows.clone()]);
    }
}

/// An error that says at which values of the parameters it arose.
pub fn described(error: Diagnostic, description: &str) -> Diagnostic {
    Diagnostic {
        message: error.message + description,
        ..error
    }
}

/// The ticks at which the windows of a formula open or close, when it is read at time 0.
fn window_ends(formula: &CoreFormula, arguments: &[f64], clock: Clock) -> Vec<i64> {
    // Each level of nesting can double them.
    const MAX_ENDS: usize = 64;

    let mut inner = vec![0];
    for operand in formula.formulas().into_iter().filter(|it| it.is_temporal()) {
        inner.extend(window_ends(operand, arguments, clock));
    }
    inner.sort_unstable();
    inner.dedup();
    inner.truncate(MAX_ENDS);

    let Some(interval) = formula.interval().filter(|_| formula.is_future()) else {
        return inner;
    };
    let ends = [&interval.low, &interval.high].map(|it| clock.ticks(it.value(arguments)));
    let sums = ends
        .iter()
        .flat_map(|end| inner.iter().map(move |it| end + it));
    sums.map(|tick| tick.clamp(0, clock.end)).collect()
}
