//! The same operators, on signals that slope.
//!
//! Such a signal is a list of *segments*: a range of positions, with the values that the signal takes
//! or approaches at its two ends. A held piece is a segment whose ends are equal.
//!
//! ```text
//! 0 rising to 4 on [0, 2), then 1 on [2, 3]:     (0..4, 0 to 4) (4..7, 1 to 1)
//! ```
//!
//! A runner parts its inputs where they cross (`uncrossed`), and shows an operator each span in turn.
//! A crossing is put on the nearest tick, but keeps its exact value. A span may be parted anywhere
//! else too, and the result is the same signal.
//!
//! A verdict needs only `turn`, which says where a comparison of lines changes. From there on it is a
//! held signal.

mod crossing;
mod operator;
mod segment;
mod until;
mod window;

pub use crossing::{max_spans, turn, uncrossed};
pub use operator::LinearWorkings;
pub use segment::{Segment, SegmentSink, interpolate};
pub use until::advance as advance_until;
