//! Holds the cells of a signal to one unit. Units are compared, never converted.

use super::raw::RawTable;
use crate::data::cells::markers::has_no_value;
use crate::data::cells::number::Notation;
use crate::data::cells::quantity::Quantity;
use crate::data::cells::visit::Flow;
use crate::data::error::{DataError, Result, quoted};
use crate::data::options::{ColumnKind, Missing};

#[derive(Clone, Copy)]
pub struct RawColumn<'a> {
    pub table: &'a dyn RawTable,
    pub index: usize,
}

/// Refuses columns of one signal, in several files or side by side, whose units differ.
pub fn check_same(columns: &[RawColumn]) -> Result<()> {
    let mut first: Option<String> = None;
    for RawColumn { table, index } in columns {
        // Typed cells have no units.
        if table.notation().is_none() {
            continue;
        }

        table.each_text(*index, &mut |cell| {
            if has_no_value(cell) {
                return Ok(Flow::Continue);
            }
            let earlier = first.get_or_insert_with(|| cell.into());
            if Quantity::or_plain(cell).unit != Quantity::or_plain(earlier).unit {
                return Err(mismatch(cell, &table.describe(*index), earlier));
            }
            // `SampleReader` holds the rest of the column to its first value.
            Ok(Flow::Stop)
        })?;
    }
    Ok(())
}

/// The error for a cell of `column` whose unit is not that of an `earlier` one.
fn mismatch(cell: &str, column: &str, earlier: &str) -> DataError {
    let problem = format!(
        "{} in {column} is not a number in the same unit as the earlier {}",
        quoted(cell),
        quoted(earlier)
    );
    DataError::unplaced(problem)
        .with_hint("units are not converted, so give all cells the same one")
}

/// Reads the cells of one column, which must all have the same unit or none.
pub struct SampleReader {
    pub notation: Notation,
    kind: ColumnKind,
    /// As messages refer to it.
    column: String,
    first: Option<FirstValue>,
}

struct FirstValue {
    cell: String,
    unit: String,
}

impl SampleReader {
    pub fn new(notation: Notation, kind: ColumnKind, column: String) -> Self {
        Self {
            notation,
            kind,
            column,
            first: None,
        }
    }

    pub fn read_all(
        mut self,
        table: &dyn RawTable,
        column: usize,
        missing: &Missing,
    ) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        table.each_text(column, &mut |cell| {
            values.push(self.sample(cell)?);
            Ok(Flow::Continue)
        })?;
        missing.erase(&mut values);
        Ok(values)
    }

    /// Whether the cells so far have been numbers with no unit.
    #[inline]
    pub fn has_bare_numbers(&self) -> bool {
        self.first.as_ref().is_some_and(|it| it.unit.is_empty())
    }

    /// The value of a clean cell, with NaN where there is none.
    pub fn sample(&mut self, cell: &str) -> Result<f64> {
        if has_no_value(cell) {
            return Ok(f64::NAN);
        }
        let quantity = Quantity::or_plain(cell);
        let value = self
            .notation
            .sample(quantity.number, self.kind, &self.column)?;

        let first = self.first.get_or_insert_with(|| FirstValue {
            cell: cell.into(),
            unit: quantity.unit.into(),
        });
        if first.unit != quantity.unit {
            return Err(mismatch(cell, &self.column, &first.cell));
        }
        Ok(value)
    }
}
