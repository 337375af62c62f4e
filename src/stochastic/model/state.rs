//! What both simulators work on: where a run stands, and what it has recorded.

use std::ops::Range;
use std::sync::Arc;

use super::clock::Clock;
use super::instance::Values;
use super::network::Model;
use super::random::Stream;
use crate::logic::CoreTerm;

/// A run between two events.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub counts: Vec<f64>,
    pub stream: Stream,
    /// The time of the last event, in ticks and unrounded.
    pub time: f64,
    /// The tick that it was given. An event whose tick is taken gets the next, so none is hidden.
    pub tick: i64,
    /// How many have been taken.
    pub events: usize,
}

impl State {
    /// Moves the time on to a tick, before which a stepper has found no further event.
    pub fn wait_until(&mut self, tick: i64) {
        // The wait that overshot is known to be long, so it would bias the run to draw it again.
        self.stream.exponential();
        self.time = self.time.max(tick as f64);
    }

    /// The tick of the present moment.
    pub fn now(&self) -> i64 {
        (self.time.round_ties_even() as i64).max(self.tick)
    }
}

/// Whether some counts are not the first of some others.
pub fn differ(counts: &[f64], others: &[f64]) -> bool {
    // With no early exit, this compares several at a time.
    let pairs = counts.iter().zip(others);
    pairs.fold(0, |bits, (a, b)| bits | (a.to_bits() ^ b.to_bits())) != 0
}

/// How far a run is to go: for so many more events, but not past a tick.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub tick: i64,
    pub events: usize,
}

impl Goal {
    pub fn tick(tick: i64) -> Self {
        Self {
            tick,
            events: usize::MAX,
        }
    }

    pub fn events(events: usize) -> Self {
        Self {
            tick: i64::MAX,
            events,
        }
    }
}

/// The recorded rows of some runs, end to end. The vectors are longer, to leave room for more.
#[derive(Clone, Debug)]
pub struct Paths {
    pub ticks: Vec<i64>,
    pub columns: Vec<Vec<f64>>,
    pub rows: usize,
    /// Where generated code is told that the columns lie. It is here to spare an allocation.
    pub(super) addresses: Vec<u64>,
}

impl Paths {
    pub fn new(columns: usize) -> Self {
        Self {
            ticks: Vec::new(),
            columns: vec![Vec::new(); columns],
            rows: 0,
            addresses: Vec::new(),
        }
    }

    pub fn make_room(&mut self, rows: usize) {
        let needed = self.rows + rows;
        // The vectors never shrink, so later runs find their room ready.
        if self.ticks.len() < needed {
            self.ticks.resize(needed, 0);
            for column in &mut self.columns {
                column.resize(needed, 0.0);
            }
        }
    }

    pub fn push(&mut self, tick: i64, value: impl Fn(usize) -> f64) {
        self.make_room(1);
        self.ticks[self.rows] = tick;
        for (index, column) in self.columns.iter_mut().enumerate() {
            column[self.rows] = value(index);
        }
        self.rows += 1;
    }

    /// Drops every row but the last.
    pub fn keep_last(&mut self) {
        let last = self.rows - 1;
        self.ticks[0] = self.ticks[last];
        for column in &mut self.columns {
            column[0] = column[last];
        }
        self.rows = 1;
    }

    /// Adds the rows of some others, and gives where they now lie.
    pub fn append(&mut self, other: &Self) -> Range<usize> {
        let first = self.rows;
        self.make_room(other.rows);
        self.rows += other.rows;

        self.ticks[first..self.rows].copy_from_slice(&other.ticks[..other.rows]);
        for (own, others) in self.columns.iter_mut().zip(&other.columns) {
            own[first..self.rows].copy_from_slice(&others[..other.rows]);
        }
        first..self.rows
    }

    /// Drops each row after `first` that has the values of the row before it. `changes` is a buffer.
    #[inline(always)]
    pub fn drop_repeats(&mut self, first: usize, changes: &mut Vec<u64>) {
        let rows = first..self.rows;
        if self
            .columns
            .iter()
            .any(|it| always_changes(&it[rows.clone()]))
        {
            return;
        }

        let later = first + 1..self.rows;
        changes.clear();
        changes.resize(later.len(), 0);
        for column in &self.columns {
            let pairs = column[rows.clone()].iter().zip(&column[later.clone()]);
            for (change, (earlier, later)) in changes.iter_mut().zip(pairs) {
                *change |= u64::from(earlier != later);
            }
        }

        for column in &mut self.columns {
            compact(&mut column[later.clone()], changes);
        }
        self.rows = later.start + compact(&mut self.ticks[later], changes);
    }

    /// Keeps only some rows.
    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        let mut kept = 0;
        for row in (0..self.rows).filter(|row| is_kept(*row)) {
            self.ticks[kept] = self.ticks[row];
            for column in &mut self.columns {
                column[kept] = column[row];
            }
            kept += 1;
        }
        self.rows = kept;
    }

    /// How many times and counts are recorded.
    pub fn numbers(&self) -> usize {
        self.rows * (1 + self.columns.len())
    }
}

/// Moves the cells whose flag is 1 to the front, and gives their count.
#[inline(always)]
fn compact<T: Copy>(cells: &mut [T], flags: &[u64]) -> usize {
    // Which stay is a coin toss, so each is written, and counted with no branch.
    let mut kept = 0;
    for (index, flag) in flags[..cells.len()].iter().enumerate() {
        cells[kept] = cells[index];
        kept += *flag as usize;
    }
    kept
}

#[inline(always)]
fn always_changes(values: &[f64]) -> bool {
    // A count compares several at a time, where an early exit would not.
    let pairs = values.iter().zip(&values[1..]);
    pairs.filter(|(earlier, later)| earlier == later).count() == 0
}

/// Why an engine stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// It has taken all the steps that it was asked for.
    Paused,
    /// The next event would come after the goal's tick, or never. The state is as it was.
    Ended,
    /// The next step cannot be taken, and the state is as it was before it.
    Faulted,
}

/// A model, and what is recorded of its runs.
#[derive(Debug)]
pub struct Recipe {
    pub model: Arc<Model>,
    /// Terms over the state.
    pub recorded: Vec<CoreTerm>,
    /// Whether an event gets a row even if it changes nothing that is recorded.
    pub every_event: bool,
}

/// What all the runs at one value of the parameters share.
#[derive(Debug)]
pub struct Setup {
    pub values: Values,
    pub clock: Clock,
    /// The values that set these runs apart from others, for messages: `, with k = 2`.
    pub description: String,
}
