//! `simulate`: runs that are kept, as traces like any others.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::caller::{Argument, Caller};
use super::options::DEFAULT_MAX_EVENTS;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::progress::Pass;
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::stochastic::model::{Clock, Instance, Paths, Recipe, Setup};
use crate::stochastic::simulation::{
    Limits, MAX_NUMBERS, Recorded, RunId, RunTraces, Simulator, in_blocks,
};

/// What a trace costs beside its rows, in numbers.
const OVERHEAD: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct SimulateOptions {
    pub runs: u64,
    /// The time between samples. With none there is one at each event.
    pub every: Option<f64>,
    pub max_events: usize,
    pub seed: u64,
}

impl Default for SimulateOptions {
    fn default() -> Self {
        Self {
            runs: 100,
            every: None,
            max_events: DEFAULT_MAX_EVENTS,
            seed: 0,
        }
    }
}

/// Runs of every species and label.
pub fn simulate(
    runner: Runner,
    caller: &dyn Caller,
    instance: &Instance,
    duration: f64,
    options: &SimulateOptions,
) -> Result<Traces> {
    let span = caller.span();
    let signals = instance.model.signals();
    check_size(caller, duration, signals.len(), options)?;
    if let Some(warning) = instance.model.fast_species_warning(span) {
        caller.warn(warning);
    }
    if options.every.is_none()
        && let Some(warning) = instance.model.drifting_warning(span)
    {
        caller.warn(warning);
    }

    let clock = Clock::new(duration, span)?;
    let setup = Setup {
        values: instance.values(&[])?,
        clock,
        description: String::new(),
    };
    // A later formula may read any signal, or the times of the rows themselves.
    let recipe = Recipe {
        model: instance.model.clone(),
        recorded: signals.iter().map(|it| it.term.clone()).collect(),
        every_event: true,
    };
    let limits = Limits {
        duration: Some(duration),
        max_events: options.max_events,
        span,
    };

    let recorder = Recorder {
        simulator: Simulator::new(runner, recipe, limits)?,
        setup,
        options,
        span,
        numbers: AtomicUsize::new(0),
        pass: runner.context.progress().start(options.runs as usize),
    };
    let blocks = in_blocks(
        0..options.runs,
        || Buffers {
            counts: Vec::new(),
            events: Paths::new(signals.len()),
        },
        |buffers, runs| recorder.block(runs, buffers),
    )?;

    let names = signals.iter().map(|it| it.name.into()).collect();
    let mut traces = RunTraces::new(names, clock, f64::INFINITY);
    // Each block is freed once it is copied, so the runs are not all held twice.
    for mut block in blocks {
        instance
            .model
            .update_drifting(&recorder.setup, &mut block.paths);
        traces.add(&block.paths, &block.runs);
    }
    let origin = format!("the runs of `{}`", instance.model.name);
    let traces = traces.finish(runner.context, &origin);
    Ok(match options.every {
        Some(_) => traces,
        None => traces.of_every_event(),
    })
}

/// Refuses at once what could not be held even if no event happened.
fn check_size(
    caller: &dyn Caller,
    duration: f64,
    signals: usize,
    options: &SimulateOptions,
) -> Result<()> {
    caller.check_runs(Argument::Runs, options.runs)?;
    // There is always a row at the start, and one at the end.
    let min_rows = match options.every {
        None => 2.0,
        Some(every) if every > 0.0 => duration / every + 2.0,
        Some(_) => return Err(caller.error(Argument::Every, "`every` must be above 0")),
    };

    let per_run = min_rows * (signals + 1) as f64 + OVERHEAD as f64;
    if options.runs as f64 * per_run > MAX_NUMBERS as f64 {
        return Err(too_many(caller.span()));
    }
    Ok(())
}

fn too_many(span: Span) -> Diagnostic {
    let message = format!("these runs are past the limit of {MAX_NUMBERS} times and counts in all");
    Diagnostic::error(span, message)
        .hint("ask for fewer runs, or for fewer samples with `every:`; `probability` keeps no run")
}

struct Recorder<'a> {
    simulator: Simulator<'a>,
    setup: Setup,
    options: &'a SimulateOptions,
    span: Span,
    /// How many all threads together have kept.
    numbers: AtomicUsize,
    pass: Pass<'a>,
}

/// What a thread uses again from run to run.
struct Buffers {
    counts: Vec<f64>,
    /// The latest events of a run, before they are sampled.
    events: Paths,
}

struct Block {
    paths: Paths,
    runs: Vec<Recorded>,
}

impl Recorder<'_> {
    fn block(&self, indices: Range<u64>, buffers: &mut Buffers) -> Result<Block> {
        let mut paths = Paths::new(buffers.events.columns.len());
        let mut runs = Vec::new();
        for index in indices {
            self.pass.visit(index as usize);
            let first_row = paths.rows;
            let numbers_before = paths.numbers();
            self.record(index, buffers, &mut paths)?;
            runs.push(Recorded {
                index,
                rows: first_row..paths.rows,
                end: self.setup.clock.end,
            });

            // The limit is on all threads together, and is met before the memory runs out.
            let numbers = paths.numbers() - numbers_before + OVERHEAD;
            if self.numbers.fetch_add(numbers, Relaxed) + numbers > MAX_NUMBERS {
                return Err(too_many(self.span));
            }
        }
        Ok(Block { paths, runs })
    }

    /// Adds the rows of one run to those that are `kept`.
    fn record(&self, index: u64, buffers: &mut Buffers, kept: &mut Paths) -> Result<()> {
        let Buffers { counts, events } = buffers;
        let setup = &self.setup;
        let run = RunId {
            seed: self.options.seed,
            index,
        };
        let Some(every) = self.options.every else {
            self.simulator.run(setup, run, counts, kept, |_| {})?;
            return Ok(());
        };

        let times = (0..).map(|step| f64::from(step) * every);
        let mut grid = times.map(|time| setup.clock.ticks(time)).peekable();

        // Events are sampled and dropped as they come, so a run of any length takes little memory.
        events.rows = 0;
        self.simulator.run(setup, run, counts, events, |events| {
            let latest = events.ticks[events.rows - 1];
            let settled = std::iter::from_fn(|| grid.next_if(|tick| *tick < latest));
            sample(events, settled, kept);
            events.keep_last();
        })?;

        let end = setup.clock.end;
        let rest = grid.take_while(|tick| *tick < end).chain([end]);
        sample(events, rest, kept);
        Ok(())
    }
}

/// Adds a row with the state at each of some rising ticks.
fn sample(events: &Paths, ticks: impl Iterator<Item = i64>, samples: &mut Paths) {
    let mut row = 0;
    for tick in ticks {
        while row + 1 < events.rows && events.ticks[row + 1] <= tick {
            row += 1;
        }
        samples.push(tick, |column| events.columns[column][row]);
    }
}
