//! Which run is in which lane, and what is kept of a run until it is asked for.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::history::History;
use super::lanes::{LANES, LaneSet};
use super::states::{Position, States};
use super::wiring::Wiring;
use crate::base::simd::vectorized;
use crate::stochastic::model::random::Stream;
use crate::stochastic::model::{Paths, Setup, State, Stop};

/// The most ticks and values that a run records in its lane, since those of all lanes are held meanwhile.
/// A model with few reactions gains too little from an event to pay for much memory.
const MAX_RECORDED: usize = 1 << 14;
const MAX_RECORDED_PER_REACTION: usize = 1 << 11;

/// With fewer lanes that hold a run, those runs are faster alone.
const MIN_BUSY: usize = LANES / 2;

/// About so many events in a lane save the time that it takes to enter and leave it.
const EVENTS_TO_BREAK_EVEN: isize = 12;

pub struct Flock<'a> {
    wiring: &'a Wiring,
    states: States<'a>,
    history: History,
    /// The most that a run takes in its lane.
    max_events: usize,
    /// The events that have been taken beyond the break-even. Below 0, all later runs go alone.
    credit: isize,

    seed: u64,
    /// The runs that are yet to get a lane.
    waiting: Range<u64>,
    /// Those that have had one, in order, and how many of them have been handed over.
    flights: Vec<Flight>,
    handed_over: usize,
    /// The counts with which each flight has landed, end to end.
    counts: Vec<f64>,

    /// The lanes that hold a run, and the index of the flight in each.
    busy: LaneSet,
    occupants: [usize; LANES],
    /// Only a buffer.
    changes: Vec<u64>,
}

/// The stay of a run in a lane.
#[derive(Clone, Copy)]
struct Flight {
    lane: usize,
    first_step: usize,
    landing: Option<Landing>,
}

#[derive(Clone, Copy)]
struct Landing {
    events: usize,
    position: Position,
    has_ended: bool,
}

impl<'a> Flock<'a> {
    pub fn new(wiring: &'a Wiring, setup: &'a Setup, max_events: usize) -> Self {
        let recorded = MAX_RECORDED.min(MAX_RECORDED_PER_REACTION * wiring.reactions);
        Self {
            wiring,
            states: States::new(wiring, setup),
            history: History::new(wiring.recorded.len()),
            max_events: max_events.min(recorded / (wiring.recorded.len() + 1)),
            credit: LANES as isize * EVENTS_TO_BREAK_EVEN,
            seed: 0,
            waiting: 0..0,
            flights: Vec::new(),
            handed_over: 0,
            counts: Vec::new(),
            busy: LaneSet::NONE,
            occupants: [0; LANES],
            changes: Vec::new(),
        }
    }

    /// Takes on some runs, in place of any that it has.
    pub fn begin(&mut self, seed: u64, runs: Range<u64>) {
        let count = (runs.end - runs.start) as usize;
        self.seed = seed;
        self.waiting = runs;
        self.flights.clear();
        self.handed_over = 0;
        self.counts.resize(count * self.wiring.species, 0.0);
        self.busy = LaneSet::NONE;
    }

    /// Takes the next of its runs, which has only its first row, as far as it goes in a lane. It
    /// pauses before a step that fails, and leaves the fault to be found by the run alone.
    pub fn hand_over(&mut self, state: &mut State, paths: &mut Paths) -> Stop {
        if self.credit < 0 {
            return Stop::Paused;
        }

        let index = self.handed_over;
        if index == self.flights.len() {
            // Every lane is free.
            if self.waiting.end - self.waiting.start < MIN_BUSY as u64 {
                return Stop::Paused;
            }
            self.launch();
        }

        let flight = self.flights[index];
        self.history.forget_before(flight.first_step);
        let Landing {
            events,
            position,
            has_ended,
        } = flight
            .landing
            .unwrap_or_else(|| Arch::new().dispatch(Fly(self)));
        self.handed_over += 1;
        self.credit += events as isize - EVENTS_TO_BREAK_EVEN;

        let species = self.wiring.species;
        state
            .counts
            .copy_from_slice(&self.counts[index * species..][..species]);
        state.stream = position.stream;
        state.time = position.time;
        state.tick = position.tick;
        state.events = events;

        let first_row = paths.rows - 1;
        let steps = flight.first_step + 1..flight.first_step + 1 + events;
        vectorized(
            #[inline(always)]
            || {
                self.history.copy(flight.lane, steps, paths);
                if !self.wiring.every_event {
                    paths.drop_repeats(first_row, &mut self.changes);
                }
            },
        );
        if has_ended { Stop::Ended } else { Stop::Paused }
    }

    /// Gives the free lanes to the runs that wait.
    fn launch(&mut self) {
        for (lane, run) in LaneSet::ALL.without(self.busy).zip(&mut self.waiting) {
            self.states.start(lane, Stream::new(self.seed, run));
            self.busy.insert(lane);
            self.occupants[lane] = self.flights.len();
            self.flights.push(Flight {
                lane,
                first_step: self.history.steps,
                landing: None,
            });
        }
    }

    /// Frees the lanes whose runs go no further, and keeps their states.
    fn land(&mut self, moving: LaneSet) {
        let species = self.wiring.species;
        for lane in self.busy.without(moving) {
            let index = self.occupants[lane];
            let counts = &mut self.counts[index * species..][..species];
            let flight = &mut self.flights[index];
            flight.landing = Some(Landing {
                events: self.history.steps - 1 - flight.first_step,
                position: self.states.read(lane, counts),
                has_ended: self.states.has_ended(lane),
            });
            self.busy.remove(lane);
        }
    }

    /// The lanes of the runs that began together with the next to be handed over.
    fn eldest(&self) -> LaneSet {
        let first_step = self.flights[self.handed_over].first_step;
        let mut lanes = LaneSet::NONE;
        for lane in self.busy {
            if self.flights[self.occupants[lane]].first_step == first_step {
                lanes.insert(lane);
            }
        }
        lanes
    }
}

/// Takes steps until the next run to be handed over has landed.
struct Fly<'f, 'a>(&'f mut Flock<'a>);

impl WithSimd for Fly<'_, '_> {
    type Output = Landing;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Landing {
        let Self(flock) = self;
        let last_step = flock.flights[flock.handed_over].first_step + flock.max_events;
        loop {
            let mut moving = flock.states.propose(simd, flock.busy, &mut flock.history);
            if flock.history.steps > last_step {
                moving = moving.without(flock.eldest());
            }

            if flock.busy.without(moving) == LaneSet::NONE {
                flock.states.commit(simd);
                continue;
            }

            flock.land(moving);
            if flock.waiting.is_empty() && flock.busy.count() < MIN_BUSY {
                flock.land(LaneSet::NONE);
            }
            flock.states.commit(simd);
            flock.launch();

            if let Some(landing) = flock.flights[flock.handed_over].landing {
                return landing;
            }
        }
    }
}
