//! The terms that depend on when signals were sampled, one row at a time.
//!
//! `pipeline` takes a formula's inputs apart into *sources*, which read the caller's cells, and
//! *steps*, which read the rows of other terms:
//!
//! ```text
//! moving_average(abs(x), 2)       samples of x  ->  abs  ->  mean over 2
//! duration(x > 1)                 samples of x  ->  x - 1 > 0  ->  duration
//! ```
//!
//! Each is defined here once, for a stream and for an export's calls on a whole trace. Those differ
//! only in where rows lie: a `Track` to read them from, and a `Sink` to write them to. The plain twins
//! are in `data::batch`.

mod cell;
mod condition;
mod deriv;
mod ends;
mod extremes;
mod follower;
mod integral;
mod mean;
mod onsets;
mod pipeline;
mod pointwise;
mod sample;
mod shift;
mod step;
mod summary;
mod sums;
mod terms;
mod walk;

pub use cell::{Cell, LATE, PUNCTUAL, Source};
pub use follower::{Follower, Site};
pub use pipeline::{Node, NodeId, Origin, Pipeline};
pub use sample::{Previous, Sample, Sink, Stretch, is_unknown, or_zero};
pub use step::Step;
pub use sums::KEPT_WORDS;
pub use walk::{Cursor, Reading, Row, Track, Walk};
