//! Merging many loads, and saving derived signals so that they load back.

use serde_json::json;

use crate::assert_has;
use crate::project::{Project, column, numbers, rows};

fn sensors() -> Project {
    Project::new(&[
        ("s/a.csv", "Time [ms],a (V)\n100,1\n300,2\n"),
        ("s/b.csv", "Time [ms],b\n150,3\n"),
        ("s/c.csv", "Time [ms],c\n100,4\n600,5\n"),
    ])
}

#[test]
fn any_number_of_loads_merge_alike() {
    let results = sensors().results(
        r#"signal c: linear
let a = load("s/a.csv", max_gap: inf)
let b = load("s/b.csv", max_gap: inf)
let rest = load("s/c.csv")
samples(merge(a, b, rest))
samples(merge([a, b, rest]))
samples(merge(merge(a, b), rest))
samples(merge(load("s/*.csv", max_gap: inf)))
monitor(merge(a, b, rest), G[0, 0.5 s] c < 5.5)"#,
    );

    assert_eq!(numbers(&results[0], "time"), [0.0, 50.0, 200.0, 500.0]);
    assert_eq!(column(&results[0], "b"), json!([null, 3, 3, 3]));
    assert_eq!(numbers(&results[0], "c"), [4.0, 4.1, 4.4, 5.0]);
    assert!(results[..4].iter().all(|result| *result == results[0]));
    assert_eq!(numbers(&results[4], "robustness"), [0.5]);
}

#[test]
fn a_merged_signal_keeps_its_unit() {
    let drawn = sensors().run(
        r#"signal a: real from "a (V)"
plot(merge(load("s/*.csv")), signals: deriv(a))"#,
        &[],
    );
    assert_has!(drawn.out, "deriv(a) (V/ms)", "time (ms)");
}

#[test]
fn a_merged_signal_keeps_its_jumps() {
    let project = sensors();
    project.write("j.csv", "Time [ms],j\n100,0\n200,8\n200,0\n300,1\n400,1\n");
    let results = project.results(
        r#"signal j: linear
monitor(merge(load("s/a.csv"), load("s/b.csv"), load("j.csv")), G j < 10)"#,
    );
    assert_eq!(numbers(&results[0], "robustness"), [2.0]);
}

#[test]
fn saved_signals_load_back_as_the_same_signals() {
    let project = Project::new(&[(
        "runs.csv",
        "run,t [s],x,on,kind\n1,0,-1,0,p\n1,1,3,1,p\n1,2.5,0,0,p\n1,3,1,1,p\n1,4,1,0,p\n2,0,2,1,q\n2,2,-2,0,q\n",
    )]);

    for file in ["out.csv", "out.parquet"] {
        let results = project.results_with(
            &format!(
                r#"signal x: linear
signal on: bool
signal size = abs(x)
signal `on for` = duration(on)
signal slope = deriv(x)
let runs = load("runs.csv", id: "run", label: "kind")
let asked = F[0, 500 ms] (size < 0.5 and slope != 0) or G `on for` < 1.2
save(runs, "{file}", signals: [size, `on for`, slope, on])
monitor(runs, G size > -1)
monitor(runs, G[1.1, 2] `on for` < 9)
monitor(runs, asked)
runs

signal size, `on for`: linear
signal slope: real
let back = load("{file}", id: "trace", label: "label")
monitor(back, G size > -1)
monitor(back, G[1.1, 2] `on for` < 9)
monitor(back, F[0, 500 ms] (size < 0.5 and slope != 0) or G `on for` < 1.2)
back"#
            ),
            &[],
        );

        for query in 1..4 {
            let saved = numbers(&results[query], "robustness");
            let loaded = numbers(&results[query + 4], "robustness");
            for (saved, loaded) in saved.iter().zip(&loaded) {
                assert!(
                    (saved - loaded).abs() < 1e-5,
                    "{file}, {query}: {saved}, {loaded}"
                );
            }
        }
        assert_eq!(rows(&results[4]), rows(&results[8]));
    }
    assert!(
        project
            .read("out.csv")
            .starts_with("trace,time_s,label,size,on for,slope,on\n")
    );
}

#[test]
fn a_window_is_sampled_from_its_own_start_to_its_end() {
    let project = Project::new(&[("a.csv", "t,x,y\n0,0,1\n4,8,2\n")]);
    let results =
        project.results("signal x: linear\nsamples(windows(load(\"a.csv\"), 2, start: 1))");
    assert_eq!(
        results[0]["rows"],
        json!([
            {"trace": "a@1", "time": 0, "x": 2, "y": 1},
            {"trace": "a@1", "time": 2, "x": 6, "y": 1},
        ])
    );
}

#[test]
fn saving_spares_the_data_and_tells_of_what_a_file_cannot_hold() {
    let project = Project::new(&[("a.csv", "t,x\n0,1\n1,1\n9,2\n")]);
    assert_has!(
        project.error(r#"save(load("a.csv"), "a.csv")"#),
        "loaded as data"
    );
    assert_has!(
        project.error(r#"save(load("a.csv"), "a.txt")"#),
        "must end in"
    );

    let outcome = project.run(r#"save(load("a.csv", max_gap: 2), "b.csv")"#, &[]);
    assert_has!(outcome.err, "`x` is unknown for a while");
}
