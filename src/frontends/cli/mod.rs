//! The command line.

mod arguments;
mod commands;
mod testing;

pub use commands::main;
