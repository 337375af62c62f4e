//! Graphs and the spatial operators. Each script runs on both engines.

mod graphs;
mod operators;
mod queries;

use serde_json::Value;

use crate::project::{Project, rows};

const HEAD: &str = r#"signal x: real
let places = load("places.csv", id: "place") |> on(graph("edges.csv"))
let low = x < 3
let high = x > 5
"#;

/// a - b - c - d - e, 1 apart, and the island z.
const ROW: &str = "from,to\na,b\nb,c\nc,d\nd,e\n";

/// Each place is given as its name, and then its `time:x` at each sample.
fn project(edges: &str, places: &[&str]) -> Project {
    let mut samples = String::from("place,t,x\n");
    for place in places {
        let mut words = place.split(' ');
        let name = words.next().unwrap();
        for sample in words {
            samples += &format!("{name},{}\n", sample.replace(':', ","));
        }
    }
    Project::new(&[("edges.csv", edges), ("places.csv", &samples)])
}

/// A low spot at b and c, which has moved to d by t = 2.
fn row() -> Project {
    let places = [
        "a 0:7 2:7 4:7",
        "b 0:1 2:6 4:6",
        "c 0:2 2:8 4:8",
        "d 0:9 2:0 4:0",
        "e 0:4 2:9 4:9",
        "z 0:1 2:1 4:1",
    ];
    project(ROW, &places)
}

fn result(project: &Project, query: &str) -> Value {
    project.results(&format!("{HEAD}{query}")).pop().unwrap()
}

/// The names of the rows in which a column is true, run together.
fn names_where(result: &Value, column: &str) -> String {
    let chosen = rows(result).iter().filter(|row| row[column] == true);
    chosen.map(|row| row["trace"].as_str().unwrap()).collect()
}

fn holding(project: &Project, formula: &str) -> String {
    names_where(
        &result(project, &format!("monitor(places, {formula})")),
        "holds",
    )
}
