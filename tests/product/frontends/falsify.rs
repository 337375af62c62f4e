//! `stlc falsify`, around simulators that are shell scripts.

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Outcome, Project, json_lines, number};

const SCRIPT: &str = "signal x: real\nrequirement low = G x < 0.99\nrequirement sane = G x > -9";

/// Above 0.99 only within 0.01 of (0.3, 0.8), which is a 3,000th of the square.
const BUMP: &str = r#"awk "BEGIN { print \"t,x\"; print \"0,0\"; printf \"1,%.9f\n\", 1 - sqrt(($1 - 0.3)^2 + ($2 - 0.8)^2) }""#;

fn falsify(simulator: &str, options: &str) -> (Project, Outcome) {
    let project = Project::new(&[("rig.stlc", SCRIPT), ("the rig.sh", simulator)]);
    let mut words = vec!["falsify", "rig.stlc", "--json"];
    words.extend(["--range", "a=0..1", "--range", "b=0..1"]);
    words.extend(options.split_whitespace());
    words.extend(["--", "sh", "the rig.sh", "{a}", "{b}"]);

    let outcome = project.stlc(&words);
    (project, outcome)
}

fn result(outcome: &Outcome, status: i32) -> Value {
    assert_eq!(outcome.status, status, "{}", outcome.err);
    json_lines(&outcome.out).pop().unwrap()
}

#[test]
fn the_command_that_is_printed_breaks_the_requirement() {
    let project = Project::new(&[("rig.stlc", SCRIPT), ("the rig.sh", BUMP)]);
    let search = "stlc falsify rig.stlc --range a=0..1 --range b=0..1 --budget 100";
    let printed = project.shell(&format!(
        "{search} -- sh 'the rig.sh' {{a}} {{b}}; test $? = 1"
    ));

    let (_, command) = printed.split_once("It is broken by: ").unwrap();
    project.write("broken.csv", &project.shell(command));
    let verdict = project.results("signal x: real\nmonitor(load(\"broken.csv\"), G x < 0.99)");
    assert_eq!(verdict[0]["rows"][0]["holds"], false);
}

#[test]
fn a_requirement_that_holds_spends_the_budget() {
    let (project, outcome) = falsify(
        &format!("echo >> calls; {BUMP}"),
        "--formula sane --budget 7",
    );
    let result = result(&outcome, 0);

    assert_eq!(result["rows"][0]["found"], false);
    assert_eq!(number(&result, "simulations"), 7.0);
    assert_eq!(project.read("calls").len(), 7);
}

#[test]
fn a_crash_bad_output_and_a_hang_do_not_end_the_search() {
    let faults = "echo >> calls; case $(wc -l < calls | tr -d ' ') in
        1) echo diverged >&2; exit 3;;
        2) echo t,x; echo 0,oops; exit;;
        3) sleep 600 & echo $! > sleeper; wait;;
    esac";
    let (project, outcome) = falsify(&format!("{faults}\n{BUMP}"), "--timeout 2 --budget 150");

    assert_eq!(number(&result(&outcome, 1), "errors"), 3.0);
    assert!(outcome.err.contains("\"diverged\""), "{}", outcome.err);
    // What the simulator started has ended with it, though it may not have been reaped.
    let state = project.shell("cat /proc/$(cat sleeper)/status 2>/dev/null; true");
    assert!(!state.contains("sleeping"), "{state}");
}

#[test]
fn inputs_with_no_place_are_added_as_arguments() {
    let simulator = format!("echo \"$3 $4\" > given; {BUMP}");
    let ranges = "--range gear=3..3 --range u/3=5..6:1 --budget 1";
    let (project, outcome) = falsify(&simulator, ranges);

    let point = &result(&outcome, 0)["point"];
    let pieces: Vec<f64> = serde_json::from_value(point["u"].clone()).unwrap();
    let [a, b, c] = pieces[..] else {
        panic!("{point}");
    };
    assert_eq!(point["gear"], json!(3.0));
    assert_eq!(project.read("given"), format!("gear=3 u={a},{b},{c}\n"));
}

#[test]
fn a_search_that_tests_nothing_is_an_error() {
    for (simulator, options, words) in [
        ("exit 1", "", "20 of 20 simulations failed"),
        ("echo t,y; echo 0,1", "--budget 2", "`x`"),
        (BUMP, "--budget 2 --formula F[0,9]x>5", "inconclusive"),
        (
            r"printf 't,x\n0,0\n1,nan\n'",
            "--budget 2",
            "NaN or empty from row 2",
        ),
        (BUMP, "--formula sanee", "did you mean `sane`"),
        (BUMP, "--range a=0..2", "given twice"),
        (BUMP, "--range c=2..1", "backwards"),
        (BUMP, "--range c/5000=0..1", "limit of 1000"),
        (BUMP, "--range c=2", "gain=0..5"),
        (BUMP, "--budget 0", "budget is from 1"),
    ] {
        let (_, outcome) = falsify(simulator, options);
        assert_eq!(outcome.status, 2, "{options}");
        assert!(outcome.err.contains(words), "{}", outcome.err);
    }

    let project = Project::new(&[("rig.stlc", SCRIPT)]);
    let outcome = project.stlc(&["falsify", "rig.stlc", "--range", "a=0..1", "--", "./none"]);
    assert!(outcome.err.contains("cannot run `./none`"));
}

#[test]
fn a_slower_signal_has_not_diverged_and_one_that_broke_first_is_found() {
    let (_, slower) = falsify(r"printf 't,x\n0,0\n1,\n2,0\n3,\n'", "--budget 2");
    assert_eq!(number(&result(&slower, 0), "errors"), 0.0);

    let (_, broken) = falsify(r"printf 't,x\n0,0\n1,-99\n2,nan\n'", "");
    assert_eq!(result(&broken, 1)["rows"][0]["requirement"], "sane");
}

#[test]
fn each_requirement_is_judged_by_itself() {
    let more = "requirement late = F[0, 9] x > 50\nrequirement idle = G (x > 50 -> x < 0)";
    let project = Project::new(&[("rig.stlc", &format!("{SCRIPT}\n{more}"))]);
    let search = ["falsify", "rig.stlc", "--json", "--range"];
    let simulator = ["--", "printf", r"t,x\n0,0\n1,{a}\n"];

    let kept = project.stlc(&[&search[..], &["a=0..0.5:0.5"], &simulator].concat());
    assert_eq!(result(&kept, 0)["rows"][0]["requirement"], "low");
    assert_has!(
        kept.err,
        "2 of 2 traces were inconclusive: `late`",
        "`idle` held only vacuously: `x > 50` never held"
    );

    let broken = project.stlc(&[&search[..], &["a=1.99..1.99"], &simulator].concat());
    assert_eq!(number(&result(&broken, 1), "robustness"), -1.0);
}

#[test]
#[cfg(unix)]
fn a_simulator_ends_when_the_search_is_killed() {
    // It kills the search, and keeps a pipe open for as long as it lives.
    let simulator = "exec 3> alive; kill $PPID; sleep 60; echo outlived >&3";
    let project = Project::new(&[("rig.stlc", SCRIPT), ("rig.sh", simulator)]);
    let search = "TMPDIR=$PWD stlc falsify rig.stlc --range a=0..1 -- sh rig.sh";
    assert_eq!(
        project.shell(&format!("mkfifo alive; {search} & cat alive")),
        ""
    );
}
