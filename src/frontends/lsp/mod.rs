//! `stlc lsp`: the Language Server Protocol on standard input and output.
//!
//! `server` takes each message, `documents` keeps what the editor has open, and `answers` puts what
//! `language::editor` knows into the protocol's terms.

mod answers;
mod documents;
mod positions;
mod problems;
mod server;
mod uri;

pub use server::serve;
