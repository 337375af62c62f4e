//! The search on margins in closed form, where the size of the region below zero is known.

use super::inputs::{Axes, Input};
use super::search::Search;
use super::surrogate::Metric;

fn unit_input(index: usize, pieces: usize) -> Input {
    Input {
        name: format!("u{index}"),
        low: 0.0,
        high: 1.0,
        step: None,
        pieces,
    }
}

/// Whether some margin falls below zero within a budget.
fn breaks(dimensions: usize, budget: usize, seed: u64, margins: fn(&[f64]) -> Vec<f64>) -> bool {
    let axes = Axes::new(&[unit_input(0, dimensions)]).unwrap();
    let parts = margins(&vec![0.0; dimensions]).len();
    let mut search = Search::new(axes, parts, seed);

    (0..budget).any(|_| {
        let point = search.propose().unwrap();
        let values = search.axes().values(&point);
        assert!(values.iter().all(|value| (0.0..=1.0).contains(value)));

        let margins = margins(&values);
        let is_broken = margins.iter().any(|margin| *margin < 0.0);
        search.record(point, margins);
        is_broken
    })
}

/// Below zero in a ball that is a 30,000th of the cube of three dimensions.
fn cone(values: &[f64]) -> f64 {
    let offsets = values.iter().zip([0.2, 0.7, 0.4]).map(|(a, b)| a - b);
    offsets.map(|it| it * it).sum::<f64>().sqrt() - 0.02
}

#[test]
fn a_small_ball_is_found() {
    assert!((0..3).all(|seed| breaks(3, 80, seed, |values| vec![cone(values)])));
}

#[test]
fn a_small_margin_that_never_breaks_does_not_mask_one_that_can() {
    assert!((0..3).all(|seed| breaks(3, 80, seed, |values| {
        vec![1.0, 1.0 + values[0] / 100.0, 1000.0 * cone(values)]
    })));
}

#[test]
fn places_with_no_margin_are_left_behind() {
    assert!(
        (0..3).all(|seed| breaks(3, 150, seed, |values| match values[0] > 0.4 {
            true => vec![f64::INFINITY],
            false => vec![cone(values)],
        }))
    );
}

#[test]
fn an_input_that_stays_at_an_end_is_tried_where_margins_show_nothing() {
    assert!((0..3).all(|seed| breaks(30, 100, seed, |values| {
        let is_full = values[..20].iter().all(|value| *value > 0.9);
        vec![if is_full { -1.0 } else { f64::INFINITY }]
    })));
}

#[test]
fn a_surrogate_learns_which_axis_matters() {
    let places = (0..30).map(|row| [7, 11, 13].map(|stride| f64::from(row * stride % 31) / 31.0));
    let places: Vec<[f64; 3]> = places.collect();
    let places: Vec<&[f64]> = places.iter().map(|place| &place[..]).collect();
    let margins: Vec<f64> = places.iter().map(|it| (it[1] - 0.4).powi(2)).collect();

    let mut metric = Metric::even(3);
    for _ in 0..10 {
        metric.fit(&places, &margins).unwrap();
    }
    let surrogate = metric.fit(&places, &margins).unwrap();
    let [low, also_low, high] = [[0.1, 0.4, 0.9], [0.9, 0.4, 0.1], [0.5, 0.8, 0.5]]
        .map(|place| surrogate.lower_bound(&place, 0.0));
    assert!((low - also_low).abs() < (high - low) / 20.0);
}

#[test]
fn values_are_short_and_reach_both_ends() {
    let input = Input {
        low: -0.1,
        high: 0.7,
        ..unit_input(0, 3)
    };
    let axes = Axes::new(&[input, unit_input(1, 1)]).unwrap();

    let indices = axes.indices(&[0.0, 1.0 / 3.0, 1.0, 0.5]);
    assert_eq!(axes.values(&indices), [-0.1, 0.1666667, 0.7, 0.5]);
    assert_eq!(axes.indices(&axes.place(&indices)), indices);
    assert_eq!(axes.blocks(), [0..3, 3..4]);
}
