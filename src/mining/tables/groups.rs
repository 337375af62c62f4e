//! A summary of each group of rows.

use super::levels::Levels;
use super::order::{SortOrder, sorted_rows};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::table::{Column, Table};

/// Each has a column whether or not it occurs, so that a script can rely on it.
const OUTCOMES: [&str; 5] = ["pass", "fail", "inconclusive", "vacuous", "error"];

/// Each word that is counted makes a column.
const MAX_WORDS: usize = 50;

/// A row for each combination of values in the columns `by`, in order, which sums up the columns `of`.
/// With none of those it takes the numbers, the truths, and any `outcome` or `status`.
pub fn group(table: &Table, by: &[String], of: &[String], span: Span) -> Result<Table> {
    let keys = table.columns_at(by, span)?;
    let levels: Vec<Levels> = keys
        .iter()
        .map(|key| Levels::of(key, table.len()))
        .collect();
    let sorted = sorted_rows(&keys, table.len(), SortOrder::Ascending);
    let groups: Vec<&[usize]> = sorted
        .chunk_by(|a, b| levels.iter().all(|key| key.ranks[*a] == key.ranks[*b]))
        .collect();

    let first_rows: Vec<usize> = groups.iter().map(|rows| rows[0]).collect();
    let key_cells = keys.iter().map(|key| key.take(&first_rows));
    let mut summary = Table::default()
        .with_all(by.iter().cloned().zip(key_cells))
        .with("rows", Column::counts(groups.iter().map(|rows| rows.len())));

    let names = match of {
        [] => summarised_by_default(table, by),
        _ => of.to_vec(),
    };
    for name in names {
        let column = table.column_at(&name, span)?;
        summary = summary.with_all(match (column, column.numbers()) {
            (_, Some(numbers)) => of_numbers(&name, numbers, &groups),
            (Column::Truths(truths), _) => of_truths(&name, truths, &groups),
            _ => of_words(&name, column, &groups, span)?,
        });
    }
    Ok(summary)
}

fn summarised_by_default(table: &Table, by: &[String]) -> Vec<String> {
    let is_test = table.column("outcome").is_some() && table.column("requirement").is_some();

    let mut names = Vec::new();
    for (name, column) in &table.columns {
        let is_measure = match name.as_str() {
            "outcome" | "status" => true,
            // These may be numbers, but they only name things.
            "trace" | "run" | "id" | "cluster" => false,
            // Its other numbers would bury the counts.
            _ if is_test => name == "robustness",
            _ => column.numbers().is_some() || matches!(column, Column::Truths(_)),
        };
        if is_measure && !by.contains(name) {
            names.push(name.clone());
        }
    }

    // How many failed is read first.
    names.sort_by_key(|name| name != "outcome");
    names
}

fn of_numbers(name: &str, numbers: &[f64], groups: &[&[usize]]) -> Vec<(String, Column)> {
    let mut least = Vec::new();
    let mut means = Vec::new();
    let mut greatest = Vec::new();

    for rows in groups {
        let values = rows
            .iter()
            .map(|row| numbers[*row])
            .filter(|value| !value.is_nan());
        least.push(values.clone().fold(f64::NAN, f64::min));
        greatest.push(values.clone().fold(f64::NAN, f64::max));
        means.push(values.clone().sum::<f64>() / values.count() as f64);
    }

    vec![
        (format!("min_{name}"), Column::Numbers(least)),
        (format!("mean_{name}"), Column::Numbers(means)),
        (format!("max_{name}"), Column::Numbers(greatest)),
    ]
}

fn of_truths(name: &str, truths: &[bool], groups: &[&[usize]]) -> Vec<(String, Column)> {
    let counts = counts(groups, |row| truths[row]);
    let shares = counts.iter().zip(groups);
    let shares = shares.map(|(count, rows)| *count as f64 / rows.len() as f64);

    vec![
        (name.into(), Column::counts(counts.iter().copied())),
        (format!("share_{name}"), Column::Shares(shares.collect())),
    ]
}

fn of_words(
    name: &str,
    column: &Column,
    groups: &[&[usize]],
    span: Span,
) -> Result<Vec<(String, Column)>> {
    let rows = groups.iter().map(|rows| rows.len()).sum();
    let examples = Levels::of(column, rows).examples.into_iter();
    let mut words: Vec<String> = examples.map(|row| column.word(row).into()).collect();

    if name == "outcome" && words.iter().all(|word| OUTCOMES.contains(&word.as_str())) {
        words = OUTCOMES.map(String::from).into();
    }
    if words.len() > MAX_WORDS {
        let message = format!(
            "`{name}` has {} different values, too many to count each",
            words.len()
        );
        return Err(
            Diagnostic::error(span, message).hint("group by it, or choose columns with `of:`")
        );
    }

    let columns = words.into_iter().map(|word| {
        let counts = counts(groups, |row| column.word(row) == word);
        (word, Column::counts(counts))
    });
    Ok(columns.collect())
}

fn counts(groups: &[&[usize]], is_counted: impl Fn(usize) -> bool) -> Vec<usize> {
    let groups = groups.iter();
    groups
        .map(|rows| rows.iter().filter(|row| is_counted(**row)).count())
        .collect()
}
