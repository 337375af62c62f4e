//! The best split of some runs by one fact, and how likely chance alone is to give one as good.
//!
//! Each level of the fact has some runs, of which some are *hits*, such as failures. A fact with many
//! levels offers many splits, and the best of many looks good by chance. So each pays for its search.
//!
//! - **A set of levels.** The j levels with the highest share of hits are given Fisher's exact test.
//!   Its p is multiplied by the number of sets of j levels, and by a weight for trying each j.
//! - **A threshold.** Every cut between two levels is scored by its likelihood ratio. Neighbouring cuts
//!   score nearly alike, so multiplying would be too harsh. Instead the runs are dealt in order, and the
//!   probability of each number of hits so far is carried along, until it scores as well as the best cut.
//!
//! ```text
//! 4 failures in 20 runs                              Fisher's p    sets     weight    p
//! 1 of 2 firmwares has them all, in 4 runs           0.0002        2        1         0.0004
//! 4 of 20 serial numbers have them all, in 4 runs    0.0002        4,845    40        1
//! ```

use std::ops::{Add, Sub};

use statrs::function::factorial::ln_binomial;

/// Dealing the runs takes a step for each run and each number of hits.
const MAX_DEALING_STEPS: usize = 5_000_000;

/// Below this the probabilities that dealing carries would underflow, and a bound is as good.
const LEAST_DEALT_LN_P: f64 = -500.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub runs: usize,
    pub hits: usize,
}

#[derive(Debug, PartialEq)]
pub enum Side {
    Levels(Vec<usize>),
    /// This level and those after it.
    From(usize),
    /// The levels before this one.
    Before(usize),
}

pub struct Split {
    /// The side with the greater share of hits.
    pub side: Side,
    pub inside: Tally,
    /// The logarithm of the chance of so good a split, if the fact had nothing to do with the hits.
    pub ln_p: f64,
}

/// There must be two levels, and none without runs.
pub fn best_set(levels: &[Tally]) -> Split {
    let all = total(levels);
    let count = levels.len();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|a, b| {
        let by_share = levels[*b].share().total_cmp(&levels[*a].share());
        by_share.then(levels[*b].runs.cmp(&levels[*a].runs))
    });

    let mut inside = Tally::default();
    let mut best = None;
    for size in 1..count {
        inside = inside + levels[order[size - 1]];
        // A set and the rest are one split, so small and large sets have the same small weight.
        let weight = set_weight(size.min(count - size), count);
        let ln_p = ln_fisher(inside, all) + ln_binomial(count as u64, size as u64) + weight.ln();
        if best.is_none_or(|(_, _, least)| ln_p < least) {
            best = Some((size, inside, ln_p));
        }
    }

    let (size, inside, ln_p) = best.unwrap_or_default();
    order.truncate(size);
    order.sort_unstable();
    Split {
        side: Side::Levels(order),
        inside,
        ln_p: ln_p.min(0.0),
    }
}

/// The reciprocals of the weights of all sizes add up to at most 1.
fn set_weight(smaller_side: usize, levels: usize) -> f64 {
    match levels {
        2 | 3 => (levels - 1) as f64,
        _ => (2 * smaller_side * (smaller_side + 1)) as f64,
    }
}

/// The levels are in order. There must be two, and none without runs.
pub fn best_threshold(levels: &[Tally]) -> Split {
    let all = total(levels);
    let scorer = Scorer::new(all);

    let mut before = Tally::default();
    let mut best = (1, levels[0]);
    for cut in 1..levels.len() {
        before = before + levels[cut - 1];
        if scorer.score(before) > scorer.score(best.1) {
            best = (cut, before);
        }
    }

    let (cut, before) = best;
    let (side, inside) = if before.share() > all.share() {
        (Side::Before(cut), before)
    } else {
        (Side::From(cut), all - before)
    };

    // By Chernoff's bound, each side of each cut scores this well with a chance of at most e^-score.
    let score = scorer.score(before);
    let bound = (2.0 * (levels.len() - 1) as f64).ln() - score;
    let steps = all.runs * all.hits.min(all.runs - all.hits);
    let ln_p = if steps <= MAX_DEALING_STEPS && bound > LEAST_DEALT_LN_P {
        scorer.chance_of(score, levels).ln()
    } else {
        bound
    };
    Split {
        side,
        inside,
        ln_p: ln_p.min(0.0),
    }
}

struct Scorer {
    all: Tally,
    /// n ln n, for each n up to the number of runs.
    n_ln_n: Vec<f64>,
}

impl Scorer {
    fn new(all: Tally) -> Self {
        let counts = (0..=all.runs).map(|n| n as f64);
        Self {
            all,
            n_ln_n: counts.map(|n| n * n.max(1.0).ln()).collect(),
        }
    }

    /// The logarithm of the likelihood ratio of a split that has these runs on one side.
    fn score(&self, side: Tally) -> f64 {
        self.entropy(self.all) - self.entropy(side) - self.entropy(self.all - side)
    }

    fn entropy(&self, Tally { runs, hits }: Tally) -> f64 {
        self.n_ln_n[runs] - self.n_ln_n[hits] - self.n_ln_n[runs - hits]
    }

    /// The probability that some cut scores this well, if the hits fall on the runs at random.
    fn chance_of(&self, score: f64, levels: &[Tally]) -> f64 {
        const ROUNDING: f64 = 1e-9;

        // Hits and misses score alike, so the fewer are counted.
        let marks = self.all.hits.min(self.all.runs - self.all.hits);
        let scorer = Self::new(Tally {
            hits: marks,
            ..self.all
        });

        let mut by_marks = vec![0.0; marks + 1];
        by_marks[0] = 1.0;
        let mut dealt = 0;
        let mut reached = 0.0;
        for level in &levels[..levels.len() - 1] {
            for _ in 0..level.runs {
                deal(&mut by_marks, self.all.runs - dealt);
                dealt += 1;
            }
            for (hits, probability) in by_marks.iter_mut().enumerate() {
                if *probability > 0.0
                    && scorer.score(Tally { runs: dealt, hits }) >= score - ROUNDING
                {
                    reached += std::mem::take(probability);
                }
            }
        }
        reached
    }
}

/// Moves the probability of each number of marks on by one of the runs that are left.
fn deal(by_marks: &mut [f64], runs_left: usize) {
    let marks = by_marks.len() - 1;
    for so_far in (0..marks).rev() {
        let moved = by_marks[so_far] * ((marks - so_far) as f64 / runs_left as f64);
        by_marks[so_far] -= moved;
        by_marks[so_far + 1] += moved;
    }
}

/// The logarithm of the chance that so many runs, drawn at random, have at least so many hits.
fn ln_fisher(inside: Tally, all: Tally) -> f64 {
    let misses = all.runs - all.hits;
    let ln_first = ln_binomial(all.hits as u64, inside.hits as u64)
        + ln_binomial(misses as u64, (inside.runs - inside.hits) as u64)
        - ln_binomial(all.runs as u64, inside.runs as u64);

    // The side has at least its share of hits, so the terms fall, and soon add nothing.
    let mut term = 1.0;
    let mut sum = 1.0;
    for hits in inside.hits..inside.runs.min(all.hits) {
        term *= ((all.hits - hits) * (inside.runs - hits)) as f64
            / ((hits + 1) * (misses + hits + 1 - inside.runs)) as f64;
        sum += term;
        if term < sum * f64::EPSILON {
            break;
        }
    }
    ln_first + sum.ln()
}

pub fn total(levels: &[Tally]) -> Tally {
    levels.iter().copied().fold(Tally::default(), Tally::add)
}

impl Tally {
    pub fn share(self) -> f64 {
        self.hits as f64 / self.runs as f64
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            runs: self.runs + other.runs,
            hits: self.hits + other.hits,
        }
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            runs: self.runs - other.runs,
            hits: self.hits - other.hits,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every way for some hits to fall on the runs of levels of these sizes.
    fn every_deal(sizes: &[usize], hits: u32) -> Vec<Vec<Tally>> {
        let runs: usize = sizes.iter().sum();
        let mut deals = Vec::new();
        for mut bits in (0..1u32 << runs).filter(|bits| bits.count_ones() == hits) {
            let mut levels = Vec::new();
            for &runs in sizes {
                let hits = (bits & ((1 << runs) - 1)).count_ones() as usize;
                levels.push(Tally { runs, hits });
                bits >>= runs;
            }
            deals.push(levels);
        }
        deals
    }

    /// Each deal's p, and the share of all deals whose p is as small.
    fn stated_and_counted(deals: &[Vec<Tally>], best: fn(&[Tally]) -> Split) -> Vec<(f64, f64)> {
        let stated: Vec<f64> = deals.iter().map(|deal| best(deal).ln_p.exp()).collect();
        let pairs = stated.iter().map(|p| {
            let as_small = stated.iter().filter(|other| **other <= p + 1e-9).count();
            (*p, as_small as f64 / deals.len() as f64)
        });
        pairs.collect()
    }

    const SIZES: [&[usize]; 4] = [&[1; 11], &[5, 6], &[3, 1, 4, 2, 2], &[4, 4, 3]];

    #[test]
    fn the_p_of_a_threshold_is_the_share_of_deals_that_do_as_well() {
        for sizes in SIZES {
            for hits in [1, 4, 8] {
                for (stated, counted) in
                    stated_and_counted(&every_deal(sizes, hits), best_threshold)
                {
                    assert!(
                        (stated - counted).abs() < 1e-9,
                        "{sizes:?}: {stated}, {counted}"
                    );
                }
            }
        }
    }

    #[test]
    fn the_p_of_a_set_is_never_too_small() {
        for sizes in SIZES {
            for hits in [1, 4, 8] {
                for (stated, counted) in stated_and_counted(&every_deal(sizes, hits), best_set) {
                    assert!(stated > counted - 1e-9, "{sizes:?}: {stated}, {counted}");
                }
            }
        }
    }

    #[test]
    fn two_levels_get_twice_the_p_of_fishers_test() {
        let split = best_set(&[Tally { runs: 16, hits: 0 }, Tally { runs: 4, hits: 4 }]);
        assert_eq!(split.side, Side::Levels(vec![1]));
        assert!((split.ln_p.exp() - 2.0 / 4845.0).abs() < 1e-12);
    }
}
