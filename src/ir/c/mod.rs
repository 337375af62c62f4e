//! The C back end: a module as one file of C99, for any machine that has a compiler.
//!
//! ```text
//! v1 = 0, v2 = 0                              static word sum_1(word p0, word p1) {
//! if v2 < p1 {                                    word v1 = 0;
//!     repeat {                                    word v2 = 0;
//!         v1 = v1 + load(p0 + (v2 << 3))  ->      while ((sword)v2 < (sword)p1) {
//!         v2 = v2 + 1                                 v1 += load_word(p0 + (v2 << 3));
//!     } while v2 < p1                                 v2 += 1;
//! }                                               }
//! ```
//!
//! An integer is unsigned, so that it wraps, and is cast where its sign matters. A vector has one
//! lane, and is a plain float. All that C leaves undefined is done by a function of `helpers.c`.
//!
//! `nesting` finds which values need a name, `expression` and `body` write one function, and `file`
//! puts the functions together.

mod body;
mod dialect;
mod expression;
mod file;
mod helpers;
mod nesting;
mod prototype;
mod syntax;

pub use dialect::{Dialect, Precision};
pub use file::source;
pub use syntax::comment;
