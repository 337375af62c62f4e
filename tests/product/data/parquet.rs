//! Parquet as other programs write it: wide integers, and tables that are kept in parts.

use serde_json::json;

use crate::assert_has;
use crate::project::{Project, column, in_repository, numbers};

/// Each file is written from the text of a CSV file.
fn with_parts(parts: &[(&str, &str)]) -> Project {
    let project = Project::new(&[("logs/_SUCCESS", "")]);
    let mut script = String::new();
    for (index, (path, text)) in parts.iter().enumerate() {
        std::fs::create_dir_all(project.path(path).parent().unwrap()).unwrap();
        project.write(&format!("{index}.csv"), text);
        script += &format!("save(table(\"{index}.csv\"), \"{path}\")\n");
    }
    project.results_with(&script, &[]);
    project
}

fn partitioned() -> Project {
    with_parts(&[
        (
            "logs/run=7/rig=a%20b/part-0.parquet",
            "t,x\n3,4\n4,5\n5,6\n",
        ),
        (
            "logs/run=7/rig=a%20b/part-1.parquet",
            "x,t\n1,0\n2,1\n3,2\n",
        ),
        ("logs/run=7/rig=c/part-0.parquet", "t,x,y\n6,7,1\n7,8,1\n"),
        ("logs/run=10/rig=c/part-0.parquet", "t,x\n0,9\n1,9\n"),
    ])
}

#[test]
fn integers_of_128_bits_are_times_ids_and_signals() {
    let path = in_repository("tests/fixtures/wide.parquet");
    let script = format!("load({path:?}, id: \"id\")\ntable({path:?})");
    let results = Project::new(&[]).results(&script);

    assert_eq!(
        column(&results[0], "trace"),
        json!([(2u128.pow(100) + 1).to_string()])
    );
    assert_eq!(numbers(&results[0], "duration"), [3.0]);
    assert_eq!(
        column(&results[1], "signed"),
        json!([2f64.powi(100), -5, null])
    );
    assert_eq!(numbers(&results[1], "unsigned"), [2f64.powi(127), 5.0, 0.0]);
}

#[test]
fn partition_keys_name_the_traces() {
    let results = partitioned().results(
        r#"load("logs")
load("logs/*/*/*.parquet")
load("logs", id: "run")
load("logs/run=10", label: "rig")"#,
    );

    assert_eq!(
        column(&results[0], "trace"),
        json!(["7/a b", "7/c", "10/c"])
    );
    assert_eq!(numbers(&results[0], "duration"), [5.0, 1.0, 1.0]);
    assert_eq!(results[0], results[1]);
    assert_eq!(column(&results[2], "trace"), json!(["7", "10"]));
    assert_eq!(numbers(&results[2], "duration"), [7.0, 1.0]);
    assert_eq!(column(&results[3], "label"), json!(["c"]));
}

#[test]
fn partition_keys_are_columns() {
    let results = partitioned().results(
        r#"signal x, run: real
signal rig: text
monitor(load("logs", id: "run"), G (rig == "c" -> x >= run))
table("logs") |> group("run", of: "y")"#,
    );

    assert_eq!(numbers(&results[0], "robustness"), [0.0, -1.0]);
    assert_eq!(column(&results[1], "rows"), json!([8, 2]));
    assert_eq!(column(&results[1], "max_y"), json!([1, null]));
}

#[test]
fn a_stored_id_runs_on_from_one_partition_to_the_next() {
    let project = with_parts(&[
        (
            "logs/date=2025-01-01/data_0.parquet",
            "run,time,x\n1,0,0\n1,1,0\n2,0,0\n",
        ),
        (
            "logs/date=2025-01-02/data_0.parquet",
            "run,time,x\n2,5,0\n3,0,0\n",
        ),
    ]);
    let results = project.results(r#"load("logs", id: "run")"#);
    assert_eq!(numbers(&results[0], "duration"), [1.0, 5.0, 0.0]);
}

#[test]
fn files_with_names_of_their_own_stay_apart() {
    let project = with_parts(&[
        ("logs/day=1/pump.parquet", "t,x\n0,1\n"),
        ("logs/day=1/fan.parquet", "t,x\n0,2\n"),
    ]);
    let results = project.results(r#"load("logs/*/*.parquet", label: "day")"#);
    assert_eq!(column(&results[0], "trace"), json!(["fan", "pump"]));
    assert_eq!(column(&results[0], "label"), json!(["1", "1"]));
}

#[test]
fn a_part_is_named_in_its_errors_and_never_replaced() {
    let project = partitioned();
    let part = "logs/run=7/rig=c/part-0.parquet";
    let script = format!("save(table(\"logs\"), \"{part}\")");
    assert_has!(project.error(&script), part, "loaded as data");

    project.write(part, "PAR1");
    assert_has!(project.error(r#"load("logs")"#), part, "cut off");
}
