//! `stlc fmt` on files.

use std::fs;

use crate::assert_has;
use crate::project::{Project, in_repository};

const UNTIDY: &str = "let a=1 # one\n";
const TIDY: &str = "let a = 1  # one\n";

#[test]
fn the_library_and_the_examples_are_formatted() {
    let [library, examples] =
        ["stdlib", "examples"].map(|it| in_repository(it).display().to_string());
    let outcome = Project::new(&[]).stlc(&["fmt", "--check", &library, &examples]);
    assert_eq!(
        (outcome.status, outcome.out.as_str()),
        (0, ""),
        "{}",
        outcome.err
    );
}

#[test]
fn checking_lists_what_would_change_and_changes_nothing() {
    let project = Project::new(&[("a.stlc", UNTIDY), ("b.stlc", TIDY)]);
    let outcome = project.stlc(&["fmt", "--check", "a.stlc", "b.stlc"]);

    assert_eq!((outcome.status, outcome.out.as_str()), (1, "a.stlc\n"));
    assert_eq!(project.read("a.stlc"), UNTIDY);
}

#[test]
fn a_file_that_cannot_be_parsed_is_left_and_the_rest_are_formatted() {
    let broken = "let a=(1\nlet b=2\n";
    let project = Project::new(&[
        ("a.stlc", broken),
        ("c.stlc", UNTIDY),
        ("notes.txt", UNTIDY),
    ]);
    let latin = b"let a=1 # \xb5s\n";
    fs::write(project.path("b.stlc"), latin).unwrap();

    let outcome = project.stlc(&["fmt", "."]);
    assert_eq!(outcome.status, 2);
    assert_has!(outcome.err, "a.stlc:1");
    assert_has!(outcome.err, "b.stlc: stream did not contain valid UTF-8");

    assert_eq!(fs::read(project.path("b.stlc")).unwrap(), latin);
    let texts = ["a.stlc", "c.stlc", "notes.txt"].map(|name| project.read(name));
    assert_eq!(texts, [broken, TIDY, UNTIDY]);
}

#[test]
fn a_file_from_windows_keeps_its_mark_and_its_line_ends() {
    let outcome = Project::new(&[]).stlc_with_input(&["fmt", "-"], "\u{feff}let a=1\r\n\r\n\r\na");
    assert_eq!(outcome.out, "\u{feff}let a = 1\r\n\r\na\r\n");
}

#[test]
fn results_that_are_named_by_their_text_keep_their_names() {
    let script = r#"signal x:real
let runs=load("a.csv")
value(moments(runs,[x+1,2 *x]),"x+1.mean",row:0)
runs|>samples(signals:x*x)
test(runs,G x>0)
monitor(runs,[G x>0,F  x>1])
monitor(runs,G x>0)
"#;
    let project = Project::new(&[("a.csv", "t,x\n0,1\n1,2\n"), ("a.stlc", script)]);
    assert_eq!(project.stlc(&["fmt", "a.stlc"]).status, 0);

    let formatted = project.read("a.stlc");
    assert_has!(formatted, "moments(runs, [x+1, 2 *x])");
    assert_has!(formatted, "monitor(runs, G x > 0)");
    let [before, after] = [script, &formatted].map(|text| project.results(text));
    for (before, after) in before.iter().zip(&after) {
        assert_eq!(before["rows"], after["rows"]);
    }
}
