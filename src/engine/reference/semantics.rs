//! The truth of each operator at one moment, given that of its operands at all times.

use std::rc::Rc;

use super::linear::Margin;
use super::time::{Cells, Interval, Time, Window};
use crate::logic::{Direction, Quantifier, Relation};

/// The verdict is kept beside the robustness, since a robustness of zero goes with both verdicts.
#[derive(Clone, Copy, PartialEq)]
pub struct Truth {
    pub holds: bool,
    pub robustness: f64,
}

impl Truth {
    pub const TRUE: Self = Self {
        holds: true,
        robustness: f64::INFINITY,
    };
    pub const FALSE: Self = Self {
        holds: false,
        robustness: f64::NEG_INFINITY,
    };

    /// A verdict that no small change of a signal could turn.
    pub fn certain(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }

    /// The robustness of a comparison is how far its left side could fall before it fails.
    pub fn of_comparison(relation: Relation, left: f64, right: f64) -> Self {
        let robustness = match relation {
            Relation::Greater | Relation::AtLeast => left - right,
            // An equality has no margin in its favour.
            Relation::Equal => -(left - right).abs(),
        };
        Self {
            holds: relation.holds(left, right),
            robustness,
        }
    }

    pub fn not(self) -> Self {
        Self {
            holds: !self.holds,
            robustness: -self.robustness,
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            holds: self.holds && other.holds,
            robustness: self.robustness.min(other.robustness),
        }
    }

    pub fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }
}

/// One operator on one trace, with the truth of its operands at all times.
pub enum Definition {
    Constant(Truth),
    /// A comparison or a flag, with the time and the truth of each row.
    Atom {
        times: Vec<Time>,
        truths: Vec<Truth>,
    },
    /// A comparison of two lines. Only its verdict counts here.
    Crossing(Relation, Margin),
    Not(Rc<Timeline>),
    And(Rc<Timeline>, Rc<Timeline>),
    Or(Rc<Timeline>, Rc<Timeline>),
    Before(Rc<Timeline>),
    After(Rc<Timeline>),
    Cut {
        /// The last moment from which a window of the given length fits in the trace.
        last_whole: Time,
    },
    /// `F` and `G`, or toward the past `once` and `historically`.
    Window(Quantifier, Window, Rc<Timeline>),
    /// `U`, or toward the past `since`.
    Until(Window, Sides),
}

impl Definition {
    /// The truth of the operator at a moment.
    pub fn at(&self, now: Time) -> Truth {
        match self {
            Self::Constant(truth) => *truth,

            // A row holds until the next.
            Self::Atom { times, truths } => truths[times.partition_point(|time| *time <= now) - 1],
            Self::Crossing(relation, margin) => {
                Truth::certain(relation.holds(margin.sign_at(now), 0.0))
            }

            Self::Not(operand) => operand.at(now).not(),
            Self::And(left, right) => left.at(now).and(right.at(now)),
            Self::Or(left, right) => left.at(now).or(right.at(now)),

            // Nothing changes within a tenth of a tick, so these are the limits from each side.
            Self::Before(operand) => operand.at(now - 1),
            Self::After(operand) => operand.at(now + 1),
            Self::Cut { last_whole } => Truth::certain(now > *last_whole),

            // The best moment of the window. One that holds no time of the trace has no witness.
            Self::Window(Quantifier::Exists, window, operand) => operand
                .during(window.seen_from(now))
                .fold(Truth::FALSE, Truth::or),

            // The worst moment of the window. One that holds no time has no counterexample.
            Self::Window(Quantifier::ForAll, window, operand) => operand
                .during(window.seen_from(now))
                .fold(Truth::TRUE, Truth::and),

            Self::Until(window, sides) => until(*window, sides, now),
        }
    }

    /// The instants at which the truth may change. To list too many does no harm.
    pub fn changes(&self) -> Vec<Time> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Atom { times, .. } => times.clone(),
            Self::Crossing(_, margin) => margin.changes(),
            Self::Not(operand) | Self::Before(operand) | Self::After(operand) => {
                operand.cells.instants().collect()
            }
            Self::And(left, right) | Self::Or(left, right) => instants_of_both(left, right),
            Self::Cut { last_whole } => vec![*last_whole],
            Self::Window(_, window, operand) => window.crossings(&operand.cells),
            Self::Until(window, sides) => window.crossings(&sides.cells),
        }
    }
}

/// `left U right` holds if `right` does at some *witness* in the window, and `left` does from now up
/// to the witness, though not at it. Its robustness is that of the best witness.
///
/// This walks away from now, cell by cell. For `x > 0 U[0, 3] y > 0` at time 0:
///
/// ```text
/// cell                        0  (0,2)   2  (2,3)   3
/// x                           4    4     1    1     1
/// y                          -1   -1     2    2     5
/// left side before the cell  inf   4     4    1     1
/// a witness in the cell      -1   -1     2    1     1      The best is 2, at t = 2.
/// ```
fn until(window: Window, sides: &Sides, now: Time) -> Truth {
    let mut path: Vec<usize> = sides.cells.meeting(window.path_from(now)).collect();
    if window.direction == Direction::Past {
        path.reverse();
    }

    let seen = window.seen_from(now);
    let mut left_so_far = Truth::TRUE;
    let mut best = Truth::FALSE;
    for index in path {
        let cell = sides.cells.0[index];
        let left = sides.left[index];
        let right = sides.right[index];

        let witnesses = cell.intersect(seen);
        if !witnesses.is_empty() {
            // A stretch has no first moment, so the way to a witness inside it leads through part of
            // it. The way to an instant, or to now itself, does not.
            let is_reached_at_once = cell.is_instant() || witnesses.contains(now);
            let left_on_the_way = if is_reached_at_once {
                left_so_far
            } else {
                left_so_far.and(left)
            };
            best = best.or(left_on_the_way.and(right));
        }

        left_so_far = left_so_far.and(left);
    }
    best
}

/// A formula's truth in each of its cells.
pub struct Timeline {
    pub cells: Cells,
    pub truths: Vec<Truth>,
}

impl Timeline {
    pub fn during(&self, interval: Interval) -> impl Iterator<Item = Truth> {
        self.cells.meeting(interval).map(|index| self.truths[index])
    }

    /// Outside the trace, nothing holds.
    pub fn at(&self, now: Time) -> Truth {
        let truth = self.during(Interval::instant(now)).next();
        truth.unwrap_or(Truth::FALSE)
    }
}

fn instants_of_both(left: &Timeline, right: &Timeline) -> Vec<Time> {
    let instants = left.cells.instants().chain(right.cells.instants());
    instants.collect()
}

/// The two operands of an until, in cells within which neither changes.
pub struct Sides {
    pub cells: Cells,
    pub left: Vec<Truth>,
    pub right: Vec<Truth>,
}

impl Sides {
    pub fn new(trace: Interval, left: &Timeline, right: &Timeline) -> Self {
        let cells = Cells::new(trace, instants_of_both(left, right));
        Self {
            left: cells.middles().map(|now| left.at(now)).collect(),
            right: cells.middles().map(|now| right.at(now)).collect(),
            cells,
        }
    }
}
