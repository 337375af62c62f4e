//! Work that the processes of a Dask cluster share. `stlc/dask.py` sends the tasks and gathers their replies.
//!
//! Each file has the step that a worker takes, and the step in which the client joins the replies
//! into what one process would have made.

pub mod predicting;
pub mod projecting;
mod request;
pub mod simulating;
pub mod testing;

pub use request::{Request, received};
