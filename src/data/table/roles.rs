//! The columns that say which trace and instant a row belongs to.

use super::names;
use super::time_column::{Content, Header, TimeColumns};
use super::time_names::{each_has_a_signal, is_plain_name};
use crate::data::error::{DataError, Result};
use crate::data::options::{ColumnRef, LoadOptions};

#[derive(Clone, Default)]
pub struct Roles {
    pub id: Vec<usize>,
    /// One column, or a date and then a time of day.
    pub time: Vec<usize>,
    /// In place of `time`, a time column beside each signal.
    pub clocks: Vec<usize>,
    pub label: Option<usize>,
    pub readings: Option<ReadingColumns>,
    /// Ids and a label that an earlier pass has read. They hold no samples.
    pub set_aside: Vec<usize>,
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
    ) -> Result<Self> {
        let header = Header {
            file,
            names,
            content,
        };
        let mut roles = Self {
            id: header.find_all(&options.id)?,
            label: options
                .label
                .as_ref()
                .map(|label| header.find(label))
                .transpose()?,
            ..Self::default()
        };

        if let (Some(name), Some(value)) = (&options.name, &options.value) {
            let name = header.find(name)?;
            let value = header.find(value)?;
            if name == value || roles.has(name) || roles.has(value) {
                return Err(DataError::new(
                    file,
                    "`name` and `value` each need a column of their own",
                ));
            }
            roles.readings = Some(ReadingColumns { name, value });
        }

        // The time comes last, since it is sought among the columns that are left.
        if options.has_time_column() {
            match roles.time_columns(&header, &options.time)? {
                TimeColumns::Shared(time) => roles.set_time(&header, time)?,
                TimeColumns::PerSignal(clocks) => roles.clocks = clocks,
            }
        }
        Ok(roles)
    }

    fn time_columns(&self, header: &Header, given: &[ColumnRef]) -> Result<TimeColumns> {
        let names = header.names;
        let mut free = self.free_columns(names.len());

        if given.is_empty() {
            // With no other time, `id: "t"` is the mistake to report.
            let taken = self
                .id
                .iter()
                .chain(&self.label)
                .find(|column| is_plain_name(&names[**column]));
            return match (header.find_time(&free), taken) {
                (Err(_), Some(column)) => Ok(TimeColumns::Shared(vec![*column])),
                (found, _) => found,
            };
        }

        // One name may head a column beside each signal, as in `time,x,time,y`.
        if let [ColumnRef::Name(name)] = given {
            free.retain(|column| names::same(&names[*column], name));
            let are_alike = free.windows(2).all(|pair| names[pair[0]] == names[pair[1]]);
            if are_alike && each_has_a_signal(names, &free) {
                return Ok(TimeColumns::PerSignal(free));
            }
        }
        header.find_all(given).map(TimeColumns::Shared)
    }

    fn set_time(&mut self, header: &Header, time: Vec<usize>) -> Result<()> {
        // Each day may be a trace, so only the finest part of the time is kept from other roles.
        if let Some(finest) = time.last().filter(|column| self.has(**column)) {
            let column = names::describe(header.names, *finest);
            let problem =
                format!("{column} is the time, so it cannot be the id, label, name or value");
            return Err(DataError::new(header.file, problem));
        }
        self.time = time;
        Ok(())
    }

    pub fn has(&self, column: usize) -> bool {
        self.id.contains(&column)
            || self.time.contains(&column)
            || self.clocks.contains(&column)
            || self.label == Some(column)
            || self.set_aside.contains(&column)
            || self
                .readings
                .is_some_and(|own| own.name == column || own.value == column)
    }

    /// The columns that hold samples, in a table of this width.
    pub fn value_columns(&self, width: usize) -> Vec<usize> {
        match self.readings {
            Some(readings) => vec![readings.value],
            None => self.free_columns(width),
        }
    }

    fn free_columns(&self, width: usize) -> Vec<usize> {
        (0..width).filter(|column| !self.has(*column)).collect()
    }
}
