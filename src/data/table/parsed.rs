//! The columns that a first pass over a table has read.

use super::raw::RawTable;
use super::words::{WordKind, Words};
use crate::data::cells::markers::{is_missing, truth};
use crate::data::cells::number::Notation;
use crate::data::cells::visit::Flow;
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

    /// Leaves the column unread.
    pub fn take(&mut self, column: usize) -> ParsedColumn {
        std::mem::replace(&mut self.columns[column], ParsedColumn::Unread)
    }
}

/// One column, as far as it has been read.
pub enum ParsedColumn {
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
    Words {
        words: Words,
        kind: WordKind,
    },
    /// Or else text, or numbers with a bad cell. That matters only if the column is asked for.
    Unread,
}

impl ParsedColumn {
    pub fn numbers(capacity: usize) -> Self {
        Self::Numbers {
            values: Vec::with_capacity(capacity),
            has_truth_words: false,
        }
    }

    pub fn of_numbers(values: Vec<f64>) -> Self {
        Self::Numbers {
            values,
            has_truth_words: false,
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

    /// Reads a column of so many `rows` as times, from the text of its cells.
    pub fn read_times(
        table: &dyn RawTable,
        column: usize,
        rows: usize,
        time_format: Option<&str>,
        at_first_cell: impl FnOnce(DataError) -> DataError,
    ) -> Result<Self> {
        let calendar = Self::calendar(table, column, time_format, at_first_cell)?;
        let notation = table.notation().unwrap_or(Notation::POINTS);

        let mut times = Self::times(rows, calendar);
        table.each_text(column, &mut |cell| {
            times.push(cell, notation)?;
            Ok(Flow::Continue)
        })?;
        Ok(times)
    }

    /// The spelling of times and their leap seconds each depend on the whole column.
    pub fn calendar(
        table: &dyn RawTable,
        column: usize,
        time_format: Option<&str>,
        at_first_cell: impl FnOnce(DataError) -> DataError,
    ) -> Result<Calendar> {
        Calendar::of(
            time_format,
            |visit| table.each_text(column, visit),
            at_first_cell,
        )?
        .with_leap_seconds(|visit| table.each_text(column, visit))
    }

    /// The values, if every cell was a number or had none.
    pub fn plain_numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Numbers {
                values,
                has_truth_words: false,
            } => Some(values),
            _ => None,
        }
    }

    pub fn push(&mut self, cell: &str, notation: Notation) -> Result<()> {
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
                    // No query may ever use this column, so a bad cell is no error yet.
                    None => *self = Self::Unread,
                }
            }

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
            Self::Unread => {}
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
                    values: later_values,
                    has_truth_words: has_later_truth_words,
                },
            ) => {
                values.extend(later_values);
                *has_truth_words |= has_later_truth_words;
            }

            (
                Self::Times { times, form, .. },
                Self::Times {
                    times: later_times,
                    form: later_form,
                    ..
                },
            ) => {
                // A part with no rows has no form.
                *form = form.or(later_form);
                if later_form.is_some() && later_form != *form {
                    return None;
                }
                times.append(later_times);
            }

            (
                Self::Words { words, .. },
                Self::Words {
                    words: later_words, ..
                },
            ) => words.append(&later_words),
            // One of the two has met a bad cell.
            _ => *self = Self::Unread,
        }
        Some(())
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
