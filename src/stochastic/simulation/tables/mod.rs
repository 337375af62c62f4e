//! The direct method for large networks, in which an event costs what it changes.
//!
//! Rates are kept from one event to the next. A dependency graph says which of them an event makes
//! stale, and a tree of sums finds the next reaction in a few steps, as Gibson and Bruck describe
//! (Efficient Exact Stochastic Simulation of Chemical Systems with Many Species and Many Channels,
//! 2000).
//!
//! ```text
//! A -> B @ a A      fires: A and B change, so the first two rates are computed again
//! B -> C @ b B
//! C -> D @ c C      is left alone, as are any thousand others
//! ```
//!
//! Nothing is compiled, so both engines run the same tables. The plain twin is `model::plain`, on
//! the reactions in the order of the tables.

mod dependencies;
mod factors;
mod network;
mod rates;
mod stepper;
#[cfg(test)]
mod tests;
mod tree;

pub use network::Tables;
pub use rates::Rates;
