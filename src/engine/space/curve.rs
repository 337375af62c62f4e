//! A whole signal as one value of a lattice, for places that share few moments, or whose values slope.
//!
//! Each piece keeps the line that it was cut from, and not only its own two ends. So however often
//! signals are merged, no value is rounded more than once.

use std::ops::Range;
use std::rc::Rc;

use super::lattice::Lattice;
use crate::engine::monitor::Step;
use crate::logic::interpolate;

/// Two lines that differ by this share of their size are one, so that a search for better routes ends.
const NOISE: f64 = 1e-13;

/// Its last piece is level, and lasts for ever.
#[derive(Clone)]
pub struct Curve(Rc<Vec<Piece>>);

#[derive(Clone, Copy)]
struct Piece {
    start: i64,
    line: Line,
}

/// From one value at a tick to another, so many ticks later. A level one has no ticks.
#[derive(Clone, Copy, PartialEq)]
struct Line {
    from: f64,
    to: f64,
    tick: i64,
    ticks: i64,
}

/// Some positions at which each of two curves follows one line.
struct Overlap {
    positions: Range<i64>,
    own: Line,
    other: Line,
}

/// Where the other line of an overlap is the better.
enum Lead {
    Nowhere,
    Throughout,
    Until(i64),
    From(i64),
}

impl Line {
    fn level(value: f64) -> Self {
        Self {
            from: value,
            to: value,
            tick: 0,
            ticks: 0,
        }
    }

    /// That of a step, which ends at a position.
    fn of(step: Step, end: i64) -> Self {
        let ticks = end / 2 - step.start / 2;
        let rise = step.end_value - step.value;
        if ticks == 0 || rise == 0.0 || !rise.is_finite() {
            return Self::level(step.value);
        }
        Self {
            from: step.value,
            to: step.end_value,
            tick: step.start / 2,
            ticks,
        }
    }

    fn at_tick(self, tick: i64) -> f64 {
        interpolate(self.from, self.to, tick - self.tick, self.ticks)
    }

    /// The stretch between two ticks counts as its middle.
    fn at(self, position: i64) -> f64 {
        interpolate(self.from, self.to, position - 2 * self.tick, 2 * self.ticks)
    }

    fn size(self) -> f64 {
        match self.ticks {
            0 => 0.0,
            _ => self.from.abs().max(self.to.abs()),
        }
    }
}

impl Overlap {
    /// `sign` is 1 if the greater is the better, and -1 if the lesser is.
    #[inline]
    fn lead(&self, sign: f64) -> Lead {
        let Self { own, other, .. } = *self;
        if own.ticks == 0 && other.ticks == 0 {
            let is_better = sign * other.from > sign * own.from;
            return if is_better {
                Lead::Throughout
            } else {
                Lead::Nowhere
            };
        }

        let Range { start, end } = self.positions;
        let [first, last] = [start, end - 1].map(|at| sign * (other.at(at) - own.at(at)));
        let noise = NOISE * own.size().max(other.size());
        if first.max(last) <= noise {
            return Lead::Nowhere;
        }
        if first.min(last) >= -noise {
            return Lead::Throughout;
        }

        let elapsed = first / (first - last) * (end - 1 - start) as f64;
        let turn = (start + elapsed as i64 + 1).min(end - 1);
        if first > 0.0 {
            Lead::Until(turn)
        } else {
            Lead::From(turn)
        }
    }
}

impl Curve {
    /// A signal at some of its positions, of which the first and the last are instants.
    pub fn new(steps: &[Step], positions: &Range<i64>) -> Self {
        let first = steps.partition_point(|step| step.start <= positions.start) - 1;
        let mut pieces = Vec::new();

        for (index, step) in steps.iter().enumerate().skip(first) {
            let end = steps.get(index + 1).unwrap_or(step).start;
            let line = Line::of(*step, end);
            push(&mut pieces, step.start.max(positions.start), line);

            if end >= positions.end {
                push(
                    &mut pieces,
                    positions.end,
                    Line::level(line.at_tick(positions.end / 2)),
                );
                break;
            }
        }
        Self(Rc::new(pieces))
    }

    /// Its steps, at the positions that it was made for.
    pub fn steps(&self, positions: &Range<i64>) -> Vec<Step> {
        let mut steps = Vec::with_capacity(self.0.len());
        for (index, piece) in self.0.iter().enumerate() {
            let start = piece.start.max(positions.start);
            let end = self.0.get(index + 1).unwrap_or(piece).start;
            if start < positions.end {
                steps.push(Step {
                    start,
                    value: piece.line.at_tick(start / 2),
                    end_value: piece.line.at_tick(end / 2),
                });
            }
        }

        // Nothing tells where the last step ends, so it must be level.
        if let Some(last) = steps.last().copied().filter(|it| it.value != it.end_value) {
            steps.push(Step::level(positions.end - 1, last.end_value));
        }
        steps
    }

    fn overlaps<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Overlap> {
        let mut own = &self.0[..];
        let mut other = &other.0[..];

        std::iter::from_fn(move || {
            let [one, another] = [own.first()?, other.first()?];
            let ends = [own, other].map(|rest| rest.get(1).map_or(i64::MAX, |next| next.start));
            let end = ends[0].min(ends[1]);

            own = &own[usize::from(ends[0] == end)..];
            other = &other[usize::from(ends[1] == end)..];
            Some(Overlap {
                positions: one.start.max(another.start)..end,
                own: one.line,
                other: another.line,
            })
        })
    }

    fn merged(&self, other: &Self, sign: f64) -> Self {
        let mut pieces = Vec::with_capacity(self.0.len().max(other.0.len()));
        for overlap in self.overlaps(other) {
            let start = overlap.positions.start;
            match overlap.lead(sign) {
                Lead::Nowhere => push(&mut pieces, start, overlap.own),
                Lead::Throughout => push(&mut pieces, start, overlap.other),
                Lead::Until(turn) => {
                    push(&mut pieces, start, overlap.other);
                    push(&mut pieces, turn, overlap.own);
                }
                Lead::From(turn) => {
                    push(&mut pieces, start, overlap.own);
                    push(&mut pieces, turn, overlap.other);
                }
            }
        }
        Self(Rc::new(pieces))
    }
}

#[inline]
fn push(pieces: &mut Vec<Piece>, start: i64, line: Line) {
    if pieces.last().is_none_or(|last| last.line != line) {
        pieces.push(Piece { start, line });
    }
}

impl Lattice for Curve {
    fn bottom() -> Self {
        let line = Line::level(f64::NEG_INFINITY);
        Self(Rc::new(vec![Piece { start: 0, line }]))
    }

    fn negated(&self) -> Self {
        let mut pieces = self.0.to_vec();
        for Piece { line, .. } in &mut pieces {
            line.from = -line.from;
            line.to = -line.to;
        }
        Self(Rc::new(pieces))
    }

    fn meet(&self, other: &Self) -> Self {
        self.merged(other, -1.0)
    }

    fn join(&self, other: &Self) -> Self {
        self.merged(other, 1.0)
    }

    fn exceeds(&self, other: &Self) -> bool {
        let mut leads = other.overlaps(self).map(|overlap| overlap.lead(1.0));
        leads.any(|lead| !matches!(lead, Lead::Nowhere))
    }
}
