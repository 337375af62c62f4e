//! Rows of delimited text, each read as soon as its line has come.
//!
//! A file is judged by many rows, but a stream cannot wait for them. Its dialect is settled by the
//! shortest start that holds every wanted column and one good row.

use std::fmt::Display;
use std::io::{BufRead, Chain, Cursor, Read};

use super::dialect::Dialect;
use super::end_rows::EndRows;
use super::first_rows::Wanted;
use super::records::{LINE_ENDS, Records, SPACES, clean, comment};
use crate::base::context::Context;
use crate::base::decimal::Decimal;
use crate::data::cells::markers::word_sample;
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::{ColumnRef, LoadOptions, Reading};
use crate::data::table::names;
use crate::data::table::time_column::{Header, TimeColumns};
use crate::data::table::units::SampleReader;
use crate::data::time::epoch::EpochUnit;
use crate::data::time::leap::LeapSeconds;
use crate::data::time::parse::{self, Form, WrittenTime};
use crate::data::time::scaling::Scaling;
use crate::logic::{TimeUnit, Timescale};

const NAME: &str = "<stdin>";
const MAX_LINE_BYTES: u64 = 1 << 20;
/// A missing column is reported only after this many lines, since the header may yet come.
const MAX_HEADER_LINES: usize = 30;

pub struct RowStream<R> {
    context: Context,
    /// The rows that settled the dialect, and then the rest.
    input: Chain<Cursor<String>, R>,
    parser: RowParser,
    scaling: Scaling,
    lines: usize,
    rows: i128,
    /// The first row's time.
    origin: Option<WrittenTime>,
    leaps: LeapSeconds,
}

impl<R: BufRead> RowStream<R> {
    /// Reads up to the first row of data, which settles how the text is written.
    pub fn open(
        context: &Context,
        mut input: R,
        options: &LoadOptions,
        columns: &[(ColumnRef, Reading)],
    ) -> Result<Self> {
        let factor = options.unit().map_err(|error| error.at(NAME))?;

        let mut text = String::new();
        let mut lines = 0;
        let parser = loop {
            context.checkpoint()?;
            lines += 1;
            let line = next_line(&mut input, lines)?;
            text += &line;
            match RowParser::of(&text, options, columns) {
                Err(_) if text.is_empty() => return Err(DataError::new(NAME, "it is empty")),
                // What has come so far may be only a title.
                Err(_) if !line.is_empty() && lines < MAX_HEADER_LINES => {}
                settled => break settled?,
            }
        };

        // The rows that have been looked at are read again, like any others.
        let first_rows = text.split_off(parser.dialect.body.start);
        Ok(Self {
            context: context.clone(),
            input: Cursor::new(first_rows).chain(input),
            scaling: options.scaling(parser.time_unit, factor),
            parser,
            lines: text.matches('\n').count(),
            rows: 0,
            origin: None,
            leaps: LeapSeconds::default(),
        })
    }

    /// Fills in the next row's samples, with NaN for an empty cell, and gives the time since the
    /// first row. `None` is the end of the stream.
    pub fn read(&mut self, samples: &mut [f64]) -> Result<Option<Decimal>> {
        loop {
            self.context.checkpoint()?;
            let line = next_line(&mut self.input, self.lines + 1)?;
            if line.is_empty() {
                return Ok(None);
            }
            self.lines += 1;

            let parsed = self.parser.parse(&line, self.rows, samples);
            if let Some(time) = parsed.map_err(|error| error.at(&place(self.lines)))? {
                return self.elapsed(time, &line).map(Some);
            }
        }
    }

    /// Counts the row in some line, and gives the time from the first row to it.
    fn elapsed(&mut self, time: WrittenTime, line: &str) -> Result<Decimal> {
        // A leap second moves only later times, so it can be noted as it comes.
        let has_second_sixty = parse::has_second_sixty(line);
        if has_second_sixty {
            self.leaps.note(time);
        }
        let value = self.leaps.elapsed(time.value, has_second_sixty);

        let origin = *self.origin.get_or_insert(WrittenTime { value, ..time });
        if time.form != origin.form {
            let own = time.form.description();
            let first = origin.form.description();
            return Err(self.error(format!("this time is {own}, but the first was {first}")));
        }

        self.rows += 1;
        let elapsed = value
            .minus(origin.value)
            .and_then(|elapsed| elapsed.times(self.scaling.factor));
        elapsed.ok_or_else(|| self.error("this time has too many digits"))
    }

    /// What the times that `read` gives count in, if that is known.
    pub fn timescale(&self) -> Option<Timescale> {
        self.scaling.timescale
    }

    /// The line of the latest row.
    pub fn line(&self) -> usize {
        self.lines
    }

    /// A problem with the latest row.
    pub fn error(&self, problem: impl Display) -> DataError {
        self.error_at(self.lines, problem)
    }

    pub fn error_at(&self, line: usize, problem: impl Display) -> DataError {
        DataError::new(&place(line), problem)
    }

    /// The unit in which the first row's time is a date, if it is a plain number.
    pub fn epoch_unit(&self) -> Option<EpochUnit> {
        EpochUnit::of(self.numeric_origin()?)
    }

    /// A time since the first row, on the rows' own clock if that is written as numbers.
    pub fn on_own_clock(&self, elapsed: f64) -> f64 {
        let origin = self
            .numeric_origin()
            .and_then(|origin| origin.times(self.scaling.factor));
        // The sum is decimal, so that 0.1 after 0.2 is shown as 0.3.
        let time = origin.and_then(|origin| origin.plus(Decimal::from_f64(elapsed)?));
        time.map_or(elapsed, Decimal::to_f64)
    }

    fn numeric_origin(&self) -> Option<Decimal> {
        self.origin
            .filter(|origin| origin.form == Form::Number)
            .map(|origin| origin.value)
    }
}

fn place(line: usize) -> String {
    format!("{NAME}:{line}")
}

/// The line of this number, or nothing at the end.
fn next_line(input: &mut impl BufRead, number: usize) -> Result<String> {
    let mut bytes = Vec::new();
    let problem = match input.take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes) {
        Err(error) => error.to_string(),
        Ok(_) if bytes.contains(&0) => "this is not UTF-8 text".into(),
        Ok(length) if length as u64 == MAX_LINE_BYTES => {
            format!("this line is past the limit of {MAX_LINE_BYTES} bytes")
        }
        Ok(_) => return Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
    };
    Err(DataError::new(&place(number), problem))
}

/// Knows where in a row each wanted cell is.
struct RowParser {
    dialect: Dialect,
    columns: Vec<WantedColumn>,
    /// `None` if the rows are evenly spaced.
    time: Option<usize>,
    /// That which the header or the first row gives the times.
    time_unit: Option<TimeUnit>,
}

struct WantedColumn {
    index: usize,
    sampler: Sampler,
}

/// How cells become samples.
enum Sampler {
    Numbers(SampleReader),
    Word(String),
}

impl WantedColumn {
    fn new(dialect: &Dialect, column: &ColumnRef, reading: &Reading) -> Result<Self> {
        let index = names::find(NAME, &dialect.names, column)?;
        let sampler = match reading {
            Reading::As(kind) => {
                let name = names::describe(&dialect.names, index);
                Sampler::Numbers(SampleReader::new(dialect.notation, *kind, name))
            }
            Reading::Word(word) => Sampler::Word(word.clone()),
        };
        Ok(Self { index, sampler })
    }

    fn sample(&mut self, cells: &[&str]) -> Result<f64> {
        let cell = cells.get(self.index).copied().unwrap_or("");
        match &mut self.sampler {
            Sampler::Numbers(reader) => reader.sample(cell),
            Sampler::Word(word) => Ok(word_sample(cell, word)),
        }
    }
}

impl RowParser {
    /// Succeeds once the text has the header and a good row.
    fn of(text: &str, options: &LoadOptions, columns: &[(ColumnRef, Reading)]) -> Result<Self> {
        let named = options
            .time
            .iter()
            .chain(columns.iter().map(|(column, _)| column));
        let wanted = Wanted {
            names: named.filter_map(ColumnRef::name).collect(),
            // Even with `--dt`, the name of a time shows which row is the header.
            seeks_time: true,
            has_time: options.dt.is_none(),
        };
        let dialect = Dialect::of(text, &wanted, &options.format);

        let time = match (options.time.first(), options.dt) {
            (Some(column), _) => Some(names::find(NAME, &dialect.names, column)?),
            (None, Some(_)) => None,
            (None, None) => Some(find_time(text, &dialect, options)?),
        };
        let columns = columns
            .iter()
            .map(|(column, reading)| WantedColumn::new(&dialect, column, reading))
            .collect::<Result<_>>()?;

        let mut parser = Self {
            time_unit: time.and_then(|column| dialect.time_unit(column)),
            dialect,
            columns,
            time,
        };
        if parser.first_time(text)?.form != Form::Number {
            parser.time_unit = Some(TimeUnit::Second);
        }
        Ok(parser)
    }

    fn first_time(&mut self, text: &str) -> Result<WrittenTime> {
        let (above, body) = text.split_at(self.dialect.body.start);
        let first_number = above.matches('\n').count() + 1;

        let mut samples = vec![0.0; self.columns.len()];
        for (number, line) in (first_number..).zip(body.split('\n')) {
            let time = self
                .parse(line, 0, &mut samples)
                .map_err(|error| error.at(&place(number)))?;
            if let Some(time) = time {
                return Ok(time);
            }
        }
        Err(DataError::new(NAME, "there is no row of data"))
    }

    /// Fills in the samples and gives the time, unless the line is blank, a comment or the header.
    fn parse(&mut self, line: &str, row: i128, samples: &mut [f64]) -> Result<Option<WrittenTime>> {
        // Lines are read up to a line feed, so rows that end in CR alone would come as one.
        let line = line.trim_matches(LINE_ENDS);
        if line.contains('\r') {
            return Err(DataError::unplaced("a row must end with a line feed"));
        }

        let mut records = Records::new(line, 0..line.len(), self.dialect.separator);
        let written = records.read().map_or(Vec::new(), |record| record.cells);
        let cells: Vec<&str> = written.into_iter().map(clean).collect();
        let is_blank = cells.iter().all(|cell| cell.is_empty());
        if is_blank || comment(cells[0]).is_some() || self.dialect.preamble.has(&cells) {
            return Ok(None);
        }
        self.check_shape(line, &cells)?;

        // The hints of these errors name options that only `load` has.
        for (sample, column) in samples.iter_mut().zip(&mut self.columns) {
            *sample = column.sample(&cells).map_err(DataError::without_hint)?;
        }
        let Some(column) = self.time else {
            return Ok(Some(WrittenTime::number(Decimal::new(row, 0))));
        };
        let cell = cells.get(column).copied().unwrap_or("");
        parse::parse(cell, self.dialect.notation)
            .map(Some)
            .map_err(DataError::without_hint)
    }

    fn check_shape(&self, line: &str, cells: &[&str]) -> Result<()> {
        let width = self.dialect.names.len();
        let problem = if line.matches('"').count() % 2 == 1 {
            "a quote in this row is not closed on its line".into()
        } else if self.dialect.separator == SPACES && cells.len() < width {
            "this row lacks a cell, and with spaces between them it is unclear which".into()
        } else if let Some(extra) = cells.iter().skip(width).find(|cell| !cell.is_empty()) {
            format!(
                "{} lies beyond the last of the {width} columns",
                quoted(extra)
            )
        } else {
            return Ok(());
        };
        Err(DataError::unplaced(problem))
    }
}

fn find_time(text: &str, dialect: &Dialect, options: &LoadOptions) -> Result<usize> {
    let ends = EndRows::of(text, dialect);
    let header = Header {
        file: NAME,
        names: &dialect.names,
        content: &|column| ends.content(column, options.time_format.as_deref()),
    };

    let columns: Vec<usize> = (0..dialect.names.len()).collect();
    let error = match header.find_time(&columns) {
        Ok(TimeColumns::Shared(found)) if found.len() == 1 => return Ok(found[0]),
        Ok(_) => DataError::new(NAME, "several columns hold times, but a stream has one"),
        Err(error) => error,
    };
    Err(error.with_hint("choose it with `--time`, or give the time between rows with `--dt`"))
}
