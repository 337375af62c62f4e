//! The result of a query.

use std::borrow::Cow;
use std::collections::HashSet;

use super::decimal::shortest;
use super::diagnostic::{Diagnostic, Result, Span};
use super::texts::Texts;

#[derive(Clone, Debug)]
pub enum Column {
    /// NaN is an empty cell.
    Numbers(Vec<f64>),
    /// Whole numbers with no empty cell, which other programs get as integers.
    Counts(Vec<f64>),
    /// Numbers from 0 to 1 that read best with few digits.
    Shares(Vec<f64>),
    /// Estimates or values of a grid, and the most decimals that a person is shown of them.
    Rounded(Vec<f64>, usize),
    Truths(Vec<bool>),
    Texts(Texts),
    /// A few texts, and for each row the index of its own.
    Categories(Vec<String>, Vec<u32>),
    Lists(Vec<Vec<usize>>),
    /// A column that the query promises but has nothing for.
    Absent,
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<(String, Column)>,
    /// Lines for a person to read below the rows.
    pub notes: Vec<String>,
    /// The same facts for a program, beside `rows`.
    pub extras: serde_json::Map<String, serde_json::Value>,
}

impl Column {
    pub fn counts(counts: impl IntoIterator<Item = usize>) -> Self {
        Self::Counts(counts.into_iter().map(|count| count as f64).collect())
    }

    pub fn texts(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::Texts(texts.into_iter().collect())
    }

    /// A column of text whose rows have small numbers for keys. Each key is spelled out once.
    pub fn categories(keys: impl Iterator<Item = u32>, text: impl Fn(u32) -> String) -> Self {
        let keys: Vec<u32> = keys.collect();
        let texts = (0..keys.iter().max().map_or(0, |last| last + 1))
            .map(text)
            .collect();
        Self::Categories(texts, keys)
    }

    /// The cell of a column of text.
    pub fn text(&self, row: usize) -> Option<&str> {
        match self {
            Self::Texts(cells) => Some(&cells[row]),
            Self::Categories(texts, keys) => Some(&texts[keys[row] as usize]),
            _ => None,
        }
    }

    pub fn numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Numbers(cells)
            | Self::Counts(cells)
            | Self::Shares(cells)
            | Self::Rounded(cells, _) => Some(cells),
            _ => None,
        }
    }

    /// Any cell as text, with every digit. An empty one is empty.
    pub fn word(&self, row: usize) -> Cow<'_, str> {
        match (self, self.numbers()) {
            (_, Some(numbers)) if !numbers[row].is_nan() => shortest(numbers[row]).into(),
            (Self::Truths(cells), _) => cells[row].to_string().into(),
            (Self::Lists(cells), _) => {
                let items: Vec<String> = cells[row].iter().map(usize::to_string).collect();
                items.join(" ").into()
            }
            _ => self.text(row).unwrap_or_default().into(),
        }
    }

    /// The cells of some rows, in the order given.
    pub fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(cells) => Self::Numbers(take(cells, rows)),
            Self::Counts(cells) => Self::Counts(take(cells, rows)),
            Self::Shares(cells) => Self::Shares(take(cells, rows)),
            Self::Rounded(cells, decimals) => Self::Rounded(take(cells, rows), *decimals),
            Self::Truths(cells) => Self::Truths(take(cells, rows)),
            Self::Texts(cells) => Self::texts(rows.iter().map(|row| &cells[*row])),
            Self::Categories(texts, keys) => Self::Categories(texts.clone(), take(keys, rows)),
            Self::Lists(cells) => Self::Lists(take(cells, rows)),
            Self::Absent => Self::Absent,
        }
    }

    /// Like `take`, with an empty cell for each `None`. Truths have no empty cell, so they become text.
    pub fn take_or_empty(&self, rows: &[Option<usize>]) -> Self {
        if let Some(rows) = rows.iter().copied().collect::<Option<Vec<usize>>>() {
            return self.take(&rows);
        }

        match self {
            Self::Numbers(cells) | Self::Counts(cells) => {
                Self::Numbers(take_or(cells, rows, f64::NAN))
            }
            Self::Shares(cells) => Self::Shares(take_or(cells, rows, f64::NAN)),
            Self::Rounded(cells, decimals) => {
                Self::Rounded(take_or(cells, rows, f64::NAN), *decimals)
            }
            Self::Lists(cells) => Self::Lists(take_or(cells, rows, Vec::new())),
            Self::Absent => Self::Absent,
            Self::Truths(_) | Self::Texts(_) | Self::Categories(..) => Self::texts(
                rows.iter()
                    .map(|row| row.map(|row| self.word(row)).unwrap_or_default()),
            ),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Truths(cells) => cells.len(),
            Self::Texts(cells) => cells.len(),
            Self::Categories(_, keys) => keys.len(),
            Self::Lists(cells) => cells.len(),
            _ => self.numbers().map_or(0, <[f64]>::len),
        }
    }
}

fn take<T: Clone>(cells: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|row| cells[*row].clone()).collect()
}

fn take_or<T: Clone>(cells: &[T], rows: &[Option<usize>], empty: T) -> Vec<T> {
    let taken = rows.iter().map(|row| row.map_or(&empty, |row| &cells[row]));
    taken.cloned().collect()
}

impl Table {
    pub fn with(self, name: impl Into<String>, column: Column) -> Self {
        self.with_all([(name.into(), column)])
    }

    /// Adds columns. A name that is taken gets an underscore, so that no cell is lost in JSON.
    pub fn with_all(mut self, columns: impl IntoIterator<Item = (String, Column)>) -> Self {
        let mut taken: HashSet<_> = self.columns.iter().map(|(name, _)| name.clone()).collect();
        for (mut name, column) in columns {
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            self.columns.push((name, column));
        }
        self
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns
            .iter()
            .find(|(each, _)| each == name)
            .map(|(_, column)| column)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    /// A column that a script names at `span`. The error suggests the nearest.
    pub fn column_at(&self, name: &str, span: Span) -> Result<&Column> {
        self.column(name).ok_or_else(|| {
            let error = Diagnostic::error(span, format!("this table has no column `{name}`"));
            error.choices(name, "its columns are", self.names())
        })
    }

    pub fn columns_at(&self, names: &[String], span: Span) -> Result<Vec<&Column>> {
        names
            .iter()
            .map(|name| self.column_at(name, span))
            .collect()
    }

    /// Some rows, in the order given. The notes spoke of all the rows, so they are left behind.
    pub fn take(&self, rows: &[usize]) -> Self {
        let columns = self.columns.iter();
        Self::default().with_all(columns.map(|(name, column)| (name.clone(), column.take(rows))))
    }

    pub fn len(&self) -> usize {
        self.columns
            .iter()
            .map(|(_, column)| column.len())
            .max()
            .unwrap_or(0)
    }
}
