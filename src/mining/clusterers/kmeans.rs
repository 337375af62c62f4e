//! k-means, by Lloyd's iteration from several k-means++ starts.
//!
//! Each round gives every point to its nearest centre, and then moves each centre to the mean of
//! its points. Neither step can raise the *inertia*, the sum of squared distances.
//!
//! ```text
//! points 0, 1, 10, 11     centres      groups            inertia
//! round 1                 0, 1         {0} {1, 10, 11}   181
//! round 2                 0, 7.33      {0, 1} {10, 11}   21.6
//! round 3                 0.5, 10.5    {0, 1} {10, 11}   1
//! ```
//!
//! On many points the starts are tried on a sample, and only the best is refined on them all.
//!
//! Lloyd, "Least Squares Quantization in PCM", 1982.

use std::ops::Range;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::blocks::Blocks;
use super::limits::{ClusterError, check_options, check_work};
use super::partition::Partition;
use super::seeding::{Centres, coreset, kmeans_plus_plus};
use super::strips::{Argmin, Strip, squared_distances};
use crate::base::context::{Cancelled, Context};
use crate::base::simd::vectorized;

/// Lloyd's iteration stops when the inertia falls by less than this share.
const TOLERANCE: f64 = 1e-5;

#[derive(Clone, Debug)]
pub struct KMeans {
    pub k: usize,
    pub restarts: usize,
    pub iterations: usize,
    pub seed: u64,
}

impl KMeans {
    pub fn new(k: usize) -> Self {
        Self {
            k,
            restarts: 10,
            iterations: 300,
            seed: 0,
        }
    }

    pub(super) fn partition(
        &self,
        context: &Context,
        points: &Blocks,
    ) -> Result<Partition, ClusterError> {
        let k = self.k.clamp(1, points.len);
        let restarts = self.restarts.max(1);
        check_options(k, restarts, self.iterations)?;

        // Each restart runs on the sample, and only the best on all points.
        let rows = points.len + restarts * points.len.min(sample_size(k));
        check_work(
            &[rows, points.columns, k, self.iterations.clamp(10, 100)],
            "ask for a smaller `k` or fewer `restarts`, or cluster fewer points",
        )?;

        let mut solver = Solver::new(context, points, k, self.seed);
        let mut centres = solver.best_of(restarts, k, self.iterations)?;
        if solver.sample.is_some() {
            // So far these centres have seen only the sample.
            centres.refine(context, points, self.iterations)?;
        }
        Ok(Partition::by_size(centres.labels(context, points)?))
    }
}

/// The number of points that starts are tried on.
pub fn sample_size(k: usize) -> usize {
    (32 * k).max(8192)
}

/// A seeded source of k-means solutions for one set of points.
pub struct Solver<'a> {
    context: &'a Context,
    points: &'a Blocks,
    sample: Option<Blocks>,
    rng: Xoshiro256PlusPlus,
}

impl<'a> Solver<'a> {
    pub fn new(context: &'a Context, points: &'a Blocks, max_k: usize, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let size = sample_size(max_k);
        let sample = (points.len > size).then(|| coreset(points, size, &mut rng));
        Self {
            context,
            points,
            sample,
            rng,
        }
    }

    /// The solution of least inertia among some `runs`, with at most `k` centres.
    pub fn best_of(
        &mut self,
        runs: usize,
        k: usize,
        iterations: usize,
    ) -> Result<Centres, Cancelled> {
        Ok(self.each_best_of(1, runs, k, iterations)?.swap_remove(0))
    }

    /// What `count` calls of `best_of` would give.
    pub fn each_best_of(
        &mut self,
        count: usize,
        runs: usize,
        k: usize,
        iterations: usize,
    ) -> Result<Vec<Centres>, Cancelled> {
        // Only seeding draws random numbers, so only it must go in turn.
        let mut starts = Vec::new();
        for _ in 0..count {
            starts.push(self.starts(runs, k)?);
        }

        starts
            .into_par_iter()
            .with_max_len(1)
            .map(|starts| self.best_refinement(starts, iterations))
            .collect()
    }

    fn starts(&mut self, runs: usize, k: usize) -> Result<Vec<Start>, Cancelled> {
        let mut starts = vec![self.start(k)?];
        // Once every point is a centre, no run can do better.
        while starts.len() < runs && starts[starts.len() - 1].centres.inertia > 0.0 {
            starts.push(self.start(k)?);
        }
        Ok(starts)
    }

    fn start(&mut self, k: usize) -> Result<Start, Cancelled> {
        let context = self.context;
        let points = self.sample.as_ref().unwrap_or(self.points);
        let mut centres = kmeans_plus_plus(context, points, Vec::new(), k, &mut self.rng)?;

        // If the sample ran out of distinct points, it may have missed some.
        let needs_all_points = centres.inertia == 0.0 && self.sample.is_some();
        if needs_all_points {
            centres = kmeans_plus_plus(context, self.points, centres.positions, k, &mut self.rng)?;
        }
        Ok(Start {
            centres,
            needs_all_points,
        })
    }

    /// Of equal refinements it gives the first.
    fn best_refinement(
        &self,
        mut starts: Vec<Start>,
        iterations: usize,
    ) -> Result<Centres, Cancelled> {
        starts
            .par_iter_mut()
            .with_max_len(1)
            .try_for_each(|start| {
                let sample = self.sample.as_ref().filter(|_| !start.needs_all_points);
                let points = sample.unwrap_or(self.points);
                start.centres.refine(self.context, points, iterations)
            })?;

        let mut best = starts.remove(0).centres;
        for start in starts {
            if start.centres.inertia < best.inertia {
                best = start.centres;
            }
        }
        Ok(best)
    }
}

/// Seeded centres, before Lloyd's iteration.
struct Start {
    centres: Centres,
    needs_all_points: bool,
}

impl Centres {
    /// The index of each point's nearest centre.
    pub fn labels(&self, context: &Context, points: &Blocks) -> Result<Vec<usize>, Cancelled> {
        points.map_points(context, &|block| self.nearest(block).labels())
    }

    fn nearest(&self, block: &[Strip]) -> Argmin {
        vectorized(
            #[inline(always)]
            || {
                let mut nearest = Argmin::EMPTY;
                for (label, centre) in self.positions.iter().enumerate() {
                    nearest.offer(label, &squared_distances(block, centre));
                }
                nearest
            },
        )
    }

    /// Lloyd's iteration, until the inertia all but stops falling.
    fn refine(
        &mut self,
        context: &Context,
        points: &Blocks,
        iterations: usize,
    ) -> Result<(), Cancelled> {
        let mut previous = f64::INFINITY;
        for _ in 0..iterations {
            let totals = points.sum_chunks(context, &|blocks| self.totals(points, blocks))?;
            self.inertia = totals[0];
            if self.inertia == 0.0 {
                // Averaging equal points could only add rounding.
                break;
            }

            let of_centres = totals[1..].chunks(points.columns + 1);
            for (centre, totals) in self.positions.iter_mut().zip(of_centres) {
                // A centre that is nearest to no point stays where it is.
                let weight = totals[0];
                if weight > 0.0 {
                    for (x, sum) in centre.iter_mut().zip(&totals[1..]) {
                        *x = sum / weight;
                    }
                }
            }

            if self.inertia > previous * (1.0 - TOLERANCE) {
                break;
            }
            previous = self.inertia;
        }
        Ok(())
    }

    /// The inertia, and then for each centre its points' weight and the sum of each column.
    fn totals(&self, points: &Blocks, blocks: Range<usize>) -> Vec<f64> {
        let width = points.columns + 1;
        let mut totals = vec![0.0; 1 + self.positions.len() * width];

        for index in blocks {
            let block = points.block(index);
            let weights = points.weights(index);
            let nearest = self.nearest(block);
            totals[0] += Strip(std::array::from_fn(|i| nearest.costs[i] * weights[i])).sum();

            for (i, (label, weight)) in nearest.labels().iter().zip(&weights.0).enumerate() {
                let totals = &mut totals[1 + label * width..][..width];
                totals[0] += weight;
                for (total, column) in totals[1..].iter_mut().zip(block) {
                    *total += weight * column[i];
                }
            }
        }
        totals
    }
}
