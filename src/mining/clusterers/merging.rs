//! Starts for a mixture whose groups are long and tilted.
//!
//! k-means makes round clusters, so it cuts across long groups that lie side by side, and EM seldom
//! recovers from that. Small pieces, though, each lie within one group. So k-means makes many more
//! pieces than are wanted, and then the two whose union loses the least likelihood are merged, again
//! and again. Pieces in line merge first, since their union is still thin.
//!
//! ```text
//! k-means, k = 2      pieces        merged
//!     b b             c f             a b
//!   a b             b e             a b
//! a a             a d             a b
//! ```
//!
//! Runnalls, "Kullback-Leibler Approach to Gaussian Mixture Reduction", 2007.

use std::f64::consts::FRAC_1_SQRT_2;

use ndarray::{Array1, Array2, Axis};

use super::blocks::Blocks;
use super::gaussians::{Component, Covariance, Mixture};
use super::kmeans::Solver;
use super::maximization::inverse_cholesky;
use super::partition::{Partition, groups_of};
use super::sampling::even_sample;
use super::ties::Ties;
use crate::base::context::{Cancelled, Context};

const MAX_POINTS: usize = 2048;
const PIECES_PER_CLUSTER: usize = 8;
const MAX_PIECES: usize = 64;
const MIN_POINTS_PER_PIECE: usize = 5;
const WHITENING_ROUNDS: usize = 5;
const KMEANS_ITERATIONS: usize = 10;

/// Each merge factors a covariance for every other piece, which is cubic in the columns.
const MAX_COLUMNS: usize = 32;

/// The mean and covariance of some points.
struct Piece {
    /// The share of all points.
    weight: f64,
    mean: Array1<f64>,
    covariance: Array2<f64>,
}

/// Mixtures of every size from `max_k` down to 2, made in two ways. There are none if the points
/// are too few, or the clusters or columns too many.
pub fn merged_starts(
    context: &Context,
    ties: &Ties,
    max_k: usize,
    seed: u64,
) -> Result<Vec<Mixture>, Cancelled> {
    let points = &*ties.spread;
    let rows: Vec<usize> = even_sample(points.len, MAX_POINTS).collect();
    let count = (PIECES_PER_CLUSTER * max_k)
        .min(MAX_PIECES)
        .min(rows.len() / MIN_POINTS_PER_PIECE);
    if max_k < 2 || count < 3 || points.columns > MAX_COLUMNS {
        return Ok(Vec::new());
    }

    let shape = (rows.len(), points.columns);
    let sample = Array2::from_shape_fn(shape, |(row, column)| points.value(rows[row], column));
    let floor = Array2::from_diag(&Array1::from(ties.rounding_variances.clone()));

    // Whitening pulls thin groups apart, but it also magnifies columns of mere noise.
    let (whitened, plain) = rayon::join(
        || whitened_groups(context, &sample, &floor, count, seed),
        || small_groups(context, &sample, count, seed),
    );

    let (whitened, plain) = rayon::join(
        || merge(context, pieces(&sample, &whitened?, &floor), max_k),
        || merge(context, pieces(&sample, &plain?, &floor), max_k),
    );
    Ok(whitened?.into_iter().chain(plain?).collect())
}

fn whitened_groups(
    context: &Context,
    points: &Array2<f64>,
    floor: &Array2<f64>,
    count: usize,
    seed: u64,
) -> Result<Vec<Vec<usize>>, Cancelled> {
    let mut groups = vec![(0..points.nrows()).collect()];
    for _ in 0..WHITENING_ROUNDS {
        // Where the pieces so far are thin, the next ones are cut thinner still.
        if let Some(inverse) = inverse_cholesky(&(pooled(points, &groups) + floor)) {
            groups = small_groups(context, &points.dot(&inverse.t()), count, seed)?;
        }
    }
    Ok(groups)
}

fn small_groups(
    context: &Context,
    points: &Array2<f64>,
    count: usize,
    seed: u64,
) -> Result<Vec<Vec<usize>>, Cancelled> {
    let blocks = Blocks::new(points.nrows(), points.ncols(), |row, column| {
        points[[row, column]]
    });

    let centres =
        Solver::new(context, &blocks, count, seed).best_of(1, count, KMEANS_ITERATIONS)?;
    let partition = Partition::by_size(centres.labels(context, &blocks)?);
    Ok(groups_of(&partition.labels))
}

/// The covariance of the points about the means of their own groups.
fn pooled(points: &Array2<f64>, groups: &[Vec<usize>]) -> Array2<f64> {
    let mut pooled = Array2::zeros((points.ncols(), points.ncols()));
    for piece in groups.iter().map(|group| Piece::of(points, group)) {
        pooled.scaled_add(piece.weight, &piece.covariance);
    }
    pooled
}

fn pieces(points: &Array2<f64>, groups: &[Vec<usize>], floor: &Array2<f64>) -> Vec<Piece> {
    // A few points are flat by chance, so each piece borrows from the spread of them all.
    let pooled = pooled(points, groups);
    let borrowed = points.ncols() as f64 + 1.0;

    let mut pieces = Vec::new();
    for group in groups {
        let share = borrowed / (borrowed + group.len() as f64);
        let mut piece = Piece::of(points, group);
        piece.covariance = piece.covariance * (1.0 - share) + &pooled * share + floor;
        pieces.push(piece);
    }
    pieces
}

/// Merges pieces until two are left, and gives each mixture on the way that has at most `max_k`.
fn merge(
    context: &Context,
    mut pieces: Vec<Piece>,
    max_k: usize,
) -> Result<Vec<Mixture>, Cancelled> {
    // Only the lower triangle is used, and a merged piece takes the lesser of the two indices.
    let mut losses = Array2::from_elem((pieces.len(), pieces.len()), None);
    let mut left: Vec<usize> = (0..pieces.len()).collect();
    let mut mixtures = Vec::new();

    while left.len() > 2 {
        context.checkpoint()?;

        let mut cheapest = [left[0], left[1]];
        let mut least = f64::INFINITY;
        for (place, &b) in left.iter().enumerate() {
            for &a in &left[..place] {
                let loss = *losses[[b, a]].get_or_insert_with(|| pieces[a].loss(&pieces[b]));
                if loss < least {
                    least = loss;
                    cheapest = [a, b];
                }
            }
        }

        let [kept, absorbed] = cheapest;
        pieces[kept] = pieces[kept].union(&pieces[absorbed]);
        left.retain(|&index| index != absorbed);
        losses.row_mut(kept).fill(None);
        losses.column_mut(kept).fill(None);

        if left.len() <= max_k {
            let components: Option<_> = left.iter().map(|&it| pieces[it].component()).collect();
            mixtures.extend(components.map(|components| Mixture {
                covariance: Covariance::Full,
                components,
            }));
        }
    }
    Ok(mixtures)
}

impl Piece {
    fn of(points: &Array2<f64>, group: &[usize]) -> Self {
        let members = points.select(Axis(0), group);
        let count = group.len() as f64;
        let mean = members.sum_axis(Axis(0)) / count;
        let centred = members - &mean;

        Self {
            weight: count / points.nrows() as f64,
            covariance: centred.t().dot(&centred) / count,
            mean,
        }
    }

    fn union(&self, other: &Self) -> Self {
        let weight = self.weight + other.weight;
        let share = other.weight / weight;
        let offset = &other.mean - &self.mean;

        let covariance = Array2::from_shape_fn(self.covariance.dim(), |(i, j)| {
            let within = (1.0 - share) * self.covariance[[i, j]] + share * other.covariance[[i, j]];
            within + share * (1.0 - share) * offset[i] * offset[j]
        });
        Self {
            weight,
            mean: &self.mean + offset * share,
            covariance,
        }
    }

    /// `None` if rounding has made the covariance indefinite.
    fn component(&self) -> Option<Component> {
        let inverse = inverse_cholesky(&self.covariance)?;
        let entries = Covariance::Full.entries(self.mean.len());

        Some(Component {
            base_cost: self.cost() / self.weight - self.weight.ln(),
            mean: self.mean.to_vec(),
            whitening: entries.map(|at| inverse[at] * FRAC_1_SQRT_2).collect(),
        })
    }

    /// The log-likelihood that merging the two would lose.
    fn loss(&self, other: &Self) -> f64 {
        self.union(other).cost() - self.cost() - other.cost()
    }

    /// The negative log-likelihood of its points, but for a constant.
    fn cost(&self) -> f64 {
        inverse_cholesky(&self.covariance).map_or(f64::INFINITY, |inverse| {
            -self.weight * inverse.diag().mapv(f64::ln).sum()
        })
    }
}
