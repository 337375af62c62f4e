//! Traces: reading them from files, and giving a formula its inputs on them.
//!
//! Each part imports only from those above it. The last three are the public ones.
//!
//! | Part | Its job |
//! |---|---|
//! | `error`, `options` | What goes wrong, and what a caller may say about a file |
//! | `cells` | What one cell says: a number in some notation, a mark for no value, a typed value |
//! | `files` | Finding, reading, unpacking and decoding files |
//! | `time` | Written times to exact decimals, and those to clocks of whole ticks |
//! | `table` | A file's rows and columns as written, and which column plays which role |
//! | `samples` | A loaded file: its traces, and its columns in their order |
//! | `layout` | A table to traces, whether a trace is some rows, one row or one column |
//! | `store` | A table that is too large for memory, to traces in temporary files |
//! | `channels` | A log whose channels keep their own clocks, to one trace |
//! | `formats` | A module for each file format, behind one trait |
//! | `traces` | Loads of one or many files, merges, and the `Dataset` that they give |
//! | `edges` | A table to a graph |
//! | `batch` | A formula's inputs on some traces |

pub mod batch;
mod cells;
mod channels;
pub mod edges;
mod error;
mod files;
mod formats;
mod layout;
mod options;
mod samples;
mod store;
mod table;
mod time;
pub mod traces;
