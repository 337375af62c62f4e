//! The columns that a first pass over a table has read.

use super::summary::ColumnSummary;
use super::words::{WordKind, Words};
use crate::base::buffer::Buffer;
use crate::data::cells::markers::{has_no_value, truth};
use crate::data::cells::number::Notation;
use crate::data::error::{DataError, Result, quoted};
use crate::data::time::calendar::Calendar;
use crate::data::time::parse::Form;
use crate::data::time::times::Times;

pub struct ParsedColumns {
    pub columns: Vec<ParsedColumn>,
    pub rows: usize,
}

impl ParsedColumns {
    pub fn unread(width: usize, rows: usize) -> Self {
        Self {
            columns: (0..width).map(|_| ParsedColumn::Unread).collect(),
            rows,
        }
    }

    /// The columns that are, in order.
    pub fn deferred(&self) -> Vec<usize> {
        let columns = 0..self.columns.len();
        columns
            .filter(|column| matches!(self.columns[*column], ParsedColumn::Deferred))
            .collect()
    }

    /// Leaves the column unread.
    pub fn take(&mut self, column: usize) -> ParsedColumn {
        std::mem::replace(&mut self.columns[column], ParsedColumn::Unread)
    }
}

/// One column, as far as it has been read.
pub enum ParsedColumn {
    /// NaN stands for an empty cell.
    Numbers {
        values: Buffer<f64>,
        has_truth_words: bool,
        /// If it was taken while they were in cache.
        summary: Option<ColumnSummary>,
    },
    Times {
        times: Times,
        form: Option<Form>,
        calendar: Calendar,
    },
    Words {
        words: Words,
        kind: WordKind,
    },
    /// No query is expected to use it. `RawTable::parse_numbers` makes it what it would have been.
    Deferred,
    /// Or else text, or numbers with a bad cell. That matters only if the column is asked for.
    Unread,
}

impl ParsedColumn {
    pub fn numbers(capacity: usize) -> Self {
        Self::Numbers {
            values: Vec::with_capacity(capacity).into(),
            has_truth_words: false,
            summary: None,
        }
    }

    pub fn of_numbers(values: Vec<f64>) -> Self {
        Self::Numbers {
            values: values.into(),
            has_truth_words: false,
            summary: None,
        }
    }

    pub fn times(capacity: usize, calendar: Calendar) -> Self {
        Self::Times {
            times: Times::with_capacity(capacity),
            form: None,
            calendar,
        }
    }

    pub fn words(kind: WordKind) -> Self {
        Self::Words {
            words: Words::default(),
            kind,
        }
    }

    /// The values, if every cell was a number or had none.
    pub fn plain_numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Numbers {
                values,
                has_truth_words: false,
                ..
            } => Some(values),
            _ => None,
        }
    }

    pub fn push(&mut self, cell: &str, notation: Notation) -> Result<()> {
        match self {
            Self::Numbers {
                values,
                has_truth_words,
                ..
            } => match Sample::of(cell, notation) {
                Some(sample) => {
                    values.push(sample.value);
                    *has_truth_words |= sample.is_truth_word;
                }
                // No query may ever use this column, so a bad cell is no error yet.
                None => *self = Self::Unread,
            },

            Self::Times {
                times,
                form,
                calendar,
            } => {
                let time = calendar.parse(cell, notation)?;
                let first_form = *form.get_or_insert(time.form);
                if time.form != first_form {
                    return Err(mixed_forms(cell, time.form, first_form));
                }
                times.push(time.value);
            }

            Self::Words { words, kind } => words.push_cell(cell, *kind)?,
            Self::Deferred | Self::Unread => {}
        }
        Ok(())
    }
}

/// A cell of a column of numbers.
pub struct Sample {
    /// NaN if it has none.
    pub value: f64,
    pub is_truth_word: bool,
}

impl Sample {
    /// Takes a clean cell.
    pub fn of(cell: &str, notation: Notation) -> Option<Self> {
        let word = truth(cell);
        let value = match word {
            Some(value) => value,
            None if has_no_value(cell) => f64::NAN,
            None => notation.number(cell)?,
        };
        Some(Self {
            value,
            is_truth_word: word.is_some(),
        })
    }
}

pub fn mixed_forms(cell: &str, own: Form, first: Form) -> DataError {
    DataError::unplaced(format!(
        "the time {} is {}, but the first is {}",
        quoted(cell),
        own.description(),
        first.description()
    ))
}
