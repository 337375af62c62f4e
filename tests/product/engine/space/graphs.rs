//! Files of edges, grids, and the clock that places share.

use serde_json::json;

use super::{HEAD, ROW, holding, names_where, project, result, row};
use crate::assert_has;
use crate::project::{Project, column, numbers};

#[test]
fn lengths_are_added_as_decimals() {
    let project = project(
        "from,to,length\na,b,0.1\nb,c,0.2\n",
        &["a 0:0", "b 0:0", "c 0:9"],
    );
    assert_eq!(holding(&project, "somewhere[0.3, 0.3] high"), "a");
    assert_eq!(holding(&project, "low reach[0, 0.3] high"), "abc");
    assert_eq!(holding(&project, "low reach[0, 0.3) high"), "bc");
    assert_eq!(holding(&project, "somewhere(0.2, 0.1 + 0.2] high"), "a");
}

#[test]
fn a_directed_edge_leads_one_way() {
    let query =
        r#"monitor(places |> on(graph("edges.csv", directed: true)), somewhere[1, 1] high)"#;
    assert_eq!(names_where(&result(&row(), query), "holds"), "c");
    assert_eq!(holding(&row(), "somewhere[1, 1] high"), "bce");
}

#[test]
fn the_shortest_of_parallel_edges_is_the_distance_but_a_route_may_take_any() {
    let project = project(
        "from,to,length\na,b,5\nb,a,2\na,a,1.5\n",
        &["a 0:0", "b 0:9"],
    );
    assert_eq!(holding(&project, "somewhere[2, 2] high"), "a");
    assert_eq!(holding(&project, "somewhere[3, 9] high"), "");
    assert_eq!(holding(&project, "low reach[3.5, 3.5] high"), "a");
    assert_eq!(holding(&project, "low reach[4, 4.9] high"), "");
}

#[test]
fn an_untidy_file_of_edges_is_read() {
    let edges = "\u{feff}# roads\r\n To ; Note; FROM;Length (km)\r\n007;x; \"b\" ;0,5\r\n\r\nKew;;b;1,5\r\n";
    let project = project(edges, &["007 0:9", "b 0:0", "Kew 0:0"]);
    assert_eq!(holding(&project, "somewhere[2, 2] high"), "Kew");

    let floats = super::project("from,to\n1.0,2.0\n", &["1 0:0", "2 0:9"]);
    assert_eq!(holding(&floats, "somewhere[1, 1] high"), "1");

    let none = super::project("from,to,length\n", &["a 0:0", "b 0:9"]);
    assert_eq!(holding(&none, "somewhere[0, inf) high"), "b");
}

#[test]
fn a_bad_edge_is_refused_by_name() {
    for (edges, message) in [
        (
            "from,to,length\na,b,0\n",
            "from `a` to `b` has the length 0",
        ),
        (
            "from,to,length\na,b,-2\n",
            "from `a` to `b` has the length -2",
        ),
        ("from,to,length\na,b,inf\n", "has the length inf"),
        (
            "from,to,length\nb,a,1\na,b,\n",
            "from `a` to `b` has no length",
        ),
        ("from,to,length\na,b,far\n", "`far`"),
        (
            "from,to,length\na,b,1e20\nb,a,1e-20\n",
            "cannot be added exactly",
        ),
        ("from,to\na,\n", "no place in its column `to`"),
        ("source,target,length\na,b,1\n", "there is no column `from`"),
        ("from,to\na,q\n", "there is no trace for the place `q`"),
    ] {
        assert_has!(project(edges, &["a 0:0", "b 0:9"]).error(HEAD), message);
    }
}

#[test]
fn a_grid_names_its_places_as_two_columns_of_ids_do() {
    let project = Project::new(&[(
        "t.csv",
        "i,j,t,x\n1,1,0,9\n2,1,0,0\n3,1,0,0\n1,2,0,0\n2,2,0,0\n3,2,0,0\n",
    )]);
    let script = "signal x: real\nlet cells = load(\"t.csv\", id: [\"i\", \"j\"])\n\
                  monitor(cells |> on(grid(3, 2, first: 1)), somewhere[1, 1] x > 5)\n\
                  monitor(cells |> on(grid(3, 2, first: 1, wrap: true, spacing: 0.5)), somewhere[0.5, 0.5] x > 5)";

    let results = project.results(script);
    assert_eq!(names_where(&results[0], "holds"), "2/11/2");
    assert_eq!(names_where(&results[1], "holds"), "2/13/11/2");
    assert_has!(
        project.error("grid(100000, 100000)"),
        "from 1 to 1000000 places"
    );
}

#[test]
fn places_share_a_clock_from_the_first_row_of_any_to_the_last() {
    let project = project(
        "from,to\na,b\n",
        &["a 100:0 101:0", "b 103:0 103.5:9 104:0 200:0"],
    );
    assert_eq!(
        numbers(&result(&project, "places"), "duration"),
        [100.0, 100.0]
    );

    let timeline = result(
        &project,
        r#"timeline(trace(places, "a"), somewhere[1, 1] high)"#,
    );
    assert_eq!(
        column(&timeline, "time"),
        json!(["[0, 3)", "[3, 3.5)", "[3.5, 4)", "[4, 100]"])
    );
    assert_eq!(
        column(&timeline, "holds"),
        json!([false, false, true, false])
    );
}

#[test]
fn a_filter_or_a_window_chooses_rows_and_leaves_the_neighbours() {
    let project = row();
    let filtered = result(
        &project,
        "monitor(places |> where(low), somewhere[1, 1] high)",
    );
    assert_eq!(column(&filtered, "trace"), json!(["b", "c", "z"]));
    assert_eq!(names_where(&filtered, "holds"), "bc");

    let query =
        r#"monitor(windows(trace(places, "e"), size: 2), somewhere[1, 1] (low and time < 1))"#;
    assert_eq!(names_where(&result(&project, query), "holds"), "e@2");

    for (traces, hint) in [
        ("where(places, low)", "then filter them"),
        ("windows(places, size: 2)", "then cut windows"),
    ] {
        let script = format!("{HEAD}{traces} |> on(graph(\"edges.csv\"))");
        assert_has!(project.error(&script), hint);
    }
}

#[test]
fn each_place_may_be_a_file_of_its_own() {
    let project = Project::new(&[("edges.csv", ROW)]);
    for (name, x) in ["a", "b", "c", "d", "e"].into_iter().zip([9, 0, 0, 0, 0]) {
        project.write(&format!("{name}.log"), &format!("t,x\n0,{x}\n1,{x}\n"));
    }

    let script = "signal x: real\ntest(load(\"*.log\") |> on(graph(\"edges.csv\")), G somewhere[0, 2] x > 5)";
    let outcomes = column(&project.results(script)[0], "outcome");
    assert_eq!(outcomes, json!(["pass", "pass", "pass", "fail", "fail"]));
}
