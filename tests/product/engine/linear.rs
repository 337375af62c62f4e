//! Signals whose samples are joined with straight lines.

use serde_json::{Value, json};

use crate::project::{Project, column, numbers, rows};

const HEAD: &str = "signal x, z: linear\nsignal y: real\nlet run = load(\"t.csv\")\n";

/// x rises to 4 and falls back, y is held, and z has only its first and last sample.
const RAMPS: &str = "t,x,y,z\n0,0,3,3\n2,4,3,\n6,0,1,0\n";

/// The results of each engine. Their numbers may differ by what a line moves in a tick.
fn on_both(data: &str, script: &str) -> [Vec<Value>; 2] {
    let project = Project::new(&[("t.csv", data)]);
    let script = format!("{HEAD}{script}");
    ["native", "interp"].map(|engine| project.results_with(&script, &["--engine", engine]))
}

fn assert_near(result: &Value, name: &str, expected: &[f64]) {
    let found = numbers(result, name);
    let mut pairs = found.iter().zip(expected);
    let are_near = pairs.all(|(found, expected)| (found - expected).abs() < 1e-9);
    assert!(
        are_near && found.len() == expected.len(),
        "{name} is not {expected:?} in {result}"
    );
}

/// Each case is a formula, its verdict and its robustness.
fn assert_monitors(data: &str, traces: &str, cases: &[(&str, bool, f64)]) {
    let queries = cases
        .iter()
        .map(|(formula, ..)| format!("monitor({traces}, {formula})\n"));

    for results in on_both(data, &queries.collect::<String>()) {
        assert_eq!(results.len(), cases.len());
        for (result, (formula, holds, robustness)) in results.iter().zip(cases) {
            assert_eq!(column(result, "holds"), json!([holds]), "{formula}");
            assert_near(result, "robustness", &[*robustness]);
        }
    }
}

#[test]
fn operators_see_the_moments_between_samples() {
    let cases = [
        ("F[0, 1] x > 0", true, 2.0),
        ("F G[0, 1.5] x > 0", true, 3.0),
        ("F (x > 1 and x < 2)", true, 0.5),
        ("x < 3 U x > 2", true, 0.5),
        ("F[5, 5] (x < 3 since x > 2)", true, 0.5),
        ("G[0, 2) x < 4", true, 0.0),
        ("G[0, 2] x < 4", false, 0.0),
        ("F x == 1 / 3", true, 0.0),
        ("F[0.1, 0.1] x >= 0.2", true, 0.0),
        ("F[0.1, 0.1] x > 0.2", false, 0.0),
        // The difference is least just before y drops.
        ("G[1, 6] x - y > -2", false, -1.0),
    ];
    assert_monitors(RAMPS, "run", &cases);
}

#[test]
fn only_terms_that_curve_are_joined_at_breakpoints() {
    let cases = [
        ("F abs(x - 1) <= 0", true, 0.0),
        ("F min(x, z) > 0", true, 2.4),
        ("F abs(x - 1) * (y - 4) > -1", true, 1.0),
        ("F[1, 1] x * y > 0", true, 6.0),
        ("F[1, 1] x * x > 0", true, 8.0),
        // The row of x at t = 2 is no breakpoint of z.
        ("F[2, 2] z * z + 0 * x > 0", true, 6.0),
        ("G[0, 0.5) if(x > 1, 10, 1) < 2", true, 1.0),
        ("G[0.6, 4.9] if(x > 1, 10, 1) > 2", true, 8.0),
    ];
    assert_monitors(RAMPS, "run", &cases);
}

#[test]
fn many_bends_in_one_term_stay_exact() {
    let distances: Vec<String> = (0..20)
        .map(|tenth| format!("abs(x - {tenth} / 10)"))
        .collect();
    let formula = format!("F {} < 11", distances.join(" + "));
    assert_monitors(RAMPS, "run", &[(&formula, true, 1.0)]);
}

#[test]
fn a_step_to_infinity_is_held() {
    let cases = [
        ("G[0, 2) x < 2", true, 1.0),
        ("G[0, 2) x / (y - 3) > 0 and z > 0", true, 3.0),
    ];
    assert_monitors("t,x,y,z\n0,1,3,3\n2,inf,4,3\n", "run", &cases);
}

#[test]
fn a_window_is_cut_from_the_line() {
    let window = "trace(windows(run, size: 1, start: 0.5, every: 10), \"t@0.5\")";
    let cases = [
        ("x > 0", true, 1.0),
        ("F x > 0", true, 3.0),
        ("final(x) > initial(x)", true, 2.0),
        ("G x >= initial(x)", true, 0.0),
        ("G x <= final(x)", true, 0.0),
    ];
    assert_monitors(RAMPS, window, &cases);
}

#[test]
fn a_line_rises_and_falls_at_its_crossings() {
    let script = "timeline(run, rise(x > 1) or fall(x >= 1))\n\
                  monitor(windows(run, size: 1, at: x > 1), x >= 1)\n\
                  episodes(run, x > 1)";

    for results in on_both(RAMPS, script) {
        let moments = rows(&results[0]).iter().filter(|row| row["holds"] == true);
        let times: Vec<&Value> = moments.map(|row| &row["time"]).collect();
        assert_eq!(times, ["0.5", "5"]);

        assert_eq!(column(&results[1], "trace"), json!(["t@0.5"]));
        assert_eq!(column(&results[1], "holds"), json!([true]));
        assert_near(&results[2], "duration", &[4.5]);
    }
}

#[test]
fn a_line_is_not_joined_across_a_gap() {
    let data = "t,x,y,z\n0,0,0,0\n1,1,0,0\n2,2,0,0\n5,,0,0\n10,50,0,0\n";
    let script = "let gappy = load(\"t.csv\", max_gap: 2)\n\
                  monitor(gappy, G[0, 9] x < 3)\n\
                  monitor(gappy, F[0, 9] x > 3)";

    for results in on_both(data, script) {
        assert_near(&results[0], "robustness", &[1.0]);
        assert_near(&results[1], "robustness", &[-1.0]);
        for result in &results {
            assert_eq!(column(result, "pending"), json!([true]));
        }
    }
}

#[test]
fn searches_stop_between_samples() {
    let script = "template reach(tau in [0, 4] by 0.01) = F[0, tau] x >= 2.99\n\
                  template settle(tau in [0, 6] by 0.01) = G[tau, inf) abs(x) < 0.505\n\
                  template closed(a in [0, 9] by 0.1) = G[0, 1] x < a\n\
                  template open(a in [0, 9] by 0.1) = G[0, 1) x < a\n\
                  template peak(a in [0, 4] by 1, tau in [0, 3] by 0.25) = F[0, tau] x >= a\n\
                  template least(a by 0.5) = G x - y >= a\n\
                  project(run, reach)\n\
                  project(run, settle)\n\
                  project(run, closed)\n\
                  project(run, open)\n\
                  boundary(run, peak)\n\
                  project(windows(run, size: 5, start: 1, every: 9), least)";

    for results in on_both(RAMPS, script) {
        assert_near(&results[0], "tau", &[1.5]);
        assert_near(&results[1], "tau", &[5.5]);
        assert_near(&results[2], "a", &[2.1]);
        assert_near(&results[3], "a", &[2.0]);
        assert_near(&results[4], "a", &[4.0, 3.0, 2.0, 1.0, 0.0]);
        assert_near(&results[4], "tau", &[2.0, 1.5, 1.0, 0.5, 0.0]);
        // The range of `a` reaches the value that is only approached.
        assert_near(&results[5], "a", &[-3.0]);
    }
}

#[test]
fn a_timeline_has_a_row_for_each_line() {
    for results in on_both(RAMPS, "timeline(run, clipped(G[0, 3] x > 1))") {
        let times = json!(["[0, 0.5]", "(0.5, 1)", "[1, 2)", "[2, 3)", "[3, 6]"]);
        assert_eq!(column(&results[0], "time"), times);
        assert_near(&results[0], "robustness", &[-1.0, 0.0, 1.0, 0.0, -1.0]);
        assert_near(&results[0], "end_robustness", &[0.0, 1.0, 0.0, -1.0, -1.0]);
    }
}

#[test]
fn why_names_the_moment_on_the_line() {
    let script = "why(run, G x < 3)\n\
                  why(run, F[0, 1] x > 3)\n\
                  why(run, G[1, 6] x - y > -2)\n\
                  why(run, x < 3 U x > 2)";

    for results in on_both(RAMPS, script) {
        assert_eq!(results[0]["sentence"], "It fails: x reached 4 at t = 2.");
        assert_eq!(
            column(&results[0], "decided_by"),
            json!(["[1.5, 3]", "[1.5, 3]"])
        );
        assert_eq!(
            results[1]["sentence"],
            "It fails: the highest x in [0, 1] was 2, at t = 1."
        );
        assert_eq!(
            results[2]["sentence"],
            "It fails: x - y fell to -3 just before t = 6."
        );
        assert_near(&results[3], "robustness", &[0.5; 3]);
        assert_eq!(
            results[3]["sentence"],
            "It holds: x reached 2.5 at t = 1.25."
        );
    }
}

#[test]
fn a_window_is_named_for_the_row_that_its_trigger_misses_by_rounding() {
    let data = "t,x\n0,-1\n750,1e-15\n800,1\n900,-1\n950,-1e-15\n1000,1\n";
    for results in on_both(data, "windows(run, size: 10, at: x > 0)\n") {
        assert_eq!(column(&results[0], "trace"), json!(["t@750", "t@950"]));
    }
}
