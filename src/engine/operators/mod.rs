//! What each temporal operator does, written once for scripts, exports and streams.
//!
//! Time is counted in *positions*: the instant at tick t is 2t, and the open stretch after it is
//! 2t + 1. Every interval, open or closed, is then a half-open range of integers. A signal is a list
//! of *pieces*, each a starting position and the value that holds until the next piece starts.
//!
//! ```text
//! 5 on [0, 3], then 2 on (3, 7), then 4 from 7 on:     (0, 5) (7, 2) (14, 4)
//! ```
//!
//! An `Operator` is a step: it is shown each change of its inputs in turn, and writes pieces to a
//! `Sink`. It does not know where either lies. `kernels` runs it over buffers that hold a whole
//! trace, and `stream` over rings, a few pieces at a time.
//!
//! `linear` has the same operators for signals that slope.
//!
//! To add a core operator, say what it is made of in `plan/lowering.rs`. If the steps here cannot
//! make it, add one to `operator.rs`, and its Rust to `native/prebuilt`.

pub mod linear;
mod operator;
mod order;
mod reach;
mod sink;
mod until;
mod view;
mod window;

pub use operator::{Change, Operator, Workings};
pub use order::Order;
pub use reach::Reach;
pub use sink::{Level, Sink};
pub use until::{Boundary, UntilStep};
pub use view::{View, in_ticks};
