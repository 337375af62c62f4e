//! Binary logs in scripts. The ULog files are made here, since that format is the easiest to write.

use std::fs;

use serde_json::json;

use crate::project::{Project, column, number};

/// Its one field is `x`. Times are in milliseconds.
struct Topic {
    name: &'static str,
    samples: Vec<(u64, f64)>,
}

fn topic(
    name: &'static str,
    times: impl IntoIterator<Item = u64>,
    value: impl Fn(u64) -> f64,
) -> Topic {
    let samples = times.into_iter().map(|time| (time, value(time))).collect();
    Topic { name, samples }
}

fn message(kind: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&(body.len() as u16).to_le_bytes()[..], &[kind], &body].concat()
}

fn ulog(topics: &[Topic]) -> Vec<u8> {
    let mut bytes = [&b"ULog\x01\x12\x35\x01"[..], &[0; 8]].concat();
    for Topic { name, .. } in topics {
        bytes.extend(message(
            b'F',
            &[name.as_bytes(), b":uint64_t timestamp;double x;"],
        ));
    }
    for (id, Topic { name, samples }) in (0..).zip(topics) {
        bytes.extend(message(b'A', &[&[0, id, 0], name.as_bytes()]));
        for (time, value) in samples {
            let microseconds = 7_000_000 + 1000 * time;
            bytes.extend(message(
                b'D',
                &[&[id, 0], &microseconds.to_le_bytes(), &value.to_le_bytes()],
            ));
        }
    }
    bytes
}

fn seconds(milliseconds: u64) -> f64 {
    milliseconds as f64 / 1000.0
}

/// A script that declares a signal for each topic, and loads them as `log`.
fn with_log(topics: &[Topic]) -> (Project, String) {
    let project = Project::new(&[]);
    fs::write(project.path("log.ulg"), ulog(topics)).unwrap();
    let signals = topics
        .iter()
        .map(|it| format!("signal {0}: real from \"{0}.x\"\n", it.name));
    (
        project,
        signals.collect::<String>() + "let log = load(\"log.ulg\")\n",
    )
}

#[test]
fn slow_late_and_single_channels_share_the_time_of_their_log() {
    let (project, setup) = with_log(&[
        topic("fast", (0..=10_000).step_by(10), seconds),
        topic("slow", (400..10_000).step_by(1000), seconds),
        topic("late", (5000..=10_000).step_by(100), seconds),
        topic("once_only", [2000], seconds),
        topic("events", [0, 30, 2500, 2600], seconds),
    ]);

    for (formula, holds, pending) in [
        ("slow == 0.4", true, false),
        ("G fast - slow < 1", true, false),
        ("G[5, 5] late == 5", true, false),
        ("F[0, 4] late > 0", false, true),
        ("G late >= 5", true, true),
        ("G[2, 10] once_only == 2", true, false),
        ("G[3, 10] events == 2.6", true, false),
        ("G[30 ms, 2499 ms] events == 0.03", true, false),
    ] {
        let result = &project.results(&format!("{setup}monitor(log, {formula})"))[0];
        let verdict = [column(result, "holds"), column(result, "pending")];
        assert_eq!(verdict, [json!([holds]), json!([pending])], "{formula}");
    }
}

#[test]
fn a_channel_falls_silent_only_if_the_others_go_on() {
    let with_pause = (0..=10_000)
        .step_by(10)
        .filter(|time| !(3000..5000).contains(time));
    let fast = topic("fast", with_pause.clone(), seconds);
    let (project, setup) =
        with_log(&[fast, topic("other", with_pause.clone().step_by(2), seconds)]);
    let result = &project.results(&format!("{setup}monitor(log, F fast > 0)"))[0];
    assert_eq!(number(result, "robustness"), 10.0);

    let fast = topic("fast", with_pause, seconds);
    let (project, setup) = with_log(&[fast, topic("other", (0..=10_000).step_by(100), seconds)]);
    let error = project.error(&format!("{setup}monitor(log, F fast > 0)"));
    assert!(
        error.contains("from t = 2.99 to 5") && error.contains("max_gap"),
        "{error}"
    );
}

#[test]
fn a_channel_may_stop_just_before_its_log_does_but_no_sooner_in_a_long_one() {
    let other = || topic("other", (0..=600_000).step_by(1000), seconds);
    let (project, setup) = with_log(&[topic("fast", (0..=598_000).step_by(50), seconds), other()]);
    let result = &project.results(&format!("{setup}monitor(log, F fast > 0)"))[0];
    assert_eq!(number(result, "robustness"), 598.0);

    let (project, setup) = with_log(&[topic("fast", (0..=595_000).step_by(50), seconds), other()]);
    let error = project.error(&format!("{setup}monitor(log, F fast > 0)"));
    assert!(error.contains("from t = 595 to 600"), "{error}");
}

#[test]
fn a_channel_keeps_every_sample_when_a_sparser_clock_gives_the_rows() {
    let (project, setup) = with_log(&[
        topic("fast", 0..=40_000, |time| f64::from(time == 12_345)),
        topic("slow", (0..=40_000).step_by(2), seconds),
    ]);
    let formula = "G[12.345, 12.345] (fast == 1 and slow == 12.344)";
    let result = &project.results(&format!("{setup}monitor(log, {formula})"))[0];
    assert_eq!(column(result, "holds"), json!([true]));
}

#[test]
fn summary_counts_each_sample_of_overlapping_windows_once() {
    let (project, setup) = with_log(&[
        topic("fast", (0..=4000).step_by(10), seconds),
        topic("slow", [500, 1500, 3500], seconds),
    ]);
    let result = &project.results(&format!("{setup}summary(windows(log, size: 2, every: 1))"))[0];
    assert_eq!(column(result, "column"), json!(["fast.x", "slow.x"]));
    assert_eq!(column(result, "samples"), json!([401, 3]));
    assert_eq!(column(result, "end"), json!([4, 3.5]));
}

/// Twelve flights, of which every other one climbs. The last is cut short.
fn flights() -> Project {
    let project = Project::new(&[]);
    fs::create_dir(project.path("logs")).unwrap();
    for flight in 0..12 {
        let top = f64::from(flight % 2 * 50 + flight);
        let height = topic("height", (0..2000).step_by(20), |time| {
            top * (seconds(time) * 1.5).sin()
        });
        let mut bytes = ulog(&[topic("mode", [5, 900], seconds), height]);
        bytes.truncate(bytes.len() - usize::from(flight == 11));
        fs::write(project.path(&format!("logs/{flight}.ulg")), bytes).unwrap();
    }
    project
}

#[test]
fn logs_that_outgrow_memory_give_the_same_answers_and_warnings() {
    let project = flights();
    let script =
        "signal x: real from \"height.x\"\nmonitor(load(\"logs/*.ulg\"), F[0, 900 ms] x > 20)";
    let held = project.run(script, &[]);
    let reread = project.run(script, &["--memory", "30kB"]);

    assert_eq!(held.out.matches("true").count(), 6, "{}", held.err);
    assert!(
        held.err.contains("logs/11.ulg: the file is cut short"),
        "{}",
        held.err
    );
    assert_eq!((held.out, held.err), (reread.out, reread.err));
}

#[test]
fn explore_finds_the_behaviours_in_a_folder_of_logs() {
    let project = flights();
    let outcome = project.stlc(&["explore", "logs", "--out", "found"]);
    assert_eq!(outcome.status, 0, "{}", outcome.err);

    let script = project.read("found/explore.stlc");
    assert!(
        script.contains("signal height_x: real from \"height.x\""),
        "{script}"
    );
    let again = project.stlc(&["run", "--json", "found/explore.stlc"]);
    let behaviours = &crate::project::json_lines(&again.out)[0];
    assert_eq!(column(behaviours, "size"), json!([6, 6]));
}

#[test]
fn a_folder_gets_the_pattern_of_its_logs() {
    let project = flights();
    fs::write(project.path("logs/metadata.yaml"), "version: 9").unwrap();
    let error = project.error("summary(load(\"logs\"))");
    assert!(error.contains("*.ulg"), "{error}");
}

#[test]
fn messages_that_waited_in_a_queue_do_not_start_the_log() {
    let mut bytes = ulog(&[
        topic("command", [0, 1000, 2000, 60_500], seconds),
        topic("fast", (60_000..=61_000).step_by(10), seconds),
    ]);
    bytes[8..16].copy_from_slice(&67_000_000u64.to_le_bytes());
    let project = Project::new(&[]);
    fs::write(project.path("log.ulg"), bytes).unwrap();

    let result = &project.results("summary(load(\"log.ulg\"))")[0];
    assert_eq!(column(result, "min"), json!([2, 60]));
    assert_eq!(column(result, "start"), json!([0, 0]));
    assert_eq!(column(result, "end"), json!([0.5, 1]));
}
