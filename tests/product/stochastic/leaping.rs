//! Tau-leaping against closed forms. Few enough events are allowed that exact runs would fail.

use serde_json::Value;

use super::dynamics::assert_mean;
use super::simulating::assert_estimates;
use crate::assert_has;
use crate::project::{Project, number, numbers};

const LEAP: &str = "leap: 0.03, max_events: 5000";

fn results(entries: &str, queries: &str) -> Vec<Value> {
    Project::new(&[]).results(&format!("model m(k = 1) {{\n{entries}\n}}\n{queries}"))
}

fn moments_at(entries: &str, time: f64) -> Value {
    let runs = format!("simulate(m, duration: {time}, runs: 400, every: {time}, {LEAP})");
    results(entries, &format!("moments({runs}, X, every: {time})")).remove(0)
}

#[test]
fn a_decay_has_its_mean_and_its_tail() {
    let decay = "species X = 1e5\nX -> 0 @ k * X";
    assert_mean(&moments_at(decay, 1.0), "X", 1e5 * (-1f64).exp());

    // The count at time 1 has a mean of 36,787.9 and a deviation of 152.5. The run goes on after it.
    let query = format!("probability(m, F[0, 1] X <= 36940 and G[0, 2] X > 0, runs: 300, {LEAP})");
    assert_estimates(&results(decay, &query)[0], 0.8415);
}

#[test]
fn a_balance_keeps_its_variance() {
    let found = moments_at("species X = 1e5\n0 -> X @ 1e5\nX -> 0 @ X", 3.0);
    assert_mean(&found, "X", 1e5);
    let deviation = numbers(&found, "X.deviation")[1];
    assert!(
        (deviation / 1e5f64.sqrt() - 1.0).abs() < 0.12,
        "{deviation}"
    );
}

#[test]
fn the_last_molecules_go_one_by_one() {
    let query = format!("probability(m, F[0, 12] X == 0, runs: 100, {LEAP})");
    let found = results("species X = 1e5\nX -> 0 @ k * X", &query);
    assert_estimates(&found[0], (-1e5 * (-12f64).exp()).exp());
}

#[test]
fn a_rare_switch_and_a_dose_come_between_leaps() {
    let switch = "species X = 0, On = 1\n0 -> X @ 1e5 * On\nOn -> 0 @ On";
    let runs = "simulate(m, duration: 1, runs: 100, every: 1, leap: 0.1, max_events: 5000)";
    let found = results(switch, &format!("moments({runs}, X, every: 1)"));
    assert_mean(&found[0], "X", 1e5 * (1.0 - (-1f64).exp()));

    let dose = "species X = 0\nX -> 0 @ X\nat 0.5: X += 1e5";
    let runs = "simulate(m, duration: 1, runs: 100, every: 1, leap: 0.03, max_events: 1000)";
    let found = results(dose, &format!("moments({runs}, X, every: 1)"));
    assert_mean(&found[0], "X", 1e5 * (-0.5f64).exp());
}

#[test]
fn no_count_is_negative_at_the_longest_leaps() {
    let entries = "species A = 500, B = 400\n2 A + B -> 0 @ mass_action(1)\nB -> 0 @ 1000";
    let query = "probability(m, G[0, 9] (A >= 0 and B >= 0), runs: 30, leap: 0.99)";
    assert_eq!(number(&results(entries, query)[0], "probability"), 1.0);
}

#[test]
fn every_query_can_leap() {
    let queries = [
        "wald_test(m, half, 0.5, margin: 0.3",
        "bayes_test(m, half, 0.5",
        "expected(m, X, at: 1, runs: 5",
        "steady_state(m, X, runs: 3, duration: 2",
        "smooth(m(k in [0.5, 1]), half, points: 4, runs: 2",
        "optimize(m(k in [0.5, 1]), half, evaluations: 3, runs: 2",
        "infer(m(k in [0.5, 1]), half, simulate(m, 1, runs: 2, every: 0.5, leap: 0.1), points: 6, runs: 4",
    ];
    let queries = queries.map(|query| format!("{query}, {LEAP})\n")).concat();
    let script = format!("let half = F[0, 1] X < 5e4\n{queries}");
    assert_eq!(results("species X = 1e5\nX -> 0 @ k * X", &script).len(), 7);
}

#[test]
fn an_explosion_ends_at_the_limit_on_counts() {
    let script = "model m() { species X = 1, X -> 2 X @ X }\nsimulate(m, 99, runs: 1, leap: 0.1)";
    assert_has!(
        Project::new(&[]).error(script),
        "`X` grows past the limit",
        "explodes"
    );
}
