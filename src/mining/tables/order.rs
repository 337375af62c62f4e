//! Sorts rows.

use super::levels::Levels;
use crate::base::table::Column;

#[derive(Clone, Copy)]
pub enum SortOrder {
    Ascending,
    Descending,
}

/// The rows in the order of the first column, with ties broken by the next, and then left as they
/// were. Empty cells come last in either order.
pub fn sorted_rows(columns: &[&Column], rows: usize, order: SortOrder) -> Vec<usize> {
    let mut sorted: Vec<usize> = (0..rows).collect();

    // Each sort is stable, so the last one decides most.
    for column in columns.iter().rev() {
        let levels = Levels::of(column, rows);
        sorted.sort_by_key(|row| match (levels.ranks[*row], order) {
            (None, _) => usize::MAX,
            (Some(rank), SortOrder::Ascending) => rank,
            (Some(rank), SortOrder::Descending) => levels.len() - rank,
        });
    }
    sorted
}
