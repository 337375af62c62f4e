//! `integral`: the area under a series since the start of the trace.
//!
//! It is exact at each row, by the trapezoid rule, and joined between them. The running sum is
//! compensated, so a long trace is as accurate as a short one.

use super::compensated::CompensatedSum;
use super::long::index::State;
use super::series::Series;
use crate::logic::Tick;

/// A gap adds nothing. `end` is the last tick of the trace.
pub fn integral<'a>(series: Series<'a>, state: Option<&State>, tick: Tick, end: i64) -> Series<'a> {
    accumulate(series, state, tick, end, |_, _| {})
}

/// The running sum at each of some rising ticks, which lie after the state.
pub fn sums_at(
    series: Series,
    state: Option<&State>,
    tick: Tick,
    end: i64,
    ticks: &[i64],
) -> Vec<CompensatedSum> {
    let mut latest = state.map(|state| state.area).unwrap_or_default();
    let mut sums = Vec::with_capacity(ticks.len());

    accumulate(series, state, tick, end, |now, area| {
        while ticks.get(sums.len()).is_some_and(|wanted| *wanted < now) {
            sums.push(latest);
        }
        if state.is_none_or(|state| state.tick <= now) {
            latest = area;
        }
    });
    sums.resize(ticks.len(), latest);
    sums
}

/// `visit` is given the tick of each row, and the sum there.
fn accumulate<'a>(
    series: Series<'a>,
    mut state: Option<&State>,
    tick: Tick,
    end: i64,
    mut visit: impl FnMut(i64, CompensatedSum),
) -> Series<'a> {
    let mut area = CompensatedSum::default();

    series.by_parts(end, |part| {
        let mut values = Vec::with_capacity(part.ticks.len());
        for (row, now) in part.ticks.iter().enumerate() {
            if let Some(state) = state.take_if(|state| state.tick <= *now) {
                area = state.area;
            } else if row > 0 {
                let stretch = part.stretch(row - 1);
                area.add(stretch.from.midpoint(stretch.to) * tick.time(stretch.ticks()));
            }
            visit(*now, area);
            values.push(area.total());
        }
        Series::continuous(part.ticks, values)
    })
}
