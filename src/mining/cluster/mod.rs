//! Numerical clustering. Rows are points and all values are finite; nothing here knows of logic.
//!
//! Every method is seeded, and gives the same bits on any number of threads.
//! `docs/clusterers.md` describes the methods and their limits.

mod blocks;
mod dtw;
mod expectation;
mod kmeans;
mod metrics;
mod mixture;
mod scaler;
mod spectral;
mod svm;
#[cfg(test)]
mod tests;
mod ties;

use std::cmp::Reverse;

use ndarray::ArrayView2;

use blocks::Blocks;
pub use dtw::{Dtw, partition_series};
pub use kmeans::KMeans;
pub use metrics::{Contingency, silhouette};
pub use mixture::{Covariance, Gmm, Score};
pub use scaler::{Scaler, Scaling};
pub use spectral::Spectral;
pub use svm::OneClassSvm;

#[derive(Clone, Debug)]
pub enum Method {
    Gmm(Gmm),
    KMeans(KMeans),
    Spectral(Spectral),
    OneClassSvm(OneClassSvm),
}

#[derive(Clone, Debug)]
pub struct Partition {
    /// In `0..clusters`, none unused: the largest cluster first, and ties by first member.
    pub labels: Vec<usize>,
    pub clusters: usize,
    /// Each size that was tried, when a mixture chose its own.
    pub scores: Vec<Score>,
}

/// A job refused before it starts. The message says what to do instead.
#[derive(Clone, Debug)]
pub struct TooLarge(pub String);

/// Groups the rows of `points`.
///
/// `resolution[j]` is the grid step of column `j` in the units of `points`, or 0 when unknown.
pub fn partition(
    points: ArrayView2<f64>,
    resolution: &[f64],
    method: &Method,
) -> Result<Partition, TooLarge> {
    let (blocks, frame) = Blocks::normalized(points);
    if blocks.columns == 0 {
        // Nothing varies, so every method would say the same.
        return Ok(Partition::by_size(vec![0; points.nrows()]));
    }
    match method {
        Method::Gmm(gmm) => gmm.partition(&blocks, &frame, resolution),
        Method::KMeans(kmeans) => kmeans.partition(&blocks),
        Method::Spectral(spectral) => spectral.partition(&blocks),
        Method::OneClassSvm(svm) => svm.partition(&blocks, &frame),
    }
}

impl Partition {
    fn by_size(mut labels: Vec<usize>) -> Self {
        let mut sizes = vec![0usize; labels.iter().max().map_or(0, |last| last + 1)];
        let mut order = Vec::new();
        for &label in &labels {
            if sizes[label] == 0 {
                order.push(label);
            }
            sizes[label] += 1;
        }
        order.sort_by_key(|&label| Reverse(sizes[label]));
        let mut ranks = vec![0; sizes.len()];
        for (rank, &label) in order.iter().enumerate() {
            ranks[label] = rank;
        }
        labels.iter_mut().for_each(|label| *label = ranks[*label]);
        Self {
            labels,
            clusters: order.len(),
            scores: Vec::new(),
        }
    }
}

impl TooLarge {
    fn check_count(count: usize, limit: usize, what: &str, advice: &str) -> Result<(), Self> {
        if count <= limit {
            return Ok(());
        }
        Err(Self(format!(
            "{count} {what} are more than the limit of {limit}; {advice}"
        )))
    }

    /// Refuses a job of more than a few minutes, given the factors of its count of vector steps.
    fn check_work(factors: &[usize], advice: &str) -> Result<(), Self> {
        const LIMIT: f64 = 5e11;
        let work: f64 = factors.iter().map(|&factor| factor as f64).product();
        if work <= LIMIT {
            return Ok(());
        }
        Err(Self(format!(
            "this clustering needs about {work:.1e} steps, and the limit is {LIMIT:.0e}; {advice}"
        )))
    }

    /// The limits that mixtures and k-means share.
    fn check_options(k: usize, restarts: usize, iterations: usize) -> Result<(), Self> {
        Self::check_count(k, 1000, "clusters", "ask for a smaller `k`")?;
        Self::check_count(restarts, 1000, "restarts", "10 are usually enough")?;
        Self::check_count(iterations, 100_000, "iterations", "100 are usually enough")
    }
}

/// At most `limit` indices below `len`, one from each of `limit` equal stretches.
///
/// The place in each stretch follows the golden ratio, since a fixed stride would see only one
/// class of rows that take turns.
pub fn even_sample(len: usize, limit: usize) -> impl Iterator<Item = usize> {
    let count = len.min(limit);
    (0..count).map(move |stretch| {
        let (start, end) = (stretch * len / count, (stretch + 1) * len / count);
        start + ((stretch as f64 * 0.618_033_988_749_895).fract() * (end - start) as f64) as usize
    })
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
