//! From traces to points, from points to clusters, and from clusters to the formulas that name
//! them.
//!
//! ```text
//! traces --project--> Points --cluster--> Clusters --formula, classify, to_json
//!    |                                       ^
//!    +-------------discover, learn-----------+
//! ```
//!
//! | Folder | Its one job |
//! |---|---|
//! | `clusterers` | Groups rows of numbers. It knows no logic |
//! | `behaviours` | Which traces behave alike and which stand apart, with no labels |
//! | `projection` | Each trace's place on a template's grid, and the boundaries of validity domains |
//! | `naming` | Formulas that pick out a group of traces |
//! | `sentence` | A formula in English |
//! | `clustering` | `Clusters`: groups with their formulas, and the questions that they answer |
//! | `discovery` | `discover`, `learn` and `anomalies` on real traces: it samples them for the searches, and measures what those find |
//! | `falsification` | The input on which a simulator breaks a formula |
//! | `saved` | The `.clusters` file |
//! | `statistics` | What some traces hold, before any formula |
//! | `tables` | Sorts, filters, joins and groups any result, and finds the facts that go with it |
//!
//! A `span` argument is where a function's own errors stand. With no script it is
//! `Span::default()`.

mod behaviours;
mod clusterers;
mod clustering;
mod discovery;
pub mod falsification;
mod grammar;
mod induction;
mod named_term;
mod naming;
mod projection;
mod saved;
mod sentence;
mod statistics;
pub mod tables;
#[cfg(test)]
mod tests;

pub use clusterers::{Covariance, Dtw, Gmm, KMeans, Method, OneClassSvm, Scaling, Spectral};
#[cfg(test)]
pub use clustering::Predictions;
pub use clustering::{
    Clusters, Coordinates, Representatives, Shape, cluster, cluster_table, cluster_traces,
};
pub use discovery::{
    Anomalies, Anomaly, Candidates, DiscoverOptions, LearnOptions, MAX_K, MAX_SIGNALS, anomalies,
    discover, label_next, learn,
};
pub use named_term::NamedTerm;
pub use naming::{Description, Instance};
pub use projection::{Fronts, MAX_STEPS, Points, boundary, domain, project, tightest};
#[cfg(test)]
pub use projection::{Projection, Tightest, Verdicts};
pub use sentence::sentence;
pub use statistics::{Moments, Sampler, moments, samples, snapshot, step_response, summary};
