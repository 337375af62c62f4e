//! A formula, its data and an engine, ready to be asked about every trace in parallel.

use std::sync::Arc;

use rayon::iter::Either;
use rayon::prelude::*;

use crate::batch::{Batch, Traces};
use crate::codegen::Native;
use crate::diagnostic::{Diagnostic, Result, Sources, Span};
use crate::logic::{Core, Expr, Extent, Op, Relation, Samples, Template, ticks, ticks_per_unit};
use crate::monitor::{Program, Question};
use crate::progress::Pass;
use crate::reference::Reference;
use crate::search::{Axis, Oracle, Probe, Space, check_defined};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Engine {
    /// Compile each formula to machine code
    Native,
    /// Evaluate each operator by its definition: slow, and plainly correct
    #[value(alias = "reference")]
    Interp,
}

impl Engine {
    /// `span` is where the formula was written.
    pub fn program(
        self,
        core: &Core,
        questions: &[Question],
        span: Span,
    ) -> Result<Box<dyn Program + Send>> {
        Ok(match self {
            Engine::Interp => Box::new(Reference(core.clone())),
            Engine::Native => Box::new(Native::compile(core, questions).map_err(|error| {
                Diagnostic::error(
                    span,
                    format!("this formula cannot be compiled for this machine: {error}"),
                )
                .hint("`--engine interp` needs no compiler")
            })?),
        })
    }
}

/// The threads that a session runs on; 0 is one for each core.
pub fn threads(count: usize) -> rayon::ThreadPoolBuilder {
    // Enough for recursion over the deepest formula that the limits allow. Unused stack costs nothing.
    const STACK: usize = 64 << 20;
    rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK)
}

/// What every job is made with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub engine: Engine,
    pub sources: &'a Sources,
}

#[derive(Clone)]
pub struct Job {
    engine: Engine,
    formula: Expr,
    core: Core,
    axes: Vec<Axis>,
    pub batch: Arc<Batch>,
    program: Arc<dyn Program + Send>,
}

impl Context<'_> {
    /// A formula with no parameters, and its data, which has been checked for NaN.
    pub fn batch(self, traces: &Traces, formula: &Expr) -> Result<(Core, Batch)> {
        let core = Core::new(formula, Vec::new());
        let batch = Batch::new(traces, &core.inputs)?;
        check_defined(&batch, &core, &[], self.sources)?;
        Ok((core, batch))
    }

    /// Some terms as they read a batch, and the batch.
    pub fn terms(self, traces: &Traces, terms: &[Expr]) -> Result<(Vec<Expr>, Batch)> {
        let atoms = terms
            .iter()
            .map(|term| term.join(Op::Compare(Relation::Greater), &Expr::number(0.0, term.span())));
        let (core, batch) =
            self.batch(traces, &Expr::new(Op::And, atoms.collect(), Default::default()))?;
        Ok((core.formula.operands().iter().map(|atom| atom[0].clone()).collect(), batch))
    }

    /// A job for a formula with no parameters.
    pub fn job(self, traces: &Traces, formula: &Expr, question: Question) -> Result<Job> {
        let (core, batch) = self.batch(traces, formula)?;
        Job::new(self.engine, formula, core, Vec::new(), Arc::new(batch), &[question])
    }

    /// A template's grids on some traces, and a job that searches them.
    pub fn search(self, traces: &Traces, template: &Template) -> Result<(Space, Job)> {
        let mut core = Core::new(&template.body, vec![Extent::ANY; template.parameters.len()]);
        let batch = Batch::new(traces, &core.inputs)?;
        let space = Space::new(template, &mut core, &batch)?;
        check_defined(&batch, &core, &space.axes, self.sources)?;
        self.searching(space, core, batch)
    }

    /// A job that searches a space. The core's parameters have been narrowed to its grids.
    pub fn searching(self, space: Space, core: Core, batch: Batch) -> Result<(Space, Job)> {
        let questions: Vec<Question> =
            (0..space.axes.len()).map(Question::Limit).chain([Question::Verdict]).collect();
        let (formula, axes) = (&space.template.body, space.axes.clone());
        let job = Job::new(self.engine, formula, core, axes, Arc::new(batch), &questions)?;
        Ok((space, job))
    }

    /// A job for one core on a batch that has its inputs.
    pub fn part(self, core: Core, batch: Arc<Batch>, questions: &[Question]) -> Result<Job> {
        Job::new(self.engine, &core.formula.clone(), core, Vec::new(), batch, questions)
    }

    pub fn verdicts(self, traces: &Traces, formula: &Expr) -> Result<Vec<bool>> {
        Ok(self.job(traces, formula, Question::Verdict)?.verdicts())
    }
}

impl Job {
    fn new(
        engine: Engine,
        formula: &Expr,
        core: Core,
        axes: Vec<Axis>,
        batch: Arc<Batch>,
        questions: &[Question],
    ) -> Result<Self> {
        let program = engine.program(&core, questions, formula.span())?;
        Ok(Self { engine, formula: formula.clone(), core, axes, batch, program: program.into() })
    }

    /// A job for the verdicts of a formula with the same inputs and parameters.
    fn verdicts_of(&self, formula: &Expr, core: Core) -> Result<Self> {
        Self::new(
            self.engine,
            formula,
            core,
            self.axes.clone(),
            self.batch.clone(),
            &[Question::Verdict],
        )
    }

    /// The same job on some of its traces.
    pub fn subset(&self, traces: &[usize]) -> Result<Self> {
        Ok(Self { batch: self.batch.subset(traces)?.into(), ..self.clone() })
    }

    /// Calls `ask` for each item, with a probe that is on the item's trace.
    pub fn each<Item: Send, T: Send>(
        &self,
        items: impl ParallelIterator<Item = (usize, Item)>,
        ask: impl Fn(&mut Probe, Item) -> T + Send + Sync,
    ) -> impl ParallelIterator<Item = T> {
        let pass = Pass::start(self.batch.len());
        if self.batch.is_in_memory() {
            return Either::Left(self.each_in(&self.batch, pass, items, ask));
        }
        let results = self.batch.reread(items.collect(), |batch, items| {
            self.each_in(batch, pass, items.into_par_iter().enumerate(), &ask).collect()
        });
        Either::Right(results.into_par_iter())
    }

    fn each_in<'a, Item: Send, T: Send>(
        &'a self,
        batch: &'a Batch,
        pass: Pass,
        items: impl ParallelIterator<Item = (usize, Item)>,
        ask: impl Fn(&mut Probe, Item) -> T + Send + Sync,
    ) -> impl ParallelIterator<Item = T> {
        let start =
            || (Probe::new(self.program.monitor(), &self.core, &self.axes), Samples::default());
        items.map_init(start, move |(probe, samples), (trace, item)| {
            pass.visit(trace);
            batch.view(trace, samples);
            probe.monitor.load(samples);
            ask(probe, item)
        })
    }

    /// Every trace, as items for `each`.
    pub fn traces(&self) -> impl IndexedParallelIterator<Item = (usize, usize)> + use<> {
        (0..self.batch.len()).into_par_iter().enumerate()
    }

    /// How many of a search's `most` steps it may take, so that long traces are refused in time too.
    /// A step of a search over the whole set reads every trace.
    pub fn steps(&self, most: usize, whole_set: bool) -> usize {
        const MOST_SAMPLES_READ: usize = 1_000_000_000;
        // Turning to a trace costs about as much as reading this many samples.
        const OVERHEAD: usize = 50;
        let costs = (0..self.batch.len()).map(|trace| self.batch.traces.size(trace) + OVERHEAD);
        let samples = if whole_set { costs.sum() } else { costs.max().unwrap_or(0) };
        most.min(MOST_SAMPLES_READ / (samples * self.axes.len()).max(1)).max(100)
    }

    pub fn verdicts(&self) -> Vec<bool> {
        self.each(self.traces(), |probe, _| probe.monitor.holds()).collect()
    }

    /// The verdicts that go with each trace's robustness. Only a zero needs a pass of its own.
    pub fn verdicts_given(&self, robustness: &[f64]) -> Result<Vec<bool>> {
        let mut verdicts: Vec<bool> = robustness.iter().map(|margin| *margin > 0.0).collect();
        if robustness.contains(&0.0) {
            let job = self.verdicts_of(&self.formula, self.core.clone())?;
            let undecided =
                verdicts.par_iter_mut().enumerate().filter(|(trace, _)| robustness[*trace] == 0.0);
            job.each(undecided, |probe, verdict| *verdict = probe.monitor.holds()).count();
        }
        Ok(verdicts)
    }

    /// The traces that hold at one of their points only thanks to a window that passes
    /// the end. Points that do not hold need no look, since `whole` only takes away.
    pub fn relying_on_the_end<Points: IntoIterator<Item: AsRef<[usize]>>>(
        &self,
        points: impl Fn(usize) -> Points + Sync,
    ) -> Result<Vec<usize>> {
        let whole = self.formula.under(Op::Whole);
        let core = Core::new(&whole, self.core.parameters.clone());
        if core.formula == self.core.formula {
            return Ok(Vec::new());
        }
        let horizon = self.core.horizon() * (1.0 + 1e-9);
        let is_at_risk = |(trace, _): &(usize, usize)| {
            let reach = ticks(horizon, ticks_per_unit(self.batch.traces.clock(*trace).exponent));
            reach >= self.batch.least_span(*trace) && points(*trace).into_iter().next().is_some()
        };
        let at_risk: Vec<(usize, usize)> = self.traces().filter(is_at_risk).collect();
        if at_risk.is_empty() {
            return Ok(Vec::new());
        }
        let job = self.verdicts_of(&whole, core)?;
        let changed = job.each(at_risk.into_par_iter(), |probe, trace| {
            points(trace).into_iter().any(|point| !probe.holds(point.as_ref())).then_some(trace)
        });
        Ok(changed.flatten_iter().collect())
    }
}

/// A point holds for a set when it holds for every trace: the validity domain of Definition 4.
impl Oracle for &Job {
    fn holds(&mut self, point: &[usize]) -> bool {
        self.each(self.traces(), |probe, _| probe.holds(point)).all(|holds| holds)
    }

    fn tighten(&mut self, point: &[usize], axis: usize, known: bool) -> Option<usize> {
        self.each(self.traces(), |probe, _| probe.tighten(point, axis, known))
            .try_reduce(|| 0, |a, b| Some(a.max(b)))
    }
}
