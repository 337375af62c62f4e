//! Named places, the edges between them, and the distances that follow.
//!
//! Lengths are whole numbers of one power of ten, so sums of them are exact: edges of 0.1 and 0.2 are
//! 1 and 2 tenths, and a route along both is within 0.3.

mod balls;
mod edges;
mod places;

pub use edges::{Distance, Edge, UNBOUNDED};
pub use places::{Graph, Lattice, Orientation};
