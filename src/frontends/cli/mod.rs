//! The command line.

mod arguments;
mod commands;
mod formatting;
mod rows;
mod testing;
mod tips;
mod watching;

pub use commands::main;
