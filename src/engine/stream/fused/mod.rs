//! A fast path for formulas whose temporal operators are not nested, over held signals.
//!
//! Such operators read only what changes with the caller's rows, so one ring of rows serves them all.
//! A *tap* is the row that one edge of a window is in. A call sweeps over the positions that it
//! settles, and stops only where a tap moves on to the next row. There it computes the whole formula.
//!
//! ```text
//! request -> F[0, 2] reply, as position 3 is settled by the row at 5
//!
//!     time          2    3    4    5
//!     not request  -1    4   -2    7
//!     reply        -3   -1    6   -5
//!                        ^ now     ^ the far edge      max(4, max(-1, 6, -5)) = 6
//! ```
//!
//! The rows between two taps are a queue, and two stacks give their best in constant time on average.
//! No branch depends on a value, and if samples come evenly every call takes the same branches.

mod circuit;
mod fold;
mod gates;
mod rows;
mod sizes;
mod sweep;
mod values;

pub use circuit::Circuit;
pub use sweep::settle;
