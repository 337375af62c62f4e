//! `stlc falsify`: the search of `mining::falsification`, around a command that prints a trace.

mod arguments;
mod command;
#[cfg(unix)]
mod group;
mod simulator;

pub use arguments::FalsifyArguments;
pub use command::falsify;
