//! A mixture of Gaussians, and what each of its components costs at a point.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::blocks::Blocks;
use super::strips::{Argmin, BLOCK, Strip, TILE, Tile};
use crate::base::context::{Cancelled, Context};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Covariance {
    Diagonal,
    Full,
}

/// A weighted Gaussian. Its cost at x, the negative log density, is `base_cost + |W (x - mean)|²`.
pub struct Component {
    pub base_cost: f64,
    pub mean: Vec<f64>,
    /// The lower triangular W, in the order of `Covariance::entries`.
    pub whitening: Vec<f64>,
}

pub struct Mixture {
    pub covariance: Covariance,
    pub components: Vec<Component>,
}

impl Covariance {
    /// The columns that one row of the lower triangle stores.
    #[inline(always)]
    fn stored_columns(self, row: usize) -> Range<usize> {
        match self {
            Self::Diagonal => row..row + 1,
            Self::Full => 0..row + 1,
        }
    }

    /// The row and column of each stored entry.
    pub(super) fn entries(self, columns: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..columns).flat_map(move |row| self.stored_columns(row).map(move |column| (row, column)))
    }

    /// The numbers that describe one component: its weight, mean and covariance.
    pub(super) fn parameters(self, columns: usize) -> usize {
        let entries: usize = (0..columns).map(|row| self.stored_columns(row).len()).sum();
        1 + columns + entries
    }
}

impl Mixture {
    /// The most probable component of each point.
    pub fn labels(&self, context: &Context, points: &Blocks) -> Result<Vec<usize>, Cancelled> {
        let costs = CostTable::new(self);
        points.map_points(context, &|block| {
            Arch::new().dispatch(LabelKernel {
                costs: &costs,
                block,
            })
        })
    }
}

/// A mixture with each coordinate of W (x - mean) written as W x + shift, which spares a
/// subtraction for each entry of W.
pub struct CostTable<'a> {
    mixture: &'a Mixture,
    /// For each component, one for each column.
    shifts: Vec<Vec<f64>>,
}

impl<'a> CostTable<'a> {
    pub fn new(mixture: &'a Mixture) -> Self {
        let shifts = mixture.components.iter().map(|component| {
            let mut shifts = vec![0.0; component.mean.len()];
            let entries = mixture.covariance.entries(shifts.len());
            for ((row, column), factor) in entries.zip(&component.whitening) {
                shifts[row] -= factor * component.mean[column];
            }
            shifts
        });
        Self {
            mixture,
            shifts: shifts.collect(),
        }
    }

    /// Sets `costs` to one component's cost at each point of a block.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, label: usize, block: &[Strip], costs: &mut Strip) {
        let component = &self.mixture.components[label];
        let shifts = &self.shifts[label];
        for (tile, costs) in costs.tiles_mut::<S>().iter_mut().enumerate() {
            *costs = match self.mixture.covariance {
                Covariance::Diagonal => diagonal_costs(simd, component, shifts, block, tile),
                Covariance::Full => full_costs(simd, component, shifts, block, tile),
            };
        }
    }
}

#[inline(always)]
fn diagonal_costs<S: Simd>(
    simd: S,
    component: &Component,
    shifts: &[f64],
    block: &[Strip],
    tile: usize,
) -> Tile<S> {
    let mut costs = [simd.splat_f64s(component.base_cost); TILE];
    for ((column, &factor), &shift) in block.iter().zip(&component.whitening).zip(shifts) {
        let factor = simd.splat_f64s(factor);
        let shift = simd.splat_f64s(shift);
        for (cost, &x) in costs.iter_mut().zip(&column.tiles::<S>()[tile]) {
            let z = simd.mul_add_e_f64s(x, factor, shift);
            *cost = simd.mul_add_e_f64s(z, z, *cost);
        }
    }
    costs
}

#[inline(always)]
fn full_costs<S: Simd>(
    simd: S,
    component: &Component,
    shifts: &[f64],
    block: &[Strip],
    tile: usize,
) -> Tile<S> {
    let mut costs = [simd.splat_f64s(component.base_cost); TILE];
    let mut later_rows = component.whitening.as_slice();
    for (row, &shift) in shifts.iter().enumerate() {
        let factors;
        (factors, later_rows) = later_rows.split_at(row + 1);

        let mut whitened = [simd.splat_f64s(shift); TILE];
        for (column, &factor) in block.iter().zip(factors) {
            let factor = simd.splat_f64s(factor);
            for (z, &x) in whitened.iter_mut().zip(&column.tiles::<S>()[tile]) {
                *z = simd.mul_add_e_f64s(x, factor, *z);
            }
        }

        for (cost, z) in costs.iter_mut().zip(whitened) {
            *cost = simd.mul_add_e_f64s(z, z, *cost);
        }
    }
    costs
}

struct LabelKernel<'a> {
    costs: &'a CostTable<'a>,
    block: &'a [Strip],
}

impl WithSimd for LabelKernel<'_> {
    type Output = [usize; BLOCK];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let mut best = Argmin::EMPTY;
        let mut costs = Strip::splat(0.0);
        for label in 0..self.costs.shifts.len() {
            self.costs.fill(simd, label, self.block, &mut costs);
            best.offer(label, &costs);
        }
        best.labels()
    }
}
