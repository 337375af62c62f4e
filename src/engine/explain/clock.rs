//! Time in an explanation. It is counted in the positions of `monitor::Step`: the instant at tick t is
//! 2t, and the open stretch after it is 2t + 1. So any interval is a half-open range of positions.
//!
//! ```text
//! [1, 3]  is  2..7        (1, 3)  is  3..6        just after 1  is  3..4
//! ```

use crate::base::decimal::shortest;
use crate::data::batch::LongTrace;
pub use crate::engine::monitor::Positions;
use crate::logic::{Direction, Interval, Openness, Samples, Term, Tick};

/// A time that is a multiple of this many ticks was written so, and is no crossing.
const ROUND_TICKS: i64 = 1000;

pub fn only(position: i64) -> Positions {
    position..position + 1
}

/// Whether a position is an open stretch, and not an instant.
pub fn is_between_ticks(position: i64) -> bool {
    position % 2 == 1
}

/// Whether there is more than one position.
pub fn is_extended(positions: &Positions) -> bool {
    positions.end - positions.start > 1
}

/// Turns positions into the trace's own time.
#[derive(Clone, Copy)]
pub struct Clock {
    pub begin: i64,
    /// One past the last position.
    pub end: i64,
    pub tick: Tick,
    /// Whether signals slope, and so may be at their best just before a moment.
    pub slopes: bool,
}

impl Clock {
    pub fn of(samples: &Samples) -> Self {
        Self {
            begin: 2 * samples.origin,
            end: 2 * samples.end + 1,
            tick: samples.tick,
            slopes: false,
        }
    }

    pub fn of_long(trace: &LongTrace) -> Self {
        Self::of(&Samples {
            origin: *trace.ticks.start(),
            end: *trace.ticks.end(),
            tick: trace.tick(),
            ..Samples::default()
        })
    }

    /// The stretch between two ticks is just after the one and just before the other. It is named for
    /// the earlier, unless the later is a round number that a line approaches.
    pub fn is_just_before(self, position: i64) -> bool {
        self.slopes && (position + 1 - self.begin) % (2 * ROUND_TICKS) == 0
    }

    pub fn tick_at(self, position: i64) -> i64 {
        position / 2 + i64::from(self.is_just_before(position))
    }

    /// The time between two positions.
    pub fn between(self, from: i64, to: i64) -> f64 {
        self.tick.time(self.tick_at(to) - self.tick_at(from))
    }

    pub fn time(self, position: i64) -> f64 {
        self.between(self.begin, position)
    }

    /// Whether the trace ends before so much time has passed.
    pub fn is_shorter_than(self, duration: f64) -> bool {
        self.end / 2 - self.begin / 2 < self.tick.count(duration)
    }

    /// `3.4`, or `3.4+` for the stretch just after it, or `3.4-` for that just before.
    pub fn moment(self, position: i64) -> String {
        let mark = match is_between_ticks(position) {
            true if self.is_just_before(position) => "-",
            true => "+",
            false => "",
        };
        shortest(self.time(position)) + mark
    }

    /// `at t = 3.4`, or `just after t = 3.4`.
    pub fn phrase(self, position: i64) -> String {
        let time = shortest(self.time(position));
        if self.is_just_before(position) {
            format!("just before t = {time}")
        } else if is_between_ticks(position) {
            format!("just after t = {time}")
        } else {
            format!("at t = {time}")
        }
    }

    /// `[1, 3.4)`, or a moment, or nothing.
    pub fn stretch(self, positions: &Positions) -> String {
        if positions.is_empty() {
            return String::new();
        }
        if !is_extended(positions) {
            return self.moment(positions.start);
        }

        // The range stops before its end, so one that stops before an instant is open there.
        let open = Openness {
            low: is_between_ticks(positions.start) && !self.is_just_before(positions.start),
            high: positions.end % 2 == 0 || self.is_just_before(positions.end),
        };
        let [low, high] = [positions.start, positions.end].map(|end| shortest(self.time(end)));
        open.around(low, high)
    }

    /// What a temporal operator sees from some positions, whether or not it is within the trace.
    pub fn reach(
        self,
        interval: &Interval<Term>,
        direction: Direction,
        from: &Positions,
    ) -> Positions {
        let written_near = self.tick.count(interval.low.decimal_value(&[]));
        let far = self.tick.count(interval.high.decimal_value(&[]));
        let is_far_open = interval.open.high;

        // A window never reaches back past now. One that would do so starts at now, and includes it.
        let near = written_near.max(0);
        let is_near_open = interval.open.low && written_near >= 0;
        if from.is_empty() || far - near < i64::from(is_near_open || is_far_open) {
            return from.start..from.start;
        }

        // A tick is two positions.
        let last = from.end - 1;
        match direction {
            Direction::Future => {
                start_at(from.start + 2 * near, is_near_open)..end_at(last + 2 * far, is_far_open)
            }
            Direction::Past => {
                start_at(from.start - 2 * far, is_far_open)..end_at(last - 2 * near, is_near_open)
            }
        }
    }

    /// Those of some positions that lie in the trace.
    pub fn clip(self, positions: &Positions) -> Positions {
        positions.start.max(self.begin)..positions.end.min(self.end)
    }
}

/// An open end leaves out an instant, but a stretch is still partly inside.
fn start_at(first: i64, is_open: bool) -> i64 {
    first | i64::from(is_open)
}

fn end_at(last: i64, is_open: bool) -> i64 {
    if is_open { last + (last & 1) } else { last + 1 }
}
