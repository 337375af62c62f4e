//! A stored table whose rows are grouped by trace, though not yet in order of time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use pulp::bytemuck::Pod;

use super::cells::Cells;
use super::numbers::NumberStrip;
use super::regrouping::Regrouping;
use super::times::TimeStrip;
use super::words::{Vocabulary, WordStrip};
use crate::base::memory::locked;
use crate::data::cells::visit::Flow;
use crate::data::error::Result;
use crate::data::files::Strip;
use crate::data::layout::second_label;
use crate::data::options::{ColumnKind, Reading};
use crate::data::table::raw::RawTable;
use crate::data::table::words::WordKind;

pub struct Grouped {
    /// Its times are grouped too.
    pub cells: Cells,
    /// The first row of each trace, and then the count of all rows.
    pub starts: Vec<usize>,
    /// The first cell of each column of the time.
    pub first_times: HashMap<usize, String>,
    /// It has given up its texts.
    ids: Option<WordStrip>,
    regrouping: Regrouping,
    words: Cache<usize, Arc<WordStrip>>,
    numbers: Cache<(usize, Reading), Arc<NumberStrip>>,
    fingerprints: Cache<usize, Strip<f64>>,
}

/// What the traces of a table are called.
pub struct Names {
    pub ids: Vec<String>,
    /// Empty if the table has none.
    pub labels: Vec<Option<String>>,
}

/// Errors are kept too, since each may have taken a pass over the file.
pub struct Cache<Key, Value>(Mutex<HashMap<Key, Result<Value>>>);

impl<Key, Value> Default for Cache<Key, Value> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key: std::hash::Hash + Eq, Value: Clone> Cache<Key, Value> {
    pub fn get(
        &self,
        cells: &Cells,
        key: Key,
        make: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        if let Some(known) = locked(&self.0).get(&key) {
            return known.clone();
        }

        // The lock is not held meanwhile: this thread may be given other work that needs it.
        let made = make();
        cells.context.checkpoint()?;
        locked(&self.0).entry(key).or_insert(made).clone()
    }
}

impl Grouped {
    pub fn new(cells: Cells) -> Result<(Self, Names)> {
        let mut ids = read_ids(&cells)?;
        let labels = read_labels(&cells, ids.as_ref())?;

        let mut starts = vec![0];
        let mut names = vec![String::new()];
        let mut regrouping = Regrouping::none(cells.rows);
        match &mut ids {
            None => starts.push(cells.rows),
            Some(ids) => {
                for count in &ids.counts {
                    starts.push(starts[starts.len() - 1] + count);
                }
                regrouping = Regrouping::new(&cells.context, &cells.spool, ids, &starts)?;
                names = std::mem::take(&mut ids.texts);
                ids.counts = Vec::new();
            }
        }

        let mut grouped = Self {
            first_times: first_times(&cells)?,
            cells,
            starts,
            ids,
            regrouping,
            words: Cache::default(),
            numbers: Cache::default(),
            fingerprints: Cache::default(),
        };
        if let Some(mut column) = grouped.cells.times.take() {
            column.times = grouped.regrouped_times(&column.times)?;
            grouped.cells.times = Some(column);
        }
        Ok((grouped, Names { ids: names, labels }))
    }

    pub fn raw(&self) -> &dyn RawTable {
        self.cells.table.raw()
    }

    fn regrouped<T: Pod + Send + Sync>(&self, column: &Strip<T>) -> Result<Strip<T>> {
        let Cells { context, spool, .. } = &self.cells;
        self.regrouping.apply(context, spool, column)
    }

    fn regrouped_times(&self, times: &TimeStrip) -> Result<TimeStrip> {
        Ok(match times {
            TimeStrip::Scaled { units, exponent } => TimeStrip::Scaled {
                units: self.regrouped(units)?,
                exponent: *exponent,
            },
            TimeStrip::Wide(times) => TimeStrip::Wide(self.regrouped(times)?),
            TimeStrip::Floats(times) => TimeStrip::Floats(self.regrouped(times)?),
        })
    }

    /// Its rows are in the order of the file. Of very many words it tells only some apart.
    pub fn words(&self, column: usize) -> Result<Arc<WordStrip>> {
        self.words.get(&self.cells, column, || {
            self.cells
                .words(column, Vocabulary::AtLeast(""))
                .map(Arc::new)
        })
    }

    pub fn numbers(&self, column: usize, reading: &Reading) -> Result<Arc<NumberStrip>> {
        let key = (column, reading.clone());
        self.numbers.get(&self.cells, key, || {
            let mut numbers = match reading {
                Reading::As(kind) => self.cells.numbers(column, *kind)?,
                Reading::Word(word) => {
                    let mut words = self.words(column)?;
                    if !words.tells_apart(word) {
                        words = self.cells.words(column, Vocabulary::AtLeast(word))?.into();
                    }
                    self.cells.marks(&words, word)?
                }
            };
            numbers.values = self.regrouped(&numbers.values)?;
            Ok(Arc::new(numbers))
        })
    }

    /// Numbers that are equal where a column's cells are, and NaN where those are empty.
    pub fn fingerprints(&self, column: usize) -> Result<Strip<f64>> {
        self.fingerprints.get(&self.cells, column, || {
            if let Ok(numbers) = self.numbers(column, &ColumnKind::Real.into()) {
                return Ok(numbers.values.clone());
            }

            let words = self.words(column)?;
            let texts = words.texts.iter().enumerate();
            let numbers = texts.map(|(index, text)| match text.as_str() {
                "" => f64::NAN,
                _ => index as f64,
            });
            let numbered = self.cells.numbered(&words, &numbers.collect::<Vec<_>>())?;
            self.regrouped(&numbered.values)
        })
    }

    /// Where a row is in the file.
    pub fn row_in_file(&self, row: usize) -> Result<usize> {
        let Some(ids) = &self.ids else {
            return Ok(row);
        };
        let trace = self.starts.partition_point(|start| *start <= row) - 1;
        ids.row_of(&self.cells.context, trace, row - self.starts[trace])
    }
}

/// The name of each row's trace. Several columns make one name.
fn read_ids(cells: &Cells) -> Result<Option<WordStrip>> {
    let mut ids: Option<WordStrip> = None;
    for column in &cells.table.roles().id {
        let words = cells.words(*column, Vocabulary::All(WordKind::Id))?;
        ids = Some(match ids {
            Some(earlier) => earlier
                .joined(&cells.context, &cells.spool, &words)
                .map_err(|error| error.at(cells.table.raw().file()))?,
            None => words,
        });
    }
    Ok(ids)
}

/// The one label that each trace's rows carry. Some of them may leave it out.
fn read_labels(cells: &Cells, ids: Option<&WordStrip>) -> Result<Vec<Option<String>>> {
    let Some(column) = cells.table.roles().label else {
        return Ok(Vec::new());
    };

    let mut found = vec![None; ids.map_or(1, |ids| ids.texts.len())];
    let labels = cells.words(column, Vocabulary::All(WordKind::Text))?;
    let mut row = 0;
    labels.beside(&cells.context, ids.unwrap_or(&labels), |run, id| {
        let label = &labels.texts[run.word];
        if !label.is_empty() {
            let earlier = found[ids.map_or(0, |_| id)].get_or_insert_with(|| label.clone());
            if earlier != label {
                return Err(second_label(cells.table.raw(), column, row, earlier));
            }
        }
        row += run.rows;
        Ok(())
    })?;
    Ok(found)
}

fn first_times(cells: &Cells) -> Result<HashMap<usize, String>> {
    let mut found = HashMap::new();
    for column in &cells.table.roles().time {
        cells.table.raw().each_text(*column, &mut |cell| {
            found.insert(*column, cell.into());
            Ok(Flow::Stop)
        })?;
    }
    Ok(found)
}
