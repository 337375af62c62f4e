//! Monitors that take one sample at a time, with the operators and the plan of whole traces.
//!
//! Each *stage* keeps its signal as pieces in a ring, and knows up to which position that signal is
//! *settled*. A sample settles the atoms up to its own instant. Each later stage then reads the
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
//!
//! `graph` says what is computed, `stage` and `state` where it lies, and `dimensions` how large it
//! is. `calls` has the C functions, which are made of the other files.

mod advance;
mod atoms;
mod calls;
mod capacity;
mod dimensions;
mod graph;
mod inputs;
mod intake;
mod key;
mod lines;
mod look_ahead;
mod report;
mod ring;
mod segments;
mod since;
mod sloping;
mod stage;
mod start;
mod state;
mod subject;
mod terms;
mod waits;

pub use calls::define;
pub use graph::{Graph, Wanted};
pub use subject::{Subject, is_last_gap};
