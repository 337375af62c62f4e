//! Several rows at one instant: a solver's event, or a clock that is coarser than the rows.

use std::cell::OnceCell;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::clock::Instants;
use super::columns::Cells;
use super::store::Opened;
use super::time::digits;

/// What keeping the last row of each instant would drop.
#[derive(Default)]
pub struct Loss {
    pub instants: usize,
    rows: usize,
    /// The first row that would replace another's value.
    pub first_row: usize,
}

impl Loss {
    /// A solver's events are few, and far fewer than its steps.
    fn is_large(&self, instants: usize, rows: usize) -> bool {
        self.instants >= 100
            || (self.instants >= 3 && self.instants * 10 >= instants)
            || (self.rows >= 3 && self.rows * 2 >= rows)
    }
}

/// Compares the signals of a file's rows.
pub struct Comparer<'a> {
    opened: &'a Opened,
    /// For each column that the first pass left unread, a hash of each cell, or 0 if it is empty.
    hashes: Vec<OnceCell<Vec<u64>>>,
}

impl<'a> Comparer<'a> {
    pub fn new(opened: &'a Opened) -> Self {
        Self {
            opened,
            hashes: vec![OnceCell::new(); opened.columns.cells.len()],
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
        let most = Loss {
            instants: repeated.len(),
            rows: rows - instants,
            first_row: 0,
        };
        if !most.is_large(instants, rows) {
            return None;
        }

        let signals = self.opened.roles.value_columns(self.hashes.len());
        let mut loss = Loss::default();
        for group in repeated {
            let Some(row) = signals
                .iter()
                .find_map(|column| self.first_change(*column, group))
            else {
                continue;
            };
            if loss.instants == 0 {
                loss.first_row = row;
            }
            loss.instants += 1;
            loss.rows += group.len() - 1;
        }
        loss.is_large(instants, rows).then_some(loss)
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
        match &self.opened.columns.cells[column] {
            // Adding 0 makes -0 and 0 the same.
            Cells::Numbers { values, .. } => {
                (!values[row].is_nan()).then(|| (values[row] + 0.0).to_bits())
            }
            _ => {
                let hashes = self.hashes[column].get_or_init(|| self.read_hashes(column));
                hashes.get(row).copied().filter(|hash| *hash != 0)
            }
        }
    }

    fn read_hashes(&self, column: usize) -> Vec<u64> {
        let mut hashes = Vec::new();
        // A column that cannot be read is no signal, and says so if a query asks for it.
        let _ = self.opened.store.each_text(column, &mut |cell| {
            let mut hasher = DefaultHasher::new();
            cell.hash(&mut hasher);
            hashes.push(if cell.is_empty() { 0 } else { hasher.finish() });
            Ok(true)
        });
        hashes
    }
}

/// Gives the instants as many more digits as spreading can use.
pub fn refine(instants: &mut Instants) {
    let longest = instants
        .units
        .iter()
        .map(|time| digits(*time))
        .max()
        .unwrap_or(0);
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
    steps.push(sorted[sorted.len().checked_sub(1)? / 2]);

    for (group, step) in groups.into_iter().zip(steps) {
        let spacing = step / group.len() as i128;
        for (position, index) in (0..).zip(group) {
            times[*index] += spacing * position;
        }
    }
    Some(())
}
