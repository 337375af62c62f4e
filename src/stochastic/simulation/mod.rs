//! Runs of a model on either engine.

mod blocks;
mod failure;
mod limits;
mod recorded;
mod simulator;

pub use blocks::in_blocks;
pub use limits::{Limits, MAX_NUMBERS};
pub use recorded::{Recorded, RunTraces};
pub use simulator::{Progress, Run, RunId, Simulator};
