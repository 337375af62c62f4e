//! stlc: a language and compiler for finding logical structure in time series.
//!
//! `docs/architecture.md` has a map of the code.
#![deny(unsafe_code)]

mod batch;
mod check;
mod cli;
mod cluster;
mod codegen;
mod decimal;
mod describe;
mod diagnostic;
mod explain;
mod export;
#[cfg(fuzzing)]
#[path = "../tests/fuzz/targets.rs"]
pub mod fuzz;
mod job;
mod logic;
mod model;
mod monitor;
mod pictures;
mod plot;
mod progress;
#[cfg(feature = "python")]
mod python;
mod reference;
mod repl;
mod replace;
mod report;
mod search;
mod session;
mod stdlib;
mod stochastic;
mod stored;
mod study;
mod surface;
mod syntax;
mod table;
mod terminal;
mod traces;
#[cfg(any(test, fuzzing))]
mod twins;

/// Runs the `stlc` command line on the process's arguments.
pub fn main() -> std::process::ExitCode {
    cli::main(std::env::args_os()).into()
}
