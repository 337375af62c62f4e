//! Monitors for samples that come at a fixed period, small enough for a microcontroller.
//!
//! With a fixed period, time is a row of *cells*: each sample's instant, and the open stretch up to
//! the next. No formula changes within a cell, so a signal is a shift register with a bit for each,
//! by *age*. The instant of the latest sample has age 0, and so instants have the even ages.
//!
//! A signal that looks ahead has two *rails*: where it surely holds, and where it possibly does.
//! `and` and `or` work on each rail, and `not` swaps them. A verdict is settled once they agree,
//! which is Kleene's logic of three values.
//!
//! ```text
//! x -> F[0, 2] y, with a period of 1            time     0   1   2   3
//!                                               age      6 5 4 3 2 1 0
//!     x                                                  1 1 0 0 1 1 0
//!     y                                                  0 0 0 0 0 0 0
//!     F[0, 2] y    surely                                0 0 0 0 0 0 0
//!                  possibly                              0 0 0 1 1 1 1
//!     the whole    fails, holds or is not known yet      f f h h ? ? h
//! ```
//!
//! No time is ever counted but by age, so all fits 32 bits and a monitor can run for ever.
//!
//! `cells` turns bounds into cells, `circuit` lowers a formula, and `state` lays it out. `bits` and
//! `verdicts` write the code for the rails, `margins` for the robustness, and `report` for the answer.
//! `calls` has the C functions.

mod atoms;
mod bits;
mod calls;
mod cells;
mod circuit;
mod margins;
mod report;
mod state;
mod verdicts;

pub use calls::define;
pub use state::{Monitor, Options};
