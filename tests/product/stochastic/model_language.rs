//! What a model can say besides species and plain reactions, and the mistakes in saying it.

use super::simulating::assert_estimates;
use crate::assert_has;
use crate::project::{Project, number};

const PATIENT: &str = "model patient(k = 1) {
    species I = 1
    action wait, treat
    I -> 0 @ if(treat, 2, 0.5) * k
}
";

#[test]
fn a_model_with_actions_runs_under_a_constant_one() {
    let project = Project::new(&[]);
    let found = project.results(&format!(
        "{PATIENT}probability(patient(action: treat), F[0, 1] I == 0, runs: 2000)
probability(patient(k: 2, action: \"wait\"), wait and F[0, 1] I == 0, runs: 2000)"
    ));
    assert_estimates(&found[0], 1.0 - (-2.0f64).exp());
    assert_estimates(&found[1], 1.0 - (-1.0f64).exp());

    let error = project.error(&format!("{PATIENT}simulate(patient, 1)"));
    assert_has!(error, "`patient` has actions and no policy");
    assert_has!(error, "patient(action: wait)");
    assert_has!(
        project.error(&format!("{PATIENT}patient(action: trat)")),
        "treat"
    );
}

#[test]
fn shorthands_give_the_runs_of_the_model_written_out() {
    let short = "model m(k = 2) {
    species A = 30, B = 0
    let half = 5 * k
    let total = A + 2 * B
    let crowded = B > 5
    2 A <-> B @ mass_action(0.1), mass_action(k)
    0 -> A @ if(crowded, 1, 9) * hill(total, half, -2)
}
probability(m, F[0, 3] (total > 31 and crowded), runs: 300)";
    let long = "model m() {
    species A = 30, B = 0
    2 A -> B @ mass_action(0.1)
    B -> 2 A @ 2 * B
    0 -> A @ if(B > 5, 1, 9) * 100 / (100 + (A + 2 * B)^2)
}
probability(m, F[0, 3] (A + 2 * B > 31 and B > 5), runs: 300)";

    let project = Project::new(&[]);
    let [short, long] =
        [short, long].map(|script| number(&project.results(script)[0], "probability"));
    assert!(
        short == long && 0.0 < short && short < 1.0,
        "{short} and {long}"
    );
}

#[test]
fn the_new_words_are_still_names() {
    let script = "model m(times = 1) {
species at = 1, when = 0, every = 0, action = 0, time = 2
let hill = at + when
at -> when + 2 every @ times * time
when + every -> action @ 1
at times every times times times: at += 1
}
probability(m, F[0, 50] action == 2 and F[0, 50] hill == 0, runs: 20)";
    assert_eq!(
        number(&Project::new(&[]).results(script)[0], "probability"),
        1.0
    );
}

#[test]
fn mistakes_in_a_model_are_named() {
    let cases = [
        ("at 1 X = 2", "a colon ends"),
        ("at 1: X + 2", "an event assigns with"),
        ("at 1: X -> 0 @ 1", "an event assigns with"),
        ("at X: X = 2", "`at` needs"),
        ("at 1: Y = 2", "`Y` is no species or parameter"),
        ("at 1: X = 2, X = 3", "assigns `X` twice"),
        ("const species C = 1\nat 1: C = 2", "`const species`"),
        ("every 2: X = 2", "no first time"),
        ("at 1 times 2: X = 2", "needs `every`"),
        ("when X > 1 every 2: X = 2", "`every` cannot stand here"),
        (
            "when F[0, 1] X > 1: X = 2",
            "depends only on the present state",
        ),
        ("when X: X = 2", "`when` needs a formula"),
        ("let a = deriv(X)", "depends only on the present state"),
        ("let X = 1", "already has a `X`"),
        ("action a = 1", "an action has no value"),
        ("X -> 0 @ poisson(1)", "only in a burst"),
        ("X <-> geometric(2) X @ 1, 1", "cannot be reversed"),
        ("X <-> 0 @ 1", "no rate for its way back"),
        ("0 -> n X @ 1", "write `(n) X`"),
        ("at 10 s: X = 2", "time has no unit"),
        ("event X", "a model holds only"),
    ];
    let project = Project::new(&[]);
    for (entries, message) in cases {
        let script = format!("model m() {{\nspecies X = 1\n{entries}\n}}");
        assert_has!(project.error(&script), message);
    }
}

#[test]
fn a_formula_reads_no_named_term_that_would_mislead_it() {
    let model = "model m() {
    species X = 1
    let light = sin(time)
    let share = X / X
    X -> 0 @ 5
}
";
    let project = Project::new(&[]);
    let error = project.error(&format!("{model}probability(m, G[0, 5] light < 1)"));
    assert_has!(error, "`light` changes between the events");
    let error = project.error(&format!("{model}probability(m, G[0, 5] share > 0)"));
    assert_has!(error, "`share` is not a finite number in the state X = 0");
}
