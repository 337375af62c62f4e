//! Continuous-time Markov chains, and what a step of one means. As `logic` is for formulas, this
//! part is below both engines, and knows nothing of a script's syntax.

mod actions;
mod builder;
mod clock;
mod draw;
mod dynamics;
mod echelon;
mod event;
mod fast;
mod files;
mod gillespie;
mod horizon;
mod instance;
mod limits;
mod network;
mod places;
pub mod plain;
mod poisson;
mod policy;
pub mod random;
mod reaction;
mod signals;
mod spread;
mod state;
mod stepper;

pub use builder::{Change, Constancy, ModelBuilder, mass_action};
pub use clock::Clock;
pub use draw::Distribution;
#[cfg(test)]
pub use draw::Draw;
pub use dynamics::{Dynamics, Halt};
pub use echelon::Echelon;
#[cfg(test)]
pub use event::{Condition, Event};
pub use event::{Timetable, Trigger};
pub use fast::FixedChange;
pub use files::{Language, ModelFile};
pub use horizon::{check_bounded, reach, unbounded};
#[cfg(test)]
pub use instance::Values;
pub use instance::{Instance, Setting};
pub use network::{Fast, Model, Places, Reward, Role};
#[cfg(test)]
pub use network::{Parameter, Species};
pub use policy::{Chart, Control, Decision, Feature, Policy, Provenance};
pub use reaction::{Amount, Reaction, Update, indicator};
pub use state::{Goal, Paths, Recipe, Setup, State, Stop, differ};
pub use stepper::Stepper;
