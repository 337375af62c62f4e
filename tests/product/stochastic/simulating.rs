//! Stochastic models, against answers that are known in closed form.

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Project, column, number, numbers};

const POISSON: &str = "model poisson(rate = 2) {\n    species N = 0\n    0 -> N @ rate\n}\n";

fn results(script: &str) -> Vec<Value> {
    Project::new(&[]).results(&format!("{POISSON}{script}"))
}

fn error(script: &str) -> String {
    Project::new(&[]).error(&format!("{POISSON}{script}"))
}

/// Within four standard errors.
#[track_caller]
pub fn assert_estimates(result: &Value, exact: f64) {
    let allowed = 4.0 * (exact * (1.0 - exact) / number(result, "runs")).sqrt();
    assert!(
        (number(result, "probability") - exact).abs() <= allowed,
        "{result} for {exact}"
    );
}

/// The chance that a Poisson count is below 4.
fn below_four(mean: f64) -> f64 {
    (-mean).exp() * (1.0 + mean + mean.powi(2) / 2.0 + mean.powi(3) / 6.0)
}

#[test]
fn a_poisson_process_has_its_probabilities_and_robustness() {
    let found = results(
        "probability(poisson, G[0, 1] N < 4, runs: 4000)
probability(poisson(3), N < 4 U[1, 2] N >= 4, runs: 4000)
probability(poisson, G N < 4, duration: 1.5, runs: 1000)
probability(poisson, shift(N, 1) / (N + 1) < 4, runs: 1000)",
    );
    let exact = [
        below_four(2.0),
        below_four(3.0) - below_four(6.0),
        below_four(3.0),
        below_four(2.0),
    ];
    found
        .iter()
        .zip(exact)
        .for_each(|(result, exact)| assert_estimates(result, exact));
    let [p, low, high, mean, if_true, if_false] = [
        "probability",
        "low",
        "high",
        "mean_robustness",
        "mean_if_true",
        "mean_if_false",
    ]
    .map(|name| number(&found[0], name));
    assert!(low < p && p < high && (mean - 2.0).abs() < 0.09 && if_false < 0.0 && if_true > 1.0);
    assert!((p * if_true + (1.0 - p) * if_false - mean).abs() < 1e-9);
}

#[test]
fn reactions_need_their_reactants_and_dead_states_last() {
    let found = results(
        "model pairs(n = 3) { species A = n, 2 A -> 0 @ mass_action(1) }
model eager() {
    const species C = 2
    species A = 1, B = 0
    C + A -> B @ C
}
probability(pairs, F[0.5, 0.5] A == 1, runs: 2000)
probability(pairs(n: 1), G[0, 1e6] A == 1, runs: 10)
probability(eager, F[1, 1] B == 1, runs: 2000)
probability(eager, G[0, 100] (A >= 0 and B <= 1 and C == 2), runs: 100)",
    );
    let exact = [1.0 - (-1.5f64).exp(), 1.0, 1.0 - (-2f64).exp(), 1.0];
    found
        .iter()
        .zip(exact)
        .for_each(|(result, exact)| assert_estimates(result, exact));
}

#[test]
fn a_jump_shorter_than_a_tick_is_seen() {
    let model = "model flash() { species A = 1, B = 0, A -> B @ 1, B -> 0 @ 1e30 }\n";
    assert_estimates(
        &results(&format!(
            "{model}probability(flash, F[0, 100] B == 1, runs: 100)"
        ))[0],
        1.0,
    );
}

#[test]
fn a_seed_gives_the_same_runs_on_any_threads_and_in_any_query() {
    let script = format!(
        "{POISSON}let p = F[0, 3] (N > 5 and moving_average(N, 1) > 4.5)
value(probability(poisson, p, runs: 700, seed: 5), \"probability\") * 700
count(where(simulate(poisson, duration: 3, runs: 700, seed: 5), p))
probability(poisson, G[0, 1] N / 3 < 1, tolerance: 0.03)
probability(poisson, G[0, 1] N / 3 < 1, tolerance: 0.03, seed: 1)
wald_test(poisson, p, threshold: 0.4)"
    );
    let project = Project::new(&[]);
    let found = project.results_with(&script, &["--threads", "1"]);
    assert_eq!(found, project.results_with(&script, &["--threads", "5"]));
    assert_eq!(
        number(&found[0], "value").round(),
        number(&found[1], "value")
    );
    assert_ne!(found[2], found[3]);
}

#[test]
fn a_precision_decides_the_runs() {
    let found = results(
        "probability(poisson, G[0, 1] N < 2, tolerance: 0.02, confidence: 0.99)
probability(poisson, G[0, 1] N < 0, tolerance: 0.005)",
    );
    for (result, (tolerance, runs)) in found
        .iter()
        .zip([(0.02, 3800.0..4500.0), (0.005, 735.0..2200.0)])
    {
        let [p, low, high] = ["probability", "low", "high"].map(|name| number(result, name));
        assert!(
            p - low <= tolerance && high - p <= tolerance && runs.contains(&number(result, "runs")),
            "{result}"
        );
    }
}

#[test]
fn a_histogram_counts_each_run_once() {
    let found = results(
        "let few = probability(poisson, G[0, 1] N < 4, runs: 2000)\nfew\nhistogram(few)
histogram(probability(poisson, true, runs: 7))",
    );
    let [from, runs, satisfying] =
        ["low", "runs", "satisfied"].map(|name| numbers(&found[1], name));
    let total: f64 = from
        .iter()
        .zip(&runs)
        .map(|(robustness, runs)| robustness * runs)
        .sum();
    assert_eq!(
        (runs.iter().sum::<f64>(), total / 2000.0),
        (2000.0, number(&found[0], "mean_robustness"))
    );
    assert_eq!(
        satisfying.iter().sum::<f64>() / 2000.0,
        number(&found[0], "probability")
    );
    assert_eq!(
        found[2]["rows"],
        json!([{"low": "inf", "high": "inf", "runs": 7, "satisfied": 7}])
    );
}

#[test]
fn sequential_tests_stop_at_the_run_that_decides() {
    let found = results(
        "wald_test(poisson, G[0, 1] N >= 0, threshold: 0.5, margin: 0.1, alpha: 0.001)
wald_test(poisson, G[0, 1] N < 0, threshold: 0.5, margin: 0.1, beta: 0.1)
bayes_test(poisson, G[0, 1] N >= 0, threshold: 0.5)
bayes_test(poisson, G[0, 1] N < 4, threshold: 0.95, prior_true: 9)
wald_test(poisson, G[0, 1] N < 4, threshold: 0.857, max_runs: 20)",
    );
    let verdicts: Value = found
        .iter()
        .map(|result| column(result, "exceeds")[0].clone())
        .collect();
    assert_eq!(verdicts, json!([true, false, true, false, null]));
    // Each run multiplies the ratio by 1.5. After n true runs the Bayes factor is 2^(n + 1) - 1.
    assert_eq!(
        [0, 1, 2, 4].map(|query| number(&found[query], "runs")),
        [18.0, 6.0, 6.0, 20.0]
    );
}

#[test]
fn immigration_and_death_has_poisson_moments() {
    let found = results(
        "model cells() { species X = 0, 0 -> X @ 10, X -> 0 @ 0.5 * X }
moments(simulate(cells, duration: 4, runs: 1000, every: 1), X)",
    );
    let [time, mean, sd] = ["time", "X.mean", "X.deviation"].map(|name| numbers(&found[0], name));
    assert_eq!(time, [0.0, 1.0, 2.0, 3.0, 4.0]);
    for row in 0..5 {
        let exact = 20.0 * (1.0 - (-0.5 * time[row]).exp());
        assert!(
            (mean[row] - exact).abs() <= 4.0 * (exact / 1000.0).sqrt(),
            "{mean:?}"
        );
        assert!(
            (sd[row] - exact.sqrt()).abs() <= 0.1 * exact.sqrt(),
            "{sd:?}"
        );
    }
}

#[test]
fn sampling_long_runs_keeps_the_state_at_each_sample_and_at_the_end() {
    let found = results(
        "let all = simulate(poisson(1000), duration: 5, runs: 3)
let some = simulate(poisson(1000), duration: 5, runs: 3, every: 0.3)
moments(all, N, every: 0.3)\nmoments(some, N, every: 0.3)
monitor(all, final(N) > 0)\nmonitor(some, final(N) > 0)",
    );
    assert_eq!((&found[0], &found[2]), (&found[1], &found[3]));
}

#[test]
fn moments_cover_the_traces_that_last_so_long() {
    let project = Project::new(&[("t.csv", "run,t,x\na,0,1\na,1,5\nb,10,3\nb,11.5,7\nb,12,9\n")]);
    let found =
        project.results("signal x: real\nmoments(load(\"t.csv\", id: 1), [x, 2 * x], every: 1)");
    assert_eq!(column(&found[0], "traces"), json!([2, 2, 1]));
    assert_eq!(column(&found[0], "2 * x.mean"), json!([4, 8, 18]));
    assert_eq!(
        column(&found[0], "x.deviation"),
        json!([2f64.sqrt(), 2f64.sqrt(), null])
    );
}

/// The error of a run of a model that has one reaction.
fn failure(reaction: &str) -> String {
    error(&format!(
        "model m() {{ species A = 3, B = 0, {reaction} }}\nprobability(m, G[0, 99] A > 0, max_events: 500)"
    ))
}

#[test]
fn a_run_that_goes_wrong_names_its_reaction_and_state() {
    assert_has!(
        failure("A -> B @ A - 1.5"),
        "the rate of `A -> B` is -0.5 in the state A = 1, B = 2 (run 0"
    );
    assert_has!(
        failure("A -> B @ max(1, sqrt(A - 3))"),
        "`A -> B` is NaN in the state A = 2, B = 1"
    );
    assert_has!(failure("A -> B @ 1 / B"), "`A -> B` is inf");
    assert_has!(
        failure("A -> 2 A @ A ^ 2"),
        "limit of 500 events",
        "`A -> 2 A` in the state A = 504"
    );
}

#[test]
fn mistakes_name_their_cause() {
    let cases = [
        ("probability(poisson, F N > 1)", "has no horizon"),
        (
            "signal x: real\nprobability(poisson, x > 1)",
            "`x` is not a species of `poisson`",
        ),
        ("probability(poisson(rat: 1), N > 1)", "did you mean `rate`"),
        (
            "probability(poisson(rate in [1, 2]), N > 1)",
            "needs one value of `rate`",
        ),
        ("probability(poisson, F[0, 1] N / N > 1)", "NaN"),
        (
            "probability(poisson, N > 1, runs: 1e10)",
            "limit of 1000000000 runs",
        ),
        (
            "probability(poisson, F[0, 1] N > 1, tolerance: 1e-6)",
            "needs more than the limit",
        ),
        (
            "probability(poisson, N > 1, runs: 9, tolerance: 0.1)",
            "not both",
        ),
        (
            "probability(poisson, N > 1, confidence: 95)",
            "above 0 and below 1",
        ),
        ("wald_test(poisson, N > 1, 0.995)", "smaller `margin:`"),
        (
            "bayes_test(poisson, N > 1, 0.9, prior_false: 1e6)",
            "no chance",
        ),
        (
            "simulate(poisson, duration: 1, every: 1e-9)",
            "times and counts",
        ),
        ("monitor(poisson, N > 1)", "`simulate("),
        (
            "histogram(summary(simulate(poisson, 1)))",
            "a result of `probability`",
        ),
        (
            "model m(k) { species A = 1 }\nsimulate(m, 1)",
            "needs a value for `k`",
        ),
        (
            "model m() { species A = 0.5 }\nsimulate(m, 1)",
            "cannot start at 0.5",
        ),
        (
            "model m() { species A = 1, A -> B @ 1 }",
            "`B` is not a species of `m`",
        ),
        (
            "model m() { species A = 1, A -> 0 @ N }",
            "`N` is not a species of `m`",
        ),
        (
            "model m() { species A = 1, A -> 0 @ deriv(A) }",
            "present state",
        ),
        (
            "model m() { species A = 1, 1.5 A -> 0 @ 1 }",
            "whole number",
        ),
        ("model m(A = 1) { species A = 1 }", "already has a `A`"),
        ("model m { species A = 1 }\nA", "followed by `(` or `from`"),
        ("model m(k: 1) { species A = 1 }", "default follows `=`"),
        ("model m() { species A, B = 1 }", "no initial count"),
        (
            "model m() {\n species A = 1\n A -> 0\n}\nprobability(m, A > 0)",
            "has no rate",
        ),
        (
            "model m() {\n species A = 1\n A -> @ 1\n}",
            "write `0` for nothing",
        ),
        (
            "model m() {\n species A = 1\n -> A @ 1\n}",
            "write `0` for nothing",
        ),
        (
            "model m() {\n species A = 1\n A <-> 0 @ 1\n}",
            "no rate for its way back",
        ),
        ("model m() {\n species A = 1\n 2 * A -> 0 @ 1\n}", "no `*`"),
        (
            "model m() {\n species A = 1\n death: A -> 0 @ 1\n}",
            "no names",
        ),
        (
            "model m() { species A = 1, A -> 0 @ speed }",
            "a rate can use",
        ),
        ("mass_action(1)", "only in the rate"),
    ];

    let project = Project::new(&[]);
    for (script, cause) in cases {
        let outcome = project.run(&format!("{POISSON}{script}"), &[]);
        assert!(
            outcome.status == 2 && outcome.err.contains(cause),
            "{script}: {}",
            outcome.err
        );
        assert_eq!(
            outcome.err.matches("Error").count(),
            1,
            "{script}: {}",
            outcome.err
        );
    }
}

fn warnings(query: &str) -> String {
    Project::new(&[]).run(&format!("{POISSON}{query}"), &[]).err
}

#[test]
fn a_duration_that_cuts_a_window_short_is_warned_of() {
    assert_has!(
        warnings(
            "probability(poisson(50), F G[0, 1] N < 1e3 and F G[0, 9] N > 0, duration: 2, runs: 30)"
        ),
        "pending for 30 runs"
    );
    assert_has!(
        warnings("bayes_test(poisson, G[0, 9] N >= 0, 0.5, duration: 2)"),
        "pending for 6 runs"
    );
    assert_eq!(
        warnings("probability(poisson, G N >= 0 and F G[0, 1] N >= 0, duration: 2)"),
        ""
    );
}

#[test]
fn moments_of_files_that_do_not_fit_in_memory_are_the_same() {
    let project = Project::new(&[]);
    for file in 0..40 {
        let text = crate::project::csv("x", 2, (0..2000).map(f64::from), |run, time| {
            (time as usize * file % 7 + run).to_string()
        });
        project.write(&format!("t{file}.csv"), &text);
    }
    let script =
        "signal x: real\nlet all = load(\"t*.csv\", id: \"run\")\nmoments(all, x, every: 100)";
    assert_has!(
        project
            .run(&format!("{script}\nsummary(all)"), &["--memory", "2M"])
            .err,
        "memory"
    );
    assert_eq!(
        project.results_with(script, &[]),
        project.results_with(script, &["--memory", "2M"])
    );
}

#[test]
fn the_repl_describes_models_and_saves_their_paths() {
    let file = "k = 2; r = [k * A]; A = r <<; A[5]";
    let project = Project::new(&[("m.biopepa", file), ("out/kept", "")]);
    let input = format!(
        "{POISSON}model m from \"m.biopepa\"\n:type m(k: 1)\n:env\ncount(simulate(m, 1, runs: 7))\n:save out/again.stlc\n"
    );
    let outcome = project.stlc_with_input(&[], &input);
    assert_has!(
        outcome.out,
        "model\n",
        "A: real signal",
        "poisson: model poisson(rate = 2), with 1 reaction among N"
    );
    assert!(
        project
            .stlc(&["run", "out/again.stlc"])
            .out
            .ends_with("7\n")
    );
}

#[test]
fn histograms_and_moments_can_be_drawn() {
    let script = "plot(probability(poisson, G[0, 1] N < 4), \"h.svg\")\nplot(moments(simulate(poisson, 2), N))";
    let project = Project::new(&[]);
    assert_has!(
        project.run(&format!("{POISSON}{script}"), &[]).out,
        "one deviation from it"
    );
    assert_has!(
        project.read("h.svg"),
        "Robustness of the runs",
        "true (8",
        "false (1"
    );
}

#[test]
fn text_rounds_a_probability_but_never_to_zero_or_one() {
    let project = Project::new(&[]);
    for formula in [
        "F[0, 1] X >= 1",
        "F[0, 1] X >= 6",
        "G[0, 1] X < 6",
        "G[0, 1] X < 60",
    ] {
        let script = format!(
            "model p(k = 1) {{\nspecies X = 0\n0 -> X @ k\n}}\nprobability(p, {formula}, runs: 7001)\n"
        );
        let text = project.run(&script, &[]).out;
        let result = &project.results_with(&script, &[])[0];

        let row = text.lines().nth(2).unwrap().split_whitespace();
        for (shown, name) in row.zip(["probability", "low", "high"]) {
            let exact = number(result, name);
            let error = shown.parse::<f64>().unwrap() - exact;
            assert!(
                shown.len() <= 9 && error.abs() <= 0.05 * exact.min(1.0 - exact),
                "{text}"
            );
        }
        assert!(number(result, "low").to_string().len() > 12, "{result}");
    }
}

#[test]
fn a_histogram_counts_the_runs_by_a_species() {
    let found = results(
        "let runs = simulate(poisson, duration: 2, runs: 3000)
histogram(runs, N, at: 1)
histogram(runs, N)
histogram(runs, N / 2, at: 0)",
    );

    for (result, mean) in found.iter().zip([2.0, 4.0]) {
        let below: f64 = numbers(result, "share")[..4].iter().sum();
        assert_eq!(numbers(result, "low")[..4], [0.0, 1.0, 2.0, 3.0]);
        assert!((below - below_four(mean)).abs() < 0.03, "{result}");
    }
    assert_eq!(numbers(&found[2], "traces"), [3000.0]);

    let late = error("histogram(simulate(poisson, duration: 2), N, at: 3)");
    assert_has!(late, "no trace has a value of `N` at time 3");
}

#[test]
fn saved_runs_give_the_same_answers() {
    for file in ["runs.csv", "runs.parquet"] {
        let found = results(&format!(
            "let runs = simulate(poisson, duration: 9, runs: 50)
save(runs, \"{file}\")
monitor(runs, F[1, 2] N - shift(N, 0.5) >= 0)
monitor(load(\"{file}\", id: \"trace\"), F[1, 2] N - shift(N, 0.5) >= 0)"
        ));
        assert_eq!(found[1]["rows"], found[2]["rows"]);
    }
}
