//! A watch that is left running: on a pipe that stays open, or on a file that grows.

use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::assert_has;
use crate::project::Project;

const POSITIVE: &str = "signal x: real\nlet p = G x > 0\nexport p\n";

struct Live {
    project: Project,
    child: Child,
    lines: Receiver<String>,
}

impl Live {
    fn start(files: &[(&str, &str)], options: &[&str]) -> Self {
        let project = Project::new(files);
        let mut command = project.command(&[&["watch", "f.stlc"], options].concat());
        let pipes = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = pipes.stderr(Stdio::piped()).spawn().unwrap();

        let (sender, lines) = channel();
        let out = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || out.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self {
            project,
            child,
            lines,
        }
    }

    fn send(&mut self, rows: &str) {
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(rows.as_bytes()).unwrap();
    }

    fn append(&self, name: &str, rows: &str) {
        let file = OpenOptions::new()
            .append(true)
            .open(self.project.path(name));
        file.unwrap().write_all(rows.as_bytes()).unwrap();
    }

    /// The input stays open, so a line can only come if it is not held back.
    #[track_caller]
    fn expect(&self, start: &str) {
        let line = self.lines.recv_timeout(Duration::from_secs(120)).unwrap();
        assert!(line.starts_with(start), "{line:?} is not {start:?}");
    }

    fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.child.id());
        let status = Command::new("sh").args(["-c", &command]).status();
        assert!(status.unwrap().success());
    }

    /// The exit status, and all of standard error.
    fn end(&mut self) -> (Option<i32>, String) {
        drop(self.child.stdin.take());
        let mut errors = String::new();
        let stderr = self.child.stderr.as_mut().unwrap();
        stderr.read_to_string(&mut errors).unwrap();
        (self.child.wait().unwrap().code(), errors)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

#[test]
fn a_violation_is_reported_at_the_row_that_settles_it() {
    let script = "signal x, y: real\nlet p = G (x < 5 and F[0, 60] y > 0)\nexport p\n";
    let mut live = Live::start(&[("f.stlc", script)], &[]);

    live.send("t,x,y\n0,1,9\n1,1,9\n2,7,9\n");
    live.expect("p: violated at t = 2 (certain at t = 2)");
    live.send("3,1,9\n70,1,9\n");
    live.expect("p: holds again at t = 3, after a least robustness of -2 (violated at t = 2)");

    assert_eq!(live.end().0, Some(1));
    live.expect("p: fails, with robustness -2");
}

#[test]
fn a_row_that_comes_late_for_its_instant_withdraws_what_was_said() {
    let mut live = Live::start(&[("f.stlc", POSITIVE)], &[]);
    live.send("t,x\n0,1\n1,2\n2,-1\n");
    live.expect("p: violated at t = 2");
    live.send("2,3\n3,4\n");
    live.expect("p: withdrawn after a later row: violated at t = 2");

    assert_eq!(live.end().0, Some(0));
    live.expect("p: holds, with robustness 1");
}

#[test]
fn a_pause_after_many_bad_rows_does_not_end_the_watch() {
    let mut live = Live::start(&[("f.stlc", POSITIVE)], &["--json"]);
    let warming: String = (0..40).map(|time| format!("{time},warming\n")).collect();
    live.send(&format!("t,x\n{warming}"));
    live.expect("{");

    live.send("5000,-1\n");
    let (status, errors) = live.end();
    assert_has!(errors, "violate `p`", "skipped 40 bad rows");
    assert_eq!(status, Some(2));
}

#[test]
fn a_signal_that_has_not_started_hides_no_violation_meanwhile() {
    let script = "signal x, y: real\nlet p = G (x > 0 and y > 0)\nexport p\n";
    let mut live = Live::start(&[("f.stlc", script)], &["--id", "unit"]);
    live.send("unit,t,x,y\na,0,1,\nb,0,1,1\na,1,-1,\n");
    live.expect("[a] p: violated at t = 1");

    live.send("a,2,-1,5\n");
    assert_eq!(live.end().0, Some(1));
    live.expect("[a] p: fails");
    live.expect("[b] p: holds");
}

#[test]
#[cfg(unix)]
fn a_file_is_followed_through_half_lines_truncation_and_rotation() {
    let files = [("f.stlc", POSITIVE), ("log.csv", "t,x\n0,1\n1,-1\n2,")];
    let mut live = Live::start(&files, &["--follow", "log.csv"]);
    live.expect("p: violated at t = 1,");
    live.append("log.csv", "12\n3,-2");
    live.expect("p: holds again at t = 2");
    live.append("log.csv", "5\n4,-7");
    live.expect("p: violated at t = 3, with robustness -25");

    // The new text is the longer, so the file's size does not show that it was cut.
    live.project
        .write("log.csv", "5,1\n6,1\n7,1\n8,1\n9,1\n10,1\n11,1\n12,1\n");
    live.expect("p: holds again at t = 5, after a least robustness of -25");

    fs::rename(live.project.path("log.csv"), live.project.path("old.csv")).unwrap();
    live.project.write("log.csv", "");
    live.append("old.csv", "13,-3\n");
    live.append("log.csv", "x,t\n1,14\n-");
    live.expect("p: violated at t = 13");
    live.expect("p: holds again at t = 14");

    live.signal("TERM");
    let (status, errors) = live.end();
    assert_eq!(status, Some(1), "{errors}");
    assert_has!(errors, "log.csv has been truncated", "has been replaced");
    live.expect("p: fails, with robustness -25");
}

#[test]
#[cfg(unix)]
fn a_signal_ends_the_rows_though_none_are_coming() {
    for signal in ["INT", "TERM"] {
        let mut live = Live::start(&[("f.stlc", POSITIVE)], &[]);
        live.send("t,x\n0,-1\n1,-9");
        live.expect("p: violated at t = 0");

        live.signal(signal);
        live.expect("p: fails, with robustness -1");
        assert_eq!(live.end().0, Some(1));
    }
}

#[test]
fn rows_that_stop_coming_are_reported_and_change_no_verdict() {
    let mut live = Live::start(&[("f.stlc", POSITIVE)], &["--max-gap", "1"]);
    live.expect("no row has come for 1 s");
    live.send("t,x\n0,1\n1,2\n");
    live.expect("rows come again");

    assert_eq!(live.end().0, Some(0));
    assert_has!(live.lines.iter().last().unwrap(), "p: holds");
}

#[test]
#[cfg(unix)]
fn a_reader_that_has_seen_enough_ends_the_watch() {
    let project = Project::new(&[("f.stlc", POSITIVE)]);
    let rows = "awk 'BEGIN { print \"t,x\"; for (t = 0; ; t++) print t \",\" t % 2 }'";
    let line = format!("{rows} | (stlc watch f.stlc; echo $? > status) | head -n 1");

    assert_has!(project.shell(&line), "violated at t = 0");
    assert_eq!(project.read("status"), "1\n");
}
