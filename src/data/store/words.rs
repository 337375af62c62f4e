//! A column of words in a spool, as runs of equal rows. Only the different words stay in memory.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::base::context::Context;
use crate::base::memory::locked;
use crate::data::error::{DataError, Result};
use crate::data::files::{Spool, Strip};
use crate::data::table::words::{WordKind, Words, joined_name, same_name};

/// What a word takes beside its text, with all that is kept of its trace if it is an id.
const WORD_BYTES: usize = 256;
/// There is always room for so many bytes of words.
const MIN_BYTES: usize = 1 << 20;
/// What a column of states has room for.
const FEW_BYTES: usize = 64 * WORD_BYTES;
/// No cell holds it, since `WordKind::check` refuses it.
const OTHER: &str = "\u{fffd}";
const RUNS_AT_A_TIME: usize = 1 << 14;

/// A word's number in its dictionary, and a count of rows.
pub type StoredRun = [u32; 2];

/// Numbers the words of a column in whatever order its parts are read.
#[derive(Default)]
pub struct Dictionary(Mutex<Entries>);

/// Which words of a column must be told apart.
#[derive(Clone, Copy)]
pub enum Vocabulary<'a> {
    All(WordKind),
    /// This one, and as many others as there is room for. The rest all become `OTHER`.
    AtLeast(&'a str),
    /// The first few. The rest all become `OTHER`.
    Few,
}

#[derive(Default)]
struct Entries {
    numbers: HashMap<String, u32>,
    bytes: usize,
}

pub struct WordStrip {
    /// In order of first appearance.
    pub texts: Vec<String>,
    /// The rows of each.
    pub counts: Vec<usize>,
    /// How often a row differs from the one above.
    pub changes: usize,
    stored: Strip<StoredRun>,
    /// For each number of the dictionary, the index of its text.
    indices: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct Run {
    /// An index into the texts.
    pub word: usize,
    pub rows: usize,
}

/// Reads a strip from its top.
pub struct Runs<'a> {
    context: &'a Context,
    strip: &'a WordStrip,
    read: usize,
    /// In reverse order.
    pending: Vec<StoredRun>,
}

impl Dictionary {
    /// The runs of some rows. An error names no place.
    pub fn encode(
        &self,
        context: &Context,
        mut words: Words,
        vocabulary: Vocabulary,
    ) -> Result<Vec<StoredRun>> {
        let (max_bytes, needed) = match vocabulary {
            Vocabulary::All(_) => (usize::MAX, ""),
            Vocabulary::AtLeast(word) => (context.memory().max_at_once().max(MIN_BYTES), word),
            Vocabulary::Few => (FEW_BYTES, ""),
        };
        let mut entries = locked(&self.0);

        let mut numbers = Vec::with_capacity(words.texts.len());
        for mut text in std::mem::take(&mut words.texts) {
            if entries.bytes > max_bytes
                && !(text.is_empty() || text == needed || entries.numbers.contains_key(&text))
            {
                OTHER.clone_into(&mut text);
            }
            numbers.push(entries.number(text));
        }
        entries.check_fit(context)?;
        drop(entries);

        let runs = words.runs();
        Ok(runs
            .map(|run| [numbers[run.word], run.rows.len() as u32])
            .collect())
    }

    /// Takes the runs of the whole column, and leaves this empty.
    pub fn finish(&self, context: &Context, stored: Strip<StoredRun>) -> Result<WordStrip> {
        const UNSEEN: u32 = u32::MAX;

        let numbers = std::mem::take(&mut locked(&self.0).numbers);
        let mut indices = vec![UNSEEN; numbers.len()];
        let mut counts = Vec::with_capacity(numbers.len());
        let mut changes = 0;
        let mut last = None;
        for start in (0..stored.len()).step_by(RUNS_AT_A_TIME) {
            context.checkpoint()?;
            for [number, rows] in stored.slice(start..start + RUNS_AT_A_TIME).read()? {
                let index = &mut indices[number as usize];
                if *index == UNSEEN {
                    *index = counts.len() as u32;
                    counts.push(0);
                }
                counts[*index as usize] += rows as usize;
                changes += usize::from(last.replace(number).is_some_and(|it| it != number));
            }
        }

        let mut texts = vec![String::new(); counts.len()];
        for (text, number) in numbers {
            texts[indices[number as usize] as usize] = text;
        }
        Ok(WordStrip {
            texts,
            counts,
            changes,
            stored,
            indices,
        })
    }
}

impl Entries {
    fn number(&mut self, text: String) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(text).or_insert_with_key(|text| {
            self.bytes += WORD_BYTES + text.len();
            next
        })
    }

    fn check_fit(&self, context: &Context) -> Result<()> {
        let count = self.numbers.len();
        if self.bytes <= context.memory().available() && count < i32::MAX as usize {
            return Ok(());
        }
        Err(DataError::unplaced(format!(
            "a column has over {count} different ids or words, which are too many for memory"
        )))
    }
}

impl WordStrip {
    /// Whether the rows that have a word are known.
    pub fn tells_apart(&self, word: &str) -> bool {
        self.texts.iter().any(|text| text == word) || self.tells_all_apart()
    }

    pub fn tells_all_apart(&self) -> bool {
        self.texts.iter().all(|text| text != OTHER)
    }

    pub fn runs<'a>(&'a self, context: &'a Context) -> Runs<'a> {
        Runs {
            context,
            strip: self,
            read: 0,
            pending: Vec::new(),
        }
    }

    /// Visits each stretch of rows in which neither column changes, with the other's word.
    pub fn beside(
        &self,
        context: &Context,
        other: &Self,
        mut visit: impl FnMut(Run, usize) -> Result<()>,
    ) -> Result<()> {
        let mut own = self.runs(context);
        let mut others = other.runs(context);
        while let Some(theirs) = others.next(usize::MAX)? {
            let mut rows = theirs.rows;
            while rows > 0
                && let Some(run) = own.next(rows)?
            {
                visit(run, theirs.word)?;
                rows -= run.rows;
            }
        }
        Ok(())
    }

    /// Each row's two texts, with a slash between them. An error names no place.
    pub fn joined(&self, context: &Context, spool: &Spool, other: &Self) -> Result<Self> {
        let mut entries = Entries::default();
        let mut numbers_by_pair = HashMap::new();
        let mut stored = Strip::default();
        let mut runs = Vec::new();

        self.beside(context, other, |run, second| {
            let next = numbers_by_pair.len() as u32;
            let number = *numbers_by_pair.entry((run.word, second)).or_insert(next);
            if number == next {
                let name = joined_name(&self.texts[run.word], &other.texts[second]);
                if entries.number(name.clone()) != next {
                    return Err(same_name(&name));
                }
                entries.check_fit(context)?;
            }

            runs.push([number, run.rows as u32]);
            if runs.len() == RUNS_AT_A_TIME {
                stored.append(spool.write(&std::mem::take(&mut runs))?);
            }
            Ok(())
        })?;

        stored.append(spool.write(&runs)?);
        Dictionary(entries.into()).finish(context, stored)
    }

    /// The row in which a word appears for the time after so many others.
    pub fn row_of(&self, context: &Context, word: usize, mut earlier: usize) -> Result<usize> {
        let mut runs = self.runs(context);
        let mut row = 0;
        while let Some(run) = runs.next(usize::MAX)? {
            if run.word == word {
                if earlier < run.rows {
                    break;
                }
                earlier -= run.rows;
            }
            row += run.rows;
        }
        Ok(row + earlier)
    }
}

impl Runs<'_> {
    /// The next run, or the start of it if it has more rows. Two in a row may have the same word.
    #[inline]
    pub fn next(&mut self, max_rows: usize) -> Result<Option<Run>> {
        if self.pending.is_empty() {
            self.refill()?;
        }
        let Some([number, left]) = self.pending.last_mut() else {
            return Ok(None);
        };

        let run = Run {
            word: self.strip.indices[*number as usize] as usize,
            rows: max_rows.min(*left as usize),
        };
        *left -= run.rows as u32;
        if *left == 0 {
            self.pending.pop();
        }
        Ok(Some(run))
    }

    fn refill(&mut self) -> Result<()> {
        self.context.checkpoint()?;
        let stored = &self.strip.stored;
        self.pending = stored.slice(self.read..self.read + RUNS_AT_A_TIME).read()?;
        self.pending.reverse();
        self.read += self.pending.len();
        Ok(())
    }
}
