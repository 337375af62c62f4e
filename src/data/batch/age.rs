//! `age`: the time since a signal's last sample.
//!
//! The age is a sawtooth, but an engine sees only values that hold between rows. So it is taken where
//! that matters: at each row of the trace, one tick before each sample, where it peaks, and as it
//! reaches and passes the limit that it is compared with. With samples at 0 and 5, a row at 2, and a
//! limit of 3:
//!
//! ```text
//! t      0   2   3   3 + a tick   5 - a tick   5
//! age    0   2   3   3 + a tick   all but 5    0
//! ```

use super::linear::Breakpoint;
use super::sampling::starts_late;
use super::series::{Series, union};
use crate::data::traces::Clock;

/// `samples` are the ticks at which the signal was sampled, in a trace with this clock.
pub fn age<'a>(samples: &[i64], clock: &Clock, limit: Option<i64>) -> Series<'a> {
    let ticks = times_taken(samples, &clock.ticks, limit);

    let mut latest = 0;
    let ages = ticks.iter().map(|&tick| {
        latest += usize::from(samples.get(latest + 1) == Some(&tick));
        match samples.get(latest + 1) {
            // The peak is all but the whole step, however long a tick is.
            Some(&next) if next == tick + 1 && tick > samples[latest] => {
                clock.tick.time(next - samples[latest]).next_down()
            }
            _ => clock.tick.time((tick - samples[latest]).max(0)),
        }
    });

    let before_the_first = starts_late(samples).then_some(0..samples[0]);
    let ages: Vec<f64> = ages.collect();
    Series {
        gaps: Vec::from_iter(before_the_first),
        ..Series::held(ticks, ages)
    }
}

/// The sawtooth itself.
pub fn linear_age<'a>(samples: &[i64], clock: &Clock) -> Series<'a> {
    let ticks = union(samples.into(), clock.ticks[..].into());

    let mut latest = 0;
    let breakpoints = ticks.iter().map(|&tick| {
        let before = clock.tick.time((tick - samples[latest]).max(0));
        let is_sample = samples.get(latest + 1) == Some(&tick);
        latest += usize::from(is_sample);
        let value = if is_sample { 0.0 } else { before };
        Breakpoint {
            tick,
            before,
            value,
        }
    });

    let before_the_first = starts_late(samples).then_some(0..samples[0]);
    Series {
        gaps: Vec::from_iter(before_the_first),
        ..breakpoints.collect()
    }
}

fn times_taken(samples: &[i64], rows: &[i64], limit: Option<i64>) -> Vec<i64> {
    let mut ticks = [rows, samples].concat();
    ticks.extend(samples[1..].iter().map(|next| next - 1));

    // No age is below 0, so it never passes a limit that is.
    if let Some(limit) = limit.filter(|limit| *limit >= 0) {
        let past_the_end = rows[rows.len() - 1] + 1;
        let nexts = samples[1..].iter().copied().chain([past_the_end]);
        for (sample, next) in samples.iter().zip(nexts) {
            let crossing = [sample + limit, sample + limit + 1];
            ticks.extend(crossing.into_iter().filter(|tick| *tick < next));
        }
    }

    ticks.sort();
    ticks.dedup();
    ticks
}
