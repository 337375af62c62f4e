//! `lowpass`: the first-order filter y' = (x - y) / w, which starts at x's first value.
//!
//! Along a line from a to b that lasts u time constants, with g = 1 - e^-u, the solution is
//!
//! ```text
//! y + (a - y) g + (b - a) (1 - g / u)
//! ```
//!
//! so it is exact and stable for steps of any length. It is joined between the times where it is
//! taken. In a long step those are `w k² / 64` after its start, which keeps the lines within 0.3% of
//! the curve's whole swing, until after 36 time constants nothing is left to decay.

use super::linear::Stretch;
use super::long::index::State;
use super::series::Series;
use crate::logic::{LOWPASS_PARTS, LOWPASS_TIMES};

/// It starts afresh after each gap. `None` if that takes more than `max_rows`.
pub fn lowpass<'a>(
    series: Series<'a>,
    state: Option<&State>,
    width: i64,
    end: i64,
    max_rows: usize,
) -> Option<Series<'a>> {
    let mut rows_left = max_rows.max(series.ticks.len() + 2 * series.gaps.len() + 2);

    series.try_by_parts(end, |part| {
        let mut ticks = vec![part.ticks[0]];
        let mut values = vec![part.values[0]];
        for stretch in part.stretches() {
            let row = values.len() - 1;
            if let Some(state) = state.filter(|state| state.tick == stretch.start) {
                values[row] = state.value;
            }

            let first = values[row];
            for tick in times_within(stretch, width) {
                // With a width of very few ticks, several of these times fall together.
                if ticks.last() != Some(&tick) {
                    ticks.push(tick);
                    values.push(filtered(first, stretch, tick, width));
                }
            }
            if ticks.len() > rows_left {
                return None;
            }
        }
        rows_left = rows_left.saturating_sub(ticks.len());

        // A clock that is still the trace's own need not be kept twice.
        let is_same_clock = ticks.len() == part.ticks.len();
        let ticks = if is_same_clock {
            part.ticks
        } else {
            ticks.into()
        };
        Some(Series::continuous(ticks, values))
    })
}

/// The times at which the filter is taken, of which the last is the end of the stretch.
fn times_within(stretch: Stretch, width: i64) -> impl Iterator<Item = i64> {
    let elapsed = LOWPASS_TIMES
        .map(move |k| i128::from(width) * i128::from(k * k) / i128::from(LOWPASS_PARTS));
    let inside = elapsed.take_while(move |elapsed| *elapsed < i128::from(stretch.ticks()));
    inside
        .map(move |elapsed| stretch.start + elapsed as i64)
        .chain([stretch.end])
}

/// The output at a tick of a stretch, at whose start it was `first`.
fn filtered(first: f64, stretch: Stretch, tick: i64, width: i64) -> f64 {
    let time_constants = (tick - stretch.start) as f64 / width as f64;
    let decayed = -(-time_constants).exp_m1();

    let climb = stretch.at(tick) - stretch.from;
    first + (stretch.from - first) * decayed + climb * (1.0 - decayed / time_constants)
}
