//! What the outcomes of some runs say of a probability, of robustness and of a mean.

mod beta;
mod histogram;
mod mean;
mod precision;
mod sequential;
mod tally;

pub use histogram::{Bin, Histogram};
pub use mean::Sample;
pub use precision::{Look, Precision};
pub use sequential::{BayesTest, Test, WaldTest};
pub use tally::Tally;
