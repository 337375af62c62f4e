//! Numerical clustering. Rows are points and all values are finite; nothing here knows of logic.
//!
//! Every method is seeded, and gives the same bits on any number of threads.
//! `docs/clusterers.md` describes the methods and their limits.

mod blocks;
mod dtw;
mod em;
mod embedding;
mod expectation;
mod gaussians;
mod kmeans;
mod limits;
mod maximization;
mod merging;
mod method;
mod metrics;
mod mixture;
mod nearest;
mod partition;
mod sampling;
mod scaler;
mod seeding;
mod spectral;
mod strips;
mod svm;
#[cfg(test)]
mod tests;
mod ties;
mod warping;

pub use dtw::Dtw;
pub use embedding::Embedding;
pub use gaussians::Covariance;
pub use kmeans::KMeans;
pub use limits::ClusterError;
pub use method::Method;
pub use metrics::{Contingency, silhouette};
pub use mixture::Gmm;
pub use nearest::References;
pub use partition::{BicScore, Partition, groups_of, labels_of};
pub use sampling::even_sample;
pub use scaler::{Bounds, ColumnScale, Scaling};
pub use spectral::Spectral;
pub use svm::OneClassSvm;
pub use warping::Warping;
