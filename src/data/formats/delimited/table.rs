//! A delimited file, row by row.
//!
//! The text is kept, so that the first pass need not note where anything was: a message, or a
//! column that the pass left out, reads it again.

use std::borrow::Cow;

use memchr::memmem;

use super::by_column::ColumnCache;
use super::dialect::{Dialect, after_lines};
use super::instruments::Run;
use super::records::{LINE_ENDS, Record, Records, SPACES, cell_at, clean, comment};
use crate::base::context::Context;
use crate::data::cells::number::is_numeral;
use crate::data::cells::visit::Flow;
use crate::data::error::{DataError, Result, quoted};
use crate::data::files::{TextFile, last_line_start};
use crate::data::options::Missing;
use crate::data::table::roles::Roles;
use crate::data::time::calendar::Calendar;

#[derive(Clone)]
pub struct DelimitedTable {
    pub context: Context,
    pub file: TextFile,
    pub dialect: Dialect,
    pub missing: Missing,
    pub roles: Roles,
    pub calendar: Calendar,
    /// Whether a row of empty cells counts, as it does where each row takes up time.
    pub keeps_empty_rows: bool,
    /// What follows the number in each cell of the time column.
    pub time_unit: Option<String>,
    pub runs: Vec<Run>,
    /// For each column, whether the first pass leaves it for later. It is empty if that leaves none.
    pub deferred: Vec<bool>,
    pub cache: ColumnCache,
}

impl DelimitedTable {
    /// A table whose columns have no roles yet.
    pub fn new(
        context: &Context,
        file: TextFile,
        dialect: Dialect,
        missing: &Missing,
    ) -> Result<Self> {
        if has_nul(file.text.as_bytes(), &dialect) {
            return Err(DataError::new(&file.name, "this is not a text file").with_hint(
                "export it as CSV or Parquet; UTF-16 with no byte-order mark needs `encoding: \"utf-16le\"`",
            ));
        }

        Ok(Self {
            context: context.clone(),
            file,
            dialect,
            missing: missing.clone(),
            roles: Roles::default(),
            calendar: Calendar::Standard,
            keeps_empty_rows: false,
            time_unit: None,
            runs: Vec::new(),
            deferred: Vec::new(),
            cache: ColumnCache::default(),
        })
    }

    pub fn width(&self) -> usize {
        self.dialect.names.len()
    }

    pub fn body(&self) -> &[u8] {
        &self.file.text.as_bytes()[self.dialect.body.clone()]
    }

    /// An upper bound on the number of rows.
    pub fn lines(&self) -> usize {
        let body = &self.dialect.body;
        1 + self.file.text.lines_before(body.end) - self.file.text.lines_before(body.start)
    }

    /// `file:line` for a byte offset in the body.
    pub fn place(&self, offset: usize) -> String {
        self.file.place(self.dialect.body.start + offset)
    }

    pub fn records(&self) -> Records<'_> {
        Records::new(
            self.file.text.as_bytes(),
            self.dialect.body.clone(),
            self.dialect.separator,
        )
    }

    /// A row's time, after its date if that has a column of its own.
    pub fn time<'a>(&self, row: &[&'a str]) -> Cow<'a, str> {
        match self.roles.time[..] {
            [date, time] => self.time_of(Some(cell_at(row, date)), cell_at(row, time)),
            [time] => self.time_of(None, cell_at(row, time)),
            _ => "".into(),
        }
    }

    /// The same from its clean cells.
    pub fn time_of<'a>(&self, date: Option<&str>, time: &'a str) -> Cow<'a, str> {
        match date {
            Some(date) => [date, time].join(" ").into(),
            None => self.without_time_unit(time).into(),
        }
    }

    fn without_time_unit<'a>(&self, cell: &'a str) -> &'a str {
        let number = self
            .time_unit
            .as_deref()
            .and_then(|unit| cell.strip_suffix(unit));
        // `500 ms` ends in `s` too, and must be refused as it is written.
        number
            .map(str::trim_end)
            .filter(|number| is_numeral(number))
            .unwrap_or(cell)
    }

    /// Whether a record is a row of data, and not a comment, a blank or the header again.
    pub fn is_row(&self, cells: &[&str]) -> bool {
        if cells.iter().all(|cell| clean(cell).is_empty()) {
            // A line of spaces is blank, but `,` and `""` are rows of empty cells.
            return self.keeps_empty_rows && (cells.len() > 1 || cells == [""]);
        }
        if self.dialect.preamble.has(cells) {
            return false;
        }
        let Some(rest) = comment(cells[0]) else {
            return true;
        };

        // `#7` may be the name of a run, but before a time or a signal the mark hides the row.
        let is_name = self.roles.id.contains(&0)
            || self.roles.label == Some(0)
            || (!self.roles.time.contains(&0)
                && !is_numeral(rest)
                && cells.iter().any(|cell| is_numeral(clean(cell))));
        is_name && cells.len() == self.width() && rest.starts_with(char::is_alphanumeric)
    }

    /// Refuses a row whose cells could not be matched to their columns.
    pub fn check_width(&self, cells: &[&str]) -> Result<()> {
        let is_long = cells
            .iter()
            .skip(self.width())
            .any(|cell| !clean(cell).is_empty());
        let is_short = self.dialect.separator == SPACES && cells.len() < self.width();
        if !is_long && !is_short {
            return Ok(());
        }

        let row = cells.join(&char::from(self.dialect.separator).to_string());
        let problem = format!(
            "the row {} has {} cells, not {}",
            quoted(&row),
            cells.len(),
            self.width()
        );
        Err(DataError::unplaced(problem).with_hint(if is_short {
            "spaces cannot show which cell is empty; separate the cells with commas"
        } else {
            "name every column in the header, and quote any cell that holds the separator"
        }))
    }

    /// Refuses a last row of totals, which would pass for a sample or a trace.
    pub fn refuse_totals(&self) -> Result<()> {
        let (above, last_line) = self.body().split_at(last_line_start(self.body()));
        let first = clean(
            str::from_utf8(last_line)
                .unwrap_or_default()
                .split(char::from(self.dialect.separator))
                .next()
                .unwrap_or(""),
        );

        // A word that other rows have too is just an id.
        let is_total = ["total", "totals", "sum"]
            .iter()
            .any(|word| first.eq_ignore_ascii_case(word));
        if !is_total || memmem::find(above, first.as_bytes()).is_some() {
            return Ok(());
        }
        let problem = format!("the row {} looks like a summary, not data", quoted(first));
        Err(DataError::new(&self.place(above.len()), problem)
            .with_hint("remove it, or start it with `#`"))
    }

    /// Calls `visit` with the cells of each row while it says to, and gives any error the row's place.
    pub fn each_row(&self, mut visit: impl FnMut(&[&str]) -> Result<Flow>) -> Result<()> {
        self.each_record(|record| visit(&record.cells))
    }

    /// The same, with where each row lies.
    pub fn each_record(&self, mut visit: impl FnMut(&Record) -> Result<Flow>) -> Result<()> {
        let mut records = self.records();
        while let Some(record) = records.read() {
            self.context.checkpoint()?;
            let flow = self.visit_record(&record, &mut visit);
            if flow.map_err(|error| error.at(&self.file.place(record.span.start)))? == Flow::Stop {
                break;
            }
        }
        Ok(())
    }

    fn visit_record(
        &self,
        record: &Record,
        visit: impl FnOnce(&Record) -> Result<Flow>,
    ) -> Result<Flow> {
        // An open quote takes in the rest of the file, which would lose its rows silently.
        if record.span.end == self.dialect.body.end
            && record
                .cells
                .iter()
                .any(|cell| cell.trim_end().contains(LINE_ENDS))
            && self
                .file
                .text
                .slice(record.span.clone())
                .matches('"')
                .count()
                % 2
                == 1
        {
            return Err(DataError::unplaced("a quote in this row is never closed"));
        }

        if !self.is_row(&record.cells) {
            return Ok(Flow::Continue);
        }
        self.check_width(&record.cells)?;
        visit(record)
    }
}

/// No name or value holds a NUL, and a message that quoted such a cell would be noise.
fn has_nul(text: &[u8], dialect: &Dialect) -> bool {
    let start = dialect.body.start;
    let first_rows = if dialect.body.is_empty() {
        text
    } else {
        &text[start..after_lines(text, start, 2)]
    };

    // A logger may end a title with one, but what holds a run of them is no title.
    memmem::find(&text[..start], b"\0\0").is_some()
        || first_rows.contains(&0)
        || dialect.names.iter().any(|name| name.contains('\0'))
}
