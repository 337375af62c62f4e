//! What every format of rows and columns gives to `arrange` and `wide`.

use super::block::Lent;
use super::columns::{Cells, Columns, Keys};
use super::number::{Notation, is_numeral, is_placeholder, truth};
use super::time_column::{self, Content, TimeColumns};
use super::{ColumnKind, ColumnRef, DataError, LoadOptions, names};

/// Whether to go on to the next row.
pub type Visit<'a> = dyn FnMut(&str) -> Result<bool, DataError> + 'a;

/// The cells of a file, a column at a time and in the file's order of rows.
pub trait Store: Send + Sync {
    fn file(&self) -> &str;

    /// One for each column, empty where it has no name.
    fn names(&self) -> &[String];

    /// The bytes of the file that it keeps in memory.
    fn bytes(&self) -> usize {
        0
    }

    /// How its numbers are written, if its cells are text.
    fn notation(&self) -> Option<Notation> {
        None
    }

    /// The run of each row, if the file's format marks them.
    fn runs(&self) -> Option<Keys> {
        None
    }

    /// The channel of each row, if channels keep their own times and so may share instants.
    fn channels(&self) -> Option<&[usize]> {
        None
    }

    /// The column that answers to any name, since it has none of its own.
    fn only_signal(&self) -> Option<usize> {
        None
    }

    /// Whether a column is part of a pandas index, which describes the rows and holds no trace.
    fn is_index(&self, _column: usize) -> bool {
        false
    }

    /// What `numbers` would give, if it is in memory already.
    fn lent(&self, _column: usize) -> Option<Lent> {
        None
    }

    /// Whether another program can write to its memory.
    fn is_shared(&self) -> bool {
        false
    }

    /// Refuses a column that its owner has written to since it was loaded.
    fn check_unchanged(&self, _column: usize) -> Result<(), DataError> {
        Ok(())
    }

    /// A column's value in each row, with NaN for none, or else its first bad cell.
    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>, DataError>;

    /// Visits the text of each cell, which is empty if it has no value. An error gets its place.
    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<(), DataError>;

    fn words(&self, column: usize, is_id: bool) -> Result<Keys, DataError> {
        let mut keys = Keys::default();
        self.each_text(column, &mut |cell| {
            keys.push_cell(cell, is_id).map(|()| true)
        })?;
        Ok(keys)
    }

    /// The error that `describe` makes of one cell, with its place.
    fn error_at(
        &self,
        row: usize,
        column: usize,
        describe: &dyn Fn(&str) -> DataError,
    ) -> DataError {
        let mut rows = 0..;
        let mut visit = |cell: &str| {
            if rows.next() == Some(row) {
                Err(describe(cell))
            } else {
                Ok(true)
            }
        };
        self.each_text(column, &mut visit)
            .err()
            .unwrap_or_else(|| describe("").at(self.file()))
    }
}

/// A store after its first pass, which reads the columns that have roles and perhaps others.
pub struct Opened {
    pub store: Box<dyn Store>,
    pub roles: Roles,
    pub columns: Columns,
}

impl Opened {
    /// The name of each row's trace. Several columns make one name, with slashes between them.
    pub fn ids(&mut self) -> Result<Option<Keys>, DataError> {
        let Some((first, more)) = self.roles.id.split_first() else {
            return Ok(self.store.runs());
        };
        let mut ids = match std::mem::replace(&mut self.columns.cells[*first], Cells::Other) {
            Cells::Keys { keys, .. } => keys,
            _ => self.store.words(*first, true)?,
        };
        for column in more {
            let words = self.store.words(*column, true)?;
            ids = ids
                .joined(&words)
                .map_err(|error| error.at(self.store.file()))?;
        }
        if let Some(runs) = self.store.runs() {
            ids = runs
                .joined(&ids)
                .map_err(|error| error.at(self.store.file()))?;
        }
        Ok(Some(ids))
    }

    pub fn labels(&self) -> Result<Option<Keys>, DataError> {
        let read = |column: usize| match &self.columns.cells[column] {
            Cells::Keys { keys, .. } => Ok(keys.clone()),
            _ => self.store.words(column, false),
        };
        self.roles.label.map(read).transpose()
    }

    /// Whether a column is one of remarks: it has words, and no cell starts like a sample.
    pub fn holds_only_words(&self, column: usize) -> Result<bool, DataError> {
        let (mut has_words, mut has_samples) = (false, false);
        if matches!(self.columns.cells[column], Cells::Other) {
            self.store.each_text(column, &mut |cell| {
                has_words |= !cell.is_empty() && !is_placeholder(cell);
                has_samples =
                    cell.starts_with(char::is_numeric) || is_numeral(cell) || truth(cell).is_some();
                Ok(!has_samples)
            })?;
        }
        Ok(has_words && !has_samples)
    }

    /// Takes a column's numbers. `None` is what a separator at the end of each line makes.
    pub fn take_numbers(&mut self, column: usize) -> Result<Option<Vec<f64>>, DataError> {
        let values = match std::mem::replace(&mut self.columns.cells[column], Cells::Other) {
            Cells::Numbers { values, .. } => values,
            _ => (self.store.numbers(column, ColumnKind::Real))
                .or_else(|error| self.store.numbers(column, ColumnKind::Bool).or(Err(error)))?,
        };
        let is_stray = self.store.names()[column].is_empty() && values.iter().all(|v| v.is_nan());
        Ok((!is_stray).then_some(values))
    }
}

/// The columns that say which trace and instant a row belongs to.
#[derive(Clone, Default)]
pub struct Roles {
    pub id: Vec<usize>,
    /// One column, or a date and then a time of day.
    pub time: Vec<usize>,
    /// In place of `time`, a time column beside each signal.
    pub clocks: Vec<usize>,
    pub label: Option<usize>,
    pub readings: Option<ReadingColumns>,
}

#[derive(Clone, Copy)]
pub struct ReadingColumns {
    pub name: usize,
    pub value: usize,
}

impl Roles {
    /// `content` tells what a column holds, in case no name shows which is the time.
    pub fn find(
        file: &str,
        names: &[String],
        options: &LoadOptions,
        content: &dyn Fn(usize) -> Content,
    ) -> Result<Self, DataError> {
        let find = |column: &ColumnRef| names::find(file, names, column);
        let mut roles = Self {
            id: options.id.iter().map(find).collect::<Result<_, _>>()?,
            label: options.label.as_ref().map(find).transpose()?,
            ..Self::default()
        };

        if let (Some(name), Some(value)) = (&options.name, &options.value) {
            let columns = ReadingColumns {
                name: find(name)?,
                value: find(value)?,
            };
            if columns.name == columns.value || roles.has(columns.name) || roles.has(columns.value)
            {
                return Err(DataError::new(
                    file,
                    "`name` and `value` each need a column of their own",
                ));
            }
            roles.readings = Some(columns);
        }

        if options.has_time_column() {
            match roles.time_columns(file, names, &options.time, content)? {
                TimeColumns::Shared(time) => roles.set_time(file, names, time)?,
                TimeColumns::PerSignal(clocks) => roles.clocks = clocks,
            }
        }
        Ok(roles)
    }

    fn time_columns(
        &self,
        file: &str,
        names: &[String],
        given: &[ColumnRef],
        content: &dyn Fn(usize) -> Content,
    ) -> Result<TimeColumns, DataError> {
        let mut free: Vec<usize> = (0..names.len())
            .filter(|column| !self.has(*column))
            .collect();
        if given.is_empty() {
            // With no other time, `id: "t"` is the mistake to report.
            let taken = self
                .id
                .iter()
                .chain(&self.label)
                .find(|column| time_column::is_plain_name(&names[**column]));
            return time_column::find(file, names, &free, content).or_else(|error| {
                taken
                    .map(|column| TimeColumns::Shared(vec![*column]))
                    .ok_or(error)
            });
        }

        if let [ColumnRef::Name(name)] = given {
            free.retain(|column| names::same(&names[*column], name));
            let are_alike = free.windows(2).all(|pair| names[pair[0]] == names[pair[1]]);
            if are_alike && time_column::each_has_a_signal(names, &free) {
                return Ok(TimeColumns::PerSignal(free));
            }
        }
        let columns = given.iter().map(|column| names::find(file, names, column));
        columns.collect::<Result<_, _>>().map(TimeColumns::Shared)
    }

    fn set_time(
        &mut self,
        file: &str,
        names: &[String],
        time: Vec<usize>,
    ) -> Result<(), DataError> {
        // Each day may be a trace, so only the finest part of the time is kept from other roles.
        if let Some(finest) = time.last().filter(|column| self.has(**column)) {
            let column = names::describe(names, *finest);
            let problem =
                format!("{column} is the time, so it cannot be the id, label, name or value");
            return Err(DataError::new(file, problem));
        }
        self.time = time;
        Ok(())
    }

    pub fn has(&self, column: usize) -> bool {
        self.id.contains(&column)
            || self.time.contains(&column)
            || self.clocks.contains(&column)
            || self.label == Some(column)
            || self
                .readings
                .is_some_and(|own| own.name == column || own.value == column)
    }

    /// The columns that hold samples, in a table of this width.
    pub fn value_columns(&self, width: usize) -> Vec<usize> {
        match self.readings {
            Some(readings) => vec![readings.value],
            None => (0..width).filter(|column| !self.has(*column)).collect(),
        }
    }
}
