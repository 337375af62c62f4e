//! What makes the coordinates of a view comparable.

use std::hint::select_unpredictable;

use ndarray::{ArrayView1, ArrayViewMut1};

pub enum Scaling {
    Linear {
        mean: f64,
        deviation: f64,
    },
    /// The place among these sorted values, so that heavy tails count for no more than the bulk.
    Rank(Ranks),
}

pub struct Ranks {
    sorted: Vec<f64>,
    /// For each of those, the middle of the ranks of its equals.
    shared: Vec<f64>,
}

impl Scaling {
    pub fn apply(&self, mut values: ArrayViewMut1<f64>) {
        match self {
            Self::Linear { mean, deviation } => values.mapv_inplace(|it| (it - mean) / deviation),
            Self::Rank(ranks) => {
                let ranks = ranks.of(&values.to_vec());
                values.assign(&ArrayView1::from(&ranks));
            }
        }
    }
}

impl Ranks {
    /// There must be a value.
    pub fn new(mut sorted: Vec<f64>) -> Self {
        sorted.sort_unstable_by(f64::total_cmp);

        let mut shared = Vec::with_capacity(sorted.len());
        for equals in sorted.chunk_by(|a, b| a == b) {
            let middle = shared.len() as f64 + equals.len() as f64 / 2.0;
            shared.resize(shared.len() + equals.len(), middle);
        }
        Self { sorted, shared }
    }

    /// The values bisect in step, so that one need not wait for another's comparisons.
    fn of(&self, values: &[f64]) -> Vec<f64> {
        let mut starts = vec![0; values.len()];
        let mut width = self.sorted.len();
        while width > 1 {
            let half = width / 2;
            for (start, &value) in starts.iter_mut().zip(values) {
                let middle = *start + half;
                *start = select_unpredictable(self.sorted[middle] <= value, middle, *start);
            }
            width -= half;
        }

        // Each start is the last that is not above its value, or else the first.
        let ranks = starts.into_iter().zip(values).map(|(start, &value)| {
            let below = start as u32 + u32::from(self.sorted[start] < value);
            select_unpredictable(
                self.sorted[start] == value,
                self.shared[start],
                below.into(),
            )
        });
        ranks.collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn a_rank_counts_the_lesser_values_and_half_of_the_equal_ones() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let values = Vec::from_iter((-1..12).map(f64::from));
        for len in 1..40 {
            let known: Vec<f64> = (0..len).map(|_| rng.random_range(0..10).into()).collect();
            let expected = values.iter().map(|value| {
                let lesser = known.iter().filter(|&it| it < value).count();
                let equal = known.iter().filter(|&it| it == value).count();
                lesser as f64 + equal as f64 / 2.0
            });
            assert_eq!(
                Ranks::new(known.clone()).of(&values),
                Vec::from_iter(expected)
            );
        }
    }
}
