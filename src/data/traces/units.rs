//! Numbers that are followed by their unit, as in `1.5 °C`. Units are compared, never converted.

use super::number::{Notation, is_missing, is_numeral};
use super::store::Store;
use super::{ColumnKind, DataError, Missing, names, quoted};

pub struct Quantity<'a> {
    pub number: &'a str,
    pub unit: &'a str,
}

impl<'a> Quantity<'a> {
    pub fn of(cell: &'a str) -> Option<Self> {
        let start = cell
            .char_indices()
            .find(|&(at, mark)| starts_unit(mark, &cell[at..]))?
            .0;
        let number = cell[..start].trim_end();
        let unit = &cell[start..];

        // A power, as in `m/s2`, is the only digit. So `0x1F` and `1h30` have no unit.
        let base = unit
            .strip_suffix(|c: char| c.is_ascii_digit())
            .unwrap_or(unit);
        let is_unit = !base.contains(|c: char| c.is_ascii_digit() || ",;|\t".contains(c))
            && !["e", "E", "x"].contains(&base);
        (is_unit && is_numeral(number)).then_some(Self { number, unit })
    }
}

fn starts_unit(mark: char, rest: &str) -> bool {
    // Fortran writes an exponent after `D`.
    let is_exponent = matches!(mark, 'e' | 'E' | 'd' | 'D')
        && rest[1..]
            .trim_start_matches(['+', '-'])
            .starts_with(|c: char| c.is_ascii_digit());
    let is_sign = matches!(
        mark,
        '°' | '℃' | '℉' | '%' | '‰' | char::REPLACEMENT_CHARACTER
    );
    (mark.is_alphabetic() && !is_exponent) || is_sign
}

fn unit_of(cell: &str) -> &str {
    Quantity::of(cell).map_or("", |quantity| quantity.unit)
}

/// Refuses columns of one signal, in several files or side by side, whose units differ.
/// Only the first value of each is compared, since `ColumnReader` holds the rest to it.
pub fn check_same(columns: &[(&dyn Store, usize)]) -> Result<(), DataError> {
    let mut first: Option<String> = None;
    for (store, column) in columns
        .iter()
        .filter(|(store, _)| store.notation().is_some())
    {
        store.each_text(*column, &mut |cell| {
            if cell.is_empty() || is_missing(cell) {
                return Ok(true);
            }
            let earlier = first.get_or_insert_with(|| cell.into());
            if unit_of(cell) != unit_of(earlier) {
                return Err(mismatch(
                    cell,
                    &names::describe(store.names(), *column),
                    earlier,
                ));
            }
            Ok(false)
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
pub struct ColumnReader {
    notation: Notation,
    kind: ColumnKind,
    /// As messages refer to it.
    column: String,
    /// The first cell with a value, and its unit.
    first: Option<(String, String)>,
}

impl ColumnReader {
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
        store: &dyn Store,
        column: usize,
        missing: &Missing,
    ) -> Result<Vec<f64>, DataError> {
        let mut values = Vec::new();
        store.each_text(column, &mut |cell| {
            values.push(self.sample(cell)?);
            Ok(true)
        })?;
        missing.erase(&mut values);
        Ok(values)
    }

    /// The value of a clean cell, with NaN where there is none.
    pub fn sample(&mut self, cell: &str) -> Result<f64, DataError> {
        if cell.is_empty() || is_missing(cell) {
            return Ok(f64::NAN);
        }
        let quantity = Quantity::of(cell).unwrap_or(Quantity {
            number: cell,
            unit: "",
        });
        let value = self
            .notation
            .sample(quantity.number, self.kind, &self.column)?;

        let (earlier, unit) = self
            .first
            .get_or_insert_with(|| (cell.into(), quantity.unit.into()));
        if unit != quantity.unit {
            return Err(mismatch(cell, &self.column, earlier));
        }
        Ok(value)
    }
}
