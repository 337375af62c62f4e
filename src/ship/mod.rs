//! Ships what a script exports: as a library for other programs, or as a watch on a stream of rows.

mod cells;
mod header;
mod item;
mod library;
mod manifest;
mod names;
mod ownership;
mod python;
mod script;
mod watch;

pub use item::Export;
pub use library::{BuildOptions, build};
pub use script::{Exportable, Exported, Script};
pub use watch::{WatchOptions, watch};
