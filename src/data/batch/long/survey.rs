//! The pass over a signal that has empty cells in a long trace: where its samples are, how far apart,
//! and where it falls silent.

use super::index::{Blocks, SampledBlock, Survey};
use crate::base::context::Context;
use crate::base::diagnostic::Result;
use crate::data::batch::sampling::{Pause, SILENT_STEPS, Silence, median_step, regular_step};
use crate::data::batch::selection::Traces;
use crate::logic::Term;

/// The usual step is taken from about this many, spread evenly over the signal.
const MAX_STEPS: usize = 1 << 17;

pub struct Surveyor<'a> {
    pub context: &'a Context,
    pub traces: &'a Traces,
    pub source: usize,
    pub blocks: &'a Blocks,
    pub signal: &'a Term,
    pub rows_at_once: usize,
}

impl Surveyor<'_> {
    pub fn survey(&self) -> Result<Survey> {
        let mut sampled: Vec<SampledBlock> = Vec::new();
        let mut steps = Steps::default();
        self.for_each_row(|row, tick, is_sample| {
            if !is_sample {
                return;
            }
            steps.add_sample(tick);
            match sampled.last_mut() {
                Some(last) if row < (last.block + 1) * self.blocks.size => last.samples += 1,
                _ => sampled.push(SampledBlock {
                    block: row / self.blocks.size,
                    samples: 1,
                }),
            }
        })?;

        // These are as far apart as the steps that were kept.
        let mut ticks = vec![0];
        for step in &steps.kept {
            ticks.push(ticks[ticks.len() - 1] + step);
        }

        let (first, last) = steps.ends.unwrap_or_default();
        let longest = steps.longest.max(self.blocks.end - last);
        let step = regular_step(&ticks).filter(|step| longest > step.saturating_mul(SILENT_STEPS));
        Ok(Survey {
            sampled,
            starts_late: first > 0 && median_step(&ticks).is_none_or(|step| first > step),
            silences: step.map_or(Ok(Vec::new()), |step| self.silences(step))?,
        })
    }

    fn silences(&self, step: i64) -> Result<Vec<Silence>> {
        let mut silences = Vec::new();
        let mut last_sample = None;
        let mut last_row = 0;
        let mut longest_step = 0;

        self.for_each_row(|_, tick, is_sample| {
            longest_step = longest_step.max(tick - last_row);
            last_row = tick;

            if let Some(start) = last_sample.filter(|_| is_sample || tick == self.blocks.end) {
                let pause = Pause {
                    ticks: start..tick,
                    resumes: is_sample,
                };
                silences.extend(pause.silence(step, || longest_step));
            }
            if is_sample {
                last_sample = Some(tick);
                longest_step = 0;
            }
        })?;
        Ok(silences)
    }

    /// `visit` is given each row's number and tick, and whether the signal has a sample there.
    fn for_each_row(&self, mut visit: impl FnMut(usize, i64, bool)) -> Result<()> {
        for first in (0..self.blocks.rows).step_by(self.rows_at_once) {
            self.context.checkpoint()?;
            let rows = first..self.blocks.rows.min(first + self.rows_at_once);
            let read = self.traces.with_rows(self.source, vec![rows.clone()])?;
            let column = read.column(self.signal)?;

            // The first row of the trace comes with any others.
            let cells = read.clock(0).ticks.iter().zip(column.values(0));
            for (row, (tick, cell)) in rows.zip(cells.skip(usize::from(first > 0))) {
                visit(row, *tick, !cell.is_nan());
            }
        }
        Ok(())
    }
}

/// The steps between the samples of a signal.
#[derive(Default)]
struct Steps {
    /// The ticks of its first and latest sample.
    ends: Option<(i64, i64)>,
    longest: i64,
    /// One in `skipped + 1` of them.
    kept: Vec<i64>,
    skipped: usize,
    waiting: usize,
}

impl Steps {
    fn add_sample(&mut self, tick: i64) {
        let Some((_, latest)) = &mut self.ends else {
            self.ends = Some((tick, tick));
            return;
        };
        let step = tick - std::mem::replace(latest, tick);
        self.longest = self.longest.max(step);

        if self.waiting > 0 {
            self.waiting -= 1;
            return;
        }
        self.kept.push(step);

        // To keep one in two would see only one of two steps that take turns.
        if self.kept.len() == MAX_STEPS {
            self.kept = self.kept.iter().copied().step_by(7).collect();
            self.skipped = 7 * self.skipped + 6;
        }
        self.waiting = self.skipped;
    }
}
