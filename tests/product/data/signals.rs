//! Derived signals and step responses, against values that are known in closed form.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Project, column, csv, number, numbers, rows};

const LOAD: &str = "let runs = load(\"t.csv\")\n";
const TRIANGLE: &str = "t,x\n0,0\n2,4\n4,0\n";

/// Checks the value of each term at a time of `runs`, for every trace.
fn check_values(project: &Project, head: &str, cases: &[(&str, f64, &[f64])]) {
    let queries = cases
        .iter()
        .map(|(term, time, _)| format!("monitor(runs, F[{time}, {time}] {term} > 0)\n"));
    let script = format!("{head}\n{}", queries.collect::<String>());

    for engine in ["native", "interp"] {
        let results = project.results_with(&script, &["--engine", engine]);
        for (result, (term, time, expected)) in results.iter().zip(cases) {
            let found = numbers(result, "robustness");
            let mut pairs = found.iter().zip(*expected);
            let agree = found.len() == expected.len() && pairs.all(|(a, b)| (a - b).abs() < 1e-9);
            assert!(agree, "{term} at {time} is {found:?} on {engine}");
        }
    }
}

fn check_linear(text: &str, cases: &[(&str, f64, &[f64])]) {
    let project = Project::new(&[("t.csv", text)]);
    check_values(&project, &format!("signal x: linear\n{LOAD}"), cases);
}

#[test]
fn terms_follow_a_line_between_its_samples() {
    check_linear(
        TRIANGLE,
        &[
            ("shift(x, 0.5)", 1.0, &[3.0]),
            ("deriv(x)", 2.0, &[-2.0]),
            ("x * x", 1.0, &[8.0]),
            ("integral(abs(x - 2))", 4.0, &[4.0]),
            ("moving_average(x, 2)", 4.0, &[2.0]),
            ("moving_rms(x, 2)", 2.0, &[4.0 / 3f64.sqrt()]),
            ("moving_std(x, 2)", 2.0, &[2.0 / 3f64.sqrt()]),
            ("moving_max(x, 1)", 3.5, &[3.0]),
            ("moving_min(x, 1)", 2.5, &[3.0]),
            ("lowpass(x, 1)", 2.0, &[2.0 + 2.0 * (-2f64).exp()]),
            ("duration(x > 1)", 3.0, &[2.5]),
            ("duration(x >= 1)", 3.5, &[3.0]),
            ("duration(max(x - 1, 0) > 0)", 1.0, &[0.5]),
            ("latch(x == 3, time)", 4.0, &[2.5]),
            ("latch(fall(x > 1), time)", 4.0, &[3.5]),
            ("if(latch(rise(x > 1), time) > 0, 1, -1)", 1.0, &[1.0]),
            ("if(x > 0, 1, -1)", 0.0, &[-1.0]),
            ("if(time > 0.5, x, 7)", 0.25, &[7.0]),
            ("age(x)", 3.5, &[1.5]),
        ],
    );
}

#[test]
fn a_line_jumps_at_a_repeated_time() {
    let text = "t,x\n0,0\n1,1\n2,4\n2,-4\n3,0\n4,0\n";
    check_linear(
        text,
        &[
            ("x", 1.5, &[2.5]),
            ("x", 2.0, &[-4.0]),
            ("deriv(x)", 1.5, &[3.0]),
            ("integral(x)", 4.0, &[1.0]),
            ("moving_max(x, 1)", 2.5, &[4.0]),
        ],
    );
}

#[test]
fn the_new_functions_have_their_values_in_both_engines() {
    let project = Project::new(&[(
        "t.csv",
        &csv("x", 4, (0..9).map(f64::from), |run, _| {
            [-2.5, 0.0, 0.49999999999999994, 1.5][run].to_string()
        }),
    )]);
    let head = "signal x: real\nlet runs = load(\"t.csv\", id: \"run\")";
    check_values(
        &project,
        head,
        &[
            ("round(x)", 0.0, &[-3.0, 0.0, 0.0, 2.0]),
            ("ceil(x)", 0.0, &[-2.0, 0.0, 1.0, 2.0]),
            ("sign(x)", 0.0, &[-1.0, 0.0, 1.0, 1.0]),
            ("tan(atan2(x, 2))", 0.0, &[-1.25, 0.0, 0.25, 0.75]),
            ("atan2(0 * abs(x), -1) - pi", 0.0, &[0.0; 4]),
        ],
    );
}

#[test]
fn a_small_deviation_survives_a_large_level() {
    let text = csv("x", 1, (0..100).map(f64::from), |_, time| {
        (1e9 + time % 2.0 * 2.0).to_string()
    });
    let project = Project::new(&[("t.csv", &text)]);
    let results = project.results(&format!(
        "signal x: real\n{LOAD}monitor(runs, G[10, 99] abs(moving_std(x, 10) - 1) < 1e-6)"
    ));
    assert_eq!(column(&results[0], "holds"), json!([true]));
}

#[test]
fn time_and_integrals_count_from_the_start_of_each_window() {
    let project = Project::new(&[("t.csv", "t,x\n0,0\n10,10\n")]);
    let head = "signal x: linear\nlet runs = windows(load(\"t.csv\"), size: 4, start: 1)";
    check_values(
        &project,
        head,
        &[
            ("time", 3.0, &[3.0, 3.0]),
            ("integral(x)", 4.0, &[12.0, 28.0]),
            ("integral(final(x) - x)", 4.0, &[8.0, 8.0]),
            ("latch(x > 6 or time > 2, time)", 4.0, &[2.0, 1.0]),
            ("duration(x > 0.5)", 1.0, &[1.5, 5.5]),
        ],
    );
}

#[test]
fn windows_too_many_to_hold_give_the_same_answers() {
    let text = csv("x", 1, (0..400).map(f64::from), |_, time| {
        time.sin().to_string()
    });
    let project = Project::new(&[("t.csv", &text)]);
    let script = format!(
        "signal x: linear\n{LOAD}monitor(windows(runs, size: 200, every: 1.5), G integral(x) < time / 100)"
    );
    assert_eq!(
        project.results_with(&script, &[]),
        project.results_with(&script, &["--memory", "1M"])
    );
}

#[test]
fn a_window_with_no_size_ends_just_before_the_next() {
    let project = Project::new(&[("t.csv", "t,go,x\n0,0,0\n1,1,1\n2,0,2\n3,1,9\n4,0,4\n")]);
    let head = "signal go, x: real\nlet runs = windows(load(\"t.csv\"), at: go > 0)";
    check_values(
        &project,
        head,
        &[
            ("final(x)", 0.0, &[2.0, 4.0]),
            ("final(time)", 0.0, &[2.0, 1.0]),
        ],
    );
}

#[test]
fn a_script_keeps_its_own_meaning_of_a_new_name() {
    let project = Project::new(&[("t.csv", "t,time,duration\n0,7,2\n1,8,2\n")]);
    let head = "signal time, duration: real\nlet pi = 3\nlet runs = load(\"t.csv\", time: \"t\")";
    check_values(
        &project,
        head,
        &[
            ("time * pi + duration", 0.5, &[23.0]),
            ("duration(duration > 1)", 1.0, &[1.0]),
        ],
    );
}

#[test]
fn mistakes_in_the_new_terms_are_named() {
    let project = Project::new(&[("t.csv", TRIANGLE)]);
    for (query, message) in [
        (
            "monitor(runs, duration(F x > 1) > 0)",
            "no temporal operator but `rise` and `fall`",
        ),
        (
            "monitor(runs, lowpass(x, 0) > 0)",
            "the time constant of `lowpass` must be above 0",
        ),
        ("monitor(runs, F duration(sqrt(x - 1) > 0) > 1)", "NaN"),
        (
            "template t(c) = F duration(x > c) > 1\nproject(runs, t)",
            "inside `duration`",
        ),
        (
            "step_response(runs, log(x), 1)",
            "NaN or infinite in trace `t`",
        ),
    ] {
        assert_has!(
            project.error(&format!("signal x: linear\n{LOAD}{query}")),
            message
        );
    }
}

#[test]
fn other_readers_of_a_linear_signal_interpolate_it() {
    let text = csv("x", 8, [0.0, 4.0].into_iter(), |run, time| {
        (time * [1.0, 5.0][run % 2]).to_string()
    });
    let project = Project::new(&[("t.csv", &text)]);
    let script = "signal x: linear\nlet runs = load(\"t.csv\", id: \"run\")\nmoments(runs, x, every: 1)\n\
        template high(a in [0, 20] by 1) = F[0, 1] x >= a\n\
        save(cluster(project(runs, high), kmeans(k: 2)), \"kinds.clusters\")";
    assert_eq!(
        numbers(&project.results(script)[0], "x.mean"),
        [0.0, 3.0, 6.0, 9.0, 12.0]
    );

    // Held, every trace would be at 0 throughout the template's window.
    let results =
        project.results("predict(open(\"kinds.clusters\"), load(\"t.csv\", id: \"run\"))");
    let clusters = numbers(&results[0], "cluster");
    assert!(clusters.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn a_pool_may_have_a_parameter_inside_a_duration() {
    let text = csv("x,kind", 20, [0.0, 4.0].into_iter(), |run, time| {
        format!("{},{}", time * [1.0, 5.0][run % 2], run % 2)
    });
    let project = Project::new(&[("t.csv", &text)]);
    let script = "signal x: linear\ntemplate long(a in [1, 3] by 1, d) = F duration(x > a) >= d\n\
        learn(load(\"t.csv\", id: \"run\", label: \"kind\"), x, pool: long)";

    assert_eq!(
        numbers(&project.results_with(script, &[])[0], "accuracy"),
        [1.0, 1.0]
    );
    assert_has!(
        project.error(&script.replace(" in [1, 3] by 1", "")),
        "the range of `a`"
    );
}

#[test]
fn the_runs_of_a_model_have_the_new_terms() {
    let script = "model decay() {\n species A = 1\n A -> 0 @ A\n}\n\
        probability(decay, F[0, 3] duration(A == 1) > 1, runs: 2000)\n\
        probability(decay, F[3, 3] integral(A) > 1, runs: 2000)\n\
        probability(decay, G[0, 3] latch(A == 0, time) > 1, runs: 2000)\n\
        probability(decay, F[0, 1] time > 0.5, runs: 10)";
    let results = Project::new(&[]).results_with(script, &[]);

    for result in &results[..3] {
        assert!(
            (number(result, "probability") - (-1f64).exp()).abs() < 0.04,
            "{result}"
        );
    }
    assert_eq!(number(&results[3], "probability"), 1.0);
}

/// The responses of a signal that covers some share of two steps, one up and one down.
fn responses(kind: &str, share: impl Fn(f64) -> f64) -> Value {
    let times = (0..=3000).map(|step| f64::from(step) / 100.0);
    let text = csv("x,ref", 2, times, |run, time| {
        let (from, to) = [(-3.0, 5.0), (700.0, 650.0)][run];
        format!("{},{to}", from + (to - from) * share(time))
    });
    let script = format!(
        "signal x: {kind}\nsignal ref: real\nstep_response(load(\"t.csv\", id: \"run\"), x, ref: ref)"
    );
    Project::new(&[("t.csv", &text)]).results(&script).remove(0)
}

fn check_near(result: &Value, name: &str, expected: f64, tolerance: f64) {
    for found in numbers(result, name) {
        assert!(
            (found - expected).abs() <= tolerance,
            "{name} is {found}, not {expected}"
        );
    }
}

#[test]
fn a_first_order_response_has_its_closed_forms() {
    for (kind, tolerance) in [("linear", 1e-4), ("held", 0.01)] {
        let result = responses(kind, |time| 1.0 - (-time / 2.0).exp());
        check_near(&result, "rise_time", 2.0 * 9f64.ln(), tolerance);
        check_near(&result, "settling_time", 2.0 * 50f64.ln(), tolerance);
        check_near(&result, "overshoot", 0.0, 0.0);
        check_near(&result, "steady_state_error", 0.0, 1e-4);
        assert_eq!(column(&result, "status"), json!(["settled", "settled"]));
    }
}

#[test]
fn a_second_order_response_has_its_closed_forms() {
    let damping: f64 = 0.3;
    let frequency = (1.0 - damping * damping).sqrt();
    let result = responses("linear", |time| {
        1.0 - (-damping * time).exp() * (frequency * time + damping.acos()).sin() / frequency
    });

    check_near(
        &result,
        "overshoot",
        100.0 * (-PI * damping / frequency).exp(),
        1e-3,
    );
    check_near(&result, "peak_time", PI / frequency, 0.005);
    // These two are roots of the same expression.
    check_near(&result, "rise_time", 1.3213, 1e-3);
    check_near(&result, "settling_time", 11.2301, 1e-3);
}

#[test]
fn a_response_that_falls_short_says_how() {
    // It rings for ever, and the trace ends just as it passes its set point.
    let ringing = responses("linear", |time| 1.0 - (time * PI * 7.5 / 30.0).cos());
    let weak = responses("linear", |time| 0.5 * (1.0 - (-time).exp()));
    for (result, status) in [(ringing, "never settles"), (weak, "never rises")] {
        assert_eq!(column(&result, "status"), json!([status, status]));
        assert!(
            rows(&result)
                .iter()
                .all(|row| row["settling_time"].is_null())
        );
    }

    let project = Project::new(&[("t.csv", TRIANGLE)]);
    let outcome = project.run(
        &format!("signal x: linear\n{LOAD}step_response(runs, x, 0)"),
        &[],
    );
    assert_has!(outcome.err, "in trace `t`, there is no step");
}

#[test]
fn an_if_guards_a_function_of_a_line_up_to_the_crossing() {
    // x crosses 0 between two ticks, at 2/3 and at 10/3.
    let log = "t,x\n0,-2\n2,4\n4,-2\n";
    check_linear(
        log,
        &[
            ("if(x >= 0, sqrt(x), 0)", 1.0, &[0.5]),
            ("if(x < 0, 0, x ^ 0.5)", 3.0, &[0.5]),
            ("if(x > 1, 8 / x, 0)", 1.5, &[5.0]),
            ("if(x > 1, 8 / x, 0)", 2.5, &[5.0]),
            ("if(x <= 1, 0, if(x < 9, log(x), 0))", 1.5, &[2_f64.ln()]),
        ],
    );

    let script = format!(
        "signal x: linear\n{LOAD}template t(k in [0.5, 3] by 0.5) = G if(x > 0, k * sqrt(x), 0) < 3.5\n\
         project(runs, t)"
    );
    let results = Project::new(&[("t.csv", log)]).results(&script);
    assert_eq!(number(&results[0], "k"), 1.5);

    // A window computes what reads its own time, from what it shares with its trace.
    let head = "signal x: linear\nlet runs = windows(load(\"t.csv\"), size: 2, start: 1)";
    let case = ("if(time > 0.5, 1 / x, 0)", 0.75, &[0.325][..]);
    check_values(&Project::new(&[("t.csv", log)]), head, &[case]);
}

#[test]
fn a_search_says_that_it_cannot_move_a_parameter_inside_a_term_with_memory() {
    let project = Project::new(&[("t.csv", TRIANGLE)]);
    for (term, hint) in [
        ("duration(x > c)", "historically[0, d] p"),
        ("integral(x - c)", "move it outside"),
        ("latch(x > c, time)", "move it outside"),
        ("moving_max(x, c)", "give `c` a value"),
    ] {
        let script = format!(
            "signal x: linear\n{LOAD}template t(c in [1, 3]) = F {term} > 1\nproject(runs, t)"
        );
        assert_has!(project.error(&script), "a search cannot move `c`", hint);
    }
}
