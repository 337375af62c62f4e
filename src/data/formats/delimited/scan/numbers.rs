//! Reads a column of numbers in one piece, a block at a time. A cell that no quick way reads takes the
//! plain one.

use super::batch::{Batch, Style};
use super::cells::{BATCH, Cells};
use super::floats;
use super::numerals::Numeral;
use crate::base::simd::vectorized;
use crate::data::formats::delimited::records::clean;
use crate::data::formats::delimited::table::DelimitedTable;
use crate::data::table::parsed::Sample;
use crate::data::table::summary::ColumnSummary;

/// The value of a cell that is a plain numeral.
#[inline]
pub fn plain_number(cell: &[u8], table: &DelimitedTable) -> Option<f64> {
    let cell = cell.trim_ascii_start();
    let notation = table.dialect.notation;
    let mark = notation.decimal_mark();
    let numeral = Numeral::of(cell, mark).filter(|_| notation.is_settled())?;

    numeral.short_value().or_else(|| {
        // The crate knows only decimal points, and takes `1e999` for infinity.
        let value: f64 = fast_float2::parse(cell).ok()?;
        (mark == b'.' && value.is_finite()).then_some(value)
    })
}

pub struct NumberReader<'a> {
    /// One for each line of the piece.
    slots: &'a mut [f64],
    style: Style,
    /// `None` once a cell has shown that the column is not one of numbers.
    pub found: Option<ColumnSummary>,
}

impl<'a> NumberReader<'a> {
    pub fn new(slots: &'a mut [f64]) -> Self {
        Self {
            slots,
            style: Style::default(),
            found: Some(ColumnSummary::default()),
        }
    }

    /// `first` is the block's first row in the piece.
    pub fn read(&mut self, table: &DelimitedTable, block: Cells, first: usize, batch: &mut Batch) {
        for start in (0..block.count).step_by(BATCH) {
            let Some(found) = &mut self.found else {
                return;
            };
            let cells = block.rows(start..block.count.min(start + BATCH));
            let values = &mut self.slots[first + start..][..cells.count];

            batch.read(
                cells,
                &mut self.style,
                table.dialect.notation.decimal_mark(),
            );
            let unread = vectorized(
                #[inline(always)]
                || floats::round(&batch.numerals, values),
            );
            if unread > 0 && read_others(table, cells, values, found).is_none() {
                self.found = None;
                return;
            }

            erase_missing(table, cells, values);
            *found = found.with(ColumnSummary::of(values));
        }
    }
}

/// Reads the cells whose values are NaN so far. Fails on one that is no sample.
fn read_others(
    table: &DelimitedTable,
    cells: Cells,
    values: &mut [f64],
    found: &mut ColumnSummary,
) -> Option<()> {
    for (row, value) in values.iter_mut().enumerate() {
        if !value.is_nan() {
            continue;
        }
        let trimmed = cells.bytes(cells.trimmed(cells.span(row)));
        if trimmed.is_empty() {
            *value = f64::NAN;
        } else if let Some(number) = plain_number(trimmed, table) {
            *value = number;
        } else {
            let cell = cells.get(row);
            let sample = Sample::of(table.missing.text(clean(&cell)), table.dialect.notation)?;
            *value = sample.value;
            found.is_real &= !sample.is_truth_word;
        }
    }
    Some(())
}

fn erase_missing(table: &DelimitedTable, cells: Cells, values: &mut [f64]) {
    table.missing.erase(values);

    // A mark with a decimal comma is known only by its text.
    for mark in table.missing.texts().iter().filter(|it| it.contains(',')) {
        for (row, value) in values.iter_mut().enumerate() {
            if cells.bytes(cells.trimmed(cells.span(row))) == mark.as_bytes() {
                *value = f64::NAN;
            }
        }
    }
}
