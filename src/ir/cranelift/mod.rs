//! The Cranelift back end: machine code for this process, and object files for 64-bit machines.

mod executable;
mod link;
mod listing;
mod target;
mod translate;
mod unwind;

pub use executable::Executable;
pub use listing::listing;
pub use target::{Format, Target};
