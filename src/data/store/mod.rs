//! A table that is too large for memory, kept as traces in temporary files.
//!
//! The table is decoded once, a part at a time. Each column becomes a strip of plain numbers, which is
//! then brought into the order of the samples. A query reads a few traces of it, or some rows of one:
//!
//! ```text
//! file          cells        grouped      settled
//! b  0  7       7            7            7        trace b
//! a  0  1       1            9            9
//! b  1  9       9            1            1        trace a
//! a  1  2       2            2            3
//! a  1  3       3            3
//! ```
//!
//! Most files have their traces one after another, each in order of time. The last two steps then
//! move nothing. Clocks are made by the code that makes them in memory, so the traces are the same.
//!
//! | File | Its job |
//! |---|---|
//! | `numbers`, `words`, `times` | Strips of each kind of cell |
//! | `pass`, `cells` | Decodes columns into those |
//! | `regrouping`, `grouped` | Brings the rows of each trace together |
//! | `excerpt`, `settling`, `clocks`, `long_clock` | Makes the clocks, and puts rows in order of time |
//! | `long_faults` | What is wrong with the times of a trace that is too long to hold |
//! | `file`, `view` | The result, and some of its samples as a file in memory |

mod cells;
mod clocks;
mod excerpt;
mod file;
mod grouped;
mod long_clock;
mod long_faults;
mod numbers;
mod pass;
mod regrouping;
mod settling;
mod times;
mod view;
mod words;

pub use file::{Stored, StoredFile};
pub use view::{read_rows, read_traces};
