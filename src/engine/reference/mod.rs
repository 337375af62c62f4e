//! The plain engine, and the definition of what a formula means. `semantics.rs` gives each
//! operator's truth at one moment, just as the manual states it. The other files only find
//! the moments at which to ask.
//!
//! Time is dense, but a signal holds each value until its next sample, so the truth of a formula
//! changes at finitely many instants. Time then falls into *cells*: those instants, and the open
//! stretches between them. Within a cell nothing changes, so it is enough to ask in its middle.
//!
//! Take a trace that ends at 6, where x is 1 at first, 5 from t = 3, and 0 from t = 4:
//!
//! ```text
//! cells of `x > 2`          0  (0,3)  3  (3,4)  4  (4,6)  6
//! its robustness           -1   -1    3    3   -2   -2   -2
//! ```
//!
//! `F[0, 1] (x > 2)` can change only when an end of its window crosses one of those instants: at
//! 0, 3, 4 and 6, and 1 before each. In each of its own cells it is the best that the window holds:
//!
//! ```text
//! cells of `F[0, 1] ...`    0  (0,2)  2  (2,3)  3  (3,4)  4  (4,5)  5  (5,6)  6
//! its robustness           -1   -1    3    3    3    3   -2   -2   -2   -2   -2
//! ```
//!
//! A window simply stops at the ends of the trace. What that means for a verdict has been settled by
//! lowering, which leaves the atom `Cut` where it matters.
//!
//! Where signals slope, `linear` has the robustness.
//!
//! A window costs its whole width at every cell, and intervals keep explicit open and closed ends.
//! The native engine does neither, so the two cannot share a fault. The robustness is that of Donzé
//! and Maler, "Robust satisfaction of temporal logic over real-valued signals" (2010).

mod evaluation;
mod linear;
mod program;
mod semantics;
mod time;

pub use program::Reference;
