//! The probability of a rare event, by splitting the runs that come nearest to it.
//!
//! ```text
//! resampling    which runs split and which merge, at one instant
//! lead          a second ranking for that, which a pilot learns
//! design        all that a pilot settles for the ensembles after it
//! ensemble      some weighted runs from start to end, which give one unbiased estimate
//! estimate      as many ensembles as an interval needs
//! ```

mod design;
mod ensemble;
mod estimate;
mod lead;
mod resampling;

pub use ensemble::Splitting;
pub use estimate::{Demand, Ending, Estimate};
