//! Runs the scripts in `examples/`. Each asserts its own finding, and these tests check what it
//! prints.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::project::{Project, json_lines, rows};

#[path = "../../../examples/generate.rs"]
#[allow(dead_code, reason = "its `main` is not called here")]
mod generate;

const ON_DATA: [&str; 7] = [
    "diesel", "figure1", "grader", "highway", "lanes", "naval", "turing",
];

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")
}

fn file_names(folder: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

/// The standard output and error of a script that must succeed.
fn stlc(script: &Path, options: &[&str]) -> (String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stlc"));
    let output = command
        .arg("run")
        .arg(script)
        .args(options)
        .output()
        .unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        output.status.code(),
        Some(0),
        "{}:\n{errors}",
        script.display()
    );
    (String::from_utf8(output.stdout).unwrap(), errors)
}

/// The rows of each result in the output of `--json`.
fn tables(output: &str) -> Vec<Vec<Value>> {
    let results = json_lines(output);
    results.iter().map(|result| rows(result).to_vec()).collect()
}

/// The results of a script that must succeed without a warning.
fn run(script: &Path, options: &[&str]) -> Vec<Vec<Value>> {
    let (output, errors) = stlc(script, &[&["--json"], options].concat());
    assert_eq!(errors, "", "{}", script.display());
    tables(&output)
}

fn example(name: &str) -> Vec<Vec<Value>> {
    run(&examples().join(name), &[])
}

fn numbers(rows: &[Value], column: &str) -> Vec<f64> {
    rows.iter()
        .map(|row| row[column].as_f64().unwrap())
        .collect()
}

fn assert_exact_formulas(clusters: &[Value]) {
    for row in clusters {
        assert!(row["precision"] == 1.0 && row["recall"] == 1.0, "{row}");
    }
}

/// Each trace's cluster, from the result of `labels`.
fn cluster_of(labels: &[Value]) -> BTreeMap<&str, u64> {
    labels
        .iter()
        .map(|row| {
            (
                row["trace"].as_str().unwrap(),
                row["cluster"].as_u64().unwrap(),
            )
        })
        .collect()
}

#[test]
fn every_script_has_a_test_here() {
    let mut scripts = file_names(&examples());
    scripts.retain(|name| name.ends_with(".stlc"));
    // `rig` is built and run by the tests of `ship`, and `pumps` by the manual.
    let tested = ON_DATA
        .iter()
        .chain(&["epidemic", "pumps", "rig", "schlogl"]);
    assert_eq!(scripts, tested.map(|name| format!("{name}.stlc")).collect());
}

#[test]
fn the_examples_of_models_hold_what_they_assert() {
    // Some write a file beside themselves, so they run from a copy.
    let folder = examples().join("models");
    let copy = Project::new(&[]);
    let names = file_names(&folder);
    for name in &names {
        fs::copy(folder.join(name), copy.path(name)).unwrap();
    }

    for name in names.iter().filter(|name| name.ends_with(".stlc")) {
        assert!(
            copy.read(name).contains("assert("),
            "{name} asserts nothing"
        );
        let (_, warnings) = stlc(&copy.path(name), &[]);
        assert_eq!(warnings, "", "{name}");
    }
}

#[test]
fn the_committed_data_is_what_the_generator_writes() {
    let folder = examples().join("data");
    let files = generate::files(generate::SEED);

    // The binary logs come from the scripts that write the tests' fixtures.
    let mut committed = file_names(&folder);
    committed.retain(|name| name.ends_with(".csv"));
    assert_eq!(
        committed,
        files.iter().map(|(name, _)| name.to_string()).collect()
    );
    for (name, text) in files {
        // By lines, since a checkout may change their endings.
        let committed = fs::read_to_string(folder.join(name)).unwrap();
        assert!(
            committed.lines().eq(text.lines()),
            "{name}: run `cargo run --example generate`"
        );
    }
}

#[test]
fn the_findings_hold_on_data_from_other_seeds() {
    for seed in [generate::SEED + 1, generate::SEED + 2] {
        let folder = tempfile::tempdir().unwrap();
        let data = folder.path().join("data");
        fs::create_dir(&data).unwrap();
        for (name, text) in generate::files(seed) {
            fs::write(data.join(name), text).unwrap();
        }
        for name in ON_DATA.map(|name| format!("{name}.stlc")) {
            let script = folder.path().join(&name);
            fs::copy(examples().join(name), &script).unwrap();
            stlc(&script, &[]);
        }
    }
}

#[test]
fn lanes_finds_three_behaviours() {
    let results = example("lanes.stlc");
    assert_eq!(numbers(&results[0], "size"), [30.0, 18.0, 12.0]);
    assert_exact_formulas(&results[0]);
    assert_eq!(numbers(&results[1], "overshoots"), [0.0, 18.0, 0.0]);
}

#[test]
fn lanes_prints_its_formulas_on_one_screen() {
    let (output, _) = stlc(&examples().join("lanes.stlc"), &[]);
    for row in &example("lanes.stlc")[0] {
        assert!(
            output.contains(row["formula"].as_str().unwrap()),
            "{output}"
        );
    }
    assert!(output.lines().count() <= 24, "{output}");
    assert!(
        output.lines().all(|line| line.chars().count() <= 100),
        "{output}"
    );
}

#[test]
fn lanes_is_the_same_on_either_engine_and_any_threads() {
    let expected = example("lanes.stlc");
    for options in [
        ["--engine", "interp"],
        ["--threads", "1"],
        ["--threads", "2"],
    ] {
        assert_eq!(
            run(&examples().join("lanes.stlc"), &options),
            expected,
            "{options:?}"
        );
    }
}

#[test]
fn figure1_groups_by_the_swerve_under_dtw_and_by_the_overshoot_under_logic() {
    let results = example("figure1.stlc");
    let shape = cluster_of(&results[0]);
    let logic = cluster_of(&results[1]);

    assert_eq!(shape["swerve_then_overshoot"], shape["swerve_then_smooth"]);
    assert_ne!(shape["swerve_then_overshoot"], shape["overshoot"]);
    assert_ne!(logic["swerve_then_overshoot"], logic["swerve_then_smooth"]);
    assert_eq!(logic["swerve_then_overshoot"], logic["overshoot"]);
}

#[test]
fn diesel_finds_each_step_once_and_sorts_them_by_tuning() {
    let results = example("diesel.stlc");
    // Each log has four steps, and five, four and three logs have the three tunings.
    assert_eq!(results[0][1]["size"], 48);
    assert_eq!(numbers(&results[1], "size")[1..], [20.0, 16.0, 12.0]);
    assert_exact_formulas(&results[1]);
}

#[test]
fn highway_has_a_cluster_for_each_set_of_lanes() {
    let results = example("highway.stlc");
    assert_eq!(numbers(&results[0], "size"), [62.0, 30.0, 12.0, 6.0]);
    assert_exact_formulas(&results[0]);
    assert_eq!(results[1].len(), 5);
}

/// The cluster of each car that `highway.csv` gives some behaviour.
fn clusters_of(behaviour: &str, labels: &[Value]) -> Vec<u64> {
    let csv = fs::read_to_string(examples().join("data/highway.csv")).unwrap();
    let rows = csv.lines().filter(|line| line.ends_with(behaviour));
    let cars: BTreeSet<_> = rows.map(|line| line.split(',').next().unwrap()).collect();

    let cluster = cluster_of(labels);
    cars.into_iter().map(|car| cluster[car]).collect()
}

/// The script reads no labels, since the real data has none, so they are checked here.
#[test]
fn highway_sets_aside_every_driver_who_darts() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("highway.stlc");
    let source = fs::read_to_string(examples().join("highway.stlc")).unwrap();
    fs::write(&script, source + "labels(parted)\n").unwrap();
    let data = examples().join("data/highway.csv");
    let results = run(&script, &["--set", &format!("data={}", data.display())]);
    let labels = results.last().unwrap();

    let darts = clusters_of("darts", labels);
    assert_eq!(darts, [darts[0]; 3]);
    assert_ne!(darts[0], 1);

    let passes = clusters_of("passes", labels);
    assert!(
        passes.iter().filter(|&&cluster| cluster == 1).count() >= 23,
        "{passes:?}"
    );
}

#[test]
fn grader_finds_the_failures_and_warns_of_the_stuck_robots() {
    let (output, errors) = stlc(&examples().join("grader.stlc"), &["--json"]);
    let results = tables(&output);
    assert_eq!(numbers(&results[0], "size"), [24.0, 12.0, 8.0]);
    assert_eq!(numbers(&results[1], "size"), [18.0, 12.0, 9.0, 7.0]);
    assert_eq!(errors.matches("Warning:").count(), 1, "{errors}");
    assert!(errors.contains("24 of 44"), "{errors}");
}

/// Each cluster's F1 under one kind of description, from the result of `describe`.
fn f1(descriptions: &[Value], kind: &str) -> Vec<f64> {
    let mut rows = descriptions.to_vec();
    rows.retain(|row| row["description"] == kind);
    numbers(&rows, "f1")
}

#[test]
fn naval_finds_the_routes_and_fits_no_worse_than_equation_13() {
    let results = example("naval.stlc");

    let fitted = f1(&results[1], "fitted");
    let paper = f1(&results[1], "eq13");
    assert_eq!((fitted.len(), paper.len()), (3, 3));
    assert!(
        fitted
            .iter()
            .zip(&paper)
            .all(|(ours, theirs)| ours >= theirs),
        "{fitted:?} {paper:?}"
    );

    assert_eq!(numbers(&results[2], "size"), [100.0, 50.0, 50.0]);
    assert_exact_formulas(&results[2]);
}

#[test]
fn epidemic_recovers_its_rates_from_verdicts() {
    let results = example("epidemic.stlc");
    let rates = results.iter().find(|rows| rows.len() == 2).unwrap();
    let low = numbers(rates, "low");
    let high = numbers(rates, "high");

    for (row, truth) in [0.12, 0.05].into_iter().enumerate() {
        assert!(
            low[row] < truth && truth < high[row] && high[row] < 1.5 * low[row],
            "{rates:?}"
        );
    }
}

#[test]
fn schlogl_learns_the_high_state_and_smooths_it() {
    let results = example("schlogl.stlc");
    assert_eq!(results[0].len(), 2);
    assert_exact_formulas(&results[0]);
    let curve = numbers(
        results.iter().find(|rows| rows.len() == 6).unwrap(),
        "probability",
    );
    assert!(curve[..5].is_sorted(), "{curve:?}");
}
