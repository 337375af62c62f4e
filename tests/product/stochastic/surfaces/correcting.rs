//! `correct`, where two steps in a row are reduced to one.

use super::*;

const MODELS: &str = "model two(k, j = 1) {
    species A = 30, B = 0, C = 0
    A -> B @ k * A
    B -> C @ k * j * B
}
model one(k = 1, j = 1) {
    species A = 30, C = 0
    A -> C @ k * j / (1 + j) * A
}
model unrelated() {
    species C = 0
    0 -> C @ 15
}
let half = F[0, 1] C >= 15
";

fn script(queries: &str) -> String {
    queries.lines().fold(MODELS.into(), |script, line| {
        script + line.trim_start() + "\n"
    })
}

/// The chance that at least 15 of 30 are done, if each is with some chance.
fn at_least_half(chance: f64) -> f64 {
    let mut term = chance.powi(30);
    let mut sum = term;
    for done in (15..30).rev() {
        term *= f64::from(done + 1) / f64::from(30 - done) * (1.0 - chance) / chance;
        sum += term;
    }
    sum
}

fn of_two_steps(row: &Value) -> f64 {
    let k = row["k"].as_f64().unwrap();
    at_least_half(1.0 - (-k).exp() * (1.0 + k))
}

fn results(queries: &str) -> Vec<Value> {
    Project::new(&[]).results_with(&script(queries), &[])
}

#[test]
fn a_corrected_surface_is_the_full_models_and_says_what_the_reduced_one_gave() {
    let found = results(
        "let map = correct(one(k in [0.7, 3]), two, half, budget: 300, reduced_runs: 30000)
         predict(map, points: 24)\nmap",
    );
    let score = score(&found[0], of_two_steps);
    assert!(score.error < 0.035 && score.coverage > 0.8, "{score:?}");
    assert_eq!(numbers(&found[1], "runs").iter().sum::<f64>(), 300.0);
    assert!(found[1]["reduced_weight"].as_f64().unwrap() > 0.8);

    for row in rows(&found[0]) {
        let [k, full, reduced, correction] =
            ["k", "probability", "reduced", "correction"].map(|it| row[it].as_f64().unwrap());
        assert!((reduced - at_least_half(1.0 - (-k / 2.0).exp())).abs() < 0.04);
        assert!((reduced + correction - full).abs() < 1e-12);
    }
}

#[test]
fn a_reduced_model_that_is_no_help_is_set_aside() {
    let found = results(
        "let map = correct(unrelated, two(k in [0.7, 3]), half, budget: 300, reduced_runs: 9000)
         predict(map, points: 24)\nmap",
    );
    let score = score(&found[0], of_two_steps);
    assert!(score.error < 0.06 && score.coverage > 0.8, "{score:?}");
    assert!(found[1]["reduced_weight"].as_f64().unwrap() < 0.5);
}

#[test]
fn values_and_ranges_may_be_on_either_model_and_a_saved_map_predicts_the_same() {
    let options = "half, budget: 40, reduced_runs: 4000";
    let queries = format!(
        "let map = correct(one(k in [1, 3]), two(j: 2), {options})
         predict(map, points: 5)
         predict(correct(one(j: 2), two(k in [1, 3]), {options}), points: 5)
         plot(map, \"m.svg\")
         save(map, \"m.surface\")\npredict(open(\"m.surface\"), points: 5)"
    );
    let project = Project::new(&[]);
    let found = project.results_with(&script(&queries), &["--threads", "1"]);

    assert_eq!(found[0], found[1]);
    assert_eq!(found[0], *found.last().unwrap());
    assert_has!(project.read("m.svg"), "reduced model");
    assert_eq!(found, project.results_with(&script(&queries), &[]));
}

#[test]
fn models_that_do_not_match_are_refused() {
    let cases = [
        ("one(k in [1, 2]), unrelated, half", "has no parameter `k`"),
        ("one(k in [1, 2]), two(k: 1), half", "another range for `k`"),
        ("one(j in [1, 2]), two, half", "`two` needs a value for `k`"),
        ("one(k: 1), two, half", "no parameter has a range"),
        (
            "one(k in [1, 2]), two, F[0, 1] B > 1",
            "not a species of `one`",
        ),
    ];
    for (arguments, cause) in cases {
        let script = script(&format!("correct({arguments})"));
        assert_has!(Project::new(&[]).error(&script), cause);
    }
}
