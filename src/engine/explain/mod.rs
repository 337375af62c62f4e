//! Shows why a formula has its verdict on one trace.

mod sentence;
mod timeline;
mod why;

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use rayon::prelude::*;
use timeline::{Clock, Timeline};

use crate::base::diagnostic::Result;
use crate::base::table::Table;
use crate::data::batch::{Batch, Traces};
use crate::engine::job::Context;
use crate::engine::monitor::Question;
use crate::logic::{Core, Expr, Op, Samples, Surroundings};

/// A formula on a set of one trace.
pub struct Case<'a> {
    context: Context<'a>,
    formula: Expr,
    core: Core,
    batch: Arc<Batch>,
    clock: Clock,
    timelines: HashMap<Expr, Rc<Timeline>>,
}

impl<'a> Case<'a> {
    pub fn new(context: Context<'a>, trace: &Traces, formula: &Expr) -> Result<Self> {
        let (core, batch) = context.batch(trace, formula)?;
        let clock = Clock::of(&samples(&batch));
        Ok(Self {
            context,
            formula: formula.clone(),
            core,
            batch: Arc::new(batch),
            clock,
            timelines: HashMap::new(),
        })
    }

    /// The truth of one part over time, by the engine that answers every other query.
    fn timeline_of(&mut self, part: &Expr, around: Surroundings) -> Result<Rc<Timeline>> {
        const QUESTIONS: [Question; 2] = [Question::VerdictOverTime, Question::RobustnessOverTime];
        let core = self.core.part(part, around);
        if let Some(known) = self.timelines.get(&core.formula) {
            return Ok(known.clone());
        }
        let (key, job) = (
            core.formula.clone(),
            self.context.part(core, self.batch.clone(), &QUESTIONS)?,
        );
        let mut answers: Vec<_> = job
            .each(job.traces(), |probe, _| {
                QUESTIONS.map(|question| probe.monitor.steps(question))
            })
            .collect();
        let timeline = Rc::new(Timeline::new(
            answers.pop().unwrap_or_default(),
            self.clock.end,
        ));
        Ok(self.timelines.entry(key).or_insert(timeline).clone())
    }

    /// The value of a term at a position, or NaN if it is unknown there.
    fn value(&self, term: &Expr, position: i64) -> f64 {
        let samples = samples(&self.batch);
        let row = samples.ticks.partition_point(|tick| 2 * tick <= position) - 1;
        term.values(&samples, &[], row..row + 1)[0]
    }

    /// The values of a comparison's two sides at a position.
    fn sides(&self, comparison: &Expr, position: i64) -> [f64; 2] {
        let lowered = self.core.term(comparison);
        let comparison = if *lowered.op() == Op::If {
            &lowered[1]
        } else {
            &lowered
        };
        [0, 1].map(|side| self.value(&comparison[side], position))
    }

    /// Whether a comparison reads a value that is unknown at a position.
    fn is_unknown(&self, formula: &Expr, position: i64) -> bool {
        formula.is_comparison() && self.value(&self.core.term(formula), position).is_nan()
    }

    /// Whether the verdict of the whole formula is pending.
    fn is_pending(&mut self, holds: bool) -> Result<bool> {
        let showing = self.core.showing(holds).source;
        Ok(!self
            .timeline_of(&showing, Surroundings::default())?
            .at(self.clock.begin)
            .holds)
    }

    pub fn timeline(mut self) -> Result<Table> {
        Ok(self
            .timeline_of(&self.formula.clone(), Surroundings::default())?
            .table(self.clock))
    }
}

fn samples(batch: &Batch) -> Samples<'_> {
    let mut samples = Samples::default();
    batch.view(0, &mut samples);
    samples
}
