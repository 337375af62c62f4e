//! Lengths of time with units, and where the unit of a trace comes from.

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Project, column, csv, in_repository, number, numbers};

/// x is 1, then 4 from 150 ms, and 9 from 250 ms.
const MILLISECONDS: &str = "Time [ms],x\n0,1\n150,4\n250,9\n1000,0\n";
const SECONDS: &str = "time_s,x\n0,1\n0.15,4\n0.25,9\n1,0\n";
const PLAIN: &str = "t,x\n0,1\n150,4\n250,9\n1000,0\n";

fn logs() -> Project {
    Project::new(&[
        ("a.csv", MILLISECONDS),
        ("b.csv", SECONDS),
        ("plain.txt", PLAIN),
    ])
}

fn results(project: &Project, load: &str, queries: &str) -> Vec<Value> {
    project.results(&format!(
        "signal x: real\nlet runs = load({load})\n{queries}"
    ))
}

fn error(load: &str, queries: &str) -> String {
    logs().error(&format!(
        "signal x: real\nlet runs = load({load})\n{queries}"
    ))
}

#[test]
fn a_trace_has_the_unit_that_its_file_or_its_load_gives() {
    let stamps =
        "when,x\n2024-01-01T10:00:00Z,1\n2024-01-01T10:00:00.15Z,4\n2024-01-01T10:00:00.25Z,9";
    let rows = "x\n1\n1\n1\n4\n4\n9";
    let cases = [
        (MILLISECONDS, "", 250.0),
        (SECONDS, "", 0.25),
        (stamps, "", 0.25),
        ("t,x\nms,V\n0,1\n150,4\n250,9", "", 250.0),
        ("t,x\n0 ms,1\n150 ms,4\n250 ms,9", "", 250.0),
        ("t,x\n0:00:00,1\n0:00:00.15,4\n0:00:00.25,9", "", 0.25),
        (PLAIN, "time_unit: \"ms\"", 250.0),
        (MILLISECONDS, "time_scale: 0.001", 0.25),
        (MILLISECONDS, "time_scale: 4", 1000.0),
        (MILLISECONDS, "time_unit: \"us\"", 250_000.0),
        (stamps, "time_unit: \"ms\"", 250.0),
        (PLAIN, "time_scale: 0.001, time_unit: \"s\"", 0.25),
        (PLAIN, "time_scale: 0.001, time_unit: \"ms\"", 0.25),
        (
            "time_s,x\n0,1\n150,4\n250,9",
            "time_scale: 1, time_unit: \"ms\"",
            250.0,
        ),
        (rows, "dt: 50 ms", 0.25),
        (rows, "dt: 50 ms, time_unit: \"ms\"", 250.0),
    ];

    for (file, options, plain) in cases {
        let project = Project::new(&[("t.csv", file)]);
        let script = format!(
            "signal x: real\nlet runs = load(\"t.csv\", {options})\n\
             assert(runs, G[0, 250ms) x < 9 and F[0.25 s, 250_000 µs] x == 9)\n\
             assert(runs, G[0, {plain}) x < 9 and F[{plain}, {plain}] x == 9)"
        );
        let outcome = project.run(&script, &[]);
        assert_eq!(outcome.status, 0, "{file}, {options}: {}", outcome.err);
    }
}

#[test]
fn long_units_and_their_arithmetic_are_exact() {
    let project = Project::new(&[("t.csv", "t (min),x\n0,0\n0.3,1\n0.31,0\n90,2\n1440,3\n")]);
    results(
        &project,
        "\"t.csv\"",
        "let pause = 6 s\n\
         assert(runs, F[pause + 12 s, 3 * pause] x == 1 and G[1.5 h, 1 d) x == 2 and F[1 d, 1 d] x == 3)\n\
         assert(1 s / 200 ms == 5 and 1 min > 59 s)",
    );
}

#[test]
fn a_unit_stands_wherever_a_length_does() {
    let queries = "template reach(s: signal, +tau in [0, 1 s] by 50 ms) = F[0, tau] s > 5
        monitor(runs, shift(x, 200 ms) > 0)
        monitor(runs, F[250 ms, 250 ms] moving_average(x, 0.2 s) > 0)
        monitor(runs, reach(x, 0.2 s))
        count(windows(runs, 200 ms, every: 100 ms, start: 0.1 s))
        monitor(runs, G age(x) < 0.8 s and F age(x) > 700 ms)
        project(runs, reach(x))"
        .replace("        ", "");

    for (file, tau) in [("\"a.csv\"", 250.0), ("\"b.csv\"", 0.25)] {
        let results = results(&logs(), &format!("{file}, max_gap: inf"), &queries);
        assert_eq!(number(&results[0], "robustness"), 4.0);
        assert!((number(&results[1], "robustness") - 2.5).abs() < 1e-9);
        assert_eq!(number(&results[2], "robustness"), -1.0);
        assert_eq!(number(&results[3], "value"), 8.0);
        assert_eq!(column(&results[4], "holds"), json!([true]));
        assert_eq!(number(&results[5], "tau"), tau);
    }

    let gaps = results(
        &logs(),
        "\"a.csv\", max_gap: 0.2 s",
        "monitor(runs, F[449, 449] x > 0)\nmonitor(runs, F[451, 451] x > 0)",
    );
    assert_eq!(column(&gaps[0], "holds"), json!([true]));
    assert_eq!(column(&gaps[1], "holds"), json!([false]));
}

#[test]
fn a_length_is_printed_as_it_was_written() {
    let script = "signal x: real\nlet tau = 200 ms\nlet soon = F[0, tau] x > 5\ntau\nwhy(load(\"a.csv\"), not soon)";
    let project = logs();
    assert_has!(
        project.run(script, &[]).out,
        "200 ms\n",
        "soon: F[0, 200 ms]"
    );
    assert_has!(
        project.run(script, &["--set", "tau=0.3s"]).out,
        "F[0, 0.3 s]"
    );

    project.write(
        "t.stlc",
        "signal x: real\ntemplate t(w in [0, 1.5 s] by 50 ms) = F[0, w] x > 0",
    );
    assert_eq!(
        project.stlc(&["check", "t.stlc"]).out,
        "t(+w: time in [0, 1500 ms] by 50 ms)\n"
    );
}

#[test]
fn files_that_disagree_are_refused_or_converted() {
    let query = "monitor(runs, F[0, 200 ms] x > 0)";
    assert_has!(
        error("\"*.csv\"", query),
        "`a` counts in ms",
        "`b` counts in s",
        "time_unit:"
    );
    assert_has!(error("[\"a.csv\", \"plain.txt\"]", query), "have no unit");
    assert_has!(
        error("\"a.csv\"", "merge(runs, load(\"b.csv\"))"),
        "count in s",
        "time_unit:"
    );

    let script = format!("signal x: real\nlet runs = load(\"*.csv\", time_unit: \"s\")\n{query}");
    for memory in ["1", "1GB"] {
        let results = logs().results_with(&script, &["--memory", memory]);
        assert_eq!(numbers(&results[0], "robustness"), [4.0, 4.0]);
    }
}

#[test]
fn a_unit_that_cannot_be_met_is_refused() {
    let cases = [
        (
            "\"plain.txt\"",
            "monitor(runs, F[0, 1 s] x > 0)",
            "time_unit: \"s\"",
        ),
        ("\"plain.txt\", max_gap: 1 s", "", "time_unit:"),
        ("\"plain.txt\"", "windows(runs, 1 s)", "time_unit:"),
        (
            "\"a.csv\"",
            "F[2 s, 500 ms] x > 0",
            "2 s comes after 500 ms",
        ),
        (
            "\"b.csv\"",
            "monitor(runs, F[5, 2 s] x > 0)",
            "is from 5 to 2",
        ),
        ("\"a.csv\"", "windows(runs, -1 s)", "a number above 0"),
        ("\"a.csv\"", "kmeans(k: 2 s)", "this is a length of time"),
        (
            "\"a.csv\"",
            "assert(count(runs) < 2 s)",
            "with a plain number",
        ),
        (
            "\"a.csv\"",
            "where(monitor(runs, x > 0), robustness < 1 s)",
            "a table have none",
        ),
        ("\"a.csv\"", "F[0, 2 sec] x > 0", "write `2 s`"),
        (
            "\"a.csv\"",
            "let n = 2\nF[0, n ms] x > 0",
            "write `n * 1 ms`",
        ),
    ];
    for (load, query, words) in cases {
        assert_has!(error(load, query), words);
    }

    let model = "model m() {\n species s = 2\n 2 s -> 0 @ 1\n}\n";
    assert_has!(
        logs().error(&format!("{model}probability(m, F[0, 1 s] s == 0)")),
        "a model's time has none"
    );
}

#[test]
fn saved_clusters_follow_another_unit_or_refuse_it() {
    let runs = |header: &str, step: f64| {
        let times = (0..4).map(move |row| f64::from(row) * step);
        // Later on, the low runs are the higher.
        let level = |run: usize, time: f64| match (run % 2, time > 1.5 * step) {
            (0, false) | (1, true) => format!("{}", 1.0 + run as f64 / 100.0),
            _ => format!("{}", 9.0 + run as f64 / 100.0),
        };
        csv("x", 12, times, level).replacen(",t,", header, 1)
    };
    let project = Project::new(&[
        ("a.csv", &runs(",t_ms,", 125.0)),
        ("b.csv", &runs(",t_s,", 0.125)),
    ]);
    let script = |bound: &str| {
        format!(
            "signal x: real\ntemplate early(a) = F[0, {bound}] x > a\nlet runs = load(\"a.csv\", id: \"run\")\n\
             save(cluster(project(runs, early), kmeans(k: 2)), \"k.clusters\")\n\
             predict(open(\"k.clusters\"), runs)\npredict(open(\"k.clusters\"), load(\"b.csv\", id: \"run\"))"
        )
    };

    let results = project.results(&script("0.2 s"));
    let [own, other] = &results[results.len() - 2..] else {
        unreachable!()
    };
    assert_eq!(column(own, "margin"), column(other, "margin"));
    assert_eq!(column(own, "cluster"), column(other, "cluster"));
    assert_has!(
        project.error(&script("200")),
        "count in ms, but these traces in s",
        "time_unit: \"ms\""
    );
}

#[test]
fn a_real_signal_is_linear_on_a_solvers_continuous_variable() {
    let project = Project::new(&[("table.csv", "t,a.f\n0,0\n0.1,12\n0.3,20\n")]);
    for copy in ["one.mat", "two.mat"] {
        let result = in_repository("tests/fixtures/arrays/dymola.mat");
        std::fs::copy(result, project.path(copy)).unwrap();
    }
    let signals = "signal f: real from \"a.f\"\nsignal kept: held from \"a.f\"\n";

    // The force goes from 12 to 20 between 0.1 s and 0.3 s.
    let script = format!(
        "{signals}let runs = load(\"*.mat\")\n\
         assert(runs, F[200 ms, 200 ms] (abs(f - 16) < 1e-9 and kept == 12))\n\
         assert(load(\"table.csv\"), F[0.2, 0.2] f == 12)"
    );
    for memory in ["1", "1GB"] {
        let outcome = project.run(&script, &["--memory", memory]);
        assert_eq!(outcome.status, 0, "{}", outcome.err);
    }

    let mixed = format!("{signals}monitor(load([\"one.mat\", \"table.csv\"]), f > 0)");
    for memory in ["1", "1GB"] {
        let outcome = project.run(&mixed, &["--memory", memory]);
        assert_has!(outcome.err, "`linear` or `held`");
    }
}

#[test]
fn a_fraction_before_a_unit_is_not_taken_for_a_length() {
    let head = "signal x: real\nlet runs = load(\"a.csv\")\n";
    for query in [
        "monitor(runs, F[0, 1/2 s] x > 3)",
        "monitor(runs, shift(x, -1/2 s) > 3)",
        "monitor(runs, moving_max(x, 1/2 s) > 3)",
        "monitor(runs, F 1/2 s < duration(x > 3))",
        "windows(runs, size: 1/2 s)",
    ] {
        let error = logs().error(&format!("{head}{query}"));
        assert_has!(error, "is a rate", "`1 s / 2`");
    }

    let meant = "assert(runs, F[0, 1 s / 2] x > 3 and G deriv(x) < 500 / 2 s)";
    assert_eq!(logs().run(&format!("{head}{meant}"), &[]).status, 0);
}
