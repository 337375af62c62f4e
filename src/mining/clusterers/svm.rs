//! The one-class support vector machine, which splits points into inliers and outliers.
//!
//! With the Gaussian kernel K, it minimizes αᵀKα subject to 0 ≤ α ≤ 1 and Σα = νn. The *score* of a
//! point x is Σ αᵢ K(xᵢ, x). At the optimum there is a level such that points with a lower score
//! have α = 1, so at most a share ν of the points lie below it: those are the outliers.
//!
//! Sequential minimal optimization (SMO) gets there by moving weight between two points at a time:
//! to the point of least score that has room, from the one where the move gains most. A move
//! levels the two scores, unless an α reaches a bound first.
//!
//! ```text
//! a and b are close (K = 0.9), c is far from both (K = 0), and Σα = 2.5
//!
//!                         α                   scores
//! start                   1      1     0.5    1.9    1.9    0.5
//! 0.5 from b to c         1      0.5   1      1.45   1.4    1       c has no more room
//! 0.25 from a to b        0.75   0.75  1      1.425  1.425  1       c is below the level
//! ```
//!
//! Schölkopf et al., "Estimating the Support of a High-Dimensional Distribution", 2001. The choice
//! of pairs is that of Fan, Chen and Lin, "Working Set Selection Using Second Order Information for
//! Training Support Vector Machines", 2005.

use pulp::{Arch, Simd, WithSimd};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::blocks::{Blocks, Normalization};
use super::limits::{ClusterError, check_work};
use super::partition::Partition;
use super::strips::{BLOCK, Strip, squared_distances};
use crate::base::context::{Cancelled, Context};
use crate::base::simd::exp_negative;

/// The most points that are fitted, which bounds the kernel matrix.
const SAMPLE_SIZE: usize = 2000;

/// SMO stops when the scores that should be level differ by less than this.
const TOLERANCE: f64 = 1e-4;

const MAX_STEPS: usize = 100_000;

const INLIER: usize = 0;
const OUTLIER: usize = 1;

#[derive(Clone, Debug)]
pub struct OneClassSvm {
    /// An upper bound on the share of outliers.
    pub nu: f64,
    /// The kernel is exp(-gamma × squared distance). `None` takes one over the total variance.
    pub gamma: Option<f64>,
}

impl Default for OneClassSvm {
    fn default() -> Self {
        Self {
            nu: 0.1,
            gamma: None,
        }
    }
}

struct SupportVector {
    alpha: f64,
    point: Vec<f64>,
}

impl OneClassSvm {
    /// Inliers have label 0, even when they are the fewer.
    pub(super) fn partition(
        &self,
        context: &Context,
        points: &Blocks,
        normalization: &Normalization,
    ) -> Result<Partition, ClusterError> {
        // A total below 1 leaves the upper bounds idle, and so has the same solution as 1.
        let size = points.len.min(SAMPLE_SIZE);
        let total = (self.nu * size as f64).max(1.0).min(size as f64);
        check_work(
            &[points.len + size, total as usize + 100, points.columns + 4],
            "lower `nu`, or cluster fewer points",
        )?;

        // The level is fitted on a sample, and then every point is scored against it.
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let rows = rand::seq::index::sample(&mut rng, points.len, size).into_vec();
        let sample = points.select(&rows);

        let gamma = self.normalized_gamma(points, normalization);
        let alphas = smo(context, &sample, gamma, total)?;
        let scores = scores(context, points, &support_vectors(&sample, &alphas), gamma)?;

        // Points on the boundary are inliers, and so are their ties, however SMO rounded.
        let mut level = scores.iter().copied().fold(0.0, f64::max);
        for (&row, &alpha) in rows.iter().zip(&alphas) {
            if alpha < 1.0 {
                level = level.min(scores[row]);
            }
        }
        level -= TOLERANCE;

        let labels: Vec<usize> = scores
            .iter()
            .map(|&score| if score < level { OUTLIER } else { INLIER })
            .collect();
        Ok(Partition {
            clusters: 1 + usize::from(labels.contains(&OUTLIER)),
            labels,
            scores: Vec::new(),
        })
    }

    fn normalized_gamma(&self, points: &Blocks, normalization: &Normalization) -> f64 {
        let gamma = match self.gamma {
            // The caller's gamma is for distances in the caller's units.
            Some(gamma) => gamma * normalization.unit * normalization.unit,
            None => {
                let distances = points.squared_distances_to(&points.mean());
                points.len as f64 / distances.iter().sum::<f64>()
            }
        };

        // An infinite gamma would make NaN of a distance of zero.
        if gamma > 0.0 { gamma.min(1e300) } else { 0.0 }
    }
}

fn support_vectors(points: &Blocks, alphas: &[f64]) -> Vec<SupportVector> {
    let rows = (0..points.len).filter(|&row| alphas[row] > 0.0);
    rows.map(|row| SupportVector {
        alpha: alphas[row],
        point: points.point(row),
    })
    .collect()
}

/// The α of each point. They sum to `total`.
fn smo(context: &Context, points: &Blocks, gamma: f64, total: f64) -> Result<Vec<f64>, Cancelled> {
    // Any feasible start will do, so the first points take all the weight.
    let mut alphas: Vec<f64> = (0..points.len)
        .map(|row| (total - row as f64).clamp(0.0, 1.0))
        .collect();
    let mut scores = scores(context, points, &support_vectors(points, &alphas), gamma)?;
    let mut kernel = KernelMatrix::new(points, gamma);

    for _ in 0..MAX_STEPS {
        context.checkpoint()?;

        let with_room = (0..points.len).filter(|&row| alphas[row] < 1.0);
        let Some(to) = with_room.min_by(|&a, &b| scores[a].total_cmp(&scores[b])) else {
            break;
        };
        kernel.compute_row(context, to)?;
        let Some(transfer) = best_transfer(to, &alphas, &scores, &kernel.rows[to]) else {
            break;
        };
        let from = transfer.from;
        kernel.compute_row(context, from)?;

        // A sum that rounds to just below 1 would seem to have room still.
        let room = 1.0 - alphas[to];
        let step = transfer.ideal_step.min(room).min(alphas[from]);
        alphas[to] = if step == room { 1.0 } else { alphas[to] + step };
        alphas[from] -= step;

        // Only two αs moved, so two rows of the kernel update every score.
        let kernels = kernel.rows[to].iter().zip(&kernel.rows[from]);
        for (score, (to, from)) in scores.iter_mut().zip(kernels) {
            *score += step * (to - from);
        }
    }
    Ok(alphas)
}

/// A move of weight to the point of least score.
struct Transfer {
    from: usize,
    /// The weight that would level the two scores.
    ideal_step: f64,
    /// How far that would lower the objective.
    gain: f64,
}

/// `None` when no point that has weight scores above `to`, which is the optimum.
fn best_transfer(to: usize, alphas: &[f64], scores: &[f64], kernel: &[f64]) -> Option<Transfer> {
    let transfers = (0..alphas.len()).filter_map(|from| {
        let excess = scores[from] - scores[to];
        (alphas[from] > 0.0 && excess > TOLERANCE).then(|| {
            // Between two equal points the objective has no curvature.
            let curvature = (2.0 - 2.0 * kernel[from]).max(1e-12);
            let ideal_step = excess / curvature;
            Transfer {
                from,
                ideal_step,
                gain: excess * ideal_step,
            }
        })
    });
    transfers.max_by(|a, b| a.gain.total_cmp(&b.gain))
}

/// SMO visits few of the rows, so each is empty until it is needed.
struct KernelMatrix<'a> {
    points: &'a Blocks,
    gamma: f64,
    rows: Vec<Vec<f64>>,
}

impl<'a> KernelMatrix<'a> {
    fn new(points: &'a Blocks, gamma: f64) -> Self {
        Self {
            points,
            gamma,
            rows: vec![Vec::new(); points.len],
        }
    }

    fn compute_row(&mut self, context: &Context, row: usize) -> Result<(), Cancelled> {
        if self.rows[row].is_empty() {
            let alone = SupportVector {
                alpha: 1.0,
                point: self.points.point(row),
            };
            self.rows[row] = scores(context, self.points, &[alone], self.gamma)?;
        }
        Ok(())
    }
}

/// Σ α K(vector, x) at every point x.
fn scores(
    context: &Context,
    points: &Blocks,
    support_vectors: &[SupportVector],
    gamma: f64,
) -> Result<Vec<f64>, Cancelled> {
    points.map_points(context, &|block| {
        Arch::new().dispatch(ScoreKernel {
            block,
            support_vectors,
            gamma,
        })
    })
}

struct ScoreKernel<'a> {
    block: &'a [Strip],
    support_vectors: &'a [SupportVector],
    gamma: f64,
}

impl WithSimd for ScoreKernel<'_> {
    type Output = [f64; BLOCK];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let gamma = simd.splat_f64s(self.gamma);
        let mut scores = Strip::splat(0.0);

        for vector in self.support_vectors {
            let alpha = simd.splat_f64s(vector.alpha);
            let distances = squared_distances(self.block, &vector.point);
            let distances = distances.vectors::<S>();

            for (score, &distance) in scores.vectors_mut::<S>().iter_mut().zip(distances) {
                let kernel = exp_negative(simd, simd.mul_f64s(gamma, distance));
                *score = simd.mul_add_e_f64s(alpha, kernel, *score);
            }
        }
        scores.0
    }
}
