//! Runs of a model on either engine.

mod blocks;
mod circuit;
mod failure;
mod leaping;
mod limits;
mod method;
mod recorded;
mod simulator;
mod snapshots;
mod steering;
mod tables;

pub use blocks::in_blocks;
pub use limits::{Limits, MAX_EVENTS, MAX_NUMBERS};
pub use recorded::{Recorded, RunTraces};
pub use simulator::{Progress, Run, RunId, Simulator};
pub use snapshots::Snapshots;
