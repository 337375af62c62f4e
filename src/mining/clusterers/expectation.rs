//! The expectation step of EM, in vectors. `em.rs` explains the algorithm.
//!
//! Sharing points among components and summing their moments happen together, a block at a time,
//! so the table of responsibilities never leaves the first-level cache.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::blocks::Blocks;
use super::gaussians::{CostTable, Covariance, Mixture};
use super::strips::{Strip, TILE, Tile};
use crate::base::context::{Cancelled, Context};
use crate::base::simd::exp_negative;

pub struct Expectation {
    pub log_likelihood: f64,
    /// One for each component.
    pub moments: Vec<Moments>,
}

/// A component's share of the points. Moments are about its mean, where they do not cancel.
pub struct Moments {
    pub mass: f64,
    pub first: Vec<f64>,
    /// In the order of `Covariance::entries`.
    pub second: Vec<f64>,
}

impl Moments {
    /// How far the mean of the share lies from the component's, in one column.
    pub fn mean_shift(&self, column: usize) -> f64 {
        self.first[column] / self.mass
    }
}

impl Mixture {
    /// The points' weights must be 1.
    pub fn expect(&self, context: &Context, points: &Blocks) -> Result<Expectation, Cancelled> {
        self.expect_on(Arch::new(), context, points)
    }

    pub(super) fn expect_on(
        &self,
        arch: Arch,
        context: &Context,
        points: &Blocks,
    ) -> Result<Expectation, Cancelled> {
        let costs = CostTable::new(self);
        let totals = points.sum_chunks(context, &|blocks| {
            arch.dispatch(ExpectKernel {
                mixture: self,
                costs: &costs,
                points,
                blocks,
            })
        })?;

        let mut moments = Vec::with_capacity(self.components.len());
        for sums in totals[1..].chunks(self.covariance.parameters(points.columns)) {
            let (first, second) = sums[1..].split_at(points.columns);
            moments.push(Moments {
                mass: sums[0],
                first: first.to_vec(),
                second: second.to_vec(),
            });
        }

        Ok(Expectation {
            log_likelihood: totals[0],
            moments,
        })
    }
}

struct ExpectKernel<'a> {
    mixture: &'a Mixture,
    costs: &'a CostTable<'a>,
    points: &'a Blocks,
    blocks: Range<usize>,
}

impl WithSimd for ExpectKernel<'_> {
    /// The log-likelihood, and then each component's moments.
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let Self {
            mixture,
            costs,
            points,
            blocks,
        } = self;
        let width = mixture.covariance.parameters(points.columns);

        let mut log_likelihood = LogLikelihood::new(simd);
        let mut sums = vec![simd.splat_f64s(0.0); mixture.components.len() * width];
        let mut densities = vec![Strip::splat(0.0); mixture.components.len()];
        let mut offsets = vec![Strip::splat(0.0); points.columns];
        let mut scales = Strip::splat(0.0);
        for index in blocks {
            let block = points.block(index);

            // One buffer holds the costs, and then the densities that they become.
            for (label, strip) in densities.iter_mut().enumerate() {
                costs.fill(simd, label, block, strip);
            }
            let weights = points.weights(index);
            relative_densities(
                simd,
                &mut densities,
                weights,
                &mut scales,
                &mut log_likelihood,
            );

            let components = mixture.components.iter().zip(&densities);
            for ((component, densities), sums) in components.zip(sums.chunks_exact_mut(width)) {
                let share = Share {
                    block,
                    mean: &component.mean,
                    densities,
                    scales: &scales,
                };
                match mixture.covariance {
                    Covariance::Diagonal => share.add_diagonal_moments(simd, sums),
                    Covariance::Full => share.add_full_moments(simd, &mut offsets, sums),
                }
            }
        }

        // Adding across a vector's lanes is slow, so it waits until the end.
        let mut totals = vec![log_likelihood.total(simd)];
        for sum in sums {
            totals.push(simd.reduce_sum_f64s(sum));
        }
        totals
    }
}

/// A sum of terms ln(factor) - cost, in which many factors share one logarithm.
struct LogLikelihood<S: Simd> {
    logarithms: f64,
    product: S::f64s,
    costs: S::f64s,
}

impl<S: Simd> LogLikelihood<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            logarithms: 0.0,
            product: simd.splat_f64s(1.0),
            costs: simd.splat_f64s(0.0),
        }
    }

    #[inline(always)]
    fn add(&mut self, simd: S, factor: S::f64s, cost: S::f64s) {
        self.product = simd.mul_f64s(self.product, factor);
        self.costs = simd.add_f64s(self.costs, cost);
    }

    /// Makes room for another block. Each factor is from 1 to k, so a block's are below 1e192.
    #[inline(always)]
    fn carry(&mut self, simd: S) {
        let product = simd.reduce_product_f64s(self.product);
        if product > 1e100 {
            self.logarithms += product.ln();
            self.product = simd.splat_f64s(1.0);
        }
    }

    #[inline(always)]
    fn total(self, simd: S) -> f64 {
        let product = simd.reduce_product_f64s(self.product);
        self.logarithms + product.ln() - simd.reduce_sum_f64s(self.costs)
    }
}

/// Turns each component's costs into densities, and gives each point the scale that makes its
/// densities sum to its weight.
#[inline(always)]
fn relative_densities<S: Simd>(
    simd: S,
    strips: &mut [Strip],
    weights: &Strip,
    scales: &mut Strip,
    log_likelihood: &mut LogLikelihood<S>,
) {
    let least_costs = least(simd, strips);
    let least_costs = least_costs.vectors::<S>();

    // Densities are relative to each point's greatest, so that they cannot all underflow.
    *scales = Strip::splat(0.0);
    for strip in strips {
        let others = least_costs.iter().zip(scales.vectors_mut::<S>());
        for (value, (&least, total)) in strip.vectors_mut::<S>().iter_mut().zip(others) {
            *value = exp_negative(simd, simd.sub_f64s(*value, least));
            *total = simd.add_f64s(*total, *value);
        }
    }

    let one = simd.splat_f64s(1.0);
    let others = least_costs.iter().zip(weights.vectors::<S>());
    for (total, (&least, &weight)) in scales.vectors_mut::<S>().iter_mut().zip(others) {
        // Padding has weight 0, which makes its factor 1 and its responsibilities 0.
        let factor = simd.mul_add_e_f64s(simd.sub_f64s(*total, one), weight, one);
        log_likelihood.add(simd, factor, simd.mul_f64s(least, weight));
        *total = simd.div_f64s(weight, *total);
    }
    log_likelihood.carry(simd);
}

/// Each point's least value in any strip.
#[inline(always)]
fn least<S: Simd>(simd: S, strips: &[Strip]) -> Strip {
    let mut least = strips[0];
    for (tile, least) in least.tiles_mut::<S>().iter_mut().enumerate() {
        for strip in &strips[1..] {
            for (least, &value) in least.iter_mut().zip(&strip.tiles::<S>()[tile]) {
                *least = simd.min_f64s(*least, value);
            }
        }
    }
    least
}

/// One component's share of a block. Its `sums` are its mass, first moments and second moments.
struct Share<'a> {
    block: &'a [Strip],
    mean: &'a [f64],
    densities: &'a Strip,
    scales: &'a Strip,
}

impl Share<'_> {
    #[inline(always)]
    fn add_diagonal_moments<S: Simd>(&self, simd: S, sums: &mut [S::f64s]) {
        let (mass, moments) = sums.split_at_mut(1);
        let (firsts, seconds) = moments.split_at_mut(self.block.len());

        for tile in 0..self.densities.tiles::<S>().len() {
            let responsibilities = self.responsibilities(simd, tile);
            mass[0] = add_all(simd, mass[0], &responsibilities);

            let columns = self.block.iter().zip(self.mean);
            for ((column, &mean), (first, second)) in
                columns.zip(firsts.iter_mut().zip(&mut *seconds))
            {
                let offsets = offsets(simd, &column.tiles::<S>()[tile], mean);
                let weighted = products(simd, &responsibilities, &offsets);
                *first = add_all(simd, *first, &weighted);
                *second = add_products(simd, *second, &weighted, &offsets);
            }
        }
    }

    /// `scratch` has a strip for each column.
    #[inline(always)]
    fn add_full_moments<S: Simd>(&self, simd: S, scratch: &mut [Strip], sums: &mut [S::f64s]) {
        let (mass, moments) = sums.split_at_mut(1);
        let (firsts, seconds) = moments.split_at_mut(self.block.len());

        for tile in 0..self.densities.tiles::<S>().len() {
            let responsibilities = self.responsibilities(simd, tile);
            mass[0] = add_all(simd, mass[0], &responsibilities);

            let mut later_rows = &mut *seconds;
            for (row, (column, &mean)) in self.block.iter().zip(self.mean).enumerate() {
                let offsets = offsets(simd, &column.tiles::<S>()[tile], mean);
                let weighted = products(simd, &responsibilities, &offsets);
                scratch[row].tiles_mut::<S>()[tile] = offsets;
                firsts[row] = add_all(simd, firsts[row], &weighted);

                let seconds;
                (seconds, later_rows) = later_rows.split_at_mut(row + 1);
                for (second, offsets) in seconds.iter_mut().zip(&*scratch) {
                    *second = add_products(simd, *second, &weighted, &offsets.tiles::<S>()[tile]);
                }
            }
        }
    }

    #[inline(always)]
    fn responsibilities<S: Simd>(&self, simd: S, tile: usize) -> Tile<S> {
        let densities = &self.densities.tiles::<S>()[tile];
        products(simd, densities, &self.scales.tiles::<S>()[tile])
    }
}

#[inline(always)]
fn offsets<S: Simd>(simd: S, values: &Tile<S>, mean: f64) -> Tile<S> {
    let mut offsets = *values;
    for x in &mut offsets {
        *x = simd.sub_f64s(*x, simd.splat_f64s(mean));
    }
    offsets
}

#[inline(always)]
fn products<S: Simd>(simd: S, a: &Tile<S>, b: &Tile<S>) -> Tile<S> {
    let mut products = *a;
    for (a, &b) in products.iter_mut().zip(b) {
        *a = simd.mul_f64s(*a, b);
    }
    products
}

#[inline(always)]
fn add_all<S: Simd>(simd: S, sum: S::f64s, terms: &Tile<S>) -> S::f64s {
    // Two sums, each of which waits half as long for its own last addition.
    let mut even = simd.add_f64s(sum, terms[0]);
    let mut odd = terms[1];
    for i in (2..TILE).step_by(2) {
        even = simd.add_f64s(even, terms[i]);
        odd = simd.add_f64s(odd, terms[i + 1]);
    }
    simd.add_f64s(even, odd)
}

#[inline(always)]
fn add_products<S: Simd>(simd: S, sum: S::f64s, a: &Tile<S>, b: &Tile<S>) -> S::f64s {
    let mut even = simd.mul_add_e_f64s(a[0], b[0], sum);
    let mut odd = simd.mul_f64s(a[1], b[1]);
    for i in (2..TILE).step_by(2) {
        even = simd.mul_add_e_f64s(a[i], b[i], even);
        odd = simd.mul_add_e_f64s(a[i + 1], b[i + 1], odd);
    }
    simd.add_f64s(even, odd)
}
