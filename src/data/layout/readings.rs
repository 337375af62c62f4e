//! Tables with a row for each reading: its time, the name of its signal, and its value.
//!
//! Each name becomes a column after the file's own, which is empty in the rows of other names:
//!
//! ```text
//! t  sensor  value          t  sensor  value  x  y
//! 0  x       9              0  x       9      9
//! 0  y       70       ->    0  y       70        70
//! 1  x       8              1  x       8      8
//! ```

use super::readings_hints::column_headed;
use crate::data::cells::number::Notation;
use crate::data::cells::visit::{Flow, Visit};
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::{ColumnKind, LoadOptions, Missing};
use crate::data::samples::is_bool;
use crate::data::table::open::OpenTable;
use crate::data::table::parsed::ParsedColumn;
use crate::data::table::raw::RawTable;
use crate::data::table::units::SampleReader;
use crate::data::table::words::{WordKind, Words};

const UNIT_HEADINGS: [&str; 4] = ["unit", "units", "uom", "unit_of_measurement"];

struct Readings {
    source: Box<dyn RawTable>,
    names: Vec<String>,
    /// The signal of each row, counted from the end of the source's columns.
    signals: Vec<usize>,
    value_column: usize,
    unit_column: Option<usize>,
    /// The values, if all are plain numbers.
    numbers: Option<Vec<f64>>,
    missing: Missing,
}

/// Any other table stays as it is.
pub fn reshape(table: OpenTable, options: &LoadOptions) -> Result<OpenTable> {
    let Some(columns) = table.roles.readings else {
        return Ok(table);
    };
    let OpenTable {
        raw: source,
        roles,
        mut parsed,
    } = table;
    let signals = signal_names(&*source, columns.name)?;

    // A signal may have the name of one of the table's own columns, such as `value`.
    let mut names = [source.names(), &signals.texts].concat();
    for (column, name) in source.names().iter().enumerate() {
        if roles.has(column) && signals.texts.contains(name) {
            names[column].clear();
        }
    }

    // Where words or units are mixed in, each signal is read by itself when it is needed.
    let numbers = match parsed.columns[columns.value].plain_numbers() {
        Some(values) => Some(values.to_vec()),
        None if source.notation().is_none() => source.numbers(columns.value, ColumnKind::Real).ok(),
        None => None,
    };
    parsed
        .columns
        .resize_with(names.len(), || ParsedColumn::Unread);

    let readings = Readings {
        names,
        signals: signals.indices().collect(),
        value_column: columns.value,
        unit_column: column_headed(&*source, &roles, &UNIT_HEADINGS),
        numbers,
        missing: options.format.missing.clone(),
        source,
    };
    Ok(OpenTable {
        raw: Box::new(readings),
        roles,
        parsed,
    })
}

fn signal_names(source: &dyn RawTable, column: usize) -> Result<Words> {
    let names = source.words(column, WordKind::Text)?;
    let unnamed = names.runs().find(|run| names.text(run).is_empty());
    match unnamed {
        Some(run) => Err(source.error_at(run.rows.start, column, &|_| {
            DataError::unplaced("this reading has no name")
        })),
        None => Ok(names),
    }
}

impl Readings {
    /// `None` for one of the source's own columns.
    fn signal(&self, column: usize) -> Option<usize> {
        column.checked_sub(self.source.names().len())
    }

    /// Visits a column of the source, with the cells of other signals' rows left empty.
    fn each_text_of(&self, signal: usize, column: usize, visit: &mut Visit) -> Result<()> {
        let mut signals = self.signals.iter();
        self.source.each_text(column, &mut |cell| {
            let is_own = signals.next() == Some(&signal);
            visit(if is_own { cell } else { "" })
        })
    }

    /// Refuses a signal whose rows give it several units.
    fn check_unit(&self, signal: usize, name: &str) -> Result<()> {
        let Some(column) = self.unit_column else {
            return Ok(());
        };

        let mut first: Option<String> = None;
        self.each_text_of(signal, column, &mut |unit| {
            if unit.is_empty() {
                return Ok(Flow::Continue);
            }
            let earlier = first.get_or_insert_with(|| unit.into());
            if unit == earlier {
                return Ok(Flow::Continue);
            }

            let problem = format!(
                "this reading of {name} is in {}, but an earlier one is in {}",
                quoted(unit),
                quoted(earlier)
            );
            Err(DataError::unplaced(problem)
                .with_hint("units are not converted, so give a signal's readings the same one"))
        })
    }

    /// A signal's values, if the numbers at hand are of the wanted kind.
    fn pick_numbers(&self, signal: usize, kind: ColumnKind) -> Option<Vec<f64>> {
        let rows = self.numbers.as_ref()?.iter().zip(&self.signals);
        let values: Vec<f64> = rows
            .map(|(value, own)| if *own == signal { *value } else { f64::NAN })
            .collect();

        (kind == ColumnKind::Real || is_bool(&values)).then_some(values)
    }
}

impl RawTable for Readings {
    fn file(&self) -> &str {
        self.source.file()
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>> {
        let Some(signal) = self.signal(column) else {
            return self.source.numbers(column, kind);
        };
        let name = quoted(&self.names[column]);
        self.check_unit(signal, &name)?;
        if let Some(values) = self.pick_numbers(signal, kind) {
            return Ok(values);
        }

        let notation = self.notation().unwrap_or(Notation::POINTS);
        let reader = SampleReader::new(notation, kind, format!("the readings of {name}"));
        reader.read_all(self, column, &self.missing)
    }

    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<()> {
        match self.signal(column) {
            Some(signal) => self.each_text_of(signal, self.value_column, visit),
            None => self.source.each_text(column, visit),
        }
    }

    fn bytes(&self) -> usize {
        // Each row has its signal and its value here.
        self.source.bytes() + 16 * self.signals.len()
    }

    fn notation(&self) -> Option<Notation> {
        self.source.notation()
    }

    fn runs(&self) -> Option<Words> {
        self.source.runs()
    }

    fn channels(&self) -> Option<&[usize]> {
        Some(&self.signals)
    }

    fn is_shared(&self) -> bool {
        self.source.is_shared()
    }

    fn check_unchanged(&self, column: usize) -> Result<()> {
        match self.signal(column) {
            Some(_) => self.source.check_unchanged(self.value_column),
            None => self.source.check_unchanged(column),
        }
    }
}
