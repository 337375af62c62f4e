//! The kernels for signals that slope.
//!
//! A term here is a nest of `min` and `max` over a few lines. Vector loops bound it at each row, and
//! only the rows that may matter are followed through their crossings.

mod apply;
mod buffer;
mod reduce;
mod scan;
mod stretches;
mod thinning;

pub use apply::{on_pieces, on_terms, sample, window_on_term};
pub use buffer::{SEGMENT, Signal};
pub use reduce::{reduce_pieces, reduce_term};
pub use scan::scan;
pub use thinning::records;
