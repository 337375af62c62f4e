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
    /// It is empty as long as the texts rise, as ids often do, since each is then known to be new.
    indices: Indices,
    /// For each run, the index of its text. There may be a run for each row, so it is small.
    words: Vec<u32>,
    /// For each run, the row after it.
    ends: Vec<usize>,
}

/// By the hash of each text, or by the next free number after it. This spares a copy of the text.
type Indices = HashMap<u64, usize, FxBuildHasher>;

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
            texts: Vec::with_capacity(texts),
            indices: HashMap::default(),
            words: Vec::with_capacity(runs),
            ends: Vec::with_capacity(runs),
        }
    }

    /// Runs that end at some rows, each with an empty text of its own.
    pub fn unnamed(ends: Vec<usize>) -> Self {
        Self {
            texts: vec![String::new(); ends.len()],
            indices: HashMap::default(),
            words: (0..ends.len() as u32).collect(),
            ends,
        }
    }

    #[inline]
    pub fn runs(&self) -> impl ExactSizeIterator<Item = WordRun> {
        (0..self.ends.len()).map(|run| self.run(run))
    }

    /// Those from the one that has a row on.
    pub fn runs_from(&self, row: usize) -> impl Iterator<Item = WordRun> {
        let first = self.ends.partition_point(|end| *end <= row);
        (first..self.ends.len()).map(|run| self.run(run))
    }

    #[inline]
    fn run(&self, index: usize) -> WordRun {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        WordRun {
            word: self.words[index] as usize,
            rows: start..self.ends[index],
        }
    }

    pub fn text(&self, run: &WordRun) -> &str {
        &self.texts[run.word]
    }

    /// The text of the last row.
    #[inline]
    pub fn last(&self) -> Option<&str> {
        Some(&self.texts[*self.words.last()? as usize])
    }

    /// For each row, the index of its text.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.runs().flat_map(|run| run.rows.map(move |_| run.word))
    }

    /// The text of each row.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.indices().map(|word| self.texts[word].as_str())
    }

    #[inline]
    pub fn repeat_last(&mut self, rows: usize) {
        if let Some(end) = self.ends.last_mut() {
            *end += rows;
        }
    }

    #[inline]
    pub fn push(&mut self, text: &str, rows: usize) {
        // Traces that are logged together take turns, which spares a search.
        let next_word = self.words.last().map_or(0, |last| *last as usize + 1);
        let word = match self.texts.get(next_word) {
            Some(next) if next == text => next_word,
            _ if self.last() == Some(text) => return self.repeat_last(rows),
            _ => self.index_of(text),
        };

        self.words.push(word as u32);
        self.ends.push(self.ends.last().unwrap_or(&0) + rows);
    }

    /// Adds the text if it is new.
    fn index_of(&mut self, text: &str) -> usize {
        let count = self.texts.len();
        if self.indices.is_empty() {
            let last = self.texts.last();
            if last.is_none_or(|last| (last.len(), last.as_str()) < (text.len(), text)) {
                self.texts.push(text.into());
                return count;
            }

            self.indices.reserve(self.texts.capacity());
            for (index, known) in self.texts.iter().enumerate() {
                find_or_note(&mut self.indices, &self.texts[..index], known);
            }
        }

        let index = find_or_note(&mut self.indices, &self.texts, text);
        if index == count {
            self.texts.push(text.into());
        }
        index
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

/// The index of a text. A new one gets that after the last.
fn find_or_note(indices: &mut Indices, texts: &[String], text: &str) -> usize {
    let mut key = FxBuildHasher.hash_one(text);
    loop {
        match indices.entry(key) {
            Entry::Occupied(known) if texts[*known.get()] == text => return *known.get(),
            Entry::Occupied(_) => key = key.wrapping_add(1),
            Entry::Vacant(free) => return *free.insert(texts.len()),
        }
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

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;

    #[test]
    fn each_text_is_listed_once_whether_or_not_they_rise() {
        let mut random = Random::seed_from_u64(1);
        for _ in 0..300 {
            let mut words = Words::default();
            let mut cells: Vec<String> = Vec::new();
            let mut distinct = Vec::new();
            let mut id = 5;
            for _ in 0..random.random_range(0..40) {
                id += [0, 1, 1, 1, 2, 3, -4][random.random_range(0..7)];
                let cell = format!("{id}");
                words.push(&cell, 1);
                if !distinct.contains(&cell) {
                    distinct.push(cell.clone());
                }
                cells.push(cell);
            }

            assert_eq!(words.texts, distinct);
            assert!(words.iter().eq(&cells));
            assert_eq!(words.runs().len(), cells.chunk_by(|a, b| a == b).count());
        }
    }
}
