//! Runs whose signals are read from their counts, place by place.
//!
//! A stepper would record every signal at every event, which for thousands of them costs far more
//! than the event. So here it records none, and is stopped whenever a row is wanted.

use std::ops::Range;
use std::sync::Arc;

use super::limits::{Limits, MAX_NUMBERS};
use super::simulator::{Progress, Run, RunId, Simulator};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::engine::job::Runner;
use crate::logic::CoreTerm;
use crate::stochastic::model::plain::Valuation;
use crate::stochastic::model::{Goal, Model, Paths, Recipe, Setup, differ};

pub struct Snapshots<'a> {
    simulator: Simulator<'a>,
    model: Arc<Model>,
    /// Every signal at each place. A model with no graph has one place.
    signals: Vec<Vec<CoreTerm>>,
    /// The slot of the time, if some signal reads it.
    time_slot: Option<usize>,
    /// The time between rows. With none, a place gets one whenever it changes.
    every: Option<f64>,
    span: Span,
}

impl<'a> Snapshots<'a> {
    pub fn new(
        runner: Runner<'a>,
        model: &Arc<Model>,
        every: Option<f64>,
        limits: Limits,
    ) -> Result<Self> {
        let local = model.local().signals().into_iter().map(|it| it.term);
        let local: Vec<CoreTerm> = local.collect();
        let reads_time = model.local().time_slot().is_some_and(|slot| {
            let time = CoreTerm::input(slot, limits.span);
            local
                .iter()
                .any(|signal| !signal.find_terms(|it| *it == time).is_empty())
        });
        let signals = match &model.places {
            Some(places) => (0..places.graph.len())
                .map(|place| local.iter().map(|it| places.moved(it, place)).collect())
                .collect(),
            None => vec![local],
        };

        let recipe = Recipe {
            model: model.clone(),
            recorded: Vec::new(),
            every_event: false,
        };
        Ok(Self {
            simulator: Simulator::new(runner, recipe, limits)?,
            model: model.clone(),
            signals,
            time_slot: model.time_slot().filter(|_| reads_time),
            every,
            span: limits.span,
        })
    }

    /// The rows of one run, at each place. Those between 0 and the tick `from` may be left out.
    pub fn run(&self, setup: &Setup, id: RunId, from: i64) -> Result<Vec<Paths>> {
        let mut unrecorded = Paths::new(0);
        let run = self.simulator.start(setup, id, &mut unrecorded)?;
        let mut camera = Camera {
            snapshots: self,
            setup,
            seen: run.state.counts.clone(),
            run,
            unrecorded,
            places: vec![Paths::new(self.signals[0].len()); self.signals.len()],
            numbers: 0,
        };

        camera.go_to(0)?;
        camera.add_rows(0)?;
        match self.every {
            Some(every) => camera.sample(every, from)?,
            None => camera.follow(from)?,
        }
        Ok(camera.places)
    }
}

/// One run, and the rows that have been taken of it.
struct Camera<'a> {
    snapshots: &'a Snapshots<'a>,
    setup: &'a Setup,
    run: Run,
    /// What the stepper writes to.
    unrecorded: Paths,
    /// The counts as they were last looked at.
    seen: Vec<f64>,
    places: Vec<Paths>,
    /// How many times and values those hold.
    numbers: usize,
}

impl Camera<'_> {
    fn look_ahead(&mut self, goal: Goal) -> Result<Progress> {
        let simulator = &self.snapshots.simulator;
        let progress = simulator.look_ahead(self.setup, &mut self.run, &mut self.unrecorded, goal);
        self.unrecorded.keep_last();
        progress
    }

    fn go_to(&mut self, tick: i64) -> Result<()> {
        self.look_ahead(Goal::tick(tick))?;
        self.seen.copy_from_slice(&self.run.state.counts);
        Ok(())
    }

    /// Takes rows at the multiples of a time, and at the end.
    fn sample(&mut self, every: f64, from: i64) -> Result<()> {
        let clock = self.setup.clock;
        // The row before `from` holds there, and one more allows for rounding.
        let first = (clock.time(from) / every - 1.0).max(1.0) as u64;
        let ticks = (first..).map(|step| clock.ticks(step as f64 * every));

        for tick in ticks
            .take_while(|tick| *tick < clock.end)
            .chain([clock.end])
        {
            self.go_to(tick)?;
            self.add_rows(tick)?;
        }
        Ok(())
    }

    /// Takes a row at each event, for the places that it changes.
    fn follow(&mut self, from: i64) -> Result<()> {
        let from = from.min(self.setup.clock.end);
        self.go_to(from)?;
        self.add_rows(from)?;

        let mut changed = Vec::new();
        loop {
            let progress = self.look_ahead(Goal::events(1))?;
            take_changes(&self.run.state.counts, &mut self.seen, &mut changed);

            let tick = self.run.state.tick.max(from);
            for slot in changed.drain(..) {
                for place in self.readers_of(slot) {
                    self.add_row(place, tick)?;
                }
            }
            if progress == Progress::Ended {
                return Ok(());
            }
        }
    }

    /// The places whose signals can change with a slot.
    fn readers_of(&self, slot: usize) -> Range<usize> {
        let model = &self.snapshots.model;
        let is_visible = model
            .species
            .get(slot)
            .is_some_and(|it| it.role.is_signal());
        match model.places.as_ref().and_then(|places| places.owner(slot)) {
            Some(place) => place..place + 1,
            None if is_visible || self.snapshots.time_slot.is_some() => 0..self.places.len(),
            None => 0..0,
        }
    }

    fn add_rows(&mut self, tick: i64) -> Result<()> {
        (0..self.places.len()).try_for_each(|place| self.add_row(place, tick))
    }

    fn add_row(&mut self, place: usize, tick: i64) -> Result<()> {
        if let Some(slot) = self.snapshots.time_slot {
            self.seen[slot] = self.setup.clock.time(tick);
        }

        let paths = &mut self.places[place];
        if paths.rows > 0 && paths.ticks[paths.rows - 1] == tick {
            paths.rows -= 1;
        } else {
            self.numbers += 1 + paths.columns.len();
        }
        let signals = &self.snapshots.signals[place];
        let state = Valuation::of(self.setup, &self.seen);
        paths.push(tick, |column| state.value(&signals[column]));

        if self.numbers > MAX_NUMBERS {
            let message =
                format!("a run is past the limit of {MAX_NUMBERS} recorded times and counts");
            let hint = "shorten the run, or keep fewer samples with the `every:` of `spread`";
            return Err(Diagnostic::error(self.snapshots.span, message).hint(hint));
        }
        Ok(())
    }
}

/// Brings some `seen` counts up to date, and lists the slots that differed.
fn take_changes(counts: &[f64], seen: &mut [f64], changed: &mut Vec<usize>) {
    const BLOCK: usize = 32;

    for (block, (counts, seen)) in counts.chunks(BLOCK).zip(seen.chunks_mut(BLOCK)).enumerate() {
        if differ(counts, seen) {
            let slots = (0..counts.len()).filter(|slot| counts[*slot] != seen[*slot]);
            changed.extend(slots.map(|slot| block * BLOCK + slot));
            seen.copy_from_slice(counts);
        }
    }
}
