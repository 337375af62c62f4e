//! What lies outside the language: files, whoever reads the output, and the record of a session.

mod files;
mod inputs;
mod reporter;
mod runtime;
mod transcript;

pub use files::{Disk, MAX_SCRIPT_MEBIBYTES, ScriptFile, ScriptReader, read_saved};
pub use inputs::{Content, Inputs};
pub use reporter::{MAX_SHOWN, Reporter};
pub use runtime::{Input, Runtime};
pub use transcript::Transcript;
