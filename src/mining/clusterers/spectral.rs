//! Spectral clustering, which follows chains of near neighbours and so separates curved shapes.
//!
//! Points are joined to their nearest neighbours in a graph with affinities A and degrees D. A
//! random walk seldom leaves a cluster, so the leading eigenvectors of D^-½ A D^-½, divided by D^½,
//! are almost constant on each, and k-means on them finds the clusters.
//!
//! ```text
//! graph                  a === b === c ... d === e === f        ... is a weak link
//! first eigenvector      1     1     1     1     1     1
//! second, about          1     1     1    -1    -1    -1        k-means cuts the weak link
//! ```
//!
//! The graph's nodes are landmarks: the distinct points if they are few, and otherwise k-means
//! centres. Each stands for the points nearest to it, and they all take its label.
//!
//! Shi and Malik, "Normalized Cuts and Image Segmentation", 2000. The local widths follow
//! Zelnik-Manor and Perona, "Self-Tuning Spectral Clustering", 2004.

use faer::{Mat, Side};
use ndarray::{Array2, ArrayView1};

use super::blocks::Blocks;
use super::kmeans::{Solver, sample_size};
use super::limits::{ClusterError, check_count, check_work};
use super::partition::Partition;
use crate::base::context::Context;
use crate::base::ranks::nth_least;
use crate::base::vector::squared_distance;

/// Bounds the eigenproblem, whose cost is cubic.
const MAX_LANDMARKS: usize = 1000;

const MAX_CLUSTERS: usize = 100;

/// The affinity of nodes that are not neighbours: too faint to matter within a connected graph, but
/// if there are more pieces than clusters, it makes the nearest pieces merge.
const BACKGROUND_AFFINITY: f64 = 1e-8;

/// The least length that is divided by. Its square is still above zero.
const MIN_LENGTH: f64 = 1e-150;

#[derive(Clone, Debug)]
pub struct Spectral {
    pub k: usize,
    pub neighbors: usize,
    pub seed: u64,
}

/// The nodes that stand for some points.
pub(super) struct Graph {
    /// Between nodes.
    pub distances: Array2<f64>,
    pub node_of_point: Vec<usize>,
}

impl Spectral {
    pub fn new(k: usize) -> Self {
        Self {
            k,
            neighbors: 10,
            seed: 0,
        }
    }

    pub(super) fn partition(
        &self,
        context: &Context,
        points: &Blocks,
    ) -> Result<Partition, ClusterError> {
        self.check_size(points.len)?;
        let graph = self.landmarks(context, points)?;
        self.cut(context, graph)
    }

    pub(super) fn check_size(&self, points: usize) -> Result<(), ClusterError> {
        let k = self.k.min(points);
        check_count(
            k,
            MAX_CLUSTERS,
            "spectral clusters",
            "ask for a smaller `k`",
        )
    }

    fn landmarks(&self, context: &Context, points: &Blocks) -> Result<Graph, ClusterError> {
        let count = MAX_LANDMARKS.min(points.len);
        let rows = points.len + 20 * points.len.min(sample_size(count));
        let advice = "use k-means, or fewer columns";
        check_work(&[rows, points.columns, count], advice)?;

        // Landmarks need only cover the points, so one short run will do.
        let landmarks = Solver::new(context, points, count, self.seed).best_of(1, count, 10)?;
        let nearest = landmarks.labels(context, points)?;

        // Renumbering drops any landmark that is nearest to no point.
        let nodes = Partition::by_size(nearest.clone());
        let mut positions: Vec<&[f64]> = vec![&[]; nodes.clusters];
        for (&node, &landmark) in nodes.labels.iter().zip(&nearest) {
            positions[node] = &landmarks.positions[landmark];
        }

        let distances = Array2::from_shape_fn((nodes.clusters, nodes.clusters), |(i, j)| {
            squared_distance(positions[i], positions[j]).sqrt()
        });
        Ok(Graph {
            distances,
            node_of_point: nodes.labels,
        })
    }

    /// Clusters the points that a graph stands for.
    pub(super) fn cut(&self, context: &Context, graph: Graph) -> Result<Partition, ClusterError> {
        let nodes = graph.distances.nrows();
        let k = self.k.max(1);
        if nodes <= k {
            return Ok(Partition::by_size(graph.node_of_point));
        }

        let mut masses = vec![0.0; nodes];
        for &node in &graph.node_of_point {
            masses[node] += 1.0;
        }

        // More neighbours than an average cluster has members would join every cluster to another.
        let max_neighbors = (nodes / k - 1).max(2);
        let neighbors = self.neighbors.min(max_neighbors).clamp(1, nodes - 1);
        let affinities = affinities(&graph.distances, &masses, neighbors);

        let embedding = embed(context, &affinities, &masses, k)?;
        // Nodes are weighted by their masses, so this clusters the points and not the landmarks.
        let centres = Solver::new(context, &embedding, k, self.seed).best_of(10, k, 100)?;
        let label_of_node = centres.labels(context, &embedding)?;

        let labels = graph.node_of_point.iter().map(|&node| label_of_node[node]);
        Ok(Partition::by_size(labels.collect()))
    }
}

/// Each node as a point whose coordinates are its entries in the `k` leading eigenvectors.
fn embed(
    context: &Context,
    affinities: &Array2<f64>,
    masses: &[f64],
    k: usize,
) -> Result<Blocks, ClusterError> {
    let nodes = masses.len();
    let inverse_root_degrees: Vec<f64> = affinities
        .outer_iter()
        .map(|row| row.sum().sqrt().recip())
        .collect();
    let normalized = Mat::from_fn(nodes, nodes, |i, j| {
        inverse_root_degrees[i] * affinities[[i, j]] * inverse_root_degrees[j]
    });

    // The eigensolver has no checkpoints of its own.
    let Ok(eigen) = context.detached(move || normalized.self_adjoint_eigen(Side::Lower))? else {
        let message = "the graph's eigenvectors did not converge; try other `neighbors`";
        return Err(ClusterError::Refused(message.into()));
    };

    // Eigenvalues ascend, so the leading vectors are the last.
    let embedding = Blocks::new(nodes, k, |node, rank| {
        eigen.U()[(node, nodes - 1 - rank)] * inverse_root_degrees[node]
    });
    Ok(embedding.weighted(masses))
}

/// The spacing of the nodes around one node.
struct Neighborhood {
    /// The distance to its farthest neighbour.
    radius: f64,
    /// The distance to its median neighbour.
    width: f64,
}

impl Neighborhood {
    fn new(distances: ArrayView1<f64>, neighbors: usize) -> Self {
        // The nearest of all is the node itself, so neighbours count from 1.
        let mut distances = distances.to_vec();
        let farthest = nth_least(&mut distances, neighbors);
        let median = nth_least(&mut distances, neighbors.div_ceil(2));

        Self {
            // The slack admits all of the neighbours that tie on a grid, whatever their order.
            radius: farthest * (1.0 + 1e-9),
            width: median.max(MIN_LENGTH),
        }
    }
}

/// The neighbour graph, with Gaussian weights whose width follows the local spacing.
fn affinities(distances: &Array2<f64>, masses: &[f64], neighbors: usize) -> Array2<f64> {
    let neighborhoods: Vec<Neighborhood> = distances
        .outer_iter()
        .map(|row| Neighborhood::new(row, neighbors))
        .collect();
    let mean_distance = distances.mean().unwrap_or(0.0).max(MIN_LENGTH);

    Array2::from_shape_fn(distances.dim(), |(i, j)| {
        if i == j {
            // The points of one node are each other's neighbours.
            return masses[i] * (masses[i] - 1.0);
        }

        let distance = distances[[i, j]];
        let pairs = masses[i] * masses[j];
        let background = BACKGROUND_AFFINITY * pairs / (1.0 + (distance / mean_distance).powi(2));

        // A link counts in full only if each node has the other for a neighbour.
        let a = &neighborhoods[i];
        let b = &neighborhoods[j];
        let links = u8::from(distance <= a.radius) + u8::from(distance <= b.radius);
        if links == 0 {
            return background;
        }

        // A remote node keeps the tie that one point would have: enough that a stray point joins
        // its neighbours, and too little to hold a crowd.
        let of_all_pairs = pairs * (-distance * distance / (a.width * b.width)).exp();
        let of_one_point = (-(distance / a.width.max(b.width)).powi(2)).exp();
        background + 0.5 * f64::from(links) * of_all_pairs.max(of_one_point)
    })
}
