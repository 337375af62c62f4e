//! Spectral clustering of a given graph, into any number of clusters from one decomposition.
//!
//! `spectral.rs` explains the idea. Here each node's coordinates are also scaled to length 1, and
//! a faint link joins every two nodes, so that a few stray nodes do not get an eigenvector of their
//! own.
//!
//! Ng, Jordan and Weiss, "On Spectral Clustering: Analysis and an Algorithm", 2001.

use faer::{Mat, Side};
use ndarray::{Array2, Axis, s};

use super::blocks::Blocks;
use super::kmeans::Solver;
use super::partition::Partition;
use crate::base::context::{Cancelled, Context};

/// The weight of all the faint links, as a share of that of the graph's own.
const BACKGROUND_SHARE: f64 = 0.01;

const KMEANS_RUNS: usize = 5;
const KMEANS_ITERATIONS: usize = 30;

pub struct Embedding {
    /// The greatest eigenvalues, from 1 down. The next is near 1 too if the graph has a weak link.
    pub eigenvalues: Vec<f64>,
    /// A row for each node, and a column for each eigenvalue.
    coordinates: Array2<f64>,
}

impl Embedding {
    /// `affinities` are symmetric, and not all 0. The cost is cubic and has no checkpoint, so this
    /// is for some hundreds of nodes. `None` if the eigenvectors do not converge.
    pub fn new(affinities: &Array2<f64>, dimensions: usize) -> Option<Self> {
        let nodes = affinities.nrows();
        let linked = affinities + BACKGROUND_SHARE * affinities.mean()?;
        let roots = linked.sum_axis(Axis(1)).mapv(f64::sqrt);
        let normalized = Mat::from_fn(nodes, nodes, |i, j| linked[[i, j]] / (roots[i] * roots[j]));

        // Eigenvalues ascend, so the leading vectors are the last.
        let eigen = normalized.self_adjoint_eigen(Side::Lower).ok()?;
        let leading: Vec<usize> = (0..nodes).rev().take(dimensions).collect();

        Some(Self {
            eigenvalues: leading.iter().map(|&index| eigen.S()[index]).collect(),
            coordinates: Array2::from_shape_fn((nodes, leading.len()), |(node, rank)| {
                eigen.U()[(node, leading[rank])]
            }),
        })
    }

    /// At most `k` clusters, where `k` is from 1 to the number of dimensions.
    pub fn partition(
        &self,
        context: &Context,
        k: usize,
        seed: u64,
    ) -> Result<Partition, Cancelled> {
        // The first eigenvector has no zeros, so no length is 0.
        let coordinates = self.coordinates.slice(s![.., ..k]);
        let lengths = coordinates.map_axis(Axis(1), |row| row.dot(&row).sqrt());
        let points = Blocks::new(lengths.len(), k, |node, rank| {
            coordinates[[node, rank]] / lengths[node]
        });

        let mut solver = Solver::new(context, &points, k, seed);
        let centres = solver.best_of(KMEANS_RUNS, k, KMEANS_ITERATIONS)?;
        Ok(Partition::by_size(centres.labels(context, &points)?))
    }
}
