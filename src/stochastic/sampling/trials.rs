//! One thread's runs. Short ones are checked several at a time, and a long one as it goes.

use std::ops::Range;

use super::checker::Checker;
use super::formula::Asked;
use super::observation::{Repeats, Schedule};
use super::online::Watch;
use crate::base::diagnostic::Result;
use crate::stochastic::model::{Goal, Paths, Setup};
use crate::stochastic::outcome::Outcome;
use crate::stochastic::simulation::{Flock, Progress, Recorded, Run, RunId};

/// Runs are checked while their rows are still in cache.
const ROWS_IN_CACHE: usize = 8192;

/// A robustness needs all of most runs, and a monitor of the whole is quicker while that is this small.
const EVENTS_FOR_WHOLE: usize = 1 << 18;

/// A verdict may be settled at any time, but a look costs about as much as some tens of events.
const EVENTS_TO_FIRST_LOOK: usize = 1024;

pub struct Trials<'a> {
    checker: &'a Checker<'a>,
    setup: &'a Setup,
    /// Only a buffer.
    counts: Vec<f64>,
    /// One run, before it is sampled.
    events: Paths,
    /// The rows that the formulas see, of the runs that are yet to be checked.
    paths: Paths,
    unchecked: Vec<Recorded>,
    outcomes: Vec<Outcome>,
    /// The ticks on which leaps must land.
    stops: Vec<i64>,
    flock: Option<Flock<'a>>,
}

impl<'a> Trials<'a> {
    pub fn new(checker: &'a Checker<'a>, setup: &'a Setup) -> Self {
        let simulator = &checker.recorder.simulator;
        let columns = simulator.recipe.recorded.len();
        Self {
            checker,
            setup,
            counts: Vec::new(),
            events: Paths::new(columns),
            paths: Paths::new(columns),
            unchecked: Vec::new(),
            outcomes: Vec::new(),
            stops: checker.stops(setup.clock),
            flock: simulator.flock(setup, events_unwatched(checker) - 1),
        }
    }

    pub fn outcomes(&mut self, seed: u64, runs: Range<u64>) -> Result<Vec<Outcome>> {
        self.paths.rows = 0;
        self.unchecked.clear();
        self.outcomes.clear();
        if let Some(flock) = &mut self.flock {
            flock.begin(seed, runs.clone());
        }

        for index in runs {
            let id = RunId { seed, index };
            let made = match &self.checker.recorder.observation {
                Some(observation) => self.observe(id, observation.schedule(index)),
                None => self.record(id),
            };

            // A fault in a formula on an earlier run comes first, however runs are grouped.
            if made.is_err() || self.paths.rows >= ROWS_IN_CACHE {
                self.check()?;
                self.paths.rows = 0;
            }
            made?;
        }

        self.check()?;
        Ok(std::mem::take(&mut self.outcomes))
    }

    fn check(&mut self) -> Result<()> {
        let runs = std::mem::take(&mut self.unchecked);
        self.checker
            .check(self.setup, &self.paths, &runs, &mut self.outcomes)
    }

    /// Makes a run that is seen at every event. The simulator writes straight into the rows that are checked.
    fn record(&mut self, id: RunId) -> Result<()> {
        let simulator = &self.checker.recorder.simulator;
        let first_row = self.paths.rows;
        let counts = std::mem::take(&mut self.counts);
        let mut run = simulator.start_in(self.setup, id, counts, &mut self.paths)?;
        let flown = simulator.fly(self.flock.as_mut(), &mut run, &mut self.paths)?;

        let events = events_unwatched(self.checker) - run.state.events;
        if flown == Progress::Ended || self.advance(&mut run, events)? == Progress::Ended {
            self.unchecked.push(Recorded {
                index: id.index,
                rows: first_row..self.paths.rows,
                end: self.setup.clock.end,
            });
        } else {
            self.check()?;
            self.paths.retain(|row| row >= first_row);
            self.watch(&mut run)?;
            self.paths.rows = 0;
        }

        self.counts = run.state.counts;
        Ok(())
    }

    /// Takes some more events, unless the run ends first.
    fn advance(&mut self, run: &mut Run, events: usize) -> Result<Progress> {
        let simulator = &self.checker.recorder.simulator;
        loop {
            let tick = next_stop(&self.stops, run);
            match simulator.advance(self.setup, run, &mut self.paths, Goal { tick, events })? {
                Progress::Reached => {}
                progress => return Ok(progress),
            }
        }
    }

    /// Takes a run on until its outcomes are settled. The paths hold no other.
    fn watch(&mut self, run: &mut Run) -> Result<()> {
        let mut watch = Watch::new(self.setup.clock, &self.checker.watched()?);
        let mut progress = Progress::Paused;
        loop {
            self.checker
                .check_defined(self.setup, &self.paths, run.index)?;
            let known_before = (progress != Progress::Ended).then_some(run.state.tick);
            if let Some(outcomes) = watch.read(&self.paths, known_before)? {
                self.outcomes.extend(outcomes);
                return Ok(());
            }
            watch.forget(&mut self.paths)?;

            // A look reads every row that is kept, so at least as many events come before the next.
            let events = (run.state.events / 2).min(ROWS_IN_CACHE);
            progress = self.advance(run, events.max(2 * self.paths.rows))?;
        }
    }

    /// Makes a run, and adds to the paths the rows that a schedule shows.
    fn observe(&mut self, id: RunId, schedule: &Schedule) -> Result<()> {
        let recorder = self.checker.recorder;
        let simulator = &recorder.simulator;
        let stops = if self.stops.is_empty() {
            &[]
        } else {
            schedule.first_times()
        };

        self.events.rows = 0;
        let counts = std::mem::take(&mut self.counts);
        let mut run = simulator.start_in(self.setup, id, counts, &mut self.events)?;
        loop {
            let goal = Goal {
                tick: next_stop(stops, &run),
                events: ROWS_IN_CACHE.max(self.events.rows),
            };
            match simulator.advance(self.setup, &mut run, &mut self.events, goal)? {
                Progress::Paused => schedule.drop_unseen(&mut self.events),
                Progress::Reached => {}
                Progress::Ended => break,
            }
        }
        self.counts = run.state.counts;

        // The run itself may end sooner, at the formulas' horizon.
        let end = schedule.end.min(self.setup.clock.end);
        let repeats = if recorder.needs_every_row() {
            Repeats::Keep
        } else {
            Repeats::Skip
        };
        self.unchecked.push(Recorded {
            index: id.index,
            rows: schedule.observe(&self.events, end, repeats, &mut self.paths),
            end,
        });
        Ok(())
    }
}

/// How many events a run takes before it is checked as it goes.
fn events_unwatched(checker: &Checker) -> usize {
    match checker.asked {
        _ if !checker.can_watch() => usize::MAX,
        Asked::Verdict => EVENTS_TO_FIRST_LOOK,
        Asked::VerdictAndRobustness => EVENTS_FOR_WHOLE,
    }
}

/// The first of some rising ticks that a run has yet to reach.
fn next_stop(stops: &[i64], run: &Run) -> i64 {
    let passed = stops.partition_point(|tick| *tick as f64 <= run.state.time);
    stops.get(passed).copied().unwrap_or(i64::MAX)
}
