//! `moving_max` and `moving_min`, exactly, over the closed window of the last `width` of time.
//!
//! Lines are greatest at one of their ends, so the maximum is at an edge of the window or at a row
//! inside it:
//!
//! ```text
//! moving_max(x, w) = max(x, shift(x, -w), the best row in (t - w, t])
//! ```
//!
//! The last of those is held, and comes from a monotone queue, as in Lemire's "Streaming
//! maximum-minimum filter using no more than three comparisons per element" (2006).

use std::collections::VecDeque;

use super::arithmetic::{binary, unary};
use super::series::Series;
use crate::logic::Function;

/// A row that may yet be the best in the window.
struct Candidate {
    leaves_at: i64,
    value: f64,
}

/// It starts afresh after each gap. `end` is the last tick of the trace.
pub fn moving_max(series: Series, width: i64, end: i64) -> Series {
    series.by_parts(end, |part| {
        let first = part.ticks[0];
        let last = part.ticks[part.ticks.len() - 1];

        let oldest = part.shifted(-width, last).cropped(first, last);
        let best = best_rows(&part, width);
        binary(
            Function::Max,
            binary(Function::Max, part, oldest, last),
            best,
            last,
        )
    })
}

pub fn moving_min(series: Series, width: i64, end: i64) -> Series {
    let negated = unary(Function::Negate, series, end);
    unary(Function::Negate, moving_max(negated, width, end), end)
}

/// The greatest value that a row in the window has or approaches.
fn best_rows<'a>(series: &Series, width: i64) -> Series<'a> {
    // Its values fall from front to back.
    let mut queue: VecDeque<Candidate> = VecDeque::new();
    let mut samples = Vec::with_capacity(series.ticks.len());

    for row in series.at(series.ticks.iter().copied()) {
        while let Some(gone) = queue.pop_front_if(|it| it.leaves_at <= row.tick) {
            if gone.leaves_at < row.tick {
                samples.push((gone.leaves_at, best(&queue)));
            }
        }

        let value = row.before.max(row.value);
        while queue.pop_back_if(|it| it.value <= value).is_some() {}
        queue.push_back(Candidate {
            leaves_at: row.tick + width,
            value,
        });
        samples.push((row.tick, best(&queue)));
    }
    samples.into_iter().collect()
}

fn best(queue: &VecDeque<Candidate>) -> f64 {
    queue.front().map_or(f64::NEG_INFINITY, |it| it.value)
}
