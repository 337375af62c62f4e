//! `test`, `violations`, and `monitor` of a list.

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Project, column, csv, json_lines, rows};

/// The script's start for one log of `ask`, `reply` and `x`, a unit of time apart.
const ONE_LOG: &str = "use std.requirements\nsignal ask, reply: bool\nsignal x: real\n\
    let run = load(\"log.csv\")\n";

/// Each text has a character for each sample. A dot is an empty cell.
fn log(ask: &str, reply: &str, x: &str) -> String {
    let mut text = String::from("t,ask,reply,x\n");
    for (time, ((ask, reply), x)) in ask.chars().zip(reply.chars()).zip(x.chars()).enumerate() {
        text += &format!("{time},{ask},{reply},{x}\n").replace('.', "");
    }
    text
}

fn one_log() -> Project {
    let text = log("0100001000", "0001000000", "1179211611");
    Project::new(&[("log.csv", &text)])
}

/// Some columns of a result, row by row.
fn cells(result: &Value, names: &[&str]) -> Value {
    let picked = rows(result).iter().map(|row| {
        let own = names.iter().map(|name| row[name].clone());
        own.collect::<Value>()
    });
    picked.collect()
}

fn check_each(project: &Project, query: &str, names: &[&str], cases: &[(&str, Value)]) {
    let queries = cases.iter().map(|(it, _)| format!("{query}(run, {it})\n"));
    let results = project.results(&format!("{ONE_LOG}{}", queries.collect::<String>()));
    for ((formula, expected), result) in cases.iter().zip(&results) {
        assert_eq!(cells(result, names), *expected, "{formula}");
    }
}

#[test]
fn each_outcome_comes_with_its_facts() {
    let project = Project::new(&[
        ("1.csv", &log("010000001", "000100000", "000000000")),
        ("2.csv", &log("010001000", "000000100", "000000000")),
        ("3.csv", &log("000000000", "000000000", "000000000")),
        ("4.csv", &log("01", "00", "00")),
        ("5.csv", ""),
    ]);
    let results = project.results(
        "signal ask, reply: bool
let runs = load(\"*.csv\")
requirement answers = G (ask -> F[0, 3] reply)
test(runs)",
    );

    let names = ["trace", "outcome", "failed_at", "violations", "triggers"];
    assert_eq!(
        cells(&results[0], &names),
        json!([
            ["1", "pass", null, 0, 2],
            ["2", "fail", 1, 1, 2],
            ["3", "vacuous", null, 0, 0],
            ["4", "inconclusive", null, 0, 1],
            ["5", "error", null, null, null],
        ])
    );
    let messages = column(&results[0], "message");
    assert_eq!(messages[2], "`ask` never held");
    assert_has!(messages[4].as_str().unwrap(), "5.csv");
}

#[test]
fn a_requirement_is_vacuous_if_any_trigger_under_its_outer_g_never_holds() {
    let cases = [
        ("G (x > 9 -> reply)", json!([["vacuous", 0]])),
        ("G (x > 5 -> not ask)", json!([["pass", 2]])),
        (
            "G (x > 5 -> true) and G (x > 9 -> ask)",
            json!([["vacuous", 0]]),
        ),
        (
            "G ((x > 5 -> true) and (x > 8 -> reply))",
            json!([["pass", 1]]),
        ),
        (
            "G (ask -> G[0, 2] (x > 9 -> reply))",
            json!([["vacuous", 0]]),
        ),
        ("G[0, 1] (x > 5 -> reply)", json!([["vacuous", 0]])),
        ("clipped(G (rise(x > 9) -> reply))", json!([["vacuous", 0]])),
        ("response(x > 9, reply, 2)", json!([["vacuous", 0]])),
        ("response(ask, x > 5, 2)", json!([["pass", 2]])),
        // A failure is a failure, whatever else never fired.
        ("G x < 5 and G (x > 9 -> ask)", json!([["fail", 0]])),
        // These have no trigger.
        ("G (x > 9 <-> x > 10)", json!([["pass", null]])),
        ("x > 9 -> G x < 5", json!([["pass", null]])),
        ("(x > 9 -> reply) unless x > 9", json!([["pass", null]])),
        ("F (x > 9 -> reply)", json!([["pass", null]])),
    ];
    check_each(&one_log(), "test", &["outcome", "triggers"], &cases);
}

#[test]
fn a_verdict_that_the_trace_does_not_show_is_inconclusive() {
    let cases = [
        ("F G[0, 5] x < 5", json!([["inconclusive"]])),
        ("G[0, 100] x < 10", json!([["inconclusive"]])),
        ("G (x > 9 -> F[0, 100] reply)", json!([["vacuous"]])),
        ("G[0, 100] x < 5", json!([["fail"]])),
        ("F[0, 100] x > 8", json!([["pass"]])),
        ("G (ask -> F[0, 4] reply)", json!([["pass"]])),
        ("G (ask -> F reply)", json!([["fail"]])),
    ];
    check_each(&one_log(), "test", &["outcome"], &cases);
}

#[test]
fn violations_are_the_longest_stretches_of_each_outer_g() {
    let cases = [
        ("G x < 5", json!([[2, 4, -4], [7, 8, -1]])),
        ("G x < 10", json!([])),
        ("G x > 1", json!([[0, 2, 0], [5, 7, 0], [8, 9, 0]])),
        ("G[2.5, 7] x < 5", json!([[2.5, 4, -4], [7, 7, -1]])),
        ("not F x >= 5", json!([[2, 4, -4], [7, 8, -1]])),
        ("bounds(x, 0, 8)", json!([[3, 4, -1]])),
        ("G x < 8 and G x != 6", json!([[3, 4, -1], [7, 8, 0]])),
        ("G (rise(ask) -> F[0, 2] reply)", json!([[6, 6, "-inf"]])),
        // The last request has time left, unless its whole window is demanded.
        ("G (ask -> F[0, 4] reply)", json!([])),
        ("whole(G (ask -> F[0, 4] reply))", json!([[6, 7, "-inf"]])),
        ("x > 5 -> G x < 8", json!([])),
        ("x < 5 -> G x < 8", json!([[3, 4, -1]])),
    ];
    let project = one_log();
    check_each(
        &project,
        "violations",
        &["start", "end", "robustness"],
        &cases,
    );

    let error = project.error(&format!("{ONE_LOG}violations(run, F x > 5)"));
    assert_has!(error, "no outer `G`");
}

#[test]
fn an_unknown_value_violates_nothing() {
    let project = Project::new(&[("log.csv", &log("00000000", "00000000", "9....191"))]);
    let results = project.results(
        "signal x: real
let run = load(\"log.csv\", max_gap: 2)
violations(run, G x < 5)
test(run, [G x < 10, F x > 10])",
    );
    assert_eq!(
        cells(&results[0], &["start", "end"]),
        json!([[0, 2], [6, 7]])
    );
    assert_eq!(
        column(&results[1], "outcome"),
        json!(["pass", "inconclusive"])
    );
}

#[test]
fn a_violation_has_the_time_of_its_window_and_that_of_its_file() {
    let project = Project::new(&[
        ("more.csv", "time,y\n2024-03-01T23:00:00Z,1\n"),
        ("ms.csv", "t,x\n5000,1\n6000,1\n7500,9\n8000,1\n9000,1\n"),
        (
            "iso.csv",
            "time,x\n2024-03-01T23:59:58+01:00,1\n2024-03-02T00:00:03+01:00,9\n",
        ),
        (
            "two.csv",
            "Date,Time,x\n2024-03-01,08:00:00,1\n2024-03-02,09:30:00,9\n",
        ),
        (
            "ns.csv",
            "t,x\n1700000000000000001,1\n1700000001000000003,9\n",
        ),
    ]);
    let results = project.results(
        "signal x: real
violations(load(\"ms.csv\", time_scale: 0.001) |> windows(2), G x < 5)
violations(merge(load(\"iso.csv\"), load(\"more.csv\")), G x < 5)
violations(load(\"two.csv\"), G x < 5)
violations(load(\"ns.csv\", time_scale: 1e-9), G x < 5)",
    );

    let found = results
        .iter()
        .map(|it| cells(it, &["trace", "start", "file_time"]));
    assert_eq!(
        found.collect::<Value>(),
        json!([
            [["ms@2", 0.5, 7500]],
            [["iso", 5, "2024-03-02T00:00:03+01:00"]],
            [["two", 91800, "2024-03-02 09:30:00"]],
            [["ns", 1.000000002, "1700000001000000003"]],
        ])
    );
}

/// One sound log, and one for each fault that touches only `y`.
fn faulty_columns() -> Project {
    let silent = (0..60).map(|t| format!("{t},1,{}\n", if t < 10 { "1" } else { "" }));
    Project::new(&[
        ("logs/a.csv", "t,x,y\n0,1,1\n1,9,1\n"),
        ("logs/cell.csv", "t,x,y\n0,1,1\n1,1,oops\n"),
        ("logs/column.csv", "t,x\n0,1\n1,1\n"),
        ("logs/nan.csv", "t,x,y\n0,1,1\n1,1,-1\n"),
        (
            "logs/silent.csv",
            &format!("t,x,y\n{}", silent.collect::<String>()),
        ),
    ])
}

const TWO_REQUIREMENTS: &str = "signal x, y: real
let runs = load(\"logs/*\")
requirement low = G x < 5
requirement root = G sqrt(y) < 5
";

#[test]
fn a_fault_in_a_column_is_an_error_only_where_it_is_read() {
    let project = faulty_columns();
    let expected = json!([
        "fail", "pass", "pass", "error", "pass", "error", "pass", "error", "pass", "error"
    ]);

    // A query before it has the files in memory, or else leaves them on disk.
    let script = format!("{TWO_REQUIREMENTS}test(runs)\ncount(runs)\ntest(runs)");
    let results = project.results(&script);
    assert_eq!(column(&results[0], "outcome"), expected);
    assert_eq!(results[2], results[0]);
    assert_eq!(
        project.results_with(&script, &["--memory", "100B"]),
        results
    );

    let messages = column(&results[0], "message").to_string();
    assert_has!(
        messages,
        "cell.csv:3",
        "column.csv",
        "NaN in trace `nan`",
        "max_gap"
    );
}

#[test]
fn a_file_that_cannot_be_read_stops_no_other_but_fails_every_other_query() {
    let project = faulty_columns();
    project.write("logs/empty.csv", "");
    project.write("logs/damaged.parquet", "PAR1 and then nothing");
    std::fs::write(project.path("logs/garbage.csv"), [0, 159, 146, 150, 0, 1]).unwrap();

    let results = project.results(&format!("{TWO_REQUIREMENTS}test(runs, low)"));
    assert_eq!(
        cells(&results[0], &["trace", "outcome"]),
        json!([
            ["a", "fail"],
            ["cell", "pass"],
            ["column", "pass"],
            ["damaged", "error"],
            ["empty", "error"],
            ["garbage", "error"],
            ["nan", "pass"],
            ["silent", "pass"],
        ])
    );

    for query in [
        "",
        "runs",
        "count(runs)",
        "test(runs)\nmonitor(runs, [low])",
        "violations(runs, low)",
    ] {
        assert_has!(
            project.error(&format!("{TWO_REQUIREMENTS}{query}")),
            "damaged.parquet"
        );
    }

    // Typed line by line, the load cannot know that a test will follow.
    let typed = format!("{TWO_REQUIREMENTS}test(runs, low)\ncount(runs)\n");
    let outcome = project.stlc_with_input(&["--json"], &typed);
    let printed = json_lines(&outcome.out);
    assert_eq!((outcome.status, printed.len()), (2, 1));
    assert_eq!(printed[0]["rows"], results[0]["rows"]);
    assert_has!(outcome.err, "only `test` can use these traces");
}

#[test]
fn a_fault_in_one_trace_of_a_file_touches_no_other() {
    let cell = |run, _| if run % 5 == 3 { "-1" } else { "4" }.to_string();
    let project = Project::new(&[("runs.csv", &csv("x", 10, (0..3).map(f64::from), cell))]);

    let script =
        "signal x: real\ntest(load([\"runs.csv\", \"gone.csv\"], id: \"run\"), G sqrt(x) < 5)";
    let result = &project.results(script)[0];
    let errors = rows(result).iter().filter(|row| row["outcome"] == "error");
    let names: Value = errors.map(|row| row["trace"].clone()).collect();
    assert_eq!((names, rows(result).len()), (json!(["3", "8", "gone"]), 11));
}

#[test]
fn files_read_in_waves_have_the_names_and_the_findings_of_a_whole_load() {
    let project = Project::new(&[]);
    for file in 0..150 {
        // Only the first and the last share an id, and they are never in memory together.
        let text = format!("run,t,x\n{0},0,1\n{0},1,{1}\n", file % 149, file % 7);
        project.write(&format!("{file}.csv"), &text);
    }

    let script = "signal x: real
let runs = load(\"*.csv\", id: \"run\")
test(runs, G x < 5)
count(runs)
test(runs, G x < 5)";
    let results = project.results_with(script, &[]);
    assert_eq!(results[0], results[2]);
    assert_eq!(column(&results[0], "trace")[149], "149/0");
    assert_eq!(project.results_with(script, &["--threads", "1"]), results);
}

#[test]
fn standard_input_can_be_tested_twice() {
    let script = "signal x: real\nlet run = load(\"-\")\ntest(run, G x < 5)\ntest(run, G x < 9)";
    let project = Project::new(&[("s.stlc", script)]);

    let outcome = project.stlc_with_input(&["run", "s.stlc", "--json"], "t,x\n0,1\n1,7\n");
    let outcomes = json_lines(&outcome.out)
        .into_iter()
        .map(|it| column(&it, "outcome"));
    assert_eq!(outcomes.collect::<Value>(), json!([["fail"], ["pass"]]));
}

#[test]
fn monitor_of_a_list_gives_what_each_formula_does() {
    let formulas = [
        "G x <= 9",
        "G shift(x, 0.5) < 9",
        "F G[0, 5] x < 5",
        "G (ask -> F[0, 4] reply)",
    ];
    let singly = formulas.map(|it| format!("monitor(run, {it})\n")).concat();
    let script = format!(
        "{ONE_LOG}{singly}monitor(run, [{}])\nmonitor(run, [ask])",
        formulas.join(", ")
    );
    let results = one_log().results(&script);

    let names = ["trace", "holds", "robustness", "pending"];
    let expected = results[..4].iter().map(|it| cells(it, &names)[0].clone());
    assert_eq!(cells(&results[4], &names), expected.collect::<Value>());
    assert_eq!(column(&results[4], "formula"), json!(formulas));
    assert_eq!(column(&results[5], "formula"), json!(["ask"]));
}

#[test]
fn a_linear_signal_is_violated_from_one_crossing_to_the_next() {
    let project = Project::new(&[("log.csv", "t,x\n100,0\n102,8\n106,0\n110,0\n")]);
    let results = project.results(
        "signal x: linear
let run = load(\"log.csv\")
violations(run, G x < 4)
violations(run, G[0, 1.5] x < 4)
violations(windows(run, 2, start: 3), G x < 4)
violations(run, G duration(x > 4) < 2)
test(run, [G (x > 4 -> F[0, 2] x < 4), G (x > 8 -> x < 0), G x <= 8, G x < 8])",
    );

    let names = ["start", "end", "robustness", "file_time"];
    let found: Value = results[..4].iter().map(|it| cells(it, &names)).collect();
    assert_eq!(found[0], json!([[1, 4, -4, 101]]));
    assert_eq!(found[1], json!([[1, 1.5, -2, 101]]));
    assert_eq!(found[2], json!([[0, 1, -2, 103]]));
    assert_eq!(found[3], json!([[3, 4, -1, 103]]));
    assert_eq!(
        cells(&results[4], &["outcome", "failed_at", "triggers"]),
        json!([
            ["fail", 1, 1],
            ["vacuous", null, 0],
            ["pass", null, null],
            ["fail", 2, null]
        ])
    );
}

#[test]
fn windows_with_inputs_of_their_own_are_tested_in_any_memory() {
    let script = format!("{ONE_LOG}test(windows(run, 3, every: 1), [G integral(x) < 15, G x < 8])");
    let project = one_log();
    let results = project.results(&script);

    let outcomes = column(&results[0], "outcome").as_array().unwrap().clone();
    let of_integral: Value = outcomes.into_iter().step_by(2).collect();
    assert_eq!(
        of_integral,
        json!(["pass", "fail", "fail", "pass", "pass", "pass", "pass"])
    );
    assert_eq!(
        project.results_with(&script, &["--memory", "100B"]),
        results
    );
}
