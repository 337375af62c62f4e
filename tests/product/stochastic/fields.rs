//! Models that are repeated over a graph.

use serde_json::{Value, json};

use super::dynamics::assert_mean;
use super::simulating::assert_estimates;
use crate::assert_has;
use crate::project::{Project, column, number, numbers};

const WALK: &str = r#"model walk(d = 1, k = 0) {
    species A = 0
    diffusion A = d
    A -> 0 @ k * A
}
let pair = spread(walk, graph("pair.csv")) |> populate(A, 1, at: "a")
"#;

fn project() -> Project {
    Project::new(&[
        ("pair.csv", "from,to,length\na,b,2\n"),
        ("start.csv", "place,A\n1/0,7\n0/1,\n"),
        ("twice.csv", "place,A\na,1\na,2\n"),
        ("other.csv", "place,B\na,1\n"),
        ("half.csv", "place,A\na,0.5\n"),
    ])
}

fn results(queries: &str) -> Vec<Value> {
    project().results(&format!("{WALK}{queries}"))
}

#[test]
fn a_molecule_hops_at_its_rate_over_the_square_of_the_length() {
    let found = results(
        r#"probability(pair(d: 2) |> at_place("b"), F[0, 1] A == 1)
probability(spread(walk(d: 4), graph("pair.csv", directed: true)) |> populate(A, 1) |> at_place("b"), F[1, 1] A == 2)
moments(simulate(pair |> populate(A, 100, at: "a") |> at_place("b"), 2, runs: 100), A, every: 2)
expected(pair |> at_place("a"), A, at: 2)"#,
    );
    assert_estimates(&found[0], 1.0 - (-0.5f64).exp());
    assert_estimates(&found[1], 1.0 - (-1f64).exp());

    let crossed = (1.0 - (-1f64).exp()) / 2.0;
    assert_mean(&found[2], "A", 100.0 * crossed);
    assert!((number(&found[3], "mean") - (1.0 - crossed)).abs() < 0.06);
}

#[test]
fn with_no_place_named_a_formula_must_hold_at_all() {
    let found =
        results("probability(pair(k: 1), F[1, 1] A == 0)\nprobability(pair(d: 4), F[0, 1] A == 1)");
    assert_estimates(&found[0], 1.0 - (-1f64).exp());
    assert_estimates(&found[1], 1.0 - (-1f64).exp());
}

#[test]
fn runs_are_traces_of_places_with_their_own_initial_counts() {
    let found = results(
        r#"let field = spread(walk(d: 0), grid(2, 2), initial: table("start.csv")) |> populate(A, 2, at: ["0/0", "1/1"])
monitor(simulate(field, 1, runs: 1), G A > 0)
monitor(simulate(pair, 1, runs: 2, every: 0.5), A > 0)"#,
    );
    assert_eq!(
        column(&found[0], "trace"),
        json!(["0/0", "1/0", "0/1", "1/1"])
    );
    assert_eq!(numbers(&found[0], "robustness"), [2.0, 7.0, 0.0, 2.0]);
    assert_eq!(
        column(&found[1], "trace"),
        json!(["0/a", "0/b", "1/a", "1/b"])
    );
}

#[test]
fn a_grid_spreads_a_cloud_as_the_heat_equation_does() {
    let found = results(
        r#"let cloud = spread(walk, grid(9, 9)) |> populate(A, 200, at: "4/4") |> at_place("4/4")
moments(simulate(cloud, 0.5, runs: 30, every: 0.5), A, every: 0.5)"#,
    );
    // The chance of being back at the start is (exp(-2t) I0(2t))².
    assert_mean(&found[0], "A", 200.0 * 0.465_759_6f64.powi(2));
}

#[test]
fn spatial_formulas_are_checked_as_on_the_runs_that_are_kept() {
    let found = results(
        r#"let line = spread(walk, grid(4, 1)) |> populate(A, 1, at: "0/0") |> at_place("3/0")
let near = F[0.5, 1] somewhere[0, 1] A > 0
probability(line, near, runs: 200)
count(where(simulate(line, 1, runs: 200), near))
probability(pair(d: 2), G[0, 3] somewhere[0, 2] A == 1, runs: 20)
template within(r) = F[1, 1] somewhere[0, r] A > 0
predict(smooth(line, within(r in [0, 4]), points: 8, runs: 20), points: 2)"#,
    );
    let share = number(&found[0], "probability");
    assert!(0.1 < share && share < 0.5);
    assert_eq!(share, number(&found[1], "value") / 200.0);
    assert_eq!(number(&found[2], "probability"), 1.0);

    let ends = numbers(&found[3], "probability");
    assert!(ends[0] < 0.3 && ends[1] > 0.8, "{ends:?}");
}

#[test]
fn each_place_has_its_own_events() {
    let found = results(
        r#"model cell() {
    species X = 0, N = 0
    0 -> X @ 1
    when X >= 2: X = 0, N += 1
    at 1: N += 10
}
let cells = spread(cell, grid(2, 1), species: X, diffusion: 0)
probability(cells, F[2, 2] N == 10)
probability(spread(cell, grid(2, 1), every: 2), F[0, 2] X == 1)"#,
    );
    assert_estimates(&found[0], (3.0 * (-2f64).exp()).powi(2));
    assert_estimates(&found[1], ((1.0 - (-4f64).exp()) / 2.0).powi(2));
}

#[test]
fn mistakes_name_their_cause() {
    let cases = [
        ("probability(walk, somewhere[0, 1] A > 0)", "spread(model"),
        ("at_place(walk, \"a\")", "`walk` has no places"),
        ("at_place(pair, \"c\")", "the graph has no place `c`"),
        ("spread(pair, grid(2, 2))", "on a graph already"),
        (
            "spread(walk, grid(400, 400))",
            "limit of 250000 reactions and hops",
        ),
        ("spread(walk, grid(2, 2), diffusion: 1)", "go together"),
        (
            "spread(walk, grid(2, 2), species: A, diffusion: [1, 2])",
            "one for each",
        ),
        ("populate(pair, 2 * A, 1)", "no species of `walk`"),
        ("expected(pair, A, at: 1)", "at_place(model, \"a\")"),
        (
            "simulate(pair(d: -1), 1)",
            "the rate of `A[a] -> A[b]` is -0.25",
        ),
        (
            "model m() { species X = 0, diffusion Y = 1 }",
            "`Y` is not a species",
        ),
        (
            "model m() { const species X = 0, diffusion X = 1 }",
            "cannot diffuse",
        ),
        (
            "model m() { species X = 0, diffusion X = 1, X = 2 }",
            "already",
        ),
    ];
    let tables = [
        ("twice", "`a` has two rows"),
        ("other", "`B` is no species"),
        ("start", "no place `1/0`"),
        ("half", "`A[a]` cannot start at 0.5"),
    ];

    let project = project();
    for (query, cause) in cases {
        assert_has!(project.error(&format!("{WALK}{query}")), cause);
    }
    for (name, cause) in tables {
        let field = format!("spread(walk, graph(\"pair.csv\"), initial: table(\"{name}.csv\"))");
        assert_has!(project.error(&format!("{WALK}simulate({field}, 1)")), cause);
    }
}

#[test]
fn a_distance_is_explored_on_a_linear_scale() {
    let [chosen, linear] = ["", ", linear: \"r\""].map(|scale| {
        let script = format!(
            "{WALK}template near(r) = F[0, 1] somewhere[0, r] A >= 1
predict(smooth(at_place(pair, \"b\"), near(r in [0, 4]), points: 8, runs: 20{scale}), at: 1)"
        );
        number(&project().results(&script)[0], "probability")
    });
    assert_eq!(chosen, linear);
}
