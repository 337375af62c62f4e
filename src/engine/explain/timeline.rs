//! A formula's verdict and robustness over one trace. Time is in the positions of `monitor::Step`.

use std::ops::Range;

use crate::base::decimal::shortest;
use crate::base::table::{Column, Table};
use crate::engine::monitor::Step;
use crate::logic::{Direction, Expr, Openness, Samples, Tick};

/// Ordered from the most false to the most true. The verdict only breaks a tie at zero.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Truth {
    pub robustness: f64,
    pub holds: bool,
}

/// Turns positions into the trace's own time.
#[derive(Clone, Copy)]
pub struct Clock {
    pub begin: i64,
    pub end: i64,
    tick: Tick,
}

impl Clock {
    pub fn of(samples: &Samples) -> Self {
        Self {
            begin: 2 * samples.origin,
            end: 2 * samples.end + 1,
            tick: samples.tick,
        }
    }

    /// The time between two positions.
    pub fn between(self, from: i64, to: i64) -> f64 {
        self.tick.time(to / 2 - from / 2)
    }

    pub fn time(self, position: i64) -> f64 {
        self.between(self.begin, position)
    }

    /// `3.4`, or `3.4+` for the stretch just after it.
    pub fn moment(self, position: i64) -> String {
        shortest(self.time(position)) + if position % 2 == 1 { "+" } else { "" }
    }

    pub fn stretch(self, range: &Range<i64>) -> String {
        let open = Openness {
            low: range.start % 2 == 1,
            high: range.end % 2 == 0,
        };
        match range.end - range.start {
            ..=0 => String::new(),
            1 => self.moment(range.start),
            _ => open.around(
                shortest(self.time(range.start)),
                shortest(self.time(range.end)),
            ),
        }
    }

    /// What a temporal operator sees from some positions, whether or not it is within the trace.
    pub fn reach(
        self,
        formula: &Expr,
        direction: Direction,
        open: Openness,
        from: &Range<i64>,
    ) -> Range<i64> {
        let [low, high] = [0, 1].map(|end| self.tick.count(formula[end].decimal_value(&[])));
        let (low, open) = (
            low.max(0),
            Openness {
                low: open.low && low >= 0,
                ..open
            },
        );
        if from.is_empty() || high - low < i64::from(open.low || open.high) {
            return from.start..from.start;
        }
        let (first, last, open) = match direction {
            Direction::Future => (from.start + 2 * low, from.end - 1 + 2 * high, open),
            Direction::Past => (
                from.start - 2 * high,
                from.end - 1 - 2 * low,
                Openness {
                    low: open.high,
                    high: open.low,
                },
            ),
        };
        first | i64::from(open.low)..if open.high {
            last + (last & 1)
        } else {
            last + 1
        }
    }

    pub fn clip(self, range: &Range<i64>) -> Range<i64> {
        range.start.max(self.begin)..range.end.min(self.end)
    }
}

type Piece = (Range<i64>, Truth);

pub struct Timeline {
    /// No two neighbours are equal.
    pieces: Vec<Piece>,
}

impl Timeline {
    pub fn new([verdicts, margins]: [Vec<Step>; 2], end: i64) -> Self {
        let mut starts: Vec<i64> = verdicts
            .iter()
            .chain(&margins)
            .map(|step| step.start)
            .collect();
        starts.sort();
        let value = |steps: &[Step], start: i64| {
            steps[steps.partition_point(|step| step.start <= start) - 1].value
        };
        let truth = |start: i64| Truth {
            robustness: value(&margins, start) + 0.0,
            holds: value(&verdicts, start) > 0.0,
        };
        let mut pieces: Vec<Piece> = starts
            .into_iter()
            .map(|start| (start..end, truth(start)))
            .collect();
        pieces.dedup_by_key(|(_, truth)| *truth);
        (1..pieces.len()).for_each(|next| pieces[next - 1].0.end = pieces[next].0.start);
        Self { pieces }
    }

    /// The pieces that meet a range, cut to it.
    pub fn during(&self, range: &Range<i64>) -> impl DoubleEndedIterator<Item = Piece> {
        let first = self
            .pieces
            .partition_point(|(piece, _)| piece.end <= range.start);
        let last = if range.is_empty() {
            first
        } else {
            self.pieces
                .partition_point(|(piece, _)| piece.start < range.end)
                .max(first)
        };
        self.pieces[first..last].iter().map(|(piece, truth)| {
            (
                piece.start.max(range.start)..piece.end.min(range.end),
                *truth,
            )
        })
    }

    pub fn at(&self, position: i64) -> Truth {
        self.pieces[self
            .pieces
            .partition_point(|(piece, _)| piece.end <= position)]
        .1
    }

    /// The stretch around a position over which the robustness stays the same.
    pub fn piece(&self, position: i64) -> Range<i64> {
        self.pieces[self
            .pieces
            .partition_point(|(piece, _)| piece.end <= position)]
        .0
        .clone()
    }

    /// The first piece in a range that is the most true, or the most false.
    pub fn extreme(&self, range: &Range<i64>, most_true: bool) -> Option<Piece> {
        self.during(range).reduce(|best, next| {
            if (most_true && next.1 > best.1) || (!most_true && next.1 < best.1) {
                next
            } else {
                best
            }
        })
    }

    /// The longest stretch within a range, around a position, over which the verdict stays the same.
    pub fn run(&self, position: i64, within: &Range<i64>) -> Range<i64> {
        let differs = |(_, truth): &Piece| truth.holds != self.at(position).holds;
        let start = self
            .during(&(within.start..position))
            .rfind(differs)
            .map_or(within.start, |(piece, _)| piece.end);
        start
            ..self
                .during(&(position..within.end))
                .find(differs)
                .map_or(within.end, |(piece, _)| piece.start)
    }

    pub fn table(&self, clock: Clock) -> Table {
        let numbers = |number: &dyn Fn(&Piece) -> f64| {
            Column::Numbers(self.pieces.iter().map(number).collect())
        };
        Table::default()
            .with(
                "time",
                Column::texts(self.pieces.iter().map(|(piece, _)| clock.stretch(piece))),
            )
            .with(
                "holds",
                Column::Truths(self.pieces.iter().map(|(_, truth)| truth.holds).collect()),
            )
            .with("robustness", numbers(&|(_, truth)| truth.robustness))
            .with("start", numbers(&|(piece, _)| clock.time(piece.start)))
            .with("end", numbers(&|(piece, _)| clock.time(piece.end)))
    }
}
