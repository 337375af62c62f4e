//! Awkward input, refusals and cancellation.

use super::*;

const AWKWARD_VALUES: [f64; 10] = [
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

fn awkward_method(random: &mut Random) -> Method {
    let k = random.below(6);
    let count = random.below(4);
    let real = random.choose(&AWKWARD_VALUES);
    let covariance = random.choose(&[Covariance::Diagonal, Covariance::Full]);
    let mixture = Gmm {
        restarts: count,
        iterations: random.below(9),
        ..gmm(Some(k), covariance)
    };

    match random.below(5) {
        0 => Method::Gmm(Gmm {
            tolerance: real,
            ..mixture
        }),
        1 => Method::Gmm(Gmm { k: None, ..mixture }),
        2 => Method::KMeans(KMeans {
            restarts: count,
            iterations: random.below(3),
            ..KMeans::new(k)
        }),
        3 => Method::Spectral(Spectral {
            neighbors: count * count * count,
            ..Spectral::new(k)
        }),
        _ => Method::OneClassSvm(OneClassSvm {
            nu: k as f64 / 4.0,
            gamma: (count > 0).then_some(real),
        }),
    }
}

#[test]
fn awkward_values_and_options_give_a_valid_partition() {
    let mut random = Random(8);
    for _ in 0..3000 {
        // Points are made of few values, so that many tie.
        let palette = [0; 4].map(|_| random.choose(&AWKWARD_VALUES));
        let shape = (random.below(30), random.below(4));
        let points = Array2::from_shape_simple_fn(shape, || random.choose(&palette));
        let method = awkward_method(&mut random);
        let step = random.choose(&AWKWARD_VALUES);

        let found = partition(&points, step, &method).unwrap();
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
    for method in methods_with(usize::MAX) {
        let message = refusal(partition(&points, 0.0, &method));
        assert!(message.ends_with("ask for a smaller `k`"));
    }

    let endless = Method::Gmm(Gmm {
        tolerance: 0.0,
        iterations: 100_000,
        ..Gmm::default()
    });
    let message = refusal(partition(&points, 0.0, &endless));
    assert!(message.contains("fewer `restarts` or `iterations`"));

    let many_restarts = Method::Gmm(Gmm {
        restarts: usize::MAX,
        ..Gmm::default()
    });
    assert!(refusal(partition(&points, 0.0, &many_restarts)).contains("limit of 1000"));
}

#[test]
fn too_many_or_too_long_series_are_refused_with_advice() {
    let context = Context::default();

    let many = vec![Array2::zeros((1, 1)); 2001];
    assert!(refusal(dtw(2).partition(&context, &many)).contains("limit of 2000"));

    let long = vec![Array2::zeros((300_000, 1)); 2];
    assert!(refusal(dtw(2).partition(&context, &long)).contains("narrow `band`"));
}

#[test]
fn every_method_stops_in_a_cancelled_context() {
    let context = Context::default();
    context.cancel();

    let points = blobs(90, 0.0).points;
    for method in methods_with(3).iter().chain([&svm(0.2)]) {
        let result = method.partition(
            &context,
            points.view(),
            &[ColumnScale::IDENTITY; 2],
            &[0.0; 2],
        );
        assert_eq!(result.unwrap_err(), ClusterError::Cancelled, "{method:?}");
    }

    let result = dtw(2).partition(&context, &[array![[0.0]], array![[1.0]]]);
    assert_eq!(result.unwrap_err(), ClusterError::Cancelled);
}
