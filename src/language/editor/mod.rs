//! What an editor asks about a script, answered by the checker alone. Nothing here runs a query.
//!
//! `analysis` checks a script and ties each name in it to its definition. `hover`, `symbols`,
//! `vocabulary` and `rename` read that. `completion` also serves the REPL.

mod analysis;
mod buffers;
mod completion;
mod formatting;
mod hover;
mod rename;
mod symbols;
mod vocabulary;

pub use analysis::Analysis;
pub use buffers::Buffers;
pub use completion::{Completion, Vocabulary, complete, paths};
pub use formatting::format;
pub use rename::rename;
pub use symbols::{Symbol, SymbolKind};
