//! Traces that are odd, long, constant, few or many.

use super::*;

#[test]
fn bool_and_text_signals_and_odd_names_paste() {
    let project = project_of("on,gear box,kind", 24, |run, time| {
        let is_high = level(run, time) > 4.0;
        let gear = if is_high && kind(run) == "late" {
            "R"
        } else {
            "D"
        };
        format!("{},{gear},{}", is_high && kind(run) == "early", kind(run))
    });
    let head = HEAD.replace("x: real", "on: bool\nsignal `gear box`: text");
    assert_finds_the_kinds(&project, &head, "[on, `gear box` == \"R\"]");
}

#[test]
fn unequal_lengths_uneven_clocks_and_missing_values_give_an_answer() {
    let mut text = String::from("run,t,x,kind\n");
    for run in 0..24 {
        for row in 0..17 + run % 4 {
            let time = row as f64 + 0.3 * noise(run + 50, row as f64);
            let is_missing = row > 0 && (run + row) % 11 == 0;
            let cell = if is_missing {
                String::new()
            } else {
                level(run, row as f64).to_string()
            };
            text += &format!("{run},{time:.2},{cell},{}\n", kind(run));
        }
    }

    let project = Project::new(&[("t.csv", &text)]);
    let with_gaps = HEAD.replace("id:", "max_gap: 1.5, id:");
    assert_finds_the_kinds(&project, &with_gaps, "x");
    assert_eq!(
        numbers(
            &results(&project, &format!("{with_gaps}anomalies(runs, x)"))[0],
            "score"
        )
        .len(),
        24
    );
}

#[test]
fn long_traces_whose_peaks_fall_between_the_steps_of_the_search_are_told_apart() {
    let long = csv("x,kind", 6, (0..1040).map(f64::from), |run, time| {
        let ripple = 10.0 * f64::from(time % 5.0 == 1.0);
        format!(
            "{},{}",
            level(run, (time / 52.0).floor()) + ripple,
            kind(run)
        )
    });
    let project = Project::new(&[("t.csv", &long)]);
    let found = results(
        &project,
        &format!("{HEAD}classify(learn(runs, x, holdout: 0), runs)"),
    );
    assert_eq!(column(&found[0], "class"), column(&found[0], "label"));
}

#[test]
fn a_glitch_of_one_sample_in_a_long_trace_is_found() {
    let long = csv("x,kind", 6, (0..1040).map(f64::from), |run, time| {
        let is_glitch = run < 2 && time == 301.0 + 400.0 * run as f64;
        let volts = 5.0 + 0.04 * noise(run, time) - 3.0 * f64::from(is_glitch);
        format!("{volts:.3},{}", if run < 2 { "bad" } else { "ok" })
    });
    let project = Project::new(&[("t.csv", &long)]);
    let found = results(
        &project,
        &format!("{HEAD}classify(learn(runs, x, holdout: 0), runs)"),
    );
    assert_eq!(column(&found[0], "class"), column(&found[0], "label"));
}

#[test]
fn one_signal_in_a_hundred_is_found() {
    let names = Vec::from_iter((0..100).map(|index| format!("s{index}"))).join(",");
    let project = project_of(&format!("{names},kind"), 12, |run, time| {
        let mut cells = Vec::from_iter((0..100).map(|index| format!("{}", index % 7)));
        cells[3] = format!("{:.2}", noise(run + 99, time));
        cells[61] = level(run, time).to_string();
        format!("{},{}", cells.join(","), kind(run))
    });

    let head = HEAD.replace("x:", &format!("{names}:"));
    assert_finds_the_kinds(&project, &head, &format!("[{names}]"));
    let found = results(&project, &format!("{head}anomalies(runs, [{names}])"));
    assert_eq!(numbers(&found[0], "score").len(), 12);
}

#[test]
fn constant_signals_have_one_behaviour_and_no_anomaly() {
    let project = project_of("x,kind", 12, |run, _| format!("3,{}", kind(run)));
    let found = results(
        &project,
        &format!(
            "{HEAD}candidate(discover(runs, x), 0)\nanomalies(runs, x)\npredict(learn(runs, x), runs)"
        ),
    );
    assert_eq!(texts(&found[0], "formula"), ["true"]);
    assert_eq!(texts(&found[1], "formula"), [""; 12]);
    assert!(
        texts(&found[2], "class")
            .iter()
            .all(|class| class == "flat")
    );
    assert_has!(
        project.error(&format!("{HEAD}discover(runs, x, k: 2)")),
        "no formula on these signals parts"
    );
}

#[test]
fn one_trace_is_refused_but_its_windows_are_not() {
    let long = csv("x,kind", 1, (0..480).map(f64::from), |_, time| {
        format!("{},a", level(time as usize / 20, time % 20.0))
    });
    let project = Project::new(&[("t.csv", &long)]);
    for (query, fault) in [
        ("discover", "at least that many traces"),
        ("learn", "two classes"),
        ("anomalies", "windows"),
    ] {
        assert_has!(project.error(&format!("{HEAD}{query}(runs, x)")), fault);
    }

    project.write(
        "labels.csv",
        "trace,label\n0@0,flat\n0@60,early\n0@100,late\n",
    );
    let found = results(
        &project,
        &format!(
            "{HEAD}let parts = windows(runs, 19, every: 20)\ncandidate(discover(parts, x, k: 3), 0)\n\
             predict(learn(labelled(parts, table(\"labels.csv\")), x), parts)"
        ),
    );
    assert_eq!(column(&found[0], "size"), json!([12, 8, 4]));
    assert_eq!(texts(&found[1], "class"), Vec::from_iter((0..24).map(kind)));
}

#[test]
fn files_that_are_larger_than_memory_give_the_same_answers() {
    let project = Project::new(&[]);
    for file in 0..40 {
        let rows = (0..200).map(|row| {
            format!(
                "{row},{},{}\n",
                level(file, f64::from(row / 10)),
                kind(file)
            )
        });
        project.write(
            &format!("logs/{file:02}.csv"),
            &format!("t,x,kind\n{}", String::from_iter(rows)),
        );
    }

    let script = "signal x: real\nlet runs = load(\"logs/*.csv\", label: \"kind\")\n\
                  candidate(discover(runs, x, k: 3), 0)\npredict(learn(runs, x, holdout: 0), runs)\n\
                  anomalies(runs, x)";
    let small = ["--memory", "60kB"];
    assert_eq!(
        project.results_with(script, &small),
        results(&project, script)
    );

    let whole = project.run("summary(load(\"logs/*.csv\"))", &small);
    assert_has!(whole.err, "too large");
}

#[test]
fn traces_beyond_the_sample_are_clustered_and_scored() {
    let project = project_of("x,kind", 240, |run, time| {
        format!("{},{}", level(run, time), kind(run))
    });
    // So little memory leaves room for only the smallest sample, of 100 traces.
    let script =
        format!("{HEAD}agreement(candidate(discover(runs, x, k: 3), 0))\nanomalies(runs, x)");
    let found = project.results_with(&script, &["--memory", "60kB"]);
    assert_eq!(numbers(&found[0], "adjusted_rand_index"), [1.0]);

    let mut names = texts(&found[1], "trace");
    names.sort_by_key(|name| name.parse::<usize>().unwrap());
    assert_eq!(names, Vec::from_iter((0..240).map(|run| run.to_string())));
}
