//! From projections to clusters, and the formulas that name them.

pub mod cluster;
pub mod describe;
pub mod study;
