//! Searches, clusters, tests, explanations and pictures of places.

use serde_json::json;

use super::{HEAD, result, row};
use crate::assert_has;
use crate::project::{column, rows};

#[test]
fn a_distance_is_searched_with_its_polarity() {
    let project = row();
    let nearest = result(
        &project,
        "template near(d) = somewhere[0, d] x > 8\nproject(places, near)",
    );
    assert_eq!(column(&nearest, "d"), json!([3, 2, 1, 0, 1, null]));

    let widest = "template clear(d in [0, 9]) = everywhere[0, d] x > 1\nproject(places |> where(x > 3), clear)";
    assert_eq!(column(&result(&project, widest), "d"), json!([0, 1, 2]));

    let types = "template t(a, b, c) = low surround[a, b] everywhere[0, c] high\n:type t\n";
    let printed = project.stlc_with_input(&[], &format!("{HEAD}{types}")).out;
    assert_has!(printed, "-a: distance, +b: distance, -c: distance");
}

#[test]
fn distances_times_and_thresholds_trade_against_each_other() {
    let project = row();
    let template = "template t(d, w, a in [0, 9] by 1) = F[0, w] somewhere[0, d] x <= a\nlet e = trace(places, \"e\")\n";

    for (order, expected) in [
        ("lex(a, d, w)", [1, 2, 0]),
        ("lex(w, a, d)", [3, 0, 1]),
        ("weighted(d: 9, w: 1, a: 1)", [0, 0, 4]),
    ] {
        let point = result(&project, &format!("{template}project(e, t by {order})"));
        assert_eq!(
            ["d", "w", "a"].map(|name| rows(&point)[0][name].as_i64().unwrap()),
            expected,
            "{order}"
        );
    }

    let front = result(&project, &format!("{template}boundary(e, t(w: 0))"));
    let mut points: Vec<String> = rows(&front)
        .iter()
        .map(|row| format!("{} {}", row["d"], row["a"]))
        .collect();
    points.sort();
    assert_eq!(points, ["0 4", "2 2", "3 1"]);
}

#[test]
fn places_are_clustered_and_their_clusters_are_saved() {
    let script = "template t(a in [0, 9] by 1) = F[2, 2] everywhere[0, 1] x >= a\n\
                  let kinds = cluster(project(places, t), kmeans(k: 2))\n\
                  save(kinds, \"k.clusters\")\nclassify(open(\"k.clusters\"), places)";
    let classified = result(&row(), script);
    let clusters: Vec<_> = rows(&classified)
        .iter()
        .map(|row| &row["clusters"])
        .collect();
    assert!(
        clusters[0] == clusters[1] && clusters[1] != clusters[2],
        "{classified}"
    );
    assert!(
        clusters[2..].iter().all(|each| *each == clusters[2]),
        "{classified}"
    );
}

#[test]
fn a_spatial_formula_is_put_in_words() {
    let script = "template t(a in [0, 9] by 1) = F[2, 2] everywhere[0, 1] x >= a\n\
                  discover(places, x, k: 2, pool: t)";
    assert_has!(
        result(&row(), script).to_string(),
        "at every place within 1, x "
    );
}

#[test]
fn a_requirement_is_tested_at_each_place() {
    let project = row();
    let violations = result(&project, "violations(places, G somewhere[0, 1] low)");
    assert_eq!(column(&violations, "trace"), json!(["a", "b", "e"]));
    assert_eq!(column(&violations, "start"), json!([2, 2, 0]));

    let tested = result(&project, "test(places, G (low -> somewhere[1, 1] high))");
    assert_eq!(
        column(&tested, "outcome"),
        json!(["vacuous", "pass", "pass", "pass", "vacuous", "fail"])
    );
}

#[test]
fn an_explanation_goes_to_the_place_that_decides() {
    let project = row();
    let why = result(
        &project,
        r#"why(trace(places, "a"), G everywhere[0, 3] x > 0)"#,
    );
    assert_eq!(column(&why, "place"), json!(["a", "a", "d"]));
    assert_has!(
        why["sentence"].as_str().unwrap(),
        "at `d`, 3 away, x was 0 at t = 2"
    );

    let blocked = result(
        &project,
        r#"why(trace(places, "b"), x < 2 reach[0, 9] x > 8)"#,
    );
    assert_eq!(column(&blocked, "place"), json!(["b", "c"]));

    let island = result(&project, r#"why(trace(places, "z"), somewhere[1, 2] low)"#);
    assert_has!(island["sentence"].as_str().unwrap(), "finds no place");
}

#[test]
fn a_snapshot_has_each_trace_at_one_time() {
    let project = row();
    let values = result(&project, "snapshot(places, at: 2.5, signals: x)");
    assert_eq!(column(&values, "x"), json!([7, 6, 8, 0, 9, 1]));
    assert!(rows(&result(&project, "snapshot(places, at: 5)"))[0]["x"].is_null());
}

#[test]
fn a_table_about_a_grid_is_drawn_as_a_map() {
    let project = super::project("from,to\n0/0,1/0\n", &["0/0 0:0", "1/0 0:9", "1/1 0:9"]);
    let script =
        format!("{HEAD}plot(monitor(places, high))\nplot(snapshot(places, at: 0), \"x.svg\")");
    let printed = project.run(&script, &[]).out;

    assert_has!(printed, "holds");
    assert_has!(printed, "false");
    assert!(!printed.contains("pending"), "{printed}");
    assert_has!(project.read("x.svg"), "<path");
}
