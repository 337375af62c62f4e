//! Rows of delimited text, each read as soon as it has come.

use std::io::{BufRead, Chain, Cursor, Read};

use super::dialect::Dialect;
use super::header::Wanted;
use super::number::Notation;
use super::records::{SPACES, clean, comment};
use super::time::{self, Form};
use super::{ColumnRef, DataError, LoadOptions, Reading, names, quoted};
use crate::decimal::Decimal;

const NAME: &str = "<stdin>";
/// The most bytes before the first row of data, and in any one row.
const LONGEST: u64 = 1 << 22;
const MOST_HEADER_LINES: usize = 100;

pub struct Feed<R> {
    reader: csv::Reader<std::io::Take<Chain<Cursor<String>, R>>>,
    record: csv::ByteRecord,
    separator: u8,
    notation: Notation,
    names: Vec<String>,
    columns: Vec<(usize, Reading, String)>,
    time: Option<usize>,
    unit: Decimal,
    header_lines: u64,
    rows: i128,
    /// The first row's time, and how it was written.
    origin: Option<(Decimal, Form)>,
}

impl<R: BufRead> Feed<R> {
    /// Reads up to the first row of data, which settles how the text is written.
    pub fn new(
        mut input: R,
        options: &LoadOptions,
        columns: &[(ColumnRef, Reading)],
    ) -> Result<Self, DataError> {
        let named = options.time.iter().chain(columns.iter().map(|(column, _)| column));
        let named = named.filter_map(|column| {
            if let ColumnRef::Name(name) = column { Some(name.as_str()) } else { None }
        });
        let wanted = Wanted {
            names: named.chain(names::TIME_NAMES).collect(),
            has_time: options.dt.is_none(),
        };
        let (mut bytes, mut lines) = (Vec::new(), 0);
        let (text, dialect) = loop {
            let room = LONGEST.saturating_sub(bytes.len() as u64);
            let read = input.by_ref().take(room).read_until(b'\n', &mut bytes);
            lines += 1;
            if read.map_err(|error| DataError::new(NAME, error))? == 0 || lines > MOST_HEADER_LINES
            {
                return Err(DataError::new(
                    NAME,
                    format!(
                        "there is no row of data at its start, within {MOST_HEADER_LINES} lines"
                    ),
                ));
            }
            let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
            let dialect = Dialect::of(&text, &wanted, &options.format);
            if dialect.starts_with_values(&text) {
                break (text, dialect);
            }
        };
        let Dialect { separator, names, body, notation } = dialect;
        let find = |column: &ColumnRef| names::find(NAME, &names, column);
        let time = match (options.time.first(), options.dt) {
            (Some(column), _) => Some(find(column)?),
            (None, Some(_)) => None,
            (None, None) => Some(names::find_time(NAME, &names).map_err(|error| {
                error
                    .with_hint("choose it with `--time`, or give the time between rows with `--dt`")
            })?),
        };
        let column = |(column, reading): &(ColumnRef, Reading)| {
            find(column).map(|index| (index, reading.clone(), names::describe(&names, index)))
        };
        let columns = columns.iter().map(column).collect::<Result<_, _>>()?;
        let rest = Cursor::new(text[body.start..].to_string()).chain(input).take(LONGEST);
        Ok(Self {
            reader: csv::ReaderBuilder::new()
                .delimiter(separator)
                .has_headers(false)
                .flexible(true)
                .from_reader(rest),
            record: csv::ByteRecord::new(),
            header_lines: text[..body.start].matches('\n').count() as u64,
            unit: options.unit(NAME)?,
            rows: 0,
            origin: None,
            separator,
            notation,
            names,
            columns,
            time,
        })
    }

    /// A problem with the latest row.
    pub fn error(&self, problem: impl std::fmt::Display) -> DataError {
        DataError::new(&self.place(), problem)
    }

    fn place(&self) -> String {
        format!(
            "{NAME}:{}",
            self.header_lines + self.record.position().map_or(1, csv::Position::line)
        )
    }

    /// Fills in the next row's samples, with NaN for an empty cell, and gives the time since the first row.
    pub fn read(&mut self, samples: &mut [f64]) -> Result<Option<Decimal>, DataError> {
        loop {
            self.reader.get_mut().set_limit(LONGEST);
            let more = self
                .reader
                .read_byte_record(&mut self.record)
                .map_err(|error| self.error(error))?;
            if self.reader.get_ref().limit() == 0 {
                return Err(self.error(format!("this row is past the limit of {LONGEST} bytes")));
            }
            if !more {
                return Ok(None);
            }
            let texts: Vec<_> = self.record.iter().map(String::from_utf8_lossy).collect();
            let cells: Vec<&str> = texts
                .iter()
                .map(|cell| clean(cell))
                .filter(|cell| self.separator != SPACES || !cell.is_empty())
                .collect();
            if cells.iter().all(|cell| cell.is_empty()) || comment(cells[0]).is_some() {
                continue;
            }
            let time = self.parse(&cells, samples).map_err(|error| error.at(&self.place()))?;
            let (origin, form) = *self.origin.get_or_insert(time);
            if form != time.1 {
                return Err(self.error(format!(
                    "this time is {}, but the first was {}",
                    time.1.description(),
                    form.description()
                )));
            }
            self.rows += 1;
            let elapsed = time.0.minus(origin).and_then(|elapsed| elapsed.times(self.unit));
            return elapsed.map(Some).ok_or_else(|| self.error("this time has too many digits"));
        }
    }

    fn parse(&self, cells: &[&str], samples: &mut [f64]) -> Result<(Decimal, Form), DataError> {
        if let Some(extra) = cells.iter().skip(self.names.len()).find(|cell| !cell.is_empty()) {
            return Err(DataError::unplaced(format!(
                "{} lies beyond the last of the {} columns",
                quoted(extra),
                self.names.len()
            )));
        }
        let cell = |index: usize| cells.get(index).copied().unwrap_or("");
        for (sample, (index, reading, name)) in samples.iter_mut().zip(&self.columns) {
            *sample = match (cell(*index), reading) {
                (cell, Reading::As(kind)) => self.notation.sample(cell, *kind, name)?,
                ("", _) => f64::NAN,
                (cell, Reading::Word(word)) => (cell == word).into(),
            };
        }
        self.time.map_or(Ok((Decimal::new(self.rows, 0), Form::Number)), |index| {
            time::parse(cell(index), self.notation)
        })
    }

    /// A time since the first row, on the rows' own clock if that is written as numbers.
    pub fn on_own_clock(&self, elapsed: f64) -> f64 {
        let origin = self.origin.filter(|(_, form)| *form == Form::Number);
        let sum = || origin?.0.times(self.unit)?.plus(Decimal::from_f64(elapsed)?);
        sum().map_or(elapsed, Decimal::to_f64)
    }
}
