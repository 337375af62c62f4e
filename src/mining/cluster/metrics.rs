//! Measures of a clustering: against known classes, and on its own.

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::blocks::Blocks;
use super::{Partition, even_sample};

/// The silhouette compares every pair of points, so it looks at no more than this many.
const SILHOUETTE_SAMPLE: usize = 2000;

pub struct Contingency {
    /// The number of points in each cluster (row) and class (column).
    pub counts: Array2<usize>,
}

impl Contingency {
    /// Clusters and classes are both numbered from 0.
    pub fn new(clusters: &[usize], classes: &[usize]) -> Self {
        let count = |labels: &[usize]| labels.iter().max().map_or(0, |last| last + 1);
        let mut counts = Array2::zeros((count(clusters), count(classes)));
        for (&cluster, &class) in clusters.iter().zip(classes) {
            counts[[cluster, class]] += 1;
        }
        Self { counts }
    }

    /// The share of points that are of their cluster's commonest class.
    pub fn purity(&self) -> f64 {
        let commonest = self
            .counts
            .outer_iter()
            .map(|row| row.fold(0, |most, &n| n.max(most)));
        match self.counts.sum() {
            0 => 1.0,
            total => commonest.sum::<usize>() as f64 / total as f64,
        }
    }

    /// Agreement on which pairs belong together: 1 for the same partition, and about 0 by chance.
    pub fn adjusted_rand_index(&self) -> f64 {
        let pairs = |&n: &usize| n as f64 * (n as f64 - 1.0) / 2.0;
        let pairs_along = |axis| {
            self.counts
                .sum_axis(Axis(axis))
                .iter()
                .map(pairs)
                .sum::<f64>()
        };
        let in_both: f64 = self.counts.iter().map(pairs).sum();
        let (in_cluster, in_class) = (pairs_along(1), pairs_along(0));
        if in_both == in_cluster && in_both == in_class {
            return 1.0;
        }
        let expected = in_cluster * in_class / pairs(&self.counts.sum());
        (in_both - expected) / (in_cluster.midpoint(in_class) - expected)
    }
}

/// The mean of (b - a) / max(a, b), where a is a point's mean distance to the rest of its cluster
/// and b that to the nearest other cluster. A point alone scores 0, and so does a single cluster.
pub fn silhouette(points: ArrayView2<f64>, labels: &[usize]) -> f64 {
    let rows: Vec<usize> =
        even_sample(points.nrows().min(labels.len()), SILHOUETTE_SAMPLE).collect();
    let Partition {
        labels, clusters, ..
    } = Partition::by_size(rows.iter().map(|&row| labels[row]).collect());
    let (points, _) = Blocks::normalized(points.select(Axis(0), &rows).view());
    if clusters < 2 || points.columns == 0 {
        return 0.0;
    }
    let mut sizes = vec![0.0; clusters];
    labels.iter().for_each(|&label| sizes[label] += 1.0);
    let score = |(row, &own): (usize, &usize)| {
        let mut totals = vec![0.0; clusters];
        for (squared, &label) in points.distances(&points.point(row)).iter().zip(&labels) {
            totals[label] += squared.sqrt();
        }
        let within = totals[own] / (sizes[own] - 1.0);
        let others = (0..clusters).filter(|&other| other != own);
        let between = others
            .map(|other| totals[other] / sizes[other])
            .fold(f64::MAX, f64::min);
        if sizes[own] == 1.0 || within == between {
            return 0.0;
        }
        (between - within) / between.max(within)
    };
    let scores: Vec<f64> = labels
        .par_iter()
        .enumerate()
        .with_min_len(256)
        .map(score)
        .collect();
    scores.iter().sum::<f64>() / scores.len() as f64
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_small_table_by_hand() {
        let table = Contingency::new(&[0, 0, 0, 1, 1, 1], &[0, 0, 1, 1, 2, 2]);
        assert_eq!(table.counts, array![[2, 1, 0], [0, 1, 2]]);
        assert_eq!(table.purity(), 4.0 / 6.0);
        assert!((table.adjusted_rand_index() - 8.0 / 33.0).abs() < 1e-15);
    }

    #[test]
    fn equal_partitions_agree_fully_however_trivial() {
        for labels in [&[][..], &[0], &[0, 0, 0], &[0, 1, 2]] {
            let table = Contingency::new(labels, labels);
            assert_eq!((table.purity(), table.adjusted_rand_index()), (1.0, 1.0));
        }
        assert_eq!(
            Contingency::new(&[0, 0, 0], &[0, 1, 2]).adjusted_rand_index(),
            0.0
        );
    }

    #[test]
    fn silhouettes_by_hand() {
        let points = array![[0.0], [1e300], [4e300]];
        let expected = (3.0 / 4.0 + 2.0 / 3.0) / 3.0;
        assert!((silhouette(points.view(), &[0, 0, 1]) - expected).abs() < 1e-15);
        assert_eq!(silhouette(points.view(), &[0, 0, 0]), 0.0);
        assert_eq!(silhouette(Array2::zeros((4, 2)).view(), &[0, 0, 1, 1]), 0.0);
        assert_eq!(silhouette(Array2::zeros((0, 2)).view(), &[]), 0.0);
    }

    #[test]
    fn the_sample_sees_clusters_that_take_turns() {
        let labels: Vec<usize> = (0..8000).map(|row| row % 2).collect();
        let points = Array2::from_shape_fn((8000, 1), |(row, _)| labels[row] as f64);
        assert_eq!(silhouette(points.view(), &labels), 1.0);
    }
}
