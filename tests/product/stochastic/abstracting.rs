//! `abstract`, against the full model and against answers that are known.

use serde_json::Value;

use super::simulating::assert_estimates;
use crate::assert_has;
use crate::project::{Project, number, numbers};

const DIMERS: &str = "model dimers(fast = 200) {
    species M = 0, D = 0
    0 -> M @ 4
    M -> 0 @ M
    D -> 0 @ 0.05 * D
    2 M -> D @ mass_action(fast)
    D -> 2 M @ fast * D
    let total = M + 2 * D
}
let many = F[0, 20] M + 2 * D >= 20
";

/// An enzyme that is always saturated, so that its product is a Poisson process of rate `2 k`.
const ENZYME: &str = "model enzyme(k = 1) {
    species E = 2, S = 1000, C = 0, P = 0
    E + S -> C @ 1000 * E * S
    C -> E + S @ 500 * C
    C -> E + P @ k * C
}
";

fn results(script: &str) -> Vec<Value> {
    Project::new(&[]).results(script)
}

fn error(script: &str) -> String {
    Project::new(&[]).error(&format!("{DIMERS}{script}"))
}

#[test]
fn an_abstraction_has_the_probability_of_the_master_equation() {
    let script = format!(
        "{DIMERS}probability(abstract(dimers), many, runs: 20000)
probability(abstract(dimers), F[0, 20] total / 2 > 9.5, runs: 2000)
probability(abstract(dimers), F[0, 20] M >= 20 - D - D, runs: 2000)"
    );
    for result in results(&script) {
        assert_estimates(&result, 0.5589);
    }
}

#[test]
fn a_run_depends_on_neither_the_threads_nor_the_engine() {
    let script = format!("{DIMERS}samples(simulate(abstract(dimers), duration: 3, runs: 300))");
    let project = Project::new(&[]);
    let one = project.run(&script, &["--threads", "1"]);
    let several = project.run(&script, &["--threads", "3", "--engine", "interp"]);

    assert_eq!((one.status, &one.out), (0, &several.out));
    assert_has!(one.err, "skip the fast changes of `M` and `D`");
}

#[test]
fn it_names_the_fast_reactions_and_what_they_conserve() {
    let printed = Project::new(&[]).run(&format!("{ENZYME}abstract(enzyme)"), &[]);
    assert_has!(
        printed.out,
        "`E + S -> C` and `C -> E + S` are at equilibrium, and conserve E + C and S + C"
    );
}

#[test]
fn a_slow_parameter_can_be_set_or_ranged_afterwards() {
    let found = results(&format!(
        "{ENZYME}let slow = abstract(enzyme)
probability(slow(k: 0.5), F[0, 1] P >= 1, runs: 4000)
predict(smooth(abstract(enzyme(k in [0.1, 1])), F[0, 1] P >= 1, points: 8, budget: 2000), at: 0.5)"
    ));

    let exact = 1.0 - (-1f64).exp();
    assert_estimates(&found[0], exact);
    assert!((number(&found[1], "probability") - exact).abs() < 0.05);
}

#[test]
fn groups_that_one_rate_reads_are_learned_together() {
    // Each switch is on for a quarter of the time, and `X` is Poisson with a mean of 8.
    let script = "model gates() {
    species A = 1, OnA = 0, B = 1, OnB = 0, X = 0, Y = 0, Z = 0
    A -> OnA @ 1000 * A
    OnA -> A @ 3000 * OnA
    B -> OnB @ 1000 * B
    OnB -> B @ 3000 * OnB
    0 -> X @ 4000
    X -> 0 @ 500 * X
    0 -> Y @ 16 * min(OnA, OnB)
    0 -> Z @ X * X / 72
}
moments(simulate(abstract(gates), duration: 5, runs: 2000), [Y, Z, X, OnA], every: 5)";
    let outcome = Project::new(&[]).run(script, &["--json"]);
    let found = &crate::project::json_lines(&outcome.out)[0];

    for (column, exact, deviation) in [
        ("Y.mean", 5.0, 2.3),
        ("Z.mean", 5.0, 2.3),
        ("X.mean", 8.0, 2.9),
        ("X.deviation", 8f64.sqrt(), 2.1),
        ("OnA.mean", 0.25, 0.44),
    ] {
        let value = numbers(found, column)[1];
        let allowed = 4.0 * deviation / 2000f64.sqrt();
        assert!((value - exact).abs() < allowed, "{column} is {value}");
    }
}

#[test]
fn a_state_that_no_reaction_reaches_is_not_taken_for_the_equilibrium() {
    // With all `B` turned to `A`, nothing could happen. From a run's states `B` never runs out.
    let found = results(
        "model swap() {
    species A = 1, B = 1, P = 0
    A + B -> 2 B @ 1000 * A * B
    2 B -> A + B @ 1000 * B * (B - 1) / 2
    0 -> P @ B
}
probability(abstract(swap), F[0, 1] P >= 1, runs: 4000)",
    );
    assert_estimates(&found[0], 1.0 - (-1.5f64).exp());
}

#[test]
fn time_scales_that_are_not_apart_give_no_number() {
    for fast in ["2", "0.2"] {
        let script = format!("probability(abstract(dimers(fast: {fast})), many)");
        assert_has!(error(&script), "the time scales of `dimers` are not apart");
    }

    // The parameters and the length of the runs are known only to the query.
    for query in [
        "probability(slow(fast: 2), many)",
        "smooth(slow(fast in [1, 300]), many)",
    ] {
        let script = format!("let slow = abstract(dimers)\n{query}");
        assert_has!(error(&script), "are not far enough apart");
    }
    let brief = format!("{ENZYME}probability(abstract(enzyme), F[0, 0.000001] P >= 1)");
    assert_has!(error(&brief), "apart in runs of this length");
}

#[test]
fn a_formula_may_not_read_what_the_fast_reactions_change() {
    for formula in [
        "F[0, 20] M >= 9",
        "G[0, 1] M + D < 9",
        "F[0, 1] moving_max(D, 1) > 2",
        "F[0, 1] if(M > 2, 1, 0) > 0",
    ] {
        let message = error(&format!("probability(abstract(dimers), {formula})"));
        assert_has!(message, "they conserve `M + 2 * D`");
    }
}

#[test]
fn time_scales_that_few_runs_bring_together_give_no_number() {
    let script = "model late() {
    species A = 1, B = 0, P = 0, Q = 0, Off = 1, N = 0
    A -> B @ if(Q > 0, 0.1, 1e5) * A
    B -> A @ if(Q > 0, 0.1, 1e5) * B
    Off -> Q @ 0.002
    B -> B + P @ 20 * B * Q
    0 -> N @ 20
}
probability(abstract(late), F[0, 5] P >= 70, runs: 3000)";
    assert_has!(error(script), "apart");
}

#[test]
fn an_abstraction_has_a_steady_state() {
    let found = results(
        "model gene() {
    species A = 1, B = 0, P = 0
    A <-> B @ 1000 * A, 1000 * B
    B -> B + P @ B
    P -> 0 @ P
}
steady_state(abstract(gene), P)",
    );
    assert!(
        (number(&found[0], "mean") - 0.5).abs() < 0.05,
        "{}",
        found[0]
    );
}
