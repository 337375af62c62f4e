//! Tests of whole methods. The reference values are from scikit-learn 1.9.1 on the same points.

use std::f64::consts::{PI, TAU};

use ndarray::{Array2, array};

use super::*;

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
        let draw =
            |&class: &usize| point(class, random.uniform(), random.normal(), random.normal());
        Self {
            points: classes.iter().map(draw).collect::<Vec<_>>().into(),
            classes,
        }
    }

    fn partition(&self, method: &Method) -> Partition {
        partition(self.points.view(), &[0.0; 2], method).unwrap()
    }

    fn agreement(&self, found: &Partition) -> f64 {
        Contingency::new(&found.labels, &self.classes).adjusted_rand_index()
    }

    #[track_caller]
    fn assert_finds(&self, method: &Method, expected_sizes: &[usize], agreement: f64) {
        let found = self.partition(method);
        assert_eq!(sizes(&found), expected_sizes, "{method:?}");
        assert_near(self.agreement(&found), agreement, 1e-12);
    }
}

fn blobs(len: usize, shear: f64) -> Data {
    Data::new(len, 1, &[0, 0, 0, 1, 1, 2], |class, _, a, b| {
        let (x, y, deviation) = [(0.0, 0.0, 1.0), (5.0, 1.0, 0.6), (1.0, 5.0, 1.2)][class];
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
        let (shift, side) = (class as f64, 1.0 - 2.0 * class as f64);
        [
            shift + side * (PI * u).cos() + 0.06 * a,
            0.5 * shift + side * (PI * u).sin() + 0.06 * b,
        ]
    })
}

fn gmm(k: Option<usize>, covariance: Covariance) -> Gmm {
    Gmm {
        k,
        covariance,
        ..Gmm::default()
    }
}

fn kmeans(k: usize) -> Method {
    Method::KMeans(KMeans {
        k,
        restarts: 10,
        iterations: 300,
        seed: 0,
    })
}

fn spectral(k: usize) -> Method {
    Method::Spectral(Spectral {
        k,
        neighbors: 10,
        seed: 0,
    })
}

fn svm(nu: f64) -> Method {
    Method::OneClassSvm(OneClassSvm { nu, gamma: None })
}

fn methods_with(k: usize) -> [Method; 4] {
    let mixture = |covariance| Method::Gmm(gmm(Some(k), covariance));
    [
        mixture(Covariance::Diagonal),
        mixture(Covariance::Full),
        kmeans(k),
        spectral(k),
    ]
}

fn sizes(found: &Partition) -> Vec<usize> {
    let mut sizes = vec![0; found.clusters];
    found.labels.iter().for_each(|&label| sizes[label] += 1);
    sizes
}

fn labels(points: &Array2<f64>, method: &Method) -> Vec<usize> {
    partition(points.view(), &vec![0.0; points.ncols()], method)
        .unwrap()
        .labels
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected}"
    );
}

#[test]
fn mixtures_agree_with_scikit_learn() {
    let converged = |covariance| {
        Method::Gmm(Gmm {
            tolerance: 1e-8,
            iterations: 1000,
            ..gmm(Some(3), covariance)
        })
    };
    let (diagonal, full) = (converged(Covariance::Diagonal), converged(Covariance::Full));
    blobs(600, 0.0).assert_finds(&diagonal, &[299, 202, 99], 0.9721674621725462);
    blobs(600, 1.0).assert_finds(&full, &[297, 200, 103], 0.9497761512669604);
}

#[test]
fn bic_agrees_with_scikit_learn() {
    for (covariance, shear, bics, log_likelihood) in [
        (
            Covariance::Diagonal,
            0.0,
            [5303.35, 4619.45, 4279.42],
            -2094.93,
        ),
        (Covariance::Full, 1.0, [5436.03, 4930.65, 4266.40], -2078.83),
    ] {
        let found = blobs(600, shear).partition(&Method::Gmm(gmm(None, covariance)));
        assert_eq!(found.clusters, 3);
        assert!(found.scores.iter().map(|score| score.k).eq(1..=10));
        for (score, bic) in found.scores.iter().zip(bics) {
            assert_near(score.bic, bic, 0.2);
        }
        assert_near(found.scores[2].log_likelihood, log_likelihood, 0.1);
    }
}

#[test]
fn kmeans_and_its_silhouette_agree_with_scikit_learn() {
    let data = blobs(600, 0.0);
    data.assert_finds(&kmeans(3), &[298, 203, 99], 0.9663698094045042);
    let score = silhouette(data.points.view(), &data.partition(&kmeans(3)).labels);
    assert_near(score, 0.6783531931078126, 1e-12);
}

#[test]
fn spectral_clustering_agrees_with_scikit_learn() {
    blobs(600, 0.0).assert_finds(&spectral(3), &[301, 202, 97], 0.9631127122070633);
    rings(600).assert_finds(&spectral(2), &[300, 300], 1.0);
    moons(600).assert_finds(&spectral(2), &[300, 300], 1.0);
}

#[test]
fn the_one_class_svm_agrees_with_scikit_learn() {
    let data = blobs(600, 0.0);
    for (nu, count, sum_of_rows) in [(0.05, 24, 7126), (0.2, 117, 31373)] {
        let labels = data.partition(&svm(nu)).labels;
        let outliers: Vec<usize> = (0..600).filter(|&row| labels[row] == 1).collect();
        assert_eq!(
            (outliers.len(), outliers.iter().sum()),
            (count, sum_of_rows)
        );
    }
}

#[test]
fn the_one_class_svm_keeps_its_share_on_a_sample_and_its_inliers_first() {
    assert_near(
        sizes(&blobs(10_000, 0.0).partition(&svm(0.1)))[1] as f64,
        1000.0,
        150.0,
    );
    assert_near(
        sizes(&blobs(200, 0.0).partition(&svm(0.9)))[0] as f64,
        20.0,
        3.0,
    );
}

#[test]
fn landmarks_separate_rings() {
    rings(3000).assert_finds(&spectral(2), &[1500, 1500], 1.0);
}

#[test]
fn spectral_clustering_merges_the_nearest_pieces_and_adopts_a_stray_point() {
    let mut data = Data::new(90, 5, &[0, 1, 2], |class, _, a, b| {
        [[0.0, 30.0, 200.0][class] + a, b]
    });
    data.points[[2, 0]] = 260.0;
    assert_eq!(data.partition(&spectral(2)).labels, [0, 0, 1].repeat(30));
    assert_eq!(data.partition(&spectral(3)).labels, data.classes);
}

#[test]
fn bic_finds_two_rounded_blobs() {
    // With unit deviations, scikit-learn takes the most components that it is offered.
    for (deviation, covariance) in [(1.0, Covariance::Diagonal), (0.5, Covariance::Full)] {
        let data = Data::new(600, 4, &[0, 0, 1], |class, _, a, b| {
            [a, b].map(|noise| (deviation * (8.0 * class as f64 + noise)).round())
        });
        // The step is unknown, known, and known but finer than the data.
        for step in [0.0, 1.0, 0.01] {
            let method = Method::Gmm(Gmm {
                restarts: 3,
                ..gmm(None, covariance)
            });
            let found = partition(data.points.view(), &[step; 2], &method).unwrap();
            assert_eq!(
                found.labels, data.classes,
                "deviation {deviation}, step {step}"
            );
        }
    }
}

#[test]
fn a_pile_at_the_end_of_a_range_does_not_beat_two_blobs() {
    let data = Data::new(600, 6, &[0, 0, 1], |class, _, a, b| {
        [8.0 * class as f64 + a, 4.0 * b.max(0.0)].map(|x| (x * 100.0).round() / 100.0)
    });
    for seed in 0..10 {
        let method = Method::Gmm(Gmm {
            seed,
            ..gmm(Some(2), Covariance::Diagonal)
        });
        data.assert_finds(&method, &[400, 200], 1.0);
    }
}

#[test]
fn a_tie_that_stands_apart_is_a_cluster() {
    let data = Data::new(300, 7, &[0, 0, 0, 1, 1, 2], |class, _, a, b| {
        [[a, b], [12.0 + a, b], [6.0, 12.0]][class]
    });
    let chosen = Method::Gmm(Gmm::default());
    for method in methods_with(3).iter().chain([&chosen]) {
        data.assert_finds(method, &[150, 100, 50], 1.0);
    }
}

#[test]
fn one_start_on_a_sample_finds_a_tiny_remote_cluster() {
    let mut data = blobs(30_000, 0.0);
    for row in [7, 11_111, 29_999] {
        data.points[[row, 0]] += 500.0;
    }
    for seed in 0..5 {
        let method = Method::Gmm(Gmm {
            restarts: 1,
            seed,
            ..gmm(Some(4), Covariance::Diagonal)
        });
        for (found, expected) in sizes(&data.partition(&method))
            .into_iter()
            .zip([15e3, 10e3, 5e3, 3.0])
        {
            assert_near(found as f64, expected, 0.03 * expected);
        }
    }
}

#[test]
fn a_point_that_the_sample_misses_can_still_be_a_centre() {
    let mut points = Array2::from_shape_fn((40_000, 1), |(row, _)| [-1.0, 1.0][row % 2]);
    points[[12_345, 0]] = 0.0;
    assert_eq!(
        sizes(&partition(points.view(), &[0.0], &kmeans(3)).unwrap()),
        [20_000, 19_999, 1]
    );
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let data = blobs(17_000, 1.0);
    let chosen = Method::Gmm(Gmm {
        restarts: 8,
        iterations: 0,
        ..gmm(None, Covariance::Full)
    });
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            format!(
                "{:?}",
                [&chosen, &kmeans(4), &svm(0.05)].map(|m| data.partition(m))
            )
        })
    };
    assert!(on(1) == on(3));
}

#[test]
fn labels_go_by_size_and_then_by_first_member() {
    let found = Partition::by_size(vec![7, 2, 4, 4, 4, 2, 7]);
    assert_eq!(
        (found.labels, found.clusters),
        (vec![1, 2, 0, 0, 0, 2, 1], 3)
    );
}

#[test]
fn points_that_do_not_vary_are_one_cluster() {
    let others = [Method::Gmm(Gmm::default()), svm(0.5)];
    for method in methods_with(3).iter().chain(&others) {
        for (rows, columns) in [(0, 0), (0, 2), (4, 0), (1, 2), (100, 2)] {
            let points = Array2::from_elem((rows, columns), 1e300);
            let found = partition(points.view(), &vec![0.0; columns], method).unwrap();
            assert_eq!((found.labels, found.clusters), (vec![0; rows], rows.min(1)));
        }
    }
}

#[test]
fn few_distinct_points_give_few_clusters() {
    let points = array![
        [0.3, 7.0],
        [0.1, 7.0],
        [0.1, 7.0],
        [0.2, 7.0],
        [0.1, 7.0],
        [0.2, 7.0]
    ];
    for method in [3, 5, usize::MAX].into_iter().flat_map(methods_with) {
        assert_eq!(labels(&points, &method), [2, 0, 0, 1, 0, 1], "{method:?}");
    }
    for method in [0, 1].into_iter().flat_map(methods_with) {
        assert_eq!(labels(&points, &method), [0; 6], "{method:?}");
    }
}

#[test]
fn units_do_not_matter() {
    let points = blobs(90, 1.0).points;
    let others = [Method::Gmm(Gmm::default()), svm(0.2)];
    for method in methods_with(3).iter().chain(&others) {
        for unit in [2f64.powi(1020), 2f64.powi(-1000)] {
            assert_eq!(
                labels(&(&points * unit), method),
                labels(&points, method),
                "{method:?}"
            );
        }
    }
}

#[test]
fn awkward_values_and_options_give_a_valid_partition() {
    const VALUES: [f64; 10] = [
        0.0,
        1.0,
        1.0 + 1e-15,
        -3.0,
        5e-324,
        1e-160,
        1e210,
        1e300,
        f64::MAX,
        f64::MIN,
    ];
    let mut random = Random(8);
    let mut below = |count: usize| (random.uniform() * count as f64) as usize;
    for _ in 0..3000 {
        let palette = [0; 4].map(|_| VALUES[below(10)]);
        let points = Array2::from_shape_simple_fn((below(30), below(4)), || palette[below(4)]);
        let (k, count, real) = (below(6), below(4), VALUES[below(10)]);
        let covariance = [Covariance::Diagonal, Covariance::Full][below(2)];
        let mixture = Gmm {
            restarts: count,
            iterations: below(9),
            ..gmm(Some(k), covariance)
        };
        let method = match below(5) {
            0 => Method::Gmm(Gmm {
                tolerance: real,
                ..mixture
            }),
            1 => Method::Gmm(Gmm { k: None, ..mixture }),
            2 => Method::KMeans(KMeans {
                k,
                restarts: count,
                iterations: below(3),
                seed: 0,
            }),
            3 => Method::Spectral(Spectral {
                k,
                neighbors: count * count * count,
                seed: 0,
            }),
            _ => Method::OneClassSvm(OneClassSvm {
                nu: k as f64 / 4.0,
                gamma: (count > 0).then_some(real),
            }),
        };
        let found = partition(points.view(), &[VALUES[below(10)]; 3], &method).unwrap();
        assert_eq!(found.labels.len(), points.nrows());
        assert!(!sizes(&found).contains(&0), "{method:?} on {points}");
        assert!(
            found.scores.iter().all(|score| score.bic.is_finite()),
            "{method:?} on {points}"
        );
        assert!(silhouette(points.view(), &found.labels).abs() <= 1.0);
    }
}

#[test]
fn jobs_past_a_limit_are_refused_with_advice() {
    let points = blobs(20_000, 0.0).points;
    let refusal = |method: &Method| partition(points.view(), &[0.0; 2], method).unwrap_err().0;
    for method in methods_with(usize::MAX) {
        assert!(refusal(&method).ends_with("ask for a smaller `k`"));
    }
    let endless = Gmm {
        tolerance: 0.0,
        iterations: 100_000,
        ..Gmm::default()
    };
    assert!(refusal(&Method::Gmm(endless)).contains("fewer `restarts` or `iterations`"));
    let restless = Gmm {
        restarts: usize::MAX,
        ..Gmm::default()
    };
    assert!(refusal(&Method::Gmm(restless)).contains("limit of 1000"));

    let dtw = Dtw {
        k: 2,
        band: None,
        seed: 0,
    };
    let refusal = |series: Vec<Array2<f64>>| partition_series(&series, &dtw).unwrap_err().0;
    assert!(refusal(vec![Array2::zeros((1, 1)); 2001]).contains("limit of 2000"));
    assert!(refusal(vec![Array2::zeros((300_000, 1)); 2]).contains("narrow `band`"));
}

#[test]
fn dtw_groups_series_by_shape_whatever_their_timing() {
    let mut random = Random(9);
    let series = (0..18).map(|index| {
        let (len, centre) = (40 + index, 0.3 + 0.4 * random.uniform());
        Array2::from_shape_fn((len, 2), |(row, channel)| {
            let t = 10.0 * (row as f64 / len as f64 - centre);
            let shape = [(-t * t).exp(), -(-t * t).exp(), t.tanh()][index % 3];
            1e300 * (channel as f64 * shape + 0.02 * random.normal())
        })
    });
    let series: Vec<_> = series.collect();
    for (count, band) in [(18, None), (18, Some(0.5)), (7, None)] {
        let found = partition_series(
            &series[..count],
            &Dtw {
                k: 3,
                band,
                seed: 0,
            },
        )
        .unwrap();
        assert_eq!(found.labels, [0, 1, 2].repeat(6)[..count]);
    }
}

#[test]
fn dtw_takes_equal_and_empty_series() {
    let labels = |series: &[Array2<f64>]| {
        partition_series(
            series,
            &Dtw {
                k: usize::MAX,
                band: None,
                seed: 0,
            },
        )
        .unwrap()
        .labels
    };
    assert_eq!(labels(&[]), [0; 0]);
    assert_eq!(
        labels(&[Array2::zeros((3, 0)), Array2::zeros((2, 0))]),
        [0, 0]
    );
    assert_eq!(
        labels(&[Array2::zeros((0, 1)), array![[1.0]], array![[1.0], [1.0]]]),
        [1, 0, 0]
    );
}
