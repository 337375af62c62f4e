//! `age`: the time since a signal's last sample, a sawtooth with a row wherever its trace has one.
//!
//! ```text
//! t      0   2   5
//! x      7       8
//! age    0   2   0        it nears 5 just before t = 5
//! ```

use super::linear::Breakpoint;
use super::series::{Series, union};
use crate::data::traces::Clock;

/// `samples` are the ticks at which the signal was sampled, in a trace with this clock. It is
/// unknown before `known_from`.
pub fn age<'a>(samples: &[i64], known_from: i64, clock: &Clock) -> Series<'a> {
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

    let before_the_first = (known_from > 0).then_some(0..known_from);
    Series {
        gaps: Vec::from_iter(before_the_first),
        ..breakpoints.collect()
    }
}
