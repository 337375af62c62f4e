//! Fetches the next block's samples from memory while this one is searched.
//!
//! Reading a block takes about half as long as searching it. A processor has only a few reads under way at
//! once, so they are asked for a little at a time, at *stops* between the passes.

use std::ops::Range;

use crate::logic::Samples;

const SAMPLES_PER_LINE: usize = 8;

#[derive(Default)]
pub struct Ahead<'a> {
    /// Where each run of samples starts. A run may go on into the traces that follow.
    runs: Vec<&'a [f64]>,
    /// The cache lines of each run that are left.
    lines: Range<usize>,
    lines_per_stop: usize,
    /// Those of this block so far. The next is taken to make as many.
    stops: usize,
    prefetcher: Prefetcher,
}

impl<'a> Ahead<'a> {
    /// Turns to the first rows of some traces.
    pub fn expect(&mut self, traces: &[Samples<'a>], rows: usize) {
        self.runs.clear();
        let (Some(first), Some(last)) = (traces.first(), traces.last()) else {
            return;
        };

        // Most often each column's traces lie end to end, or overlap.
        let ends = first.columns.iter().zip(&last.columns);
        let distances =
            ends.map(|(first, last)| last.as_ptr().addr().wrapping_sub(first.as_ptr().addr()));
        let mut samples = rows + distances.max().unwrap_or(0) / size_of::<f64>();
        if samples <= rows * traces.len() {
            self.runs.extend(&first.columns);
        } else {
            self.runs
                .extend(traces.iter().flat_map(|trace| &trace.columns));
            samples = rows;
        }

        self.lines = 0..samples.div_ceil(SAMPLES_PER_LINE);
        self.lines_per_stop = self
            .lines
            .end
            .div_ceil(std::mem::take(&mut self.stops).max(1));
    }

    /// Asks for a little more.
    #[inline(always)]
    pub fn fetch(&mut self) {
        self.stops += 1;

        let end = self.lines.end.min(self.lines.start + self.lines_per_stop);
        for run in &self.runs {
            for line in self.lines.start..end {
                self.prefetcher
                    .fetch(run.as_ptr().wrapping_add(line * SAMPLES_PER_LINE));
            }
        }
        self.lines.start = end;
    }
}

/// Only x86 has a safe way to prefetch. Elsewhere the processor's own guesses must do.
#[derive(Default)]
struct Prefetcher {
    #[cfg(target_arch = "x86_64")]
    instructions: Instructions,
}

#[cfg(target_arch = "x86_64")]
struct Instructions(Option<pulp::x86::V1>);

#[cfg(target_arch = "x86_64")]
impl Default for Instructions {
    fn default() -> Self {
        Self(pulp::x86::V1::try_new())
    }
}

impl Prefetcher {
    /// Any address will do, since nothing is read from it.
    #[inline(always)]
    fn fetch(&self, _address: *const f64) {
        #[cfg(target_arch = "x86_64")]
        if let Some(instructions) = self.instructions.0 {
            instructions
                .sse
                ._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
        }
    }
}
