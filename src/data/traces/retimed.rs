//! A column on a clock that its trace shares with others, as in a merge.

use std::sync::Arc;

use super::column::Column;
use crate::data::samples::{Block, Jump, OwnSamples};
use crate::data::time::clock::Clock;

/// A trace's own clock, and where it lies on the joined one.
pub struct Retiming<'a> {
    pub trace: usize,
    pub own: &'a Clock,
    pub joined: &'a Clock,
    /// The joined sample that each of its samples became.
    pub samples: &'a [usize],
}

impl Retiming<'_> {
    fn tick(&self, own: i64) -> i64 {
        // Counting from the row before keeps a sample that is on a row exactly there.
        let row = self.own.ticks.partition_point(|tick| *tick <= own) - 1;
        let rate = self.joined.tick.per_unit() / self.own.tick.per_unit();
        let since = ((own - self.own.ticks[row]) as f64 * rate).round() as i64;

        let next = self.samples[(row + 1).min(self.samples.len() - 1)];
        (self.joined.ticks[self.samples[row]] + since).min(self.joined.ticks[next])
    }
}

pub fn retimed<'a>(column: &Column, traces: impl Iterator<Item = Retiming<'a>>) -> Arc<Block> {
    if column.is_channel() {
        retimed_channel(column, traces)
    } else {
        retimed_cells(column, traces)
    }
}

/// A column of a table has an empty cell in each row that is new to it.
fn retimed_cells<'a>(column: &Column, traces: impl Iterator<Item = Retiming<'a>>) -> Arc<Block> {
    let mut values = Vec::new();
    let mut jumps = Vec::new();
    for retiming in traces {
        let start = values.len();
        values.resize(start + retiming.joined.ticks.len(), f64::NAN);

        // Where two samples became one, a gap must not replace a value.
        for (sample, &value) in retiming.samples.iter().zip(column.values(retiming.trace)) {
            if !value.is_nan() {
                values[start + sample] = value;
            }
        }
        jumps.extend(column.jumps(retiming.trace).into_iter().map(|jump| Jump {
            sample: start + retiming.samples[jump.sample],
            ..jump
        }));
    }

    jumps.dedup_by_key(|jump| jump.sample);
    Block::with_jumps(values, jumps)
}

/// A channel of a log keeps ticks of its own, now counted on the joined clock.
fn retimed_channel<'a>(column: &Column, traces: impl Iterator<Item = Retiming<'a>>) -> Arc<Block> {
    let mut values: Vec<f64> = Vec::new();
    let mut own_samples = Vec::new();
    for retiming in traces {
        let start = values.len();
        let mut ticks = Vec::new();
        let mut jumps = Vec::new();
        let mut own_jumps = column.jumps(retiming.trace).into_iter().peekable();

        let own_ticks = column.ticks(retiming.trace, retiming.own);
        for (sample, (own, value)) in own_ticks
            .iter()
            .zip(column.values(retiming.trace))
            .enumerate()
        {
            if value.is_nan() {
                continue;
            }

            // Where two samples became one, the later counts.
            let tick = retiming.tick(*own);
            if ticks.pop_if(|last| *last == tick).is_some() {
                values.pop();
                jumps.pop_if(|last: &mut Jump| last.sample == ticks.len());
            }
            if let Some(jump) = own_jumps.next_if(|jump| jump.sample == sample) {
                jumps.push(Jump {
                    sample: ticks.len(),
                    ..jump
                });
            }
            ticks.push(tick);
            values.push(*value);
        }
        own_samples.push(OwnSamples {
            start,
            ticks: ticks.into(),
            jumps,
        });
    }
    Block::apart(values, own_samples)
}
