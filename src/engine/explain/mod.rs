//! Shows why a formula has its verdict on one trace.
//!
//! [`timeline`] gives a formula's truth over time. [`why`] does that for each of its parts, follows the
//! moments that decide them from the top down (`decide`), and sums the result up in words (`sentence`).

mod case;
mod clock;
mod decide;
mod explanation;
mod joining;
mod long;
mod piece;
mod pieces;
mod places;
mod sentence;
mod timeline;
mod tree;
mod walk;

pub use clock::{Clock, Positions};
pub use explanation::why;
pub use timeline::timeline;
