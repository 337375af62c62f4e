//! Sorting, filtering, joining and grouping results, and asking which facts go with them.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Project, column, number, rows};

const HEAD: &str = r#"signal x: real
let runs = load("runs.csv", id: "run", time: "t")
let facts = table("facts.csv")
let margins = monitor(runs, G x < 5)
"#;

fn project() -> Project {
    Project::new(&[
        (
            "runs.csv",
            "run,t,x\n007,0,6\n007,4,1\n2,0,1\n2,2,1\n10,0,9\n10,6,2\n3,0,4\n3,1,4\n",
        ),
        (
            "facts.csv",
            "run,firmware,load,wet,the driver\n7,2.10,80,true,Ann\n2,2.1,20,false,Bo\n\
             10,2.10,,TRUE,Bo\n3,2.9,55,false,\n",
        ),
    ])
}

fn result(project: &Project, query: &str) -> Value {
    let mut results = project.results_with(&format!("{HEAD}{query}"), &[]);
    results.pop().unwrap()
}

fn traces(project: &Project, query: &str) -> String {
    let names = column(&result(project, query), "trace");
    let names = names.as_array().unwrap().iter();
    Vec::from_iter(names.map(|name| name.as_str().unwrap())).join(" ")
}

#[test]
fn rows_and_traces_sort_with_empty_cells_last() {
    let project = project();
    for (query, expected) in [
        (r#"margins |> sort("robustness") |> head(3)"#, "10 007 3"),
        (r#"margins |> sort("trace") |> head(99)"#, "2 3 007 10"),
        (
            r#"sort(margins, ["holds", "trace"], descending: true)"#,
            "3 2 10 007",
        ),
        (
            r#"join(margins, facts) |> sort("load", descending: true)"#,
            "007 3 2 10",
        ),
        (r#"join(margins, facts) |> sort("firmware")"#, "2 3 007 10"),
        (
            r#"runs |> sort("duration") |> head(2) |> monitor(G x < 5)"#,
            "3 2",
        ),
        (
            r#"pick(runs, margins |> sort("robustness") |> head(2))"#,
            "10 007",
        ),
        ("head(margins, 0)", ""),
    ] {
        assert_eq!(traces(&project, query), expected, "{query}");
    }
}

#[test]
fn a_condition_reads_columns_and_the_scripts_values() {
    let project = project();
    for (condition, expected) in [
        ("not holds", "007 10"),
        (r#"firmware == "2.10""#, "007 10"),
        (r#"firmware >= "2.9""#, "007 10 3"),
        ("20 < load <= limit + 30", "007 3"),
        ("not (load > limit)", "2"),
        ("load > limit or wet", "007 10 3"),
        ("wet == false and abs(robustness) < count(runs)", "3"),
        ("empty(load) or empty(`the driver`)", "10 3"),
        (r#"`the driver` != "Bo""#, "007"),
        (r#"contains(`the driver`, "n")"#, "007"),
        ("among(trace, [7, 3])", "007 3"),
        ("not among(run, [7, 3])", "2 10"),
        ("wet -> robustness < -2", "2 10 3"),
    ] {
        let query = format!("let limit = 50\njoin(margins, facts) |> where({condition})");
        assert_eq!(traces(&project, &query), expected, "{condition}");
    }
}

#[test]
fn traces_are_picked_by_facts_and_formulas_together() {
    let project = project();
    for (query, expected) in [
        ("where(runs, G x < 5)", "2 3"),
        ("where(runs, duration > 3)", "007 10"),
        (
            r#"runs |> join(facts) |> where(firmware == "2.10" and G x < 7)"#,
            "007",
        ),
        (
            r#"runs |> join(facts) |> where(F x > 8 or load < 30)"#,
            "2 10",
        ),
        (
            "runs |> join(facts) |> windows(2) |> where(load > 60)",
            "007@0 007@2",
        ),
        (
            "windows(runs, 2) |> monitor(x > 5) |> join(facts) |> where(load > 60)",
            "007@0 007@2",
        ),
    ] {
        assert_eq!(traces(&project, query), expected, "{query}");
    }
}

#[test]
fn a_wrong_condition_says_what_was_meant() {
    let project = project();
    for (query, expected) in [
        (
            "where(margins, robustnes < 0)",
            "did you mean `robustness`?",
        ),
        (r#"sort(margins, "hold")"#, "did you mean `holds`?"),
        (
            "where(facts, `the driver` == Ann)",
            "text goes in double quotes",
        ),
        (
            "where(facts, firmware == 2.10)",
            "compares text with a number",
        ),
        ("where(facts, load in [1, 2])", "among(x, [a, b])"),
        (
            "where(facts, load > 200 ms)",
            "the numbers of a table have none",
        ),
        ("where(facts, load)", "not a condition"),
        ("where(margins, G x > 0)", "no time"),
        ("where(join(runs, facts), lood > 3)", "did you mean `load`?"),
        ("where(runs, load > 3)", "`load` is not defined"),
    ] {
        assert_has!(project.error(&format!("{HEAD}{query}")), expected);
    }

    let script =
        format!("{HEAD}let load = 3\nwhere(facts, `the driver` == \"ann\" or load > load)");
    let warnings = project.run(&script, &[]).err;
    assert_has!(
        warnings,
        "did you mean `\"Ann\"`?",
        "`load` is the column here"
    );
}

#[test]
fn a_join_neither_loses_nor_multiplies_rows_in_silence() {
    let project = project();
    project.write("few.csv", "run,rig\n7,a\n2,b\n99,c\n");
    project.write("twice.csv", "run,rig\n7,a\n7,b\n2,b\n10,b\n3,b\n");
    project.write("other.csv", "run,rig\nx,a\n");

    let few = r#"join(margins, table("few.csv")"#;
    let joined = result(&project, &format!("{few})"));
    assert_eq!(column(&joined, "rig"), json!(["a", "b", "", ""]));
    assert_eq!([&joined["unmatched"], &joined["unused"]], [2, 1]);
    assert_has!(
        project.run(&format!("{HEAD}{few})"), &[]).err,
        "no row for `10`, `3`"
    );
    assert_eq!(
        traces(&project, &format!("{few}, unmatched: \"drop\")")),
        "007 2"
    );
    assert_has!(
        project.error(&format!("{HEAD}{few}, unmatched: \"error\")")),
        "no row for"
    );

    let twice = r#"join(margins, table("twice.csv")"#;
    assert_has!(
        project.error(&format!("{HEAD}{twice})")),
        "2 rows for `007`"
    );
    assert_eq!(
        traces(&project, &format!("{twice}, duplicates: \"all\")")),
        "007 007 2 10 3"
    );

    let other = format!("{HEAD}join(margins, table(\"other.csv\"))");
    assert_has!(project.error(&other), "its `run` holds `x`");
}

#[test]
fn files_are_found_with_or_without_folder_and_extension() {
    let project = Project::new(&[
        ("logs/a.csv", "t,x\n0,1\n"),
        ("logs/b.csv", "t,x\n0,9\n"),
        ("facts.csv", "rig,file\n1,logs/b.csv\n2,A\\logs\\a.csv.gz\n"),
        ("both.csv", "file,rig\nmon/a.csv,1\ntue/a.csv,2\n"),
    ]);

    let joined = project.results(r#"load("logs/*.csv") |> join(table("facts.csv"))"#);
    assert_eq!(column(&joined[0], "rig"), json!([2, 1]));
    assert_has!(
        project.error(r#"load("logs/*.csv") |> join(table("both.csv"))"#),
        "`a` could stand for both `mon/a.csv` and `tue/a.csv`"
    );
}

#[test]
fn groups_count_outcomes_and_sum_up_numbers() {
    let project = project();
    let groups = result(&project, r#"join(margins, facts) |> group("firmware")"#);
    assert_eq!(column(&groups, "firmware"), json!(["2.1", "2.9", "2.10"]));
    assert_eq!(column(&groups, "rows"), json!([1, 1, 2]));
    assert_eq!(column(&groups, "share_holds"), json!([1, 1, 0]));
    assert_eq!(column(&groups, "mean_robustness"), json!([4, 1, -2.5]));
    assert_eq!(column(&groups, "min_load"), json!([20, 55, 80]));

    project.write(
        "outcomes.csv",
        "requirement,outcome\na,pass\nb,pass\na,vacuous\n",
    );
    let outcomes = result(&project, r#"group(table("outcomes.csv"), "requirement")"#);
    assert_eq!(column(&outcomes, "vacuous"), json!([1, 0]));
    assert_eq!(column(&outcomes, "fail"), json!([0, 0]));
}

#[test]
fn projections_and_clusters_are_tables_too() {
    let project = project();
    let points = "template peak(a in [0, 10] by 1) = F x >= a\nlet points = project(runs, peak)\n";
    assert_eq!(
        traces(&project, &format!("{points}where(points, a > 5)")),
        "007 10"
    );

    let query = format!("{points}cluster(points, kmeans(k: 2)) |> join(facts) |> sort(\"load\")");
    assert_eq!(traces(&project, &query), "2 3 007 10");
}

/// 300 runs, with a result for each of some requirements. `fails` gets one's number, the firmware and the load.
fn campaign(requirements: usize, fails: fn(usize, usize, f64) -> f64) -> Project {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut facts = "run,serial,firmware,load,driver\n".to_string();
    let mut results = "trace,requirement,outcome\n".to_string();

    for run in 0..300 {
        let firmware = random.random_range(0..3);
        let load = f64::from(random.random_range(0..1000)) / 10.0;
        let driver = random.random_range(0..25);
        facts += &format!("{run},SN{run},fw{firmware},{load},d{driver}\n");

        for requirement in 0..requirements {
            let has_failed = random.random_bool(fails(requirement, firmware, load));
            let outcome = if has_failed { "fail" } else { "pass" };
            results += &format!("{run},r{requirement},{outcome}\n");
        }
    }
    Project::new(&[("facts.csv", &facts), ("results.csv", &results)])
}

#[test]
fn only_the_facts_that_matter_are_significant() {
    let project = campaign(30, |requirement, firmware, load| match requirement {
        0 if firmware == 1 => 0.5,
        1 => f64::from(u8::from(load >= 80.0)),
        _ => 0.1,
    });
    let results = project.results(
        r#"let found = associations(table("results.csv"), table("facts.csv"))
where(found, significant)
where(found, fact == "serial" and strength > 0)
count(found)"#,
    );

    assert_eq!(column(&results[0], "requirement"), json!(["r1", "r0"]));
    assert_eq!(
        column(&results[0], "condition"),
        json!(["load >= 80", "firmware == \"fw1\""])
    );
    assert!(rows(&results[1]).is_empty());
    assert_eq!(number(&results[2], "value"), 120.0);
}

#[test]
fn the_rows_of_one_run_are_not_separate_evidence() {
    let windows =
        (0..4).flat_map(|run| (0..50).map(move |start| format!("{run}@{start},{}\n", run < 2)));
    let results = "trace,holds\n".to_string() + &String::from_iter(windows);
    let project = Project::new(&[
        ("results.csv", &results),
        ("facts.csv", "run,rig\n0,a\n1,a\n2,b\n3,b\n"),
    ]);

    let found = project.results(r#"associations(table("results.csv"), table("facts.csv"))"#);
    assert_eq!(column(&found[0], "runs"), json!([2]));
    assert_eq!(column(&found[0], "p"), json!([0.33]));
}
