//! `expected` and `steady_state`, on models whose answers have closed forms.

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Project, column, number, numbers, rows};

/// X is Poisson, with the mean k (1 - exp(-t)). Waste counts the deaths, and so grows for ever.
const BIRTHS: &str = "model births(k = 10) {
    species X = 0, Waste = 0
    0 -> X @ k
    X -> Waste @ X
}
";

pub fn births(queries: &str) -> String {
    queries.lines().fold(BIRTHS.into(), |script, line| {
        script + line.trim_start() + "\n"
    })
}

fn results(queries: &str) -> Vec<Value> {
    Project::new(&[]).results_with(&births(queries), &[])
}

/// The one result of a script, and its warnings.
fn warned(script: &str) -> (Value, String) {
    let outcome = Project::new(&[]).run(script, &["--json"]);
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    (serde_json::from_str(&outcome.out).unwrap(), outcome.err)
}

/// Each row's interval holds its truth, and is no wider than a share of it.
fn assert_finds(result: &Value, truths: &[f64], share: f64) {
    assert_eq!(rows(result).len(), truths.len());
    for (row, truth) in rows(result).iter().zip(truths) {
        let [low, high] = ["low", "high"].map(|name| row[name].as_f64().unwrap());
        assert!(
            low < *truth && *truth < high && high - low < share * truth,
            "{truth}: {row}"
        );
    }
}

#[test]
fn a_mean_is_found_at_a_time_and_over_a_stretch() {
    let found = results(
        "expected(births, [X, X ^ 2, X == 6], at: 1, runs: 20000, confidence: 0.999)
         expected(births, X, total: 2, runs: 4000, confidence: 0.999)
         expected(births, X, average: [1, 3], runs: 4000, confidence: 0.999)",
    );

    let mean = 10.0 * (1.0 - (-1f64).exp());
    let exactly_six = mean.powi(6) * (-mean).exp() / 720.0;
    assert_finds(&found[0], &[mean, mean + mean * mean, exactly_six], 0.12);
    assert_eq!(column(&found[0], "term"), json!(["X", "X ^ 2", "X == 6"]));
    assert!((number(&found[0], "deviation") - mean.sqrt()).abs() < 0.05);

    assert_finds(&found[1], &[10.0 * (1.0 + (-2f64).exp())], 0.05);
    let average = 10.0 - 5.0 * ((-1f64).exp() - (-3f64).exp());
    assert_finds(&found[2], &[average], 0.05);
}

#[test]
fn terms_that_are_summed_as_runs_go_are_what_the_monitors_make_of_them() {
    // Beside a term with a memory, the monitors take both. A run has several thousand events.
    for when in ["at: 3", "total: [0.5, 3]", "average: 3"] {
        let found = Project::new(&[]).results(&births(&format!(
            "let term = if(X > 300, X, Waste / 7)
             expected(births(k: 500), term, {when}, runs: 4)
             expected(births(k: 500), [term, integral(X)], {when}, runs: 4)"
        )));
        for name in ["mean", "deviation"] {
            let [streamed, monitored] = [0, 1].map(|index| number(&found[index], name));
            assert!((streamed / monitored - 1.0).abs() < 1e-8, "{found:?}");
        }
    }
}

#[test]
fn means_do_not_depend_on_the_threads() {
    let script = births("expected(births, X, total: 1)\nsteady_state(births, X, runs: 9)");
    let [one, three] =
        ["1", "3"].map(|threads| Project::new(&[]).results_with(&script, &["--threads", threads]));
    assert_eq!(one, three);
}

#[test]
fn runs_that_go_side_by_side_give_what_they_give_alone() {
    let script = births(
        "expected(births, Waste, total: 3, runs: 200)
        expected(births, X, at: 0.1, runs: 200)
        probability(births, X < 12 U[2, 3] X > 8, runs: 200)
        probability(births, not (X < 12 U(2, 3] Waste > 14), runs: 200)
        probability(births, X < 12 U[1, 3] X > 8 and X < 12 U[2, 3] X > 8, runs: 200)",
    );
    let [native, plain] = ["native", "interp"].map(|engine| {
        Project::new(&[]).results_with(&script, &["--threads", "1", "--engine", engine])
    });
    assert_eq!(native, plain);
}

#[test]
fn a_condition_that_never_held_still_has_an_interval() {
    let found = results("expected(births, X > 99, at: 1, runs: 100)");
    assert!((number(&found[0], "high") - 0.0362).abs() < 1e-4);
}

#[test]
fn a_mean_that_cannot_be_taken_is_refused_with_its_cause() {
    let cases = [
        ("expected(births, X)", "exactly one of `at:`"),
        ("expected(births, X, at: 1, total: 1)", "exactly one of"),
        ("expected(births, X, total: [2, 1])", "a later end"),
        ("expected(births, X, at: 1, runs: 1)", "2 or more `runs`"),
        ("expected(births, 1 / X, average: 1)", "infinite, NaN"),
        ("expected(births, F[0, 1] X > 1, at: 1)", "`probability`"),
        (
            "signal y: real\nexpected(births, y, at: 1)",
            "not a species",
        ),
        ("steady_state(births, integral(X))", "the present state"),
    ];
    for (query, cause) in cases {
        assert_has!(Project::new(&[]).error(&births(query)), cause);
    }
}

#[test]
fn a_steady_state_forgets_its_start_and_ignores_what_does_not_drive_it() {
    let script = births("steady_state(births, [X, X == 10], runs: 30, confidence: 0.999)");
    let (found, warnings) = warned(&script.replace("X = 0", "X = 3000"));

    assert_finds(&found, &[10.0, 0.12511], 0.15);
    assert!((number(&found, "deviation") - 10f64.sqrt()).abs() < 0.1);
    assert_eq!(column(&found, "settled"), json!([true, true]));
    assert_eq!(warnings, "");
}

const GENE: &str = "model gene(flip = 1) {
    species On = 0, X = 0
    0 -> On @ flip * (1 - On)
    On -> 0 @ flip
    0 -> X @ 1 + 2 * On
    X -> 0 @ X
}
";

#[test]
fn runs_grow_until_they_outlast_a_slow_switch() {
    let query = "steady_state(gene(flip: 0.002), X, runs: 20, confidence: 0.999)";
    let (found, warnings) = warned(&format!("{GENE}{query}"));
    assert_finds(&found, &[2.0], 0.25);
    assert_eq!(warnings, "");
}

#[test]
fn a_model_that_has_not_settled_says_why() {
    let cases = [
        (
            BIRTHS,
            "births, Waste, max_events: 5000",
            "`Waste` still rises",
        ),
        (
            BIRTHS,
            "births, X, duration: 2",
            "by time 2: `X` still rises",
        ),
        (GENE, "gene(flip: 0.01), X, duration: 200", "`X` lingers"),
        (
            GENE,
            "gene(flip: 1e-12), X, max_events: 5000",
            "`On` can change",
        ),
    ];
    for (model, arguments, cause) in cases {
        let (found, warnings) = warned(&format!("{model}steady_state({arguments}, runs: 30)"));
        assert_has!(warnings, "has not settled", cause);
        assert_eq!(column(&found, "settled"), json!([false]));
    }
}

#[test]
fn absorbing_states_are_steady_only_if_they_agree() {
    let walk = "model walk() {
        species A = 3, B = 7
        A + B -> 2 A @ A * B
        A + B -> 2 B @ A * B
    }\n";
    let (found, warnings) = warned(&format!("{walk}steady_state(walk, A, runs: 2000)"));
    assert_has!(warnings, "stop for good at different values of `A`");
    assert!((number(&found, "mean") - 3.0).abs() < 0.4, "{found}");

    let extinct = births("steady_state(births(k: 0), X)").replace("X = 0", "X = 50");
    let (found, warnings) = warned(&extinct);
    assert_eq!(numbers(&found, "high"), [0.0]);
    assert_eq!(warnings, "");
}
