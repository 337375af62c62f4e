//! The pass over the points that each step of EM makes, in vectors.
//!
//! Sharing points among components and summing their moments happen together, a block at a time,
//! so the table of responsibilities never leaves the first-level cache.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::Covariance;
use super::blocks::{BLOCK, Blocks, Cheapest, Strip, add_chunks, decay, vectors, vectors_mut};

/// A weighted Gaussian whose cost at x, the negative log density, is `base + |W (x - mean)|²`.
#[derive(Clone)]
pub struct Component {
    pub base: f64,
    pub mean: Vec<f64>,
    /// The lower triangular W, in the order of `Covariance::entries`.
    pub whitening: Vec<f64>,
}

pub struct Mixture {
    pub covariance: Covariance,
    pub components: Vec<Component>,
}

/// A component's share of the points. Moments are about its mean, where they do not cancel.
pub struct Moments {
    pub mass: f64,
    pub first: Vec<f64>,
    /// In the order of `Covariance::entries`.
    pub second: Vec<f64>,
}

impl Covariance {
    /// The columns that row `row` of the lower triangle stores.
    #[inline(always)]
    fn span(self, row: usize) -> Range<usize> {
        match self {
            Self::Diagonal => row..row + 1,
            Self::Full => 0..row + 1,
        }
    }

    /// The row and column of each stored entry.
    pub(super) fn entries(self, columns: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..columns).flat_map(move |row| self.span(row).map(move |column| (row, column)))
    }

    /// The numbers that describe one component: its weight, mean and covariance.
    pub(super) fn parameters(self, columns: usize) -> usize {
        1 + columns + (0..columns).map(|row| self.span(row).len()).sum::<usize>()
    }
}

impl Mixture {
    /// The log-likelihood of the points, whose weights must be 1, and each component's moments.
    pub fn expect(&self, points: &Blocks) -> (f64, Vec<Moments>) {
        self.expect_on(Arch::new(), points)
    }

    fn expect_on(&self, arch: Arch, points: &Blocks) -> (f64, Vec<Moments>) {
        let pass = |blocks| {
            arch.dispatch(Expect {
                mixture: self,
                points,
                blocks,
            })
        };
        let totals = add_chunks(points.map_chunks(pass));
        let moments = totals[1..]
            .chunks(self.covariance.parameters(points.columns))
            .map(|sums| {
                let (first, second) = sums[1..].split_at(points.columns);
                Moments {
                    mass: sums[0],
                    first: first.to_vec(),
                    second: second.to_vec(),
                }
            });
        (totals[0], moments.collect())
    }

    /// The most probable component of each point.
    pub fn labels(&self, points: &Blocks) -> Vec<usize> {
        points.map_points(|blocks| {
            Arch::new().dispatch(Label {
                mixture: self,
                points,
                blocks,
            })
        })
    }

    #[inline(always)]
    fn costs<S: Simd>(&self, simd: S, component: &Component, block: &[Strip]) -> Strip {
        let mut costs = [component.base; BLOCK];
        let mut whitening = component.whitening.as_slice();
        for row in 0..block.len() {
            let mut whitened = [0.0; BLOCK];
            let span = self.covariance.span(row);
            let (factors, rest) = whitening.split_at(span.len());
            whitening = rest;
            for (column, &factor) in span.zip(factors) {
                let mean = simd.splat_f64s(component.mean[column]);
                let factor = simd.splat_f64s(factor);
                let values = vectors::<S>(&block[column]);
                for (z, &x) in vectors_mut::<S>(&mut whitened).iter_mut().zip(values) {
                    *z = simd.mul_add_e_f64s(simd.sub_f64s(x, mean), factor, *z);
                }
            }
            for (cost, &z) in vectors_mut::<S>(&mut costs)
                .iter_mut()
                .zip(vectors::<S>(&whitened))
            {
                *cost = simd.mul_add_e_f64s(z, z, *cost);
            }
        }
        costs
    }
}

struct Label<'a> {
    mixture: &'a Mixture,
    points: &'a Blocks,
    blocks: Range<usize>,
}

impl WithSimd for Label<'_> {
    type Output = Vec<usize>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<usize> {
        let mut labels = Vec::with_capacity(self.blocks.len() * BLOCK);
        for block in self.blocks {
            let mut best = Cheapest::NONE;
            for (label, component) in self.mixture.components.iter().enumerate() {
                best.offer(
                    label,
                    &self
                        .mixture
                        .costs(simd, component, self.points.block(block)),
                );
            }
            labels.extend(best.labels);
        }
        labels
    }
}

struct Expect<'a> {
    mixture: &'a Mixture,
    points: &'a Blocks,
    blocks: Range<usize>,
}

impl WithSimd for Expect<'_> {
    /// The log-likelihood, and then each component's moments.
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let Self {
            mixture,
            points,
            blocks,
        } = self;
        let (zero, width) = (
            simd.splat_f64s(0.0),
            mixture.covariance.parameters(points.columns),
        );
        let mut log_likelihood = 0.0;
        let mut sums = vec![zero; mixture.components.len() * width];
        let mut shares = vec![[0.0; BLOCK]; mixture.components.len()];
        for index in blocks {
            let block = points.block(index);
            for (costs, component) in shares.iter_mut().zip(&mixture.components) {
                *costs = mixture.costs(simd, component, block);
            }
            log_likelihood += share_out(simd, &mut shares, &points.weights[index]);
            let components = mixture.components.iter().zip(&shares);
            for ((component, shares), sums) in components.zip(sums.chunks_exact_mut(width)) {
                add_moments(
                    simd,
                    mixture.covariance,
                    block,
                    &component.mean,
                    shares,
                    sums,
                );
            }
        }
        let mut totals = vec![log_likelihood];
        for sum in sums {
            totals.push(simd.reduce_sum_f64s(sum));
        }
        totals
    }
}

/// Turns each component's costs into its responsibilities, and returns the log-likelihood.
#[inline(always)]
fn share_out<S: Simd>(simd: S, shares: &mut [Strip], weights: &Strip) -> f64 {
    let mut least = [f64::INFINITY; BLOCK];
    for costs in &*shares {
        for (least, &cost) in vectors_mut::<S>(&mut least)
            .iter_mut()
            .zip(vectors::<S>(costs))
        {
            *least = simd.min_f64s(*least, cost);
        }
    }
    let mut totals = [0.0; BLOCK];
    for shares in &mut *shares {
        let others = vectors::<S>(&least)
            .iter()
            .zip(vectors_mut::<S>(&mut totals));
        for (share, (&least, total)) in vectors_mut::<S>(shares).iter_mut().zip(others) {
            *share = decay(simd, simd.sub_f64s(*share, least));
            *total = simd.add_f64s(*total, *share);
        }
    }
    // Each total is between 1 and k, so a block's product is finite and needs one logarithm.
    let one = simd.splat_f64s(1.0);
    let (mut product, mut cost) = (one, simd.splat_f64s(0.0));
    let others = vectors::<S>(&least).iter().zip(vectors::<S>(weights));
    for (total, (&least, &weight)) in vectors_mut::<S>(&mut totals).iter_mut().zip(others) {
        let factor = simd.mul_add_e_f64s(simd.sub_f64s(*total, one), weight, one);
        product = simd.mul_f64s(product, factor);
        cost = simd.mul_add_e_f64s(least, weight, cost);
        *total = simd.div_f64s(weight, *total);
    }
    for shares in shares {
        for (share, &scale) in vectors_mut::<S>(shares)
            .iter_mut()
            .zip(vectors::<S>(&totals))
        {
            *share = simd.mul_f64s(*share, scale);
        }
    }
    simd.reduce_product_f64s(product).ln() - simd.reduce_sum_f64s(cost)
}

#[inline(always)]
fn add_moments<S: Simd>(
    simd: S,
    covariance: Covariance,
    block: &[Strip],
    mean: &[f64],
    shares: &Strip,
    sums: &mut [S::f64s],
) {
    let (zero, shares) = (simd.splat_f64s(0.0), vectors::<S>(shares));
    let mut entry = 1 + block.len();
    for row in 0..block.len() {
        for column in covariance.span(row) {
            // The lower moments ride along for free, as each sum waits on its own last addition.
            let (mut mass, mut first, mut second) = (zero, zero, zero);
            let (x_mean, y_mean) = (simd.splat_f64s(mean[row]), simd.splat_f64s(mean[column]));
            let pairs = vectors::<S>(&block[row])
                .iter()
                .zip(vectors::<S>(&block[column]));
            for (&share, (&x, &y)) in shares.iter().zip(pairs) {
                let weighted = simd.mul_f64s(share, simd.sub_f64s(x, x_mean));
                mass = simd.add_f64s(mass, share);
                first = simd.add_f64s(first, weighted);
                second = simd.mul_add_e_f64s(weighted, simd.sub_f64s(y, y_mean), second);
            }
            if row == 0 {
                sums[0] = simd.add_f64s(sums[0], mass);
            }
            if row == column {
                sums[1 + row] = simd.add_f64s(sums[1 + row], first);
            }
            sums[entry] = simd.add_f64s(sums[entry], second);
            entry += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    /// The plain twin: the log-likelihood followed by all moments, and the labels.
    fn plainly(mixture: &Mixture, points: &Blocks) -> (Vec<f64>, Vec<usize>) {
        let entries: Vec<_> = mixture.covariance.entries(points.columns).collect();
        let width = 1 + points.columns + entries.len();
        let (mut totals, mut labels) = (vec![0.0; 1 + mixture.components.len() * width], vec![]);
        for point in (0..points.len).map(|row| points.point(row)) {
            let offset = |component: &Component, j: usize| point[j] - component.mean[j];
            let cost = |component: &Component| {
                let mut whitened = vec![0.0; points.columns];
                for (&(i, j), factor) in entries.iter().zip(&component.whitening) {
                    whitened[i] += factor * offset(component, j);
                }
                component.base + whitened.iter().map(|z| z * z).sum::<f64>()
            };
            let costs: Vec<f64> = mixture.components.iter().map(cost).collect();
            let least = costs.iter().copied().fold(f64::INFINITY, f64::min);
            labels.extend(costs.iter().position(|&cost| cost == least));
            let log_density = costs
                .iter()
                .map(|cost| (least - cost).exp())
                .sum::<f64>()
                .ln()
                - least;
            totals[0] += log_density;
            for (index, component) in mixture.components.iter().enumerate() {
                let first = (0..points.columns).map(|j| offset(component, j));
                let second = entries
                    .iter()
                    .map(|&(i, j)| offset(component, i) * offset(component, j));
                let terms = [1.0].into_iter().chain(first).chain(second);
                for (total, term) in totals[1 + index * width..].iter_mut().zip(terms) {
                    *total += (-costs[index] - log_density).exp() * term;
                }
            }
        }
        (totals, labels)
    }

    #[test]
    fn the_vector_pass_agrees_with_the_plain_one() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for case in 0..120 {
            let len = if case == 0 {
                9000
            } else {
                rng.random_range(1..200)
            };
            let (columns, k) = (rng.random_range(1..5), rng.random_range(1..7));
            let covariance = [Covariance::Diagonal, Covariance::Full][case % 2];
            let mut draw = |count: usize, size: f64| -> Vec<f64> {
                (0..count).map(|_| rng.random_range(-size..size)).collect()
            };
            let values = draw(len * columns, 1.0);
            let points = Blocks::new(&vec![1.0; len], columns, |i, j| values[i * columns + j]);
            let component = |_| Component {
                base: draw(1, 5.0)[0],
                mean: draw(columns, 1.0),
                whitening: draw(
                    covariance.entries(columns).count(),
                    [1.0, 5.0, 100.0][case % 3],
                ),
            };
            let mixture = Mixture {
                covariance,
                components: (0..k).map(component).collect(),
            };

            let (expected, labels) = plainly(&mixture, &points);
            assert_eq!(mixture.labels(&points), labels, "case {case}");
            for arch in [Arch::new(), Arch::Scalar] {
                let (log_likelihood, moments) = mixture.expect_on(arch, &points);
                let moments = moments
                    .into_iter()
                    .flat_map(|m| [vec![m.mass], m.first, m.second]);
                let found: Vec<f64> = [log_likelihood]
                    .into_iter()
                    .chain(moments.flatten())
                    .collect();
                assert_eq!(found.len(), expected.len());
                for (found, expected) in found.iter().zip(&expected) {
                    let error = (found - expected).abs() / (1.0 + expected.abs());
                    assert!(error < 1e-9, "case {case}: {found} is not {expected}");
                }
            }
        }
    }
}
