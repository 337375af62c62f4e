//! The robustness of an atom on many traces at once.
//!
//! Traces lie side by side in blocks of `LANES`, with a strip for each time:
//!
//! ```text
//!            trace 0   trace 1   ...   trace 31
//! time 0       0.3      -1.2             0.8       <- one strip
//! time 1       0.4       NaN             0.7
//! ```
//!
//! So every operator is a loop over strips with no branch inside, which the compiler turns into
//! vector instructions. A trace that has ended is NaN, as an unknown value is. Values are in the
//! units of `Scales`.

use std::ops::Range;

use super::atom::{Atom, Comparison};
use super::extremes::{Extreme, cap, slide};
use super::panel::{Panel, SignalKind};
use super::scales::Scales;
use super::series::{Baseline, Series, Source};
use super::strip::{LANES, NEVER, Operation, Strip, choose, combined, maximum, minus};
use crate::base::simd::{greater, lesser, vectorized};

/// Samples are kept within this many units of the centre, so that their sums stay finite.
const MAX_SCALED: f64 = 1e6;

pub struct Batch {
    scales: Scales,
    traces: usize,
    length: usize,
    /// The strips of one block, then those of the next. A Boolean signal is `inf` or `-inf`.
    signals: Vec<Vec<Strip>>,
    /// The number of samples in each trace, by block.
    lengths: Vec<Strip>,
}

/// The strips of a comparison, and room to compute them in.
#[derive(Default)]
pub(super) struct Margins {
    pub strips: Vec<Strip>,
    series: Vec<Strip>,
    sums: Vec<Strip>,
}

impl Batch {
    pub fn new(panel: &Panel, scales: Scales) -> Self {
        let length = panel.max_length().max(1);
        let signals = (0..panel.signals().len())
            .map(|signal| transposed(panel, &scales, signal, length))
            .collect();

        let mut lengths = vec![[0.0; LANES]; panel.len().div_ceil(LANES)];
        for trace in 0..panel.len() {
            lengths.as_flattened_mut()[trace] = panel.length(trace) as f32;
        }

        Self {
            lengths,
            scales,
            traces: panel.len(),
            length,
            signals,
        }
    }

    pub fn scales(&self) -> &Scales {
        &self.scales
    }

    pub fn traces(&self) -> usize {
        self.traces
    }

    /// The number of samples in the longest trace.
    pub fn length(&self) -> usize {
        self.length
    }

    pub fn blocks(&self) -> usize {
        self.traces.div_ceil(LANES)
    }

    pub fn strips(&self, signal: usize, block: usize) -> &[Strip] {
        &self.signals[signal][block * self.length..][..self.length]
    }

    /// The robustness on each trace, and then on the empty lanes of the last block.
    pub fn robustness(&self, atom: &Atom) -> Vec<f32> {
        let sign = if atom.is_negated { -1.0 } else { 1.0 };

        let mut robustness = Vec::with_capacity(self.blocks() * LANES);
        let mut first = Margins::default();
        let mut second = Margins::default();
        for block in 0..self.blocks() {
            let shown = vectorized(
                #[inline(always)]
                || self.shown(atom, block, &mut first, &mut second),
            );
            robustness.extend(shown.map(|it| sign * it));
        }
        robustness
    }

    /// The robustness on one block, as if the atom were not negated.
    #[inline(always)]
    fn shown(&self, atom: &Atom, block: usize, first: &mut Margins, second: &mut Margins) -> Strip {
        let starts = atom.window.range(self.length);
        let times = starts.start..starts.end + atom.lasting;
        self.margins(&atom.first, block, times.clone(), first);

        if let Some(sequel) = &atom.sequel {
            let times = times.start + sequel.min_gap..times.end + sequel.max_gap;
            self.margins(&sequel.comparison, block, times, second);
            slide(
                &mut second.strips,
                sequel.max_gap - sequel.min_gap,
                Extreme::Greatest,
            );
            cap(&mut first.strips, &second.strips);
        }

        slide(&mut first.strips, atom.lasting, Extreme::Least);
        maximum(&first.strips)
    }

    /// Computes a comparison's robustness at some times, where it must be shown.
    #[inline(always)]
    pub(super) fn margins(
        &self,
        comparison: &Comparison,
        block: usize,
        times: Range<usize>,
        margins: &mut Margins,
    ) {
        let series = &comparison.series;
        let end = times.end.min(self.length);
        let start = times.start.min(end);

        // Only the samples that these times look back on are read.
        let history = series.memory().min(start);
        self.source(
            series.source,
            block,
            start - history..end,
            &mut margins.series,
        );
        margins.sums.resize(margins.series.len(), NEVER);

        let source = self.scales.source(series.source);
        let centre = (source.centre / source.unit) as f32;
        transform(series, centre, &mut margins.series, &mut margins.sums);

        let threshold = self.scales.series(series).scaled(comparison.threshold) as f32;
        let sign = comparison.side.sign() as f32;
        margins.strips.resize(times.len(), NEVER);
        margins.strips[end - start..].fill(NEVER);

        // One flat loop is compiled to vectors, where a loop for each strip is not.
        let values = margins.series[history..].as_flattened();
        for (margin, value) in margins.strips.as_flattened_mut().iter_mut().zip(values) {
            *margin = greater(sign * (value - threshold), f32::NEG_INFINITY);
        }
    }

    #[inline(always)]
    fn source(&self, source: Source, block: usize, times: Range<usize>, strips: &mut Vec<Strip>) {
        strips.clear();
        let (Source::Signal(left) | Source::Difference(left, _)) = source else {
            let lengths = self.lengths[block];
            for time in times {
                strips.push(lengths.map(|it| choose(it > time as f32, f32::INFINITY, f32::NAN)));
            }
            return;
        };
        strips.extend_from_slice(&self.strips(left, block)[times.clone()]);

        if let Source::Difference(_, right) = source {
            let unit = self.scales.source(source).unit;
            let left_weight = (self.scales.source(Source::Signal(left)).unit / unit) as f32;
            let right_weight = (self.scales.source(Source::Signal(right)).unit / unit) as f32;

            for (strip, other) in strips.iter_mut().zip(&self.strips(right, block)[times]) {
                *strip = combined(strip, other, |a, b| a * left_weight - b * right_weight);
            }
        }
    }
}

fn transposed(panel: &Panel, scales: &Scales, signal: usize, length: usize) -> Vec<Strip> {
    let scale = scales.source(Source::Signal(signal));
    let kind = panel.signals()[signal].kind;

    let mut strips = vec![[f32::NAN; LANES]; panel.len().div_ceil(LANES) * length];
    for trace in 0..panel.len() {
        let block = &mut strips[trace / LANES * length..];
        for (strip, &sample) in block.iter_mut().zip(panel.samples(trace, signal)) {
            let value = match kind {
                SignalKind::Real => scale.scaled(sample).clamp(-MAX_SCALED, MAX_SCALED),
                SignalKind::Boolean => (sample - 0.5) * f64::INFINITY,
            };
            strip[trace % LANES] = value as f32;
        }
    }
    strips
}

/// Turns one block of a source, from which `centre` was subtracted, into the series.
#[inline(always)]
fn transform(series: &Series, centre: f32, block: &mut [Strip], sums: &mut [Strip]) {
    match series.baseline {
        Baseline::Zero => {}
        Baseline::Initial => {
            let mut first = [f32::NAN; LANES];
            for strip in block.iter_mut() {
                first = combined(&first, strip, |old, new| choose(old.is_nan(), new, old));
                *strip = combined(strip, &first, minus);
            }
        }
        Baseline::Earlier(lag) => {
            for time in (0..block.len()).rev() {
                block[time] = combined(&block[time], &block[time.saturating_sub(lag)], minus);
            }
        }
        Baseline::Average(width) => average(block, width, sums, minus),
    }

    if series.is_absolute {
        let has_centre = series.baseline == Baseline::Zero;
        let centre = if has_centre { centre } else { 0.0 };
        for value in block.as_flattened_mut() {
            *value = (*value + centre).abs();
        }
    }

    if let Some(width) = series.smoothing {
        average(block, width, sums, |_, mean| mean);
    }
}

/// Replaces each value with `result(value, moving average)`.
#[inline(always)]
fn average(block: &mut [Strip], width: usize, sums: &mut [Strip], result: impl Operation) {
    // These run from the last unknown value up to the sample before this one.
    let mut sum = [0.0; LANES];
    let mut count = [0.0; LANES];
    let full = width as f32;

    for (time, strip) in block.iter_mut().enumerate() {
        sums[time] = sum;
        let before = sums[time.saturating_sub(width)];

        for lane in 0..LANES {
            let value = strip[lane];
            let is_known = !value.is_nan();
            let has_mean = is_known & (count[lane] > 0.0);
            let dropped = choose(count[lane] > full, before[lane], 0.0);

            // A value with no mean stands for itself. Choosing last would be a slow masked store.
            let total = choose(has_mean, sum[lane] - dropped, value);
            let mean = total / greater(lesser(count[lane], full), 1.0);
            strip[lane] = result(value, mean);

            sum[lane] = choose(is_known, sum[lane] + value, 0.0);
            count[lane] = choose(is_known, count[lane] + 1.0, 0.0);
        }
    }
}
