use super::{fixture, without_last};
use crate::assert_has;

const X: &str = "0:1 0.5:4 1:9 1.5:16";

#[test]
fn a_solvers_results_have_aliases_parameters_and_events() {
    for name in ["dymola.mat", "normal.mat"] {
        let file = fixture(name);
        let listed = [
            "body.m real kg",
            "a.f real N",
            "b.f real N",
            "on bool",
            "held real V",
        ];
        assert_eq!(file.listed(), listed);
        assert_eq!(file.samples("a.f"), "0:0 0.1:12 0.3:20");
        assert_eq!(file.samples("b.f"), "0:0 0.1:-12 0.3:-20");
        assert_eq!(file.samples("body.m"), "0:2.5");
        assert_eq!(file.warnings(), "");
    }
}

#[test]
fn only_a_continuous_variable_is_joined_by_lines() {
    for (name, channel, time, value) in [
        ("dymola.mat", "a.f", 0.05, 5.0),
        ("dymola.mat", "a.f", 0.2, 16.0),
        ("dymola.mat", "held", 0.05, 0.5),
        ("killed.mat", "x", 1.5, 2.5),
        ("killed.mat", "gear", 3.5, 1.0),
    ] {
        let script =
            format!("signal x: real from {channel:?}\nmonitor(log, F[{time}, {time}] x > 0)");
        let table = fixture(name).run(&script).unwrap().table;
        let found = table.numbers("robustness").unwrap()[0];
        assert!((found - value).abs() < 1e-9, "{channel} is {found}");
    }
}

#[test]
fn a_simulation_that_was_stopped_gives_its_whole_steps() {
    let killed = fixture("killed.mat");
    assert_eq!(killed.samples("x"), "0:0 1:1 2:4 3:9 4:16 5:25");
    assert_has!(killed.warnings(), "cut short");

    let cut = without_last("dymola.mat", 3);
    assert_eq!(cut.samples("a.f"), "0:0 0.1:12");
    assert_has!(cut.warnings(), "cut short");
    assert_has!(without_last("normal.mat", 3).refusal("held"), "was lost");
}

#[test]
fn every_version_gives_the_same_workspace() {
    for name in ["v6.mat", "v7.mat", "v73.mat"] {
        let file = fixture(name);
        assert_eq!(file.samples("x"), X, "{name}");
        assert_eq!(file.samples("y(:,2)"), "0:2 0.5:8 1:18 1.5:32");
        assert_eq!(file.samples("gain"), "0:2.5");
        assert_eq!(file.samples("speed"), "0:5 1:6 3:7");
        assert_eq!(file.samples("logged.signals(2).values(:,2)"), "0:2 1:4 3:6");
        assert!(file.listed().contains(&"on bool".into()));
        assert_has!(file.refusal("z"), "complex");
    }
    assert_eq!(fixture("big_endian.mat").samples("x"), X);
}

#[test]
fn an_object_is_refused_by_its_class() {
    for name in ["big_endian.mat", "v73.mat"] {
        assert_has!(fixture(name).refusal("ts"), "`timeseries`", "ts.Time");
    }
}

#[test]
fn a_lone_matrix_needs_to_be_told_its_time() {
    assert_has!(fixture("v4.mat").refusal("ans(2,:)"), "time: \"ans(1,:)\"");
    for option in ["time: 1", "time: \"ans(1,:)\"", "dt: 0.5"] {
        assert_eq!(fixture("v4.mat").with(option).samples("ans(2,:)"), X);
    }
    let wrong = fixture("v4.mat").with("time: \"clock\"");
    assert_has!(wrong.refusal("x"), "no vector `clock`", "`ans`");
}

#[test]
fn a_workspace_that_is_cut_short_keeps_its_earlier_variables() {
    for name in ["v6.mat", "v7.mat"] {
        let file = without_last(name, 60);
        assert_eq!(file.samples("x"), X);
        assert_has!(file.warnings(), "cut short");
    }
}
