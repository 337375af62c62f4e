//! Gathers the rows of a sheet into columns, in one pass. This is the plain twin of `scan`.

use std::collections::HashMap;
use std::ops::Range;

use super::calendar::Calendar;
use super::number::{Notation, is_missing, truth};
use super::sheet::{Sheet, cell};
use super::time::{Form, Times};
use super::{DataError, ENCODING_HINT, quoted};

/// A column of repeated texts, as runs of equal rows.
#[derive(Clone, Default)]
pub struct Keys {
    /// In order of first appearance.
    pub texts: Vec<String>,
    indices: HashMap<String, usize>,
    /// An index into `texts`, and the rows that hold it.
    pub runs: Vec<(usize, Range<usize>)>,
}

impl Keys {
    /// The text of the last row.
    #[inline]
    pub fn last(&self) -> Option<&str> {
        self.runs.last().map(|(key, _)| self.texts[*key].as_str())
    }

    #[inline]
    pub fn repeat_last(&mut self, rows: usize) {
        if let Some((_, run)) = self.runs.last_mut() {
            run.end += rows;
        }
    }

    /// The text of each row.
    pub fn each(&self) -> impl Iterator<Item = &str> {
        self.runs
            .iter()
            .flat_map(|(key, rows)| rows.clone().map(|_| self.texts[*key].as_str()))
    }

    /// Each row's two texts, with a slash between them.
    pub fn joined(&self, other: &Self) -> Result<Self, DataError> {
        let (mut joined, mut last, mut pairs) = (Self::default(), None, HashMap::new());
        for pair in self.each().zip(other.each()) {
            if last.replace(pair) == Some(pair) {
                joined.repeat_last(1);
                continue;
            }
            let name = format!("{}/{}", pair.0, pair.1);
            // Only a slash within an id lets two pairs share a name.
            if (pair.0.contains('/') || pair.1.contains('/'))
                && *pairs.entry(name.clone()).or_insert(pair) != pair
            {
                let message = format!("two traces would both be named {}", quoted(&name));
                return Err(DataError::unplaced(message)
                    .with_hint("ids are joined with `/`, so use another mark within them"));
            }
            joined.push(&name, 1);
        }
        Ok(joined)
    }

    pub fn push_cell(&mut self, cell: &str, is_id: bool) -> Result<(), DataError> {
        if is_id && cell.is_empty() {
            return Err(DataError::unplaced("this row has no id")
                .with_hint("repeat the id in every row of its trace"));
        }
        // Different names would become one where their bytes were replaced.
        if cell.contains(char::REPLACEMENT_CHARACTER) {
            return Err(
                DataError::unplaced(format!("{} is not UTF-8 text", quoted(cell)))
                    .with_hint(ENCODING_HINT),
            );
        }
        self.push(cell, 1);
        Ok(())
    }

    pub fn push(&mut self, text: &str, rows: usize) {
        if self.last() != Some(text) {
            let key = self.indices.get(text).copied().unwrap_or_else(|| {
                self.indices.insert(text.into(), self.texts.len());
                self.texts.push(text.into());
                self.texts.len() - 1
            });
            let start = self.runs.last().map_or(0, |(_, run)| run.end);
            self.runs.push((key, start..start));
        }
        self.repeat_last(rows);
    }
}

/// One column, as far as it has been read.
pub enum Cells {
    /// NaN stands for an empty cell.
    Numbers {
        values: Vec<f64>,
        has_truth_words: bool,
    },
    Times {
        times: Times,
        form: Option<Form>,
        calendar: Calendar,
    },
    Keys {
        keys: Keys,
        is_id: bool,
    },
    /// Unread, text, or numbers with a bad cell. It matters only if the column is asked for.
    Other,
}

impl Cells {
    pub fn push(&mut self, cell: &str, notation: Notation) -> Result<(), DataError> {
        match self {
            Self::Numbers { values, .. } if cell.is_empty() => values.push(f64::NAN),
            Self::Numbers {
                values,
                has_truth_words,
            } => {
                let word = truth(cell);
                *has_truth_words |= word.is_some();
                match word.or_else(|| notation.number(cell)) {
                    Some(value) => values.push(value),
                    None if is_missing(cell) => values.push(f64::NAN),
                    None => *self = Self::Other,
                }
            }
            Self::Times {
                times,
                form,
                calendar,
            } => {
                let (time, own) = calendar.parse(cell, notation)?;
                let first = *form.get_or_insert(own);
                if own != first {
                    let (cell, own, first) = (quoted(cell), own.description(), first.description());
                    let problem = format!("the time {cell} is {own}, but the first is {first}");
                    return Err(DataError::unplaced(problem));
                }
                times.push(time);
            }
            Self::Keys { keys, is_id } => keys.push_cell(cell, *is_id)?,
            Self::Other => {}
        }
        Ok(())
    }

    /// Adds the rows that follow. Fails if they write time in another form.
    pub fn append(&mut self, later: Self) -> Option<()> {
        match (&mut *self, later) {
            (
                Self::Numbers {
                    values,
                    has_truth_words,
                },
                Self::Numbers {
                    values: more,
                    has_truth_words: also,
                },
            ) => {
                values.extend(more);
                *has_truth_words |= also;
            }
            (
                Self::Times { times, form, .. },
                Self::Times {
                    times: more,
                    form: own,
                    ..
                },
            ) => {
                *form = form.or(own);
                if own.is_some() && own != *form {
                    return None;
                }
                times.append(more);
            }
            (Self::Keys { keys, .. }, Self::Keys { keys: more, .. }) => {
                more.runs
                    .iter()
                    .for_each(|(key, rows)| keys.push(&more.texts[*key], rows.len()));
            }
            _ => *self = Self::Other,
        }
        Some(())
    }
}

pub struct Columns {
    pub cells: Vec<Cells>,
    pub rows: usize,
}

impl Columns {
    pub fn with_capacity(sheet: &Sheet, rows: usize) -> Self {
        let roles = &sheet.roles;
        let (id, time) = (roles.id.first().copied(), roles.time.last().copied());
        let start = |column| match Some(column) {
            own if own == time => Cells::Times {
                times: Times::with_capacity(rows),
                form: None,
                calendar: sheet.calendar.clone(),
            },
            own if own == id || own == roles.label => Cells::Keys {
                keys: Keys::default(),
                is_id: own == id,
            },
            _ => Cells::Numbers {
                values: Vec::with_capacity(rows),
                has_truth_words: false,
            },
        };
        Self {
            cells: (0..sheet.width()).map(start).collect(),
            rows: 0,
        }
    }

    pub fn push_row(&mut self, row: &[&str], sheet: &Sheet) -> Result<(), DataError> {
        self.rows += 1;
        let notation = sheet.dialect.notation;
        self.cells
            .iter_mut()
            .enumerate()
            .try_for_each(|(column, cells)| match cells {
                Cells::Times { .. } => cells.push(&sheet.time(row), notation),
                Cells::Numbers { .. } => {
                    cells.push(sheet.missing.text(cell(row, column)), notation)
                }
                _ => cells.push(cell(row, column), notation),
            })
    }

    pub fn read(sheet: &Sheet) -> Result<Self, DataError> {
        let mut columns = Self::with_capacity(sheet, Sheet::count_lines(sheet.body()));
        sheet.each_row(|row| columns.push_row(row, sheet))?;
        Ok(columns)
    }
}
