//! Decodes the columns of a table into a spool, in the file's own order of rows.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::numbers::NumberStrip;
use super::times::TimeStrip;
use super::words::{Dictionary, StoredRun, Vocabulary, WordStrip};
use crate::base::context::Context;
use crate::base::memory::locked;
use crate::data::cells::markers::word_sample;
use crate::data::error::{DataError, Result};
use crate::data::files::{Spool, Strip};
use crate::data::options::ColumnKind;
use crate::data::table::parsed::{ParsedColumn, mixed_forms};
use crate::data::table::parted::{Decoding, PartedTable, Take};
use crate::data::table::summary::ColumnSummary;
use crate::data::table::words::WordKind;
use crate::data::time::calendar::Calendar;
use crate::data::time::parse::Form;

pub struct Cells {
    pub context: Context,
    pub spool: Arc<Spool>,
    pub table: Box<dyn PartedTable>,
    pub rows: usize,
    pub times: Option<TimeColumn>,
    /// The columns that the first pass read as numbers.
    parsed: HashMap<usize, NumberStrip>,
    /// The columns that it read as words, until they are taken.
    words: Mutex<HashMap<usize, WordStrip>>,
}

#[derive(Clone)]
pub struct TimeColumn {
    pub times: TimeStrip,
    pub form: Form,
    pub calendar: Calendar,
}

/// What a pass has stored of a column. It is of one kind, but may lack the rows of some parts.
#[derive(Default)]
struct Pieces {
    numbers: NumberStrip,
    times: Vec<TimeColumn>,
    runs: Strip<StoredRun>,
}

/// What a pass has stored of some rows.
#[derive(Default)]
struct Decoded {
    rows: usize,
    columns: HashMap<usize, Pieces>,
}

/// One pass over a table.
struct Pass<'a> {
    context: &'a Context,
    spool: &'a Spool,
    table: &'a dyn PartedTable,
    /// One for each column.
    dictionaries: Vec<Dictionary>,
    vocabulary: Vocabulary<'a>,
}

impl Cells {
    /// Makes the first pass.
    pub fn new(context: &Context, spool: &Arc<Spool>, table: Box<dyn PartedTable>) -> Result<Self> {
        let pass = Pass::new(context, spool, &*table);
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

        let pass = Pass::new(&self.context, &self.spool, &*self.table);
        let numbers = pass.read(column, Decoding::Numbers(kind))?.numbers;
        self.check_rows(numbers.values.len())?;
        Ok(numbers)
    }

    pub fn words(&self, column: usize, vocabulary: Vocabulary) -> Result<WordStrip> {
        if let Some(words) = locked(&self.words).remove(&column) {
            return Ok(words);
        }

        let kind = match vocabulary {
            Vocabulary::All(kind) => kind,
            Vocabulary::AtLeast(_) => WordKind::Text,
        };
        let pass = Pass {
            vocabulary,
            ..Pass::new(&self.context, &self.spool, &*self.table)
        };
        let runs = pass.read(column, Decoding::Words(kind))?.runs;
        let words = pass.dictionaries[column].finish(&self.context, runs)?;
        self.check_rows(words.counts.iter().sum())?;
        Ok(words)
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

    fn check_rows(&self, rows: usize) -> Result<()> {
        if rows == self.rows {
            return Ok(());
        }
        let problem = "this file has changed since it was loaded";
        Err(DataError::new(self.table.raw().file(), problem))
    }
}

impl<'a> Pass<'a> {
    fn new(context: &'a Context, spool: &'a Spool, table: &'a dyn PartedTable) -> Self {
        let columns = table.raw().names().iter();
        Self {
            context,
            spool,
            table,
            dictionaries: columns.map(|_| Dictionary::default()).collect(),
            vocabulary: Vocabulary::All(WordKind::Text),
        }
    }

    /// `read` gives the cells of a part, and returns its rows.
    fn run(&self, read: &(dyn Fn(usize, &mut Take) -> Result<usize> + Sync)) -> Result<Decoded> {
        // A wide table has too many pieces to keep those of all its parts apart.
        const PARTS_AT_A_TIME: usize = 256;

        let memory = self.context.memory();
        let mut whole = Decoded::default();
        for first in (0..self.table.parts()).step_by(PARTS_AT_A_TIME) {
            let parts = first..self.table.parts().min(first + PARTS_AT_A_TIME);
            let parts = memory.side_by_side(parts, self.table.part_bytes(), |part| {
                self.context.checkpoint()?;
                let mut columns = Vec::new();
                let rows = read(part, &mut |column, cells| {
                    columns.push((column, self.store(column, cells)?));
                    Ok(())
                })?;
                Ok::<_, DataError>((rows, columns))
            })?;

            for (rows, columns) in parts {
                whole.rows += rows;
                for (column, later) in columns {
                    whole.columns.entry(column).or_default().append(later);
                }
            }
        }
        Ok(whole)
    }

    fn read(&self, column: usize, decoding: Decoding) -> Result<Pieces> {
        let mut decoded =
            self.run(&|part, take| self.table.read(part, column, decoding, take).map(|()| 0))?;
        Ok(decoded.columns.remove(&column).unwrap_or_default())
    }

    fn store(&self, column: usize, cells: ParsedColumn) -> Result<Pieces> {
        let mut pieces = Pieces::default();
        match cells {
            ParsedColumn::Numbers {
                values,
                has_truth_words,
                summary,
            } => {
                pieces.numbers = NumberStrip {
                    summary: summary.unwrap_or_else(|| ColumnSummary::of(&values)),
                    values: self.spool.write(&values)?,
                };
                pieces.numbers.summary.is_real = !has_truth_words;
            }
            ParsedColumn::Times {
                times,
                form: Some(form),
                calendar,
            } => pieces.times.push(TimeColumn {
                times: TimeStrip::write(self.spool, &times)?,
                form,
                calendar,
            }),
            ParsedColumn::Words { words, .. } => {
                let runs = self.dictionaries[column].encode(self.context, words, self.vocabulary);
                let runs = runs.map_err(|error| error.at(self.table.raw().file()))?;
                pieces.runs = self.spool.write(&runs)?;
            }
            // Times have no form only where there are no rows.
            ParsedColumn::Times { .. } | ParsedColumn::Deferred | ParsedColumn::Unread => {}
        }
        Ok(pieces)
    }

    /// There is at least one piece.
    fn joined_times(&self, column: usize, pieces: &[TimeColumn]) -> Result<TimeColumn> {
        let first = &pieces[0];
        let mut row = 0;
        for piece in pieces {
            if piece.form != first.form {
                let raw = self.table.raw();
                return Err(raw.error_at(row, column, &|cell| {
                    mixed_forms(cell, piece.form, first.form)
                }));
            }
            row += piece.times.len();
        }

        let strips: Vec<&TimeStrip> = pieces.iter().map(|piece| &piece.times).collect();
        Ok(TimeColumn {
            times: TimeStrip::joined(self.context, self.spool, &strips)?,
            form: first.form,
            calendar: first.calendar.clone(),
        })
    }
}

impl Pieces {
    fn append(&mut self, later: Self) {
        self.numbers.append(later.numbers);
        self.times.extend(later.times);
        self.runs.append(later.runs);
    }
}
