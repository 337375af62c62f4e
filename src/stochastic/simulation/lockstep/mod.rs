//! Runs of a small model that take their events side by side, one run in each lane of a vector.
//!
//! A single run waits on each event before it can start the next. Many runs do not wait on each
//! other, and their draws and rates take a few wide instructions. Each does the arithmetic of
//! `model/plain.rs` in the same order, so it is the run that it would be alone.
//!
//! ```text
//! run 0   x x x x x x x x | x x x        A lane stays where it is if its next step cannot be taken.
//! run 1   x x x . . . . . |              Once most have stopped, each run goes on by itself. That
//! run 2   x x x x x x . . |              finds its end, or the cause of its fault.
//! ```

mod flock;
mod lanes;
#[cfg(test)]
mod tests;
mod wiring;

pub use flock::Flock;
pub use lanes::LANES;
pub use wiring::Wiring;
