//! Reads the samples of a row's wanted columns.

use crate::data::cells::evidence::Evidence;
use crate::data::cells::markers::word_sample;
use crate::data::cells::number::MarkRole;
use crate::data::cells::quantity::Quantity;
use crate::data::error::Result;
use crate::data::formats::delimited::dialect::Dialect;
use crate::data::formats::delimited::records::{cell_at, clean};
use crate::data::formats::delimited::scan;
use crate::data::formats::delimited::table::DelimitedTable;
use crate::data::options::{ColumnKind, ColumnRef, Format, Reading};
use crate::data::table::names;
use crate::data::table::raw::RawTable;
use crate::data::table::units::SampleReader;

pub struct Columns {
    columns: Vec<Column>,
    /// What the numbers so far show of their marks, unless an option says.
    evidence: Option<Evidence>,
    /// Those of the last row, with NaN where it has no value.
    pub samples: Vec<f64>,
}

impl Columns {
    pub fn new(
        table: &DelimitedTable,
        wanted: &[(ColumnRef, Reading)],
        format: &Format,
    ) -> Result<Self> {
        let columns = wanted.iter();
        let columns = columns.map(|(column, reading)| Column::new(table, column, reading));
        Ok(Self {
            columns: columns.collect::<Result<_>>()?,
            evidence: format.decimal.is_none().then(|| evidence(table)),
            samples: vec![f64::NAN; wanted.len()],
        })
    }

    /// Where each lies in a row.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().map(|column| column.index)
    }

    /// Whether any of their cells in a row passes a test.
    pub fn any_cell(&self, table: &DelimitedTable, cells: &[&str], test: fn(&str) -> bool) -> bool {
        self.columns.iter().any(|it| test(it.cell(table, cells)))
    }

    #[inline]
    pub fn read(&mut self, table: &mut DelimitedTable, cells: &[&str]) -> Result<()> {
        for (column, sample) in self.columns.iter_mut().zip(&mut self.samples) {
            let cell = column.cell(table, cells);
            *sample = match column.plain_sample(table, cell) {
                Some(value) => value,
                None if cell.is_empty() => f64::NAN,
                None => {
                    if let Some(evidence) = &mut self.evidence {
                        observe_comma(evidence, &mut table.dialect, column.index, cell);
                    }
                    column.sample(table, clean(cell))?
                }
            };

            if column.is_number() && table.missing.numbers().contains(sample) {
                *sample = f64::NAN;
            }
        }
        Ok(())
    }
}

/// The first rows may have had no comma to show what one means.
fn observe_comma(evidence: &mut Evidence, dialect: &mut Dialect, column: usize, cell: &str) {
    if dialect.notation.comma != MarkRole::Unclear || !cell.contains(',') {
        return;
    }

    evidence.observe(column, Quantity::or_plain(clean(cell)).number);
    let notation = evidence.notation(dialect.separator);
    if notation.comma != MarkRole::Unclear {
        dialect.notation = notation;
    }
}

/// What the first rows show.
fn evidence(table: &DelimitedTable) -> Evidence {
    let mut evidence = Evidence::default();
    let mut records = table.records();
    while let Some(record) = records.read() {
        for (column, cell) in record.cells.iter().enumerate() {
            evidence.observe(column, Quantity::or_plain(clean(cell)).number);
        }
    }
    evidence
}

struct Column {
    index: usize,
    /// Among readings, the name that a row must have.
    signal: Option<String>,
    sampler: Sampler,
}

enum Sampler {
    Numbers(SampleReader, ColumnKind),
    Word(String),
}

impl Column {
    fn new(table: &DelimitedTable, column: &ColumnRef, reading: &Reading) -> Result<Self> {
        let index = match table.roles.readings {
            Some(readings) => readings.value,
            None => names::find(table.file(), table.names(), column)?,
        };
        let sampler = match reading {
            Reading::As(kind) => {
                let name = table.describe(index);
                let reader = SampleReader::new(table.dialect.notation, *kind, name);
                Sampler::Numbers(reader, *kind)
            }
            Reading::Word(word) => Sampler::Word(word.clone()),
        };
        Ok(Self {
            index,
            signal: table.roles.readings.map(|_| column.to_string()),
            sampler,
        })
    }

    #[inline]
    fn cell<'t>(&self, table: &DelimitedTable, cells: &[&'t str]) -> &'t str {
        if let (Some(signal), Some(readings)) = (&self.signal, table.roles.readings)
            && !names::same(signal, cell_at(cells, readings.name))
        {
            return "";
        }
        cells.get(self.index).copied().unwrap_or("")
    }

    fn is_number(&self) -> bool {
        matches!(self.sampler, Sampler::Numbers(..))
    }

    /// The sample of a cell that is digits alone, as nearly all are.
    #[inline]
    fn plain_sample(&self, table: &DelimitedTable, cell: &str) -> Option<f64> {
        let Sampler::Numbers(reader, kind) = &self.sampler else {
            return None;
        };
        let value =
            scan::plain_number(cell.as_bytes(), table).filter(|_| reader.has_bare_numbers())?;
        let fits = *kind == ColumnKind::Real || value == 0.0 || value == 1.0;
        fits.then_some(value)
    }

    fn sample(&mut self, table: &DelimitedTable, cell: &str) -> Result<f64> {
        let cell = table.missing.text(cell);
        match &mut self.sampler {
            Sampler::Numbers(reader, _) => {
                reader.notation = table.dialect.notation;
                reader.sample(cell)
            }
            Sampler::Word(word) => Ok(word_sample(cell, word)),
        }
    }
}
