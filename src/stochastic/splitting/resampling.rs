//! Splits the runs that lead, and merges those that lag, so that each level has as many as the next.
//!
//! A run's level is the total weight of the runs that do at least as well: the probability of
//! getting that far. Its share of the runs is its weight over its level, which spreads the runs evenly
//! over the logarithm of the level. No threshold is chosen, and runs that tie share a level.
//!
//! ```text
//! cost     weight   level   share   of 9 runs
//! 1        0.01     0.01    1       3           splits into three of weight 0.0033
//! 2        0.09     0.1     0.9     2.7
//! 3, 3, …  0.1 × 9  1       0.1     0.3 each    merge in threes, into runs of weight 0.3
//! ```
//!
//! A split divides a weight, and a merge gives the sum to one run that is drawn by weight. Both keep
//! the expected weight of every path, so no choice of costs can bias an estimate. They are the moves
//! of the weighted ensemble (Huber and Kim, Weighted-Ensemble Brownian Dynamics Simulations for
//! Protein Association Reactions, 1996), on levels that adapt as those of multilevel splitting do.

use crate::stochastic::model::random::Stream;

/// A run is left alone while it deserves from `1 / LEEWAY` to `LEEWAY` copies, since every split
/// and merge adds noise.
const LEEWAY: f64 = 2.0;

/// What a run whose verdict is settled gets of its share. It is kept only for the monitor to confirm.
const SETTLED_SHARE: f64 = 0.1;

/// What the ranking by costs gives out, beside a second ranking's 1.
const PLAIN_SHARE: f64 = 0.4;

#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub cost: f64,
    /// What a second ranking goes by. With no such ranking it is the cost.
    pub score: f64,
    pub weight: f64,
}

impl Standing {
    pub fn is_settled(&self) -> bool {
        self.cost == 0.0 || self.cost.is_infinite()
    }
}

/// What becomes of one run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fate {
    pub copies: usize,
    /// Of each copy.
    pub weight: f64,
}

#[derive(Clone, Copy)]
pub struct Allocation {
    /// About how many runs there are to be.
    pub runs: usize,
    /// Levels far below this cannot add much to the probability, so they get few runs.
    pub floor: f64,
}

/// A fate for each of some runs.
pub fn resample(runs: &[Standing], allocation: Allocation, stream: &mut Stream) -> Vec<Fate> {
    let mut fates: Vec<Fate> = Vec::with_capacity(runs.len());
    let mut light = Vec::new();
    for (index, (run, copies)) in runs.iter().zip(deserved(runs, allocation)).enumerate() {
        let whole_copies = if copies >= LEEWAY {
            copies.round()
        } else {
            1.0
        };
        fates.push(Fate {
            copies: whole_copies as usize,
            weight: run.weight / whole_copies,
        });
        if copies < 1.0 / LEEWAY {
            light.push(Merged {
                survivor: index,
                deserved: copies,
                fair_weight: run.weight / copies,
            });
        }
    }

    // A success that merged with a run that has yet to succeed could be lost.
    let (successes, others) = light
        .into_iter()
        .partition(|it| runs[it.survivor].cost == 0.0);
    merge_neighbours(successes, &mut fates, stream);
    merge_neighbours(others, &mut fates, stream);
    fates
}

fn merge_neighbours(mut light: Vec<Merged>, fates: &mut [Fate], stream: &mut Stream) {
    light.sort_by(|a, b| a.fair_weight.total_cmp(&b.fair_weight));

    // The survivor of the merges so far, while it deserves too little to stand alone.
    let mut merging: Option<Merged> = None;
    for next in light {
        merging = match merging {
            // A leader that merged with a far heavier run would nearly always be lost.
            Some(earlier) if next.fair_weight <= LEEWAY * earlier.fair_weight => {
                Some(earlier.merge(next, fates, stream)).filter(|it| it.deserved < 0.75)
            }
            _ => Some(next),
        };
    }
}

/// How many copies each run deserves. Each ranking gives out shares, so a poor one costs only those.
fn deserved(runs: &[Standing], allocation: Allocation) -> Vec<f64> {
    let mut shares = vec![0.0; runs.len()];
    add_shares(&mut shares, runs, allocation, |run| run.cost);
    if runs.iter().any(|it| it.score != it.cost) {
        shares.iter_mut().for_each(|share| *share *= PLAIN_SHARE);
        add_shares(&mut shares, runs, allocation, |run| run.score);
    }

    // Once every run is settled, there is no call for more of them.
    let total = shares.iter().sum::<f64>().max(1.0);
    for share in &mut shares {
        *share *= allocation.runs as f64 / total;
    }
    shares
}

fn add_shares(
    shares: &mut [f64],
    runs: &[Standing],
    allocation: Allocation,
    key: fn(&Standing) -> f64,
) {
    let mut ranked: Vec<(f64, usize)> = runs.iter().map(key).zip(0..).collect();
    ranked.sort_by(|(a, _), (b, _)| a.total_cmp(b));

    let mut level = allocation.floor;
    for tied in ranked.chunk_by(|(a, _), (b, _)| a == b) {
        level += tied.iter().map(|(_, run)| runs[*run].weight).sum::<f64>();
        for (_, run) in tied {
            let factor = if runs[*run].is_settled() {
                SETTLED_SHARE
            } else {
                1.0
            };
            shares[*run] += factor * runs[*run].weight / level;
        }
    }
}

#[derive(Clone, Copy)]
struct Merged {
    survivor: usize,
    deserved: f64,
    /// The weight at which a run of this level deserves one copy.
    fair_weight: f64,
}

impl Merged {
    fn merge(self, other: Self, fates: &mut [Fate], stream: &mut Stream) -> Self {
        let own_weight = fates[self.survivor].weight;
        let weight = own_weight + fates[other.survivor].weight;
        let [survivor, lost] = match stream.uniform() * weight < own_weight {
            true => [self.survivor, other.survivor],
            false => [other.survivor, self.survivor],
        };

        fates[survivor].weight = weight;
        fates[lost].copies = 0;
        Self {
            survivor,
            deserved: self.deserved + other.deserved,
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_run_keeps_its_weight_on_average_and_the_total_is_exact() {
        const DRAWS: u64 = 4000;

        // There are ties, runs that are settled, and weights over several orders of magnitude.
        let costs = [
            0.0,
            0.0,
            1.0,
            2.0,
            2.0,
            3.0,
            3.0,
            3.0,
            3.0,
            3.0,
            f64::INFINITY,
        ];
        let weights = [
            1e-6, 2e-6, 1e-3, 1e-3, 0.02, 0.01, 0.02, 0.01, 0.03, 0.7, 0.2,
        ];
        let runs: Vec<Standing> = std::iter::zip(costs, weights)
            .map(|(cost, weight)| Standing {
                cost,
                score: cost,
                weight,
            })
            .collect();
        let allocation = Allocation {
            runs: 12,
            floor: 0.0,
        };

        let mut means = vec![0.0; runs.len()];
        for draw in 0..DRAWS {
            let fates = resample(&runs, allocation, &mut Stream::new(1, draw));
            assert!(fates[2].copies > 1 && fates.iter().any(|it| it.copies == 0));

            let kept: Vec<f64> = fates
                .iter()
                .map(|it| it.copies as f64 * it.weight)
                .collect();
            assert!((kept.iter().sum::<f64>() - weights.iter().sum::<f64>()).abs() < 1e-12);
            for (mean, weight) in means.iter_mut().zip(kept) {
                *mean += weight / DRAWS as f64;
            }
        }
        for (mean, weight) in means.iter().zip(weights) {
            assert!((mean / weight - 1.0).abs() < 0.12, "{mean} for {weight}");
        }
    }
}
