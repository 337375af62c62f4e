//! A robustness that is a line in each of its cells.

use crate::base::context::{Cancelled, Context};
use crate::engine::reference::time::{Cells, Interval, TICK, Time};
use crate::logic::interpolate;

/// Two lines that meet are one if the bend between them is this small beside their values.
const STRAIGHT: f64 = 4.0 * f64::EPSILON;

/// The values that a robustness approaches at the two ends of a cell.
#[derive(Clone, Copy, PartialEq)]
pub struct Line {
    pub from: f64,
    pub to: f64,
}

/// A cell has no one line, and must be parted at this instant.
pub struct Bend(Time);

impl Line {
    pub const TOP: Self = Self::flat(f64::INFINITY);
    pub const BOTTOM: Self = Self::flat(f64::NEG_INFINITY);

    pub const fn flat(value: f64) -> Self {
        Self {
            from: value,
            to: value,
        }
    }

    /// No line leads to infinity or from it, so there the first value is kept.
    pub fn joining(from: f64, to: f64) -> Self {
        if (to - from).is_finite() {
            Self { from, to }
        } else {
            Self::flat(from)
        }
    }

    pub fn negated(self) -> Self {
        Self {
            from: -self.from,
            to: -self.to,
        }
    }

    /// The value at a tick, where the line spans a cell.
    fn at(self, cell: Interval, time: Time) -> f64 {
        let elapsed = (time - cell.low.time) / TICK;
        let length = (cell.high.time - cell.low.time) / TICK;
        interpolate(self.from, self.to, elapsed as i64, length as i64)
    }

    /// The same line over a part of its cell.
    pub fn during(self, cell: Interval, part: Interval) -> Self {
        Self {
            from: self.at(cell, part.low.time),
            to: self.at(cell, part.high.time),
        }
    }

    /// The nearest tick to where it passes from one sign to the other.
    pub fn zero(self, cell: Interval) -> Option<Time> {
        let Self { from, to } = self;
        let has_both_signs = from.min(to) < 0.0 && from.max(to) > 0.0;

        let length = ((cell.high.time - cell.low.time) / TICK) as f64;
        let elapsed = (from / (from - to) * length).round_ties_even();
        has_both_signs.then(|| cell.low.time + elapsed as Time * TICK)
    }

    /// The greater of two lines in a cell, if that is one line.
    pub fn max(self, other: Self, cell: Interval) -> Result<Self, Bend> {
        let lead = Self {
            from: self.from - other.from,
            to: self.to - other.to,
        };

        match lead.zero(cell) {
            Some(time) if cell.low.time < time && time < cell.high.time => Err(Bend(time)),
            _ => Ok(Self {
                from: self.from.max(other.from),
                to: self.to.max(other.to),
            }),
        }
    }

    pub fn min(self, other: Self, cell: Interval) -> Result<Self, Bend> {
        Ok(self.negated().max(other.negated(), cell)?.negated())
    }
}

pub struct Profile {
    pub cells: Cells,
    pub lines: Vec<Line>,
}

impl Profile {
    /// Asks for the line of each cell, and parts those that have none.
    pub fn new(
        context: &Context,
        cells: Cells,
        line_of: impl Fn(Interval) -> Result<Line, Bend>,
    ) -> Result<Self, Cancelled> {
        let mut pending: Vec<Interval> = cells.0.into_iter().rev().collect();
        let mut cells = Vec::new();
        let mut lines = Vec::new();

        while let Some(cell) = pending.pop() {
            // One cell may cost a pass over the whole trace.
            context.checkpoint()?;
            match line_of(cell) {
                Ok(line) => {
                    cells.push(cell);
                    lines.push(line);
                }
                Err(Bend(time)) => pending.extend([
                    Interval::open(time, cell.high.time),
                    Interval::instant(time),
                    Interval::open(cell.low.time, time),
                ]),
            }
        }

        let cells = Cells(cells);
        Ok(Self { cells, lines })
    }

    pub fn level(cells: Cells, values: impl Iterator<Item = f64>) -> Self {
        let lines = values.map(Line::flat).collect();
        Self { cells, lines }
    }

    /// Leaves out the instants at which nothing happens, or each operator would multiply them.
    pub fn simplified(self) -> Self {
        let mut cells: Vec<Interval> = Vec::new();
        let mut lines: Vec<Line> = Vec::new();

        for (mut cell, mut line) in self.cells.0.into_iter().zip(self.lines) {
            if let [.., earlier_cell, _] = cells[..]
                && let [.., earlier, instant] = lines[..]
                && !cell.is_instant()
            {
                let both = Interval::open(earlier_cell.low.time, cell.high.time);
                let straight = Line::joining(earlier.from, line.to);
                let bend = straight.at(both, cell.low.time) - line.from;
                let size = earlier.from.abs().max(line.to.abs());

                let is_straight = size.is_infinite() || bend.abs() <= STRAIGHT * size;
                let is_continuous = earlier.to == instant.from && instant.from == line.from;
                if is_continuous && is_straight {
                    cells.truncate(cells.len() - 2);
                    lines.truncate(lines.len() - 2);
                    cell = both;
                    line = straight;
                }
            }
            cells.push(cell);
            lines.push(line);
        }

        let cells = Cells(cells);
        Self { cells, lines }
    }

    /// Its line in a cell that lies within one of its own.
    pub fn during(&self, cell: Interval) -> Line {
        self.near(cell.middle(), cell)
    }

    /// The same, by the line that it has at some time. Outside the trace, nothing holds.
    pub fn near(&self, time: Time, cell: Interval) -> Line {
        match self.cells.meeting(Interval::instant(time)).next() {
            Some(index) => self.lines[index].during(self.cells.0[index], cell),
            None => Line::BOTTOM,
        }
    }

    /// Its value at one end of what a window sees of a cell, as the present moves through `now`.
    /// `time` is where that end is in the middle of `now`.
    pub fn seen(&self, index: usize, time: Time, now: Interval) -> Line {
        let cell = self.cells.0[index];

        // An end inside the cell is the window's own, and moves with it. The cell's own ends stay.
        let is_inside = cell.low.time < time && time < cell.high.time;
        let sweep = if is_inside {
            now.middle() - now.low.time
        } else {
            0
        };
        self.lines[index].during(cell, Interval::closed(time - sweep, time + sweep))
    }
}
