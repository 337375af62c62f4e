//! Continuous-time Markov chains, and what a step of one means. As `logic` is for formulas, this
//! part is below both engines, and knows nothing of a script's syntax.

mod files;
mod gillespie;
mod horizon;
mod network;
pub mod plain;
pub mod random;
mod state;
mod stepper;

pub use files::Language;
pub use horizon::{Clock, check_bounded, reach, unbounded};
#[cfg(test)]
pub use network::number_of;
pub use network::{Instance, Model, Parameter, Reaction, Setting, Species, Values, mass_action};
pub use state::{Paths, Recipe, Setup, State, Stop};
pub use stepper::Stepper;
