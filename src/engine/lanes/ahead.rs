//! Fetches the next block's samples from memory while this one is searched.
//!
//! Reading a block takes about as long as searching it. A processor has only a few reads under way at once,
//! and may drop any more. So they are spread evenly over *stops* between the passes.

use super::members::Members;

const LINE_BYTES: usize = 64;
/// The cache lines that are asked for together.
const BURST_LINES: usize = 4;
const BURST_BYTES: usize = BURST_LINES * LINE_BYTES;

#[derive(Default)]
pub struct Ahead {
    /// The address that each run of samples has come to. They take turns, since memory serves several
    /// side by side faster than one after another.
    runs: Vec<usize>,
    turn: usize,
    bursts_left: usize,
    /// The stops of this block so far. The next is taken to make as many.
    stops: usize,
    /// How many bursts each stop adds, and how many are owed, in parts of `WHOLE`.
    rate: usize,
    owed: usize,
    prefetcher: Prefetcher,
}

const WHOLE: usize = 256;

impl Ahead {
    /// Turns to the first rows of some traces.
    pub fn expect(&mut self, traces: Members, rows: usize) {
        let mut bytes = rows * size_of::<f64>();
        let mut runs = traces.columns;

        // Most often each column's traces lie end to end, or overlap.
        if let Some(last) = traces.count.checked_sub(1) {
            let ends = traces.of(0).iter().zip(traces.of(last));
            let distances = ends.map(|(first, last)| address(last).wrapping_sub(address(first)));
            let distance = distances.max().unwrap_or(0);
            if distance <= bytes * last {
                runs = traces.of(0);
                bytes += distance;
            }
        }

        self.runs.clear();
        self.runs.extend(runs.iter().copied().map(address));
        self.turn = 0;
        self.bursts_left = runs.len() * bytes.div_ceil(BURST_BYTES);

        let stops = std::mem::take(&mut self.stops).max(1);
        self.rate = (WHOLE * self.bursts_left).div_ceil(stops);
        self.owed = 0;
    }

    /// Asks for a little more.
    #[inline(always)]
    pub fn fetch(&mut self) {
        self.stops += 1;
        self.owed += self.rate;
        let bursts = self.bursts_left.min(self.owed / WHOLE);
        self.owed %= WHOLE;
        self.bursts_left -= bursts;

        let mut turn = self.turn;
        for _ in 0..bursts {
            let start = self.runs[turn];
            self.runs[turn] += BURST_BYTES;
            turn = if turn + 1 < self.runs.len() {
                turn + 1
            } else {
                0
            };

            for line in 0..BURST_LINES {
                self.prefetcher.fetch(start + line * LINE_BYTES);
            }
        }
        self.turn = turn;
    }
}

fn address(samples: &[f64]) -> usize {
    samples.as_ptr().addr()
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
    fn fetch(&self, _address: usize) {
        #[cfg(target_arch = "x86_64")]
        if let Some(instructions) = self.instructions.0 {
            instructions
                .sse
                ._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::without_provenance(
                    _address,
                ));
        }
    }
}
