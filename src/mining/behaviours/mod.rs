//! Which traces behave alike and which stand apart, with no labels and no template.
//!
//! No one distance suits all data: behaviours may differ in level, in timing, in shape or in
//! texture. So traces are compared in several *views*, and each view says only which traces are
//! neighbours. That needs no common unit, and one clear view is not drowned by the others.
//!
//! ```text
//! Panel --views--> neighbour graphs --cuts--> partitions --induction--> Groupings
//!            \---> distances to neighbours, and a broken rule --------> Anomalies
//! ```
//!
//! | File | Its one job |
//! |---|---|
//! | `curves` | A signal's samples, standardized and with no gaps |
//! | `quantiles`, `network` | Summaries of a curve that ignore exact timing, and the sorting that they need |
//! | `views`, `scaling` | The distances between traces |
//! | `graph` | Each trace's nearest neighbours, and the clusters that they suggest |
//! | `relevance` | The signals that are worth comparing |
//! | `cuts` | Partitions of the graphs, ranked |
//! | `valleys` | Whether clusters are distinct, and so how many there are |
//! | `margins` | Whether rules part their clusters clearly |
//! | `groupings` | Partitions with the rules that name them |
//! | `anomalies`, `breaches` | How strange each trace is, and the rule that it breaks |

mod anomalies;
mod breaches;
mod curves;
mod cuts;
mod graph;
mod groupings;
mod margins;
mod network;
mod quantiles;
mod relevance;
mod scaling;
#[cfg(test)]
mod tests;
mod valleys;
mod views;

pub use anomalies::{MAX_REFERENCES, anomalies};
pub use groupings::{Grouping, MAX_TRACES as MAX_GROUPED, groupings};
pub use relevance::MAX_SIGNALS as MAX_VIEWED_SIGNALS;
