//! The REPL, through a pipe and through a pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};

use crate::assert_has;
use crate::project::{Outcome, Project, csv};

const DATA: (&str, &str) = ("t.csv", "t,speed\n0,1\n1,5\n");

#[test]
fn a_pipe_gets_results_and_no_prompts() {
    let input = "let a = 2\nlet a = a *\n3\na\n_ + 1\nlet a = missing\nlet a = value(table(\"none.csv\"), \"x\")\n(a\n+ 1)\n    * 2\n:quit\n99\n";
    let outcome = Project::new(&[]).stlc_with_input(&[], input);
    assert_eq!((outcome.out.as_str(), outcome.status), ("6\n7\n14\n", 2));
    assert_has!(outcome.err, "`missing` is not defined", "none.csv");
}

/// Pipes some input to a session that starts with a signal, some traces and a template.
fn say(input: &str) -> Outcome {
    let start = "signal speed: real\nlet runs = load(\"t.csv\")\ntemplate peak(a, tau) = F[0, tau] speed > a\n";
    Project::new(&[DATA, ("start.stlc", start)]).stlc_with_input(&["repl", "start.stlc"], input)
}

#[test]
fn commands_describe_the_session() {
    assert_eq!(
        say(":type peak(tau: 1)\n:t speed > 1\n:type project(runs, peak)").out,
        "template peak(-a: value)\nformula\nprojection\n"
    );
    assert_has!(say(":env").out, "runs: 1 trace\n", "speed: real signal\n");

    assert_has!(
        say(":help\n:help overshoot\n:help peak").out,
        ":quit",
        "use std.control",
        "project(steps, overshoot(x, x_ref))",
        "-a: value, +tau: time"
    );

    assert_has!(
        say(":ir peak").out,
        "F[0, tau] speed > a",
        "reduce Max of speed",
        "the limit of tau",
        "function u0:0(i64) -> i64",
        "run_task, which is prebuilt"
    );
    assert_has!(say(":ir F abs(speed) > 1").out, "; Values", "f64x2");

    assert_has!(say(":time 1 + 1").err, "time: ");
    assert_has!(
        say(":hlep\n:load\n:ir runs").err,
        "did you mean `help`",
        "`:load file`",
        "only a formula or a template"
    );
}

#[test]
fn a_saved_session_replays_from_another_folder() {
    let project = Project::new(&[
        ("data/t.csv", DATA.1),
        (
            "data/start.stlc",
            "signal speed: real\nlet path = \"t.csv\"\nlet runs = load(path)",
        ),
        ("out/kept", ""),
    ]);
    let input = ":load data/start.stlc\nnonsense\n   let p = F speed > 4\nmonitor(runs, p)\nvalue(_, \"robustness\")\n:save out/again.stlc\n";
    assert!(project.stlc_with_input(&[], input).out.ends_with("\n1\n"));
    let replay = project.stlc(&["run", "out/again.stlc"]);
    assert!(
        replay.status == 0 && replay.out.ends_with("\n1\n"),
        "{}{}",
        replay.out,
        replay.err
    );
}

fn converse(project: &Project, arguments: &[&str], colour: bool) -> PtySession {
    let mut command = project.command(arguments);
    command
        .env("TERM", "xterm")
        .env("NO_COLOR", if colour { "" } else { "1" });
    spawn_command(command, Some(60_000)).unwrap()
}

/// Types at the next prompt, and waits for an answer. rustyline turns on bracketed paste at each.
fn exchange(terminal: &mut PtySession, keys: &str, answer: &str) -> String {
    terminal.exp_string("\x1b[?2004h").unwrap();
    terminal.send(keys).unwrap();
    terminal.flush().unwrap();
    terminal.exp_string(answer).unwrap()
}

#[test]
fn a_terminal_gets_completion_continuation_colour_and_history() {
    let project = Project::new(&[DATA]);
    let mut terminal = converse(&project, &[], true);
    exchange(
        &mut terminal,
        "\x1b[200~signal speed: real\nlet runs = load(\"t.csv\")\x1b[201~\r",
        "\x1b[35mlet\x1b[0m",
    );
    exchange(
        &mut terminal,
        "let p = F spee\t > 4 and\rtrue\r",
        "\x1b[?2004l",
    );
    exchange(&mut terminal, "   and speed > 0.25\r", "\x1b[?2004l");
    exchange(&mut terminal, "monit\t(runs, p)\r", "0.75");
    exchange(
        &mut terminal,
        "\x1b[200~let k = 100\n:type k\nk + 23\x1b[201~\r",
        "123",
    );
    // Without the paste marks, all the lines still arrive at once.
    exchange(&mut terminal, "let m = 400\rlet n = m\r   + 56\rn\r", "456");
    exchange(&mut terminal, "6 * 7\r", "42");
    exchange(&mut terminal, ":quit\r", "\x1b[?2004l");
    terminal.exp_eof().unwrap();

    let mut terminal = converse(&project, &[], false);
    let echoed = exchange(&mut terminal, "\x1b[A\x1b[A\r", "42");
    assert!(
        echoed.contains("6 * 7") && !echoed.contains("\x1b[36m"),
        "{echoed:?}"
    );
}

#[test]
fn long_work_shows_progress_and_stops_at_ctrl_c() {
    // The reference engine takes the square of the samples for this, which is far too long to wait for.
    let data = csv("x", 2, (0..100_000).map(f64::from), |_, time| {
        time.to_string()
    });
    let project = Project::new(&[
        ("t.csv", &data),
        (
            "start.stlc",
            "signal x: real\nlet runs = load(\"t.csv\", id: \"run\")\nlet kept = 41",
        ),
    ]);

    let mut terminal = converse(
        &project,
        &["repl", "start.stlc", "--engine", "interp"],
        false,
    );
    exchange(
        &mut terminal,
        "let kept = monitor(runs, G F x > 0)\r",
        " 1s",
    );
    terminal.send_control('c').unwrap();
    terminal.exp_string("interrupted").unwrap();
    exchange(&mut terminal, "kept + 1000\r", "1041");
}
