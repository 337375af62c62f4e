//! `simulate`: runs that are kept, as traces like any others.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::caller::{Argument, Caller};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::progress::Pass;
use crate::data::batch::Traces;
use crate::engine::job::Runner;
use crate::stochastic::model::{Clock, Instance, Model, Paths, Recipe, Setup};
use crate::stochastic::simulation::{
    Commission, Limits, MAX_NUMBERS, Order, RunId, RunTraces, Simulator, Snapshots, in_blocks,
};

/// What a trace costs beside its rows, in numbers.
const OVERHEAD: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct SimulateOptions {
    pub runs: u64,
    /// The time between samples. With none there is one at each event.
    pub every: Option<f64>,
    pub max_events: Option<usize>,
    pub leap: Option<f64>,
    pub seed: u64,
}

impl Default for SimulateOptions {
    fn default() -> Self {
        Self {
            runs: 100,
            every: None,
            max_events: None,
            leap: None,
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
    let model = &instance.model;
    let signals = model.signals();
    let every = options
        .every
        .or(model.places.as_ref().and_then(|it| it.every));
    check_size(caller, model, duration, options.runs, every)?;
    if let Some(warning) = model.fast_species_warning(span) {
        caller.warn(warning);
    }
    if every.is_none()
        && let Some(warning) = model.local().drifting_warning(span)
    {
        caller.warn(warning);
    }

    let clock = Clock::new(duration, span)?;
    let setup = Setup {
        values: instance.values(&[])?,
        clock,
        description: String::new(),
    };
    let limits = Limits {
        duration: Some(duration),
        max_events: options.max_events,
        leap: options.leap,
        span,
    };

    let recorder = Recorder {
        source: Source::new(runner, model, every, limits)?,
        setup,
        columns: signals.len(),
        seed: options.seed,
        span,
        numbers: AtomicUsize::new(0),
        pass: runner.context.progress().start(options.runs as usize),
    };
    let commission = Commission::offer(caller.crew(), &|order| {
        let blocks = recorder.blocks(order.runs.clone())?;
        Ok(blocks.iter().flat_map(Block::to_numbers).collect())
    })?;
    let blocks = match commission {
        Some(commission) => recorder.order_blocks(commission, options.runs)?,
        None => recorder.blocks(0..options.runs)?,
    };

    let names = signals.iter().map(|it| it.name.into()).collect();
    let mut traces = RunTraces::new(names, clock, f64::INFINITY);
    // Each block is freed once it is copied, so the runs are not all held twice.
    let mut index = 0;
    for Block { mut paths, rows } in blocks {
        model.local().update_drifting(&recorder.setup, &mut paths);
        for own in rows {
            let name = trace_name(model, options.runs, index);
            traces.add_trace(name, &paths, own, clock.end);
            index += 1;
        }
    }

    let origin = format!("the runs of `{}`", model.name);
    Ok(traces.finish_runs(runner.context, &origin, model.places.as_ref(), every))
}

/// Refuses at once what could not be held even if no event happened.
fn check_size(
    caller: &dyn Caller,
    model: &Model,
    duration: f64,
    runs: u64,
    every: Option<f64>,
) -> Result<()> {
    caller.check_runs(Argument::Runs, runs)?;
    // There is always a row at the start, and one at the end.
    let min_rows = match every {
        None => 2.0,
        Some(every) if every > 0.0 => duration / every + 2.0,
        Some(_) => return Err(caller.error(Argument::Every, "`every` must be above 0")),
    };

    let places = model.places.as_ref().map_or(1, |it| it.graph.len());
    let per_trace = min_rows * (model.signals().len() + 1) as f64 + OVERHEAD as f64;
    if runs as f64 * places as f64 * per_trace > MAX_NUMBERS as f64 {
        return Err(too_many(caller.span()));
    }
    Ok(())
}

fn too_many(span: Span) -> Diagnostic {
    let message = format!("these runs are past the limit of {MAX_NUMBERS} times and counts in all");
    Diagnostic::error(span, message)
        .hint("ask for fewer runs, or for fewer samples with `every:`; `probability` keeps no run")
}

/// What makes the rows of a run.
enum Source<'a> {
    /// Its stepper writes one at each event.
    Events(Simulator<'a>),
    Snapshots(Snapshots<'a>),
}

impl<'a> Source<'a> {
    fn new(
        runner: Runner<'a>,
        model: &Arc<Model>,
        every: Option<f64>,
        limits: Limits,
    ) -> Result<Self> {
        if every.is_some() || model.places.is_some() {
            return Ok(Self::Snapshots(Snapshots::new(
                runner, model, every, limits,
            )?));
        }

        // A later formula may read any signal, or the times of the rows themselves.
        let recipe = Recipe {
            model: model.clone(),
            recorded: model.signals().into_iter().map(|it| it.term).collect(),
            every_event: true,
        };
        Ok(Self::Events(Simulator::new(runner, recipe, limits)?))
    }
}

struct Recorder<'a> {
    source: Source<'a>,
    setup: Setup,
    columns: usize,
    seed: u64,
    span: Span,
    /// How many all threads together have kept.
    numbers: AtomicUsize,
    pass: Pass<'a>,
}

/// Some runs, end to end. One on a graph is a trace for each place.
struct Block {
    paths: Paths,
    /// Those of each trace.
    rows: Vec<Range<usize>>,
}

impl Block {
    /// As it is sent to another process: for each trace the count of its rows, and then each row.
    fn to_numbers(&self) -> Vec<f64> {
        let mut numbers = Vec::new();
        for rows in &self.rows {
            numbers.push(rows.len() as f64);
            for row in rows.clone() {
                numbers.push(f64::from_bits(self.paths.ticks[row] as u64));
                numbers.extend(self.paths.columns.iter().map(|column| column[row]));
            }
        }
        numbers
    }

    fn of_numbers(mut numbers: &[f64], columns: usize) -> Self {
        let mut paths = Paths::new(columns);
        let mut rows = Vec::new();
        while let Some((&count, rest)) = numbers.split_first() {
            let (own, rest) = rest.split_at(count as usize * (columns + 1));
            let first = paths.rows;
            for row in own.chunks(columns + 1) {
                paths.push(row[0].to_bits() as i64, |column| row[column + 1]);
            }
            rows.push(first..paths.rows);
            numbers = rest;
        }
        Self { paths, rows }
    }
}

impl Recorder<'_> {
    fn blocks(&self, runs: Range<u64>) -> Result<Vec<Block>> {
        in_blocks(runs, Vec::new, |counts, runs| self.block(runs, counts))
    }

    fn order_blocks(&self, commission: Commission, runs: u64) -> Result<Vec<Block>> {
        const FIRST_RUNS: u64 = 64;

        // The orders grow by steps, so runs that are too many to keep are not all sent first.
        let mut blocks = Vec::new();
        let mut start = 0;
        while start < runs {
            let end = runs.min(FIRST_RUNS.max(3 * start));
            let numbers = commission.make(Order::new(&[], self.seed, start..end))?;
            let block = Block::of_numbers(&numbers, self.columns);

            self.count(block.paths.numbers() + block.rows.len() * OVERHEAD)?;
            blocks.push(block);
            start = end;
        }
        Ok(blocks)
    }

    /// The limit is on all threads together, and is met before the memory runs out.
    fn count(&self, numbers: usize) -> Result<()> {
        if self.numbers.fetch_add(numbers, Relaxed) + numbers > MAX_NUMBERS {
            return Err(too_many(self.span));
        }
        Ok(())
    }

    /// `counts` is only a buffer.
    fn block(&self, indices: Range<u64>, counts: &mut Vec<f64>) -> Result<Block> {
        let mut paths = Paths::new(self.columns);
        let mut traces = Vec::new();
        for index in indices {
            self.pass.visit(index as usize);
            let before = paths.numbers() + traces.len() * OVERHEAD;

            let id = RunId {
                seed: self.seed,
                index,
            };
            match &self.source {
                Source::Events(simulator) => {
                    traces.push(simulator.run(&self.setup, id, counts, &mut paths)?);
                }
                Source::Snapshots(snapshots) => {
                    let places = snapshots.run(&self.setup, id, 0)?;
                    traces.extend(places.into_iter().map(|place| paths.append(&place)));
                }
            }

            self.count(paths.numbers() + traces.len() * OVERHEAD - before)?;
        }
        Ok(Block {
            paths,
            rows: traces,
        })
    }
}

/// The number of its run, the name of its place, or both where there are several of each.
fn trace_name(model: &Model, runs: u64, trace: usize) -> String {
    let Some(places) = &model.places else {
        return trace.to_string();
    };

    let names = places.graph.names();
    match runs {
        1 => names[trace].clone(),
        _ => format!("{}/{}", trace / names.len(), names[trace % names.len()]),
    }
}
