//! `reach` at all places at once, on any lengths.
//!
//! Routes grow backwards from their ends, the shortest first, as in Dijkstra's algorithm. A route is
//! worth the least of its goal and of the gates on the way. Once it is long enough to count, it is
//! dropped unless, at some moment, it is worth more than every shorter one from the same place:
//!
//! ```text
//! a --1--> b --1--> c        gates  5  2  9        goals  0  1  7
//!
//! length 0      a: 0    b: 1    c: 7
//! length 1      a: 1    b: 2
//! length 2      a: 2
//! ```

use std::collections::BTreeMap;
use std::rc::Rc;

use super::lattice::Lattice;
use super::operation::Distances;
use crate::base::context::{Cancelled, Context};
use crate::base::graph::{Distance, Graph};

pub struct Routes<'a, L> {
    pub graph: &'a Graph,
    pub distances: Distances,
    /// What a route needs of each place before its end. With `None` it needs nothing.
    pub gates: Option<&'a [L]>,
    /// Whether routes may pass each place.
    pub is_open: &'a [bool],
    /// The best route from each place so far. It starts at the bottom.
    pub best: &'a mut [L],
}

/// Routes that have yet to be looked at, by their lengths.
type Pending<L> = BTreeMap<Distance, Vec<Route<L>>>;

struct Route<L> {
    start: usize,
    /// What the rest of it is worth, from its second place on.
    rest: Rc<L>,
}

impl<L: Lattice> Routes<'_, L> {
    /// `places` are those that are open.
    #[inline(always)]
    pub fn run(self, context: &Context, places: &[usize], goals: &[L]) -> Result<(), Cancelled> {
        let mut pending = Pending::new();
        if self.distances.high >= 0 {
            if self.distances.low == 0 {
                // With every goal in place first, fewer routes get past the test for being no better.
                for &place in places {
                    self.best[place] = goals[place].clone();
                }
            }
            for &place in places {
                self.extend(&mut pending, place, 0, goals[place].clone());
            }
        }

        while let Some((length, mut routes)) = pending.pop_first() {
            context.checkpoint()?;
            routes.sort_unstable_by_key(|route| route.start);

            for alike in routes.chunk_by(|one, other| one.start == other.start) {
                let start = alike[0].start;
                let mut rest = L::clone(&alike[0].rest);
                for route in &alike[1..] {
                    rest = rest.join(&route.rest);
                }

                let worth = self.through(start, &rest);
                if length >= self.distances.low {
                    if !worth.exceeds(&self.best[start]) {
                        continue;
                    }
                    self.best[start] = self.best[start].join(&worth);
                }
                self.extend(&mut pending, start, length, worth);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn through(&self, place: usize, rest: &L) -> L {
        match self.gates {
            Some(gates) => rest.meet(&gates[place]),
            None => rest.clone(),
        }
    }

    /// Puts each edge that leads to a route's start in front of it.
    #[inline(always)]
    fn extend(&self, pending: &mut Pending<L>, start: usize, length: Distance, worth: L) {
        let Distances { low, high } = self.distances;
        let rest = Rc::new(worth);

        for edge in self.graph.edges_into(start) {
            let mut longer = length + edge.length;
            if longer > high || !self.is_open[edge.to] {
                continue;
            }
            // With no upper bound, all lengths that are long enough are alike.
            if !self.distances.is_bounded() {
                longer = longer.min(low);
            }

            if longer < low || self.through(edge.to, &rest).exceeds(&self.best[edge.to]) {
                pending.entry(longer).or_default().push(Route {
                    start: edge.to,
                    rest: rest.clone(),
                });
            }
        }
    }
}
