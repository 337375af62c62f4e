//! Monitors that stand alone: what a session does around the kernels, as generated code behind a C
//! interface. `docs/shipping.md` describes that interface.
//!
//! ```text
//! times, signals -> intake -> resample -> formula -> kernels      monitor, pending, classify
//!                     |          |           ^
//!                   clock     sampled     project -> search       project
//!                     |          |
//! time, values ----> engine::stream                               push, finish
//! ```
//!
//! The code calls nothing but libm and has no state of its own: it works in memory that its caller
//! lends. `clock` and `sampled` serve whole traces and streams alike, and `project` compiles the very
//! searches that a script runs.

pub mod abi;
mod calls;
pub mod cells;
pub mod clock;
mod column;
pub mod decimal;
mod defined;
mod emitter;
mod formula;
mod grid_search;
mod intake;
pub mod interface;
pub mod layout;
mod library;
mod loaded;
mod project;
mod resample;
pub mod routine;
pub mod sampled;
mod series;
mod unbounded;
pub mod values;
mod workspace;

pub use abi::{ABI_VERSION, Status};
pub use cells::Cells;
pub use grid_search::GridSearch;
pub use library::{define, new_module};
#[cfg(test)]
pub use loaded::Early;
pub use loaded::{Loaded, Stream, Stretch, Update, Verdict};
pub use routine::Routine;
