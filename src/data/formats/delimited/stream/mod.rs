//! Rows of delimited text or of JSON, each read as soon as its line has come.
//!
//! ```text
//! bytes -> lines -> opening      the first lines settle the dialect, as a file's do
//!                -> parser       `line` or `json` splits one, which `times` and `columns` read
//!                   -> order     the rows of one id become samples at rising times; `restart` parts its runs
//! ```

mod columns;
mod json;
mod lines;
mod opening;
mod order;
mod parser;
mod repetitions;
mod restart;
#[cfg(test)]
mod tests;
mod times;

pub use lines::LineDecoder;
pub use opening::{Opened, Opening};
pub use order::{Instant, Sequence, Step};
pub use parser::{BadRow, Row, RowParser};
pub use repetitions::Repetitions;
pub use times::RowClock;
