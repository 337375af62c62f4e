//! Flags, exit statuses and the files that scripts write.

use serde_json::json;

use crate::assert_has;
use crate::project::{Project, column, csv, read_from_repository};

const HEAD: &str = "signal x: real\nlet runs = load(\"t.csv\", id: \"run\")\n";

#[test]
fn a_failed_assert_is_status_one_and_names_the_traces() {
    let project = Project::new(&[(
        "t.csv",
        &csv("x", 9, [0.0].into_iter(), |run, _| run.to_string()),
    )]);

    let outcome = project.run(
        &format!("{HEAD}assert(runs, x >= 0)\nassert(runs, x < 2)\n\"unreached\""),
        &[],
    );
    assert_eq!((outcome.status, outcome.out.as_str()), (1, ""));
    assert_has!(outcome.err, "7 of 9 traces", "`2`, `3`", "script.stlc:4:14");

    let outcome = project.run(
        &format!("{HEAD}assert(value(monitor(runs, x > 1), \"robustness\", row: 4) > 5)"),
        &[],
    );
    assert!(
        outcome.status == 1 && outcome.err.contains("this is 3") && !outcome.err.contains('\x1b'),
        "{}",
        outcome.err
    );
}

#[test]
fn set_replaces_a_literal_of_the_same_type() {
    let project = Project::new(&[]);
    let script = "let size = -1\nlet path = \"a\"\nlet twice = 2 * size\ntwice\npath";

    let results = project.results_with(
        script,
        &["--set", "size=2.5", "--set", "path=C:\\x=\"y\".csv"],
    );
    assert_eq!(
        [column(&results[0], "value"), column(&results[1], "value")],
        [json!([5]), json!(["C:\\x=\"y\".csv"])]
    );

    for (setting, cause) in [
        ("size=big", "is a number"),
        ("twice=1", "is computed"),
        ("sise=1", "did you mean `size`"),
        ("size", "name=value"),
    ] {
        let outcome = project.run(script, &["--set", setting]);
        assert!(
            outcome.status == 2 && outcome.err.contains(cause),
            "{}",
            outcome.err
        );
    }
}

#[test]
fn paths_start_from_the_scripts_folder() {
    let project = Project::new(&[
        ("in/t.csv", "run,t,x\na,0,1\n"),
        (
            "in/s.stlc",
            &format!("{HEAD}save(monitor(runs, F[1, 2] x > 0), \"out.json\")"),
        ),
    ]);
    assert_eq!(project.stlc(&["run", "in/s.stlc"]).status, 0);
    assert_eq!(
        project.read("in/out.json"),
        "{\"rows\": [{\"trace\": \"a\", \"holds\": false, \"robustness\": \"-inf\", \"pending\": true}]}\n"
    );
    assert_has!(
        project.stlc(&["run", "none.stlc"]).err,
        "cannot read none.stlc"
    );
}

#[test]
fn names_from_the_data_stay_text() {
    let project = Project::new(&[("t.csv", "run,t,x\n=1+2,0,1\n-3,0,-2\n\"a,\x1b[2Jb\",0,3\n")]);
    let outcome = project.run(
        &format!("{HEAD}monitor(runs, x > 0)\nsave(_, \"out.csv\")"),
        &[],
    );
    assert_eq!(
        project.read("out.csv"),
        "trace,holds,robustness,pending\n'=1+2,true,1,false\n-3,false,-2,false\n\"a,\x1b[2Jb\",true,3,false\n"
    );
    assert!(!outcome.out.contains('\x1b'));
}

#[test]
fn a_failed_save_leaves_nothing_behind() {
    let project = Project::new(&[("t.csv", "run,t,x\na,0,1\n"), ("taken.csv/kept", "")]);
    for path in ["taken.csv", "nowhere/out.csv", "out.xlsx"] {
        let script = format!("{HEAD}save(monitor(runs, x > 0), \"{path}\")");
        assert_has!(project.run(&script, &[]).err, path);
    }
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 4);
}

#[test]
fn a_long_table_shows_its_ends_and_its_size() {
    let project = Project::new(&[(
        "t.csv",
        &csv("x", 500, [0.0].into_iter(), |run, _| run.to_string()),
    )]);
    let text = project.run(&format!("{HEAD}monitor(runs, x > 0)"), &[]).out;
    assert_has!(text, "\n0 ", "\n...\n", "\n499 ", "500 rows");
    assert!(text.lines().count() < 30);
}

#[test]
fn a_misplaced_option_or_script_gets_a_tip() {
    let project = Project::new(&[]);
    for (arguments, tip) in [
        (&["--json", "run", "x.stlc"][..], "after the command"),
        (&["--threads", "2", "test", "x.stlc"], "after the command"),
        (&["x.stlc"], "'stlc run x.stlc'"),
        (&["--json", "x.stlc"], "'stlc run x.stlc'"),
    ] {
        let outcome = project.stlc(arguments);
        assert_eq!(outcome.status, 2);
        assert_has!(outcome.err, tip);
    }
}

#[test]
fn shells_and_editors_are_served() {
    assert_has!(
        Project::new(&[]).stlc(&["completions", "bash"]).out,
        "--engine",
        "repl"
    );

    let grammar = read_from_repository("grammar/stlc.tmLanguage.json");
    let patterns = grammar.parse::<serde_json::Value>().unwrap().to_string();
    let highlighted: Vec<&str> = patterns.split(['|', '(', ')']).collect();

    let lexer = read_from_repository("src/language/syntax/token.rs");
    let keywords: Vec<&str> = lexer
        .split("#[token(\"")
        .skip(1)
        .filter_map(|rest| rest.split('"').next())
        .filter(|word| word.starts_with(|c: char| c.is_alphabetic() || !c.is_ascii()))
        .collect();

    assert!(!keywords.is_empty());
    for word in keywords {
        assert!(
            highlighted.contains(&word),
            "the TextMate grammar lacks {word}"
        );
    }
}
