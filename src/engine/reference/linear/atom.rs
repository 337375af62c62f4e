//! A comparison of two lines.

use super::profile::Line;
use crate::engine::reference::time::{Interval, TICK, Time, time_of};
use crate::logic::{CoreTerm, Samples};

/// A comparison's `left - right`, from each row to the next.
pub struct Margin(Vec<Stretch>);

struct Stretch {
    /// The end is that of the trace, or else the start of the next stretch.
    time: Interval,
    line: Line,
}

impl Margin {
    pub fn new(term: &CoreTerm, samples: &Samples, arguments: &[f64]) -> Self {
        let rows = samples.ticks.len();
        let starts = term.values(samples, arguments, 0..rows);
        let mut ends = term.at_end().values(samples, arguments, 0..rows - 1);
        ends.push(term.value_at(samples, arguments, samples.end));

        // A window may start and end between rows.
        let mut times: Vec<Time> = samples.ticks.iter().copied().map(time_of).collect();
        times[0] = time_of(samples.origin);
        times.push(time_of(samples.end));

        let stretches = (0..rows).map(|row| Stretch {
            time: Interval::closed(times[row], times[row + 1]),
            line: Line::joining(starts[row], ends[row]),
        });
        Self(stretches.collect())
    }

    /// Its rows, and the moments at which it passes zero.
    pub fn changes(&self) -> Vec<Time> {
        let crossings = self.0.iter().filter_map(Stretch::crossing);
        self.rows().into_iter().chain(crossings).collect()
    }

    pub fn rows(&self) -> Vec<Time> {
        self.0.iter().map(|it| it.time.low.time).collect()
    }

    /// A number with the margin's sign at a moment.
    pub fn sign_at(&self, now: Time) -> f64 {
        let stretch = self.stretch_at(now);
        let Line { from, to } = stretch.line;

        match stretch.crossing() {
            _ if now == stretch.time.low.time => from,
            _ if now == stretch.time.high.time => to,
            Some(crossing) if now == crossing => 0.0,
            Some(crossing) if now > crossing => to,
            _ if from == 0.0 => to,
            _ => from,
        }
    }

    /// Its values in a cell that has no row inside it.
    pub fn during(&self, cell: Interval) -> Line {
        let stretch = self.stretch_at(cell.middle());
        stretch.line.during(stretch.time, cell)
    }

    fn stretch_at(&self, now: Time) -> &Stretch {
        &self.0[self.0.partition_point(|it| it.time.low.time <= now) - 1]
    }
}

impl Stretch {
    /// The nearest tick to its zero that is no row, since a row has a verdict of its own.
    fn crossing(&self) -> Option<Time> {
        let earliest = self.time.low.time + TICK;
        let latest = self.time.high.time - TICK;
        let zero = self.line.zero(self.time)?;
        (earliest <= latest).then(|| zero.clamp(earliest, latest))
    }
}
