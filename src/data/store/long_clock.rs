//! Makes the clock of a trace that has too many rows to hold, a stretch at a time.
//!
//! A trace's tick depends on its first times and on its span. So each stretch is timed together with
//! the rows at both ends of the trace, and gets the ticks that it would have in the whole. A margin on
//! each side catches rows that are a little out of order, or that share an instant with its first:
//!
//! ```text
//! head         margin  stretch  margin         tail
//! 0 1  . . .   40 41   42 43    44 45   . . .  98 99
//! ```
//!
//! A stretch has the samples from that of its first row up to that of the next stretch's. If no row
//! is lost between them, and neighbours agree on the tick where they meet, they make up the whole.

use std::ops::Range;

use super::excerpt::{NARROW_MARGIN, ROW_BYTES, Timing};
use super::long_faults::{check_repeats, first_fault, first_revisit};
use super::settling::Patch;
use crate::data::error::Result;
use crate::data::files::{Spool, Strip};
use crate::data::layout::Grouping;
use crate::data::options::Repeats;
use crate::data::time::timeline::Timeline;

pub struct LongClock {
    /// It has only its ends.
    pub timeline: Timeline,
    /// Empty if they are evenly spaced.
    pub ticks: Strip<i64>,
    pub patches: Vec<Patch>,
}

struct Stretch {
    /// That of the whole trace, with only its ends.
    timeline: Timeline,
    first_tick: i64,
    /// That of the next stretch's first sample, or else of its own last.
    end_tick: i64,
    ticks: Ticks,
    patch: Patch,
    /// How many rows became its samples.
    rows_used: usize,
}

enum Ticks {
    Even { step: i64 },
    Stored(Strip<i64>),
}

impl LongClock {
    /// `None` if some rows are too far out of order.
    pub fn new(timing: &Timing, rows: Range<usize>, stretch_rows: usize) -> Result<Option<Self>> {
        let stretch_rows = stretch_rows.max(2 * NARROW_MARGIN);
        match Self::of_stretches(timing, &rows, stretch_rows) {
            Ok(Some(clock)) => {
                check_repeats(timing, &rows, &clock.patches)?;
                Ok(Some(clock))
            }
            // The first stretch to fail may be a sound one, which clashes with a faulty tail.
            Err(error) => Err(first_fault(timing, &rows, stretch_rows).unwrap_or(error)),
            Ok(None) => first_revisit(timing, &rows, stretch_rows).map_or(Ok(None), Err),
        }
    }

    fn of_stretches(
        timing: &Timing,
        rows: &Range<usize>,
        stretch_rows: usize,
    ) -> Result<Option<Self>> {
        // How rows are spread depends on all that share their instant.
        if timing.request.options.repeats != Some(Repeats::Spread)
            && let Some(clock) = Self::with_margin(timing, rows, stretch_rows, NARROW_MARGIN)?
        {
            return Ok(Some(clock));
        }
        Self::with_margin(timing, rows, stretch_rows, stretch_rows / 2)
    }

    fn with_margin(
        timing: &Timing,
        rows: &Range<usize>,
        stretch_rows: usize,
        margin: usize,
    ) -> Result<Option<Self>> {
        let memory = timing.request.context.memory();
        let bytes = (stretch_rows + 4 * margin) * ROW_BYTES;
        // The error `None` stops the others as soon as one stretch shows the margin to be too narrow.
        let stretches = memory.side_by_side(rows.clone().step_by(stretch_rows), bytes, |start| {
            let own = start..rows.end.min(start + stretch_rows);
            Stretch::new(timing, rows, own, margin)?.ok_or(None)
        });
        let stretches = match stretches {
            Ok(stretches) => stretches,
            Err(error) => return error.map_or(Ok(None), Err),
        };

        let rows_used: usize = stretches.iter().map(|it| it.rows_used).sum();
        let do_meet = stretches.windows(2).all(|pair| pair[0].leads_to(&pair[1]));
        if rows_used != rows.len() || !do_meet {
            return Ok(None);
        }
        Self::joined(&timing.table.cells.spool, stretches).map(Some)
    }

    fn joined(spool: &Spool, stretches: Vec<Stretch>) -> Result<Self> {
        let last_tick = stretches[stretches.len() - 1].end_tick;
        let step = stretches[0].step().filter(|step| {
            // A last stretch of one sample has no step to disagree with.
            let mut others = stretches.iter().filter(|it| it.first_tick < last_tick);
            others.all(|other| other.step() == Some(*step))
        });

        let mut whole = Self {
            timeline: stretches[0].timeline.clone(),
            ticks: Strip::default(),
            patches: Vec::new(),
        };
        whole.timeline.clock.ticks = [0, last_tick].into();
        whole.timeline.clock.step = step;

        for stretch in stretches {
            match stretch.ticks {
                _ if step.is_some() => {}
                Ticks::Stored(ticks) => whole.ticks.append(ticks),
                Ticks::Even { step } => {
                    let samples = 0..stretch.patch.samples as i64;
                    let ticks = samples.map(|sample| stretch.first_tick + sample * step);
                    whole.ticks.append(spool.write(&ticks.collect::<Vec<_>>())?);
                }
            }
            whole.patches.push(stretch.patch);
        }
        Ok(whole)
    }
}

impl Stretch {
    /// `None` if its rows are too far out of order.
    fn new(
        timing: &Timing,
        trace: &Range<usize>,
        own: Range<usize>,
        margin: usize,
    ) -> Result<Option<Self>> {
        timing.request.context.checkpoint()?;
        let near =
            own.start.saturating_sub(margin).max(trace.start)..trace.end.min(own.end + margin);
        let head = trace.start..near.start.min(trace.start + margin);
        let tail = near.end.max(trace.end.saturating_sub(margin))..trace.end;

        let offset = head.len();
        let Grouping {
            mut traces,
            placement,
        } = timing.of_rows(&[head, near.clone(), tail])?;
        let mut timeline = traces.remove(0).timeline;

        let [first, end] = [own.start, own.end].map(|row| match row {
            _ if row == trace.start => 0,
            _ if row == trace.end => timeline.len(),
            _ => placement.sample_of(offset + row - near.start),
        });
        // The last stretch may lie within one instant, but it then has that instant's sample.
        if first >= end {
            return Ok(None);
        }

        let spool = &timing.table.cells.spool;
        let (patch, rows_used) = Patch::new(spool, near, &placement, offset, first..end)?;
        let all = timeline.clock.ticks.clone();
        let through_next = &all[first..all.len().min(end + 1)];
        let step = through_next.get(1).map_or(0, |second| second - all[first]);
        let ticks = if through_next.windows(2).all(|it| it[1] - it[0] == step) {
            Ticks::Even { step }
        } else {
            Ticks::Stored(spool.write(&all[first..end])?)
        };

        timeline.keep_ends();
        Ok(Some(Self {
            timeline,
            first_tick: all[first],
            end_tick: through_next[through_next.len() - 1],
            ticks,
            patch,
            rows_used,
        }))
    }

    fn step(&self) -> Option<i64> {
        match self.ticks {
            Ticks::Even { step } => Some(step),
            Ticks::Stored(_) => None,
        }
    }

    fn leads_to(&self, next: &Self) -> bool {
        self.end_tick == next.first_tick
            && self.timeline.clock.tick == next.timeline.clock.tick
            && self.timeline.origin == next.timeline.origin
    }
}
