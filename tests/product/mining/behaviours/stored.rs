//! Found clusters that are saved, opened and exported.

use super::*;

const QUESTIONS: &str = "c\nlabels(c)\npredict(c, load(\"t.csv\", id: \"run\"))\n";

#[test]
fn found_clusters_open_whole_in_a_script_that_declares_nothing() {
    let project = pulses();
    let head = format!("{HEAD}{PEAK}signal `twice x` = 2 * x\n");
    for clusters in [
        "learn(runs, `twice x`)",
        "learn(runs, x, pool: peak)",
        "candidate(discover(runs, `twice x`, k: 3), 0)",
    ] {
        let made = results(
            &project,
            &format!("{head}let c = {clusters}\n{QUESTIONS}save(c, \"c.clusters\")"),
        );
        let opened =
            format!("let c = open(\"c.clusters\")\n{QUESTIONS}save(c, \"again.clusters\")");
        assert_eq!(made, project.results(&opened));
        assert_eq!(project.read("c.clusters"), project.read("again.clusters"));
    }
}

fn fixture(name: &str) -> String {
    read_from_repository(&format!("tests/fixtures/{name}.clusters"))
}

#[test]
fn files_that_learn_and_discover_wrote_open_in_every_version() {
    let project = pulses();
    let expected = Vec::from_iter((0..36).map(|run| [0, 0, 0, 1, 1, 2][run % 6]));
    for name in [
        "version2_learned",
        "version2_discovered",
        "version3_learned",
        "version3",
    ] {
        project.write("c.clusters", &fixture(name));
        let found = project.results(&format!("let c = open(\"c.clusters\")\n{QUESTIONS}"));

        assert_eq!(column(&found[0], "size"), json!([18, 12, 6]), "{name}");
        assert_eq!(column(&found[0], "recall"), json!([1, 1, 1]), "{name}");
        assert_eq!(column(&found[1], "cluster"), json!(expected), "{name}");
        assert_eq!(column(&found[2], "cluster"), json!(expected), "{name}");
        if name.ends_with("learned") {
            assert_eq!(texts(&found[0], "class"), ["flat", "early", "late"]);
        }
    }

    for (sound, damaged) in [("saved()", "saved(a)"), ("template saved", "use")] {
        project.write(
            "c.clusters",
            &fixture("version3_learned").replace(sound, damaged),
        );
        assert_has!(
            project.error("open(\"c.clusters\")"),
            "cannot open",
            "damaged"
        );
    }
}

#[test]
fn version_3_opens_with_instances_trials_and_a_unit() {
    let project = Project::new(&[
        ("c.clusters", &fixture("version3_mixture")),
        ("t.csv", "run,t,x\nlow,0,0\nlow,2,4\nhigh,0,0\nhigh,2,6\n"),
    ]);
    let script = "let c = open(\"c.clusters\")\nc\n\
        classify(c, load(\"t.csv\", id: \"run\", time_unit: \"ms\"))";

    let found = project.results(script);
    assert_eq!(
        texts(&found[0], "formula"),
        ["not peak(a: 5)", "peak(a: 5)"]
    );
    assert_eq!(found[0]["trials"][0]["scores"][4]["k"], 5);
    assert_eq!(column(&found[1], "cluster"), json!([0, 1]));

    let in_seconds = script.replace("\"ms\"", "\"s\"");
    assert_has!(project.error(&in_seconds), "count in ms");
}

#[test]
fn exported_clusters_give_their_learned_classes() {
    let project = pulses();
    for option in ["holdout: 0", "pool: peak"] {
        let script = format!("{HEAD}{PEAK}let kinds = learn(runs, x, {option})\nexport kinds");
        project.write("f.stlc", &script);

        let late = Vec::from_iter((0..20).map(|time| level(5, f64::from(time))));
        let printed = project.shell(&format!(
            "stlc build f.stlc --out . >&2 && python3 -c 'import f; \
             print(*f.kinds.classes, f.kinds.classify(list(range(20)), dict(x={late:?})))'"
        ));
        assert_eq!(printed, "flat early late [2]\n");
    }
}
