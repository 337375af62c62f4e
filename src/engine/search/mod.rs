//! Searches a template's grid. This part does not know how a monitor is made.
//!
//! A *point* is a rank on each axis. Rank 0 is the strongest value and higher ranks are weaker,
//! so a formula that holds at a point holds at every point above it.

mod boundary;
mod defined;
mod interior;
mod lex;
mod probe;
mod space;
mod weighted;

pub use boundary::boundary;
pub use defined::{check_defined, trial_points};
pub use interior::Skeleton;
pub use probe::Probe;
pub use space::{Axis, Space};

use crate::logic::Order;

/// The rank of a trace that no point fits.
pub const NEVER: usize = usize::MAX;

/// Answers for one trace, or for all of a set.
pub trait Oracle {
    fn holds(&mut self, point: &[usize]) -> bool;

    /// The least rank on one axis, up to the point's own, that holds with the other ranks kept.
    /// `known` says that the point itself holds.
    fn tighten(&mut self, point: &[usize], axis: usize, known: bool) -> Option<usize>;
}

/// A search that stopped at its limit.
pub struct Exhausted;

/// An order, fitted to a space.
pub struct Ranking {
    /// Every axis, the most important first.
    pub sequence: Vec<usize>,
    /// The cost of one grid unit on each axis, for a weighted order.
    pub costs: Option<Vec<i128>>,
}

impl Ranking {
    pub fn new(space: &Space, order: &Order) -> Result<Self, &'static str> {
        let mut sequence: Vec<usize> = order
            .names
            .iter()
            .filter_map(|(name, _)| space.template.position(name))
            .collect();
        let costs = (!order.weights.is_empty())
            .then(|| weighted::costs(&space.axes, &sequence, &order.weights));
        let costs = costs.map(|costs| {
            costs.ok_or("these weights and grids have too many digits to be summed exactly")
        });
        let rest: Vec<usize> = (0..space.axes.len())
            .filter(|axis| !sequence.contains(axis))
            .collect();
        sequence.extend(rest);
        Ok(Self {
            sequence,
            costs: costs.transpose()?,
        })
    }

    /// Leaves the first point that holds in `point`, or `NEVER` on every axis.
    pub fn project(
        &self,
        oracle: &mut impl Oracle,
        axes: &[Axis],
        point: &mut [usize],
        steps: usize,
    ) -> Result<(), Exhausted> {
        point
            .iter_mut()
            .zip(axes)
            .for_each(|(rank, axis)| *rank = axis.weakest());
        if !lex::descend(oracle, point, &self.sequence) {
            point.fill(NEVER);
        } else if let Some(costs) = &self.costs {
            weighted::improve(oracle, axes, &self.sequence, costs, point, steps)?;
        }
        Ok(())
    }
}
