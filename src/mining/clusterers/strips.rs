//! Arithmetic on strips: one number for each of 64 points.
//!
//! Everything here is inlined into its caller, so that it is compiled for the vector instructions
//! that the caller's `Arch::dispatch` chose.

use std::ops::{Deref, DerefMut};

use pulp::Simd;

use crate::base::simd::lesser;

/// The number of points in a block. It is a multiple of every tile's width.
pub const BLOCK: usize = 64;

/// One number for each point of a block. It is aligned so that no vector straddles two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Strip(pub [f64; BLOCK]);

/// The vectors in a tile.
pub const TILE: usize = 8;

/// As many vectors as stay in registers. Arithmetic on one does not wait for that on the others.
pub type Tile<S> = [<S as Simd>::f64s; TILE];

impl Strip {
    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self([value; BLOCK])
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::f64s] {
        S::as_simd_f64s(&self.0).0
    }

    #[inline(always)]
    pub fn vectors_mut<S: Simd>(&mut self) -> &mut [S::f64s] {
        S::as_mut_simd_f64s(&mut self.0).0
    }

    #[inline(always)]
    pub fn tiles<S: Simd>(&self) -> &[Tile<S>] {
        self.vectors::<S>().as_chunks().0
    }

    #[inline(always)]
    pub fn tiles_mut<S: Simd>(&mut self) -> &mut [Tile<S>] {
        self.vectors_mut::<S>().as_chunks_mut().0
    }

    #[inline(always)]
    pub fn sum(&self) -> f64 {
        // The compiler may not reorder one running total into vectors, so keep eight.
        let mut lanes = [0.0; 8];
        for group in self.as_chunks::<8>().0 {
            for (lane, x) in lanes.iter_mut().zip(group) {
                *lane += x;
            }
        }
        lanes.iter().sum()
    }
}

impl Deref for Strip {
    type Target = [f64; BLOCK];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Strip {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// The squared distance from each point of a block to `centre`.
#[inline(always)]
pub fn squared_distances(block: &[Strip], centre: &[f64]) -> Strip {
    let mut distances = Strip::splat(0.0);
    for (column, centre) in block.iter().zip(centre) {
        for (distance, x) in distances.iter_mut().zip(column.iter()) {
            *distance += (x - centre) * (x - centre);
        }
    }
    distances
}

/// For each point of a block, the least cost offered so far and the label that offered it first.
pub struct Argmin {
    pub costs: Strip,
    labels: [u32; BLOCK],
}

impl Argmin {
    pub const EMPTY: Self = Self {
        costs: Strip::splat(f64::INFINITY),
        labels: [0; BLOCK],
    };

    #[inline(always)]
    pub fn labels(&self) -> [usize; BLOCK] {
        self.labels.map(|label| label as usize)
    }

    /// Labels must be offered in ascending order.
    #[inline(always)]
    pub fn offer(&mut self, label: usize, costs: &Strip) {
        let best = self.costs.iter_mut().zip(&mut self.labels);
        for ((best_cost, best_label), &cost) in best.zip(costs.iter()) {
            // A branch would be unpredictable, and a choice of labels becomes a slow masked store.
            let offered = label as u32 * u32::from(cost < *best_cost);
            *best_label = offered.max(*best_label);
            *best_cost = lesser(cost, *best_cost);
        }
    }
}
