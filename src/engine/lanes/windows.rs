//! The windows of a plan, and what each sees on one clock.
//!
//! Time is counted in *quanta*: the greatest number of ticks that divides the time of every row and
//! every value of every bound. Nothing changes between two quanta, so as elsewhere the instant at
//! quantum t is position 2t, and the stretch after it is 2t + 1. Few positions are then enough.

use std::ops::{Index, IndexMut};

use rayon::prelude::*;

use crate::engine::operators::Reach;
use crate::engine::search::Axis;
use crate::logic::{
    Core, CoreFormula, CoreTerm, CoreTermKind, Direction, Interval, Samples, ticks,
};

/// One end of a range of positions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Start,
    End,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Start, Self::End];

    pub fn other(self) -> Self {
        match self {
            Self::Start => Self::End,
            Self::End => Self::Start,
        }
    }

    /// The side of a range that a window meets first. Seeing it from afar moves that side the most.
    pub fn leading(direction: Direction) -> Self {
        match direction {
            Direction::Future => Self::Start,
            Direction::Past => Self::End,
        }
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    #[inline(always)]
    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bound {
    /// Where its values are in `Bounds`.
    table: usize,
    /// The axis whose rank picks one. A number has none.
    pub axis: Option<usize>,
}

/// The values that each bound takes.
#[derive(Default)]
pub struct Bounds {
    /// A term, and the axis that its only parameter stands for.
    keys: Vec<(CoreTerm, Option<usize>)>,
    tables: Vec<Vec<f64>>,
}

impl Bounds {
    /// `None` if a bound has several parameters, or more than so many values.
    pub fn window(
        &mut self,
        reach: &Reach,
        core: &Core,
        axes: &[Axis],
        max_values: usize,
    ) -> Option<Window> {
        let interval = match reach.interval() {
            Some(Interval { low, high, open }) => Some(Interval {
                low: self.bound(low, core, axes, max_values)?,
                high: self.bound(high, core, axes, max_values)?,
                open: *open,
            }),
            None => None,
        };
        Some(Window {
            interval,
            direction: reach.direction(),
        })
    }

    fn bound(
        &mut self,
        bound: &CoreTerm,
        core: &Core,
        axes: &[Axis],
        max_values: usize,
    ) -> Option<Bound> {
        let parameters = core.parameters.len();
        let term = match bound.kind() {
            CoreTermKind::Parameter(argument) if *argument >= parameters => {
                &core.bounds()[argument - parameters]
            }
            _ => bound,
        };
        let axis = match Vec::from_iter((0..parameters).filter(|axis| term.mentions(*axis)))[..] {
            [] => None,
            [axis] => Some(axis),
            _ => return None,
        };

        // A core that has each parameter twice shares its tables with the others.
        let only = CoreTerm::parameter(0, term.span());
        let term = term.replace_terms(|part| part.as_part().parameter().map(|_| only.clone()));
        let key = (term, axis.map(|axis| axis % axes.len()));
        if let Some(table) = self.keys.iter().position(|known| *known == key) {
            return Some(Bound { table, axis });
        }

        let term = &key.0;
        let values = match key.1.map(|axis| &axes[axis]) {
            None => vec![term.decimal_value(&[])],
            Some(axis) if axis.grid.len() > max_values => return None,
            Some(axis) if *term == only => {
                Vec::from_iter((0..=axis.weakest()).map(|rank| axis.value(rank)))
            }
            Some(axis) => {
                let ranks = (0..axis.grid.len()).into_par_iter();
                ranks
                    .map(|rank| term.decimal_value(&[axis.value(rank)]))
                    .collect()
            }
        };
        self.keys.push(key);
        self.tables.push(values);
        Some(Bound {
            table: self.tables.len() - 1,
            axis,
        })
    }

    pub fn all(&self, bound: Bound, test: impl Fn(f64) -> bool) -> bool {
        self.tables[bound.table].iter().all(|value| test(*value))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Window {
    /// `None` is the stretch right beside now.
    pub interval: Option<Interval<Bound>>,
    pub direction: Direction,
}

impl Window {
    /// Whether it may be open at the end that moves this side of what it sees.
    pub fn is_open(&self, side: Side) -> bool {
        let is_far = side == Side::leading(self.direction);
        let interval = self.interval.as_ref();
        interval.is_none_or(|it| if is_far { it.open.high } else { it.open.low })
    }

    pub fn axes(&self) -> impl Iterator<Item = usize> {
        let intervals = self.interval.iter();
        intervals
            .flat_map(|it| [it.low.axis, it.high.axis])
            .flatten()
    }
}

/// From where a window sees a range of positions: each side is rounded inward to an odd start or an
/// even end, if the window is open there, and is then moved.
#[derive(Clone, Copy)]
pub struct View {
    /// Whether it sees nothing at all.
    pub is_void: bool,
    /// For each side, 1 if it is rounded and else 0.
    pub rounding: [i32; 2],
    pub distance: [i32; 2],
}

impl View {
    #[inline(always)]
    pub fn moved(&self, side: Side, position: i32) -> i32 {
        let rounded = match side {
            Side::Start => position | self.rounding[side],
            Side::End => position & !self.rounding[side],
        };
        rounded + self.distance[side]
    }
}

/// The rows and the bounds of the traces of a block, in positions.
pub struct Clock {
    /// Where each row that is read starts, and then where the last one ends.
    pub positions: Vec<i32>,
    tables: Vec<Vec<i32>>,
    /// The length of each row, if only the first and the last may differ, by being shorter.
    pub step: Option<i32>,
}

impl Clock {
    /// How many rows a formula with this horizon needs.
    pub fn rows_read(samples: &Samples, horizon: f64) -> usize {
        // Each nested window may round its bound up by half a tick.
        let reach = samples.tick.count(horizon * (1.0 + 1e-9)) + i64::from(CoreFormula::MAX_DEPTH);
        let within = samples
            .ticks
            .partition_point(|tick| *tick <= samples.origin + reach);
        samples.ticks.len().min(within + 1)
    }

    /// `None` if it would take positions beyond `max_position`.
    pub fn new(samples: &Samples, rows: usize, bounds: &Bounds, max_position: i32) -> Option<Self> {
        let starts = samples.ticks[..rows]
            .iter()
            .map(|tick| (tick - samples.origin).max(0));
        let is_whole = rows == samples.ticks.len();
        let span = if is_whole {
            samples.end
        } else {
            samples.ticks[rows - 1]
        } - samples.origin;

        // All that lies outside the trace is alike.
        let per_unit = samples.tick.per_unit();
        let lengths = bounds
            .tables
            .iter()
            .flatten()
            .map(|it| ticks(*it, per_unit));
        let within = lengths.filter(|length| (0..=span).contains(length));
        let quantum = starts.clone().chain(within).fold(span, gcd).max(1);
        let beyond = span / quantum + 1;
        if 2 * beyond > i64::from(max_position) {
            return None;
        }

        let mut tables = Vec::new();
        for values in &bounds.tables {
            let lengths = values.iter().map(|value| match ticks(*value, per_unit) {
                ..0 => -1,
                length if length > span => beyond,
                length => length / quantum,
            });
            tables.push(lengths.map(|length| 2 * length as i32).collect());
        }

        let mut positions = Vec::from_iter(starts.map(|start| (2 * (start / quantum)) as i32));
        positions.push(2 * beyond as i32 - 1);

        let lengths = Vec::from_iter(positions.windows(2).map(|pair| pair[1] - pair[0]));
        let longest = lengths.iter().copied().max();
        let mut inner = lengths[..rows - 1].iter().skip(1);
        let step = longest.filter(|longest| inner.all(|length| length == longest));
        Some(Self {
            positions,
            tables,
            step,
        })
    }

    pub fn rows(&self) -> usize {
        self.positions.len() - 1
    }

    pub fn end(&self) -> i32 {
        self.positions[self.rows()]
    }

    /// The most values that a bound of a window has.
    pub fn ranks(&self, window: &Window) -> usize {
        let bounds = window.interval.iter().flat_map(|it| [it.low, it.high]);
        bounds
            .map(|bound| self.tables[bound.table].len())
            .fold(1, usize::max)
    }

    /// The length of a bound at a rank, in positions.
    #[inline(always)]
    fn length(&self, bound: Bound, rank: impl Fn(usize) -> i32) -> i32 {
        self.tables[bound.table][bound.axis.map_or(0, rank) as usize]
    }

    /// `rank` gives that of each axis.
    #[inline(always)]
    pub fn view(&self, window: &Window, rank: impl Fn(usize) -> i32) -> View {
        let mut is_void = false;
        let mut near = 0;
        let mut far = 1;
        let mut is_open = [true; 2];
        if let Some(interval) = &window.interval {
            let low = self.length(interval.low, &rank);
            let high = self.length(interval.high, &rank);

            // A bound below zero acts as a closed zero.
            near = low.max(0);
            far = high.max(near);
            is_open = [interval.open.low & (low >= 0), interval.open.high];
            is_void = (high < near) | (high == near) & (is_open[0] | is_open[1]);
        }

        let [near_rounding, far_rounding] = [i32::from(is_open[0]), i32::from(is_open[1])];
        match window.direction {
            Direction::Future => View {
                is_void,
                rounding: [far_rounding, near_rounding],
                distance: [-far, -near],
            },
            Direction::Past => View {
                is_void,
                rounding: [near_rounding, far_rounding],
                distance: [near, far],
            },
        }
    }
}

fn gcd(divisor: i64, number: i64) -> i64 {
    match number.checked_rem(divisor) {
        None => number,
        Some(0) => divisor,
        Some(rest) => gcd(rest, divisor),
    }
}
