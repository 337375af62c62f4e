//! The numerics against plain twins, and against functions whose answers are known.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::importance::{Cloud, moments};
use super::kernel::Kernel;
use super::probit::{cdf, log_pdf};
use super::process::Site;
use super::*;
use crate::base::diagnostic::Result;

fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

fn unit(dimensions: usize) -> Vec<Range> {
    vec![Range::new("x", [0.0, 1.0], Scale::Linear, None).unwrap(); dimensions]
}

fn coins(seed: u64, chance: fn(&[f64]) -> f64) -> impl FnMut(&[Visit]) -> Result<Vec<Tally>> {
    let mut random = random(seed);
    move |visits| {
        let tally = |Visit { values, runs }: &Visit| Tally {
            runs: runs.end - runs.start,
            satisfied: runs
                .clone()
                .filter(|_| random.random_bool(chance(values)))
                .count() as u64,
        };
        Ok(visits.iter().map(tally).collect())
    }
}

#[test]
fn tilted_moments_are_those_of_a_fine_sum() {
    let mut random = random(1);
    for round in 0..40 {
        let runs = [1, 10, 300, 20_000][round % 4];
        let satisfied = [0, runs, random.random_range(0..=runs)][round % 3];
        let tally = Tally { runs, satisfied };
        let deviation: f64 = random.random_range(0.1..4.0);
        let prior = Normal {
            mean: random.random_range(-3.0..3.0),
            variance: deviation.powi(2),
        };
        let (mass, law) = tally.tilted(prior);
        let step = law.variance.sqrt() / 100.0;
        let density = |at: f64| {
            let prior = log_pdf((at - prior.mean) / deviation) - deviation.ln();
            (tally.log_likelihood(at) + prior - mass).exp() * step
        };
        let offsets = (-1500..=1500).map(|count| f64::from(count) * step);
        let moment = |power| -> f64 {
            offsets
                .clone()
                .map(|by| density(law.mean + by) * (by / step / 100.0).powi(power))
                .sum()
        };
        let errors = [moment(0) - 1.0, moment(1), moment(2) - 1.0];
        assert!(
            errors.iter().all(|error| error.abs() < 1e-3),
            "{tally:?} {prior:?} {errors:?}"
        );
    }
}

#[test]
fn a_process_is_its_prior_conditioned_on_one_site_at_a_time() {
    let mut random = random(2);
    let places: Vec<Place> = ranges::scattered(2).take(15).collect();
    let site = |_| Site {
        mean: random.random(),
        precision: random.random_range(0.1..30.0),
    };
    let (sites, kernel) = (Vec::from_iter((0..10).map(site)), Kernel::usual(2));
    let embedded = kernel.embedded(&places);
    let (mut means, mut covariance) = (vec![0.0; 15], kernel.between(&embedded, &embedded));
    for (at, site) in sites.iter().enumerate() {
        let column = covariance.col_as_slice(at).to_vec();
        let (total, gap) = (column[at] + site.precision.recip(), site.mean - means[at]);
        for i in 0..15 {
            means[i] += column[i] * gap / total;
            (0..15).for_each(|j| covariance[(i, j)] -= column[i] * column[j] / total);
        }
    }
    let laws = Process::new(kernel, &places[..10], sites)
        .unwrap()
        .predict(&places);
    for (at, law) in laws.iter().enumerate() {
        assert!((law.mean - means[at]).abs() + (law.variance - covariance[(at, at)]).abs() < 1e-9);
    }
}

#[test]
fn propagation_gives_the_posterior_of_two_points_and_its_evidence() {
    let (places, kernel) = (vec![vec![0.4], vec![0.6]], Kernel::usual(1));
    let tallies = [
        Tally {
            runs: 10,
            satisfied: 2,
        },
        Tally {
            runs: 6,
            satisfied: 5,
        },
    ];
    let embedded = kernel.embedded(&places);
    let prior = kernel.between(&embedded, &embedded);
    let (own, shared) = (prior[(0, 0)], prior[(0, 1)]);
    let rest = (own - shared * shared / own).sqrt();
    let grid = Vec::from_iter(grid(2, 121).map(|at| vec![12.0 * at[0] - 6.0, 12.0 * at[1] - 6.0]));
    let mass = |at: &Vec<f64>| {
        let prior = log_pdf(at[0] / own.sqrt()) + log_pdf((at[1] - at[0] * shared / own) / rest);
        let likelihood = tallies[0].log_likelihood(at[0]) + tallies[1].log_likelihood(at[1]);
        (prior + likelihood).exp() * 0.01 / (own.sqrt() * rest)
    };
    let total: f64 = grid.iter().map(mass).sum();
    let (means, covariance) = moments(
        &grid,
        &Vec::from_iter(grid.iter().map(|at| mass(at) / total)),
    );
    let (process, evidence) =
        fit::propagate(kernel, &places, &tallies, vec![Site::VAGUE; 2]).unwrap();
    assert!((evidence - total.ln()).abs() < 0.005);
    for (at, law) in process.predict(&places).iter().enumerate() {
        assert!((law.mean - means[at]).abs() + (law.variance - covariance[at][at]).abs() < 0.005);
    }
}

#[test]
fn the_gradient_is_the_slope_of_the_evidence() {
    let mut random = random(3);
    let places: Vec<Place> = ranges::scattered(3).take(20).collect();
    let sites = Vec::from_iter((0..20).map(|_| Site {
        mean: random.random(),
        precision: 9.0,
    }));
    let scores = Vec::from_iter((0..10).map(|_| random.random_range(-1.0..1.0)));
    let process = |score: usize, by: f64| {
        let mut scores = scores.clone();
        scores[score] += by;
        Process::new(Kernel::from_scores(3, &scores), &places, sites.clone()).unwrap()
    };
    for (score, slope) in process(0, 0.0).gradient(&places).into_iter().enumerate() {
        let plain = (process(score, 1e-5).evidence - process(score, -1e-5).evidence) / 2e-5;
        assert!((slope - plain).abs() < 1e-4, "{score}: {slope} and {plain}");
    }
}

#[test]
fn adaptive_runs_go_to_a_steep_edge_and_narrow_its_band() {
    let edge = |at: &[f64]| cdf((at[0] - 0.7) * 30.0);
    let smoothed = |points| {
        let smoothing = Smoothing {
            points,
            runs: 10,
            budget: 640,
            tolerance: 0.0,
        };
        smoothing.run(&unit(1), &mut coins(4, edge)).unwrap()
    };
    let (even, adaptive) = (smoothed(64), smoothed(16));
    let visits = adaptive.points.iter().zip(adaptive.observed());
    let near: u64 = visits
        .filter(|(at, _)| (at[0] - 0.7).abs() < 0.1)
        .map(|(_, it)| it.0)
        .sum();
    assert_eq!([even.runs(), adaptive.runs()], [640, 640]);
    assert!(
        near > 400 && adaptive.margin() < 0.7 * even.margin(),
        "{near}"
    );
}

#[test]
fn a_search_finds_the_higher_of_two_hills() {
    let hills = |at: &[f64]| {
        let hill = |centre: f64, width: f64| (-((at[0] - centre) / width).powi(2)).exp();
        0.5 * hill(0.25, 0.2) + 0.8 * hill(0.83, 0.07)
    };
    for seed in 0..3 {
        let search = Optimization {
            evaluations: 24,
            runs: 100,
        };
        let mut tosses = coins(seed, hills);
        let mut sampler = |visits: &[Visit]| {
            let robustness = Moments::of(f64::INFINITY);
            Ok(tosses(visits)?
                .into_iter()
                .map(|verdicts| Outcomes {
                    verdicts,
                    robustness,
                })
                .collect())
        };
        let best = search.probability(&unit(1), &mut sampler).unwrap().values;
        assert!((best[0] - 0.83).abs() < 0.02, "{best:?}");
    }
}

#[test]
fn a_cloud_finds_a_needle_on_a_plain() {
    let height = |at: &Place| {
        let (along, across) = ((at[0] - 0.3) / 0.004, (at[1] - at[0] - 0.4) / 0.001);
        let square = along * along + across * across;
        (-square / 2.0).max(-40.0 - square.sqrt() / 100.0)
    };
    let cloud = Cloud::of(2, 512, |places| places.iter().map(height).collect());
    let (mean, covariance) = moments(&cloud.places, &cloud.weights(1.0));
    assert!(
        (mean[0] - 0.3).abs() < 4e-4 && (mean[1] - 0.7).abs() < 4e-4,
        "{mean:?}"
    );
    assert!(
        (covariance[0][0].sqrt() / 0.004 - 1.0).abs() < 0.1,
        "{covariance:?}"
    );
}

#[test]
fn simulated_values_are_short_decimals_or_lie_on_the_grid() {
    let value = |ends, scale, step, place| Range::new("x", ends, scale, step).unwrap().value(place);
    assert_eq!(
        value([0.005, 0.3], Scale::Linear, None, 1.0 / 15.0),
        0.02467
    );
    assert_eq!(value([1e-6, 1.0], Scale::Log, None, 0.25), 3.1623e-5);
    assert_eq!(
        value([0.123456789, 9.0], Scale::Linear, None, 0.0),
        0.123456789
    );
    assert_eq!(value([1.0, 10.0], Scale::Linear, Some(2.0), 0.4), 5.0);
}
