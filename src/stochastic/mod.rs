//! Runs of a model on either engine, formulas checked on them, and their statistics.

mod histogram;
mod logs;
pub mod model;
mod observation;
mod run;
mod sampler;
mod simulate;
mod statistics;
pub mod surface;

pub use histogram::{Bin, Histogram};
pub use logs::{Logs, Recording};
pub use observation::Observation;
#[cfg(test)]
pub use run::Simulator;
pub use run::{Limits, in_blocks};
pub use sampler::{Axis, Outcome, Point, Sampler};
pub use simulate::simulate;
pub use statistics::{Tally, Test};
