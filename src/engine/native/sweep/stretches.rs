//! Cuts the time of an outer window into stretches, each with the rows that its operand sees.

use std::iter::successors;
use std::ops::Range;

use super::windows::OuterWindow;
use crate::logic::{Direction, Samples, rows_through, ticks};

/// A stretch has at least this many times the rows that it reads beyond its ends.
const ROWS_PER_MARGIN_ROW: usize = 8;
/// Up to here, a count of ticks survives being turned into a time and back.
const MAX_EXACT_TICKS: i64 = 1 << 50;

pub struct Stretch {
    /// What is read, as if it were a trace.
    pub rows: Range<usize>,
    /// The window, in times from the start of that.
    pub bounds: [f64; 2],
}

/// Some rows of a trace as a trace. Its ends are those of the whole where it has them.
pub fn narrow<'a>(whole: &Samples<'a>, rows: Range<usize>, narrowed: &mut Samples<'a>) {
    narrowed.ticks = &whole.ticks[rows.clone()];
    narrowed.origin = whole.origin.max(whole.ticks[rows.start]);
    narrowed.end = whole.ticks.get(rows.end).map_or(whole.end, |next| next - 1);
    narrowed.tick = whole.tick;

    let columns = whole.columns.iter().map(|column| &column[rows.clone()]);
    narrowed.columns.clear();
    narrowed.columns.extend(columns);
}

/// Stretches of `min_rows` or more that together are the window.
pub fn cut(samples: &Samples, window: &OuterWindow, min_rows: usize) -> Vec<Stretch> {
    let per_unit = samples.tick.per_unit();
    let low = samples.origin + ticks(window.low, per_unit);
    // Just past the end is as good as any later bound, whether it is open or closed.
    let high = (samples.origin + ticks(window.high, per_unit)).min(samples.end + 1);
    let all = samples.ticks;
    let back = window.reach(Direction::Past, per_unit);
    let ahead = window.reach(Direction::Future, per_unit);
    if low >= high || samples.end - samples.origin > MAX_EXACT_TICKS {
        return vec![Stretch {
            rows: 0..rows_through(all, high.max(samples.origin) + ahead),
            bounds: [window.low, window.high],
        }];
    }

    let last_row = rows_through(all, high) - 1;

    let mut stretches = Vec::new();
    let mut row = rows_through(all, low) - 1;
    let mut from = low;
    loop {
        let first = row_back(all, row, from - back);
        let mut size = min_rows;
        let (next_row, to, end) = loop {
            let next_row = row + size;
            if next_row >= last_row {
                break (None, high, rows_ahead(all, last_row, high + ahead));
            }
            let end = rows_ahead(all, next_row, all[next_row] + ahead);
            if (end - first - size) * ROWS_PER_MARGIN_ROW <= size {
                break (Some(next_row), all[next_row], end);
            }
            size *= 2;
        };

        let origin = samples.origin.max(all[first]);
        stretches.push(Stretch {
            rows: first..end,
            bounds: [from, to].map(|tick| (tick - origin) as f64 / per_unit),
        });

        let Some(next_row) = next_row else {
            return stretches;
        };
        // Stretches overlap by a tick, so that open ends leave no hole.
        row = next_row;
        from = to - 1;
    }
}

/// 1, 2, 4 and so on. A margin is short, so a search that starts beside it seldom misses the cache.
fn doubling() -> impl Iterator<Item = usize> {
    successors(Some(1), |step| Some(2 * step))
}

/// The row that holds at a tick, or else the first. It is `row` or one before that.
fn row_back(ticks: &[i64], row: usize, tick: i64) -> usize {
    let mut earlier = doubling().map_while(|step| row.checked_sub(step));
    let low = earlier.find(|it| ticks[*it] <= tick).unwrap_or(0);
    low + ticks[low + 1..=row].partition_point(|each| *each <= tick)
}

/// How many rows are at or before a tick, as `row` is.
fn rows_ahead(ticks: &[i64], row: usize, tick: i64) -> usize {
    let later = doubling().map(|step| row + step);
    let high = later
        .take_while(|it| *it < ticks.len())
        .find(|it| ticks[*it] > tick);
    row + ticks[row..high.unwrap_or(ticks.len())].partition_point(|each| *each <= tick)
}
