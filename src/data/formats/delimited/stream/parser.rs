//! Reads each line of a stream as a row: its id, its time, and a sample of each wanted column.

use std::fmt::Display;

use super::columns::Columns;
use super::json::{Members, is_nested};
use super::lines::MAX_LINE_BYTES;
use super::times::{RowClock, TimeReader};
use crate::base::decimal::Decimal;
use crate::data::cells::number::{is_numeral, starts_with_digit};
use crate::data::error::{DataError, Result};
use crate::data::formats::delimited::line::{Split, split};
use crate::data::formats::delimited::records::{Records, cell_at, clean, comment};
use crate::data::formats::delimited::table::DelimitedTable;
use crate::data::options::ColumnRef;
use crate::data::table::names;
use crate::data::table::raw::RawTable;
use crate::data::table::words::WordKind;

/// The most lines that one quoted cell may span.
const MAX_CELL_LINES: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Delimited,
    Json,
}

/// What the first lines must hold, beside every wanted column.
#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    GoodRow,
    /// A time that can be read, unless the rows need none.
    Time,
}

pub struct Row<'a> {
    /// Empty if rows have none.
    pub id: &'a str,
    /// Where the id has a `/` that joins two cells, and is not within one.
    pub seams: &'a [usize],
    /// `None` if rows are evenly spaced.
    pub time: Option<Decimal>,
    /// One for each wanted column, and NaN where it has no value.
    pub samples: &'a [f64],
    pub line: usize,
}

pub struct BadRow<'a> {
    /// `None` unless the line is surely a row of this id.
    pub id: Option<&'a str>,
    /// It has no place yet.
    pub error: DataError,
    pub line: usize,
}

/// Takes each row, good or bad.
pub trait Visitor: FnMut(Result<Row, BadRow>) {}
impl<F: FnMut(Result<Row, BadRow>)> Visitor for F {}

pub struct RowParser {
    /// It has the dialect and the roles, and the text of the first rows.
    table: DelimitedTable,
    syntax: Syntax,
    members: Members,
    times: TimeReader,
    columns: Columns,

    /// The number of the last line that was read.
    line: usize,
    /// The lines so far of a row whose quote is still open.
    unclosed: Vec<String>,
    /// Where the latest header has each column of the first, if they differ.
    places: Option<Vec<Option<usize>>>,

    id: String,
    seams: Vec<usize>,
}

impl RowParser {
    pub(super) fn new(
        table: DelimitedTable,
        syntax: Syntax,
        times: TimeReader,
        columns: Columns,
    ) -> Self {
        Self {
            members: Members::new(table.names()),
            table,
            syntax,
            times,
            columns,
            line: 0,
            unclosed: Vec::new(),
            places: None,
            id: String::new(),
            seams: Vec::new(),
        }
    }

    /// The same, ready for the line after `lines_above`, if the `text` from there has the proof.
    pub(super) fn rehearsed(
        mut self,
        text: &str,
        lines_above: usize,
        proof: Proof,
    ) -> Result<Self> {
        self.line = lines_above;
        if proof == Proof::Time && self.times.is_settled {
            return Ok(self);
        }

        let mut first_fault = None;
        let mut is_found = false;

        for line in text.split_inclusive('\n') {
            self.read(line, &mut |row| match row {
                Ok(_) => is_found = true,
                Err(bad) => _ = first_fault.get_or_insert((bad.line, bad.error)),
            });
            if is_found {
                self.line = lines_above;
                self.places = None;
                return Ok(self);
            }
        }

        Err(match first_fault {
            Some((line, error)) => error.at(&format!("{}:{line}", self.table.file())),
            None => DataError::new(self.table.file(), "there is no row of data"),
        })
    }

    pub fn clock(&self) -> RowClock {
        self.times.clock
    }

    /// Reads some whole lines.
    pub fn read(&mut self, text: &str, visit: &mut impl Visitor) {
        let mut cells = Vec::new();
        let mut start = 0;

        for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
            let line = &text[start..end];
            start = end + 1;
            self.line += 1;

            if line.len() > MAX_LINE_BYTES {
                let problem = format!("this line is past the limit of {MAX_LINE_BYTES} bytes");
                refuse(self.line, problem, visit);
            } else if self.syntax == Syntax::Json {
                self.read_object(line, visit);
            } else {
                self.read_line(line, &mut cells, visit);
            }
        }
    }

    /// Ends one file. Any more lines are those of another.
    pub fn end_file(&mut self, visit: &mut impl Visitor) {
        self.abandon_unclosed(self.line + 1, visit);
        self.line = 0;
    }

    fn read_object(&mut self, line: &str, visit: &mut impl Visitor) {
        let line = line.trim_start_matches('\u{feff}');
        if !line.starts_with('{') && (line.trim().is_empty() || comment(line).is_some()) {
            return;
        }

        match self.members.cells(line) {
            Ok(cells) => {
                let cells: Vec<&str> = cells.iter().map(AsRef::as_ref).collect();
                let time = self.read_members(&cells);
                self.hand_over(time, self.line, visit);
            }
            Err(error) => refuse(self.line, error.message, visit),
        }
    }

    /// Any text would do for a word or an id, so these need a check of their own.
    fn read_members(&mut self, cells: &[&str]) -> Result<Option<Decimal>> {
        let time = self.read_cells(cells)?;

        let mut ids = self.table.roles.id.iter().map(|it| cell_at(cells, *it));
        if ids.any(is_nested) || self.columns.any_cell(&self.table, cells, is_nested) {
            let problem = "this row has an object or an array in place of a word";
            return Err(DataError::unplaced(problem));
        }
        Ok(time)
    }

    #[inline]
    fn read_line<'t>(&mut self, line: &'t str, cells: &mut Vec<&'t str>, visit: &mut impl Visitor) {
        let outcome = split(line, self.table.dialect.separator, cells);
        if !self.unclosed.is_empty() {
            // A stray quote must not take in the good rows after it.
            if outcome == Split::Open || !self.is_good_row(cells) {
                return self.continue_unclosed(line, visit);
            }
            self.abandon_unclosed(self.line, visit);
        }

        match outcome {
            Split::Done => self.read_record(cells, self.line, visit),
            Split::Intricate => self.read_quoted(line, self.line, visit),
            Split::Open if comment(line).is_some() => {}
            Split::Open => self.unclosed.push(line.into()),
        }
    }

    fn is_good_row(&mut self, cells: &[&str]) -> bool {
        cells.len() == self.table.width()
            && !cells.iter().any(|cell| cell.ends_with('"'))
            && self.read_cells(cells).is_ok()
    }

    fn continue_unclosed(&mut self, line: &str, visit: &mut impl Visitor) {
        self.unclosed.push(line.into());
        let text = self.unclosed.join("\n");

        if split(&text, self.table.dialect.separator, &mut Vec::new()) != Split::Open {
            let first_line = self.line + 1 - self.unclosed.len();
            self.unclosed.clear();
            self.read_quoted(&text, first_line, visit);
        } else if self.unclosed.len() > MAX_CELL_LINES || text.len() > MAX_LINE_BYTES {
            self.abandon_unclosed(self.line + 1, visit);
        }
    }

    /// Its lines are those just before `next_line`.
    fn abandon_unclosed(&mut self, next_line: usize, visit: &mut impl Visitor) {
        let first_line = next_line - self.unclosed.len();
        for (line, _) in (first_line..).zip(self.unclosed.drain(..)) {
            refuse(line, "a quote in this row is never closed", visit);
        }
    }

    fn read_quoted(&mut self, text: &str, line: usize, visit: &mut impl Visitor) {
        let mut records =
            Records::new(text.as_bytes(), 0..text.len(), self.table.dialect.separator);
        if let Some(record) = records.read() {
            self.read_record(&record.cells, line, visit);
        }
    }

    #[inline]
    fn read_record(&mut self, written: &[&str], line: usize, visit: &mut impl Visitor) {
        let Some(first) = written.first() else { return };
        if !starts_with_digit(first) && !self.table.is_row(written) {
            self.follow_header(written, line, visit);
            return;
        }

        let time = match &self.places {
            None => (self.table.check_width(written)).and_then(|()| self.read_cells(written)),
            Some(places) => {
                let cells = places.iter();
                let cells = cells.map(|place| place.map_or("", |it| cell_at(written, it)));
                self.read_cells(&cells.collect::<Vec<_>>())
            }
        };
        if time.is_ok() || !self.follow_header(written, line, visit) {
            self.hand_over(time, line, visit);
        }
    }

    /// A logger that starts again may order its columns anew. False if these cells are no header.
    fn follow_header(&mut self, cells: &[&str], line: usize, visit: &mut impl Visitor) -> bool {
        let new = cells.iter().map(|cell| cell.trim_start_matches('\u{feff}'));
        let new: Vec<String> = new.map(|cell| clean(cell).into()).collect();
        let old = self.table.names();
        let places = old.iter().map(|name| place_of(name, &new));
        let places: Vec<Option<usize>> = places.collect();

        // One name alone may be a word of a title.
        let is_header = places.iter().flatten().count() >= old.len().min(2)
            && comment(&new[0]).is_none()
            && !new.iter().any(|name| is_numeral(name));
        if !is_header {
            return false;
        }

        if let Some(lost) = self.columns.indices().find(|it| places[*it].is_none()) {
            let problem = format!("this header lacks {}", self.table.describe(lost));
            refuse(line, problem, visit);
        }

        let is_unchanged =
            new.len() == old.len() && (0..old.len()).all(|it| places[it] == Some(it));
        self.places = (!is_unchanged).then_some(places);
        true
    }

    /// Fills in the id and the samples, and gives the time.
    #[inline]
    fn read_cells(&mut self, cells: &[&str]) -> Result<Option<Decimal>> {
        self.id.clear();
        self.seams.clear();
        for (position, column) in self.table.roles.id.iter().enumerate() {
            let cell = cell_at(cells, *column);
            WordKind::Id.check(cell).inspect_err(|_| self.id.clear())?;
            if position > 0 {
                self.seams.push(self.id.len());
                self.id.push('/');
            }
            self.id += cell;
        }

        self.columns.read(&mut self.table, cells)?;

        if self.table.roles.time.is_empty() {
            return Ok(None);
        }
        let time = self.times.read(&self.table, &self.table.time(cells));
        time.map(Some)
    }

    #[inline]
    fn hand_over(&self, time: Result<Option<Decimal>>, line: usize, visit: &mut impl Visitor) {
        let has_id = self.table.roles.id.is_empty() || !self.id.is_empty();
        visit(match time {
            Ok(time) => Ok(Row {
                id: &self.id,
                seams: &self.seams,
                time,
                samples: &self.columns.samples,
                line,
            }),
            Err(error) => Err(BadRow {
                id: has_id.then_some(&self.id),
                error,
                line,
            }),
        });
    }
}

fn place_of(name: &str, names: &[String]) -> Option<usize> {
    let found = names::find("", names, &ColumnRef::Name(name.into()));
    found.ok().filter(|_| !name.is_empty())
}

fn refuse(line: usize, problem: impl Display, visit: &mut impl Visitor) {
    visit(Err(BadRow {
        id: None,
        error: DataError::unplaced(problem.to_string()),
        line,
    }));
}
