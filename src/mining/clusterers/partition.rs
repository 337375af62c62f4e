//! What a clusterer gives: a label for each point.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Fewer labels than this are not worth handing to another thread.
const LABELS_PER_TASK: usize = 1 << 14;

#[derive(Clone, Debug)]
pub struct Partition {
    /// In `0..clusters`, none unused: the largest cluster first, and ties by first member.
    pub labels: Vec<usize>,
    pub clusters: usize,
    /// Each size that was tried, when a mixture chose its own.
    pub scores: Vec<BicScore>,
}

/// How well a mixture of `k` components fits. The `.clusters` file stores these fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BicScore {
    pub k: usize,
    /// Summed over the points, in the caller's units, leaving out constant columns.
    pub log_likelihood: f64,
    /// The Bayesian information criterion; less is better.
    pub bic: f64,
}

impl Partition {
    /// Renumbers any labels, so that equal partitions get equal labels.
    pub fn by_size(mut labels: Vec<usize>) -> Self {
        let sizes = Census::of(&labels).sizes;
        let mut order = by_first_member(&labels, &sizes);

        // The sort is stable, so clusters of one size stay in the order of their first members.
        order.sort_by_key(|&label| Reverse(sizes[label]));

        let mut renumbered = vec![0; sizes.len()];
        for (rank, &label) in order.iter().enumerate() {
            renumbered[label] = rank;
        }
        labels
            .par_iter_mut()
            .with_min_len(LABELS_PER_TASK)
            .for_each(|label| *label = renumbered[*label]);

        Self {
            labels,
            clusters: order.len(),
            scores: Vec::new(),
        }
    }
}

/// How often each label occurs, in all and in each task's part.
struct Census {
    sizes: Vec<usize>,
    /// Each may end early, where the later labels do not occur.
    of_parts: Vec<Vec<usize>>,
}

impl Census {
    fn of(labels: &[usize]) -> Self {
        let of_parts: Vec<Vec<usize>> = labels.par_chunks(LABELS_PER_TASK).map(sizes_of).collect();

        let mut sizes = vec![0; of_parts.iter().map(Vec::len).max().unwrap_or(0)];
        for part in &of_parts {
            for (size, count) in sizes.iter_mut().zip(part) {
                *size += count;
            }
        }
        Self { sizes, of_parts }
    }
}

fn sizes_of(labels: &[usize]) -> Vec<usize> {
    let mut sizes = Vec::new();
    for &label in labels {
        if label >= sizes.len() {
            sizes.resize(label + 1, 0);
        }
        sizes[label] += 1;
    }
    sizes
}

/// The labels that occur, in the order in which they first do.
fn by_first_member(labels: &[usize], sizes: &[usize]) -> Vec<usize> {
    let used = sizes.iter().filter(|&&size| size > 0).count();
    let mut is_seen = vec![false; sizes.len()];
    labels
        .iter()
        .copied()
        .filter(|&label| !std::mem::replace(&mut is_seen[label], true))
        .take(used)
        .collect()
}

/// One more than the greatest label.
pub(super) fn label_count(labels: &[usize]) -> usize {
    labels.iter().max().map_or(0, |last| last + 1)
}

/// The indices that have each label, in order.
pub fn groups_of(labels: &[usize]) -> Vec<Vec<usize>> {
    let census = Census::of(labels);
    let mut groups: Vec<Vec<usize>> = census.sizes.iter().map(|&size| vec![0; size]).collect();

    // Each part of the labels gets its own stretch of every group to fill.
    let mut unfilled: Vec<&mut [usize]> = groups.iter_mut().map(Vec::as_mut_slice).collect();
    let mut stretches = Vec::new();
    for sizes in &census.of_parts {
        let each = unfilled.iter_mut().zip(sizes);
        let own = each.flat_map(|(rest, &size)| rest.split_off_mut(..size));
        stretches.push(Vec::from_iter(own.map(|stretch| stretch.iter_mut())));
    }

    let parts = labels.par_chunks(LABELS_PER_TASK).zip(stretches);
    parts.enumerate().for_each(|(part, (labels, mut slots))| {
        for (index, &label) in (part * LABELS_PER_TASK..).zip(labels) {
            if let Some(slot) = slots[label].next() {
                *slot = index;
            }
        }
    });
    groups
}

/// The group that each index is in. Every index up to the greatest must be in one.
pub fn labels_of(groups: &[Vec<usize>]) -> Vec<usize> {
    let mut labels = vec![0; groups.iter().map(Vec::len).sum()];
    for (label, group) in groups.iter().enumerate() {
        for &member in group {
            labels[member] = label;
        }
    }
    labels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_go_by_size_and_then_by_first_member() {
        let found = Partition::by_size(vec![7, 2, 4, 4, 4, 2, 7]);
        assert_eq!(found.labels, [1, 2, 0, 0, 0, 2, 1]);
        assert_eq!(found.clusters, 3);
    }

    #[test]
    fn groups_and_labels_are_inverses() {
        let labels = [1, 0, 2, 0];
        let groups = groups_of(&labels);
        assert_eq!(groups, [vec![1, 3], vec![0], vec![2]]);
        assert_eq!(labels_of(&groups), labels);
    }

    #[test]
    fn labels_of_many_parts_are_grouped_in_order() {
        // Labels 3 and 4 are unused, and the others occur in only some parts.
        let len = 3 * LABELS_PER_TASK + 5;
        let mut labels: Vec<usize> = (0..len)
            .map(|i| i % (1 + i / LABELS_PER_TASK % 3))
            .collect();
        labels[LABELS_PER_TASK] = 5;

        let plain = (0..6).map(|label| Vec::from_iter((0..len).filter(|&i| labels[i] == label)));
        let mut groups = Vec::from_iter(plain);
        assert_eq!(groups_of(&labels), groups);

        groups.retain(|group| !group.is_empty());
        assert_eq!(groups_of(&Partition::by_size(labels).labels), groups);
    }
}
