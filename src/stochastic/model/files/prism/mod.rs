//! PRISM's language of modules and guarded commands, for continuous-time chains.

mod compose;
mod modules;
mod parse;
mod rewards;
mod syntax;
mod transitions;

pub use compose::compose;
pub use parse::parse;
