//! What an instrument's export is turned into.

use crate::data::files::TextFile;
use crate::data::options::Format;
use crate::logic::TimeUnit;

/// A plain table, and what its format says about reading it.
pub struct PlainText {
    pub file: TextFile,
    pub format: Format,
    /// Whether the first column is the time, whatever its name.
    pub starts_with_time: bool,
    /// That of the first column, if the instrument always writes the same.
    pub time_unit: Option<TimeUnit>,
    pub runs: Vec<Run>,
}

/// Some rows that are a trace of their own, up to the next run.
#[derive(Clone)]
pub struct Run {
    /// Where its rows start in the text.
    pub start: usize,
    pub name: String,
}
