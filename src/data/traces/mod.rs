//! Traces from files, frames or slices: a clock for each, and columns of samples.
//!
//! `load` reads the files of a pattern into a `dataset`, or leaves them on `disk` if they are too
//! large to hold, for `rereading`. A `merge` joins two datasets. Nothing here knows of formulas or scripts.

mod column;
mod continuous;
mod dataset;
mod disk;
mod each_file;
mod file_set;
#[cfg(feature = "python")]
pub mod frame;
mod in_memory;
mod load;
mod logs;
mod merge;
mod naming;
mod reading;
mod rereading;
mod retimed;
#[cfg(feature = "python")]
pub mod shard;
mod shared_clock;
mod spelling;
mod survey;
#[cfg(test)]
mod tests;
mod warnings;

pub use column::Column;
pub use dataset::{Dataset, FileGroup};
pub use file_set::FileSet;
pub use in_memory::{ComputedTraces, TraceSlices};
pub use load::{column_names, load, load_all, read_table};
pub use merge::merge;
pub use shared_clock::on_shared_clock;
pub use survey::{Cells, Shape, Survey};
pub use warnings::warnings;

pub use super::error::DataError;
pub use super::files::{STANDARD_INPUT, has_extension, matching_paths};
pub use super::formats::{extensions, stream};
pub use super::options::{
    ColumnKind, ColumnRef, Format, Layout, LoadOptions, Missing, Reading, Repeats,
};
pub use super::samples::{ChannelOutline, range_and_gaps};
pub use super::table::time_column::TimeColumns;
pub use super::time::clock::Clock;
pub use super::time::epoch::EpochUnit;
pub use super::time::file_time::FileTime;
