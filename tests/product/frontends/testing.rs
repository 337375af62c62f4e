//! `stlc test`: its summary, its exit status, its baseline and its files.
//!
//! `tests/python/test_reports.py` opens the reports in a browser and in a JUnit parser.

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Outcome, Project, column, read_from_repository};

const SCRIPT: &str = "signal x: real
let runs = load(\"logs/*.csv\")
## It stays low.
requirement low = G x < 5
requirement recovers = G (x > 3 -> F[0, 1] x < 3)
test(runs)
";

/// Logs whose `x` has one peak, and the script.
fn project(peaks: &[(&str, u32)]) -> Project {
    let project = Project::new(&[("t.stlc", SCRIPT)]);
    for (name, peak) in peaks {
        let text = format!("t,x\n0,1\n1,{peak}\n2,1\n3,1\n");
        project.write(&format!("logs/{name}.csv"), &text);
    }
    project
}

fn test(project: &Project, flags: &[&str]) -> Outcome {
    project.stlc(&[&["test", "t.stlc"], flags].concat())
}

fn compared(project: &Project, baseline: &str) -> Value {
    project.write("old.json", baseline);
    let outcome = test(project, &["--json", "--baseline", "old.json"]);
    serde_json::from_str(&outcome.out).expect(&outcome.err)
}

fn changes(report: &Value) -> Value {
    let requirements = report["requirements"].as_array().unwrap();
    requirements.iter().map(|it| it["change"].clone()).collect()
}

#[test]
fn the_status_tells_a_pass_a_failure_and_an_error_apart() {
    for (peaks, statuses) in [
        (&[("a", 4)][..], [0, 0]),
        (&[("a", 4), ("idle", 1)], [0, 1]),
        (&[("a", 4), ("high", 9)], [1, 1]),
    ] {
        let project = project(peaks);
        let found = [&[][..], &["--strict"]].map(|flags| test(&project, flags).status);
        assert_eq!(found, statuses, "{peaks:?}");

        project.write("logs/empty.csv", "");
        assert_eq!(test(&project, &[]).status, 2);
    }
}

#[test]
fn the_summary_says_what_failed_and_where() {
    let project = project(&[("a", 4), ("high", 6), ("higher", 9), ("idle", 1)]);
    project.write("logs/empty.csv", "");
    assert_has!(
        test(&project, &[]).out,
        "FAIL low, on 2 of 5 traces\n  It stays low.\n    higher  robustness -4, 1 violation, at t = 1\n    high ",
        "ERROR empty, 2 requirements\n  logs/empty.csv: ",
        "VACUOUS recovers, on 1 of 5 traces: idle\n  `x > 3` never held",
        "ERROR: 2 requirements on 5 traces: 2 fail, 2 error, 1 vacuous, 5 pass\n"
    );
}

#[test]
fn many_errors_of_one_cause_are_shown_once() {
    let project = project(&[("a", 4)]);
    project.write("logs/empty.csv", "");
    for log in 0..12 {
        project.write(&format!("logs/other{log}.csv"), "t,speed\n0,1\n");
    }

    let summary = test(&project, &[]).out;
    assert_has!(
        summary,
        "ERROR empty, 2 requirements\n",
        "ERROR 12 traces, 2 requirements\n  logs/other0.csv: there is no column `x`"
    );
    assert!(!summary.contains("more error"), "{summary}");
}

#[test]
fn to_test_nothing_is_an_error() {
    let project = project(&[("a", 4)]);
    for (query, problem) in [
        ("monitor(runs, low)", "no `test` query"),
        ("test(where(runs, G x > 9))", "no traces"),
        ("test(load(\"none/*.csv\"))", "no file matches"),
    ] {
        project.write("t.stlc", &SCRIPT.replace("test(runs)", query));
        let outcome = test(&project, &["--junit", "junit.xml"]);
        assert_eq!((outcome.status, outcome.out.as_str()), (2, ""));
        assert_has!(outcome.err, problem);
        assert!(!project.path("junit.xml").exists());
    }
}

#[test]
fn every_test_query_counts_and_so_does_a_failed_assert() {
    let project = project(&[("a", 4)]);
    project.write("other/a.csv", "t,x\n0,2\n");
    let more = "let second = test(load(\"other/a.csv\"), low)\nassert(runs, G x < 2)";
    project.write("t.stlc", &format!("{SCRIPT}{more}"));

    let outcome = test(&project, &["--json"]);
    let report: Value = serde_json::from_str(&outcome.out).unwrap();
    assert_eq!(column(&report, "trace"), json!(["a", "a", "a (2)"]));
    assert_eq!((outcome.status, &report["verdict"]), (1, &json!("failed")));
}

#[test]
fn a_baseline_pairs_traces_by_name() {
    let today = project(&[("breaks", 9), ("fresh", 9), ("mended", 4), ("stays", 9)]);
    // The fixture is the output for these: breaks 4, gone 4, mended 9, stays 9.
    let report = compared(
        &today,
        &read_from_repository("tests/fixtures/version1_test.json"),
    );

    let of_low = column(&report, "change").as_array().unwrap().clone();
    let of_low: Value = of_low.into_iter().step_by(2).collect();
    assert_eq!(
        of_low,
        json!(["newly_failing", "new", "fixed", "still_failing"])
    );
    assert_eq!(changes(&report), json!(["still_failing", "same"]));
    assert_eq!(report["baseline"]["new_traces"], json!(["fresh"]));
    assert_eq!(report["baseline"]["missing_traces"], json!(["gone"]));

    today.write(
        "t.stlc",
        &SCRIPT
            .replace("recovers", "returns")
            .replace("x < 5", "x < 6"),
    );
    assert_has!(
        test(&today, &["--baseline", "old.json"]).out,
        "Newly failing\n    low: on breaks\n",
        "Fixed\n    low: on mended\n",
        "Still failing\n    low: 3 of 4 traces (was 2 of 4); on stays\n",
        "New requirements\n    returns: 4 pass\n",
        "Requirements with a new formula\n    low\n",
        "Missing requirements\n    recovers\n"
    );
}

#[test]
fn logs_with_new_names_are_compared_by_requirement() {
    let good = project(&[("monday", 4)]);
    let bad = project(&[("tuesday", 9)]);
    let [passing, failing] = [&good, &bad].map(|it| test(it, &["--json"]).out);

    assert_eq!(
        changes(&compared(&bad, &passing)),
        json!(["newly_failing", "same"])
    );
    assert_eq!(
        changes(&compared(&good, &failing)),
        json!(["fixed", "same"])
    );

    // A trigger that no longer fires is news, and a failure that cannot be read is not fixed.
    let idle = project(&[("wednesday", 1)]);
    assert_eq!(
        changes(&compared(&idle, &passing)),
        json!(["same", "changed"])
    );
    good.write("logs/tuesday.csv", "");
    assert_eq!(changes(&compared(&good, &failing))[0], "changed");
}

#[test]
fn one_run_gives_both_the_summary_and_the_next_baseline() {
    let project = project(&[("a", 9)]);
    assert_has!(test(&project, &["--results", "today.json"]).out, "FAIL low");
    assert_eq!(project.read("today.json"), test(&project, &["--json"]).out);
}

#[test]
fn a_bad_baseline_is_refused_before_anything_runs() {
    let project = project(&[("a", 4)]);
    let good = test(&project, &["--json"]).out;

    for (text, problem) in [
        ("", "it is empty"),
        (&good[..50], "cut off"),
        ("{\"rows\": []}", "not the output of `stlc test --json`"),
        (
            &good.replace("\"version\": 1", "\"version\": 2"),
            "upgrade stlc",
        ),
        (&good.replace("\"pass\"", "\"fine\""), "damaged"),
    ] {
        project.write("old.json", text);
        let outcome = test(&project, &["--baseline", "old.json"]);
        assert_eq!((outcome.status, outcome.out.as_str()), (2, ""));
        assert_has!(outcome.err, "old.json", problem);
    }
}

#[test]
fn a_report_replaces_an_earlier_one_but_never_an_input() {
    let project = project(&[("a", 9)]);
    project.write("old.json", &test(&project, &["--json"]).out);

    for flag in ["--results", "--junit", "--html"] {
        for input in ["t.stlc", "logs/a.csv", "old.json"] {
            let before = project.read(input);
            let outcome = test(&project, &["--baseline", "old.json", flag, input]);
            assert_eq!((outcome.status, project.read(input)), (2, before));
            assert_has!(outcome.err, "would be lost");
        }

        assert_eq!(test(&project, &[flag, "new/folder/report"]).status, 1);
    }
    assert_has!(
        project.read("new/folder/report"),
        "<!doctype html>",
        "It fails"
    );
    assert_eq!(test(&project, &["--junit", "r", "--html", "./r"]).status, 2);
}

#[test]
fn the_page_is_the_same_on_both_engines_and_any_number_of_threads() {
    let project = project(&[("a", 9), ("b", 7), ("c", 1)]);
    test(&project, &["--html", "native.html"]);
    test(
        &project,
        &[
            "--html",
            "plain.html",
            "--engine",
            "interp",
            "--threads",
            "1",
        ],
    );
    assert!(project.read("native.html") == project.read("plain.html"));
}

#[test]
fn a_requirement_below_the_last_test_gets_a_warning() {
    let project = project(&[("a", 4)]);
    assert_eq!(test(&project, &[]).err, "");

    project.write("t.stlc", &format!("{SCRIPT}requirement late = G x < 0"));
    assert_has!(test(&project, &[]).err, "`late`", "not tested");
}

#[test]
#[cfg(target_os = "linux")]
fn a_log_whose_name_is_not_utf8_is_tested() {
    let project = project(&[("a", 4), ("b", 9)]);
    project.shell(r#"mv logs/b.csv "$(printf 'logs/caf\351.csv')""#);

    let outcome = test(&project, &[]);
    assert_eq!(outcome.status, 1, "{}", outcome.err);
    assert_has!(outcome.out, "caf\u{fffd}", "on 2 traces");
}

#[test]
fn a_pattern_finds_each_log_once_and_no_hidden_one() {
    let names = ["a", "x/b", "x/y/c", ".d", ".z/e", "f.csv/g"];
    let project = project(&names.map(|name| (name, 4)));
    #[cfg(unix)]
    project.shell("ln -s . logs/x/here; ln -s .. logs/x/y/up");

    for (pattern, traces) in [
        ("./logs/*.csv", json!(["a"])),
        ("logs/*/b.csv", json!(["b"])),
        ("logs/.*.csv", json!([".d"])),
        ("l?gs/x/../[a-c].csv", json!(["a"])),
        ("**/logs/**/**/*.csv", json!(["a", "g", "b", "c"])),
    ] {
        let query = format!("signal x: real\ntest(load(\"{pattern}\"), G x < 5)");
        assert_eq!(column(&project.results(&query)[0], "trace"), traces);
    }
}
