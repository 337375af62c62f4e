//! Reads delimited text as a plain table, whose rows are not samples in time.

use rayon::prelude::*;

use super::dialect::Dialect;
use super::first_rows::Wanted;
use super::records::cell_at;
use super::scan::Threads;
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
use crate::data::table::parsed::ParsedColumn;
use crate::data::table::raw::RawTable;

/// A column with one of these in its name holds names, though some may look like numbers.
const NAMING_WORDS: [&str; 16] = [
    "trace", "run", "id", "file", "name", "label", "serial", "firmware", "fw", "software", "sw",
    "version", "release", "revision", "build", "commit",
];
const MAX_EXACT_DIGITS: usize = 15;

pub fn read(context: &Context, file: TextFile, format: &Format) -> Result<Vec<TableColumn>> {
    let format = &with_header_of_edges(&file.text, format);
    let dialect = Dialect::of(&file.text, &Wanted::default(), format);
    let table = DelimitedTable::new(context, file, dialect, &format.missing)?;
    table.file.check_padding(table.lines(), table.width())?;

    let numbers = match format.rows {
        Rows::Edges => vec![None; table.width()],
        _ => plain_numbers(&table)?,
    };
    columns(&table, format, numbers)
}

/// Any column that is not among the `numbers` is read cell by cell.
fn columns(
    table: &DelimitedTable,
    format: &Format,
    numbers: Vec<Option<Vec<f64>>>,
) -> Result<Vec<TableColumn>> {
    let texts = texts_by_column(table, &numbers)?;
    if format.rows == Rows::Any {
        if texts.iter().all(Vec::is_empty) && numbers.iter().all(Option::is_none) {
            return Err(DataError::no_rows(table.file()));
        }
        table.refuse_totals()?;
    }

    let mut columns = Vec::new();
    for (index, (cells, numbers)) in texts.into_iter().zip(numbers).enumerate() {
        let name = table.names()[index].clone();
        if let Some(numbers) = numbers {
            let cells = Column::Numbers(numbers);
            columns.push(TableColumn { index, name, cells });
            continue;
        }

        // A separator at the end of each line makes no column.
        if name.is_empty() && cells.iter().all(String::is_empty) {
            continue;
        }
        let is_place = format.rows == Rows::Edges && (same(&name, "from") || same(&name, "to"));
        let cells = if is_place {
            Column::texts(cells)
        } else {
            typed(table, index, cells)?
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

/// The columns that have a number in every row and are no names, by the scan that reads traces.
fn plain_numbers(table: &DelimitedTable) -> Result<Vec<Option<Vec<f64>>>> {
    let mut are_wanted = vec![false; table.width()];
    table.each_row(|row| {
        for (index, name) in table.names().iter().enumerate() {
            let cell = cell_at(row, index);
            are_wanted[index] = !is_naming(name) && is_numeral(cell);
        }
        Ok(Flow::Stop)
    })?;
    if !are_wanted.contains(&true) {
        return Ok(vec![None; table.width()]);
    }

    let parsed = table.parse(Threads::All, |index| match are_wanted[index] {
        true => ParsedColumn::numbers(0),
        false => ParsedColumn::Unread,
    })?;
    let least_code = 10f64.powi(MAX_EXACT_DIGITS as i32);
    let columns = parsed.columns.into_par_iter().map(|column| {
        let values = column.plain_numbers()?;
        let are_plain = values.iter().all(|value| value.abs() < least_code);
        are_plain.then(|| values.to_vec())
    });
    let mut columns: Vec<_> = columns.collect();

    // A code with zeros in front would pass for a small whole number.
    if columns.iter().flatten().any(|it| has_whole_number(it)) && has_padded_code(table) {
        for column in &mut columns {
            column.take_if(|values| has_whole_number(values));
        }
    }
    Ok(columns)
}

fn has_whole_number(values: &[f64]) -> bool {
    values.iter().any(|value| value.fract() == 0.0)
}

fn has_padded_code(table: &DelimitedTable) -> bool {
    let mark = table.dialect.notation.decimal_mark();
    let numerals = table.body().par_split(|byte| {
        *byte == table.dialect.separator || !(byte.is_ascii_digit() || *byte == mark)
    });
    numerals.any(|it| it.len() > MAX_EXACT_DIGITS && it[0] == b'0' && !it.contains(&mark))
}

/// It is empty for a column that is known already.
fn texts_by_column(table: &DelimitedTable, known: &[Option<Vec<f64>>]) -> Result<Vec<Vec<String>>> {
    let mut columns = vec![Vec::new(); table.width()];
    let others = Vec::from_iter((0..table.width()).filter(|index| known[*index].is_none()));
    if others.is_empty() {
        return Ok(columns);
    }

    table.each_row(|row| {
        for &index in &others {
            columns[index].push(table.missing.text(cell_at(row, index)).to_owned());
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
    if is_naming(column) {
        return cells.any(|cell| !cell.parse().is_ok_and(|number| shortest(number) == *cell));
    }
    cells.any(|cell| is_code(cell))
}

/// The last word says what a column is: `run_id` is a name, and `run_time` is not.
fn is_naming(column: &str) -> bool {
    let last_word = column.rsplit([' ', '_', '-']).next().unwrap_or_default();
    NAMING_WORDS.contains(&last_word.to_lowercase().as_str())
}

/// Whether a cell is too long a number to be exact, or a version.
fn is_code(cell: &str) -> bool {
    let is_long = is_digits(cell) && cell.len() > MAX_EXACT_DIGITS;
    let is_version = cell.split('.').count() > 2 && cell.split('.').all(is_digits);
    // Dots may also group thousands.
    is_long || (is_version && cell.split('.').skip(1).any(|part| part.len() != 3))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::*;

    #[test]
    fn scanned_columns_are_those_read_cell_by_cell() {
        const ODD: [&str; 15] = [
            "",
            "NA",
            "-",
            "true",
            "inf",
            "word",
            "1.2.3",
            "1.234.567",
            "12345678901234567",
            "0000000000000012",
            "1e3",
            " 7 ",
            "\"8\"",
            "007",
            "1,2",
        ];

        let mut random = Random::seed_from_u64(1);
        let mut scanned = 0;
        for _ in 0..300 {
            let mut text = String::from("p,run,q\n");
            for _ in 0..random.random_range(1..12) {
                let cells = [(); 3].map(|()| match random.random_range(0..12) {
                    0 => ODD[random.random_range(0..ODD.len())].into(),
                    _ => shortest(f64::from(random.random_range(-999..999)) / 100.0),
                });
                text += &(cells.join(",") + "\n");
            }

            let format = Format::default();
            let file = TextFile {
                name: "t.csv".into(),
                text: text.as_str().into(),
            };
            let dialect = Dialect::of(&file.text, &Wanted::default(), &format);
            let table = DelimitedTable::new(&Context::default(), file, dialect, &format.missing);
            let table = table.unwrap();

            let numbers = plain_numbers(&table);
            scanned += numbers.iter().flatten().flatten().count();
            let fast = numbers.and_then(|numbers| columns(&table, &format, numbers));
            let plain = columns(&table, &format, vec![None; table.width()]);

            let [fast, plain] = [fast, plain].map(|columns| match columns {
                Ok(all) => format!("{:?}", Vec::from_iter(all.iter().map(|it| &it.cells))),
                Err(error) => error.message,
            });
            assert_eq!(fast, plain, "{text}");
        }
        assert!(scanned > 200, "{scanned}");
    }
}
