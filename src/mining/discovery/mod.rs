//! Behaviours with no template given: clusters, classes and anomalies, each named by a formula.
//!
//! ```text
//! Traces --sampling--> Panel --behaviours, induction--> rules --calibration--> formulas
//! ```
//!
//! The searches see only a panel, which is a copy of some traces on one regular clock. So whatever
//! is reported of a formula is measured here, by the engine on the traces themselves.
//!
//! `pooled` does the same jobs with a user's own templates in place of the grammar.

mod anomalies;
mod calibration;
mod candidates;
mod discover;
mod holdout;
mod labels;
mod learn;
mod pooled;
mod progress;
mod sampling;
#[cfg(test)]
mod tests;

pub use anomalies::{Anomalies, Anomaly, anomalies};
pub use candidates::Candidates;
pub use discover::{DiscoverOptions, MAX_K, discover};
pub use labels::label_next;
pub use learn::{LearnOptions, learn};
pub use sampling::MAX_SIGNALS;
