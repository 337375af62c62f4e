//! The ways in: the command line, the REPL, Python and the Rust API.
//!
//! `cli` reads the arguments, and hands two of its commands to `explore` and `repl`. Those three
//! print through `terminal`. `python` and `api` give their results to the program that called them.

pub mod api;
pub mod cli;
mod engine;
mod explore;
mod falsify;
mod lsp;
#[cfg(feature = "python")]
mod python;
mod repl;
mod terminal;
mod values;
