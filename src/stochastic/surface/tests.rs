//! The numerics against plain twins, and against functions whose answers are known.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::design::{grid, halton};
use super::fit::Start;
use super::fitted::Surface;
use super::importance::{Particles, Spread};
use super::kernel::Kernel;
use super::normal::{Normal, cdf, log_pdf};
use super::optimize::Optimization;
use super::probit::Trials;
use super::process::{Process, Site};
use super::propagation::propagate;
use super::ranges::{Place, Range, Scale};
use super::regression::nearness;
use super::sampling::{Moments, Outcomes, Visit};
use super::smooth::Smoothing;
use crate::base::context::{Cancelled, Context};
use crate::base::diagnostic::Result;

fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

fn unit_range() -> Vec<Range> {
    vec![Range::new("x", [0.0, 1.0], Scale::Linear, None).unwrap()]
}

/// A sampler whose runs hold with a known chance.
fn coins(seed: u64, chance: fn(f64) -> f64) -> impl FnMut(&[Visit]) -> Result<Vec<Trials>> {
    let mut random = random(seed);
    move |visits| {
        let mut all = Vec::new();
        for Visit { values, runs } in visits {
            let tosses = runs.clone().map(|_| random.random_bool(chance(values[0])));
            all.push(Trials {
                runs: runs.end - runs.start,
                satisfied: tosses.map(u64::from).sum(),
            });
        }
        Ok(all)
    }
}

#[test]
fn tilted_moments_are_those_of_a_fine_sum() {
    let mut random = random(1);
    for round in 0..40 {
        let runs = [1, 10, 300, 20_000][round % 4];
        let satisfied = [0, runs, random.random_range(0..=runs)][round % 3];
        let trials = Trials { runs, satisfied };
        let deviation: f64 = random.random_range(0.1..4.0);
        let prior = Normal {
            mean: random.random_range(-3.0..3.0),
            variance: deviation.powi(2),
        };
        let tilted = trials.tilted(prior);

        // If the answer is right, the product that it standardises has the moments 1, 0 and 1.
        let step = tilted.moments.variance.sqrt() / 100.0;
        let mut errors = [-1.0, 0.0, -1.0];
        for count in -1500..=1500 {
            let score = f64::from(count) / 100.0;
            let at = tilted.moments.at(score);
            let log_prior = log_pdf((at - prior.mean) / deviation) - deviation.ln();
            let mass = (trials.log_likelihood(at) + log_prior - tilted.log_mass).exp() * step;
            errors[0] += mass;
            errors[1] += mass * score;
            errors[2] += mass * score * score;
        }

        assert!(
            errors.iter().all(|error| error.abs() < 1e-3),
            "{trials:?} {prior:?} {errors:?}"
        );
    }
}

#[test]
fn a_process_is_its_prior_conditioned_on_one_site_at_a_time() {
    let mut random = random(2);
    let places: Vec<Place> = halton(2).take(15).collect();
    let sites: Vec<Site> = (0..10)
        .map(|_| Site {
            mean: random.random(),
            precision: random.random_range(0.1..30.0),
        })
        .collect();

    let kernel = Kernel::prior_mean(2);
    let embedded = kernel.embedded(&places);
    let mut means = [0.0; 15];
    let mut covariance = kernel.covariance(&embedded, &embedded);
    for (at, site) in sites.iter().enumerate() {
        let column = covariance.col_as_slice(at).to_vec();
        let variance = column[at] + site.precision.recip();
        let gap = site.mean - means[at];
        for i in 0..15 {
            means[i] += column[i] * gap / variance;
            for j in 0..15 {
                covariance[(i, j)] -= column[i] * column[j] / variance;
            }
        }
    }

    let process = Process::new(kernel, &places[..10], sites).unwrap();
    let marginals = process.predict(&Context::default(), &places).unwrap();
    for (at, found) in marginals.iter().enumerate() {
        let error = (found.mean - means[at]).abs() + (found.variance - covariance[(at, at)]).abs();
        assert!(error < 1e-9);
    }
}

#[test]
fn propagation_gives_the_posterior_of_two_points_and_its_evidence() {
    let context = Context::default();
    let places = vec![vec![0.4], vec![0.6]];
    let trials = [[10, 2], [6, 5]].map(|[runs, satisfied]| Trials { runs, satisfied });
    let kernel = Kernel::prior_mean(1);

    // The prior of the second probit, given the first.
    let embedded = kernel.embedded(&places);
    let prior = kernel.covariance(&embedded, &embedded);
    let variance = prior[(0, 0)];
    let slope = prior[(0, 1)] / variance;
    let residual = (variance - slope * prior[(0, 1)]).sqrt();

    // Two probits are few enough to sum over a grid.
    let mut cells = Vec::new();
    let mut masses = Vec::new();
    for place in grid(2, 121) {
        let first = 12.0 * place[0] - 6.0;
        let second = 12.0 * place[1] - 6.0;
        let prior = log_pdf(first / variance.sqrt()) + log_pdf((second - first * slope) / residual);
        let likelihood = trials[0].log_likelihood(first) + trials[1].log_likelihood(second);
        cells.push(vec![first, second]);
        masses.push((prior + likelihood).exp() * 0.01 / (variance.sqrt() * residual));
    }
    let total: f64 = masses.iter().sum();
    let weights: Vec<f64> = masses.iter().map(|mass| mass / total).collect();
    let exact = Spread::of(&cells, &weights);

    let fitted = propagate(&context, kernel, &places, &trials, vec![Site::VAGUE; 2]).unwrap();
    assert!((fitted.evidence - total.ln()).abs() < 0.005);
    let marginals = fitted.process.predict(&context, &places).unwrap();
    for (at, found) in marginals.iter().enumerate() {
        let of_mean = (found.mean - exact.mean[at]).abs();
        let of_variance = (found.variance - exact.covariance[at][at]).abs();
        assert!(of_mean + of_variance < 0.005);
    }
}

#[test]
fn the_gradient_is_the_slope_of_the_evidence() {
    let mut random = random(3);
    let places: Vec<Place> = halton(3).take(20).collect();
    let sites: Vec<Site> = (0..20)
        .map(|_| Site {
            mean: random.random(),
            precision: 9.0,
        })
        .collect();
    let scores: Vec<f64> = (0..10).map(|_| random.random_range(-1.0..1.0)).collect();
    let kernel = Kernel::prior_mean(3).with_scores(&scores);

    let process = Process::new(kernel.clone(), &places, sites.clone()).unwrap();
    for (score, slope) in process.gradient(&places).into_iter().enumerate() {
        let [above, below] = [1e-5, -1e-5].map(|step| {
            let moved = kernel.with_score_moved(score, step);
            Process::new(moved, &places, sites.clone()).unwrap()
        });
        let plain = (above.evidence - below.evidence) / 2e-5;
        assert!((slope - plain).abs() < 1e-4, "{score}: {slope} and {plain}");
    }
}

/// A steep edge at 0.7, from 640 runs of which ten are at each of some first points.
fn smoothed_edge(context: &Context, points: usize) -> Result<Surface> {
    let smoothing = Smoothing {
        points,
        runs: 10,
        budget: 640,
        tolerance: 0.0,
    };
    let mut sampler = coins(4, |x| cdf((x - 0.7) * 30.0));
    smoothing.run(context, &unit_range(), &mut sampler)
}

#[test]
fn adaptive_runs_go_to_a_steep_edge_and_narrow_its_band() {
    let context = Context::default();
    let even = smoothed_edge(&context, 64).unwrap();
    let adaptive = smoothed_edge(&context, 16).unwrap();
    assert_eq!([even.runs(), adaptive.runs()], [640, 640]);

    let mut near_the_edge = 0;
    for (point, observation) in adaptive.points.iter().zip(adaptive.observations()) {
        if (point[0] - 0.7).abs() < 0.1 {
            near_the_edge += observation.runs;
        }
    }
    assert!(near_the_edge > 400, "{near_the_edge}");

    let narrow = adaptive.max_half_width(&context).unwrap();
    assert!(narrow < 0.7 * even.max_half_width(&context).unwrap());
}

#[test]
fn a_cancelled_fit_is_not_taken_for_one_that_failed() {
    let context = Context::default();
    context.cancel();
    assert_eq!(smoothed_edge(&context, 16).err(), Some(Cancelled.into()));

    let moments = [-1.0, -2.0].map(Moments::of);
    assert!(nearness(&context, &[vec![0.0], vec![1.0]], &moments, Start::Scratch).is_err());
}

fn hill(x: f64, centre: f64, width: f64) -> f64 {
    (-((x - centre) / width).powi(2)).exp()
}

#[test]
fn a_search_finds_the_higher_of_two_hills() {
    let search = Optimization {
        evaluations: 24,
        runs: 100,
    };
    for seed in 0..3 {
        let mut tosses = coins(seed, |x| {
            0.5 * hill(x, 0.25, 0.2) + 0.8 * hill(x, 0.83, 0.07)
        });
        let best = search.probability(&Context::default(), &unit_range(), &mut |visits| {
            // As for a `bool` signal, the robustness gives no guidance.
            let outcomes = tosses(visits)?.into_iter().map(|verdicts| Outcomes {
                verdicts,
                robustness: Moments::of(f64::INFINITY),
            });
            Ok(outcomes.collect())
        });

        let best = best.unwrap().values;
        assert!((best[0] - 0.83).abs() < 0.02, "{best:?}");
    }
}

/// A narrow, slanted normal at (0.3, 0.7), on a floor that barely slopes towards it.
fn log_needle(place: &Place) -> f64 {
    let along = (place[0] - 0.3) / 0.004;
    let across = (place[1] - place[0] - 0.4) / 0.001;
    let square = along * along + across * across;
    (-square / 2.0).max(-40.0 - square.sqrt() / 100.0)
}

#[test]
fn importance_sampling_finds_a_needle_on_a_plain() {
    let particles = Particles::sample(2, 512, |places| Ok(places.iter().map(log_needle).collect()));
    let particles = particles.unwrap();
    let spread = Spread::of(&particles.places, &particles.weights(1.0));

    assert!((spread.mean[0] - 0.3).abs() < 4e-4, "{:?}", spread.mean);
    assert!((spread.mean[1] - 0.7).abs() < 4e-4, "{:?}", spread.mean);
    assert!((spread.deviation(0) / 0.004 - 1.0).abs() < 0.1);
}

#[test]
fn simulated_values_are_short_decimals_or_lie_on_the_grid() {
    let cases = [
        ([0.005, 0.3], Scale::Linear, None, 1.0 / 15.0, 0.02467),
        ([1e-6, 1.0], Scale::Log, None, 0.25, 3.1623e-5),
        ([0.123456789, 9.0], Scale::Linear, None, 0.0, 0.123456789),
        ([1.0, 10.0], Scale::Linear, Some(2.0), 0.4, 5.0),
    ];
    for (ends, scale, step, place, expected) in cases {
        let range = Range::new("x", ends, scale, step).unwrap();
        assert_eq!(range.value(place), expected);
    }
}
