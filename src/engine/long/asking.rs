//! Has an engine answer a draft, on the rows that it needs.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::draft::Draft;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::{Copied, LongTrace, PIECE_ROWS, merged};
use crate::engine::job::Engine;
use crate::engine::monitor::{Program, Question, Step};
use crate::logic::{Core, CoreFormula};

/// About what each engine takes for a row of each operator, with what a draft adds.
const NATIVE_BYTES: usize = 40;
const INTERP_BYTES: usize = 400;
/// A line takes this many times as much.
const LINE_FACTOR: usize = 3;

pub struct Asker {
    engine: Engine,
    pub trace: Arc<LongTrace>,
    /// Any core on the inputs of the trace.
    core: Core,
    max_rows: usize,
    programs: HashMap<(CoreFormula, Question, usize), Arc<dyn Program + Send>>,
    /// The rows that were read last, and the ticks at which they are right.
    rows: Copied,
    ticks: Vec<Range<i64>>,
}

impl Asker {
    /// There is at least one core.
    pub fn new(engine: Engine, trace: Arc<LongTrace>, cores: &[Core]) -> Self {
        let sizes = cores.iter().map(|core| workspace(engine, core.formula()));
        Self {
            max_rows: trace.rows_that_fit(sizes.max().unwrap_or(0)),
            engine,
            trace,
            core: cores[0].clone(),
            programs: HashMap::new(),
            rows: Copied::default(),
            ticks: Vec::new(),
        }
    }

    /// The rows of a piece, if windows are nested so deep. Each may read twice the pieces of the last.
    pub fn piece_rows(&self, depth: u32) -> usize {
        (self.max_rows / (3 << depth.min(4))).min(PIECE_ROWS)
    }

    pub fn fits(&self, draft: &Draft) -> bool {
        self.rows_of(draft) <= self.max_rows
    }

    fn rows_of(&self, draft: &Draft) -> usize {
        let ticks = merged(draft.ticks.clone());
        ticks.iter().map(|ticks| self.trace.rows(ticks)).sum()
    }

    /// The error for a draft about one moment that does not fit.
    pub fn refusal(&self, draft: &Draft) -> Diagnostic {
        let message = format!(
            "the windows of this formula need {} rows of trace `{}` at once, and there is memory for {}",
            self.rows_of(draft),
            self.trace.name(),
            self.max_rows
        );
        let error = Diagnostic::error(self.core.source().span(), message);
        error.hint("nest fewer long windows, or raise `--memory`")
    }

    /// The answer to a question about time 0 is a single step. A verdict is `±inf`.
    pub fn ask(
        &mut self,
        formula: CoreFormula,
        draft: Draft,
        question: Question,
    ) -> Result<Vec<Step>> {
        self.read(merged(draft.ticks))?;
        let program = self.program(formula, question, draft.arguments.len())?;
        answer(&*program, &self.rows, &draft.arguments, question)
    }

    /// The same for some drafts about time 0, on as many threads as there is memory for.
    pub fn ask_all(
        &mut self,
        drafts: Vec<(CoreFormula, Draft)>,
        question: Question,
    ) -> Result<Vec<f64>> {
        let mut rows = 0;
        let mut asked = Vec::new();
        for (formula, draft) in drafts {
            rows = rows.max(self.rows_of(&draft));
            asked.push((
                self.program(formula, question, draft.arguments.len())?,
                draft,
            ));
        }

        let trace = &self.trace;
        let memory = trace.context().memory();
        let bytes = rows * (memory.max_resident() / self.max_rows);
        memory.side_by_side(asked, bytes, |(program, draft)| {
            let rows = trace.read(&draft.ticks)?;
            Ok(answer(&*program, &rows, &draft.arguments, question)?[0].value)
        })
    }

    fn program(
        &mut self,
        formula: CoreFormula,
        question: Question,
        arguments: usize,
    ) -> Result<Arc<dyn Program + Send>> {
        let context = self.trace.context();
        context.checkpoint()?;

        let key = (formula, question, arguments);
        if let Some(known) = self.programs.get(&key) {
            return Ok(known.clone());
        }

        let core = self
            .core
            .with_free_arguments(arguments)
            .with_formula(key.0.clone());
        let program = self
            .engine
            .program(context, &core, &[question], core.source().span())?;
        Ok(self.programs.entry(key).or_insert(program.into()).clone())
    }

    /// A search asks one piece many times, and need not read it for each.
    fn read(&mut self, ticks: Vec<Range<i64>>) -> Result<()> {
        let are_read = ticks.iter().all(|wanted| {
            let mut read = self.ticks.iter();
            read.any(|read| read.start <= wanted.start && wanted.end <= read.end)
        });
        if are_read && !self.ticks.is_empty() {
            return Ok(());
        }

        // The old rows go first, so that both are not held at once.
        self.ticks.clear();
        self.rows = Copied::default();
        self.rows = self.trace.read(&ticks)?;
        self.ticks = ticks;
        Ok(())
    }
}

fn answer(
    program: &dyn Program,
    rows: &Copied,
    arguments: &[f64],
    question: Question,
) -> Result<Vec<Step>> {
    let samples = rows.samples();
    let mut monitor = program.monitor();
    monitor.load(&samples);
    for (argument, value) in arguments.iter().enumerate() {
        monitor.set(argument, *value);
    }

    let value = match question {
        Question::Verdict if monitor.holds()? => f64::INFINITY,
        Question::Verdict => f64::NEG_INFINITY,
        Question::Robustness => monitor.robustness()?,
        _ => return Ok(monitor.steps(question)?),
    };
    Ok(vec![Step::level(2 * samples.origin, value)])
}

/// The bytes that an engine takes for each row.
fn workspace(engine: Engine, formula: &CoreFormula) -> usize {
    let bytes = match engine {
        Engine::Native => NATIVE_BYTES,
        Engine::Interp => INTERP_BYTES,
    };
    let factor = if formula.has_line() { LINE_FACTOR } else { 1 };
    formula.find_formulas(|_| true).len() * bytes * factor
}
