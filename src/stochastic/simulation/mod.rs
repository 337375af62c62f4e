//! Runs of a model on either engine.

mod blocks;
mod circuit;
mod crew;
mod failure;
mod leaping;
mod limits;
mod lockstep;
mod method;
#[cfg(test)]
mod random_models;
mod recorded;
mod simulator;
mod snapshots;
mod steering;
mod tables;

pub use blocks::{in_blocks, in_blocks_of};
#[cfg(feature = "python")]
pub use crew::Maker;
pub use crew::{Commission, Crew, MAX_ORDERED, Order};
pub use limits::{Limits, MAX_EVENTS, MAX_NUMBERS};
pub use lockstep::Flock;
pub use recorded::{Recorded, RunTraces};
pub use simulator::{Progress, Run, RunId, Simulator};
pub use snapshots::Snapshots;
