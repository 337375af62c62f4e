//! The kernels for held signals, as Rust that is ready when the process starts.
//!
//! They are the same in every formula, and compiling them took ten times as long as compiling the
//! rest. So a formula's code calls these, and only its terms and its entry points are new:
//!
//! ```text
//! G F[0, 1] abs(x) > 2
//!
//!     compiled    the entry point, which runs each node that is stale
//!     prebuilt    window  ---calls--->  compiled    abs(x), for some rows at a time
//!     prebuilt    reduce
//! ```
//!
//! Most do what their namesakes in `engine::kernels` do, which exports use and where the method is
//! explained. The loops over samples are in `wide`, and use the widest vectors of the processor.

mod even;
mod extreme;
mod merge;
mod pieces;
mod reduce;
mod run;
mod samples;
mod scan;
mod task;
mod terms;
mod until;
mod view;
mod wide;
mod windows;

pub use pieces::{Piece, Pieces};
pub use run::{Outcome, Scratch};
pub use scan::Cutoff;
pub use task::Task;
pub use terms::Inputs;
