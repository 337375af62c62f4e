//! Tau-leaping: many events at once, while no rate changes by much.
//!
//! A leap is chosen as Cao, Gillespie and Petzold choose it (Efficient Step Size Selection for the
//! Tau-Leaping Simulation Method, 2006): so that no count changes by more than a share of itself.
//! A reaction that changes a low count is *critical*, and fires one event at a time.
//!
//! ```text
//! 0 -> X @ 1e5,  X -> 0 @ X,  with X = 100,000 and a share of 0.03
//! 3,000 may come or go, and 100,000 do in a unit of time, so the leap lasts 0.03
//! ```
//!
//! They bound the net change, which is 0 here. That allows leaps far longer than X takes to
//! settle, and its variance then comes out many times too large. So what flows in and what flows
//! out are each bounded.
//!
//! The first half of a leap has the rates `a` of its start. The second has `2 m - a`, where `m` are
//! those of its middle, so the error falls with the square of the share (Hu, Li and Min, A Weak
//! Second Order Tau-Leaping Method for Chemical Kinetic Systems, 2011).

mod leaper;
mod network;

pub use leaper::{Leap, Leaper};
pub use network::LeapingNetwork;
