//! Reads delimited text as a plain table, whose rows are not samples in time.

use super::dialect::Dialect;
use super::first_rows::Wanted;
use super::records::cell_at;
use super::table::DelimitedTable;
use crate::base::context::Context;
use crate::base::decimal::shortest;
use crate::base::table::Column;
use crate::data::cells::markers::is_placeholder;
use crate::data::cells::number::{is_digits, is_numeral};
use crate::data::cells::visit::Flow;
use crate::data::error::{DataError, Result};
use crate::data::files::{Text, TextFile};
use crate::data::formats::file_format::TableColumn;
use crate::data::options::{ColumnKind, Format, Rows};
use crate::data::table::names::same;
use crate::data::table::raw::RawTable;

/// A column with one of these in its name holds names, though some may look like numbers.
const NAMING_WORDS: [&str; 16] = [
    "trace", "run", "id", "file", "name", "label", "serial", "firmware", "fw", "software", "sw",
    "version", "release", "revision", "build", "commit",
];

pub fn read(context: &Context, file: TextFile, format: &Format) -> Result<Vec<TableColumn>> {
    let format = &with_header_of_edges(&file.text, format);
    let dialect = Dialect::of(&file.text, &Wanted::default(), format);
    let table = DelimitedTable::new(context, file, dialect, &format.missing)?;
    table.file.check_padding(table.lines(), table.width())?;

    let texts = texts_by_column(&table)?;
    if format.rows == Rows::Any {
        if texts.first().is_none_or(Vec::is_empty) {
            return Err(DataError::no_rows(table.file()));
        }
        table.refuse_totals()?;
    }

    let mut columns = Vec::new();
    for (index, cells) in texts.into_iter().enumerate() {
        let name = table.names()[index].clone();
        // A separator at the end of each line makes no column.
        if name.is_empty() && cells.iter().all(String::is_empty) {
            continue;
        }
        let is_place = format.rows == Rows::Edges && (same(&name, "from") || same(&name, "to"));
        let cells = if is_place {
            Column::texts(cells)
        } else {
            typed(&table, index, cells)?
        };
        columns.push(TableColumn { index, name, cells });
    }
    Ok(columns)
}

/// A row of edges may be all words, as a header is, so the header is the line that names their ends.
fn with_header_of_edges(text: &Text, format: &Format) -> Format {
    if format.rows != Rows::Edges || format.header.is_some() {
        return format.clone();
    }

    let line = text.to_str().lines().position(names_both_ends);
    Format {
        header: line.map(|line| line + 1),
        skip: format.skip.or(line.and(Some(0))),
        ..format.clone()
    }
}

fn names_both_ends(line: &str) -> bool {
    let words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric()).collect();
    let has_both = ["from", "to"].map(|end| words.iter().any(|word| same(word, end)));
    has_both == [true; 2] && !line.starts_with('#')
}

fn texts_by_column(table: &DelimitedTable) -> Result<Vec<Vec<String>>> {
    let mut columns = vec![Vec::new(); table.width()];
    table.each_row(|row| {
        for (index, cells) in columns.iter_mut().enumerate() {
            cells.push(table.missing.text(cell_at(row, index)).to_owned());
        }
        Ok(Flow::Continue)
    })?;
    Ok(columns)
}

fn typed(table: &DelimitedTable, index: usize, cells: Vec<String>) -> Result<Column> {
    // A column is numbers if at least half of its values are, so that a stray word is reported.
    let values = cells
        .iter()
        .filter(|cell| !cell.is_empty() && !is_placeholder(cell));
    let numerals = values.clone().filter(|cell| is_numeral(cell)).count();
    if numerals * 2 < values.clone().count() || are_names(&table.names()[index], values) {
        return Ok(Column::texts(cells));
    }

    let name = table.describe(index);
    let mut numbers = Vec::with_capacity(cells.len());
    for (row, cell) in cells.iter().enumerate() {
        let number = table.dialect.notation.sample(cell, ColumnKind::Real, &name);
        numbers.push(number.map_err(|error| table.error_at(row, index, &|_| error.clone()))?);
    }
    Ok(Column::Numbers(numbers))
}

/// Whether numbers would lose something of these cells, as they would of `007` or of version `2.10`.
fn are_names<'a>(column: &str, mut cells: impl Iterator<Item = &'a String>) -> bool {
    const MAX_EXACT_DIGITS: usize = 15;

    // The last word says what it is: `run_id` is a name, and `run_time` is not.
    let last_word = column.rsplit([' ', '_', '-']).next().unwrap_or_default();
    if NAMING_WORDS.contains(&last_word.to_lowercase().as_str()) {
        return cells.any(|cell| !cell.parse().is_ok_and(|number| shortest(number) == *cell));
    }

    cells.any(|cell| {
        let is_code = is_digits(cell) && cell.len() > MAX_EXACT_DIGITS;
        let is_version = cell.split('.').count() > 2 && cell.split('.').all(is_digits);
        // Dots may also group thousands.
        is_code || (is_version && cell.split('.').skip(1).any(|part| part.len() != 3))
    })
}
