//! The command line.

mod arguments;
mod commands;
mod formatting;
mod rows;
mod testing;
mod values;
mod watching;

pub use commands::main;
