//! Makes jobs: lowers a formula, reads its inputs, checks them, and hands it to an engine.

use std::sync::Arc;

use super::engine::Engine;
use super::programs::Programs;
use super::{Compilation, Job};
use crate::base::context::Context;
use crate::base::diagnostic::{Result, Sources};
use crate::data::batch::{Batch, Traces};
use crate::engine::monitor::{Program, Question, Request};
use crate::engine::search::{Space, check_defined};
use crate::engine::space::check_routes;
use crate::logic::{Core, CoreTerm, Extent, Formula, Template, Term};

static NO_SOURCES: Sources = Sources::new();

/// What every query on traces is run with.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub context: &'a Context,
    pub engine: Engine,
    /// The text that spans point into, so that a message can quote a term as it was written.
    pub sources: &'a Sources,
    /// Where `program` and `part` keep what they compile.
    programs: Option<&'a Programs>,
}

impl<'a> Runner<'a> {
    /// A runner for formulas that come from no script.
    pub fn new(context: &'a Context, engine: Engine) -> Self {
        Self {
            context,
            engine,
            sources: &NO_SOURCES,
            programs: None,
        }
    }

    pub fn with_sources(self, sources: &'a Sources) -> Self {
        Self { sources, ..self }
    }

    /// A runner for asking the same of many sets of traces. One that keeps its programs goes on so.
    pub fn with_programs(self, programs: &'a Programs) -> Self {
        let programs = self.programs.or(Some(programs));
        Self { programs, ..self }
    }

    /// One program for some cores on the same inputs, which have no parameters.
    pub fn program(self, requests: &[Request]) -> Result<Arc<dyn Program + Send>> {
        let unshared = Programs::default();
        let programs = self.programs.unwrap_or(&unshared);
        programs.get(self.context, self.engine, requests)
    }

    /// A formula with no parameters, and its data, which has been checked for NaN.
    pub fn batch(self, traces: &Traces, formula: &Formula) -> Result<(Core, Batch)> {
        let mut core = Core::new(&traces.bind(formula)?, Vec::new());
        let batch = self.checked_batch(traces, &mut core)?;
        Ok((core, batch))
    }

    /// Some terms as they read a batch, and the batch. Each is NaN where it is unknown.
    pub fn terms(self, traces: &Traces, terms: &[Term]) -> Result<(Vec<CoreTerm>, Batch)> {
        let terms: Vec<Term> = terms
            .iter()
            .map(|it| traces.bind(it))
            .collect::<Result<_>>()?;
        let mut core = Core::of_terms(&terms);
        let batch = self.checked_batch(traces, &mut core)?;
        Ok((terms.iter().map(|term| core.term(term)).collect(), batch))
    }

    fn checked_batch(self, traces: &Traces, core: &mut Core) -> Result<Batch> {
        let batch = Batch::of(self.context, traces, core)?;
        traces.check_lengths(core)?;
        check_routes(traces, core)?;
        // No engine is ever given a NaN, so both refuse one in the same words.
        check_defined(self.context, &batch, core, &[], self.sources)?;
        Ok(batch)
    }

    /// A job for a formula with no parameters.
    pub fn job(self, traces: &Traces, formula: &Formula, question: Question) -> Result<Job> {
        let (core, batch) = self.batch(traces, formula)?;
        self.part(core, Arc::new(batch), &[question])
    }

    /// A job for one core on a batch that has its inputs.
    pub fn part(self, core: Core, batch: Arc<Batch>, questions: &[Question]) -> Result<Job> {
        if self.programs.is_none() {
            return Job::new(self.engine, core, Vec::new(), batch, questions);
        }

        // A program that is kept must suit any traces, so it is not fitted to these.
        let program = self.program(&[Request {
            core: &core,
            questions,
        }])?;
        let program = self.engine.shared(program, &[&core], &[], &batch);
        let program = Compilation {
            questions: questions.to_vec(),
            program: program.into(),
        };
        Ok(Job {
            engine: self.engine,
            core,
            axes: Vec::new(),
            batch,
            program: program.into(),
        })
    }

    /// A template's grids on some traces, and a job that searches them.
    pub fn search(self, traces: &Traces, template: &Template) -> Result<(Space, Job)> {
        let template = &traces.bind(template)?;

        // The grids may come from the data, so the data is read before the parameters have ranges.
        let parameters = vec![Extent::ANY; template.parameters.len()];
        let mut core = Core::new(template.body(), parameters);
        let batch = Batch::of(self.context, traces, &mut core)?;

        let space = Space::new(self.context, template, &mut core, &batch)?;
        check_defined(self.context, &batch, &core, &space.axes, self.sources)?;
        self.searching(space, core, batch)
    }

    /// A job that searches a space. The core's parameters have been narrowed to its grids.
    pub fn searching(self, space: Space, core: Core, batch: Batch) -> Result<(Space, Job)> {
        // Only now is the greatest value of each bound known.
        batch.traces.check_lengths(&core)?;
        check_routes(&batch.traces, &core)?;

        let questions = Question::of_search(space.axes.len());
        let axes = space.axes.clone();
        let job = Job::new(self.engine, core, axes, Arc::new(batch), &questions)?;
        Ok((space, job))
    }
}
