//! `optimize`: where it finds the best values, and when it warns.

use super::*;

#[test]
fn optimize_finds_a_peak_inside_its_range_and_one_at_an_end() {
    let results = results(
        &Project::new(&[]),
        "optimize(decay(k in [0.05, 4]), not gone(1) and gone(2), goal: \"probability\", runs: 400)
         model arrivals(rate = 1) {\nspecies N = 0\n0 -> N @ rate\n}
         optimize(arrivals(rate in [0.5, 5]), G[0, 1] N < 4, evaluations: 12)",
    );

    // exp(-k) - exp(-2 k) peaks at ln 2, and the mean robustness is 4 - rate.
    assert!(
        (number(&results[0], "k") - 2f64.ln()).abs() < 0.15,
        "{}",
        results[0]
    );
    assert!((number(&results[0], "probability") - 0.25).abs() < 0.02);
    assert_eq!(column(&results[1], "rate"), json!([0.5]));
    assert!((number(&results[1], "mean_robustness") - 3.5).abs() < 0.15);
    assert_eq!(numbers(&results[1], "runs"), [1200.0]);
}

#[test]
fn optimize_finds_a_narrow_peak_just_inside_an_end() {
    // k exp(-k) is 0.09 at the end, and peaks at 0.368. One evaluation has a deviation of 0.05.
    let queries = (1..=4).map(|seed| {
        format!(
            "optimize(p(k in [0.1, 50]), F[1, 1] X == 1, goal: \"probability\", seed: {seed})\n"
        )
    });
    let script = arrivals(&String::from_iter(queries));

    let results = Project::new(&[]).results_with(&script, &[]);
    let peaks = Vec::from_iter(results.iter().map(|result| number(result, "k")));
    assert!(
        peaks.len() == 4 && peaks.iter().all(|k| k * (-k).exp() > 0.32),
        "{peaks:?}"
    );
}

#[test]
fn optimize_warns_only_of_an_answer_at_an_end() {
    let [low, high, inside] =
        ["G[0, 1] X < 4", "F[0, 1] X > 4", "F[9, 9] X == 20"].map(|formula| {
            warnings(&format!(
                "optimize(p(k in [0.1, 5]), {formula}, evaluations: 9)"
            ))
        });

    assert_has!(low, "`k` is best at an end", "widen the range");
    assert_has!(high, "`k` is best at an end", "widen the range");
    assert_eq!(inside, "");
}

#[test]
fn optimize_follows_robustness_where_no_run_holds() {
    // This holds with a chance of at most 0.77, and almost never 25% away from (640, 230).
    let target = "F[1, 1] (abs(X - 640) <= 40 and abs(Y - 230) <= 25)";
    let queries = (1..=2).map(|seed| {
        format!(
            "optimize(p(k in [20, 1000], j in [20, 1000]), {target}, goal: \"probability\", \
             runs: 40, seed: {seed})\n"
        )
    });

    for result in of_arrivals(&String::from_iter(queries)) {
        assert!((number(&result, "k") - 640.0).abs() < 20.0, "{result}");
        assert!((number(&result, "j") - 230.0).abs() < 15.0, "{result}");
    }
}

#[test]
fn optimize_finds_where_a_toggle_switch_stays_put() {
    let script = "model toggle(a = 20, kd = 10) {
            species A = 20, B = 0
            0 -> A @ a / (1 + (B / kd) ^ 2)
            0 -> B @ a / (1 + (A / kd) ^ 2)
            A -> 0 @ A
            B -> 0 @ B
        }
        let stays = G[0, 20] (A - B >= 3 and A <= 50)
        let best = optimize(toggle(a in [1, 200], kd in [0.5, 100]), stays, goal: \"probability\")
        probability(toggle(a: value(best, \"a\"), kd: value(best, \"kd\")), stays)";
    let result = &Project::new(&[]).results_with(script, &[])[0];
    assert!(number(result, "probability") > 0.95, "{result}");
}

#[test]
fn optimize_says_when_no_run_held_and_gives_the_nearest_values() {
    let query = "optimize(p(k in [1, 9]), F[0, 1] X > 99, goal: \"probability\", evaluations: 9)";
    assert_has!(
        warnings(query),
        "none of 900 runs satisfied",
        "came nearest"
    );
    assert!(number(&of_arrivals(query)[0], "k") > 8.0);
}

#[test]
fn optimize_finds_a_narrow_peak_far_from_a_broad_one() {
    let model = "model hills(k = 1) {
    species X = 0
    0 -> X @ 0.6 * exp(-((k - 3) / 2) ^ 2) + 2 * exp(-((k - 7.77) / 0.12) ^ 2)
}\n";
    for goal in ["F[0, 1] X > 0, goal: \"probability\"", "expected(X, at: 1)"] {
        let script = format!("{model}optimize(hills(k in [0, 10]), {goal}, linear: \"k\")");
        let result = &Project::new(&[]).results_with(&script, &[])[0];
        assert!((number(result, "k") - 7.77).abs() < 0.06, "{result}");
    }
}
