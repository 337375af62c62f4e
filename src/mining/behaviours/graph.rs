//! Each trace's nearest neighbours in one view, and the clusters that they suggest.
//!
//! A link's weight falls with the neighbour's rank and not with its distance, so the graphs of all
//! views are on one scale, and can be compared and added.

use ndarray::Array2;

use super::curves::Curves;
use super::views::{Space, View};
use crate::base::context::{Cancelled, Context};

/// The most neighbours of a trace that are kept.
pub const MAX_NEIGHBOURS: usize = 60;

/// Leaks well below this are all as good as none.
const NEGLIGIBLE_LEAK: f64 = 0.01;

pub struct Graph {
    pub distances: Array2<f64>,
    pub mean_distance: f64,
    /// For each trace, the others, nearest first.
    neighbours: Vec<Vec<usize>>,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// 1 for the nearest neighbour, and evenly less for each next one.
    pub weight: f64,
}

impl Graph {
    /// The nodes are `traces`, numbered from 0. `None` if they all look the same in this view.
    pub fn new(
        context: &Context,
        curves: &Curves,
        view: &View,
        traces: &[usize],
    ) -> Result<Option<Self>, Cancelled> {
        let distances = Space::new(context, curves, view, traces)?.own_distances(context)?;
        let varies = distances.iter().any(|&distance| distance > 1e-9);
        Ok(varies.then(|| Self::of_distances(distances)))
    }

    fn of_distances(distances: Array2<f64>) -> Self {
        let mut neighbours = Vec::with_capacity(distances.nrows());
        for (node, row) in distances.outer_iter().enumerate() {
            // Distances are not negative, so their bits are in their order.
            let each = row.iter().map(|distance| distance.to_bits()).zip(0..);
            let mut others: Vec<(u64, usize)> = each.filter(|&(_, other)| other != node).collect();
            if others.len() > MAX_NEIGHBOURS {
                others.select_nth_unstable(MAX_NEIGHBOURS);
                others.truncate(MAX_NEIGHBOURS);
            }
            others.sort_unstable();
            neighbours.push(others.iter().map(|&(_, other)| other).collect());
        }
        Self {
            mean_distance: distances.mean().unwrap_or(0.0),
            distances,
            neighbours,
        }
    }

    fn len(&self) -> usize {
        self.neighbours.len()
    }

    /// The links from each node to its `reach` nearest neighbours.
    pub fn links(&self, reach: usize) -> impl Iterator<Item = Link> {
        let nodes = self.neighbours.iter().enumerate();
        nodes.flat_map(move |(from, neighbours)| {
            let nearest = neighbours.iter().take(reach).enumerate();
            nearest.map(move |(rank, &to)| Link {
                from,
                to,
                weight: 1.0 - rank as f64 / reach as f64,
            })
        })
    }

    /// The weight of the links between each two of `k` clusters, counted from both ends.
    pub fn flows(&self, reach: usize, labels: &[usize], k: usize) -> Array2<f64> {
        let mut flows = Array2::zeros((k, k));
        for link in self.links(reach) {
            flows[[labels[link.from], labels[link.to]]] += link.weight;
            flows[[labels[link.to], labels[link.from]]] += link.weight;
        }
        flows
    }

    /// The weight of the links between each two nodes.
    pub fn affinities(&self, reach: usize) -> Array2<f64> {
        let nodes: Vec<usize> = (0..self.len()).collect();
        self.flows(reach, &nodes, self.len())
    }
}

/// How well clusters hold together, given the share of their links that leave them: 1 for none and
/// 0 for all. Each halving of that leak adds about as much.
pub fn tightness(leak: f64) -> f64 {
    ((leak + NEGLIGIBLE_LEAK).ln() / NEGLIGIBLE_LEAK.ln()).clamp(0.0, 1.0)
}
