//! A monitor of a long trace, for the jobs and searches that take any other.

use std::sync::{Arc, OnceLock};

use super::asking::Asker;
use super::pieces::Pieces;
use super::ranks::least_rank;
use crate::base::context::Cancelled;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::data::batch::LongTrace;
use crate::engine::job::Engine;
use crate::engine::monitor::{ArgumentsAt, Monitor, Positions, Question, Step, Tally, value_in};
use crate::logic::{Core, CoreFormula, Interval, Samples};

pub struct Piecewise {
    pieces: Pieces,
    formulas: Vec<CoreFormula>,
    selected: usize,
    failure: Failure,
}

/// A monitor can only say that it was stopped. This has the reason, such as a file that cannot be read.
#[derive(Clone, Default)]
pub struct Failure(Arc<OnceLock<Diagnostic>>);

impl Failure {
    pub fn note<T>(&self, outcome: Result<T>) -> Result<T, Cancelled> {
        outcome.map_err(|error| {
            self.0.get_or_init(|| error);
            Cancelled
        })
    }

    /// The outcome of some work with the monitor, or else the first failure.
    pub fn explain<T>(&self, outcome: Result<T>) -> Result<T> {
        self.0.get().cloned().map_or(outcome, Err)
    }
}

impl Piecewise {
    /// The cores are one or more, with the inputs of the trace and the same arguments.
    pub fn new(engine: Engine, trace: &Arc<LongTrace>, cores: &[Core]) -> Self {
        let formulas: Vec<CoreFormula> = cores.iter().map(|it| it.formula().clone()).collect();
        let depth = formulas.iter().map(window_depth).max().unwrap_or(0);

        // The outermost window asks about each piece alone.
        let asker = Asker::new(engine, trace.clone(), cores);
        Self {
            pieces: Pieces::new(asker, depth.saturating_sub(1), cores[0].arguments()),
            formulas,
            selected: 0,
            failure: Failure::default(),
        }
    }

    pub fn failure(&self) -> Failure {
        self.failure.clone()
    }

    fn value(&mut self, question: Question) -> Result<f64, Cancelled> {
        self.pieces.begin(question);
        let value = self.pieces.value(&self.formulas[self.selected]);
        self.failure.note(value)
    }

    /// Any formula on these inputs, from the instant at or before some positions to that at or after.
    pub fn steps_of(
        &mut self,
        formula: &CoreFormula,
        question: Question,
        within: &Positions,
    ) -> Result<Vec<Step>> {
        self.pieces.begin(match question {
            Question::VerdictOverTime => Question::Verdict,
            _ => Question::Robustness,
        });
        let end = self.pieces.end().min(within.end / 2);
        let mut first = (within.start / 2).clamp(self.pieces.start(), end);

        let mut all = Vec::new();
        loop {
            let piece = self.pieces.meeting(&Interval::closed(first, end)).start;
            let last = self.pieces.boundaries[piece + 1].min(end);
            let (steps, last) = self.pieces.steps(formula, question, first, last)?;
            append(&mut all, &steps, 2 * first..2 * last);

            if last == end {
                append(&mut all, &steps, 2 * end..2 * end + 1);
                return Ok(all);
            }
            self.check_room(formula, all.len())?;
            first = last;
        }
    }

    fn check_room(&self, formula: &CoreFormula, steps: usize) -> Result<()> {
        let trace = &self.pieces.asker.trace;
        let fitting = trace.context().memory().max_resident() / size_of::<Step>();
        if steps <= fitting.max(1 << 16) {
            return Ok(());
        }

        let message = format!(
            "this changes more than {steps} times in trace `{}`, and there is no memory for more",
            trace.name()
        );
        let error = Diagnostic::error(formula.span(), message);
        Err(error.hint("ask about a window of the trace, or raise `--memory`"))
    }
}

impl<'a> Monitor<'a> for Piecewise {
    /// It reads its own rows.
    fn load(&mut self, _: &Samples<'a>) {}

    fn select(&mut self, core: usize) {
        self.selected = core;
    }

    fn set(&mut self, argument: usize, value: f64) {
        self.pieces.arguments[argument] = value;
    }

    fn holds(&mut self) -> Result<bool, Cancelled> {
        Ok(self.value(Question::Verdict)? > 0.0)
    }

    fn robustness(&mut self) -> Result<f64, Cancelled> {
        self.value(Question::Robustness)
    }

    fn steps(&mut self, question: Question) -> Result<Vec<Step>, Cancelled> {
        self.steps_within(question, &(0..i64::MAX))
    }

    fn parts(&self, within: Positions) -> Vec<Positions> {
        let boundaries = &self.pieces.boundaries;
        let inner = boundaries[1..boundaries.len() - 1].iter().map(|it| 2 * it);
        let inside = inner.filter(|it| within.start < *it && *it < within.end);

        let ends: Vec<i64> = [within.start]
            .into_iter()
            .chain(inside)
            .chain([within.end])
            .collect();
        ends.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    fn steps_within(
        &mut self,
        question: Question,
        part: &Positions,
    ) -> Result<Vec<Step>, Cancelled> {
        let formula = self.formulas[self.selected].clone();
        let steps = self.steps_of(&formula, question, part);
        self.failure.note(steps)
    }

    fn tally(&mut self, positions: Positions, verdict: bool) -> Result<Tally, Cancelled> {
        let mut tally = Tally::default();
        for part in self.parts(positions.clone()) {
            // A part answers for the first instant of the next, which its steps have too.
            let steps = self.steps_within(Question::VerdictOverTime, &part)?;
            let own = part.start..positions.end.min(part.end + 1);
            tally = tally.then(if part.start == positions.start {
                Tally::of(&steps, own, verdict)
            } else {
                Tally::after_first(&steps, own, verdict)
            });
        }
        Ok(tally)
    }

    fn least_rank(
        &mut self,
        arguments: ArgumentsAt,
        end: usize,
    ) -> Result<Option<usize>, Cancelled> {
        let kept = self.pieces.arguments.clone();
        let formula = &self.formulas[self.selected];
        let rank = least_rank(&mut self.pieces, formula, arguments, end);

        self.pieces.arguments = kept;
        self.failure.note(rank).map(Some)
    }
}

/// How many operators with an interval lie one inside another.
fn window_depth(formula: &CoreFormula) -> u32 {
    let temporal = formula.formulas().into_iter().filter(|it| it.is_temporal());
    temporal.map(window_depth).max().unwrap_or(0) + u32::from(formula.interval().is_some())
}

/// Adds the part of some steps that lies at some positions.
fn append(all: &mut Vec<Step>, steps: &[Step], positions: Positions) {
    if positions.is_empty() {
        return;
    }
    let first = steps.partition_point(|step| step.start <= positions.start) - 1;
    let end = steps.partition_point(|step| step.start < positions.end);

    for index in first..end {
        let mut step = steps[index];
        if step.start < positions.start {
            step.start = positions.start;
            step.value = value_in(steps, index, positions.start);
        }
        if index + 1 == end {
            step.end_value = value_in(steps, index, positions.end);
        }

        let goes_on = all.last().is_some_and(|last| {
            last.value == last.end_value && Step::level(step.start, last.value) == step
        });
        if !goes_on {
            all.push(step);
        }
    }
}
