//! Terms, windows and bounds on logs of events and on awkward clocks.

use serde_json::json;

use super::{head, log, monitored};
use crate::assert_has;
use crate::project::{Project, column, csv, numbers};

#[test]
fn age_follows_time_between_rows() {
    let project = Project::new(&[("t.csv", "t,beat\n0,1\n1,1\n8,0\n9,1\n")]);
    let head = "signal beat: bool\nlet runs = load(\"t.csv\")";
    let formulas = [
        "G age(beat) < 7",
        "G age(beat) < 6.9",
        "G[0, 4] age(beat) <= 3 and not G[0, 4] age(beat) < 3",
        "F[0, 4.001] age(beat) > 3",
        "G[0, 5] age(beat) / 60 < 0.05",
    ];
    let answers = monitored(&project, head, &formulas);
    assert_eq!(
        [0, 1, 2, 3, 4].map(|query| answers[query][0] == true),
        [true, false, true, true, false]
    );

    let script =
        format!("{head}\ntemplate t(d in [0, 20] by 0.5) = G age(beat) <= d\nproject(runs, t)");
    assert_eq!(numbers(&project.results(&script)[0], "d"), [7.0]);
}

#[test]
fn averages_and_slopes_follow_time_through_a_log_of_events() {
    let project = Project::new(&[("t.csv", "t,x\n0,0\n10,8\n100,8\n101,0\n300,0\n")]);
    let formulas = [
        "F[15, 15] moving_average(x, 20) == 8 / 3",
        "G[30, 101] moving_average(x, 20) == 8",
        "F[111, 111] moving_average(x, 20) == 4",
        "G[121, 300] moving_average(x, 20) == 0",
        "G[20, 101) deriv(x) == 0 and G[102, 300] deriv(x) == 0",
        "F[101, 101] deriv(x) == -8",
    ];
    let answers = monitored(
        &project,
        "signal x: real\nlet runs = load(\"t.csv\")",
        &formulas,
    );
    for (answer, formula) in answers.as_array().unwrap().iter().zip(formulas) {
        assert!(
            answer[1].as_f64().unwrap().abs() < 1e-12,
            "{formula}: {answer}"
        );
    }
}

#[test]
fn a_slope_shows_no_change_before_it_comes() {
    let project = Project::new(&[(
        "t.csv",
        "t,step,ramp\n0,0,0\n1,0,2\n100,50,200\n101,50,202\n",
    )]);
    project.results(
        "signal step, ramp: real\nlet runs = load(\"t.csv\")\n\
         assert(runs, G[0, 100) deriv(step) == 0 and G deriv(ramp) == 2)",
    );
}

#[test]
fn a_run_of_a_model_has_a_moving_average_but_no_slope() {
    let project = Project::new(&[]);
    let model = "model decay() {\n    species X = 1\n    X -> 0 @ X\n}\n";

    // The mean over [0, 2] is below a half if X decays before t = 1.
    let queries = [2, 9].map(|duration| {
        format!(
            "probability(decay, F[2, 2] moving_average(X, 2) < 0.5, runs: 4000, duration: {duration})\n"
        )
    });
    let results = project.results_with(&format!("{model}{}", queries.concat()), &[]);
    let [short, long] = [0, 1].map(|query| numbers(&results[query], "probability")[0]);
    assert!((short - (1.0 - (-1f64).exp())).abs() < 0.03, "{short}");
    assert!((short - long).abs() < 0.01, "{short} and {long}");

    for query in [
        "probability(decay, G[0, 2] deriv(X) <= 0)",
        "monitor(simulate(decay, duration: 2, runs: 1), G deriv(X) <= 0)",
        "probability(decay, G[0, 2] age(X) < 1)",
    ] {
        assert_has!(project.error(&format!("{model}{query}")), "every:");
    }
    project.results(&format!(
        "{model}assert(simulate(decay, duration: 2, runs: 3, every: 0.5), G deriv(X) <= 0)"
    ));
}

#[test]
fn a_trigger_near_either_end_keeps_its_window() {
    let project = log("go,x", 20, |time| {
        format!("{},{}", u8::from([1, 8, 18].contains(&time)), time + 1)
    });
    let results = project.results(
        "signal go: bool\nsignal x: real\nlet parts = windows(load(\"t.csv\"), size: 5, at: go, before: 2)\n\
         parts\nmonitor(parts, F[2, 2] (go and x > 0))\nmonitor(parts, x > 0)\nmonitor(parts, initial(x) > 0)\n\
         windows(parts, size: 1, at: go)",
    );

    assert_eq!(column(&results[0], "trace"), json!(["t@-1", "t@6", "t@16"]));
    assert_eq!(numbers(&results[0], "duration"), [5.0, 5.0, 4.0]);
    assert_eq!(numbers(&results[1], "robustness"), [2.0, 9.0, 19.0]);
    assert_eq!(column(&results[2], "robustness"), json!(["-inf", 7, 17]));
    assert_eq!(numbers(&results[3], "robustness"), [1.0, 7.0, 17.0]);
    assert_eq!(column(&results[4], "trace"), json!(["t@1", "t@8", "t@18"]));
}

#[test]
fn steps_with_no_decimal_form_land_on_their_frames() {
    for (step, rate) in [
        ("1 / 30", 30.0),
        ("1001 / 30000", 30000.0 / 1001.0),
        ("1 / 44100", 44100.0),
    ] {
        let rows = (0..200).map(|frame| format!("{},{frame}\n", f64::from(frame) / rate));
        let project = Project::new(&[("t.csv", &format!("stamp,x\n{}", rows.collect::<String>()))]);
        for options in ["dt: d", "time: \"stamp\"", "time: \"x\", time_scale: d"] {
            let signal = if options.contains("\"x\"") {
                "stamp\"\nsignal x = raw / d"
            } else {
                "x\"\nsignal x = raw"
            };
            let script = format!(
                "let d = {step}\nsignal raw: real from \"{signal}\nlet runs = load(\"t.csv\", {options})\n\
                 assert(runs, F[d, d] F[d, d] abs(x - 2) < 0.1 and G[0, 2 * d) x < 1.1)\n\
                 assert(runs, G[0, 100 * d] (abs(x - 50) < 0.1 -> F[d, d] once[2 * d, 2 * d] abs(x - 49) < 0.1))"
            );
            project.results(&script);
        }
    }
}

#[test]
fn a_bound_in_seconds_on_an_epoch_in_milliseconds_is_refused() {
    let times = (0..50).map(|row| 1_700_000_000_000.0 + 100.0 * f64::from(row));
    let project = Project::new(&[("t.csv", &csv("x", 1, times, |_, _| "1".into()))]);

    for query in [
        "monitor(runs, F[0, 2] x > 0)",
        "monitor(runs, G moving_average(x, 2) > 0)",
        "template t(w in [0, 3]) = F[0, w] x > 0\nproject(runs, t)",
        "windows(runs, size: 2)",
        "monitor(runs, G age(x) < 2)",
        "monitor(runs, F duration(x > 0) > 2)",
    ] {
        assert_has!(
            project.error(&(head("x", "") + query)),
            "milliseconds",
            "time_scale: 0.001"
        );
        project.results(&(head("x", ", time_scale: 0.001") + query));
    }

    project.results(&(head("x", "") + "monitor(runs, F[0, 2000] x > 0)"));
    project.results(&(head("x", ", time_scale: 1") + "monitor(runs, F[0, 2] x > 0)"));
}
