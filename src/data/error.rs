//! Why data could not be read.
//!
//! Cancellation travels as one of these errors too. Code that falls back from a failed guess may
//! therefore drop it, so every entry point looks at its context again before it returns or keeps
//! a result.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::base::context::Cancelled;

pub const ENCODING_HINT: &str = "give the file's encoding, as in `encoding: \"windows-1252\"`";

pub type Result<T, E = DataError> = std::result::Result<T, E>;

/// The message starts with `file:line` or `file`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DataError {
    pub message: String,
    pub hint: Option<String>,
}

impl DataError {
    pub fn new(place: &str, problem: impl Display) -> Self {
        Self::unplaced(format!("{place}: {problem}"))
    }

    /// A problem whose place the caller will add with `at`.
    pub fn unplaced(problem: impl Into<String>) -> Self {
        Self {
            message: problem.into(),
            hint: None,
        }
    }

    pub fn no_rows(file: &str) -> Self {
        Self::new(file, "the file has no rows of data")
    }

    /// Puts the place in front of a message that was written without one.
    pub fn at(self, place: &str) -> Self {
        Self {
            message: format!("{place}: {}", self.message),
            ..self
        }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: Some(hint.into()),
            ..self
        }
    }
}

impl From<Cancelled> for DataError {
    fn from(_: Cancelled) -> Self {
        Self::unplaced("cancelled")
    }
}

/// Text from a file as a message shows it: in backticks, on one line, and not too long.
pub fn quoted(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;

    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let shown: String = characters.by_ref().take(MAX_CHARACTERS).collect();
    let ellipsis = if characters.next().is_some() {
        "..."
    } else {
        ""
    };
    format!("`{shown}{ellipsis}`")
}

/// The values of some parallel work, or else the error that comes first in their order.
///
/// Collecting straight into a `Result` would give whichever error a thread met first.
pub fn in_order<T: Send>(
    results: impl rayon::iter::ParallelIterator<Item = Result<T>>,
) -> Result<Vec<T>> {
    let results: Vec<Result<T>> = results.collect();
    results.into_iter().collect()
}
