//! A loaded file: its traces, and the samples of its columns in the order of those traces.

mod block;
mod decoded;
mod file;
mod roster;

pub use block::{Block, Jump, OwnSamples};
pub use decoded::DecodedColumns;
pub use file::{
    ChannelOutline, FileColumns, LoadedFile, MIN_TRACES_PER_TASK, Trace, WrittenColumn,
};
pub use roster::Roster;

pub use super::table::summary::{ColumnSummary, hull, is_bool, range_and_gaps};
