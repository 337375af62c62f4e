//! Decodes the columns of a table into a spool, in the file's own order of rows.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::numbers::NumberStrip;
use super::pass::{Decoded, Pass, TimeColumn, max_columns};
use super::words::{Vocabulary, WordStrip};
use crate::base::context::Context;
use crate::base::memory::locked;
use crate::data::cells::markers::word_sample;
use crate::data::error::{DataError, Result};
use crate::data::files::Spool;
use crate::data::options::ColumnKind;
use crate::data::table::parted::{Decoding, PartedTable};
use crate::data::table::words::WordKind;

/// So many columns of words have a pass each, before any is read ahead.
const LONE_COLUMNS: usize = 4;
const MAX_COLUMNS_AHEAD: usize = 256;

pub struct Cells {
    pub context: Context,
    pub spool: Arc<Spool>,
    pub table: Box<dyn PartedTable>,
    pub rows: usize,
    pub times: Option<TimeColumn>,
    /// The columns that the first pass read as numbers.
    parsed: HashMap<usize, NumberStrip>,
    /// The columns that have been read as words before they were asked for, until they are taken.
    words: Mutex<HashMap<usize, WordStrip>>,
    /// The columns of signals that any pass has looked for words in.
    searched: Mutex<HashSet<usize>>,
}

impl Cells {
    /// Makes the first pass.
    pub fn new(context: &Context, spool: &Arc<Spool>, table: Box<dyn PartedTable>) -> Result<Self> {
        let pass = Pass::new(context, spool, &*table, Vocabulary::All(WordKind::Text));
        let decoded = pass.run(&|part, take| table.first_pass(part, take));
        // An error too may be the fault of a wrong guess.
        if let Some(revised) = table.revised()? {
            return Self::new(context, spool, revised);
        }

        let Decoded { rows, columns } = decoded?;
        if rows == 0 {
            return Err(DataError::no_rows(table.raw().file()));
        }

        let mut times = None;
        let mut parsed = HashMap::new();
        let mut words = HashMap::new();
        for (column, pieces) in columns {
            if !pieces.times.is_empty() {
                times = Some(pass.joined_times(column, &pieces.times)?);
            } else if pieces.runs.len() > 0 {
                let strip = pass.dictionaries[column].finish(context, pieces.runs)?;
                words.insert(column, strip);
            } else if pieces.numbers.values.len() == rows {
                parsed.insert(column, pieces.numbers);
            }
        }

        Ok(Self {
            context: context.clone(),
            spool: spool.clone(),
            table,
            rows,
            times,
            parsed,
            words: words.into(),
            searched: Mutex::default(),
        })
    }

    /// The numbers of a column, if the first pass has read them.
    pub fn parsed(&self, column: usize) -> Option<&NumberStrip> {
        self.parsed.get(&column)
    }

    /// A column's value in each row, or else its first bad cell.
    pub fn numbers(&self, column: usize, kind: ColumnKind) -> Result<NumberStrip> {
        if let Some(parsed) = self.parsed(column).filter(|it| it.summary.is(kind)) {
            return Ok(parsed.clone());
        }

        let pass = self.pass(Vocabulary::All(WordKind::Text));
        let numbers = pass.read(column, Decoding::Numbers(kind))?.numbers;
        self.check_rows(numbers.values.len())?;
        Ok(numbers)
    }

    pub fn words(&self, column: usize, vocabulary: Vocabulary) -> Result<WordStrip> {
        if matches!(vocabulary, Vocabulary::AtLeast(_)) {
            // If this fails, the column's own pass tells whether it is at fault.
            _ = self.read_words_ahead(column);
        }
        if let Some(words) = locked(&self.words).remove(&column) {
            return Ok(words);
        }

        let kind = match vocabulary {
            Vocabulary::All(kind) => kind,
            Vocabulary::AtLeast(_) | Vocabulary::Few => WordKind::Text,
        };
        let pass = self.pass(vocabulary);
        let runs = pass.read(column, Decoding::Words(kind))?.runs;
        let words = pass.dictionaries[column].finish(&self.context, runs)?;
        self.check_rows(words.counts.iter().sum())?;
        Ok(words)
    }

    /// A pass for each of thousands of columns would be quadratic, so later passes take ever more.
    fn read_words_ahead(&self, first: usize) -> Result<()> {
        let columns = self.next_to_search(first);
        if columns.len() < 2 {
            return Ok(());
        }

        let pass = self.pass(Vocabulary::Few);
        let decoded =
            pass.run(&|part, take| self.table.read_words(part, &columns, take).map(|()| 0))?;
        for (column, pieces) in decoded.columns {
            let words = pass.dictionaries[column].finish(&self.context, pieces.runs)?;
            self.check_rows(words.counts.iter().sum())?;
            if words.tells_all_apart() {
                locked(&self.words).insert(column, words);
            }
        }
        Ok(())
    }

    /// A column and some others that may hold words, in order. None if it has been searched before.
    fn next_to_search(&self, first: usize) -> Vec<usize> {
        let mut searched = locked(&self.searched);
        if !searched.insert(first) || searched.len() <= LONE_COLUMNS {
            return Vec::new();
        }

        let width = self.table.raw().names().len();
        let others = (first..width).chain(0..first).filter(|column| {
            !(searched.contains(column)
                || self.parsed.contains_key(column)
                || self.table.roles().has(*column))
        });
        let count = (4 * searched.len())
            .min(MAX_COLUMNS_AHEAD)
            .min(max_columns(&self.context, &*self.table));
        let mut columns = Vec::from_iter(others.take(count).chain([first]));

        searched.extend(&columns);
        columns.sort_unstable();
        columns
    }

    /// For each row, the number that stands for its word.
    pub fn numbered(&self, words: &WordStrip, numbers: &[f64]) -> Result<NumberStrip> {
        let batch_rows = self.context.memory().block_bytes() / size_of::<f64>();
        let mut runs = words.runs(&self.context);
        let mut strip = NumberStrip::default();
        let mut values = Vec::new();

        while let Some(run) = runs.next(batch_rows - values.len())? {
            values.resize(values.len() + run.rows, numbers[run.word]);
            if values.len() == batch_rows {
                strip.append(NumberStrip::write(&self.spool, &values)?);
                values.clear();
            }
        }
        strip.append(NumberStrip::write(&self.spool, &values)?);
        Ok(strip)
    }

    /// 1 in each row that has a word, and 0 in each that has another.
    pub fn marks(&self, words: &WordStrip, word: &str) -> Result<NumberStrip> {
        let marks = words.texts.iter().map(|text| word_sample(text, word));
        self.numbered(words, &marks.collect::<Vec<_>>())
    }

    fn pass<'a>(&'a self, vocabulary: Vocabulary<'a>) -> Pass<'a> {
        Pass::new(&self.context, &self.spool, &*self.table, vocabulary)
    }

    fn check_rows(&self, rows: usize) -> Result<()> {
        if rows == self.rows {
            return Ok(());
        }
        let problem = "this file has changed since it was loaded";
        Err(DataError::new(self.table.raw().file(), problem))
    }
}
