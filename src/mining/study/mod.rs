//! The steps of logical clustering, and the values that they leave: projections, then clusters.

mod clusters;
mod coordinates;
mod discover;
mod domain;
#[cfg(feature = "python")]
mod fixed;
mod inspect;
mod learn;
mod moments;
mod naming;
mod points;
mod pool;
mod saved;
mod separation;
mod subjects;
mod summary;
#[cfg(feature = "python")]
pub mod survey;
mod version1;
mod views;

pub use clusters::{Clusters, Shape};
pub use coordinates::Coordinates;
pub use discover::{Candidates, Discovery};
pub use domain::{Fronts, boundaries, domain, tightest};
pub use inspect::Representatives;
pub use learn::Learning;
pub use moments::{Moments, moments};
pub use points::{MOST_STEPS, Points, Projection};
pub use pool::instantiate;
pub use summary::summary;
