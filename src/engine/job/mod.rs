//! A formula, its data and an engine, ready to be asked about every trace in parallel.
//!
//! `data::batch` prepares the samples that a formula reads, and knows no engine. A [`Job`] joins such a
//! batch to the formula as an engine has compiled it, and a [`Runner`] makes jobs:
//!
//! ```text
//! Formula ----> Core ----> Program --\
//!                 \ inputs            +--> Job --> an answer for each trace
//! Traces ----------+-----> Batch ----/
//! ```

mod engine;
mod evidence;
mod monitoring;
mod programs;
mod runner;
mod set;
mod together;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

pub use engine::Engine;
pub use evidence::short_traces_warning;
pub use programs::Programs;
use rayon::prelude::*;
pub use runner::Runner;
pub use set::Set;
pub use together::{Evidence, Found};

use crate::base::context;
use crate::base::diagnostic::Result;
use crate::base::progress::Pass;
use crate::data::batch::{Batch, LongTrace};
use crate::engine::long::Piecewise;
use crate::engine::monitor::{Program, Question};
use crate::engine::search::{Axis, Probe};
use crate::logic::{Core, Samples};

/// A search may read about this many samples before it is refused as too much work.
const MAX_SAMPLES_READ: usize = 1_000_000_000;
/// Turning to a trace costs about as much as reading this many samples.
const SAMPLES_PER_VISIT: usize = 50;
/// A search may take this many steps however long the traces are.
const MIN_STEPS: usize = 100;

/// What a pass does with each item. It is a trait object so that rayon's machinery, which is large, is
/// compiled once for each type of answer and not for each caller.
type Ask<'a, Item, T> = &'a (dyn Fn(&mut Probe, Item) -> Result<T> + Sync);

/// Every pass fails if it is cancelled, if a file cannot be read again, or if its question does.
#[derive(Clone)]
pub struct Job {
    engine: Engine,
    core: Core,
    axes: Vec<Axis>,
    pub batch: Arc<Batch>,
    program: Arc<Compilation>,
}

/// A job's program, which is compiled when a probe first needs it. Blocks of traces need none.
struct Compilation {
    questions: Vec<Question>,
    program: OnceLock<Arc<dyn Program + Send>>,
}

impl Job {
    fn new(
        engine: Engine,
        core: Core,
        axes: Vec<Axis>,
        batch: Arc<Batch>,
        questions: &[Question],
    ) -> Result<Self> {
        let program = Compilation {
            questions: questions.to_vec(),
            program: OnceLock::new(),
        };
        let job = Self {
            engine,
            core,
            axes,
            batch,
            program: program.into(),
        };

        if job.axes.is_empty() || !job.may_use_lanes() {
            job.program()?;
        }
        Ok(job)
    }

    fn program(&self) -> Result<&dyn Program> {
        let Compilation { questions, program } = &*self.program;
        if let Some(known) = program.get() {
            return Ok(&**known);
        }

        // No lock is held meanwhile, since a thread that waits for parallel work may take up this job again.
        let compiled = self.compile(questions)?;
        Ok(&**program.get_or_init(|| compiled))
    }

    fn compile(&self, questions: &[Question]) -> Result<Arc<dyn Program + Send>> {
        let Self { core, batch, .. } = self;

        // Where no trace is short enough to cut a window, the program need not look for cuts.
        let is_never_cut = core.has_cuts()
            && !questions.iter().any(|question| question.is_over_time())
            && batch.traces.all_outlast(core.horizon());
        let uncut = is_never_cut.then(|| core.without_cuts());

        let compiled = uncut.as_ref().unwrap_or(core);
        let span = core.source().span();
        let program = self.engine.program_for(batch, compiled, questions, span)?;
        Ok(self
            .engine
            .shared(program.into(), &[compiled], &self.axes, batch))
    }

    /// A job for another core with the same inputs and parameters.
    fn asking(&self, core: Core, questions: &[Question]) -> Result<Self> {
        let axes = self.axes.clone();
        Self::new(self.engine, core, axes, self.batch.clone(), questions)
    }

    /// The same job on some of its traces.
    pub fn subset(&self, traces: &[usize]) -> Result<Self> {
        // The program is fitted to the traces, so it must not be compiled for these alone.
        self.program()?;
        Ok(Self {
            batch: self.batch.subset(traces)?.into(),
            ..self.clone()
        })
    }

    pub fn context(&self) -> &context::Context {
        self.batch.context()
    }

    /// What `ask` gives for each trace, with a probe that is on that trace.
    pub fn map<T: Send>(
        &self,
        ask: impl Fn(&mut Probe, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.collect(None, &ask)
    }

    /// The same for some of the traces.
    pub fn map_over<T: Send>(
        &self,
        traces: &[usize],
        ask: impl Fn(&mut Probe, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.collect(Some(traces), &ask)
    }

    /// `None` is every trace.
    fn collect<T: Send>(&self, traces: Option<&[usize]>, ask: Ask<usize, T>) -> Result<Vec<T>> {
        let count = traces.map_or(self.batch.len(), <[usize]>::len);
        let mut answers: Vec<Option<T>> = (0..count).map(|_| None).collect();

        // Files that are read again come in their own order, so each answer has its own place.
        let slots = answers.par_iter_mut().enumerate().map(|(index, slot)| {
            let trace = traces.map_or(index, |traces| traces[index]);
            (trace, (trace, slot))
        });
        self.for_each(slots, |probe, (trace, slot)| {
            *slot = Some(ask(probe, trace)?);
            Ok(())
        })?;
        Ok(answers.into_iter().flatten().collect())
    }

    /// Calls `ask` for each item, with a probe that is on the item's trace. Of several errors it gives
    /// the first item's, so a message is the same on any number of threads.
    pub fn for_each<Item: Send>(
        &self,
        items: impl ParallelIterator<Item = (usize, Item)>,
        ask: impl Fn(&mut Probe, Item) -> Result<()> + Sync,
    ) -> Result<()> {
        let pass = self.context().progress().start(self.batch.len());
        if self.batch.is_in_memory() {
            return first_error(self.answers(&self.batch, pass, items, &ask)?);
        }

        self.batch.for_each_wave(items.collect(), |part, items| {
            first_error(self.answers(part, pass, items.into_par_iter().enumerate(), &ask)?)
        })
    }

    /// Whether each of some traces passes a test. Once one has failed, no other is tested.
    pub fn all(
        &self,
        traces: &[usize],
        test: impl Fn(&mut Probe, usize) -> Result<bool> + Sync,
    ) -> Result<bool> {
        self.all_pass(traces, &test)
    }

    fn all_pass(&self, traces: &[usize], test: Ask<usize, bool>) -> Result<bool> {
        let pass = self.context().progress().start(self.batch.len());
        let items = traces.par_iter().map(|trace| (*trace, *trace));
        if self.batch.is_in_memory() {
            return all_true(self.answers(&self.batch, pass, items, test)?);
        }

        let has_failed = AtomicBool::new(false);
        self.batch.for_each_wave(items.collect(), |part, traces| {
            let items = traces.into_par_iter().enumerate();
            if !has_failed.load(Relaxed) && !all_true(self.answers(part, pass, items, test)?)? {
                has_failed.store(true, Relaxed);
            }
            Ok(())
        })?;
        Ok(!has_failed.into_inner())
    }

    /// The answers for some items, whose traces are those of a batch in memory, or one that is long.
    fn answers<'a, Item: Send, T: Send>(
        &'a self,
        batch: &'a Batch,
        pass: Pass<'a>,
        items: impl ParallelIterator<Item = (usize, Item)>,
        ask: Ask<'a, Item, T>,
    ) -> Result<impl ParallelIterator<Item = Result<T>>> {
        let program = self.program()?;

        // A probe has a workspace that is costly to make, so one serves a whole run of traces.
        Ok(items.map_init(
            move || {
                let probe = Probe::new(self.context(), program.monitor(), &self.core, &self.axes);
                (probe, Samples::default())
            },
            move |(probe, samples), (trace, item)| {
                self.context().checkpoint()?;
                pass.visit(trace);

                if let Some(long) = batch.long() {
                    return self.ask_long(long, item, ask);
                }
                probe.monitor.visit(batch, trace, samples);
                ask(probe, item)
            },
        ))
    }

    fn ask_long<Item, T>(
        &self,
        trace: &Arc<LongTrace>,
        item: Item,
        ask: Ask<Item, T>,
    ) -> Result<T> {
        let monitor = Piecewise::new(self.engine, trace, std::slice::from_ref(&self.core));
        let failure = monitor.failure();
        let mut probe = Probe::new(self.context(), Box::new(monitor), &self.core, &self.axes);
        failure.explain(ask(&mut probe, item))
    }

    /// How many of `max_steps` a search of one trace may take, so that long traces are refused in
    /// time too.
    pub fn max_steps_per_trace(&self, max_steps: usize) -> usize {
        self.affordable_steps(max_steps, self.costs().max().unwrap_or(0))
    }

    /// The same for a search over the whole set, each step of which reads every trace.
    pub fn max_steps_for_set(&self, max_steps: usize) -> usize {
        self.affordable_steps(max_steps, self.costs().sum())
    }

    /// What it costs to ask about each trace, counted in samples.
    fn costs(&self) -> impl Iterator<Item = usize> {
        (0..self.batch.len()).map(|trace| self.batch.traces.size(trace) + SAMPLES_PER_VISIT)
    }

    fn affordable_steps(&self, max_steps: usize, samples: usize) -> usize {
        // A step may tighten every axis.
        let samples_per_step = (samples * self.axes.len()).max(1);
        max_steps
            .min(MAX_SAMPLES_READ / samples_per_step)
            .max(MIN_STEPS)
    }

    #[cfg(feature = "python")]
    pub fn has_gaps(&self) -> bool {
        self.core.has_gaps()
    }
}

fn first_error(outcomes: impl ParallelIterator<Item = Result<()>>) -> Result<()> {
    // This gives up on the items after an error, but never on those before it.
    outcomes.find_map_first(Result::err).map_or(Ok(()), Err)
}

fn all_true(answers: impl ParallelIterator<Item = Result<bool>>) -> Result<bool> {
    // Any failure settles it, so no thread waits for those before it.
    let other = answers.find_any(|answer| !matches!(answer, Ok(true)));
    other.unwrap_or(Ok(true))
}
