//! Searches a template's grid. This part does not know how a monitor is made.
//!
//! A *point* is a rank on each axis. Rank 0 is the strongest value and higher ranks are weaker,
//! so a formula that holds at a point holds at every point above it.
//!
//! The searches that an export also needs are written against `Executor`, so a script runs the very
//! definition that an export compiles.

mod axis;
mod bisection;
mod boundary;
mod defined;
mod distances;
pub mod executor;
mod interior;
mod lex;
mod line;
mod oracle;
mod probe;
mod ranges;
mod ranking;
mod scan;
mod space;
#[cfg(any(test, feature = "python"))]
mod survey;
#[cfg(test)]
mod tests;
mod weighted;

pub use axis::{Axis, NEVER};
pub use bisection::{bisect, gallop};
pub use boundary::boundary;
pub use defined::check_defined;
pub use interior::may_be_nan_inside;
pub use line::least_rank;
pub use oracle::{Known, Oracle, Tighten};
pub use probe::Probe;
pub use ranking::Ranking;
pub use space::Space;
#[cfg(feature = "python")]
pub use survey::{Facts, Survey};
pub use weighted::Scratch;
