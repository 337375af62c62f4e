//! Asks a monitor about points of a grid.

use super::lex::{bisect, gallop};
use super::{Axis, NEVER, Oracle};
use crate::logic::{Core, Expr};
use crate::monitor::{Limit, Monitor};
use crate::progress::checkpoint;

pub struct Probe<'a> {
    pub monitor: Box<dyn Monitor<'a> + 'a>,
    axes: &'a [Axis],
    bounds: &'a [Expr],
    point: Vec<usize>,
    values: Vec<f64>,
}

impl<'a> Probe<'a> {
    pub fn new(monitor: Box<dyn Monitor<'a> + 'a>, core: &'a Core, axes: &'a [Axis]) -> Self {
        Self {
            monitor,
            axes,
            bounds: &core.bounds,
            point: vec![NEVER; axes.len()],
            values: vec![0.0; axes.len()],
        }
    }

    #[inline]
    fn set(&mut self, axis: usize, rank: usize) {
        if self.point[axis] != rank {
            (self.point[axis], self.values[axis]) = (rank, self.axes[axis].value(rank));
            self.monitor.set(axis, self.values[axis]);
            for (index, bound) in
                self.bounds.iter().enumerate().filter(|(_, bound)| bound.mentions(axis))
            {
                self.monitor.set(self.axes.len() + index, bound.decimal_value(&self.values));
            }
        }
    }

    fn move_to(&mut self, point: &[usize]) {
        checkpoint();
        point.iter().enumerate().for_each(|(axis, rank)| self.set(axis, *rank));
    }
}

impl Oracle for Probe<'_> {
    fn holds(&mut self, point: &[usize]) -> bool {
        self.move_to(point);
        self.monitor.holds()
    }

    fn tighten(&mut self, point: &[usize], axis: usize, known: bool) -> Option<usize> {
        self.move_to(point);
        let (scale, limit) = (&self.axes[axis], self.monitor.limit(axis));
        let end = point[axis] + usize::from(!known);
        let holds = |rank: usize| {
            self.set(axis, rank);
            self.monitor.holds()
        };
        let rank = match limit {
            Some(Limit { turn, exact }) => {
                let admitted = |rank: usize| turn.admits(scale.value(rank), scale.polarity);
                let proposed = gallop(scale.near(turn.value()), end, admitted);
                if exact { proposed } else { gallop(proposed, end, holds) }
            }
            None => bisect(0, end, holds),
        };
        (rank <= point[axis]).then_some(rank)
    }
}
