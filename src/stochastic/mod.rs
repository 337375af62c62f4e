//! Stochastic models, formulas checked on their runs, and what follows for their parameters.
//!
//! ```text
//! model -> simulation -> sampling -> statistics ---> queries
//!                                |-> expectation --|
//!                                \-> surface -----/
//! ```
//!
//! `abstraction` is one of the ways in which `simulation` takes a step. `tracking` follows a formula along
//! a run that is not finished, for the policies of `control` and the rare events of `splitting`.

mod abstraction;
mod control;
mod expectation;
pub mod model;
mod outcome;
mod queries;
mod sampling;
pub(crate) mod simulation;
mod splitting;
mod statistics;
pub mod surface;
mod tracking;

pub use abstraction::abstracted;
pub use expectation::{Observable, Source, When};
pub use queries::*;
pub use sampling::Recording;
pub use statistics::{Bin, Histogram};
pub use surface::{Direction, Distribution, Surface};
