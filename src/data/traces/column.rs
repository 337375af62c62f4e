//! The samples of one signal, in every trace of a dataset.

use std::ops::Range;
use std::sync::Arc;

use crate::data::options::ColumnKind;
use crate::data::samples::{Block, Jump, OwnSamples, hull};
use crate::data::time::clock::Clock;

/// Where the samples of a trace are.
pub struct Position {
    pub file: usize,
    /// Among those of its file.
    pub trace: usize,
    pub samples: Range<usize>,
}

pub struct Column {
    /// One for each file.
    pub(super) blocks: Vec<Arc<Block>>,
    /// One for each trace.
    pub(super) positions: Arc<[Position]>,
    pub(super) max_gap: Option<f64>,
}

impl Column {
    /// One value for each of its `ticks`. NaN means that there is no new sample.
    pub fn values(&self, trace: usize) -> &[f64] {
        let Position { file, samples, .. } = &self.positions[trace];
        let samples = match self.own_samples(trace) {
            Some(own) => own.start..own.start + own.ticks.len(),
            None => samples.clone(),
        };
        &self.blocks[*file].values[samples]
    }

    /// How many of some traces lie end to end from the first on, and the values of those.
    pub fn end_to_end(&self, traces: Range<usize>) -> (usize, &[f64]) {
        let positions = &self.positions[traces.clone()];
        let block = &self.blocks[positions[0].file];
        if !block.own_samples.is_empty() {
            return (1, self.values(traces.start));
        }

        let pairs = positions.iter().zip(&positions[1..]);
        let joined =
            pairs.take_while(|(a, b)| a.file == b.file && a.samples.end == b.samples.start);
        let last = joined.count();
        let samples = positions[0].samples.start..positions[last].samples.end;
        (last + 1, &block.values[samples])
    }

    /// Those of the trace's `clock`, unless it is a channel of a log that has several clocks.
    pub fn ticks<'a>(&'a self, trace: usize, clock: &'a Clock) -> &'a [i64] {
        match self.own_samples(trace) {
            Some(own) if self.is_apart(trace) => &own.ticks,
            _ => &clock.ticks,
        }
    }

    /// Whether it is a channel of a log, in any trace.
    pub fn is_channel(&self) -> bool {
        self.blocks
            .iter()
            .any(|block| !block.own_samples.is_empty())
    }

    /// Whether it has ticks of its own in a trace.
    pub fn is_apart(&self, trace: usize) -> bool {
        self.blocks[self.positions[trace].file].is_apart
    }

    /// The samples that were not the first value at their instants, in order.
    pub fn jumps(&self, trace: usize) -> Vec<Jump> {
        if let Some(own) = self.own_samples(trace) {
            return own.jumps.clone();
        }

        let Position { file, samples, .. } = &self.positions[trace];
        let all = &self.blocks[*file].jumps;
        let later = &all[all.partition_point(|jump| jump.sample < samples.start)..];
        let own = later.iter().take_while(|jump| jump.sample < samples.end);
        own.map(|jump| Jump {
            sample: jump.sample - samples.start,
            ..*jump
        })
        .collect()
    }

    fn own_samples(&self, trace: usize) -> Option<&OwnSamples> {
        let position = &self.positions[trace];
        self.blocks[position.file].own_samples.get(position.trace)
    }

    /// How long each sample stays known, in the trace's unit of time, if its load said.
    pub fn max_gap(&self) -> Option<f64> {
        self.max_gap
    }

    /// Whether any row of a trace may be without a value.
    pub fn has_gaps(&self) -> bool {
        self.blocks.iter().any(|block| block.has_gaps)
    }

    /// Whether each row has a value, which never grows too old.
    pub fn is_always_known(&self) -> bool {
        !self.has_gaps() && self.max_gap.is_none_or(f64::is_infinite)
    }

    /// Whether every value is 0 or 1.
    pub fn is_bool(&self) -> bool {
        self.blocks.iter().all(|block| block.is(ColumnKind::Bool))
    }

    /// The least and greatest value over all traces, or `(inf, -inf)` if there is none.
    pub fn range(&self) -> (f64, f64) {
        hull(self.blocks.iter().map(|block| block.range))
    }
}
