//! Splitting, against probabilities that are known in closed form.

use serde_json::Value;

use crate::assert_has;
use crate::project::{Project, column, json_lines, number};

const POISSON: &str = "model poisson(rate = 2) {\n    species N = 0\n    0 -> N @ rate\n}\n";

fn estimate(script: &str) -> Value {
    Project::new(&[]).results_with(script, &[]).remove(0)
}

/// The chance that a Poisson count is in some range.
fn poisson(mean: f64, counts: std::ops::Range<i32>) -> f64 {
    let factorial = |count| (1..=count).map(f64::from).product::<f64>();
    counts
        .map(|count| (-mean).exp() * mean.powi(count) / factorial(count))
        .sum()
}

/// Within twice the interval's width, which is some four standard errors.
#[track_caller]
fn assert_near(result: &Value, exact: f64) {
    let [low, share, high] = ["low", "probability", "high"].map(|it| number(result, it));
    assert!(
        low < share && share < high && high < 1.51 * share,
        "{result}"
    );
    assert!(
        (share / exact).ln().abs() < (high / low).ln(),
        "{result} for {exact}"
    );
}

#[test]
fn a_count_that_climbs_too_far() {
    let found = estimate(&format!(
        "{POISSON}rare_probability(poisson, F[0, 1] N >= 11, relative_error: 0.5)"
    ));
    assert_near(&found, poisson(2.0, 11..40));
    // Plain runs would need some four million events for this.
    assert!(number(&found, "events") < 50_000.0, "{found}");
}

#[test]
fn a_count_that_stays_too_low_and_then_climbs() {
    let found = estimate(&format!(
        "{POISSON}rare_probability(poisson(20), N < 4 U[1, 1.05] N >= 4)"
    ));
    assert_near(&found, poisson(20.0, 0..4) - poisson(21.0, 0..4));
}

#[test]
fn a_label_that_must_hold_for_long_with_a_species_that_leads() {
    // The gate opens at the rate 1 and closes for good at the rate 12.
    let found = estimate(
        "model gate() {
    species Shut = 1, Open = 0
    let is_open = Open == 1
    Shut -> Open @ Shut
    Open -> 0 @ 12 * Open
}
rare_probability(gate, F[0, 0.5] G[0, 1] is_open)",
    );
    assert_near(&found, (1.0 - (-0.5f64).exp()) * (-12f64).exp());
}

#[test]
fn a_term_with_a_memory_and_a_rate_that_varies() {
    let found = estimate(
        "model m() {\n    species N = 0\n    0 -> N @ 20 * time\n}
rare_probability(m, F[0, 1.2] duration(N == 0) >= 1.1)",
    );
    assert_near(&found, (-12.1f64).exp());
}

#[test]
fn an_estimate_does_not_depend_on_the_engine_or_the_threads() {
    let script = format!("{POISSON}rare_probability(poisson, G[0, 1] N < 1, seed: 4)");
    let project = Project::new(&[]);
    let [one, other] = [["--threads", "1"], ["--engine", "interp"]]
        .map(|options| project.results_with(&script, &options).remove(0));
    assert_eq!(one["rows"], other["rows"]);
    assert_near(&one, (-2f64).exp());
}

#[test]
fn with_no_grip_there_is_a_warning_and_no_number() {
    let script = "model m() {\n    species Broken = 0\n    0 -> Broken @ 1e-9\n}
rare_probability(m, F[0, 1] Broken > 0)";
    let outcome = Project::new(&[]).run(script, &["--json"]);
    assert_has!(outcome.err, "splitting gets no grip");

    let found = &json_lines(&outcome.out)[0];
    for name in ["probability", "low", "high"] {
        assert!(column(found, name)[0].is_null(), "{found}");
    }
}

#[test]
fn probability_points_to_it_and_mistakes_are_named() {
    let project = Project::new(&[]);
    let plain = project.run(
        &format!("{POISSON}probability(poisson, F[0, 1] N >= 11)"),
        &[],
    );
    assert_has!(plain.out, "`rare_probability`");

    for (arguments, cause) in [
        ("F N > 9", "no horizon"),
        ("F[0, 1] N > 9, budget: 100", "`budget` must be from 20000"),
        ("F[0, 1] moving_average(N, 0.5) > 9", "cannot tell how near"),
    ] {
        let script = format!("{POISSON}rare_probability(poisson, {arguments})");
        assert_has!(project.error(&script), cause);
    }
}

const TWO: &str = "model two() {\n    species X = 0, Y = 0\n    0 -> X @ 10\n    0 -> Y @ 0.1\n}\n";

#[test]
fn every_route_to_an_event_counts_once() {
    let either = poisson(10.0, 29..80) + poisson(0.1, 4..20);
    for (formula, exact) in [
        ("F[0, 1] (X >= 29 or Y >= 4)", either),
        ("not (G[0, 1] X < 29 and G[0, 1] Y < 4)", either),
        ("F[0, 1] max(X - 25, Y) >= 4", either),
        ("F[0, 1] (Y >= 3 or Y >= 2)", poisson(0.1, 2..20)),
    ] {
        let found = estimate(&format!("{TWO}rare_probability(two, {formula})"));
        assert_near(&found, exact);
    }
}

#[test]
fn a_route_that_is_not_followed_leaves_no_interval() {
    for (formula, cause) in [
        (
            "F[0, 1] (Y >= 2 or Y < 0), budget: 40000",
            "one of the routes",
        ),
        ("F[0, 1] (Y >= 2 or X > 20), budget: 20000", "the 2 routes"),
        (
            "G[0.5, 1] (Y >= 1 or X > 9), budget: 20000",
            "a choice open",
        ),
    ] {
        let script = format!("{TWO}rare_probability(two, {formula})");
        let outcome = Project::new(&[]).run(&script, &["--json"]);
        assert_has!(outcome.err, cause);

        let found = &json_lines(&outcome.out)[0];
        assert!(number(found, "probability") > 0.0, "{found}");
        assert!(column(found, "low")[0].is_null(), "{found}");
    }
}
