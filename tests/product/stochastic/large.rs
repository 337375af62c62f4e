//! Networks of many reactions, and runs of many events.

use serde_json::Value;

use super::dynamics::assert_mean;
use super::simulating::assert_estimates;
use crate::assert_has;
use crate::project::{Project, number, numbers};

fn results(script: &str) -> Vec<Value> {
    Project::new(&[]).results(script)
}

/// A model with some entries for each of some indices, and some more.
fn model(count: usize, entries: impl Fn(usize) -> String, more: &str) -> String {
    let entries = String::from_iter((0..count).map(|index| entries(index) + "\n"));
    format!("model m() {{\n{entries}{more}\n}}\n")
}

#[test]
fn a_molecule_moves_down_a_long_chain_as_a_poisson_process_does() {
    // As a statement, this is far past the limit on tokens.
    let link = |it| format!("species X{0} = 0\nX{it} -> X{0} @ X{it}", it + 1);
    let chain = model(1500, link, "species X0 = 1");
    let found = results(&format!("{chain}probability(m, F[3, 3] X2 == 1)"));
    assert_estimates(&found[0], 4.5 * (-3f64).exp());
}

#[test]
fn slow_reactions_keep_their_rates_beside_one_that_is_far_faster() {
    let decay = |it| format!("species X{it} = 1\nX{it} -> Q @ 0.1 * X{it}");
    let fast = "species Q = 0, N = 0\nQ -> N @ 1e12 * Q";
    let runs = "simulate(m, duration: 5, runs: 300, every: 5)";
    let found = results(&format!(
        "{}moments({runs}, N, every: 5)",
        model(50, decay, fast)
    ));
    assert_mean(&found[0], "N", 50.0 * (1.0 - (-0.5f64).exp()));
}

#[test]
fn a_hub_is_shared_out_by_the_rates_that_read_it() {
    let sink = |it| {
        format!("species E{it} = {it}, P{it} = 0\nH + E{it} -> E{it} + P{it} @ mass_action(0.001)")
    };
    let hub = model(41, sink, "species H = 100");
    let runs = "simulate(m, duration: 1, runs: 300, every: 1)";
    let found = results(&format!("{hub}moments({runs}, [H, P0, P40], every: 1)"));

    let left = (-0.82f64).exp();
    assert_mean(&found[0], "H", 100.0 * left);
    assert_mean(&found[0], "P40", 100.0 * (1.0 - left) * 40.0 / 820.0);
    assert_eq!(numbers(&found[0], "P0.mean"), [0.0, 0.0]);
}

#[test]
fn a_large_network_has_doses_events_and_bursts() {
    let decay = |it| format!("species X{it} = 0\nX{it} -> 0 @ X{it}");
    let more = "species B = 0, N = 0\nat 1: X7 += 50\n0 -> geometric(3) B @ 2\nwhen X7 > 0: N += 1";
    let runs = "simulate(m, duration: 2, runs: 200, every: 2)";
    let found = results(&format!(
        "{}moments({runs}, [X7, B, N], every: 2)",
        model(40, decay, more)
    ));

    assert_mean(&found[0], "X7", 50.0 * (-1f64).exp());
    assert_mean(&found[0], "B", 12.0);
    assert_eq!(numbers(&found[0], "N.mean"), [0.0, 1.0]);
}

#[test]
fn a_wrong_rate_among_many_is_named() {
    let decay = |it| format!("species X{it} = 3\nX{it} -> 0 @ X{it}");
    let wrong = model(40, decay, "0 -> X0 @ X9 - 1.5");
    let error = Project::new(&[]).error(&format!("{wrong}probability(m, G[0, 99] X0 >= 0)"));
    assert_has!(error, "the rate of `0 -> X0` is -0.5", "X9 = 1");
}

const CROWD: &str = "model m() { species X = 2000, Y = 1, 0 -> X @ 2000, X -> 0 @ X }\n";

#[test]
fn a_long_run_has_the_robustness_of_its_trace() {
    let formulas = [
        "G[0, 80] X < 2150",
        "X > 1850 U[60, 80] X > 2090",
        "F[0, 50] G[0, 30] X / Y > 1880",
        "G[0, 79] (X > 2060 -> F[0, 1] X < 2020)",
    ];
    let mut script = format!("{CROWD}let run = simulate(m, duration: 80, runs: 1)\n");
    for formula in formulas {
        script += &format!("probability(m, {formula}, runs: 1)\nmonitor(run, {formula})\n");
    }

    for pair in Project::new(&[]).results_with(&script, &[]).chunks(2) {
        assert_eq!(
            number(&pair[0], "mean_robustness"),
            number(&pair[1], "robustness")
        );
    }
}

#[test]
fn a_run_stops_once_its_verdict_is_settled() {
    let found = results(&format!(
        "{CROWD}wald_test(m, F[0, 1e6] X > 2010, threshold: 0.5, margin: 0.2, max_events: 1e5)"
    ));
    assert_eq!(number(&found[0], "probability"), 1.0);
}

#[test]
fn a_model_that_explodes_is_stopped_with_no_limit_given() {
    let script = "model m() { species X = 1, X -> 2 X @ X }\nsimulate(m, 200, runs: 1, every: 50)";
    let outcome = Project::new(&[]).run(script, &[]);
    assert_has!(
        outcome.err,
        "would pass the limit of 1000000000 events",
        "`X -> 2 X`",
        "leap:"
    );
}
