//! Ships formulas: as a library for other programs, or as a stream in this one.
//!
//! ```text
//! script -> export -> library    stlc build: header, manifest, Python and Rust modules, object code or C
//!                 \-> stream     a sample in, settled verdicts out
//!                       \-> watch    stlc watch: rows in, lines out
//! ```

mod cells;
mod export;
mod horizon;
mod json;
mod library;
mod script;
mod sizes;
mod stream;
mod units;
mod watch;

#[cfg(test)]
pub use export::Export;
pub use export::Exportable;
#[cfg(test)]
pub use horizon::horizon;
pub use library::{BuildOptions, Emit, build};
pub use script::{Exported, Script};
pub use stream::{Known, Sample, Settled, Stream, StreamError, StreamOptions};
pub use units::Unit;
pub use watch::{Style, WatchOptions, watch};
