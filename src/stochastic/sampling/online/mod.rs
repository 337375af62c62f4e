//! Formulas checked on a long run as it goes, so that its rows can be dropped.
//!
//! Only time 0 is asked for. So each outermost operator is a running maximum or minimum, and the
//! engines need give only its operands, one stretch of rows at a time:
//!
//! ```text
//! G[0, 100] (x > 0 -> F[0, 5] y > 0)      with rows up to time 30
//!
//! the operand is known up to 25, and its least value so far is 3
//! so the robustness lies from -inf to 3, and no row before 25 is needed again
//! ```
//!
//! Once the two bounds meet, the rest of the run can change nothing. The plain twin is the monitor
//! of the whole run.

mod plan;
mod rows;
mod standing;
#[cfg(test)]
mod tests;
mod watch;

pub use plan::Plan;
pub use watch::{Watch, Watched};
