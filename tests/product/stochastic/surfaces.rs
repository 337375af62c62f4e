//! `smooth`, `predict` and `optimize`, on a model whose answers have closed forms.

mod correcting;
mod means;
mod optimizing;
mod stored;

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Project, column, number, numbers, read_from_repository, rows};

/// The one particle is gone by time t with probability 1 - exp(-k t).
const DECAY: &str = "model decay(k = 1) {
    species A = 1
    A -> 0 @ k * A
}
template gone(t) = F[0, t] A == 0
";

pub fn decay(queries: &str) -> String {
    queries.lines().fold(DECAY.into(), |script, line| {
        script + line.trim_start() + "\n"
    })
}

pub fn results(project: &Project, queries: &str) -> Vec<Value> {
    project.results_with(&decay(queries), &[])
}

fn gone(k: f64, t: f64) -> f64 {
    1.0 - (-k * t).exp()
}

/// How near a prediction is to the truth.
#[derive(Debug)]
struct Score {
    /// The root of the mean square.
    error: f64,
    /// The share of rows whose band holds the truth.
    coverage: f64,
}

fn score(result: &Value, truth: impl Fn(&Value) -> f64) -> Score {
    let mut squares = 0.0;
    let mut covered = 0.0;
    for row in rows(result) {
        let [estimate, low, high] =
            ["probability", "low", "high"].map(|name| row[name].as_f64().unwrap());
        squares += (estimate - truth(row)).powi(2);
        covered += f64::from((low..=high).contains(&truth(row)));
    }

    let count = rows(result).len() as f64;
    Score {
        error: (squares / count).sqrt(),
        coverage: covered / count,
    }
}

#[test]
fn a_curve_is_near_the_truth_on_any_engine_and_any_number_of_threads() {
    let project = Project::new(&[]);
    let script = decay(
        "let curve = smooth(decay(k in [0.01, 100]), gone(1), points: 30, runs: 50, log: \"k\")
         predict(curve, points: 41)\ncurve",
    );
    let results = project.results(&script);
    assert_eq!(results, project.results_with(&script, &["--threads", "1"]));
    assert_eq!(
        numbers(&results[0], "k")[..21]
            .iter()
            .step_by(10)
            .collect::<Vec<_>>(),
        [&0.01, &0.1, &1.0]
    );

    let score = score(&results[0], |row| gone(row["k"].as_f64().unwrap(), 1.0));
    assert!(score.error < 0.025 && score.coverage > 0.8, "{score:?}");
    assert_eq!(numbers(&results[1], "runs"), [50.0; 30]);
    assert_ne!(
        results,
        project.results_with(&script.replace("log:", "seed: 1, log:"), &[])
    );
}

#[test]
fn ranges_may_be_the_models_and_the_formulas() {
    let project = Project::new(&[("at.csv", "note,T,k\na,0.5,2\nb,2,0.2\nc,1,1\n")]);
    let results = results(
        &project,
        "let plane = smooth(decay(k in [0.1, 2]), gone(t in [0.2, 2]), points: 49, runs: 200)
         predict(plane)\npredict(plane, table(\"at.csv\"))\npredict(plane, at: [1, 1])",
    );

    let score = score(&results[0], |row| {
        gone(row["k"].as_f64().unwrap(), row["t"].as_f64().unwrap())
    });
    assert!(score.error < 0.025 && score.coverage > 0.8, "{score:?}");
    assert_eq!(numbers(&results[1], "t"), [0.5, 2.0, 1.0]);
    assert!((numbers(&results[1], "low")[2] - number(&results[2], "low")).abs() < 1e-9);
}

#[test]
fn a_step_keeps_runs_on_its_grid_and_a_name_gives_way_to_a_column() {
    let results = results(
        &Project::new(&[]),
        "template by_then(low in [1, 3] by 1) = gone(low)\nsmooth(decay, by_then, points: 12)",
    );
    assert_eq!(numbers(&results[0], "low_"), [1.0, 2.0, 3.0]);
    assert_eq!(results[0]["runs"], 120);
}

#[test]
fn the_adaptive_mode_stops_at_its_tolerance_or_its_budget() {
    let project = Project::new(&[]);
    let call = "smooth(decay(k in [0.1, 3]), gone(1), points: 8";

    let met = &results(&project, &format!("{call}, tolerance: 0.08)"))[0];
    assert!(met["half_width"].as_f64().unwrap() <= 0.08);
    assert!(
        (200..3000).contains(&met["runs"].as_u64().unwrap()),
        "{met}"
    );

    let spent = project.run(
        &decay(&format!("{call}, tolerance: 0.01, budget: 333)")),
        &[],
    );
    assert_has!(spent.out, "333 runs");
    assert_has!(spent.err, "after 333 runs the band is still");
}

#[test]
fn a_formula_that_never_holds_has_a_band_from_zero() {
    let never = "predict(smooth(decay(k in [1, 2]), G[0, 1] A == 5, points: 20), at: 1.5)";
    let result = &results(&Project::new(&[]), never)[0];
    assert!(
        numbers(result, "low") == [0.0] && number(result, "high") < 0.03,
        "{result}"
    );
}

/// Runs some queries on a Poisson process.
fn arrivals(queries: &str) -> String {
    format!(
        "model p(k = 1, j = 1) {{\nspecies X = 0, Y = 0\n0 -> X @ k\n0 -> Y @ j\n}}\n{queries}\n"
    )
}

fn warnings(query: &str) -> String {
    let outcome = Project::new(&[]).run(&arrivals(query), &[]);
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    outcome.err
}

#[test]
fn a_window_that_duration_cuts_short_is_warned_of_once() {
    let cases = [
        (
            "smooth(p(k in [0.1, 2]), G[0, 10] X < 5, duration: 1, points: 4, budget: 90)",
            1,
        ),
        ("smooth(p, calm(t in [0.5, 3]), duration: 1, points: 4)", 1),
        (
            "optimize(p(k in [1, 2]), G[0, 10] X < 0, duration: 1, evaluations: 5)",
            1,
        ),
        ("smooth(p, calm(t in [0.5, 3]), duration: 3, points: 4)", 0),
        (
            "smooth(p(k in [0.1, 2]), whole(calm(10)), duration: 1, points: 4)",
            0,
        ),
    ];
    for (query, count) in cases {
        let said = warnings(&format!("template calm(t) = G[0, t] X < 5\n{query}"));
        assert_eq!(
            said.matches("pending for some runs").count(),
            count,
            "{query}\n{said}"
        );
    }
}

/// The result of each query on the Poisson process.
fn of_arrivals(queries: &str) -> Vec<Value> {
    Project::new(&[]).results_with(&arrivals(queries), &[])
}

#[test]
fn a_threshold_for_a_count_is_a_staircase() {
    // The count by time 1 is at least 1 with a chance of 0.632, and at least 2 with one of 0.264.
    let cases = [
        ("X >= a", 0.1, 0.632),
        ("X >= a", 1.0, 0.632),
        ("X >= a", 1.1, 0.264),
        ("X > a", 0.9, 0.632),
        ("X > a", 1.0, 0.264),
        ("not X < a", 1.1, 0.264),
        ("not X <= a", 0.9, 0.632),
        ("X / 3 >= a", 0.4, 0.264),
        ("X + 0.5 >= 2 * a", 0.7, 0.632),
        ("X == a", 1.0, 0.632),
    ];
    for (atom, at, truth) in cases {
        let query = format!(
            "template f(a) = F[0, 1] ({atom})\n\
             predict(smooth(p, f(a in [0, 3]), runs: 100), at: {at})"
        );
        let outcome = Project::new(&[]).run(&arrivals(&query), &["--json"]);
        let result: Value = serde_json::from_str(&outcome.out).unwrap();
        assert!(
            (number(&result, "probability") - truth).abs() < 0.04,
            "{atom}: {result}"
        );
        assert_eq!(outcome.err, "");
    }
}

fn warnings_of_threshold(atom: &str, step: &str) -> String {
    warnings(&format!(
        "template f(a) = F[0, 1] {atom}\nsmooth(p, f(a in [1, 5]{step}), points: 4)"
    ))
}

#[test]
fn a_threshold_whose_jumps_are_not_known_needs_a_step() {
    assert_has!(
        warnings_of_threshold("X / (Y + 1) >= a", ""),
        "jumps as `a` passes each count"
    );
    assert_eq!(warnings_of_threshold("X / (Y + 1) >= a", " by 0.5"), "");
    assert_eq!(warnings_of_threshold("F[0, a] X > 2", ""), "");
}

#[test]
fn an_initial_count_takes_whole_values() {
    let query = "model crowd(n = 1) {\nspecies N = n\nN -> 0 @ N\n}
                 smooth(crowd(n in [1, 4]), F[0, 1] N == 0)";
    assert_eq!(
        numbers(&results(&Project::new(&[]), query)[0], "n"),
        [1.0, 2.0, 3.0, 4.0]
    );
}

#[test]
fn a_range_over_decades_needs_no_option() {
    for low in [0.001, 0.0] {
        let results = results(
            &Project::new(&[]),
            &format!(
                "let curve = smooth(decay(k in [{low}, 100]), gone(50))
                 predict(curve, at: 0.01)\npredict(curve, at: 0.05)\ncurve
                 optimize(decay(k in [{low}, 100]), not gone(50) and gone(100), goal: \"probability\")"
            ),
        );
        for result in &results[..2] {
            assert!(
                score(result, |row| gone(row["k"].as_f64().unwrap(), 50.0)).error < 0.1,
                "{result}"
            );
        }
        assert_eq!(results[2]["runs"], 640);
        let best = number(&results[3], "k");
        assert!(gone(best, 100.0) - gone(best, 50.0) > 0.22, "{best}");
    }
}

#[test]
fn a_steep_edge_in_the_top_decade_is_not_lost() {
    // Poisson's law puts these at 0.221 and 0.787.
    let results = of_arrivals(
        "let curve = smooth(p(k in [0.01, 800]), F[0, 1] X >= 400)\n\
         predict(curve, at: 384.5)\npredict(curve, at: 415.8)",
    );
    for (result, truth) in results.iter().zip([0.221, 0.787]) {
        assert!(
            (number(result, "probability") - truth).abs() < 0.08,
            "{result}"
        );
    }
}

#[test]
fn linear_keeps_a_range_even() {
    let query = "smooth(decay(k in [1, 401]), gone(1), points: 3, linear: \"k\")";
    assert_eq!(
        numbers(&results(&Project::new(&[]), query)[0], "k"),
        [1.0, 201.0, 401.0]
    );
}

#[test]
fn a_band_allows_for_what_is_too_rare_for_the_runs_nearby() {
    let rare = "F[0, 1] (X >= 200 or Y >= 1)";
    for (formula, truth) in [(rare.to_string(), 0.002), (format!("not {rare}"), 0.998)] {
        let queries = (1..=8).map(|seed| {
            format!(
                "predict(smooth(p(k in [20, 400], j: 0.002), {formula}, seed: {seed}), at: 80)\n"
            )
        });

        for result in of_arrivals(&String::from_iter(queries)) {
            let [low, high] = ["low", "high"].map(|name| number(&result, name));
            assert!(
                low <= truth && truth <= high && high - low < 0.1,
                "{result}"
            );
        }
    }
}

#[test]
fn mistakes_name_their_cause() {
    let project = Project::new(&[
        ("seen.csv", "a,b\n1,0\n0,2\n1,1\n"),
        ("one.csv", "a\n1\n"),
        ("gap.csv", "k,j\n1,1\n,1\n"),
    ]);

    let mistakes = [
        ("smooth(decay, gone(1))", "no parameter has a range"),
        ("smooth(decay(k in [1, 1]), gone(1))", "has no width"),
        (
            "smooth(decay(k in [0, 1]), gone(1), log: \"k\")",
            "a log scale needs values above 0",
        ),
        ("smooth(wide, gone(1), log: \"K\")", "did you mean `k`?"),
        (
            "smooth(wide, gone(1), log: \"k\", linear: \"k\")",
            "both `log` and `linear`",
        ),
        (
            "smooth(wide, gone(1), points: 5000)",
            "`points` must be from 2 to 2048",
        ),
        (
            "smooth(wide, gone(1), points: 50, runs: 3, budget: 100)",
            "already past this budget",
        ),
        ("smooth(decay(k in [-1, 1]), gone(1))", "k = -1"),
        (
            "predict(curve, table(\"seen.csv\"))",
            "no column for the parameter `k`",
        ),
        (
            "predict(curve, table(\"gap.csv\"))",
            "empty or infinite in row 1",
        ),
        (
            "predict(curve, at: [1, 2])",
            "needs a value for `k`, but this is 2 numbers",
        ),
        ("predict(curve, at: 0)", "log scale"),
        (
            "predict(open(\"c.clusters\"))",
            "needs a surface, but this is clusters",
        ),
        ("save(table(\"gap.csv\"), \"t.surface\")", "only a surface"),
        ("plot(curve, signals: A)", "does not go with a surface"),
        ("optimize(wide, F[0, 1] true)", "infinite robustness"),
        ("optimize(wide, gone(1), runs: 1)", "2 or more `runs`"),
        (
            "infer(wide, gone(1), table(\"seen.csv\"))",
            "has 2 columns of true and false",
        ),
        (
            "infer(wide, [gone(1), gone(2)], table(\"seen.csv\"))",
            "in row 1, counted from 0, `b` is 2",
        ),
        (
            "infer(wide, gone(1), table(\"one.csv\"), priors: prior(\"k\", 1e300, 1))",
            "no weight",
        ),
        (
            "prior(\"k\", mean: 0, deviation: 1, distribution: \"gamma\")",
            "needs a mean above 0",
        ),
    ];

    let start =
        "let wide = decay(k in [1, 2])\nlet curve = smooth(wide, gone(1), points: 3, log: \"k\")";
    for (query, cause) in mistakes {
        assert_has!(project.error(&decay(&format!("{start}\n{query}"))), cause);
    }
}

#[test]
fn surfaces_are_drawn_as_curves_and_heat_maps() {
    let project = Project::new(&[]);
    let outcome = project.run(
        &decay(
            "let curve = smooth(decay(k in [0.01, 100]), gone(1), points: 16, log: \"k\")
             let plane = smooth(decay(k in [0.1, 2]), gone(t in [0.2, 2]), points: 16, runs: 40)
             template between(a in [0, 1], b in [1, 2]) = not gone(a) and gone(b)
             let best = optimize(decay(k in [0.1, 2]), between, goal: \"probability\", evaluations: 8)
             plot(curve)\nplot(plane)\nplot(curve, \"c.svg\")\nplot(plane, \"p.svg\")
             plot(best, \"b.svg\")\nplot(plane, \"p.png\")",
        ),
        &[],
    );

    assert_eq!(outcome.status, 0, "{}", outcome.err);
    assert!(outcome.out.lines().all(|line| line.chars().count() <= 80));
    insta::assert_snapshot!(outcome.out);

    assert_has!(
        project.read("c.svg"),
        ">gone(1) in decay<",
        ">95% band<",
        ">0.01<",
        ">100<"
    );
    assert_has!(
        project.read("p.svg"),
        ">probability<",
        ">640 runs at 16 points<",
        "#142364"
    );
    assert_has!(project.read("b.svg"), ">best<", "over each pair");
    assert!(
        std::fs::read(project.path("p.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
}
