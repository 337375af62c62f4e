//! What is kept in memory of a long trace, so that any part of it can be read by itself.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, Mutex};

use crate::base::diagnostic::Result;
use crate::base::memory::locked;
use crate::data::batch::compensated::CompensatedSum;
use crate::data::batch::sampling::Silence;
use crate::data::batch::series::Series;
use crate::logic::Term;

/// A stretch of time, with both of its ends.
pub type Ticks = RangeInclusive<i64>;

/// A term looks at no more than this many samples of its operand to each side, beyond its width.
pub const NEIGHBOURS: usize = 5;

/// What the passes over the long traces of one load have found. Each key starts with the trace.
#[derive(Default)]
pub struct Index {
    pub blocks: Kept<usize, Blocks>,
    pub surveys: Kept<(usize, Term), Option<Arc<Survey>>>,
    pub states: Kept<(usize, Term), Vec<State>>,
}

pub struct Kept<Key, T>(Mutex<HashMap<Key, Arc<T>>>);

impl<Key, T> Default for Kept<Key, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key: Eq + Hash, T> Kept<Key, T> {
    pub fn get(&self, key: Key, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some(known) = locked(&self.0).get(&key) {
            return Ok(known.clone());
        }

        // The lock is not held meanwhile, since one term's states may need another's.
        let made = Arc::new(make()?);
        Ok(locked(&self.0).entry(key).or_insert(made).clone())
    }
}

/// The rows of a trace, in blocks of one size.
pub struct Blocks {
    pub size: usize,
    pub rows: usize,
    /// The tick of each one's first row.
    pub starts: Vec<i64>,
    /// The tick of the last row.
    pub end: i64,
}

impl Blocks {
    /// The block that holds a tick, or the nearest.
    pub fn at(&self, tick: i64) -> usize {
        self.starts.partition_point(|start| *start <= tick).max(1) - 1
    }

    pub fn rows_of(&self, block: usize) -> Range<usize> {
        block * self.size..self.rows.min((block + 1) * self.size)
    }

    /// The rows of the blocks that meet some ticks.
    pub fn covering(&self, ticks: &Ticks) -> Range<usize> {
        self.rows_of(self.at(*ticks.start())).start..self.rows_of(self.at(*ticks.end())).end
    }

    /// The ticks that part a stretch into pieces of about so many rows. They include its own ends.
    pub fn boundaries(&self, ticks: &Ticks, rows: usize) -> Vec<i64> {
        let starts = self.starts.iter().copied();
        let inside = starts
            .step_by(rows.div_ceil(self.size).max(1))
            .filter(|tick| ticks.start() < tick && tick < ticks.end());
        let all = [*ticks.start()].into_iter().chain(inside);
        all.chain([*ticks.end()]).collect()
    }
}

/// What an excerpt cannot tell of a signal that has empty cells.
pub struct Survey {
    /// The blocks in which it has samples.
    pub sampled: Vec<SampledBlock>,
    pub starts_late: bool,
    pub silences: Vec<Silence>,
}

pub struct SampledBlock {
    pub block: usize,
    pub samples: usize,
}

/// What a term remembers at one row.
#[derive(Clone)]
pub struct State {
    pub tick: i64,
    pub is_known: bool,
    pub value: f64,
    /// The running sum of an `integral`, which has more digits than its value.
    pub area: CompensatedSum,
    /// The tick of its last row with the value 0, from which a `duration` counts.
    pub last_zero: i64,
    /// The last few samples of a held term.
    pub samples: Vec<(i64, f64)>,
}

impl State {
    /// `series` is right from the `earlier` state, or else from the start of the trace.
    pub fn of(series: &Series, tick: i64, area: CompensatedSum, earlier: Option<&Self>) -> Self {
        let first = series.rows_before(earlier.map_or(0, |it| it.tick));
        let zero = (first..series.rows_before(tick + 1)).rfind(|row| series.values[*row] == 0.0);
        let earlier_zero = earlier.map_or(0, |it| it.last_zero);

        let rows = if series.is_linear() {
            0
        } else {
            series.rows_before(tick + 1)
        };
        let recent = rows.saturating_sub(NEIGHBOURS)..rows;
        let samples = recent.map(|row| (series.ticks[row], series.values[row]));
        Self {
            tick,
            is_known: series.is_known_at(tick),
            value: series.value_at(tick),
            area,
            last_zero: zero.map_or(earlier_zero, |row| series.ticks[row]),
            samples: samples.filter(|it| series.is_known_at(it.0)).collect(),
        }
    }
}

/// What an excerpt is told of the rows that it leaves out.
#[derive(Default)]
pub struct Omitted {
    pub surveys: HashMap<Term, Arc<Survey>>,
    /// A term that has none starts with the trace.
    pub states: HashMap<Term, Option<State>>,
}

/// The same ranges in order, with those that meet made one.
pub fn merged<T: Copy + Ord>(mut ranges: Vec<Range<T>>) -> Vec<Range<T>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let meets = next.start <= kept.end;
        if meets {
            kept.end = kept.end.max(next.end);
        }
        meets
    });
    ranges
}
