//! What mixtures find, and the sizes and covariances that they choose.

use super::*;

fn converged_mixture(covariance: Covariance) -> Method {
    Method::Gmm(Gmm {
        tolerance: 1e-8,
        iterations: 1000,
        ..gmm(Some(3), covariance)
    })
}

#[test]
fn mixtures_agree_with_scikit_learn() {
    let diagonal = converged_mixture(Covariance::Diagonal);
    blobs(600, 0.0).assert_finds(&diagonal, &[299, 202, 99], 0.9721674621725462);

    let full = converged_mixture(Covariance::Full);
    blobs(600, 1.0).assert_finds(&full, &[297, 200, 103], 0.9497761512669604);
}

/// `bics` are those of one to three components, and `log_likelihood` that of three.
#[track_caller]
fn assert_chooses_three(data: Data, covariance: Covariance, bics: [f64; 3], log_likelihood: f64) {
    let found = data.partition(&Method::Gmm(gmm(None, covariance)));
    assert_eq!(found.clusters, 3);
    assert!(found.scores.iter().map(|score| score.k).eq(1..=10));
    for (score, bic) in found.scores.iter().zip(bics) {
        assert_near(score.bic, bic, 0.2);
    }
    assert_near(found.scores[2].log_likelihood, log_likelihood, 0.1);
}

#[test]
fn bic_agrees_with_scikit_learn() {
    let bics = [5303.35, 4619.45, 4279.42];
    assert_chooses_three(blobs(600, 0.0), Covariance::Diagonal, bics, -2094.93);

    // For two components scikit-learn needs random starts: from k-means it stops at 4930.65.
    let bics = [5436.03, 4426.15, 4266.40];
    assert_chooses_three(blobs(600, 1.0), Covariance::Full, bics, -2078.83);
}

/// Long, thin groups that lie side by side along a diagonal.
fn stripes(count: usize) -> Data {
    let turns: Vec<usize> = (0..count).collect();
    Data::new(100 * count, 8, &turns, |class, _, along, across| {
        let offset = class as f64 + 0.1 * across;
        [5.0 * along + offset, 5.0 * along - offset]
    })
}

#[test]
fn a_mixture_finds_long_tilted_groups_unasked() {
    for count in 2..=5 {
        let method = Method::Gmm(Gmm {
            k: Some(count),
            ..Gmm::default()
        });
        stripes(count).assert_finds(&method, &vec![100; count], 1.0);
    }
    stripes(3).assert_finds(&Method::Gmm(Gmm::default()), &[100; 3], 1.0);
}

#[test]
fn a_mixture_stays_diagonal_where_tilting_gains_nothing() {
    let data = blobs(600, 0.0);
    let chosen = data.partition(&Method::Gmm(Gmm::default()));
    let diagonal = data.partition(&Method::Gmm(gmm(None, Covariance::Diagonal)));

    assert_eq!(chosen.labels, diagonal.labels);
    assert_eq!(chosen.scores[2].bic, diagonal.scores[2].bic);
}

#[test]
fn bic_finds_two_rounded_blobs() {
    // With unit deviations, scikit-learn takes the most components that it is offered.
    for (deviation, covariance) in [(1.0, Covariance::Diagonal), (0.5, Covariance::Full)] {
        let data = Data::new(600, 4, &[0, 0, 1], |class, _, a, b| {
            [a, b].map(|noise| (deviation * (8.0 * class as f64 + noise)).round())
        });
        let method = Method::Gmm(Gmm {
            restarts: 3,
            ..gmm(None, covariance)
        });

        // The step is unknown, known, and known but finer than the data.
        for step in [0.0, 1.0, 0.01] {
            let labels = partition(&data.points, step, &method).unwrap().labels;
            assert_eq!(labels, data.classes, "deviation {deviation}, step {step}");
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
        let sizes = sizes(&data.partition(&method));
        for (found, expected) in sizes.into_iter().zip([15e3, 10e3, 5e3, 3.0]) {
            assert_near(found as f64, expected, 0.03 * expected);
        }
    }
}
