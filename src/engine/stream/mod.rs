//! Monitors that take one sample at a time, with the operators and the plan of whole traces.
//!
//! A signal is *settled* up to the position before which no later sample can change it. Each call gives
//! the verdicts up to there, in order and with their robustness. Two kinds of machinery compute them:
//!
//! - `staged` takes any formula, and has a ring for each term and operator.
//! - `fused` is the fast path for operators that are not nested. It has one ring, of rows.
//!
//! `early` works beside either, for a caller who asks, and finds each truth as soon as the samples show it.
//!
//! `graph` says what is computed, `state` where it lies, and `dimensions` how large it is. `calls` has
//! the C functions, which are made of the other files.

mod answer;
mod atoms;
mod calls;
mod cuts;
mod dimensions;
mod early;
mod failure;
mod fused;
mod graph;
mod growth;
mod inputs;
mod intake;
mod key;
mod position;
mod sizer;
mod staged;
mod start;
mod state;
mod subject;
mod waits;

pub use calls::define;
pub use graph::{Graph, Wanted};
pub use subject::{Subject, is_last_gap};
pub use waits::SPARE_ROWS;
