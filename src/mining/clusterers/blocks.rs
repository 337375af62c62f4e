//! Points laid out for vector arithmetic.
//!
//! A block holds 64 points column by column, so a kernel's inner loop runs along one column
//! whatever the number of columns. The last block is padded with points of weight zero.
//!
//! ```text
//! 100 points (x, y):   block 0: [x0 .. x63]       [y0 .. y63]
//!                      block 1: [x64 .. x99 0 ..] [y64 .. y99 0 ..]
//! ```

use std::ops::Range;

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::scaler::{Bounds, ColumnScale};
use super::strips::{BLOCK, Strip, squared_distances};
use crate::base::context::{Cancelled, Context};

/// Less than this is not worth handing to another thread.
const MIN_STRIPS_PER_TASK: usize = 256;

const MIN_BLOCKS_PER_CHUNK: usize = 128;
const MAX_CHUNKS: usize = 64;

#[derive(Clone)]
pub struct Blocks {
    pub len: usize,
    pub columns: usize,
    values: Vec<Strip>,
    weights: Weights,
}

#[derive(Clone)]
enum Weights {
    /// Every point has weight 1. This is the last block's strip, with its padding.
    Equal(Box<Strip>),
    Given(Vec<Strip>),
}

/// How normalized points relate to the caller's.
pub struct Normalization {
    /// The caller's index of each column that was kept.
    pub kept: Vec<usize>,
    /// Half the range of each kept column, once normalized.
    pub radii: Vec<f64>,
    /// The length, in the caller's units, that became 1.
    pub unit: f64,
}

impl Blocks {
    /// The points that `value(row, column)` gives, each of weight 1.
    pub fn new(len: usize, columns: usize, value: impl Fn(usize, usize) -> f64 + Sync) -> Self {
        let blocks = len.div_ceil(BLOCK);
        let values = strips(blocks * columns, &|index| {
            let column = index % columns;
            padded_strip(index / columns, len, |row| value(row, column))
        });
        let last_weights = padded_strip(blocks.saturating_sub(1), len, |_| 1.0);

        Self {
            len,
            columns,
            values,
            weights: Weights::Equal(Box::new(last_weights)),
        }
    }

    /// The same points, with a weight for each.
    pub fn weighted(self, weights: &[f64]) -> Self {
        let weights = strips(self.block_count(), &|block| {
            padded_strip(block, self.len, |row| weights[row])
        });
        Self {
            weights: Weights::Given(weights),
            ..self
        }
    }

    /// Scales each column, and then centres the points and shrinks them into [-1, 1], so that no
    /// square overflows.
    pub fn normalized(points: ArrayView2<f64>, scales: &[ColumnScale]) -> (Self, Normalization) {
        let bounds: Vec<Bounds> = (0..points.ncols())
            .into_par_iter()
            .map(|column| Bounds::of(points.column(column)).scaled(scales[column]))
            .collect();
        let middles: Vec<f64> = bounds.iter().map(Bounds::middle).collect();
        let radii: Vec<f64> = bounds.iter().map(Bounds::radius).collect();

        // All columns shrink alike, which keeps the geometry.
        let unit = radii.iter().copied().fold(f64::MIN_POSITIVE, f64::max);

        // Drop a column that is constant, or so narrow that its squares would vanish.
        let kept: Vec<usize> = (0..radii.len())
            .filter(|&column| radii[column] / unit > 1e-100)
            .collect();

        let blocks = Self::new(points.nrows(), kept.len(), |row, column| {
            let original = kept[column];
            (scales[original].apply(points[[row, original]]) - middles[original]) / unit
        });
        let radii = kept.iter().map(|&column| radii[column] / unit).collect();
        (blocks, Normalization { kept, radii, unit })
    }

    /// Some of the points, each of weight 1.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self::new(rows.len(), self.columns, |index, column| {
            self.value(rows[index], column)
        })
    }

    #[inline]
    pub fn block_count(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    #[inline]
    pub fn weights(&self, block: usize) -> &Strip {
        match &self.weights {
            Weights::Equal(last) if block + 1 == self.block_count() => last,
            Weights::Equal(_) => &const { Strip::splat(1.0) },
            Weights::Given(weights) => &weights[block],
        }
    }

    #[inline]
    pub fn block(&self, block: usize) -> &[Strip] {
        &self.values[block * self.columns..][..self.columns]
    }

    #[inline]
    pub fn value(&self, row: usize, column: usize) -> f64 {
        self.values[row / BLOCK * self.columns + column][row % BLOCK]
    }

    #[inline]
    pub fn value_mut(&mut self, row: usize, column: usize) -> &mut f64 {
        &mut self.values[row / BLOCK * self.columns + column][row % BLOCK]
    }

    pub fn point(&self, row: usize) -> Vec<f64> {
        (0..self.columns)
            .map(|column| self.value(row, column))
            .collect()
    }

    /// The mean point, ignoring weights.
    pub fn mean(&self) -> Vec<f64> {
        // The padding is zero, so whole strips can be summed.
        let sums = self.values.par_iter().with_min_len(MIN_STRIPS_PER_TASK);
        let sums: Vec<f64> = sums.map(Strip::sum).collect();

        let mut mean = vec![0.0; self.columns];
        for block in sums.chunks(self.columns) {
            for (mean, sum) in mean.iter_mut().zip(block) {
                *mean += sum / self.len as f64;
            }
        }
        mean
    }

    pub fn squared_distances_to(&self, centre: &[f64]) -> Vec<f64> {
        self.fill_points(&|block| squared_distances(block, centre).0)
    }

    /// Adds up the totals that `job` gives for each range of blocks.
    pub fn sum_chunks(
        &self,
        context: &Context,
        job: &(dyn Fn(Range<usize>) -> Vec<f64> + Sync),
    ) -> Result<Vec<f64>, Cancelled> {
        let mut chunks = self.map_chunks(context, job)?.into_iter();

        // Adding in the order of the chunks rounds alike however they were scheduled.
        let mut totals = chunks.next().unwrap_or_default();
        for chunk in chunks {
            for (total, x) in totals.iter_mut().zip(chunk) {
                *total += x;
            }
        }
        Ok(totals)
    }

    /// Joins what `job` says of each point of each block.
    pub fn map_points<T: Copy + Default + Send>(
        &self,
        context: &Context,
        job: &(dyn Fn(&[Strip]) -> [T; BLOCK] + Sync),
    ) -> Result<Vec<T>, Cancelled> {
        let results = self.fill_points(&|block| match context.checkpoint() {
            Ok(()) => job(block),
            Err(Cancelled) => [T::default(); BLOCK],
        });
        context.checkpoint()?;
        Ok(results)
    }

    fn fill_points<T: Copy + Default + Send>(
        &self,
        job: &(dyn Fn(&[Strip]) -> [T; BLOCK] + Sync),
    ) -> Vec<T> {
        let mut results = vec![T::default(); self.block_count() * BLOCK];
        let of_blocks = results.as_chunks_mut().0.par_iter_mut();
        of_blocks
            .with_min_len(MIN_BLOCKS_PER_CHUNK)
            .enumerate()
            .for_each(|(block, results)| *results = job(self.block(block)));

        // The rest is padding.
        results.truncate(self.len);
        results
    }

    /// Runs `job` on ranges of blocks in parallel, and returns the results in order.
    fn map_chunks(
        &self,
        context: &Context,
        job: &(dyn Fn(Range<usize>) -> Vec<f64> + Sync),
    ) -> Result<Vec<Vec<f64>>, Cancelled> {
        // The ranges depend on the number of points alone, so sums do not depend on the threads.
        let blocks = self.block_count();
        let size = blocks.div_ceil(MAX_CHUNKS).max(MIN_BLOCKS_PER_CHUNK);
        if blocks <= size {
            context.checkpoint()?;
            return Ok(vec![job(0..blocks)]);
        }

        (0..blocks.div_ceil(size))
            .into_par_iter()
            .map(|chunk| {
                context.checkpoint()?;
                Ok(job(chunk * size..blocks.min((chunk + 1) * size)))
            })
            .collect()
    }
}

/// Makes strips in parallel. A call for each 64 values costs little, and rayon is compiled once.
fn strips(count: usize, strip: &(dyn Fn(usize) -> Strip + Sync)) -> Vec<Strip> {
    (0..count)
        .into_par_iter()
        .with_min_len(MIN_STRIPS_PER_TASK)
        .map(strip)
        .collect()
}

/// The values of one block's rows, and zeros past the last of `len` rows.
fn padded_strip(block: usize, len: usize, value: impl Fn(usize) -> f64) -> Strip {
    let mut strip = Strip::splat(0.0);
    for (x, row) in strip.iter_mut().zip(block * BLOCK..len) {
        *x = value(row);
    }
    strip
}
