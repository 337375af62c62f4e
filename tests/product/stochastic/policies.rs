//! Policies, against optima that `tests/bench/policies.py` computes or that have a closed form.

use serde_json::Value;

use super::simulating::assert_estimates;
use crate::assert_has;
use crate::project::{Project, number, read_from_repository};

const EPIDEMIC: &str = "model epidemic(harm = 0.18) {
    species S = 20, I = 10, D = 0
    action wait, treat
    S + I -> 2 I @ 1.2 * S * I / 30
    I -> S @ if(treat, 2.5, 0.9) * I
    I -> D @ if(treat, harm, 0) * I
}
let cured = F[0, 10] (I == 0 and D <= 1)
";

/// A tank that fills or drains at will.
const TANK: &str = "model tank() {
    species X = 0
    action rest, fill, drain
    0 -> X @ if(fill, 12, 0)
    X -> 0 @ if(drain, 3, 0.1) * X
}
";

fn results(script: &str) -> Vec<Value> {
    Project::new(&[]).results_with(script, &[])
}

/// A policy for `TANK` with these nodes.
fn tank_policy(nodes: &str) -> String {
    format!(
        r#"{{"format": "stlc-policy", "version": 1, "model": "tank", "parameters": [], "formula": "f",
        "duration": 1, "runs": 1, "satisfied": 1, "actions": ["fill"], "nodes": [{nodes}], "charts": []}}"#
    )
}

#[test]
fn the_exact_method_reaches_the_optimum_of_the_epidemic() {
    let found = results(&format!(
        "{EPIDEMIC}let soon = F[0, 4] (I == 0 and D <= 1)
probability(policy(epidemic, cured, runs: 400), cured, runs: 5000)
probability(policy(epidemic, soon, runs: 400, method: \"exact\"), soon, runs: 5000)"
    ));
    assert_estimates(&found[0], 0.891942);
    assert_estimates(&found[1], 0.753666);
}

#[test]
fn the_exact_method_takes_always_until_and_late_windows() {
    // The only way out of A is at the rate 1 or 3, and B is left at the rate 2 or 1.
    let found = results(
        "model m() {
    species A = 1, B = 0
    action slow, fast
    A -> B @ if(fast, 3, 1)
    B -> 0 @ if(fast, 1, 2)
}
let stays = G[0, 1] A == 1
probability(policy(m, stays, runs: 400, method: \"exact\"), stays, runs: 4000)
let leaves_late = A == 1 U[0.5, 1] B == 1
probability(policy(m, leaves_late, runs: 400, method: \"exact\"), leaves_late, runs: 4000)",
    );
    assert_estimates(&found[0], (-1f64).exp());
    assert_estimates(&found[1], (-0.5f64).exp() * (1.0 - (-1.5f64).exp()));
}

#[test]
fn the_learner_finds_a_nested_goal_that_no_constant_action_reaches() {
    let found = results(&format!(
        "{TANK}let goal = F[0, 3] G[0, 2] (X >= 10 and X <= 14)
probability(tank(action: fill), goal, runs: 200)
probability(policy(tank, goal, runs: 2000), goal, runs: 400)"
    ));
    assert_eq!(number(&found[0], "probability"), 0.0);
    assert!(number(&found[1], "probability") > 0.85, "{}", found[1]);
}

#[test]
fn the_learner_takes_doses_and_formulas_on_the_action() {
    let found = results(
        "model m() {
    species X = 0
    action idle, clear
    at 1: X += 20
    X -> 0 @ if(clear, 4, 0) * X
}
let goal = F[2, 2] (X <= 2 and integral(if(clear, 1, 0)) <= 1.3)
probability(policy(m, goal, runs: 1000), goal, runs: 400)",
    );
    assert!(number(&found[0], "probability") > 0.7, "{}", found[0]);
}

#[test]
fn a_policy_does_not_depend_on_the_engine_or_the_threads() {
    let script =
        format!("{TANK}save(policy(tank, G[1, 2] (X >= 4 and X <= 9), runs: 400), \"t.policy\")");
    let files = [
        ["--threads", "1"],
        ["--threads", "3"],
        ["--engine", "interp"],
    ]
    .map(|options| {
        let project = Project::new(&[]);
        project.results_with(&script, &options);
        project.read("t.policy")
    });
    assert_has!(files[0], "\"species\": \"X\"");
    assert_eq!(files[0], files[1]);
    assert_eq!(files[0], files[2]);
}

#[test]
fn a_run_switches_at_the_very_time_and_count_that_its_policy_says() {
    let until_time = r#"{"species": null, "threshold": 0.25, "below": 1, "above": 2}, {"take": "fill"}, {"take": "rest"}"#;
    let until_count = r#"{"species": "X", "threshold": 6.5, "below": 1, "above": 2}, {"take": "fill"}, {"take": "rest"}"#;
    let project = Project::new(&[
        ("time.policy", &tank_policy(until_time)),
        ("count.policy", &tank_policy(until_count)),
    ]);
    let found = project.results(&format!(
        "{TANK}let timed = open(\"time.policy\")
probability(timed, G[0, 1] X == 0, runs: 4000)
probability(timed, G[0, 0.25) fill and G[0.25, 1] rest, runs: 100)
probability(open(\"count.policy\"), G[0, 9] (X <= 7 and (fill <-> X < 7)) and F[0, 9] X == 7, runs: 100)
count(where(simulate(open(\"count.policy\"), 9, runs: 20), G (fill <-> X < 7)))"
    ));
    assert_estimates(&found[0], (-3f64).exp());
    assert_eq!(number(&found[1], "probability"), 1.0);
    assert_eq!(number(&found[2], "probability"), 1.0);
    assert_eq!(number(&found[3], "value"), 20.0);
}

#[test]
fn a_saved_policy_opens_with_its_parameters_and_makes_the_same_runs() {
    let project = Project::new(&[]);
    let query = "probability(best, cured, runs: 300)\nbest\n";
    let before = project.results_with(
        &format!("{EPIDEMIC}let best = policy(epidemic(harm: 0.3), cured, runs: 400)\n{query}save(best, \"e.policy\")"),
        &[],
    );
    let after = project.results_with(
        &format!("{EPIDEMIC}let best = open(\"e.policy\")\n{query}"),
        &[],
    );
    assert_eq!(before[0]["rows"], after[0]["rows"]);
    assert_eq!(before[1]["rows"], after[1]["rows"]);
    assert_has!(after[1].to_string(), "harm = 0.3", "of 1000 fresh runs");

    // On another model, how the policy once did is no longer said.
    let other = project.results_with(
        &format!("{EPIDEMIC}open(\"e.policy\", model: epidemic)"),
        &[],
    );
    assert_has!(other[0].to_string(), "harm = 0.18", "its policy has");
    assert!(!other[0].to_string().contains("fresh runs"));
}

#[test]
fn the_first_version_of_the_file_opens_runs_and_draws() {
    let fixture = read_from_repository("tests/fixtures/version1.policy");
    let project = Project::new(&[("old.policy", &fixture)]);
    let found = project.results_with(
        &format!("{EPIDEMIC}let old = open(\"old.policy\")\nprobability(old, cured, runs: 2000)\nplot(old, \"p.svg\")"),
        &[],
    );
    assert!(number(&found[0], "probability") > 0.85, "{}", found[0]);
    assert_has!(
        project.read("p.svg"),
        "Policy for cured",
        ">wait<",
        ">treat<",
        ">I<"
    );
}

#[test]
fn mistakes_are_named() {
    let backward = r#"{"species": "X", "threshold": 1, "below": 0, "above": 1}, {"take": "fill"}"#;
    let stranger = r#"{"species": "Y", "threshold": 1, "below": 1, "above": 1}, {"take": "fill"}"#;
    let project = Project::new(&[
        ("backward.policy", &tank_policy(backward)),
        ("stranger.policy", &tank_policy(stranger)),
        ("empty.policy", &tank_policy("")),
        ("fill.policy", &tank_policy(r#"{"take": "fill"}"#)),
    ]);

    for (script, cause) in [
        (
            "policy(tank(action: fill), F[0, 1] X > 1)",
            "has no actions",
        ),
        ("policy(tank, F X > 1)", "no horizon"),
        (
            "policy(tank, F[0, 1] X > 1, runs: 5)",
            "`runs` must be from 400",
        ),
        (
            "policy(tank, F[0, 1] G[0, 1] X > 1, method: \"exact\")",
            "does not apply",
        ),
        ("plot(tank)", "one with no policy"),
        (
            "save(tank(action: fill), \"t.policy\")",
            "no policy to save",
        ),
        (
            "save(open(\"fill.policy\"), \"t.csv\")",
            "must end in `.policy`",
        ),
        ("open(\"backward.policy\")", "are not later nodes"),
        (
            "open(\"stranger.policy\")",
            "the species `Y`, which `tank` lacks",
        ),
        ("open(\"empty.policy\")", "it has no nodes"),
        (
            "open(\"f.surface\", model: tank)",
            "only with a `.policy` file",
        ),
        (
            "probability(open(\"fill.policy\"), F[0, 1] X > 1, leap: 0.03)",
            "under a policy",
        ),
        ("abstract(open(\"fill.policy\"))", "with actions"),
    ] {
        assert_has!(project.error(&format!("{TANK}{script}")), cause);
    }

    assert_has!(project.error("open(\"fill.policy\")"), "needs its model");
    let both = format!("{TANK}{EPIDEMIC}open(\"fill.policy\"");
    assert_has!(project.error(&format!("{both})")), "`epidemic` or `tank`");
    assert_has!(
        project.error(&format!("{both}, model: epidemic)")),
        "the action `fill`"
    );
}
