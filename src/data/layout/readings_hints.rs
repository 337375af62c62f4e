//! Notices a table of readings that was loaded without `layout: "readings"`, and says what to add.

use std::collections::HashSet;

use crate::data::cells::markers::is_placeholder;
use crate::data::cells::number::{is_numeral, starts_with_digit};
use crate::data::cells::visit::Flow;
use crate::data::error::{DataError, Result};
use crate::data::table::names;
use crate::data::table::open::OpenTable;
use crate::data::table::raw::RawTable;
use crate::data::table::roles::{ReadingColumns, Roles};
use crate::data::table::words::WordKind;

/// What the columns of such a table are usually called.
#[rustfmt::skip]
const NAME_HEADINGS: [&str; 18] = [
    "name", "sensor", "sensor_id", "sensor_name", "signal", "signal_name", "channel", "tag",
    "tagname", "tag_name", "variable", "metric", "parameter", "key", "topic", "field", "_field",
    "entity_id",
];
const VALUE_HEADINGS: [&str; 5] = ["value", "val", "_value", "reading", "state"];
/// How many rows are searched for the names of signals.
const SAMPLE_ROWS: usize = 10_000;

/// Refuses a table whose header shows that it holds readings, since its values are of many signals.
pub fn refuse_unannounced(table: &OpenTable) -> Result<()> {
    let raw = &*table.raw;
    let Some(value) = column_headed(raw, &table.roles, &VALUE_HEADINGS) else {
        return Ok(());
    };
    let Some(name) = column_headed(raw, &table.roles, &NAME_HEADINGS) else {
        return Ok(());
    };

    // Among other signals, `state` is just one more.
    let is_one_of_many =
        names::same(&raw.names()[value], "state") && table.value_columns().len() > 2;
    // A name that never changes within a trace only says what the trace is of.
    if is_one_of_many || first_words(raw, name).len() < 2 || !changes_within_a_trace(table, name)? {
        return Ok(());
    }

    let problem = format!(
        "each row seems to be one reading, of the signal that {} names",
        raw.describe(name)
    );
    let options = options_for(raw.names(), name, value);
    Err(DataError::new(raw.file(), problem).with_hint(format!(
        "add {options}; `layout: \"long\"` takes each row for an instant"
    )))
}

/// The columns that are headed as the names and the values of readings are.
pub fn reading_columns(names: &[String]) -> Option<ReadingColumns> {
    let name = names.iter().position(|it| is_among(it, &NAME_HEADINGS))?;
    let value = names.iter().position(|it| is_among(it, &VALUE_HEADINGS))?;
    Some(ReadingColumns { name, value })
}

fn is_among(name: &str, headings: &[&str]) -> bool {
    headings.iter().any(|it| name.eq_ignore_ascii_case(it))
}

fn changes_within_a_trace(table: &OpenTable, column: usize) -> Result<bool> {
    // A column that cannot be read names no signals, and says so if a query asks for it.
    let Ok(words) = table.raw.words(column, WordKind::Text) else {
        return Ok(false);
    };

    let mut trace_starts = Vec::new();
    for id in &table.roles.id {
        let ids = table.raw.words(*id, WordKind::Id)?;
        trace_starts.extend(ids.runs().map(|run| run.rows.start));
    }
    trace_starts.sort_unstable();

    let mut changes = words.runs().skip(1).map(|run| run.rows.start);
    Ok(changes.any(|row| trace_starts.binary_search(&row).is_err()))
}

/// A hint, if some column has words that could name signals. One of them must be `wanted`, if given.
pub fn suggestion(raw: &dyn RawTable, roles: &Roles, wanted: Option<&str>) -> Option<String> {
    // A table that has channels has been reshaped already.
    if raw.channels().is_some() {
        return None;
    }

    let columns = roles.value_columns(raw.names().len());
    let position = columns.iter().position(|column| {
        let words = first_words(raw, *column);
        match wanted {
            Some(wanted) => words.iter().any(|word| names::same(word, wanted)),
            None => words.len() > 1,
        }
    })?;
    let name = columns[position];

    // Unless a heading shows the values, they are likeliest to follow the names.
    let neighbour = *columns.get(position + 1).or(columns[..position].last())?;
    let value = column_headed(raw, roles, &VALUE_HEADINGS).filter(|value| *value != name);
    let options = options_for(raw.names(), name, value.unwrap_or(neighbour));
    Some(format!("if each row is one reading, add {options}"))
}

/// The first column with no role that has one of some headings.
pub fn column_headed(raw: &dyn RawTable, roles: &Roles, headings: &[&str]) -> Option<usize> {
    let names = raw.names();
    (0..names.len()).find(|&column| is_among(&names[column], headings) && !roles.has(column))
}

/// The different words at the top of a column, down to any cell that is not one.
fn first_words(raw: &dyn RawTable, column: usize) -> HashSet<String> {
    let mut words = HashSet::new();
    let mut rows = 0..SAMPLE_ROWS;
    // A column that cannot be read has no words.
    let _ = raw.each_text(column, &mut |cell| {
        if !is_word(cell) {
            return Ok(Flow::Stop);
        }
        words.insert(cell.to_owned());
        Ok(Flow::continue_if(rows.next().is_some()))
    });
    words
}

fn is_word(cell: &str) -> bool {
    let starts_as_number = starts_with_digit(cell) || cell.starts_with('-');
    !(cell.is_empty() || starts_as_number || is_numeral(cell) || is_placeholder(cell))
}

fn options_for(names: &[String], name: usize, value: usize) -> String {
    let [name, value] = [name, value].map(|column| match names[column].as_str() {
        "" => (column + 1).to_string(),
        name => format!("\"{name}\""),
    });
    format!("`layout: \"readings\", name: {name}, value: {value}`")
}
