//! The weighted traces that formulas are fitted to, and the F1 of a formula on them.
//!
//! A *position* is an index into the sample.

use crate::mining::clusterers::even_sample;

/// The sample has about this many traces.
const SAMPLE_SIZE: usize = 2000;

const MIN_PER_GROUP: usize = 8;

pub struct Sample {
    pub(super) traces: Vec<usize>,
    /// How many traces each stands for.
    weights: Vec<f64>,
}

impl Sample {
    /// Takes from each group by its size. Each group's members must be in order.
    ///
    /// The sample has all of `required`, such as the traces on the edges of clusters.
    pub fn stratified(groups: &[Vec<usize>], required: &[usize]) -> Self {
        let total: usize = groups.iter().map(Vec::len).sum();
        let mut traces = Vec::new();
        let mut weights = Vec::new();

        for group in groups {
            // A small group gets more than its share, or its formula would rest on a trace or two.
            let proportional = SAMPLE_SIZE * group.len() / total.max(1);
            let floor = (SAMPLE_SIZE / (4 * groups.len())).max(MIN_PER_GROUP);
            let indices = even_sample(group.len(), proportional.max(floor));

            let mut taken: Vec<usize> = indices.map(|index| group[index]).collect();
            let required = required.iter();
            taken.extend(required.filter(|trace| group.binary_search(trace).is_ok()));
            taken.sort_unstable();
            taken.dedup();

            // Weights undo the uneven shares, so that an F1 here estimates that on all traces.
            let weight = group.len() as f64 / taken.len() as f64;
            traces.extend(taken);
            weights.resize(traces.len(), weight);
        }
        Self { traces, weights }
    }
}

/// The part of a sample that a formula should accept.
pub struct Target {
    /// What each position adds to a tally.
    tallies: Vec<Tally>,
    member_weight: f64,
}

/// The weight of some accepted traces.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    members: f64,
    all: f64,
}

impl Tally {
    #[inline]
    pub fn with(self, more: Self) -> Self {
        Self {
            members: self.members + more.members,
            all: self.all + more.all,
        }
    }

    /// Itself or nothing, with no branch to mispredict.
    #[inline]
    fn only_if(self, condition: bool) -> Self {
        let factor = f64::from(u8::from(condition));
        Self {
            members: self.members * factor,
            all: self.all * factor,
        }
    }

    #[inline]
    pub fn without(self, part: Self) -> Self {
        Self {
            members: self.members - part.members,
            all: self.all - part.all,
        }
    }
}

impl Target {
    /// `is_member` is asked by a trace's own index, not by its position.
    pub fn new(sample: &Sample, is_member: impl Fn(usize) -> bool) -> Self {
        let each = sample.traces.iter().zip(&sample.weights);
        let tallies = each.map(|(&trace, &weight)| Tally {
            members: if is_member(trace) { weight } else { 0.0 },
            all: weight,
        });
        let mut target = Self {
            tallies: tallies.collect(),
            member_weight: 0.0,
        };
        target.member_weight = target.tally(&vec![true; target.len()]).members;
        target
    }

    pub fn len(&self) -> usize {
        self.tallies.len()
    }

    /// What each position adds to a tally, which is nothing unless it is accepted.
    pub fn tallies(&self, is_accepted: &[bool]) -> impl Iterator<Item = Tally> {
        let each = self.tallies.iter().zip(is_accepted);
        each.map(|(tally, &is_accepted)| tally.only_if(is_accepted))
    }

    pub fn tally(&self, is_accepted: &[bool]) -> Tally {
        self.tallies(is_accepted)
            .fold(Tally::default(), Tally::with)
    }

    #[inline]
    pub fn f1(&self, accepted: Tally) -> f64 {
        2.0 * accepted.members / (accepted.all + self.member_weight).max(f64::MIN_POSITIVE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_restore_each_groups_size() {
        let groups = [Vec::from_iter(0..9990), Vec::from_iter(9990..10_000)];
        let sample = Sample::stratified(&groups, &[1234]);
        assert!(sample.traces.contains(&1234));
        assert!(sample.traces.ends_with(&groups[1]));

        let large = Target::new(&sample, |trace| trace < 9990);
        assert!((large.member_weight - 9990.0).abs() < 1e-6);

        let everything = large.tally(&vec![true; large.len()]);
        assert!((large.f1(everything) - 2.0 * 9990.0 / 19_990.0).abs() < 1e-9);
    }
}
