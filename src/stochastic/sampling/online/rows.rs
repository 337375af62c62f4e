//! Which rows can show through a window.
//!
//! A window cannot lie inside a block of rows that is shorter than it is. So it sees the start of
//! the block, its end or all of it, and the rows that matter to `G` are those lower than all before
//! them, or than all after them:
//!
//! ```text
//! x       5  7  4  6  2  8  9  3  6
//! kept    5     4     2  8     3  6      the 8 is only there to end the 2
//! ```
//!
//! Counts are whole numbers, so there are few such rows however many events there are.

use crate::engine::monitor::Step;
use crate::logic::Quantifier;

/// Marks the rows of some `ticks` that a window needs, given its operand. `block` is a number of
/// ticks below its width.
pub fn mark_extremes(
    ticks: &[i64],
    operand: &[Step],
    quantifier: Quantifier,
    block: i64,
    is_kept: &mut [bool],
) {
    let sign = match quantifier {
        Quantifier::ForAll => 1.0,
        Quantifier::Exists => -1.0,
    };

    let mut step = 0;
    let mut values = Vec::with_capacity(ticks.len());
    for tick in ticks {
        while operand.get(step + 1).is_some_and(|it| it.start <= 2 * tick) {
            step += 1;
        }
        values.push(sign * operand[step].value);
    }

    let mut first = 0;
    while let Some(tick) = ticks.get(first) {
        let next_block = (tick / block + 1) * block;
        let end = ticks.partition_point(|it| *it < next_block);
        mark_lowest(&values[first..end], &mut is_kept[first..end]);
        first = end;
    }
}

fn mark_lowest(values: &[f64], is_kept: &mut [bool]) {
    let last = values.len() - 1;
    is_kept[0] = true;
    is_kept[last] = true;

    let mut lowest = values[0];
    for (row, value) in values.iter().enumerate() {
        if *value < lowest {
            lowest = *value;
            is_kept[row] = true;
        }
    }

    let mut lowest = values[last];
    for (row, value) in values.iter().enumerate().rev() {
        if *value < lowest {
            lowest = *value;
            is_kept[row] = true;
            is_kept[row + 1] = true;
        }
    }
}
