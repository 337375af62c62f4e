//! Files that are too large for memory give what they give in memory.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::assert_has;
use crate::project::{Project, column, csv};

const LOAD: &str = "signal x, y: real\nlet runs = load(\"part*.csv\", id: \"run\")\n\
    template peak(a, tau) = F[0, tau] x - y > a\n";
const SMALL: [&str; 2] = ["--memory", "60kB"];

fn cells(part: usize, run: usize, t: f64) -> String {
    let x = (t * (1 + run) as f64).sin() * (1 + (run + part) % 3) as f64;
    let y = if part.is_multiple_of(5) && t < 0.3 {
        ""
    } else {
        "0.1"
    };
    format!("{x:.2},{y}")
}

/// Twelve files, in some of which `y` starts late.
fn parts() -> Project {
    let project = Project::new(&[]);
    for part in 0..12 {
        let times = (0..40 + part).map(|row| row as f64 / 10.0);
        let text = csv("x,y", 4, times, |run, t| cells(part, run, t));
        project.write(&format!("part{part}.csv"), &text);
    }
    project
}

#[test]
fn queries_go_batch_by_batch() {
    let script = format!(
        "{LOAD}monitor(runs, G[0, 3.8] deriv(x) < 5 + y)\nlet parts = windows(where(runs, F x > 1.5), size: 1, every: 0.35)\n\
         project(parts, peak)\nproject(windows(runs, size: 1, at: x > 1), [peak as one, peak by lex(tau) as two])\n\
         let kinds = cluster(project(parts, peak), gmm(k: 3))\nkinds\nlabels(kinds)\nclassify(kinds, runs)\n\
         describe(kinds)\nboundary(members(kinds, 2), peak)\ntightest(runs, peak)\n\
         why(trace(runs, \"part7/2\"), G x < 1)\nreport(kinds, \"kinds.html\")\n"
    );
    let project = parts();
    assert!(project.results_with(&script, &SMALL) == project.results_with(&script, &[]));
    assert_eq!(
        project.run(&script, &SMALL).err,
        project.run(&script, &[]).err
    );
}

#[test]
fn measured_formulas_say_what_monitor_says() {
    let project = parts();
    for order in ["lex(a)", "lex(tau)", "weighted(a: 1, tau: 2)"] {
        let mut script = format!(
            "{LOAD}let parts = windows(runs, size: 1)\n\
             let kinds = cluster(project(parts, peak(a in [0, 3] by 0.1) by {order}), gmm(k: 3))\nkinds\n"
        );
        for cluster in 0..3 {
            let formula = format!("formula(kinds, {cluster})");
            let members = format!("members(kinds, {cluster})");
            script +=
                &format!("count(where({members}, {formula})) / count(where(parts, {formula}))\n");
        }

        let results = project.results_with(&script, &[]);
        for cluster in 0..3 {
            assert_eq!(
                column(&results[0], "precision")[cluster],
                column(&results[1 + cluster], "value")[0],
                "{order}"
            );
        }
    }
}

#[test]
fn what_needs_everything_at_once_is_refused() {
    let project = parts();
    for query in [
        "summary(runs)",
        "plot(runs)",
        "plot(runs, signals: [x])",
        "merge(runs, runs)",
    ] {
        let outcome = project.run(&format!("{LOAD}{query}\n"), &SMALL);
        assert_has!(outcome.err, "too large", "--memory");
    }

    let one = project.run(
        &format!("{LOAD}plot(trace(runs, \"part7/2\"), signals: [x])\n"),
        &SMALL,
    );
    assert_eq!(one.status, 0, "{}", one.err);
}

#[test]
fn a_file_that_changes_between_passes_is_an_error() {
    // With a trace in each column, a file is not stored, but read again.
    const LOAD: &str = "signal x: real\nlet runs = load(\"part*.csv\", layout: \"columns\")\n\
        template peak(a, tau) = F[0, tau] x > a\n";

    let project = Project::new(&[]);
    for part in 0..12 {
        let rows = (0..200).map(|row| format!("{row},{part},{},1,2\n", row % 7));
        let text = format!("t,a,b,c,d\n{}", String::from_iter(rows));
        project.write(&format!("part{part}.csv"), &text);
    }

    let mut command = project.command(&SMALL);
    let mut repl = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = repl.stdin.take().unwrap();
    let mut output = BufReader::new(repl.stdout.take().unwrap()).lines();

    writeln!(input, "{LOAD}let points = project(runs, peak)\ncount(runs)").unwrap();
    assert_eq!(output.next().unwrap().unwrap(), "48");

    project.write("part3.csv", "t,a,b,c,d\n0,0,1,1,1\n");
    writeln!(
        input,
        "monitor(runs, x > 0)\ncluster(points, gmm(k: 2))\ncount(runs)"
    )
    .unwrap();
    assert_eq!(output.next().unwrap().unwrap(), "48");

    drop(input);
    let errors = String::from_utf8(repl.wait_with_output().unwrap().stderr).unwrap();
    assert_eq!(
        errors.matches("part3.csv: this file has changed").count(),
        2,
        "{errors}"
    );
}
