//! Measures of a clustering: against known classes, and on its own.

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::blocks::Blocks;
use super::partition::{Partition, label_count};
use super::sampling::even_sample;
use super::scaler::ColumnScale;

/// The silhouette compares every pair of points, so it looks at no more than this many.
const SILHOUETTE_SAMPLE_SIZE: usize = 2000;

pub struct Contingency {
    /// The number of points in each cluster (row) and class (column).
    pub counts: Array2<usize>,
}

impl Contingency {
    /// Clusters and classes are both numbered from 0.
    pub fn new(clusters: &[usize], classes: &[usize]) -> Self {
        let mut counts = Array2::zeros((label_count(clusters), label_count(classes)));
        for (&cluster, &class) in clusters.iter().zip(classes) {
            counts[[cluster, class]] += 1;
        }
        Self { counts }
    }

    /// The share of points that are of their cluster's commonest class.
    pub fn purity(&self) -> f64 {
        let total = self.counts.sum();
        if total == 0 {
            return 1.0;
        }

        let mut commonest = 0;
        for cluster in self.counts.outer_iter() {
            commonest += cluster.iter().copied().max().unwrap_or(0);
        }
        commonest as f64 / total as f64
    }

    /// Agreement on which pairs belong together: 1 for the same partition, and about 0 by chance.
    ///
    /// Hubert and Arabie, "Comparing Partitions", 1985.
    pub fn adjusted_rand_index(&self) -> f64 {
        let in_both = pairs_within(&self.counts);
        let in_cluster = pairs_within(&self.counts.sum_axis(Axis(1)));
        let in_class = pairs_within(&self.counts.sum_axis(Axis(0)));

        // Two trivial partitions would otherwise give 0 / 0.
        if in_both == in_cluster && in_both == in_class {
            return 1.0;
        }

        let by_chance = in_cluster * in_class / pairs_within(&[self.counts.sum()]);
        (in_both - by_chance) / (in_cluster.midpoint(in_class) - by_chance)
    }
}

/// The number of pairs that share a group, given the groups' sizes.
fn pairs_within<'a>(sizes: impl IntoIterator<Item = &'a usize>) -> f64 {
    let sizes = sizes.into_iter().map(|&size| size as f64);
    sizes.map(|size| size * (size - 1.0) / 2.0).sum()
}

/// The mean of (b - a) / max(a, b), where a is a point's mean distance to the rest of its cluster
/// and b that to the nearest other cluster. A point alone scores 0, and so does a single cluster.
///
/// Rousseeuw, "Silhouettes", 1987.
pub fn silhouette(points: ArrayView2<f64>, labels: &[usize]) -> f64 {
    let len = points.nrows().min(labels.len());
    let rows: Vec<usize> = even_sample(len, SILHOUETTE_SAMPLE_SIZE).collect();

    // Renumbering drops the clusters that the sample missed.
    let partition = Partition::by_size(rows.iter().map(|&row| labels[row]).collect());
    let scales = vec![ColumnScale::IDENTITY; points.ncols()];
    let (points, _) = Blocks::normalized(points.select(Axis(0), &rows).view(), &scales);
    if partition.clusters < 2 || points.columns == 0 {
        return 0.0;
    }

    let mut sizes = vec![0.0; partition.clusters];
    for &label in &partition.labels {
        sizes[label] += 1.0;
    }

    // The sum is taken in order, so that it does not depend on the threads.
    let scores: Vec<f64> = (0..points.len)
        .into_par_iter()
        .with_min_len(256)
        .map(|row| point_silhouette(&points, &partition.labels, &sizes, row))
        .collect();
    scores.iter().sum::<f64>() / scores.len() as f64
}

fn point_silhouette(points: &Blocks, labels: &[usize], sizes: &[f64], row: usize) -> f64 {
    let mut totals = vec![0.0; sizes.len()];
    let distances = points.squared_distances_to(&points.point(row));
    for (squared, &label) in distances.iter().zip(labels) {
        totals[label] += squared.sqrt();
    }

    let own = labels[row];
    let within = totals[own] / (sizes[own] - 1.0);
    let between = (0..sizes.len())
        .filter(|&other| other != own)
        .map(|other| totals[other] / sizes[other])
        .fold(f64::MAX, f64::min);

    // Either case could divide 0 by 0.
    if sizes[own] == 1.0 || within == between {
        return 0.0;
    }
    (between - within) / between.max(within)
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
            assert_eq!(table.purity(), 1.0);
            assert_eq!(table.adjusted_rand_index(), 1.0);
        }

        let opposite = Contingency::new(&[0, 0, 0], &[0, 1, 2]);
        assert_eq!(opposite.adjusted_rand_index(), 0.0);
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
