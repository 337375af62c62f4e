//! Finds the files that a pattern names, and reads, unpacks and decodes them.

mod chunk;
mod data_file;
mod large;
mod location;
mod outline;
mod partitions;
mod paths;
mod reader;
mod snapshot;
mod spool;
mod text;
mod wildcards;

pub use chunk::CHUNK_BYTES;
pub use data_file::DataFile;
pub use large::LargeFile;
pub use location::{DiskFile, FileVersion, Location};
pub use outline::Outline;
pub use partitions::{PartitionKey, find_table, find_tables, matching_paths, partition_keys};
pub use paths::{FilePath, STANDARD_INPUT, find, has_extension, trace_names, without_extension};
pub use reader::Reader;
pub use spool::{Spool, Strip};
pub use text::{Text, TextFile, last_line_start, line_ends};
