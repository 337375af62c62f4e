//! The expectation step against its plain twin.

use pulp::Arch;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::base::context::Context;
use crate::mining::clusterers::blocks::Blocks;
use crate::mining::clusterers::expectation::Expectation;
use crate::mining::clusterers::gaussians::{Component, Covariance, Mixture};

fn offsets(component: &Component, point: &[f64]) -> Vec<f64> {
    let pairs = point.iter().zip(&component.mean);
    pairs.map(|(x, mean)| x - mean).collect()
}

fn plain_cost(covariance: Covariance, component: &Component, point: &[f64]) -> f64 {
    let offsets = offsets(component, point);
    let mut whitened = vec![0.0; point.len()];
    for ((row, column), factor) in covariance.entries(point.len()).zip(&component.whitening) {
        whitened[row] += factor * offsets[column];
    }
    component.base_cost + whitened.iter().map(|z| z * z).sum::<f64>()
}

struct Plain {
    /// The log-likelihood, followed by all moments.
    totals: Vec<f64>,
    labels: Vec<usize>,
}

/// The plain twin, a point at a time.
fn plain_pass(mixture: &Mixture, points: &Blocks) -> Plain {
    let covariance = mixture.covariance;
    let width = covariance.parameters(points.columns);
    let mut totals = vec![0.0; 1 + mixture.components.len() * width];
    let mut labels = Vec::new();

    for point in (0..points.len).map(|row| points.point(row)) {
        let components = mixture.components.iter();
        let costs: Vec<f64> = components
            .map(|component| plain_cost(covariance, component, &point))
            .collect();
        let least = costs.iter().copied().fold(f64::INFINITY, f64::min);
        labels.extend(costs.iter().position(|&cost| cost == least));

        let relative_density: f64 = costs.iter().map(|cost| (least - cost).exp()).sum();
        let log_density = relative_density.ln() - least;
        totals[0] += log_density;

        for (index, component) in mixture.components.iter().enumerate() {
            let offsets = offsets(component, &point);
            let mut terms = vec![1.0];
            terms.extend(&offsets);
            for (row, column) in covariance.entries(points.columns) {
                terms.push(offsets[row] * offsets[column]);
            }

            let responsibility = (-costs[index] - log_density).exp();
            for (total, term) in totals[1 + index * width..].iter_mut().zip(terms) {
                *total += responsibility * term;
            }
        }
    }
    Plain { totals, labels }
}

fn flattened(expectation: Expectation) -> Vec<f64> {
    let mut totals = vec![expectation.log_likelihood];
    for moments in expectation.moments {
        totals.push(moments.mass);
        totals.extend(moments.first);
        totals.extend(moments.second);
    }
    totals
}

fn draw(rng: &mut Xoshiro256PlusPlus, count: usize, size: f64) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(-size..size)).collect()
}

#[test]
fn the_vector_pass_agrees_with_the_plain_one() {
    let context = Context::default();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for case in 0..120 {
        // The first case is long enough to be cut into chunks.
        let len = match case {
            0 => 9000,
            _ => rng.random_range(1..200),
        };
        let columns = rng.random_range(1..5);
        let k = rng.random_range(1..7);
        let values = draw(&mut rng, len * columns, 1.0);
        let points = Blocks::new(len, columns, |i, j| values[i * columns + j]);

        let covariance = [Covariance::Diagonal, Covariance::Full][case % 2];
        let sharpness = [1.0, 5.0, 100.0][case % 3];
        let components = (0..k).map(|_| Component {
            base_cost: rng.random_range(-5.0..5.0),
            mean: draw(&mut rng, columns, 1.0),
            whitening: draw(&mut rng, covariance.entries(columns).count(), sharpness),
        });
        let mixture = Mixture {
            covariance,
            components: components.collect(),
        };

        let plain = plain_pass(&mixture, &points);
        let labels = mixture.labels(&context, &points).unwrap();
        assert_eq!(labels, plain.labels, "case {case}");

        for arch in [Arch::new(), Arch::Scalar] {
            let found = flattened(mixture.expect_on(arch, &context, &points).unwrap());
            assert_eq!(found.len(), plain.totals.len());
            for (found, expected) in found.iter().zip(&plain.totals) {
                let error = (found - expected).abs() / (1.0 + expected.abs());
                assert!(error < 1e-9, "case {case}: {found} is not {expected}");
            }
        }
    }
}
