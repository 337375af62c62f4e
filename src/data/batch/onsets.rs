//! `duration` and `latch`, which remember when a condition last became true.
//!
//! ```text
//! t              0   1   2   3   4
//! p              no  yes yes no  yes
//! x              5   6   9   7   2
//! duration(p)    0   0   1   0   0        it nears 2 just before t = 3
//! latch(p, x)    ?   6   6   6   2
//! ```

use std::ops::Range;

use super::condition::Condition;
use super::gaps::{FOREVER, joined, known_stretches};
use super::linear::Breakpoint;
use super::long::index::State;
use super::series::Series;
use crate::logic::Tick;

/// It starts again after each gap. `end` is the last tick of the trace.
pub fn duration<'a>(
    condition: &Condition,
    state: Option<&State>,
    tick: Tick,
    end: i64,
) -> Series<'a> {
    let parts = known_since(condition, state, end).map(|ticks| {
        let resumed = state.filter(|state| state.tick == ticks.start);
        let since = resumed.map(|state| state.last_zero);
        duration_within(condition, &ticks, since, tick, end)
    });
    let parts: Vec<Series> = parts.collect();

    let series = match parts[..] {
        [] => Series::constant(0.0),
        _ => Series::concatenated(&parts),
    };
    Series {
        gaps: condition.gaps.clone(),
        ..series
    }
}

/// The stretches in which a condition is known, from the state that a term goes on from.
fn known_since(
    condition: &Condition,
    state: Option<&State>,
    end: i64,
) -> impl Iterator<Item = Range<i64>> {
    let start = state.map_or(0, |state| state.tick);
    let known = known_stretches(&condition.gaps, end).into_iter();
    let later = known.map(move |ticks| ticks.start.max(start)..ticks.end);
    later.filter(|ticks| !ticks.is_empty())
}

/// `since` is the start of the run that is under way.
fn duration_within<'a>(
    condition: &Condition,
    ticks: &Range<i64>,
    mut since: Option<i64>,
    tick: Tick,
    end: i64,
) -> Series<'a> {
    let mut breakpoints: Vec<Breakpoint> = Vec::new();

    let mut rows = condition.within(ticks).peekable();
    while let Some(row) = rows.next() {
        let before = since.map_or(0.0, |since| tick.time(row.tick - since));
        let value = if row.at { before } else { 0.0 };
        breakpoints.push(Breakpoint {
            tick: row.tick,
            before,
            value: if row.is_nan { f64::NAN } else { value },
        });

        // A run that includes its last instant keeps its whole length for that tick.
        let next = rows.peek().map_or(ticks.end, |next| next.tick);
        if value > 0.0 && !row.after && row.tick + 1 < next {
            breakpoints.push(Breakpoint {
                tick: row.tick + 1,
                before: value,
                value: 0.0,
            });
        }

        let unbroken = since.filter(|_| row.at);
        since = row.after.then(|| unbroken.unwrap_or(row.tick));
    }

    let last = ticks.end.min(end);
    if breakpoints.last().is_some_and(|it| it.tick < last) {
        let length = since.map_or(0.0, |since| tick.time(last - since));
        breakpoints.push(Breakpoint::smooth(last, length));
    }
    breakpoints.into_iter().collect()
}

/// A gap in the condition may hide an onset, so the value is unknown from there to the next.
pub fn latch<'a>(
    condition: &Condition,
    term: &Series,
    state: Option<&State>,
    end: i64,
) -> Series<'a> {
    let mut samples = Vec::new();
    let mut gaps = Vec::new();
    let mut unknown_since = Some(0);

    if let Some(state) = state.filter(|state| !state.samples.is_empty()) {
        samples.clone_from(&state.samples);
        gaps.push(0..samples[0].0);
        unknown_since = (!state.is_known).then_some(state.tick);
    }

    for ticks in known_since(condition, state, end) {
        let mut before = false;
        for row in condition.within(&ticks) {
            let is_onset = row.is_onset(before) || row.is_nan;
            before = row.after;
            // A state has taken in its own row.
            if !is_onset || state.is_some_and(|state| state.tick == row.tick) {
                continue;
            }

            if term.is_known_at(row.tick) {
                let value = if row.is_nan {
                    f64::NAN
                } else {
                    term.value_at(row.tick)
                };
                samples.push((row.tick, value));
                gaps.extend(unknown_since.take().map(|since| since..row.tick));
            } else {
                unknown_since.get_or_insert(row.tick);
            }
        }
        unknown_since.get_or_insert(ticks.end);
    }
    gaps.extend(unknown_since.map(|since| since..FOREVER));

    // A series must have a sample, even if it is never known.
    if samples.is_empty() {
        samples.push((0, 0.0));
    }
    Series {
        gaps: joined(gaps, end),
        ..samples.into_iter().collect()
    }
}
