//! One spatial operator, with its distances in the units of a graph.

use std::ops::Range;
use std::sync::Arc;

use crate::base::graph::{Distance, Graph, UNBOUNDED};
use crate::engine::monitor::Step;
use crate::logic::{Openness, SpatialOperator};

/// A verdict or a robustness over time, at one place. A verdict is `±inf`.
pub type Signal = Arc<Vec<Step>>;

/// A closed interval, which is empty if `high` is less than `low`.
#[derive(Clone, Copy, Debug)]
pub struct Distances {
    pub low: Distance,
    pub high: Distance,
}

pub struct Operation<'a> {
    pub graph: &'a Graph,
    pub operator: SpatialOperator,
    pub distances: Distances,
    /// The places that it is asked about.
    pub targets: &'a [usize],
    /// The positions in time at which it is asked. Its answer at any other may be wrong.
    pub positions: Range<i64>,
    /// The first position of the traces, at which every signal starts.
    pub begin: i64,
}

impl Distances {
    /// The lengths that a route can have, within an interval as it is written.
    pub fn new(graph: &Graph, low: f64, high: f64, open: Openness) -> Self {
        // An open end is the closed one a unit further in.
        let low = match open.low {
            true => graph.units_within(low) + 1,
            false => -graph.units_within(-low),
        };
        let high = match open.high {
            true => -graph.units_within(-high) - 1,
            false => graph.units_within(high),
        };

        let step = graph.common_length();
        let low = (low.max(0) + step - 1) / step * step;
        let high = high.div_euclid(step) * step;

        // Once a route is long enough, it need not visit any place twice.
        let enough = graph.longest_edge().saturating_mul(graph.len() as Distance);
        let is_unbounded = high - low >= enough;
        Self {
            low,
            high: if is_unbounded { UNBOUNDED } else { high },
        }
    }

    pub fn contains(self, distance: Distance) -> bool {
        self.low <= distance && distance <= self.high
    }

    pub fn is_bounded(self) -> bool {
        self.high < UNBOUNDED
    }
}
