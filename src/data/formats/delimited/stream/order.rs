//! Turns the rows of one id into samples at rising times.
//!
//! A file is sorted as a whole, but a stream can hold back only a little. The latest row waits for
//! the next, which may share its instant or belong just before it.
//!
//! ```text
//! 0 1 1 2              joined, or spread, as in a file
//! 0 1 3 2 4            sorted
//! 0 2 3 1 4            1 is dropped, since 2 has been given
//! 0 1 3 2 3 4          the second 3 is dropped, since time has left that instant
//! 0 1 9999 2 3 ...     9999 is dropped, once many rows have passed it
//! 0 1 2 3 0 1          the clock has started again
//! ```

use std::cmp::Ordering;

use super::parser::Row;
use super::restart::EvenStart;
use super::times::RowClock;
use crate::base::decimal::Decimal;
use crate::data::error::DataError;
use crate::data::options::Repeats;

/// A row is taken for a slip of the clock when so many later ones lie before it.
const MAX_PASSES: usize = 8;
/// The most rows that are kept until it is clear what they are.
const MAX_BEHIND: usize = 1000;
const MAX_SPREAD: usize = 1 << 20;
/// The places that a step gains, to be parted evenly.
const SPREAD_DIGITS: i32 = 9;

const LATE: &str = "this row's time is not after that of a row which has been checked";
const EARLY: &str = "this row's time is far ahead of those that follow it";
const REVISITED: &str = "this row returns to an instant which the rows have left";
const CROWDED: &str = "too many rows share this instant";

/// The rows of one time.
#[derive(Clone)]
pub struct Instant {
    pub time: Decimal,
    /// Whether that time was computed, by spreading.
    pub is_spread: bool,
    pub line: usize,
    /// The last value of each column, or NaN.
    pub values: Vec<f64>,
    /// The first value of each, which a linear signal jumps from. It is empty if there is one row.
    pub first_values: Vec<f64>,
    pub(super) rows: usize,
    /// Whether a row has replaced another's value.
    pub(super) has_lost_values: bool,
    /// The rows after the first, if they are to be spread.
    later: Vec<Instant>,
}

pub enum Step<'a> {
    Sample(&'a Instant),
    /// The samples from here on are another run's.
    Restart {
        line: usize,
    },
    Dropped {
        line: usize,
        error: DataError,
    },
}

pub struct Sequence {
    repeats: Option<Repeats>,
    clock: RowClock,
    start: Option<EvenStart>,
    /// The time of the run's last sample.
    last: Option<Decimal>,
    held: Option<Instant>,
    /// A row that came before the held one but lies after it, and how many others have passed it.
    ahead: Option<Instant>,
    passes: usize,
    /// The latest rows, if they rise but lie before the held one.
    behind: Vec<Instant>,
}

impl Instant {
    fn new(time: Decimal, row: &Row) -> Self {
        Self {
            time,
            is_spread: false,
            line: row.line,
            values: row.samples.to_vec(),
            first_values: Vec::new(),
            rows: 1,
            has_lost_values: false,
            later: Vec::new(),
        }
    }

    /// As `new`, in the same memory.
    #[inline]
    fn replace(&mut self, time: Decimal, row: &Row) {
        self.time = time;
        self.line = row.line;
        self.values.copy_from_slice(row.samples);
        self.first_values.clear();
        self.rows = 1;
        self.has_lost_values = false;
        self.later.clear();
    }

    fn join(&mut self, row: &Row) {
        if self.first_values.is_empty() {
            self.first_values.extend(&self.values);
        }
        self.rows += 1;

        let columns = self.values.iter_mut().zip(&mut self.first_values);
        for ((last, first), &sample) in columns.zip(row.samples) {
            if first.is_nan() {
                *first = sample;
            }
            if !sample.is_nan() {
                self.has_lost_values |= sample != *first;
                *last = sample;
            }
        }
    }

    /// Gives the rows after its first, spaced over a `step`.
    fn spread(&mut self, step: Option<Decimal>, emit: &mut impl FnMut(Step)) {
        let count = self.later.len() as i128 + 1;
        for (position, row) in (1..).zip(&mut self.later) {
            let share = step.and_then(|step| share(step, position, count));
            match share.and_then(|share| self.time.plus(share)) {
                Some(time) => {
                    row.time = time;
                    row.is_spread = true;
                    emit(Step::Sample(row));
                }
                None => {
                    emit(row.dropped("there is no step to spread the rows of this instant over"))
                }
            }
        }
    }

    fn dropped(&self, problem: &'static str) -> Step<'static> {
        let line = self.line;
        let error = DataError::unplaced(problem);
        Step::Dropped { line, error }
    }
}

/// `position / count` of a step.
fn share(step: Decimal, position: i128, count: i128) -> Option<Decimal> {
    let place = step.exponent() - SPREAD_DIGITS;
    let units = step.floor_in(place)?.checked_mul(position)?;
    Some(Decimal::new(units / count, place))
}

impl Sequence {
    pub fn new(repeats: Option<Repeats>, clock: RowClock) -> Self {
        Self {
            repeats,
            clock,
            start: None,
            last: None,
            held: None,
            ahead: None,
            passes: 0,
            behind: Vec::new(),
        }
    }

    /// The row that will be the next sample, unless the one after it says otherwise.
    pub fn held(&self) -> Option<&Instant> {
        self.held.as_ref()
    }

    #[inline]
    pub fn take(&mut self, time: Decimal, row: &Row, emit: &mut impl FnMut(Step)) {
        let Some(held) = &self.held else {
            self.held = Some(Instant::new(time, row));
            return;
        };

        let latest = held.time;
        let order = time.compare(latest);
        if let Some(previous) = self.behind.last() {
            let goes_on = order.is_le() && time.compare(previous.time).is_ge();
            if goes_on && self.behind.len() < MAX_BEHIND {
                return self.fall_behind(time, latest, row, emit);
            }
            self.drop_behind(emit);
        }

        match order {
            Ordering::Greater => self.advance(time, row, emit),
            Ordering::Equal => self.repeat(time, row, emit),
            Ordering::Less if self.can_sort(time, latest) => {
                self.ahead = self.held.replace(Instant::new(time, row));
                self.passes = 0;
            }
            Ordering::Less => self.fall_behind(time, latest, row, emit),
        }
    }

    /// Whether a row can still be put before the held one, which has the `latest` time.
    fn can_sort(&self, time: Decimal, latest: Decimal) -> bool {
        self.ahead.is_none()
            && self.last.is_none_or(|last| time.compare(last).is_gt())
            && self.clock.wrap(latest, time).is_none()
    }

    #[inline]
    fn advance(&mut self, time: Decimal, row: &Row, emit: &mut impl FnMut(Step)) {
        if (self.ahead.as_ref()).is_some_and(|it| it.time.compare(time).is_eq()) {
            return emit(Instant::new(time, row).dropped(REVISITED));
        }
        if let Some(ahead) = self.ahead.take_if(|it| it.time.compare(time).is_lt()) {
            self.release(Some(ahead.time), emit);
            self.held = Some(ahead);
            return self.take(time, row, emit);
        }

        self.release(Some(time), emit);
        if let Some(held) = &mut self.held {
            held.replace(time, row);
        }

        self.passes += 1;
        if let Some(ahead) = self.ahead.take_if(|_| self.passes > MAX_PASSES) {
            emit(ahead.dropped(EARLY));
        }
    }

    /// Gives the held samples. With no `next` time, they take the step before them.
    #[inline]
    fn release(&mut self, next: Option<Decimal>, emit: &mut impl FnMut(Step)) {
        let Some(held) = &mut self.held else { return };
        let time = held.time;
        let previous = self.last.replace(time);
        match &mut self.start {
            Some(start) => start.extend(time),
            None => self.start = Some(EvenStart::new(time)),
        }

        emit(Step::Sample(held));
        if !held.later.is_empty() {
            let step = match next {
                Some(next) => next.minus(time),
                None => previous.and_then(|previous| time.minus(previous)),
            };
            held.spread(step, emit);
        }
    }

    fn repeat(&mut self, time: Decimal, row: &Row, emit: &mut impl FnMut(Step)) {
        let Some(held) = &mut self.held else { return };
        match self.repeats {
            Some(Repeats::Spread) if held.later.len() >= MAX_SPREAD => {
                emit(Instant::new(time, row).dropped(CROWDED));
            }
            Some(Repeats::Spread) => held.later.push(Instant::new(time, row)),
            Some(Repeats::Last) | None => held.join(row),
        }
    }

    fn fall_behind(
        &mut self,
        time: Decimal,
        latest: Decimal,
        row: &Row,
        emit: &mut impl FnMut(Step),
    ) {
        self.behind.push(Instant::new(time, row));
        let mut times: Vec<Decimal> = self.behind.iter().map(|it| it.time).collect();
        times.dedup();

        let wrap = self.clock.wrap(latest, times[0]);
        let is_restart = match wrap {
            Some(_) => times.len() > 1,
            None if self.clock.is_date(times[0]) => return self.drop_behind(emit),
            None => (self.start.as_ref()).is_some_and(|it| it.is_restarted_by(&times, latest)),
        };
        if !is_restart {
            return;
        }

        let mut rows = std::mem::take(&mut self.behind);
        self.finish(emit);

        // The rows past midnight are worth watching, but the deadlines that it cuts must not pass unseen.
        if let Some(cycle) = wrap {
            let line = rows.remove(0).line;
            let error = cycle.interruption();
            emit(Step::Dropped { line, error });
        }

        emit(Step::Restart { line: rows[0].line });
        for instant in rows {
            let row = Row {
                samples: &instant.values,
                line: instant.line,
                ..*row
            };
            self.take(instant.time, &row, emit);
        }
    }

    fn drop_behind(&mut self, emit: &mut impl FnMut(Step)) {
        for row in self.behind.drain(..) {
            emit(row.dropped(LATE));
        }
    }

    /// Gives all that is held back, and starts afresh.
    pub fn finish(&mut self, emit: &mut impl FnMut(Step)) {
        self.release(self.ahead.as_ref().map(|ahead| ahead.time), emit);
        self.held = self.ahead.take();
        self.release(None, emit);

        self.drop_behind(emit);
        *self = Self::new(self.repeats, self.clock);
    }
}
