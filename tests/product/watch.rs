//! `stlc watch`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Outcome, Project};

const RESPONDS: &str =
    "signal x, y: real\nlet responds = G (x > 0 -> F[0, 0.2] y > 0)\nexport responds\n";

fn watch(script: &str, options: &[&str], rows: &str) -> Outcome {
    Project::new(&[("f.stlc", script)])
        .stlc_with_input(&[&["watch", "f.stlc"], options].concat(), rows)
}

#[test]
fn a_violation_is_printed_as_soon_as_it_is_certain() {
    let project = Project::new(&[("f.stlc", RESPONDS)]);
    let mut child = project
        .command(&["watch", "f.stlc"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut rows, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    // The pipe stays open, so a line can only come if it is not held back.
    rows.write_all(b"t,x,y\n0.6,-1,-1\n0.7,2,-1\n0.8,-1,-1\n0.9,-1,-0.5\n").unwrap();
    assert_eq!(
        lines.next().unwrap().unwrap(),
        "responds: violated at t = 0.7, with robustness -0.5 (certain at t = 0.9)"
    );
    rows.write_all(b"1.0,-1,1\n").unwrap();
    assert_eq!(
        lines.next().unwrap().unwrap(),
        "responds: holds again at t = 0.8, after a least robustness of -0.5"
    );
    drop(rows);
    assert_eq!(lines.next().unwrap().unwrap(), "responds: fails, with robustness -0.5");
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn rows_are_read_as_load_reads_them() {
    let events = |options: &[&str], rows: &str| {
        let outcome = watch(RESPONDS, &[&["--json"], options].concat(), rows);
        assert_eq!(outcome.status, 1, "{}", outcome.err);
        outcome.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()
    };
    let expected = [
        json!({"formula": "responds", "event": "violation", "time": 0.1, "just_after": false, "robustness": -1.5, "certain_at": 0.2}),
        json!({"formula": "responds", "event": "answer", "holds": false, "robustness": -1.5}),
    ];
    for (options, rows) in [
        (&[][..], "t,x,y\n0,-1,-1.5\n0.1,2,-1.5\n0.2,2,-1.5\n"),
        (&[], "\u{feff}# rig 4\r\nTime;X;Y\r\ns;V;V\r\n0;-1;-1,5\r\n0,1;2;\r\n\r\n0,2;;-1,5"),
        (&[], "Run 12\nRate,100\nt,x,y\n0,-1,-1.5\n# gain \"up\n0.1,2,-1.5\n0.2,2,-1.5\n"),
        (&["--dt", "0.1", "--rate", "10"], "x y\n-1  -1.5\n2 -1.5\n2 -1.5\n"),
        (
            &["--time", "ms", "--time-scale", "0.001"],
            "y\tms\tx\n-1.5\t0\t-1\n-1.5\t100\t2\n-1.5\t200\t2\n",
        ),
        (
            &[],
            "time,x,y\n2024-05-01T10:00:00.0,-1,-1.5\n2024-05-01T10:00:00.1,2,-1.5\n2024-05-01T10:00:00.2,2,-1.5\n",
        ),
    ] {
        assert_eq!(events(options, rows), expected, "{rows}");
    }
}

#[test]
fn formulas_that_hold_end_well() {
    let script = "signal x: real\nlet bounded = G x < 3\nlet arrives = F x > 1\nexport bounded, arrives\n1 + 1\n";
    let outcome = watch(script, &[], "t,x\n0,0\n1,2\n");
    assert_eq!(
        (outcome.status, outcome.out.as_str()),
        (0, "bounded: holds, with robustness 1\narrives: holds, with robustness 1\n")
    );
}

#[test]
fn a_time_between_ticks_gets_a_warning() {
    let rows = "t,x,y\n0,-1,-1\n3600,1,-1\n3600.200001,-1,1\n3601,-1,1\n";
    assert_has!(watch(RESPONDS, &[], rows).err, "<stdin>:4", "between two ticks", "--tick");
    let finer = watch(RESPONDS, &["--tick", "1e-6"], rows);
    assert_eq!((finer.status, finer.err.trim()), (1, "Error: the rows violate `responds`"));
}

#[test]
fn faults_name_their_row() {
    let error = |script: &str, options: &[&str], rows: &str| {
        let outcome = watch(script, options, rows);
        assert_eq!(outcome.status, 2, "{rows}");
        outcome.err
    };
    assert_has!(
        error(RESPONDS, &[], "t,x,y\n0,1,1\n2,1,1\n1,1,1\n"),
        "<stdin>:4",
        "after the last"
    );
    assert_has!(error(RESPONDS, &[], "t,x,y\n0,1,1\n1,oops,1\n"), "<stdin>:3", "`oops`");
    assert_has!(
        error(RESPONDS, &[], "t,x,y\r\n0,1,1\r\n\r\n1,1,\"1\r\n2,1,1\r\n"),
        "<stdin>:4",
        "quote"
    );
    assert_has!(error(RESPONDS, &[], "t x y\n0 1 1\n1  7\n"), "<stdin>:3", "lacks a cell");
    assert_has!(error(RESPONDS, &[], "t,x\n0,1\n"), "`y`");
    assert_has!(error(RESPONDS, &[], "t,x,y\n"), "no row of data");
    assert_has!(
        error(RESPONDS, &["--rate", "1"], "t,x,y\n0,1,1\n0.01,1,1\n0.02,1,1\n0.03,1,1\n"),
        "too fast",
        "--rate"
    );
    assert_has!(
        error("signal x: real\nlet p = G F x > 0\nexport p\n", &[], "t,x\n0,1\n"),
        "cannot be streamed",
        "f.stlc:2:11"
    );
}

#[test]
fn a_leap_second_is_a_row_of_its_own() {
    let project = Project::new(&[("f.stlc", "signal x: real\nlet p = G x > 0\nexport p\n")]);
    let rows = "t,x\n2016-12-31T23:59:59Z,1\n2016-12-31T23:59:60Z,1\n2017-01-01T00:00:00Z,-5\n";
    assert_has!(project.stlc_with_input(&["watch", "f.stlc"], rows).out, "violated at t = 2");
}
