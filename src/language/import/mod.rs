//! `stlc import`: a Breach or an RTAMT file as a script with the same meaning.
//!
//! ```text
//! text -> token -> statements -> parser -> tree -> definitions -> script
//!                                                   |
//!                                         formulas, terms, helpers
//! ```
//!
//! What each tool means is taken from its source: RTAMT 0.4.10's parser and offline monitors, and
//! Breach's `STL_ReadFile`, `STL_Formula` and `STL_EvalThom`.

mod comments;
mod definitions;
mod formulas;
mod helpers;
mod names;
mod parser;
mod roles;
mod script;
mod statements;
mod terms;
mod text;
mod token;
mod translation;
mod translator;
mod tree;

pub use translation::import;
pub use translator::{Monitor, Period};
