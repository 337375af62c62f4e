//! Finds each formula's observed verdicts in a table.
//!
//! A formula takes the column of its name, or else the next of the other columns of verdicts. Any
//! further columns, such as an id, are passed over.
//!
//! ```text
//! formulas   dies_out, G[0, 9] I < 40
//! columns    id, low_peak, dies_out       dies_out by name, and then low_peak
//! ```

use crate::base::decimal::shortest;
use crate::base::diagnostic::{counted, listed};
use crate::base::table::{Column, Table};

/// Each formula's verdicts, and a note of where they came from.
pub struct Verdicts {
    pub columns: Vec<Vec<bool>>,
    pub note: String,
}

/// `formulas` are as they were written. It fails with what is wrong with the table.
pub fn read(table: &Table, formulas: &[&str]) -> Result<Verdicts, String> {
    let mut names = Vec::new();
    let mut columns = Vec::new();
    for index in match_columns(table, formulas)? {
        let (name, column) = &table.columns[index];
        let mut verdicts = Vec::new();
        for (row, cell) in cells(column).into_iter().enumerate() {
            let verdict =
                cell.map_err(|cell| format!("in row {row}, counted from 0, `{name}` is {cell}"))?;
            verdicts.push(verdict);
        }
        names.push(name);
        columns.push(verdicts);
    }

    let mut note = format!("verdicts from {}", listed(names, "and"));
    if columns.len() > 1 {
        note += ", in the order of the formulas";
    }
    Ok(Verdicts { columns, note })
}

/// The index of each formula's column.
fn match_columns(table: &Table, formulas: &[&str]) -> Result<Vec<usize>, String> {
    let named: Vec<Option<usize>> = formulas.iter().map(|it| named(table, it)).collect();
    let wanted = named.iter().filter(|column| column.is_none()).count();

    let mut others: Vec<usize> = (0..table.columns.len()).collect();
    others.retain(|index| !named.contains(&Some(*index)));
    let others = likely_verdicts(table, others, wanted);
    // With too many columns, a guess at which are meant could give a wrong estimate.
    if wanted > 0 && others.len() != wanted {
        let mut given = counted(wanted, "formula");
        if wanted < formulas.len() {
            given += " that no column is named for";
        }

        let found = counted(others.len(), "column");
        let mut fault = format!("for {given}, this table has {found} of true and false");
        if !others.is_empty() {
            let names = others.iter().map(|index| &table.columns[*index].0);
            fault += &format!(": {}", listed(names, "and"));
        }
        return Err(fault);
    }

    let mut others = others.into_iter();
    let columns = named.into_iter().map(|it| it.or_else(|| others.next()));
    Ok(columns.flatten().collect())
}

fn named(table: &Table, formula: &str) -> Option<usize> {
    let mut names = table.columns.iter().map(|(name, _)| name);
    let exact = names.clone().position(|name| name == formula);
    exact.or_else(|| names.position(|name| name.eq_ignore_ascii_case(formula)))
}

/// Those of some columns that seem to hold verdicts, when so many are `wanted`.
fn likely_verdicts(table: &Table, mut indices: Vec<usize>, wanted: usize) -> Vec<usize> {
    // Beside a column of true and false, one of 0 and 1 is more likely a count.
    let mut typed = indices.clone();
    typed.retain(|index| matches!(table.columns[*index].1, Column::Truths(_)));
    if !typed.is_empty() {
        indices = typed;
    }

    // A column with a few bad cells is kept, so that the error can name the first of them.
    if indices.len() != wanted {
        indices.retain(|index| {
            let cells = cells(&table.columns[*index].1);
            2 * cells.iter().flatten().count() > cells.len()
        });
    }
    indices
}

/// Each cell as a verdict, or else as it reads in a message.
fn cells(column: &Column) -> Vec<Result<bool, String>> {
    if let Some(numbers) = column.numbers() {
        return numbers.iter().copied().map(verdict_of_number).collect();
    }
    match column {
        Column::Truths(cells) => cells.iter().copied().map(Ok).collect(),
        Column::Texts(cells) => cells.iter().map(verdict_of_text).collect(),
        _ => vec![Err("neither true nor false".into())],
    }
}

fn verdict_of_number(cell: f64) -> Result<bool, String> {
    match cell {
        0.0 => Ok(false),
        1.0 => Ok(true),
        _ if cell.is_nan() => Err("empty".into()),
        _ => Err(shortest(cell)),
    }
}

fn verdict_of_text(cell: &str) -> Result<bool, String> {
    match cell.trim().to_lowercase().as_str() {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" => Ok(false),
        "" => Err("empty".into()),
        _ => Err(format!("`{cell}`")),
    }
}
