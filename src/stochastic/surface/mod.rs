//! Functions of a model's parameters, learned from noisy runs by Gaussian processes.
//!
//! This part knows nothing of models or formulas: it is handed a sampler. `smooth`, `optimize` and
//! `infer` decide where runs are made, `fit` turns them into a `process`, and `fitted` reads it.

mod band;
mod design;
mod fit;
mod fitted;
mod importance;
mod infer;
mod kernel;
mod likelihood;
mod normal;
mod optimize;
mod posterior;
mod prior;
mod probit;
mod process;
mod propagation;
mod ranges;
mod regression;
mod rows;
mod sampling;
mod saved;
mod search;
mod smooth;
mod stairs;
#[cfg(test)]
mod tests;

pub use design::{grid, grid_side};
pub use fitted::{Estimate, MAX_POINTS, MAX_RUNS, Surface};
pub use infer::{Estimated, Estimation};
pub use optimize::{Best, Optimization};
pub use posterior::Marginal;
pub use prior::{Distribution, Prior};
pub use probit::Trials;
pub use ranges::{MAX_DIMENSIONS, Range, Scale, values};
pub use rows::{Row, Rows};
pub use sampling::{Moments, Outcomes, Summary, Visit};
pub use smooth::Smoothing;
pub use stairs::{Rounding, Stairs};
