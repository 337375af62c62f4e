//! Runs of a small model that take their events side by side, one run in each lane of a vector.
//!
//! A single run waits on each event before it can start the next. Many runs do not wait on each
//! other, and their draws and rates take a few wide instructions. Each does the arithmetic of
//! `model/plain.rs` in the same order, so it is the run that it would be alone.
//!
//! ```text
//! lane 0   0 0 0 0 0 0 0 0 0 0 0 | 0 0     A run leaves its lane if its next step cannot be taken,
//! lane 1   1 1 1 3 3 3 3 5 5 5 . |         and the next run moves in. Once few are left, each goes
//! lane 2   2 2 2 2 2 4 4 4 4 . . |         on by itself. So does one that has met a fault.
//! ```

mod flock;
mod history;
mod lanes;
mod states;
#[cfg(test)]
mod tests;
mod wiring;

pub use flock::Flock;
pub use lanes::LANES;
pub use wiring::Wiring;
