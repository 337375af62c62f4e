//! Text to trees with spans. This part knows nothing of meaning.
//!
//! ```text
//! text -> token -> layout -> grammar -> ast    what it says, for the checker
//!                                   \-> tree   how it was written, for tools
//! ```

pub mod ast;
mod builder;
mod declaration_mistakes;
mod editing;
mod errors;
mod format;
mod layout;
mod mistakes;
mod parser;
mod stop;
#[cfg(test)]
mod tests;
mod token;
mod tree;
mod words;

pub use editing::{
    Class, LoadedPath, OpenCall, classify, continues, is_continuation, is_unfinished, loaded_paths,
    open_call, open_statement,
};
pub use format::format;
pub use mistakes::foreign_word;
pub use parser::{Parsed, parse};
pub use token::{WORDS, quoted};
pub use tree::{Node, NodeKind, Tree};
