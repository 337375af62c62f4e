//! One file that is too large for memory gives what it gives in memory.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::assert_has;
use crate::project::{Project, column, csv, json_lines};

const SMALL: [&str; 2] = ["--memory", "60kB"];

fn cells(run: usize, t: f64) -> String {
    let x = (t * (1 + run % 3) as f64).sin() * (1 + run % 4) as f64;
    format!("{x:.2},{}", (run + t as usize) % 5)
}

fn runs() -> String {
    csv("x,y", 40, (0..50).map(|row| f64::from(row) / 10.0), cells)
}

/// The same rows, in order of time.
fn in_turns(text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    lines[1..].sort_by_key(|line| line.split(',').nth(1).unwrap());
    lines.join("\n")
}

fn with_each_format() -> Project {
    let text = runs();
    let project = Project::new(&[("runs.csv", &text), ("turns.csv", &in_turns(&text))]);
    project.results_with("save(table(\"runs.csv\"), \"runs.parquet\")", &[]);

    let file = std::fs::File::create(project.path("runs.csv.gz")).unwrap();
    let mut packed = GzEncoder::new(file, Compression::fast());
    packed.write_all(text.as_bytes()).unwrap();
    packed.finish().unwrap();
    project
}

fn script(file: &str, queries: &str) -> String {
    format!("signal x, y: real\nlet runs = load(\"{file}\", id: \"run\")\n{queries}\n")
}

#[test]
fn queries_give_the_same_in_each_format() {
    const QUERIES: &str = "test(runs, G (x > 1.5 -> F[0, 1] y > 2))\nmonitor(runs, G deriv(x) < 5)\n\
        template peak(a, tau) = F[0, tau] x - y > a\nproject(runs, peak)\n\
        project(windows(runs, size: 1, every: 0.7), peak)";

    let project = with_each_format();
    let expected = project.results_with(&script("runs.csv", QUERIES), &[]);
    for file in ["runs.csv", "turns.csv", "runs.csv.gz", "runs.parquet"] {
        let results = project.results_with(&script(file, QUERIES), &SMALL);
        assert!(results == expected, "{file}");

        let whole = project.run(&script(file, "merge(runs, runs)"), &SMALL);
        assert_has!(whole.err, "too large", "--memory");
    }
}

#[test]
fn a_campaign_has_the_same_report() {
    let project = with_each_format();
    project.write("script.stlc", &script("turns.csv", "test(runs, G x < 3.5)"));

    let [held, stored] = [&[][..], &SMALL].map(|options| {
        let arguments = ["test", "script.stlc", "--html", "report.html"];
        let outcome = project.stlc(&[&arguments, options].concat());
        (outcome.status, outcome.out, project.read("report.html"))
    });
    assert_eq!(held.0, 1);
    assert!(stored == held);
}

#[test]
fn explore_finds_the_same() {
    let project = with_each_format();
    for file in ["turns.csv", "runs.parquet"] {
        let [held, stored] = [&[][..], &["--memory", "120kB"]].map(|options| {
            let outcome = project.stlc(&[&["explore", "--json", file], options].concat());
            assert_eq!(outcome.status, 0, "{}", outcome.err);

            let mut results = json_lines(&outcome.out);
            results.iter_mut().for_each(|it| it["seconds"] = 0.into());
            results
        });
        assert!(stored == held, "{file}");
    }
}

#[test]
fn explore_refuses_a_search_that_memory_cannot_hold() {
    let names = Vec::from_iter((0..12).map(|signal| format!("x{signal}")));
    let text = csv(&names.join(","), 100, (0..10).map(f64::from), |run, t| {
        let cells = (1..=12).map(|signal| ((run * signal) as f64 + t).sin().to_string());
        Vec::from_iter(cells).join(",")
    });

    let project = Project::new(&[("runs.csv", &text)]);
    let line = "ulimit -d 60000; stlc explore runs.csv 2>&1; echo status $?";
    assert_has!(project.shell(line), "MB more memory", "status 2");
}

#[test]
fn a_decimal_comma_may_first_show_after_megabytes() {
    let note = "n".repeat(1000);
    let rows = (0..2500).map(|row| match row {
        2300 => format!("{row};1,5;{note}\n"),
        _ => format!("{row};1;{note}\n"),
    });
    let project = Project::new(&[("t.csv", &format!("t;x;note\n{}", String::from_iter(rows)))]);

    let query = "signal x: real\nmonitor(load(\"t.csv\"), F x > 1)";
    let results = project.results_with(query, &["--memory", "2MB"]);
    assert_eq!(results[0]["rows"][0]["robustness"], 0.5);
}

#[test]
fn a_hint_takes_no_label_or_id_for_a_column_of_readings() {
    let rows = (0..4000).map(|row| {
        let run = row / 100;
        let sensor = ["oil", "air"][row % 2];
        let word = ["up", "down"][run % 2];
        format!("{run},{word},{},{sensor},{word},{row}\n", row % 100 / 2)
    });
    let text = format!("run,rig,t,what,kind,x\n{}", String::from_iter(rows));
    let project = Project::new(&[("t.csv", &text)]);

    let query = "signal x: real\n\
        monitor(load(\"t.csv\", id: [\"run\", \"rig\"], label: \"kind\"), x > 0)";
    for options in [&[][..], &SMALL] {
        let outcome = project.run(query, options);
        assert_has!(outcome.err, "name: \"what\", value: \"x\"");
    }
}

#[test]
fn a_temporary_folder_that_cannot_be_used_is_named() {
    let project = Project::new(&[("runs.csv", &runs())]);
    project.write("script.stlc", &script("runs.csv", "monitor(runs, x > 0)"));

    // A cap on the size of files fails a write as a full disk does.
    for setup in ["export TMPDIR=absent", "trap '' XFSZ; ulimit -f 2"] {
        let line = format!("{setup}; stlc run script.stlc --memory 60kB 2>&1; echo status $?");
        assert_has!(
            project.shell(&line),
            "temporary folder",
            "TMPDIR",
            "status 2"
        );
    }
}

#[test]
fn another_layout_is_loaded_whole_or_refused() {
    let project = Project::new(&[("runs.csv", &runs())]);
    let query = "count(load(\"runs.csv\", layout: \"rows\"))";
    assert_eq!(
        project.results_with(query, &SMALL),
        project.results_with(query, &[])
    );

    // The file has a hole, and so takes no room.
    let line = "truncate -s 1G runs.csv; ulimit -v 1000000; stlc run script.stlc 2>&1; true";
    assert_has!(
        project.shell(line),
        "too large for memory",
        "a row for each instant"
    );
}

#[test]
fn a_word_is_found_among_more_than_can_be_kept() {
    let rows = (0..4000).map(|row| format!("{row},note {row}\n"));
    let project = Project::new(&[("t.csv", &format!("t,g\n{}", String::from_iter(rows)))]);

    let query = "signal g: text\n\
        monitor(windows(load(\"t.csv\"), size: 999, every: 1000), F g == \"note 3500\")";
    let results = project.results_with(query, &SMALL);
    assert_eq!(
        column(&results[0], "holds"),
        json!([false, false, false, true])
    );
}
