//! Gathers the rows of a delimited file into columns, in one pass. This is the plain twin of `scan`.

use super::records::cell_at;
use super::table::DelimitedTable;
use crate::data::cells::visit::Flow;
use crate::data::error::Result;
use crate::data::table::parsed::{ParsedColumn, ParsedColumns};
use crate::data::table::words::WordKind;

pub fn read(table: &DelimitedTable) -> Result<ParsedColumns> {
    let mut parsed = with_capacity(table, table.lines());
    table.each_row(|row| {
        push_row(table, row, &mut parsed)?;
        Ok(Flow::Continue)
    })?;
    Ok(parsed)
}

/// Empty columns, each of the kind that its role asks for, with room for so many rows.
pub fn with_capacity(table: &DelimitedTable, rows: usize) -> ParsedColumns {
    let roles = &table.roles;
    let columns = (0..table.width()).map(|column| {
        // A date is joined to the time after it, and any further id is read when traces are named.
        if roles.time.last() == Some(&column) {
            ParsedColumn::times(rows, table.calendar.clone())
        } else if roles.id.first() == Some(&column) {
            ParsedColumn::words(WordKind::Id)
        } else if roles.label == Some(column) {
            ParsedColumn::words(WordKind::Text)
        } else {
            ParsedColumn::numbers(rows)
        }
    });
    ParsedColumns {
        columns: columns.collect(),
        rows: 0,
    }
}

pub fn push_row(table: &DelimitedTable, row: &[&str], parsed: &mut ParsedColumns) -> Result<()> {
    let notation = table.dialect.notation;
    for (index, column) in parsed.columns.iter_mut().enumerate() {
        match column {
            ParsedColumn::Times { .. } => column.push(&table.time(row), notation)?,
            ParsedColumn::Numbers { .. } => {
                column.push(table.missing.text(cell_at(row, index)), notation)?
            }
            ParsedColumn::Words { .. } => column.push(cell_at(row, index), notation)?,
            ParsedColumn::Unread => {}
        }
    }
    parsed.rows += 1;
    Ok(())
}
