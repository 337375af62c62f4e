//! What an explanation may ask about one formula on one trace.

use std::collections::HashMap;
use std::sync::Arc;

use super::clock::Clock;
use super::joining::joined;
use super::long::LongCase;
use super::piece::{Piece, Truth};
use super::pieces::Pieces;
use crate::base::diagnostic::Result;
use crate::base::graph::Graph;
use crate::data::batch::{Batch, Traces};
use crate::engine::job::Runner;
use crate::engine::long::Piecewise;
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
    /// For a trace that is too long to hold.
    long: Option<LongCase>,
    /// Each is costly, since its formula is compiled for it.
    known: HashMap<(CoreFormula, usize), Arc<Pieces>>,
}

impl<'a> Case<'a> {
    pub fn new(runner: Runner<'a>, trace: &Traces, formula: &Formula) -> Result<Self> {
        trace.check_single(formula.span())?;
        let (core, batch) = runner.batch(trace, formula)?;
        let clock = Clock {
            slopes: core.formula().slopes(),
            ..batch
                .long()
                .map_or_else(|| Clock::of(&samples(&batch)), |it| Clock::of_long(it))
        };
        let long = batch.long().map(|trace| {
            let monitor = Piecewise::new(runner.engine, trace, std::slice::from_ref(&core));
            LongCase::new(monitor, clock)
        });

        Ok(Self {
            runner,
            clock,
            long,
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

        let pieces = Arc::new(match &self.long {
            Some(long) => long.pieces(key.0.clone()),
            None => self
                .at_places(core, &[self.place], Pieces::whole)?
                .remove(0),
        });
        self.known.insert(key, pieces.clone());
        Ok(pieces)
    }

    /// Those of the whole formula, all at once.
    pub fn all_pieces(&self) -> Result<Vec<Piece>> {
        let mut all = self.at_places(self.core.clone(), &[self.place], |pieces| pieces)?;
        Ok(all.remove(0))
    }

    /// What has been found, unless a long trace could not be read for it.
    pub fn checked<T>(&self, found: T) -> Result<T> {
        match &self.long {
            Some(long) => long.failure.explain(Ok(found)),
            None => Ok(found),
        }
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
            Pieces::whole(pieces).truth_at(position, clock)
        })
    }

    fn at_places<T: Send>(
        &self,
        core: Core,
        places: &[usize],
        take: impl Fn(Vec<Piece>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let job = self.runner.part(core, self.batch_of(places), &QUESTIONS)?;
        let end = self.clock.end;
        job.map(|probe, _| {
            let verdicts = probe.monitor.steps(Question::VerdictOverTime)?;
            let margins = probe.monitor.steps(Question::RobustnessOverTime)?;
            Ok(take(joined(&verdicts, &margins, end)))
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
        let tick = self.clock.tick_at(position);
        let Some((trace, long)) = self.batch.long().zip(self.long.as_ref()) else {
            return self.value_in(&samples(&self.batch_of(&[place])), part, position);
        };

        let rows = long.failure.note(trace.around(tick));
        rows.map_or(f64::NAN, |rows| {
            self.value_in(&rows.samples(), part, position)
        })
    }

    fn value_in(&self, samples: &Samples, part: CorePart, position: i64) -> f64 {
        let tick = self.clock.tick_at(position);
        if self.clock.is_just_before(position) {
            part.value_before(samples, &[], tick)
        } else {
            part.value_at(samples, &[], tick)
        }
    }
}

/// A batch of one trace is in memory, unless that is long.
fn samples(batch: &Batch) -> Samples<'_> {
    let mut samples = Samples::default();
    batch.view(0, &mut samples);
    samples
}
