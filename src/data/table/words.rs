//! A column of repeated texts, such as ids or labels, stored as runs of equal rows.
//!
//! ```text
//! a a a b b a     texts: a b     runs: (0, 0..3) (1, 3..5) (0, 5..6)
//! ```

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::data::error::{DataError, ENCODING_HINT, Result, quoted};

#[derive(Clone, Copy, PartialEq)]
pub enum WordKind {
    /// Every row needs one.
    Id,
    Text,
}

impl WordKind {
    #[inline]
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
    /// By the hash of each text, or by the next free number after it. This spares a copy of the text.
    indices: HashMap<u64, usize, FxBuildHasher>,
    pub runs: Vec<WordRun>,
}

#[derive(Clone, Debug)]
pub struct WordRun {
    /// An index into the texts.
    pub word: usize,
    pub rows: Range<usize>,
}

impl Words {
    pub fn with_capacity(runs: usize) -> Self {
        // Growing by steps takes as long as filling. But many runs may be of few texts.
        let texts = runs.min(1 << 16);
        Self {
            texts: Vec::new(),
            indices: HashMap::with_capacity_and_hasher(texts, FxBuildHasher),
            runs: Vec::with_capacity(runs),
        }
    }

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

    #[inline]
    pub fn push(&mut self, text: &str, rows: usize) {
        let (next_word, start) = match self.runs.last() {
            Some(last) if self.text(last) == text => return self.repeat_last(rows),
            Some(last) => (last.word + 1, last.rows.end),
            None => (0, 0),
        };

        // Traces that are logged together take turns, which spares a search.
        let word = match self.texts.get(next_word) {
            Some(next) if next == text => next_word,
            _ => self.index_of(text),
        };
        let rows = start..start + rows;
        self.runs.push(WordRun { word, rows });
    }

    /// Adds the text if it is new.
    fn index_of(&mut self, text: &str) -> usize {
        let mut key = FxBuildHasher.hash_one(text);
        loop {
            match self.indices.entry(key) {
                Entry::Occupied(known) if self.texts[*known.get()] == text => {
                    return *known.get();
                }
                Entry::Occupied(_) => key = key.wrapping_add(1),
                Entry::Vacant(free) => {
                    self.texts.push(text.into());
                    return *free.insert(self.texts.len() - 1);
                }
            }
        }
    }

    pub fn push_cell(&mut self, cell: &str, kind: WordKind) -> Result<()> {
        kind.check(cell)?;
        self.push(cell, 1);
        Ok(())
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
