//! Behaviours with no template: `discover`, `learn`, `predict`, `anomalies`, and few labels.

mod labels;
mod stored;
mod untidy;

use serde_json::{Value, json};

use crate::assert_has;
use crate::project::{Project, column, csv, numbers, read_from_repository, rows};

const HEAD: &str = "signal x: real\nlet runs = load(\"t.csv\", id: \"run\", label: \"kind\")\n";
const PEAK: &str = "template peak(a in [0, 10] by 0.1, tau in [0, 19] by 1) = F[0, tau] x >= a\n";

/// A number from 0 to 1 that looks random.
fn noise(run: usize, time: f64) -> f64 {
    (((run * 131 + time as usize * 17 + 1) as f64).sin() * 43_758.545).rem_euclid(1.0)
}

/// Half of the runs are flat, a third have an early pulse, and the rest a late one.
fn kind(run: usize) -> &'static str {
    ["flat", "flat", "flat", "early", "early", "late"][run % 6]
}

fn level(run: usize, time: f64) -> f64 {
    let is_high = match kind(run) {
        "early" => (3.0..7.0).contains(&time),
        "late" => (12.0..16.0).contains(&time),
        _ => false,
    };
    (800.0 * f64::from(is_high) + 100.0 * noise(run, time)).round() / 100.0
}

fn table(header: &str, runs: usize, cells: impl Fn(usize, f64) -> String) -> String {
    csv(header, runs, (0..20).map(f64::from), cells)
}

fn project_of(header: &str, runs: usize, cells: impl Fn(usize, f64) -> String) -> Project {
    Project::new(&[("t.csv", &table(header, runs, cells))])
}

fn pulses() -> Project {
    project_of("x,kind", 36, |run, time| {
        format!("{},{}", level(run, time), kind(run))
    })
}

/// The search is the same on both engines, so one is enough.
fn results(project: &Project, script: &str) -> Vec<Value> {
    project.results_with(script, &[])
}

fn texts(result: &Value, name: &str) -> Vec<String> {
    serde_json::from_value(column(result, name)).unwrap()
}

fn columns(result: &Value) -> Vec<&str> {
    let mut names = Vec::from_iter(
        result["rows"][0]
            .as_object()
            .unwrap()
            .keys()
            .map(String::as_str),
    );
    names.sort_unstable();
    names
}

/// What `monitor` gives for each of some formulas, pasted after some declarations.
fn pasted(project: &Project, head: &str, formulas: &[String]) -> Vec<Value> {
    let queries = formulas.iter().map(|it| format!("monitor(runs, {it})\n"));
    results(project, &format!("{head}{}", String::from_iter(queries)))
}

fn verdicts(monitored: &Value) -> Vec<bool> {
    serde_json::from_value(column(monitored, "holds")).unwrap()
}

fn assert_finds_the_kinds(project: &Project, head: &str, signals: &str) {
    let found = results(
        project,
        &format!(
            "{head}agreement(candidate(discover(runs, {signals}, k: 3), 0))\n\
             let c = learn(runs, {signals}, holdout: 0)\nc\npredict(c, runs)"
        ),
    );
    assert_eq!(numbers(&found[0], "adjusted_rand_index"), [1.0]);
    assert_eq!(found[2]["accuracy"], 1.0, "{}", found[1]);

    let monitored = pasted(project, head, &texts(&found[1], "formula"));
    for (class, monitored) in texts(&found[1], "class").iter().zip(&monitored) {
        let members = texts(&found[2], "class").into_iter().map(|it| it == *class);
        assert_eq!(verdicts(monitored), Vec::from_iter(members), "{}", found[1]);
    }
}

#[test]
fn discover_names_the_kinds_by_plain_formulas_and_ignores_their_labels() {
    let queries =
        "let found = discover(runs, x, k: 3)\nfound\nlet c = candidate(found, 0)\nc\nlabels(c)";
    let found = results(&pulses(), &format!("{HEAD}{queries}"));
    assert_eq!(
        columns(&found[0]),
        [
            "clusters",
            "fidelity",
            "rank",
            "score",
            "sentence",
            "separation",
            "template"
        ]
    );
    assert_eq!(column(&found[1], "size"), json!([18, 12, 6]));
    assert!(
        texts(&found[1], "sentence")
            .iter()
            .all(|it| it.contains('x'))
    );

    let labels = numbers(&found[2], "cluster");
    for (cluster, monitored) in pasted(&pulses(), HEAD, &texts(&found[1], "formula"))
        .iter()
        .enumerate()
    {
        let members = labels.iter().map(|&label| label == cluster as f64);
        assert_eq!(verdicts(monitored), Vec::from_iter(members));
    }

    let unlabelled = HEAD.replace(", label: \"kind\"", "") + queries;
    let options = ["--threads", "1", "--engine", "interp"];
    assert_eq!(
        pulses().results_with(&unlabelled, &options)[..2],
        found[..2]
    );
}

#[test]
fn a_candidate_answers_what_any_clusters_do() {
    let project = pulses();
    let found = results(
        &project,
        &format!(
            "{HEAD}let c = candidate(discover(runs, x, k: 3), 0)\n\
             describe(c)\nsplit(c, 0, kmeans(k: 2))\nrepresentatives(c)\noverlaps(c)\n\
             classify(c, runs)\nlabels(c)\ncount(where(runs, formula(c, 1)))\n\
             plot(c, \"c.svg\")\nreport(c, \"c.html\")"
        ),
    );
    assert_eq!(numbers(&found[1], "size").len(), 4);
    assert_eq!(found[2]["rows"][0]["role"], "typical");
    assert!(numbers(&found[3], "formulas").iter().all(|&it| it == 0.0));
    assert_eq!(column(&found[4], "cluster"), column(&found[5], "cluster"));
    assert_eq!(numbers(&found[6], "value"), [12.0]);
    assert_has!(project.read("c.html"), "Cluster 2");

    // Every description but the box is a formula that needs no template.
    let mut formulas = texts(&found[0], "formula");
    formulas.retain(|text| !text.contains(" in "));
    formulas.extend(texts(&found[1], "formula"));
    assert_eq!(pasted(&project, HEAD, &formulas).len(), 3 * 4 + 4);
}

#[test]
fn predict_follows_the_robustness_of_the_printed_formulas() {
    let project = pulses();
    // These fit no formula, or more than one.
    let strays = table("x", 10, |run, time| {
        format!("{:.2}", run as f64 * noise(run, time))
    });
    project.write("new.csv", &strays);
    let new = "signal x: real\nlet runs = load(\"new.csv\", id: \"run\")\n";

    for clusters in [
        "learn(runs, x, holdout: 0)",
        "cluster(project(runs, peak), kmeans(k: 3))",
    ] {
        let script = format!(
            "{HEAD}{PEAK}let c = {clusters}\nc\npredict(c, load(\"new.csv\", id: \"run\"))"
        );
        let found = results(&project, &script);
        let monitored = pasted(
            &project,
            &format!("{new}{PEAK}"),
            &texts(&found[0], "formula"),
        );

        let rows = rows(&found[1]);
        assert_eq!(rows.len(), 10);
        for (trace, row) in rows.iter().enumerate() {
            let mut margins =
                Vec::from_iter(monitored.iter().map(|it| numbers(it, "robustness")[trace]));
            let chosen = row["cluster"].as_u64().unwrap() as usize;
            let best = margins.remove(chosen);
            let lead = best - margins.into_iter().fold(f64::MIN, f64::max);

            assert!(lead >= 0.0 && row["margin"].as_f64() == Some(lead), "{row}");
            assert_eq!(row["class"], found[0]["rows"][chosen]["class"]);
        }
    }
}

#[test]
fn predict_is_told_from_that_of_a_surface_by_its_arguments() {
    let head = format!("{HEAD}{PEAK}let c = cluster(project(runs, peak), kmeans(k: 3))\n");
    let found = results(
        &pulses(),
        &format!("{head}predict(c, runs)\nc |> predict(traces: runs)"),
    );
    assert_eq!(columns(&found[0]), ["cluster", "margin", "trace"]);
    assert_eq!(found[0], found[1]);

    assert_has!(
        pulses().error(&format!("{head}predict(c, labels(c))")),
        "needs traces"
    );
    let without = format!("{HEAD}predict(cluster(runs, dtw(x, 2)), runs)");
    assert_has!(pulses().error(&without), "no formulas");
}

#[test]
fn an_anomaly_breaks_a_formula_that_the_others_keep() {
    let project = project_of("x,kind", 48, |run, time| {
        let is_dip = run == 20 && (9.0..12.0).contains(&time);
        format!("{:.2},a", level(run, time) - 7.0 * f64::from(is_dip))
    });
    let found = &results(&project, &format!("{HEAD}anomalies(runs, x)"))[0];
    assert_eq!(
        columns(found),
        ["formula", "kept", "score", "sentence", "trace"]
    );
    assert_eq!(found["rows"][0]["trace"], "20");
    assert_eq!(found["rows"][0]["kept"], 1);

    let scores = numbers(found, "score");
    assert!(scores.len() == 48 && scores.is_sorted_by(|a, b| a >= b));

    let mut named = rows(found).to_vec();
    named.retain(|row| row["formula"] != "");
    let formulas = texts(&json!({"rows": named}), "formula");
    for (row, monitored) in named.iter().zip(pasted(&project, HEAD, &formulas)) {
        let holds = verdicts(&monitored);
        let kept = holds.iter().filter(|&&it| it).count() as f64 / 47.0;
        assert!(!holds[row["trace"].as_str().unwrap().parse::<usize>().unwrap()]);
        assert!(kept >= 0.9 && row["kept"].as_f64() == Some(kept), "{row}");
    }
}

#[test]
fn a_pool_gives_templates_that_project_takes() {
    let script = format!(
        "{HEAD}{PEAK}let found = discover(runs, x, k: 3, pool: peak)\nfound\nlabels(candidate(found, 0))"
    );
    let found = results(&pulses(), &script);

    let template = &texts(&found[0], "template")[0];
    let script = format!("{HEAD}{PEAK}labels(cluster(project(runs, {template}), gmm(k: 3)))");
    assert_eq!(results(&pulses(), &script)[0], found[1]);
}

#[test]
fn templates_that_are_not_monotone_are_searched() {
    // Only the runs in the middle hold a level near 5.
    let project = project_of("x,kind", 24, |run, time| {
        let (kind, level) = [("out", 1.0), ("mid", 4.5), ("out", 8.0)][run % 3];
        format!("{:.2},{kind}", level + noise(run, time))
    });

    for template in [
        "template near(c in [0, 10] by 1, r in [0, 5] by 0.5) = G abs(x - c) < r\n",
        "template near(c in [0, 10] by 1) = G (x > c - 1 and x < c + 1)\n",
    ] {
        let head = format!("{HEAD}{template}");
        let found = results(
            &project,
            &format!(
                "{head}let c = learn(runs, x, pool: near, instances: 1)\nc\n\
                 discover(runs, x, k: 2, pool: near)\nsave(c, \"c.clusters\")"
            ),
        );
        assert_eq!(numbers(&found[0], "accuracy"), [1.0, 1.0]);
        assert_eq!(numbers(&found[1], "fidelity")[0], 1.0);
        assert_eq!(results(&project, "open(\"c.clusters\")")[0], found[0]);

        let middle = &pasted(&project, &head, &texts(&found[0], "formula"))[1];
        assert_eq!(
            verdicts(middle),
            Vec::from_iter((0..24).map(|run| run % 3 == 1))
        );
    }
}
