//! The robustness of each operator in one cell, given that of its operands at all times.
//!
//! A line is at its best at one of its ends. So a window need look only at the two ends of what it
//! sees of each cell, whether it holds them or just approaches them.

use std::rc::Rc;

use super::atom::Margin;
use super::profile::{Bend, Line, Profile};
use crate::base::context::{Cancelled, Context};
use crate::engine::reference::time::{Cells, Interval, Time, Window};
use crate::logic::{Direction, Quantifier};

/// One operator on one trace, with the robustness of its operands at all times.
pub enum Robustness {
    /// A formula in which nothing slopes.
    Held(Profile),
    Atom(Margin),
    Not(Rc<Profile>),
    And(Rc<Profile>, Rc<Profile>),
    Or(Rc<Profile>, Rc<Profile>),
    Before(Rc<Profile>),
    After(Rc<Profile>),
    Window(Quantifier, Window, Rc<Profile>),
    Until(Window, Sides),
}

impl Robustness {
    /// `now` is an instant, or a stretch with none of `changes` inside it.
    fn during(&self, now: Interval) -> Result<Line, Bend> {
        match self {
            Self::Held(profile) => Ok(profile.during(now)),
            Self::Atom(margin) => Ok(margin.during(now)),

            Self::Not(operand) => Ok(operand.during(now).negated()),
            Self::And(left, right) => left.during(now).min(right.during(now), now),
            Self::Or(left, right) => left.during(now).max(right.during(now), now),
            Self::Before(operand) => Ok(operand.near(now.middle() - 1, now)),
            Self::After(operand) => Ok(operand.near(now.middle() + 1, now)),

            Self::Window(quantifier, window, operand) => {
                extreme(*quantifier, *window, operand, now)
            }
            Self::Until(window, sides) => until(*window, sides, now),
        }
    }

    /// The instants at which it may jump or bend, but for where two lines cross.
    fn changes(&self) -> Vec<Time> {
        match self {
            Self::Held(profile) => profile.cells.instants().collect(),
            Self::Atom(margin) => margin.rows(),
            Self::Not(operand) | Self::Before(operand) | Self::After(operand) => {
                operand.cells.instants().collect()
            }
            Self::And(left, right) | Self::Or(left, right) => instants_of_both(left, right),
            Self::Window(_, window, operand) => window.crossings(&operand.cells),
            Self::Until(window, sides) => window.crossings(&sides.left.cells),
        }
    }

    /// Its values over some time.
    pub fn profile(&self, context: &Context, time: Interval) -> Result<Profile, Cancelled> {
        let cells = Cells::new(time, self.changes());
        Ok(Profile::new(context, cells, |now| self.during(now))?.simplified())
    }
}

fn extreme(
    quantifier: Quantifier,
    window: Window,
    operand: &Profile,
    now: Interval,
) -> Result<Line, Bend> {
    let seen = window.seen_from(now.middle());
    let mut extreme = match quantifier {
        Quantifier::Exists => Line::BOTTOM,
        Quantifier::ForAll => Line::TOP,
    };

    for index in operand.cells.meeting(seen) {
        for time in ends(operand.cells.0[index].intersect(seen)) {
            let line = operand.seen(index, time, now);
            extreme = match quantifier {
                Quantifier::Exists => extreme.max(line, now)?,
                Quantifier::ForAll => extreme.min(line, now)?,
            };
        }
    }
    Ok(extreme)
}

/// The same walk as for held signals. The lesser of the two sides is a line in each cell, so the
/// best witness there is at an end.
fn until(window: Window, sides: &Sides, now: Interval) -> Result<Line, Bend> {
    let Sides { left, right } = sides;
    let present = now.middle();
    let seen = window.seen_from(present);
    let way = window.path_from(present);

    let mut path: Vec<usize> = left.cells.meeting(way).collect();
    if window.direction == Direction::Past {
        path.reverse();
    }

    let mut left_so_far = Line::TOP;
    let mut best = Line::BOTTOM;
    for index in path {
        let cell = left.cells.0[index];
        let [earliest, latest] = ends(cell.intersect(way));
        let (near, far) = match window.direction {
            Direction::Future => (earliest, latest),
            Direction::Past => (latest, earliest),
        };
        let on_entering = left_so_far.min(left.seen(index, near, now), now)?;

        let witnesses = cell.intersect(seen);
        if !witnesses.is_empty() {
            for time in ends(witnesses) {
                let is_now = time == present && witnesses.contains(present);
                let left_on_the_way = if cell.is_instant() || is_now {
                    left_so_far
                } else {
                    on_entering.min(left.seen(index, time, now), now)?
                };
                let witness = left_on_the_way.min(right.seen(index, time, now), now)?;
                best = best.max(witness, now)?;
            }
        }

        left_so_far = on_entering.min(left.seen(index, far, now), now)?;
    }
    Ok(best)
}

fn ends(interval: Interval) -> [Time; 2] {
    [interval.low.time, interval.high.time]
}

fn instants_of_both(left: &Profile, right: &Profile) -> Vec<Time> {
    let instants = left.cells.instants().chain(right.cells.instants());
    instants.collect()
}

/// The two operands of an until, in the same cells, within which they do not cross.
pub struct Sides {
    left: Profile,
    right: Profile,
}

impl Sides {
    pub fn new(
        context: &Context,
        trace: Interval,
        left: &Profile,
        right: &Profile,
    ) -> Result<Self, Cancelled> {
        let cells = Cells::new(trace, instants_of_both(left, right));
        let lesser = Profile::new(context, cells, |cell| {
            left.during(cell).min(right.during(cell), cell)
        })?;

        let cells = lesser.cells;
        Ok(Self {
            left: Profile::new(context, cells.clone(), |cell| Ok(left.during(cell)))?,
            right: Profile::new(context, cells, |cell| Ok(right.during(cell)))?,
        })
    }
}
