//! Reads a plain table, whose rows are not samples in time.

use std::collections::HashMap;
use std::path::Path;

use super::dialect::Dialect;
use super::files::{self, FilePath};
use super::header::Wanted;
use super::number::{is_missing, is_numeral};
use super::sheet::{Roles, Sheet, cell};
use super::{ColumnKind, DataError, names, quoted};

#[derive(Debug, PartialEq)]
pub enum TableColumn {
    /// NaN stands for an empty cell.
    Numbers(Vec<f64>),
    Texts(Vec<String>),
}

/// The columns of a delimited file. One without a name is `x` and its number, as in `x1`.
pub fn read_table(folder: &Path, path: &str) -> Result<Vec<(String, TableColumn)>, DataError> {
    let file = files::read(&FilePath::new(folder, path))?;
    let dialect = Dialect::of(&file.text, &Wanted::default());
    let sheet = Sheet { file, dialect, roles: Roles::default(), keeps_empty_rows: false };
    sheet.file.check_padding(Sheet::count_lines(sheet.body()), sheet.width())?;
    let mut texts = vec![Vec::new(); sheet.width()];
    sheet.each_row(|row| {
        texts
            .iter_mut()
            .enumerate()
            .for_each(|(index, cells)| cells.push(cell(row, index).to_owned()));
        Ok(())
    })?;
    if texts.first().is_none_or(Vec::is_empty) {
        return Err(sheet.file.no_rows());
    }

    sheet.refuse_totals()?;

    let mut table = Vec::new();
    let mut seen = HashMap::new();
    for (index, cells) in texts.into_iter().enumerate() {
        let name = match sheet.dialect.names[index].as_str() {
            // A separator at the end of each line makes no column.
            "" if cells.iter().all(String::is_empty) => continue,
            "" => format!("x{}", index + 1),
            name => name.to_owned(),
        };
        if let Some(first) = seen.insert(name.clone(), index + 1) {
            let problem =
                format!("columns {first} and {} are both named {}", index + 1, quoted(&name));
            return Err(DataError::new(path, problem).with_hint("rename one of them"));
        }
        table.push((name, typed(&sheet, index, cells)?));
    }
    Ok(table)
}

/// A column is numbers if at least half of its values are, so that a stray word is reported.
fn typed(sheet: &Sheet, index: usize, cells: Vec<String>) -> Result<TableColumn, DataError> {
    let values = || cells.iter().filter(|cell| !cell.is_empty() && !is_missing(cell));
    if values().filter(|cell| is_numeral(cell)).count() * 2 < values().count() {
        return Ok(TableColumn::Texts(cells));
    }
    let name = names::describe(&sheet.dialect.names, index);
    let number = |(row, cell): (usize, &String)| {
        let sample = sheet.dialect.notation.sample(cell, ColumnKind::Real, &name);
        sample.map_err(|error| sheet.error_at(row, index, |_| error.clone()))
    };
    cells.iter().enumerate().map(number).collect::<Result<_, _>>().map(TableColumn::Numbers)
}
