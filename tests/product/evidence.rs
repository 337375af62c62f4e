//! What a trace does not show is no evidence: cut windows, unknown values, and logs of events.

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Project, column, csv, numbers};

/// One run with a row at each whole time up to `end`.
fn log(header: &str, end: u32, cells: impl Fn(u32) -> String) -> Project {
    let text = csv(header, 1, (0..=end).map(f64::from), |_, time| {
        cells(time as u32)
    });
    Project::new(&[("t.csv", &text)])
}

fn flags(first: &[u32], second: &[u32], time: u32) -> String {
    format!(
        "{},{}",
        u8::from(first.contains(&time)),
        u8::from(second.contains(&time))
    )
}

/// A cell that is empty unless it is given.
fn cell(is_given: bool, value: impl ToString) -> String {
    if is_given {
        value.to_string()
    } else {
        String::new()
    }
}

/// Some columns of the first row of each result.
fn firsts(results: &[Value], names: &[&str]) -> Value {
    let cells = |result: &Value| -> Value {
        names
            .iter()
            .map(|it| result["rows"][0][it].clone())
            .collect()
    };
    results.iter().map(cells).collect()
}

fn monitored(project: &Project, head: &str, formulas: &[&str]) -> Value {
    let queries: String = formulas
        .iter()
        .map(|each| format!("monitor(runs, {each})\n"))
        .collect();
    firsts(
        &project.results(&format!("{head}\n{queries}")),
        &["holds", "robustness", "pending"],
    )
}

const REQUESTS: &str = "signal ask, reply: bool\nlet runs = load(\"t.csv\", id: \"run\")\n\
                        template deadline(w in [0, 40] by 1) = G (ask -> F[0, w] reply)\n";

#[test]
fn a_cut_window_takes_the_reading_of_its_place() {
    let project = log("x", 10, |time| time.to_string());
    let answers = monitored(
        &project,
        "signal x: real\nlet runs = load(\"t.csv\")",
        &[
            "G F[0, 4] x > 20",
            "G[7, 10] F[0, 4] x > 20",
            "F G[0, 4] x > 7",
            "G[8, 9] (x > 6 U[0, 5] x > 20)",
            "not F[7, 10] G[0, 4] x > 0",
            "G[8, 9] F G[0, 4] x > 0",
            "clipped(F G[0, 4] x > 7)",
            "whole(G[0, 11] x >= 0)",
        ],
    );
    let expected = json!([
        [false, -16, false],
        [true, "inf", true],
        [false, -1, true],
        [true, 2, true],
        [true, "inf", true],
        [false, "-inf", true],
        [true, 3, false],
        [false, "-inf", false],
    ]);
    assert_eq!(answers, expected);
}

#[test]
fn only_a_trace_shorter_than_the_windows_gets_a_warning() {
    let project = log("x", 10, |_| "1".into());
    let warns = |query: &str| {
        let outcome = project.run(
            &format!("signal x: real\nlet runs = load(\"t.csv\")\n{query}"),
            &[],
        );
        assert_eq!(outcome.status, 0, "{}", outcome.err);
        outcome.err.contains("pending for 1 trace")
    };

    assert!(warns("assert(runs, G[0, 11] x > 0)"));
    assert!(warns("monitor(runs, F[0, 6] F[0, 6] x > 1)"));
    assert!(warns(
        "template t(d in [0, 20] by 1) = G[0, d] x > 0\nproject(runs, t)"
    ));
    assert!(!warns("monitor(runs, G[0, 10] x > 0)"));
    assert!(!warns("monitor(runs, F[0, 11] x > 0)"));
    assert!(!warns("monitor(runs, G F[0, 5] x > 0)"));
    assert!(!warns("monitor(runs, clipped(G[0, 11] x > 0))"));
}

#[test]
fn the_end_of_a_trace_wins_no_search() {
    let queries = "project(runs, deadline)\ntightest(runs, deadline)\nboundary(runs, deadline)\ndomain(runs, deadline)";
    let found = |asks: &[u32], replies: &[u32]| {
        let project = log("ask,reply", 30, |time| flags(asks, replies, time));
        firsts(&project.results(&format!("{REQUESTS}{queries}")), &["w"])
    };

    assert_eq!(found(&[2, 10, 28], &[4, 15]), json!([[5], [5], [5], [5]]));
    assert_eq!(
        found(&[2, 10], &[4]),
        json!([[null], [null], [null], [null]])
    );
}

#[test]
fn a_set_keeps_a_deadline_that_one_trace_ends_before() {
    let cells = |run, time| match run {
        0 => flags(&[2], &[14], time as u32),
        _ => flags(&[2, 24], &[4], time as u32),
    };
    let project = Project::new(&[(
        "t.csv",
        &csv("ask,reply", 2, (0..=30).map(f64::from), cells),
    )]);
    let results = project.results(&format!(
        "{REQUESTS}project(runs, deadline)\ntightest(runs, deadline)"
    ));

    assert_eq!(column(&results[0], "w"), json!([12, null]));
    assert_eq!(numbers(&results[1], "w"), [12.0]);
}

#[test]
fn fitted_formulas_are_measured_as_monitor_would() {
    let cells = |run: usize, time| match run % 3 {
        0 => flags(&[2], &[4], time as u32),
        1 => flags(&[2], &[17], time as u32),
        _ => flags(&[2, 22], &[4], time as u32),
    };
    let project = Project::new(&[(
        "t.csv",
        &csv("ask,reply", 12, (0..=30).map(f64::from), cells),
    )]);
    let script = format!(
        "{REQUESTS}let kinds = cluster(project(runs, deadline), kmeans(k: 2))\nkinds\nlabels(kinds)\nclassify(kinds, runs)"
    );
    let results = project.results(&script);

    let labels = numbers(&results[1], "cluster");
    let claims = column(&results[2], "clusters");
    for (cluster, recall) in numbers(&results[0], "recall").into_iter().enumerate() {
        let members = (0..labels.len()).filter(|trace| labels[*trace] == cluster as f64);
        let is_claimed =
            |trace: &usize| claims[*trace].as_array().unwrap().contains(&json!(cluster));
        assert_eq!(
            members.clone().filter(is_claimed).count() as f64 / members.count() as f64,
            recall
        );
    }
}

#[test]
fn the_end_of_a_trace_names_no_cluster() {
    let cells = |run: usize, time| match run % 3 {
        0 => flags(&[2], &[4], time as u32),
        1 => flags(&[2], &[12], time as u32),
        _ => flags(&[24], &[], time as u32),
    };
    let text = csv("ask,reply", 12, (0..=30).map(f64::from), cells);
    let project = Project::new(&[
        ("t.csv", &text),
        ("new.csv", "t,ask,reply\n0,1,0\n1,0,0\n20,0,0\n"),
    ]);
    let results = project.results(&format!(
        "{REQUESTS}let kinds = cluster(project(runs, deadline), kmeans(k: 2))\nkinds\n\
         save(kinds, \"k.clusters\")\nopen(\"k.clusters\")\nclassify(kinds, load(\"new.csv\"))"
    ));

    assert_eq!(numbers(&results[0], "precision"), [1.0; 3]);
    assert_eq!(
        results[0]["rows"][2]["formula"],
        "not whole(deadline(w: 40))"
    );
    assert_eq!(
        column(&results[2], "formula"),
        column(&results[0], "formula")
    );
    assert!(
        results[3]["rows"][0]["clusters"]
            .as_array()
            .unwrap()
            .contains(&json!(2))
    );
}

#[test]
fn a_slower_channel_or_a_short_life_is_regular_too() {
    for (life, phases) in [(100, &[0, 2][..]), (4, &[0, 1, 2, 3])] {
        let project = log("y", 400, |time| {
            cell(time < life && phases.contains(&(time % 5)), 1)
        });
        let script = "signal y: real\nmonitor(load(\"t.csv\"), G y < 5)";
        assert_has!(project.error(script), "max_gap:");
    }
}

#[test]
fn the_branch_that_is_not_taken_need_not_be_known() {
    let project = log("y", 20, |time| cell(!(5..15).contains(&time), 80));
    let head = "signal y: real\nlet runs = load(\"t.csv\", max_gap: 2)";
    let formulas = [
        "G if(age(y) < 2, y, 1000) < 100",
        "G if(age(y) < 3, y, 0) < 100",
    ];
    assert_eq!(
        monitored(&project, head, &formulas),
        json!([[false, -900, false], [true, 20, true]])
    );
}

#[test]
fn each_search_names_the_parameters_at_an_end() {
    let project = log("x", 10, |time| time.to_string());
    let results = project.results(
        "signal x: real\nlet runs = load(\"t.csv\")\n\
         template peak(a in [0, 5] by 1, tau in [0, 20] by 1) = F[0, tau] x >= a\n\
         project(runs, peak)\ntightest(runs, peak)\nproject(runs, peak(a in [0, 50] by 1))\n\
         boundary(runs, peak(tau: 7))\ndomain(runs, peak(a: 0))",
    );
    assert_eq!(
        firsts(&results, &["at_end"]),
        json!([["a"], ["a"], [""], ["a"], ["tau"]])
    );
}

#[test]
fn a_late_signal_is_unknown_and_moves_no_clock() {
    let project = log("x,y,z", 10, |time| {
        format!(
            "{},{},{}",
            10 - time,
            cell(time >= 4, time),
            cell(time % 2 == 1, time)
        )
    });
    let answers = monitored(
        &project,
        "signal x, y, z: real\nlet runs = load(\"t.csv\")",
        &[
            "G (x < 10 and y < 99)",
            "G y < 11",
            "F[0, 3] y > 0",
            "y > 0 or y <= 0 or y != 7",
            "x > initial(y)",
            "z == 1",
            "G log(y + x - 13.5 + 4) > -9",
            "F[3, 3] shift(y, 1) == 4",
            "G deriv(y - x) == 2",
            "F[5, 5] moving_average(y, 3) == 4",
        ],
    );
    let expected = json!([
        [false, 0, false],
        [true, 1, true],
        [false, "-inf", true],
        [false, "-inf", true],
        [true, 6, false],
        [true, 0, false],
        [true, 0.5f64.ln() + 9.0, true],
        [true, 0, false],
        [true, 0, true],
        [true, 0, false],
    ]);
    assert_eq!(answers, expected);
}

#[test]
fn searches_and_summaries_pass_over_unknown_values() {
    let project = log("x,y", 10, |time| {
        format!("{},{}", 100 - time, cell(time >= 4, 50))
    });
    project.write("u.csv", "t,x,y\n0,91,50\n10,91,50\n");
    let results = project.results(
        "signal x, y: real\nlet runs = load(\"*.csv\")\ntemplate t(a by 1) = G x + y < a\n\
         project(runs, t)\nmoments(runs, [y], every: 2)",
    );

    assert_eq!(
        results[0]["grids"]["a"],
        json!({"low": 140.0, "high": 146.0, "step": 1.0, "polarity": "+"})
    );
    assert_eq!(
        column(&results[1], "y.mean"),
        json!([50, 50, 50, 50, 50, 50])
    );
}

#[test]
fn a_sensor_that_dies_is_an_error_until_max_gap_says_what_it_means() {
    let project = log("x,y,mode", 100, |time| {
        format!(
            "1,{},{}",
            cell(time < 30, 2),
            cell([0, 3, 4, 19, 26].contains(&time), 1)
        )
    });
    let head =
        |options: &str| format!("signal x, y, mode: real\nlet runs = load(\"t.csv\"{options})");

    let error = project.error(&format!("{}\nmonitor(runs, G y < 5)", head("")));
    assert_has!(error, "`y`", "from t = 29 to 100", "max_gap:");

    let others = monitored(
        &project,
        &head(""),
        &["G (x > 0 and mode > 0)", "G age(y) < 71"],
    );
    assert_eq!(others, json!([[true, 1, false], [false, 0, false]]));

    let formulas = [
        "G y < 5",
        "F[31, 100] y > 0",
        "F[30.5, 100] y > 0",
        "final(y) > 0",
    ];
    assert_eq!(
        monitored(&project, &head(", max_gap: 2"), &formulas),
        json!([
            [true, 3, true],
            [false, "-inf", true],
            [true, 2, false],
            [false, "-inf", true]
        ])
    );
    assert_eq!(
        monitored(&project, &head(", max_gap: inf"), &formulas[..1]),
        json!([[true, 3, false]])
    );
}

#[test]
fn a_logger_that_pauses_loses_no_sensor() {
    let times = (0..20).chain(500..520).map(f64::from);
    let text = csv("x,y", 1, times, |_, time| {
        format!("1,{}", cell(time % 2.0 == 1.0, 2))
    });
    let project = Project::new(&[("t.csv", &text)]);
    let answers = monitored(
        &project,
        "signal y: real\nlet runs = load(\"t.csv\")",
        &["G y < 5"],
    );
    assert_eq!(answers, json!([[true, 3, false]]));
}

#[test]
fn windows_see_the_gaps_of_their_trace() {
    let project = log("y", 30, |time| cell(!(10..22).contains(&time), time));
    let results = project.results(
        "signal y: real\nlet parts = windows(load(\"t.csv\", max_gap: 1), size: 10)\n\
         monitor(parts, F y > 0)\nmonitor(parts, initial(y) > 0)",
    );
    assert_eq!(column(&results[0], "robustness"), json!([9, "-inf", 30]));
    assert_eq!(column(&results[1], "robustness"), json!([0, "-inf", 22]));
}

#[test]
fn unknown_values_are_the_same_for_files_that_are_not_held() {
    let project = Project::new(&[]);
    for file in 0..12 {
        let cells = |_, time: f64| format!("{time},{}", cell(file != 7 || time >= 900.0, 1));
        project.write(
            &format!("logs/{file}.csv"),
            &csv("x,y", 1, (0..3000).map(f64::from), cells),
        );
    }
    let script = "signal y: real\nmonitor(load(\"logs/*.csv\"), F[0, 800] y > 0)";
    let held = project.results_with(script, &[]);

    assert_eq!(
        held[0]["rows"][7],
        json!({"trace": "7", "holds": false, "robustness": "-inf", "pending": true})
    );
    assert_eq!(project.results_with(script, &["--memory", "1MB"]), held);
}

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
    let query = |duration: u32| {
        format!(
            "probability(decay, F[2, 2] moving_average(X, 2) < 0.5, runs: 4000, duration: {duration})\n"
        )
    };
    let results = project.results_with(&format!("{model}{}{}", query(2), query(9)), &[]);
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
fn runs_follow_the_rule_for_cut_windows() {
    let project = Project::new(&[]);
    let model = "model clock() {\n    species N = 0\n    0 -> N @ 0\n}\n";
    let script = format!(
        "{model}probability(clock, G[6, 10] F[0, 5] N > 0, duration: 10, runs: 20)\n\
         probability(clock, F G[0, 11] N == 0, duration: 10, runs: 20)"
    );
    assert_eq!(
        firsts(&project.results(&script), &["probability"]),
        json!([[1], [0]])
    );
    assert_eq!(
        project
            .run(&script, &[])
            .err
            .matches("pending for 20 runs")
            .count(),
        2
    );
}

#[test]
fn why_names_what_a_pending_verdict_rests_on() {
    let project = log("x,y", 10, |time| format!("1,{}", cell(time >= 4, 2)));
    let results = project.results(
        "signal x, y: real\nlet runs = load(\"t.csv\")\n\
         why(runs, G[7, 8] F[0, 5] x > 1)\nwhy(runs, F[0, 2] y > 1)\nwhy(runs, G x > 0)",
    );
    let sentence = |query: usize| results[query]["sentence"].as_str().unwrap();

    assert_has!(
        sentence(0),
        "It holds",
        "F[0, 5] passes the trace's end at t = 10",
        "nothing refutes it"
    );
    assert_has!(
        sentence(1),
        "It fails",
        "y > 1 reads a value that is unknown"
    );
    assert_eq!(
        [0, 1, 2].map(|query| results[query]["pending"] == true),
        [true, true, false]
    );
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
fn a_signal_that_is_first_known_does_not_trigger_a_window() {
    let project = log("y", 20, |time| {
        cell(time >= 4, u8::from(!(8..12).contains(&time)))
    });
    let results = project.results("signal y: real\nwindows(load(\"t.csv\"), size: 2, at: y > 0)");
    assert_eq!(column(&results[0], "trace"), json!(["t@12"]));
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
    let head = |options: &str| format!("signal x: real\nlet runs = load(\"t.csv\"{options})\n");

    for query in [
        "monitor(runs, F[0, 2] x > 0)",
        "monitor(runs, G moving_average(x, 2) > 0)",
        "template t(w in [0, 3]) = F[0, w] x > 0\nproject(runs, t)",
        "windows(runs, size: 2)",
        "monitor(runs, G age(x) < 2)",
    ] {
        assert_has!(
            project.error(&(head("") + query)),
            "milliseconds",
            "time_scale: 0.001"
        );
        project.results(&(head(", time_scale: 0.001") + query));
    }
    project.results(&(head("") + "monitor(runs, F[0, 2000] x > 0)"));
    project.results(&(head(", time_scale: 1") + "monitor(runs, F[0, 2] x > 0)"));
}

#[test]
fn a_nan_inside_a_range_is_an_error() {
    let project = Project::new(&[("t.csv", "t,x,y\n0,1,1\n1,3,0\n2,2,1\n")]);
    let script = |term: &str, range: &str| {
        format!(
            "signal x, y: real\ntemplate t(a in {range}) = F {term} > 1\nproject(load(\"t.csv\"), t)"
        )
    };

    let error = project.error(&script("(x - a) / abs(y)", "[-1, 9] by 0.001"));
    assert_has!(error, "is NaN in trace `t` at time 1, with a = 3");
    project.results(&script("(x - a) / abs(y)", "[0.5, 9] by 1"));
    project.results(&script(
        "if(y > 0, (x - a) / abs(y), 0)",
        "[-1, 9] by 0.001",
    ));
}
