//! A table as CSV that is safe to open in a spreadsheet.

use std::io::{Result, Write};

use super::cells::checkpoint;
use crate::base::context::Context;
use crate::base::table::{Column, Table};

pub fn write_csv(context: &Context, out: &mut dyn Write, table: &Table) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(table.columns.iter().map(|(name, _)| inert(name)))?;

    for row in 0..table.len() {
        checkpoint(context)?;
        writer.write_record(table.columns.iter().map(|(_, column)| field(column, row)))?;
    }
    writer.flush()
}

fn field(column: &Column, row: usize) -> String {
    match column.text(row) {
        Some(text) => inert(text),
        None => column.word(row).into(),
    }
}

/// A spreadsheet would run text that starts like a formula, so such text gets an apostrophe.
fn inert(text: &str) -> String {
    let looks_like_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);

    // A signed number starts like one too, and is harmless.
    if looks_like_formula && !text.parse::<f64>().is_ok_and(f64::is_finite) {
        format!("'{text}")
    } else {
        text.into()
    }
}
