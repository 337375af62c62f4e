//! `reach[0, d]` at all places at once, where every edge is a few steps of one length, as on a grid.
//!
//! Layer k has the best route of at most k steps from each place. It follows from the layers before
//! it in one pass over the edges, as in the algorithm of Bellman and Ford:
//!
//! ```text
//! layer[k](l) = goal(l) or gate(l) and layer[k - steps](m), for some edge of so many steps from l to m
//! ```

use super::lattice::Lattice;
use crate::base::context::{Cancelled, Context};
use crate::base::graph::{Distance, Graph};

/// A layer is kept for each step of the longest edge.
const MAX_STEPS_PER_EDGE: Distance = 16;

pub struct Layers {
    hops: Vec<Hop>,
    /// Where the hops from each place end.
    ends: Vec<usize>,
    longest: usize,
    count: usize,
}

struct Hop {
    to: u32,
    steps: u32,
}

impl Layers {
    /// `None` if edges have too many steps, or there would be more than `max_count` layers.
    pub fn new(graph: &Graph, radius: Distance, max_count: usize) -> Option<Self> {
        let step = graph.common_length();
        let longest = graph.longest_edge().min(radius) / step;
        let count = usize::try_from(radius / step).ok()?;
        if radius < 0 || longest > MAX_STEPS_PER_EDGE || count > max_count {
            return None;
        }

        let mut hops = Vec::new();
        let mut ends = Vec::with_capacity(graph.len());
        for place in 0..graph.len() {
            let near = graph.neighbours(place).filter(|edge| edge.length <= radius);
            hops.extend(near.map(|edge| Hop {
                to: edge.to as u32,
                steps: (edge.length / step) as u32,
            }));
            ends.push(hops.len());
        }
        Some(Self {
            hops,
            ends,
            longest: longest as usize,
            count,
        })
    }

    /// Leaves the last layer first in `history`, whose memory is used again from call to call.
    #[inline(always)]
    pub fn run<L: Lattice>(
        &self,
        context: &Context,
        gates: Option<&[L]>,
        goals: &[L],
        history: &mut Vec<Vec<L>>,
    ) -> Result<(), Cancelled> {
        history.resize(self.longest + 1, Vec::new());
        goals.clone_into(&mut history[0]);

        let mut unchanged = 0;
        for number in 1..=self.count {
            context.checkpoint()?;
            if unchanged >= self.longest {
                break;
            }

            // The oldest layer is needed no more, and layer k - s is then at index s.
            history.rotate_right(1);
            let (layer, earlier) = history.split_at_mut(1);
            let earlier = &earlier[..self.longest.min(number)];
            let has_changed = self.next(gates, goals, earlier, &mut layer[0]);
            unchanged = if has_changed { 0 } else { unchanged + 1 };
        }
        Ok(())
    }

    /// Fills a layer from those before it, the latest first. Gives whether it differs from the latest.
    #[inline(always)]
    fn next<L: Lattice>(
        &self,
        gates: Option<&[L]>,
        goals: &[L],
        earlier: &[Vec<L>],
        layer: &mut Vec<L>,
    ) -> bool {
        layer.resize(goals.len(), L::bottom());
        let mut has_changed = false;
        let mut first = 0;

        for (place, &end) in self.ends.iter().enumerate() {
            let mut onward = L::bottom();
            for hop in &self.hops[first..end] {
                if let Some(layer) = earlier.get(hop.steps as usize - 1) {
                    onward = onward.join(&layer[hop.to as usize]);
                }
            }
            if let Some(gates) = gates {
                onward = onward.meet(&gates[place]);
            }

            let latest = &earlier[0][place];
            has_changed = has_changed || onward.exceeds(latest);
            layer[place] = latest.join(&onward);
            first = end;
        }
        has_changed
    }
}
