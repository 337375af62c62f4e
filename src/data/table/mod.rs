//! A file's rows and columns as it writes them, before they are sorted into traces.
//!
//! A format gives a `raw` table. Its first pass finds the `roles` of the columns and leaves some of
//! them `parsed`, which together make an `open` table.

pub mod names;
pub mod open;
pub mod parsed;
pub mod parted;
pub mod raw;
pub mod roles;
pub mod summary;
pub mod time_column;
pub mod time_names;
pub mod time_unit;
pub mod typed;
pub mod typed_parts;
pub mod units;
pub mod words;
