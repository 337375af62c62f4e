//! `deriv`: the slope of a linear series, or the backward difference quotient of a held one, with its
//! first value repeated.
//!
//! A slope says nothing of the long wait that may follow it in a log of events. So where a step is
//! over `STALE_SLOPE_STEPS` times the one before, the slope lasts as long as it was measured over,
//! and then only as much of it as the long step's own slope bears out. A ramp keeps its slope, a jump
//! loses it, and nothing is seen of a change before it comes.
//!
//! ```text
//! t           0   1   2   ...   10
//! ramp        0   3             30
//! its deriv   3   3   3         3
//! jump        0   3             3
//! its deriv   3   3   0         0
//! ```

use super::series::Series;
use crate::data::traces::Clock;
use crate::logic::{STALE_SLOPE_STEPS, Tick};

/// `end` is the last tick of the trace.
pub fn deriv(series: Series, tick: Tick, end: i64) -> Series {
    if series.is_linear() {
        return series.by_parts(end, |part| slopes_of_lines(part, tick));
    }

    let Series {
        ticks,
        values,
        gaps,
        ..
    } = series.known_samples();
    let mut slopes = vec![0.0; ticks.len()];
    write_uneven_slopes(&ticks, &values, tick, &mut slopes);

    if (0..ticks.len()).all(|row| stale_from(&ticks, row, end).is_none()) {
        return Series {
            gaps,
            ..Series::held(ticks, slopes)
        };
    }

    let mut new_ticks = Vec::with_capacity(ticks.len());
    let mut new_slopes = Vec::with_capacity(ticks.len());
    for (row, &slope) in slopes.iter().enumerate() {
        new_ticks.push(ticks[row]);
        new_slopes.push(slope);

        if let Some(stale) = stale_from(&ticks, row, end) {
            // What is borne out is the next slope, held between 0 and this one.
            let next = slopes.get(row + 1).copied().unwrap_or(0.0);
            new_ticks.push(stale);
            new_slopes.push(next.max(slope.min(0.0)).min(slope.max(0.0)));
        }
    }
    Series {
        gaps,
        ..Series::held(new_ticks, new_slopes)
    }
}

/// A jump has no slope, and the last instant has that of the line which leads to it.
fn slopes_of_lines(series: Series, tick: Tick) -> Series {
    let slopes = series
        .stretches()
        .map(|it| (it.to - it.from) / tick.time(it.ticks()));
    let mut slopes: Vec<f64> = slopes.collect();
    slopes.push(slopes.last().copied().unwrap_or(0.0));
    Series::held(series.ticks, slopes)
}

/// The slope at each row of a clock, of a held signal that has a value in each.
#[inline(always)]
pub fn write_slopes(clock: &Clock, values: &[f64], slopes: &mut [f64]) {
    let Some(step) = clock.step else {
        return write_uneven_slopes(&clock.ticks, values, clock.tick, slopes);
    };

    let duration = clock.tick.time(step);
    for ((slope, later), earlier) in slopes[1..].iter_mut().zip(&values[1..]).zip(values) {
        *slope = (later - earlier) / duration;
    }
    slopes[0] = slopes[1];
}

fn write_uneven_slopes(ticks: &[i64], values: &[f64], tick: Tick, slopes: &mut [f64]) {
    // Most steps are as long as the last, and converting one costs a division.
    let mut step = 0;
    let mut duration = 0.0;
    for row in 1..ticks.len() {
        if ticks[row] - ticks[row - 1] != step {
            step = ticks[row] - ticks[row - 1];
            duration = tick.time(step);
        }
        slopes[row] = (values[row] - values[row - 1]) / duration;
    }

    // The first sample has none before it.
    slopes[0] = slopes.get(1).copied().unwrap_or(0.0);
}

/// Whether some slope does, in a trace that has these rows.
pub fn goes_stale(ticks: &[i64]) -> bool {
    let end = ticks[ticks.len() - 1];
    (0..ticks.len()).any(|row| stale_from(ticks, row, end).is_some())
}

/// The tick at which a row's slope goes stale, if the wait for the next row is that long.
fn stale_from(ticks: &[i64], row: usize, end: i64) -> Option<i64> {
    let measured = ticks[row] - ticks[row.checked_sub(1)?];
    let wait = ticks.get(row + 1).unwrap_or(&end) - ticks[row];
    (wait > STALE_SLOPE_STEPS * measured).then_some(ticks[row] + measured)
}
