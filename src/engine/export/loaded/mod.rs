//! A routine compiled into this process, behind types that are safe to use.

mod functions;
mod stream;
#[cfg(test)]
mod trace;

pub use functions::Loaded;
#[cfg(test)]
pub use stream::Early;
pub use stream::{Stream, Stretch, Update, Verdict};
