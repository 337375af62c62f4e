//! Fetches the next block's samples from memory while this one is searched.
//!
//! Reading a block takes about half as long as searching it. A processor has only a few reads under way at
//! once, so they are asked for a little at a time, at *stops* between the passes.

use super::members::Members;

const SAMPLES_PER_LINE: usize = 8;
/// The cache lines that are asked for together.
const BURST: usize = 8;

#[derive(Default)]
pub struct Ahead {
    /// The address of each burst that is left, the next one last.
    bursts: Vec<usize>,
    bursts_per_stop: usize,
    /// Those of this block so far. The next is taken to make as many.
    stops: usize,
    prefetcher: Prefetcher,
}

impl Ahead {
    /// Turns to the first rows of some traces.
    pub fn expect(&mut self, traces: Members, rows: usize) {
        self.bursts.clear();
        if let Some(last) = traces.count.checked_sub(1) {
            // Most often each column's traces lie end to end, or overlap.
            let firsts = traces.of(0);
            let ends = firsts.iter().zip(traces.of(last));
            let distances =
                ends.map(|(first, last)| last.as_ptr().addr().wrapping_sub(first.as_ptr().addr()));
            match rows + distances.max().unwrap_or(0) / size_of::<f64>() {
                samples if samples <= rows * traces.count => self.list(firsts, samples),
                _ => self.list(traces.columns, rows),
            }
        }

        let stops = std::mem::take(&mut self.stops).max(1);
        self.bursts_per_stop = self.bursts.len().div_ceil(stops);
    }

    /// So many samples from the start of each run, which may go on into the traces that follow.
    fn list(&mut self, runs: &[&[f64]], samples: usize) {
        const SAMPLES: usize = BURST * SAMPLES_PER_LINE;

        // Memory serves several runs side by side faster than one after another.
        for burst in (0..samples.div_ceil(SAMPLES)).rev() {
            let starts = runs.iter().map(|run| run.as_ptr().wrapping_add(burst * SAMPLES));
            self.bursts.extend(starts.map(<*const f64>::addr));
        }
    }

    /// Asks for a little more.
    #[inline(always)]
    pub fn fetch(&mut self) {
        self.stops += 1;

        for _ in 0..self.bursts_per_stop {
            let Some(address) = self.bursts.pop() else {
                return;
            };
            let start = std::ptr::without_provenance::<f64>(address);
            for line in 0..BURST {
                self.prefetcher
                    .fetch(start.wrapping_add(line * SAMPLES_PER_LINE));
            }
        }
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
