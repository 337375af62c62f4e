//! What an explanation may ask about one formula on one trace.

use std::collections::HashMap;
use std::sync::Arc;

use super::clock::Clock;
use super::joining::joined;
use super::pieces::{Pieces, Truth};
use crate::base::diagnostic::Result;
use crate::base::graph::Graph;
use crate::data::batch::{Batch, Traces};
use crate::engine::job::Runner;
use crate::engine::monitor::Question;
use crate::logic::{Core, CoreFormula, CorePart, Formula, Samples, Surroundings};

const QUESTIONS: [Question; 2] = [Question::VerdictOverTime, Question::RobustnessOverTime];

pub struct Case<'a> {
    runner: Runner<'a>,
    core: Core,
    /// That of the trace that the whole formula is about.
    batch: Arc<Batch>,
    /// The place that parts are being asked about. It is 0 unless the formula is spatial.
    pub place: usize,
    pub clock: Clock,
    /// Each is costly, since its formula is compiled for it.
    known: HashMap<(CoreFormula, usize), Arc<Pieces>>,
}

impl<'a> Case<'a> {
    pub fn new(runner: Runner<'a>, trace: &Traces, formula: &Formula) -> Result<Self> {
        trace.check_single(formula.span())?;
        let (core, batch) = runner.batch(trace, formula)?;
        Ok(Self {
            runner,
            clock: Clock {
                slopes: core.formula().slopes(),
                ..Clock::of(&samples(&batch))
            },
            core,
            place: batch.spot(0).map_or(0, |(_, spot)| spot.place),
            batch: Arc::new(batch),
            known: HashMap::new(),
        })
    }

    /// The truth of one part over time, by the engine that answers every other query.
    pub fn pieces(&mut self, part: &Formula, around: Surroundings) -> Result<Arc<Pieces>> {
        let core = self.core.part(part, around);
        // One part can mean different things in different surroundings, so its lowering is the key.
        let key = (core.formula().clone(), self.place);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }

        let pieces = Arc::new(
            self.at_places(core, &[self.place], |pieces| pieces)?
                .remove(0),
        );
        self.known.insert(key, pieces.clone());
        Ok(pieces)
    }

    /// The truth of one part at a position, at every place.
    pub fn truths(
        &self,
        part: &Formula,
        around: Surroundings,
        position: i64,
    ) -> Result<Vec<Truth>> {
        let places = Vec::from_iter(0..self.graph().map_or(1, Graph::len));
        let clock = self.clock;
        self.at_places(self.core.part(part, around), &places, |pieces| {
            pieces.truth_at(position, clock)
        })
    }

    fn at_places<T: Send>(
        &self,
        core: Core,
        places: &[usize],
        take: impl Fn(Pieces) -> T + Sync,
    ) -> Result<Vec<T>> {
        let job = self.runner.part(core, self.batch_of(places), &QUESTIONS)?;
        let end = self.clock.end;
        job.map(|probe, _| {
            let verdicts = probe.monitor.steps(Question::VerdictOverTime)?;
            let margins = probe.monitor.steps(Question::RobustnessOverTime)?;
            Ok(take(Pieces(joined(&verdicts, &margins, end))))
        })
    }

    fn batch_of(&self, places: &[usize]) -> Arc<Batch> {
        match self.batch.spot(0) {
            Some((fields, spot)) => Arc::new(Batch::of_field(fields, spot.field, places)),
            None => self.batch.clone(),
        }
    }

    /// The graph, if the formula is spatial.
    pub fn graph(&self) -> Option<&Graph> {
        Some(&self.batch.spot(0)?.0.graph)
    }

    /// Whether a verdict of the whole formula is pending.
    pub fn is_pending(&mut self, holds: bool) -> Result<bool> {
        let showing = self.core.showing(holds);
        let shown = self.pieces(showing.source(), Surroundings::default())?;
        Ok(!shown.at(self.clock.begin).truth.holds)
    }

    /// Two robustnesses that differ by less than this may be one, but for the rounding of crossings.
    pub fn rounding(&self) -> f64 {
        self.core.rounding(|input| self.batch.extent(input))
    }

    /// The values of a comparison's left and right side at a position.
    pub fn sides(&self, comparison: &Formula, place: usize, position: i64) -> [f64; 2] {
        let lowered = self.core.condition(comparison);
        let sides = lowered.operands();
        [0, 1].map(|side| self.value(sides[side], place, position))
    }

    /// Whether this is a comparison that reads a value which is unknown at a position.
    pub fn is_unknown(&self, formula: &Formula, position: i64) -> bool {
        if !formula.is_comparison() {
            return false;
        }

        let lowered = self.core.condition(formula);
        let known = self.core.known(lowered.as_part());
        known.is_some_and(|known| self.value(known.as_part(), self.place, position) != 1.0)
    }

    fn value(&self, part: CorePart, place: usize, position: i64) -> f64 {
        let batch = self.batch_of(&[place]);
        let samples = samples(&batch);
        let tick = self.clock.tick_at(position);
        if self.clock.is_just_before(position) {
            part.value_before(&samples, &[], tick)
        } else {
            part.value_at(&samples, &[], tick)
        }
    }
}

/// A batch of one trace is always in memory.
fn samples(batch: &Batch) -> Samples<'_> {
    let mut samples = Samples::default();
    batch.view(0, &mut samples);
    samples
}
