//! Which facts about some runs go with a failure or a cluster, beyond chance.
//!
//! `targets` says which runs are hits, each `fact` offers its best split of the runs, and `splits` says
//! how often chance would do as well. `ranking` allows for the number of facts that were tried.

mod fact;
mod ranking;
mod splits;
mod targets;

pub use ranking::associations;
pub use targets::Question;
