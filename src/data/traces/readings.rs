//! Tables with a row for each reading: its time, the name of its signal, and its value.
//!
//! Each name becomes a column after the file's own, which is empty in the rows of other names.

use std::collections::HashSet;

use super::columns::{Cells, Keys};
use super::number::{Notation, is_numeral, is_placeholder};
use super::store::{Opened, Roles, Store, Visit};
use super::units::ColumnReader;
use super::{ColumnKind, DataError, LoadOptions, Missing, names, quoted};

/// What the columns of such a table are usually called.
const NAME_HEADINGS: [&str; 18] = [
    "name",
    "sensor",
    "sensor_id",
    "sensor_name",
    "signal",
    "signal_name",
    "channel",
    "tag",
    "tagname",
    "tag_name",
    "variable",
    "metric",
    "parameter",
    "key",
    "topic",
    "field",
    "_field",
    "entity_id",
];
const VALUE_HEADINGS: [&str; 5] = ["value", "val", "_value", "reading", "state"];
const UNIT_HEADINGS: [&str; 4] = ["unit", "units", "uom", "unit_of_measurement"];
/// How many rows are searched for the names of signals, to make a suggestion.
const SAMPLE_ROWS: usize = 10_000;

struct Readings {
    table: Box<dyn Store>,
    names: Vec<String>,
    /// The signal of each row, counted from the end of the table's columns.
    signals: Vec<usize>,
    value_column: usize,
    unit_column: Option<usize>,
    /// The values, if all are plain numbers.
    numbers: Option<Vec<f64>>,
    missing: Missing,
}

pub fn open(mut opened: Opened, options: &LoadOptions) -> Result<Opened, DataError> {
    let Some(columns) = opened.roles.readings else {
        return Ok(opened);
    };
    let table = opened.store;

    let keys = table.words(columns.name, false)?;
    if let Some((_, rows)) = keys
        .runs
        .iter()
        .find(|(key, _)| keys.texts[*key].is_empty())
    {
        return Err(table.error_at(rows.start, columns.name, &|_| {
            DataError::unplaced("this reading has no name")
        }));
    }
    let signals = keys
        .runs
        .iter()
        .flat_map(|(key, rows)| rows.clone().map(|_| *key))
        .collect();

    // A signal may have the name of one of the table's own columns, such as `value`.
    let mut names = [table.names(), &keys.texts].concat();
    for (column, name) in table.names().iter().enumerate() {
        if opened.roles.has(column) && keys.texts.contains(name) {
            names[column].clear();
        }
    }

    let numbers = match &opened.columns.cells[columns.value] {
        Cells::Numbers {
            values,
            has_truth_words: false,
        } => Some(values.clone()),
        _ if table.notation().is_none() => table.numbers(columns.value, ColumnKind::Real).ok(),
        _ => None,
    };
    opened
        .columns
        .cells
        .resize_with(names.len(), || Cells::Other);

    let missing = options.format.missing.clone();
    let unit_column = headed(&*table, &opened.roles, &UNIT_HEADINGS);
    let value_column = columns.value;
    let store = Readings {
        table,
        names,
        signals,
        value_column,
        unit_column,
        numbers,
        missing,
    };
    Ok(Opened {
        store: Box::new(store),
        roles: opened.roles,
        columns: opened.columns,
    })
}

impl Readings {
    fn signal(&self, column: usize) -> Option<usize> {
        column.checked_sub(self.table.names().len())
    }

    /// Refuses a signal whose rows give it several units.
    fn check_unit(&self, signal: usize) -> Result<(), DataError> {
        let Some(column) = self.unit_column else {
            return Ok(());
        };
        let name = quoted(&self.names[self.table.names().len() + signal]);

        let mut signals = self.signals.iter();
        let mut first: Option<String> = None;
        self.table.each_text(column, &mut |unit| {
            if signals.next() != Some(&signal) || unit.is_empty() {
                return Ok(true);
            }
            let earlier = first.get_or_insert_with(|| unit.into());
            if unit == earlier {
                return Ok(true);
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
    fn picked(&self, signal: usize, kind: ColumnKind) -> Option<Vec<f64>> {
        let rows = self.numbers.as_ref()?.iter().zip(&self.signals);
        let values: Vec<f64> = rows
            .map(|(value, own)| if *own == signal { *value } else { f64::NAN })
            .collect();

        let fits = kind == ColumnKind::Real
            || values
                .iter()
                .all(|value| value.is_nan() || *value == 0.0 || *value == 1.0);
        fits.then_some(values)
    }
}

impl Store for Readings {
    fn file(&self) -> &str {
        self.table.file()
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn bytes(&self) -> usize {
        self.table.bytes() + 16 * self.signals.len()
    }

    fn notation(&self) -> Option<Notation> {
        self.table.notation()
    }

    fn runs(&self) -> Option<Keys> {
        self.table.runs()
    }

    fn channels(&self) -> Option<&[usize]> {
        Some(&self.signals)
    }

    fn is_shared(&self) -> bool {
        self.table.is_shared()
    }

    fn check_unchanged(&self, column: usize) -> Result<(), DataError> {
        self.table
            .check_unchanged(self.signal(column).map_or(column, |_| self.value_column))
    }

    fn numbers(&self, column: usize, kind: ColumnKind) -> Result<Vec<f64>, DataError> {
        let Some(signal) = self.signal(column) else {
            return self.table.numbers(column, kind);
        };
        self.check_unit(signal)?;
        if let Some(values) = self.picked(signal, kind) {
            return Ok(values);
        }

        let name = format!("the readings of {}", quoted(&self.names[column]));
        let reader = ColumnReader::new(self.notation().unwrap_or(Notation::POINTS), kind, name);
        reader.read_all(self, column, &self.missing)
    }

    fn each_text(&self, column: usize, visit: &mut Visit) -> Result<(), DataError> {
        let Some(signal) = self.signal(column) else {
            return self.table.each_text(column, visit);
        };
        let mut signals = self.signals.iter();
        self.table.each_text(self.value_column, &mut |cell| {
            visit(if signals.next() == Some(&signal) {
                cell
            } else {
                ""
            })
        })
    }
}

/// Refuses a table whose header shows that it holds readings, since its values are of many signals.
pub fn refuse_unannounced(opened: &Opened) -> Result<(), DataError> {
    let store = &*opened.store;
    let Some(value) = headed(store, &opened.roles, &VALUE_HEADINGS) else {
        return Ok(());
    };
    let Some(name) = headed(store, &opened.roles, &NAME_HEADINGS) else {
        return Ok(());
    };

    // Among other signals, `state` is just one more.
    let is_one_of_many = names::same(&store.names()[value], "state")
        && opened.roles.value_columns(store.names().len()).len() > 2;
    if is_one_of_many
        || first_words(store, name).len() < 2
        || !changes_within_a_trace(opened, name)?
    {
        return Ok(());
    }

    let column = names::describe(store.names(), name);
    let problem = format!("each row seems to be one reading, of the signal that {column} names");
    Err(DataError::new(store.file(), problem).with_hint(format!(
        "add {}; `layout: \"long\"` takes each row for an instant",
        options_for(store.names(), name, value)
    )))
}

fn changes_within_a_trace(opened: &Opened, column: usize) -> Result<bool, DataError> {
    let Ok(words) = opened.store.words(column, false) else {
        return Ok(false);
    };
    let mut trace_starts = Vec::new();
    for id in &opened.roles.id {
        trace_starts.extend(
            opened
                .store
                .words(*id, true)?
                .runs
                .iter()
                .map(|(_, rows)| rows.start),
        );
    }
    trace_starts.sort_unstable();

    Ok(words.runs[1..]
        .iter()
        .any(|(_, rows)| trace_starts.binary_search(&rows.start).is_err()))
}

/// A hint, if some column has words that could name signals. One of them must be `wanted`, if given.
pub fn suggestion(store: &dyn Store, roles: &Roles, wanted: Option<&str>) -> Option<String> {
    if store.channels().is_some() {
        return None;
    }
    let columns = roles.value_columns(store.names().len());
    let position = columns.iter().position(|column| {
        let words = first_words(store, *column);
        wanted.map_or(words.len() > 1, |wanted| {
            words.iter().any(|word| names::same(word, wanted))
        })
    })?;

    let name = columns[position];
    let neighbour = columns.get(position + 1).or(columns[..position].last())?;
    let value = headed(store, roles, &VALUE_HEADINGS).filter(|value| *value != name);
    let options = options_for(store.names(), name, value.unwrap_or(*neighbour));
    Some(format!("if each row is one reading, add {options}"))
}

fn headed(store: &dyn Store, roles: &Roles, headings: &[&str]) -> Option<usize> {
    let names = store.names();
    (0..names.len()).find(|column| {
        headings
            .iter()
            .any(|heading| names[*column].eq_ignore_ascii_case(heading))
            && !roles.has(*column)
    })
}

/// The different words at the top of a column, down to any cell that is not one.
fn first_words(store: &dyn Store, column: usize) -> HashSet<String> {
    let mut words = HashSet::new();
    let mut rows = 0..SAMPLE_ROWS;
    // A column that cannot be read has no words.
    let _ = store.each_text(column, &mut |cell| {
        let starts_as_number = cell.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        let is_word =
            !(cell.is_empty() || starts_as_number || is_numeral(cell) || is_placeholder(cell));
        if is_word {
            words.insert(cell.to_owned());
        }
        Ok(is_word && rows.next().is_some())
    });
    words
}

fn options_for(names: &[String], name: usize, value: usize) -> String {
    let [name, value] = [name, value].map(|column| match names[column].as_str() {
        "" => (column + 1).to_string(),
        name => format!("\"{name}\""),
    });
    format!("`layout: \"readings\", name: {name}, value: {value}`")
}
