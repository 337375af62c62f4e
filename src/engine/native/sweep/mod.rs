//! An outer `F` or `G` over a long trace, taken in stretches, most of which need only a verdict.
//!
//! The robustness of `G p` is the least of its robustness on each stretch. Whether a stretch is below
//! the least so far is a Boolean question: the same plan with each term cut off at that value, where 64
//! rows take one step. Only a stretch that is below is then computed in full.
//!
//! ```text
//! stretch               0     4     2     6     1     5     3     7
//! its robustness        5     3     4     6     1     2     5     3
//! below the least?     yes   yes    no    no   yes    no    no    no
//! computed in full      5     3                 1
//! ```
//!
//! In a scattered order, about ln n of n stretches set a record. This is the idea of Chan's "Geometric
//! applications of a randomized optimization technique" (1999). Stretches also stay in the cache, and
//! are shared among the threads.

mod program;
mod stretches;
mod windows;

pub use program::Sweep;
