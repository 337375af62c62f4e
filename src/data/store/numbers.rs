//! A column of numbers in a spool.

use crate::data::error::Result;
use crate::data::files::{Spool, Strip};
use crate::data::samples::ColumnSummary;

#[derive(Clone, Default)]
pub struct NumberStrip {
    /// NaN stands for an empty cell.
    pub values: Strip<f64>,
    pub summary: ColumnSummary,
}

impl NumberStrip {
    pub fn write(spool: &Spool, values: &[f64]) -> Result<Self> {
        Ok(Self {
            summary: ColumnSummary::of(values),
            values: spool.write(values)?,
        })
    }

    pub fn append(&mut self, later: Self) {
        self.values.append(later.values);
        self.summary = self.summary.with(later.summary);
    }
}
