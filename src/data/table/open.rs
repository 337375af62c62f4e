//! A table after its first pass, which reads the columns that have roles and perhaps others.

use super::parsed::{ParsedColumn, ParsedColumns};
use super::raw::RawTable;
use super::roles::Roles;
use super::words::{WordKind, Words};
use crate::data::cells::markers::{is_placeholder, truth};
use crate::data::cells::number::is_numeral;
use crate::data::cells::visit::Flow;
use crate::data::error::Result;
use crate::data::options::ColumnKind;
use crate::data::time::parse::Form;
use crate::logic::TimeUnit;

pub struct OpenTable {
    pub raw: Box<dyn RawTable>,
    pub roles: Roles,
    pub parsed: ParsedColumns,
}

impl OpenTable {
    pub fn width(&self) -> usize {
        self.raw.names().len()
    }

    /// The columns that hold samples.
    pub fn value_columns(&self) -> Vec<usize> {
        self.roles.value_columns(self.width())
    }

    /// The unit that the file gives its times, if it gives all its time columns the same.
    pub fn written_time_unit(&self) -> Option<TimeUnit> {
        let columns = self.roles.time.last().into_iter().chain(&self.roles.clocks);
        let mut units = columns.map(|column| self.raw.time_unit(*column));
        let first = units.next()?;
        first.filter(|_| units.all(|unit| unit == first))
    }

    /// Whether its times are dates or times of day, which are read as seconds.
    pub fn has_timestamps(&self) -> bool {
        let column = self
            .roles
            .time
            .last()
            .map(|column| &self.parsed.columns[*column]);
        matches!(column, Some(ParsedColumn::Times { form: Some(form), .. }) if *form != Form::Number)
    }

    /// The name of each row's trace. Several columns make one name, with slashes between them.
    pub fn take_ids(&mut self) -> Result<Option<Words>> {
        let Some((first, more)) = self.roles.id.split_first() else {
            return Ok(self.raw.runs());
        };

        let mut ids = match self.parsed.take(*first) {
            ParsedColumn::Words { words, .. } => words,
            _ => self.raw.words(*first, WordKind::Id)?,
        };
        for column in more {
            let words = self.raw.words(*column, WordKind::Id)?;
            ids = ids
                .joined(&words)
                .map_err(|error| error.at(self.raw.file()))?;
        }

        // The same id in two runs of a simulator is two traces.
        if let Some(runs) = self.raw.runs() {
            ids = runs
                .joined(&ids)
                .map_err(|error| error.at(self.raw.file()))?;
        }
        Ok(Some(ids))
    }

    pub fn labels(&self) -> Result<Option<Words>> {
        let Some(column) = self.roles.label else {
            return Ok(None);
        };
        match &self.parsed.columns[column] {
            ParsedColumn::Words { words, .. } => Ok(Some(words.clone())),
            _ => self.raw.words(column, WordKind::Text).map(Some),
        }
    }

    /// Whether a column is one of remarks: it has words, and no cell starts like a sample.
    pub fn holds_only_words(&self, column: usize) -> Result<bool> {
        if !matches!(self.parsed.columns[column], ParsedColumn::Unread) {
            return Ok(false);
        }

        let mut has_words = false;
        let mut has_samples = false;
        self.raw.each_text(column, &mut |cell| {
            has_words |= !cell.is_empty() && !is_placeholder(cell);
            // `9 V` and `1..5` are samples too, and the second must be reported.
            has_samples =
                cell.starts_with(char::is_numeric) || is_numeral(cell) || truth(cell).is_some();
            Ok(Flow::continue_if(!has_samples))
        })?;
        Ok(has_words && !has_samples)
    }

    /// Takes a column's numbers. `None` is what a separator at the end of each line makes.
    pub fn take_numbers(&mut self, column: usize) -> Result<Option<Vec<f64>>> {
        let values = match self.parsed.take(column) {
            ParsedColumn::Numbers { values, .. } => values.into_vec(),
            // No signal is declared yet, so either kind will do. Numbers make the better message.
            _ => match self.raw.numbers(column, ColumnKind::Real) {
                Ok(values) => values,
                Err(error) => self.raw.numbers(column, ColumnKind::Bool).or(Err(error))?,
            },
        };

        let is_stray =
            self.raw.names()[column].is_empty() && values.iter().all(|value| value.is_nan());
        Ok((!is_stray).then_some(values))
    }
}
