//! Gathers the rows of a delimited file into columns, in one pass. This is the plain twin of `scan`.

use super::records::cell_at;
use super::table::DelimitedTable;
use crate::data::cells::visit::Flow;
use crate::data::error::Result;
use crate::data::table::parsed::{ParsedColumn, ParsedColumns};

/// Fills some empty columns, of which there is one for each of the table's.
pub fn read(table: &DelimitedTable, columns: Vec<ParsedColumn>) -> Result<ParsedColumns> {
    let mut parsed = ParsedColumns { columns, rows: 0 };
    table.each_row(|row| {
        push_row(table, row, &mut parsed)?;
        Ok(Flow::Continue)
    })?;

    // Marks that are numbers are erased afterwards, which keeps them out of the loop over cells.
    for column in &mut parsed.columns {
        if let ParsedColumn::Numbers { values, .. } = column {
            table.missing.erase(values);
        }
    }
    Ok(parsed)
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
            ParsedColumn::Deferred | ParsedColumn::Unread => {}
        }
    }
    parsed.rows += 1;
    Ok(())
}
