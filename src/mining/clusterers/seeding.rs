//! Where k-means starts: greedy k-means++, and on many points a weighted sample to try starts on.
//!
//! k-means++ draws each new centre with probability proportional to its squared distance from the
//! centres so far, so centres tend to land in different clusters. The greedy form draws a few
//! candidates each time, and keeps the one that leaves the least inertia.
//!
//! ```text
//! points                     0    1    10    11
//! first centre, at random    0
//! squared distances          0    1   100   121     10 or 11 is drawn 221 times in 222
//! with 10 as well            0    1     0     1     the inertia is 2
//! ```
//!
//! Arthur and Vassilvitskii, "k-means++: The Advantages of Careful Seeding", 2007. The sample is
//! that of Bachem, Lucic and Krause, "Scalable k-Means Clustering via Lightweight Coresets", 2018.

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::blocks::Blocks;
use super::strips::{BLOCK, Strip, squared_distances};
use crate::base::context::{Cancelled, Context};
use crate::base::simd::{lesser, vectorized};

/// Fewer than this are not worth handing to another thread.
const POINTS_PER_TASK: usize = 1 << 14;

pub struct Centres {
    pub positions: Vec<Vec<f64>>,
    /// The sum of squared distances, as of the last assignment. It is zero when every point is a
    /// centre.
    pub inertia: f64,
}

/// Adds centres to `positions` until there are `k`.
///
/// It stops early when every point is a centre, so ties give fewer clusters rather than empty ones.
pub fn kmeans_plus_plus(
    context: &Context,
    points: &Blocks,
    mut positions: Vec<Vec<f64>>,
    k: usize,
    rng: &mut Xoshiro256PlusPlus,
) -> Result<Centres, Cancelled> {
    if positions.is_empty() {
        // With no centre to be far from, the first goes by weight alone.
        let weights = (0..points.block_count()).map(|block| *points.weights(block));
        let first = Costs::new(weights.collect()).draw(rng);
        positions.push(points.point(first));
    }

    // The three buffers trade places, so that no candidate allocates.
    let mut costs = Costs::new(vec![Strip::splat(f64::INFINITY); points.block_count()]);
    let mut trial = costs.clone();
    let mut best = costs.clone();
    for centre in &positions {
        trial.set_with_centre(&costs, points, centre);
        std::mem::swap(&mut costs, &mut trial);
    }

    // This is scikit-learn's number of draws for each centre.
    let candidates = 2 + (k as f64).ln() as usize;
    while positions.len() < k && costs.total > 0.0 {
        context.checkpoint()?;

        let mut chosen = None;
        for _ in 0..candidates {
            let candidate = points.point(costs.draw(rng));
            trial.set_with_centre(&costs, points, &candidate);
            if chosen.is_none() || trial.total < best.total {
                std::mem::swap(&mut best, &mut trial);
                chosen = Some(candidate);
            }
        }

        std::mem::swap(&mut costs, &mut best);
        positions.extend(chosen);
    }

    Ok(Centres {
        positions,
        inertia: costs.total,
    })
}

/// About `size` weighted points that stand for all of `points`, whose weights must be equal.
pub fn coreset(points: &Blocks, size: usize, rng: &mut Xoshiro256PlusPlus) -> Blocks {
    let mut expected_draws = points.squared_distances_to(&points.mean());
    let total: f64 = expected_draws.iter().sum();
    let mean_distance = (total / points.len as f64).max(f64::MIN_POSITIVE);
    let rate = 0.5 * size as f64 / points.len as f64;

    // Half go by count and half by distance, so that a small, remote cluster is still seen.
    expected_draws
        .par_chunks_mut(POINTS_PER_TASK)
        .for_each(|distances| {
            for distance in distances {
                *distance = rate * (1.0 + *distance / mean_distance);
            }
        });

    // Lay the points' expected draws end to end, and draw once at random from each unit of that
    // line.
    let mut rows = Vec::new();
    let mut weights = Vec::new();
    let mut reached = 0.0;
    let mut passed = 0;
    'draws: loop {
        let draw = rows.len() as f64 + rng.random::<f64>();
        // This loop calls nothing, so that the sum stays in a register.
        while reached <= draw {
            let Some(next) = expected_draws.get(passed) else {
                break 'draws;
            };
            reached += next;
            passed += 1;
        }
        if reached.is_nan() {
            break;
        }
        rows.push(passed - 1);
        weights.push(1.0 / expected_draws[passed - 1]);
    }

    points.select(&rows).weighted(&weights)
}

/// Each point's share of the inertia, with subtotals that make drawing a point quick.
#[derive(Clone)]
struct Costs {
    of_points: Vec<Strip>,
    of_blocks: Vec<f64>,
    total: f64,
}

impl Costs {
    fn new(of_points: Vec<Strip>) -> Self {
        let of_blocks: Vec<f64> = of_points.iter().map(Strip::sum).collect();
        Self {
            total: of_blocks.iter().sum(),
            of_points,
            of_blocks,
        }
    }

    /// Becomes what `before` would be with one more centre.
    fn set_with_centre(&mut self, before: &Self, points: &Blocks, centre: &[f64]) {
        vectorized(
            #[inline(always)]
            || {
                for (block, costs) in self.of_points.iter_mut().enumerate() {
                    let mut lowered = squared_distances(points.block(block), centre);
                    let others = points.weights(block).iter().zip(&before.of_points[block].0);
                    for (cost, (weight, &before)) in lowered.iter_mut().zip(others) {
                        *cost = lesser(*cost * weight, before);
                    }

                    self.of_blocks[block] = lowered.sum();
                    *costs = lowered;
                }
            },
        );
        self.total = self.of_blocks.iter().sum();
    }

    /// A point, with probability proportional to its cost.
    fn draw(&self, rng: &mut Xoshiro256PlusPlus) -> usize {
        let mut remaining = rng.random::<f64>() * self.total;
        // Finding the block first takes 64 times fewer steps than passing over every point.
        let block = spend(&self.of_blocks, &mut remaining);
        block * BLOCK + spend(&self.of_points[block].0, &mut remaining)
    }
}

/// Takes costs from `remaining` in turn, and returns the index of the first that it cannot cover.
fn spend(costs: &[f64], remaining: &mut f64) -> usize {
    // If rounding carries the draw past the end, the last index with any cost is taken.
    let mut found = 0;
    for (index, &cost) in costs.iter().enumerate() {
        if cost > 0.0 {
            found = index;
            if *remaining < cost {
                break;
            }
            *remaining -= cost;
        }
    }
    found
}
