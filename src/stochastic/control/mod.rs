//! Finds the policy under which a formula is most likely.
//!
//! ```text
//! reachability, listing -> exact    what each action is worth, where the states can be listed
//! episodes, probes -> critic        or else what it seems to be worth, on simulated runs
//! tree                              either becomes a decision tree, which `learner` improves in rounds
//! chart, saved                      a policy for a picture, and in a file
//! ```

mod chart;
mod critic;
mod episodes;
mod exact;
mod learner;
mod listing;
mod probes;
mod reachability;
mod saved;
mod scale;
mod tree;

pub use chart::charts;
pub use exact::solve;
pub use learner::Learner;
pub use scale::Scale;
