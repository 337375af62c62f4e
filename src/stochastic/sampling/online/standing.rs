//! What a run has shown so far of one outermost operator.
//!
//! Times are positions here, as in a `Step`: the instant at tick t is 2t, and the stretch after it
//! is 2t + 1.

use std::ops::Range;

use super::plan::{Connective, Part, Plan, reads_the_end};
use crate::engine::monitor::Step;
use crate::logic::{CoreFormula, CoreTerm, Direction, FARTHEST, Interval};
use crate::stochastic::model::Clock;

/// What turns the bounds of a formula into ticks.
#[derive(Clone, Copy)]
pub struct Ruler<'a> {
    pub clock: Clock,
    pub arguments: &'a [f64],
}

impl Ruler<'_> {
    fn ticks(self, bound: &CoreTerm) -> i64 {
        self.clock.ticks(bound.value(self.arguments))
    }

    /// How far from now a window lies. It never reaches back past now.
    pub fn positions(self, interval: &Interval<CoreTerm>) -> Range<i64> {
        let start = 2 * self.ticks(&interval.low) + i64::from(interval.open.low);
        let end = 2 * self.ticks(&interval.high) + i64::from(!interval.open.high);
        start.max(0)..end
    }

    /// The ticks that a formula can look ahead or back, at most.
    fn reach(self, formula: &CoreFormula, direction: Direction) -> i64 {
        let is_ahead = direction == Direction::Future;
        if !formula.is_temporal() {
            // The first row is always kept, so `initial` needs nothing.
            return if is_ahead && reads_the_end(formula) {
                FARTHEST
            } else {
                0
            };
        }

        let operands = formula.formulas().into_iter();
        let inner = operands.map(|it| self.reach(it, direction)).max();
        let window = formula
            .interval()
            .filter(|_| formula.is_future() == is_ahead);
        // A tick more allows for the operators that look just before and just after now.
        let own = window.map_or(0, |it| self.ticks(&it.high).max(0)) + 1;
        (inner.unwrap_or(0) + own).min(FARTHEST)
    }
}

/// The least and the greatest that an answer can still come to. A verdict is infinite.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

pub struct Standing {
    /// The positions that are yet to be read.
    unread: Range<i64>,
    /// The first position at which the right side counts.
    first_witness: i64,
    /// The ticks that its operands look ahead, and back.
    ahead: i64,
    behind: i64,
    /// One for each question.
    scores: Vec<Score>,
}

#[derive(Clone, Copy)]
struct Score {
    best_witness: f64,
    least_left: f64,
}

impl Standing {
    pub fn new(plan: &Plan, part: &Part, ruler: Ruler) -> Self {
        let window = part
            .interval
            .as_ref()
            .map_or(0..1, |it| ruler.positions(it));
        let start = part.left.map_or(window.start, |_| 0);
        let [ahead, behind] = [Direction::Future, Direction::Past].map(|direction| {
            let sides = part.left.into_iter().chain([part.right]);
            let reaches = sides.map(|side| ruler.reach(&plan.operands[side], direction));
            reaches.max().unwrap_or(0)
        });

        let score = Score {
            best_witness: f64::NEG_INFINITY,
            least_left: f64::INFINITY,
        };
        Self {
            unread: start..window.end.min(2 * ruler.clock.end + 1),
            first_witness: window.start,
            ahead,
            behind,
            scores: vec![score; plan.questions.len()],
        }
    }

    fn is_open(&self) -> bool {
        let mut scores = self.scores.iter();
        !self.unread.is_empty() && scores.any(|it| it.best_witness < it.least_left)
    }

    /// The first tick whose state it still needs.
    pub fn needs_from(&self) -> Option<i64> {
        self.is_open().then(|| self.unread.start / 2 - self.behind)
    }

    /// Takes the positions at which its operands are settled, if the state is known before some tick.
    /// With no tick, all of the run is.
    pub fn take_settled(&mut self, known_before: Option<i64>) -> Option<Range<i64>> {
        let settled = known_before.map_or(i64::MAX, |tick| 2 * (tick - self.ahead));
        let positions = self.unread.start..self.unread.end.min(settled);
        if positions.is_empty() || !self.is_open() {
            return None;
        }

        self.unread.start = positions.end;
        Some(positions)
    }

    /// Reads both sides at some positions, for one question.
    pub fn read(&mut self, question: usize, positions: Range<i64>, left: &[Step], right: &[Step]) {
        let Score {
            mut best_witness,
            mut least_left,
        } = self.scores[question];

        for (stretch, left) in pieces(left, positions) {
            let witnesses = stretch.start.max(self.first_witness)..stretch.end;
            for (piece, right) in pieces(right, witnesses) {
                // The way to an instant does not lead through it, but the way into a stretch does.
                let is_reached_at_once = piece.start == stretch.start && piece.start % 2 == 0;
                let on_the_way = if is_reached_at_once {
                    f64::INFINITY
                } else {
                    left
                };
                best_witness = best_witness.max(right.min(least_left).min(on_the_way));
            }
            least_left = least_left.min(left);
        }

        self.scores[question] = Score {
            best_witness,
            least_left,
        };
    }

    fn bounds(&self, question: usize) -> Bounds {
        let score = self.scores[question];
        let to_come = if self.unread.is_empty() {
            f64::NEG_INFINITY
        } else {
            score.least_left
        };
        Bounds {
            low: score.best_witness,
            high: score.best_witness.max(to_come),
        }
    }
}

/// Each step that meets some positions, cut to them, with its value.
fn pieces(steps: &[Step], positions: Range<i64>) -> impl Iterator<Item = (Range<i64>, f64)> {
    let first = steps.partition_point(|step| step.start <= positions.start) - 1;
    let pieces = (first..steps.len()).map(move |index| {
        let start = steps[index].start.max(positions.start);
        let next = steps.get(index + 1).map_or(i64::MAX, |next| next.start);
        (start..next.min(positions.end), steps[index].value)
    });
    pieces.take_while(|(piece, _)| !piece.is_empty())
}

impl Connective {
    pub fn bounds(&self, standings: &[Standing], question: usize) -> Bounds {
        let (sides, join): (_, fn(f64, f64) -> f64) = match self {
            Self::Part(part) => return standings[*part].bounds(question),
            Self::Not(operand) => {
                let Bounds { low, high } = operand.bounds(standings, question);
                return Bounds {
                    low: -high,
                    high: -low,
                };
            }
            Self::And(sides) => (sides, f64::min),
            Self::Or(sides) => (sides, f64::max),
        };

        let [left, right] = sides.each_ref().map(|it| it.bounds(standings, question));
        Bounds {
            low: join(left.low, right.low),
            high: join(left.high, right.high),
        }
    }
}
