//! Points and helpers for the tests. The reference values are from scikit-learn 1.9.1 on the same points.

mod expectation;
mod limits;
mod methods;
mod mixtures;

use std::f64::consts::{PI, TAU};

use ndarray::{Array2, array};

use super::partition::Partition;
use super::*;
use crate::base::context::Context;

/// A linear congruential generator, so that the reference points depend on no library.
struct Random(u64);

impl Random {
    fn uniform(&mut self) -> f64 {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        ((self.0 >> 11) as f64 + 0.5) / (1u64 << 53) as f64
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (TAU * self.uniform()).cos()
    }

    fn below(&mut self, count: usize) -> usize {
        (self.uniform() * count as f64) as usize
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

struct Data {
    points: Array2<f64>,
    classes: Vec<usize>,
}

impl Data {
    /// Classes take `turns`, and each point is made from its class, a uniform and two normals.
    fn new(
        len: usize,
        seed: u64,
        turns: &[usize],
        point: impl Fn(usize, f64, f64, f64) -> [f64; 2],
    ) -> Self {
        let mut random = Random(seed);
        let classes: Vec<usize> = turns.iter().copied().cycle().take(len).collect();
        let points: Vec<[f64; 2]> = classes
            .iter()
            .map(|&class| point(class, random.uniform(), random.normal(), random.normal()))
            .collect();
        Self {
            points: points.into(),
            classes,
        }
    }

    fn partition(&self, method: &Method) -> Partition {
        partition(&self.points, 0.0, method).unwrap()
    }

    #[track_caller]
    fn assert_finds(&self, method: &Method, expected_sizes: &[usize], agreement: f64) {
        let found = self.partition(method);
        assert_eq!(sizes(&found), expected_sizes, "{method:?}");

        let contingency = Contingency::new(&found.labels, &self.classes);
        assert_near(contingency.adjusted_rand_index(), agreement, 1e-12);
    }
}

fn blobs(len: usize, shear: f64) -> Data {
    Data::new(len, 1, &[0, 0, 0, 1, 1, 2], |class, _, a, b| {
        let [x, y] = [[0.0, 0.0], [5.0, 1.0], [1.0, 5.0]][class];
        let deviation = [1.0, 0.6, 1.2][class];
        [x + deviation * a, y + deviation * b + shear * a]
    })
}

fn rings(len: usize) -> Data {
    Data::new(len, 2, &[0, 1], |class, u, a, b| {
        let radius = 1.0 + class as f64;
        [
            radius * (TAU * u).cos() + 0.08 * a,
            radius * (TAU * u).sin() + 0.08 * b,
        ]
    })
}

fn moons(len: usize) -> Data {
    Data::new(len, 3, &[0, 1], |class, u, a, b| {
        let shift = class as f64;
        let side = 1.0 - 2.0 * class as f64;
        [
            shift + side * (PI * u).cos() + 0.06 * a,
            0.5 * shift + side * (PI * u).sin() + 0.06 * b,
        ]
    })
}

fn gmm(k: Option<usize>, covariance: Covariance) -> Gmm {
    Gmm {
        k,
        covariance: Some(covariance),
        ..Gmm::default()
    }
}

fn kmeans(k: usize) -> Method {
    Method::KMeans(KMeans::new(k))
}

fn spectral(k: usize) -> Method {
    Method::Spectral(Spectral::new(k))
}

fn dtw(k: usize) -> Dtw {
    Dtw {
        k,
        band: None,
        seed: 0,
    }
}

fn svm(nu: f64) -> Method {
    Method::OneClassSvm(OneClassSvm { nu, gamma: None })
}

fn methods_with(k: usize) -> [Method; 4] {
    [
        Method::Gmm(gmm(Some(k), Covariance::Diagonal)),
        Method::Gmm(gmm(Some(k), Covariance::Full)),
        kmeans(k),
        spectral(k),
    ]
}

/// Every column has the same grid `step`.
fn partition(points: &Array2<f64>, step: f64, method: &Method) -> Result<Partition, ClusterError> {
    let steps = vec![step; points.ncols()];
    let scales = vec![ColumnScale::IDENTITY; points.ncols()];
    method.partition(&Context::default(), points.view(), &scales, &steps)
}

fn labels(points: &Array2<f64>, method: &Method) -> Vec<usize> {
    partition(points, 0.0, method).unwrap().labels
}

fn warping_labels(series: &[Array2<f64>], dtw: &Dtw) -> Vec<usize> {
    dtw.partition(&Context::default(), series).unwrap().labels
}

fn sizes(found: &Partition) -> Vec<usize> {
    let mut sizes = vec![0; found.clusters];
    for &label in &found.labels {
        sizes[label] += 1;
    }
    sizes
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected}"
    );
}

#[track_caller]
fn refusal(result: Result<Partition, ClusterError>) -> String {
    match result {
        Err(ClusterError::Refused(message)) => message,
        other => panic!("{other:?} is no refusal"),
    }
}
