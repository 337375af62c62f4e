//! A sampler at one value of each axis, and the outcomes of its formulas on any runs.

use std::ops::Range;

use super::formula::{Binding, Inputs};
use super::logs::Recording;
use super::observation::Repeats;
use super::sampler::Sampler;
use crate::base::decimal::shortest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::{Batch, Traces};
use crate::engine::search::check_defined;
use crate::logic::{Core, Samples, Tick};
use crate::stochastic::model::{Paths, Setup};
use crate::stochastic::outcome::Outcome;
use crate::stochastic::simulation::{Recorded, RunId, RunTraces, in_blocks};

pub struct Point<'a> {
    sampler: &'a Sampler<'a>,
    setup: Setup,
    /// One for each formula.
    bindings: Vec<Binding>,
}

/// What a thread uses again from run to run.
struct Buffers {
    counts: Vec<f64>,
    /// One run, before it is sampled.
    events: Paths,
    /// The rows that the formulas see, of the runs that are yet to be checked.
    paths: Paths,
}

/// Where a monitor finds the inputs of some runs.
enum Source<'a> {
    Columns(&'a [usize]),
    Batch(Box<Batch>),
}

impl<'a> Point<'a> {
    /// `values` has a number for each axis.
    pub fn new(sampler: &'a Sampler<'a>, values: &[f64]) -> Result<Self> {
        let mut description = String::new();
        for (axis, value) in sampler.axes.iter().zip(values) {
            let lead = if description.is_empty() { " with" } else { "" };
            description += &format!(",{lead} {} = {}", axis.name, shortest(*value));
        }

        match Self::undescribed(sampler, values) {
            Ok(mut point) => {
                point.setup.description = description;
                Ok(point)
            }
            Err(error) => Err(described(error, &description)),
        }
    }

    fn undescribed(sampler: &'a Sampler<'a>, values: &[f64]) -> Result<Self> {
        let mut bindings = Vec::new();
        for formula in &sampler.formulas {
            bindings.push(formula.bind(values, sampler.has_gaps())?);
        }

        let setup = Setup {
            values: sampler.instance.values(values)?,
            clock: sampler.clock(&bindings)?,
            description: String::new(),
        };
        Ok(Self {
            sampler,
            setup,
            bindings,
        })
    }

    /// Each formula's outcome on the first of some runs, then on the second, and so on. A run
    /// depends only on the seed, its index and the parameters.
    pub fn outcomes(&self, seed: u64, runs: Range<u64>) -> Result<Vec<Outcome>> {
        let columns = self.sampler.simulator.recipe.recorded.len();
        let blocks = in_blocks(
            runs,
            || Buffers {
                counts: Vec::new(),
                events: Paths::new(columns),
                paths: Paths::new(columns),
            },
            |buffers, runs| self.block(seed, runs, buffers),
        )?;
        Ok(blocks.concat())
    }

    fn block(&self, seed: u64, runs: Range<u64>, buffers: &mut Buffers) -> Result<Vec<Outcome>> {
        const ROWS_IN_CACHE: usize = 8192;

        let mut outcomes = Vec::new();
        let mut unchecked = Vec::new();
        buffers.paths.rows = 0;
        for index in runs.clone() {
            match self.record(RunId { seed, index }, buffers) {
                Ok(run) => unchecked.push(run),
                Err(error) => {
                    // A fault in a formula on an earlier run comes first, however runs are grouped.
                    self.check(&buffers.paths, &unchecked, &mut outcomes)?;
                    return Err(error);
                }
            }

            // Runs are checked a few at a time, while their rows are still in cache.
            if buffers.paths.rows >= ROWS_IN_CACHE || index + 1 == runs.end {
                self.check(&buffers.paths, &unchecked, &mut outcomes)?;
                unchecked.clear();
                buffers.paths.rows = 0;
            }
        }
        Ok(outcomes)
    }

    /// Makes a run, and adds to the buffers' paths the rows that the formulas see.
    fn record(&self, run: RunId, buffers: &mut Buffers) -> Result<Recorded> {
        let Buffers {
            counts,
            events,
            paths,
        } = buffers;
        let simulator = &self.sampler.simulator;
        // With no observation, the simulator writes straight into the rows that are checked.
        let Some(observation) = &self.sampler.observation else {
            return Ok(Recorded {
                index: run.index,
                rows: simulator.run(&self.setup, run, counts, paths, |_| {})?,
                end: self.setup.clock.end,
            });
        };

        events.rows = 0;
        simulator.run(&self.setup, run, counts, events, |_| {})?;

        let schedule = observation.schedule(run.index);
        // The run itself may end sooner, at the formulas' horizon.
        let end = schedule.end.min(self.setup.clock.end);
        let repeats = if self.sampler.needs_every_row() {
            Repeats::Keep
        } else {
            Repeats::Skip
        };
        Ok(Recorded {
            index: run.index,
            rows: schedule.observe(events, end, repeats, paths),
            end,
        })
    }

    /// Adds the outcomes of some recorded runs.
    fn check(&self, paths: &Paths, runs: &[Recorded], outcomes: &mut Vec<Outcome>) -> Result<()> {
        if runs.is_empty() {
            return Ok(());
        }
        let sources = match self.sources(paths, runs) {
            Ok(sources) => sources,
            Err(error) => return Err(self.earliest_error(paths, runs)?.unwrap_or(error)),
        };

        // The outcomes are laid out by run, but made by formula, so one monitor serves all the
        // runs.
        let formulas = self.bindings.len();
        let first = outcomes.len();
        outcomes.resize(first + runs.len() * formulas, Outcome::default());
        for (formula, source) in sources.iter().enumerate() {
            let compiled = &self.sampler.formulas[formula];
            let mut monitor = compiled.program.monitor();
            for (argument, value) in self.bindings[formula].arguments.iter().enumerate() {
                monitor.set(argument, *value);
            }

            let mut samples = Samples {
                tick: Tick::decimal(self.setup.clock.exponent),
                ..Samples::default()
            };
            for (position, run) in runs.iter().enumerate() {
                match source {
                    Source::Batch(batch) => batch.view(position, &mut samples),
                    Source::Columns(columns) => view(paths, run, columns, &mut samples),
                }
                monitor.load(&samples);
                outcomes[first + position * formulas + formula] =
                    self.sampler.asked.outcome(&compiled.core, &mut *monitor)?;
            }
        }
        Ok(())
    }

    /// The error of the earliest run that has one, which a batch of several need not give.
    fn earliest_error(&self, paths: &Paths, runs: &[Recorded]) -> Result<Option<Diagnostic>> {
        let error = runs
            .chunks(1)
            .find_map(|run| self.sources(paths, run).err());
        // A cancellation is no fault of any run.
        self.sampler.runner.context.checkpoint()?;
        Ok(error)
    }

    /// One for each formula.
    fn sources(&self, paths: &Paths, runs: &[Recorded]) -> Result<Vec<Source<'_>>> {
        // Traces are a copy of the rows, so they are made only if some formula needs them.
        let mut traces = None;
        let mut sources = Vec::with_capacity(self.bindings.len());
        for binding in &self.bindings {
            sources.push(match &binding.inputs {
                Inputs::Columns(columns) => Source::Columns(columns),
                Inputs::Prepared(core) => {
                    let traces = traces.get_or_insert_with(|| self.traces(paths, runs));
                    let batch = self.batch(traces, core);
                    let batch = batch.map_err(|error| described(error, &self.setup.description))?;
                    Source::Batch(Box::new(batch))
                }
            });
        }
        Ok(sources)
    }

    fn batch(&self, traces: &Traces, core: &Core) -> Result<Batch> {
        let runner = self.sampler.runner;
        let batch = Batch::new(runner.context, traces, core.inputs())?;
        check_defined(runner.context, &batch, core, &[], runner.sources)?;
        Ok(batch)
    }

    fn traces(&self, paths: &Paths, runs: &[Recorded]) -> Traces {
        let observation = self.sampler.observation.as_ref();
        let max_gap = observation.map_or(f64::INFINITY, |it| it.max_gap);
        let names = vec![String::new(); paths.columns.len()];

        let mut traces = RunTraces::new(names, self.setup.clock, max_gap);
        traces.add(paths, runs);
        let traces = traces.finish(self.sampler.runner.context, "");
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
fn described(error: Diagnostic, description: &str) -> Diagnostic {
    Diagnostic {
        message: error.message + description,
        ..error
    }
}
