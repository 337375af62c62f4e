//! Thousands of numbers for each trace, in which a linear classifier does well.
//!
//! Most come from random dilated convolutions, and are the share of the time for which one exceeds
//! a level: see Dempster, Schmidt and Webb, "MiniRocket" (KDD 2021). Those see shapes wherever they
//! are. The rest are the grammar's features, which see levels at given times.

use rand::RngExt;
use rayon::prelude::*;

use super::options::Random;
use super::table::MIN_SPREAD;
use crate::base::context::{Cancelled, Context};
use crate::base::simd::{greater, lesser, vectorized};
use crate::mining::grammar::{Batch, Catalogue, LANES, Panel, Spread, Strip};

const GRAMMAR_FEATURES: usize = 2000;

/// Short traces have room for few different kernels.
const KERNELS_PER_SAMPLE: usize = 16;
const MAX_KERNELS: usize = 800;

const TAPS: usize = 9;

/// The number of levels that each convolution is compared with.
const LEVELS: usize = 4;

/// Samples are kept within this many units, and a Boolean signal takes these extremes.
const MAX_SAMPLE: f32 = 10.0;

/// No value counts for more than this many standard deviations.
const MAX_DEVIATIONS: f32 = 4.0;

/// A row for each trace. Each column has mean 0, and the rows have a mean square length near 1.
pub struct Embedding {
    values: Vec<f32>,
    width: usize,
}

struct Kernel {
    signal: usize,
    weights: [f32; TAPS],
    dilation: usize,
    /// Each level is a quantile of the convolution of one trace.
    levels: [Quantile; LEVELS],
}

#[derive(Clone, Copy)]
struct Quantile {
    lane: usize,
    share: f32,
}

impl Embedding {
    pub fn new(
        context: &Context,
        panel: &Panel,
        batch: &Batch,
        random: &mut Random,
    ) -> Result<Self, Cancelled> {
        let catalogue = Catalogue::new(panel, GRAMMAR_FEATURES);
        let mut columns = catalogue.map_features(context, batch, |mut feature| {
            feature.make_finite();
            standardised(feature.values)
        })?;

        let mut signals = Vec::new();
        for family in &catalogue.families {
            signals.extend(family.series.source.signal());
        }
        if !signals.is_empty() {
            let count =
                MAX_KERNELS.min(KERNELS_PER_SAMPLE * batch.length() * panel.signals().len());
            let kernels: Vec<Kernel> = (0..count)
                .map(|_| Kernel::random(&signals, batch, random))
                .collect();
            let shares = kernels.par_iter().map(|kernel| {
                context.checkpoint()?;
                Ok(kernel.shares(batch).map(standardised))
            });
            let shares: Vec<_> = shares.collect::<Result<_, _>>()?;
            columns.extend(shares.into_iter().flatten().flatten());
        }

        Ok(Self::from_columns(&columns, batch.traces()))
    }

    fn from_columns(columns: &[Vec<f32>], traces: usize) -> Self {
        let width = columns.len().max(1).next_multiple_of(LANES);
        let scale = (width as f32).sqrt().recip();

        // Several rows are filled at once, so that each column is read a cache line at a time.
        let mut values = vec![0.0; traces * width];
        let blocks = values.par_chunks_mut(width * LANES).enumerate();
        blocks.for_each(|(block, rows)| {
            for (index, column) in columns.iter().enumerate() {
                for (row, value) in rows.chunks_mut(width).zip(&column[block * LANES..]) {
                    row[index] = value * scale;
                }
            }
        });
        Self { values, width }
    }

    pub fn traces(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, trace: usize) -> &[f32] {
        &self.values[trace * self.width..][..self.width]
    }

    /// The inner product of a trace's row with another vector.
    pub fn dot(&self, trace: usize, other: &[f32]) -> f32 {
        let own = self.row(trace).as_chunks::<LANES>().0;
        let other = other.as_chunks::<LANES>().0;

        let mut totals = [0.0; LANES];
        vectorized(
            #[inline(always)]
            || {
                for (own, other) in own.iter().zip(other) {
                    for lane in 0..LANES {
                        totals[lane] += own[lane] * other[lane];
                    }
                }
            },
        );
        totals.iter().sum()
    }
}

/// `None` if the values are all alike.
fn standardised(mut values: Vec<f32>) -> Option<Vec<f32>> {
    let spread = Spread::of(&values);
    if spread.deviation < MIN_SPREAD {
        return None;
    }

    for value in &mut values {
        let deviations = (*value - spread.mean) / spread.deviation;
        *value = deviations.clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS);
    }
    Some(values)
}

impl Kernel {
    /// Three taps weigh 2 and six weigh -1, so a constant gives 0.
    fn random(signals: &[usize], batch: &Batch, random: &mut Random) -> Self {
        let mut weights = [-1.0; TAPS];
        while weights.iter().sum::<f32>() < 0.0 {
            weights[random.random_range(0..TAPS)] = 2.0;
        }

        let widest = ((batch.length() - 1) as f32 / (TAPS - 1) as f32).max(1.0);
        let levels = [(); LEVELS].map(|()| Quantile {
            lane: random.random_range(0..batch.traces().min(LANES)),
            share: random.random(),
        });

        Self {
            signal: signals[random.random_range(0..signals.len())],
            weights,
            dilation: widest.powf(random.random()) as usize,
            levels,
        }
    }

    /// For each level and trace, the share of its known times at which the convolution is greater.
    fn shares(&self, batch: &Batch) -> [Vec<f32>; LEVELS] {
        let mut padded = vec![[0.0; LANES]; batch.length() + (TAPS - 1) * self.dilation];
        let mut output = vec![[0.0; LANES]; batch.length()];

        // The last full block is taken for the levels, as the first may hold only one class.
        let source = (batch.traces() / LANES).saturating_sub(1);
        self.convolve(batch.strips(self.signal, source), &mut padded, &mut output);
        let levels = self.levels.map(|quantile| quantile.of(&output));

        let mut shares = [const { Vec::new() }; LEVELS];
        for block in 0..batch.blocks() {
            vectorized(
                #[inline(always)]
                || {
                    self.convolve(batch.strips(self.signal, block), &mut padded, &mut output);

                    let known = count_above(&output, f32::NEG_INFINITY);
                    for (shares, level) in shares.iter_mut().zip(levels) {
                        let above = count_above(&output, level);
                        shares.extend((0..LANES).map(|lane| above[lane] / known[lane].max(1.0)));
                    }
                },
            );
        }

        for shares in &mut shares {
            shares.truncate(batch.traces());
        }
        shares
    }

    /// The output is NaN where the signal is. Other taps read an unknown value as the centre.
    #[inline(always)]
    fn convolve(&self, strips: &[Strip], padded: &mut [Strip], output: &mut [Strip]) {
        let inside = padded[TAPS / 2 * self.dilation..].as_flattened_mut();
        for (padded, &value) in inside.iter_mut().zip(strips.as_flattened()) {
            let bounded = lesser(greater(value, -MAX_SAMPLE), MAX_SAMPLE);
            *padded = if value.is_nan() { 0.0 } else { bounded };
        }

        for (time, output) in output.iter_mut().enumerate() {
            let mut sum = strips[time];
            for value in &mut sum {
                *value = if value.is_nan() { f32::NAN } else { 0.0 };
            }

            for (tap, weight) in self.weights.iter().enumerate() {
                let strip = &padded[time + tap * self.dilation];
                for lane in 0..LANES {
                    sum[lane] += weight * strip[lane];
                }
            }
            *output = sum;
        }
    }
}

impl Quantile {
    fn of(self, strips: &[Strip]) -> f32 {
        let values = strips.iter().map(|strip| strip[self.lane]);
        let mut known: Vec<f32> = values.filter(|value| !value.is_nan()).collect();
        if known.is_empty() {
            return 0.0;
        }

        let rank = (self.share * (known.len() - 1) as f32) as usize;
        *known.select_nth_unstable_by(rank, f32::total_cmp).1
    }
}

#[inline(always)]
fn count_above(strips: &[Strip], level: f32) -> Strip {
    let mut counts = [0.0; LANES];
    for strip in strips {
        for lane in 0..LANES {
            counts[lane] += if strip[lane] > level { 1.0 } else { 0.0 };
        }
    }
    counts
}
