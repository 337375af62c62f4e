//! Functions of a model's parameters, learned from noisy runs by Gaussian processes.
//!
//! This part knows nothing of models or formulas: it is handed a sampler. `smooth`, `correct`,
//! `optimize` and `infer` decide where runs are made, `fit` turns them into a `process`, and `fitted` reads it.

mod band;
mod correct;
mod correction;
mod density;
mod design;
mod fit;
mod fitted;
mod forecast;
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
mod ranks;
mod reduced;
mod regression;
mod rounds;
mod rows;
mod sampling;
mod saved;
mod search;
mod smooth;
mod stairs;
mod survey;
#[cfg(test)]
mod tests;

pub use correct::{Correcting, Scores};
pub use design::{grid, grid_side};
pub use fitted::{Averaged, Estimate, Guidance, MAX_POINTS, MAX_RUNS, Surface};
pub use infer::{Estimated, Estimation};
pub use optimize::{Best, Check, Optimization};
pub use posterior::Marginal;
pub use prior::{Distribution, Prior};
pub use probit::Trials;
pub use ranges::{MAX_DIMENSIONS, Range, Scale, values};
pub use regression::Direction;
pub use rows::{Row, Rows};
pub use sampling::{Moments, Outcomes, Sampler, Summary, Visit};
pub use smooth::Smoothing;
pub use stairs::{Rounding, Stairs};
