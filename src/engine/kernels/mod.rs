//! The IR that runs a plan on a whole trace, for this process and for exports.
//!
//! Each node is one call of a kernel, which leaves its result in the node's slot. `apply` runs any
//! operator, and the other kernels are atoms, reductions and fast paths. The code calls nothing but
//! libm, has no global state, and works in memory that its caller passes.
//!
//! In this process `native::prebuilt` stands in for the kernels of held signals, which spares compiling them.

mod apply;
mod buffer;
mod capacity;
mod columns;
mod constants;
mod entry;
mod frame;
mod kernel;
mod linear;
mod locate;
mod reduce;
mod samples;
mod scan;
mod slide;
mod thinning;

pub use capacity::{PieceCount, max_pieces};
pub use entry::{Prebuilt, define, define_around};
pub(crate) use frame::field;
pub use frame::{Argument, FRAME, Frame, PIECE, SCRATCH, Slot};
pub use linear::SEGMENT;
pub use samples::define_values;
