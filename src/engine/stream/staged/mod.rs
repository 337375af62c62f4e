//! Any formula that can be streamed, as one stage for each of its terms and operators.
//!
//! Each *stage* keeps its signal as pieces in a ring, and knows up to which position that signal is
//! settled. A sample settles the atoms up to its own instant. Each later stage then reads the
//! settled pieces that are new to it, so a sample costs a constant time on average.
//!
//! ```text
//! G (request -> F[0, 2] reply), after the sample at time 5
//!
//!     not request          settled through 5
//!     reply                settled through 5
//!     window [0, 2]        settled through 3, though it has pieces up to 5
//!     merge                settled through 3, which is how far verdicts are reported
//! ```
//!
//! A piece of a held signal has its verdict and its robustness. Where a formula slopes the two travel
//! apart: verdicts as such pieces, and the robustness as segments, through stages of its own.

mod advance;
mod capacity;
mod lines;
mod look_ahead;
mod recent;
mod report;
mod ring;
mod segments;
mod since;
mod sizes;
mod sloping;
mod stage;
mod start;
mod terms;

pub use advance::advance;
pub use capacity::Capacity;
pub use report::report;
pub use ring::{Reader, Region};
pub use sizes::{aim, place};
pub use stage::Stages;
pub use start::start;
