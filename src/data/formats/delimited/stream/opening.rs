//! Settles how a stream is written, from the lines that have come so far.
//!
//! They are judged as a file is. A stream cannot wait for many, so it opens as soon as they hold every
//! wanted column and one good row. If many rows have come and all are bad, a time that can be read
//! is enough.

use super::columns::Columns;
use super::json;
use super::parser::{Proof, RowParser, Syntax};
use super::times::TimeReader;
use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::files::{Text, TextFile, line_ends};
use crate::data::formats::delimited::dialect::{Dialect, after_lines};
use crate::data::formats::delimited::end_rows::EndRows;
use crate::data::formats::delimited::table::DelimitedTable;
use crate::data::formats::delimited::{instruments, open};
use crate::data::options::{ColumnRef, Format, LoadOptions, LoadRequest, Reading};

/// As many lines as a file is judged by.
const MAX_LINES: usize = 1000;
/// A fault is reported only after this many lines, since what has come may be a title.
const MIN_LINES: usize = 30;

pub struct Opening {
    /// What messages call the input.
    name: String,
    request: LoadRequest,
    columns: Vec<(ColumnRef, Reading)>,
    text: String,
    /// Why the lines so far do not settle it.
    obstacle: DataError,
}

pub struct Opened {
    pub parser: RowParser,
    /// The lines that have come from the first row on, which the parser has yet to read.
    pub rows: String,
}

impl Opening {
    pub fn new(
        context: &Context,
        name: &str,
        options: &LoadOptions,
        columns: Vec<(ColumnRef, Reading)>,
    ) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            request: LoadRequest::new(context, name, options)?,
            columns,
            text: String::new(),
            obstacle: DataError::new(name, "it is empty"),
        })
    }

    /// Takes some more whole lines. It fails once so many have come that no more would help.
    pub fn take(&mut self, lines: &str) -> Result<Option<Opened>> {
        self.text += lines;
        match self.open(MAX_LINES, Proof::GoodRow) {
            Ok(opened) => return Ok(Some(opened)),
            Err(error) if !self.text.is_empty() => self.obstacle = error,
            Err(_) => {}
        }

        // A damaged row can mislead the guesses, which the rows before it may be enough for.
        let count = line_ends(self.text.as_bytes()).count();
        if let Some(opened) =
            (1..count.min(MIN_LINES)).find_map(|it| self.open(it, Proof::GoodRow).ok())
        {
            return Ok(Some(opened));
        }

        let Format { header, skip, .. } = self.request.options.format;
        let stated = header.unwrap_or(0).saturating_add(skip.unwrap_or(0));
        if count < MIN_LINES.saturating_add(stated) {
            return Ok(None);
        }

        // A sensor may write words for as long as it warms up.
        let opened = self.open(MAX_LINES, Proof::Time);
        opened.map(Some).map_err(|_| self.obstacle.clone())
    }

    /// Why the lines so far are not enough.
    pub fn obstacle(&self) -> &DataError {
        &self.obstacle
    }

    /// Forgets the lines so far.
    pub fn clear(&mut self) {
        self.text.clear();
    }

    /// Goes by the first `count` lines, after any that the options pass over.
    fn open(&self, count: usize, proof: Proof) -> Result<Opened> {
        let Format { header, skip, .. } = self.request.options.format;
        let stated = header.unwrap_or(0).saturating_add(skip.unwrap_or(0));
        let text = &self.text[..after_lines(self.text.as_bytes(), 0, count.saturating_add(stated))];

        let (syntax, table) = match text.lines().any(json::is_object) {
            true => (Syntax::Json, self.table_of_objects(text)?),
            false => (Syntax::Delimited, self.table_of_text(text)?),
        };
        let start = match syntax {
            Syntax::Json => 0,
            Syntax::Delimited => table.dialect.body.start,
        };
        let lines_above = line_ends(&text.as_bytes()[..start]).count();

        let times = TimeReader::new(&table, &self.request)?;
        let columns = Columns::new(&table, &self.columns, &self.request.options.format)?;
        let parser = RowParser::new(table, syntax, times, columns);
        Ok(Opened {
            parser: parser.rehearsed(&text[start..], lines_above, proof)?,
            rows: self.text[start..].into(),
        })
    }

    fn signal_names(&self) -> Vec<&str> {
        // Readings have their signals' names in a column, and not in the header.
        let is_readings = self.request.options.name.is_some();
        let names = self.columns.iter().filter_map(|(column, _)| column.name());
        names.filter(|_| !is_readings).collect()
    }

    fn table_of_objects(&self, text: &str) -> Result<DelimitedTable> {
        let format = Format {
            separator: Some(b','),
            header: Some(1),
            skip: Some(0),
            decimal: self.request.options.format.decimal.or(Some('.')),
            ..Format::default()
        };
        self.table(json::as_table(text, &self.signal_names()).into(), &format)
    }

    fn table_of_text(&self, text: &str) -> Result<DelimitedTable> {
        let file = TextFile {
            name: self.name.clone(),
            text: text.into(),
        };
        let plain = instruments::to_plain(file, &self.request.options.format)?;
        if plain.file.text.as_bytes() != text.as_bytes() {
            let problem = "this instrument's export can be read only as a whole";
            return Err(DataError::new(&self.name, problem)
                .with_hint("give its line of names with `header:`, or use `stlc test`"));
        }
        self.table(plain.file.text, &plain.format)
    }

    fn table(&self, text: Text, format: &Format) -> Result<DelimitedTable> {
        let LoadRequest {
            context, options, ..
        } = &self.request;

        let mut wanted = open::wanted(options);
        wanted.names.extend(self.signal_names());
        // Even with `dt`, the name of a time shows which row is the header.
        wanted.seeks_time = true;
        let dialect = Dialect::of(&text, &wanted, format);

        let name = self.name.clone();
        let missing = &options.format.missing;
        let mut table = DelimitedTable::new(context, TextFile { name, text }, dialect, missing)?;
        if table.body().is_empty() || table.width() == 0 {
            return Err(DataError::new(&self.name, "there is no row of data"));
        }

        let ends = EndRows::of_stream(table.file.text.as_bytes(), &table.dialect);
        open::find_roles(&mut table, options, &ends)?;
        if !table.roles.clocks.is_empty() {
            let problem = "several columns hold times, but a stream has one";
            return Err(DataError::new(&self.name, problem).with_hint("choose it with `time:`"));
        }
        Ok(table)
    }
}
