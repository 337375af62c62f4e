//! Several formulas on the same traces, which share all that they have in common.
//!
//! One batch has the inputs of them all, so a column is decoded and a derived signal computed once.
//! One program answers for them all, so a common subformula is compiled and computed once.

use rayon::prelude::*;

use super::finding::Verdict;
use super::outline::{Claim, Invariant, Scope};
use crate::base::context::Cancelled;
use crate::base::diagnostic::Result;
use crate::data::batch::{Batch, Traces};
use crate::engine::explain::{Clock, Positions};
use crate::engine::job::Runner;
use crate::engine::long::Piecewise;
use crate::engine::monitor::{Monitor, Program, Question, Request, Step, Tally, least, on_side_of};
use crate::logic::{Core, Formula, FormulaKind, Samples, Surroundings};

pub struct Shared<'a> {
    runner: Runner<'a>,
    /// That of the formulas' conjunction. Every other is a part of it, and so has its inputs.
    core: Core,
    batch: Batch,
    asked: Vec<(Core, &'static [Question])>,
}

/// One of the cores that the program answers for.
#[derive(Clone, Copy)]
pub struct Handle(usize);

/// One trace, ready to be asked about.
pub struct Sitting<'s, 'a> {
    monitor: &'s mut dyn Monitor<'a>,
    pub clock: Clock,
    pub trace: usize,
}

/// What `monitor` gives for a formula.
pub struct VerdictQuery {
    formula: Handle,
    /// What must hold for the trace to show that it is false, or true. `None` if any trace does.
    showing: [Option<Handle>; 2],
    reach: f64,
    /// A robustness within this of zero does not tell the verdict.
    rounding: f64,
}

/// Where an outer `G` fails.
pub struct FailureQuery {
    operand: Handle,
    scope: Scope,
    excuses: Vec<Handle>,
}

/// Where its operand fails without a break.
pub struct Stretch {
    pub positions: Positions,
    /// The least in it.
    pub robustness: f64,
}

impl<'a> Shared<'a> {
    /// Reads what one or more formulas need of traces in memory. An error is about the data.
    /// It also gives the formulas as they are bound to these traces.
    pub fn read(
        runner: Runner<'a>,
        traces: &Traces,
        formulas: &[&Formula],
    ) -> Result<(Self, Vec<Formula>)> {
        let (core, batch) = runner.batch(traces, &conjunction(formulas))?;
        let bound = conjuncts(core.source(), formulas.len());

        let shared = Self {
            runner,
            core,
            batch,
            asked: Vec::new(),
        };
        Ok((shared, bound))
    }

    pub fn ask(&mut self, claim: &Claim, questions: &'static [Question]) -> Handle {
        let core = self.core.part(&claim.formula, claim.around);
        self.add(core, questions)
    }

    fn add(&mut self, core: Core, questions: &'static [Question]) -> Handle {
        self.asked.push((core, questions));
        Handle(self.asked.len() - 1)
    }

    pub fn ask_verdict(&mut self, formula: &Formula) -> VerdictQuery {
        let core = self.core.part(formula, Surroundings::default());
        let showing = [false, true].map(|verdict| {
            let may_be_pending = core.may_be_pending(verdict);
            may_be_pending.then(|| self.add(core.showing(verdict), &[Question::Verdict]))
        });

        VerdictQuery {
            rounding: core.rounding(|input| self.batch.extent(input)),
            formula: self.add(core, &[Question::Robustness, Question::Verdict]),
            showing,
            reach: formula.bounded_reach(&|bound| bound.decimal_value(&[])),
        }
    }

    /// `questions` are about the operand, and include its verdict over time.
    pub fn ask_failures(
        &mut self,
        invariant: &Invariant,
        questions: &'static [Question],
    ) -> FailureQuery {
        let excuses = invariant.excuses.iter();
        let excuses = excuses.map(|claim| self.ask(claim, &[Question::Verdict]));
        FailureQuery {
            excuses: excuses.collect(),
            operand: self.ask(&invariant.operand, questions),
            scope: invariant.scope.clone(),
        }
    }

    /// What `examine` gives for each trace. Something must have been asked.
    pub fn map<T: Send>(
        &self,
        examine: impl Fn(&mut Sitting) -> Result<T, Cancelled> + Sync,
    ) -> Result<Vec<T>> {
        let requests: Vec<Request> = self
            .asked
            .iter()
            .map(|(core, questions)| Request { core, questions })
            .collect();
        let program = self.runner.program(&requests)?;
        let cores = Vec::from_iter(self.asked.iter().map(|(core, _)| core));
        let program = self.runner.engine.shared(program, &cores, &[], &self.batch);

        let all = Vec::from_iter(0..self.batch.len());
        if self.batch.is_in_memory() {
            return Ok(sit_all(&*program, &self.batch, all, &examine)?);
        }

        // Windows that have inputs of their own may be too many to hold at once.
        self.batch.map_in_waves(|part, traces| {
            let Some(long) = part.long() else {
                return Ok(sit_all(&*program, part, traces, &examine)?);
            };

            let cores: Vec<Core> = self.asked.iter().map(|(core, _)| core.clone()).collect();
            let mut monitor = Piecewise::new(self.runner.engine, long, &cores);
            let answer = examine(&mut Sitting {
                monitor: &mut monitor,
                clock: Clock::of_long(long),
                trace: traces[0],
            });
            monitor
                .failure()
                .explain(answer.map_err(Into::into))
                .map(|it| vec![it])
        })
    }
}

/// `traces` are the numbers that the traces of this batch have among all.
fn sit_all<T: Send>(
    program: &dyn Program,
    batch: &Batch,
    traces: Vec<usize>,
    examine: &(dyn Fn(&mut Sitting) -> Result<T, Cancelled> + Sync),
) -> Result<Vec<T>, Cancelled> {
    let context = batch.context();
    let pass = context.progress().start(batch.len());

    // A monitor has a workspace that is costly to make, so one serves a whole run of traces.
    let answers = traces.into_par_iter().enumerate().map_init(
        || (program.monitor(), Samples::default()),
        |(monitor, samples), (index, trace)| {
            context.checkpoint()?;
            pass.visit(index);

            monitor.visit(batch, index, samples);
            examine(&mut Sitting {
                monitor: &mut **monitor,
                clock: Clock::of(samples),
                trace,
            })
        },
    );
    answers.collect()
}

impl Sitting<'_, '_> {
    fn holds(&mut self, handle: Handle) -> Result<bool, Cancelled> {
        self.monitor.select(handle.0);
        self.monitor.holds()
    }

    fn steps(
        &mut self,
        handle: Handle,
        question: Question,
        part: &Positions,
    ) -> Result<Vec<Step>, Cancelled> {
        self.monitor.select(handle.0);
        self.monitor.steps_within(question, part)
    }

    pub fn verdict(&mut self, query: &VerdictQuery) -> Result<Verdict, Cancelled> {
        self.monitor.select(query.formula.0);
        let robustness = self.monitor.robustness()?;
        // The sign gives nearly every verdict, but a zero goes with both.
        let holds = match robustness.abs() > query.rounding {
            true => robustness > 0.0,
            false => self.holds(query.formula)?,
        };

        let pending = match query.showing[usize::from(holds)] {
            Some(showing) => !self.holds(showing)?,
            None => false,
        };
        Ok(Verdict {
            holds,
            // Adding 0 turns -0 into 0, which is what a table should show.
            robustness: on_side_of(holds, robustness) + 0.0,
            pending,
            is_too_short: pending && self.clock.is_shorter_than(query.reach),
        })
    }

    fn is_excused(&mut self, query: &FailureQuery) -> Result<bool, Cancelled> {
        for excuse in &query.excuses {
            if self.holds(*excuse)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The stretches of a scope on which a formula has some verdict.
    pub fn tally(
        &mut self,
        handle: Handle,
        scope: &Scope,
        verdict: bool,
    ) -> Result<Tally, Cancelled> {
        self.monitor.select(handle.0);
        self.monitor.tally(scope.positions(self.clock), verdict)
    }

    pub fn tally_failures(&mut self, query: &FailureQuery) -> Result<Tally, Cancelled> {
        if self.is_excused(query)? {
            return Ok(Tally::default());
        }
        self.tally(query.operand, &query.scope, false)
    }

    /// Visits the longest stretches of some positions on which the operand fails. They are not
    /// listed, since a long trace may have more than fit in memory.
    pub fn failures(
        &mut self,
        query: &FailureQuery,
        within: &Positions,
        mut visit: impl FnMut(Stretch),
    ) -> Result<(), Cancelled> {
        if self.is_excused(query)? {
            return Ok(());
        }
        let scope = query.scope.positions(self.clock);
        let within = scope.start.max(within.start)..scope.end.min(within.end);

        let mut latest: Option<Stretch> = None;
        for part in self.monitor.parts(within) {
            let steps = self.steps(query.operand, Question::VerdictOverTime, &part)?;
            let mut margins = Vec::new();

            for (index, step) in steps.iter().enumerate() {
                let next = steps.get(index + 1).map_or(part.end, |next| next.start);
                let positions = step.start.max(part.start)..next.min(part.end);
                if positions.is_empty() || step.value > 0.0 {
                    continue;
                }

                if margins.is_empty() {
                    margins = self.steps(query.operand, Question::RobustnessOverTime, &part)?;
                }
                let mut stretch = Stretch {
                    robustness: least(&margins, positions.clone()),
                    positions,
                };

                match latest.take() {
                    Some(earlier) if earlier.positions.end == stretch.positions.start => {
                        stretch.positions.start = earlier.positions.start;
                        stretch.robustness = stretch.robustness.min(earlier.robustness);
                    }
                    Some(earlier) => visit(earlier),
                    None => {}
                }
                latest = Some(stretch);
            }
        }
        latest.into_iter().for_each(visit);
        Ok(())
    }
}

/// It is balanced, so that a thousand requirements nest only ten deep.
fn conjunction(formulas: &[&Formula]) -> Formula {
    if let [only] = formulas {
        return (*only).clone();
    }
    let (first, rest) = formulas.split_at(formulas.len() / 2);
    conjunction(first).and(&conjunction(rest))
}

/// Takes a `conjunction` of so many formulas apart again.
fn conjuncts(formula: &Formula, count: usize) -> Vec<Formula> {
    match formula.kind() {
        FormulaKind::And(first, rest) if count > 1 => [
            conjuncts(first, count / 2),
            conjuncts(rest, count - count / 2),
        ]
        .concat(),
        _ => vec![formula.clone()],
    }
}
