//! Doses, events, bursts and rates that vary with time, against closed forms. Each script runs on
//! both engines, which must give the same runs.

use std::f64::consts::PI;

use serde_json::Value;

use super::simulating::assert_estimates;
use crate::assert_has;
use crate::project::{Project, number, numbers};

fn results(script: &str) -> Vec<Value> {
    Project::new(&[]).results(script)
}

/// That of a result of `moments` at its last time, within four standard errors.
#[track_caller]
pub fn assert_mean(result: &Value, signal: &str, exact: f64) {
    let last = |name: &str| *numbers(result, name).last().unwrap();
    let mean = last(&format!("{signal}.mean"));
    let error = last(&format!("{signal}.deviation")) / last("traces").sqrt();
    assert!(
        (mean - exact).abs() <= 4.0 * error,
        "{mean} for {exact}, with an error of {error}"
    );
}

#[track_caller]
fn assert_deviation(result: &Value, signal: &str, exact: f64) {
    let found = *numbers(result, &format!("{signal}.deviation"))
        .last()
        .unwrap();
    assert!((found / exact - 1.0).abs() < 0.08, "{found} for {exact}");
}

/// The moments of `X` at a time, in a model with some entries.
fn moments_at(entries: &str, time: f64) -> Value {
    let runs = format!("simulate(m, duration: {time}, runs: 2000, every: {time})");
    let script = format!("model m() {{\n{entries}\n}}\nmoments({runs}, X, every: {time})");
    results(&script).remove(0)
}

#[test]
fn arrivals_at_any_rate_are_poisson_with_its_integral_as_their_mean() {
    let cases = [
        ("2 + 2 * sin(time)", 5.0, 12.0 - 2.0 * 5f64.cos()),
        ("30 * exp(-3 * time)", 4.0, 10.0 * (1.0 - (-12f64).exp())),
        ("time^2", 3.0, 9.0),
        (
            "if(time < 1, 0, 4) + if(2 <= time <= 2.5, 10, 0)",
            3.0,
            13.0,
        ),
        ("floor(time)", 4.5, 8.0),
        ("if(sin(time) > 0.5, 3, 0)", 2.0 * PI, 2.0 * PI),
        ("time - 2 * floor(time / 2)", 6.0, 6.0),
        ("if(time > 1, sqrt(time - 1), 0)", 5.0, 16.0 / 3.0),
        ("4 * hill(time, 1, 2)", 3.0, 4.0 * (3.0 - 3f64.atan())),
        // A pulse that a grid of times would step over.
        (
            "5000 * exp(-((time - 700) / 0.001)^2)",
            1000.0,
            5.0 * PI.sqrt(),
        ),
    ];
    for (rate, time, mean) in cases {
        let found = moments_at(&format!("species X = 0\n0 -> X @ {rate}"), time);
        assert_mean(&found, "X", mean);
        assert_deviation(&found, "X", mean.sqrt());
    }
}

#[test]
fn a_rate_may_mix_the_counts_with_the_time() {
    // Each molecule outlasts the time 2 with this chance, however the rate is written.
    let survival = (-1.0f64).exp();
    for rate in [
        "mass_action(time / 2)",
        "X * (time + 1) / 2 - X / 2",
        "sqrt(X^2 * time^2) / 2",
    ] {
        let found = moments_at(&format!("species X = 20\nX -> 0 @ {rate}"), 2.0);
        assert_mean(&found, "X", 20.0 * survival);
        assert_deviation(&found, "X", (20.0 * survival * (1.0 - survival)).sqrt());
    }

    // The first arrival comes at the rate 1 from time 0, and the second from time 1.
    let found = results(
        "model m() { species X = 0, 0 -> X @ if(time > X, 1, 0) }
probability(m, F[0, 2] X >= 2, runs: 4000)",
    );
    let e = (-1.0f64).exp();
    assert_estimates(&found[0], (1.0 - e) * (1.0 - e) + e - 2.0 * e * e);
}

#[test]
fn doses_come_at_their_times() {
    let found = results(
        "model m(first = 0.1, dose = 5) {
    species A = 0, B = 0, C = 0, D = 0
    at first every 0.1 times 3: A += dose
    at 0 every 0.2 until 0.4: B += 1, C = B
    at [0.2, 0.6]: D += 10
    at 0.2: D -= 3
}
moments(simulate(m, duration: 0.6, runs: 1), [A, B, C, D], every: 0.1)
moments(simulate(m(first: 0.5, dose: 2), duration: 0.6, runs: 1, every: 0.1), A, every: 0.1)
probability(m, G[0, 0.3) A < 15 and F[0.3, 0.3] A == 15, runs: 2)",
    );
    let expected = [
        ("A.mean", [0, 5, 10, 15, 15, 15, 15]),
        ("B.mean", [1, 1, 2, 2, 3, 3, 3]),
        ("C.mean", [0, 0, 1, 1, 2, 2, 2]),
        ("D.mean", [0, 0, 7, 7, 7, 7, 17]),
    ];
    for (name, values) in expected {
        assert_eq!(numbers(&found[0], name), values.map(f64::from), "{name}");
    }
    assert_eq!(numbers(&found[1], "A.mean")[4..], [0.0, 2.0, 4.0]);
    assert_eq!(number(&found[2], "probability"), 1.0);
}

#[test]
fn a_range_of_doses_takes_whole_ones() {
    let found = Project::new(&[]).results_with(
        "model m(dose = 1) { species X = 0, X -> 0 @ X, at 0: X += dose }
smooth(m(dose in [1, 6]), G[0, 1] X > 0, runs: 20)",
        &[],
    );
    assert_eq!(numbers(&found[0], "dose"), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
}

#[test]
fn stopping_for_an_event_does_not_bias_the_waits() {
    let found = moments_at(
        "species X = 0, N = 0\n0 -> X @ 1\nat 0 every 0.25: N += 1",
        3.0,
    );
    assert_mean(&found, "X", 3.0);

    let found = moments_at(
        "species X = 0\nX -> 0 @ X\nat 0 every 1 times 3: X += 10",
        3.0,
    );
    let left: f64 = [1.0, 2.0, 3.0]
        .iter()
        .map(|age: &f64| 10.0 * (-age).exp())
        .sum();
    assert_mean(&found, "X", left);
}

#[test]
fn an_event_happens_each_time_that_its_condition_turns_true() {
    let found = results(
        "model m(k = 5) {
    species X = 0, Resets = 0, Late = 0, Start = 0
    0 -> X @ k
    when X >= 3: X = 0, Resets += 1
    when Resets >= 2: k = 0
    when time >= 1.5: Late += 1
    when X == 0 and Resets == 0: Start += 1
}
probability(m, F[0, 1] Resets == 2, runs: 4000)
probability(m, Start == 1 and G[0, 20] (X <= 3 and Resets <= 2) and F[0, 20] X == 3, runs: 50)
probability(m, G[0, 1.5) Late == 0 and G[1.5, 20] Late == 1 and F[0, 20] k == 0, runs: 50)",
    );
    let below_six: f64 = [1.0, 5.0, 12.5, 125.0 / 6.0, 625.0 / 24.0, 3125.0 / 120.0]
        .iter()
        .sum();
    assert_estimates(&found[0], 1.0 - (-5.0f64).exp() * below_six);
    assert_eq!(number(&found[1], "probability"), 1.0);
    assert_eq!(number(&found[2], "probability"), 1.0);
}

#[test]
fn an_event_can_start_a_timer() {
    let found = results(
        "model m(due = 1e9) {
    species A = 0, B = 0
    0 -> A @ 1 - A
    when A == 1: due = time + 2
    when time >= due: B += 1
}
probability(m, F[0, 3] B == 1, runs: 4000)",
    );
    assert_estimates(&found[0], 1.0 - (-1.0f64).exp());
}

#[test]
fn bursts_have_their_moments() {
    // Bursts at the rate 3 with a size of this mean and mean square.
    let cases = [
        ("geometric(4) X", 4.0, 36.0),
        ("X + geometric(1) X", 2.0, 6.0),
        ("poisson(40) X", 40.0, 1640.0),
        ("binomial(10, 0.5) X", 5.0, 27.5),
        ("poisson(geometric(2)) X", 2.0, 12.0),
        ("(1 + 2) X", 3.0, 9.0f64),
    ];
    for (products, mean, square) in cases {
        for rate in ["3", "6 * time"] {
            let found = moments_at(&format!("species X = 0\n0 -> {products} @ {rate}"), 1.0);
            assert_mean(&found, "X", 3.0 * mean);
            assert_deviation(&found, "X", (3.0 * square).sqrt());
        }
    }

    let found = moments_at("species X = 400\nat 1 every 1: X = binomial(X, 0.5)", 2.0);
    assert_mean(&found, "X", 100.0);
    assert_deviation(&found, "X", 75f64.sqrt());
}

#[test]
fn a_run_has_rows_only_for_its_events_and_is_the_same_in_any_query() {
    let project = Project::new(&[]);
    let found = project.results(
        "model m() {
    species X = 0, Y = 0
    let day = sin(time) > 0
    0 -> X @ 1 + cos(3 * time)
    0 -> Y + poisson(2) Y @ if(day, 1, 0)
}
let runs = simulate(m, duration: 20, runs: 200)
count(where(runs, F[0, 5] X >= 6))
probability(m, F[0, 5] X >= 6, runs: 200)
probability(m, G[1e-9, 3.14] day and G[3.15, 6.28] not day, runs: 5)
model n() { species Z = 0, 0 -> Z @ 1 + cos(3 * time) }
summary(simulate(n, duration: 20, runs: 1))",
    );
    let kept = number(&found[0], "value");
    assert_eq!(kept / 200.0, number(&found[1], "probability"));
    assert_eq!(number(&found[2], "probability"), 1.0);
    // There is also a row at the start, and one at the end.
    assert_eq!(number(&found[3], "samples"), number(&found[3], "max") + 2.0);
}

#[test]
fn a_run_that_goes_wrong_says_where_and_why() {
    let cases = [
        ("0 -> X @ sin(time)", "the rate of `0 -> X` is -"),
        ("0 -> X @ 5 * sqrt(2 - time)", "the rate of `0 -> X` is NaN"),
        ("0 -> X @ 1 / (2 - time)^2 / (1 + X)^9", "has no bound"),
        (
            "at 1: X -= 2",
            "`at 1` would take `X` to -1 in the state X = 1 (run 0, time 1)",
        ),
        ("at 1: X = X / 2", "a count is a whole number"),
        ("0 -> (0.5) X @ 9", "a count is a whole number"),
        ("0 -> geometric(-2) X @ 9", "would take `X` to NaN"),
        (
            "at 1: X = binomial(X, 2)",
            "`binomial(1, 2)` cannot be drawn",
        ),
        ("at -1: X = 0", "comes to -1"),
        ("at 0 every 0: X = 0", "the period of `at 0 every 0` is 0"),
        ("at 0 every 1e-9: X = 0", "mostly by the model's events"),
        (
            "when X == 1: X = 0\nwhen X == 0: X = 1",
            "set each other off",
        ),
        ("when time - time > 0: X = 0", "cannot be found"),
    ];
    for (entries, message) in cases {
        let script = format!(
            "model m() {{\nspecies X = 1\n{entries}\n}}\nsimulate(m, 10, runs: 3, max_events: 5000)"
        );
        assert_has!(Project::new(&[]).error(&script), message);
    }
}
