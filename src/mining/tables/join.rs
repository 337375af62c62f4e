//! Pairs the rows of two tables. Each row of the first appears once, unless a script asks otherwise.

use std::collections::{HashMap, HashSet};

use super::keys::{Key, KeyNames};
use super::levels::Levels;
use super::names::NameIndex;
use crate::base::context::Context;
use crate::base::diagnostic::{Diagnostic, Result, Span, counted, first_few};
use crate::base::table::{Column, Table};

/// How many keys a message lists.
const MAX_LISTED: usize = 3;

/// What becomes of a row of the first table that has no partner.
#[derive(Clone, Copy, PartialEq)]
pub enum Unmatched {
    Keep,
    Drop,
    Error,
}

/// Which partners a row gets, if it has several.
#[derive(Clone, Copy, PartialEq)]
pub enum Duplicates {
    All,
    First,
    Last,
}

#[derive(Default)]
pub struct JoinOptions {
    pub keys: KeyNames,
    /// With none, such rows are kept with a warning.
    pub unmatched: Option<Unmatched>,
    /// With none, several partners are an error.
    pub duplicates: Option<Duplicates>,
    pub span: Span,
}

pub struct Join<'a> {
    left: &'a Table,
    right: &'a Table,
    keys: Vec<Key>,
    /// For each row of the result, its row in the first table.
    pub left_rows: Vec<usize>,
    /// For each row of the result, its row in the second.
    pub right_rows: Vec<Option<usize>>,
    /// The rows of the first table that have no partner.
    unmatched: Vec<usize>,
    /// How many different keys the second table has.
    pub right_keys: usize,
    pub warning: Option<Diagnostic>,
}

impl<'a> Join<'a> {
    pub fn new(
        context: &Context,
        left: &'a Table,
        right: &'a Table,
        options: &JoinOptions,
    ) -> Result<Self> {
        let mut join = Self {
            left,
            right,
            keys: options.keys.keys(left, right)?,
            left_rows: Vec::new(),
            right_rows: Vec::new(),
            unmatched: Vec::new(),
            right_keys: 0,
            warning: None,
        };

        let mut columns = Vec::new();
        for key in &join.keys {
            columns.push(SharedRanks::new(context, left, right, key, options.span)?);
        }
        let mut rows_by_key: HashMap<Vec<usize>, Vec<usize>> = HashMap::new();
        for row in 0..right.len() {
            if let Some(key) = columns.iter().map(|column| column.right[row]).collect() {
                rows_by_key.entry(key).or_default().push(row);
            }
        }

        join.right_keys = rows_by_key.len();

        for row in 0..left.len() {
            context.checkpoint()?;
            let key: Option<Vec<usize>> = columns.iter().map(|column| column.left[row]).collect();
            let partners = key.and_then(|key| rows_by_key.get(&key));
            join.add(row, partners.map_or(&[], Vec::as_slice), options)?;
        }
        join.check_unmatched(options)?;
        Ok(join)
    }

    fn add(&mut self, row: usize, partners: &[usize], options: &JoinOptions) -> Result<()> {
        /// Many rows with many partners each would fill any memory.
        const MAX_ROWS: usize = 20_000_000;

        let partners = match (partners, options.duplicates) {
            ([], _) => {
                self.unmatched.push(row);
                if options.unmatched != Some(Unmatched::Drop) {
                    self.left_rows.push(row);
                    self.right_rows.push(None);
                }
                return Ok(());
            }
            ([_], _) | (_, Some(Duplicates::All)) => partners,
            (_, Some(Duplicates::First)) => &partners[..1],
            (_, Some(Duplicates::Last)) => &partners[partners.len() - 1..],
            (_, None) => {
                let key = self.left_key(row);
                let message = format!("the second table has {} rows for {key}", partners.len());
                let hint = "put the table with one row for each second, join on more columns, \
                            or say which rows `join` takes with `duplicates:`";
                return Err(Diagnostic::error(options.span, message).hint(hint));
            }
        };

        if self.left_rows.len() + partners.len() > MAX_ROWS.max(self.left.len()) {
            let message = format!("this join would have more than {MAX_ROWS} rows");
            return Err(Diagnostic::error(options.span, message).hint("join on more columns"));
        }
        self.left_rows.extend(partners.iter().map(|_| row));
        self.right_rows.extend(partners.iter().copied().map(Some));
        Ok(())
    }

    fn check_unmatched(&mut self, options: &JoinOptions) -> Result<()> {
        let is_expected = matches!(options.unmatched, Some(Unmatched::Keep | Unmatched::Drop));
        if self.unmatched.is_empty() || is_expected {
            return Ok(());
        }

        let mut seen = HashSet::new();
        let mut keys: Vec<String> = self
            .unmatched
            .iter()
            .map(|row| self.left_key(*row))
            .collect();
        keys.retain(|key| seen.insert(key.clone()));
        let message = format!(
            "the second table has no row for {}",
            first_few(keys.into_iter(), MAX_LISTED)
        );

        // If nothing matches, the wrong columns are far likelier than the wrong rows.
        if self.unmatched.len() == self.left.len() && self.right.len() > 0 {
            let name = &self.keys[0].right;
            let column = self.right.column_at(name, options.span)?;
            let cells = (0..self.right.len()).map(|row| format!("`{}`", column.word(row)));
            let examples = first_few(cells, MAX_LISTED);
            let hint = format!("its `{name}` holds {examples}; `on:` chooses another column");
            return Err(Diagnostic::error(options.span, message).hint(hint));
        }
        if options.unmatched == Some(Unmatched::Error) {
            return Err(Diagnostic::error(options.span, message));
        }

        let rows = counted(self.unmatched.len(), "row");
        let hint = format!(
            "this leaves empty cells in {rows}; `unmatched:` says what `join` does with such rows"
        );
        self.warning = Some(Diagnostic::warning(options.span, message).hint(hint));
        Ok(())
    }

    /// A row of the first table, as a message names it.
    fn left_key(&self, row: usize) -> String {
        let columns = self
            .keys
            .iter()
            .filter_map(|key| self.left.column(&key.left));
        let cells: Vec<String> = columns.map(|it| format!("`{}`", it.word(row))).collect();
        cells.join(" with ")
    }

    /// Whether a column of the second table is one that pairs the rows.
    pub fn is_key(&self, name: &str) -> bool {
        self.keys.iter().any(|key| key.right == name)
    }

    /// The columns that the second table adds. A key that both call by one name stands once.
    pub fn added_columns(&self) -> Vec<(String, Column)> {
        let mut columns = Vec::new();
        for (name, column) in &self.right.columns {
            if !self
                .keys
                .iter()
                .any(|key| key.left == *name && key.right == *name)
            {
                columns.push((name.clone(), column.take_or_empty(&self.right_rows)));
            }
        }
        columns
    }

    /// The joined rows, with a note of those that found no partner.
    pub fn table(&self) -> Table {
        let mut table = self
            .left
            .take(&self.left_rows)
            .with_all(self.added_columns());

        let used: HashSet<&usize> = self.right_rows.iter().flatten().collect();
        let unused = self.right.len() - used.len();
        let unmatched = self.unmatched.len();
        if unmatched > 0 {
            let rows = counted(unmatched, "row");
            table
                .notes
                .push(format!("{rows} of the first table had no partner."));
        }
        if unused > 0 {
            let rows = counted(unused, "row");
            table
                .notes
                .push(format!("{rows} of the second table went unused."));
        }

        table.extras.insert("unmatched".into(), unmatched.into());
        table.extras.insert("unused".into(), unused.into());
        table
    }
}

/// For each row of both tables, which of the second table's values its key is.
struct SharedRanks {
    left: Vec<Option<usize>>,
    right: Vec<Option<usize>>,
}

impl SharedRanks {
    fn new(context: &Context, left: &Table, right: &Table, key: &Key, span: Span) -> Result<Self> {
        let left_column = left.column_at(&key.left, span)?;
        let right_column = right.column_at(&key.right, span)?;
        let left_levels = Levels::of(left_column, left.len());
        let right_levels = Levels::of(right_column, right.len());

        let right_names: Vec<_> = right_levels
            .examples
            .iter()
            .map(|row| right_column.word(*row))
            .collect();
        let index = NameIndex::new(right_names.iter().map(|name| &**name));

        // Each name of the second table may stand for one of the first, and for its windows.
        let mut claims: HashMap<usize, String> = HashMap::new();
        let mut partners = Vec::new();
        for row in &left_levels.examples {
            context.checkpoint()?;
            let name = left_column.word(*row);
            let found = index.find(&name);
            if let [first, second, ..] = found.indices[..] {
                return Err(ambiguous(
                    &name,
                    [&right_names[first], &right_names[second]],
                    span,
                ));
            }

            let partner = found.indices.first().copied();
            if let Some(partner) = partner {
                let claim = claims
                    .entry(partner)
                    .or_insert_with(|| found.spelling.into());
                if claim != found.spelling {
                    return Err(ambiguous(
                        &right_names[partner],
                        [claim, found.spelling],
                        span,
                    ));
                }
            }
            partners.push(partner);
        }

        let left = left_levels.ranks.iter().map(|rank| partners[(*rank)?]);
        Ok(Self {
            left: left.collect(),
            right: right_levels.ranks,
        })
    }
}

fn ambiguous(name: &str, [first, second]: [&str; 2], span: Span) -> Diagnostic {
    let message = format!("`{name}` could stand for both `{first}` and `{second}`");
    Diagnostic::error(span, message).hint("write such names in full, and alike in both tables")
}
