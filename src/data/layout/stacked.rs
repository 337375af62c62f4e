//! Tables with a time column beside each signal, which takes the nearest on its left.
//!
//! The rows of each time column are put one after another, to make a table with a single time:
//!
//! ```text
//! t  x  t  y          t  x  y
//! 0  1  5  8          0  1
//! 1  2           ->   1  2
//!                     5     8
//! ```

use crate::data::cells::markers::has_no_value;
use crate::data::cells::number::Notation;
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::{ColumnKind, LoadOptions};
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::{ParsedColumn, ParsedColumns};
use crate::data::table::raw::{RawTable, read_times};
use crate::data::table::roles::Roles;
use crate::data::table::words::Words;

/// A time column, and the rows that it gives the stack.
struct Channel {
    column: usize,
    /// For each row of the source.
    has_time: Vec<bool>,
    /// Its first row in the stack.
    start: usize,
}

impl Channel {
    fn read(source: &dyn RawTable, column: usize, start: usize) -> Result<Self> {
        let mut has_time = Vec::new();
        source.each_text(column, &mut |cell| {
            has_time.push(!has_no_value(cell));
            Ok(Flow::Continue)
        })?;
        Ok(Self {
            column,
            has_time,
            start,
        })
    }

    fn rows(&self) -> usize {
        self.has_time.iter().filter(|has_time| **has_time).count()
    }
}

struct Stacked {
    source: Box<dyn RawTable>,
    /// As they are in the stack.
    roles: Roles,
    channels: Vec<Channel>,
    /// For each row of the stack.
    channel_of: Vec<usize>,
    /// The columns that the first pass read, in the source's rows.
    parsed: Vec<ParsedColumn>,
}

/// Any other table stays as it is.
pub fn reshape(table: OpenTable, options: &LoadOptions) -> Result<OpenTable> {
    let Some(&time) = table.roles.clocks.first() else {
        return Ok(table);
    };

    let mut channels = Vec::new();
    let mut channel_of = Vec::new();
    for (number, &column) in table.roles.clocks.iter().enumerate() {
        let channel = Channel::read(&*table.raw, column, channel_of.len())?;
        channel_of.extend(std::iter::repeat_n(number, channel.rows()));
        channels.push(channel);
    }
    let rows = channel_of.len();
    if rows == 0 {
        return Err(DataError::no_rows(table.raw.file()));
    }

    // The first time column stands for them all.
    let roles = Roles {
        time: vec![time],
        ..table.roles
    };
    let stacked = Stacked {
        source: table.raw,
        roles: roles.clone(),
        channels,
        channel_of,
        parsed: table.parsed.columns,
    };

    let mut parsed = ParsedColumns::unread(stacked.names().len(), rows);
    let format = options.time_format.as_deref();
    parsed.columns[time] = read_times(&stacked, time, rows, format, |error| {
        stacked.error_at(0, time, &|_| error.clone())
    })?;
    Ok(OpenTable {
        raw: Box::new(stacked),
        roles,
        parsed,
    })
}

impl Stacked {
    /// A column to the left of every time belongs to the first.
    fn channel_of_column(&self, column: usize) -> usize {
        self.channels
            .partition_point(|channel| channel.column <= column)
            .saturating_sub(1)
    }

    /// The column of the source that fills a column of the stack, in one channel's rows.
    fn source_column(&self, column: usize, channel: usize) -> Option<usize> {
        if self.roles.time.contains(&column) {
            return Some(self.channels[channel].column);
        }
        let is_common = self.roles.id.contains(&column) || self.roles.label == Some(column);
        (is_common || self.channel_of_column(column) == channel).then_some(column)
    }

    /// Visits the cells of a column in one channel's rows.
    fn each_text_in(&self, number: usize, column: usize, visit: &mut Visit) -> Result<Flow> {
        let channel = &self.channels[number];
        let Some(source_column) = self.source_column(column, number) else {
            for _ in 0..channel.rows() {
                if visit("").map_err(|error| error.at(self.file()))? == Flow::Stop {
                    return Ok(Flow::Stop);
                }
            }
            return Ok(Flow::Continue);
        };

        let mut has_time = channel.has_time.iter();
        let mut flow = Flow::Continue;
        self.source.each_text(source_column, &mut |cell| {
            if has_time.next() == Some(&true) {
                flow = visit(cell)?;
            } else if !has_no_value(cell) && !self.roles.has(column) {
                // An id may go on below a short channel, but a sample there would be lost.
                return Err(self.no_time(cell, column));
            }
            Ok(flow)
        })?;
        Ok(flow)
    }

    fn no_time(&self, cell: &str, column: usize) -> DataError {
        DataError::unplaced(format!(
            "{} in {} has no time beside it",
            quoted(cell),
            self.describe(column)
        ))
    }
}

impl RawTable for Stacked {
    fn file(&self) -> &str {
        self.source.file()
    }

    fn names(&self) -> &[String] {
        self.source.names()
    }

    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>> {
        let values = match self.parsed[column].plain_numbers() {
            Some(values) if kind == ColumnKind::Real => values.to_vec(),
            _ => self.source.numbers(column, kind)?,
        };
        let channel = &self.channels[self.channel_of_column(column)];

        // The column is empty in the rows of the channels before and after its own.
        let mut stacked = vec![f64::NAN; channel.start];
        for (row, (value, has_time)) in values.into_iter().zip(&channel.has_time).enumerate() {
            if *has_time {
                stacked.push(value);
            } else if !value.is_nan() {
                return Err(self
                    .source
                    .error_at(row, column, &|cell| self.no_time(cell, column)));
            }
        }
        stacked.resize(self.channel_of.len(), f64::NAN);
        Ok(stacked)
    }

    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<()> {
        for channel in 0..self.channels.len() {
            if self.each_text_in(channel, column, visit)? == Flow::Stop {
                break;
            }
        }
        Ok(())
    }

    fn bytes(&self) -> usize {
        // An estimate, for the channel of each row and the columns of the first pass.
        self.source.bytes() + 24 * self.channel_of.len()
    }

    fn notation(&self) -> Option<Notation> {
        self.source.notation()
    }

    fn runs(&self) -> Option<Words> {
        let runs = self.source.runs()?;

        let mut stacked = Words::default();
        for channel in &self.channels {
            for (run, has_time) in runs.iter().zip(&channel.has_time) {
                if *has_time {
                    stacked.push(run, 1);
                }
            }
        }
        Some(stacked)
    }

    fn channels(&self) -> Option<&[usize]> {
        Some(&self.channel_of)
    }

    fn is_shared(&self) -> bool {
        self.source.is_shared()
    }

    fn check_unchanged(&self, column: usize) -> Result<()> {
        self.source.check_unchanged(column)
    }
}
