//! A column of repeated texts, such as ids or labels, stored as runs of equal rows.
//!
//! ```text
//! a a a b b a     texts: a b     runs: (0, 0..3) (1, 3..5) (0, 5..6)
//! ```

use std::collections::HashMap;
use std::ops::Range;

use crate::data::error::{DataError, ENCODING_HINT, Result, quoted};

#[derive(Clone, Copy, PartialEq)]
pub enum WordKind {
    /// Every row needs one.
    Id,
    Text,
}

impl WordKind {
    pub fn check(self, cell: &str) -> Result<()> {
        if self == Self::Id && cell.is_empty() {
            return Err(DataError::unplaced("this row has no id")
                .with_hint("repeat the id in every row of its trace"));
        }

        // Different names would become one where their bytes were replaced.
        if !cell.is_ascii() && cell.contains(char::REPLACEMENT_CHARACTER) {
            let problem = format!("{} is not UTF-8 text", quoted(cell));
            return Err(DataError::unplaced(problem).with_hint(ENCODING_HINT));
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
pub struct Words {
    /// In order of first appearance.
    pub texts: Vec<String>,
    indices: HashMap<String, usize>,
    pub runs: Vec<WordRun>,
}

#[derive(Clone, Debug)]
pub struct WordRun {
    /// An index into the texts.
    pub word: usize,
    pub rows: Range<usize>,
}

impl Words {
    pub fn text(&self, run: &WordRun) -> &str {
        &self.texts[run.word]
    }

    /// The text of the last row.
    #[inline]
    pub fn last(&self) -> Option<&str> {
        self.runs.last().map(|run| self.text(run))
    }

    /// For each row, the index of its text.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.runs
            .iter()
            .flat_map(|run| run.rows.clone().map(|_| run.word))
    }

    /// The text of each row.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.indices().map(|word| self.texts[word].as_str())
    }

    #[inline]
    pub fn repeat_last(&mut self, rows: usize) {
        if let Some(run) = self.runs.last_mut() {
            run.rows.end += rows;
        }
    }

    pub fn push(&mut self, text: &str, rows: usize) {
        if self.last() != Some(text) {
            let word = self.index_of(text);
            let start = self.runs.last().map_or(0, |run| run.rows.end);
            self.runs.push(WordRun {
                word,
                rows: start..start,
            });
        }
        self.repeat_last(rows);
    }

    /// Adds the text if it is new.
    fn index_of(&mut self, text: &str) -> usize {
        // `entry` would copy the text even when it is known.
        if let Some(word) = self.indices.get(text) {
            return *word;
        }
        self.indices.insert(text.into(), self.texts.len());
        self.texts.push(text.into());
        self.texts.len() - 1
    }

    pub fn push_cell(&mut self, cell: &str, kind: WordKind) -> Result<()> {
        kind.check(cell)?;
        self.push(cell, 1);
        Ok(())
    }

    pub fn append(&mut self, later: &Self) {
        for run in &later.runs {
            self.push(later.text(run), run.rows.len());
        }
    }

    /// Each row's two texts, with a slash between them.
    pub fn joined(&self, other: &Self) -> Result<Self> {
        let mut joined = Self::default();
        let mut previous = None;
        let mut pairs_by_name = HashMap::new();

        for pair @ (first, second) in self.iter().zip(other.iter()) {
            if previous.replace(pair) == Some(pair) {
                joined.repeat_last(1);
                continue;
            }

            let name = joined_name(first, second);
            // Only a slash within an id lets two pairs share a name.
            let has_slash = first.contains('/') || second.contains('/');
            if has_slash && *pairs_by_name.entry(name.clone()).or_insert(pair) != pair {
                return Err(same_name(&name));
            }
            joined.push(&name, 1);
        }
        Ok(joined)
    }
}

pub fn joined_name(first: &str, second: &str) -> String {
    format!("{first}/{second}")
}

/// The error for two pairs of ids that have one joined name.
pub fn same_name(name: &str) -> DataError {
    DataError::unplaced(format!("two traces would both be named {}", quoted(name)))
        .with_hint("ids are joined with `/`, so use another mark within them")
}
