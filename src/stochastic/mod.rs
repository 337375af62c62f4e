//! Continuous-time Markov chains: models, their exact simulation, and formulas checked on their
//! runs. This part knows nothing of a script's syntax.

mod horizon;
mod model;
mod plain;
mod random;
mod run;
mod sampler;
mod statistics;

pub use horizon::check_bounded;
pub use model::{Instance, Model, Parameter, Reaction, Setting, Species, mass_action};
pub use run::Limits;
pub use sampler::{Axis, Outcome, Sampler, in_blocks};
pub use statistics::Tally;
