//! The public Rust API. `lib.rs` has its tour.
//!
//! Each type here wraps an inner one, so the layers below stay free to change. Whatever is `pub` in
//! this folder is a promise, and has a line in `tests/surface.txt`.
//!
//! | File | Its job |
//! |---|---|
//! | `error` | The one error type |
//! | `handle` | A value, the session that it belongs to, and the first mistake in building it |
//! | `session` | Threads, limits and cancellation, and the way of each call through them |
//! | `term`, `formula`, `template` | Logic, built in code or parsed |
//! | `traces`, `table` | What goes in, and what comes out |
//! | `space` | Graphs, and the spatial operators |
//! | `monitoring`, `testing`, `clustering`, `stream`, `script` | The questions |

mod clustering;
mod error;
mod formula;
mod handle;
mod monitoring;
mod script;
mod session;
mod space;
mod stream;
mod table;
mod template;
mod term;
mod testing;
mod traces;

pub use clustering::{Cluster, Clusters, Method, Points};
pub use error::{Error, ErrorKind, Result};
pub use formula::{Formula, Interval};
pub use monitoring::Verdict;
pub use script::Value;
pub use session::{Canceller, Limits, Session};
pub use space::Graph;
pub use stream::{EarlyVerdict, Stream, Stretch};
pub use table::Table;
pub use template::{Parameter, Template};
pub use term::Term;
pub use testing::{Finding, Outcome, Requirement, Violation};
pub use traces::{Load, Trace, Traces};
