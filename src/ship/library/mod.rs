//! `stlc build`: the files of a library.

mod code;
mod files;
mod header;
mod linking;
mod manifest;
mod names;
mod options;
mod ownership;
mod periodic;
mod python;
mod rust;

pub use files::build;
pub use options::{BuildOptions, Emit};
