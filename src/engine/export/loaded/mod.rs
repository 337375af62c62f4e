//! A routine compiled into this process, behind types that are safe to use.

mod functions;
mod stream;
#[cfg(test)]
mod trace;

pub use functions::Loaded;
pub use stream::{Early, Stream, Stretch, Update, Verdict};
