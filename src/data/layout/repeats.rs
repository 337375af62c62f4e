//! Several rows at one instant: a solver's event, or a clock that is coarser than the rows.
//!
//! Keeping the last row suits the first, and spreading the rows suits the second:
//!
//! ```text
//! written    0  0     0    0     1  1  3  3
//! spread     0  0.25  0.5  0.75  1  2  3  3.5
//! ```

use std::sync::OnceLock;

use crate::data::table::open::OpenTable;
use crate::data::table::parsed::ParsedColumn;
use crate::data::time::digits::digit_count;
use crate::data::time::instants::Instants;

/// What keeping the last row of each instant would drop.
#[derive(Default)]
pub struct Loss {
    pub instants: usize,
    pub rows: usize,
    /// The first row that would replace another's value.
    pub first_row: usize,
}

impl Loss {
    pub fn append(&mut self, later: Self) {
        if self.instants == 0 {
            self.first_row = later.first_row;
        }
        self.instants += later.instants;
        self.rows += later.rows;
    }

    /// A solver's events are few, and far fewer than its steps.
    pub fn is_large(&self, instants: usize, rows: usize) -> bool {
        self.instants >= 100
            || (self.instants >= 3 && self.instants * 10 >= instants)
            || (self.rows >= 3 && self.rows * 2 >= rows)
    }
}

/// Compares the signals of a file's rows.
pub struct RowComparer<'a> {
    table: &'a OpenTable,
    /// For each column that the first pass left unread, a hash of each cell, or 0 if it is empty.
    hashes: Vec<OnceLock<Vec<u64>>>,
    /// For each column, what it is if the first pass deferred it.
    deferred: OnceLock<Vec<ParsedColumn>>,
}

impl<'a> RowComparer<'a> {
    pub fn new(table: &'a OpenTable) -> Self {
        Self {
            table,
            hashes: vec![OnceLock::new(); table.width()],
            deferred: OnceLock::new(),
        }
    }

    /// The loss, if it is too large to pass over. `repeated` has the rows of each instant that has
    /// several, out of so many `instants` and `rows` in all.
    pub fn large_loss(
        &self,
        repeated: &[Vec<usize>],
        instants: usize,
        rows: usize,
    ) -> Option<Loss> {
        // Cells are read only if the loss could be large.
        let worst_case = Loss {
            instants: repeated.len(),
            rows: rows - instants,
            first_row: 0,
        };
        if !worst_case.is_large(instants, rows) {
            return None;
        }
        Some(self.loss(repeated)).filter(|loss| loss.is_large(instants, rows))
    }

    pub fn loss(&self, repeated: &[Vec<usize>]) -> Loss {
        let signals = self.table.value_columns();
        let mut loss = Loss::default();
        for group in repeated {
            // Rows that agree, or that fill different columns, lose nothing by being joined.
            let Some(row) = signals
                .iter()
                .find_map(|column| self.first_change(*column, group))
            else {
                continue;
            };
            loss.append(Loss {
                instants: 1,
                rows: group.len() - 1,
                first_row: row,
            });
        }
        loss
    }

    /// The first of some rows whose value differs from an earlier one's. An empty cell does not.
    fn first_change(&self, column: usize, rows: &[usize]) -> Option<usize> {
        let mut filled = rows
            .iter()
            .filter_map(|row| Some((*row, self.value(column, *row)?)));
        let (_, first) = filled.next()?;
        filled
            .find(|(_, value)| *value != first)
            .map(|(row, _)| row)
    }

    fn value(&self, column: usize, row: usize) -> Option<u64> {
        match self.parsed(column) {
            // Adding 0 makes -0 and 0 the same.
            ParsedColumn::Numbers { values, .. } => {
                (!values[row].is_nan()).then(|| (values[row] + 0.0).to_bits())
            }
            _ => {
                let hashes = self.hashes[column].get_or_init(|| self.table.raw.hashes(column));
                hashes.get(row).copied().filter(|hash| *hash != 0)
            }
        }
    }

    fn parsed(&self, column: usize) -> &ParsedColumn {
        let OpenTable { raw, parsed, .. } = self.table;
        let own = &parsed.columns[column];
        if !matches!(own, ParsedColumn::Deferred) {
            return own;
        }

        // Only a cancellation can fail now, and the load then gives no result.
        let deferred = self
            .deferred
            .get_or_init(|| raw.parse_numbers(&parsed.deferred()).unwrap_or_default());
        deferred.get(column).unwrap_or(own)
    }
}

/// Gives the instants as many more digits as spreading can use.
pub fn refine(instants: &mut Instants) {
    let longest = instants
        .units
        .iter()
        .map(|time| digit_count(*time))
        .max()
        .unwrap_or(0);
    // The last instant spreads beyond the longest time, so two digits are kept free.
    let places = (35 - longest).clamp(0, 18);

    let factor = 10i128.pow(places as u32);
    instants.units.iter_mut().for_each(|time| *time *= factor);
    instants.exponent -= places;
}

/// Spaces the rows of each instant evenly up to the next. The last instant takes the median step.
/// `order` has indices of `times`, in time order. Fails if all are at one instant, with no step.
pub fn spread(times: &mut [i128], order: &[usize]) -> Option<()> {
    let groups: Vec<&[usize]> = order.chunk_by(|a, b| times[*a] == times[*b]).collect();
    if groups.len() == order.len() {
        return Some(());
    }

    let mut steps: Vec<i128> = groups
        .windows(2)
        .map(|pair| times[pair[1][0]] - times[pair[0][0]])
        .collect();
    let mut sorted = steps.clone();
    sorted.sort_unstable();
    let median = sorted[sorted.len().checked_sub(1)? / 2];
    steps.push(median);

    for (group, step) in groups.into_iter().zip(steps) {
        let spacing = step / group.len() as i128;
        for (position, index) in (0..).zip(group) {
            times[*index] += spacing * position;
        }
    }
    Some(())
}
