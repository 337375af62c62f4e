//! What a user may say about a watch.

use std::path::PathBuf;

use super::event::Style;
use crate::data::traces::LoadOptions;
use crate::ship::stream::StreamOptions;

pub struct WatchOptions {
    /// The file to follow, in place of standard input.
    pub follow: Option<PathBuf>,
    /// How the rows are written.
    pub rows: LoadOptions,
    pub stream: StreamOptions,
    /// The names of what to watch, or none for all.
    pub only: Vec<String>,
    /// The most ids that are watched at once.
    pub max_ids: usize,
    /// Whether a vacuous or an inconclusive requirement fails too.
    pub is_strict: bool,
    pub style: Style,
}

impl WatchOptions {
    /// What messages call the rows.
    pub(super) fn input_name(&self) -> String {
        match &self.follow {
            Some(path) => path.display().to_string(),
            None => "<stdin>".into(),
        }
    }

    /// The length of a silence that is reported.
    pub(super) fn finite_gap(&self) -> Option<f64> {
        self.stream.max_gap.filter(|gap| gap.is_finite())
    }
}
