//! The native engine: a plan's kernels, compiled into this process and called on traces.
//!
//! `prebuilt` has the kernels that need no compiling, and `sweep` takes a long trace in stretches.

mod compiled;
mod instance;
mod prebuilt;
mod program;
mod sweep;
mod workspace;

#[cfg(any(test, fuzzing))]
pub use program::Kernels;
pub use program::Native;
pub use sweep::Sweep;
