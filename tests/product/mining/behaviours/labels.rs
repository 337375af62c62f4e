//! `learn` and `label_next`, with all the labels or a few.

use super::*;

#[test]
fn learn_is_scored_on_traces_that_a_first_fit_has_not_seen() {
    let found = results(
        &pulses(),
        &format!("{HEAD}learn(runs, x, holdout: 0.34)\nlearn(runs, x, holdout: 0)"),
    );
    assert_eq!(texts(&found[0], "class"), ["flat", "early", "late"]);
    assert_eq!(numbers(&found[0], "accuracy"), [1.0; 3]);
    assert_eq!(found[0]["held_out"], 12);
    assert_eq!(found[0]["held_out_accuracy"], 1.0);

    // The formulas are fitted to every labelled trace, however many were held out.
    assert_eq!(column(&found[0], "formula"), column(&found[1], "formula"));
    assert_eq!(column(&found[1], "precision"), json!([null, null, null]));

    // Labels that have nothing to do with the signal can be fitted, but not foretold.
    let project = project_of("x,kind", 80, |run, time| {
        format!("{:.2},{}", noise(run, time), run % 2)
    });
    let found = results(&project, &format!("{HEAD}learn(runs, x, holdout: 0.5)"));
    assert!(
        found[0]["held_out_accuracy"].as_f64().unwrap() < 0.7,
        "{}",
        found[0]
    );
}

#[test]
fn a_few_labels_are_enough_in_a_column_or_in_a_table() {
    let project = project_of("x,kind,some", 36, |run, time| {
        let some = if (2..6).contains(&run) { kind(run) } else { "" };
        format!("{},{},{some}", level(run, time), kind(run))
    });
    project.write(
        "labels.csv",
        "trace,label\n2,flat\n3,early\n4,early\n5,late\n6,\n",
    );

    let found = results(
        &project,
        &format!(
            "{HEAD}let c = learn(load(\"t.csv\", id: \"run\", label: \"some\"), x, holdout: 0)\n\
             c\nlearn(labelled(runs, table(\"labels.csv\")), x, holdout: 0)\npredict(c, runs)"
        ),
    );
    assert_eq!(column(&found[0], "size"), json!([2, 1, 1]));
    assert_eq!(found[0], found[1]);
    assert_eq!(found[2]["accuracy"], 1.0);
}

#[test]
fn label_next_asks_about_each_kind_and_never_about_a_labelled_trace() {
    let project = pulses();
    for (labels, count) in [("0,\n", 3), ("0,flat\n1,flat\n", 2)] {
        project.write("labels.csv", &format!("trace,label\n{labels}"));
        let script =
            format!("{HEAD}label_next(labelled(runs, table(\"labels.csv\")), x, count: {count})");
        let asked = texts(&results(&project, &script)[0], "trace");

        let kinds = Vec::from_iter(asked.iter().map(|name| kind(name.parse().unwrap())));
        assert_eq!(kinds.len(), count);
        assert!(
            kinds.contains(&"early") && kinds.contains(&"late"),
            "{kinds:?}"
        );
    }

    let found = results(&project, &format!("{HEAD}count(label_next(runs, x))"));
    assert_eq!(numbers(&found[0], "value"), [0.0]);
}

#[test]
fn faults_in_labels_are_named() {
    let project = pulses();
    for (labels, fault) in [
        (
            "trace,label\n99,flat\n",
            "trace `99`, which is not among these 36",
        ),
        ("trace,label\n1,flat\n1,late\n", "both `flat` and `late`"),
        ("trace,kind\n1,flat\n", "no column `label`"),
        ("trace,label\n1,flat\n2,flat\n", "two classes or more"),
        ("trace,label\n1,\n", "no trace has a known label"),
    ] {
        project.write("labels.csv", labels);
        let script = format!("{HEAD}learn(labelled(runs, table(\"labels.csv\")), x)");
        assert_has!(project.error(&script), fault);
    }
}
