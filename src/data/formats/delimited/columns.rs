//! A delimited file, column by column.

use super::by_column::ByColumn;
use super::plain;
use super::records::cell_at;
use super::scan::{self, Plan, Threads};
use super::table::DelimitedTable;
use crate::data::cells::number::Notation;
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::Result;
use crate::data::options::ColumnKind;
use crate::data::table::parsed::{ParsedColumn, ParsedColumns};
use crate::data::table::raw::{RawTable, read_words};
use crate::data::table::units::SampleReader;
use crate::data::table::words::{WordKind, Words};
use crate::logic::TimeUnit;

impl DelimitedTable {
    /// Makes a pass over all the rows. `empty` gives each column, as what it is to be read as.
    pub fn parse(
        &self,
        threads: Threads,
        empty: impl Fn(usize) -> ParsedColumn,
    ) -> Result<ParsedColumns> {
        let columns = (0..self.width()).map(&empty);
        // The scan gives up at a fault, which the plain pass then finds and explains.
        if scan::can_read(self)
            && let Some(parsed) =
                scan::read(self, columns.clone().collect(), Plan::new(self, threads))
        {
            return Ok(parsed);
        }
        plain::read(self, columns.collect())
    }

    /// What the first pass reads a column as.
    pub fn empty_column(&self, column: usize) -> ParsedColumn {
        // A date is joined to the time after it, and any further id is read when traces are named.
        if self.roles.time.last() == Some(&column) {
            ParsedColumn::times(0, self.calendar.clone())
        } else if self.roles.id.first() == Some(&column) {
            ParsedColumn::words(WordKind::Id)
        } else if self.roles.label == Some(column) {
            ParsedColumn::words(WordKind::Text)
        } else if self.deferred.get(column) == Some(&true) {
            ParsedColumn::Deferred
        } else {
            ParsedColumn::numbers(0)
        }
    }

    fn is_copy_due(&self) -> bool {
        self.cache.is_due(self.width(), self.body().len())
    }

    fn by_column(&self) -> Result<ByColumn> {
        let mut copy = ByColumn::new(self.width());
        self.each_record(|record| {
            let cells = (0..self.width()).map(|column| cell_at(&record.cells, column));
            copy.push_row(record.span.start, cells.map(|cell| self.missing.text(cell)));
            Ok(Flow::Continue)
        })?;
        Ok(copy)
    }
}

impl RawTable for DelimitedTable {
    fn file(&self) -> &str {
        &self.file.name
    }

    fn names(&self) -> &[String] {
        &self.dialect.names
    }

    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>> {
        let reader = SampleReader::new(self.dialect.notation, kind, self.describe(column));
        reader.read_all(self, column, &self.missing)
    }

    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<()> {
        if self.is_copy_due() {
            self.context.checkpoint()?;
            for (start, cell) in self.cache.copy(|| self.by_column())?.cells(column) {
                if visit(cell).map_err(|error| error.at(&self.file.place(start)))? == Flow::Stop {
                    break;
                }
            }
            return Ok(());
        }

        let mut bytes = 0;
        let outcome = self.each_record(|record| {
            bytes += record.span.len();
            visit(self.missing.text(cell_at(&record.cells, column)))
        });
        self.cache.note_pass(bytes);
        outcome
    }

    fn words(&self, column: usize, kind: WordKind) -> Result<Words> {
        // A pass over all the rows takes a mark for no value as one more word.
        if self.is_copy_due() || !self.missing.texts().is_empty() {
            return read_words(self, column, kind);
        }

        // The scan is several times as quick as the passes that the copy is measured by.
        self.cache.note_pass(self.body().len() / 4);
        let mut parsed = self.parse(Threads::One, |other| match other == column {
            true => ParsedColumn::words(kind),
            false => ParsedColumn::Unread,
        })?;
        match parsed.take(column) {
            ParsedColumn::Words { words, .. } => Ok(words),
            _ => read_words(self, column, kind),
        }
    }

    fn parse_numbers(&self, wanted: &[usize]) -> Result<Vec<ParsedColumn>> {
        let parsed = self.parse(Threads::One, |column| match wanted.binary_search(&column) {
            Ok(_) => ParsedColumn::numbers(0),
            Err(_) => ParsedColumn::Unread,
        })?;
        Ok(parsed.columns)
    }

    fn bytes(&self) -> usize {
        self.file.text.len()
    }

    fn notation(&self) -> Option<Notation> {
        Some(self.dialect.notation)
    }

    fn unit(&self, column: usize) -> Option<&str> {
        self.dialect.units.get(column)?.as_deref()
    }

    fn time_unit(&self, column: usize) -> Option<TimeUnit> {
        let in_cells = self.time_unit.as_deref().and_then(TimeUnit::from_word);
        in_cells.or(self.dialect.time_unit(column))
    }

    fn runs(&self) -> Option<Words> {
        let mut later = self.runs.iter().peekable();
        // Any rows above the first run's mark belong to it.
        let mut run = later.next()?;

        let mut names = Words::default();
        let mut records = self.records();
        while let Some(record) = records.read() {
            while let Some(next) = later.next_if(|next| next.start <= record.span.start) {
                run = next;
            }
            if self.is_row(&record.cells) {
                names.push(&run.name, 1);
            }
        }
        Some(names)
    }
}
