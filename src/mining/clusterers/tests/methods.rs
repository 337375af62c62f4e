//! What the other methods find, and what holds of every method.

use super::*;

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
        assert_eq!(outliers.len(), count);
        assert_eq!(outliers.iter().sum::<usize>(), sum_of_rows);
    }
}

#[test]
fn the_one_class_svm_keeps_its_share_on_a_sample_and_its_inliers_first() {
    let outliers = sizes(&blobs(10_000, 0.0).partition(&svm(0.1)))[1];
    assert_near(outliers as f64, 1000.0, 150.0);

    let inliers = sizes(&blobs(200, 0.0).partition(&svm(0.9)))[0];
    assert_near(inliers as f64, 20.0, 3.0);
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
fn a_point_that_the_sample_misses_can_still_be_a_centre() {
    let mut points = Array2::from_shape_fn((40_000, 1), |(row, _)| [-1.0, 1.0][row % 2]);
    points[[12_345, 0]] = 0.0;

    let found = partition(&points, 0.0, &kmeans(3)).unwrap();
    assert_eq!(sizes(&found), [20_000, 19_999, 1]);
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let data = blobs(17_000, 1.0);
    let chosen = Method::Gmm(Gmm {
        restarts: 8,
        iterations: 0,
        ..gmm(None, Covariance::Full)
    });
    let methods = [chosen, kmeans(4), svm(0.05)];

    // The debug text holds every digit of the scores too.
    let results = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let partitions = pool
            .unwrap()
            .install(|| methods.each_ref().map(|method| data.partition(method)));
        format!("{partitions:?}")
    });
    assert!(results[0] == results[1]);
}

#[test]
fn points_that_do_not_vary_are_one_cluster() {
    let others = [Method::Gmm(Gmm::default()), svm(0.5)];
    for method in methods_with(3).iter().chain(&others) {
        for (rows, columns) in [(0, 0), (0, 2), (4, 0), (1, 2), (100, 2)] {
            let points = Array2::from_elem((rows, columns), 1e300);
            let found = partition(&points, 0.0, method).unwrap();
            assert_eq!(found.labels, vec![0; rows]);
            assert_eq!(found.clusters, rows.min(1));
        }
    }
}

#[test]
fn few_distinct_points_give_few_clusters() {
    let points = Array2::from([0.3, 0.1, 0.1, 0.2, 0.1, 0.2].map(|x| [x, 7.0]).to_vec());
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
        let expected = labels(&points, method);
        // Powers of two scale exactly, and the squares of these overflow and vanish.
        for unit in [2f64.powi(1020), 2f64.powi(-1000)] {
            assert_eq!(labels(&(&points * unit), method), expected, "{method:?}");
        }
    }
}

#[test]
fn dtw_groups_series_by_shape_whatever_their_timing() {
    let mut random = Random(9);
    let mut series = Vec::new();
    for index in 0..18 {
        let len = 40 + index;
        let centre = 0.3 + 0.4 * random.uniform();
        series.push(Array2::from_shape_fn((len, 2), |(row, channel)| {
            // A peak, a dip and a step take turns. The first channel is only noise.
            let t = 10.0 * (row as f64 / len as f64 - centre);
            let shape = [(-t * t).exp(), -(-t * t).exp(), t.tanh()][index % 3];
            1e300 * (channel as f64 * shape + 0.02 * random.normal())
        }));
    }

    for (count, band) in [(18, None), (18, Some(0.5)), (7, None)] {
        let dtw = Dtw { band, ..dtw(3) };
        let labels = warping_labels(&series[..count], &dtw);
        assert_eq!(labels, [0, 1, 2].repeat(6)[..count]);
    }
}

#[test]
fn dtw_takes_equal_and_empty_series() {
    let dtw = dtw(usize::MAX);
    assert_eq!(warping_labels(&[], &dtw), [0; 0]);

    let without_channels = [Array2::zeros((3, 0)), Array2::zeros((2, 0))];
    assert_eq!(warping_labels(&without_channels, &dtw), [0, 0]);

    let series = [Array2::zeros((0, 1)), array![[1.0]], array![[1.0], [1.0]]];
    assert_eq!(warping_labels(&series, &dtw), [1, 0, 0]);
}
