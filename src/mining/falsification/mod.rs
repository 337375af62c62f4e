//! Finds an input on which a simulator breaks a formula, by driving its robustness below zero.
//!
//! ```text
//! Falsifier --attempt--> the caller's simulator --record--> Falsifier
//!     |                                                         |
//!   search -> descent -> moves, surrogate      examiner, parts <+
//! ```
//!
//! The caller runs the simulator, so one search serves a Python function and a command.

mod descent;
mod examiner;
mod falsifier;
mod inputs;
mod moves;
mod parts;
mod search;
mod surrogate;
#[cfg(test)]
mod tests;

pub use falsifier::Falsifier;
#[cfg(feature = "python")]
pub use falsifier::{Attempt, MAX_BUDGET};
pub use inputs::Input;
