//! Continuous-time Markov chains: models, their exact simulation, and formulas checked on their
//! runs. This part knows nothing of a script's syntax.

mod files;
mod histogram;
mod horizon;
mod model;
mod plain;
pub mod random;
mod run;
mod sampler;
mod simulate;
mod statistics;

pub use files::Language;
pub use histogram::{Bin, Histogram};
pub use horizon::check_bounded;
pub use model::{Instance, Model, Parameter, Reaction, Setting, Species, mass_action};
pub use run::{Limits, Paths, Recipe, Setup, State, Stop, in_blocks};
pub use sampler::{Axis, Outcome, Point, Sampler};
pub use simulate::simulate;
pub use statistics::{Tally, Test};
#[cfg(test)]
pub use {horizon::Clock, model::Values, model::number_of, run::Simulator};
