//! Dense time: intervals with open or closed ends, windows, and the cells of a trace.

use crate::logic::Direction;

/// Time in tenths of a tick, so that every stretch has a middle to ask about, and a moment before that.
pub type Time = i128;
pub const TICK: Time = 10;

pub fn time_of(ticks: i64) -> Time {
    Time::from(ticks) * TICK
}

/// One end of an interval.
#[derive(Clone, Copy)]
pub struct End {
    pub time: Time,
    pub is_open: bool,
}

impl End {
    pub fn closed(time: Time) -> Self {
        Self {
            time,
            is_open: false,
        }
    }

    pub fn open(time: Time) -> Self {
        Self {
            time,
            is_open: true,
        }
    }

    /// The end that is this far from now, in a direction.
    pub fn seen_from(self, now: Time, direction: Direction) -> Self {
        let time = match direction {
            Direction::Future => now + self.time,
            Direction::Past => now - self.time,
        };
        Self { time, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Interval {
    pub low: End,
    pub high: End,
}

impl Interval {
    pub fn closed(low: Time, high: Time) -> Self {
        Self {
            low: End::closed(low),
            high: End::closed(high),
        }
    }

    pub fn open(low: Time, high: Time) -> Self {
        Self {
            low: End::open(low),
            high: End::open(high),
        }
    }

    pub fn instant(time: Time) -> Self {
        Self::closed(time, time)
    }

    pub fn is_instant(self) -> bool {
        self.low.time == self.high.time
    }

    pub fn is_empty(self) -> bool {
        let Self { low, high } = self;
        low.time > high.time || (low.time == high.time && (low.is_open || high.is_open))
    }

    pub fn contains(self, time: Time) -> bool {
        !self.intersect(Self::instant(time)).is_empty()
    }

    pub fn middle(self) -> Time {
        (self.low.time + self.high.time) / 2
    }

    pub fn intersect(self, other: Self) -> Self {
        // Of two ends at one time, the open one leaves more out.
        Self {
            low: std::cmp::max_by_key(self.low, other.low, |end| (end.time, end.is_open)),
            high: std::cmp::min_by_key(self.high, other.high, |end| (end.time, !end.is_open)),
        }
    }
}

/// Where a temporal operator looks: at some distances from now, ahead or behind.
#[derive(Clone, Copy)]
pub struct Window {
    pub distances: Interval,
    pub direction: Direction,
}

impl Window {
    /// `now + distances`, or `now - distances`.
    pub fn seen_from(self, now: Time) -> Interval {
        let near = self.distances.low.seen_from(now, self.direction);
        let far = self.distances.high.seen_from(now, self.direction);

        match self.direction {
            Direction::Future => Interval {
                low: near,
                high: far,
            },
            Direction::Past => Interval {
                low: far,
                high: near,
            },
        }
    }

    /// All the time from now to the far end of the window.
    pub fn path_from(self, now: Time) -> Interval {
        let distances = Interval::closed(0, self.distances.high.time);
        Self { distances, ..self }.seen_from(now)
    }

    /// The times at which now, or an end of the window, is on one of the instants of some cells.
    pub fn crossings(self, cells: &Cells) -> Vec<Time> {
        let mut crossings = Vec::new();
        for instant in cells.instants() {
            for distance in [0, self.distances.low.time, self.distances.high.time] {
                crossings.push(match self.direction {
                    Direction::Future => instant - distance,
                    Direction::Past => instant + distance,
                });
            }
        }
        crossings
    }
}

/// A whole trace, in order: an instant, the stretch after it, and so on to the last instant.
#[derive(Clone)]
pub struct Cells(pub Vec<Interval>);

impl Cells {
    /// Parts a trace at its two ends, and at those of some instants that lie in it.
    pub fn new(trace: Interval, mut instants: Vec<Time>) -> Self {
        instants.retain(|instant| trace.contains(*instant));
        instants.extend([trace.low.time, trace.high.time]);
        instants.sort_unstable();
        instants.dedup();

        let mut cells = vec![Interval::instant(instants[0])];
        for pair in instants.windows(2) {
            cells.push(Interval::open(pair[0], pair[1]));
            cells.push(Interval::instant(pair[1]));
        }
        Self(cells)
    }

    pub fn instants(&self) -> impl Iterator<Item = Time> {
        self.0.iter().step_by(2).map(|cell| cell.low.time)
    }

    pub fn middles(&self) -> impl Iterator<Item = Time> {
        self.0.iter().map(|cell| cell.middle())
    }

    /// The indices of the cells that share some time with an interval.
    pub fn meeting(&self, interval: Interval) -> impl Iterator<Item = usize> {
        // The searches take every end to be closed, and the filter then heeds those that are not.
        let cells = &self.0;
        let first = cells.partition_point(|cell| cell.high.time < interval.low.time);
        let end = cells.partition_point(|cell| cell.low.time <= interval.high.time);
        (first..end).filter(move |index| !cells[*index].intersect(interval).is_empty())
    }
}
