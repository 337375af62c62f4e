//! `stlc watch`.

mod doubtful;
mod live;
mod untidy;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Outcome, Project, json_lines};

const RESPONDS: &str =
    "signal x, y: real\nlet responds = G (x > 0 -> F[0, 0.2] y > 0)\nexport responds\n";

pub fn watch(script: &str, options: &[&str], rows: &str) -> Outcome {
    Project::new(&[("f.stlc", script)])
        .stlc_with_input(&[&["watch", "f.stlc"], options].concat(), rows)
}

#[test]
fn a_violation_is_printed_as_soon_as_it_is_certain() {
    let project = Project::new(&[("f.stlc", RESPONDS)]);
    let mut child = project
        .command(&["watch", "f.stlc"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut rows = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();

    // The pipe stays open, so a line can only come if it is not held back.
    rows.write_all(b"t,x,y\n0.6,-1,-1\n0.7,2,-1\n0.8,-1,-1\n0.9,-1,-0.5\n")
        .unwrap();
    assert_eq!(
        lines.next().unwrap().unwrap(),
        "responds: violated at t = 0.7, with robustness -0.5 (certain at t = 0.9)"
    );

    rows.write_all(b"1.0,-1,1\n").unwrap();
    assert_eq!(
        lines.next().unwrap().unwrap(),
        "responds: holds again at t = 0.8, after a least robustness of -0.5"
    );

    drop(rows);
    assert_eq!(
        lines.next().unwrap().unwrap(),
        "responds: fails, with robustness -0.5"
    );
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn rows_are_read_as_load_reads_them() {
    let expected = [
        json!({"formula": "responds", "event": "violation", "time": 0.1, "just_after": false, "robustness": -1.5, "certain_at": 0.3}),
        json!({"formula": "responds", "event": "recovery", "time": 0.1, "just_after": true, "robustness": -1.5, "certain_at": 0.3}),
        json!({"formula": "responds", "event": "answer", "holds": false, "robustness": -1.5, "pending": false}),
    ];

    for (options, rows) in [
        (&[][..], "t,x,y\n0,-1,-1.5\n0.1,2,-1.5\n0.3,2,-1.5\n"),
        (
            &[],
            "\u{feff}# rig 4\r\nTime;X;Y\r\ns;V;V\r\n0;-1;-1,5\r\n0,1;2;\r\n\r\n0,3;;-1,5",
        ),
        (
            &[],
            "Run 12\nRate,100\nt,x,y\n0,-1,-1.5\n# gain \"up\n0.1,2,-1.5\n0.3,2,-1.5\n",
        ),
        (
            &["--dt", "0.1", "--rate", "10"],
            "x y\n-1  -1.5\n2 -1.5\n2 -1.5\n2 -1.5\n",
        ),
        (
            &["--time", "ms", "--time-scale", "0.001"],
            "y\tms\tx\n-1.5\t0\t-1\n-1.5\t100\t2\n-1.5\t300\t2\n",
        ),
        (
            &[],
            "time,x,y\n2024-05-01T10:00:00.0,-1,-1.5\n2024-05-01T10:00:00.1,2,-1.5\n2024-05-01T10:00:00.3,2,-1.5\n",
        ),
    ] {
        let outcome = watch(RESPONDS, &[&["--json"], options].concat(), rows);
        assert_eq!(outcome.status, 1, "{}", outcome.err);

        let mut events = json_lines(&outcome.out);
        let stamp = events[0].as_object_mut().unwrap().remove("timestamp");
        events[1].as_object_mut().unwrap().remove("timestamp");
        assert_eq!(events, expected, "{rows}");
        assert_eq!(
            stamp,
            rows.contains("2024")
                .then(|| json!("2024-05-01T10:00:00.1"))
        );
    }
}

#[test]
fn formulas_that_hold_end_well() {
    let script = "signal x: real\nlet bounded = G x < 3\nlet arrives = F x > 1\nexport bounded, arrives\n1 + 1\n";
    let outcome = watch(script, &[], "t,x\n0,0\n1,2\n");
    assert_eq!(
        (outcome.status, outcome.out.as_str()),
        (
            0,
            "bounded: holds, with robustness 1\narrives: holds, with robustness 1\n"
        )
    );
}

#[test]
fn a_time_between_ticks_gets_a_warning() {
    let rows = "t,x,y\n0,-1,-1\n3600,1,-1\n3600.200001,-1,1\n3601,-1,1\n";
    assert_has!(
        watch(RESPONDS, &[], rows).err,
        "<stdin>:4",
        "between two ticks",
        "--tick"
    );
    let finer = watch(RESPONDS, &["--tick", "1e-6"], rows);
    assert_eq!(
        (finer.status, finer.err.trim()),
        (1, "Verdict: the rows violate `responds`")
    );
}

fn error(script: &str, options: &[&str], rows: &str) -> String {
    let outcome = watch(script, options, rows);
    assert_eq!(outcome.status, 2, "{rows}");
    outcome.err
}

#[test]
fn faults_name_their_row() {
    assert_has!(
        error(RESPONDS, &[], "t,x,y\n0,1,1\n2,1,1\n3,1,1\n1,1,1\n"),
        "<stdin>:5",
        "not after"
    );
    assert_has!(
        error(RESPONDS, &[], "t,x,y\n0,1,1\n1,oops,1\n"),
        "<stdin>:3",
        "`oops`"
    );
    assert_has!(
        error(RESPONDS, &[], "t,x,y\r\n0,1,1\r\n\r\n1,1,\"1\r\n2,1,1\r\n"),
        "<stdin>:4",
        "quote"
    );
    assert_has!(
        error(RESPONDS, &[], "t x y\n0 1 1\n1  7\n"),
        "<stdin>:3",
        "2 cells, not 3"
    );
    assert_has!(error(RESPONDS, &[], "t,x\n0,1\n"), "`y`");
    assert_has!(error(RESPONDS, &[], "t,x,y\n"), "no row of data");

    assert_has!(
        error(
            RESPONDS,
            &["--rate", "1"],
            "t,x,y\n0,1,1\n0.01,1,1\n0.02,1,1\n0.03,1,1\n"
        ),
        "too fast",
        "--rate"
    );
    assert_has!(
        error(
            "signal x: real\nlet p = G F x > 0\nexport p\n",
            &[],
            "t,x\n0,1\n"
        ),
        "cannot be streamed",
        "f.stlc:2:11"
    );
}

#[test]
fn a_leap_second_is_a_row_of_its_own() {
    let project = Project::new(&[("f.stlc", "signal x: real\nlet p = G x > 0\nexport p\n")]);
    let rows = "t,x\n2016-12-31T23:59:59Z,1\n2016-12-31T23:59:60Z,1\n2017-01-01T00:00:00Z,-5\n";
    assert_has!(
        project.stlc_with_input(&["watch", "f.stlc"], rows).out,
        "violated at t = 2"
    );
}

#[test]
fn a_late_signal_hides_no_violation_and_moves_no_clock() {
    let script = "signal x, y: real\nlet p = G[0, 1] (x < 5 and y < 5)\nexport p\n";
    let outcome = watch(script, &[], "t,x,y\n0,1,\n1,9,\n2,1,\n3,1,1\n4,1,9\n");
    assert_has!(
        outcome.out,
        "violated at t = 1,",
        "p: fails, with robustness -4\n"
    );
}

#[test]
fn a_window_that_outlasts_the_rows_is_pending() {
    let script = "signal x: real\nlet p = G[0, 1e9] x < 5\nexport p\n";
    let outcome = watch(script, &["--rate", "1000"], "t,x\n0,1\n1,2\n");
    assert_eq!(outcome.out, "p: holds, with robustness 3 (pending)\n");
}

#[test]
fn a_signal_that_falls_silent_is_an_error_without_max_gap() {
    let mut rows = String::from("t,x,y\n");
    for time in 0..50 {
        let y = if time < 10 { "1" } else { "" };
        rows += &format!("{time},1,{y}\n");
    }

    let outcome = watch(RESPONDS, &[], &rows);
    assert_eq!(outcome.status, 2);
    assert_has!(
        outcome.err,
        "`y` is sampled every 1",
        "gap from t = 9 to 31",
        "--max-gap"
    );
    assert_has!(watch(RESPONDS, &["--max-gap", "inf"], &rows).out, "holds");

    let fresh = "signal y: real\nlet fresh = G age(y) <= 2.5\nexport fresh\n";
    assert_has!(watch(fresh, &[], &rows).out, "violated just after t = 11.5");
    let steady = "signal y: real\nlet steady = G deriv(y) < 1\nexport steady\n";
    assert_has!(watch(steady, &[], &rows).err, "gap from t = 9 to 31");
    let sparse = "t,y\n0,0\n1,\n2,1\n3,\n4,2\n";
    assert_has!(watch(steady, &[], sparse).out, "holds, with robustness 0.5");
}

#[test]
fn a_bound_in_seconds_on_epoch_milliseconds_is_refused() {
    let rows = "t,x,y\n1700000000000,1,-1\n1700000000100,-1,1\n1700000000200,-1,1\n";
    assert_has!(
        watch(RESPONDS, &[], rows).err,
        "milliseconds since 1970",
        "--time-scale 0.001"
    );
    assert_eq!(watch(RESPONDS, &["--time-scale", "0.001"], rows).status, 0);
    assert_eq!(watch(RESPONDS, &["--time-scale", "1"], rows).status, 1);
}

/// At most nine rows, so that the steps that `watch` judges a start by are all that there are.
fn sparse_rows(random: &mut Xoshiro256PlusPlus) -> String {
    let count = random.random_range(2..10);
    let starts = [0; 2].map(|_| [0, 0, 1, 3][random.random_range(0..4usize)].min(count - 1));

    let mut rows = String::from("t,x,y\n");
    let mut time = 7;
    for row in 0..count {
        let [x, y] = starts.map(|start| {
            let is_given = row == start || (row > start && random.random_range(0..3) > 0);
            if is_given {
                random.random_range(-2..3i32).to_string()
            } else {
                String::new()
            }
        });
        rows += &format!("{time},{x},{y}\n");
        time += [1, 1, 1, 4][random.random_range(0..4usize)];
    }
    rows
}

/// An answer to six decimals, since a crossing is rounded to a tick.
fn parts(answer: &Value) -> Value {
    let robustness = &answer["robustness"];
    let robustness = robustness
        .as_f64()
        .map_or(robustness.clone(), |it| json!((it * 1e6).round()));
    json!([answer["holds"], robustness, answer["pending"]])
}

#[test]
fn an_answer_is_pending_for_a_gap_long_ago_or_a_window_at_the_end() {
    let script = "signal x, y: real\nlet p = G (rise(x > 0) -> F[0, 3] y > 0)\n\
        let q = G (y < 0 or F[0, 3] rise(y < 0))\nlet r = G x > -5\n";
    let mut pending = 0;

    for seed in 0..4 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut rows = String::from("id,t,x,y\n");
        for id in 0..20 {
            let mut time = 0;
            for row in 0..random.random_range(1..30) {
                let x = ["-1", "1", ""][random.random_range(0..2 + usize::from(row == id + 1))];
                rows += &format!("{id},{time},{x},{}\n", [1, -1][row % 2]);
                time += 1 + usize::from(random.random_range(0..40) == 0);
            }
        }

        let max_gap = ["inf", "1.5"][seed as usize % 2];
        let load = format!("load(\"rows.csv\", id: \"id\", max_gap: {max_gap})");
        let query = format!("{script}monitor({load}, [p, q, r])");
        let results =
            Project::new(&[("rows.csv", &rows)]).results_with(&query, &["--engine", "interp"]);
        let expected = Vec::from_iter(crate::project::rows(&results[0]).iter().map(parts));

        let options = ["--json", "--id", "id", "--max-gap", max_gap];
        let mut answers =
            json_lines(&watch(&format!("{script}export p, q, r"), &options, &rows).out);
        answers.retain(|event| event["event"] == "answer");
        assert_eq!(
            Vec::from_iter(answers.iter().map(parts)),
            expected,
            "{rows}"
        );
        pending += answers.iter().filter(|it| it["pending"] == true).count();
    }
    assert!(pending > 20);
}

#[test]
fn the_answers_are_those_of_monitor() {
    const FORMULAS: [&str; 12] = [
        "G (x > 0 -> F[0, 3] y > 0)",
        "G[1, 9] x > -2 and not F[1, 9] y > 1",
        "F[0, 12] (x > 0 and G[0, 2] y < 1)",
        "(x >= 0) U[0, 5] (y > 0)",
        "G age(y) < 3",
        "F (age(x) > 1.5 and y != 0)",
        "G x - initial(y) < 2",
        "whole(G[0, 4] once[0, 1] x + y < 3)",
        "G integral(x) - duration(y > 0) < 2.5",
        "G (moving_average(x, 2) < 0.7 or deriv(y) < 0.3)",
        "F moving_max(y, 3) - latch(x > 0, y) > 0.5",
        "G (lowpass(x, 2) < 0.3 unless[0, 3] time > 4.5)",
    ];
    let mut script = String::from("signal x, y: real\n");
    let mut queries = String::new();
    for (index, formula) in FORMULAS.iter().enumerate() {
        script += &format!("let p{index} = {formula}\nexport p{index}\n");
        queries += &format!("monitor(rows, {formula})\n");
    }

    let mut pending = 0;
    for seed in 0..24 {
        let rows = sparse_rows(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let max_gap = ["inf", "1", "2.5"][seed as usize % 3];
        let load =
            format!("signal x, y: real\nlet rows = load(\"rows.csv\", max_gap: {max_gap})\n");
        let results = Project::new(&[("rows.csv", &rows)])
            .results_with(&(load + &queries), &["--engine", "interp"]);

        let outcome = watch(&script, &["--json", "--max-gap", max_gap], &rows);
        let mut answers = json_lines(&outcome.out);
        answers.retain(|event| event["event"] == "answer");
        assert_eq!(answers.len(), FORMULAS.len(), "{}", outcome.err);

        for ((answer, result), formula) in answers.iter().zip(&results).zip(FORMULAS) {
            let expected = parts(&result["rows"][0]);
            assert_eq!(
                parts(answer),
                expected,
                "{formula}, with max_gap {max_gap}, on\n{rows}"
            );
            pending += usize::from(answer["pending"] == true);
        }
    }
    assert!(pending > 20);
}
